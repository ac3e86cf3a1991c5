/* Both functions spend their time in page faults, but only `churn` could reuse its block. */
#include <stdlib.h>
#include <sys/prctl.h>

enum { ROUNDS = 40, PAGE = 4096, BLOCK = 40 << 20, TOUCHED = 4 << 20 };

__attribute__((noinline)) static void touch(volatile char *block)
{
    for (size_t i = 0; i < TOUCHED; i += PAGE)
        block[i] = 1;
}

__attribute__((noinline)) static void churn(void)
{
    char *scratch = malloc(BLOCK);
    touch(scratch);
    free(scratch);
}

__attribute__((noinline)) static void keep(void)
{
    char *blocks[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        touch(blocks[i] = malloc(TOUCHED));
    for (int i = 0; i < ROUNDS; i++)
        free(blocks[i]);
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    for (int i = 0; i < ROUNDS; i++)
        churn();
    keep();
}
