#include "symbols/dwarf/file.h"

#include <dwarf.h>
#include <pthread.h>

#include "base/workers.h"
#include "symbols/dwarf/supplementary.h"

enum {
    LONGEST_LENGTH = 12,
    WORTH_A_THREAD = 4 << 20,
    BATCH_SIZE = 2 << 20,
    LARGEST_LOADED_WHOLE = 16 << 20,
};

/* One worker at a time reads a batch of units, since inflating is serial. They skim in parallel. */
struct survey {
    struct hl_dwarf_file *file;
    enum hl_dwarf_section section;
    pthread_mutex_t reading, noting;
    uint64_t next_offset;
};

static bool read_more(struct hl_section_contents *contents, uint64_t *offset, uint64_t size,
                      struct hl_buffer *copy, struct hl_error *error)
{
    if (size > contents->size - *offset)
        return hl_fail(error, HL_ERROR_INPUT, "its section %s is cut short", contents->name);
    char *end = hl_buffer_reserve(copy, (size_t)size);
    if (!end)
        return hl_fail_memory(error);
    if (size > 0 && !hl_contents_read(contents, *offset, end, (size_t)size, error))
        return false;
    copy->size += (size_t)size;
    *offset += size;
    return true;
}

/* Appends a unit or a table, each of which starts with its length, and moves `offset` past it. */
static bool read_whole(struct hl_section_contents *contents, uint64_t *offset,
                       struct hl_buffer *copy, struct hl_error *error)
{
    bool swapped = contents->stored.swapped;
    size_t start = copy->size;
    if (!read_more(contents, offset, sizeof(uint32_t), copy, error))
        return false;
    if (hl_load_u32(copy->data + start, swapped) == UINT32_MAX &&
        !read_more(contents, offset, LONGEST_LENGTH - sizeof(uint32_t), copy, error))
        return false;
    struct hl_dwarf_encoding encoding;
    struct hl_cursor length = hl_cursor_over(copy->data + start, copy->size - start, swapped);
    return read_more(contents, offset, hl_read_initial_length(&length, &encoding), copy, error);
}

/* Leaves `batch` empty after the last. */
static bool read_batch(struct survey *survey, uint64_t *offset, struct hl_buffer *batch,
                       struct hl_error *error)
{
    struct hl_section_contents *contents = &survey->file->sections.of[survey->section];
    bool done = true;
    pthread_mutex_lock(&survey->reading);
    *offset = survey->next_offset;
    for (batch->size = 0; done && batch->size < BATCH_SIZE && survey->next_offset < contents->size;)
        done = read_whole(contents, &survey->next_offset, batch, error);
    if (!done)
        survey->next_offset = contents->size;
    pthread_mutex_unlock(&survey->reading);
    return done;
}

static bool skim_unit(struct survey *survey, uint64_t offset, struct hl_cursor bytes,
                      struct hl_skimmer *skimmer)
{
    struct hl_dwarf_file *file = survey->file;
    struct hl_section_contents *contents = &file->sections.of[survey->section];
    struct hl_raw_unit unit = {&file->sections, bytes, contents->bytes + offset,
                               survey->section == HL_DEBUG_TYPES};
    if (!hl_skim_definitions(skimmer, &unit))
        return false;
    pthread_mutex_lock(&survey->noting);
    /* libdw follows a type's signature by itself, so type units are always loaded. */
    hl_contents_put(contents, offset, bytes.next,
                    skimmer->is_type_unit ? bytes.left : skimmer->head_size);
    file->damaged_units += skimmer->is_damaged;
    bool done = hl_definitions_add(&file->definitions, skimmer) &&
                (unit.is_in_debug_types ||
                 hl_array_push(&file->units,
                               (struct hl_unit_extent){offset, bytes.left, skimmer->location_list,
                                                       skimmer->refers_to_other_units}));
    pthread_mutex_unlock(&survey->noting);
    return done;
}

static bool skim_units(void *context, unsigned worker, struct hl_error *error)
{
    (void)worker;
    struct survey *survey = context;
    struct hl_skimmer skimmer = {0};
    struct hl_buffer batch = {0};
    uint64_t offset;
    bool done = true;
    while (done && (done = read_batch(survey, &offset, &batch, error)) && batch.size > 0) {
        struct hl_cursor rest =
            hl_cursor_over(batch.data, batch.size, survey->file->sections.elf.swapped);
        while (done && rest.left > 0) {
            uint64_t unit_offset = offset + batch.size - rest.left;
            done = skim_unit(survey, unit_offset, hl_read_unit(&rest), &skimmer) ||
                   hl_fail_memory(error);
        }
    }
    hl_buffer_free(&batch);
    hl_skimmer_free(&skimmer);
    return done;
}

