/* Built for aarch64 and never run: a made-up SPE trace says what its instructions did. */
struct order {
    long id;
    char name[40];
    long price, quantity;
};

struct counters {
    long first, second;
};

_Alignas(64) struct counters counters;
_Alignas(64) struct order book[4096];

long price_of(const struct order *order)
{
    return order->price;
}

long value_of(const long *counter)
{
    return *counter;
}

void clear(long *counter)
{
    *counter = 0;
}
