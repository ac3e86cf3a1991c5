#include "import/libpfm/pmus.h"

#include <inttypes.h>

#include "import/libpfm/events.h"
#include "import/libpfm/initializer.h"

#define LIST_FILE "lib/pfmlib_common.c"
#define LINUX "#define __linux__ 1\n#define CONFIG_PFMLIB_OS_LINUX 1\n"

static const struct {
    const char *name;
    const char *prelude;
} architectures[HL_LIBPFM_ARCHITECTURES] = {
    {"x86", LINUX "#define CONFIG_PFMLIB_ARCH_X86 1\n"},
    {"powerpc", LINUX "#define CONFIG_PFMLIB_ARCH_POWERPC 1\n"},
    {"arm64", LINUX "#define CONFIG_PFMLIB_ARCH_ARM64 1\n"},
    {"arm", LINUX "#define CONFIG_PFMLIB_ARCH_ARM 1\n"},
};

struct listed_pmu {
    struct hl_libpfm_counts *counts;
    bool was_found;
    struct hl_libpfm_pmu_record record; /* has no name unless it could be read */
};

struct reading {
    struct hl_libpfm_release *release;
    const struct hl_libpfm_sources *sources;
    struct hl_warnings *warnings;
    struct hl_corrections corrections;
    size_t work;

    struct hl_names symbols; /* of the PMUs' variables, in libpfm4's order */
    HL_ARRAY(struct listed_pmu) pmus;

    /* Of the file at hand, whose instances share a table. */
    struct hl_c_unit unit;
    const struct hl_c_variable *last_table;
    struct hl_range last_events;
};

static bool list_pmus(struct reading *reading, struct hl_libpfm_counts *counts,
                      struct hl_error *error)
{
    const struct hl_c_variable *list = hl_c_variable(&reading->unit, hl_span_of("pfmlib_pmus"));
    if (!list)
        return hl_fail(error, HL_ERROR_INPUT, LIST_FILE " has no list pfmlib_pmus");
    struct hl_tokens rest = list->inside;
    for (struct hl_c_item item; hl_c_next_item(&rest, &item);) {
        struct hl_span symbol = item.value.end[-1].text;
        uint32_t place = hl_names_add(&reading->symbols, symbol.text, symbol.length);
        if (place == HL_NO_NAME || (place == reading->pmus.count &&
                                    !hl_array_push(&reading->pmus, (struct listed_pmu){counts})))
            return hl_fail_memory(error);
        if (place == HL_LIBPFM_NUMBER_LIMIT)
            return hl_fail(error, HL_ERROR_LIMIT, LIST_FILE " can list at most %d PMUs",
                           HL_LIBPFM_NUMBER_LIMIT);
    }
    reading->release->number_limit =
        (uint32_t)HL_MIN(hl_c_constant(&reading->unit, "PFM_PMU_MAX"), HL_LIBPFM_NUMBER_LIMIT);
    return true;
}

static bool read_lists(struct reading *reading, struct hl_error *error)
{
    uint32_t file = hl_names_find(&reading->sources->paths, LIST_FILE, strlen(LIST_FILE));
    bool done = file != HL_NO_NAME || hl_fail(error, HL_ERROR_INPUT, LIST_FILE " is missing");
    for (size_t i = 0; done && i < HL_COUNT(architectures); i++) {
        reading->release->counts[i].architecture = architectures[i].name;
        done = hl_c_unit_read(&reading->unit, reading->sources, file, architectures[i].prelude,
                              &reading->work, error) &&
               list_pmus(reading, &reading->release->counts[i], error);
        hl_c_unit_free(&reading->unit);
    }
    return done;
}

/* The models of an Intel core, as identifiers. */
static uint32_t read_cpus(struct reading *reading, struct hl_initializer *entry)
{
    const struct hl_c_variable *models = hl_initializer_array(entry, "cpu_models");
    uint64_t family = models ? hl_initializer_number(entry, "cpu_family", UINT8_MAX) : 0;
    struct hl_tokens rest = models ? models->inside : (struct hl_tokens){0};
    struct hl_buffer text = {0};
    uint64_t model;
    for (struct hl_c_item item; text.size < 1000 && hl_c_next_item(&rest, &item) &&
                                hl_c_number(entry->unit, item.value, &model, entry->error) &&
                                model;)
        hl_buffer_format(&text, "%sGenuineIntel-%" PRIu64 "-%" PRIX64, text.size ? " " : "", family,
                         model);
    uint32_t offset = hl_sections_substring(&reading->release->sections, text.data, text.size);
    hl_buffer_free(&text);
    return offset;
}

