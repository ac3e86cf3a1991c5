#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks start small and double, so that the many arenas that hold little cost little. */
enum { FIRST_BLOCK_SIZE = 512, LARGEST_BLOCK_SIZE = 256 * 1024 };

struct hl_arena_block {
    struct hl_arena_block *previous;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static bool add_block(struct hl_arena *arena, size_t needed)
{
    size_t usual = arena->blocks ? HL_MIN(arena->blocks->size * 2, (size_t)LARGEST_BLOCK_SIZE)
                                 : FIRST_BLOCK_SIZE;
    size_t size = HL_MAX(usual, needed);
    if (size > PTRDIFF_MAX / 2)
        return false;
    struct hl_arena_block *block = malloc(sizeof(*block) + size);
    if (!block)
        return false;
    block->previous = arena->blocks;
    block->size = size;
    *arena = (struct hl_arena){.blocks = block, .next = block->bytes, .left = size};
    return true;
}

static void *take(struct hl_arena *arena, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || padding > arena->left || size > arena->left - padding) {
        if (!add_block(arena, size))
            return NULL;
        padding = 0;
    }
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->left -= padding + size;
    return start;
}

void *hl_arena_alloc(struct hl_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return NULL;
    void *memory = take(arena, size, alignof(max_align_t));
    return memory ? memset(memory, 0, size) : NULL;
}

void *hl_arena_copy(struct hl_arena *arena, const void *bytes, size_t size)
{
    void *copy = take(arena, size, alignof(max_align_t));
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

char *hl_arena_string(struct hl_arena *arena, const char *text)
{
    return hl_arena_substring(arena, text, strlen(text));
}

char *hl_arena_substring(struct hl_arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (!copy)
        return NULL;
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *hl_arena_format(struct hl_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = hl_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *hl_arena_vformat(struct hl_arena *arena, const char *format, va_list arguments)
{
    char short_text[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(short_text, sizeof(short_text), format, arguments);
    size_t size = (size_t)length + 1;
    char *text = length < 0 ? NULL : take(arena, size, 1);
    if (text && size <= sizeof(short_text))
        memcpy(text, short_text, size);
    else if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

void hl_arena_free(struct hl_arena *arena)
{
    for (struct hl_arena_block *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (struct hl_arena){0};
}

void hl_arena_reset(struct hl_arena *arena)
{
    struct hl_arena_block *newest = arena->blocks;
    if (!newest)
        return;
    arena->blocks = newest->previous;
    hl_arena_free(arena);
    newest->previous = NULL;
    *arena = (struct hl_arena){.blocks = newest, .next = newest->bytes, .left = newest->size};
}
