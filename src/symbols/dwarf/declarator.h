/* Writes members as C or C++ that compiles: "int (*const handlers[4])(void *)". */
#pragma once

#include "symbols/dwarf/entry.h"

/* For the members of one record. The caller frees `inner_types` and `defined`. */
struct hl_declarator {
    struct hl_debug_info *info;
    Dwarf_Die record;
    bool is_cxx;
    struct hl_buffer inner_types; /* named ones that a record of C defines among its members */
    HL_ARRAY(uint64_t) defined;   /* the keys of entries whose bodies have been written */
    size_t steps;
    bool gave_up; /* on types that are too deep or too many */
};

bool hl_entry_is_data_member(Dwarf_Die *entry);

/* A data member, a member function or a base, without the semicolon. */
void hl_declare_member(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *member);
