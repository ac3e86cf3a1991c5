/* Reads the PMUs of a libpfm4 release, with their events, into the catalog's sections. */
#pragma once

#include "base/warnings.h"
#include "catalog/compile/sections.h"
#include "import/libpfm/sources.h"

struct hl_libpfm_counts {
    const char *architecture;
    size_t pmus;
    size_t events; /* those that instances share count once */
    size_t broken;
};

#define HL_LIBPFM_ARCHITECTURES 4

struct hl_libpfm_release {
    struct hl_sections sections; /* its strings are in HL_SECTION_STRINGS */
    struct hl_libpfm_counts counts[HL_LIBPFM_ARCHITECTURES];
    uint32_t number_limit;
};

/* `release` starts zeroed, and its sections must be freed even if this fails. */
bool hl_read_libpfm_release(struct hl_libpfm_release *release,
                            const struct hl_libpfm_sources *sources, struct hl_warnings *warnings,
                            struct hl_error *error);
