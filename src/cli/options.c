#include "cli/options.h"

#include <getopt.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/messages.h"
#include "print/text.h"

/* What getopt_long returns for options[0] by its long name: above every letter. */
enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 28 };

static const struct hl_option help_option = {'h', "help", NULL, "show this help"};

static void describe_option(struct hl_output *output, const struct hl_option *option)
{
    struct hl_buffer *out = &output->text;
    size_t start = out->size;
    if (option->letter)
        hl_buffer_format(out, "  -%c%s", option->letter, option->name ? ", " : "");
    if (option->name)
        hl_buffer_format(out, "%s--%s", option->letter ? "" : "      ", option->name);
    if (option->value_name)
        hl_buffer_format(out, option->value_optional ? "[=%s]" : " %s", option->value_name);
    size_t used = out->size - start;
    if (used + 2 > HELP_COLUMN) {
        hl_buffer_add_char(out, '\n');
        used = 0;
    }

    /* The option takes the place of the start of the paragraph's first indent. */
    size_t paragraph = out->size;
    hl_text_paragraph(output, option->help, HELP_COLUMN);
    if (!out->failed) {
        out->size -= used;
        memmove(out->data + paragraph, out->data + paragraph + used, out->size - paragraph);
    }
}

static int print_help(const struct hl_command *command, const struct hl_option *options,
                      size_t count)
{
    struct hl_output output;
    struct hl_error error;
    if (!hl_output_open(&output, NULL, STDOUT_FILENO, &error))
        return hl_say_error(&error);
    hl_buffer_format(&output.text, "Usage: hwlens %s %s\n\n%c%s.\n\nOptions:\n", command->name,
                     command->arguments ? command->arguments : "", hl_upper(command->summary[0]),
                     command->summary + 1);
    for (size_t index = 0; index < count; index++) {
        if (options[index].help)
            describe_option(&output, &options[index]);
    }
    describe_option(&output, &help_option);
    if (command->add_details)
        command->add_details(&output.text);
    if (command->details)
        hl_buffer_format(&output.text, "\n%s%s", command->details,
                         hl_ends_with(command->details, "\n") ? "" : "\n");
    return hl_output_close(&output, &error) ? HL_EXIT_DONE : hl_say_error(&error);
}

static bool store(const struct hl_option *option, const char *value, struct hl_error *error)
{
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = value;
    if (option->list && !hl_array_push(option->list, value))
        return hl_fail_memory(error);
    if (option->number && !hl_parse_unsigned(hl_span_of(value), 0, option->number))
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a whole number", value);
    return !option->parse || option->parse(value, option->target, error);
}

/* The same table in the two forms that getopt_long wants. */
struct getopt_tables {
    struct hl_buffer letters;
    HL_ARRAY(struct option) names;
};

static bool add_to_tables(struct getopt_tables *tables, const struct hl_option *option, int code)
{
    int colons = option->value_name ? 1 + option->value_optional : 0;
    if (option->letter) {
        hl_buffer_add_char(&tables->letters, option->letter);
        hl_buffer_repeat(&tables->letters, ':', (size_t)colons);
    }
    /* no_argument, required_argument and optional_argument are 0, 1 and 2. */
    return !option->name ||
           hl_array_push(&tables->names, (struct option){option->name, colons, NULL, code});
}

static bool build_tables(struct getopt_tables *tables, const struct hl_option *options,
                         size_t count, bool stop_at_operand)
{
    hl_buffer_add_text(&tables->letters, stop_at_operand ? "+:" : ":");
    for (size_t index = 0; index < count; index++) {
        if (!add_to_tables(tables, &options[index], FIRST_LONG_CODE + (int)index))
            return false;
    }
    return add_to_tables(tables, &help_option, help_option.letter) &&
           hl_array_push(&tables->names, (struct option){0}) && !tables->letters.failed;
}

static const struct hl_option *find_option(const struct hl_option *options, size_t count, int code)
{
    for (size_t index = 0; code != 0 && index < count; index++) {
        if (code == options[index].letter || code == FIRST_LONG_CODE + (int)index)
            return &options[index];
    }
    return NULL;
}

static int say_about_option(const struct hl_command *command, const struct hl_option *option,
                            const char *complaint)
{
    return option->name ? hl_say_usage(command, "--%s: %s", option->name, complaint)
                        : hl_say_usage(command, "-%c: %s", option->letter, complaint);
}

static int say_rejected(const struct hl_command *command, const struct hl_option *option,
                        const char *word)
{
    if (option)
        return say_about_option(command, option,
                                option->value_name ? "a value is missing" : "it takes no value");
    return optopt ? hl_say_usage(command, "unknown option '-%c'", optopt)
                  : hl_say_usage(command, "unknown or ambiguous option '%s'", word);
}

static bool read_options(const struct hl_command *command, const struct hl_option *options,
                         size_t count, struct getopt_tables *tables, struct hl_arguments *arguments)
{
    const char *letters = hl_buffer_string(&tables->letters);
    optind = 0;
    for (;;) {
        int code =
            getopt_long(arguments->count, arguments->values, letters, tables->names.items, NULL);
        if (code == -1)
            return true;
        const struct hl_option *option = find_option(options, count, code);
        struct hl_error error;
        if (option && store(option, optarg, &error))
            continue;
        if (option)
            arguments->exit_status = error.kind == HL_ERROR_MEMORY
                                         ? hl_say_error(&error)
                                         : say_about_option(command, option, error.message);
        else if (code == help_option.letter)
            arguments->exit_status = print_help(command, options, count);
        else
            arguments->exit_status = say_rejected(command, find_option(options, count, optopt),
                                                  arguments->values[optind - 1]);
        return false;
    }
}

static bool take_operands(const struct hl_command *command, struct hl_arguments *arguments)
{
    arguments->count -= optind;
    arguments->values += optind;
    if (arguments->count < arguments->fewest_operands)
        arguments->exit_status = hl_say_usage(command, "an argument is missing");
    else if (!arguments->runs_program && arguments->count > arguments->most_operands)
        arguments->exit_status = hl_say_usage(command, "unexpected argument '%s'",
                                              arguments->values[arguments->most_operands]);
    else
        return true;
    return false;
}

bool hl_parse_options(const struct hl_command *command, const struct hl_option *options,
                      size_t option_count, struct hl_arguments *arguments)
{
    struct getopt_tables tables = {0};
    bool parsed = build_tables(&tables, options, option_count, arguments->runs_program);
    if (parsed) {
        parsed = read_options(command, options, option_count, &tables, arguments) &&
                 take_operands(command, arguments);
    } else {
        hl_say("out of memory");
        arguments->exit_status = HL_EXIT_FAILED;
    }
    hl_buffer_free(&tables.letters);
    hl_array_free(&tables.names);
    return parsed;
}
