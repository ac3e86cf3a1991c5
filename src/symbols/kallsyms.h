/* The text of /proc/kallsyms. */
#pragma once

#include "base/buffer.h"
#include "base/names.h"
#include "symbols/symbol_table.h"

/* For kallsyms and JIT maps. */
#define HL_LARGEST_SYMBOL_LIST ((size_t)1 << 30)

struct hl_kernel_modules {
    struct hl_names names; /* without brackets; numbered as `tables` is */
    HL_ARRAY(struct hl_symbol_table) tables;
};

/*
 * Fills in finished tables, whose names point into `text`, which is changed. Lines that make no
 * sense are skipped, and so are addresses of zero, which is how the kernel hides them. `anchor` is
 * looked for among all names, aliases included; its address is 0 when it is not there.
 * False when memory runs out.
 */
bool hl_kallsyms_parse(struct hl_buffer *text, struct hl_symbol_table *kernel,
                       struct hl_kernel_modules *modules, const char *anchor,
                       uint64_t *anchor_address);

void hl_kernel_modules_free(struct hl_kernel_modules *modules);
