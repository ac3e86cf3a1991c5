// A library with its own operator new, for a program that has none.
#include <cstdio>
#include <cstdlib>

static int calls;

__attribute__((noipa)) void *operator new(size_t size)
{
    calls++;
    return malloc(size);
}

extern "C" void run()
{
    long *volatile number = new long;
    printf("%d calls, %d\n", calls, number != nullptr);
}
