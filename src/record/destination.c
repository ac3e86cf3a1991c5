#include "record/destination.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

bool hl_destination_prepare(struct hl_destination *destination, const char *path,
                            struct hl_error *error)
{
    *destination = (struct hl_destination){.path = path};
    if (!hl_is_replaceable(path))
        return true;
    snprintf(destination->draft, sizeof(destination->draft), "%s.XXXXXX", path);
    int descriptor = mkostemp(destination->draft, O_CLOEXEC);
    if (descriptor < 0) {
        destination->draft[0] = '\0';
        return hl_fail_errno(error, "cannot create %s", path);
    }
    close(descriptor);
    return true;
}

bool hl_destination_commit(struct hl_destination *destination, struct hl_error *error)
{
    if (!destination->draft[0])
        return true;
    char old[PATH_MAX];
    struct stat status;
    snprintf(old, sizeof(old), "%s.old", destination->path);
    if (stat(destination->path, &status) == 0 && status.st_size > 0 &&
        rename(destination->path, old) != 0)
        return hl_fail_errno(error, "cannot keep the earlier recording as %s", old);
    if (rename(destination->draft, destination->path) != 0)
        return hl_fail_errno(error, "cannot create %s", destination->path);
    destination->draft[0] = '\0';
    return true;
}

void hl_destination_discard(struct hl_destination *destination)
{
    if (destination->draft[0])
        unlink(destination->draft);
    destination->draft[0] = '\0';
}
