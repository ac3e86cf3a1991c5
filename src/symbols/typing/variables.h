/* The variables that addresses in the object and in the function's own frame belong to. */
#pragma once

#include "symbols/typing/bindings.h"
#include "symbols/typing/facts.h"

/* An address in the object as a pointer into its variable, or else an unknown number. */
struct hl_fact hl_global_at(struct hl_debug_info *info, struct hl_fact address);

/* The same for a distance from the thread pointer, counted as in a program. */
struct hl_fact hl_thread_local_at(struct hl_debug_info *info, struct hl_fact distance);

/* Its offset in a program's thread-local block. A library's is taken to be the same throughout. */
uint64_t hl_thread_pointer_offset(const struct hl_debug_info *info);

/* NULL unless the word leads to a variable of the object itself. */
const struct hl_got_entry *hl_got_entry_at(struct hl_debug_info *info, uint64_t address);

/* What a word of the GOT holds: an address in the object, such a distance, or an unknown number. */
struct hl_fact hl_got_word(struct hl_debug_info *info, uint64_t address);

/*
 * As hl_global_at, for an address in the frame, as it is used at an instruction. `variable` is then
 * the location, or NULL for a temporary that only a pointer to it describes.
 */
struct hl_fact hl_local_at(const struct hl_bindings *bindings, const struct hl_values *values,
                           struct hl_fact address, uint32_t instruction,
                           struct hl_location **variable);
