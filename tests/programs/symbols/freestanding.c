/* Needs no C library, so that clang and lld can link it for any architecture. */
int imported_first(int);
int imported_second(int);

long initialised[4] = {1, 2, 3, 4};
long zeroed[1 << 18];

static inline __attribute__((always_inline)) long innermost(long value)
{
    return zeroed[value & 1023] * initialised[value & 3];
}

static inline __attribute__((always_inline)) long inlined(long value)
{
    return innermost(value) + innermost(value >> 10);
}

__attribute__((noinline)) static long local_function(long value)
{
    return inlined(value) ^ imported_first((int)value);
}

long global_function(long value)
{
    return local_function(value) + imported_second((int)value) + local_function(value + 1);
}
