#include "catalog/events.h"

#include "catalog/hash.h"
#include "catalog/layers.h"
#include "catalog/pmus.h"
#include "catalog/position.h"

static void read_terms(const struct hl_catalog_image *image, struct hl_range terms,
                       struct hl_catalog_event *event)
{
    unsigned count = 0;
    struct hl_term_record term;
    while (count < HL_CATALOG_MOST_TERMS &&
           hl_image_read_in(image, HL_SECTION_TERMS, terms, count, &term))
        event->terms[count++] =
            (struct hl_catalog_term){hl_image_text(image, term.name), hl_wide_value(term.value)};
    event->term_count = count;
}

/* Member by member, since clearing the unused terms would take longer than all the rest. */
static void expand(struct hl_model_table table, uint32_t index,
                   const struct hl_event_record *record, struct hl_catalog_event *event)
{
    const struct hl_catalog_image *image = table.image;
    event->name = hl_image_text(image, record->name);
    event->mask =
        record->mask_offset ? event->name + strnlen(event->name, record->mask_offset) : "";
    event->pmu = hl_image_text(image, record->pmu);
    event->description = hl_image_text(image, record->description);
    event->details = hl_image_text(image, record->details);
    event->topic = hl_image_text(image, record->topic);
    event->same_as = hl_image_text(image, record->same_as);
    event->unit = hl_image_text(image, record->unit);
    event->compat = hl_image_text(image, record->compat);
    event->errata = hl_image_text(image, record->errata);
    event->imported = image->imported;
    event->flags = record->flags;
    event->modifiers = record->modifiers;
    event->fixed_modifiers = record->fixed_modifiers;
    event->counters = hl_wide_value(record->counters);
    event->extra_register = record->extra_register;
    event->period = hl_wide_value(record->period);
    uint64_t latency_bits = hl_wide_value(record->retirement_latency);
    memcpy(&event->retirement_latency, &latency_bits, sizeof(latency_bits));
    event->mask_count =
        HL_MIN(record->mask_count, image->sections[HL_SECTION_EVENTS].count - index - 1);
    event->place = (struct hl_entry_place){image, table.index, index + 1};
    read_terms(image, record->terms, event);
}

static bool read_event(struct hl_model_table table, uint32_t index, struct hl_catalog_event *event)
{
    struct hl_event_record record;
    if (!hl_image_read(table.image, HL_SECTION_EVENTS, index, &record))
        return false;
    expand(table, index, &record, event);
    return true;
}

static char fold(char character)
{
    return (char)(character == '.' ? '_' : hl_lower(character));
}

/* What follows `part` at the start of `stored`, or NULL. */
static const char *after(const char *stored, struct hl_span part, bool is_mask)
{
    if (part.length == 0 || strncmp(stored, part.text, part.length) == 0)
        return stored + strnlen(stored, part.length); /* the usual case, and several times faster */
    for (size_t i = 0; i < part.length; i++) {
        if (stored[i] == '\0' || (is_mask ? fold(stored[i]) != fold(part.text[i])
                                          : hl_lower(stored[i]) != hl_lower(part.text[i])))
            return NULL;
    }
    return stored + part.length;
}

static bool has_name(const char *stored, struct hl_span name, struct hl_span mask)
{
    stored = after(stored, name, false);
    if (stored && mask.length > 0)
        stored = *stored == '.' ? after(stored + 1, mask, true) : NULL;
    return stored && *stored == '\0';
}

void hl_search_events(struct hl_event_search *search, const struct hl_model *model,
                      struct hl_span name, struct hl_span mask, enum hl_spelling spelling)
{
    const char *dot =
        mask.length == 0 && name.length > 1 ? memchr(name.text, '.', name.length - 1) : NULL;
    if (dot) {
        size_t length = (size_t)(dot - name.text);
        mask = (struct hl_span){dot + 1, name.length - length - 1};
        name.length = length;
    }
    search->model = model;
    search->name = name;
    search->mask = mask;
    search->hash = hl_event_name_hash(name, mask);
    search->spelling = spelling;
    search->step = 0;
    search->probes = 0;
    search->result_count = 0;
}

/*
 * A search visits the imported tables, the built-in ones, and the imported ones again. The first
 * visit is for the vendor's spelling, and passes over events that lack a mask, so that a built-in
 * event with a default mask can stand in.
 */
struct visit {
    struct hl_model_table table;
    bool is_first;
};

static bool current_visit(struct hl_event_search *search, struct visit *visit)
{
    const struct hl_model *model = search->model;
    unsigned first_visits =
        search->spelling == HL_SPELLING_VENDOR ? model->table_count - model->built_in_count : 0;
    visit->is_first = search->step < first_visits;
    unsigned index =
        visit->is_first ? model->built_in_count + search->step : search->step - first_visits;
    bool nothing_was_passed_over = first_visits > 0 && search->mask.length > 0;
    unsigned end = nothing_was_passed_over ? model->built_in_count : model->table_count;
    if (!visit->is_first && index >= end)
        return false;
    visit->table = model->tables[index];
    return true;
}

