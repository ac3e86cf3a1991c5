/* Prints each signal that it gets, until SIGRTMIN + 1, and then exits with 3. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t all;
    siginfo_t got;
    sigfillset(&all);
    sigdelset(&all, SIGPIPE); /* so that it ends with a test that has failed */
    sigprocmask(SIG_BLOCK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (sigwaitinfo(&all, &got) != SIGRTMIN + 1)
        printf("%d\n", got.si_signo);
    return 3;
}
