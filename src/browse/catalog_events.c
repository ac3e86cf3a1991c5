#include "browse/catalog_events.h"

/* The rows for a model's built-in and imported events. */
#include "browse/presence.h"
#include "catalog/events.h"
#include "catalog/pmus.h"
#include "event/decode.h"
#include "event/libpfm/compare.h"
#include "event/names.h"

#define LIBPFM_GENERIC_PREFIX "PERF_COUNT_"

/* What is the same for a run of entries on one PMU. */
struct unit {
    const char *table_pmu;
    const char *compat;
    const char *name;
    const char *libpfm_prefix; /* NULL when libpfm4 has no name for it */
    const struct hl_pmu *present;
    bool is_generic;
};

struct walk {
    struct hl_event_rows *rows;
    const struct hl_model *model;
    struct unit unit;
    HL_ARRAY(struct unit) seen;    /* tables go back and forth between a few */
    const char *event_description; /* of the event that the current mask belongs to */
    struct hl_buffer text;
};

static void enter_unit(struct walk *walk, const struct hl_catalog_event *entry)
{
    for (size_t i = 0; i < walk->seen.count; i++) {
        const struct unit *seen = &walk->seen.items[i];
        if (seen->table_pmu == entry->pmu && seen->compat == entry->compat) {
            walk->unit = *seen;
            return;
        }
    }
    struct hl_catalog_pmu pmu;
    bool is_known = hl_model_find_pmu(walk->model, hl_span_of(entry->pmu), &pmu);
    struct unit unit = {
        .table_pmu = entry->pmu,
        .compat = entry->compat,
        .name = *entry->pmu ? entry->pmu
                : is_known  ? pmu.name
                            : "cpu",
        .present = hl_present_pmu(walk->rows->query, entry->pmu, entry->compat),
        .is_generic =
            (is_known && pmu.flags & HL_CATALOG_PMU_GENERIC) || strcmp(entry->pmu, "software") == 0,
    };
    unit.libpfm_prefix = hl_model_libpfm_prefix(walk->model, unit.name);
    walk->unit = unit;
    walk->rows->table->failed |= !hl_array_push(&walk->seen, unit);
}

static const char *spell_terms(struct walk *walk, const struct hl_catalog_event *entry)
{
    for (unsigned i = 0; i < entry->term_count; i++) {
        hl_buffer_add_text(&walk->text, i > 0 ? "," : "");
        hl_buffer_add_text(&walk->text, entry->terms[i].name);
        hl_buffer_add_text(&walk->text, "=0x");
        hl_buffer_add_hex(&walk->text, entry->terms[i].value, 0);
    }
    return hl_event_rows_keep(walk->rows, &walk->text);
}

/* The first dot becomes a colon, and later ones underscores. */
static const char *spell_for_libpfm(struct walk *walk, const char *prefix, const char *name)
{
    hl_spell_for_libpfm(&walk->text, prefix, name);
    return hl_event_rows_keep(walk->rows, &walk->text);
}

/* A generic event's other names follow it in its table, and share its row. */
static void name_generic(struct walk *walk, size_t index, struct hl_event_row *row)
{
    const char *libpfm_name = strcmp(row->pmu, "hw_cache") == 0 ? row->name : NULL;
    struct hl_catalog_event alias;
    while (hl_model_event(walk->model, ++index, &alias) && strcmp(alias.same_as, row->name) == 0) {
        if (hl_starts_with(alias.name, LIBPFM_GENERIC_PREFIX)) {
            libpfm_name = alias.name;
        } else {
            hl_buffer_add_text(&walk->text, walk->text.size > 0 ? " " : "");
            hl_buffer_add_text(&walk->text, alias.name);
        }
    }
    row->aliases = hl_event_rows_keep(walk->rows, &walk->text);
    row->libpfm = libpfm_name ? spell_for_libpfm(walk, "perf", libpfm_name) : NULL;
}

static bool is_listed(const struct walk *walk, const struct hl_catalog_event *entry)
{
    const struct unit *unit = &walk->unit;
    if (entry->flags & HL_CATALOG_KERNEL_ALIAS && unit->present)
        return false; /* sysfs has the real ones */
    if (*entry->compat && !unit->present && !walk->rows->query->pattern)
        return false; /* a device of some other board */
    if (unit->is_generic && !entry->imported)
        return !(entry->flags & HL_CATALOG_ALIAS);
    if (unit->is_generic)
        return !hl_model_hides_event(walk->model, entry, HL_SPELLING_LIBPFM);
    return entry->imported || !hl_model_hides_event(walk->model, entry, HL_SPELLING_VENDOR);
}

static void add_entry(struct walk *walk, size_t index, const struct hl_catalog_event *entry)
{
    struct hl_event_row row = {
        .name = hl_needs_its_pmu(entry) ? "tool/slots/" : entry->name,
        .pmu = walk->unit.name,
        .topic = walk->unit.is_generic ? entry->pmu : entry->topic,
        .terms = walk->rows->query->needs_no_terms ? NULL : spell_terms(walk, entry),
        .description = entry->description,
        .details = *entry->mask && !entry->imported ? walk->event_description : entry->details,
        .source = entry->imported ? "imported" : "built-in",
        .obstacle = hl_obstacle_to_entry(walk->rows->query, entry, walk->unit.present),
        .flags = entry->flags,
        .is_generic = walk->unit.is_generic,
    };
    if (row.is_generic)
        name_generic(walk, index, &row);
    else if (!(entry->flags & HL_CATALOG_KERNEL_ALIAS) && strcmp(entry->pmu, "tool") != 0 &&
             !hl_libpfm_disagrees(walk->rows->query->encoder, entry))
        row.libpfm = spell_for_libpfm(walk, walk->unit.libpfm_prefix, entry->name);
    hl_event_rows_add(walk->rows, row);
}

void hl_add_catalog_events(struct hl_event_rows *rows)
{
    struct walk walk = {.rows = rows, .model = hl_encoder_model(rows->query->encoder)};
    struct hl_catalog_event entry;
    for (size_t index = 0; hl_model_event(walk.model, index, &entry); index++) {
        if (!*entry.mask)
            walk.event_description = entry.description;
        if (entry.flags & HL_CATALOG_NEEDS_MASK)
            continue;
        enter_unit(&walk, &entry);
        if (is_listed(&walk, &entry))
            add_entry(&walk, index, &entry);
    }
    hl_array_free(&walk.seen);
    hl_buffer_free(&walk.text);
}
