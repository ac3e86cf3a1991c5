/* Marks OpenMP loops from outside and inside. Each thread has 1,000 page faults in each. */
#include <hwlens/hwlens.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 1000, THREADS = 4 };

__attribute__((no_sanitize("address", "undefined"))) static void fault(void)
{
    size_t page = (size_t)getpagesize(), size = PAGES * page;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)pages)[at] = 1;
}

static void mark_loop(const char *name)
{
    hwlens_mark_begin(name);
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < THREADS; i++)
        fault();
    hwlens_mark_end(name);
}

static void mark_own_work(const char *name)
{
    hwlens_mark_begin(name);
    fault();
    hwlens_mark_end(name);
}

static void mark_in_turn(void (*mark)(const char *name))
{
    for (int turn = 0; turn < 2; turn++) {
        if (omp_get_thread_num() % 2 == turn)
            mark(turn ? "odd" : "even");
#pragma omp barrier
    }
}

/* The region that begins first also ends first, or the two could pass for nested ones. */
static void mark_section(int rounds)
{
    mark_in_turn(hwlens_mark_begin);
    for (int round = 0; round < rounds; round++)
        fault();
    mark_in_turn(hwlens_mark_end);
}

int main(int argc, char **argv)
{
    hwlens_mark_begin("both");
    mark_loop("first"); /* starts the pool */
    mark_loop("second");
    hwlens_mark_end("both");

#pragma omp parallel num_threads(THREADS)
    mark_own_work("in each thread");

    if (argc > 1 && strcmp(argv[1], "sections") == 0) {
#pragma omp parallel num_threads(THREADS)
        mark_section(omp_get_thread_num() + 1);
    }

    if (fork() == 0) {
        mark_own_work("child");
        _exit(0);
    }
    wait(NULL);

    hwlens_mark_begin("last");
    puts("done");
    fflush(stdout);
    if (argc > 1 && strcmp(argv[1], "abort") == 0)
        abort();
    _exit(7);
}
