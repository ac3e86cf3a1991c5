/*
 * Spends its time on `hits` of items that no allocation site gives a type, or on a local array.
 *
 * usage: pooled_data bytes|slots|static|shared|local|tails ROUNDS
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct item {
    long key, hits, rest[6];
};

struct slot {
    struct slot *next;
    long size;
};

enum { SIZE = 4096 };

static _Alignas(struct item) char arena[SIZE];
char *volatile bytes;
struct slot *volatile slots;
void *volatile pool;

__attribute__((noinline)) static void count(struct item *item, long rounds)
{
    while (rounds-- > 0)
        __atomic_fetch_add(&item->hits, 1, __ATOMIC_SEQ_CST);
}

__attribute__((noinline)) static long count_locally(long rounds)
{
    long table[64] = {0};
    while (rounds-- > 0)
        __atomic_fetch_add(&table[rounds % 64], 1, __ATOMIC_SEQ_CST);
    return table[0];
}

/* Some sizes happen to be those of three slots. The time goes to what follows the first. */
__attribute__((noinline)) static void count_in_tails(long rounds)
{
    for (size_t round = 0; round < 16; round++) {
        slots = calloc(1, 3 * sizeof(struct slot) + round % 2);
        pool = slots;
        long *tail = pool;
        for (long left = rounds / 16; left > 0; left--)
            __atomic_fetch_add(&tail[3], 1, __ATOMIC_SEQ_CST);
    }
}

int main(int argument_count, char **arguments)
{
    long rounds = atol(arguments[argument_count - 1]);
    if (strcmp(arguments[1], "local") == 0)
        return count_locally(rounds) == 0;
    if (strcmp(arguments[1], "tails") == 0) {
        count_in_tails(rounds);
        return 0;
    }
    if (strcmp(arguments[1], "bytes") == 0) {
        bytes = calloc(1, SIZE);
        pool = bytes;
    } else if (strcmp(arguments[1], "slots") == 0) {
        slots = calloc(SIZE / sizeof(struct slot), sizeof(struct slot));
        pool = slots;
    } else if (strcmp(arguments[1], "static") == 0) {
        pool = arena;
    } else {
        pool = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    }
    count((struct item *)pool + 3, rounds);
    return 0;
}
