#include "import/libpfm/events.h"

#include <inttypes.h>

#include "import/libpfm/initializer.h"

enum { NAME_LIMIT = 128, TABLE_LIMIT = 4096 };

/* AMD's flags hold the first and last revision that have a row. */
enum { FIRST_REVISION_SHIFT = 8, LAST_REVISION_SHIFT = 16, REVISION_BITS = 0xffff00 };

bool hl_leave_out(struct hl_warnings *warnings, size_t *broken, const struct hl_error *error)
{
    if (error->kind != HL_ERROR_INPUT)
        return false;
    hl_warn(warnings, "%s; left out", error->message);
    ++*broken;
    return true;
}

static uint32_t read_name(const struct hl_table_reader *reader, struct hl_initializer *entry,
                          const char *field)
{
    uint32_t offset = hl_initializer_text(entry, field, reader->sections);
    const char *name = hl_sections_string(reader->sections, offset);
    if (*name == '\0' || strlen(name) > NAME_LIMIT)
        hl_initializer_fail(entry, ".%s must have 1 to %d bytes", field, NAME_LIMIT);
    return offset;
}

/* False when the row is another model's. */
static bool read_flags(struct hl_table_reader *reader, struct hl_initializer *entry,
                       const char *field, const char *model_field, uint32_t *flags)
{
    uint64_t theirs = hl_initializer_number(entry, field, UINT32_MAX);
    uint64_t model = hl_initializer_number(entry, model_field, UINT32_MAX);
    uint64_t revisions = reader->dialect->scheme == HL_SCHEME_AMD ? theirs & REVISION_BITS : 0;
    uint64_t unknown = theirs & ~revisions & ~(uint64_t)reader->flags.known;
    if (unknown)
        hl_initializer_fail(entry, "the flag %#" PRIx64 " is new to hwlens", unknown);
    *flags = hl_map_bits(&reader->flags, theirs);

    uint64_t last = revisions >> LAST_REVISION_SHIFT;
    reader->is_particular |= model != 0 || revisions != 0;
    return (model == 0 || model == reader->number) &&
           reader->revision >= (revisions >> FIRST_REVISION_SHIFT & 0xff) &&
           (last == 0 || reader->revision <= last);
}

static uint32_t read_modifiers(const struct hl_table_reader *reader, struct hl_initializer *entry,
                               const char *field)
{
    return hl_map_bits(&reader->modifiers, hl_initializer_number(entry, field, UINT32_MAX));
}

static uint32_t read_needed_modifiers(const struct hl_table_reader *reader,
                                      struct hl_initializer *entry, const char *field)
{
    if (hl_initializer_number(entry, field, UINT32_MAX) & ~(uint64_t)reader->modifiers.known)
        hl_initializer_fail(entry, ".%s names a modifier that is new to hwlens", field);
    return read_modifiers(reader, entry, field);
}

static struct hl_wide read_wide(struct hl_initializer *entry, const char *field, const char *index)
{
    return hl_wide_of(hl_initializer_element(entry, field, index));
}

static bool add_mask(struct hl_table_reader *reader, struct hl_tokens value, struct hl_error *error)
{
    struct hl_tokens inside;
    if (!hl_c_braces(value, &inside, error))
        return false;
    struct hl_initializer entry;
    hl_initializer_open(&entry, reader->unit, inside, error);
    struct hl_libpfm_mask_record mask = {.name = read_name(reader, &entry, "uname")};
    mask.description = hl_initializer_text(&entry, "udesc", reader->sections);
    mask.same_as = hl_initializer_text(&entry, "uequiv", reader->sections);
    bool applies = read_flags(reader, &entry, "uflags", "umodel", &mask.flags);
    mask.fixed_modifiers = read_modifiers(reader, &entry, "modhw");
    mask.needed_modifiers = read_needed_modifiers(reader, &entry, "umodmsk_req");
    mask.code = read_wide(&entry, "ucode", NULL);
    hl_initializer_symbol(&entry, "ucntmsk", NULL);
    mask.filters[0] = read_wide(&entry, "ufilters", "0");
    mask.filters[1] = read_wide(&entry, "ufilters", "1");

    uint64_t groups = hl_initializer_number(&entry, "grpid", UINT16_MAX);
    mask.group = groups & 0xff;
    mask.needed_group = (uint32_t)(groups >> 8);
    if (mask.group >= HL_LIBPFM_GROUP_LIMIT || mask.needed_group >= HL_LIBPFM_GROUP_LIMIT)
        hl_initializer_fail(&entry, "an event can have at most %d groups", HL_LIBPFM_GROUP_LIMIT);
    return hl_initializer_close(&entry) &&
           (!applies || hl_array_push(&reader->masks, mask) || hl_fail_memory(error));
}

