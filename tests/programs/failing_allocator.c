/* Preloaded, it makes allocation number FAIL_ALLOCATION fail, and says so. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static bool must_fail(void)
{
    static _Atomic long count;
    const char *chosen = getenv("FAIL_ALLOCATION");
    if (!chosen || ++count != strtol(chosen, NULL, 10))
        return false;
    (void)!write(STDERR_FILENO, "[failed]", 8);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return must_fail() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return must_fail() ? NULL : __libc_realloc(block, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    return !must_fail() && (*block = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}
