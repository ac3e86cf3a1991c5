/*
 * What follows the event's name in libpfm4's syntax: unit masks and modifiers, separated by colons
 * or dots. This part serves both the encoder and libpfm.so.4, so it neither allocates nor formats
 * messages, and it fails for the same reason as libpfm4 when a string has several faults.
 */
#pragma once

#include "base/text.h"
#include "event/libpfm/words.h"
#include "machine/attr.h"

/* In the order in which libpfm4 lists them. */
enum hl_modifier {
    /*
     * The PMU's own, for the built-in and vendors' tables: the bit numbers of enum
     * hl_libpfm_modifier. For libpfm4's tables, a scheme has its own list in their place.
     */
    HL_MODIFIER_PMU_KERNEL,
    HL_MODIFIER_PMU_USER,
    HL_MODIFIER_EDGE,
    HL_MODIFIER_INVERT,
    HL_MODIFIER_CMASK,
    HL_MODIFIER_ANY_THREAD,
    HL_MODIFIER_LDLAT,
    HL_MODIFIER_IN_TX,
    HL_MODIFIER_IN_TX_CP,
    HL_MODIFIER_FE_THRES,
    HL_MODIFIER_THRESHOLD,
    /* Those of perf_events. */
    HL_MODIFIER_USER = 32,
    HL_MODIFIER_KERNEL,
    HL_MODIFIER_HYPERVISOR,
    HL_MODIFIER_PERIOD,
    HL_MODIFIER_FREQUENCY,
    HL_MODIFIER_PRECISE,
    HL_MODIFIER_EXCLUSIVE,
    HL_MODIFIER_GUEST,
    HL_MODIFIER_HOST,
    HL_MODIFIER_CPU,
    HL_MODIFIER_PINNED,
    HL_MODIFIER_HARDWARE_SAMPLING,
    HL_MODIFIER_COUNT,
};

/* Sets of modifiers. */
#define HL_WITH(name) (UINT64_C(1) << HL_MODIFIER_##name)
#define HL_PMU_MODIFIERS (HL_WITH(USER) - 1)
#define HL_PERF_MODIFIERS (HL_WITH(COUNT) - HL_WITH(USER))
#define HL_LEVEL_MODIFIERS (HL_WITH(USER) | HL_WITH(KERNEL) | HL_WITH(HYPERVISOR))
#define HL_GUEST_MODIFIERS (HL_WITH(GUEST) | HL_WITH(HOST))

/* A field of one of the registers of registers.h. */
struct hl_bits {
    uint8_t in;
    uint8_t shift;
    uint8_t width;
};

struct hl_modifier_rule {
    struct hl_span name; /* terminated */
    bool is_flag;
    uint64_t smallest;
    uint64_t largest;
    const char *description;

    /* Only in the list of a scheme. */
    struct hl_bits bits;
    struct hl_bits shown;   /* where the full name takes its value from, if that is elsewhere */
    struct hl_bits enables; /* a bit that is set when it is given */
    unsigned level;         /* the privilege level that it stands for, or 0 */
    bool only_if_needed;    /* by the event or a mask */
};

extern const struct hl_modifier_rule hl_modifier_rules[HL_MODIFIER_COUNT];

/* `own` are the rules of the PMU's own modifiers. */
static inline const struct hl_modifier_rule *hl_modifier_rule(const struct hl_modifier_rule *own,
                                                              unsigned modifier)
{
    return &(modifier < HL_MODIFIER_USER ? own : hl_modifier_rules)[modifier];
}

/* Whom the encoding is for, which decides the modifiers. The first are those of pfm_os_t. */
enum hl_layer {
    HL_LAYER_PMU,
    HL_LAYER_PERF,
    HL_LAYER_PERF_EXTENDED,
    HL_LAYER_ANY, /* hwlens's own encoder, which takes the full names of every layer */
};

uint64_t hl_modifiers_of_layer(enum hl_layer layer);

/* The values are those of PFM_PLM0 and its kin. */
enum hl_libpfm_level { HL_LEVEL_KERNEL = 0x01, HL_LEVEL_USER = 0x08, HL_LEVEL_HYPERVISOR = 0x10 };
#define HL_ALL_LEVELS (HL_LEVEL_KERNEL | HL_LEVEL_USER | HL_LEVEL_HYPERVISOR)

