/* Every IBS register and field as data: where it is, how it reads, and when it means anything. */
#pragma once

#include "sample/ibs_bits.h"

/* What holds for one sample on one CPU. The low bits are the CPU's enum hl_ibs_capability. */
enum hl_ibs_condition {
    HL_IBS_IF_ZEN3_ERRATA = 1 << HL_IBS_CAPABILITY_COUNT,
    HL_IBS_IF_MISS_DETAILS_WRONG = HL_IBS_IF_ZEN3_ERRATA << 1,
    HL_IBS_IF_IP_INVALID = HL_IBS_IF_ZEN3_ERRATA << 2,
    HL_IBS_IF_BRANCH = HL_IBS_IF_ZEN3_ERRATA << 3,
    HL_IBS_IF_BRANCH_TARGET = HL_IBS_IF_ZEN3_ERRATA << 4,
    HL_IBS_IF_SOURCE = HL_IBS_IF_ZEN3_ERRATA << 5, /* DataSrc has a name */
    HL_IBS_IF_CACHE_SOURCE = HL_IBS_IF_ZEN3_ERRATA << 6,
    HL_IBS_IF_WIDTH = HL_IBS_IF_ZEN3_ERRATA << 7,
    HL_IBS_IF_ADDRESS = HL_IBS_IF_ZEN3_ERRATA << 8,
    HL_IBS_IF_PHYSICAL_ADDRESS = HL_IBS_IF_ZEN3_ERRATA << 9,
    HL_IBS_IF_NO_TLB_STATUS = HL_IBS_IF_ZEN3_ERRATA << 10,
    HL_IBS_IF_NO_TLB_LATENCY = HL_IBS_IF_ZEN3_ERRATA << 11,
    HL_IBS_IF_FETCH_COMPLETE = HL_IBS_IF_ZEN3_ERRATA << 12,
    HL_IBS_IF_FETCH_TRANSLATED = HL_IBS_IF_ZEN3_ERRATA << 13,
    HL_IBS_IF_NO_FETCH_STATUS = HL_IBS_IF_ZEN3_ERRATA << 14,
    HL_IBS_IF_FETCH_L3_FILTER = HL_IBS_IF_ZEN3_ERRATA << 15,
};

unsigned hl_ibs_conditions(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample);

struct hl_ibs_rule {
    unsigned needs;  /* all of these conditions */
    unsigned unless; /* any of these */
};

static inline bool hl_ibs_rule_holds(struct hl_ibs_rule rule, unsigned conditions)
{
    return (conditions & (rule.needs | rule.unless)) == rule.needs;
}

enum hl_ibs_style {
    HL_IBS_NUMBER,
    HL_IBS_SIXTEENS, /* a count whose low four bits are not stored */
    HL_IBS_BYTES,    /* a power of two, from 1 */
    HL_IBS_WORD,
    HL_IBS_NUMBER_AND_WORD,
};

#define HL_IBS_LABEL_SIZE 24

struct hl_ibs_field {
    const char *name;
    char label[HL_IBS_LABEL_SIZE]; /* with the spaces around it; of one size, for a fast copy */
    unsigned label_length;
    unsigned bits;
    const char *meaning;
    unsigned high_bits; /* for a value in two pieces */
    struct hl_ibs_rule rule;
    enum hl_ibs_style style;
    unsigned width; /* of the printed value, at least */
    const char *const *words;
};

/* The number that the field stands for. Under the styles with words, an index into them. */
static inline unsigned hl_ibs_field_value(const struct hl_ibs_field *field,
                                          const struct hl_ibs_sample *sample)
{
    unsigned value = hl_ibs_get(sample, field->bits);
    if (field->high_bits)
        value |= hl_ibs_get(sample, field->high_bits) << hl_ibs_bits_width(field->bits);
    if (field->style == HL_IBS_SIXTEENS)
        return value * 16;
    return field->style == HL_IBS_BYTES ? (1U << value) / 2 : value;
}

struct hl_ibs_layout {
    const char *name;        /* as perf prints it */
    const char *vendor_name; /* as AMD's manuals have it */
    uint32_t msr;
    struct hl_ibs_rule rule;
    const struct hl_ibs_field *fields; /* in the order of printing */
    size_t field_count;
};

const struct hl_ibs_layout *hl_ibs_layout(enum hl_ibs_register which);

static inline bool hl_ibs_register_is_valid(const struct hl_ibs_sample *sample,
                                            enum hl_ibs_register which, unsigned conditions)
{
    return sample->present & 1U << which &&
           hl_ibs_rule_holds(hl_ibs_layout(which)->rule, conditions);
}
