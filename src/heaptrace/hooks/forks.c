#include "heaptrace/hooks/forks.h"

#include <sched.h>
#include <stdarg.h>

#include "heaptrace/connection.h"
#include "heaptrace/loader/libc.h"
#include "heaptrace/loader/redirect.h"
#include "heaptrace/writer.h"

enum { NEW_VIEW = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID };

static _Thread_local uint32_t child_number;

/* The parent logs it, so the child inherits the objects of this moment however late it runs. */
static uint32_t announce_child(void)
{
    uint32_t number = hl_is_logging() ? hl_new_process_number() : 0;
    hl_log(HL_LOG_FORK, number, 0, 0);
    return number;
}

static void before_fork(void)
{
    child_number = announce_child();
}

static void in_forked_child(void)
{
    hl_writer.process = child_number;
    if (hl_is_logging())
        hl_log(HL_LOG_BORN, hl_own_tid(), hl_connection.pid_namespace, 0);
}

void hl_forks_begin(void)
{
    hl_libc.register_atfork(before_fork, NULL, in_forked_child, NULL);
}

HL_HOOK(HL_IN_LIBC, pid_t, _Fork, (void))
{
    before_fork();
    pid_t pid = real__Fork();
    if (pid == 0)
        in_forked_child();
    return pid;
}

static void prepare_for_namespaces(uint64_t flags)
{
    if (flags & NEW_VIEW)
        hl_connection_hold();
}

uint32_t hl_before_clone(uint64_t flags)
{
    prepare_for_namespaces(flags);
    return announce_child();
}

/* libc still has the parent's tid, so the recorder finds this process by its parent. */
void hl_in_cloned_child(uint32_t number)
{
    hl_connection.pid_namespace = 0;
    hl_writer.process = number;
    hl_log(HL_LOG_BORN, 0, 0, 0);
}

struct clone_start {
    int (*routine)(void *);
    void *argument;
    uint32_t number;
};

static int run_clone(void *argument)
{
    const struct clone_start *start = argument;
    hl_in_cloned_child(start->number);
    return start->routine(start->argument);
}

HL_HOOK(HL_IN_LIBC, int, clone,
        (int (*routine)(void *), void *stack, int flags, void *argument, ...))
{
    va_list rest;
    va_start(rest, argument);
    void *parent_tid = va_arg(rest, void *), *thread_pointer = va_arg(rest, void *);
    void *child_tid = va_arg(rest, void *);
    va_end(rest);
    if (!routine || (flags & (CLONE_VM | CLONE_SETTLS))) {
        prepare_for_namespaces((uint64_t)flags);
        return real_clone(routine, stack, flags, argument, parent_tid, thread_pointer, child_tid);
    }
    struct clone_start start = {routine, argument, hl_before_clone((uint64_t)flags)};
    return real_clone(run_clone, stack, flags, &start, parent_tid, thread_pointer, child_tid);
}