enum hl_fault {
    HL_FAULT_NONE,
    HL_FAULT_UNKNOWN_ATTRIBUTE,
    HL_FAULT_MISPLACED, /* a known attribute that this event or mask cannot take */
    HL_FAULT_RANGE,     /* a value that is missing, malformed or out of range */
    HL_FAULT_ALREADY_SET,
    HL_FAULT_COMBINATION,
    HL_FAULT_MASK, /* none where one is needed, or two of a kind */
    HL_FAULT_TOO_MANY,
    HL_FAULT_NO_FIELD, /* the table needs a term that the PMU lacks */
};

/* Of several faults, the first in the earliest stage is reported. */
enum hl_stage { HL_STAGE_WORDS, HL_STAGE_REPEATS, HL_STAGE_BITS, HL_STAGE_PERF };

#define HL_MOST_ATTRIBUTES 64

/* One event as it is being encoded. hl_attributes_begin sets it as far as `fault_place`. */
struct hl_attributes {
    const struct hl_modifier_rule *own_rules;
    uint64_t own_levels; /* those of `own_rules` that stand for privilege levels */
    uint64_t accepted;
    uint64_t given;
    bool zero_is_absent; /* for a modifier of the PMU whose values start at 1 */
    unsigned count;
    unsigned mask_count;
    bool has_raw_mask;
    uint64_t raw_mask;

    enum hl_fault fault;
    enum hl_stage fault_stage;
    struct hl_span fault_place;
    const char *fault_reason;        /* completes "'PLACE' ..." */
    enum hl_modifier fault_modifier; /* for HL_FAULT_RANGE */

    uint64_t values[HL_MODIFIER_COUNT]; /* of those that are given */
    struct hl_span places[HL_MODIFIER_COUNT];
    const char *masks[HL_MOST_ATTRIBUTES + 2]; /* the tables' own strings; two may be defaults */
};

void hl_attributes_begin(struct hl_attributes *attributes, uint64_t accepted);

/* Notes the fault and returns false. */
bool hl_attributes_fail(struct hl_attributes *attributes, enum hl_stage stage, enum hl_fault fault,
                        struct hl_span place, const char *reason);

/* Whether reading on could change the outcome. */
static inline bool hl_attributes_go_on(const struct hl_attributes *attributes)
{
    return attributes->fault == HL_FAULT_NONE || attributes->fault_stage != HL_STAGE_WORDS;
}

static inline bool hl_attributes_have(const struct hl_attributes *attributes, unsigned modifier)
{
    return attributes->given >> modifier & 1;
}

static inline uint64_t hl_attributes_value(const struct hl_attributes *attributes,
                                           unsigned modifier)
{
    return hl_attributes_have(attributes, modifier) ? attributes->values[modifier] : 0;
}

/* False when the mask is there already, or cannot be added. */
bool hl_attributes_add_mask(struct hl_attributes *attributes, const char *name,
                            struct hl_span place);

static inline bool hl_is_raw_mask(struct hl_span name)
{
    return name.length >= 2 && name.text[0] == '0' && hl_lower(name.text[1]) == 'x';
}

/* A mask that is given as a number. False when it cannot be added. */
bool hl_attributes_add_raw_mask(struct hl_attributes *attributes, struct hl_attribute attribute,
                                bool is_taken, unsigned width);

/* For an attribute that is no mask. */
void hl_attributes_add_modifier(struct hl_attributes *attributes,
                                const struct hl_attribute *attribute);

/* Whether the fault is only a word that other tables might know as a mask. */
bool hl_attributes_lack_mask(const struct hl_attributes *attributes);

/* As strtoull with base 0 reads it: octal, signs and overflow included. */
bool hl_parse_c_number(struct hl_span text, uint64_t *number);

/* The levels that u, k and h of perf_events ask for, or `otherwise` when none is given. */
unsigned hl_attributes_levels(const struct hl_attributes *attributes, unsigned otherwise);

/*
 * Applies the modifiers of perf_events. Levels that the PMU cannot tell apart are never excluded.
 * Without mg or mh, exclude_guest and exclude_host stay as they are.
 */
bool hl_attributes_apply(struct hl_attributes *attributes, unsigned default_levels,
                         unsigned pmu_levels, struct hl_perf_attr *attr);
