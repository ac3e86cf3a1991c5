#include "analysis/layout/subject.h"

#include "symbols/records.h"
#include "symbols/typing/parts.h"

/* Rarer starts are taken for samples that got a wrong address. */
enum { RAREST_START = 50 };

size_t hl_layout_event(const struct hl_record_uses *uses)
{
    const struct hl_scan *scan = uses->collector.scan;
    size_t best = 0;
    uint64_t most = 0;
    for (size_t event = 0; event < scan->totals.event_count; event++) {
        uint64_t samples = 0;
        for (size_t at = 0; scan->totals.events[event].samples > 0 && at < uses->uses.count; at++) {
            const struct hl_record_use *use = hl_map_value_at(&uses->uses, at);
            samples += use->event == event ? use->samples : 0;
        }
        if (scan->session->measures[event].kind == HL_MEASURE_PAGE_FAULTS)
            samples = HL_MIN(samples, 1);
        best = samples > most ? event : best;
        most = HL_MAX(most, samples);
    }
    return best;
}

bool hl_place_within(struct hl_record_place place, const struct hl_type *wanted, uint64_t *offset)
{
    while (!hl_same_type(place.type, wanted)) {
        if (!hl_type_step_in(&place.type, &place.offset))
            return false;
    }
    *offset = place.offset;
    return true;
}

static uint64_t hash_name(uint64_t hash, const char *name)
{
    return hl_hash_mix(hash, name ? hl_hash_bytes(name, strlen(name)) : 0);
}

static uint64_t hash_type(const struct hl_type *type)
{
    uint64_t hash = hash_name(type->size, type->name);
    for (size_t at = 0; at < type->declared_count; at++)
        hash = hash_name(hl_hash_mix(hash, type->declared[at].offset), type->declared[at].name);
    return hash;
}

struct finder {
    struct hl_subjects *subjects;
    const char *name;
    uint32_t line_size;
    struct hl_map by_type, by_hash; /* to a subject's index plus one; 0 for a type that is none */
    bool failed;
};

/* Of records with one hash, and so the same members. */
static int compare_member_types(const struct hl_type *one, const struct hl_type *other)
{
    int order = 0;
    for (size_t at = 0; order == 0 && at < HL_MIN(one->declared_count, other->declared_count); at++)
        order = strcmp(one->declared[at].type->name, other->declared[at].type->name);
    return order;
}

static size_t add_subject(struct finder *finder, const struct hl_type *type)
{
    uint64_t hash = hash_type(type);
    size_t *number = hl_map_insert(&finder->by_hash, &hash, NULL);
    if (number && *number == 0 && hl_array_push(finder->subjects, (struct hl_subject){type, hash}))
        *number = finder->subjects->count;
    finder->failed |= !number || *number == 0;
    if (!number || *number == 0)
        return 0;
    /* Which was met first is chance. */
    struct hl_subject *subject = &finder->subjects->items[*number - 1];
    if (compare_member_types(type, subject->type) < 0)
        subject->type = type;
    return *number;
}

static size_t number_of(struct finder *finder, const struct hl_type *type)
{
    bool is_new;
    size_t *number = hl_map_insert(&finder->by_type, &(uint64_t){(uintptr_t)type}, &is_new);
    finder->failed |= !number;
    if (number && is_new &&
        (!finder->name || hl_type_is_called(type->name, finder->name) ||
         hl_map_find(&finder->by_hash, &(uint64_t){hash_type(type)})))
        *number = add_subject(finder, type);
    return number ? *number : 0;
}

/* Steps from a sampled record in to its bytes. */
struct descent {
    struct hl_record_place place;
    bool stops_at_array; /* whose elements have samples of their own */
    bool has_begun, has_own_type;
};

/* Unasked, a member is drawn if it is the program's part of a library's node, or is large. */
static bool is_worth_drawing(const struct finder *finder, const struct descent *descent)
{
    const struct hl_type *type = descent->place.type;
    return hl_type_has_fields(type) && !type->is_library &&
           (!descent->has_own_type || type->size > finder->line_size);
}

static struct hl_subject *next_subject(struct finder *finder, struct descent *descent)
{
    struct hl_record_place *place = &descent->place;
    for (;;) {
        bool is_whole = !descent->has_begun;
        descent->has_begun = true;
        if (!is_whole && ((descent->stops_at_array && place->type->kind == HL_TYPE_ARRAY) ||
                          !hl_type_step_in(&place->type, &place->offset)))
            return NULL;
        if (place->type->kind != HL_TYPE_RECORD)
            continue;
        size_t number = is_whole || finder->name || is_worth_drawing(finder, descent)
                            ? number_of(finder, place->type)
                            : 0;
        descent->has_own_type |= !place->type->is_library;
        if (number != 0)
            return &finder->subjects->items[number - 1];
    }
}

