/* A place in the code where samples land, and the accesses that can have stalled there or just
 * before. */
#pragma once

#include "code/function.h"
#include "record/timer/recipe.h"

struct hl_timer_site;

/* NULL when memory runs out. */
struct hl_timer_site *hl_site_new(const struct hl_function *function, uint64_t address,
                                  struct hl_arena *arena);

/* With `*is_thread_local` set, the address is still relative to the thread's base. */
struct hl_timer_access hl_site_access(struct hl_timer_site *site,
                                      const struct hl_timer_registers *registers,
                                      bool *is_thread_local);

/* The same for a sample that was taken while the instruction here had faulted. */
struct hl_timer_access hl_site_fault(const struct hl_timer_site *site,
                                     const struct hl_timer_registers *registers,
                                     bool *is_thread_local);

/* The access of the instruction here, without an address. NULL unless it makes just one. */
const struct hl_timer_access *hl_site_own_access(const struct hl_timer_site *site);
