#include "analysis/page/heat.h"

#include "analysis/collect/tally.h"
#include "analysis/data/identify.h"
#include "analysis/page/parts.h"
#include "analysis/scan/time_span.h"

enum { BANDS = 48, INTERVALS = 80, PAGE_BITS = 12 };
/* So many samples, chosen by a hash, are enough to name the bands. */
enum { NAMING_SAMPLES = 200000 };

/* The words of a row of each tally. Neither starts with 0. */
enum { PAGE, PAGE_WORDS };
enum { OBJECT, BAND, SAMPLES, OBJECT_WORDS };

/* One worker's, and after merging everyone's. */
struct sums {
    struct hl_tally pages;
    struct hl_tally objects;
    uint64_t cells[HL_PAGE_MAPPED_EVENTS][BANDS][INTERVALS];
};

struct hl_heat {
    struct hl_collector collector;
    const struct hl_time_span *span;
    uint64_t starts[BANDS], last_pages[BANDS];
    size_t band_count; /* 0 in the first pass */
    uint64_t largest_chosen_hash;
    struct sums sums;
};

static void init_sums(struct sums *sums)
{
    sums->pages = (struct hl_tally){PAGE_WORDS, PAGE_WORDS};
    sums->objects = (struct hl_tally){SAMPLES, OBJECT_WORDS};
}

static bool start(const struct hl_collector *collector, void *state)
{
    (void)collector;
    init_sums(state);
    return true;
}

static bool add_pages(struct sums *sums, const struct hl_batch *batch)
{
    uint64_t pages[HL_BATCH_SIZE];
    size_t count = 0;
    for (size_t at = 0; at < batch->count; at++) {
        pages[count] = batch->accesses[at].address >> PAGE_BITS << PAGE_BITS;
        count += pages[count] != 0;
    }
    return hl_tally_add(&sums->pages, pages, count);
}

static bool count_object(struct sums *sums, struct hl_resolver *resolver, struct hl_access access,
                         size_t band)
{
    hl_identify_alone(resolver, &access);
    const uint64_t row[OBJECT_WORDS] = {(uintptr_t)access.identity.object, band, 1};
    return hl_tally_add(&sums->objects, row, 1);
}

/* Binary searches that go in step, so that none waits for its own last comparison. */
static void find_bands(const struct hl_heat *heat, const struct hl_batch *batch,
                       size_t *restrict bands)
{
    memset(bands, 0, batch->count * sizeof(*bands));
    for (size_t left = BANDS; left > 1; left -= left / 2) {
        for (size_t at = 0; at < batch->count; at++)
            bands[at] +=
                left / 2 * (heat->starts[bands[at] + left / 2] <= batch->accesses[at].address);
    }
}

static bool add_cells(const struct hl_heat *heat, struct sums *sums, const struct hl_batch *batch)
{
    struct hl_number_range times = heat->span->times;
    double intervals_per_time = INTERVALS / ((double)(times.last - times.first) + 1);
    size_t bands[HL_BATCH_SIZE];
    find_bands(heat, batch, bands);
    for (size_t at = 0; at < batch->count; at++) {
        const struct hl_access *access = &batch->accesses[at];
        if (access->address < heat->starts[0] || access->time == HL_NO_TIME ||
            access->event >= HL_PAGE_MAPPED_EVENTS)
            continue;
        size_t band = HL_MIN(bands[at], heat->band_count - 1);
        size_t interval = (size_t)((double)(access->time - times.first) * intervals_per_time);
        sums->cells[access->event][band][HL_MIN(interval, INTERVALS - 1U)] += access->weight;
        if (hl_hash_mix(access->time, access->address) <= heat->largest_chosen_hash &&
            !count_object(sums, batch->resolver, *access, band))
            return false;
    }
    return true;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    const struct hl_heat *heat = (const struct hl_heat *)collector;
    return heat->band_count == 0 ? add_pages(state, batch) : add_cells(heat, state, batch);
}

static bool merge(struct hl_collector *collector, void *state)
{
    struct sums *into = &((struct hl_heat *)collector)->sums, *from = state;
    for (size_t event = 0; event < HL_PAGE_MAPPED_EVENTS; event++) {
        for (size_t cell = 0; cell < (size_t)BANDS * INTERVALS; cell++)
            into->cells[event][cell / INTERVALS][cell % INTERVALS] +=
                from->cells[event][cell / INTERVALS][cell % INTERVALS];
    }
    return hl_tally_merge(&into->pages, &from->pages, collector->scan->workers) &&
           hl_tally_merge(&into->objects, &from->objects, collector->scan->workers);
}

