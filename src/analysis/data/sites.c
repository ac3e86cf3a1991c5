#include "analysis/data/sites.h"

#include <pthread.h>
#include <stdatomic.h>

#include "analysis/data/peaks.h"
#include "base/text.h"

/*
 * A function that makes something for its callers is split by them, unless that would scatter one
 * row: when it has many callers, or makes many small blocks, such as the nodes of a tree.
 */
enum { MOST_CALLERS_APART = 8, FEW_BLOCKS = 64, LARGE_BLOCK = 4096 };

struct place_key {
    uint64_t function, file, name, offset;
};

/* Sites that agree in all of this are one. The names are labels, as words. */
struct site_key {
    uint64_t kind, module;
    struct place_key function, caller;
    uint64_t type, holder;
    uint64_t line, caller_line; /* last, so that the words before them are the key of a rank */
};

enum {
    KEY_WORDS = sizeof(struct site_key) / sizeof(uint64_t),
    RANK_KEY_WORDS = offsetof(struct site_key, line) / sizeof(uint64_t),
};

struct call_stack_site {
    size_t source_site;
    struct hl_site_types types;
};

struct hl_source_sites {
    pthread_mutex_t lock;
    atomic_bool is_ready;
    bool failed;
    struct hl_map by_key;             /* of struct hl_source_site */
    struct call_stack_site *by_stack; /* one for each of the heap's sites */
};

struct hl_source_sites *hl_source_sites_new(void)
{
    struct hl_source_sites *sites = calloc(1, sizeof(*sites));
    if (sites) {
        pthread_mutex_init(&sites->lock, NULL);
        sites->by_key = hl_map_make(KEY_WORDS, sizeof(struct hl_source_site));
    }
    return sites;
}

void hl_source_sites_free(struct hl_source_sites *sites)
{
    if (!sites)
        return;
    pthread_mutex_destroy(&sites->lock);
    hl_map_free(&sites->by_key);
    free(sites->by_stack);
    free(sites);
}

/* The stacks that agree in their inner view. */
struct family {
    uint64_t count, bytes;
    size_t callers;
    uint64_t outer_holder; /* a label, while all the callers agree on one */
};

struct grouping {
    const struct hl_session *session;
    struct hl_source_sites *sites;
    struct hl_map families; /* by inner key */
    struct hl_map callers;  /* a set of outer keys */
    struct hl_peaks peaks;
};

static uint64_t name_word(const struct grouping *grouping, const char *name)
{
    const char *label = name ? hl_labels_add(grouping->session->labels, name) : NULL;
    grouping->sites->failed |= name && !label;
    return (uintptr_t)label;
}

static struct place_key place_key_of(const struct grouping *grouping,
                                     const struct hl_code_place *place)
{
    const char *file = place->frame.where.file;
    return (struct place_key){name_word(grouping, place->frame.function),
                              name_word(grouping, file ? hl_base_name(file) : NULL),
                              name_word(grouping, place->name), place->offset};
}

static struct site_key key_of(const struct grouping *grouping, const struct hl_source_site *site)
{
    /* One line may allocate several types. A holder tells them apart already. */
    const struct hl_type *type = site->holder ? site->container : site->type;
    return (struct site_key){
        .kind = site->kind,
        .module = (uintptr_t)site->module,
        .function = place_key_of(grouping, &site->function),
        .caller = place_key_of(grouping, &site->caller),
        .type = name_word(grouping, type ? type->name : NULL),
        .holder = name_word(grouping, site->holder),
        .line = site->function.frame.where.line,
        .caller_line = site->caller.frame.where.line,
    };
}

static struct family *family_of(struct grouping *grouping, const struct hl_stack_reading *reading)
{
    struct site_key key = key_of(grouping, &reading->inner.site);
    return hl_map_insert(&grouping->families, &key.kind, NULL);
}

static bool join_family(struct grouping *grouping, const struct hl_site *recorded,
                        const struct hl_stack_reading *reading)
{
    struct site_key outer = key_of(grouping, &reading->outer.site);
    struct family *family = family_of(grouping, reading);
    bool is_new;
    if (!family || !hl_map_insert(&grouping->callers, &outer.kind, &is_new))
        return false;
    family->outer_holder =
        family->callers == 0 || family->outer_holder == outer.holder ? outer.holder : 0;
    family->callers += is_new;
    family->count += recorded->count;
    family->bytes += recorded->bytes;
    return true;
}

static struct hl_site_reading choose_view(const struct family *family,
                                          const struct hl_stack_reading *reading)
{
    struct hl_site_reading chosen = reading->inner;
    if (family->callers > MOST_CALLERS_APART || (family->count > FEW_BLOCKS * family->callers &&
                                                 family->bytes / family->count < LARGE_BLOCK))
        return chosen;
    if (family->callers > 1 && !family->outer_holder)
        return reading->outer;
    /* There is nothing to tell apart, but the caller's name is the more specific. */
    chosen.site.holder = reading->outer.site.holder;
    chosen.site.container = reading->outer.site.container;
    return chosen;
}

