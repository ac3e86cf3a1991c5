#include "record/heap/program.h"

#include <string.h>
#include <unistd.h>

struct tracked_site {
    uint32_t id; /* 0 until it is first written */
    uint64_t written_count;
    struct hl_site site;
};

static struct tracked_site *site_at(const struct hl_tracked_program *program, size_t index)
{
    return hl_map_value_at(&program->sites, index);
}

static bool belongs_to_thread(enum hl_log_kind kind)
{
    return kind == HL_LOG_STACK || kind == HL_LOG_THREAD_LOCAL;
}

static uint64_t site_key(const struct hl_log_entry *entry)
{
    uint64_t owner = belongs_to_thread(entry->kind) ? entry->tid : 0;
    uint64_t key = hl_hash_mix(0, owner << 8 | entry->kind);
    for (uint32_t frame = 0; frame < entry->frame_count; frame++)
        key = hl_hash_mix(key, entry->frames[frame]);
    return key;
}

/* Leaves the entry's site in `recent_site`. */
static bool find_site(struct hl_tracked_program *program, const struct hl_log_entry *entry,
                      const struct hl_heap_store *store)
{
    uint64_t key = site_key(entry);
    if (program->sites.count == 0)
        program->sites = hl_map_make(1, sizeof(struct tracked_site));
    else if (*hl_map_key_at(&program->sites, program->recent_site) == key)
        return true;

    bool added;
    struct tracked_site *tracked = hl_map_insert(&program->sites, &key, &added);
    if (!tracked)
        return false;
    if (added) {
        tracked->site = (struct hl_site){.kind = (enum hl_site_kind)entry->kind,
                                         .pid = entry->pid,
                                         .tid = belongs_to_thread(entry->kind) ? entry->tid : 0,
                                         .time = hl_time_at(&store->clock, entry->stamp),
                                         .frame_count = entry->frame_count};
        memcpy(tracked->site.frames, entry->frames, entry->frame_count * sizeof(*entry->frames));
    }
    program->recent_site = hl_map_index_of(&program->sites, tracked);
    return true;
}

static bool add_object(struct hl_tracked_program *program, const struct hl_log_entry *entry,
                       const struct hl_heap_store *store)
{
    if (!find_site(program, entry, store) || program->recent_site >= HL_SMALL_MOST_SITES)
        return false;
    uint32_t site = (uint32_t)program->recent_site;
    site_at(program, site)->site.count++;
    site_at(program, site)->site.bytes += entry->size;

    if (entry->kind == HL_LOG_ALLOCATE && entry->size < HL_LOG_LARGE_SIZE)
        return entry->size == 0 ||
               hl_small_blocks_add(&program->small, entry->address, entry->size, site);
    return hl_spans_add(
        entry->kind == HL_LOG_ALLOCATE ? &program->large : &program->regions,
        (struct hl_span_of_memory){{entry->address, entry->size, site}, entry->stamp});
}

/* A mapping that grows or moves keeps its site. One of a file has none. */
static bool remap(struct hl_tracked_program *program, const struct hl_log_entry *entry)
{
    struct hl_span_of_memory *old = hl_spans_find(&program->regions, entry->address);
    if (!old || old->holder.start != entry->address || entry->frame_count != 1)
        return true;
    struct hl_holder moved = {entry->frames[0], entry->size, old->holder.site};
    if (moved.size > old->holder.size)
        site_at(program, moved.site)->site.bytes += moved.size - old->holder.size;
    old->holder.size = 0;
    return hl_spans_add(&program->regions, (struct hl_span_of_memory){moved, entry->stamp});
}

bool hl_program_apply(struct hl_tracked_program *program, const struct hl_log_entry *entry,
                      struct hl_heap_store *store)
{
    switch (entry->kind) {
    case HL_LOG_ALLOCATE:
    case HL_LOG_MAP:
    case HL_LOG_STACK:
    case HL_LOG_THREAD_LOCAL:
        return add_object(program, entry, store);
    case HL_LOG_FREE:
        hl_spans_remove(&program->large, entry->address, entry->stamp);
        return true;
    case HL_LOG_UNMAP:
        return hl_spans_cut(&program->regions, entry->address,
                            hl_round_up(entry->size, (size_t)getpagesize()), entry->stamp);
    case HL_LOG_REMAP:
        return remap(program, entry);
    default:
        return true;
    }
}

