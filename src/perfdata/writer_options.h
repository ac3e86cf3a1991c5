/* How a recording is to be written. */
#pragma once

#include "perfdata/contents.h"

struct hl_writer_options {
    enum hl_file_layout layout;
    bool swapped;
    int compression_level; /* of zstd; 0 for none */
    bool compressed2;      /* the aligned record type, which perf 6.1 cannot read */
    uint32_t attr_size;    /* 0 for the smallest that holds the events */
    /*
     * For a recorder, which may be killed: copies of the features go ahead of the data, and the
     * header's data size follows each flush, since perf reads nothing while it is zero.
     */
    bool crash_safe;
    const char *shown_name; /* for messages, if the file is going to be renamed */

    /* Sees each run of whole records before it is written. May be NULL. */
    void (*observe)(void *context, const struct hl_buffer *records);
    void *observer_context;
};
