/* The nanoseconds that our short cuts for printing real numbers take, beside libc's calls for the
 * same. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "print/number.h"

enum { ROUNDS = 200000, VALUES = 1024 };

static struct hl_buffer out;
static double ratios[VALUES];

static void print_ours(size_t at)
{
    hl_buffer_add_real(&out, ratios[at]);
}

static void print_libc(size_t at)
{
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        out.size = 0;
        hl_buffer_format(&out, "%.*g", digits, ratios[at]);
        if (strtod(hl_buffer_string(&out), NULL) == ratios[at])
            break;
    }
}

static void round_ours(size_t at)
{
    hl_text_fixed(&out, ratios[at], (struct hl_number_form){.decimals = 2, .width = 18});
}

static void round_libc(size_t at)
{
    hl_buffer_format(&out, "%18.2f", ratios[at]);
}

static double nanoseconds(void (*job)(size_t))
{
    clock_t start = clock();
    for (size_t round = 0; round < ROUNDS; round++) {
        out.size = 0;
        job(round % VALUES);
    }
    return (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / ROUNDS;
}

static void compare(const char *job, void (*ours)(size_t), void (*libc)(size_t))
{
    double our_time = nanoseconds(ours), libc_time = nanoseconds(libc);
    printf("%s: %.0f ns, libc %.0f ns, %.1f times faster\n", job, our_time, libc_time,
           libc_time / our_time);
}

int main(void)
{
    for (size_t at = 0; at < VALUES; at++)
        ratios[at] = 100 * (double)(at + 1) / 1031;
    compare("a real with all its digits", print_ours, print_libc);
    compare("a real with two decimals", round_ours, round_libc);
    hl_buffer_free(&out);
    return 0;
}
