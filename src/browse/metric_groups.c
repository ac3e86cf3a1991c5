#include "browse/metric_groups.h"

#include <string.h>

#include "browse/presence.h"
#include "catalog/metrics.h"
#include "metric/model.h"

static const struct hl_column columns[] = {
    {"name", "Group"},
    {"count", "Metrics"},
    {"description", "Description", HL_COLUMN_ELASTIC},
    {"metrics", NULL, HL_COLUMN_DATA_ONLY},
};

struct membership {
    const char *group;
    const char *metric;
};

struct memberships HL_ARRAY_OF(struct membership);

static int compare(const void *left_item, const void *right_item)
{
    const struct membership *left = left_item, *right = right_item;
    int order = strcasecmp(left->group, right->group);
    order = order != 0 ? order : strcmp(left->group, right->group);
    return order != 0 ? order : strcmp(left->metric, right->metric);
}

static bool gather(const struct hl_query *query, struct hl_metric_library *library,
                   struct memberships *memberships)
{
    for (size_t at = 0; at < library->entries.count; at++) {
        const struct hl_metric_definition *metric = &library->entries.items[at].definition;
        if (library->entries.items[at].replaced || !metric->groups ||
            (metric->compat &&
             !hl_present_pmu(query, metric->pmu ? metric->pmu : "", metric->compat)))
            continue;
        struct hl_span rest = hl_span_of(metric->groups), group;
        while (hl_span_split(&rest, ';', &group)) {
            group = hl_span_trim(group);
            const char *name = hl_arena_substring(&library->arena, group.text, group.length);
            if (!name || (hl_metric_library_selects(library, (uint32_t)at, name) && *name &&
                          !hl_array_push(memberships, (struct membership){name, metric->name})))
                return false;
        }
    }
    hl_array_sort(memberships, compare);
    return true;
}

/* Adds the group that starts at `first`, and returns where the next starts. */
static const struct membership *add_group(struct hl_table *table, const struct hl_query *query,
                                          const struct membership *first,
                                          const struct membership *end)
{
    struct hl_buffer members = {0};
    size_t count = 0;
    const struct membership *at = first;
    for (; at < end && strcmp(at->group, first->group) == 0; at++) {
        /* A hybrid CPU has one metric of a name for each kind of core. */
        if (at == first || strcmp(at->metric, at[-1].metric) != 0)
            hl_buffer_format(&members, "%s%s", count++ > 0 ? ";" : "", at->metric);
    }
    struct hl_catalog_group group;
    if (!hl_model_find_group(hl_encoder_model(query->encoder), hl_span_of(first->group), &group) ||
        strcmp(group.name, first->group) != 0)
        group.description = NULL;
    hl_table_add(table, hl_text(first->group), hl_unsigned(count),
                 hl_text_unless_empty(group.description), hl_text(hl_buffer_string(&members)));
    table->failed |= members.failed;
    hl_buffer_free(&members);
    return at;
}

struct hl_table *hl_list_metric_groups(const struct hl_query *query, struct hl_error *error)
{
    struct hl_metric_library library = {0};
    struct memberships all = {0};
    struct hl_table *table = NULL;
    if (hl_metric_library_add_model(&library, hl_encoder_model(query->encoder), error) &&
        gather(query, &library, &all))
        table = hl_table_new(columns, HL_COUNT(columns));
    for (const struct membership *at = all.items; table && at && at < all.items + all.count;)
        at = add_group(table, query, at, all.items + all.count);
    hl_query_add_facts(query, table);
    hl_array_free(&all);
    hl_metric_library_free(&library);
    return hl_table_finish(table, error);
}
