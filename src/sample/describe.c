#include "sample/describe.h"

#include <inttypes.h>

#include "sample/data_source.h"
#include "sample/data_source_level.h"
#include "sample/ibs_fields.h"
#include "sample/ibs_text.h"

enum { WORD_COLUMN, LEVEL_COLUMN, LOCALITY_COLUMN, FIRST_KEY_COLUMN };

static void warn_about_word(struct hl_warnings *warnings, uint64_t word, bool from_ibs)
{
    if (hl_source_get(word, HL_SOURCE_RESERVED))
        hl_warn(warnings, "0x%" PRIx64 " has reserved bits set; is it a data-source word?", word);
    if (hl_source_locality(word, from_ibs) == HL_LOCALITY_OTHER_NODE)
        hl_warn(warnings,
                "AMD IBS says \"same socket\" of every remote access; if 0x%" PRIx64
                " comes from an AMD CPU, name it with --model",
                word);
}

static void add_data_source(struct hl_table *table, uint64_t word, bool from_ibs)
{
    hl_table_add(table, hl_hex(word), hl_text(hl_level_name(hl_source_level(word))),
                 hl_text(hl_locality_name(hl_source_locality(word, from_ibs))));
    struct hl_buffer words = {0};
    for (enum hl_source_key key = 0; key < HL_SOURCE_KEY_COUNT; key++) {
        words.size = 0;
        hl_source_add_words(&words, word, key);
        hl_table_set(table, table->row_count - 1, FIRST_KEY_COLUMN + key,
                     hl_text(hl_buffer_string(&words)));
    }
    table->failed |= words.failed;
    hl_buffer_free(&words);
    warn_about_word(&table->warnings, word, from_ibs);
}

struct hl_table *hl_describe_data_sources(const uint64_t *words, size_t count, bool from_ibs,
                                          struct hl_error *error)
{
    static const struct hl_column columns[] = {
        [WORD_COLUMN] = {.key = "data_src"},
        [LEVEL_COLUMN] = {.key = "level"},
        [LOCALITY_COLUMN] = {.key = "locality"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (enum hl_source_key key = 0; key < HL_SOURCE_KEY_COUNT; key++)
        hl_table_add_column(table, (struct hl_column){.key = hl_source_key_name(key)});
    for (size_t i = 0; table && i < count; i++)
        add_data_source(table, words[i], from_ibs);
    return hl_table_finish(table, error);
}

static void add_bit_range(struct hl_buffer *out, unsigned bits)
{
    unsigned first = hl_ibs_bits_first(bits);
    hl_buffer_format(out, "%s%u", out->size ? "," : "", first);
    if (hl_ibs_bits_width(bits) > 1)
        hl_buffer_format(out, "-%u", first + hl_ibs_bits_width(bits) - 1);
}

static void add_field(struct hl_table *table, const struct hl_ibs_sample *sample,
                      enum hl_ibs_register which, const struct hl_ibs_field *field)
{
    struct hl_buffer bits = {0};
    add_bit_range(&bits, field->bits);
    if (field->high_bits)
        add_bit_range(&bits, field->high_bits);

    unsigned value = hl_ibs_field_value(field, sample);
    hl_table_add(table, hl_text(hl_ibs_layout(which)->name), hl_hex(sample->registers[which]),
                 hl_text(field->name), hl_text(hl_buffer_string(&bits)), hl_unsigned(value),
                 hl_text(field->words ? field->words[value] : NULL), hl_text(field->meaning));
    table->failed |= bits.failed;
    hl_buffer_free(&bits);
}

/* Tells of a field that is set, and hidden only because the CPU is not known to have it. */
static void warn_about_capability(struct hl_warnings *warnings, const struct hl_ibs_field *field,
                                  const struct hl_ibs_sample *sample, unsigned conditions)
{
    unsigned missing = field->rule.needs & ~conditions & ((1U << HL_IBS_CAPABILITY_COUNT) - 1);
    unsigned own_bits = field->high_bits ? field->high_bits : field->bits;
    bool shares_bits = missing == HL_IBS_PAGE_SIZE;
    if (missing && !shares_bits && hl_ibs_get(sample, own_bits))
        hl_warn(warnings,
                "bits of %s are set, but mean nothing without the capability %s; "
                "give --caps, or a --model that has it",
                field->name, hl_ibs_capability_name(missing));
}

static void add_register(struct hl_table *table, const struct hl_ibs_cpu *cpu,
                         const struct hl_ibs_sample *sample, enum hl_ibs_register which)
{
    const struct hl_ibs_layout *layout = hl_ibs_layout(which);
    unsigned conditions = hl_ibs_conditions(cpu, sample);
    if (layout->field_count == 0)
        hl_table_add(table, hl_text(layout->name), hl_hex(sample->registers[which]));
    for (size_t i = 0; i < layout->field_count; i++) {
        if (hl_ibs_rule_holds(layout->fields[i].rule, conditions))
            add_field(table, sample, which, &layout->fields[i]);
        else
            warn_about_capability(&table->warnings, &layout->fields[i], sample, conditions);
    }
}

static void add_cpu(struct hl_table *table, const struct hl_ibs_cpu *cpu)
{
    struct hl_buffer names = {0};
    for (unsigned left = cpu->capabilities; left; left &= left - 1)
        hl_buffer_format(&names, "%s%s", names.size ? "," : "", hl_ibs_capability_name(left));
    hl_table_add_fact(table, (struct hl_column){.key = "caps"}, hl_text(hl_buffer_string(&names)));
    table->failed |= names.failed;
    hl_buffer_free(&names);
}

struct hl_table *hl_describe_ibs(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample,
                                 struct hl_error *error)
{
    static const struct hl_column columns[] = {
        {.key = "register"}, {.key = "register_value"}, {.key = "field"},   {.key = "bits"},
        {.key = "value"},    {.key = "text"},           {.key = "meaning"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (!table)
        return hl_table_finish(table, error);

    struct hl_buffer lines = {0};
    for (enum hl_ibs_register which = 0; which < HL_IBS_REGISTER_COUNT; which++) {
        if (sample->present & 1U << which) {
            add_register(table, cpu, sample, which);
            hl_ibs_add_line(&lines, cpu, sample, which);
        }
    }
    if (sample->present & 1U << HL_IBS_OP_DATA2 && hl_ibs_miss_details_are_wrong(cpu, sample))
        hl_warn(&table->warnings, "ibs_op_data2 is not valid for this access (erratum 1293)");

    add_cpu(table, cpu);
    hl_table_add_fact(table, (struct hl_column){.key = "text"}, hl_text(hl_buffer_string(&lines)));
    table->failed |= lines.failed;
    hl_buffer_free(&lines);
    return hl_table_finish(table, error);
}
