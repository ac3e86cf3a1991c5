#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { READ_SIZE = 4096 };

static void explain_failed_open(const char *path, struct hl_error *error)
{
    hl_error_set_errno(error, "cannot open %s", path);
    if (error->error_number == ENOENT || error->error_number == ENOTDIR)
        error->kind = HL_ERROR_NOT_FOUND;
}

int hl_open_regular(const char *path, uint64_t *size, struct hl_error *error)
{
    /* Merely opening a device can have effects, so look first; then look again at what opened. */
    struct stat status;
    int descriptor = -1;
    if (stat(path, &status) != 0 ||
        (S_ISREG(status.st_mode) &&
         (descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) < 0)) {
        explain_failed_open(path, error);
        return -1;
    }
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if (size)
            *size = (uint64_t)status.st_size;
        return descriptor;
    }
    if (descriptor >= 0)
        close(descriptor);
    hl_error_set(error, HL_ERROR_INPUT, HL_NO_POSITION, "%s is not a regular file", path);
    return -1;
}

bool hl_read_to_end(int descriptor, const char *path, size_t limit, struct hl_buffer *contents,
                    struct hl_error *error)
{
    for (size_t total = 0; total <= limit;) {
        char *end = hl_buffer_reserve(contents, READ_SIZE);
        if (!end)
            return hl_fail_memory(error);
        ssize_t got = read(descriptor, end, contents->capacity - contents->size - 1);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return hl_fail_errno(error, "cannot read %s", path);
        if (got > 0) {
            contents->size += (size_t)got;
            total += (size_t)got;
        }
    }
    return hl_fail(error, HL_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
}

bool hl_read_file(const char *path, size_t limit, struct hl_buffer *contents,
                  struct hl_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        explain_failed_open(path, error);
        return false;
    }
    bool done = hl_read_to_end(descriptor, path, limit, contents, error);
    close(descriptor);
    return done;
}

bool hl_write_all(int descriptor, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
    return true;
}

bool hl_replace_file(const char *path, const void *bytes, size_t size, mode_t mode,
                     struct hl_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return hl_fail(error, HL_ERROR_USAGE, "cannot replace %s: it is not a regular file", path);

    char draft[PATH_MAX];
    if (snprintf(draft, sizeof(draft), "%s.XXXXXX", path) >= (int)sizeof(draft))
        return hl_fail(error, HL_ERROR_LIMIT, "the path %s is too long", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return hl_fail_errno(error, "cannot write %s", path);

    bool done = hl_write_all(descriptor, bytes, size) && fchmod(descriptor, mode) == 0 &&
                fsync(descriptor) == 0 && rename(draft, path) == 0;
    if (!done) {
        hl_error_set_errno(error, "cannot write %s", path);
        unlink(draft);
    }
    close(descriptor);
    return done;
}

bool hl_is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return path && other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool hl_is_replaceable(const char *path)
{
    struct stat status;
    return path && strcmp(path, "-") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode)) &&
           (!hl_starts_with(path, "/dev/") || hl_starts_with(path, "/dev/shm/")) &&
           !hl_starts_with(path, "/proc/");
}
