#include "analysis/page/steps.h"

#include "analysis/collect/grouping.h"
#include "analysis/keys/callers.h"
#include "analysis/keys/data.h"
#include "analysis/keys/value.h"
#include "analysis/page/extrapolate.h"
#include "symbols/source.h"

enum { INSTRUCTION, FIELD, DATA, CALLERS };
enum { STEP_KEY_WORDS = 8, FUNCTION_KEY_WORDS = 4 };
/* Each sample can add a pair of an instruction and data, and more would hardly move a share. */
enum { MOST_TAKEN_WHOLE = 2000000, CHOSEN_SAMPLES = 400000 };

/* The value of a step's key. The rest is for finding a line's costliest instruction. */
struct progress {
    size_t number; /* in its list */
    uint64_t most_weight, last_address, last_weight;
};

struct maker {
    struct hl_steps *steps;
    struct hl_resolver *resolver;
    struct hl_map progress[HL_STEP_KIND_COUNT];
    struct hl_map functions; /* by event and instruction; only with callers */
};

/* Keeps of a whole path what the kind tells apart. */
static struct hl_step step_of_kind(enum hl_step_kind kind, const struct hl_step *path)
{
    bool is_of_code = kind == HL_DATA_OF_CODE || kind == HL_CALLERS_OF_CODE;
    bool has_line = kind == HL_LINES_OF_DATA || kind == HL_CALLERS_OF_DATA;
    return (struct hl_step){
        .event = path->event,
        .owner = is_of_code ? (const void *)path->function : path->data,
        .data = kind == HL_CALLERS_OF_CODE ? NULL : path->data,
        .field = is_of_code ? NULL : path->field,
        .function = kind == HL_FIELDS_OF_DATA ? NULL : path->function,
        .line = has_line ? path->line : (struct hl_source_line){0},
        .callers = path->callers,
    };
}

/* The instructions of a function come in the order of their addresses. */
static void weigh_instruction(struct hl_step *step, struct progress *progress,
                              const struct hl_step *path)
{
    progress->last_weight =
        (progress->last_address == path->address ? progress->last_weight : 0) + path->weight;
    progress->last_address = path->address;
    if (progress->most_weight == 0 || progress->last_weight > progress->most_weight) {
        step->address = path->address;
        progress->most_weight = progress->last_weight;
    }
}

static bool add_step(struct maker *maker, enum hl_step_kind kind, const struct hl_step *path)
{
    struct hl_step added = step_of_kind(kind, path);
    const uint64_t key[STEP_KEY_WORDS] = {added.event,
                                          (uintptr_t)added.owner,
                                          (uintptr_t)added.data,
                                          (uintptr_t)added.field,
                                          (uintptr_t)added.function,
                                          (uintptr_t)added.line.file,
                                          added.line.line,
                                          (uintptr_t)added.callers};
    bool is_new;
    struct hl_step_array *list = &maker->steps->lists[kind];
    struct progress *progress = hl_map_insert(&maker->progress[kind], key, &is_new);
    if (!progress || (is_new && !hl_array_push(list, added)))
        return false;
    if (is_new)
        progress->number = list->count - 1;
    struct hl_step *step = &list->items[progress->number];
    step->samples += path->samples;
    step->weight += path->weight;
    step->timed += path->timed;
    step->latency += path->latency;
    if (kind == HL_LINES_OF_DATA)
        weigh_instruction(step, progress, path);
    return true;
}

static struct hl_source_line line_at(struct hl_resolver *resolver,
                                     const struct hl_sampled_function *function, uint64_t address)
{
    struct hl_source_line line = function->symbol
                                     ? hl_object_own_frame(function->binary, address).where
                                     : (struct hl_source_line){0};
    line.file = line.file ? hl_label_text(&resolver->labeler, line.file) : NULL;
    return line;
}

struct known_instruction {
    const struct hl_sampled_function *function;
    struct hl_source_line line;
};

static bool remember_instruction(struct maker *maker, const struct hl_step *path)
{
    const struct hl_sampled_function *function = path->function;
    const uint64_t key[FUNCTION_KEY_WORDS] = {path->event, (uintptr_t)function->dso,
                                              (uintptr_t)function->binary, path->address};
    struct known_instruction *known = hl_map_insert(&maker->functions, key, NULL);
    if (known)
        *known = (struct known_instruction){function, path->line};
    return known != NULL;
}

