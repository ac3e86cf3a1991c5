#include "metric/plan_pack.h"

#include <limits.h>

#include "metric/plan_fit.h"

enum {
    /* Packing is greedy, so it is tried in several orders, as many as this much work allows. */
    MOST_ATTEMPTS = 64,
    EFFORT = 200000, /* attempts times the square of the bundles */
};

void hl_index_lists_free(struct hl_index_lists *lists)
{
    for (size_t i = 0; i < lists->count; i++)
        hl_array_free(&lists->items[i]);
    hl_array_free(lists);
}

enum hl_fit hl_packing_fit(const struct hl_packing *packing, const struct hl_index_list *first,
                           const struct hl_index_list *second)
{
    size_t originals[HL_MOST_GROUP_MEMBERS];
    struct hl_demand demands[HL_MOST_GROUP_MEMBERS];
    struct hl_index_list distinct = {originals};
    size_t total = first->count + (second ? second->count : 0);
    for (size_t i = 0; i < total; i++) {
        size_t event = i < first->count ? first->items[i] : second->items[i - first->count];
        size_t original = packing->plan->events.items[event].original;
        if (hl_index_list_has(&distinct, original))
            continue;
        if (distinct.count == HL_MOST_GROUP_MEMBERS)
            return HL_FIT_LACKS_COUNTERS;
        demands[distinct.count] = packing->demands[event];
        originals[distinct.count++] = original;
    }
    return hl_demands_fit(&packing->capacity, demands, distinct.count, NULL);
}

static bool add_bundle(struct hl_index_list *group, const struct hl_index_list *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        if (!hl_index_list_add(group, bundle->items[i]))
            return false;
    }
    return true;
}

/* Fixed counters go unused unless their own events come, so only the others are worth saving. */
static bool takes_general_counter(const struct hl_packing *packing, size_t event)
{
    return packing->demands[event].counters >> HL_FIRST_FIXED_COUNTER == 0;
}

/* Favours the bundle that shares the most with the group, then the one that adds the least. */
static long affinity(const struct hl_packing *packing, const struct hl_index_list *group,
                     const struct hl_index_list *bundle)
{
    long shared = 0;
    long added = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        if (!takes_general_counter(packing, bundle->items[i]))
            continue;
        if (hl_index_list_has(group, bundle->items[i]))
            shared++;
        else
            added++;
    }
    if (added == 0)
        return LONG_MAX;
    /* With nothing shared, a large bundle goes first: small ones fill gaps later. */
    return shared > 0 ? (shared * 1024 / added + 1) * HL_MOST_GROUP_MEMBERS : added;
}

enum bundle_state { WAITING, TOO_LARGE_FOR_THIS_GROUP, PLACED };

struct attempt {
    const struct hl_packing *packing;
    const struct hl_index_lists *bundles;
    size_t *order; /* of the bundles; it breaks ties */
    enum bundle_state *states;
    struct hl_index_lists groups;
};

static size_t choose_bundle(struct attempt *attempt, const struct hl_index_list *group)
{
    size_t best = HL_NO_INDEX;
    long best_affinity = -1;
    for (size_t i = 0; i < attempt->bundles->count; i++) {
        size_t number = attempt->order[i];
        const struct hl_index_list *bundle = &attempt->bundles->items[number];
        if (attempt->states[number] != WAITING || bundle->count == 1)
            continue;
        long its_affinity = affinity(attempt->packing, group, bundle);
        if (its_affinity <= best_affinity)
            continue;
        if (group->count > 0 && hl_packing_fit(attempt->packing, group, bundle) != HL_FITS) {
            attempt->states[number] = TOO_LARGE_FOR_THIS_GROUP;
            continue;
        }
        best = number;
        best_affinity = its_affinity;
    }
    return best;
}

