#include "machine/witness.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 10, KERNEL_SIGNAL_SET_BYTES = _NSIG / 8 };

/* Both ends of the channel, then the witness's stack. */
struct hl_witness_memory {
    int ends[2];
    _Alignas(16) char stack[STACK_BYTES];
};

/*
 * It shares this process's memory, since copying that is a large part of what `stat` takes. So it
 * makes bare system calls, and one fails, setting errno, only while the asker waits for it.
 */
__attribute__((no_sanitize("address"))) static int answer(void *argument)
{
    const struct hl_witness_memory *memory = argument;
    long channel = memory->ends[1];
    syscall(SYS_close, memory->ends[0]);
    /* Under another name, killall hwlens does not pass for a signal to the group. */
    syscall(SYS_prctl, PR_SET_NAME, "signal-witness");
    for (sigset_t asked; syscall(SYS_read, channel, &asked, sizeof(asked)) == sizeof(asked);) {
        bool has_had = syscall(SYS_rt_sigtimedwait, &asked, NULL, &(struct timespec){0},
                               KERNEL_SIGNAL_SET_BYTES) > 0;
        syscall(SYS_write, channel, &has_had, sizeof(has_had));
    }
    return 0;
}

void hl_witness_start(struct hl_witness *witness)
{
    struct hl_witness_memory *memory = malloc(sizeof(*memory));
    if (!memory || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, memory->ends) != 0) {
        free(memory);
        return;
    }
    pid_t pid = clone(answer, memory->stack + STACK_BYTES, CLONE_VM | SIGCHLD, memory);
    close(memory->ends[1]);
    if (pid > 0) {
        *witness = (struct hl_witness){pid, memory->ends[0], memory};
    } else {
        close(memory->ends[0]);
        free(memory);
    }
}

bool hl_witness_has_had(const struct hl_witness *witness, int signal_number)
{
    if (witness->pid <= 0)
        return false;
    bool has_had = false;
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal_number);
    kill(witness->pid, SIGCONT); /* the group may have been stopped, and only this process woken */
    return send(witness->channel, &asked, sizeof(asked), MSG_NOSIGNAL) > 0 &&
           recv(witness->channel, &has_had, sizeof(has_had), 0) > 0 && has_had;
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
