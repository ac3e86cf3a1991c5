#include "print/text.h"

#include <math.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/number.h"

enum { WIDEST_PARAGRAPH = 100 };

void hl_text_bold(struct hl_output *output, bool on)
{
    if (output->colour)
        hl_buffer_add_text(&output->text, on ? "\033[1m" : "\033[0m");
}

void hl_text_heading(struct hl_output *output, const char *text, size_t indent)
{
    hl_buffer_repeat(&output->text, ' ', indent);
    hl_text_bold(output, true);
    hl_escape_terminal(&output->text, text);
    hl_text_bold(output, false);
    hl_buffer_add_char(&output->text, '\n');
}

/* In bytes: as many whole words as fit in `room` columns, and at least one. */
static size_t line_length(struct hl_span text, size_t room)
{
    size_t end = hl_text_fitting(text.text, text.length, room);
    if (end == text.length)
        return end;
    const char *gap = memrchr(text.text, ' ', end + 1);
    gap = gap ? gap : memchr(text.text + end, ' ', text.length - end);
    return gap ? (size_t)(gap - text.text) : text.length;
}

void hl_text_paragraph(struct hl_output *output, const char *text, size_t indent)
{
    struct hl_buffer *out = &output->text;
    struct hl_buffer escaped = {0};
    struct hl_span rest = hl_span_of(text);
    if (hl_printable_length(rest) < rest.length) {
        hl_escape_terminal(&escaped, text);
        rest = (struct hl_span){hl_buffer_string(&escaped), escaped.size};
    }
    size_t limit = output->width ? HL_MIN(output->width, WIDEST_PARAGRAPH) : WIDEST_PARAGRAPH;
    do {
        size_t length = line_length(rest, limit - HL_MIN(indent, limit));
        hl_buffer_repeat(out, ' ', length > 0 ? indent : 0);
        hl_buffer_add(out, rest.text, length);
        hl_buffer_add_char(out, '\n');
        length += length < rest.length;
        rest = (struct hl_span){rest.text + length, rest.length - length};
    } while (rest.length > 0);
    out->failed |= escaped.failed;
    hl_buffer_free(&escaped);
}

/* Two, or as many more as it takes for a small number not to read as zero. */
static unsigned decimals_for(double value, unsigned style)
{
    unsigned decimals = 2;
    if (value == 0 || (style & HL_COLUMN_PERCENT))
        return decimals;
    for (uint64_t scale = 100; fabs(value) * (double)scale < 10 && decimals < 9; scale *= 10)
        decimals++;
    return decimals;
}

void hl_text_value(struct hl_buffer *out, struct hl_value value, unsigned style)
{
    struct hl_number_form form = {.grouped = !(style & HL_COLUMN_PLAIN)};
    switch (value.kind) {
    case HL_VALUE_NULL:
    case HL_VALUE_TABLE:
        hl_buffer_add_char(out, '-');
        return;
    case HL_VALUE_BOOLEAN:
        hl_buffer_add_text(out, value.boolean ? "yes" : "no");
        return;
    case HL_VALUE_HEX:
        hl_buffer_add_text(out, "0x");
        hl_buffer_add_hex(out, value.number, 0);
        return;
    case HL_VALUE_TEXT:
        hl_escape_terminal(out, value.text);
        return;
    case HL_VALUE_UNSIGNED:
        if (style & HL_COLUMN_ROUGH_BYTES)
            hl_text_rough_bytes(out, value.number);
        else
            hl_text_digits(out, value.number, false, form);
        break;
    case HL_VALUE_SIGNED:
        hl_text_digits(out, value.signed_number < 0 ? -value.number : value.number,
                       value.signed_number < 0, form);
        break;
    case HL_VALUE_REAL:
        form.decimals = decimals_for(value.real, style);
        hl_text_fixed(out, value.real, form);
        break;
    }
    if (style & HL_COLUMN_PERCENT)
        hl_buffer_add_char(out, '%');
}
