#include "terminal/command_line.h"

#include "print/escape.h"
#include "render/shell.h"

/* What a line must keep free: the longest escape, a closing quote and a backslash. */
enum { RESERVED_COLUMNS = 6 };

struct writer {
    struct hl_buffer *out;
    size_t width, line_start;
};

static size_t column_of(const struct writer *writer)
{
    return writer->out->size - writer->line_start;
}

static void continue_line(struct writer *writer)
{
    hl_buffer_add_text(writer->out, "\\\n");
    writer->line_start = writer->out->size;
}

/* A word that is longer than a line is closed and opened again, which a shell joins. */
static void add_quoted(struct writer *writer, const char *word)
{
    struct hl_buffer *out = writer->out;
    bool is_printable = hl_printable_length(hl_span_of(word)) == strlen(word);
    const char *opening = !is_printable ? "$'" : word[strspn(word, HL_NEEDS_NO_QUOTES)] ? "'" : "";
    const char *closing = *opening ? "'" : "";
    hl_buffer_add_text(out, opening);
    for (; *word; word++) {
        if (column_of(writer) + RESERVED_COLUMNS > writer->width) {
            hl_buffer_add_text(out, closing);
            continue_line(writer);
            hl_buffer_add_text(out, opening);
        }
        if (!is_printable && (*word < ' ' || *word > '~' || *word == '\\' || *word == '\''))
            hl_buffer_format(out, "\\x%02x", (uint8_t)*word);
        else if (*word == '\'')
            hl_buffer_add_text(out, "'\\''");
        else
            hl_buffer_add_char(out, *word);
    }
    hl_buffer_add_text(out, closing);
}

static void add_word(struct writer *writer, const char *word)
{
    size_t needed = strlen(word) + 1 + RESERVED_COLUMNS;
    hl_buffer_add_char(writer->out, ' ');
    if (column_of(writer) + (needed > writer->width ? 2 * (size_t)RESERVED_COLUMNS : needed) >
        writer->width)
        continue_line(writer);
    add_quoted(writer, word);
}

static void add_option(struct writer *writer, const char *name, const char *value)
{
    if (value && *value) {
        add_word(writer, name);
        add_word(writer, value);
    }
}

static void add_keys(struct writer *writer, const struct hl_key_list *keys)
{
    struct hl_buffer names = {0};
    for (size_t at = 0; at < keys->count; at++) {
        if (keys->items[at]->name)
            hl_buffer_format(&names, "%s%s", at > 0 ? "," : "", keys->items[at]->name);
    }
    add_option(writer, "-s", hl_buffer_string(&names));
    hl_buffer_free(&names);
}

void hl_add_command_line(struct hl_buffer *out, const struct hl_shown_input *input,
                         const struct hl_path *path, size_t width)
{
    const struct hl_path_step *step = &path->steps[path->count - 1];
    struct writer writer = {out, width, out->size};
    hl_buffer_format(out, "hwlens %s", hl_views[step->view].command);
    add_option(&writer, "-i", input->path);
    for (size_t at = 0; at < input->options.count; at++)
        add_word(&writer, input->options.items[at]);
    add_option(&writer, "-e", path->scope.event);
    add_option(&writer, "--tid", path->scope.thread);
    add_option(&writer, "--time", path->scope.time);
    add_keys(&writer, &hl_views[step->view].keys);
    const struct hl_conditions *conditions = &step->results->filter.conditions;
    for (size_t at = 0; at < conditions->count; at++)
        add_option(&writer, "--where", conditions->items[at].written);
    hl_buffer_add_char(out, '\n');
}
