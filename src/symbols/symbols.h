/*
 * Names for addresses in binaries, kernels and JIT code. Nothing here knows of processes.
 *
 * Declaring an object costs nothing: its files are read when it is first asked something. What
 * cannot be found, or is not the build that was recorded, answers nothing and leaves a warning.
 *
 * Any thread may call anything but hl_symbols_free. Each object loads once, under a lock of its
 * own, and never changes afterwards, so lookups take no lock. Results live as long as the set.
 */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "symbols/object.h"

struct hl_symbols;

/* Fails when `symfs` or `kallsyms` cannot be used. `options` may be NULL. */
struct hl_symbols *hl_symbols_new(const struct hl_symbols_options *options, struct hl_error *error);

/* Adds what went wrong so far, in an order that does not depend on who asked first. */
void hl_symbols_warnings(struct hl_symbols *symbols, struct hl_warnings *warnings);

void hl_symbols_free(struct hl_symbols *symbols);

/* The same identity gives the same object. NULL only when memory runs out. */
struct hl_object *hl_symbols_object(struct hl_symbols *symbols,
                                    const struct hl_object_identity *identity,
                                    struct hl_error *error);
