/*
 * Each visit_* function first loads `id`, so a recording can be built with a sample on that load.
 * What else they use, on the same object, never has a sample of its own.
 */
#include <string.h>

#define VISIT __attribute__((noinline)) long
#define FIRST_LOAD(object) __asm__ volatile("" : : "r"((object)->id) : "memory")

struct account {
    long id;
    long balance;
    long unused;
    char name[168];
    long limit;
};

static VISIT limit_of(const volatile struct account *account)
{
    return account->limit;
}

static VISIT is_within_limit(const struct account *account)
{
    return account->balance < limit_of(account);
}

VISIT visit_account(const struct account *account)
{
    FIRST_LOAD(account);
    return is_within_limit(account);
}

struct entry {
    long id;
    char blob[184];
    char key[24];
};

int visit_entry(const struct entry *entry, const char *key)
{
    FIRST_LOAD(entry);
    return strcmp(entry->key, key);
}

/* The word that holds `serial` starts in `before` and ends in `after`. */
struct flags {
    long id;
    char before[113];
    unsigned long serial : 40;
    char after[130];
};

VISIT visit_flags(const struct flags *flags)
{
    FIRST_LOAD(flags);
    return (long)flags->serial;
}

struct item {
    long id;
    long value;
    long unused;
    char rest[232];
};

VISIT visit_item(const struct item *item)
{
    FIRST_LOAD(item);
    return 0;
}

/* Called through a pointer after each visit, this would find the line in the cache. */
VISIT read_value(const struct item *item)
{
    return item->value;
}

struct slot {
    long id;
    long value;
    long unused;
    char rest[232];
};

VISIT visit_slot(const volatile struct slot *slot)
{
    return slot->id;
}

long value_of(struct slot *first)
{
    long found = visit_slot(first);
    return found >= 0 ? first[found].value : first->rest[100];
}

int main(void)
{
    return 0;
}
