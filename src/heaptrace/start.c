/*
 * Runs before the constructors of the program and its libraries. Only here, and where the program
 * starts another or confines itself, does the tracker make system calls.
 */
#include <errno.h>

#include "heaptrace/connection.h"
#include "heaptrace/hooks/forks.h"
#include "heaptrace/hooks/threads.h"
#include "heaptrace/loader/libc.h"
#include "heaptrace/loader/redirect.h"
#include "heaptrace/stack/wrappers.h"
#include "heaptrace/writer.h"
#include "record/heap/launch/files.h"

static void begin_tracking(uintptr_t stack_top)
{
    hl_writer.log = hl_connection_open();
    if (!hl_writer.log)
        return;
    hl_writer.stamps_are_cycles = hl_writer.log->stamps_are_cycles;
    hl_writer.process = hl_new_process_number();
    if (!hl_is_logging())
        return;
    bool defines_malloc = false;
    const struct hl_module *program = hl_modules_list(&defines_malloc);
    hl_connection.pid_namespace = hl_pid_namespace("/proc/self/ns/pid_for_children");
    hl_log(HL_LOG_START, hl_own_tid(), hl_pid_namespace("/proc/self/ns/pid"), defines_malloc);
    hl_wrappers_find(program);
    hl_threads_begin(stack_top);
    hl_forks_begin();
    if (!hl_redirect_calls(hl_connection.link.page_size))
        hl_stop_logging(HL_OBSTACLE_SEALED);
}

/* musl passes no arguments, and glibc has not set `environ` yet. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    (void)count, (void)arguments;
    char **variables = &environ && environ ? environ : environment;
    /* The kernel put the strings of the environment above the first frame. */
    uintptr_t stack_top = (uintptr_t)hl_variable_in(variables, HL_LINK_VARIABLE);
    if (!hl_environment_take(variables, &hl_connection.link) || !hl_libc_find())
        return;
    int saved_errno = errno;
    begin_tracking(stack_top);
    errno = saved_errno;
}