static unsigned workers_for(const struct hl_dwarf_file *file)
{
    return file->sections.of[HL_DEBUG_INFO].size < WORTH_A_THREAD
               ? 1
               : HL_MIN(hl_workers_available(), 2);
}

static bool run_both(const struct hl_dwarf_file *file, hl_work *work, void *context,
                     struct hl_error *error)
{
    return workers_for(file) > 1 ? hl_workers_run(2, work, context, error)
                                 : work(context, 0, error) && work(context, 1, error);
}

static bool skim_section(struct hl_dwarf_file *file, enum hl_dwarf_section section,
                         struct hl_error *error)
{
    struct survey survey = {file, section, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    return file->sections.of[section].size == 0 ||
           hl_workers_run(workers_for(file), skim_units, &survey, error);
}

static int compare_units(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_unit_extent *)left)->offset,
                      ((const struct hl_unit_extent *)right)->offset);
}

bool hl_dwarf_file_skim(struct hl_dwarf_file *file, struct hl_error *error)
{
    if (file->is_skimmed)
        return true;
    file->is_skimmed = true;
    bool done =
        skim_section(file, HL_DEBUG_INFO, error) && skim_section(file, HL_DEBUG_TYPES, error);
    hl_array_sort(&file->units, compare_units);
    return done;
}

/* Lists the tables of a compressed section. Reading it through also leaves its checkpoints. */
static bool list_tables(struct hl_section_contents *contents, struct hl_unit_extents *tables,
                        struct hl_error *error)
{
    struct hl_buffer copy = {0};
    bool done = true;
    for (uint64_t offset = 0; done && !contents->is_loaded && offset < contents->size;) {
        copy.size = 0;
        done = read_whole(contents, &offset, &copy, error) &&
               (hl_array_push(tables, (struct hl_unit_extent){offset - copy.size, copy.size}) ||
                hl_fail_memory(error));
    }
    hl_buffer_free(&copy);
    return done;
}

static bool prepare_sections(void *context, unsigned worker, struct hl_error *error)
{
    struct hl_dwarf_file *file = context;
    struct hl_section_contents *of = file->sections.of;
    if (worker == 0)
        return of[HL_DEBUG_INFO].is_loaded || hl_dwarf_file_skim(file, error);
    return hl_dwarf_sections_load(&file->sections, HL_DEBUG_LOC, HL_DEBUG_FRAME, error) &&
           list_tables(&of[HL_DEBUG_LOCLISTS], &file->location_lists, error);
}

/* zstd cannot be read in parts, and in a small section that saves too little to be worth it. */
static bool is_loaded_by_unit(const struct hl_section_contents *info)
{
    return info->compression == HL_COMPRESSION_ZLIB && !info->is_loaded &&
           info->size > LARGEST_LOADED_WHOLE;
}

bool hl_dwarf_file_open(struct hl_dwarf_file *file, bool loads_all_units, struct hl_error *error)
{
    struct hl_dwarf_sections *sections = &file->sections;
    if (!hl_dwarf_sections_open(sections, error) ||
        !hl_dwarf_sections_load(sections, HL_DEBUG_ABBREV, HL_DEBUG_TYPES, error) ||
        (sections->supplementary && !hl_supplementary_convert_references(sections, error)))
        return false;
    if ((loads_all_units || !is_loaded_by_unit(&sections->of[HL_DEBUG_INFO])) &&
        !hl_dwarf_sections_load(sections, HL_DEBUG_INFO, HL_DEBUG_LOCLISTS, error))
        return false;
    bool prepared = run_both(file, prepare_sections, file, error);
    file->dwarf = prepared ? hl_dwarf_sections_begin(sections, error) : NULL;
    return file->dwarf != NULL;
}

static struct hl_unit_extent *extent_at(const struct hl_unit_extents *extents, uint64_t offset)
{
    struct hl_unit_extent *items = extents->items;
    size_t after = hl_partition_point(i, extents->count, items[i].offset <= offset);
    return after > 0 && offset - items[after - 1].offset < items[after - 1].size ? &items[after - 1]
                                                                                 : NULL;
}

struct pending_units HL_ARRAY_OF(struct hl_unit_extent *);

static bool add_pending(struct pending_units *pending, struct hl_unit_extent *unit)
{
    if (!unit || unit->is_loaded)
        return true;
    unit->is_loaded = true;
    return hl_array_push(pending, unit);
}

