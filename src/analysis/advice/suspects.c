#include "analysis/advice/suspects.h"

#include "analysis/footprint/verdict.h"
#include "analysis/keys/data.h"
#include "analysis/sharing/classes.h"
#include "base/text.h"
#include "code/motion.h"
#include "symbols/code.h"
#include "symbols/fields.h"

enum { LEAST_PERCENT = 1, LEAST_SAMPLES = 10 };

static int compare_suspects(const void *left_pointer, const void *right_pointer)
{
    const struct hl_suspect *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->percent, left->percent);
    return order != 0 ? order : strcmp(left->name, right->name);
}

static bool is_program_data(const struct hl_data_object *object)
{
    return object->kind != HL_DATA_NO_ADDRESS && object->kind != HL_DATA_TRACKER;
}

static void find_size(struct hl_suspect *suspect)
{
    const struct hl_data_object *object = suspect->data->object;
    if (object->kind == HL_DATA_ALLOCATION)
        suspect->bytes = object->site->peak_bytes;
    else if (object->kind == HL_DATA_VARIABLE)
        suspect->bytes = object->symbol->size;
    suspect->is_size_estimated = suspect->bytes == 0 || (object->kind == HL_DATA_ALLOCATION &&
                                                         object->site->accuracy != HL_SIZE_EXACT);
    if (suspect->bytes == 0)
        suspect->bytes = suspect->footprint.bytes;
}

static bool add_suspects(struct hl_suspects *suspects, const struct hl_suspect_sources *sources,
                         size_t event)
{
    const struct hl_grouping *grouping = sources->by_data;
    uint64_t whole = grouping->collector.scan->totals.events[event].weight;
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        struct hl_sums sums = hl_row_sums(grouping, walk.row);
        const struct hl_data_identity *data = hl_key_identity(hl_row_value(grouping, walk.row, 0));
        if (hl_row_event(walk.row) != event || sums.samples < LEAST_SAMPLES ||
            hl_percent(sums.weight, whole) < LEAST_PERCENT || !is_program_data(data->object))
            continue;
        struct hl_suspect suspect = {
            .data = data,
            .name = hl_row_label(grouping, walk.row, 0),
            .percent = hl_percent(sums.weight, whole),
            .in_faults = hl_percent(hl_fault_cost_of(sources->faults, event, data).weight, whole),
            .footprint = hl_footprint_of(sources->footprints, event, data),
        };
        find_size(&suspect);
        if (!hl_array_push(suspects, suspect))
            return false;
    }
    hl_array_sort(suspects, compare_suspects);
    return true;
}

static bool hand_out_accesses(struct hl_suspects *suspects, const struct hl_reservoir *reservoir,
                              size_t event)
{
    for (size_t at = 0; at < reservoir->kept.count; at++) {
        const struct hl_kept_access *access = &reservoir->kept.items[at];
        size_t owner = 0;
        while (owner < suspects->count && suspects->items[owner].data != access->data)
            owner++;
        if (access->event != event || owner == suspects->count)
            continue;
        suspects->items[owner].kept_weight += access->sample.weight;
        if (!hl_array_push(&suspects->items[owner].accesses, access))
            return false;
    }
    return true;
}

/* A line from another core has the level of the cache that passed it on. */
static enum hl_data_cost measured_cost(uint64_t source)
{
    return hl_classes_of(source, true) & HL_CLASSES_SNOOPED
               ? HL_DATA_COST_CONTENDED
               : hl_cost_of_level(hl_source_level(source));
}

static void split_cost(struct hl_suspect *suspect, bool is_measured)
{
    uint64_t weights[HL_DATA_COST_COUNT] = {0};
    for (size_t at = 0; is_measured && at < suspect->accesses.count; at++) {
        const struct hl_kept_access *access = suspect->accesses.items[at];
        weights[measured_cost(access->source)] += access->sample.weight;
    }
    double parts[HL_DATA_COST_COUNT];
    for (enum hl_data_cost cost = 0; cost < HL_DATA_COST_COUNT; cost++)
        parts[cost] =
            is_measured ? hl_kept_percent(suspect, weights[cost])
                        : (suspect->percent - suspect->in_faults) * suspect->footprint.shares[cost];
    suspect->in_memory = parts[HL_DATA_COST_MEMORY];
    suspect->in_l3 = parts[HL_DATA_COST_LAST_CACHE];
    suspect->contended = parts[HL_DATA_COST_CONTENDED];
}

static const char *field_label(struct hl_resolver *resolver, const struct hl_kept_access *access)
{
    if (!access->type || access->offset == HL_NO_OFFSET ||
        !hl_type_has_fields(hl_type_innermost(access->type)))
        return NULL;
    const struct hl_access typed = {
        .identity = {access->data->object, access->type, access->offset, .width = access->width}};
    return hl_access_label(resolver, &hl_field_key, &typed);
}

static struct hl_hot_access describe(struct hl_resolver *resolver,
                                     const struct hl_kept_access *access)
{
    struct hl_hot_access hot = {.field = field_label(resolver, access)};
    struct hl_object *binary = hl_session_object(resolver->session, access->binary);
    if (!binary || !hl_object_address(binary, access->code_position, &hot.address))
        return hot;
    hot.function = hl_object_function_at(binary, hot.address);
    hot.is_column = hl_motion_of(hot.function, hot.address).is_column;
    struct hl_source_frame frame = hl_object_own_frame(binary, hot.address);
    hot.is_in_library = hl_object_is_runtime_library(binary) || hl_is_library(&frame);
    if (frame.where.file && !hot.is_in_library) {
        struct hl_buffer line = {0};
        hl_buffer_format(&line, "%s:%u", hl_base_name(frame.where.file), frame.where.line);
        hot.line = hl_label_take(&resolver->labeler, &line);
    }
    return hot;
}

static bool find_hottest(struct hl_suspect *suspect, struct hl_resolver *resolver)
{
    struct hl_map weights = hl_map_make(2, sizeof(uint64_t));
    const struct hl_kept_access *hottest = NULL;
    uint64_t most = 0;
    bool done = true;
    for (size_t at = 0; done && at < suspect->accesses.count; at++) {
        const struct hl_kept_access *access = suspect->accesses.items[at];
        uint64_t *weight = hl_map_insert(
            &weights, (const uint64_t[]){(uintptr_t)access->binary, access->code_position}, NULL);
        done = weight != NULL;
        if (done && access->binary && (*weight += access->sample.weight) > most) {
            most = *weight;
            hottest = access;
        }
    }
    hl_map_free(&weights);
    if (hottest)
        suspect->hottest = describe(resolver, hottest);
    return done;
}

bool hl_find_suspects(struct hl_suspects *suspects, const struct hl_suspect_sources *sources,
                      size_t event)
{
    const struct hl_scan *scan = sources->by_data->collector.scan;
    bool done = add_suspects(suspects, sources, event) &&
                hand_out_accesses(suspects, &sources->footprints->reservoir, event);
    for (size_t at = 0; done && at < suspects->count; at++) {
        split_cost(&suspects->items[at], scan->session->measures[event].kind != HL_MEASURE_TIME);
        done = find_hottest(&suspects->items[at], scan->resolver);
    }
    return done;
}

void hl_suspects_free(struct hl_suspects *suspects)
{
    for (size_t at = 0; at < suspects->count; at++)
        hl_array_free(&suspects->items[at].accesses);
    hl_array_free(suspects);
}
