// Releasing is the same code for every type of one size, so compilers and linkers keep one copy.
#include <vector>

struct apple {
    long weight;
};

struct pear {
    long price;
};

void (*volatile escape)(void *);
void *(*volatile obtain)();

template <class T> __attribute__((noinline)) void release(T *block)
{
    escape(block);
}

template <class T> static long sum_and_release(long count)
{
    void *block = obtain();
    long sum = static_cast<volatile long *>(block)[count];
    release(static_cast<T *>(block));
    return sum;
}

extern "C" long use_apples(long count)
{
    std::vector<apple> apples(count);
    escape(apples.data());
    return apples[count / 2].weight + sum_and_release<apple>(count);
}

extern "C" long use_pears(long count)
{
    std::vector<pear> pears(count);
    escape(pears.data());
    return pears[count / 3].price + sum_and_release<pear>(count);
}

extern "C" double use_numbers(long count)
{
    std::vector<double> numbers(count);
    escape(numbers.data());
    return numbers[count / 4];
}

int main()
{
}
