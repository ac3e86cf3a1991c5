// The ways in which C++ programs allocate.
#include <cstdlib>
#include <list>
#include <memory>
#include <vector>

#include "report_allocation.h"

#define CASE __attribute__((noinline))

CASE void *operator new(size_t size)
{
    void *block = reported(size);
    keep(block);
    return block;
}

CASE void *operator new[](size_t size)
{
    void *block = reported(size);
    keep(block);
    return block;
}

void operator delete(void *block) noexcept
{
    std::free(block);
}

void operator delete(void *block, size_t) noexcept
{
    std::free(block);
}

struct order {
    long id;
    double price;
};

struct shape {
    virtual ~shape()
    {
    }
    long id;
};

struct circle : shape {
    CASE circle()
    {
        keep(this);
    }
    double radius, area;
};

struct counter {
    ~counter()
    {
        keep(this);
    }
    long hits = 0, misses = 0;
};

struct alignas(16) wide : counter {
    long more;
};

shape *any_shape;
circle *circles;
counter *counters;

CASE void plain()
{
    EXPECT("struct order");
    order *one = new order;
    keep(one);
    EXPECT("struct circle");
    any_shape = new circle;
}

// With a destructor, the number of elements comes before them.
CASE void arrays(size_t count)
{
    EXPECT("struct counter");
    counters = new counter[4];
    EXPECT("struct circle");
    circles = new circle[count];
    EXPECT("struct counter");
    counter *many = new counter[count];
    keep(many);
    EXPECT("struct wide");
    wide *aligned = new wide[count];
    keep(aligned);
}

CASE void containers(size_t count)
{
    EXPECT("struct order");
    std::vector<order> orders(count);
    keep(orders.data());
    EXPECT("struct order");
    orders.push_back({});
    std::list<order> queue;
    EXPECT("std::_List_node<order>");
    queue.push_back({});
    keep(&queue);
    EXPECT("struct circle");
    auto owned = std::make_unique<circle>();
    keep(owned.get());
}

int main(int count, char **)
{
    plain();
    arrays(static_cast<size_t>(count) * 10);
    containers(static_cast<size_t>(count) * 10);
}
