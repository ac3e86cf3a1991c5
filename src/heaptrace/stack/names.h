/*
 * Gives a call stack a name, and tells the recorder its frames the first time. A stack is unwound
 * only then. After that it is enough to hash the words where its return addresses were.
 */
#pragma once

#include "heaptrace/stack/callers.h"

/* 0 for a call that was made inside a hooked allocator. */
uint64_t hl_name_stack(const struct hl_call *call, enum hl_site_kind kind, bool is_deep);

/* Of a stack that is just this frame. */
uint64_t hl_name_frame(uintptr_t return_address, enum hl_site_kind kind);

/* After a module is unloaded, when its addresses may come to mean something else. */
void hl_forget_stacks(void);
