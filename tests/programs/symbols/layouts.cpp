// Prints addresses, each with the way to it as the source spells it.
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <utility>
#include <vector>

namespace shop
{
struct empty {
};

struct named {
    long id;
    char initial;
    named()
    {
    }
};

struct priced {
    virtual double cost() const
    {
        return price;
    }
    double price;
};

class book : public empty, public priced, public named
{
  public:
    char in_the_padding_of_named;
    std::atomic<long> sold;
    std::array<int, 3> stars;
    std::pair<int, long> shelf;
    std::vector<int> readers;
    std::mutex lock;
    static long printed;
};

long book::printed;
book books[2];

template <typename T> struct slot {
    alignas(64) T value;
};
} // namespace shop

namespace
{
shop::slot<std::atomic<int>> slots[4];
}

__attribute__((used)) static shop::named *favourite()
{
    static shop::named one;
    return &one;
}

#define PROBE(expression) PROBE_AS(#expression, &(expression))
#define PROBE_AS(text, address) std::printf("%s\t%p\n", text, static_cast<const void *>(address))

int main()
{
    PROBE(shop::books[1].price);
    PROBE(shop::books[1].id);
    PROBE(shop::books[1].in_the_padding_of_named);
    PROBE(shop::books[0].sold);
    PROBE(shop::books[0].stars[2]);
    PROBE(shop::books[0].shelf.second);
    PROBE(shop::books[0].readers);
    PROBE(shop::books[0].lock);
    PROBE(shop::book::printed);
    PROBE(slots[3].value);
    PROBE_AS("shop::books[1]._vptr", &shop::books[1]);
    PROBE_AS("favourite::one.initial", &favourite()->initial);
}
