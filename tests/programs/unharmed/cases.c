/* Each case does something that a tracker could break, and prints what it saw. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static void *volatile kept;
static char **arguments;

static void say(const char *text)
{
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        abort();
}

/* As a runtime without libc finds the auxiliary vector. */
static void environment(void)
{
    char **entry = environ;
    for (; *entry; entry++)
        puts(*entry);
    for (const Elf64_auxv_t *item = (const void *)(entry + 1); item->a_type != AT_NULL; item++) {
        if (item->a_type == AT_PAGESZ)
            printf("pages of %lu\n", (unsigned long)item->a_un.a_val);
    }
}

__attribute__((noipa)) static char *alloc_name(int size)
{
    char text[size];
    memset(text, 'x', (size_t)size);
    text[size - 1] = '\0';
    return strcpy(malloc((size_t)size), text);
}

static void allocate_from_varying_frames(void)
{
    for (volatile int size = 1500; size > 0; size -= 373)
        kept = alloc_name(size);
    say("allocated\n");
}

/* With an unmapped page on each side. */
static char *lone_stack(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *start = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start + page, size, PROT_READ | PROT_WRITE);
    return start + page;
}

static void coroutine(void)
{
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = lone_stack(65536), .ss_size = 65536};
    inner.uc_link = &outer;
    makecontext(&inner, allocate_from_varying_frames, 0);
    swapcontext(&outer, &inner);
}

__attribute__((noipa)) static void *return_address(void)
{
    return __builtin_return_address(0);
}

__attribute__((noipa)) static void *address_in_a_large_frame(void)
{
    volatile char frame[1000];
    frame[0] = 0;
    void *address = return_address();
    return frame[0] ? NULL : address;
}

static void allocate_and_exit(void)
{
    kept = malloc(100000);
    say("allocated\n");
    _exit(0);
}

/* A stack whose first return address promises a frame that is not there. */
static void false_return_address(void)
{
#ifdef __x86_64__
    void **top = (void **)(lone_stack(65536) + 65536) - 1;
    *top = address_in_a_large_frame();
    __asm__ volatile("mov %0, %%rsp; jmp *%1" : : "r"(top), "r"(allocate_and_exit) : "memory");
#endif
    allocate_and_exit();
}

static void on_signal(int number)
{
    (void)number;
    allocate_from_varying_frames();
}

static void *on_thread(void *unused)
{
    allocate_from_varying_frames();
    return unused;
}

static void small_stacks(void)
{
    size_t size = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    sigaltstack(&(stack_t){.ss_sp = lone_stack(size), .ss_size = size}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    pthread_create(&thread, &attributes, on_thread, NULL);
    pthread_join(thread, NULL);
}

/* Any other call kills the process. */
static void allow_only(const int *numbers, size_t count)
{
    struct sock_filter filter[64] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
    unsigned short length = 1;
    for (size_t at = 0; at < count; at++) {
        filter[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, numbers[at], 0, 1);
        filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    }
    filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){length, filter}))
        abort();
}

/* Enough to fill the tracker's log, from a library's code too, and in a child. */
static void seccomp_filter(void)
{
    static const int allowed[] = {
        SYS_write, SYS_exit_group,      SYS_brk,   SYS_mmap,      SYS_munmap,
        SYS_clone, SYS_set_robust_list, SYS_wait4, SYS_getrandom, SYS_rt_sigprocmask};
    allow_only(allowed, COUNT(allowed));
    int status = 0;
    if (fork() != 0)
        wait(&status);
    for (int round = 0; round < 300000; round++)
        kept = strdup(arguments[0]);
    say(status == 0 ? "survived\n" : "the child did not\n");
}

/* The filter lets through only what the static program that follows needs. */
static void seccomp_then_exec(void)
{
    static const int allowed[] = {SYS_execve, SYS_exit};
    allow_only(allowed, COUNT(allowed));
    execv(arguments[2], arguments + 2);
}

static void seccomp_strict(void)
{
    free(kept = malloc(10));
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0);
    kept = malloc(10);
    say("survived\n");
    syscall(SYS_exit, 0);
}

static void *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Both come close to a limit of 8 MiB. */
static void lock_then_map(void)
{
    int result = mlockall(MCL_CURRENT | MCL_FUTURE);
    printf("%d %d\n", result, map(4 << 20) != MAP_FAILED);
}

static void map_then_lock(void)
{
    kept = map(4 << 20);
    printf("%d\n", mlockall(MCL_CURRENT));
}

extern void *mallocx(size_t size, int flags) __attribute__((weak));

static void symbols(void)
{
    printf("%d %d %d\n", mallocx != NULL, dlsym(RTLD_DEFAULT, "_Znwm") != NULL,
           dlsym(RTLD_DEFAULT, "malloc") == (void *)malloc);
    Dl_info where;
    dladdr((void *)malloc, &where);
    puts(where.dli_fname);
    struct link_map *module;
    dladdr1((void *)free, &where, (void **)&module, RTLD_DL_LINKMAP);
    printf("%s %s\n", where.dli_fname, module->l_name);
    dlopen("no-such-library", RTLD_NOW);
    errno = EDOM;
    kept = strdup(arguments[0]);
    printf("%d %s\n", errno, dlerror());
}

