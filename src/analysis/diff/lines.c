#include "analysis/diff/lines.h"

#include "analysis/keys/own_code.h"
#include "base/text.h"
#include "symbols/object.h"
#include "symbols/source.h"

enum { MOST_FRAMES = 64, LARGEST_FUNCTION = 4 << 20 };

struct definition {
    unsigned first_line[HL_SIDES]; /* 0 where no sampled code is the function's */
    bool has_namesake, was_edited;
};

/* Each inlined copy of a function may have lost other lines, so only like copies are compared. */
struct copy {
    unsigned last_line[HL_SIDES];
};

struct matcher {
    struct hl_side_rows *rows;
    struct hl_names names;     /* of functions, and base names of files */
    struct hl_map definitions; /* from a file and a function */
    struct hl_map copies;      /* from the index of a definition, and the name of a symbol */
    struct hl_map moved_files; /* in which some function has moved */
    struct hl_map symbols;     /* that have been measured, each with its side */
    bool failed;
};

static struct hl_key_value place_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    if (!access->code.symbol)
        return (struct hl_key_value){0};
    return (struct hl_key_value){(uintptr_t)access->code.mapping->backing,
                                 hl_access_code_position(access)};
}

static uint64_t number_of(struct matcher *matcher, const char *name)
{
    uint32_t number = hl_names_add(&matcher->names, name, strlen(name));
    matcher->failed |= number == HL_NO_NAME;
    return number;
}

static void *insert(struct matcher *matcher, struct hl_map *map, const uint64_t *key, bool *is_new)
{
    void *value = hl_map_insert(map, key, is_new);
    matcher->failed |= !value;
    return value;
}

/* NULL without DWARF for the function. */
static struct definition *definition_of(struct matcher *matcher,
                                        const struct hl_source_frame *frame)
{
    if (!frame->function || !frame->where.file || frame->first_line == 0)
        return NULL;
    uint64_t key[] = {number_of(matcher, hl_base_name(frame->where.file)),
                      number_of(matcher, frame->function)};
    return insert(matcher, &matcher->definitions, key, NULL);
}

static void note_frames(struct matcher *matcher, enum hl_side side, struct hl_object *binary,
                        const struct hl_symbol *symbol, uint64_t address)
{
    struct hl_source_frame frames[MOST_FRAMES];
    for (size_t at = hl_object_frames(binary, address, frames, MOST_FRAMES); at-- > 0;) {
        struct definition *definition = definition_of(matcher, &frames[at]);
        if (!definition)
            continue;
        unsigned *first_line = &definition->first_line[side];
        definition->has_namesake |= *first_line && *first_line != frames[at].first_line;
        *first_line = frames[at].first_line;
        uint64_t key[] = {hl_map_index_of(&matcher->definitions, definition),
                          number_of(matcher, symbol->name)};
        struct copy *copy = insert(matcher, &matcher->copies, key, NULL);
        if (copy)
            copy->last_line[side] = HL_MAX(copy->last_line[side], frames[at].where.line);
    }
}

/* All of the symbol around a row, since which of its lines have samples is chance. */
static void measure(struct matcher *matcher, const struct hl_side_row *row)
{
    struct hl_object *binary = hl_side_row_binary(matcher->rows, row);
    uint64_t address;
    struct hl_source_line line, previous = {0};
    if (!binary || !hl_object_address(binary, row->place.number, &address) ||
        !hl_object_line(binary, address, &line))
        return;
    const struct hl_symbol *symbol = hl_object_symbol(binary, address);
    bool is_new = false;
    if (symbol)
        insert(matcher, &matcher->symbols, (uint64_t[]){(uintptr_t)symbol, row->side}, &is_new);
    for (uint64_t offset = 0; is_new && offset < HL_MIN(symbol->size, LARGEST_FUNCTION); offset++) {
        if (!hl_object_line(binary, symbol->address + offset, &line))
            continue;
        if (line.line != previous.line || line.file != previous.file)
            note_frames(matcher, row->side, binary, symbol, symbol->address + offset);
        previous = line;
    }
}

