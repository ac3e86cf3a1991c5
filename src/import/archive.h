/* The tarballs that sources come in. */
#pragma once

#include "base/error.h"

/* A reader of libarchive, or NULL when memory runs out. */
struct archive *hl_new_tarball_reader(void);

/* libarchive ignores gzip's checksum, so a changed byte would pass. Other files always do. */
bool hl_check_gzip(const char *path, struct hl_error *error);
