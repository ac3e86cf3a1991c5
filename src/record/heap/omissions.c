#include "record/heap/omissions.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TOLD = 5, LINE_SIZE = 256 };

static const char *const reasons[HL_OMITTED_COUNT] = {
    [HL_OBSTACLE_UNREADABLE] = "its file could not be read, to check that tracking is safe",
    [HL_OBSTACLE_FOREIGN] = "it is a 32-bit program, or not one for this architecture",
    [HL_OBSTACLE_STATIC] = "the allocation tracker cannot be loaded into a static program, or into "
                           "a loader run as a command",
    [HL_OBSTACLE_LOADER] = "its dynamic loader is neither glibc's nor musl's",
    [HL_OBSTACLE_SETUID] =
        "the allocation tracker cannot be loaded into a setuid or setgid program",
    [HL_OBSTACLE_SANITIZER] = "it uses a sanitizer, whose reports tracking would change",
    [HL_OBSTACLE_LOADER_OUTPUT] = "LD_DEBUG or LD_TRACE_LOADED_OBJECTS would show the tracker",
    [HL_OBSTACLE_OTHER_RECORDER] = "another hwlens tracks it",
    [HL_OBSTACLE_ENVIRONMENT_SIZE] = "its environment is too large to add to",
    [HL_OBSTACLE_MEMORY_LIMIT] = "ulimit -v or -d leaves no room to spare for the tracker",
    [HL_OBSTACLE_SECCOMP] =
        "it was started under a new seccomp filter, which might forbid tracking",
    [HL_OBSTACLE_UNREACHABLE] = "the tracker's files cannot be reached from where it was started",
    [HL_OBSTACLE_OTHER_FOLDER] = "it was started by a path relative to another folder",
    [HL_OBSTACLE_SHELL_WITH_THREADS] =
        "it was started by system or popen in a program with threads",
    [HL_OBSTACLE_NO_CLOCK] = "it has restricted itself so that the tracker cannot read a clock",
    [HL_OBSTACLE_LOCKED_MEMORY] = "the tracker made room for its mlockall; raise ulimit -l",
    [HL_OBSTACLE_SEALED] = "the tables of its libraries could not be made writable",
    [HL_OMITTED_PARENT] = "it was started by a program that is not tracked",
    [HL_OMITTED_BYPASS] = "it was started by a system call that bypasses libc, has file "
                          "capabilities, or ended while it was being loaded",
    [HL_OMITTED_NOT_FOUND] = "it ended before it could be found in its PID namespace",
    [HL_OMITTED_OWN_ALLOCATOR] = "its allocator is linked into the program, where calls cannot be "
                                 "followed",
    [HL_OMITTED_TOO_MANY_STACKS] = "it went past the limit of 524288 frames in its call stacks",
};

static bool is_from_then_on(unsigned reason)
{
    return reason == HL_OBSTACLE_NO_CLOCK || reason == HL_OBSTACLE_LOCKED_MEMORY ||
           reason == HL_OMITTED_TOO_MANY_STACKS;
}

void hl_omissions_expect(struct hl_omissions *omissions, const char name[HL_TASK_NAME_SIZE],
                         uint64_t obstacle)
{
    uint64_t key[HL_TASK_NAME_SIZE / sizeof(uint64_t)];
    memcpy(key, name, sizeof(key));
    if (omissions->obstacles.key_words == 0)
        omissions->obstacles = hl_map_make(HL_COUNT(key), sizeof(unsigned));
    unsigned *known =
        obstacle < HL_OBSTACLE_COUNT ? hl_map_insert(&omissions->obstacles, key, NULL) : NULL;
    if (known)
        *known = (unsigned)obstacle;
}

unsigned hl_omissions_reason(const struct hl_omissions *omissions,
                             const char name[HL_TASK_NAME_SIZE], unsigned otherwise)
{
    uint64_t key[HL_TASK_NAME_SIZE / sizeof(uint64_t)];
    memcpy(key, name, sizeof(key));
    const unsigned *known = hl_map_find(&omissions->obstacles, key);
    return known && *known != HL_NO_OBSTACLE ? *known : otherwise;
}

void hl_omissions_add(struct hl_omissions *omissions, const char *name, unsigned reason)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof(line), "%sheap objects of %s have no names: %s",
             is_from_then_on(reason) ? "later " : "", name[0] ? name : "a process",
             reasons[reason]);
    hl_names_add(&omissions->lines, line, strlen(line));
}

void hl_omissions_tell(const struct hl_omissions *omissions, struct hl_warnings *notices)
{
    size_t count = omissions->lines.list.count;
    for (uint32_t index = 0; index < HL_MIN(count, MOST_TOLD); index++)
        hl_warn(notices, "%s", hl_names_text(&omissions->lines, index));
    if (count > MOST_TOLD)
        hl_warn(notices, "nor were the allocations of %zu more programs tracked",
                count - MOST_TOLD);
    if (omissions->unlogged > 0)
        hl_warn(
            notices,
            "the heap tracker turned to sampling in a flood of allocations: about %" PRIu64
            " blocks at addresses that were reused again and again have no site, and the totals of "
            "their sites are estimates",
            omissions->unlogged);
}

void hl_omissions_free(struct hl_omissions *omissions)
{
    hl_map_free(&omissions->obstacles);
    hl_names_free(&omissions->lines);
}
