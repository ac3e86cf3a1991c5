/* Gives each distinct string a small number, counting from 0. A zeroed set is empty. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

#define HL_NO_NAME UINT32_MAX

struct hl_name {
    const char *text; /* terminated; never moves */
    size_t length;
};

struct hl_names {
    HL_ARRAY(struct hl_name) list;
    struct hl_map by_hash;
    struct hl_arena arena;
};

/* HL_NO_NAME when memory runs out. */
uint32_t hl_names_add(struct hl_names *names, const char *text, size_t length);

/* HL_NO_NAME when it is not there. */
uint32_t hl_names_find(const struct hl_names *names, const char *text, size_t length);

static inline const char *hl_names_text(const struct hl_names *names, uint32_t number)
{
    return names->list.items[number].text;
}

void hl_names_free(struct hl_names *names);
