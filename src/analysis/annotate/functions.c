#include "analysis/annotate/functions.h"

#include <inttypes.h>

#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "symbols/code.h"

enum { INSTRUCTION, FIELD, DATA, LEVEL };

static struct hl_key_value instruction_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    (void)resolver;
    const struct hl_mapping *mapping = access->code.mapping;
    return (struct hl_key_value){mapping ? (uintptr_t)mapping->backing : 0,
                                 mapping ? hl_access_code_position(access) : 0};
}

HL_DEFINE_FILLER(fill_instruction, instruction_of, true)

const struct hl_key hl_sampled_instruction_key = {.form = HL_KEY_OWNED_ADDRESS,
                                                  .needs = HL_NEED_CODE,
                                                  .value_of = instruction_of,
                                                  .fill = fill_instruction};

static void describe_unnamed(struct hl_buffer *out, const void *dso, uint64_t start)
{
    hl_buffer_format(out, "%s+0x%" PRIx64, (const char *)dso, start);
}

/* Turns `address` from a position in the backing into the binary's own address, if it can. */
static struct hl_sampled_function function_at(struct hl_resolver *resolver,
                                              const struct hl_backing *backing, uint64_t *address)
{
    const struct hl_session *session = resolver->session;
    struct hl_place place = hl_resolve_position(resolver, backing, *address);
    struct hl_sampled_function function = {
        .name = place.name ? place.name : session->no_symbol_label,
        .dso = session->backing_labels[backing->index],
    };
    struct hl_object *binary = hl_session_object(session, backing);
    uint64_t converted;
    if (!binary || !hl_object_address(binary, *address, &converted))
        return function;
    *address = converted;
    function.binary = binary;
    function.symbol = place.symbol;
    const struct hl_code_range *unnamed =
        place.name ? NULL : hl_object_function_range(binary, *address);
    if (place.symbol)
        function.range = (struct hl_code_range){place.symbol->address, place.symbol->size};
    if (unnamed) {
        function.range = *unnamed;
        function.name =
            hl_label(&resolver->labeler, describe_unnamed, function.dso, unnamed->start);
    }
    return function;
}

static bool add_row(struct hl_sampled_functions *functions, struct hl_map *numbers,
                    const struct hl_grouping *grouping, const uint64_t *row)
{
    struct hl_key_value instruction = hl_row_value(grouping, row, INSTRUCTION);
    if (!instruction.name)
        return true;
    struct hl_sampled_function found = function_at(
        functions->collector.scan->resolver, hl_pointer_in(instruction.name), &instruction.number);
    found.event = hl_row_event(row);
    const uint64_t key[] = {found.event, (uintptr_t)found.dso, (uintptr_t)found.binary,
                            (uintptr_t)found.name, found.range.start};
    bool is_new;
    size_t *number = hl_map_insert(numbers, key, &is_new);
    if (!number || (is_new && !hl_array_push(&functions->list, found)))
        return false;
    if (is_new)
        *number = functions->list.count - 1;

    struct hl_sums sums = hl_row_sums(grouping, row);
    struct hl_instruction_samples added = {*number,     instruction.number, .samples = sums.samples,
                                           sums.weight, sums.timed,         sums.latency};
    if (grouping != functions->totals) {
        added.field = hl_key_identity(hl_row_value(grouping, row, FIELD));
        added.data = hl_key_identity(hl_row_value(grouping, row, DATA));
        added.level = hl_row_label(grouping, row, LEVEL);
    }
    struct hl_sampled_function *function = &functions->list.items[*number];
    if (hl_row_adds_up(functions, &added)) {
        function->samples += sums.samples;
        function->weight += sums.weight;
    }
    function->row_count++;
    return hl_array_push(&functions->rows, added);
}

static bool take_rows(struct hl_sampled_functions *functions, struct hl_map *numbers,
                      struct hl_grouping *grouping)
{
    bool done = hl_array_reserve(&functions->rows, hl_tally_count(&grouping->tally));
    for (struct hl_tally_walk walk = {&grouping->tally}; done && hl_tally_next(&walk);)
        done = add_row(functions, numbers, grouping, walk.row);
    hl_tally_free(&grouping->tally);
    return done;
}

static int compare_rows(const void *left_pointer, const void *right_pointer)
{
    const struct hl_instruction_samples *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(left->function, right->function);
    return order != 0 ? order : HL_COMPARE(left->address, right->address);
}

static int compare_functions(const void *left_pointer, const void *right_pointer)
{
    const struct hl_sampled_function *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(left->event, right->event);
    order = order != 0 ? order : HL_COMPARE(right->weight, left->weight);
    order = order != 0 ? order : strcmp(left->name, right->name);
    order = order != 0 ? order : strcmp(left->dso, right->dso);
    return order != 0 ? order : HL_COMPARE(left->rows->address, right->rows->address);
}

/* Not at the finish: the tally is large, and a second pass has tables of its own. */
static bool list_functions(struct hl_collector *collector)
{
    struct hl_sampled_functions *functions = (struct hl_sampled_functions *)collector;
    struct hl_map numbers = hl_map_make(5, sizeof(size_t));
    bool done = take_rows(functions, &numbers, functions->grouping) &&
                (!functions->totals || take_rows(functions, &numbers, functions->totals));
    hl_map_free(&numbers);
    if (!done)
        return false;
    hl_array_sort(&functions->rows, compare_rows);
    for (size_t at = 0, first = 0; at < functions->list.count; at++) {
        functions->list.items[at].rows = functions->rows.items + first;
        first += functions->list.items[at].row_count;
    }
    hl_array_sort(&functions->list, compare_functions);
    return true;
}

static void free_functions(struct hl_collector *collector)
{
    struct hl_sampled_functions *functions = (struct hl_sampled_functions *)collector;
    hl_array_free(&functions->list);
    hl_array_free(&functions->rows);
}

const struct hl_sampled_functions *hl_collect_sampled_functions(struct hl_scan *scan,
                                                                uint64_t stride)
{
    static const struct hl_collector_ops ops = {.size = sizeof(struct hl_sampled_functions),
                                                .end_first_pass = list_functions,
                                                .free = free_functions};
    struct hl_sampled_functions *functions = hl_scan_add(scan, &ops, 0);
    if (!functions)
        return NULL;
    functions->stride = stride;
    functions->grouping = hl_grouping_new(
        scan, HL_KEYS(&hl_sampled_instruction_key, &hl_field_key, &hl_data_key, &hl_level_key),
        HL_SUM_LATENCY);
    if (functions->grouping && stride > 1) {
        functions->grouping->stride = stride;
        functions->totals =
            hl_grouping_new(scan, HL_KEYS(&hl_sampled_instruction_key), HL_SUM_LATENCY);
    }
    if (hl_session_has(scan->session, HL_MEASURE_TIME))
        functions->footprints = hl_collect_footprints(scan);
    return functions;
}
