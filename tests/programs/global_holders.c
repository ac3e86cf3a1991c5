/* Blocks that only a global or thread-local pointer holds. Linked as a program, or as a library. */
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 20 };

struct buffers {
    long used;
    short *spare;
};

float *exported;
__thread int *per_thread;
__thread struct buffers buffers;
static __thread double *private;
__attribute__((visibility("hidden"))) __thread char **hidden;

__attribute__((noinline)) void allocate(void)
{
    exported = malloc(SIZE);
    per_thread = malloc(SIZE);
    buffers.spare = malloc(SIZE);
    private = malloc(SIZE);
    hidden = malloc(SIZE);
}

int main(void)
{
    allocate();
    void *volatile blocks[] = {exported, per_thread, buffers.spare, private, hidden};
    for (size_t at = 0; at < sizeof(blocks) / sizeof(*blocks); at++)
        memset(blocks[at], 1, SIZE);
    return 0;
}
