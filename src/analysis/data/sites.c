#include "analysis/data/sites.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "analysis/session.h"
#include "base/text.h"

struct place {
    struct hl_site_name name;
    enum hl_site_kind kind;
    const struct hl_type *type;
};

struct named_site {
    uint32_t place;
    struct hl_site_types types;
};

struct hl_site_names {
    pthread_mutex_t lock;
    atomic_bool is_ready;
    bool failed;
    struct hl_names texts;         /* "load_book at book.c:88", after a digit for the kind */
    HL_ARRAY(struct place) places; /* one for each text */
    struct named_site *sites;
    struct hl_map by_label;
};

struct hl_site_names *hl_site_names_new(struct hl_error *error)
{
    struct hl_site_names *names = calloc(1, sizeof(*names));
    if (!names) {
        hl_error_set_memory(error);
        return NULL;
    }
    pthread_mutex_init(&names->lock, NULL);
    names->by_label = hl_map_make(1, sizeof(uint64_t));
    return names;
}

void hl_site_names_free(struct hl_site_names *names)
{
    if (!names)
        return;
    pthread_mutex_destroy(&names->lock);
    hl_names_free(&names->texts);
    hl_array_free(&names->places);
    hl_map_free(&names->by_label);
    free(names->sites);
    free(names);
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

static void describe_place(struct hl_buffer *out, const struct hl_site *site,
                           const struct stack *stack, const struct hl_allocation_site *found)
{
    const struct hl_source_frame *place = &found->place;
    const struct hl_return_address *frame = &stack->frames[found->frame];
    const struct hl_mapping *mapping = stack->mappings[found->frame];
    const struct hl_symbol *symbol =
        frame->object ? hl_object_symbol(frame->object, frame->address - 1) : NULL;
    if (place->where.file)
        hl_buffer_format(out, "%s at %s:%u", place->function ? place->function : "?",
                         hl_base_name(place->where.file), place->where.line);
    else if (place->function && symbol)
        hl_buffer_format(out, "%s+0x%" PRIx64, place->function, frame->address - symbol->address);
    else if (mapping)
        hl_buffer_format(out, "%s+0x%" PRIx64, mapping->backing->name,
                         hl_mapping_position(mapping, site->frames[found->frame]));
    else
        hl_buffer_add_text(out, "unknown code");
}

static const struct hl_type *usual_type(const struct hl_site *site,
                                        const struct hl_site_types *types)
{
    if (site->count == 0)
        return NULL;
    return hl_site_type_for(types, site->bytes % site->count == 0 ? site->bytes / site->count
                                                                  : site->bytes)
        .type;
}

static uint32_t find_place(const struct hl_session *session, size_t index, struct hl_buffer *text)
{
    const struct hl_site *site = &session->heap.sites.items[index];
    struct hl_site_names *names = session->site_names;
    struct stack stack = {0};
    struct hl_allocation_site found = {0};
    locate_frames(session, site, &stack);
    if (site->frame_count > 0 && site->kind != HL_SITE_THREAD_LOCAL)
        found = hl_allocation_site_of(stack.frames, site->frame_count);

    names->sites[index].types = found.types;
    text->size = 0;
    hl_buffer_add_decimal(text, site->kind, 1);
    if (site->kind == HL_SITE_THREAD_LOCAL)
        hl_buffer_add_text(text,
                           stack.mappings[0] ? stack.mappings[0]->backing->name : "unknown code");
    else
        describe_place(text, site, &stack, &found);
    /* Two modules of one name still have their own variables. */
    if (site->kind == HL_SITE_THREAD_LOCAL) {
        hl_buffer_add_char(text, '\0');
        hl_buffer_add_hex(text, (uintptr_t)stack.frames[0].object, 0);
    }
    /* One line may allocate several types, as for a vector of pointers and what they point to. */
    const struct hl_type *type = usual_type(site, &found.types);
    if (type) {
        hl_buffer_add_char(text, '\0');
        hl_buffer_add_text(text, type->name);
    }
    uint32_t number =
        text->failed ? HL_NO_NAME : hl_names_add(&names->texts, text->data, text->size);
    if (number != names->places.count)
        return number;
    struct place place = {
        {.place = found.place, .module = stack.frames[0].object}, site->kind, type};
    return hl_array_push(&names->places, place) ? number : HL_NO_NAME;
}

struct hl_site_type hl_site_type(const struct hl_session *session, uint32_t site, uint64_t size)
{
    return hl_site_type_for(&session->site_names->sites[site].types, size);
}

static bool label_place(const struct hl_session *session, uint32_t number, struct hl_buffer *text)
{
    struct hl_site_names *names = session->site_names;
    struct place *place = &names->places.items[number];
    const char *where = hl_names_text(&names->texts, number) + 1;
    const struct hl_type *type = place->type;
    text->size = 0;
    if (place->kind == HL_SITE_THREAD_LOCAL)
        hl_buffer_format(text, "[thread-local data of %s]", where);
    else if (place->kind == HL_SITE_MAPPING)
        hl_buffer_format(text, "%s, mapped in %s", type ? type->name : "anonymous memory", where);
    else
        hl_buffer_format(text, "%s, allocated in %s", type ? type->name : "heap", where);

    place->name.label =
        text->failed ? NULL : hl_labels_add(session->labels, hl_buffer_string(text));
    uint64_t *entry =
        place->name.label
            ? hl_map_insert(&names->by_label, &(uint64_t){(uintptr_t)place->name.label}, NULL)
            : NULL;
    if (entry)
        *entry = number;
    return entry != NULL;
}

static size_t length_without_line(const struct hl_site_name *name)
{
    const char *colon = name->place.where.file ? strrchr(name->label, ':') : NULL;
    return colon ? (size_t)(colon - name->label) : strlen(name->label);
}

static int compare_lines(const void *left, const void *right)
{
    const struct hl_site_name *one = *(struct hl_site_name *const *)left,
                              *other = *(struct hl_site_name *const *)right;
    return HL_COMPARE(one->place.where.line, other->place.where.line);
}

static bool add_lasting_labels(const struct hl_session *session, struct hl_buffer *text)
{
    struct hl_site_names *names = session->site_names;
    HL_ARRAY(struct hl_site_name *) by_line = {0};
    struct hl_map ranks = hl_map_make(1, sizeof(uint64_t));
    bool done = true;
    for (size_t at = 0; done && at < names->places.count; at++)
        done = hl_array_push(&by_line, &names->places.items[at].name);
    hl_array_sort(&by_line, compare_lines);
    for (size_t at = 0; done && at < by_line.count; at++) {
        struct hl_site_name *name = by_line.items[at];
        text->size = 0;
        hl_buffer_add(text, name->label, length_without_line(name));
        uint64_t *rank =
            hl_map_insert(&ranks, &(uint64_t){hl_hash_bytes(text->data, text->size)}, NULL);
        if (rank && ++*rank > 1)
            hl_buffer_format(text, " #%" PRIu64, *rank);
        name->lasting_label =
            rank && !text->failed ? hl_labels_add(session->labels, hl_buffer_string(text)) : NULL;
        done = name->lasting_label != NULL;
    }
    hl_array_free(&by_line);
    hl_map_free(&ranks);
    return done;
}

static bool name_all(const struct hl_session *session)
{
    struct hl_site_names *names = session->site_names;
    struct hl_buffer text = {0};
    const struct hl_site *sites = session->heap.sites.items;
    names->sites = calloc(session->heap.sites.count + 1, sizeof(*names->sites));
    bool done = names->sites != NULL;
    for (size_t at = 0; done && at < session->heap.sites.count; at++) {
        uint32_t number = names->sites[at].place = find_place(session, at, &text);
        done = number != HL_NO_NAME;
        if (done) {
            struct place *place = &names->places.items[number];
            place->name.count += sites[at].count;
            place->name.bytes += sites[at].bytes;
        }
    }
    for (uint32_t number = 0; done && number < names->places.count; number++)
        done = label_place(session, number, &text);
    done = done && add_lasting_labels(session, &text);
    hl_buffer_free(&text);
    return done;
}

const struct hl_site_name *hl_site_name(const struct hl_session *session, uint32_t site)
{
    struct hl_site_names *names = session->site_names;
    if (!atomic_load(&names->is_ready)) {
        pthread_mutex_lock(&names->lock);
        if (!atomic_load(&names->is_ready))
            names->failed = !name_all(session);
        atomic_store(&names->is_ready, true);
        pthread_mutex_unlock(&names->lock);
    }
    return names->failed ? NULL : &names->places.items[names->sites[site].place].name;
}

const struct hl_site_name *hl_site_with_label(const struct hl_session *session, const char *label)
{
    const struct hl_site_names *names = session->site_names;
    const uint64_t *number = hl_map_find(&names->by_label, &(uint64_t){(uintptr_t)label});
    return number && names->places.items[*number].kind != HL_SITE_THREAD_LOCAL
               ? &names->places.items[*number].name
               : NULL;
}
