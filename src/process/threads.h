/* The part of the history that follows thread IDs through forks, renames and reuse. */
#pragma once

#include "base/map.h"
#include "process/change.h"

struct hl_threads {
    struct hl_map by_tid; /* to the list of what the ID has been */
    HL_ARRAY(struct hl_space *) spaces;
    struct hl_space *nowhere; /* for threads of unknown processes */
    struct hl_arena arena;
};

/* Those that return a boolean or a pointer fail when memory runs out. */
bool hl_threads_init(struct hl_threads *threads);
void hl_threads_free(struct hl_threads *threads);

/* A space that belongs to no thread yet. */
struct hl_space *hl_threads_new_space(struct hl_threads *threads, uint32_t pid);

/* For the replay, which calls them with rising moments. */
bool hl_threads_exec(struct hl_threads *threads, uint32_t pid, const char *name, uint32_t moment);
bool hl_threads_fork(struct hl_threads *threads, const struct hl_change *fork, uint32_t moment);
bool hl_threads_rename(struct hl_threads *threads, uint32_t pid, uint32_t tid, const char *name,
                       uint32_t moment);
struct hl_space *hl_threads_space(struct hl_threads *threads, uint32_t pid, uint32_t tid);

struct hl_thread hl_threads_find(const struct hl_threads *threads, uint32_t pid, uint32_t tid,
                                 uint32_t moment);
