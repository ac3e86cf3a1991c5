/*
 * Files, through the system calls that the dynamic loader makes for every program. libc's wrappers
 * may be interposed, and some are points at which a thread can be cancelled.
 */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A 32-bit build has no tracker, and only has to compile this. */
#ifndef SYS_newfstatat
#define SYS_newfstatat SYS_fstatat64
#endif
#ifndef SYS_mmap
#define SYS_mmap SYS_mmap2
#endif

static inline bool hl_is_regular(const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0 && S_ISREG(status->st_mode);
}

static inline bool hl_status_of(int descriptor, struct stat *status)
{
    return syscall(SYS_newfstatat, descriptor, "", status, AT_EMPTY_PATH) == 0;
}

static inline int hl_open_quietly(const char *path, int mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, mode | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

/* For the real user, without the capabilities that an exec would drop. */
static inline bool hl_may_access(const char *path, int mode)
{
#ifdef SYS_access
    return syscall(SYS_access, path, mode) == 0;
#else
    return syscall(SYS_faccessat, AT_FDCWD, path, mode) == 0;
#endif
}

/* Permissions do not show what Landlock, a security module or a noexec mount forbids. */
static inline bool hl_may_map_as_code(const char *path)
{
    int file = hl_open_quietly(path, O_RDONLY);
    if (file < 0)
        return false;
    long start = syscall(SYS_mmap, NULL, 1L, (long)(PROT_READ | PROT_EXEC), (long)MAP_PRIVATE,
                         (long)file, 0L);
    if (start != -1)
        syscall(SYS_munmap, start, 1L);
    syscall(SYS_close, file);
    return start != -1;
}

/* 0 if /proc does not tell. */
static inline unsigned long hl_pid_namespace(const char *link)
{
    struct stat status;
    return syscall(SYS_newfstatat, AT_FDCWD, link, &status, 0) == 0 ? status.st_ino : 0;
}
