#include "process/history.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "machine/memory_marker.h"
#include "process/moved_text.h"
#include "process/threads.h"

struct hl_history {
    HL_ARRAY(struct hl_change) changes; /* until sealed */
    HL_ARRAY(struct hl_instant) instants;
    struct hl_threads threads;
    struct hl_space *kernel;
    HL_ARRAY(struct hl_mapping) mappings;
    struct hl_map backings; /* from struct backing_key to a pointer */
    struct hl_names texts;
    struct hl_arena arena;
};

/* The code that a process may move onto huge pages: its program's and its large libraries'. */
struct hl_movable_text {
    const struct hl_mapping *mapping;
    const struct hl_movable_text *earlier; /* NULL for the program */
    unsigned count;
};

enum { MOST_MOVABLE_TEXTS = 64 };

struct backing_key {
    uint64_t kind;
    uint64_t path;
    uint64_t device;
    uint64_t inode;
    uint64_t address;
    uint64_t build_id[(HL_BACKING_ID_SIZE + 7) / 8];
};

struct hl_history *hl_history_new(struct hl_error *error)
{
    struct hl_history *history = calloc(1, sizeof(*history));
    if (history && hl_threads_init(&history->threads)) {
        history->backings =
            hl_map_make(sizeof(struct backing_key) / sizeof(uint64_t), sizeof(struct hl_backing *));
        history->kernel = hl_threads_new_space(&history->threads, HL_NO_TASK);
        if (history->kernel)
            return history;
    }
    hl_history_free(history);
    hl_error_set_memory(error);
    return NULL;
}

static const char *keep_text(struct hl_history *history, const char *text)
{
    uint32_t number = hl_names_add(&history->texts, text, strlen(text));
    return number == HL_NO_NAME ? NULL : hl_names_text(&history->texts, number);
}

bool hl_history_add(struct hl_history *history, const struct hl_change *change,
                    struct hl_error *error)
{
    if (history->changes.count == HL_HISTORY_MOST_CHANGES)
        return hl_fail(error, HL_ERROR_LIMIT,
                       "the recording has more than %d records of threads and mappings; record a "
                       "shorter time or fewer processes",
                       HL_HISTORY_MOST_CHANGES);
    struct hl_change copy = *change;
    copy.text = keep_text(history, change->text ? change->text : "");
    copy.build_id_size = HL_MIN(copy.build_id_size, HL_BACKING_ID_SIZE);
    return (copy.text && hl_array_push(&history->changes, copy)) || hl_fail_memory(error);
}

/* The history's one copy of `wanted`, whose path is a kept text. */
static const struct hl_backing *keep_backing(struct hl_history *history, struct hl_backing wanted)
{
    struct backing_key key = {wanted.kind,  (uintptr_t)wanted.path, wanted.device,
                              wanted.inode, wanted.address,         {0}};
    uint64_t words[sizeof(key) / sizeof(uint64_t)];
    memcpy(key.build_id, wanted.build_id, wanted.build_id_size);
    memcpy(words, &key, sizeof(key));

    bool added;
    const struct hl_backing **kept = hl_map_insert(&history->backings, words, &added);
    if (kept && added) {
        wanted.index = (uint32_t)history->backings.count - 1;
        wanted.name = hl_backing_name(wanted.kind, wanted.path, &history->arena);
        *kept = wanted.name ? hl_arena_copy(&history->arena, &wanted, sizeof(wanted)) : NULL;
    }
    return kept ? *kept : NULL;
}

static const struct hl_backing *
backing_of(struct hl_history *history, const struct hl_change *change, enum hl_backing_kind kind)
{
    if (kind == HL_BACKING_JIT) {
        char path[sizeof("/tmp/perf-4294967295.map")];
        snprintf(path, sizeof(path), "/tmp/perf-%" PRIu32 ".map", change->pid);
        struct hl_backing jit = {
            .kind = kind, .path = keep_text(history, path), .address = change->pid};
        return jit.path ? keep_backing(history, jit) : NULL;
    }
    struct hl_backing backing = {
        .kind = kind,
        .path = change->text,
        .device = change->device,
        .inode = change->inode,
        .build_id_size = change->build_id_size,
    };
    memcpy(backing.build_id, change->build_id, change->build_id_size);
    if (kind == HL_BACKING_KERNEL)
        backing.address = change->offset;
    else if (kind == HL_BACKING_MODULE)
        backing.address = change->start;
    return keep_backing(history, backing);
}

