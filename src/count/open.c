#include "count/open.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "count/obstacles.h"
#include "count/uncore_sites.h"
#include "machine/policy.h"
#include "machine/topology.h"

/* One unit of one group of the plan, at one site. */
struct opening {
    struct hl_counters *counters;
    const struct hl_target *target;
    struct hl_index_list members; /* counters, the leader first */
    size_t unit;
    struct hl_count_site site;
    int cpu; /* the site's, or one of those that a task is counted on in turn */

    size_t leader; /* into `open`, or HL_NO_INDEX */
    size_t vanished_sites;
    struct hl_refusal denial;
    bool denied;
};

enum outcome { OPENED, RETRY, SKIP_EVENT, SKIP_SITE, FAILED };

/* A software event in an uncore group has the one unit. */
static const struct hl_event *unit_of(const struct opening *opening, size_t counter)
{
    const struct hl_event *unit = hl_counter_unit(opening->counters, counter, opening->unit);
    return unit ? unit : hl_counter_unit(opening->counters, counter, 0);
}

static unsigned imposed_privilege(const struct hl_counters *counters, const struct hl_event *unit)
{
    if ((unit->requests & HL_REQUEST_PRIVILEGE) || !hl_event_heeds_privilege(unit))
        return 0;
    return counters->flags & (HL_COUNT_USER_ONLY | HL_COUNT_KERNEL_ONLY);
}

static struct hl_perf_attr counting_attr(const struct opening *opening, size_t counter)
{
    const struct hl_event *unit = unit_of(opening, counter);
    struct hl_perf_attr attr = unit->attr;
    bool leads = opening->leader == HL_NO_INDEX;
    bool follows_task = opening->site.attachment.cpu < 0;

    attr.sample_period = attr.freq = attr.precise_ip = 0;
    attr.sample_type = attr.branch_sample_type = 0;
    attr.disabled = leads;
    attr.enable_on_exec = leads && follows_task && opening->target->starts_on_exec;
    attr.pinned &= leads;
    attr.exclusive &= leads;
    attr.exclude_guest |= opening->counters->states.items[counter].host_only;
    attr.inherit = follows_task &&
                   (unit->requests & HL_REQUEST_INHERIT ? attr.inherit : opening->target->inherit);
    attr.inherit_stat = attr.inherit && opening->target->reports_threads;
    /* Reading an inherited group fails while a child is half way through a fork or an exit. */
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (attr.inherit ? 0 : PERF_FORMAT_GROUP);

    unsigned imposed = imposed_privilege(opening->counters, unit);
    if (imposed == HL_COUNT_USER_ONLY || opening->counters->states.items[counter].user_only)
        attr.exclude_kernel = attr.exclude_hv = 1;
    else if (imposed == HL_COUNT_KERNEL_ONLY)
        attr.exclude_user = attr.exclude_hv = 1;
    return attr;
}

static void record_open_event(struct opening *opening, size_t counter, int descriptor,
                              const struct hl_perf_attr *attr)
{
    struct hl_counters *counters = opening->counters;
    if (opening->leader == HL_NO_INDEX)
        opening->leader = counters->open.count;
    counters->open.items[counters->open.count++] = (struct hl_open_event){
        .descriptor = descriptor,
        .counter = counter,
        .scope = opening->site.scope,
        .reads_as_group = attr->read_format & PERF_FORMAT_GROUP,
        .starts_on_exec = attr->enable_on_exec,
        .inherits = attr->inherit,
    };
    counters->open.items[opening->leader].group_size++;

    if (counters->states.items[counter].moved)
        hl_warn(&counters->warnings,
                "a group is split, since the kernel has fewer counters for it than the tables "
                "promise; the group column shows what ran together");
}

/* Moves a counter to the next group that its planned one has spilled into. */
static void move_to_next_group(struct opening *opening, size_t counter)
{
    struct hl_counters *counters = opening->counters;
    uint32_t current = counters->list.items[counter].group;
    uint32_t next = counters->last_group_number + 1;
    for (size_t i = 0; i < opening->members.count; i++) {
        uint32_t number = counters->list.items[opening->members.items[i]].group;
        if (number > current && number < next)
            next = number;
    }
    counters->last_group_number = HL_MAX(counters->last_group_number, next);
    counters->states.items[counter].moved = true;
    for (size_t i = counter; i < counters->list.count; i++) {
        if (counters->states.items[i].source == counter)
            counters->list.items[i].group = next;
    }
}

static bool could_leave_out_kernel(const struct opening *opening, size_t counter,
                                   const struct hl_perf_attr *attr)
{
    const struct hl_event *unit = unit_of(opening, counter);
    const struct hl_policy *policy = hl_machine_policy(opening->counters->machine);
    return opening->site.attachment.cpu < 0 && !attr->exclude_kernel && !attr->exclude_user &&
           !(unit->requests & HL_REQUEST_PRIVILEGE) && unit->kind != HL_EVENT_OTHER &&
           !hl_policy_allows_kernel(policy) && policy->paranoid <= 2;
}

