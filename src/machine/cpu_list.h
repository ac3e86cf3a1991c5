/* Sets of CPU numbers, as the kernel and users write them: "0-11,13-15". Zeroed is empty. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

enum { HL_MOST_CPUS = 1 << 16 };

/* Ascending, without repeats. Free it with hl_array_free. */
struct hl_cpu_list HL_ARRAY_OF(int);

/* Replaces the list. Empty text is an empty list. */
bool hl_cpu_list_parse(struct hl_cpu_list *list, struct hl_span text, struct hl_error *error);

void hl_cpu_list_format(struct hl_buffer *out, const struct hl_cpu_list *list);
bool hl_cpu_list_has(const struct hl_cpu_list *list, int cpu);

/* One item of such a list: "7" or "4-7". */
bool hl_parse_range(struct hl_span text, uint64_t *first, uint64_t *last);
