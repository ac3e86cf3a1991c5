/*
 * The little that the tracker needs from libc, looked up in whichever one the program has. Nothing
 * is imported by name, since a program or a sanitizer may interpose any function.
 */
#pragma once

#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "heaptrace/loader/dynamic.h"

#pragma weak environ

struct dl_find_object;

extern struct hl_libc {
    long (*syscall)(long number, ...);
    int *(*errno_location)(void);
    int (*dl_iterate_phdr)(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context);
    int (*clock_gettime)(clockid_t clock, struct timespec *time);
    pthread_t (*pthread_self)(void);
    int (*register_atfork)(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                           void *module);
    /* These may be NULL. */
    int (*pthread_getcpuclockid)(pthread_t thread, clockid_t *clock);
    int (*pthread_attr_init)(pthread_attr_t *attributes);
    int (*pthread_attr_getstacksize)(const pthread_attr_t *attributes, size_t *size);
    int (*find_object)(void *address, struct dl_find_object *result);
    const char *is_single_threaded;
} hl_libc;

/* False if this is no libc that the tracker can work with. */
bool hl_libc_find(void);

bool hl_is_libc(const struct hl_dynamic *module);

/* In this PID namespace. libc knows it without a system call. */
uint32_t hl_own_tid(void);
