#include "record/live/jit_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

#define ANY_OWNER ((uid_t)-1)

enum { LONGEST_PATH = 64, LARGEST_STATUS = 1 << 20, CLOCK_SLACK_SECONDS = 2 };

static const char *read_process_file(uint32_t pid, const char *name, struct hl_buffer *text)
{
    char path[LONGEST_PATH];
    struct hl_error ended;
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/%s", pid, name);
    text->size = 0;
    return hl_read_file(path, LARGEST_STATUS, text, &ended) ? hl_buffer_string(text) : "";
}

/* NSpid ends with the PID in the innermost namespace, and Uid with the one that owns new files. */
static uint64_t last_number(const char *status, const char *label, uint64_t otherwise)
{
    const char *line = strstr(status, label);
    const char *end = line ? strchr(line + 1, '\n') : NULL;
    const char *tab = end ? memrchr(line, '\t', (size_t)(end - line)) : NULL;
    return tab ? strtoull(tab, NULL, 10) : otherwise;
}

static uint64_t start_time(const char *stat_line, uint64_t otherwise)
{
    enum { FIELDS_AFTER_NAME = 20 };
    const char *field = strrchr(stat_line, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    struct timespec since_boot;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0)
        return otherwise;
    return (uint64_t)(time(NULL) - since_boot.tv_sec) +
           strtoull(field, NULL, 10) / (uint64_t)sysconf(_SC_CLK_TCK);
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static int open_foreign_folder(uint32_t pid)
{
    char path[LONGEST_PATH];
    struct stat theirs, ours;
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root/tmp", pid);
    if (stat(path, &theirs) != 0 || (stat("/tmp", &ours) == 0 && is_same_file(&theirs, &ours)))
        return -1;
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void hl_live_jit_map_open(struct hl_live_jit_map *map, uint32_t pid, uint64_t earliest_start)
{
    struct hl_buffer text = {0};
    *map = (struct hl_live_jit_map){.pid = pid, .folder = open_foreign_folder(pid), .file = -1};
    const char *status = read_process_file(pid, "status", &text);
    map->inner_pid = (uint32_t)last_number(status, "\nNSpid:", pid);
    map->owner = (uid_t)last_number(status, "\nUid:", ANY_OWNER);
    uint64_t start = start_time(read_process_file(pid, "stat", &text), earliest_start);
    map->process_start = start - HL_MIN(start, CLOCK_SLACK_SECONDS);
    hl_buffer_free(&text);
}

/* Anyone may write to /tmp, so a link is not followed, and another user's file is not believed. */
static bool is_its_own(const struct hl_live_jit_map *map, const struct stat *status)
{
    struct stat process;
    char path[LONGEST_PATH];
    snprintf(path, sizeof(path), "/proc/%" PRIu32, map->pid);
    return S_ISREG(status->st_mode) &&
           (status->st_uid == 0 || status->st_uid == map->owner || map->owner == ANY_OWNER ||
            (stat(path, &process) == 0 && status->st_uid == process.st_uid));
}

/* A map that was deleted can still be read, and one that was replaced is read from its start. */
static bool open_newer_file(struct hl_live_jit_map *map)
{
    char name[LONGEST_PATH];
    snprintf(name, sizeof(name), "%sperf-%" PRIu32 ".map", map->folder < 0 ? "/tmp/" : "",
             map->inner_pid);
    int folder = map->folder < 0 ? AT_FDCWD : map->folder;
    struct stat named;
    if (fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) != 0 ||
        (map->file >= 0 && named.st_ino == map->inode) || !is_its_own(map, &named))
        return false;
    map->is_stale = named.st_mtime < (time_t)map->process_start;
    int file = map->is_stale ? -1 : openat(folder, name, O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    if (map->file >= 0)
        close(map->file);
    map->file = file;
    bool is_new = named.st_ino != map->inode;
    map->inode = named.st_ino;
    return is_new;
}

/* What cannot be read becomes zeros. */
static void read_tail(const struct hl_live_jit_map *map, char tail[HL_JIT_MAP_TAIL])
{
    size_t size = (size_t)HL_MIN(map->offset, HL_JIT_MAP_TAIL);
    ssize_t got = pread(map->file, tail, size, map->offset - (off_t)size);
    size = got > 0 ? (size_t)got : 0;
    memset(tail + size, 0, HL_JIT_MAP_TAIL - size);
}

static bool was_rewritten(const struct hl_live_jit_map *map)
{
    char tail[HL_JIT_MAP_TAIL];
    read_tail(map, tail);
    return memcmp(tail, map->tail, sizeof(tail)) != 0;
}

bool hl_live_jit_map_read(struct hl_live_jit_map *map, size_t most, struct hl_buffer *text)
{
    if (map->is_closed)
        map->folder = open_foreign_folder(map->pid);
    map->is_closed = false;
    bool is_new = open_newer_file(map);
    struct stat status;
    if (map->file < 0 || fstat(map->file, &status) != 0)
        return false;
    is_new = map->offset > 0 && (is_new || was_rewritten(map));
    if (is_new) {
        hl_buffer_add_char(text, '\n');
        map->offset = 0;
    }
    size_t size =
        status.st_size > map->offset ? HL_MIN((size_t)(status.st_size - map->offset), most) : 0;
    char *end = hl_buffer_reserve(text, size);
    ssize_t got = end ? pread(map->file, end, size, map->offset) : 0;
    if (got > 0) {
        text->size += (size_t)got;
        map->offset += got;
    }
    read_tail(map, map->tail);
    return is_new;
}

void hl_live_jit_map_close(struct hl_live_jit_map *map)
{
    if (map->folder >= 0)
        close(map->folder);
    if (map->file >= 0)
        close(map->file);
    map->folder = map->file = -1;
    map->is_closed = true;
}
