/* The tarballs that sources come in. */
#pragma once

/* A reader of libarchive, or NULL when memory runs out. */
struct archive *hl_new_tarball_reader(void);