static struct hl_unit_extent *unit_with(const struct hl_dwarf_file *file, const void *entry)
{
    return extent_at(&file->units,
                     (uintptr_t)entry - (uintptr_t)file->sections.of[HL_DEBUG_INFO].bytes);
}

static bool skim_references(struct hl_dwarf_file *file, const struct hl_unit_extent *unit,
                            struct hl_error *error)
{
    struct hl_cursor rest = hl_contents_at(&file->sections.of[HL_DEBUG_INFO], unit->offset);
    struct hl_raw_unit raw = {&file->sections, hl_cursor_part(&rest, unit->size)};
    return hl_skim_references(&file->skimmer, &raw) || hl_fail_memory(error);
}

static bool load_one(struct hl_dwarf_file *file, const struct hl_unit_extent *unit,
                     struct pending_units *pending, struct hl_error *error)
{
    if (!hl_contents_load(&file->sections.of[HL_DEBUG_INFO], unit->offset, unit->size, error))
        return false;
    if (!unit->refers_to_other_units)
        return true;
    bool done = skim_references(file, unit, error);
    for (size_t i = 0; done && i < file->skimmer.references.count; i++)
        done = add_pending(pending, extent_at(&file->units, file->skimmer.references.items[i])) ||
               hl_fail_memory(error);
    return done;
}

static int compare_pending(const void *left, const void *right)
{
    return compare_units(*(struct hl_unit_extent *const *)left,
                         *(struct hl_unit_extent *const *)right);
}

bool hl_dwarf_file_load_unit(struct hl_dwarf_file *file, const void *entry, struct hl_error *error)
{
    if (file->sections.of[HL_DEBUG_INFO].is_loaded)
        return true;
    struct pending_units pending = {0};
    bool done = add_pending(&pending, unit_with(file, entry)) || hl_fail_memory(error);
    /* Each round goes through the file once, in order, for what the last one referred to. */
    for (size_t first = 0, end; done && first < (end = pending.count); first = end) {
        hl_sort(pending.items + first, end - first, sizeof(struct hl_unit_extent *),
                compare_pending);
        for (size_t i = first; done && i < end; i++)
            done = load_one(file, pending.items[i], &pending, error);
    }
    hl_array_free(&pending);
    return done;
}

static bool load_location_lists(struct hl_dwarf_file *file, uint64_t offset, struct hl_error *error)
{
    struct hl_unit_extent *table = extent_at(&file->location_lists, offset);
    if (!table || table->is_loaded)
        return true;
    table->is_loaded = true;
    return hl_contents_load(&file->sections.of[HL_DEBUG_LOCLISTS], table->offset, table->size,
                            error);
}

struct code_unit {
    struct hl_dwarf_file *file;
    const void *entry;
    uint64_t location_list;
};

static bool load_part(void *context, unsigned part, struct hl_error *error)
{
    const struct code_unit *unit = context;
    return part == 0 ? hl_dwarf_file_load_unit(unit->file, unit->entry, error)
                     : load_location_lists(unit->file, unit->location_list, error);
}

bool hl_dwarf_file_load_code_unit(struct hl_dwarf_file *file, const void *entry,
                                  struct hl_error *error)
{
    const struct hl_unit_extent *unit = unit_with(file, entry);
    if (!unit || file->location_lists.count == 0)
        return hl_dwarf_file_load_unit(file, entry, error);
    if (unit->location_list != HL_NO_POSITION)
        return run_both(file, load_part, &(struct code_unit){file, entry, unit->location_list},
                        error);
    /* The first pass saw no list, but it stepped over parameters and inlined calls. */
    return hl_dwarf_file_load_unit(file, entry, error) && skim_references(file, unit, error) &&
           load_location_lists(file, file->skimmer.location_list, error);
}

bool hl_dwarf_file_read_lines(struct hl_dwarf_file *file, uint64_t offset, struct hl_buffer *copy,
                              struct hl_error *error)
{
    struct hl_section_contents *lines = &file->sections.of[HL_DEBUG_LINE];
    return offset < lines->size ? read_whole(lines, &offset, copy, error)
                                : hl_fail(error, HL_ERROR_INPUT, "a table of lines is missing");
}

void hl_dwarf_list_units(Dwarf *dwarf)
{
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, NULL, NULL) == 0;)
        continue;
}

void hl_dwarf_file_close(struct hl_dwarf_file *file)
{
    dwarf_end(file->dwarf);
    file->dwarf = NULL;
    hl_dwarf_sections_close(&file->sections);
    hl_definitions_free(&file->definitions);
    hl_array_free(&file->units);
    hl_array_free(&file->location_lists);
    hl_skimmer_free(&file->skimmer);
}
