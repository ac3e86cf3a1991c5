/*
 * Which allocation held an address at the time of a sample. The recorder matches samples to
 * allocations as they happen and stores only the objects that were hit, so this answers for the
 * addresses and times of the recording's samples, not for any others.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

/* The property is "on" when allocations were tracked. Notices say why not, or what was missed. */
#define HL_PROPERTY_HEAP "heap"

/* Samples in this file, or on the log that it writes, are the tracker's and not the program's. */
#define HL_HEAP_TRACKER_FILE "libhwlens-heap.so"
#define HL_HEAP_LOG_FILE "hwlens-heap-log"

enum { HL_SITE_MOST_FRAMES = 16 };

/* The numbers are stored in files. */
enum hl_site_kind {
    HL_SITE_HEAP = 0,    /* the malloc family and new */
    HL_SITE_MAPPING = 1, /* an anonymous mmap */
    HL_SITE_STACK = 2,   /* of the thread `tid`; no frames. The main thread has [stack]. */
    /* One module's block in the thread `tid`. The frame is in the module. */
    HL_SITE_THREAD_LOCAL = 3,
    /* Mapped by an allocator for later use. The only frame is the allocator's call of mmap. */
    HL_SITE_ALLOCATOR = 4,
    HL_SITE_FREED = 5,     /* a small block after its free; no frames */
    HL_SITE_UNTRACKED = 6, /* blocks that were not logged during a flood; no frames */
    HL_SITE_KIND_COUNT,
};

/* An object hides those of later layers that lie under it. */
enum hl_heap_layer {
    HL_HEAP_LAYER_BLOCKS,
    HL_HEAP_LAYER_GAPS,
    HL_HEAP_LAYER_REGIONS,
    HL_HEAP_LAYER_COUNT
};

static inline enum hl_heap_layer hl_heap_layer_of(enum hl_site_kind kind)
{
    if (kind == HL_SITE_HEAP)
        return HL_HEAP_LAYER_BLOCKS;
    return kind == HL_SITE_FREED || kind == HL_SITE_UNTRACKED ? HL_HEAP_LAYER_GAPS
                                                              : HL_HEAP_LAYER_REGIONS;
}

/* One call stack in one process. A place in the source may have several: add them up. */
struct hl_site {
    enum hl_site_kind kind;
    uint32_t pid; /* look the frames up in this process's mappings, as they were at `time` */
    uint32_t tid;
    uint64_t time;
    uint64_t count; /* of allocations, over the whole run */
    uint64_t bytes;
    /*
     * Return addresses, innermost first. They reach at least three frames beyond the wrappers,
     * unless the stack ends, cannot be unwound or recurses first.
     */
    uint32_t frame_count;
    uint64_t frames[HL_SITE_MOST_FRAMES];

    /* Version 1 of the records has none of the following. */
    bool has_peaks;
    bool is_estimated;      /* `count` and `bytes` come from sampling */
    bool is_peak_estimated; /* some frees were not seen, so `peaks` and `freed` are inexact */
    uint64_t freed;         /* how many of the `count` */
    uint64_t emptied_time;  /* when the last of its blocks was freed; 0 if some never were */
    /*
     * peaks[i] is the most bytes that were live at once, over all the sites of this process that
     * share frames[0..i]. It can be off by 4 KiB for each of those sites that frees small blocks.
     */
    uint64_t peaks[HL_SITE_MOST_FRAMES];
};

struct hl_heap_object {
    uint32_t pid;
    uint32_t site; /* an index into `sites` */
    uint64_t start;
    uint64_t size;
    uint64_t first_time; /* of the samples that hit it */
    uint64_t last_time;
};

/* A zeroed one is empty. Fill it with process/heap_records.h. */
struct hl_heap {
    HL_ARRAY(struct hl_site) sites; /* also those that no sample hit */

    /* Private. */
    struct hl_heap_index {
        HL_ARRAY(struct hl_heap_object) objects;
        HL_ARRAY(struct hl_heap_place) places;
    } layers[HL_HEAP_LAYER_COUNT];
    struct hl_map site_numbers;
};

bool hl_heap_add_object(struct hl_heap *heap, const struct hl_heap_object *object,
                        struct hl_error *error);

/* Questions may be asked only after this, from any thread. */
bool hl_heap_seal(struct hl_heap *heap, struct hl_error *error);

/* The innermost object that held the address, or NULL. */
const struct hl_heap_object *hl_heap_find(const struct hl_heap *heap, uint32_t pid,
                                          uint64_t address, uint64_t time);

/* Each object that a sample hit, in no order; NULL after the last. */
const struct hl_heap_object *hl_heap_object_at(const struct hl_heap *heap, size_t number);

void hl_heap_free(struct hl_heap *heap);
