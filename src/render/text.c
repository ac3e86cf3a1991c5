#include "render/text.h"

#include <math.h>

#include "base/text.h"
#include "render/escape.h"

enum { WIDEST_PARAGRAPH = 100 };

void hl_text_bold(struct hl_output *output, bool on)
{
    if (output->colour)
        hl_buffer_add_text(&output->text, on ? "\033[1m" : "\033[0m");
}

size_t hl_text_width(const char *text, size_t length)
{
    size_t width = hl_printable_length((struct hl_span){text, length});
    for (size_t index = width; index < length; index++)
        width += ((uint8_t)text[index] & 0xc0) != 0x80;
    return width;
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
    size_t end = hl_printable_length((struct hl_span){text.text, HL_MIN(text.length, room)});
    for (size_t width = end; end < text.length; end++) {
        width += hl_text_width(text.text + end, 1);
        if (width > room)
            break;
    }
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

static void add_whole(struct hl_buffer *out, uint64_t number, unsigned style)
{
    if (number < 1000 || (style & HL_COLUMN_PLAIN)) {
        hl_buffer_add_decimal(out, number, 0);
        return;
    }
    add_whole(out, number / 1000, style);
    unsigned rest = (unsigned)(number % 1000);
    const char group[] = {',', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                          (char)('0' + rest % 10)};
    hl_buffer_add(out, group, sizeof(group));
}

/* Two decimals, or as many more as it takes for a small number not to read as zero. */
static void add_rounded(struct hl_buffer *out, double value, unsigned style)
{
    double size = fabs(value);
    uint64_t scale = 100;
    while (!(style & HL_COLUMN_PERCENT) && size > 0 && size * (double)scale < 10 &&
           scale < 1000000000)
        scale *= 10;
    if (size >= 1e17) {
        hl_buffer_add_real(out, value);
        return;
    }
    uint64_t scaled = (uint64_t)(size * (double)scale + 0.5);
    if (value < 0 && scaled > 0)
        hl_buffer_add_char(out, '-');
    add_whole(out, scaled / scale, style);
    hl_buffer_add_char(out, '.');
    for (scale /= 10; scale > 0; scale /= 10)
        hl_buffer_add_char(out, (char)('0' + scaled / scale % 10));
}

void hl_text_value(struct hl_buffer *out, struct hl_value value, unsigned style)
{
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
        add_whole(out, value.number, style);
        break;
    case HL_VALUE_SIGNED:
        if (value.signed_number < 0)
            hl_buffer_add_char(out, '-');
        add_whole(out, value.signed_number < 0 ? -value.number : value.number, style);
        break;
    case HL_VALUE_REAL:
        add_rounded(out, value.real, style);
        break;
    }
    if (style & HL_COLUMN_PERCENT)
        hl_buffer_add_char(out, '%');
}

static bool is_line(const struct hl_fact *fact)
{
    unsigned style = fact->column.style;
    return !(style & HL_COLUMN_DATA_ONLY) && fact->value.kind != HL_VALUE_TABLE &&
           !((style & HL_COLUMN_OPTIONAL) && fact->value.kind == HL_VALUE_NULL);
}

static size_t widest_label(const struct hl_table *table)
{
    size_t widest = 0;
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (is_line(fact))
            widest = HL_MAX(widest, strlen(fact->column.heading));
    }
    return widest;
}

bool hl_text_has_facts(const struct hl_table *table)
{
    return widest_label(table) > 0;
}

bool hl_text_facts(struct hl_output *output, const struct hl_table *table, size_t indent)
{
    struct hl_buffer *out = &output->text;
    size_t widest = widest_label(table);
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (!is_line(fact))
            continue;
        hl_buffer_repeat(out, ' ', indent);
        hl_escape_terminal(out, fact->column.heading);
        hl_buffer_repeat(out, ' ', widest - strlen(fact->column.heading) + 2);
        hl_text_value(out, fact->value, fact->column.style);
        hl_buffer_add_char(out, '\n');
    }
    return widest > 0;
}

void hl_text_table(struct hl_output *output, const struct hl_table *table, size_t top,
                   size_t indent)
{
    bool needs_gap = hl_text_facts(output, table, indent);
    if (table->row_count > 0) {
        if (needs_gap)
            hl_buffer_add_char(&output->text, '\n');
        hl_text_rows(output, table, top, indent);
        needs_gap = true;
    }
    for (size_t index = 0; index < table->facts.count; index++) {
        const struct hl_fact *fact = &table->facts.items[index];
        if (fact->value.kind != HL_VALUE_TABLE || (fact->column.style & HL_COLUMN_DATA_ONLY) ||
            fact->value.table->row_count + fact->value.table->facts.count == 0)
            continue;
        if (needs_gap)
            hl_buffer_add_char(&output->text, '\n');
        hl_text_heading(output, fact->column.heading, indent);
        hl_text_table(output, fact->value.table, top, indent + 2);
        needs_gap = true;
    }
}
