#include "symbols/dwarf/file.h"

#include <dwarf.h>
#include <pthread.h>

#include "base/buffer.h"
#include "base/workers.h"
#include "symbols/dwarf/supplementary.h"

enum { LONGEST_LENGTH = 12, WORTH_A_THREAD = 4 << 20 };

/* Workers take turns to read a unit, which is serial when it is compressed, and skim in parallel.
 */
struct survey {
    struct hl_dwarf_file *file;
    enum hl_dwarf_section section;
    pthread_mutex_t reading, noting;
    uint64_t next_offset;
};

static bool read_more(struct hl_section_contents *contents, uint64_t offset, uint64_t size,
                      struct hl_buffer *copy, struct hl_error *error)
{
    if (size > contents->size - offset - copy->size)
        return hl_fail(error, HL_ERROR_INPUT, "its section %s is cut short", contents->name);
    char *end = hl_buffer_reserve(copy, (size_t)size);
    if (!end)
        return hl_fail_memory(error);
    if (size > 0 && !hl_contents_read(contents, offset + copy->size, end, (size_t)size, error))
        return false;
    copy->size += (size_t)size;
    return true;
}

/* Copies out a unit or a line table, each of which starts with its length. */
static bool read_whole(struct hl_section_contents *contents, uint64_t offset,
                       struct hl_buffer *copy, struct hl_error *error)
{
    bool swapped = contents->stored.swapped;
    copy->size = 0;
    if (!read_more(contents, offset, sizeof(uint32_t), copy, error))
        return false;
    if (hl_load_u32(copy->data, swapped) == UINT32_MAX &&
        !read_more(contents, offset, LONGEST_LENGTH - copy->size, copy, error))
        return false;
    struct hl_dwarf_encoding encoding;
    struct hl_cursor start = hl_cursor_over(copy->data, copy->size, swapped);
    return read_more(contents, offset, hl_read_initial_length(&start, &encoding), copy, error);
}

/* Leaves `copy` empty after the last. */
static bool read_next_unit(struct survey *survey, uint64_t *offset, struct hl_buffer *copy,
                           struct hl_error *error)
{
    struct hl_section_contents *contents = &survey->file->sections.of[survey->section];
    pthread_mutex_lock(&survey->reading);
    *offset = survey->next_offset;
    copy->size = 0;
    bool done = *offset == contents->size || read_whole(contents, *offset, copy, error);
    survey->next_offset = done ? *offset + copy->size : contents->size;
    pthread_mutex_unlock(&survey->reading);
    return done;
}

static bool note_unit(struct survey *survey, uint64_t offset, const struct hl_buffer *copy,
                      const struct hl_skimmer *skimmer)
{
    struct hl_dwarf_file *file = survey->file;
    struct hl_unit_extent unit = {offset, copy->size, skimmer->refers_to_other_units};
    pthread_mutex_lock(&survey->noting);
    /* libdw follows a type's signature by itself, so type units are always loaded. */
    hl_contents_put(&file->sections.of[survey->section], offset, copy->data,
                    skimmer->is_type_unit ? copy->size : skimmer->head_size);
    file->damaged_units += skimmer->is_damaged;
    bool done = hl_definitions_add(&file->definitions, skimmer) &&
                (survey->section != HL_DEBUG_INFO || hl_array_push(&file->units, unit));
    pthread_mutex_unlock(&survey->noting);
    return done;
}

static bool skim_units(void *context, unsigned worker, struct hl_error *error)
{
    (void)worker;
    struct survey *survey = context;
    const struct hl_dwarf_sections *sections = &survey->file->sections;
    struct hl_skimmer skimmer = {0};
    struct hl_buffer copy = {0};
    uint64_t offset;
    bool done;
    while ((done = read_next_unit(survey, &offset, &copy, error)) && copy.size > 0) {
        struct hl_raw_unit unit = {
            .sections = sections,
            .bytes = hl_cursor_over(copy.data, copy.size, sections->elf.swapped),
            .place = sections->of[survey->section].bytes + offset,
            .is_in_debug_types = survey->section == HL_DEBUG_TYPES,
        };
        if (!hl_skim_definitions(&skimmer, &unit) || !note_unit(survey, offset, &copy, &skimmer)) {
            done = hl_fail_memory(error);
            break;
        }
    }
    hl_buffer_free(&copy);
    hl_skimmer_free(&skimmer);
    return done;
}

