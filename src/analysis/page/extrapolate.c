#include "analysis/page/extrapolate.h"

#include <math.h>

#include "analysis/keys/data.h"

struct cost {
    uint64_t samples, weight;
};

struct owner {
    struct cost all, chosen;
};

static uint64_t scale(uint64_t part, uint64_t chosen, uint64_t all)
{
    return part >= chosen
               ? all
               : HL_MIN((uint64_t)round((double)part / (double)chosen * (double)all), all);
}

/* Rounds running sums, so that the steps still add up to their owner. */
static void scale_steps(struct hl_step *step, const struct hl_step *end, struct owner owner)
{
    for (struct cost passed = {0}, given = {0}; step < end; step++) {
        passed = (struct cost){passed.samples + step->samples, passed.weight + step->weight};
        step->samples =
            scale(passed.samples, owner.chosen.samples, owner.all.samples) - given.samples;
        step->weight = scale(passed.weight, owner.chosen.weight, owner.all.weight) - given.weight;
        given = (struct cost){given.samples + step->samples, given.weight + step->weight};
    }
}

static size_t end_of_owner(const struct hl_step_array *steps, size_t first)
{
    const struct hl_step *items = steps->items;
    size_t end = first + 1;
    while (end < steps->count && items[end].event == items[first].event &&
           items[end].owner == items[first].owner)
        end++;
    return end;
}

void hl_extrapolate_code_steps(struct hl_step_array *steps)
{
    for (size_t first = 0, end; first < steps->count; first = end) {
        const struct hl_sampled_function *function = steps->items[first].function;
        struct owner owner = {{function->samples, function->weight}};
        end = end_of_owner(steps, first);
        for (size_t at = first; at < end; at++) {
            owner.chosen.samples += steps->items[at].samples;
            owner.chosen.weight += steps->items[at].weight;
        }
        scale_steps(steps->items + first, steps->items + end, owner);
    }
}

static bool add_owners(struct hl_map *owners, const struct hl_grouping *by_data, bool is_chosen)
{
    for (struct hl_tally_walk walk = {&by_data->tally}; hl_tally_next(&walk);) {
        const uint64_t key[] = {hl_row_event(walk.row),
                                (uintptr_t)hl_key_identity(hl_row_value(by_data, walk.row, 0))};
        struct owner *owner = hl_map_insert(owners, key, NULL);
        if (!owner)
            return false;
        struct hl_sums sums = hl_row_sums(by_data, walk.row);
        *(is_chosen ? &owner->chosen : &owner->all) = (struct cost){sums.samples, sums.weight};
    }
    return true;
}

/* Samples outside any mapping of code have no step, so the steps' own sum would not do. */
bool hl_extrapolate_data_steps(struct hl_step_array *steps, const struct hl_grouping *all,
                               const struct hl_grouping *chosen)
{
    struct hl_map owners = hl_map_make(2, sizeof(struct owner));
    bool done = add_owners(&owners, all, false) && add_owners(&owners, chosen, true);
    for (size_t first = 0, end; done && first < steps->count; first = end) {
        struct hl_step *step = &steps->items[first];
        const struct owner *owner =
            hl_map_find(&owners, (const uint64_t[]){step->event, (uintptr_t)step->owner});
        end = end_of_owner(steps, first);
        scale_steps(step, steps->items + end, *owner);
    }
    hl_map_free(&owners);
    return done;
}
