#include "machine/interrupts.h"

#include <limits.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/compiler.h"

static const int caught[] = {SIGCHLD, SIGINT,  SIGTERM, SIGHUP,    SIGQUIT, SIGABRT, SIGUSR1,
                             SIGUSR2, SIGALRM, SIGPWR,  SIGVTALRM, SIGPROF, SIGWINCH};
static const int caught_for_a_command[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGPIPE,
                                           SIGXFSZ, SIGXCPU, SIGURG,  SIGIO};

static bool is_ignored(int signal_number)
{
    struct sigaction action;
    return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static sigset_t signals_to_catch(bool has_command)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    for (size_t at = 0; at < HL_COUNT(caught); at++)
        sigaddset(&wanted, caught[at]);
    for (size_t at = 0; has_command && at < HL_COUNT(caught_for_a_command); at++)
        sigaddset(&wanted, caught_for_a_command[at]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&wanted, number);
    return wanted;
}

bool hl_interrupts_begin(struct hl_interrupts *interrupts, struct hl_error *error)
{
    sigset_t wanted = signals_to_catch(false);
    *interrupts = (struct hl_interrupts){0};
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

void hl_interrupts_watch_group(struct hl_interrupts *interrupts)
{
    if (interrupts->witness.pid != 0)
        return;
    sigset_t wanted = signals_to_catch(true);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    signalfd(interrupts->descriptor, &wanted, 0);
    hl_witness_start(&interrupts->witness);
}

static bool is_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/*
 * A stop and SIGCONT cancel each other, also at the witness, whose answer is then of no use. After
 * several of them only the last is waiting, whichever kind that is.
 */
static bool is_cancelled(int number)
{
    if (number != SIGCONT && !is_stop(number))
        return false;
    /* This fails, but only after a killpg that has so far reached just the witness is done. */
    setpgid(INT_MAX, 0);
    sigset_t waiting;
    sigpending(&waiting);
    return sigismember(&waiting, SIGCONT) || sigismember(&waiting, SIGTSTP) ||
           sigismember(&waiting, SIGTTIN) || sigismember(&waiting, SIGTTOU);
}

/* About this process's own output or limits, or the witness's call to wake up. */
static bool is_own_affair(const struct hl_witness *witness, const struct signalfd_siginfo *signal)
{
    if (signal->ssi_signo == SIGPIPE || signal->ssi_signo == SIGXFSZ)
        return (pid_t)signal->ssi_pid == getpid();
    if (signal->ssi_signo == SIGXCPU)
        return signal->ssi_code == SI_KERNEL;
    return signal->ssi_signo == SIGCONT && witness->pid > 0 &&
           (pid_t)signal->ssi_pid == witness->pid;
}

/* A repeat since then may have merged with the first at the witness, so it is taken too. */
static bool reached_group(const struct hl_witness *witness, int number)
{
    if (number == SIGCHLD || !hl_witness_has_had(witness, number))
        return false;
    sigset_t repeats;
    sigemptyset(&repeats);
    sigaddset(&repeats, number);
    while (number < SIGRTMIN && sigtimedwait(&repeats, NULL, &(struct timespec){0}) == number)
        hl_witness_has_had(witness, number);
    return true;
}

struct hl_interrupt hl_interrupts_take(struct hl_interrupts *interrupts)
{
    struct signalfd_siginfo signal;
    bool has_reached_group;
    do {
        if (read(interrupts->descriptor, &signal, sizeof(signal)) != sizeof(signal))
            return (struct hl_interrupt){0};
        has_reached_group = reached_group(&interrupts->witness, (int)signal.ssi_signo);
    } while (is_own_affair(&interrupts->witness, &signal) || is_cancelled((int)signal.ssi_signo));
    int number = (int)signal.ssi_signo;
    interrupts->had_control_c |= number == SIGINT && signal.ssi_code == SI_KERNEL;
    bool is_fatal = number != SIGCHLD && number != SIGWINCH && number != SIGURG &&
                    number != SIGCONT && !is_stop(number) && !is_ignored(number);
    return (struct hl_interrupt){
        .signal_number = number,
        .sender = (pid_t)signal.ssi_pid,
        .reached_group = has_reached_group,
        /* A shell ignores SIGINT for a background job, which it must still be able to end. */
        .asks_to_end = number == SIGINT || number == SIGTERM ||
                       (is_fatal && (number == SIGHUP || number == SIGQUIT)),
        .is_fatal = is_fatal,
        .is_queued = signal.ssi_code == SI_QUEUE,
        .value = {.sival_ptr = (void *)(uintptr_t)signal.ssi_ptr},
    };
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
    hl_witness_end(&interrupts->witness);
    while (hl_interrupts_take(interrupts).signal_number != 0)
        continue;
    close(interrupts->descriptor);
    if (interrupts->had_control_c && interrupts->command_signal == SIGINT) {
        sigaddset(&interrupts->blocked, SIGINT);
        raise(SIGINT);
    }
    hl_interrupts_undo(interrupts);
}

void hl_die_of_waiting_control_c(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
}
