/* Reads the members of a record: as they are declared, and flattened into fields. */
#pragma once

#include "symbols/dwarf/entry.h"
#include "symbols/types.h"

struct hl_member_list HL_ARRAY_OF(struct hl_member);

struct hl_record_members {
    /* The type of a member that lies within `depth` other types. NULL when memory runs out. */
    const struct hl_type *(*type_of)(struct hl_debug_info *info, Dwarf_Die *member, int depth);
    struct hl_member_list declared;
    struct hl_member_list fields;
};

/*
 * Completes a record that has its size; its lists then point into those of `members`.
 * False when there are too many, or memory runs out.
 */
bool hl_members_read(struct hl_debug_info *info, Dwarf_Die *entry, int depth,
                     struct hl_record_members *members, struct hl_type *record);

void hl_record_members_free(struct hl_record_members *members);
