#include "metric/plan_fit.h"

enum { MOST_COUNTERS = 64 };

struct matching {
    uint64_t wishes[MOST_COUNTERS + 1]; /* for each claim so far */
    size_t count;
    uint64_t taken;
    uint8_t holder[MOST_COUNTERS]; /* of each counter that is taken */
};

/* As the drivers do: a fixed counter if one will serve, else the lowest. */
static int preferred_counter(uint64_t counters)
{
    uint64_t fixed = counters >> HL_FIRST_FIXED_COUNTER << HL_FIRST_FIXED_COUNTER;
    return __builtin_ctzll(fixed ? fixed : counters);
}

/* Takes a free counter, or one whose holder can move on. Each level tries another counter. */
static bool find_augmenting_path(struct matching *matching, size_t claim,
                                 uint64_t *tried) // NOLINT(misc-no-recursion)
{
    uint64_t free_counters = matching->wishes[claim] & ~matching->taken;
    int counter = free_counters ? preferred_counter(free_counters) : -1;
    while (counter < 0 && (matching->wishes[claim] & ~*tried)) {
        int candidate = preferred_counter(matching->wishes[claim] & ~*tried);
        *tried |= UINT64_C(1) << candidate;
        if (find_augmenting_path(matching, matching->holder[candidate], tried))
            counter = candidate;
    }
    if (counter < 0)
        return false;
    matching->taken |= UINT64_C(1) << counter;
    matching->holder[counter] = (uint8_t)claim;
    return true;
}

static bool claim(struct matching *matching, uint64_t counters)
{
    uint64_t tried = 0;
    matching->wishes[matching->count] = counters;
    return find_augmenting_path(matching, matching->count++, &tried);
}

static int counter_of_claim(const struct matching *matching, size_t number)
{
    for (uint64_t rest = matching->taken; rest; rest &= rest - 1) {
        if (matching->holder[__builtin_ctzll(rest)] == number)
            return __builtin_ctzll(rest);
    }
    return -1;
}

static enum hl_fit match_counters(const struct hl_capacity *capacity,
                                  const struct hl_demand *demands, size_t count, int *assigned)
{
    static const struct hl_event watchdog = {
        .kind = HL_EVENT_CORE,
        .attr = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES},
        .type_known = true,
    };
    struct matching matching = {0};
    for (size_t i = 0; i < count; i++) {
        if (demands[i].counters && (!claim(&matching, demands[i].counters) ||
                                    (demands[i].paired && !claim(&matching, demands[i].counters))))
            return HL_FIT_LACKS_COUNTERS;
    }
    if (capacity->watchdog && !claim(&matching, hl_demand_of(capacity, &watchdog).counters))
        return HL_FIT_LACKS_WATCHDOG_COUNTER;

    for (size_t i = 0, number = 0; assigned && i < count; i++) {
        assigned[i] = demands[i].counters ? counter_of_claim(&matching, number) : -1;
        number += demands[i].counters ? 1 + demands[i].paired : 0;
    }
    return HL_FITS;
}

static enum hl_fit check_shared_state(const struct hl_demand *demands, size_t count)
{
    unsigned left[HL_REGISTER_COUNT] = {
        [HL_REGISTER_OFFCORE] = 2,
        [HL_REGISTER_LOAD_LATENCY] = 1,
        [HL_REGISTER_FRONTEND] = 1,
        [HL_REGISTER_FILTER] = 1,
    };
    for (const struct hl_demand *demand = demands; demand < demands + count; demand++) {
        bool needs_register = demand->shared_register != HL_REGISTER_NONE;
        for (const struct hl_demand *earlier = demands; earlier < demand; earlier++) {
            if ((earlier->config ^ demand->config) & earlier->common_bits & demand->common_bits)
                return HL_FIT_DISAGREES;
            if (earlier->shared_register == demand->shared_register &&
                earlier->register_value == demand->register_value)
                needs_register = false;
        }
        if (needs_register && left[demand->shared_register]-- == 0)
            return HL_FIT_LACKS_REGISTER;
    }
    return HL_FITS;
}

enum hl_fit hl_demands_fit(const struct hl_capacity *capacity, const struct hl_demand *demands,
                           size_t count, int *assigned)
{
    enum hl_fit counters = match_counters(capacity, demands, count, assigned);
    if (counters == HL_FIT_LACKS_COUNTERS)
        return counters;
    enum hl_fit shared = check_shared_state(demands, count);
    return shared != HL_FITS ? shared : counters;
}

const char *hl_fit_reason(enum hl_fit fit)
{
    static const char *const reasons[] = {
        [HL_FIT_LACKS_COUNTERS] = "the PMU has too few counters that can hold its events",
        [HL_FIT_LACKS_WATCHDOG_COUNTER] =
            "its events need the counter that the NMI watchdog holds; 'sudo sysctl "
            "kernel.nmi_watchdog=0' frees it",
        [HL_FIT_LACKS_REGISTER] =
            "its events need more offcore, latency or filter registers than the PMU has",
        [HL_FIT_DISAGREES] = "its events disagree on a selector that all the counters share",
    };
    return reasons[fit];
}
