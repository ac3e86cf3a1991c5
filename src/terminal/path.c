#include "terminal/path.h"

#include <inttypes.h>

#include "analysis/keys/code.h"
#include "analysis/keys/value.h"
#include "print/text.h"

static void add_ascii(struct hl_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text >= ' ' && *text <= '~' && *text != '\\')
            hl_buffer_add_char(out, *text);
        else
            hl_buffer_format(out, "\\x%02x", (uint8_t)*text);
    }
}

static bool reads_the_same(const struct hl_grouping *grouping, const uint64_t *one,
                           const uint64_t *other, size_t key)
{
    /* Equal labels are one string. */
    const char *label = hl_row_label(grouping, one, key);
    return label == hl_row_label(grouping, other, key) &&
           (label ||
            hl_row_value(grouping, one, key).number == hl_row_value(grouping, other, key).number);
}

/* Whether some row reads like this one, and yet has another value of `key`. */
static bool has_namesake(const struct hl_grouping *grouping, const uint64_t *row, size_t key_count,
                         size_t key)
{
    struct hl_key_value value = hl_row_value(grouping, row, key);
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        struct hl_key_value other = hl_row_value(grouping, walk.row, key);
        bool is_namesake = other.name != value.name || other.number != value.number;
        for (size_t at = 0; is_namesake && at < key_count; at++)
            is_namesake = reads_the_same(grouping, row, walk.row, at);
        if (is_namesake)
            return true;
    }
    return false;
}

static char *take_string(struct hl_buffer *text)
{
    char *copy = text->failed ? NULL : strdup(hl_buffer_string(text));
    hl_buffer_free(text);
    return copy;
}

static bool choose(struct hl_path_step *step, const struct hl_grouping *grouping,
                   const uint64_t *row, size_t key_count, size_t index)
{
    const struct hl_key *key = grouping->keys.items[index];
    struct hl_key_value value = hl_row_value(grouping, row, index);
    struct hl_key_room room;
    struct hl_value shown = hl_key_show(grouping->collector.scan->resolver, key, value, &room);
    struct hl_buffer condition = {0}, name = {0};
    hl_text_value(&name, shown, HL_COLUMN_PLAIN);
    hl_buffer_format(&condition, "%s=", key->name);
    add_ascii(&condition, shown.kind == HL_VALUE_TEXT ? shown.text : hl_buffer_string(&name));

    /* In a live view, a namesake may be sampled later. */
    bool is_symbol = key->form == HL_KEY_LABEL_OR_ADDRESS && value.name && value.number;
    bool is_shared = has_namesake(grouping, row, key_count, index);
    if (is_symbol && (is_shared || step->session_number > 0))
        hl_buffer_format(&condition, "@0x%" PRIx64, value.number);
    step->has_namesakes |= is_shared && !is_symbol;

    step->choices[step->choice_count++] =
        (struct hl_row_choice){key, value, take_string(&condition)};
    if (index == 0)
        step->chosen_name = take_string(&name);
    hl_buffer_free(&name);
    return step->choices[index].condition && step->chosen_name;
}

/* Code without a symbol has one name in every binary. */
static bool name_binary(struct hl_path_step *step, const struct hl_grouping *grouping,
                        const uint64_t *row)
{
    size_t dso = hl_key_index(&grouping->keys, &hl_dso_key);
    if (dso == grouping->keys.count ||
        hl_row_label(grouping, row, 0) != grouping->collector.scan->session->no_symbol_label)
        return true;
    struct hl_buffer name = {0};
    hl_buffer_format(&name, "%s in ", step->chosen_name);
    hl_text_value(&name, hl_text(hl_row_label(grouping, row, dso)), HL_COLUMN_PLAIN);
    free(step->chosen_name);
    step->chosen_name = take_string(&name);
    return step->chosen_name != NULL;
}