static enum outcome handle_refusal(struct opening *opening, size_t counter,
                                   const struct hl_perf_attr *attr, int cause,
                                   struct hl_error *error)
{
    struct hl_counters *counters = opening->counters;
    if (cause == ESRCH)
        return SKIP_SITE;
    if (cause == EMFILE && (counters->flags & HL_COUNT_RAISE_FILE_LIMIT) &&
        hl_raise_open_file_limit())
        return RETRY;
    if (cause == EACCES && could_leave_out_kernel(opening, counter, attr))
        return hl_counter_leave_out_kernel(counters, counter) || hl_fail_memory(error) ? RETRY
                                                                                       : FAILED;
    /* A PMU that is lent to guests cannot count them for the host. */
    const struct hl_event *unit = unit_of(opening, counter);
    if (cause == EOPNOTSUPP && !attr->exclude_guest && unit->kind == HL_EVENT_CORE &&
        !(unit->requests & HL_REQUEST_GUEST_OR_HOST)) {
        counters->states.items[counter].host_only = true;
        return RETRY;
    }
    if (opening->leader != HL_NO_INDEX && (cause == EINVAL || cause == ENOSPC)) {
        move_to_next_group(opening, counter);
        return SKIP_EVENT;
    }

    struct hl_refusal refusal;
    hl_explain_refusal(counters->machine, attr, opening->site.attachment, cause, &refusal);
    if (cause == EMFILE || cause == ENFILE || cause == ENOMEM) {
        hl_fail_refused(error, &refusal);
        return FAILED;
    }
    if (hl_refusal_is_denial(&refusal)) {
        opening->denial = refusal;
        opening->denied = true;
    }
    hl_counter_refused(counters, counter, &refusal);
    return SKIP_EVENT;
}

static enum outcome open_member(struct opening *opening, size_t counter, struct hl_error *error)
{
    struct hl_counters *counters = opening->counters;
    if (counters->states.items[counter].missing)
        return SKIP_EVENT;
    if (!hl_array_reserve(&counters->open, 1)) {
        hl_error_set_memory(error);
        return FAILED;
    }
    struct hl_perf_attr attr = counting_attr(opening, counter);
    int group =
        opening->leader == HL_NO_INDEX ? -1 : counters->open.items[opening->leader].descriptor;
    struct hl_attachment attachment = opening->site.attachment;
    attachment.cpu = opening->cpu;
    int descriptor = hl_machine_open_event(counters->machine, &attr, attachment, group);
    if (descriptor < 0)
        return handle_refusal(opening, counter, &attr, errno, error);
    record_open_event(opening, counter, descriptor, &attr);
    return OPENED;
}

/* The lowest group number above `after` that a member has, or 0. */
static uint32_t next_group_number(const struct opening *opening, uint32_t after)
{
    uint32_t next = 0;
    for (size_t i = 0; i < opening->members.count; i++) {
        uint32_t number = opening->counters->list.items[opening->members.items[i]].group;
        if (number > after && (next == 0 || number < next))
            next = number;
    }
    return next;
}

static bool open_on_cpu(struct opening *opening, struct hl_error *error)
{
    for (uint32_t number = 0; (number = next_group_number(opening, number)) != 0;) {
        opening->leader = HL_NO_INDEX;
        for (size_t i = 0; i < opening->members.count; i++) {
            size_t counter = opening->members.items[i];
            enum outcome outcome =
                opening->counters->list.items[counter].group == number ? RETRY : SKIP_EVENT;
            while (outcome == RETRY)
                outcome = open_member(opening, counter, error);
            opening->vanished_sites += outcome == SKIP_SITE;
            if (outcome == SKIP_SITE || outcome == FAILED)
                return outcome == SKIP_SITE;
        }
    }
    return true;
}

/* An inherited event needs a ring to report threads, and can have one only if it has one CPU. */
static bool open_at_site(struct opening *opening, const struct hl_event *unit,
                         struct hl_error *error)
{
    opening->cpu = opening->site.attachment.cpu;
    if (!opening->target->reports_threads || !opening->target->inherit)
        return open_on_cpu(opening, error);
    const struct hl_cpu_list *online = hl_machine_online_cpus(opening->counters->machine);
    struct hl_cpu_list own = {0};
    bool opened = !unit->cpus || hl_cpu_list_parse(&own, hl_span_of(unit->cpus), error);
    for (size_t i = 0; opened && i < online->count; i++) {
        opening->cpu = online->items[i];
        if (own.count == 0 || hl_cpu_list_has(&own, opening->cpu))
            opened = open_on_cpu(opening, error);
    }
    hl_array_free(&own);
    return opened;
}