/* An event fails with any of its masks, which may be the default. */
static bool read_masks(struct hl_table_reader *reader, struct hl_initializer *event)
{
    const struct hl_c_variable *array = hl_initializer_array(event, "umasks");
    uint64_t count = hl_initializer_number(event, "numasks", TABLE_LIMIT);
    struct hl_tokens rest = array ? array->inside : (struct hl_tokens){0};
    for (struct hl_c_item item; count-- > 0 && hl_c_next_item(&rest, &item);)
        if (!add_mask(reader, item.value, event->error))
            return false;
    return true;
}

static bool read_powers_event(const struct hl_table_reader *reader, struct hl_initializer *entry,
                              struct hl_libpfm_event_record *event)
{
    event->name = read_name(reader, entry, "pme_name");
    event->description = hl_initializer_text(entry, "pme_long_desc", reader->sections);
    event->code = read_wide(entry, "pme_code", NULL);
    hl_initializer_symbol(entry, "pme_short_desc", NULL);
    return hl_initializer_close(entry);
}

static bool read_event(struct hl_table_reader *reader, struct hl_tokens value,
                       struct hl_libpfm_event_record *event, struct hl_error *error)
{
    struct hl_tokens inside;
    if (!hl_c_braces(value, &inside, error))
        return false;
    struct hl_initializer entry;
    hl_initializer_open(&entry, reader->unit, inside, error);
    if (reader->dialect->is_powers)
        return read_powers_event(reader, &entry, event);

    event->name = read_name(reader, &entry, "name");
    event->description = hl_initializer_text(&entry, "desc", reader->sections);
    event->same_as = hl_initializer_text(&entry, "equiv", reader->sections);
    bool applies = read_flags(reader, &entry, "flags", "model", &event->flags);
    event->modifiers = read_modifiers(reader, &entry, "modmsk");
    event->needed_modifiers = read_needed_modifiers(reader, &entry, "modmsk_req");
    event->group_count = (uint32_t)hl_initializer_number(&entry, "ngrp", HL_LIBPFM_GROUP_LIMIT);
    event->code = read_wide(&entry, "code", NULL);
    /* libpfm4 makes no use of its sets of counters, and many are wrong. */
    hl_initializer_symbol(&entry, "cntmsk", NULL);
    if (!read_masks(reader, &entry))
        return false;
    /* Nothing is left of an event whose masks are all for other models. */
    if (!applies || (reader->masks.count == 0 && reader->dialect->scheme == HL_SCHEME_INTEL_CORE &&
                     hl_initializer_array(&entry, "umasks")))
        event->name = 0;
    return hl_initializer_close(&entry);
}

static bool check_room(const struct hl_table_reader *reader, struct hl_error *error)
{
    if (reader->sections->failed)
        return hl_fail_memory(error);
    return hl_sections_count(reader->sections, HL_SECTION_LIBPFM_EVENTS) +
                   hl_sections_count(reader->sections, HL_SECTION_LIBPFM_MASKS) <=
               HL_LIBPFM_ROW_LIMIT ||
           hl_fail(error, HL_ERROR_LIMIT, "libpfm4's tables can have at most %d events and masks",
                   HL_LIBPFM_ROW_LIMIT);
}

static struct hl_libpfm_event_record *event_at(const struct hl_table_reader *reader, uint64_t place)
{
    return hl_sections_at(reader->sections, HL_SECTION_LIBPFM_EVENTS,
                          reader->events.first + (uint32_t)place);
}

