#include "machine/pmu.h"

#include "machine/errata.h"
#include "machine/state.h"

#define DEVICES "bus/event_source/devices"

struct hl_pmu_entry {
    struct hl_pmu pmu; /* first, so that a PMU leads back to its entry */
    struct hl_machine *machine;
    bool valid;
    struct hl_pmu_formats formats;
    struct hl_pmu_aliases aliases;
    struct hl_pmu_capabilities capabilities;
    struct {
        atomic_bool pmu, formats, aliases, capabilities;
    } loaded;
};

static struct hl_pmu_entry *entry_of(const struct hl_pmu *pmu)
{
    return (struct hl_pmu_entry *)pmu;
}

/* The text of FOLDER/NAME+SUFFIX inside a PMU's folder, for as long as the machine; or NULL. */
static const char *keep_file(const struct hl_pmu_entry *entry, const char *folder, const char *name,
                             const char *suffix)
{
    struct hl_buffer text = {0};
    const char *kept = NULL;
    if (hl_machine_read_text(entry->machine, &text, HL_ROOT_SYSFS, DEVICES "/%s/%s/%s%s",
                             entry->pmu.name, folder, name, suffix))
        kept = hl_machine_keep(entry->machine, "%s", hl_buffer_string(&text));
    hl_buffer_free(&text);
    return kept;
}

/* These have no identifier and no CPUs, and looking for those would slow every start. */
static bool is_in_software(const char *name)
{
    static const char *const names[] = {"software", "tracepoint", "breakpoint", "kprobe", "uprobe"};
    for (size_t at = 0; at < HL_COUNT(names); at++) {
        if (strcmp(name, names[at]) == 0)
            return true;
    }
    return false;
}

static void load_pmu(struct hl_pmu_entry *entry)
{
    struct hl_machine *machine = entry->machine;
    struct hl_pmu *pmu = &entry->pmu;
    int64_t type;
    if (!hl_machine_read_number(machine, &type, HL_ROOT_SYSFS, DEVICES "/%s/type", pmu->name) ||
        type < 0 || type > UINT32_MAX) {
        hl_warn(&machine->warnings, "the PMU %s is ignored: sysfs gives it no type", pmu->name);
        return;
    }
    entry->valid = true;
    pmu->type = (uint32_t)type;
    if (is_in_software(pmu->name))
        return;
    pmu->identifier = keep_file(entry, ".", "identifier", "");
    bool lists_cpus = hl_machine_read_cpus(machine, &pmu->cpus, DEVICES "/%s/cpus", pmu->name);
    if (lists_cpus && pmu->cpus.count == 0 &&
        hl_machine_errata(machine) & HL_ERRATUM(PMU_WITHOUT_CPUS))
        entry->valid = false;
    pmu->is_core = lists_cpus || strcmp(pmu->name, "cpu") == 0 || strcmp(pmu->name, "cpum_cf") == 0;
    /* Arm's SPE lists the CPUs that have it in a cpumask, yet follows tasks. */
    pmu->is_uncore = !pmu->is_core &&
                     hl_machine_read_cpus(machine, &pmu->cpus, DEVICES "/%s/cpumask", pmu->name) &&
                     !hl_starts_with(pmu->name, "arm_spe");
}

static const struct hl_pmu *pmu_at(struct hl_machine *machine, size_t index)
{
    struct hl_pmu_entry *entry = &machine->pmu_entries[index];
    if (hl_machine_begin_loading(machine, &entry->loaded.pmu)) {
        load_pmu(entry);
        hl_machine_end_loading(machine, &entry->loaded.pmu);
    }
    return entry->valid ? &entry->pmu : NULL;
}

static void free_pmus(struct hl_machine *machine)
{
    for (size_t i = 0; i < machine->pmu_names.count; i++) {
        struct hl_pmu_entry *entry = &machine->pmu_entries[i];
        hl_array_free(&entry->pmu.cpus);
        hl_array_free(&entry->formats);
        hl_array_free(&entry->aliases);
        hl_array_free(&entry->capabilities);
    }
    free(machine->pmu_entries);
    hl_array_free(&machine->pmu_names);
    hl_array_free(&machine->pmus);
    hl_array_free(&machine->core_pmus);
}

