#include "record/heap/namespaces.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "record/heap/launch/files.h"

enum { PATH_SIZE = 64, LARGEST_STATUS = 1 << 20 };

/* The line lists the task's number in each namespace, the innermost last. */
uint32_t hl_inner_pid(uint32_t pid)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/status", pid);
    struct hl_buffer status = {0};
    struct hl_error ignored;
    const char *next = hl_read_file(path, LARGEST_STATUS, &status, &ignored)
                           ? strstr(hl_buffer_string(&status), "\nNSpid:")
                           : NULL;
    uint32_t inner = 0;
    for (next = next ? next + strlen("\nNSpid:") : NULL; next && *next == '\t';) {
        char *end;
        inner = (uint32_t)strtoul(next + 1, &end, 10);
        next = end;
    }
    hl_buffer_free(&status);
    return inner;
}

uint32_t hl_outer_tid(uint32_t pid, uint32_t inner_tid)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/task", pid);
    DIR *threads = opendir(path);
    uint32_t found = 0;
    for (const struct dirent *entry; threads && !found && (entry = readdir(threads));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        found = tid != 0 && hl_inner_pid(tid) == inner_tid ? tid : 0;
    }
    if (threads)
        closedir(threads);
    return found;
}

uint64_t hl_pid_namespace_of(uint32_t pid)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/ns/pid", pid);
    return hl_pid_namespace(path);
}
