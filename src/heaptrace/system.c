#include "heaptrace/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef SYS_mmap2
#define MAP_CALL SYS_mmap2
#else
#define MAP_CALL SYS_mmap
#endif

static void *map(size_t size, long protection, long flags, long descriptor)
{
    long start = syscall(MAP_CALL, NULL, size, protection, flags, descriptor, 0L);
    return start == -1 ? NULL : (void *)start;
}

void *hl_map_file(const char *path, bool writable, size_t *size)
{
    int flags = (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    void *start = NULL;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        *size = (size_t)status.st_size;
        start = writable ? map(*size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor)
                         : map(*size, PROT_READ, MAP_PRIVATE, descriptor);
    }
    syscall(SYS_close, descriptor);
    return start;
}

void *hl_map_zeros(size_t size)
{
    return map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void hl_unmap(const void *start, size_t size)
{
    syscall(SYS_munmap, start, size);
}

void hl_pause(long nanoseconds)
{
    struct timespec length = {.tv_nsec = nanoseconds};
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, NULL);
}
