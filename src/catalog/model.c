#include "catalog/model.h"

#include "catalog/hash.h"
#include "catalog/identifier.h"
#include "catalog/layers.h"

#define NO_MODEL UINT32_MAX
#define FARTHEST_SUGGESTION 3

static bool find_name(const struct hl_catalog_image *image, struct hl_span name, bool only_libpfm,
                      struct hl_model_name_record *record)
{
    uint32_t key = hl_slot_key(hl_name_hash(name), HL_SECTION_MODEL_NAMES, 0);
    uint32_t index;
    for (uint32_t probes = 0; hl_image_probe(image, key, &probes, &index);) {
        if (hl_image_read(image, HL_SECTION_MODEL_NAMES, index, record) &&
            (!only_libpfm || *hl_image_text(image, record->pmu)) &&
            hl_span_is_ignoring_case(name, hl_image_text(image, record->name)))
            return true;
    }
    return false;
}

static uint32_t index_of(const struct hl_catalog_image *image, const char *name)
{
    struct hl_model_name_record record;
    return find_name(image, hl_span_of(name), false, &record) ? record.model : NO_MODEL;
}

static struct hl_model_record record_of(const struct hl_catalog_image *image, uint32_t index)
{
    struct hl_model_record record;
    return hl_image_read(image, HL_SECTION_MODELS, index, &record) ? record
                                                                   : (struct hl_model_record){0};
}

static const char *identifier_of(const struct hl_catalog_image *image,
                                 const struct hl_model_record *record, size_t index)
{
    uint32_t text;
    if (!hl_image_read_in(image, HL_SECTION_MODEL_IDENTIFIERS, record->identifiers, index, &text))
        return NULL;
    return hl_image_text(image, text);
}

static void add_tables(struct hl_model *model, const struct hl_catalog_image *image,
                       struct hl_range tables)
{
    uint32_t table;
    for (uint32_t i = 0; model->table_count < HL_MODEL_MOST_TABLES &&
                         hl_image_read_in(image, HL_SECTION_MODEL_TABLES, tables, i, &table);
         i++) {
        struct hl_range events = hl_image_table(image, table).events;
        model->tables[model->table_count++] =
            (struct hl_model_table){image, table, events.first, events.count};
    }
}

static void start_model(struct hl_model *model, const struct hl_catalog *catalog, uint32_t index)
{
    const struct hl_catalog_image *image = &catalog->built_in;
    struct hl_model_record record = record_of(image, index);
    model->name = hl_image_text(image, record.name);
    model->description = hl_image_text(image, record.description);
    model->architecture = hl_image_text(image, record.architecture);
    model->vendor_table = "";
    model->catalog = catalog;
    model->record = index;
    model->table_count = 0;
    add_tables(model, image, record.tables);
    model->built_in_count = model->table_count;
}

/* A CPU with no imported table of its own still has those that its architecture shares. */
static void add_imported(struct hl_model *model, uint32_t index)
{
    const struct hl_catalog_image *image = &model->catalog->imported;
    if (!image->imported)
        return;
    if (index == NO_MODEL)
        index = index_of(image, model->architecture);
    if (index == NO_MODEL)
        index = index_of(image, "generic");
    struct hl_model_record record = record_of(image, index);
    if (!(record.flags & HL_MODEL_FALLBACK))
        model->vendor_table = hl_image_text(image, record.name);
    add_tables(model, image, record.tables);
}

static void make_built_in(struct hl_model *model, const struct hl_catalog *catalog, uint32_t index)
{
    start_model(model, catalog, index);
    if (catalog->imported.imported)
        add_imported(model, index_of(&catalog->imported, model->name));
}

/* A model that only the import knows takes its formats from its maker's or architecture's model. */
static void make_imported(struct hl_model *model, const struct hl_catalog *catalog, uint32_t index)
{
    const struct hl_catalog_image *image = &catalog->imported;
    struct hl_model_record record = record_of(image, index);
    const char *name = hl_image_text(image, record.name);
    const char *architecture = hl_image_text(image, record.architecture);
    const char *identifier = identifier_of(image, &record, 0);
    bool is_amd = identifier && hl_starts_with(identifier, "AuthenticAMD");

    uint32_t base = index_of(&catalog->built_in, name);
    if (base == NO_MODEL)
        base = index_of(&catalog->built_in, is_amd ? "amd" : architecture);
    if (base == NO_MODEL)
        base = index_of(&catalog->built_in, "generic");
    start_model(model, catalog, base);
    add_imported(model, index);
    if (record_of(&catalog->built_in, base).flags & HL_MODEL_FALLBACK) {
        model->name = name;
        model->description = "";
        model->architecture = architecture;
        model->record = NO_MODEL;
    }
}

