// The layouts of sharing.c, as C++ objects on the heap.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace shop
{

struct alignas(64) Queue {
    std::atomic<long> pushed{0};
    std::atomic<long> popped{0};
};

struct alignas(64) PaddedCounter {
    std::atomic<long> value{0};
};

long rounds = 50000000;

void count(std::atomic<long> &counter)
{
    for (long left = rounds; left > 0; left--)
        counter++;
}

void watch(std::atomic<long> &counter)
{
    for (long left = 10 * rounds; left > 0; left--)
        (void)counter.load();
}

void in_parallel(void (*work)(std::atomic<long> &), std::atomic<long> &first,
                 std::atomic<long> &second)
{
    std::thread other(work, std::ref(second));
    work(first);
    other.join();
}

} // namespace shop

int main(int argc, char **argv)
{
    std::string layout = argc > 1 ? argv[1] : "";
    if (argc > 2)
        shop::rounds = std::strtol(argv[2], nullptr, 10);
    auto queue = std::make_unique<shop::Queue>();
    std::vector<shop::PaddedCounter> counters(2);

    if (layout == "false")
        shop::in_parallel(shop::count, queue->pushed, queue->popped);
    else if (layout == "true")
        shop::in_parallel(shop::count, queue->pushed, queue->pushed);
    else if (layout == "padded")
        shop::in_parallel(shop::count, counters[0].value, counters[1].value);
    else if (layout == "read-only")
        shop::in_parallel(shop::watch, queue->pushed, queue->popped);
    else
        return std::fputs("usage: sharing false|true|padded|read-only [ROUNDS]\n", stderr), 2;
}
