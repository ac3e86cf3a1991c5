/* Names for the data and the threads of a contended line. */
#pragma once

#include "analysis/sharing/verdict.h"

/* The use's first sample, with its thread and address space. */
struct hl_access hl_use_thread(struct hl_resolver *resolver, const struct hl_use *use);

/* With its code, data and identity too, for which a function may have to be typed. */
struct hl_access hl_use_access(struct hl_resolver *resolver, const struct hl_use *use);

/* With every index: "stats[2].hits", "struct slot[1].count", or without a type "stats+0x10". */
const char *hl_use_field(struct hl_resolver *resolver, const struct hl_line *line,
                         const struct hl_use *use);

/* The objects in the line. */
const char *hl_line_data(struct hl_resolver *resolver, const struct hl_line *line);

/* "worker/12, worker/13". It sorts the uses by thread. */
const char *hl_name_threads(struct hl_resolver *resolver, const struct hl_use **uses, size_t count);