static uint64_t last_address(const struct hl_change *change)
{
    uint64_t last = change->start + change->length - 1;
    return last < change->start ? UINT64_MAX : last;
}

static bool add_mapping(struct hl_history *history, struct hl_space *space,
                        const struct hl_change *change, enum hl_backing_kind kind, uint32_t moment)
{
    if (!space || change->length == 0)
        return space;
    uint64_t file_offset = kind == HL_BACKING_FILE ? change->offset : 0;
    struct hl_mapping *mapping = &history->mappings.items[history->mappings.count];
    *mapping = (struct hl_mapping){
        .start = change->start,
        .last = last_address(change),
        .position = hl_backing_has_offsets(kind) ? file_offset : change->start,
        .file_offset = change->offset,
        .backing = backing_of(history, change, kind),
        .time = change->when.time,
        .moment = moment,
        .index = (uint32_t)history->mappings.count++,
        .tid = change->tid,
        .executable = change->executable,
        .common = change->shared ? kind == HL_BACKING_FILE || change->inode != 0
                                 : kind == HL_BACKING_FILE && !change->writable,
    };
    return mapping->backing && hl_space_add(space, mapping);
}

static const struct hl_mapping *moved_text_at(const struct hl_space *space,
                                              const struct hl_change *change)
{
    for (const struct hl_movable_text *text = space->movable; text; text = text->earlier) {
        const struct hl_mapping *file = text->mapping;
        if (hl_is_moved_text((struct hl_text_range){change->start, change->length},
                             (struct hl_text_range){file->start, file->last - file->start + 1},
                             file->file_offset, !text->earlier))
            return file;
    }
    return NULL;
}

static bool note_movable_text(struct hl_history *history, struct hl_space *space,
                              const struct hl_mapping *mapping)
{
    const struct hl_movable_text *earlier = space->movable;
    struct hl_movable_text text = {mapping, earlier, earlier ? earlier->count + 1 : 1};
    if (earlier &&
        (mapping->last - mapping->start < HL_HUGE_PAGE_SIZE - 1 || text.count > MOST_MOVABLE_TEXTS))
        return true;
    space->movable = hl_arena_copy(&history->arena, &text, sizeof(text));
    return space->movable != NULL;
}

static bool add_user_mapping(struct hl_history *history, struct hl_change change, uint32_t moment)
{
    struct hl_space *space = hl_threads_space(&history->threads, change.pid, change.tid);
    enum hl_backing_kind kind =
        hl_user_backing_kind(change.text, change.executable, change.anonymous);
    const struct hl_mapping *text =
        space && kind == HL_BACKING_JIT ? moved_text_at(space, &change) : NULL;
    if (text) {
        const struct hl_backing *file = text->backing;
        kind = HL_BACKING_FILE;
        change.text = file->path;
        change.offset = hl_mapping_position(text, change.start);
        change.device = file->device;
        change.inode = file->inode;
        change.build_id_size = file->build_id_size;
        memcpy(change.build_id, file->build_id, sizeof(change.build_id));
    }
    if (!add_mapping(history, space, &change, kind, moment))
        return false;
    return text || kind != HL_BACKING_FILE || !change.executable || change.length == 0 ||
           note_movable_text(history, space, &history->mappings.items[history->mappings.count - 1]);
}

static bool add_kernel_mapping(struct hl_history *history, struct hl_change change, uint32_t moment)
{
    enum hl_backing_kind kind;
    if (!hl_kernel_backing_kind(change.text, &kind))
        return true;
    /* A recorder that was not allowed to see the kernel's addresses writes zeros. */
    if (kind == HL_BACKING_KERNEL && change.start == 0 && change.length == 0)
        change.length = UINT64_MAX;
    return add_mapping(history, history->kernel, &change, kind, moment);
}

static bool name_memory(struct hl_history *history, struct hl_change change, uint32_t moment)
{
    struct hl_span name;
    if (!hl_memory_marker_parse(change.text, &change.start, &change.length, &name) ||
        change.length == 0)
        return true;
    struct hl_space *space = hl_threads_space(&history->threads, change.pid, change.tid);
    if (space && !space->names)
        space->names = hl_threads_new_space(&history->threads, change.pid);
    if (!space || !space->names)
        return false;
    if (name.length == 0)
        return hl_space_remove(space->names, change.start, last_address(&change), moment);
    uint32_t number = hl_names_add(&history->texts, name.text, name.length);
    if (number == HL_NO_NAME)
        return false;
    struct hl_change named = {.when = change.when,
                              .tid = change.tid,
                              .text = hl_names_text(&history->texts, number),
                              .start = change.start,
                              .length = change.length};
    return add_mapping(history, space->names, &named, HL_BACKING_ANONYMOUS, moment);
}

