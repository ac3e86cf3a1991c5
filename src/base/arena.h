/* Memory for many small things that die together. A zeroed arena is empty. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/compiler.h"

struct hl_arena {
    struct hl_arena_block *blocks;
    char *next;
    size_t left;
};

/* Each returns NULL when memory runs out. What is returned never moves. */
void *hl_arena_alloc(struct hl_arena *arena, size_t count, size_t item_size); /* zeroed */
void *hl_arena_copy(struct hl_arena *arena, const void *bytes, size_t size);
char *hl_arena_string(struct hl_arena *arena, const char *text);
char *hl_arena_substring(struct hl_arena *arena, const char *text, size_t length);
char *hl_arena_format(struct hl_arena *arena, const char *format, ...) HL_PRINTF(2, 3);
char *hl_arena_vformat(struct hl_arena *arena, const char *format, va_list arguments)
    HL_PRINTF(2, 0);

/* Empties the arena but keeps its newest block, so that a loop need not allocate. */
void hl_arena_reset(struct hl_arena *arena);

void hl_arena_free(struct hl_arena *arena);
