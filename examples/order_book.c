/*
 * A program to try hwlens on. It prices random orders from a book that is far larger than the
 * caches, with a table of fees that fits in them. Both are read equally often; only one is slow.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDER_COUNT = 1 << 21, VENUE_COUNT = 64, LOOKUPS = 6000000 };

struct order {
    uint64_t id;
    uint64_t price;
    uint32_t quantity;
    uint32_t venue;
    char client[40];
};

static uint64_t fees[VENUE_COUNT];

static __attribute__((noinline)) struct order *load_book(void)
{
    struct order *book = malloc(ORDER_COUNT * sizeof(*book));
    for (uint32_t index = 0; book && index < ORDER_COUNT; index++)
        book[index] = (struct order){index, 100 + index % 977, 1 + index % 9, index % VENUE_COUNT};
    return book;
}

/* Each lookup depends on the one before, so the processor cannot overlap them. */
static __attribute__((noinline)) uint64_t price_orders(const struct order *book)
{
    uint64_t total = 0;
    for (int lookup = 0; lookup < LOOKUPS; lookup++) {
        const struct order *order = &book[(total * 0x9e3779b97f4a7c15 >> 32) % ORDER_COUNT];
        total += order->price;
        total += fees[total % VENUE_COUNT];
    }
    return total;
}

int main(void)
{
    for (int venue = 0; venue < VENUE_COUNT; venue++)
        fees[venue] = (uint64_t)venue % 5;
    struct order *book = load_book();
    if (!book)
        return 1;
    printf("total %llu\n", (unsigned long long)price_orders(book));
    free(book);
    return 0;
}
