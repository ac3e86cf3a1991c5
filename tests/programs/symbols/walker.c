/*
 * Spends its time in walk(), on struct item.price of a global table.
 *
 *     walker MILLISECONDS [MODE [ARGUMENT]]
 *
 * It prints a line when it is about to start, and runs for that much CPU time. The modes:
 *     anonymous, mprotect, memfd   first replace the pages of walk() with a copy
 *     library PATH                 run the walk() of a library built from this file
 *     memfd-library PATH           the same, loaded from a memfd
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

enum { ITEMS = 1 << 16, PAGE = 4096 };

struct item {
    long key, price;
    char note[48];
};

struct item table[ITEMS];

/* A page of its own, so that the code that moves it stays where it is. */
__attribute__((noinline, aligned(PAGE), section("walking"))) long walk(long steps)
{
    long sum = 0;
    for (uint64_t random = 1; steps > 0; steps--) {
        random = random * 6364136223846793005U + 1 + (sum & 1);
        sum += table[(random >> 33) % ITEMS].price;
    }
    return sum;
}

__asm__(".pushsection walking,\"ax\"\n.subsection 1\n.balign 4096\n.popsection");

static void move_text(const char *mode)
{
    static char copy[PAGE];
    void *page = (void *)(uintptr_t)walk;
    memcpy(copy, page, PAGE);
    int file = strcmp(mode, "memfd") == 0 ? memfd_create("text", 0) : -1;
    int protection = PROT_READ | PROT_WRITE | (strcmp(mode, "anonymous") == 0 ? PROT_EXEC : 0);
    if ((file >= 0 && ftruncate(file, PAGE) != 0) ||
        mmap(page, PAGE, protection,
             MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), file, 0) != page)
        exit(1);
    memcpy(page, copy, PAGE);
    if (!(protection & PROT_EXEC) && mprotect(page, PAGE, PROT_READ | PROT_EXEC) != 0)
        exit(1);
}

static void *load_walk(const char *mode, const char *path)
{
    char name[64];
    if (strcmp(mode, "memfd-library") == 0) {
        int file = memfd_create("plugin", 0);
        if (sendfile(file, open(path, O_RDONLY), NULL, 1 << 30) <= 0)
            exit(1);
        snprintf(name, sizeof(name), "/proc/self/fd/%d", file);
        path = name;
    }
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        exit(1);
    return dlsym(library, "walk");
}

int main(int count, char **arguments)
{
    long (*volatile function)(long) = walk;
    if (count == 3)
        move_text(arguments[2]);
    if (count == 4)
        function = (long (*)(long))load_walk(arguments[2], arguments[3]);
    for (long i = 0; i < ITEMS; i++)
        table[i].price = i;
    puts("ready");
    fflush(stdout);
    for (long end = atol(arguments[1]) * (CLOCKS_PER_SEC / 1000); clock() < end;)
        function(200000);
    return 0;
}
