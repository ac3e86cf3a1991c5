#include "render/html/packing.h"

#include <math.h>

#include "base/names.h"
#include "print/escape.h"
#include "print/json.h"

enum { MOST_ROWS = 16384, LONGEST_NAME = 300, SHORTEST_NAME = 40, NAMES_IN_A_SENTENCE = 5 };
enum { SIGNIFICANT_DIGITS = 6 };

struct packer {
    struct hl_buffer *out;
    size_t most_rows, longest_name;
    struct hl_names texts;
    struct hl_buffer scratch;
};

const char *hl_page_text(struct hl_buffer *text, const char *original, size_t longest)
{
    text->size = 0;
    hl_escape_terminal(text, original);
    size_t kept = HL_MIN(longest, text->size);
    while (kept < text->size && (text->data[kept] & 0xc0) == 0x80)
        kept++;
    if (kept < text->size) {
        text->size = kept;
        hl_buffer_add_text(text, "…");
    }
    return hl_buffer_string(text);
}

static void add_reference(struct packer *packer, const char *text)
{
    uint32_t number = hl_names_add(&packer->texts, text, strlen(text));
    packer->out->failed |= number == HL_NO_NAME;
    hl_buffer_add_char(packer->out, '"');
    hl_buffer_add_decimal(packer->out, number, 0);
    hl_buffer_add_char(packer->out, '"');
}

static size_t longest_text(const struct packer *packer, const char *key)
{
    static const char *const sentences[] = {"sentence", "finding", "caution", "remedy", "note"};
    for (size_t at = 0; at < HL_COUNT(sentences); at++) {
        if (strcmp(key, sentences[at]) == 0)
            return NAMES_IN_A_SENTENCE * packer->longest_name;
    }
    return packer->longest_name;
}

static double with_few_digits(double value)
{
    if (fabs(value) < 1e-9 || value == round(value))
        return value;
    double scale = pow(10, fmax(SIGNIFICANT_DIGITS - ceil(log10(fabs(value))), 0));
    return round(value * scale) / scale;
}

static void add_table(struct packer *packer, const struct hl_table *table);

static void add_value(struct packer *packer, const char *key, struct hl_value value)
{
    if (value.kind == HL_VALUE_TABLE) {
        add_table(packer, value.table);
    } else if (value.kind == HL_VALUE_TEXT) {
        add_reference(packer,
                      hl_page_text(&packer->scratch, value.text, longest_text(packer, key)));
    } else if (value.kind == HL_VALUE_HEX) {
        packer->scratch.size = 0;
        hl_buffer_add_text(&packer->scratch, "0x");
        hl_buffer_add_hex(&packer->scratch, value.number, 0);
        add_reference(packer, hl_buffer_string(&packer->scratch));
    } else {
        hl_json_value(packer->out,
                      value.kind == HL_VALUE_REAL ? hl_real(with_few_digits(value.real)) : value);
    }
}

static void add_keys(struct packer *packer, const struct hl_table *table)
{
    struct hl_buffer *keys = &packer->scratch;
    keys->size = 0;
    for (size_t at = 0; at < table->columns.count; at++)
        hl_buffer_format(keys, "%s%s", at ? "," : "", table->columns.items[at].key);
    for (size_t at = 0; at < table->facts.count; at++)
        hl_buffer_format(keys, ";%s", table->facts.items[at].column.key);
    add_reference(packer, hl_buffer_string(keys));
}

static void add_table(struct packer *packer, const struct hl_table *table)
{
    struct hl_buffer *out = packer->out;
    bool is_list = hl_table_fact(table, "total").kind != HL_VALUE_NULL;
    size_t rows = is_list ? HL_MIN(table->row_count, packer->most_rows) : table->row_count;
    hl_buffer_add_char(out, '[');
    add_keys(packer, table);
    hl_buffer_add_text(out, ",[");
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            hl_buffer_add_text(out, column ? "," : row ? ",[" : "[");
            add_value(packer, table->columns.items[column].key, hl_table_row(table, row)[column]);
        }
        hl_buffer_add_char(out, ']');
    }
    hl_buffer_add_char(out, ']');
    for (size_t at = 0; at < table->facts.count; at++) {
        hl_buffer_add_char(out, ',');
        add_value(packer, table->facts.items[at].column.key, table->facts.items[at].value);
    }
    hl_buffer_add_char(out, ']');
}

static void pack(struct hl_buffer *out, const struct hl_table *table, size_t most_rows)
{
    struct packer packer = {out, most_rows, HL_MIN(SHORTEST_NAME + most_rows, LONGEST_NAME)};
    hl_buffer_add_char(out, '[');
    add_table(&packer, table);
    for (size_t at = 0; at < packer.texts.list.count; at++) {
        hl_buffer_add_text(out, at ? "," : ",\n[");
        hl_escape_json(out, packer.texts.list.items[at].text);
    }
    hl_buffer_add_text(out, "]]");
    out->failed |= packer.scratch.failed;
    hl_buffer_free(&packer.scratch);
    hl_names_free(&packer.texts);
}

void hl_pack_table(struct hl_buffer *out, const struct hl_table *table, size_t most_bytes)
{
    size_t start = out->size;
    for (size_t most_rows = MOST_ROWS; most_rows > 0 && !out->failed; most_rows /= 2) {
        out->size = start;
        pack(out, table, most_rows);
        if (out->size - start <= most_bytes)
            return;
    }
}