static unsigned workers_for(const struct hl_dwarf_file *file)
{
    return file->sections.of[HL_DEBUG_INFO].size < WORTH_A_THREAD
               ? 1
               : HL_MIN(hl_workers_available(), 2);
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

static bool prepare_sections(void *context, unsigned worker, struct hl_error *error)
{
    struct hl_dwarf_file *file = context;
    if (worker == 0)
        return file->sections.of[HL_DEBUG_INFO].is_loaded || hl_dwarf_file_skim(file, error);
    return hl_dwarf_sections_load(&file->sections, HL_DEBUG_LOC, HL_DEBUG_FRAME, error);
}

bool hl_dwarf_file_open(struct hl_dwarf_file *file, bool loads_all_units, struct hl_error *error)
{
    struct hl_dwarf_sections *sections = &file->sections;
    if (!hl_dwarf_sections_open(sections, error) ||
        !hl_dwarf_sections_load(sections, HL_DEBUG_ABBREV, HL_DEBUG_TYPES, error) ||
        (sections->supplementary && !hl_supplementary_convert_references(sections, error)))
        return false;
    /* zstd cannot be read in parts. */
    if ((loads_all_units || sections->of[HL_DEBUG_INFO].compression == HL_COMPRESSION_ZSTD) &&
        !hl_dwarf_sections_load(sections, HL_DEBUG_INFO, HL_DEBUG_LINE, error))
        return false;
    bool prepared = workers_for(file) > 1
                        ? hl_workers_run(2, prepare_sections, file, error)
                        : prepare_sections(file, 0, error) && prepare_sections(file, 1, error);
    file->dwarf = prepared ? hl_dwarf_sections_begin(sections, error) : NULL;
    return file->dwarf != NULL;
}

static struct hl_unit_extent *unit_at(const struct hl_dwarf_file *file, uint64_t offset)
{
    struct hl_unit_extent *units = file->units.items;
    size_t after = hl_partition_point(i, file->units.count, units[i].offset <= offset);
    return after > 0 && offset - units[after - 1].offset < units[after - 1].size ? &units[after - 1]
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

static bool load_one(struct hl_dwarf_file *file, const struct hl_unit_extent *unit,
                     struct pending_units *pending, struct hl_error *error)
{
    struct hl_section_contents *info = &file->sections.of[HL_DEBUG_INFO];
    if (!hl_contents_load(info, unit->offset, unit->size, error))
        return false;
    if (!unit->refers_to_other_units)
        return true;
    struct hl_cursor rest = hl_contents_at(info, unit->offset);
    struct hl_raw_unit raw = {&file->sections, hl_cursor_part(&rest, unit->size)};
    bool done = hl_skim_references(&file->skimmer, &raw);
    for (size_t i = 0; done && i < file->skimmer.references.count; i++)
        done = add_pending(pending, unit_at(file, file->skimmer.references.items[i]));
    return done || hl_fail_memory(error);
}

static int compare_pending(const void *left, const void *right)
{
    return compare_units(*(struct hl_unit_extent *const *)left,
                         *(struct hl_unit_extent *const *)right);
}

bool hl_dwarf_file_load_unit(struct hl_dwarf_file *file, const void *entry, struct hl_error *error)
{
    const struct hl_section_contents *info = &file->sections.of[HL_DEBUG_INFO];
    if (info->is_loaded)
        return true;
    struct pending_units pending = {0};
    bool done = add_pending(&pending, unit_at(file, (uintptr_t)entry - (uintptr_t)info->bytes)) ||
                hl_fail_memory(error);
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

bool hl_dwarf_file_load_lines(struct hl_dwarf_file *file, uint64_t offset, struct hl_error *error)
{
    struct hl_section_contents *lines = &file->sections.of[HL_DEBUG_LINE];
    if (lines->is_loaded || offset >= lines->size)
        return true;
    struct hl_buffer copy = {0};
    bool done = read_whole(lines, offset, &copy, error);
    if (done)
        hl_contents_put(lines, offset, copy.data, copy.size);
    hl_buffer_free(&copy);
    return done;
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
    hl_skimmer_free(&file->skimmer);
}
