#include "perfdata/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/format.h"
#include "perfdata/header.h"

enum { COPY_SIZE = 256 * 1024, DIRECTORY_FILE_LIMIT = 1 << 16 };

static bool add_source(struct hl_recording *recording, const char *name, int descriptor,
                       uint64_t size, struct hl_error *error)
{
    struct hl_data_source source = {
        .name = name, .descriptor = descriptor, .size = size, .end = size};
    if (hl_array_push(&recording->reader->sources, source))
        return true;
    close(descriptor);
    return hl_fail_memory(error);
}

/* Returns less than `size` only at the end of the input, and -1 on failure. */
static ssize_t read_fully(int descriptor, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(descriptor, bytes + done, size - done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        if (got > 0)
            done += (size_t)got;
    }
    return (ssize_t)done;
}

static bool copy_stream(int input, struct hl_data_source *spool, uint8_t *buffer,
                        struct hl_error *error)
{
    /* The magic number is checked at once, so that the wrong stream cannot fill the disk. */
    for (size_t wanted = HL_PIPE_HEADER_SIZE;; wanted = COPY_SIZE) {
        ssize_t got = read_fully(input, buffer, wanted);
        bool swapped;
        if (got < 0)
            return hl_fail_errno(error, "cannot read %s", spool->name);
        if (spool->size == 0 &&
            !hl_header_identify(spool->name, buffer, (size_t)got, &swapped, error))
            return false;
        if (!hl_spool_write(spool->descriptor, buffer, (size_t)got, error))
            return false;
        spool->size += (size_t)got;
        if ((size_t)got < wanted)
            return true;
    }
}

static bool add_stream(struct hl_recording *recording, int input, struct hl_error *error)
{
    if (isatty(input))
        return hl_fail(error, HL_ERROR_USAGE, "%s is a terminal; name a recording with -i FILE",
                       recording->name);
    int descriptor = hl_spool_open(error);
    if (descriptor < 0 || !add_source(recording, recording->name, descriptor, 0, error))
        return false;
    uint8_t *buffer = malloc(COPY_SIZE);
    bool copied = buffer ? copy_stream(input, &recording->reader->sources.items[0], buffer, error)
                         : hl_fail_memory(error);
    free(buffer);
    return copied;
}

static bool add_file(struct hl_recording *recording, const char *path, struct hl_error *error)
{
    if (!path)
        return hl_fail_memory(error);
    uint64_t size;
    int descriptor = hl_open_regular(path, &size, error);
    return descriptor >= 0 && add_source(recording, path, descriptor, size, error);
}

/* `data` has the header; data.0, data.1 and so on have the records of each recording thread. */
static bool add_directory(struct hl_recording *recording, struct hl_error *error)
{
    struct hl_arena *arena = &recording->reader->arena;
    recording->layout = HL_LAYOUT_DIRECTORY;
    if (!add_file(recording, hl_arena_format(arena, "%s/data", recording->name), error)) {
        hl_error_prefix(error, "%s is a directory, but not a recording", recording->name);
        return false;
    }
    for (unsigned number = 0; number < DIRECTORY_FILE_LIMIT; number++) {
        const char *path = hl_arena_format(arena, "%s/data.%u", recording->name, number);
        if (!add_file(recording, path, error))
            return error->kind == HL_ERROR_NOT_FOUND;
    }
    return hl_fail(error, HL_ERROR_LIMIT, "%s has more data files than the limit of %d",
                   recording->name, DIRECTORY_FILE_LIMIT);
}

static bool add_descriptor(struct hl_recording *recording, int descriptor, struct hl_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return hl_fail_errno(error, "cannot read %s", recording->name);
    if (S_ISDIR(status.st_mode))
        return add_directory(recording, error);
    if (!S_ISREG(status.st_mode) || lseek(descriptor, 0, SEEK_CUR) != 0)
        return add_stream(recording, descriptor, error);
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return hl_fail_errno(error, "cannot read %s", recording->name);
    return add_source(recording, recording->name, copy, (uint64_t)status.st_size, error);
}

static const char *default_path(void)
{
    /* A script's standard input is often an idle pipe, so a file that is there comes first. */
    struct stat status;
    bool is_piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    return is_piped && access("perf.data", F_OK) != 0 ? "-" : "perf.data";
}

bool hl_input_open(struct hl_recording *recording, const char *path, struct hl_error *error)
{
    path = path ? path : default_path();
    if (strcmp(path, "-") == 0) {
        recording->name = "standard input";
        return add_descriptor(recording, STDIN_FILENO, error);
    }
    recording->name = hl_arena_string(&recording->reader->arena, path);
    if (!recording->name)
        return hl_fail_memory(error);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        hl_error_set_errno(error, "cannot open %s", path);
        if (error->error_number == ENOENT) {
            error->kind = HL_ERROR_NOT_FOUND;
            hl_error_append(error,
                            "; name a recording with -i FILE, or make one with hwlens record");
        } else if (error->error_number == EACCES) {
            hl_error_append(error, "; recordings are private to the user who made them");
        }
        return false;
    }
    bool added = add_descriptor(recording, descriptor, error);
    close(descriptor);
    return added;
}