static bool add_function(struct maker *maker, const struct hl_sampled_function *function)
{
    struct hl_source_line line = {0};
    for (size_t at = 0; at < function->row_count; at++) {
        const struct hl_instruction_samples *row = &function->rows[at];
        if (at == 0 || row->address != row[-1].address)
            line = line_at(maker->resolver, function, row->address);
        const struct hl_step path = {function->event, NULL,       row->data,    row->field,
                                     function,        line,       NULL,         row->samples,
                                     row->weight,     row->timed, row->latency, row->address};
        if (maker->steps->by_callers && !remember_instruction(maker, &path))
            return false;
        if (row->data &&
            !(add_step(maker, HL_FIELDS_OF_DATA, &path) &&
              add_step(maker, HL_LINES_OF_DATA, &path) && add_step(maker, HL_DATA_OF_CODE, &path)))
            return false;
    }
    /* No other function has these steps. */
    hl_map_free(&maker->progress[HL_LINES_OF_DATA]);
    hl_map_free(&maker->progress[HL_DATA_OF_CODE]);
    return true;
}

/* NULL for code outside any mapping. */
static const struct known_instruction *instruction_of(const struct maker *maker, size_t event,
                                                      struct hl_key_value instruction)
{
    const struct hl_session *session = maker->resolver->session;
    const struct hl_backing *backing = hl_pointer_in(instruction.name);
    if (!backing)
        return NULL;
    struct hl_object *binary = hl_session_object(session, backing);
    uint64_t address;
    bool has_binary = binary && hl_object_address(binary, instruction.number, &address);
    const uint64_t key[FUNCTION_KEY_WORDS] = {
        event, (uintptr_t)session->backing_labels[backing->index],
        has_binary ? (uintptr_t)binary : 0, has_binary ? address : instruction.number};
    return hl_map_find(&maker->functions, key);
}

static bool add_callers(struct maker *maker, const uint64_t *row)
{
    const struct hl_grouping *grouping = maker->steps->by_callers;
    size_t event = hl_row_event(row);
    const struct known_instruction *known =
        instruction_of(maker, event, hl_row_value(grouping, row, INSTRUCTION));
    if (!known || !maker->resolver->session->measures[event].has_callers)
        return true;
    struct hl_sums sums = hl_row_sums(grouping, row);
    const struct hl_step path = {
        .event = event,
        .data = hl_key_identity(hl_row_value(grouping, row, DATA)),
        .field = hl_key_identity(hl_row_value(grouping, row, FIELD)),
        .function = known->function,
        .line = known->line,
        .callers = hl_row_label(grouping, row, CALLERS),
        .samples = sums.samples,
        .weight = sums.weight,
    };
    return add_step(maker, HL_CALLERS_OF_DATA, &path) && add_step(maker, HL_CALLERS_OF_CODE, &path);
}

static int compare_texts(const char *one, const char *other)
{
    return one == other ? 0 : strcmp(one ? one : "", other ? other : "");
}

static int compare_parts(struct hl_resolver *resolver, const struct hl_key *key,
                         const struct hl_data_identity *one, const struct hl_data_identity *other)
{
    return hl_key_compare(resolver, key, hl_key_name(one), hl_key_name(other));
}

static int compare_owners(const struct hl_step *step, size_t event, const void *owner)
{
    return step->event != event ? HL_COMPARE(step->event, event)
                                : HL_COMPARE((uintptr_t)step->owner, (uintptr_t)owner);
}

static int compare_steps(const void *left_pointer, const void *right_pointer, void *resolver)
{
    const struct hl_step *left = left_pointer, *right = right_pointer;
    int order = compare_owners(left, right->event, right->owner);
    order = order != 0 ? order : HL_COMPARE(right->weight, left->weight);
    order = order != 0 ? order : HL_COMPARE((uintptr_t)left->function, (uintptr_t)right->function);
    order = order != 0 ? order : HL_COMPARE(left->line.line, right->line.line);
    order = order != 0 ? order : compare_texts(left->line.file, right->line.file);
    order = order != 0 ? order : compare_texts(left->callers, right->callers);
    order = order != 0 ? order : compare_parts(resolver, &hl_data_key, left->data, right->data);
    return order != 0 ? order : compare_parts(resolver, &hl_field_key, left->field, right->field);
}

static bool add_steps(struct maker *maker)
{
    struct hl_steps *steps = maker->steps;
    /* Growing would leave holes in the heap, while room that stays unused takes no memory. */
    bool done = hl_array_reserve(&steps->lists[HL_LINES_OF_DATA], steps->functions->rows.count) &&
                hl_array_reserve(&steps->lists[HL_DATA_OF_CODE], steps->functions->rows.count);
    for (size_t at = 0; done && at < steps->functions->list.count; at++)
        done = add_function(maker, &steps->functions->list.items[at]);
    if (!steps->by_callers)
        return done;
    for (struct hl_tally_walk walk = {&steps->by_callers->tally}; done && hl_tally_next(&walk);)
        done = add_callers(maker, walk.row);
    return done;
}

