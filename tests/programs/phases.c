/* Reads one of three tables until it is told to stop. Files in its folder give the orders. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { COUNT = 1 << 20, LOOKUPS = 1 << 14, MAPPINGS = 40000, PAGE = 4096 };

struct item {
    long spare, key;
};

static volatile long early[COUNT], late[COUNT];

static int exists(const char *name)
{
    return access(name, F_OK) == 0;
}

static void churn(void)
{
    int file = open("running", O_RDONLY);
    for (int turn = 1; turn <= MAPPINGS; turn++) {
        munmap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0), PAGE);
        if (turn % 200 == 0)
            usleep(2000);
    }
    prctl(PR_SET_NAME, "after_churn");
    unlink("churn");
}

#define READ_AT_RANDOM(element)                                           \
    for (int turn = 0; turn < LOOKUPS; turn++) {                          \
        size_t at = (state >> 33) % COUNT;                                \
        state = (state + (uint64_t)(element)) * 6364136223846793005u + 1; \
    }

int main(void)
{
    struct item *items = calloc(COUNT, sizeof(*items));
    if (!items)
        return 1;
    for (long at = 0; at < COUNT; at++)
        items[at].key = at;
    puts("started");
    fflush(stdout);
    uint64_t state = 1;
    while (exists("running")) {
        if (exists("churn"))
            churn();
        if (exists("heap"))
            READ_AT_RANDOM(items[at].key)
        else if (exists("late"))
            READ_AT_RANDOM(late[at])
        else
            READ_AT_RANDOM(early[at])
    }
    printf("finished at %d\n", (int)(state & 1));
    free(items);
    return 0;
}
