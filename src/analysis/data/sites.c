#include "analysis/data/sites.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/text.h"

/* Sites that agree in all of this are one. The names are labels, as words. */
struct site_key {
    uint64_t kind, type, function, file, code_name, code_offset, module;
    uint64_t line; /* last, so that the words before it are the key of a rank */
};

enum { KEY_WORDS = sizeof(struct site_key) / sizeof(uint64_t) };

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

struct stack {
    struct hl_return_address frames[HL_SITE_MOST_FRAMES];
    const struct hl_mapping *mappings[HL_SITE_MOST_FRAMES];
};

static void locate_frames(const struct hl_session *session, const struct hl_site *site,
                          struct stack *stack)
{
    uint32_t moment =
        hl_history_moment(session->history, (struct hl_instant){site->time, UINT64_MAX}).moment;
    const struct hl_space *space =
        hl_history_thread(session->history, site->pid, site->pid, moment).space;
    for (size_t at = 0; at < site->frame_count; at++) {
        const struct hl_mapping *mapping = stack->mappings[at] =
            hl_space_find(space, site->frames[at], moment).mapping;
        struct hl_return_address *frame = &stack->frames[at];
        frame->object = mapping ? hl_session_object(session, mapping->backing) : NULL;
        if (frame->object &&
            !hl_object_address(frame->object, hl_mapping_position(mapping, site->frames[at]),
                               &frame->address))
            frame->object = NULL;
    }
}

static void name_code_without_line(struct hl_source_site *source, const struct hl_site *site,
                                   const struct stack *stack, size_t at)
{
    const struct hl_return_address *frame = &stack->frames[at];
    const struct hl_symbol *symbol =
        frame->object ? hl_object_symbol(frame->object, frame->address - 1) : NULL;
    if (source->frame.function && symbol) {
        source->code_name = source->frame.function;
        source->code_offset = frame->address - symbol->address;
    } else if (stack->mappings[at]) {
        source->code_name = stack->mappings[at]->backing->name;
        source->code_offset = hl_mapping_position(stack->mappings[at], site->frames[at]);
    }
}

static const struct hl_type *usual_type(const struct hl_site *site,
                                        const struct hl_site_types *types)
{
    if (site->count == 0)
        return NULL;
    uint64_t size = site->bytes % site->count == 0 ? site->bytes / site->count : site->bytes;
    return hl_site_type_for(types, size).type;
}

static struct hl_source_site find_in_source(const struct hl_session *session,
                                            const struct hl_site *site, struct hl_site_types *types)
{
    struct stack stack = {0};
    struct hl_source_site source = {site->kind};
    locate_frames(session, site, &stack);
    if (site->kind == HL_SITE_THREAD_LOCAL) {
        source.module = stack.frames[0].object;
        source.code_name = stack.mappings[0] ? stack.mappings[0]->backing->name : NULL;
    } else if (site->frame_count > 0) {
        struct hl_allocation_site found = hl_allocation_site_of(stack.frames, site->frame_count);
        *types = found.types;
        source.frame = found.place;
        source.type = usual_type(site, types);
        if (!source.frame.where.file)
            name_code_without_line(&source, site, &stack, found.frame);
    }
    return source;
}

static uint64_t name_word(const struct hl_session *session, const char *name)
{
    const char *label = name ? hl_labels_add(session->labels, name) : NULL;
    session->source_sites->failed |= name && !label;
    return (uintptr_t)label;
}

static struct site_key key_of(const struct hl_session *session, const struct hl_source_site *site)
{
    const char *file = site->frame.where.file;
    return (struct site_key){
        .kind = site->kind,
        /* One line may allocate several types, as for a vector of pointers and their targets. */
        .type = name_word(session, site->type ? site->type->name : NULL),
        .function = name_word(session, site->frame.function),
        .file = name_word(session, file ? hl_base_name(file) : NULL),
        .code_name = name_word(session, site->code_name),
        .code_offset = site->code_offset,
        .module = (uintptr_t)site->module,
        .line = site->frame.where.line,
    };
}

static bool add_site(const struct hl_session *session, size_t index)
{
    struct hl_source_sites *sites = session->source_sites;
    const struct hl_site *site = &session->heap.sites.items[index];
    struct hl_source_site found = find_in_source(session, site, &sites->by_stack[index].types);
    struct site_key key = key_of(session, &found);
    bool is_new;
    struct hl_source_site *source = hl_map_insert(&sites->by_key, &key.kind, &is_new);
    if (!source)
        return false;
    if (is_new)
        *source = found;
    source->count += site->count;
    source->bytes += site->bytes;
    sites->by_stack[index].source_site = hl_map_index_of(&sites->by_key, source);
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    return HL_COMPARE((*(struct hl_source_site *const *)left)->frame.where.line,
                      (*(struct hl_source_site *const *)right)->frame.where.line);
}

static bool rank_sites(const struct hl_map *sites)
{
    HL_ARRAY(struct hl_source_site *) by_line = {0};
    struct hl_map ranks = hl_map_make(KEY_WORDS - 1, sizeof(unsigned));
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

static bool find_all(const struct hl_session *session)
{
    struct hl_source_sites *sites = session->source_sites;
    sites->by_stack = calloc(session->heap.sites.count + 1, sizeof(*sites->by_stack));
    bool done = sites->by_stack != NULL;
    for (size_t at = 0; done && at < session->heap.sites.count; at++)
        done = add_site(session, at);
    return done && rank_sites(&sites->by_key);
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
