#include "analysis/scan/selection.h"

#include "base/text.h"

enum { MOST_EVENTS_LISTED = 12 };

static bool contains_ignoring_case(const char *text, const char *part)
{
    size_t length = strlen(part);
    for (size_t left = strlen(text); left >= length; left--, text++) {
        if (hl_span_is_ignoring_case((struct hl_span){text, length}, part))
            return true;
    }
    return false;
}

/* An event's whole name selects it alone. Anything else selects all whose names hold it. */
static bool select_events(const struct hl_session *session, const char *wanted, bool *events)
{
    bool found = false;
    for (int by_part = 0; by_part <= 1 && !found; by_part++) {
        for (size_t i = 0; i < hl_session_event_count(session); i++) {
            const char *name = hl_session_event_name(session, i);
            if (by_part ? contains_ignoring_case(name, wanted) : strcmp(name, wanted) == 0)
                found = events[i] = true;
        }
    }
    return found;
}

static bool make_events(struct hl_selection *selection, const struct hl_session *session,
                        struct hl_error *error)
{
    const struct hl_string_list *wanted = &selection->filter->events;
    size_t count = hl_session_event_count(session);
    if (wanted->count == 0)
        return true;
    selection->events = calloc(count + 1, sizeof(bool));
    if (!selection->events)
        return hl_fail_memory(error);
    for (size_t i = 0; i < wanted->count; i++) {
        if (select_events(session, wanted->items[i], selection->events))
            continue;
        hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "%s has no event '%s'; it has",
                     session->recording->name, wanted->items[i]);
        for (size_t event = 0; event < HL_MIN(count, MOST_EVENTS_LISTED); event++)
            hl_error_append(error, "%s %s", event ? "," : "",
                            hl_session_event_name(session, event));
        if (count > MOST_EVENTS_LISTED)
            hl_error_append(error, " and more: see 'hwlens info'");
        return false;
    }
    return true;
}

static bool is_listed(const struct hl_string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

static bool make_backings(struct hl_selection *selection, const struct hl_history *history)
{
    const struct hl_string_list *dsos = &selection->filter->dsos;
    if (dsos->count == 0)
        return true;
    selection->takes_unmapped = is_listed(dsos, "[unknown]");
    selection->backings = calloc(hl_history_backing_count(history) + 1, sizeof(bool));
    for (size_t i = 0; selection->backings && i < hl_history_backing_count(history); i++) {
        const struct hl_backing *backing = hl_history_backing(history, i);
        selection->backings[i] = is_listed(dsos, backing->name) || is_listed(dsos, backing->path);
    }
    return selection->backings;
}

static bool make_labels(struct hl_string_list *labels, const struct hl_session *session,
                        const struct hl_string_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *label = hl_labels_add(session->labels, names->items[i]);
        if (!label || !hl_array_push(labels, label))
            return false;
    }
    return true;
}

static uint64_t time_at(struct hl_number_range span, double share)
{
    uint64_t length = span.last - span.first;
    double offset = share * (double)length + 0.5;
    return offset >= (double)length ? span.last : span.first + (uint64_t)offset;
}

static bool make_times(struct hl_selection *selection, struct hl_number_range span)
{
    const struct hl_filter *filter = selection->filter;
    for (size_t i = 0; i < filter->times.count; i++) {
        if (!hl_array_push(&selection->times, filter->times.items[i]))
            return false;
    }
    for (size_t i = 0; i < filter->time_shares.count; i++) {
        struct hl_number_range range = {time_at(span, filter->time_shares.items[i].first),
                                        time_at(span, filter->time_shares.items[i].last)};
        /* A sample on the border of two slices belongs to the later. */
        range.last -= range.last != span.last && range.last > 0;
        if (!hl_array_push(&selection->times, range))
            return false;
    }
    return true;
}

bool hl_selection_make(struct hl_selection *selection, const struct hl_session *session,
                       const struct hl_filter *filter, struct hl_number_range span,
                       struct hl_error *error)
{
    *selection = (struct hl_selection){filter, !hl_filter_is_empty(filter),
                                       filter->dsos.count + filter->symbols.count > 0};
    if (!make_backings(selection, session->history) || !make_times(selection, span) ||
        !make_labels(&selection->comms, session, &filter->comms) ||
        !make_labels(&selection->symbols, session, &filter->symbols))
        return hl_fail_memory(error);
    return make_events(selection, session, error);
}

void hl_selection_free(struct hl_selection *selection)
{
    free(selection->events);
    free(selection->backings);
    hl_array_free(&selection->comms);
    hl_array_free(&selection->symbols);
    hl_array_free(&selection->times);
}

static bool takes_number(const struct hl_number_ranges *ranges, uint64_t number)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (number >= ranges->items[i].first && number <= ranges->items[i].last)
            return true;
    }
    return ranges->count == 0;
}

static bool takes_label(const struct hl_string_list *labels, const char *label)
{
    for (size_t i = 0; i < labels->count; i++) {
        if (labels->items[i] == label)
            return true;
    }
    return labels->count == 0;
}

bool hl_selection_takes_sample(const struct hl_selection *selection, const struct hl_access *access)
{
    const struct hl_filter *filter = selection->filter;
    return (!selection->events || selection->events[access->event]) &&
           (!filter->directions || filter->directions & hl_access_direction(access)) &&
           takes_number(&filter->pids, access->pid) && takes_number(&filter->tids, access->tid) &&
           takes_number(&filter->cpus, access->cpu) &&
           takes_number(&selection->times, access->time) &&
           takes_label(&selection->comms, access->comm);
}

bool hl_selection_takes_code(const struct hl_selection *selection, const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->code.mapping;
    if (selection->backings &&
        !(mapping ? selection->backings[mapping->backing->index] : selection->takes_unmapped))
        return false;
    return takes_label(&selection->symbols, access->code.name);
}