/* Fills one group at a time with the bundles of several events. */
static bool place_bundles(struct attempt *attempt)
{
    for (;;) {
        struct hl_index_list group = {0};
        bool allocated = true;
        for (size_t next; allocated && (next = choose_bundle(attempt, &group)) != HL_NO_INDEX;) {
            attempt->states[next] = PLACED;
            allocated = add_bundle(&group, &attempt->bundles->items[next]);
        }
        if (!allocated || group.count == 0 || !hl_array_push(&attempt->groups, group)) {
            bool finished = allocated && group.count == 0;
            hl_array_free(&group);
            return finished;
        }
        for (size_t i = 0; i < attempt->bundles->count; i++) {
            if (attempt->states[i] != PLACED)
                attempt->states[i] = WAITING;
        }
    }
}

static bool place_single(struct attempt *attempt, const struct hl_index_list *single)
{
    struct hl_index_lists *groups = &attempt->groups;
    for (size_t i = 0; i < groups->count; i++) {
        if (hl_index_list_has(&groups->items[i], single->items[0]))
            return true;
    }
    for (size_t i = 0; i < groups->count; i++) {
        if (hl_packing_fit(attempt->packing, &groups->items[i], single) == HL_FITS)
            return add_bundle(&groups->items[i], single);
    }
    return hl_array_push(groups, (struct hl_index_list){0}) &&
           add_bundle(&groups->items[groups->count - 1], single);
}

/* In how many ways an event can be seated. */
static int freedom(const struct hl_demand *demand)
{
    return demand->shared_register != HL_REGISTER_NONE ? 1 : __builtin_popcountll(demand->counters);
}

/* Events that need no company fill the gaps, the most confined first. */
static bool place_singles(struct attempt *attempt)
{
    for (int ways = 0; ways <= 64; ways++) {
        for (size_t i = 0; i < attempt->bundles->count; i++) {
            const struct hl_index_list *bundle = &attempt->bundles->items[attempt->order[i]];
            if (bundle->count == 1 &&
                freedom(&attempt->packing->demands[bundle->items[0]]) == ways &&
                !place_single(attempt, bundle))
                return false;
        }
    }
    return true;
}

/* The same on every run, so that a plan that was shown is the plan that is used. */
static void shuffle(size_t *order, size_t count, uint64_t seed)
{
    for (size_t i = count; i > 1; i--) {
        seed = hl_hash_mix(seed, i);
        size_t other = seed % i;
        size_t moved = order[i - 1];
        order[i - 1] = order[other];
        order[other] = moved;
    }
}

static bool keep_best_attempt(struct attempt *attempt, struct hl_index_lists *best)
{
    size_t count = attempt->bundles->count;
    size_t attempts = HL_MIN(MOST_ATTEMPTS, 1 + EFFORT / count / count);
    for (size_t i = 0; i < count; i++)
        attempt->order[i] = i;

    for (size_t number = 0; number < attempts && best->count != 1; number++) {
        for (size_t i = 0; i < count; i++)
            attempt->states[i] = WAITING;
        if (!place_bundles(attempt) || !place_singles(attempt))
            return false;
        if (number == 0 || attempt->groups.count < best->count) {
            hl_index_lists_free(best);
            *best = attempt->groups;
            attempt->groups = (struct hl_index_lists){0};
        }
        hl_index_lists_free(&attempt->groups);
        shuffle(attempt->order, count, number);
    }
    return true;
}

bool hl_pack(const struct hl_packing *packing, const struct hl_index_lists *bundles,
             struct hl_index_lists *groups)
{
    if (bundles->count == 0)
        return true;
    struct attempt attempt = {
        .packing = packing,
        .bundles = bundles,
        .order = calloc(bundles->count, sizeof(*attempt.order)),
        .states = calloc(bundles->count, sizeof(*attempt.states)),
    };
    bool packed = attempt.order && attempt.states && keep_best_attempt(&attempt, groups);
    hl_index_lists_free(&attempt.groups);
    free(attempt.states);
    free(attempt.order);
    return packed;
}
