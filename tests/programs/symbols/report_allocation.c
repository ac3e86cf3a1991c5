/* Prints the size and call stack of each allocation that follows a call of `expect`. */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

#include "report_allocation.h"

static const char *expected_type;
static const char *expected_function;
static int expected_line;

void expect(const char *type, const char *function, int line)
{
    expected_type = type;
    expected_function = function;
    expected_line = line;
}

void keep(const void *block)
{
    (void)block;
}

void *reported(size_t size)
{
    void *stack[18];
    int depth = expected_type ? backtrace(stack, 18) : 0;
    if (expected_type)
        printf("%s\t%s\t%d\t%zu", expected_type, expected_function, expected_line, size);
    for (int i = 1; i < depth; i++)
        printf(" %p%s", stack[i], i + 1 == depth ? "\n" : "");
    expected_type = NULL;
    return calloc(1, size);
}