static void load_names(struct hl_machine *machine)
{
    struct hl_string_list *names = &machine->pmu_names;
    machine->free_pmus = free_pmus;
    hl_machine_list_folder(machine, names, &machine->arena, HL_ROOT_SYSFS, DEVICES);
    machine->pmu_entries = calloc(names->count + 1, sizeof(*machine->pmu_entries));
    if (!hl_machine_allocated(machine, machine->pmu_entries != NULL))
        names->count = 0;
    for (size_t i = 0; machine->pmu_entries && i < names->count; i++) {
        machine->pmu_entries[i].machine = machine;
        machine->pmu_entries[i].pmu.name = names->items[i];
    }
}

const struct hl_string_list *hl_machine_pmu_names(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.pmu_names)) {
        load_names(machine);
        hl_machine_end_loading(machine, &machine->loaded.pmu_names);
    }
    return &machine->pmu_names;
}

const struct hl_pmu *hl_machine_pmu(struct hl_machine *machine, struct hl_span name)
{
    const struct hl_string_list *names = hl_machine_pmu_names(machine);
    for (size_t i = 0; i < names->count; i++) {
        if (hl_span_is(name, names->items[i]))
            return pmu_at(machine, i);
    }
    return NULL;
}

static void collect_pmus(struct hl_machine *machine, struct hl_pmu_list *list, bool only_core)
{
    const struct hl_string_list *names = hl_machine_pmu_names(machine);
    for (size_t i = 0; i < names->count; i++) {
        /* A server has a hundred uncore units, and start-up should not read them. */
        if (only_core &&
            (hl_starts_with(names->items[i], "uncore_") || is_in_software(names->items[i])))
            continue;
        const struct hl_pmu *pmu = pmu_at(machine, i);
        if (pmu && (pmu->is_core || !only_core))
            hl_machine_allocated(machine, hl_array_push(list, pmu));
    }
}

const struct hl_pmu_list *hl_machine_core_pmus(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.core_pmus)) {
        collect_pmus(machine, &machine->core_pmus, true);
        hl_machine_end_loading(machine, &machine->loaded.core_pmus);
    }
    return &machine->core_pmus;
}

const struct hl_pmu_list *hl_machine_pmus(struct hl_machine *machine)
{
    if (hl_machine_begin_loading(machine, &machine->loaded.pmus)) {
        collect_pmus(machine, &machine->pmus, false);
        hl_machine_end_loading(machine, &machine->loaded.pmus);
    }
    return &machine->pmus;
}

const struct hl_pmu *hl_machine_pmu_of_type(struct hl_machine *machine, uint32_t type)
{
    const struct hl_pmu_list *pmus = hl_machine_pmus(machine);
    for (size_t i = 0; i < pmus->count; i++) {
        if (pmus->items[i]->type == type)
            return pmus->items[i];
    }
    return NULL;
}

bool hl_pmu_format_parse(struct hl_pmu_format *format, struct hl_span text)
{
    static const char *const words[HL_CONFIG_WORDS] = {"config", "config1", "config2", "config3",
                                                       "config4"};
    struct hl_span word;
    if (!hl_span_split(&text, ':', &word))
        return false;
    for (format->word = 0; !hl_span_is(hl_span_trim(word), words[format->word]);) {
        if (++format->word == HL_CONFIG_WORDS)
            return false;
    }
    format->mask = 0;
    for (struct hl_span range; hl_span_split(&text, ',', &range);) {
        uint64_t first;
        uint64_t last;
        if (!hl_parse_range(range, &first, &last) || last > 63)
            return false;
        format->mask |= (UINT64_MAX >> (63 - last)) & (UINT64_MAX << first);
    }
    return format->mask != 0;
}

static bool add_format(struct hl_pmu_entry *entry, const char *name)
{
    struct hl_pmu_format format = {.name = name};
    const char *text = keep_file(entry, "format", name, "");
    if (text && hl_pmu_format_parse(&format, hl_span_of(text)))
        return hl_array_push(&entry->formats, format);
    hl_warn(&entry->machine->warnings, "the term %s of the PMU %s is ignored: '%s' is no format",
            name, entry->pmu.name, text ? text : "");
    return true;
}

