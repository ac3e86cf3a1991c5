#include "machine/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "machine/pipes.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
    GRACE_MILLISECONDS = 2000, /* between SIGTERM and SIGKILL */
    STOP_CHECK_MILLISECONDS = 50,
    STACK_BYTES = 32 << 10,
};

/* A sanitizer keeps state for each thread, which two processes cannot share. */
#ifdef HL_SANITIZED
#define CAN_SHARE_MEMORY false
#else
#define CAN_SHARE_MEMORY true
#endif

struct hl_workload_start {
    struct hl_workload_options options;
    int ends[2]; /* of the channel */
    _Alignas(16) char stack[];
};

static ssize_t receive(int channel, void *bytes, size_t size)
{
    ssize_t received;
    do
        received = recv(channel, bytes, size, MSG_WAITALL);
    while (received < 0 && errno == EINTR);
    return received;
}

static void leave_terminal(int stand_in)
{
    if (isatty(STDIN_FILENO))
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (isatty(stream))
            dup2(stand_in, stream);
    }
}

/* If it shares memory it shares errno, so no call may fail until the parent waits for the exec. */
static int run_child(void *argument)
{
    const struct hl_workload_start *start = argument;
    const struct hl_workload_options *options = &start->options;
    int channel = start->ends[1];
    close(start->ends[0]);
    if (options->interrupts)
        hl_interrupts_undo(options->interrupts);
    if (options->output_to_standard_error)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (options->terminal_stand_in)
        leave_terminal(options->terminal_stand_in);

    char go;
    if (receive(channel, &go, sizeof(go)) != sizeof(go))
        _exit(STATUS_CANNOT_RUN);
    execvpe(options->arguments[0], options->arguments,
            options->environment ? options->environment : environ);

    int cause = errno;
    send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
    _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static pid_t start_child(struct hl_workload *workload, const struct hl_workload_start *start)
{
    size_t size = STACK_BYTES;
    for (char *const *word = start->options.arguments; *word; word++)
        size += 16; /* execvpe copies the list to the stack for a script without #! */
    if (CAN_SHARE_MEMORY && start->options.shares_memory &&
        (workload->start = malloc(sizeof(*start) + size))) {
        *workload->start = *start;
        pid_t pid =
            clone(run_child, workload->start->stack + size, CLONE_VM | SIGCHLD, workload->start);
        if (pid > 0)
            return pid;
        free(workload->start); /* emulators refuse it */
        workload->start = NULL;
    }
    pid_t pid = fork();
    return pid == 0 ? run_child((void *)start) : pid;
}

bool hl_workload_prepare(struct hl_workload *workload, const struct hl_workload_options *options,
                         struct hl_error *error)
{
    *workload = (struct hl_workload){
        .name = options->arguments[0],
        .interrupts = options->interrupts,
        .has_time_limit = options->has_time_limit,
        .hands_over_pipes = options->hands_over_pipes,
        .channel = -1,
    };
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return hl_fail_errno(error, "cannot start %s", workload->name);

    pid_t pid = start_child(workload, &(struct hl_workload_start){*options, {ends[0], ends[1]}});
    if (pid < 0) {
        hl_error_set_errno(error, "cannot start %s", workload->name);
        close(ends[0]);
    } else {
        workload->pid = pid;
        workload->channel = ends[0];
    }
    close(ends[1]);
    if (pid > 0 && options->interrupts)
        hl_interrupts_watch_group(options->interrupts);
    return pid > 0;
}

static void close_channel(struct hl_workload *workload)
{
    /* Shut down, not just closed: a child forked since then holds a copy of this end. */
    shutdown(workload->channel, SHUT_RDWR);
    close(workload->channel);
    workload->channel = -1;
}

void hl_workload_stop_along(const struct hl_workload *workload)
{
    siginfo_t change = {0};
    if (workload->interrupts && !workload->finished &&
        waitid(P_PID, (id_t)workload->pid, &change, WSTOPPED | WNOHANG) == 0 &&
        change.si_pid != 0 && !(change.si_status == SIGSTOP && workload->has_time_limit))
        hl_witness_stop_along(&workload->interrupts->witness, workload->pid, change.si_status);
}

/* Gives its error number. A successful exec closes the child's end, and nothing arrives. */
static int await_exec(const struct hl_workload *workload)
{
    struct pollfd channel = {.fd = workload->channel, .events = POLLIN};
    while (poll(&channel, 1, STOP_CHECK_MILLISECONDS) == 0)
        hl_workload_stop_along(workload);
    int cause = 0;
    receive(workload->channel, &cause, sizeof(cause));
    return cause;
}

bool hl_workload_release(struct hl_workload *workload, struct hl_error *error)
{
    int cause = send(workload->channel, "", 1, MSG_NOSIGNAL) == 1 ? await_exec(workload) : ESRCH;
    if (workload->hands_over_pipes && workload->interrupts) /* while the command is loading */
        hl_let_go_of_inherited_pipes(&workload->interrupts->witness);
    close_channel(workload);
    if (cause == 0)
        return true;

    hl_workload_wait(workload);
    if (cause == ENOENT && !strchr(workload->name, '/'))
        return hl_fail(error, HL_ERROR_NOT_FOUND, "cannot run %s: no such command in PATH",
                       workload->name);
    errno = cause;
    return hl_fail_errno(error, "cannot run %s", workload->name);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static bool collect(struct hl_workload *workload, int flags)
{
    if (workload->finished || workload->pid <= 0)
        return workload->finished;
    int status = 0;
    struct rusage usage = {0};
    pid_t collected;
    do
        collected = wait4(workload->pid, &status, flags, &usage);
    while (collected < 0 && errno == EINTR);
    if (collected == 0)
        return false;

    workload->finished = true;
    free(workload->start);
    workload->start = NULL;
    workload->signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (workload->interrupts)
        workload->interrupts->command_signal = workload->signal_number;
    workload->exit_status =
        WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    workload->user_time = nanoseconds(usage.ru_utime);
    workload->system_time = nanoseconds(usage.ru_stime);
    return true;
}

bool hl_workload_poll(struct hl_workload *workload)
{
    return collect(workload, WNOHANG);
}

void hl_workload_wait(struct hl_workload *workload)
{
    collect(workload, 0);
}

void hl_workload_pass_on(const struct hl_workload *workload, struct hl_interrupt interrupt)
{
    if (workload->finished || workload->pid <= 0)
        return;
    /* It must neither get a signal twice, nor get back one that it sent to its parent. */
    if (interrupt.sender == workload->pid ||
        (interrupt.reached_group && getpgid(workload->pid) == getpgrp()))
        return;
    if (interrupt.is_queued)
        sigqueue(workload->pid, interrupt.signal_number, interrupt.value);
    else
        kill(workload->pid, interrupt.signal_number);
}

/* Also wakes the child if it was stopped. */
static void end_with(const struct hl_workload *workload, int signal_number)
{
    if (workload->finished)
        return;
    kill(workload->pid, signal_number);
    kill(workload->pid, SIGCONT);
}

void hl_workload_end(struct hl_workload *workload)
{
    if (workload->finished || workload->pid <= 0)
        return;
    if (workload->channel >= 0)
        close_channel(workload);
    end_with(workload, SIGTERM);
    for (int waited = 0; waited < GRACE_MILLISECONDS && !hl_workload_poll(workload); waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    end_with(workload, SIGKILL);
    hl_workload_wait(workload);
}
