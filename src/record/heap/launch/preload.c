#include "record/heap/launch/preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "process/heap.h"
#include "record/heap/launch/environment.h"
#include "record/heap/launch/files.h"

/* From the folder of the running program: in the build tree, and once installed. */
static const char *const library_folders[] = {".", HWLENS_PRIVATE_LIBRARY_FOLDER};

static bool find_library(char *path, struct hl_error *error)
{
    if (sizeof(void *) < sizeof(uint64_t))
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "a 32-bit build of hwlens has no tracker");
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

static bool describe_file(int descriptor, struct hl_link_file *file, struct hl_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return hl_fail_errno(error, "cannot identify the tracker's files");
    *file = (struct hl_link_file){(uint64_t)descriptor, status.st_dev, status.st_ino};
    return true;
}

bool hl_preload_prepare(struct hl_preload *preload, const char *program, int log_descriptor,
                        struct hl_error *error)
{
    *preload = (struct hl_preload){.library = -1};
    struct hl_link link = {(uint64_t)getpid(), getuid(), getgid(), (uint64_t)getpagesize()};
    char library[PATH_MAX];
    if (!find_library(library, error) ||
        (preload->library = hl_open_regular(library, NULL, error)) < 0 ||
        !describe_file(log_descriptor, &link.files[HL_LINKED_LOG], error) ||
        !describe_file(preload->library, &link.files[HL_LINKED_LIBRARY], error))
        return false;
    if (!hl_may_map_as_code(library))
        return hl_fail_errno(error, "cannot load %s", library);
    /* LD_PRELOAD has no way to quote these. */
    if (strpbrk(library, " :$") || strlen(library) >= sizeof(link.library))
        hl_descriptor_path(library, link.recorder, (uint64_t)preload->library);
    else
        memcpy(link.library, library, strlen(library));

    preload->obstacle =
        hl_obstacle_to(&(struct hl_launch){program, hl_search_path_of(environ), environ, true});
    if (preload->obstacle)
        return true;
    void *room = malloc(hl_environment_room(environ));
    if (!room)
        return hl_fail_memory(error);
    preload->environment = hl_environment_add(environ, &link, library, room);
    return true;
}

void hl_preload_free(struct hl_preload *preload)
{
    if (preload->library >= 0)
        close(preload->library);
    free((void *)preload->environment);
}
