#include "record/heap/program.h"

#include <unistd.h>

#include "record/heap/namespaces.h"

enum { MOST_THREAD_LOCAL_BLOCKS = 4096, SIZE_BITS = 48, LARGEST_HIDDEN = 1 << 20 };

/* A block that follows the last one this closely is in the cache already. */
enum { NEAR_BYTES = 256 };

static void lose_block(void *sites, uint32_t site, uint64_t size, bool is_hidden)
{
    if (is_hidden)
        hl_sites_forgotten(sites, site, size);
    else
        hl_sites_freed(sites, site, 1, size);
}

struct hl_tracked_program *hl_program_new(struct hl_heap_store *store, uint32_t process,
                                          struct hl_tracked_program *parent)
{
    struct hl_tracked_program *program = calloc(1, sizeof(*program));
    if (!program)
        return NULL;
    program->sites = (struct hl_sites){.store = store, .process = process};
    program->hits = hl_map_make(2, sizeof(struct hl_heap_object));
    program->thread_sites = hl_map_make(2, sizeof(uint32_t));
    program->small.lost = lose_block;
    program->small.context = &program->sites;
    program->birth = store->now;
    if (parent) {
        program->parent_pid = parent->sites.pid;
        hl_sites_share(&program->sites, &parent->sites);
        hl_small_blocks_share(&program->small, &parent->small);
        hl_spans_share(&program->large, &parent->large);
        hl_spans_share(&program->regions, &parent->regions);
    } else if (!(program->sites.stacks = hl_stacks_new())) {
        free(program);
        return NULL;
    }
    return program;
}

/* A block that this one displaces is counted as freed first. */
static inline bool add_object(struct hl_tracked_program *program, const struct hl_log_entry *entry)
{
    uint32_t site = hl_stacks_find(program->sites.stacks, entry->detail);
    struct hl_holder object = {entry->address, entry->size, site};
    bool added =
        HL_LIKELY(entry->kind == HL_LOG_SMALL)
            ? object.size == 0 ||
                  hl_small_blocks_add(&program->small, object.start, object.size, site)
            : hl_spans_add(entry->kind == HL_LOG_LARGE ? &program->large : &program->regions,
                           (struct hl_span_of_memory){object, entry->stamp});
    hl_sites_allocated(&program->sites, site, 1, entry->size);
    program->has_blocks |= entry->kind != HL_LOG_MAP;
    return added;
}

static void free_block(struct hl_tracked_program *program, uint64_t start)
{
    struct hl_holder block;
    bool is_small = hl_small_blocks_remove(&program->small, start, &block);
    if (HL_LIKELY(is_small))
        hl_sites_freed(&program->sites, block.site, 1, block.size);
    /* A small block whose free was left out may lie where this large one began. */
    struct hl_span_of_memory *span = !is_small || program->sites.misses_frees
                                         ? hl_spans_starting_at(&program->large, start)
                                         : NULL;
    if (span) {
        hl_sites_freed(&program->sites, span->holder.site, 1, span->holder.size);
        span->holder.size = 0;
    }
}

static bool belongs_to_thread(uint32_t site)
{
    return site == HL_SITE_STACK || site == HL_SITE_THREAD_LOCAL;
}

/* Follows the spans that the range meets end to end. */
static bool unmap(struct hl_tracked_program *program, uint64_t start, uint64_t size)
{
    uint64_t end = start + hl_round_up(size, (size_t)getpagesize());
    for (struct hl_span_of_memory *span;
         start < end && (span = hl_spans_find(&program->regions, start));) {
        struct hl_holder region = span->holder;
        uint64_t cut_end = HL_MIN(end, region.start + region.size);
        if (!belongs_to_thread(region.site))
            hl_sites_freed(&program->sites, region.site, cut_end - start == region.size,
                           cut_end - start);
        if (!hl_spans_cut(&program->regions, span, start, cut_end))
            return false;
        start = hl_round_up(cut_end, (size_t)getpagesize());
    }
    return true;
}

/* A mapping that grows or moves keeps its site. One of a file has none. */
static bool remap(struct hl_tracked_program *program, const struct hl_log_entry *entry)
{
    struct hl_span_of_memory *old = hl_spans_starting_at(&program->regions, entry->address);
    if (!old || belongs_to_thread(old->holder.site))
        return true;
    struct hl_holder moved = {entry->detail, entry->size, old->holder.site};
    if (moved.size > old->holder.size)
        hl_sites_allocated(&program->sites, moved.site, 0, moved.size - old->holder.size);
    else
        hl_sites_freed(&program->sites, moved.site, 0, old->holder.size - moved.size);
    old->holder.size = 0;
    return hl_spans_add(&program->regions, (struct hl_span_of_memory){moved, entry->stamp});
}

