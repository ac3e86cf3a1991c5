/* Where a recording goes. What is there already stays until the new one is under way. */
#pragma once

#include <limits.h>

#include "base/error.h"

struct hl_destination {
    const char *path;
    char draft[PATH_MAX]; /* empty for a pipe or device, and once it has its name */
};

bool hl_destination_prepare(struct hl_destination *destination, const char *path,
                            struct hl_error *error);

static inline const char *hl_destination_file(const struct hl_destination *destination)
{
    return destination->draft[0] ? destination->draft : destination->path;
}

/* Keeps an earlier file as PATH.old, and gives the draft its name. */
bool hl_destination_commit(struct hl_destination *destination, struct hl_error *error);
/* Removes the draft, if there still is one. */
void hl_destination_discard(struct hl_destination *destination);
