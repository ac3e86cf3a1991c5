/*
 * The files that hold a recording's records. They are read with pread, never mapped: that is no
 * slower, keeps memory use flat, and makes a file that shrinks an error instead of a signal.
 */
#pragma once

#include "base/error.h"

struct hl_data_source {
    const char *name;    /* for messages */
    int descriptor;      /* owned */
    uint64_t size;       /* of the whole file */
    uint64_t start, end; /* of the records in it */
    uint64_t position;   /* the recording's position at `start` */
    bool is_cut;         /* the header promised records beyond `end` */
    bool is_expanded;    /* a temporary file of what was compressed */
};

/* Fails unless all the bytes are there. */
bool hl_data_source_read(const struct hl_data_source *source, uint64_t offset, void *bytes,
                         size_t size, struct hl_error *error);

/* A temporary file that has no name. Returns its descriptor, or -1. */
int hl_spool_open(struct hl_error *error);
bool hl_spool_write(int descriptor, const void *bytes, size_t size, struct hl_error *error);
