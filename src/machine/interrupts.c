#include "machine/interrupts.h"

#include <sys/signalfd.h>
#include <unistd.h>

static bool is_ignored(int signal_number)
{
    struct sigaction action;
    return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool hl_interrupts_begin(struct hl_interrupts *interrupts, struct hl_error *error)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, SIGCHLD);
    if (!is_ignored(SIGHUP)) /* as under nohup */
        sigaddset(&wanted, SIGHUP);

    interrupts->descriptor = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    if (interrupts->descriptor < 0)
        return hl_fail_errno(error, "cannot watch for signals");

    getrlimit(RLIMIT_NOFILE, &interrupts->open_files);
    pthread_sigmask(SIG_BLOCK, &wanted, &interrupts->blocked);
    /* Were SIGCHLD ignored, the kernel would discard the command's exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &interrupts->on_child);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &interrupts->on_broken_pipe);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &interrupts->on_file_too_large);
    return true;
}

struct hl_interrupt hl_interrupts_take(struct hl_interrupts *interrupts)
{
    struct signalfd_siginfo signal;
    if (read(interrupts->descriptor, &signal, sizeof(signal)) != sizeof(signal))
        return (struct hl_interrupt){0};
    return (struct hl_interrupt){(int)signal.ssi_signo, signal.ssi_code == SI_KERNEL};
}

void hl_interrupts_undo(const struct hl_interrupts *interrupts)
{
    setrlimit(RLIMIT_NOFILE, &interrupts->open_files);
    sigaction(SIGPIPE, &interrupts->on_broken_pipe, NULL);
    sigaction(SIGXFSZ, &interrupts->on_file_too_large, NULL);
    sigaction(SIGCHLD, &interrupts->on_child, NULL);
    pthread_sigmask(SIG_SETMASK, &interrupts->blocked, NULL);
}

void hl_interrupts_end(struct hl_interrupts *interrupts)
{
    while (hl_interrupts_take(interrupts).signal_number != 0)
        continue;
    close(interrupts->descriptor);
    hl_interrupts_undo(interrupts);
}