static bool add_thread_local_block(struct hl_stacks *stacks, const struct hl_log_entry *entry)
{
    return stacks->thread_local_blocks.count >= MOST_THREAD_LOCAL_BLOCKS ||
           hl_array_push(
               &stacks->thread_local_blocks,
               (struct hl_thread_local_block){entry->address, entry->size, (int32_t)entry->detail});
}

/* From a thread's handle: the start and the end of the data of all modules. */
static void thread_local_extent(const struct hl_stacks *stacks, int64_t *low, int64_t *high)
{
    *low = *high = 0;
    for (size_t at = 0; at < stacks->thread_local_blocks.count; at++) {
        const struct hl_thread_local_block *block = &stacks->thread_local_blocks.items[at];
        *low = HL_MIN(*low, block->distance);
        *high = HL_MAX(*high, block->distance + (int64_t)block->size);
    }
}

/* The thread-local data may lie within the stack, so it is made the newer. */
static bool add_thread(struct hl_tracked_program *program, const struct hl_log_entry *entry)
{
    int64_t low, high;
    thread_local_extent(program->sites.stacks, &low, &high);
    uint32_t tid = (uint32_t)entry->detail;
    struct hl_holder stack = {entry->address - entry->size, entry->size, HL_SITE_STACK};
    struct hl_holder data = {entry->address + (uint64_t)low, (uint64_t)(high - low),
                             HL_SITE_THREAD_LOCAL};
    return hl_spans_add(&program->regions, (struct hl_span_of_memory){stack, entry->stamp, tid}) &&
           hl_spans_add(&program->regions, (struct hl_span_of_memory){data, entry->stamp + 1, tid});
}

static bool apply(struct hl_tracked_program *program, const struct hl_log_entry *entry)
{
    struct hl_sites *sites = &program->sites;
    switch (entry->kind) {
    case HL_LOG_LARGE:
    case HL_LOG_MAP:
        return add_object(program, entry);
    case HL_LOG_SAMPLE:
        program->unlogged += entry->address;
        hl_sites_sampled(sites, hl_stacks_find(sites->stacks, entry->detail), entry->address,
                         entry->address * entry->size);
        return true;
    case HL_LOG_HIDE:
        return hl_small_blocks_hide(&program->small, entry->address,
                                    HL_MIN(entry->size, LARGEST_HIDDEN));
    case HL_LOG_SKIPS_FREES:
        sites->misses_frees = true;
        return true;
    case HL_LOG_STACK:
        return hl_stacks_define(sites->stacks, entry);
    case HL_LOG_UNMAP:
        return unmap(program, entry->address, entry->size);
    case HL_LOG_REMAP:
        return remap(program, entry);
    case HL_LOG_THREAD_LOCAL:
        return add_thread_local_block(sites->stacks, entry);
    case HL_LOG_THREAD:
        return add_thread(program, entry);
    default:
        return true;
    }
}

void hl_program_apply(struct hl_tracked_program *program, const struct hl_log_entry *entries,
                      size_t count)
{
    const struct hl_log_entry *end = entries + count;
    for (const struct hl_log_entry *entry = entries; entry < end; entry++) {
        if (entry == entries || entry->address - entry[-1].address >= NEAR_BYTES)
            hl_small_blocks_prefetch(&program->small, entry->address);
    }
    bool applied = true;
    for (const struct hl_log_entry *entry = entries; applied && entry < end; entry++) {
        program->sites.store->now = entry->stamp;
        if (entry->kind == HL_LOG_SMALL)
            applied = add_object(program, entry);
        else if (entry->kind == HL_LOG_FREE)
            free_block(program, entry->address);
        else if (entry->size >> SIZE_BITS == 0)
            applied = apply(program, entry);
    }
    program->sites.store->failed |= !applied;
}

static bool hit_span(struct hl_span_of_memory *span, struct hl_holder *holder)
{
    if (span) {
        *holder = span->holder;
        span->holder.hit_before = true;
    }
    return span != NULL;
}

