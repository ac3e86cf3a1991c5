/*
 * Runs a generated program with its objects in protected memory, and prints each distinct
 * instruction and offset that faulted. The processor is thus the oracle of what is touched.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { SIZE = 1 << 20, SLOTS = 1 << 18 };

void set_up(char *objects);
void run(char *objects);

extern char __executable_start;
static char *objects;
static unsigned long long seen[SLOTS];

#ifdef __aarch64__
/* There is no trap flag, so a copy of the instruction runs, with a breakpoint after it. */
static unsigned *copy, *original;

static char *begin_step(mcontext_t *registers)
{
    if (!copy)
        copy =
            mmap(NULL, 8, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    original = (unsigned *)registers->pc;
    copy[0] = *original;
    copy[1] = 0xd4200000; /* brk #0 */
    __builtin___clear_cache(copy, copy + 2);
    registers->pc = (unsigned long)copy;
    return (char *)original;
}

static void end_step(mcontext_t *registers)
{
    registers->pc = (unsigned long)(original + 1);
}
#else
enum { TRAP_FLAG = 0x100 };

static char *begin_step(mcontext_t *registers)
{
    registers->gregs[REG_EFL] |= TRAP_FLAG;
    return (char *)registers->gregs[REG_RIP];
}

static void end_step(mcontext_t *registers)
{
    registers->gregs[REG_EFL] &= ~TRAP_FLAG;
}
#endif

static void on_fault(int signal, siginfo_t *fault, void *context)
{
    char *instruction = begin_step(&((ucontext_t *)context)->uc_mcontext);
    unsigned long long offset = (unsigned long long)((char *)fault->si_addr - objects);
    if (offset >= SIZE)
        raise(SIGKILL);
    unsigned long long access = (instruction - &__executable_start) * SIZE + offset;
    unsigned long long slot = access * 0x9e3779b97f4a7c15 >> 46;
    while (seen[slot] != 0 && seen[slot] != access)
        slot = (slot + 1) % SLOTS;
    seen[slot] = access;
    mprotect(objects, SIZE, PROT_READ | PROT_WRITE);
}

static void after_step(int signal, siginfo_t *trap, void *context)
{
    end_step(&((ucontext_t *)context)->uc_mcontext);
    mprotect(objects, SIZE, PROT_NONE);
}

int main(void)
{
    objects = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    set_up(objects);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = after_step, .sa_flags = SA_SIGINFO},
              NULL);
    mprotect(objects, SIZE, PROT_NONE);
    run(objects);
    for (int slot = 0; slot < SLOTS; slot++) {
        if (seen[slot] != 0)
            printf("%llu %llu\n", seen[slot] / SIZE, seen[slot] % SIZE);
    }
    return 0;
}
