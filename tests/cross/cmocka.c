#include "cmocka.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf skipped;

int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (volatile size_t at = 0; at < count; at++) {
        if (setjmp(skipped) == 0)
            tests[at].run(NULL);
        else
            fprintf(stderr, "skipped: %s\n", tests[at].name);
    }
    return 0;
}

void skip(void)
{
    longjmp(skipped, 1);
}

void _fail(const char *file, int line)
{
    fprintf(stderr, "\n%s:%d: failed\n", file, line);
    exit(1);
}

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
