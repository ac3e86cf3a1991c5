#include "metric/library.h"

#include <string.h>

#include "metric/expression.h"

#define MAX_NAME_LENGTH 255

static bool same_pmu(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "") == 0;
}

/* False when the name is too long for a metric. */
static bool fold_case(const char *name, char folded[MAX_NAME_LENGTH], size_t *length)
{
    *length = strlen(name);
    if (*length > MAX_NAME_LENGTH)
        return false;
    for (size_t at = 0; at < *length; at++)
        folded[at] = hl_lower(name[at]);
    return true;
}

/* Empty strings become NULL. */
static bool take_strings(struct hl_arena *arena, struct hl_metric_definition *definition)
{
    const char **strings[] = {
        &definition->name,       &definition->expression,  &definition->groups,
        &definition->scale_unit, &definition->threshold,   &definition->constraint,
        &definition->pmu,        &definition->description, &definition->note,
        &definition->compat,
    };
    for (size_t at = 0; at < HL_COUNT(strings); at++) {
        const char *text = *strings[at];
        if (!text || !*text) {
            *strings[at] = NULL;
        } else if (definition->from_user) {
            *strings[at] = hl_arena_string(arena, text);
            if (!*strings[at])
                return false;
        }
    }
    return true;
}

/* Settles which of two entries of one name stand. */
static void settle(struct hl_library_entry *earlier, struct hl_library_entry *later)
{
    const struct hl_metric_definition *old = &earlier->definition, *new = &later->definition;
    if (earlier->replaced)
        return;
    if (new->from_user && (same_pmu(old->pmu, new->pmu) || (!new->pmu && !old->from_user)))
        earlier->replaced = true;
    else if (!new->from_user && old->from_user && !old->pmu)
        later->replaced = true;
    else if (same_pmu(old->pmu, new->pmu) && (old->from_user || !new->compat))
        later->replaced = true;
}

bool hl_metric_library_add(struct hl_metric_library *library,
                           const struct hl_metric_definition *definition, struct hl_error *error)
{
    char folded[MAX_NAME_LENGTH];
    size_t length;
    if (!fold_case(definition->name, folded, &length) || length == 0)
        return hl_fail(error, HL_ERROR_INPUT, "a metric's name must have 1 to %d characters",
                       MAX_NAME_LENGTH);

    struct hl_library_entry entry = {.definition = *definition, .next_of_name = HL_NO_NAME};
    if (!take_strings(&library->arena, &entry.definition) ||
        !hl_array_reserve(&library->entries, 1) || !hl_array_reserve(&library->first_of_name, 1))
        return hl_fail_memory(error);
    uint32_t name = hl_names_add(&library->names, folded, length);
    if (name == HL_NO_NAME)
        return hl_fail_memory(error);
    if (name == library->first_of_name.count)
        library->first_of_name.items[library->first_of_name.count++] = HL_NO_NAME;

    uint32_t *link = &library->first_of_name.items[name];
    for (; *link != HL_NO_NAME; link = &library->entries.items[*link].next_of_name)
        settle(&library->entries.items[*link], &entry);
    *link = (uint32_t)library->entries.count;
    library->entries.items[library->entries.count++] = entry;
    return true;
}

uint32_t hl_metric_library_find(const struct hl_metric_library *library, const char *name,
                                const char *pmu)
{
    char folded[MAX_NAME_LENGTH];
    size_t length;
    if (!fold_case(name, folded, &length))
        return HL_NO_NAME;
    uint32_t number = hl_names_find(&library->names, folded, length);
    if (number == HL_NO_NAME)
        return HL_NO_NAME;

    uint32_t found = HL_NO_NAME;
    for (uint32_t at = library->first_of_name.items[number]; at != HL_NO_NAME;
         at = library->entries.items[at].next_of_name) {
        const struct hl_library_entry *entry = &library->entries.items[at];
        if (entry->replaced)
            continue;
        if (same_pmu(entry->definition.pmu, pmu))
            return at;
        if (found == HL_NO_NAME && (!pmu || !entry->definition.pmu))
            found = at;
    }
    return found;
}

bool hl_metric_library_parse(struct hl_metric_library *library, uint32_t index,
                             struct hl_error *error)
{
    struct hl_library_entry *entry = &library->entries.items[index];
    const struct hl_metric_definition *definition = &entry->definition;
    if (entry->expression)
        return true;
    if (definition->threshold) {
        entry->threshold = hl_expression_parse(definition->threshold, &library->arena, error);
        if (!entry->threshold) {
            hl_error_prefix(error, "the threshold of %s", definition->name);
            return false;
        }
    }
    entry->expression = hl_expression_parse(definition->expression ? definition->expression : "NaN",
                                            &library->arena, error);
    if (!entry->expression)
        hl_error_prefix(error, "the formula of %s", definition->name);
    return entry->expression != NULL;
}

static bool has_group(const struct hl_metric_definition *definition, const char *group,
                      bool (*is_same)(struct hl_span span, const char *text))
{
    if (!definition->groups)
        return false;
    struct hl_span rest = hl_span_of(definition->groups), piece;
    while (hl_span_split(&rest, ';', &piece)) {
        if (is_same(hl_span_trim(piece), group))
            return true;
    }
    return false;
}

bool hl_metric_in_group(const struct hl_metric_definition *definition, const char *group)
{
    return has_group(definition, group, hl_span_is_ignoring_case);
}

bool hl_metric_library_selects(const struct hl_metric_library *library, uint32_t entry,
                               const char *group)
{
    const struct hl_metric_definition *definition = &library->entries.items[entry].definition;
    if (!hl_metric_in_group(definition, group) ||
        (library->entries.items[entry].is_spare && strncasecmp(group, "TopdownL", 8) == 0))
        return false;
    if (definition->from_user || has_group(definition, group, hl_span_is))
        return true;
    for (size_t at = 0; at < library->entries.count; at++) {
        const struct hl_metric_definition *other = &library->entries.items[at].definition;
        if (!library->entries.items[at].replaced && !other->from_user &&
            other->is_built_in != definition->is_built_in && has_group(other, group, hl_span_is))
            return false;
    }
    return true;
}

void hl_metric_library_free(struct hl_metric_library *library)
{
    hl_array_free(&library->entries);
    hl_array_free(&library->first_of_name);
    hl_names_free(&library->names);
    hl_arena_free(&library->arena);
}
