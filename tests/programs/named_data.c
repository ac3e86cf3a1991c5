/* One hot object of each kind. Usage: named_data KIND */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define NOT_INLINED __attribute__((noinline))
enum { ENTRIES = 1 << 22, NODES = 1 << 21, STEPS = 1 << 16, MILLISECONDS = 500 };

struct entry {
    long key;
    long value;
};

struct node {
    struct node *next;
    long payload[3];
};

struct {
    long generation;
    union {
        struct entry slots[3];
    };
} registry;
_Thread_local long own_counter;
static volatile long sink;

static clock_t deadline(void)
{
    return clock() + MILLISECONDS * (CLOCKS_PER_SEC / 1000);
}

NOT_INLINED static void hammer(long *counter)
{
    for (clock_t end = deadline(); clock() < end;) {
        for (int step = 0; step < STEPS; step++)
            __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);
    }
}

NOT_INLINED static struct entry *make_table(void)
{
    struct entry *table = malloc(ENTRIES * sizeof(*table)); /* the table */
    for (long at = 0; table && at < ENTRIES; at++)
        table[at].value = at;
    return table;
}

static void table(void)
{
    struct entry *entries = make_table();
    uint64_t state = 1;
    for (clock_t end = deadline(); clock() < end;) {
        for (int step = 0; step < STEPS; step++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            sink = entries[(state >> 33) % ENTRIES].value;
        }
    }
}

NOT_INLINED static struct node *make_node(void)
{
    struct node *node = malloc(sizeof(*node)); /* a node */
    if (!node)
        abort();
    node->payload[0] = 1;
    return node;
}

static void list(void)
{
    static struct node *nodes[NODES];
    for (size_t at = 0; at < NODES; at++)
        nodes[at] = make_node();
    for (size_t at = 0; at < NODES; at++)
        nodes[at]->next = nodes[(at * 1664525 + 1013904223) % NODES];
    struct node *node = nodes[0];
    for (clock_t end = deadline() + CLOCKS_PER_SEC; clock() < end;) {
        for (int step = 0; step < STEPS; step++)
            node = node->next;
    }
    sink = node->payload[0];
}

NOT_INLINED static void first_owner(void)
{
    long *block = calloc(1, 64);
    hammer(block);
    free(block);
}

NOT_INLINED static void second_owner(void)
{
    long *block = malloc(64);
    hammer(block + 1);
    free(block);
}

static void *on_own_stack(void *unused)
{
    long local = 0;
    hammer(&local);
    return unused;
}

NOT_INLINED static void mapping(int descriptor)
{
    long *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor, 0);
    hammer(memory + 8);
    munmap(memory, 4096);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    pthread_t thread;
    if (strcmp(kind, "table") == 0)
        table();
    if (strcmp(kind, "list") == 0)
        list();
    if (strcmp(kind, "global") == 0)
        hammer(&registry.slots[2].value);
    if (strcmp(kind, "thread-local") == 0)
        hammer(&own_counter);
    if (strcmp(kind, "mapping") == 0)
        mapping(-1);
    if (strcmp(kind, "file") == 0)
        mapping(open("/etc/passwd", O_RDONLY));
    if (strcmp(kind, "stack") == 0 && pthread_create(&thread, NULL, on_own_stack, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(kind, "reuse") == 0) {
        first_owner();
        second_owner();
    }
    return 0;
}
