#include "import/libpfm/import.h"

#include "catalog/libpfm_records.h"
#include "catalog/store.h"
#include "import/libpfm/pmus.h"

#define LICENCE "that of its source; libpfm4's is MIT"

static const struct hl_column columns[] = {
    {"architecture", "Architecture"},
    {"pmus", "PMUs"},
    {"events", "Events"},
    {"broken", "Left out"},
};

static bool build_index(struct hl_sections *sections)
{
    struct hl_range pmus = {0, hl_sections_count(sections, HL_SECTION_LIBPFM_PMUS)};
    uint32_t event_count = hl_sections_count(sections, HL_SECTION_LIBPFM_EVENTS);
    if (!hl_sections_make_slots(sections, HL_SECTION_LIBPFM_SLOTS,
                                (size_t)pmus.count + event_count +
                                    hl_sections_count(sections, HL_SECTION_LIBPFM_MASKS)))
        return false;
    hl_sections_index(sections, HL_SECTION_LIBPFM_PMUS, 0, pmus);
    for (uint32_t i = 0; i < pmus.count; i++) {
        const struct hl_libpfm_pmu_record *all =
            hl_sections_at(sections, HL_SECTION_LIBPFM_PMUS, 0);
        struct hl_range events = all[i].events;
        bool is_shared = false;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            is_shared |= all[earlier].events.first == events.first && all[earlier].events.count > 0;
        if (!is_shared)
            hl_sections_index(sections, HL_SECTION_LIBPFM_EVENTS, events.first, events);
    }
    for (uint32_t i = 0; i < event_count; i++) {
        const struct hl_libpfm_event_record *event =
            hl_sections_at(sections, HL_SECTION_LIBPFM_EVENTS, i);
        hl_sections_index(sections, HL_SECTION_LIBPFM_MASKS, event->masks.first, event->masks);
    }
    return true;
}

static bool store(struct hl_libpfm_release *release, const char *origin, const char *destination,
                  struct hl_error *error)
{
    struct hl_sections *sections = &release->sections;
    struct hl_libpfm_origin_record record = {HL_LIBPFM_TABLES_VERSION};
    record.source = hl_sections_text(sections, origin);
    record.licence = hl_sections_text(sections, LICENCE);
    record.number_limit = release->number_limit;
    hl_sections_add(sections, HL_SECTION_LIBPFM_ORIGIN, &record);
    if (sections->failed || !build_index(sections))
        return hl_fail_memory(error);

    struct hl_catalog_image image;
    hl_sections_seal(sections, &image);
    image.sections[HL_SECTION_LIBPFM_STRINGS] = image.sections[HL_SECTION_STRINGS];
    image.sections[HL_SECTION_STRINGS].count = 0;
    return hl_catalog_store(&image, destination, error);
}

static bool import(const struct hl_libpfm_sources *sources, const char *origin,
                   const char *destination, struct hl_table *table, struct hl_error *error)
{
    struct hl_libpfm_release release = {0};
    struct hl_libpfm_counts total = {0};
    bool done = hl_read_libpfm_release(&release, sources, &table->warnings, error);
    if (!done)
        hl_error_prefix(error, "%s", origin);
    for (size_t i = 0; done && i < HL_COUNT(release.counts); i++) {
        const struct hl_libpfm_counts *counts = &release.counts[i];
        hl_table_add(table, hl_text(counts->architecture), hl_unsigned(counts->pmus),
                     hl_unsigned(counts->events), hl_unsigned(counts->broken));
        total.pmus += counts->pmus;
        total.events += counts->events;
    }
    if (done && total.events == 0) {
        done = hl_fail(error, HL_ERROR_INPUT, "%s holds no usable event, so %s is unchanged",
                       origin, destination);
        if (hl_warnings_count(&table->warnings) > 0)
            hl_error_append(error, " (%s)", hl_warnings_at(&table->warnings, 0));
    }
    done = done && store(&release, origin, destination, error);
    hl_sections_free(&release.sections);

    hl_table_add_fact(table, (struct hl_column){"catalog", "Catalog"}, hl_text(destination));
    hl_table_add_fact(table, (struct hl_column){"source", "Source"}, hl_text(origin));
    hl_table_add_fact(table, (struct hl_column){"licence", "Licence"}, hl_text(LICENCE));
    hl_table_add_fact(table, (struct hl_column){"pmus", "PMUs"}, hl_unsigned(total.pmus));
    hl_table_add_fact(table, (struct hl_column){"events", "Events"}, hl_unsigned(total.events));
    return done;
}

struct hl_table *hl_libpfm_import(const struct hl_libpfm_sources *sources, const char *origin,
                                  const char *destination, struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (table && !import(sources, origin, destination, table, error)) {
        hl_table_free(table);
        return NULL;
    }
    return hl_table_finish(table, error);
}