static void place_uses(struct finder *finder, const struct hl_record_uses *uses, size_t event)
{
    for (size_t at = 0; at < uses->uses.count; at++) {
        const struct hl_record_use *use = hl_map_value_at(&uses->uses, at);
        struct descent descent = {use->place, use->is_container};
        for (struct hl_subject *subject; (subject = next_subject(finder, &descent));) {
            struct hl_placed_use placed = {use, descent.place.offset,
                                           descent.place.type != use->place.type};
            finder->failed |= !hl_array_push(&subject->uses, placed);
            if (use->event != event)
                continue;
            subject->samples += use->samples;
            subject->weight += use->weight;
            subject->own_weight += use->is_container ? 0 : use->weight;
        }
    }
}

static void search_binaries(struct finder *finder, const struct hl_session *session)
{
    struct hl_type_list found = {0};
    size_t count = hl_history_backing_count(session->history);
    for (size_t at = 0; at < count && found.count == 0 && !finder->failed; at++) {
        const struct hl_backing *backing = hl_history_backing(session->history, at);
        struct hl_object *binary = hl_session_object(session, backing);
        if (binary && backing->kind == HL_BACKING_FILE)
            finder->failed = !hl_object_find_records(binary, finder->name, &found);
    }
    for (size_t at = 0; at < found.count; at++)
        add_subject(finder, found.items[at]);
    hl_array_free(&found);
    hl_map_clear(&finder->by_type);
}

/* A field's samples favour the starts that put it on a line of its own, so only presence counts. */
static struct hl_starts summarise_starts(const uint64_t *samples, uint32_t line, uint32_t alignment)
{
    uint64_t most = 0;
    for (uint32_t start = 0; start < line; start++)
        most = HL_MAX(most, samples[start]);
    if (most == 0)
        return (struct hl_starts){0, HL_MIN(alignment & -alignment, line), line};
    uint32_t first = line, differences = line;
    for (uint32_t start = 0; start < line; start++) {
        if (samples[start] * RAREST_START < most)
            continue;
        first = HL_MIN(first, start);
        differences |= start - first;
    }
    uint32_t step = differences & -differences;
    return (struct hl_starts){first % step, step, line, .is_measured = true};
}

static void place_starts(struct finder *finder, const struct hl_record_uses *uses)
{
    uint32_t line = uses->line_size;
    struct hl_subjects *subjects = finder->subjects;
    uint64_t *samples = calloc(subjects->count * line + 1, sizeof(*samples));
    finder->failed |= !samples;
    for (size_t at = 0; !finder->failed && at < uses->starts.count; at++) {
        const struct hl_record_start *start = hl_map_value_at(&uses->starts, at);
        struct descent descent = {start->place, .stops_at_array = start->is_container};
        for (const struct hl_subject *subject; (subject = next_subject(finder, &descent));) {
            uint64_t moved = (start->start + start->place.offset - descent.place.offset) % line;
            samples[(size_t)(subject - subjects->items) * line + moved] += start->samples;
        }
    }
    for (size_t at = 0; !finder->failed && at < subjects->count; at++)
        subjects->items[at].starts =
            summarise_starts(samples + at * line, line, subjects->items[at].type->alignment);
    free(samples);
}

static int compare_subjects(const void *left_pointer, const void *right_pointer)
{
    const struct hl_subject *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->own_weight, left->own_weight);
    order = order != 0 ? order : HL_COMPARE(right->type->size, left->type->size);
    order = order != 0 ? order : strcmp(left->type->name, right->type->name);
    return order != 0 ? order : HL_COMPARE(left->hash, right->hash);
}

bool hl_subjects_find(const struct hl_record_uses *uses, size_t event, const char *name,
                      struct hl_subjects *subjects)
{
    struct finder finder = {subjects, name, uses->line_size, hl_map_make(1, sizeof(size_t)),
                            hl_map_make(1, sizeof(size_t))};
    place_uses(&finder, uses, event);
    if (name && subjects->count == 0 && !finder.failed) {
        search_binaries(&finder, uses->collector.scan->session);
        place_uses(&finder, uses, event);
    }
    if (!finder.failed)
        place_starts(&finder, uses);
    hl_map_free(&finder.by_type);
    hl_map_free(&finder.by_hash);
    hl_array_sort(subjects, compare_subjects);
    return !finder.failed;
}

void hl_subjects_free(struct hl_subjects *subjects)
{
    for (size_t at = 0; at < subjects->count; at++)
        hl_array_free(&subjects->items[at].uses);
    hl_array_free(subjects);
}
