/* Address against time. Address space is nearly empty, so bands share out the pages that were hit.
 */
#include "analysis/panels/parts.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/data/datum.h"
#include "analysis/grouping.h"
#include "analysis/key_values.h"

enum { BANDS = 48, STRETCHES = 80, PAGE_BITS = 12, MOST_EVENTS = 8 };

struct heat {
    uint64_t starts[BANDS], last_pages[BANDS];
    size_t band_count;
    struct hl_number_range times;
    struct worker {
        uint64_t cells[MOST_EVENTS][BANDS][STRETCHES];
        struct hl_map names; /* samples, by band and label */
    } * workers;
};

static struct hl_key_value page_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(access->address >> PAGE_BITS << PAGE_BITS);
}

static int compare_pages(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool choose_bands(struct heat *heat, const struct hl_session *session,
                         const struct hl_filter *filter, struct hl_error *error)
{
    static const struct hl_key page = {.form = HL_KEY_NUMBER, .value_of = page_of};
    struct hl_grouping grouping = {{{&page}, 1}, HL_SUM_WEIGHT};
    struct hl_scan_totals totals = {0};
    HL_ARRAY(uint64_t) pages = {0};
    bool done = hl_group_samples(session, filter, &grouping, 1, &totals, error);
    for (struct hl_tally_walk walk = {&grouping.tally}; done && hl_tally_next(&walk);) {
        uint64_t start = hl_row_value(&grouping, walk.row, 0).number;
        done = start == 0 || hl_array_push(&pages, start) || hl_fail_memory(error);
    }
    hl_array_sort(&pages, compare_pages);
    size_t step = (pages.count + BANDS - 1) / BANDS;
    for (size_t at = 0; done && at < pages.count; at++) {
        if (at == 0 || (at >= step * heat->band_count && pages.items[at] != pages.items[at - 1]))
            heat->starts[heat->band_count++] = pages.items[at];
        heat->last_pages[heat->band_count - 1] = pages.items[at];
    }
    hl_array_free(&pages);
    hl_grouping_free(&grouping);
    hl_scan_totals_free(&totals);
    return done;
}

static size_t band_of(const struct heat *heat, uint64_t address)
{
    size_t low = 0;
    for (size_t count = heat->band_count; count > 1; count -= count / 2)
        low += address >= heat->starts[low + count / 2] ? count / 2 : 0;
    return low;
}

static bool visit(void *context, const struct hl_worker *who, const struct hl_access *accesses,
                  size_t count, struct hl_error *error)
{
    const struct heat *heat = context;
    struct worker *worker = &heat->workers[who->number];
    uint64_t stretch_time = (heat->times.last - heat->times.first) / STRETCHES + 1;
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        if (access->address < heat->starts[0] || access->time == HL_NO_TIME ||
            access->event >= MOST_EVENTS)
            continue;
        size_t band = band_of(heat, access->address);
        uint64_t stretch = access->time > heat->times.first
                               ? (access->time - heat->times.first) / stretch_time
                               : 0;
        worker->cells[access->event][band][HL_MIN(stretch, STRETCHES - 1U)] += access->weight;
        uint64_t *samples = hl_map_insert(
            &worker->names, (uint64_t[]){band, (uintptr_t)hl_datum_of(who->resolver, access).name},
            NULL);
        if (!samples)
            return hl_fail_memory(error);
        ++*samples;
    }
    return true;
}

static struct hl_table *describe_bands(const struct heat *heat, unsigned workers)
{
    static const struct hl_column columns[] = {{"start"}, {"end"}, {"data"}};
    struct {
        const char *name;
        uint64_t samples;
    } best[BANDS] = {0};
    struct hl_map *names = &heat->workers[0].names;
    for (unsigned worker = 1; worker < workers; worker++) {
        const struct hl_map *more = &heat->workers[worker].names;
        for (size_t at = 0; at < more->count; at++) {
            uint64_t *samples = hl_map_insert(names, hl_map_key_at(more, at), NULL);
            if (!samples)
                return NULL;
            *samples += *(const uint64_t *)hl_map_value_at(more, at);
        }
    }
    for (size_t at = 0; at < names->count; at++) {
        uint64_t band = hl_map_key_at(names, at)[0],
                 samples = *(const uint64_t *)hl_map_value_at(names, at);
        const char *name = hl_label_at(hl_map_key_at(names, at)[1]);
        if (!best[band].name || samples > best[band].samples ||
            (samples == best[band].samples && strcmp(name, best[band].name) < 0)) {
            best[band].name = name;
            best[band].samples = samples;
        }
    }
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t band = 0; band < heat->band_count; band++)
        hl_table_add(table, hl_hex(heat->starts[band]),
                     hl_hex(heat->last_pages[band] | ((1U << PAGE_BITS) - 1)),
                     hl_text(best[band].name));
    return table;
}

static void add_cells(struct hl_table *table, const struct heat *heat,
                      const struct hl_session *session, size_t event)
{
    static const struct hl_column columns[] = {{"band"}, {"stretch"}, {"weight"}};
    struct hl_table *cells = hl_table_new(columns, HL_COUNT(columns));
    for (size_t cell = 0; cell < heat->band_count * STRETCHES; cell++) {
        uint64_t weight = 0;
        for (unsigned worker = 0; worker < session->workers; worker++)
            weight += heat->workers[worker].cells[event][cell / STRETCHES][cell % STRETCHES];
        if (weight > 0)
            hl_table_add(cells, hl_unsigned(cell / STRETCHES), hl_unsigned(cell % STRETCHES),
                         hl_unsigned(weight));
    }
    hl_table_add(table, hl_text(hl_session_event_name(session, event)), hl_detail(cells));
}

struct hl_table *hl_heat_panel(const struct hl_session *session, const struct hl_filter *filter,
                               struct hl_error *error)
{
    static const struct hl_column columns[] = {{"event"}, {"cells"}};
    struct heat heat = {.workers = calloc(session->workers, sizeof(*heat.workers))};
    for (unsigned worker = 0; heat.workers && worker < session->workers; worker++)
        heat.workers[worker].names = hl_map_make(2, sizeof(uint64_t));
    bool done =
        (heat.workers || hl_fail_memory(error)) && hl_session_times(session, &heat.times, error) &&
        choose_bands(&heat, session, filter, error) &&
        (heat.band_count == 0 ||
         hl_scan(session, filter, &(struct hl_visitor){HL_NEED_DATUM, &heat, visit}, NULL, error));
    struct hl_table *table = done ? hl_table_new(columns, HL_COUNT(columns)) : NULL;
    if (done) {
        for (size_t event = 0; event < HL_MIN(hl_session_event_count(session), MOST_EVENTS);
             event++)
            add_cells(table, &heat, session, event);
        hl_table_add_fact(table, (struct hl_column){"bands"},
                          hl_detail(describe_bands(&heat, session->workers)));
        hl_table_add_fact(table, (struct hl_column){"stretches"}, hl_unsigned(STRETCHES));
        hl_table_add_fact(table, (struct hl_column){"seconds"},
                          hl_real((double)(heat.times.last - heat.times.first) / 1e9));
        table = hl_table_finish(table, error);
    }
    for (unsigned worker = 0; heat.workers && worker < session->workers; worker++)
        hl_map_free(&heat.workers[worker].names);
    free(heat.workers);
    return table;
}