static uint32_t match_identifier(const struct hl_catalog_image *image,
                                 const struct hl_identifier *identifier, unsigned flags)
{
    struct hl_model_record record;
    for (uint32_t index = 0; hl_image_read(image, HL_SECTION_MODELS, index, &record); index++) {
        const char *pattern;
        for (size_t i = 0; (record.flags & HL_MODEL_FALLBACK) == flags &&
                           (pattern = identifier_of(image, &record, i));
             i++) {
            if (image->imported ? hl_identifier_matches_regex(identifier, pattern)
                                : hl_identifier_matches_glob(identifier, pattern))
                return index;
        }
    }
    return NO_MODEL;
}

enum match { MATCH_NONE, MATCH_FALLBACK, MATCH_LISTED };

static enum match identify(const struct hl_catalog *catalog, const struct hl_identifier *identifier,
                           struct hl_model *model)
{
    uint32_t built_in = match_identifier(&catalog->built_in, identifier, 0);
    if (built_in != NO_MODEL) {
        start_model(model, catalog, built_in);
        /* Another release of the vendor tables may file this CPU under another name. */
        uint32_t imported = index_of(&catalog->imported, model->name);
        add_imported(model, imported != NO_MODEL
                                ? imported
                                : match_identifier(&catalog->imported, identifier, 0));
        return MATCH_LISTED;
    }
    uint32_t imported = match_identifier(&catalog->imported, identifier, 0);
    if (imported != NO_MODEL) {
        make_imported(model, catalog, imported);
        return MATCH_LISTED;
    }
    built_in = match_identifier(&catalog->built_in, identifier, HL_MODEL_FALLBACK);
    if (built_in == NO_MODEL)
        return MATCH_NONE;
    make_built_in(model, catalog, built_in);
    return MATCH_FALLBACK;
}

/* With no stepping given, the identifier holds the lowest; the highest must agree with it. */
static bool needs_stepping(const struct hl_catalog *catalog, struct hl_identifier identifier,
                           const struct hl_model *lowest, struct hl_model *highest)
{
    if (!identifier.lacks_stepping)
        return false;
    identifier.text[strlen(identifier.text) - 1] = 'F';
    return identify(catalog, &identifier, highest) != MATCH_NONE &&
           strcmp(lowest->name, highest->name) != 0;
}

void hl_model_generic(const struct hl_catalog *catalog, struct hl_model *model)
{
    make_built_in(model, catalog, index_of(&catalog->built_in, "generic"));
}

struct hl_model hl_model_without_imports(const struct hl_model *model)
{
    struct hl_model built_in = *model;
    built_in.table_count = built_in.built_in_count;
    return built_in;
}

bool hl_model_of_cpu(const struct hl_catalog *catalog, const char *identifier,
                     struct hl_model *model)
{
    struct hl_identifier known;
    struct hl_model other;
    enum match match = identifier && hl_identifier_read(&known, identifier)
                           ? identify(catalog, &known, model)
                           : MATCH_NONE;
    if (match == MATCH_NONE) {
        hl_model_generic(catalog, model);
    } else if (needs_stepping(catalog, known, model, &other)) {
        make_built_in(model, catalog,
                      match_identifier(&catalog->built_in, &known, HL_MODEL_FALLBACK));
        return false;
    }
    return match == MATCH_LISTED;
}

static void find_nearest(const struct hl_catalog_image *image, const char *name,
                         const char **nearest, size_t *distance)
{
    struct hl_model_name_record record;
    for (size_t i = 0; hl_image_read(image, HL_SECTION_MODEL_NAMES, i, &record); i++) {
        const char *candidate = hl_image_text(image, record.name);
        size_t edits = hl_edit_distance(hl_span_of(name), hl_span_of(candidate), *distance);
        if (edits < *distance) {
            *distance = edits;
            *nearest = candidate;
        }
    }
}

static bool fail_unknown(const struct hl_catalog *catalog, const char *name, struct hl_error *error)
{
    const char *nearest = NULL;
    size_t distance = HL_MIN(FARTHEST_SUGGESTION, strlen(name) / 3) + 1;
    find_nearest(&catalog->built_in, name, &nearest, &distance);
    find_nearest(&catalog->imported, name, &nearest, &distance);
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "unknown CPU model '%.200s'; ", name);
    if (nearest)
        hl_error_append(error, "did you mean %.200s? ", nearest);
    hl_error_append(error, "`hwlens list --models` shows them all");
    return false;
}

/* "Granite Rapids", "zen-4" and "Neoverse V2" are written in more ways than the tables can list. */
static uint32_t index_of_loose_name(const struct hl_catalog_image *image, const char *name)
{
    char joined[64] = "", hyphenated[64] = "";
    for (size_t at = 0, length = 0; name[at]; at++) {
        bool separates = strchr(" -_", name[at]) != NULL;
        if (at + 1 == sizeof(joined))
            return NO_MODEL;
        hyphenated[at] = separates ? '-' : name[at];
        if (!separates)
            joined[length++] = name[at];
    }
    uint32_t index = index_of(image, joined);
    return index != NO_MODEL ? index : index_of(image, hyphenated);
}