static bool is_in_both(const struct definition *definition)
{
    return definition->first_line[HL_BEFORE] && definition->first_line[HL_AFTER] &&
           !definition->has_namesake;
}

/* The number in the second recording of a line of the first. */
static unsigned moved(const struct definition *definition, unsigned line)
{
    return line - definition->first_line[HL_BEFORE] + definition->first_line[HL_AFTER];
}

static void find_changes(struct matcher *matcher)
{
    for (size_t at = 0; at < matcher->copies.count; at++) {
        size_t index = hl_map_key_at(&matcher->copies, at)[0];
        struct definition *definition = hl_map_value_at(&matcher->definitions, index);
        const unsigned *last = ((struct copy *)hl_map_value_at(&matcher->copies, at))->last_line;
        if (!is_in_both(definition))
            continue;
        definition->was_edited |= last[HL_BEFORE] && last[HL_AFTER] &&
                                  moved(definition, last[HL_BEFORE]) != last[HL_AFTER];
        if (definition->first_line[HL_BEFORE] != definition->first_line[HL_AFTER])
            insert(matcher, &matcher->moved_files, hl_map_key_at(&matcher->definitions, index),
                   NULL);
    }
}

/* The one whose line the key shows. */
static struct hl_source_frame frame_of(const struct hl_side_rows *rows,
                                       const struct hl_side_row *row)
{
    struct hl_source_frame frames[MOST_FRAMES] = {0};
    struct hl_object *binary = hl_side_row_binary(rows, row);
    uint64_t address;
    size_t count = 0, at = 0;
    if (binary && hl_object_address(binary, row->place.number, &address))
        count = hl_object_frames(binary, address, frames, MOST_FRAMES);
    while (rows->key == &hl_own_line_key && at + 1 < count && hl_is_library(&frames[at]))
        at++;
    return frames[at];
}

static void renumber(struct matcher *matcher, struct hl_side_row *row)
{
    struct hl_arena *texts = matcher->rows->texts;
    struct hl_source_frame frame = frame_of(matcher->rows, row);
    const struct definition *definition = definition_of(matcher, &frame);
    if (!definition)
        return;
    const char *file = hl_base_name(frame.where.file);
    if (!is_in_both(definition)) {
        if (row->side == HL_BEFORE &&
            hl_map_find(&matcher->moved_files, (uint64_t[]){number_of(matcher, file)}))
            row->name = hl_arena_format(texts, "%s, as it was", row->name);
    } else if (row->side == HL_BEFORE && frame.where.line >= frame.first_line &&
               moved(definition, frame.where.line) != frame.where.line) {
        row->name = hl_arena_format(texts, "%s:%u", file, moved(definition, frame.where.line));
        row->note = hl_arena_format(texts, "was line %u", frame.where.line);
        matcher->failed |= !row->note;
    }
    if (definition->was_edited)
        row->note = "may be another line: its function changed";
    matcher->failed |= !row->name;
}

static bool rename_lines(struct hl_side_rows *rows)
{
    struct matcher matcher = {rows, .definitions = hl_map_make(2, sizeof(struct definition)),
                              .copies = hl_map_make(2, sizeof(struct copy)),
                              .moved_files = hl_map_make(1, sizeof(uint64_t)),
                              .symbols = hl_map_make(2, sizeof(uint64_t))};
    for (size_t at = 0; at < rows->list.count; at++)
        measure(&matcher, &rows->list.items[at]);
    find_changes(&matcher);
    for (size_t at = 0; at < rows->list.count; at++)
        renumber(&matcher, &rows->list.items[at]);
    hl_names_free(&matcher.names);
    hl_map_free(&matcher.definitions);
    hl_map_free(&matcher.copies);
    hl_map_free(&matcher.moved_files);
    hl_map_free(&matcher.symbols);
    return !matcher.failed;
}

const struct hl_matching hl_line_matching = {{.form = HL_KEY_OWNED_ADDRESS,
                                              .needs = HL_NEED_CODE,
                                              .value_of = place_of,
                                              .reads_only_instruction = true,
                                              .takes_folded = true},
                                             rename_lines};
