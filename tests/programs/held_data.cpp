// C++ programs whose hot object, and the line that waits for it, are known by construction.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#define CASE __attribute__((noinline))

static uint64_t state = 1;

static uint64_t below(uint64_t limit)
{
    state = state * 6364136223846793005U + 1;
    return (state >> 33) % limit;
}

template <class T> struct Array {
    T *items;
    explicit Array(size_t count)
    {
        items = new T[count]; // the wrapper
        std::memset(items, 1, count * sizeof(T));
    }
};

CASE long wrapped()
{
    Array<long> small(1 << 18); // small
    Array<long> large(1 << 20); // large
    return small.items[below(1 << 18)] + large.items[below(1 << 20)];
}

struct Grid {
    long size;
    int *index;
};

CASE void grid_init(Grid *grid, long size)
{
    grid->index = static_cast<int *>(std::malloc(sizeof(int) * static_cast<size_t>(size)));
    for (grid->size = 0; grid->size < size; grid->size++)
        grid->index[grid->size] = static_cast<int>(grid->size);
}

Grid coarse, fine;

CASE long temporaries()
{
    long sum = 0;
    for (int round = 0; round < 5; round++) {
        std::vector<long> scratch(5 << 20);
        sum += scratch[below(scratch.size())];
    }
    return sum;
}

CASE long tree()
{
    std::map<long, long> prices;
    for (long i = 0; i < 50000; i++)
        prices[i] = i;
    long sum = 0;
    for (long i = 0; i < 2000000; i++)
        sum += prices.find(static_cast<long>(below(50000)))->second; // the search
    return sum;
}

// Frees blocks in no order, so that malloc has many to merge.
CASE long churn()
{
    struct Node {
        long words[20];
    };
    std::vector<Node *> nodes(100000);
    for (long i = 0; i < 2000000; i++) {
        Node *&slot = nodes[below(nodes.size())];
        delete slot;
        slot = i % 3 ? new Node : nullptr;
    }
    return 0;
}

struct Pair {
    long first, second;
} pairs[8];

CASE void count(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __atomic_fetch_add(&pairs[i % 8].first, 1, __ATOMIC_RELAXED);
}

CASE void count(double rounds)
{
    for (long i = 0; i < static_cast<long>(rounds); i++)
        __atomic_fetch_add(&pairs[i % 8].second, 1, __ATOMIC_RELAXED);
}

int main(int, char **words)
{
    std::string kind = words[1];
    if (kind == "blocks") {
        grid_init(&coarse, 1 << 18);
        grid_init(&fine, 1 << 20);
        return wrapped() + temporaries() == 0;
    }
    if (kind == "overloads") {
        count(20000000L);
        count(20000000.0);
        return 0;
    }
    return (kind == "tree" ? tree() : churn()) == 1;
}
