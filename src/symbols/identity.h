/* What a recording says of an object, and where the user says to look for it. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "symbols/binary_id.h"

struct hl_object;

/* Each may be NULL. The strings are copied. */
struct hl_symbols_options {
    const char *symfs;    /* a folder that stands for the recorded machine's root */
    const char *kallsyms; /* a copy of the recorded machine's /proc/kallsyms */
    const char *cache;    /* perf's build-ID cache; by default $PERF_BUILDID_DIR or ~/.debug */
    const char
        *architecture; /* the recorded `uname -m`; rules out files that have no recorded ID */
    bool asks_servers; /* those in $DEBUGINFOD_URLS, for what is not on this machine */
    struct hl_string_list debuginfod_caches; /* private */
};

enum hl_object_kind {
    HL_OBJECT_FILE, /* a position in these two is a file offset: address - start + pgoff */
    HL_OBJECT_VDSO,
    HL_OBJECT_JIT, /* a position in these three is the address as it was sampled */
    HL_OBJECT_KERNEL,
    HL_OBJECT_MODULE,
};

struct hl_object_identity {
    enum hl_object_kind kind;
    /*
     * As recorded. JIT: "/tmp/perf-PID.map". Kernel: "[kernel.kallsyms]_text", which ends in the
     * symbol that was at `address`. Module: "[ext4]" or the path of its .ko file.
     */
    const char *path;
    struct hl_binary_id id;
    uint64_t address;         /* kernel: its mapping's pgoff, or 0; module: its mapping's start */
    struct hl_object *kernel; /* module: the kernel that loaded it, or NULL */
    struct hl_binary_id cache_key;   /* file without a build ID: what the recorder kept it under */
    const struct hl_buffer *jit_map; /* JIT: the recording's copy, or NULL; must outlive the set */
    uint64_t process_start; /* JIT: a map that is older, in seconds since 1970, is not its own */
};
