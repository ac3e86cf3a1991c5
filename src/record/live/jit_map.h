/* Follows the /tmp/perf-PID.map that a process writes, in its own /tmp and under its own PID. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

enum { HL_JIT_MAP_TAIL = 64 };

struct hl_live_jit_map {
    uint32_t pid;
    uint64_t process_start; /* in seconds since 1970 */
    bool is_stale;          /* a map is there that an earlier process with this PID left */

    /* The rest is private. */
    uint32_t inner_pid;
    uid_t owner;
    int folder; /* held only for a container's /tmp, which ends with the container */
    int file;
    bool is_closed;
    ino_t inode;
    off_t offset;
    char tail[HL_JIT_MAP_TAIL]; /* the last bytes read, which show a file that was written anew */
};

/* `earliest_start` stands in for the start of a process that has ended already. */
void hl_live_jit_map_open(struct hl_live_jit_map *map, uint32_t pid, uint64_t earliest_start);

/*
 * Appends up to `most` bytes that are new since the last call. The file need not exist yet. True if
 * it was written anew: the bytes are then its first, after a line break.
 */
bool hl_live_jit_map_read(struct hl_live_jit_map *map, size_t most, struct hl_buffer *text);

/* Reading may go on afterwards, for as long as the process runs and the file has its name. */
void hl_live_jit_map_close(struct hl_live_jit_map *map);