/* False sharing depends on it. */
static void heap_layout(void)
{
    char *start = sbrk(0);
    printf("%td\n", (char *)malloc(24) - start);
}

/* As a stray pointer might. It spares the states of the blocks, which begin with a 1. */
static void damaged_log(void)
{
    unsigned long start = 0, end = 0, random = 1;
    char line[512];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof(line), maps);) {
        if (strstr(line, "hwlens-heap-log")) {
            start = strtoul(line, NULL, 16);
            end = strtoul(strchr(line, '-') + 1, NULL, 16);
        }
    }
    for (int round = 0; round < 20000; round++) {
        free(kept = malloc((size_t)round % 5000));
        random = random * 6364136223846793005 + 1;
        unsigned long *word = (unsigned long *)(start + 4096) + (random >> 40) % (8 * (round + 1));
        if (start && (unsigned long)word < end && *word >> 32 != 1)
            *word = random >> (random >> 20) % 64;
    }
    say("done\n");
}

static void *run_true(void *environment)
{
    execve("/bin/true", (char *[]){"true", NULL}, environment);
    return NULL;
}

/* The list of variables alone is larger than the thread's stack. */
static void exec_from_a_small_stack(void)
{
    static char *many[3500];
    for (size_t at = 0; at + 1 < COUNT(many); at++)
        many[at] = "A=1";
    size_t size = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, lone_stack(size), size);
    say("starting\n");
    pthread_create(&thread, &attributes, run_true, many);
    pthread_join(thread, NULL);
    abort();
}

/* Only the system's own files can be read from then on. */
static void landlock_then_exec(void)
{
    struct landlock_ruleset_attr rules = {.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE};
    long set = syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0);
    if (set < 0)
        say("no Landlock\n");
    static const char *const folders[] = {"/usr", "/etc", "/bin", "/lib"};
    for (size_t at = 0; set >= 0 && at < COUNT(folders); at++) {
        struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE,
                                                  open(folders[at], O_PATH | O_CLOEXEC)};
        syscall(SYS_landlock_add_rule, set, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    }
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, set, 0);
    execlp("env", "env", NULL);
}

static volatile sig_atomic_t is_in_malloc, ticks;

static void allocate_on_tick(int number)
{
    (void)number;
    munmap(map(4096), 4096);
    if (!is_in_malloc)
        free(kept = malloc(40));
    ticks++;
}

/* The handler often interrupts the tracker, and enters it again. */
static void signal_handlers(void)
{
    signal(SIGALRM, allocate_on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (ticks < 500) {
        is_in_malloc = 1;
        free(kept = malloc(5000));
        is_in_malloc = 0;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    say("done\n");
}

static void failures(void)
{
    volatile size_t too_much = SIZE_MAX / 2;
    char *block = strdup("kept");
    errno = 0;
    bool failed = !(kept = malloc(too_much));
    printf("%d %d", failed, errno);
    failed = !(kept = calloc(too_much, 4)) && !(kept = reallocarray(block, too_much, 1));
    printf(" %d %s", failed, failed ? block : "");
    errno = EDOM;
    printf(" %d", posix_memalign((void **)&block, 3, 8));
    free(kept = malloc(1 << 20));
    printf(" %d\n", errno);
}

static void limits_midway(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){4, 4});
    setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20});
    for (int round = 0; round < 100000; round++)
        kept = malloc(100);
    say(kept ? "fits\n" : "does not fit\n");
    execlp("env", "env", NULL);
}

/* The output ends only when the daemon does, after the command. */
static void daemonize(void)
{
    if (daemon(0, 1) != 0)
        abort();
    closefrom(STDERR_FILENO + 1);
    usleep(100000);
    for (int round = 0; round < 300000; round++)
        kept = malloc(24);
    execlp("env", "env", NULL);
}

static void second_libc(void)
{
    void *libc = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);
    void *(*allocate)(size_t) = dlsym(libc, "malloc");
    void (*release)(void *) = dlsym(libc, "free");
    release(allocate(100));
    void *deep = dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND);
    printf("%d %d\n", allocate == malloc, dlsym(deep, "malloc") == (void *)malloc);
}

static void plugin(void)
{
    ((void (*)(void))dlsym(dlopen(arguments[2], RTLD_NOW), "run"))();
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(environment),
                 CASE(coroutine),
                 CASE(false_return_address),
                 CASE(small_stacks),
                 CASE(seccomp_filter),
                 CASE(seccomp_then_exec),
                 CASE(seccomp_strict),
                 CASE(lock_then_map),
                 CASE(map_then_lock),
                 CASE(symbols),
                 CASE(heap_layout),
                 CASE(damaged_log),
                 CASE(plugin),
                 CASE(exec_from_a_small_stack),
                 CASE(landlock_then_exec),
                 CASE(signal_handlers),
                 CASE(failures),
                 CASE(limits_midway),
                 CASE(daemonize),
                 CASE(second_libc)};
    arguments = argv;
    for (size_t at = 0; argc > 1 && at < COUNT(cases); at++) {
        if (strcmp(argv[1], cases[at].name) == 0) {
            cases[at].run();
            return 0;
        }
    }
    return 2;
}
