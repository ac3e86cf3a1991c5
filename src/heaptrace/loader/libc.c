#include "heaptrace/loader/libc.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"

/* glibc's and musl's ways to the list of modules. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __attribute__((weak));

struct hl_libc hl_libc;

/* Before glibc 2.34 this is true of libpthread too, which then has the functions for threads. */
bool hl_is_libc(const struct hl_dynamic *module)
{
    return hl_dynamic_find(module, "__errno_location") != NULL;
}

#define FIND(member, name) \
    hl_libc.member = hl_libc.member ? (void *)hl_libc.member : hl_dynamic_find(module, name)

static void find_in(const struct hl_dynamic *module)
{
    FIND(find_object, "_dl_find_object");
    if (!hl_is_libc(module))
        return;
    FIND(syscall, "syscall");
    FIND(errno_location, "__errno_location");
    FIND(dl_iterate_phdr, "dl_iterate_phdr");
    FIND(clock_gettime, "clock_gettime");
    FIND(pthread_self, "pthread_self");
    FIND(register_atfork, "__register_atfork");
    FIND(register_atfork, "pthread_atfork");
    FIND(pthread_getcpuclockid, "pthread_getcpuclockid");
    FIND(pthread_attr_init, "pthread_attr_init");
    FIND(pthread_attr_getstacksize, "pthread_attr_getstacksize");
}

bool hl_libc_find(void)
{
    const struct r_debug *debug = &_r_debug ? &_r_debug : &_dl_debug_addr ? _dl_debug_addr : NULL;
    for (const struct link_map *map = debug ? debug->r_map : NULL; map; map = map->l_next) {
        struct hl_dynamic dynamic = hl_dynamic_read(map->l_addr, map->l_ld);
        const struct hl_dynamic *module = &dynamic;
        /* The program may have its own copy of a variable, which is then the one in use. */
        FIND(is_single_threaded, "__libc_single_threaded");
        if (map != debug->r_map)
            find_in(module);
    }
    return hl_libc.syscall && hl_libc.errno_location && hl_libc.dl_iterate_phdr &&
           hl_libc.clock_gettime && hl_libc.pthread_self && hl_libc.register_atfork;
}

uint32_t hl_own_tid(void)
{
    clockid_t clock;
    if (!hl_libc.pthread_getcpuclockid ||
        hl_libc.pthread_getcpuclockid(hl_libc.pthread_self(), &clock) != 0)
        return (uint32_t)syscall(SYS_gettid);
    return (uint32_t)(~clock >> 3); /* how the kernel numbers the clock of a thread */
}

/* The rest is private to the tracker, and lets it be written in ordinary C. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int *__errno_location(void)
{
    return hl_libc.errno_location();
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t at = 0; at < HL_COUNT(words); at++)
        words[at] = va_arg(arguments, long);
    va_end(arguments);
    return hl_libc.syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t at = 0; at < size; at++)
        ((char *)to)[at] = ((const char *)from)[at];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t at = 0; at < size; at++)
        ((char *)to)[at] = (char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    for (const uint8_t *one = left, *other = right; size > 0; size--, one++, other++) {
        if (*one != *other)
            return *one - *other;
    }
    return 0;
}

/* A compiler may turn calls of the others into these two. */
void *(memchr)(const void *bytes, int wanted, size_t size)
{
    for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
        if (*byte == (uint8_t)wanted)
            return (void *)byte;
    }
    return NULL;
}

int bcmp(const void *left, const void *right, size_t size)
{
    return memcmp(left, right, size);
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strncmp(const char *left, const char *right, size_t size)
{
    for (; size > 0 && *left && *left == *right; size--)
        left++, right++;
    return size > 0 ? (uint8_t)*left - (uint8_t)*right : 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, SIZE_MAX);
}

char *(strchr)(const char *text, int wanted)
{
    for (; *text != (char)wanted; text++) {
        if (!*text)
            return NULL;
    }
    return (char *)text;
}

char *(strrchr)(const char *text, int wanted)
{
    const char *last = NULL;
    for (; *text; text++)
        last = *text == (char)wanted ? text : last;
    return (char *)last;
}

char *(strstr)(const char *text, const char *part)
{
    for (size_t length = strlen(part); (text = strchr(text, *part)); text++) {
        if (strncmp(text, part, length) == 0)
            return (char *)text;
    }
    return NULL;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
