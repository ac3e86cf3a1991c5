#include "event/libpfm/compare.h"

#include "event/libpfm/prefixes.h"
#include "event/libpfm/settle.h"

#define NAME_LIMIT 256

struct comparison {
    const struct hl_unit *unit;
    char name[NAME_LIMIT];
    struct hl_imported_encoding encoding;
    bool encodes;
};

static bool place(const struct hl_event_target *target, const struct hl_catalog_event *entry,
                  uint64_t words[HL_CONFIG_WORDS])
{
    uint64_t fields[HL_CONFIG_WORDS] = {0};
    bool fits = !hl_target_place_terms(target, entry, words, fields);
    for (size_t word = 0; word < HL_CONFIG_WORDS; word++)
        words[word] |= fields[word];
    return fits;
}

bool hl_entry_has_config(const struct hl_event_target *target, const struct hl_catalog_event *entry,
                         const struct hl_imported_encoding *encoding)
{
    uint64_t words[HL_CONFIG_WORDS] = {0};
    return place(target, entry, words) && words[0] == encoding->config &&
           words[1] == encoding->config1;
}

bool hl_entry_prevails(const struct hl_event_target *target, const struct hl_catalog_event *entry,
                       const struct hl_imported_encoding *encoding)
{
    uint64_t words[HL_CONFIG_WORDS] = {0};
    const uint64_t theirs[] = {encoding->config, encoding->config1};
    return place(target, entry, words) && !hl_libpfm_prevails(target->kind, words, theirs);
}

/* `units.count` when there is none. A listing asks about one PMU many times in a row. */
static size_t first_unit_for(struct hl_encoder *encoder, struct hl_units units,
                             const struct hl_catalog_event *entry)
{
    struct hl_unit_choice *last = &encoder->last_compared;
    if (last->pmu == entry->pmu && last->compat == entry->compat)
        return last->unit;
    *last = (struct hl_unit_choice){entry->pmu, entry->compat};
    while (last->unit < units.count &&
           !hl_target_counts(units.items[last->unit].targets.items[0], entry))
        last->unit++;
    return last->unit;
}

/* False when libpfm4 does not have the name. */
static bool compare(struct hl_encoder *encoder, const struct hl_catalog_event *entry,
                    struct comparison *result)
{
    struct hl_units units;
    size_t length = strlen(entry->name);
    size_t event_length = strcspn(entry->name, ".");
    if (length >= NAME_LIMIT || !hl_units_of_encoder(encoder, &units))
        return false;
    for (size_t i = first_unit_for(encoder, units, entry); i < units.count; i++) {
        result->unit = &units.items[i];
        result->encoding.pmu = &result->unit->pmu;
        if (!hl_libpfm_find_event(result->encoding.pmu, (struct hl_span){entry->name, event_length},
                                  &result->encoding.event))
            return false;
        const char *name = entry->name;
        for (size_t at = 0; at <= length; at++)
            result->name[at] = name[at] == '.' ? '_' : hl_upper(name[at]);
        struct hl_span rest = {0};
        if (event_length < length) {
            result->name[event_length] = ':';
            rest = (struct hl_span){result->name + event_length + 1, length - event_length - 1};
        }
        result->encoding.layer = HL_LAYER_ANY;
        result->encoding.default_levels = HL_ALL_LEVELS;
        result->encodes = hl_encode_imported(&result->encoding, rest);
        return result->encodes || !hl_attributes_lack_mask(&result->encoding.attributes);
    }
    return false;
}

bool hl_libpfm_disagrees(struct hl_encoder *encoder, const struct hl_catalog_event *entry)
{
    struct comparison theirs;
    if (hl_ends_with(entry->name, "."))
        return true;
    return compare(encoder, entry, &theirs) &&
           !(theirs.encodes &&
             hl_entry_has_config(theirs.unit->targets.items[0], entry, &theirs.encoding));
}

/* The two often differ in the unit mask, and then there is no telling which is right. */
bool hl_lacks_bits_of(uint64_t config, uint64_t config1, const struct hl_imported_encoding *theirs)
{
    const uint64_t select_and_mask = 0xffff;
    uint64_t differing = config ^ theirs->config;
    return differing != 0 ? (differing & (config | select_and_mask)) == 0
                          : config1 == 0 && theirs->config1 != 0;
}

/* With nothing to compare, these are the units and events where most entries lack something. */
static bool is_doubtful(const struct hl_catalog_event *entry, const struct hl_perf_attr *attr)
{
    return strcmp(entry->pmu, "uncore_qpi") == 0 ||
           (hl_starts_with(entry->name, "UNC_C_LLC_LOOKUP") && attr->config1 == 0);
}

/* "" when there is none, and NULL when memory runs out. */
static const char *caveat_of(struct hl_request *request, const struct hl_catalog_event *entry,
                             const struct hl_perf_attr *attr)
{
    struct hl_arena *arena = &request->list->arena;
    struct hl_catalog_origin origin;
    struct comparison theirs;
    if (!hl_libpfm_origin(request->encoder->view.model.catalog, &origin, NULL))
        return !is_doubtful(entry, attr)
                   ? ""
                   : hl_arena_format(
                         arena,
                         "perf's table may lack a select bit or filter of %s; `hwlens catalog "
                         "import` of libpfm4's sources adds entries that have them",
                         entry->name);
    if (!compare(request->encoder, entry, &theirs) || !theirs.encodes ||
        !hl_lacks_bits_of(attr->config, attr->config1, &theirs.encoding))
        return "";
    return hl_arena_format(
        arena, "perf's table lacks %s that libpfm4's has, so %s may count wrongly; %s::%s has it",
        attr->config != theirs.encoding.config ? "a select bit" : "the filter", entry->name,
        theirs.unit->pmu.name, theirs.name);
}

bool hl_note_missing_bits(struct hl_request *request, const struct hl_catalog_event *entry,
                          size_t first)
{
    struct hl_event_list *list = request->list;
    if (first == list->events.count || list->events.items[first].kind != HL_EVENT_UNCORE)
        return true;
    const char *caveat = caveat_of(request, entry, &list->events.items[first].attr);
    for (size_t i = first; caveat && *caveat && i < list->events.count; i++)
        list->events.items[i].caveat = caveat;
    return caveat || hl_fail_memory(request->scanner.error);
}
