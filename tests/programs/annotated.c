/* Time goes to known lines and fields, which the comments mark for the tests. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct order {
    long id;
    char note[48];
    long price;
};

enum { ORDERS = 1 << 19, LOOKUPS = 1 << 22 };

static inline __attribute__((always_inline)) long price_of(const volatile struct order *order)
{
    return order->price; // PRICE
}

/* The constant argument makes gcc clone it. */
static __attribute__((noinline)) long total(const struct order *book, uint64_t factor)
{
    long sum = book->id; // ONCE
    for (uint64_t state = 1, turn = 0; turn < LOOKUPS; turn++) {
        state = state * factor + (uint64_t)sum + 1;
        sum += price_of(&book[(state >> 33) % ORDERS]); // CALL
    }
    return sum;
}

int main(void)
{
    struct order *book = calloc(ORDERS, sizeof(*book));
    if (!book)
        return 1;
    for (long at = 0; at < ORDERS; at++)
        book[at].price = at % 7;
    printf("%ld\n", total(book, UINT64_C(6364136223846793005)));
    free(book);
    return 0;
}