static void write_site(struct tracked_site *tracked, struct hl_heap_store *store)
{
    if (tracked->id != 0 && tracked->written_count == tracked->site.count)
        return;
    if (tracked->id == 0)
        tracked->id = ++store->last_site_id;
    tracked->written_count = tracked->site.count;
    hl_heap_write_site(&store->writer, tracked->id, &tracked->site);
}

static void write_object(struct hl_tracked_program *program, struct hl_heap_object object,
                         struct hl_heap_store *store)
{
    struct tracked_site *tracked = site_at(program, object.site);
    if (tracked->id == 0)
        write_site(tracked, store);
    object.site = tracked->id;
    hl_heap_write_object(&store->writer, &object);
}

static bool hit_span(struct hl_spans *spans, uint64_t address, struct hl_holder *holder)
{
    struct hl_span_of_memory *span = hl_spans_find(spans, address);
    if (span) {
        *holder = span->holder;
        span->holder.hit_before = true;
    }
    return span != NULL;
}

bool hl_program_hit(struct hl_tracked_program *program, uint64_t address, uint64_t time,
                    struct hl_heap_store *store)
{
    /* A large block is known to be live, while a small one may have been freed. */
    struct hl_holder holder;
    bool is_block = hit_span(&program->large, address, &holder) ||
                    hl_small_blocks_hit(&program->small, address, &holder);
    if (!is_block && !hit_span(&program->regions, address, &holder))
        return true;

    if (program->hits.key_words == 0)
        program->hits = hl_map_make(2, sizeof(struct hl_heap_object));
    bool added;
    const uint64_t key[] = {holder.start, is_block};
    struct hl_heap_object *object = hl_map_insert(&program->hits, key, &added);
    if (!object)
        return false;
    if (!added && holder.hit_before && object->site == holder.site && object->size == holder.size) {
        object->first_time = HL_MIN(object->first_time, time);
        object->last_time = HL_MAX(object->last_time, time);
        return true;
    }
    if (!added)
        write_object(program, *object, store);
    *object =
        (struct hl_heap_object){program->pid, holder.site, holder.start, holder.size, time, time};
    return true;
}

bool hl_program_inherit(struct hl_tracked_program *child, struct hl_tracked_program *parent)
{
    if (!hl_map_copy(&child->sites, &parent->sites))
        return false;
    for (size_t index = 0; index < child->sites.count; index++) {
        struct tracked_site *tracked = site_at(child, index);
        tracked->id = 0;
        tracked->site.count = tracked->site.bytes = 0;
    }
    return hl_small_blocks_copy(&child->small, &parent->small) &&
           hl_spans_copy(&child->large, &parent->large) &&
           hl_spans_copy(&child->regions, &parent->regions);
}

void hl_program_flush(struct hl_tracked_program *program, struct hl_heap_store *store)
{
    for (size_t index = 0; index < program->hits.count; index++) {
        const struct hl_heap_object *object = hl_map_value_at(&program->hits, index);
        write_site(site_at(program, object->site), store);
        write_object(program, *object, store);
    }
    hl_map_clear(&program->hits);
}

void hl_program_end(struct hl_tracked_program *program, struct hl_heap_store *store)
{
    hl_program_flush(program, store);
    for (size_t index = 0; index < program->sites.count; index++) {
        if (site_at(program, index)->site.count > 0)
            write_site(site_at(program, index), store);
    }
    hl_program_free(program);
}

void hl_program_free(struct hl_tracked_program *program)
{
    hl_map_free(&program->sites);
    hl_small_blocks_free(&program->small);
    hl_spans_free(&program->large);
    hl_spans_free(&program->regions);
    hl_map_free(&program->hits);
    *program = (struct hl_tracked_program){.pid = program->pid};
}
