/* How each family of libpfm4's tables spells its fields, flags and modifiers. */
#pragma once

#include "catalog/libpfm_records.h"
#include "import/libpfm/c/unit.h"

/* One of libpfm4's macros, and our flags for it. Lists end with a NULL name. */
struct hl_flag_name {
    const char *macro;
    uint32_t flags;
};

struct hl_dialect {
    const char *encoder; /* the function that a PMU names for PFM_OS_NONE */
    enum hl_libpfm_scheme scheme;
    const struct hl_flag_name *pmu_flags; /* beside the common ones; may be NULL */
    const struct hl_flag_name *row_flags;
    const char *modifier_prefix;
    const char *const *modifiers; /* in the scheme's order, and then NULL */
    uint32_t flags;               /* of all its PMUs */
    bool is_powers;               /* its fields start with pme_ */
};

/* NULL for the families that hwlens does not encode. */
const struct hl_dialect *hl_dialect_of(struct hl_span encoder);

extern const struct hl_flag_name hl_common_pmu_flags[];

/* What each bit of one of libpfm4's sets means to us. Zeroed, it knows none. */
struct hl_bit_map {
    uint32_t known;
    uint32_t ours[32];
};

/* Takes the bits from the macros of the release that is being read. `names` may be NULL. */
void hl_map_flags(struct hl_bit_map *map, struct hl_c_unit *unit, const struct hl_flag_name *names);
void hl_map_modifiers(struct hl_bit_map *map, struct hl_c_unit *unit,
                      const struct hl_dialect *dialect);

uint32_t hl_map_bits(const struct hl_bit_map *map, uint64_t theirs);
