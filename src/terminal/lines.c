#include "terminal/lines.h"

#include "print/width.h"

enum { NARROWEST = 20, BOLD_CODES_SIZE = 8 };

struct hl_output *hl_lines_begin(struct hl_lines *lines, size_t width)
{
    hl_lines_free(lines);
    lines->output =
        (struct hl_output){.descriptor = -1, .colour = true, .width = HL_MAX(width, NARROWEST)};
    return &lines->output;
}

static size_t fitting_length(struct hl_span line, size_t width)
{
    bool is_bold = memchr(line.text, '\033', line.length) != NULL;
    if (is_bold && hl_text_width(line.text, line.length) <= width + BOLD_CODES_SIZE)
        return line.length;
    size_t length = hl_text_fitting(line.text, line.length, width);
    const char *gap = length < line.length ? memrchr(line.text, ' ', length) : NULL;
    if (gap && (size_t)(gap - line.text) > length / 2)
        return (size_t)(gap + 1 - line.text);
    /* Never inside a code. */
    for (size_t back = 1; length < line.length && back < BOLD_CODES_SIZE / 2; back++) {
        if (line.text[length - back] == '\033')
            return length - back;
    }
    return length;
}

bool hl_lines_end(struct hl_lines *lines, bool folds)
{
    struct hl_buffer *text = &lines->output.text;
    const char *start = hl_buffer_string(text);
    for (const char *next = start, *end = start; *next;) {
        if (next >= end)
            end = strchrnul(next, '\n');
        struct hl_span line = hl_span_between(next, end);
        next += folds ? fitting_length(line, lines->output.width) : line.length;
        next += *next == '\n';
        if (!hl_array_push(&lines->ends, (size_t)(next - start)))
            return false;
    }
    return !text->failed;
}

struct hl_span hl_lines_at(const struct hl_lines *lines, size_t index)
{
    const char *text = lines->output.text.data;
    struct hl_span line = hl_span_between(text + (index > 0 ? lines->ends.items[index - 1] : 0),
                                          text + lines->ends.items[index]);
    line.length -= line.text[line.length - 1] == '\n';
    return line;
}

void hl_lines_free(struct hl_lines *lines)
{
    hl_buffer_free(&lines->output.text);
    hl_array_free(&lines->ends);
}