static void free_sums(void *state)
{
    struct sums *sums = state;
    hl_tally_free(&sums->pages);
    hl_tally_free(&sums->objects);
}

static int compare_pages(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool choose_bands(struct hl_collector *collector)
{
    struct hl_heat *heat = (struct hl_heat *)collector;
    if (heat->band_count > 0)
        return true;
    HL_ARRAY(uint64_t) pages = {0};
    bool done = true;
    for (struct hl_tally_walk walk = {&heat->sums.pages}; done && hl_tally_next(&walk);)
        done = hl_array_push(&pages, walk.row[PAGE]);
    hl_tally_free(&heat->sums.pages);
    hl_array_sort(&pages, compare_pages);
    for (size_t at = 0, step = (pages.count + BANDS - 1) / BANDS; at < pages.count; at += step) {
        heat->starts[heat->band_count] = pages.items[at];
        heat->last_pages[heat->band_count++] = pages.items[HL_MIN(at + step, pages.count) - 1];
    }
    collector->wants_pass = pages.count > 0;
    for (size_t band = heat->band_count; band < BANDS; band++)
        heat->starts[band] = UINT64_MAX;
    uint64_t samples = 0;
    for (size_t event = 0; event < collector->scan->totals.event_count; event++)
        samples += collector->scan->totals.events[event].with_address;
    heat->largest_chosen_hash = UINT64_MAX / (samples / NAMING_SAMPLES + 1);
    hl_array_free(&pages);
    return done;
}

static void free_heat(struct hl_collector *collector)
{
    free_sums(&((struct hl_heat *)collector)->sums);
}

const struct hl_heat *hl_collect_heat(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_heat),
        .state_size = sizeof(struct sums),
        .start = start,
        .add = add,
        .merge = merge,
        .free_state = free_sums,
        .end_pass = choose_bands,
        .free = free_heat,
    };
    struct hl_heat *heat = hl_scan_add(scan, &ops, 0);
    if (heat) {
        init_sums(&heat->sums);
        heat->span = hl_scan_add(scan, &hl_time_span_ops, 0);
    }
    return heat;
}

/* Each band is named after the object with most samples in it. */
struct hl_table *hl_heat_bands_table(const struct hl_heat *heat)
{
    static const struct hl_column columns[] = {{"start"}, {"end"}, {"data"}};
    struct hl_labeler *labeler = &heat->collector.scan->resolver->labeler;
    uint64_t most[BANDS] = {0};
    const char *names[BANDS] = {0};
    for (struct hl_tally_walk walk = {&heat->sums.objects}; hl_tally_next(&walk);)
        most[walk.row[BAND]] = HL_MAX(most[walk.row[BAND]], walk.row[SAMPLES]);
    for (struct hl_tally_walk walk = {&heat->sums.objects}; hl_tally_next(&walk);) {
        if (walk.row[SAMPLES] < most[walk.row[BAND]])
            continue;
        const char *name = hl_data_label(labeler, hl_pointer_in(walk.row[OBJECT]));
        if (!names[walk.row[BAND]] || strcmp(name, names[walk.row[BAND]]) < 0)
            names[walk.row[BAND]] = name;
    }
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t band = 0; band < heat->band_count; band++)
        hl_table_add(table, hl_hex(heat->starts[band]),
                     hl_hex(heat->last_pages[band] | ((1U << PAGE_BITS) - 1)),
                     hl_text(names[band]));
    struct hl_number_range times = heat->span->times;
    hl_page_add(table, "intervals", hl_unsigned(INTERVALS));
    hl_page_add(table, "seconds", hl_real((double)(times.last - times.first) / 1e9));
    return table;
}

struct hl_table *hl_heat_cells_table(const struct hl_heat *heat, size_t event)
{
    static const struct hl_column columns[] = {{"band"}, {"interval"}, {"percent"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    uint64_t whole = heat->collector.scan->totals.events[event].weight;
    for (size_t band = 0; event < HL_PAGE_MAPPED_EVENTS && band < heat->band_count; band++) {
        for (size_t interval = 0; interval < INTERVALS; interval++) {
            uint64_t weight = heat->sums.cells[event][band][interval];
            if (weight > 0)
                hl_table_add(table, hl_unsigned(band), hl_unsigned(interval),
                             hl_real(hl_percent(weight, whole)));
        }
    }
    return table;
}
