#include "analysis/session/intern.h"

static struct hl_map pointers_by_key(void)
{
    return hl_map_make(sizeof(struct hl_intern_key) / sizeof(uint64_t), sizeof(void *));
}

void hl_memo_init(struct hl_memo *memo)
{
    memo->all = pointers_by_key();
}

void hl_memo_free(struct hl_memo *memo)
{
    hl_map_free(&memo->all);
}

bool hl_memo_store(struct hl_memo *memo, struct hl_intern_key key, const void *value)
{
    const void **stored = hl_map_insert(&memo->all, key.words, NULL);
    if (stored)
        *stored = value;
    return stored != NULL;
}

const void *hl_memo_search(struct hl_memo *memo, struct hl_intern_key key)
{
    const void **stored = hl_map_find(&memo->all, key.words);
    if (!stored)
        return NULL;
    *hl_memo_slot(memo, key) = (struct hl_memo_entry){key, *stored};
    return *stored;
}

void hl_interned_init(struct hl_interned *values)
{
    *values = (struct hl_interned){.by_key = pointers_by_key()};
    pthread_mutex_init(&values->lock, NULL);
}

void hl_interned_free(struct hl_interned *values)
{
    pthread_mutex_destroy(&values->lock);
    hl_map_free(&values->by_key);
    hl_arena_free(&values->arena);
}

const void *hl_intern(struct hl_interned *values, struct hl_memo *memo, struct hl_intern_key key,
                      const void *value, size_t size)
{
    pthread_mutex_lock(&values->lock);
    const void **stored = hl_map_insert(&values->by_key, key.words, NULL);
    if (stored && !*stored)
        *stored = hl_arena_copy(&values->arena, value, size);
    const void *copy = stored ? *stored : NULL;
    pthread_mutex_unlock(&values->lock);
    return copy && hl_memo_store(memo, key, copy) ? copy : NULL;
}