static bool find_sites(const struct opening *opening, const struct hl_event *unit,
                       struct hl_count_sites *sites, struct hl_error *error)
{
    struct hl_machine *machine = opening->counters->machine;
    struct hl_cpu_list cpus = {0};
    bool found = !unit->cpus || hl_cpu_list_parse(&cpus, hl_span_of(unit->cpus), error);
    if (found && !(unit->kind == HL_EVENT_UNCORE && cpus.count > 0
                       ? hl_target_uncore_sites(opening->target, machine, &cpus, sites)
                       : hl_target_sites(opening->target, &cpus, sites)))
        found = hl_fail_memory(error);
    /* An uncore PMU's own list has one CPU for each counter already. */
    if (unit->per_package && (unit->kind != HL_EVENT_UNCORE || cpus.count == 0))
        hl_sites_keep_one_per_die(sites, machine);
    if ((unit->requests & HL_REQUEST_PER_CORE) && opening->target->breakdown == HL_BREAKDOWN_CPU)
        hl_warn(&opening->counters->warnings,
                "the term percore is ignored; --per-core adds up the threads of each core");
    size_t nodes =
        opening->target->breakdown == HL_BREAKDOWN_NODE ? opening->target->scopes.count : 0;
    if (unit->kind == HL_EVENT_UNCORE && sites->count > 0 && sites->count < nodes)
        hl_warn(&opening->counters->warnings,
                "uncore units that serve several NUMA nodes are counted once, under the first of "
                "them; --per-socket shows them whole");
    hl_array_free(&cpus);
    return found;
}

/* The member that decides where the group runs: software events can run anywhere. */
static size_t find_anchor(const struct opening *opening)
{
    for (size_t i = 0; i < opening->members.count; i++) {
        enum hl_event_kind kind =
            hl_counter_unit(opening->counters, opening->members.items[i], 0)->kind;
        if (kind != HL_EVENT_SOFTWARE && kind != HL_EVENT_TRACEPOINT)
            return opening->members.items[i];
    }
    return opening->members.items[0];
}

static bool open_units(struct opening *opening, struct hl_error *error)
{
    size_t anchor = find_anchor(opening);
    struct hl_count_sites sites = {0};
    bool opened = true;
    const struct hl_event *unit;
    for (opening->unit = 0;
         opened && (unit = hl_counter_unit(opening->counters, anchor, opening->unit));
         opening->unit++) {
        sites.count = 0;
        opened = find_sites(opening, unit, &sites, error);
        for (size_t i = 0; opened && i < sites.count; i++) {
            opening->site = sites.items[i];
            opened = open_at_site(opening, unit, error);
        }
    }
    hl_array_free(&sites);
    return opened;
}

static size_t source_in_group(const struct hl_counters *counters, size_t event, size_t group)
{
    const struct hl_counter_state *state = counters->states.items;
    while (state->event != event || state->group != group)
        state++;
    return state->source;
}

static bool open_group(struct opening *opening, size_t group, struct hl_error *error)
{
    struct hl_counters *counters = opening->counters;
    const struct hl_index_list *events = &counters->plan->groups.items[group].members;
    opening->members.count = 0;
    for (size_t i = 0; i < events->count; i++) {
        size_t counter = source_in_group(counters, events->items[i], group);
        if (!counters->states.items[counter].missing &&
            !hl_index_list_add(&opening->members, counter))
            return hl_fail_memory(error);
    }
    return opening->members.count == 0 || open_units(opening, error);
}

static bool prepare_counters(struct hl_counters *counters, const struct hl_target *target)
{
    for (size_t i = 0; i < counters->states.count; i++) {
        const struct hl_counter_state *state = &counters->states.items[i];
        if (state->source != i || state->group == HL_NO_INDEX)
            continue;
        hl_counter_check(counters, i, target);
        unsigned imposed = imposed_privilege(counters, hl_counter_unit(counters, i, 0));
        if (imposed &&
            !hl_counter_add_modifier(counters, i, imposed == HL_COUNT_USER_ONLY ? 'u' : 'k'))
            return false;
    }
    return true;
}

static bool check_something_is_open(const struct opening *opening, struct hl_error *error)
{
    if (opening->counters->open.count > 0)
        return true;
    if (opening->denied)
        return hl_fail_refused(error, &opening->denial);
    if (opening->vanished_sites > 0)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "task %d does not exist, or has just ended",
                       (int)opening->site.attachment.pid);
    return true;
}

bool hl_counters_open(struct hl_counters *counters, const struct hl_target *target, uint32_t pass,
                      struct hl_error *error)
{
    hl_counters_close(counters);
    bool is_first_opening = counters->scope_count == 0;
    if (is_first_opening && !prepare_counters(counters, target))
        return hl_fail_memory(error);
    counters->scope_count = target->scopes.count;

    struct opening opening = {.counters = counters, .target = target};
    bool opened = true;
    for (size_t i = 0; opened && i < counters->plan->groups.count; i++) {
        uint32_t its_pass = counters->plan->groups.items[i].pass;
        if (pass == HL_EVERY_PASS || its_pass == HL_EVERY_PASS || its_pass == pass)
            opened = open_group(&opening, i, error);
    }
    hl_array_free(&opening.members);

    opened = opened && check_something_is_open(&opening, error);
    while (opened && counters->tallies.count < counters->open.count)
        opened =
            hl_array_push(&counters->tallies, (struct hl_raw_count){0}) || hl_fail_memory(error);
    if (!opened)
        hl_counters_close(counters);
    return opened;
}
