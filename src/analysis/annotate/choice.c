#include "analysis/annotate/choice.h"

#include "symbols/demangle.h"

enum { MOST_SUGGESTIONS = 3 };

/* Of the event with most samples. Page faults only accompany other events. */
static const struct hl_sampled_function *costliest_of(const struct hl_sampled_functions *functions)
{
    const struct hl_scan *scan = functions->collector.scan;
    const struct hl_sampled_function *best = NULL;
    uint64_t most = 0;
    for (size_t at = 0; at < functions->list.count; at++) {
        size_t event = functions->list.items[at].event;
        uint64_t samples = scan->session->measures[event].kind == HL_MEASURE_PAGE_FAULTS
                               ? 0
                               : scan->totals.events[event].samples;
        if (!best || samples > most) {
            best = &functions->list.items[at];
            most = samples;
        }
    }
    return best;
}

/* Static functions of one name are not clones of each other. */
static bool is_same_or_clone(const struct hl_sampled_function *one,
                             const struct hl_sampled_function *other)
{
    if (one->dso != other->dso || one->binary != other->binary)
        return false;
    if (!one->symbol || !other->symbol || strcmp(one->symbol->name, other->symbol->name) == 0)
        return one->name == other->name && one->range.start == other->range.start;
    struct hl_span origin = hl_clone_origin(one->symbol->name),
                   other_origin = hl_clone_origin(other->symbol->name);
    return origin.length == other_origin.length &&
           memcmp(origin.text, other_origin.text, origin.length) == 0;
}

static bool choose_costliest(const struct hl_sampled_functions *functions,
                             struct hl_chosen_functions *chosen)
{
    const struct hl_sampled_function *costliest = costliest_of(functions);
    for (size_t at = 0; at < functions->list.count; at++) {
        const struct hl_sampled_function *function = &functions->list.items[at];
        if (is_same_or_clone(function, costliest) &&
            !hl_array_push(chosen, (struct hl_chosen_function){function}))
            return false;
    }
    return true;
}

static bool is_named(const struct hl_sampled_function *function, const char *name,
                     enum hl_name_match match)
{
    if (hl_match_function_name(function->name, name) >= match)
        return true;
    if (!function->symbol)
        return false;
    struct hl_arena scratch = {0};
    const char *linked = function->symbol->name;
    bool found = hl_match_function_name(linked, name) >= match ||
                 (strchr(name, '(') &&
                  hl_match_function_name(hl_demangle_signature(linked, &scratch), name) >= match);
    hl_arena_free(&scratch);
    return found;
}

/* The name as the frames have it, if a sampled instruction was inlined from such a function. */
static const char *find_inlined(const struct hl_sampled_function *function, const char *name,
                                enum hl_name_match match)
{
    struct hl_source_frame frames[HL_MOST_INLINED_FRAMES];
    for (size_t at = 0; function->symbol && at < function->row_count; at++) {
        uint64_t address = function->rows[at].address;
        if (at > 0 && address == function->rows[at - 1].address)
            continue;
        size_t count = hl_object_frames(function->binary, address, frames, HL_COUNT(frames));
        for (size_t depth = 0; depth + 1 < count; depth++) {
            if (hl_match_function_name(frames[depth].function, name) >= match)
                return frames[depth].function;
        }
    }
    return NULL;
}

/* Fortran's symbols differ from the names in its source: `MAIN__`, `__grid_MOD_sweep`. */
static bool has_source_name(const struct hl_sampled_function *function, const char *name)
{
    struct hl_source_frame outermost;
    return function->symbol && function->row_count > 0 &&
           hl_object_frames(function->binary, function->rows[0].address, &outermost, 1) == 1 &&
           hl_match_function_name(outermost.function, name) >= HL_NAME_MATCHES_LOOSELY;
}

static bool choose_named(const struct hl_sampled_functions *functions, const char *name,
                         enum hl_name_match match, struct hl_chosen_functions *chosen)
{
    for (size_t at = 0; at < functions->list.count; at++) {
        const struct hl_sampled_function *function = &functions->list.items[at];
        bool is_whole = is_named(function, name, match) ||
                        (match == HL_NAME_MATCHES_LOOSELY && has_source_name(function, name));
        const char *inlined = is_whole ? NULL : find_inlined(function, name, match);
        if ((is_whole || inlined) &&
            !hl_array_push(chosen, (struct hl_chosen_function){function, inlined}))
            return false;
    }
    return true;
}

static bool fail_to_find(const struct hl_sampled_functions *functions, const char *name,
                         struct hl_error *error)
{
    const struct hl_sampled_function *costliest = costliest_of(functions),
                                     *end = functions->list.items + functions->list.count;
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION,
                 "no sample is in a function called '%.200s'; the costliest are", name);
    for (const struct hl_sampled_function *next = costliest;
         next < end && next->event == costliest->event && next - costliest < MOST_SUGGESTIONS;
         next++)
        hl_error_append(error, "%s %.200s", next == costliest ? "" : ",", next->name);
    return false;
}

bool hl_choose_functions(const struct hl_sampled_functions *functions, const char *name,
                         struct hl_chosen_functions *chosen, struct hl_error *error)
{
    if (functions->list.count == 0)
        return !name ||
               hl_fail(error, HL_ERROR_NOT_FOUND,
                       "no sample is in a function called '%.200s', or in any other%s", name,
                       hl_filter_is_empty(functions->collector.scan->filter)
                           ? ""
                           : ", that the filters match");
    if (!name)
        return choose_costliest(functions, chosen) || hl_fail_memory(error);
    if (!choose_named(functions, name, HL_NAME_MATCHES, chosen) ||
        (chosen->count == 0 && !choose_named(functions, name, HL_NAME_MATCHES_LOOSELY, chosen)))
        return hl_fail_memory(error);
    return chosen->count > 0 || fail_to_find(functions, name, error);
}
