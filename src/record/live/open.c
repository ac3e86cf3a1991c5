#include "record/live/open.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "process/records.h"
#include "symbols/elf/file.h"

enum { LONGEST_PREFIX = 64 };

struct hl_mapped_file hl_mapped_file_of(const struct hl_mmap_record *mmap)
{
    struct hl_mapped_file mapped = {
        .path = mmap->path,
        .start = mmap->start,
        .length = mmap->length,
        .inode = mmap->inode,
        .build_id_size = mmap->build_id_size,
        .is_anonymous = hl_mmap_is_anonymous(mmap),
    };
    memcpy(mapped.build_id, mmap->build_id, sizeof(mapped.build_id));
    return mapped;
}

struct hl_binary_id hl_build_id_of_descriptor(int descriptor)
{
    struct hl_elf elf;
    hl_elf_open_unmapped(&elf, descriptor);
    struct hl_binary_id id = elf.id;
    hl_elf_close(&elf);
    return id;
}

static bool is_mapped_file(int descriptor, const struct hl_mapped_file *mapped)
{
    struct stat status;
    if (mapped->build_id_size == 0)
        return fstat(descriptor, &status) == 0 && status.st_ino == mapped->inode;
    struct hl_binary_id wanted = hl_binary_id_make(mapped->build_id, mapped->build_id_size);
    struct hl_binary_id found = hl_build_id_of_descriptor(descriptor);
    return hl_binary_id_matches(&wanted, &found);
}

static int HL_PRINTF(3, 4)
    try_path(const struct hl_mapped_file *mapped, struct hl_error *error, const char *format, ...)
{
    char path[PATH_MAX + LONGEST_PREFIX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof(path), format, arguments);
    va_end(arguments);
    int descriptor = hl_open_regular(path, NULL, error);
    if (descriptor < 0 || !mapped || is_mapped_file(descriptor, mapped))
        return descriptor;
    close(descriptor);
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "it is no longer the file that ran");
    return -1;
}

int hl_open_in_root(uint32_t pid, const char *path, struct hl_error *error)
{
    return try_path(NULL, error, "/proc/%" PRIu32 "/root%s", pid, path);
}

int hl_open_mapped_file_here(const struct hl_mapped_file *mapped, struct hl_error *error)
{
    return try_path(mapped, error, "%s", mapped->path);
}

/* A library that was loaded from a memfd or a temporary file is often still open. */
static int try_descriptors(uint32_t pid, const struct hl_mapped_file *mapped)
{
    char folder[LONGEST_PREFIX], target[PATH_MAX];
    snprintf(folder, sizeof(folder), "/proc/%" PRIu32 "/fd", pid);
    DIR *listing = opendir(folder);
    struct hl_error ignored;
    int descriptor = -1;
    for (const struct dirent *entry; listing && descriptor < 0 && (entry = readdir(listing));) {
        ssize_t length = readlinkat(dirfd(listing), entry->d_name, target, sizeof(target));
        if (length > 0 && hl_span_is((struct hl_span){target, (size_t)length}, mapped->path))
            descriptor = try_path(mapped, &ignored, "%s/%s", folder, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return descriptor;
}

/* `error` is that of the plain path, which is the one that makes sense to people. */
static void explain(const struct hl_mapped_file *mapped, uint32_t pid, bool was_refused,
                    struct hl_error *error)
{
    char link[LONGEST_PREFIX];
    snprintf(link, sizeof(link), "/proc/%" PRIu32 "/root", pid);
    if (error->kind != HL_ERROR_NOT_FOUND)
        return;
    const char *state = hl_ends_with(mapped->path, " (deleted)")
                            ? "it was deleted"
                            : "it was replaced or is in a container";
    const char *obstacle = "its process no longer has it mapped";
    if (was_refused)
        obstacle = "only root may open it through /proc/PID/map_files";
    else if (access(link, F_OK) != 0)
        obstacle = "its process had ended before it could be opened";
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "%s, and %s", state, obstacle);
}

int hl_open_mapped_file(uint32_t pid, const struct hl_mapped_file *mapped, struct hl_error *error)
{
    struct hl_error ignored, last = {0};
    int descriptor = hl_open_mapped_file_here(mapped, error);
    if (descriptor < 0)
        descriptor = try_path(mapped, &ignored, "/proc/%" PRIu32 "/root%s", pid, mapped->path);
    if (descriptor < 0)
        descriptor = try_path(mapped, &ignored, "/proc/%" PRIu32 "/exe", pid);
    if (descriptor < 0)
        descriptor = try_path(mapped, &last, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
                              pid, mapped->start, mapped->start + mapped->length);
    if (descriptor < 0)
        descriptor = try_descriptors(pid, mapped);
    if (descriptor < 0)
        explain(mapped, pid, last.error_number == EPERM || last.error_number == EACCES, error);
    return descriptor;
}
