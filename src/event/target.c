#include "event/target.h"

#include <string.h>

#define FIXED_TARGET(its_name, its_kind, its_type)                                      \
    {                                                                                   \
        .name = (its_name), .kind = (its_kind), .type = (its_type), .type_known = true, \
        .present = true                                                                 \
    }

const struct hl_event_target hl_software_target =
    FIXED_TARGET("software", HL_EVENT_SOFTWARE, HL_TYPE_SOFTWARE);
const struct hl_event_target hl_tracepoint_target =
    FIXED_TARGET("tracepoint", HL_EVENT_TRACEPOINT, HL_TYPE_TRACEPOINT);
const struct hl_event_target hl_breakpoint_target =
    FIXED_TARGET("breakpoint", HL_EVENT_BREAKPOINT, HL_TYPE_BREAKPOINT);
const struct hl_event_target hl_tool_target = FIXED_TARGET("tool", HL_EVENT_TOOL, HL_TYPE_TOOL);

static const struct {
    const char *name;
    enum hl_field_role role;
} role_names[] = {
    {"umask", HL_FIELD_UMASK},         {"edge", HL_FIELD_EDGE},
    {"inv", HL_FIELD_INVERT},          {"cmask", HL_FIELD_CMASK},
    {"any", HL_FIELD_ANY_THREAD},      {"thresh", HL_FIELD_THRESHOLD},
    {"in_tx", HL_FIELD_IN_TX},         {"in_tx_cp", HL_FIELD_IN_TX_CP},
    {"ldlat", HL_FIELD_LOAD_LATENCY},  {"frontend", HL_FIELD_FRONTEND},
    {"offcore_rsp", HL_FIELD_OFFCORE},
};

static struct hl_format_field make_field(const char *name, unsigned word, uint64_t mask)
{
    int width = __builtin_popcountll(mask);
    return (struct hl_format_field){
        .name = hl_span_of(name),
        .word = word,
        .mask = mask,
        .largest = width == 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1,
    };
}

static void assign_roles(struct hl_event_target *target)
{
    for (size_t i = 0; i < HL_COUNT(role_names); i++)
        target->roles[role_names[i].role] = hl_target_field(target, hl_span_of(role_names[i].name));
}

