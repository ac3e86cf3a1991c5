/*
 * The two variables that load the tracker and lead it to the recorder. They are added for one exec,
 * and taken out before the program's own code runs. Compiled into the tracker too, like obstacle.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HL_LINK_VARIABLE "HWLENS_HEAP="
#define HL_PRELOAD_VARIABLE "LD_PRELOAD="

enum {
    HL_LIBRARY_PATH_SIZE = 256,
    HL_DESCRIPTOR_PATH_SIZE = 48,
    HL_MOST_ENVIRONMENT_ROOM = 32 << 10, /* it is taken from the program's stack */
};

enum hl_linked_file { HL_LINKED_LOG, HL_LINKED_LIBRARY, HL_LINKED_FILES };

/* Not in the log, where a process that has dropped its privileges could change it for the rest. */
struct hl_link {
    uint64_t recorder; /* its pid */
    uint64_t user;
    uint64_t group;
    uint64_t page_size;
    struct hl_link_file {
        uint64_t descriptor; /* in the recorder */
        uint64_t device;
        uint64_t inode;
        uint64_t inherited; /* a descriptor of the new program, or 0 */
    } files[HL_LINKED_FILES];
    char library[HL_LIBRARY_PATH_SIZE]; /* empty if LD_PRELOAD cannot hold it */
};

/* `name` ends with its equals sign. `environment` may be NULL. */
const char *hl_variable_in(char *const *environment, const char *name);

/* Writes /proc/PID/fd/N, with "self" for a pid of 0. */
void hl_descriptor_path(char *path, uint64_t pid, uint64_t descriptor);

/* The bytes that hl_environment_add needs. */
size_t hl_environment_room(char *const *environment);

/* Builds the new environment in `room`. It points to the strings of the old. */
char **hl_environment_add(char *const *environment, const struct hl_link *link, const char *library,
                          void *room);

/* Undoes that in place. False if there was nothing to undo. */
bool hl_environment_take(char **environment, struct hl_link *link);
