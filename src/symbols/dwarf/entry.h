/* Debugging information entries: their attributes, their children and their full names. */
#pragma once

#include "symbols/dwarf/debug_info.h"

/* Bounds every recursion, since damaged entries can form a cycle. */
enum { HL_DEEPEST_ENTRY = 64 };

#define HL_FOR_EACH_CHILD(child, parent)                                           \
    for (bool child##_exists = dwarf_child(parent, &(child)) == 0; child##_exists; \
         child##_exists = dwarf_siblingof(&(child), &(child)) == 0)

/* Unique among all of an object's debug files. */
static inline uint64_t hl_entry_key(const Dwarf_Die *entry)
{
    return (uintptr_t)entry->addr;
}

/* These also look in the declaration that the entry completes or is an instance of. */
const char *hl_entry_text(Dwarf_Die *entry, unsigned attribute);
bool hl_entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t *number);
bool hl_entry_reference(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *target);

bool hl_entry_is_record(Dwarf_Die *entry); /* a struct, class or union */

/* The nearest namespace, class or function around the entry that qualifies its name. */
bool hl_entry_named_parent(struct hl_debug_info *info, Dwarf_Die *entry, Dwarf_Die *parent);

/* With its namespaces, classes and functions: "shop::book::load". NULL when it has no name. */
const char *hl_entry_qualified_name(struct hl_debug_info *info, Dwarf_Die *entry);