/* Beside its flags, what libpfm4 decides in code. */
static uint32_t read_pmu_flags(struct reading *reading, struct hl_initializer *entry,
                               const struct hl_table_reader *reader)
{
    struct hl_c_unit *unit = &reading->unit;
    struct hl_bit_map map = {0};
    hl_map_flags(&map, unit, hl_common_pmu_flags);
    hl_map_flags(&map, unit, reader->dialect->pmu_flags);
    uint32_t flags = hl_map_bits(&map, hl_initializer_number(entry, "flags", UINT32_MAX));

    if (hl_span_is(hl_initializer_symbol(entry, "type", NULL), "PFM_PMU_TYPE_UNCORE"))
        flags |= HL_PMU_IS_UNCORE;
    if (hl_span_is(hl_initializer_symbol(entry, "validate_pattrs", NULL),
                   "pfm_amd64_nb_perf_validate_pattrs"))
        flags |= HL_PMU_TAKES_NO_PERF_MODIFIERS;
    if (reader->number == hl_c_constant(unit, "PFM_PMU_INTEL_WSM") ||
        reader->number == hl_c_constant(unit, "PFM_PMU_INTEL_WSM_DP"))
        flags |= HL_PMU_NARROW_OFFCORE;
    if (reader->dialect->scheme == HL_SCHEME_AMD &&
        reader->revision >= hl_c_constant(unit, "AMD64_FAM10H") &&
        reader->revision != hl_c_constant(unit, "AMD64_FAM11H"))
        flags |= HL_PMU_TAKES_HYPERVISOR;
    return flags | reader->dialect->flags;
}

/* libpfm4 chooses among RAPL's tables when it starts. Here the PMU gets the events of all. */
static bool add_rapl_tables(struct hl_table_reader *reader, struct hl_error *error)
{
    const struct hl_c_unit *unit = reader->unit;
    for (uint32_t i = 0; i < unit->variables.count; i++) {
        const char *name = hl_names_text(&unit->variable_names, i);
        if (hl_starts_with(name, "intel_rapl_") && hl_ends_with(name, "_pe") &&
            !hl_read_table(reader, &unit->variables.items[i], error))
            return false;
    }
    return true;
}

/* And it gives the architectural events their modifiers when it starts. */
static void add_architectural_modifiers(const struct hl_table_reader *reader)
{
    uint32_t modifiers =
        hl_map_bits(&reader->modifiers, hl_c_constant(reader->unit, "INTEL_V3_ATTRS"));
    for (uint32_t i = 0; i < reader->events.count; i++) {
        struct hl_libpfm_event_record *event =
            hl_sections_at(reader->sections, HL_SECTION_LIBPFM_EVENTS, reader->events.first + i);
        event->modifiers = modifiers;
    }
}

static bool read_events(struct reading *reading, struct hl_table_reader *reader,
                        const struct hl_c_variable *table, struct listed_pmu *pmu,
                        struct hl_error *error)
{
    if (table == reading->last_table) {
        pmu->record.events = reading->last_events;
        return true;
    }
    const char *name = hl_sections_string(reader->sections, pmu->record.name);
    bool is_rapl = strcmp(name, "rapl") == 0;
    reader->corrections =
        hl_corrections_choose(&reading->corrections, name) ? &reading->corrections : NULL;
    if (!hl_read_table(reader, table, error) || (is_rapl && !add_rapl_tables(reader, error)) ||
        !hl_finish_tables(reader, error))
        return false;
    if (pmu->record.flags & HL_PMU_IS_DEFAULT)
        add_architectural_modifiers(reader);

    reading->last_table = reader->is_particular || reader->corrections ? NULL : table;
    reading->last_events = pmu->record.events = reader->events;
    pmu->counts->events += reader->events.count;
    pmu->counts->broken += reader->broken;
    return true;
}

static bool read_pmu(struct reading *reading, const struct hl_c_variable *variable,
                     struct listed_pmu *pmu, struct hl_error *error)
{
    struct hl_sections *sections = &reading->release->sections;
    struct hl_initializer entry;
    hl_initializer_open(&entry, &reading->unit, variable->inside, error);
    struct hl_table_reader reader = {
        &reading->unit,
        hl_dialect_of(hl_initializer_symbol(&entry, "get_event_encoding", "PFM_OS_NONE")), sections,
        reading->warnings};
    if (!reader.dialect)
        return !entry.failed;
    reader.number = hl_initializer_number(&entry, "pmu", HL_LIBPFM_NUMBER_LIMIT - 1);
    reader.revision = hl_initializer_number(&entry, "pmu_rev", UINT8_MAX);