static const char *format_cpus(struct hl_arena *arena, const struct hl_cpu_list *cpus)
{
    struct hl_buffer text = {0};
    hl_cpu_list_format(&text, cpus);
    const char *copy = text.failed ? NULL : hl_arena_string(arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return copy;
}

struct hl_event_target *hl_target_of_machine(struct hl_arena *arena, const struct hl_model *model,
                                             const struct hl_pmu *pmu)
{
    const struct hl_pmu_formats *formats = hl_pmu_formats(pmu);
    struct hl_event_target *target = hl_arena_alloc(arena, 1, sizeof(*target));
    struct hl_format_field *fields = hl_arena_alloc(arena, formats->count + 1, sizeof(*fields));
    const char *cpus = format_cpus(arena, &pmu->cpus);
    if (!target || !fields || !cpus)
        return NULL;

    for (size_t i = 0; i < formats->count; i++) {
        const struct hl_pmu_format *format = &formats->items[i];
        fields[i] = make_field(format->name, format->word, format->mask);
    }
    *target = (struct hl_event_target){
        .name = pmu->name,
        .kind = pmu->is_core     ? HL_EVENT_CORE
                : pmu->is_uncore ? HL_EVENT_UNCORE
                                 : HL_EVENT_OTHER,
        .type = pmu->type,
        .type_known = true,
        .present = true,
        .real = pmu,
        .model = model,
        .cpus = *cpus ? cpus : NULL,
        .fields = fields,
        .field_count = formats->count,
    };
    assign_roles(target);
    return target;
}

struct hl_event_target *hl_target_of_catalog(struct hl_arena *arena, const struct hl_model *model,
                                             const char *name, const struct hl_catalog_pmu *pmu)
{
    const struct hl_catalog_pmu undescribed = {.flags = HL_CATALOG_PMU_UNCORE};
    if (!pmu)
        pmu = &undescribed;
    struct hl_event_target *target = hl_arena_alloc(arena, 1, sizeof(*target));
    struct hl_format_field *fields = hl_arena_alloc(arena, pmu->field_count + 1, sizeof(*fields));
    if (!target || !fields)
        return NULL;

    size_t count = 0;
    struct hl_catalog_field field;
    for (; count < pmu->field_count && hl_catalog_pmu_field(pmu, count, &field); count++)
        fields[count] = make_field(field.name, field.word, field.bits);
    bool type_known = pmu->flags & HL_CATALOG_PMU_KNOWN_TYPE;
    *target = (struct hl_event_target){
        .name = name,
        .kind = pmu->flags & HL_CATALOG_PMU_CORE     ? HL_EVENT_CORE
                : pmu->flags & HL_CATALOG_PMU_UNCORE ? HL_EVENT_UNCORE
                                                     : HL_EVENT_OTHER,
        .type = type_known ? pmu->type : 0,
        .type_known = type_known,
        .model = model,
        .fields = fields,
        .field_count = count,
    };
    assign_roles(target);
    return target;
}

const struct hl_format_field *hl_target_field(const struct hl_event_target *target,
                                              struct hl_span name)
{
    for (size_t i = 0; i < target->field_count; i++) {
        const struct hl_format_field *field = &target->fields[i];
        if (field->name.length == name.length && field->name.text[0] == name.text[0] &&
            memcmp(field->name.text, name.text, name.length) == 0)
            return field;
    }
    return NULL;
}

bool hl_target_counts(const struct hl_event_target *target, const struct hl_catalog_event *entry)
{
    if (*entry->pmu == '\0')
        return target->kind == HL_EVENT_CORE;
    if (!hl_pmu_name_matches(entry->pmu, hl_span_of(target->name)))
        return false;
    return *entry->compat == '\0' || !target->real ||
           (target->real->identifier && hl_compat_matches(entry->compat, target->real->identifier));
}

int hl_config_word(struct hl_span name)
{
    const size_t stem = strlen("config");
    if (name.length < stem || name.length > stem + 1 || memcmp(name.text, "config", stem) != 0)
        return -1;
    if (name.length == stem)
        return 0;
    int word = name.text[stem] - '0';
    return word >= 1 && word < HL_CONFIG_WORDS ? word : -1;
}

/* Takes the lowest run of set bits off `mask`. Most fields are one run, and few have over two. */
static uint64_t take_run(uint64_t *mask)
{
    uint64_t run = *mask & ~(*mask + (*mask & -*mask));
    *mask ^= run;
    return run;
}

uint64_t hl_field_place(const struct hl_format_field *field, uint64_t value)
{
    uint64_t bits = 0;
    for (uint64_t mask = field->mask; mask != 0;) {
        uint64_t run = take_run(&mask);
        bits |= value << __builtin_ctzll(run) & run;
        if (mask != 0)
            value >>= __builtin_popcountll(run);
    }
    return bits;
}

uint64_t hl_field_value(const struct hl_format_field *field, const uint64_t words[HL_CONFIG_WORDS])
{
    uint64_t value = 0;
    int filled = 0;
    for (uint64_t mask = field->mask; mask != 0;) {
        uint64_t run = take_run(&mask);
        value |= (words[field->word] & run) >> __builtin_ctzll(run) << filled;
        if (mask != 0)
            filled += __builtin_popcountll(run);
    }
    return value;
}

const struct hl_catalog_term *hl_target_place_terms(const struct hl_event_target *target,
                                                    const struct hl_catalog_event *entry,
                                                    uint64_t whole[HL_CONFIG_WORDS],
                                                    uint64_t fields[HL_CONFIG_WORDS])
{
    for (const struct hl_catalog_term *term = entry->terms; term < entry->terms + entry->term_count;
         term++) {
        struct hl_span name = {term->name, strlen(term->name)};
        const struct hl_format_field *field = hl_target_field(target, name);
        int word = field ? -1 : hl_config_word(name);
        if (word >= 0)
            whole[word] = term->value;
        else if (field && term->value <= field->largest)
            fields[field->word] |= hl_field_place(field, term->value);
        else if (term->value != 0)
            return term;
    }
    return NULL;
}
