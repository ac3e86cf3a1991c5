#include "record/heap/preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "record/heap/log.h"

/* From the folder of the running program: in the build tree, and once installed. */
static const char *const library_folders[] = {".", HWLENS_PRIVATE_LIBRARY_FOLDER};

static bool find_library(char *path, struct hl_error *error)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return hl_fail_errno(error, "cannot tell where hwlens is installed");
    int folder_length = (int)(hl_base_name(program) - program);
    for (size_t index = 0; index < HL_COUNT(library_folders); index++) {
        char candidate[PATH_MAX * 2];
        snprintf(candidate, sizeof(candidate), "%.*s%s/" HL_HEAP_TRACKER_FILE, folder_length,
                 program, library_folders[index]);
        if (realpath(candidate, path))
            return true;
    }
    return hl_fail(error, HL_ERROR_NOT_FOUND,
                   HL_HEAP_TRACKER_FILE " is neither beside %s nor in %s from there", program,
                   HWLENS_PRIVATE_LIBRARY_FOLDER);
}

static bool is_replaced(const char *variable)
{
    return hl_starts_with(variable, "LD_PRELOAD=") || hl_starts_with(variable, HL_LOG_VARIABLE "=");
}

bool hl_preload_prepare(struct hl_preload *preload, int log_descriptor, struct hl_error *error)
{
    *preload = (struct hl_preload){.library = -1};
    char library[PATH_MAX];
    if (!find_library(library, error))
        return false;
    /* LD_PRELOAD has no way to quote these. */
    if (strpbrk(library, " :$")) {
        preload->library = hl_open_regular(library, NULL, error);
        if (preload->library < 0)
            return false;
        snprintf(library, sizeof(library), "/proc/%d/fd/%d", getpid(), preload->library);
    }

    size_t count = 0;
    while (environ[count])
        count++;
    char **next = preload->environment = hl_arena_alloc(&preload->arena, count + 3, sizeof(*next));
    if (!next)
        return hl_fail_memory(error);
    for (size_t index = 0; index < count; index++) {
        if (!is_replaced(environ[index]))
            *next++ = environ[index];
    }
    /* Ours comes first, so that an allocator that the user preloads is the one that it calls. */
    const char *others = getenv("LD_PRELOAD");
    next[0] = hl_arena_format(&preload->arena, "LD_PRELOAD=%s%s%s", library, others ? ":" : "",
                              others ? others : "");
    next[1] = hl_arena_format(&preload->arena, HL_LOG_VARIABLE "=/proc/%d/fd/%d", getpid(),
                              log_descriptor);
    return (next[0] && next[1]) || hl_fail_memory(error);
}

void hl_preload_free(struct hl_preload *preload)
{
    if (preload->library >= 0)
        close(preload->library);
    hl_arena_free(&preload->arena);
}
