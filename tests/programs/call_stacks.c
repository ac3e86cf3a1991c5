/*
 * call_stacks CASE MILLISECONDS spends its time under a known stack. An empty asm after each call
 * keeps it from becoming a jump.
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define FUNCTION __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))
#define STAY() __asm__ volatile("")
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static clock_t end;

INLINED void inlined_spin(void)
{
    for (int i = 0; i < 2000000; i++)
        STAY();
}

FUNCTION void spin(void)
{
    inlined_spin();
}

FUNCTION void work(void)
{
    while (clock() < end)
        spin();
}

INLINED void inlined_inner(void)
{
    work();
    STAY();
}

INLINED void inlined_outer(void)
{
    inlined_inner();
    STAY();
}

FUNCTION void plain(void)
{
    inlined_outer();
    STAY();
}

/* Its call is its last instruction, so the return address lies outside it. */
FUNCTION _Noreturn void work_and_exit(void)
{
    work();
    exit(0);
}

FUNCTION void never_returning(void)
{
    work_and_exit();
}

/* Its CFI needs expressions. */
FUNCTION void realigned(void)
{
    _Alignas(128) char aligned[128];
    USE(aligned);
    USE(alloca((size_t)end % 64 + 1));
    work();
    STAY();
}

FUNCTION void handler(int number)
{
    (void)number;
    work();
    exit(0);
}

/* The signal comes at its first instruction. */
FUNCTION void interrupted(void)
{
    __builtin_trap();
}

FUNCTION void in_signal(void)
{
    signal(SIGILL, handler);
    signal(SIGTRAP, handler); /* on aarch64 */
    interrupted();
    STAY();
}

FUNCTION void in_vdso(void)
{
    struct timespec now;
    while (clock() < end) {
        for (int i = 0; i < 100000; i++)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    }
}

FUNCTION void saves_registers(void)
{
#ifdef __x86_64__
    __asm__ volatile("" : : : "rbx", "r12", "r13", "r14", "r15");
#endif
    USE(__builtin_frame_address(0));
}

/* The callee's epilogue must give back the frame pointer, which its CFI needs. */
FUNCTION void short_calls(void)
{
    USE(alloca((size_t)end % 64 + 1));
    for (int i = 0; i < 30; i++) {
        saves_registers();
        getppid();
    }
}

FUNCTION void *thread_main(void *unused)
{
    work();
    return unused;
}

FUNCTION void in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, thread_main, NULL);
    pthread_join(thread, NULL);
}

FUNCTION void coroutine_main(void)
{
    work();
    exit(0);
}

FUNCTION void in_coroutine(void)
{
    static ucontext_t context;
    static char stack[1 << 16];
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
    makecontext(&context, coroutine_main, 0);
    setcontext(&context);
}

FUNCTION void call_generated(const char *code, size_t size)
{
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, size);
    mprotect(page, size, PROT_READ | PROT_EXEC);
    ((void (*)(void (*)(void)))page)(work);
    STAY();
}

FUNCTION void generated(void)
{
#ifdef __aarch64__
    /* stp x29, x30, [sp, #-16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #16; ret */
    static const char code[] = "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x00\x00\x3f\xd6"
                               "\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6";
#else
    /* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
    static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
#endif
    call_generated(code, sizeof(code));
    STAY();
}

FUNCTION void generated_frameless(void)
{
    /* push %rbp; xor %ebp,%ebp; call *%rdi; pop %rbp; ret */
    static const char code[] = "\x55\x31\xed\xff\xd7\x5d\xc3";
    call_generated(code, sizeof(code));
    STAY();
}

FUNCTION void recurse(int depth)
{
    char padding[1024];
    USE(padding);
    if (depth > 1)
        recurse(depth - 1);
    else
        work();
    STAY();
}

FUNCTION void deep(void)
{
    recurse(50);
    STAY();
}

FUNCTION void touch(volatile char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += 4096)
        memory[at] = 1;
}

FUNCTION void faulting(void)
{
    size_t size = 200 * 4096;
    touch(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    STAY();
}

FUNCTION void churning(void)
{
    size_t size = 256 * 4096;
    while (clock() < end) {
        char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        touch(pages, size);
        munmap(pages, size);
    }
}

int main(int argc, char **argv)
{
#define CASE(function)      \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(plain),
        CASE(never_returning),
        CASE(realigned),
        CASE(in_signal),
        CASE(in_vdso),
        CASE(short_calls),
        CASE(in_thread),
        CASE(generated),
        CASE(generated_frameless),
        CASE(in_coroutine),
        CASE(deep),
        CASE(faulting),
        CASE(churning),
    };
    for (size_t i = 0; argc == 3 && i < sizeof(cases) / sizeof(*cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            end = clock() + atol(argv[2]) * (CLOCKS_PER_SEC / 1000);
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