bool hl_path_push(struct hl_path *path, enum hl_view_name view, const uint64_t *row,
                  uint64_t session_number, struct hl_error *error)
{
    if (path->count == HL_MOST_STEPS)
        return hl_fail(error, HL_ERROR_LIMIT, "at most %d views can be open; Escape goes back",
                       HL_MOST_STEPS);
    struct hl_path_step *step = &path->steps[path->count++];
    *step = (struct hl_path_step){view, .session_number = session_number};
    size_t key_count = row ? hl_views[step[-1].view].selecting : 0;
    if (key_count == 0)
        return true;
    const struct hl_grouping *grouping = step[-1].results->ranking->grouping;
    bool done = true;
    for (size_t at = 0; done && at < key_count; at++)
        done = choose(step, grouping, row, key_count, at);
    if (done && name_binary(step, grouping, row))
        return true;
    hl_path_pop(path);
    return hl_fail_memory(error);
}

void hl_path_pop(struct hl_path *path)
{
    struct hl_path_step *step = &path->steps[--path->count];
    for (size_t at = 0; at < step->choice_count; at++)
        free(step->choices[at].condition);
    free(step->chosen_name);
    hl_view_results_free(step->results);
}

void hl_path_drop_results(struct hl_path *path)
{
    for (size_t at = 0; at < path->count; at++) {
        hl_view_results_free(path->steps[at].results);
        path->steps[at].results = NULL;
    }
}

bool hl_path_has_choices(const struct hl_path *path)
{
    for (size_t at = 0; at < path->count; at++) {
        if (path->steps[at].choice_count > 0)
            return true;
    }
    return false;
}

bool hl_path_has_namesakes(const struct hl_path *path)
{
    for (size_t at = 0; at < path->count; at++) {
        if (path->steps[at].has_namesakes)
            return true;
    }
    return false;
}

/* Values for one key would be alternatives, so only the last that was chosen becomes a condition.
 */
static const struct hl_row_choice *last_choice(const struct hl_path *path, const struct hl_key *key)
{
    const struct hl_row_choice *last = NULL;
    for (const struct hl_path_step *step = path->steps; step < path->steps + path->count; step++) {
        for (size_t at = 0; at < step->choice_count; at++)
            last = step->choices[at].key == key ? &step->choices[at] : last;
    }
    return last;
}

static bool add_conditions(const struct hl_path *path, uint64_t session_number,
                           struct hl_filter *filter, struct hl_error *error)
{
    struct hl_conditions *conditions = &filter->conditions;
    for (size_t at = 0; at < path->given->conditions.count; at++) {
        const struct hl_key_condition *given = &path->given->conditions.items[at];
        if ((given->is_part || !last_choice(path, given->key)) &&
            !hl_conditions_add(conditions, given->written, &filter->arena, error))
            return false;
    }
    for (const struct hl_path_step *step = path->steps; step < path->steps + path->count; step++) {
        for (size_t at = 0; at < step->choice_count; at++) {
            const struct hl_row_choice *choice = &step->choices[at];
            if (last_choice(path, choice->key) != choice)
                continue;
            if (!hl_conditions_add(conditions, choice->condition, &filter->arena, error))
                return false;
            struct hl_key_condition *added = &conditions->items[conditions->count - 1];
            added->is_exact = step->session_number == session_number;
            added->value = choice->value;
        }
    }
    return true;
}

#define COPY_ARRAY(to, from)                                                         \
    ((from)->count == 0 || (hl_array_reserve(to, (from)->count) &&                   \
                            memcpy((void *)(to)->items, (const void *)(from)->items, \
                                   ((to)->count = (from)->count) * sizeof(*(from)->items))))

bool hl_path_filter(const struct hl_path *path, uint64_t session_number, struct hl_filter *filter,
                    struct hl_error *error)
{
    const struct hl_filter *given = path->given;
    const struct hl_scope *scope = &path->scope;
    filter->directions = given->directions;
    const char *event = hl_arena_string(&filter->arena, scope->event);
    if (!COPY_ARRAY(&filter->comms, &given->comms) || !COPY_ARRAY(&filter->dsos, &given->dsos) ||
        !COPY_ARRAY(&filter->symbols, &given->symbols) ||
        !COPY_ARRAY(&filter->pids, &given->pids) || !COPY_ARRAY(&filter->cpus, &given->cpus) ||
        !event || (*event && !hl_array_push(&filter->events, event)))
        return hl_fail_memory(error);
    return (!*scope->thread || hl_filter_add_numbers(&filter->tids, scope->thread, error)) &&
           hl_filter_add_times(filter, scope->time, error) &&
           add_conditions(path, session_number, filter, error);
}
