/* Finds the command that the first one or two words name. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/messages.h"
#include "machine/interrupts.h"

enum { MOST_EDITS_IN_A_TYPO = 2 };

static const char *const group_titles[] = {
    [HL_GROUP_PROFILE] = "Memory profiling",    [HL_GROUP_COUNT] = "Counting",
    [HL_GROUP_EVENTS] = "Events and registers", [HL_GROUP_SETUP] = "Set-up",
    [HL_GROUP_ALIAS] = "As perf spells them",
};

static struct hl_span first_word(const struct hl_command *command)
{
    return (struct hl_span){command->name, strcspn(command->name, " ")};
}

static void print_command(FILE *stream, const struct hl_command *command)
{
    fprintf(stream, "  %-16s %s\n", command->name, command->summary);
}

static void print_help(FILE *stream)
{
    fputs("Usage: hwlens COMMAND [OPTIONS]\n\n"
          "Where a program's data comes from, what that costs, and which variable it is.\n",
          stream);
    for (size_t group = 0; group < HL_COUNT(group_titles); group++) {
        fprintf(stream, "\n%s:\n", group_titles[group]);
        for (const struct hl_command *const *command = hl_commands; *command; command++) {
            if ((*command)->group == group)
                print_command(stream, *command);
        }
    }
    fputs("\n'hwlens COMMAND --help' shows a command's options.\n", stream);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* How many of `words` the command's name takes: 0 when it is another command. */
static int match(const struct hl_command *command, char **words)
{
    struct hl_span first = first_word(command);
    if (!hl_span_is(first, words[0]))
        return 0;
    if (command->name[first.length] == '\0')
        return 1;
    return words[1] && strcmp(command->name + first.length + 1, words[1]) == 0 ? 2 : 0;
}

/* Lists the commands that begin with the first word. */
static int explain_family(char **words)
{
    bool asked = words[1] && is_help(words[1]);
    if (!asked)
        hl_say("'%s' needs a second word:", words[0]);
    for (const struct hl_command *const *command = hl_commands; *command; command++) {
        if (hl_span_is(first_word(*command), words[0]))
            print_command(asked ? stdout : stderr, *command);
    }
    return asked ? HL_EXIT_DONE : HL_EXIT_USAGE;
}

static int explain_unknown(char **words)
{
    struct hl_span nearest = {0};
    size_t fewest = MOST_EDITS_IN_A_TYPO + 1;
    for (const struct hl_command *const *command = hl_commands; *command; command++) {
        struct hl_span name = first_word(*command);
        if (hl_span_is(name, words[0]))
            return explain_family(words);
        size_t edits = hl_edit_distance(hl_span_of(words[0]), name, MOST_EDITS_IN_A_TYPO);
        if (edits < fewest) {
            fewest = edits;
            nearest = name;
        }
    }
    if (nearest.text)
        hl_say("there is no command '%s'; did you mean '%.*s'?", words[0],
               HL_SPAN_ARGUMENTS(nearest));
    else
        hl_say("there is no command '%s'; 'hwlens --help' lists them", words[0]);
    return HL_EXIT_USAGE;
}

static int dispatch(int count, char **words)
{
    for (const struct hl_command *const *command = hl_commands; *command; command++) {
        int taken = match(*command, words);
        if (taken == 0)
            continue;
        int status = (*command)->run(*command, count - taken + 1, words + taken - 1);
        if (status == 128 + SIGINT)
            hl_die_of_waiting_control_c();
        return status;
    }
    return explain_unknown(words);
}

/* Or a file of ours would take the place, and get the messages. A command still finds it closed. */
static void reserve_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
    }
}

int main(int argc, char **argv)
{
    reserve_closed_streams();
    if (argc < 2) {
        print_help(stderr);
        return HL_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "version") == 0) {
        puts("hwlens " HWLENS_VERSION);
        return HL_EXIT_DONE;
    }
    if (!is_help(argv[1]))
        return dispatch(argc - 1, argv + 1);
    if (argc == 2) {
        print_help(stdout);
        return HL_EXIT_DONE;
    }
    /* "help COMMAND" is "COMMAND --help". */
    char option[] = "--help";
    memmove(argv + 1, argv + 2, (size_t)(argc - 2) * sizeof(*argv));
    argv[argc - 1] = option;
    return dispatch(argc - 1, argv + 1);
}
