/* Does nothing but allocate. usage: allocate churn|list|strdup COUNT */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIVE_BLOCKS = 1024 };

static void *volatile live[LIVE_BLOCKS];

static void replace(size_t index, void *block)
{
    free(live[index % LIVE_BLOCKS]);
    live[index % LIVE_BLOCKS] = block;
}

static void grow_list(size_t count)
{
    for (size_t index = 0; index < count; index++) {
        void **node = malloc(24);
        if (!node)
            abort();
        *node = live[0];
        live[0] = node;
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: allocate churn|list|strdup COUNT\n", stderr);
        return 2;
    }
    size_t count = strtoul(argv[2], NULL, 10);
    if (strcmp(argv[1], "list") == 0) {
        grow_list(count);
    } else if (strcmp(argv[1], "strdup") == 0) {
        for (size_t index = 0; index < count; index++)
            replace(index, strdup(argv[2]));
    } else {
        for (size_t index = 0; index < count; index++)
            replace(index, malloc(16 + index * 8 % 248));
    }
    return 0;
}