static bool is_set(const char *text)
{
    return text && strcmp(text, "0") != 0;
}

static bool add_alias(struct hl_pmu_entry *entry, const char *name)
{
    static const char *const details[] = {".unit", ".scale", ".per-pkg", ".snapshot"};
    for (size_t i = 0; i < HL_COUNT(details); i++) {
        if (hl_ends_with(name, details[i]))
            return true;
    }
    struct hl_pmu_alias alias = {
        .name = name,
        .terms = keep_file(entry, "events", name, ""),
        .unit = keep_file(entry, "events", name, ".unit"),
        .scale = 1,
        .per_package = is_set(keep_file(entry, "events", name, ".per-pkg")),
        .snapshot = is_set(keep_file(entry, "events", name, ".snapshot")),
    };
    const char *scale = keep_file(entry, "events", name, ".scale");
    if (alias.terms && (!scale || hl_parse_real(hl_span_of(scale), &alias.scale)))
        return hl_array_push(&entry->aliases, alias);
    hl_warn(&entry->machine->warnings,
            "the event %s of the PMU %s is ignored: its terms or its scale cannot be read", name,
            entry->pmu.name);
    return true;
}

static bool add_capability(struct hl_pmu_entry *entry, const char *name)
{
    const char *value = keep_file(entry, "caps", name, "");
    return !value || hl_array_push(&entry->capabilities, (struct hl_pmu_capability){name, value});
}

/* `add` is false when memory runs out. */
static void load_folder(struct hl_pmu_entry *entry, atomic_bool *loaded, const char *folder,
                        bool (*add)(struct hl_pmu_entry *entry, const char *name))
{
    struct hl_machine *machine = entry->machine;
    if (!hl_machine_begin_loading(machine, loaded))
        return;
    struct hl_string_list names = {0};
    hl_machine_list_folder(machine, &names, &machine->arena, HL_ROOT_SYSFS, DEVICES "/%s/%s",
                           entry->pmu.name, folder);
    for (size_t i = 0; i < names.count; i++)
        hl_machine_allocated(machine, add(entry, names.items[i]));
    hl_array_free(&names);
    hl_machine_end_loading(machine, loaded);
}

const struct hl_pmu_formats *hl_pmu_formats(const struct hl_pmu *pmu)
{
    struct hl_pmu_entry *entry = entry_of(pmu);
    load_folder(entry, &entry->loaded.formats, "format", add_format);
    return &entry->formats;
}

const struct hl_pmu_aliases *hl_pmu_aliases(const struct hl_pmu *pmu)
{
    struct hl_pmu_entry *entry = entry_of(pmu);
    load_folder(entry, &entry->loaded.aliases, "events", add_alias);
    return &entry->aliases;
}

const struct hl_pmu_capabilities *hl_pmu_capabilities(const struct hl_pmu *pmu)
{
    struct hl_pmu_entry *entry = entry_of(pmu);
    load_folder(entry, &entry->loaded.capabilities, "caps", add_capability);
    return &entry->capabilities;
}

const struct hl_pmu_format *hl_pmu_format(const struct hl_pmu *pmu, struct hl_span name)
{
    const struct hl_pmu_formats *formats = hl_pmu_formats(pmu);
    for (size_t i = 0; i < formats->count; i++) {
        if (hl_span_is(name, formats->items[i].name))
            return &formats->items[i];
    }
    return NULL;
}

const struct hl_pmu_alias *hl_pmu_alias(const struct hl_pmu *pmu, struct hl_span name)
{
    const struct hl_pmu_aliases *aliases = hl_pmu_aliases(pmu);
    for (size_t i = 0; i < aliases->count; i++) {
        if (hl_span_is_ignoring_case(name, aliases->items[i].name))
            return &aliases->items[i];
    }
    return NULL;
}

const char *hl_pmu_capability(const struct hl_pmu *pmu, const char *name)
{
    const struct hl_pmu_capabilities *capabilities = hl_pmu_capabilities(pmu);
    for (size_t i = 0; i < capabilities->count; i++) {
        if (strcmp(name, capabilities->items[i].name) == 0)
            return capabilities->items[i].value;
    }
    return NULL;
}
