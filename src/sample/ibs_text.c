#include "sample/ibs_text.h"

#include "sample/ibs_fields.h"

#define REGISTER_DIGITS 16

static void add_value(struct hl_buffer *out, const struct hl_ibs_field *field, unsigned value)
{
    if (field->style == HL_IBS_WORD) {
        size_t length = strlen(field->words[value]);
        if (length < field->width)
            hl_buffer_repeat(out, ' ', field->width - length);
        hl_buffer_add(out, field->words[value], length);
        return;
    }
    hl_buffer_add_decimal(out, value, field->width);
    if (field->style == HL_IBS_BYTES) {
        hl_buffer_add_text(out, " bytes");
    } else if (field->style == HL_IBS_NUMBER_AND_WORD) {
        hl_buffer_add_char(out, '=');
        hl_buffer_add_text(out, field->words[value]);
    }
}

static void add_field(struct hl_buffer *out, const struct hl_ibs_field *field, unsigned value)
{
    char *end = hl_buffer_reserve(out, HL_IBS_LABEL_SIZE + 1);
    if (!end)
        return;
    memcpy(end, field->label, HL_IBS_LABEL_SIZE);
    out->size += field->label_length;

    /* Most fields are single bits. */
    if (field->style == HL_IBS_NUMBER && field->width == 0 && value < 10) {
        end[field->label_length] = (char)('0' + value);
        out->size++;
    } else {
        add_value(out, field, value);
    }
}

static void add_register(struct hl_buffer *out, const struct hl_ibs_sample *sample,
                         enum hl_ibs_register which, unsigned conditions)
{
    const struct hl_ibs_layout *layout = hl_ibs_layout(which);
    hl_buffer_add_text(out, layout->name);
    hl_buffer_add_text(out, ":\t");
    hl_buffer_add_hex(out, sample->registers[which], REGISTER_DIGITS);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct hl_ibs_field *field = &layout->fields[i];
        if (hl_ibs_rule_holds(field->rule, conditions))
            add_field(out, field, hl_ibs_field_value(field, sample));
    }
    hl_buffer_add_char(out, '\n');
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
