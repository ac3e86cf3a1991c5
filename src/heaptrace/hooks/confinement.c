/* The calls by which a process limits what it can reach or do, and so what the tracker can. */
#include <errno.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heaptrace/connection.h"
#include "heaptrace/hooks/descriptors.h"
#include "heaptrace/hooks/forks.h"
#include "heaptrace/hooks/threads.h"
#include "heaptrace/loader/redirect.h"
#include "heaptrace/writer.h"

enum { SMALLEST_CLONE_ARGUMENTS = 64 };

static void before_new_namespaces(long flags)
{
    if (flags == 0 || (flags & CLONE_NEWPID))
        hl_connection.pid_namespace = 0;
    if (flags == 0 || (flags & (CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWUSER)))
        hl_connection_hold();
}

HL_HOOK(HL_IN_LIBC, int, unshare, (int flags))
{
    if (flags)
        before_new_namespaces(flags);
    return real_unshare(flags);
}

/* A type of 0 stands for any. */
HL_HOOK(HL_IN_LIBC, int, setns, (int descriptor, int type))
{
    before_new_namespaces(type);
    return real_setns(descriptor, type);
}

HL_HOOK(HL_IN_LIBC, int, chroot, (const char *path))
{
    hl_connection_hold();
    return real_chroot(path);
}

HL_HOOK(HL_IN_LIBC, int, capset, (void *header, const void *data))
{
    hl_connection_hold();
    return real_capset(header, data);
}

static void before_new_ids(const uint32_t *ids, size_t count, uint64_t recorders)
{
    for (size_t at = 0; at < count; at++) {
        if (ids[at] != UINT32_MAX && ids[at] != recorders) {
            hl_connection.ids_may_differ = true;
            hl_connection_hold();
        }
    }
}

#define SETS_IDS(name, count, kind)                                                               \
    HL_HOOK(HL_IN_LIBC, int, name, (uint32_t first, uint32_t second, uint32_t third))             \
    {                                                                                             \
        before_new_ids((const uint32_t[]){first, second, third}, count, hl_connection.link.kind); \
        return real_##name(first, second, third);                                                 \
    }

SETS_IDS(setuid, 1, user)
SETS_IDS(seteuid, 1, user)
SETS_IDS(setreuid, 2, user)
SETS_IDS(setresuid, 3, user)
SETS_IDS(setgid, 1, group)
SETS_IDS(setegid, 1, group)
SETS_IDS(setregid, 2, group)
SETS_IDS(setresgid, 3, group)

/* Strict mode also forbids the cycle counter, and any other clock may need a system call. */
static void before_seccomp(bool is_strict)
{
    hl_connection.is_confined = true;
    if (is_strict || !hl_writer.stamps_are_cycles)
        hl_stop_logging(HL_OBSTACLE_NO_CLOCK);
}

/* Libraries probe for seccomp with calls that are bound to fail. */
static void before_prctl(long option, long value, long filter)
{
    if (option == PR_SET_SECCOMP && (value == SECCOMP_MODE_STRICT || filter))
        before_seccomp(value == SECCOMP_MODE_STRICT);
    else if (option == PR_SET_TSC && value == PR_TSC_SIGSEGV)
        before_seccomp(true);
    else if (option == PR_CAPBSET_DROP)
        hl_connection_hold();
}

static void take_words(va_list *arguments, long *words, size_t count)
{
    for (size_t at = 0; at < count; at++)
        words[at] = va_arg(*arguments, long);
}

HL_HOOK(HL_IN_LIBC, int, prctl, (int option, ...))
{
    long words[4];
    va_list arguments;
    va_start(arguments, option);
    take_words(&arguments, words, HL_COUNT(words));
    va_end(arguments);
    before_prctl(option, (int)words[0], words[1]);
    return real_prctl(option, words[0], words[1], words[2], words[3]);
}

static void before_system_call(long number, long first, long second, long third)
{
    if (number == SYS_prctl)
        before_prctl((int)first, (int)second, third);
    else if (number == SYS_seccomp && (int)first == SECCOMP_SET_MODE_STRICT && (int)second == 0)
        before_seccomp(true);
    else if (number == SYS_seccomp && (int)first == SECCOMP_SET_MODE_FILTER && third)
        before_seccomp(false);
    else if (number == SYS_unshare || number == SYS_setns)
        before_new_namespaces((int)(number == SYS_setns ? second : first));
}

/* Gives false for a call that makes no copy of this process. */
static bool is_fork(long number, const long *words, uint64_t *flags)
{
    *flags = number == SYS_clone ? (uint64_t)words[0] : CLONE_VM;
    if (number == SYS_clone3 && words[0] && words[1] >= SMALLEST_CLONE_ARGUMENTS)
        *flags = *(const uint64_t *)words[0];
#ifdef SYS_fork
    if (number == SYS_fork)
        *flags = 0;
#endif
    return !(*flags & (CLONE_VM | CLONE_SETTLS));
}

HL_HOOK(HL_IN_LIBC, long, syscall, (long number, ...))
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    take_words(&arguments, words, HL_COUNT(words));
    va_end(arguments);
    if (number == SYS_close_range)
        return hl_close_range_but_held((unsigned)words[0], (unsigned)words[1], (int)words[2]);
    before_system_call(number, words[0], words[1], words[2]);
    uint64_t flags;
    bool forks = is_fork(number, words, &flags);
    uint32_t child = forks ? hl_before_clone(flags) : 0;
    long result = real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (forks && result == 0)
        hl_in_cloned_child(child);
    return result;
}

/* The log must not use up the program's allowance of locked memory. */
HL_HOOK(HL_IN_LIBC, int, mlockall, (int flags))
{
    int saved_errno = errno, result = real_mlockall(flags);
    struct hl_log *log = hl_writer.log;
    if (!log || hl_connection.is_confined)
        return result;
    if (result == 0) {
        syscall(SYS_munlock, log, sizeof(*log));
    } else if (errno == ENOMEM && !hl_may_have_threads()) {
        hl_stop_logging(HL_OBSTACLE_LOCKED_MEMORY);
        hl_writer.log = NULL;
        syscall(SYS_munmap, log, sizeof(*log));
        errno = saved_errno;
        result = real_mlockall(flags);
    }
    return result;
}