static bool is_same_pmu(const struct hl_model *model, const char *left, const char *right)
{
    if (*left && *right)
        return left == right || strcmp(left, right) == 0;
    if (*left == *right)
        return true;
    struct hl_catalog_pmu pmu;
    return hl_model_find_pmu(model, hl_span_of(*left ? left : right), &pmu) &&
           pmu.flags & HL_CATALOG_PMU_CORE;
}

static bool claim_pmu(struct hl_event_search *search, const char *pmu)
{
    for (unsigned i = 0; i < search->result_count; i++) {
        if (is_same_pmu(search->model, search->result_pmus[i], pmu))
            return false;
    }
    if (search->result_count == HL_SEARCH_MOST_RESULTS)
        return false;
    search->result_pmus[search->result_count++] = pmu;
    return true;
}

static bool search_table(struct hl_event_search *search, const struct visit *visit,
                         struct hl_catalog_event *event)
{
    const struct hl_catalog_image *image = visit->table.image;
    uint32_t key = hl_slot_key(search->hash, HL_SECTION_EVENTS, visit->table.index);
    uint32_t index;
    struct hl_event_record record;
    while (hl_image_probe(image, key, &search->probes, &index)) {
        if (!hl_image_read(image, HL_SECTION_EVENTS, index, &record) ||
            record.flags & HL_CATALOG_ADDS_MASKS ||
            (visit->is_first && record.flags & HL_CATALOG_NEEDS_MASK) ||
            !has_name(hl_image_text(image, record.name), search->name, search->mask))
            continue;
        /* Entries for different versions of one PMU never hide each other. */
        bool is_new = *hl_image_text(image, record.compat)
                          ? visit->is_first || search->spelling == HL_SPELLING_LIBPFM ||
                                record.flags & HL_CATALOG_NEEDS_MASK
                          : claim_pmu(search, hl_image_text(image, record.pmu));
        if (is_new) {
            expand(visit->table, index, &record, event);
            return true;
        }
    }
    return false;
}

bool hl_search_next_event(struct hl_event_search *search, struct hl_catalog_event *event)
{
    for (struct visit visit; current_visit(search, &visit); search->step++, search->probes = 0) {
        if (visit.table.event_count > 0 && search_table(search, &visit, event))
            return true;
    }
    return false;
}

static struct hl_model_table table_of(const struct hl_catalog_event *event)
{
    return (struct hl_model_table){event->place.image, event->place.table};
}

bool hl_catalog_event_mask(const struct hl_catalog_event *event, size_t index,
                           struct hl_catalog_event *mask)
{
    return index < event->mask_count &&
           read_event(table_of(event), event->place.first_part + (uint32_t)index, mask);
}

bool hl_catalog_event_find_mask(const struct hl_catalog_event *event, struct hl_span name,
                                struct hl_catalog_event *mask)
{
    const struct hl_catalog_image *image = event->place.image;
    struct hl_span event_name = hl_span_of(event->name);
    uint32_t key =
        hl_slot_key(hl_event_name_hash(event_name, name), HL_SECTION_EVENTS, event->place.table);
    uint32_t index;
    struct hl_event_record record;
    for (uint32_t probes = 0; hl_image_probe(image, key, &probes, &index);) {
        if (index - event->place.first_part < event->mask_count &&
            hl_image_read(image, HL_SECTION_EVENTS, index, &record) &&
            has_name(hl_image_text(image, record.name), event_name, name)) {
            expand(table_of(event), index, &record, mask);
            return true;
        }
    }
    return false;
}

bool hl_catalog_event_default_mask(const struct hl_catalog_event *event,
                                   struct hl_catalog_event *mask)
{
    struct hl_range masks = {event->place.first_part, event->mask_count};
    struct hl_event_record record;
    for (uint32_t i = 0; hl_image_read_in(event->place.image, HL_SECTION_EVENTS, masks, i, &record);
         i++) {
        if (record.flags & HL_CATALOG_DEFAULT_MASK)
            return hl_catalog_event_mask(event, i, mask);
    }
    return false;
}

bool hl_model_event(const struct hl_model *model, size_t index, struct hl_catalog_event *event)
{
    struct hl_position position;
    return hl_model_position(model, HL_SECTION_EVENTS, index, &position) &&
           read_event(position.table, position.index, event);
}

bool hl_model_hides_event(const struct hl_model *model, const struct hl_catalog_event *event,
                          enum hl_spelling spelling)
{
    struct hl_event_search search;
    struct hl_catalog_event found;
    hl_search_events(&search, model, hl_span_of(event->name), (struct hl_span){"", 0}, spelling);
    while (hl_search_next_event(&search, &found)) {
        if (found.place.image == event->place.image &&
            found.place.first_part == event->place.first_part)
            return false;
    }
    return true;
}