static bool apply(struct hl_history *history, const struct hl_change *change, uint32_t moment)
{
    struct hl_threads *threads = &history->threads;
    switch (change->kind) {
    case HL_CHANGE_FORK:
        return hl_threads_fork(threads, change, moment);
    case HL_CHANGE_NAME:
        /* Without times, the new program's mappings may have come before this record. */
        if (change->is_exec && change->when.time != 0)
            return hl_threads_exec(threads, change->pid, change->text, moment);
        return hl_threads_rename(threads, change->pid, change->tid, change->text, moment);
    case HL_CHANGE_MAP:
        return add_user_mapping(history, *change, moment);
    case HL_CHANGE_MEMORY_NAME:
        return name_memory(history, *change, moment);
    case HL_CHANGE_KERNEL_MAP:
        return add_kernel_mapping(history, *change, moment);
    case HL_CHANGE_KERNEL_CODE:
        return add_mapping(history, history->kernel, change, HL_BACKING_KERNEL_CODE, moment);
    case HL_CHANGE_KERNEL_CODE_GONE:
        return change->length == 0 ||
               hl_space_remove(history->kernel, change->start, last_address(change), moment);
    }
    return true;
}

static int compare_changes(const void *left, const void *right)
{
    return hl_instant_compare(((const struct hl_change *)left)->when,
                              ((const struct hl_change *)right)->when);
}

bool hl_history_seal(struct hl_history *history, struct hl_error *error)
{
    size_t count = history->changes.count;
    hl_array_sort(&history->changes, compare_changes);
    /* Reserved in full, because spaces point at the mappings. */
    if (!hl_array_reserve(&history->mappings, count) ||
        !hl_array_reserve(&history->instants, count))
        return hl_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        history->instants.items[history->instants.count++] = history->changes.items[i].when;
        if (!apply(history, &history->changes.items[i], (uint32_t)i + 1))
            return hl_fail_memory(error);
    }
    hl_array_free(&history->changes);
    for (size_t i = 0; i < history->threads.spaces.count; i++) {
        if (!hl_space_seal(history->threads.spaces.items[i], &history->arena))
            return hl_fail_memory(error);
    }
    return true;
}

void hl_history_free(struct hl_history *history)
{
    if (!history)
        return;
    hl_array_free(&history->changes);
    hl_array_free(&history->instants);
    hl_array_free(&history->mappings);
    hl_threads_free(&history->threads);
    hl_map_free(&history->backings);
    hl_names_free(&history->texts);
    hl_arena_free(&history->arena);
    free(history);
}

struct hl_moment_span hl_history_moment(const struct hl_history *history, struct hl_instant when)
{
    const struct hl_instant *instants = history->instants.items;
    size_t low =
        hl_partition_point(i, history->instants.count, hl_instant_compare(instants[i], when) <= 0);
    struct hl_moment_span span = {.moment = (uint32_t)low};
    uint64_t end = low < history->instants.count ? instants[low].time : UINT64_MAX;
    if (low > 0 && instants[low - 1].time >= end)
        return span;
    span.first_time = low > 0 ? instants[low - 1].time + 1 : 0;
    span.time_count = end - span.first_time;
    return span;
}

struct hl_thread hl_history_thread(const struct hl_history *history, uint32_t pid, uint32_t tid,
                                   uint32_t moment)
{
    return hl_threads_find(&history->threads, pid, tid, moment);
}

const struct hl_space *hl_history_kernel(const struct hl_history *history)
{
    return history->kernel;
}

uint64_t hl_history_vdso_alignment(const struct hl_history *history)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < history->mappings.count; i++) {
        const struct hl_mapping *mapping = &history->mappings.items[i];
        if (mapping->backing->kind == HL_BACKING_VDSO)
            bits |= mapping->start | (mapping->last + 1);
    }
    return bits & -bits;
}

size_t hl_history_backing_count(const struct hl_history *history)
{
    return history->backings.count;
}

const struct hl_backing *hl_history_backing(const struct hl_history *history, size_t index)
{
    return *(const struct hl_backing **)hl_map_value_at(&history->backings, index);
}
