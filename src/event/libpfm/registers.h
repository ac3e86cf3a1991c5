/* An event of libpfm4's tables on its way into registers. */
#pragma once

#include "catalog/libpfm.h"
#include "event/libpfm/attributes.h"

enum hl_register {
    HL_REGISTER_SELECT,
    HL_REGISTER_FILTER_0,
    HL_REGISTER_FILTER_1,
    /* These hold a modifier until its scheme puts it in its place. */
    HL_REGISTER_THRESHOLD,
    HL_REGISTER_STALL,
    HL_REGISTER_COUNT,
};

#define HL_MOST_CODES 3
#define HL_NO_GROUP HL_LIBPFM_GROUP_LIMIT

struct hl_imported_encoding {
    /* In. */
    const struct hl_libpfm_pmu *pmu;
    enum hl_layer layer;
    unsigned default_levels;

    /* Out. */
    struct hl_libpfm_event event;  /* never another name for one */
    uint64_t codes[HL_MOST_CODES]; /* the hardware's registers */
    unsigned code_count;
    uint64_t config; /* for perf_events */
    uint64_t config1;
    bool has_config1;

    uint64_t registers[HL_REGISTER_COUNT];
    /* From here to `attributes`, all starts at zero. */
    uint64_t mask_bits;   /* from the unit mask up */
    uint32_t typed_flags; /* of the masks that were typed */
    uint32_t fixed_modifiers;
    uint32_t needed_modifiers;
    uint32_t groups; /* that a typed mask is from */
    uint32_t needed_groups;
    uint32_t groups_of_one; /* where a mask must be alone */
    unsigned last_group;    /* that masks may come from, or HL_NO_GROUP */
    unsigned only_group;    /* besides the first, or HL_NO_GROUP */
    bool has_whole_code;

    struct hl_attributes attributes;
    uint32_t mask_places[HL_MOST_ATTRIBUTES]; /* for each of the attributes' masks */
};

static inline uint64_t hl_bits_value(struct hl_bits bits, const uint64_t *registers)
{
    return registers[bits.in] >> bits.shift & ((UINT64_C(1) << bits.width) - 1);
}

static inline void hl_bits_set(struct hl_bits bits, uint64_t *registers, uint64_t value)
{
    uint64_t mask = ((UINT64_C(1) << bits.width) - 1) << bits.shift;
    registers[bits.in] = (registers[bits.in] & ~mask) | (value << bits.shift & mask);
}

/* A fault in how the parts fit together. `place` may be empty, for the event's name. */
static inline bool hl_imported_fail(struct hl_imported_encoding *encoding, enum hl_fault fault,
                                    struct hl_span place, const char *reason)
{
    return hl_attributes_fail(&encoding->attributes, HL_STAGE_BITS, fault, place, reason);
}
