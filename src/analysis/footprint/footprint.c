#include "analysis/footprint/footprint.h"

const char *hl_fit_name(enum hl_fit fit)
{
    static const char *const names[HL_FIT_COUNT] = {
        [HL_FITS_L1] = "L1", [HL_FITS_L2] = "L2", [HL_FITS_L3] = "L3", [HL_FITS_MEMORY] = "memory"};
    return names[fit];
}

const char *hl_pattern_name(enum hl_pattern pattern)
{
    static const char *const names[HL_PATTERN_COUNT] = {
        [HL_PATTERN_ONE_LINE] = "one line",
        [HL_PATTERN_SEQUENTIAL] = "sequential",
        [HL_PATTERN_STRIDED] = "strided",
        [HL_PATTERN_RANDOM] = "random",
        [HL_PATTERN_POINTER_CHASE] = "pointer chase",
    };
    return names[pattern];
}
