/* A bundle of `doctor --self-test`, as a machine: its files, and a kernel that answers as its did.
 */
#pragma once

#include "support/fake_machine.h"

struct replayed_bundle {
    struct fake_machine *fake;
    size_t unanswered; /* hardware events that the bundle's hwlens never tried; they get ENOSYS */
    HL_ARRAY(struct logged_open) opens;
};

/* `folder` is hwlens-bundle, unpacked. The bundle must not move. */
void replay_bundle(struct replayed_bundle *bundle, const char *folder);
void replayed_bundle_free(struct replayed_bundle *bundle);
