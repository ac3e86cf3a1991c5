// Each probe's label is the function that allocated what it points at.
#include <map>
#include <memory>
#include <new>
#include <string>
#include <unordered_map>
#include <vector>

#include "heap_probe.h"

struct alignas(128) Wide {
    char bytes[128];
};

extern "C" {

SITE void with_new()
{
    probe("with_new", new long);
    probe("with_new", new char[70000] + 69999);
    probe("with_new", new Wide);
    probe("with_new", new (std::nothrow) Wide[3]);
}

SITE void with_vector()
{
    std::vector<long> numbers;
    for (long number = 0; number < 3000; number++)
        numbers.push_back(number);
    probe("with_vector", &numbers[2999]);
}

SITE void with_maps()
{
    std::map<int, int> ordered;
    std::unordered_map<int, int> hashed;
    probe("with_maps", &ordered[1]);
    probe("with_maps", &hashed[1]);
}

SITE void with_string()
{
    std::string text;
    text.append(500, 'x');
    probe("with_string", text.data());
    probe("with_string", std::make_shared<long>(1).get());
}

SITE void after_failure()
{
    volatile size_t too_much = SIZE_MAX / 4;
    try {
        probe("unreachable", new char[too_much]);
    } catch (const std::bad_alloc &) {
        probe("after_failure", malloc(10));
    }
}

int main()
{
    // The second round finds its stacks without unwinding.
    for (volatile int round = 0; round < 2; round++) {
        with_new();
        with_vector();
        with_maps();
        with_string();
    }
    after_failure();
    return 0;
}
}
