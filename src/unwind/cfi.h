/* Turns libdw's description of a frame into a rule that is quick to apply. */
#pragma once

#include "base/arena.h"
#include "code/architecture.h"
#include "unwind/rule.h"

/* NULL where `cfi`, which may be NULL, does not cover the address. */
const struct hl_unwind_rule *hl_cfi_rule(Dwarf_CFI *cfi, const struct hl_architecture *architecture,
                                         uint64_t address, struct hl_arena *arena);

/* For code that has changed nothing since it was called. */
const struct hl_unwind_rule *hl_cfi_frameless_rule(const struct hl_architecture *architecture,
                                                   struct hl_arena *arena);
bool hl_cfi_is_frameless(const struct hl_architecture *architecture,
                         const struct hl_unwind_rule *rule);

/* For the architecture's `signal_return`. */
const struct hl_unwind_rule *hl_cfi_signal_rule(const struct hl_architecture *architecture,
                                                struct hl_arena *arena);
