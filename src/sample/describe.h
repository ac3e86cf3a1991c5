/* Data-source words and IBS registers as tables, for values that come without a recording. */
#pragma once

#include "base/table.h"
#include "sample/ibs.h"

/* A row for each word. */
struct hl_table *hl_describe_data_sources(const uint64_t *words, size_t count, bool from_ibs,
                                          struct hl_error *error);

/* A row for each field of the registers that are present. The fact "text" holds perf's lines. */
struct hl_table *hl_describe_ibs(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample,
                                 struct hl_error *error);
