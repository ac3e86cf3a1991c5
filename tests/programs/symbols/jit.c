/*
 * Runs a loop that it made itself, and lists it in /tmp/perf-PID.map as Shop::walk.
 *
 *     jit MILLISECONDS anonymous|shared|private|shm [stale|rewrite]
 *
 * It prints the path of its map, and deletes that before it ends.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { PAGE = 4096 };

/* x86-64: count the first argument down to zero. */
static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};

static void *make_code(const char *kind)
{
    if (strcmp(kind, "anonymous") == 0) {
        void *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return memcpy(code, loop, sizeof(loop));
    }
    int file = strcmp(kind, "shm") == 0 ? open("/tmp", O_TMPFILE | O_RDWR, 0700)
                                        : memfd_create("doublemapper", 0);
    if (write(file, loop, sizeof(loop)) != sizeof(loop))
        exit(1);
    return mmap(NULL, PAGE, PROT_READ | PROT_EXEC,
                strcmp(kind, "private") == 0 ? MAP_PRIVATE : MAP_SHARED, file, 0);
}

static void write_map(const char *path, const void *code, const char *name)
{
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(loop), name);
    fclose(map);
}

static void run(void *code, long milliseconds)
{
    for (long end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        ((void (*)(long))code)(1000000);
}

int main(int count, char **arguments)
{
    const char *twist = count > 3 ? arguments[3] : "";
    char path[64];
    snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
    write_map(path, NULL, "early");
    if (strcmp(twist, "stale") == 0)
        utime(path, &(struct utimbuf){1000000000, 1000000000});
    void *code = make_code(arguments[2]);
    puts(path);
    fflush(stdout);
    if (strcmp(twist, "rewrite") == 0)
        run(code, atol(arguments[1]));
    if (strcmp(twist, "stale") != 0)
        write_map(path, code, "Shop::walk");
    run(code, atol(arguments[1]));
    return strcmp(twist, "stale") == 0 ? 0 : unlink(path);
}
