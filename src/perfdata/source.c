#include "perfdata/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

bool hl_data_source_read(const struct hl_data_source *source, uint64_t offset, void *bytes,
                         size_t size, struct hl_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return hl_fail_at(
                error, HL_ERROR_INPUT, offset + done,
                "%s shrank while it was being read: nothing is left at offset %" PRIu64
                "; wait until it is complete",
                source->name, offset + done);
        if (got < 0 && errno != EINTR)
            return hl_fail_errno(error, "cannot read %s", source->name);
        if (got > 0)
            done += (size_t)got;
    }
    return true;
}

static int open_nameless_in(const char *folder)
{
    char path[PATH_MAX];
    if (!folder || !*folder ||
        snprintf(path, sizeof(path), "%s/hwlens-XXXXXX", folder) >= (int)sizeof(path))
        return -1;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int hl_spool_open(struct hl_error *error)
{
    /* /var/tmp comes before /tmp, which is often kept in memory. */
    const char *const folders[] = {secure_getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t index = 0; index < HL_COUNT(folders); index++) {
        int descriptor = open_nameless_in(folders[index]);
        if (descriptor >= 0)
            return descriptor;
    }
    int descriptor = memfd_create("hwlens", MFD_CLOEXEC);
    if (descriptor < 0) {
        hl_error_set_errno(error, "cannot create a temporary file");
        hl_error_append(error, "; set TMPDIR to a folder that you can write to");
    }
    return descriptor;
}

bool hl_spool_write(int descriptor, const void *bytes, size_t size, struct hl_error *error)
{
    if (hl_write_all(descriptor, bytes, size))
        return true;
    hl_error_set_errno(error, "cannot keep the piped or decompressed records in a temporary file");
    hl_error_append(error, "; set TMPDIR to a folder with more room");
    return false;
}