/* With the masks that the reader holds. */
static bool store_event(struct hl_table_reader *reader, uint64_t place,
                        struct hl_libpfm_event_record event, struct hl_error *error)
{
    struct hl_sections *sections = reader->sections;
    if (reader->corrections && !hl_correct_event(reader->corrections, &event, &reader->masks))
        return hl_fail_memory(error);
    event.masks = (struct hl_range){hl_sections_count(sections, HL_SECTION_LIBPFM_MASKS),
                                    (uint32_t)reader->masks.count};
    event.flags |= HL_ROW_NO_LETTER_MASK;
    for (size_t i = 0; i < reader->masks.count; i++) {
        if (strlen(hl_sections_string(sections, reader->masks.items[i].name)) == 1)
            event.flags &= ~(uint32_t)HL_ROW_NO_LETTER_MASK;
        if (reader->masks.items[i].flags & HL_ROW_PRECISE)
            event.flags |= HL_ROW_HAS_PRECISE_MASK;
        hl_sections_add(sections, HL_SECTION_LIBPFM_MASKS, &reader->masks.items[i]);
    }
    for (; reader->events.count <= place; reader->events.count++)
        hl_sections_add(sections, HL_SECTION_LIBPFM_EVENTS, &(struct hl_libpfm_event_record){0});
    if (!check_room(reader, error))
        return false;
    *event_at(reader, place) = event;
    return true;
}

static bool store_if_new(struct hl_table_reader *reader, struct hl_libpfm_event_record event,
                         struct hl_error *error)
{
    for (uint32_t place = 0; place < reader->events.count; place++)
        if (event_at(reader, place)->name == event.name)
            return true;
    return hl_c_spend(reader->unit->preprocessor.macros.work, reader->events.count, error) &&
           store_event(reader, reader->events.count, event, error);
}

static bool read_place(const struct hl_table_reader *reader, const struct hl_c_item *item,
                       uint64_t *place, struct hl_error *error)
{
    if (hl_tokens_left(item->index) && !hl_c_number(reader->unit, item->index, place, error))
        return false;
    return *place < TABLE_LIMIT ||
           hl_fail_on_token(error, HL_ERROR_LIMIT, item->value.next,
                            "a PMU can have at most %d events", TABLE_LIMIT);
}

bool hl_read_table(struct hl_table_reader *reader, const struct hl_c_variable *table,
                   struct hl_error *error)
{
    bool is_further = reader->events.count > 0;
    if (!is_further) {
        reader->events.first = hl_sections_count(reader->sections, HL_SECTION_LIBPFM_EVENTS);
        hl_map_flags(&reader->flags, reader->unit, reader->dialect->row_flags);
        hl_map_modifiers(&reader->modifiers, reader->unit, reader->dialect);
    }
    struct hl_tokens rest = table->inside;
    struct hl_c_item item;
    bool done =
        hl_c_spend(reader->unit->preprocessor.macros.work, (size_t)(rest.end - rest.next), error);
    for (uint64_t place = 0; done && hl_c_next_item(&rest, &item); place++) {
        struct hl_libpfm_event_record event = {0};
        reader->masks.count = 0;
        if (!read_place(reader, &item, &place, error) ||
            !read_event(reader, item.value, &event, error))
            done = hl_leave_out(reader->warnings, &reader->broken, error);
        else if (event.name != 0)
            done = is_further ? store_if_new(reader, event, error)
                              : store_event(reader, place, event, error);
    }
    hl_array_free(&reader->masks);
    return done;
}

bool hl_finish_tables(struct hl_table_reader *reader, struct hl_error *error)
{
    struct hl_libpfm_event_record event;
    bool done = true;
    for (size_t at = 0;
         done && reader->corrections && hl_next_built_in_event(reader->corrections, &at, &event);) {
        reader->masks.count = 0;
        done = store_if_new(reader, event, error);
    }
    hl_array_free(&reader->masks);
    return done;
}
