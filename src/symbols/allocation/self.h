/* The object that a method works on: `this` in C++, `self` in Rust. */
#pragma once

#include "symbols/allocation/body.h"
#include "symbols/allocation/path.h"
#include "symbols/dwarf/scopes.h"

/* Finds the parameter. False if there is none, or if the object is const. */
bool hl_find_mutable_self(Dwarf_Die *function, Dwarf_Die *self);

/* The register that holds it on entry, where DWARF says so. */
unsigned hl_self_register(Dwarf_Die *function, Dwarf_Die *self, unsigned otherwise);

/* Appends the paths to `offset` in the object, for an inlined method that makes `call`. */
void hl_origins_of_self(struct hl_body *body, const struct hl_instruction *call, Dwarf_Die *self,
                        uint64_t offset, struct hl_paths *paths);

/*
 * The variable that an inlined constructor makes, where `this` has no location: the only one of its
 * class that the surrounding scope declares on the line of the call.
 */
bool hl_find_constructed_variable(struct hl_debug_info *info, struct hl_scopes *scopes,
                                  Dwarf_Die *constructor, Dwarf_Die *self, Dwarf_Die *variable);
