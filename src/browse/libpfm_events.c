#include "browse/libpfm_events.h"

#include "browse/presence.h"
#include "event/libpfm/listing.h"

struct listing {
    struct hl_event_rows *rows;
    const struct hl_unit *unit;
    const char *pmu;
    const char *obstacle;
    struct hl_buffer text;
};

static void enter_unit(struct listing *listing, const struct hl_unit *unit)
{
    const struct hl_event_target *target = unit->targets.items[0];
    struct hl_catalog_pmu known;
    bool has_instances = target->kind != HL_EVENT_CORE && target->model &&
                         hl_model_find_pmu(target->model, hl_span_of(target->name), &known);
    listing->unit = unit;
    hl_buffer_add_text(&listing->text, has_instances ? known.name : target->name);
    listing->pmu = hl_event_rows_keep(listing->rows, &listing->text);
    listing->obstacle = hl_obstacle_on_pmu(listing->rows->query, target->real != NULL,
                                           target->kind == HL_EVENT_UNCORE);
}

static const char *spell_terms(struct listing *listing, const struct hl_imported_encoding *encoding)
{
    struct hl_buffer *text = &listing->text;
    hl_buffer_add_text(text, "config=0x");
    hl_buffer_add_hex(text, encoding->config, 0);
    if (encoding->config1 != 0) {
        hl_buffer_add_text(text, ",config1=0x");
        hl_buffer_add_hex(text, encoding->config1, 0);
    }
    return hl_event_rows_keep(listing->rows, text);
}

static void add_row(void *context, const struct hl_imported_row *found)
{
    struct listing *listing = context;
    struct hl_buffer *text = &listing->text;
    if (found->unit != listing->unit)
        enter_unit(listing, found->unit);
    struct hl_event_row row = {
        .pmu = listing->pmu,
        .topic = "libpfm4",
        .description = found->description,
        .details = found->details,
        .source = "imported",
        .obstacle = listing->obstacle,
        .flags = (found->flags & HL_ROW_PRECISE ? HL_CATALOG_PRECISE : 0) |
                 (found->flags & HL_ROW_DEPRECATED ? HL_CATALOG_DEPRECATED : 0),
    };
    hl_buffer_add_text(text, found->unit->pmu.name);
    hl_buffer_add_text(text, "::");
    size_t prefix_size = text->size;
    hl_buffer_add_text(text, found->name);
    row.libpfm = hl_event_rows_keep(listing->rows, text);
    row.name =
        listing->rows->table->failed || found->needs_prefix ? row.libpfm : row.libpfm + prefix_size;
    row.terms = listing->rows->query->needs_no_terms ? NULL : spell_terms(listing, found->encoding);
    hl_event_rows_add(listing->rows, row);
}

void hl_add_libpfm_events(struct hl_event_rows *rows)
{
    struct listing listing = {rows};
    rows->table->failed |= !hl_walk_imported(rows->query->encoder, add_row, &listing);
    hl_buffer_free(&listing.text);
}