bool hl_model_find(const struct hl_catalog *catalog, const char *name, struct hl_model *model,
                   struct hl_error *error)
{
    uint32_t index = index_of(&catalog->built_in, name);
    if (index == NO_MODEL)
        index = index_of_loose_name(&catalog->built_in, name);
    if (index != NO_MODEL) {
        make_built_in(model, catalog, index);
        return true;
    }
    index = index_of(&catalog->imported, name);
    if (index != NO_MODEL) {
        make_imported(model, catalog, index);
        return true;
    }

    struct hl_identifier identifier;
    struct hl_model other;
    if (!hl_identifier_read(&identifier, name) ||
        identify(catalog, &identifier, model) == MATCH_NONE)
        return fail_unknown(catalog, name, error);
    if (needs_stepping(catalog, identifier, model, &other))
        return hl_fail(error, HL_ERROR_NOT_FOUND,
                       "%s is %s or %s, depending on its stepping; add that, as in %s", name,
                       model->name, other.name, identifier.text);
    return true;
}

static void read_libpfm_name(const struct hl_catalog_image *image,
                             const struct hl_model_name_record *record, struct hl_libpfm_name *name)
{
    *name = (struct hl_libpfm_name){
        .name = hl_image_text(image, record->name),
        .pmu = hl_image_text(image, record->pmu),
        .instance = (int)record->instance_plus_one - 1,
    };
}

bool hl_model_of_libpfm_name(const struct hl_catalog *catalog, struct hl_span name,
                             struct hl_model *model, struct hl_libpfm_name *found)
{
    struct hl_model_name_record record;
    if (!find_name(&catalog->built_in, name, true, &record))
        return false;
    read_libpfm_name(&catalog->built_in, &record, found);
    make_built_in(model, catalog, record.model);
    return true;
}

bool hl_model_has_libpfm_name(const struct hl_model *model, struct hl_span name,
                              struct hl_libpfm_name *found)
{
    const struct hl_catalog_image *image = &model->catalog->built_in;
    uint32_t key = hl_slot_key(hl_name_hash(name), HL_SECTION_MODEL_NAMES, 0);
    struct hl_model_name_record record;
    for (uint32_t probes = 0, index; hl_image_probe(image, key, &probes, &index);) {
        if (!hl_image_read(image, HL_SECTION_MODEL_NAMES, index, &record) ||
            record.model != model->record)
            continue;
        read_libpfm_name(image, &record, found);
        if (*found->pmu && hl_span_is_ignoring_case(name, found->name))
            return true;
    }
    return false;
}

bool hl_model_libpfm_name(const struct hl_model *model, size_t index, struct hl_libpfm_name *name)
{
    const struct hl_catalog_image *image = &model->catalog->built_in;
    struct hl_range names = record_of(image, model->record).names;
    struct hl_model_name_record record;
    for (size_t i = 0; hl_image_read_in(image, HL_SECTION_MODEL_NAMES, names, i, &record); i++) {
        read_libpfm_name(image, &record, name);
        if (*name->pmu && index-- == 0)
            return true;
    }
    return false;
}

const char *hl_model_libpfm_prefix(const struct hl_model *model, const char *pmu)
{
    const struct hl_catalog_image *image = &model->catalog->built_in;
    struct hl_range names = record_of(image, model->record).names;
    struct hl_model_name_record record;
    struct hl_libpfm_name name;
    for (size_t i = 0; hl_image_read_in(image, HL_SECTION_MODEL_NAMES, names, i, &record); i++) {
        read_libpfm_name(image, &record, &name);
        if (*name.pmu && strcmp(name.pmu, pmu) == 0)
            return name.name;
    }
    return NULL;
}

const char *hl_model_identifier(const struct hl_model *model, size_t index)
{
    bool is_built_in = model->record != NO_MODEL;
    const struct hl_catalog_image *image =
        is_built_in ? &model->catalog->built_in : &model->catalog->imported;
    struct hl_model_record record =
        record_of(image, is_built_in ? model->record : index_of(image, model->name));
    return identifier_of(image, &record, index);
}

bool hl_catalog_next_model(const struct hl_catalog *catalog, size_t *at, struct hl_model *model)
{
    size_t built_in_count = catalog->built_in.sections[HL_SECTION_MODELS].count;
    if (*at < built_in_count) {
        make_built_in(model, catalog, (uint32_t)(*at)++);
        return true;
    }
    struct hl_model_record record;
    while (hl_image_read(&catalog->imported, HL_SECTION_MODELS, *at - built_in_count, &record)) {
        uint32_t index = (uint32_t)((*at)++ - built_in_count);
        const char *name = hl_image_text(&catalog->imported, record.name);
        if (!(record.flags & HL_MODEL_FALLBACK) && index_of(&catalog->built_in, name) == NO_MODEL) {
            make_imported(model, catalog, index);
            return true;
        }
    }
    return false;
}
