/*
 * The unwinding rules of one ELF file, from .eh_frame and else from .debug_frame. libdw works each
 * out when it is first asked for. One thread at a time may use a table and its file.
 */
#pragma once

#include "symbols/elf/file.h"
#include "unwind/rule.h"

struct hl_unwind_table;

/* The handle must outlive the table, and loses its debug sections. NULL when memory runs out. */
struct hl_unwind_table *hl_unwind_table_new(const struct hl_elf *elf);

/* Never NULL. The rule lasts as long as the table. */
const struct hl_unwind_rule *hl_unwind_table_rule(struct hl_unwind_table *table,
                                                  uint64_t file_offset);

void hl_unwind_table_free(struct hl_unwind_table *table);
