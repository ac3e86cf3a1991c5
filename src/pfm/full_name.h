/* libpfm4's fully qualified string: the event with its PMU, its masks and every modifier. */
#pragma once

#include "pfm/encoding.h"

/* From malloc; NULL when memory runs out. `attr` is NULL for PFM_OS_NONE. */
char *hl_pfm_full_name(const struct hl_pfm_encoding *encoding, const struct hl_perf_attr *attr);