/* Narrows a thread's data to the block of one module, and gives an address in that; or 0. */
static uint64_t find_module(const struct hl_stacks *stacks, uint64_t address,
                            struct hl_holder *holder)
{
    int64_t low, high;
    thread_local_extent(stacks, &low, &high);
    for (size_t at = 0; at < stacks->thread_local_blocks.count; at++) {
        const struct hl_thread_local_block *block = &stacks->thread_local_blocks.items[at];
        uint64_t start = holder->start + (uint64_t)(block->distance - low);
        if (address - start < block->size) {
            holder->start = start;
            holder->size = block->size;
            return block->module;
        }
    }
    return 0;
}

/* The ID of a thread's stack or of its data, or 0. */
static uint32_t thread_site(struct hl_tracked_program *program, uint32_t tid, uint64_t address,
                            uint64_t time, struct hl_holder *holder)
{
    struct hl_heap_store *store = program->sites.store;
    struct hl_site site = {(enum hl_site_kind)holder->site,
                           program->sites.pid,
                           tid,
                           time,
                           1,
                           .frame_count = holder->site == HL_SITE_THREAD_LOCAL};
    if (site.frame_count > 0 &&
        !(site.frames[0] = find_module(program->sites.stacks, address, holder)))
        return 0;
    bool added;
    uint32_t *id = hl_map_insert(&program->thread_sites, (uint64_t[]){tid, site.frames[0]}, &added);
    store->failed |= !id;
    if (!id || !added)
        return id ? *id : 0;
    if (program->is_nested && !(site.tid = hl_outer_tid(site.pid, tid)))
        return 0;
    site.bytes = holder->size;
    hl_heap_write_site(&store->writer, *id = ++store->last_site_id, &site);
    return *id;
}

static void note_hit(struct hl_tracked_program *program, struct hl_holder holder, uint32_t id,
                     uint64_t time)
{
    struct hl_heap_store *store = program->sites.store;
    enum hl_site_kind kind =
        (enum hl_site_kind)program->sites.stacks->nodes.items[holder.site].kind;
    bool added;
    struct hl_heap_object *object =
        hl_map_insert(&program->hits, (uint64_t[]){holder.start, hl_heap_layer_of(kind)}, &added);
    store->failed |= !object;
    if (!object)
        return;
    if (!added && holder.hit_before && object->site == id && object->size == holder.size) {
        object->first_time = HL_MIN(object->first_time, time);
        object->last_time = HL_MAX(object->last_time, time);
        return;
    }
    if (!added)
        hl_heap_write_object(&store->writer, object);
    *object =
        (struct hl_heap_object){program->sites.pid, id, holder.start, holder.size, time, time};
}

void hl_program_hit(struct hl_tracked_program *program, uint64_t address, uint64_t time)
{
    const struct hl_stack_node *nodes = program->sites.stacks->nodes.items;
    struct hl_holder holder;
    bool is_found = hit_span(hl_spans_find(&program->large, address), &holder) ||
                    hl_small_blocks_hit(&program->small, address, &holder);
    struct hl_span_of_memory *region = NULL;
    if (!is_found || nodes[holder.site].kind != HL_SITE_HEAP) {
        /* What the program has mapped itself replaces any heap that once was there. */
        region = hl_spans_find(&program->regions, address);
        if (region && (!is_found || nodes[region->holder.site].kind != HL_SITE_ALLOCATOR))
            is_found = hit_span(region, &holder);
    }
    if (!is_found)
        return;
    uint32_t id = region && belongs_to_thread(holder.site)
                      ? thread_site(program, region->tid, address, time, &holder)
                      : hl_sites_id(&program->sites, holder.site);
    if (id != 0)
        note_hit(program, holder, id, time);
}

void hl_program_flush(struct hl_tracked_program *program)
{
    for (size_t index = 0; index < program->hits.count; index++)
        hl_heap_write_object(&program->sites.store->writer, hl_map_value_at(&program->hits, index));
    hl_map_clear(&program->hits);
    hl_sites_write_hit(&program->sites);
}

void hl_program_finish(struct hl_tracked_program *program)
{
    hl_program_flush(program);
    if (program->was_sampled)
        hl_sites_write_all(&program->sites);
}

void hl_program_free(struct hl_tracked_program *program)
{
    if (!program)
        return;
    hl_sites_free(&program->sites);
    hl_small_blocks_free(&program->small);
    hl_spans_free(&program->large);
    hl_spans_free(&program->regions);
    hl_map_free(&program->hits);
    hl_map_free(&program->thread_sites);
    free(program);
}