static bool add_stack(struct grouping *grouping, size_t index,
                      const struct hl_stack_reading *reading)
{
    struct hl_source_sites *sites = grouping->sites;
    const struct hl_site *recorded = &grouping->session->heap.sites.items[index];
    const struct family *family = family_of(grouping, reading);
    if (!family)
        return false;
    struct hl_site_reading chosen = choose_view(family, reading);
    struct site_key key = key_of(grouping, &chosen.site);
    bool is_new;
    struct hl_source_site *site = hl_map_insert(&sites->by_key, &key.kind, &is_new);
    if (!site)
        return false;
    if (is_new)
        *site = chosen.site;
    site->type = site->type ? site->type : chosen.site.type;
    site->is_array |= chosen.site.is_array;
    site->count += recorded->count;
    site->bytes += recorded->bytes;
    site->freed += recorded->freed;
    if (recorded->is_estimated || recorded->is_peak_estimated)
        site->accuracy = HL_SIZE_ESTIMATED;
    sites->by_stack[index] =
        (struct call_stack_site){hl_map_index_of(&sites->by_key, site), reading->types};
    return hl_peaks_add(&grouping->peaks, sites->by_stack[index].source_site, recorded,
                        chosen.last_frame);
}

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const struct hl_source_site *left = *(struct hl_source_site *const *)left_pointer;
    const struct hl_source_site *right = *(struct hl_source_site *const *)right_pointer;
    int order = HL_COMPARE(left->function.frame.where.line, right->function.frame.where.line);
    if (order == 0)
        order = HL_COMPARE(left->caller.frame.where.line, right->caller.frame.where.line);
    return order != 0 ? order : HL_COMPARE(left, right);
}

static bool rank_sites(const struct hl_map *sites)
{
    HL_ARRAY(struct hl_source_site *) by_line = {0};
    struct hl_map ranks = hl_map_make(RANK_KEY_WORDS, sizeof(unsigned));
    bool done = true;
    for (size_t at = 0; done && at < sites->count; at++)
        done = hl_array_push(&by_line, hl_map_value_at(sites, at));
    hl_array_sort(&by_line, compare_lines);
    for (size_t at = 0; done && at < by_line.count; at++) {
        struct hl_source_site *site = by_line.items[at];
        unsigned *rank =
            hl_map_insert(&ranks, hl_map_key_at(sites, hl_map_index_of(sites, site)), NULL);
        done = rank != NULL;
        if (done)
            site->rank = ++*rank;
    }
    hl_array_free(&by_line);
    hl_map_free(&ranks);
    return done;
}

static bool group_stacks(const struct hl_session *session, const struct hl_stack_reading *readings)
{
    struct grouping grouping = {session, session->source_sites,
                                hl_map_make(KEY_WORDS, sizeof(struct family)),
                                hl_map_make(KEY_WORDS, 0), hl_peaks_make()};
    bool done = true;
    for (size_t at = 0; done && at < session->heap.sites.count; at++)
        done = join_family(&grouping, &session->heap.sites.items[at], &readings[at]);
    for (size_t at = 0; done && at < session->heap.sites.count; at++)
        done = add_stack(&grouping, at, &readings[at]);
    done = done && hl_peaks_settle(&grouping.peaks, &grouping.sites->by_key);
    hl_map_free(&grouping.families);
    hl_map_free(&grouping.callers);
    hl_peaks_free(&grouping.peaks);
    return done;
}

static void rule_out_arrays(const struct hl_heap *heap, struct hl_stack_reading *readings)
{
    const struct hl_heap_object *block;
    for (size_t at = 0; (block = hl_heap_object_at(heap, at)); at++) {
        struct hl_stack_reading *reading = &readings[block->site];
        if (hl_site_types_rule_out_array(&reading->types, block->size))
            reading->inner.site.is_array = reading->outer.site.is_array = false;
    }
}

static bool find_all(const struct hl_session *session)
{
    struct hl_source_sites *sites = session->source_sites;
    size_t count = session->heap.sites.count;
    struct hl_site_reader *reader = hl_site_reader_new();
    struct hl_stack_reading *readings = calloc(count + 1, sizeof(*readings));
    sites->by_stack = calloc(count + 1, sizeof(*sites->by_stack));
    bool done = reader && readings && sites->by_stack;
    for (size_t at = 0; done && at < count; at++)
        done = hl_read_site(session, reader, &session->heap.sites.items[at], &readings[at]);
    hl_site_reader_free(reader);
    if (done)
        rule_out_arrays(&session->heap, readings);
    done = done && group_stacks(session, readings) && rank_sites(&sites->by_key);
    free(readings);
    return done;
}

const struct hl_source_site *hl_source_site(const struct hl_session *session, uint32_t site)
{
    struct hl_source_sites *sites = session->source_sites;
    if (!atomic_load(&sites->is_ready)) {
        pthread_mutex_lock(&sites->lock);
        if (!atomic_load(&sites->is_ready) && !find_all(session))
            sites->failed = true;
        atomic_store(&sites->is_ready, true);
        pthread_mutex_unlock(&sites->lock);
    }
    return sites->failed ? NULL
                         : hl_map_value_at(&sites->by_key, sites->by_stack[site].source_site);
}

struct hl_site_type hl_site_type(const struct hl_session *session, uint32_t site, uint64_t size)
{
    return hl_site_type_for(&session->source_sites->by_stack[site].types, size);
}
