/* Prints where it and its symbols lie, as the truth to compare with. */
#include <stdio.h>
#include <string.h>

long initialised[4] = {1, 2, 3, 4};
const long constant[4] = {5, 6, 7, 8};
long zeroed[1 << 20];

__attribute__((noinline)) static size_t local_function(const char *text)
{
    return strlen(text);
}

int main(int count, char **arguments)
{
    printf("main %p\nlocal_function %p\n", (void *)main, (void *)local_function);
    printf("initialised %p\nconstant %p\n", (void *)&initialised[3], (const void *)&constant[3]);
    printf("zeroed %p\n", (void *)&zeroed[(1 << 20) - 1]);

    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; maps && fgets(line, sizeof(line), maps);)
        fputs(line, stdout);
    return local_function(arguments[count - 1]) == 0;
}
