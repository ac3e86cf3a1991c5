#include "machine/witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static _Noreturn void answer(int channel)
{
    /* Under another name, killall hwlens does not pass for a signal to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    for (int number; recv(channel, &number, sizeof(number), MSG_WAITALL) == sizeof(number);) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool has_had = sigtimedwait(&asked, NULL, &(struct timespec){0}) == number;
        send(channel, &has_had, sizeof(has_had), MSG_NOSIGNAL);
    }
    _exit(0);
}

void hl_witness_start(struct hl_witness *witness)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        answer(ends[1]);
    }
    close(ends[1]);
    if (pid > 0)
        *witness = (struct hl_witness){pid, ends[0]};
    else
        close(ends[0]);
}

bool hl_witness_has_had(const struct hl_witness *witness, int signal_number)
{
    if (witness->pid <= 0)
        return false;
    bool has_had = false;
    kill(witness->pid, SIGCONT); /* the group may have been stopped, and only this process woken */
    return send(witness->channel, &signal_number, sizeof(signal_number), MSG_NOSIGNAL) > 0 &&
           recv(witness->channel, &has_had, sizeof(has_had), 0) > 0 && has_had;
}

void hl_witness_end(struct hl_witness *witness)
{
    if (witness->pid <= 0)
        return;
    kill(witness->pid, SIGKILL);
    close(witness->channel);
    waitpid(witness->pid, NULL, 0);
    *witness = (struct hl_witness){0};
}
