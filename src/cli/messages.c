#include "cli/messages.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/progress_bar.h"
#include "print/escape.h"

/* A message may have several lines. Those after the first are indented, so none can pose as ours.
 */
static void write_message(struct hl_buffer *message)
{
    struct hl_buffer line = {0};
    hl_buffer_add_text(&line, "hwlens: ");
    hl_buffer_string(message);
    for (char *rest = message->data; rest;) {
        hl_escape_terminal(&line, strsep(&rest, "\n"));
        hl_buffer_add_text(&line, rest ? "\n  " : "\n");
    }
    hl_progress_bar_erase();
    if (message->failed || line.failed)
        fputs("hwlens: out of memory\n", stderr);
    else
        hl_write_all(STDERR_FILENO, line.data, line.size);
    hl_buffer_free(&line);
    hl_buffer_free(message);
}

void hl_say(const char *format, ...)
{
    struct hl_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&message, format, arguments);
    va_end(arguments);
    write_message(&message);
}

void hl_say_warnings(const struct hl_warnings *warnings)
{
    for (size_t index = 0; index < hl_warnings_count(warnings); index++)
        hl_say("warning: %s", hl_warnings_at(warnings, index));
    if (warnings->dropped > 0)
        hl_say("warning: %zu more warnings are not shown", warnings->dropped);
}

int hl_say_error(const struct hl_error *error)
{
    hl_say("%s", error->message);
    return error->kind == HL_ERROR_USAGE ? HL_EXIT_USAGE : HL_EXIT_FAILED;
}

int hl_say_usage(const struct hl_command *command, const char *format, ...)
{
    struct hl_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&message, format, arguments);
    va_end(arguments);
    hl_buffer_format(&message, "\nUsage: hwlens %s %s\n'hwlens %s --help' shows the options.",
                     command->name, command->arguments ? command->arguments : "", command->name);
    write_message(&message);
    return HL_EXIT_USAGE;
}
