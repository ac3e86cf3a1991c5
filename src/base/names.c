#include "base/names.h"

#include <string.h>

/* Strings whose hashes collide take the following keys. `key` ends on a free one if not found. */
static uint32_t search(const struct hl_names *names, const char *text, size_t length, uint64_t *key)
{
    *key = hl_hash_bytes(text, length);
    for (const uint32_t *number; (number = hl_map_find(&names->by_hash, key)); ++*key) {
        const struct hl_name *name = &names->list.items[*number];
        if (name->length == length && (length == 0 || memcmp(name->text, text, length) == 0))
            return *number;
    }
    return HL_NO_NAME;
}

uint32_t hl_names_find(const struct hl_names *names, const char *text, size_t length)
{
    uint64_t key;
    return search(names, text, length, &key);
}

uint32_t hl_names_add(struct hl_names *names, const char *text, size_t length)
{
    uint64_t key;
    uint32_t known = search(names, text, length, &key);
    if (known != HL_NO_NAME)
        return known;

    if (names->by_hash.key_words == 0)
        names->by_hash = hl_map_make(1, sizeof(uint32_t));
    const char *copy = hl_arena_substring(&names->arena, text, length);
    if (!copy || !hl_array_reserve(&names->list, 1))
        return HL_NO_NAME;
    uint32_t *number = hl_map_insert(&names->by_hash, &key, NULL);
    if (!number)
        return HL_NO_NAME;
    *number = (uint32_t)names->list.count;
    names->list.items[names->list.count++] = (struct hl_name){copy, length};
    return *number;
}

void hl_names_free(struct hl_names *names)
{
    hl_array_free(&names->list);
    hl_map_free(&names->by_hash);
    hl_arena_free(&names->arena);
}
