/* Preloaded into perf: prints each event that it asks for, and accepts it so that perf goes on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 6 };

static long accept_event(va_list arguments)
{
    const struct perf_event_attr *attr = va_arg(arguments, const struct perf_event_attr *);
    (void)va_arg(arguments, pid_t);
    (void)va_arg(arguments, int);
    int leader = va_arg(arguments, int);
    /* perf's probes of the kernel ask for no way of reading. */
    if (attr->read_format != 0)
        fprintf(stderr, "\nopened %u %llu %llu %llu %llu %d\n", attr->type, attr->config,
                attr->config1, attr->sample_type, attr->sample_freq, leader >= 0);
    return open("/dev/null", O_RDONLY);
}

static long pass_on(long number, va_list arguments)
{
    long words[MOST_ARGUMENTS];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        words[i] = va_arg(arguments, long);
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

long syscall(long number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    long result =
        number == SYS_perf_event_open ? accept_event(arguments) : pass_on(number, arguments);
    va_end(arguments);
    return result;
}
