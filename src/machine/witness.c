#include "machine/witness.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/*
 * The witness shares this process's memory, since copying that is a large part of what `stat`
 * takes. So it makes bare system calls, and one fails, setting errno, only while the asker waits.
 */
#define IN_WITNESS __attribute__((no_sanitize("address")))

enum { STACK_BYTES = 32 << 10, KERNEL_SIGNAL_SET_BYTES = _NSIG / 8, CHECK_MILLISECONDS = 20 };

struct hl_witness_memory {
    int ends[2]; /* of the channel */
    pid_t parent;
    char parent_stat[32], watched_stat[32]; /* paths in /proc */
    _Alignas(16) char stack[STACK_BYTES];
};

struct request {
    enum { TAKE_SIGNAL, WATCH, END_WATCH, CLOSE } kind;
    int descriptor;
    sigset_t signals;
};

IN_WITNESS static bool is_quiet(int channel)
{
    struct pollfd input = {.fd = channel, .events = POLLIN};
    long timeout[] = {0, CHECK_MILLISECONDS * 1000000L};
    return syscall(SYS_ppoll, &input, 1L, timeout, NULL, 0L) <= 0;
}

IN_WITNESS static bool is_stopped(const char *stat_path)
{
    long file = syscall(SYS_openat, (long)AT_FDCWD, stat_path, (long)O_RDONLY);
    if (file < 0)
        return false;
    char text[128];
    long at = syscall(SYS_read, file, text, sizeof(text)) - 3;
    syscall(SYS_close, file);
    while (at > 0 && text[at] != ')') /* the state follows the name, which may hold anything */
        at--;
    return at > 0 && text[at + 2] == 'T';
}

IN_WITNESS static bool take_signal(const sigset_t *signals, pid_t parent)
{
    siginfo_t signal;
    long number = syscall(SYS_rt_sigtimedwait, signals, &signal, &(struct timespec){0},
                          (long)KERNEL_SIGNAL_SET_BYTES);
    return number > 0 && !(number == SIGCONT && signal.si_pid == parent);
}

IN_WITNESS static int serve(void *argument)
{
    const struct hl_witness_memory *memory = argument;
    long channel = memory->ends[1];
    syscall(SYS_close, (long)memory->ends[0]);
    /* Under another name, killall hwlens does not pass for a signal to the group. */
    syscall(SYS_prctl, (long)PR_SET_NAME, "signal-witness");
    for (struct request request; syscall(SYS_read, channel, &request, sizeof(request)) > 0;) {
        if (request.kind == CLOSE) {
            syscall(SYS_close, (long)request.descriptor);
        } else if (request.kind == WATCH) {
            while (is_quiet((int)channel)) {
                if (!is_stopped(memory->watched_stat) && is_stopped(memory->parent_stat))
                    syscall(SYS_kill, (long)memory->parent, (long)SIGCONT);
            }
        } else {
            bool answer =
                request.kind == TAKE_SIGNAL && take_signal(&request.signals, memory->parent);
            syscall(SYS_write, channel, &answer, sizeof(answer));
        }
    }
    return 0;
}

void hl_witness_start(struct hl_witness *witness)
{
#ifdef __SANITIZE_THREAD__
    return; /* it takes every clone for a fork, and resets the state that the two share */
#endif
    struct hl_witness_memory *memory = malloc(sizeof(*memory));
    if (!memory || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, memory->ends) != 0) {
        free(memory);
        return;
    }
    memory->parent = getpid();
    pid_t pid = clone(serve, memory->stack + STACK_BYTES, CLONE_VM | SIGCHLD, memory);
    close(memory->ends[1]);
    if (pid > 0) {
        *witness = (struct hl_witness){pid, memory->ends[0], memory};
    } else {
        close(memory->ends[0]);
        free(memory);
    }
}

/* The group may have been stopped, and only this process woken. */
static void wake_if_stopped(const struct hl_witness *witness)
{
    siginfo_t change = {0};
    if (waitid(P_PID, (id_t)witness->pid, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid != 0)
        kill(witness->pid, SIGCONT);
}

static bool tell(const struct hl_witness *witness, const struct request *request)
{
    if (witness->pid <= 0)
        return false;
    wake_if_stopped(witness);
    return send(witness->channel, request, sizeof(*request), MSG_NOSIGNAL) > 0;
}

static bool ask(const struct hl_witness *witness, const struct request *request)
{
    if (!tell(witness, request))
        return false;
    while (is_quiet(witness->channel))
        wake_if_stopped(witness);
    bool answer = false;
    return recv(witness->channel, &answer, sizeof(answer), 0) > 0 && answer;
}

bool hl_witness_has_had(const struct hl_witness *witness, int signal_number)
{
    struct request request = {.kind = TAKE_SIGNAL};
    sigaddset(&request.signals, signal_number);
    return ask(witness, &request);
}

void hl_witness_stop_along(const struct hl_witness *witness, pid_t stopped, int signal_number)
{
    struct hl_witness_memory *memory = witness->memory;
    if (!memory)
        return;
    snprintf(memory->parent_stat, sizeof(memory->parent_stat), "/proc/%d/stat", memory->parent);
    snprintf(memory->watched_stat, sizeof(memory->watched_stat), "/proc/%d/stat", stopped);
    if (!tell(witness, &(struct request){.kind = WATCH}))
        return;
    sigset_t stop, blocked;
    sigemptyset(&stop);
    sigaddset(&stop, signal_number);
    raise(signal_number);
    pthread_sigmask(SIG_UNBLOCK, &stop, &blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    ask(witness, &(struct request){.kind = END_WATCH});
}

void hl_witness_close(const struct hl_witness *witness, int descriptor)
{
    tell(witness, &(struct request){.kind = CLOSE, .descriptor = descriptor});
}

void hl_witness_end(struct hl_witness *witness)
{
    if (witness->pid <= 0)
        return;
    kill(witness->pid, SIGKILL);
    close(witness->channel);
    waitpid(witness->pid, NULL, 0);
    free(witness->memory);
    *witness = (struct hl_witness){0};
}
