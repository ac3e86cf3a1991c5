/*
 * Spends its time on `hits` of items that no allocation site gives a type, or on a local array.
 *
 * usage: pooled_data bytes|slots|static|shared|local ROUNDS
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

int main(int argument_count, char **arguments)
{
    long rounds = atol(arguments[argument_count - 1]);
    if (strcmp(arguments[1], "local") == 0)
        return count_locally(rounds) == 0;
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
