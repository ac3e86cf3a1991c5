/* The ways in which C programs take the result of an allocator. */
#include <stdlib.h>

#include "report_allocation.h"

#define CASE __attribute__((noinline))

struct order {
    long id;
    double price;
    struct order *next;
};

struct message {
    long length;
    char text[];
};

struct book {
    long count;
    struct order *orders;
    double *prices;
};

struct free_slot {
    struct free_slot *next;
};

struct order *global_orders;
struct book global_book;
struct order *by_thread[8];

static inline void *inlined_alloc(size_t size)
{
    void *block = reported(size);
    if (!block)
        abort();
    return block;
}

CASE void *xmalloc(size_t size)
{
    void *block = reported(size);
    if (!block)
        abort();
    return block;
}

CASE void locals(void)
{
    EXPECT("struct order");
    struct order *one = reported(sizeof(*one));
    EXPECT("double");
    double *prices = reported(100 * sizeof(*prices));
    EXPECT("struct message");
    struct message *message = reported(sizeof(*message) + 13);
    keep(one);
    keep(prices);
    keep(message);
    keep(NULL);
}

CASE void globals(int thread)
{
    EXPECT("struct order");
    global_orders = reported(10 * sizeof(struct order));
    EXPECT("double");
    global_book.prices = reported(10 * sizeof(double));
    EXPECT("struct order");
    by_thread[thread] = reported(sizeof(struct order));
}

CASE void member(struct book *book)
{
    EXPECT("struct order");
    book->orders = reported(10 * sizeof(struct order));
}

CASE void wrapped(void)
{
    EXPECT("struct order");
    struct order *order = inlined_alloc(sizeof(*order));
    EXPECT("struct book");
    struct book *book = xmalloc(sizeof(*book));
    keep(order);
    keep(book);
    keep(NULL);
}

CASE struct order *returned(void)
{
    EXPECT("struct order");
    void *block = reported(sizeof(struct order));
    *(volatile char *)block = 0;
    return block;
}

CASE void unknown(void)
{
    EXPECT("?");
    struct order *too_small = reported(sizeof(struct order) - 8);
    EXPECT("?");
    struct order *no_multiple = reported(sizeof(struct order) + 8);
    EXPECT("?");
    void *untyped = reported(sizeof(struct order));
    EXPECT("?");
    struct free_slot *slots = reported(100 * sizeof(struct order));
    keep(slots);
    keep(too_small);
    keep(no_multiple);
    keep(untyped);
    keep(NULL);
}

int main(int count, char **arguments)
{
    locals();
    globals(count);
    member(&global_book);
    wrapped();
    keep(returned());
    unknown();
    return arguments == NULL;
}