    struct hl_libpfm_pmu_record *record = &pmu->record;
    record->name = hl_initializer_text(&entry, "name", sections);
    record->description = hl_initializer_text(&entry, "desc", sections);
    record->kernel_names = hl_initializer_text(&entry, "perf_name", sections);
    record->architecture = hl_sections_text(sections, pmu->counts->architecture);
    record->cpus = read_cpus(reading, &entry);
    record->number = (uint32_t)reader.number;
    record->scheme = reader.dialect->scheme;
    record->flags = read_pmu_flags(reading, &entry, &reader);
    record->levels = (uint32_t)hl_initializer_number(&entry, "supported_plm", UINT8_MAX);
    record->counters = (uint32_t)hl_initializer_number(&entry, "num_cntrs", UINT8_MAX);
    record->fixed_counters = (uint32_t)hl_initializer_number(&entry, "num_fixed_cntrs", UINT8_MAX);
    record->most_codes = (uint32_t)hl_initializer_number(&entry, "max_encoding", UINT8_MAX);

    const struct hl_c_variable *table = hl_initializer_array(&entry, "pe");
    if (!table && (record->flags & HL_PMU_IS_DEFAULT))
        table = hl_c_variable(&reading->unit, hl_span_of("intel_x86_arch_pe"));
    if (!table || record->name == 0 || record->number == 0)
        hl_initializer_fail(&entry, "a PMU needs a name, a number and a table");
    return !entry.failed && read_events(reading, &reader, table, pmu, error);
}

static bool read_pmus_of_unit(struct reading *reading, struct hl_error *error)
{
    reading->last_table = NULL;
    for (size_t i = 0; i < reading->unit.variables.count; i++) {
        const struct hl_c_variable *variable = &reading->unit.variables.items[i];
        struct hl_span symbol = variable->name->text;
        uint32_t place = hl_names_find(&reading->symbols, symbol.text, symbol.length);
        if (place == HL_NO_NAME || reading->pmus.items[place].was_found)
            continue;
        struct listed_pmu *pmu = &reading->pmus.items[place];
        pmu->was_found = true;
        if (read_pmu(reading, variable, pmu, error))
            continue;
        pmu->record.name = 0;
        if (!hl_leave_out(reading->warnings, &pmu->counts->broken, error))
            return false;
    }
    return true;
}

static bool read_files(struct reading *reading, struct hl_error *error)
{
    static const char *const families[] = {"lib/pfmlib_intel", "lib/pfmlib_amd", "lib/pfmlib_arm",
                                           "lib/pfmlib_power", "lib/pfmlib_ppc", NULL};
    bool done = true;
    for (uint32_t file = 0; done && file < reading->sources->texts.count; file++) {
        const char *path = hl_names_text(&reading->sources->paths, file);
        size_t uncounted = 0;
        if (!hl_starts_with_any(path, families) || !hl_ends_with(path, ".c"))
            continue;
        done = hl_c_unit_read(&reading->unit, reading->sources, file, LINUX, &reading->work, error)
                   ? read_pmus_of_unit(reading, error)
                   : hl_leave_out(reading->warnings, &uncounted, error);
        hl_c_unit_free(&reading->unit);
    }
    return done;
}

static void store_pmus(struct reading *reading)
{
    struct hl_libpfm_release *release = reading->release;
    for (uint32_t i = 0; i < reading->pmus.count; i++) {
        const struct listed_pmu *pmu = &reading->pmus.items[i];
        const char *symbol = hl_names_text(&reading->symbols, i);
        if (pmu->record.name != 0) {
            hl_sections_add(&release->sections, HL_SECTION_LIBPFM_PMUS, &pmu->record);
            release->number_limit = HL_MAX(release->number_limit, pmu->record.number + 1);
            pmu->counts->pmus++;
        } else if (!pmu->was_found && !hl_starts_with(symbol, "perf_event_") &&
                   !hl_starts_with(symbol, "torrent_")) {
            hl_warn(reading->warnings, LIST_FILE " lists %.80s, which no file has; left out",
                    symbol);
            pmu->counts->broken++;
        }
    }
}

bool hl_read_libpfm_release(struct hl_libpfm_release *release,
                            const struct hl_libpfm_sources *sources, struct hl_warnings *warnings,
                            struct hl_error *error)
{
    struct reading reading = {release, sources, warnings};
    bool done = hl_corrections_open(&reading.corrections, &release->sections, error) &&
                read_lists(&reading, error) && read_files(&reading, error);
    if (done)
        store_pmus(&reading);
    hl_corrections_close(&reading.corrections);
    hl_names_free(&reading.symbols);
    hl_array_free(&reading.pmus);
    return done && (!release->sections.failed || hl_fail_memory(error));
}