static bool extrapolate(struct hl_steps *steps)
{
    hl_extrapolate_code_steps(&steps->lists[HL_DATA_OF_CODE]);
    return hl_extrapolate_data_steps(&steps->lists[HL_FIELDS_OF_DATA], steps->by_data,
                                     steps->chosen_by_data) &&
           hl_extrapolate_data_steps(&steps->lists[HL_LINES_OF_DATA], steps->by_data,
                                     steps->chosen_by_data);
}

static bool list_steps(struct hl_collector *collector)
{
    struct hl_steps *steps = (struct hl_steps *)collector;
    struct maker maker = {steps, collector->scan->resolver,
                          .functions =
                              hl_map_make(FUNCTION_KEY_WORDS, sizeof(struct known_instruction))};
    for (size_t kind = 0; kind < HL_STEP_KIND_COUNT; kind++)
        maker.progress[kind] = hl_map_make(STEP_KEY_WORDS, sizeof(struct progress));
    bool done = add_steps(&maker);
    hl_map_free(&maker.functions);
    for (size_t kind = 0; kind < HL_STEP_KIND_COUNT; kind++) {
        hl_map_free(&maker.progress[kind]);
        if (done && steps->lists[kind].count > 1)
            qsort_r(steps->lists[kind].items, steps->lists[kind].count, sizeof(struct hl_step),
                    compare_steps, maker.resolver);
    }
    return done && (!steps->chosen_by_data || extrapolate(steps));
}

static void free_steps(struct hl_collector *collector)
{
    for (size_t kind = 0; kind < HL_STEP_KIND_COUNT; kind++)
        hl_array_free(&((struct hl_steps *)collector)->lists[kind]);
}

static bool has_callers(const struct hl_session *session)
{
    for (size_t event = 0; event < hl_session_event_count(session); event++) {
        if (session->measures[event].has_callers)
            return true;
    }
    return false;
}

const struct hl_steps *hl_collect_steps(struct hl_scan *scan, const struct hl_grouping *by_data)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_steps), .end_first_pass = list_steps, .free = free_steps};
    uint64_t samples = hl_recording_samples(scan->session->recording);
    /* How many a filter leaves is not known yet. */
    bool is_thinned = samples > MOST_TAKEN_WHOLE && hl_filter_is_empty(scan->filter);
    uint64_t stride = is_thinned ? samples / CHOSEN_SAMPLES : 1;
    /* Added first, so that they are listed before the steps are. */
    const struct hl_sampled_functions *functions = hl_collect_sampled_functions(scan, stride);
    struct hl_steps *steps = hl_scan_add(scan, &ops, 0);
    if (!steps)
        return NULL;
    steps->functions = functions;
    steps->by_data = by_data;
    if (stride > 1 && (steps->chosen_by_data = hl_grouping_new(scan, HL_KEYS(&hl_data_key), 0)))
        steps->chosen_by_data->stride = stride;
    if (has_callers(scan->session))
        steps->by_callers = hl_collect_grouping(
            scan,
            HL_KEYS(&hl_sampled_instruction_key, &hl_field_key, &hl_data_key, &hl_callers_key), 0);
    return steps;
}

struct hl_step_list hl_steps_from(const struct hl_steps *steps, enum hl_step_kind kind,
                                  size_t event, const void *owner)
{
    const struct hl_step *all = steps->lists[kind].items;
    size_t count = steps->lists[kind].count;
    size_t first = hl_partition_point(at, count, compare_owners(&all[at], event, owner) < 0),
           end = hl_partition_point(at, count, compare_owners(&all[at], event, owner) <= 0);
    return (struct hl_step_list){end > first ? all + first : NULL, end - first};
}

const char *hl_step_field_name(const struct hl_steps *steps, const struct hl_step *step)
{
    return step->field->offset == HL_NO_OFFSET
               ? NULL
               : hl_key_label(steps->collector.scan->resolver, &hl_field_key,
                              hl_key_name(step->field));
}

const struct hl_sampled_function *hl_event_functions(const struct hl_steps *steps, size_t event,
                                                     size_t *count)
{
    const struct hl_sampled_function *all = steps->functions->list.items;
    size_t total = steps->functions->list.count;
    size_t first = hl_partition_point(at, total, all[at].event < event);
    *count = hl_partition_point(at, total, all[at].event <= event) - first;
    return *count > 0 ? all + first : NULL;
}
