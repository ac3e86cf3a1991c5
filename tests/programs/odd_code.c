/*
 * Code and data that are harder to find than a plain program's.
 * Usage: odd_code CASE. Prints the address and size of the data that it works on.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 20000000

static uint64_t counter;
static _Thread_local uint64_t own_counter;

static void count(uint64_t *place)
{
    printf("%p %zu\n", (void *)place, sizeof(*place));
    for (int i = 0; i < ROUNDS; i++)
        __atomic_fetch_add(place, 1, __ATOMIC_SEQ_CST);
}

static void *count_alone(void *unused)
{
    printf("%p %zu\n", (void *)&own_counter, sizeof(own_counter));
    for (int i = 0; i < 3 * ROUNDS; i++)
        __asm__ volatile("lock incq %%fs:own_counter@tpoff" : "+m"(own_counter));
    return unused;
}

static int in_threads(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, count_alone, NULL) != 0)
        return 1;
    count_alone(NULL);
    return pthread_join(other, NULL);
}

static int in_child(void)
{
    if (fork() == 0)
        count(&counter);
    wait(NULL);
    return 0;
}

/* Its loop comes after a header of data, and after some code that runs once. */
static int in_made_code(void)
{
    enum { PAGE = 4096, HEADER = 1000, STEPS = 20 };
    static const uint8_t step[] = {0x48, 0x83, 0xc0, 0x05}; /* add $5, %rax */
    /* 1: lock incq (%rdi); dec %esi; jnz 1b; ret */
    static const uint8_t loop[] = {0xf0, 0x48, 0xff, 0x07, 0xff, 0xce, 0x75, 0xf8, 0xc3};
    uint8_t *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return 1;
    printf("%p %zu\n", (void *)&counter, sizeof(counter));
    memset(page, 0xff, HEADER);
    for (size_t at = 0; at < STEPS; at++)
        memcpy(page + HEADER + at * sizeof(step), step, sizeof(step));
    memcpy(page + HEADER + STEPS * sizeof(step), loop, sizeof(loop));
    ((void (*)(uint64_t *, int))(void *)(page + HEADER))(&counter, ROUNDS);
    return 0;
}

/* The second function replaces the first, and updates another word from the same place. */
static int in_listed_code(void)
{
    /* 1: lock incq OFFSET(%rdi); dec %esi; jnz 1b; ret */
    uint8_t code[] = {0xf0, 0x48, 0xff, 0x47, 0, 0xff, 0xce, 0x75, 0xf7, 0xc3};
    static uint64_t words[2];
    char path[32];
    snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!map || page == MAP_FAILED)
        return 1;
    for (size_t i = 0; i < 2; i++) {
        code[4] = (uint8_t)(i * sizeof(words[0]));
        memcpy(page, code, sizeof(code));
        fprintf(map, "%lx %zx update_%zu\n", (unsigned long)page, sizeof(code), i);
        fflush(map);
        printf("%p %zu\n", (void *)&words[i], sizeof(words[i]));
        for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
            ((void (*)(uint64_t *, int))page)(words, ROUNDS / 100);
    }
    fclose(map);
    return unlink(path);
}

static int in_vdso(void)
{
    struct timespec now;
    for (int i = 0; i < ROUNDS; i++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return 0;
}

static int after_deletion(const char *program)
{
    unlink(program);
    for (int i = 0; i < 3; i++)
        count(&counter);
    return 0;
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "threads") == 0)
        return in_threads();
    if (strcmp(name, "child") == 0)
        return in_child();
    if (strcmp(name, "made-code") == 0)
        return in_made_code();
    if (strcmp(name, "listed-code") == 0)
        return in_listed_code();
    if (strcmp(name, "vdso") == 0)
        return in_vdso();
    return strcmp(name, "deleted") == 0 ? after_deletion(argv[0]) : 2;
}
