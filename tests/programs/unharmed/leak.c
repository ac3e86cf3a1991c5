/* For a sanitizer to report. */
#include <stdlib.h>

const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "detect_leaks=1:symbolize=0:stack_trace_format=frame_%n:log_exe_name=0";
}

int main(void)
{
    void *volatile block = malloc(7);
    block = NULL;
    return block != NULL;
}
