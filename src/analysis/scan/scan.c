#include "analysis/scan/scan.h"

#include "analysis/scan/pass.h"
#include "analysis/scan/periods.h"
#include "analysis/scan/time_span.h"

static const struct hl_filter everything;

struct hl_scan *hl_scan_new(const struct hl_session *session, const struct hl_filter *filter)
{
    struct hl_scan *scan = calloc(1, sizeof(*scan));
    if (!scan)
        return NULL;
    *scan = (struct hl_scan){session, filter ? filter : &everything, session->workers,
                             .resolver = hl_resolver_new(session)};
    scan->failed = !hl_scan_totals_init(&scan->totals, hl_session_event_count(session),
                                        scan->filter->conditions.count) ||
                   !scan->resolver;
    return scan;
}

struct hl_scan *hl_scaled_scan(struct hl_scan *scan)
{
    if (!scan || scan->is_scaled || (!scan->scaled && !hl_periods_differ(scan->session)))
        return NULL;
    if (!scan->scaled && (scan->scaled = hl_scan_new(scan->session, scan->filter)))
        scan->scaled->is_scaled = true;
    scan->failed |= !scan->scaled;
    return scan->scaled;
}

void hl_scan_scale(struct hl_scan *scan)
{
    if (scan)
        scan->is_scaled = hl_periods_differ(scan->session);
}

void *hl_scan_add(struct hl_scan *scan, const struct hl_collector_ops *ops, unsigned needs)
{
    if (!scan || scan->failed)
        return NULL;
    struct hl_collector *collector = calloc(1, ops->size);
    if (!collector || !hl_array_push(&scan->collectors, collector)) {
        free(collector);
        scan->failed = true;
        return NULL;
    }
    *collector = (struct hl_collector){ops, scan, needs, .wants_pass = ops->add != NULL};
    return collector;
}

/* Shares of time are of the whole recording, whose header may not say how long it is. */
static bool find_whole_span(struct hl_pass pass, struct hl_number_range *times,
                            struct hl_error *error)
{
    const struct hl_features *features = &pass.session->recording->features;
    *times = (struct hl_number_range){features->first_sample_time, features->last_sample_time};
    if (times->first != 0 && times->first <= times->last)
        return true;
    struct hl_time_span span = {{&hl_time_span_ops}};
    pass.selection = &(struct hl_selection){&everything};
    pass.collectors = &(struct hl_collector *){&span.collector};
    pass.collector_count = pass.unscaled_count = 1;
    bool done = hl_pass_run(&pass, error);
    *times = span.times;
    return done;
}

static bool end_first_pass(void *context, struct hl_error *error)
{
    for (const struct hl_scan *scan = context; scan; scan = scan->scaled) {
        for (size_t at = 0; at < scan->collectors.count; at++) {
            struct hl_collector *collector = scan->collectors.items[at];
            if (collector->ops->end_first_pass && !collector->ops->end_first_pass(collector))
                return hl_fail_memory(error);
        }
    }
    return true;
}

/* `wanting` has room for all the collectors. */
static struct hl_pass plan_pass(struct hl_scan *first, struct hl_pass pass, unsigned number,
                                struct hl_collector **wanting)
{
    pass.collectors = wanting;
    pass.meanwhile = number == 1 ? end_first_pass : NULL;
    pass.context = first;
    for (struct hl_scan *scan = first; scan; scan = scan->scaled) {
        for (size_t at = 0; at < scan->collectors.count; at++) {
            if (scan->collectors.items[at]->wants_pass)
                wanting[pass.collector_count++] = scan->collectors.items[at];
        }
        if (!scan->is_scaled)
            pass.unscaled_count = pass.collector_count;
        if (number == 0)
            *(scan->is_scaled ? &pass.scaled_totals : &pass.totals) = &scan->totals;
    }
    return pass;
}

static bool run_passes(struct hl_scan *scan, struct hl_pass common, struct hl_collector **wanting,
                       struct hl_error *error)
{
    for (unsigned number = 0;; number++) {
        struct hl_pass pass = plan_pass(scan, common, number, wanting);
        if (pass.collector_count == 0 && number > 0)
            return number > 1 || end_first_pass(scan, error);
        if (!hl_pass_run(&pass, error))
            return false;
        for (size_t at = 0; at < pass.collector_count; at++) {
            wanting[at]->wants_pass = false;
            if (wanting[at]->ops->end_pass && !wanting[at]->ops->end_pass(wanting[at]))
                return hl_fail_memory(error);
        }
    }
}

static bool collect(struct hl_scan *scan, struct hl_error *error)
{
    struct hl_resolver *resolvers[HL_MOST_WORKERS] = {scan->resolver};
    struct hl_selection selection = {0};
    struct hl_pass pass = {scan->session, &selection, .workers = scan->workers,
                           .resolvers = resolvers, .cancelled = scan->cancelled};
    struct hl_number_range span = {0};
    size_t count = scan->collectors.count + (scan->scaled ? scan->scaled->collectors.count : 0);
    struct hl_collector **wanting = calloc(count + 1, sizeof(void *));
    bool done = (wanting || hl_fail_memory(error)) &&
                (scan->filter->time_shares.count == 0 || find_whole_span(pass, &span, error)) &&
                hl_selection_make(&selection, scan->session, scan->filter, span, error) &&
                run_passes(scan, pass, wanting, error);
    free((void *)wanting);
    hl_selection_free(&selection);
    for (unsigned number = 1; number < scan->workers; number++)
        hl_resolver_free(resolvers[number]);
    return done;
}

static bool finish(struct hl_scan *scan, struct hl_error *error)
{
    for (size_t at = scan->collectors.count; at-- > 0;) {
        struct hl_collector *collector = scan->collectors.items[at];
        if (collector->ops->finish && !collector->ops->finish(collector))
            return hl_fail_memory(error);
    }
    return !scan->resolver->labeler.failed || hl_fail_memory(error);
}

bool hl_scan_run(struct hl_scan *scan, struct hl_error *error)
{
    if (!scan || scan->failed || (scan->scaled && scan->scaled->failed))
        return hl_fail_memory(error);
    if (scan->scaled)
        scan->scaled->workers = scan->workers;
    return collect(scan, error) && (!scan->scaled || finish(scan->scaled, error)) &&
           finish(scan, error);
}

static void free_scan(struct hl_scan *scan)
{
    if (!scan)
        return;
    for (size_t at = 0; at < scan->collectors.count; at++) {
        struct hl_collector *collector = scan->collectors.items[at];
        if (collector->ops->free)
            collector->ops->free(collector);
        free(collector);
    }
    hl_array_free(&scan->collectors);
    hl_scan_totals_free(&scan->totals);
    hl_resolver_free(scan->resolver);
    free(scan);
}

void hl_scan_free(struct hl_scan *scan)
{
    struct hl_scan *scaled = scan ? scan->scaled : NULL;
    free_scan(scan);
    free_scan(scaled);
}
