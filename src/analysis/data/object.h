/*
 * The things that hold data: variables, allocation sites, stacks and mappings. A session has one
 * copy of each, so pointers compare as the objects do.
 */
#pragma once

#include "analysis/data/sites.h"
#include "base/buffer.h"
#include "symbols/variables.h"

/* What stands for a name when the address lies in no mapping, or when there is no address. */
#define HL_UNMAPPED_NAME "[unknown]"
#define HL_NO_ADDRESS_NAME "[no address]"

enum hl_data_kind {
    HL_DATA_NO_ADDRESS = 1,
    HL_DATA_UNMAPPED,
    HL_DATA_TRACKER,        /* whatever the heap tracker's own code touches */
    HL_DATA_MAPPING,        /* `mapping_name` */
    HL_DATA_ANONYMOUS,      /* `start` */
    HL_DATA_BSS,            /* `binary`: outside its symbols */
    HL_DATA_GOT,            /* `binary` */
    HL_DATA_ALLOCATOR,      /* freed blocks, and whatever malloc's own code touches in the heap */
    HL_DATA_ALLOCATOR_HEAP, /* `site`: what an allocator has mapped, outside the known blocks */
    HL_DATA_UNTRACKED,      /* blocks that the tracker had to leave out */
    HL_DATA_STACK,          /* `tid` */
    HL_DATA_LOCAL,          /* `variable`'s name, `function`: in any frame of it */
    HL_DATA_THREAD_BLOCK,   /* `site`: a module's thread-local data, outside its symbols */
    HL_DATA_VARIABLE,       /* `binary`, `symbol`, `variable`, `is_thread_local` */
    HL_DATA_ALLOCATION,     /* `site` */
    HL_DATA_NAMED,          /* `mapping_name`: the program's own, for one or more ranges */
};

struct hl_data_object {
    enum hl_data_kind kind;
    const char *mapping_name;
    uint64_t start;
    uint32_t tid;
    struct hl_object *binary;
    const struct hl_symbol *symbol;
    struct hl_variable variable; /* zeroed without DWARF */
    const char *function;
    bool is_thread_local;
    const struct hl_source_site *site;
};

/* Whether it is something that the program declared or allocated, with a size and offsets. */
static inline bool hl_data_is_block(const struct hl_data_object *object)
{
    return object->kind == HL_DATA_VARIABLE || object->kind == HL_DATA_ALLOCATION ||
           object->kind == HL_DATA_NAMED;
}

/* "fees", "[stack of thread 12]" or "orders (struct order[]), allocated in load at book.c:88". */
void hl_data_add_name(struct hl_buffer *out, const struct hl_data_object *object);

/* Without thread IDs, addresses and line numbers, so that it matches from run to run. */
void hl_data_add_stable_name(struct hl_buffer *out, const struct hl_data_object *object);
