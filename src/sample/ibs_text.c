#include "sample/ibs_text.h"

#include "base/digits.h"
#include "sample/ibs_fields.h"

/* Generous: a label, a number and the longest of the words. */
#define ROOM_FOR_A_FIELD 128

static char *write_word(char *next, const char *word, size_t width)
{
    for (size_t length = strlen(word); length < width; length++)
        *next++ = ' ';
    return stpcpy(next, word);
}

static char *write_value(char *next, const struct hl_ibs_field *field, unsigned value)
{
    if (field->style == HL_IBS_WORD)
        return write_word(next, field->words[value], field->width);
    next = hl_write_decimal(next, value, field->width);
    if (field->style == HL_IBS_BYTES)
        return stpcpy(next, " bytes");
    if (field->style == HL_IBS_NUMBER_AND_WORD)
        return stpcpy(stpcpy(next, "="), field->words[value]);
    return next;
}

static char *write_field(char *next, const struct hl_ibs_field *field,
                         const struct hl_ibs_sample *sample)
{
    memcpy(next, field->label, HL_IBS_LABEL_SIZE);
    next += field->label_length;

    /* Most fields are plain bits. */
    if (hl_ibs_bits_width(field->bits) > 1 || field->words)
        return write_value(next, field, hl_ibs_field_value(field, sample));
    *next = (char)('0' + hl_ibs_get(sample, field->bits));
    return next + 1;
}

static void add_register(struct hl_buffer *out, const struct hl_ibs_sample *sample,
                         enum hl_ibs_register which, unsigned conditions)
{
    const struct hl_ibs_layout *layout = hl_ibs_layout(which);
    size_t field_count = layout->field_count;
    char *start = hl_buffer_reserve(out, (field_count + 1) * ROOM_FOR_A_FIELD);
    if (!start)
        return;
    char *next = stpcpy(stpcpy(start, layout->name), ":\t");
    next = hl_write_hex(next, sample->registers[which], HL_MOST_HEX_DIGITS);
    for (const struct hl_ibs_field *field = layout->fields; field_count-- > 0; field++) {
        if (hl_ibs_rule_holds(field->rule, conditions))
            next = write_field(next, field, sample);
    }
    *next++ = '\n';
    out->size += (size_t)(next - start);
}

void hl_ibs_add_lines(struct hl_buffer *out, const struct hl_ibs_cpu *cpu,
                      const struct hl_ibs_sample *sample)
{
    unsigned conditions = hl_ibs_conditions(cpu, sample);
    for (enum hl_ibs_register which = 0; which < HL_IBS_REGISTER_COUNT; which++) {
        if (hl_ibs_register_is_valid(sample, which, conditions))
            add_register(out, sample, which, conditions);
    }
}

void hl_ibs_add_line(struct hl_buffer *out, const struct hl_ibs_cpu *cpu,
                     const struct hl_ibs_sample *sample, enum hl_ibs_register which)
{
    add_register(out, sample, which, hl_ibs_conditions(cpu, sample));
}
