#include "cli/cpu_options.h"

#include <string.h>

#include "catalog/model.h"
#include "cli/messages.h"
#include "machine/machine.h"
#include "print/escape.h"
#include "print/text.h"

/* How much of a long string is shown on each side of a fault. */
#define CONTEXT_BYTES 70

bool hl_cpu_open(const struct hl_cpu_choice *choice, struct hl_cpu *cpu, struct hl_error *error)
{
    struct hl_warnings warnings = {0};
    bool opened = hl_cpu_load(choice, cpu, &warnings, error);
    hl_say_warnings(&warnings);
    hl_warnings_free(&warnings);
    return opened;
}

static void add_escaped(struct hl_buffer *out, const char *text, size_t length)
{
    char piece[CONTEXT_BYTES + 1] = {0};
    memcpy(piece, text, length);
    hl_escape_terminal(out, piece);
}

int hl_say_event_error(const char *text, const struct hl_error *error)
{
    size_t length = strlen(text);
    if (error->position > length)
        return hl_say_error(error);

    size_t position = (size_t)error->position;
    size_t before = HL_MIN(position, CONTEXT_BYTES);
    size_t after = HL_MIN(length - position, CONTEXT_BYTES);
    struct hl_buffer line = {0};
    hl_buffer_add_text(&line, before < position ? "..." : "");
    add_escaped(&line, text + position - before, before);
    int column = (int)hl_text_width(hl_buffer_string(&line), line.size);
    add_escaped(&line, text + position, after);
    hl_buffer_add_text(&line, position + after < length ? "..." : "");
    hl_say("%s\n%s\n%*s^", error->message, hl_buffer_string(&line), column, "");
    hl_buffer_free(&line);
    return HL_EXIT_FAILED;
}
