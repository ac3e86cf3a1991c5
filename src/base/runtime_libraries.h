/* Allocations are never charged to these. The heap tracker and the report must agree on them. */
#pragma once

/* The starts of their file names. */
#define HL_RUNTIME_LIBRARIES                                                               \
    "libc.so", "libm.so", "libc-2.", "libm-2.", "ld-linux", "ld-musl", "ld-2.", "ld64.so", \
        "libpthread", "libgcc_s", "libstdc++.", "libc++.", "libc++abi.", "libjemalloc",    \
        "libtcmalloc", "libmimalloc", "libhwlens-heap"
