#include "catalog/compile/families.h"

#include "base/text.h"
#include "catalog/entries.h"

/* What an event made from its masks shares with the first of them. */
#define SHARED_FLAGS (HL_CATALOG_PER_PACKAGE | HL_CATALOG_PER_CORE)

void hl_families_add(struct hl_families *families, struct hl_sections *sections,
                     const struct hl_event_record *record)
{
    const char *name = hl_sections_string(sections, record->name);
    size_t length = record->mask_offset ? record->mask_offset - 1 : strlen(name);
    struct hl_buffer key = {0};
    hl_buffer_format(&key, "%u %u ", (unsigned)record->pmu, (unsigned)record->compat);
    for (size_t i = 0; i < length; i++)
        hl_buffer_add_char(&key, hl_lower(name[i]));

    struct hl_family_member member = {
        .record = *record,
        .family = key.failed ? HL_NO_NAME : hl_names_add(&families->keys, key.data, key.size),
        .arrival = (uint32_t)families->members.count,
    };
    if (member.family == HL_NO_NAME || !hl_array_push(&families->members, member))
        sections->failed = true;
    hl_buffer_free(&key);
}

static int compare_members(const void *left_member, const void *right_member)
{
    const struct hl_family_member *left = left_member;
    const struct hl_family_member *right = right_member;
    if (left->family != right->family)
        return HL_COMPARE(left->family, right->family);
    if (!left->record.mask_offset != !right->record.mask_offset)
        return left->record.mask_offset ? 1 : -1;
    return HL_COMPARE(left->arrival, right->arrival);
}

static bool set_event_name(struct hl_sections *sections, struct hl_event_record *event,
                           const struct hl_event_record *mask)
{
    char *name = strndup(hl_sections_string(sections, mask->name), mask->mask_offset - 1);
    event->name = hl_sections_text(sections, name);
    free(name);
    return event->name != 0;
}

/* Vendor tables list only whole names, so the event behind them has to be made up. */
static struct hl_event_record make_event(struct hl_sections *sections,
                                         const struct hl_family_member *masks, size_t count)
{
    const struct hl_event_record *first = &masks[0].record;
    struct hl_event_record event = {
        .pmu = first->pmu,
        .topic = first->topic,
        .compat = first->compat,
        .flags = HL_CATALOG_NEEDS_MASK | (first->flags & SHARED_FLAGS),
        .terms = {first->terms.first, HL_MIN(first->terms.count, 1)},
    };
    uint64_t counters = 0;
    for (size_t i = 0; i < count; i++) {
        counters |= hl_wide_value(masks[i].record.counters);
        event.flags |= masks[i].record.flags & HL_CATALOG_PRECISE;
    }
    event.counters = hl_wide_of(counters);
    sections->failed |= !set_event_name(sections, &event, first);
    return event;
}

/* The only mask there is, or one whose name says that it stands for the whole event. */
static void choose_default(const struct hl_sections *sections, struct hl_family_member *masks,
                           size_t count)
{
    static const char *const whole_names[] = {"ANY", "ALL", "ALL_BRANCHES"};
    for (size_t i = 0; i < HL_COUNT(whole_names); i++) {
        for (size_t j = 0; j < count; j++) {
            struct hl_event_record *mask = &masks[j].record;
            const char *name = hl_sections_string(sections, mask->name) + mask->mask_offset;
            if (count == 1 || hl_equal_ignoring_case(name, whole_names[i])) {
                mask->flags |= HL_CATALOG_DEFAULT_MASK;
                return;
            }
        }
    }
}

static void store_family(struct hl_sections *sections, struct hl_family_member *members,
                         size_t count)
{
    size_t event_count = 0;
    while (event_count < count && members[event_count].record.mask_offset == 0)
        event_count++;

    /* A repeated event is kept, for `catalog check` to find, but only the first has the masks. */
    struct hl_event_record event = members[0].record;
    if (event_count == 0) {
        event = make_event(sections, members, count);
        choose_default(sections, members, count);
    }
    event.mask_count = (uint32_t)(count - event_count);
    hl_sections_add(sections, HL_SECTION_EVENTS, &event);
    for (size_t i = event_count; i < count; i++)
        hl_sections_add(sections, HL_SECTION_EVENTS, &members[i].record);
    for (size_t i = 1; i < event_count; i++)
        hl_sections_add(sections, HL_SECTION_EVENTS, &members[i].record);
}

void hl_families_store(struct hl_families *families, struct hl_sections *sections)
{
    hl_array_sort(&families->members, compare_members);
    struct hl_family_member *members = families->members.items;
    size_t count = families->members.count;
    for (size_t first = 0, end = 0; first < count && !sections->failed; first = end) {
        while (end < count && members[end].family == members[first].family)
            end++;
        store_family(sections, members + first, end - first);
    }
    hl_families_free(families);
}

void hl_families_free(struct hl_families *families)
{
    hl_array_free(&families->members);
    hl_names_free(&families->keys);
    *families = (struct hl_families){0};
}
