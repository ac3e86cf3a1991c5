#include "event/libpfm/listing.h"

#include "base/buffer.h"
#include "event/libpfm/compare.h"
#include "event/libpfm/hardware.h"
#include "event/libpfm/prefixes.h"

/* Of the masks that are tried as partners of one that cannot stand alone. */
enum { PARTNER_LIMIT = 256 };

struct walk {
    void (*take)(void *context, const struct hl_imported_row *row);
    void *context;
    const struct hl_unit *unit;
    struct hl_libpfm_event event;
    struct hl_imported_encoding encoding;
    struct hl_buffer name;
};

static void add_word(struct hl_buffer *name, const char *word)
{
    hl_buffer_add_char(name, ':');
    hl_buffer_add_text(name, word);
}

static bool encode_with_filter(struct walk *walk)
{
    struct hl_imported_encoding *encoding = &walk->encoding;
    encoding->needed_modifiers = 0;
    if (hl_encode_imported_name(encoding, hl_buffer_string(&walk->name)))
        return true;
    uint64_t needed = encoding->needed_modifiers & encoding->attributes.accepted;
    if (needed == 0)
        return false;
    add_word(&walk->name, encoding->attributes.own_rules[__builtin_ctzll(needed)].name.text);
    hl_buffer_add_text(&walk->name, "=1");
    return hl_encode_imported_name(encoding, hl_buffer_string(&walk->name));
}

/* Adds to the name what it needs. */
static bool complete(struct walk *walk)
{
    size_t size = walk->name.size;
    struct hl_libpfm_mask partner;
    for (size_t i = 0; !encode_with_filter(walk); i++) {
        if (i == PARTNER_LIMIT || !hl_libpfm_mask(&walk->unit->pmu, &walk->event, i, &partner))
            return false;
        walk->name.size = size;
        add_word(&walk->name, partner.name);
    }
    return true;
}

/* `mask` is NULL for an event that has none. */
static void offer(struct walk *walk, const struct hl_libpfm_mask *mask)
{
    const struct hl_libpfm_pmu *pmu = &walk->unit->pmu;
    const struct hl_libpfm_event *event = &walk->event;
    walk->name.size = 0;
    hl_buffer_add_text(&walk->name, event->name);
    if (mask)
        add_word(&walk->name, mask->name);
    size_t plain_size = walk->name.size;
    if (!complete(walk))
        return;
    const struct hl_event_target *target = walk->unit->targets.items[0];
    struct hl_catalog_event namesake;
    bool has_namesake = walk->name.size == plain_size &&
                        hl_find_namesake(target, event->name, mask ? mask->name : "", &namesake);
    if (has_namesake && hl_entry_has_config(target, &namesake, &walk->encoding))
        return;
    const char *about_event = hl_libpfm_text(pmu, event->is.description);
    const struct hl_imported_row row = {
        .unit = walk->unit,
        .name = hl_buffer_string(&walk->name),
        .description = mask ? hl_libpfm_text(pmu, mask->is.description) : about_event,
        .details = mask ? about_event : "",
        .flags = mask ? mask->is.flags | (event->is.flags & HL_ROW_DEPRECATED) : event->is.flags,
        .needs_prefix =
            has_namesake && (!mask || hl_entry_prevails(target, &namesake, &walk->encoding)),
        .encoding = &walk->encoding,
    };
    walk->take(walk->context, &row);
}

static void walk_unit(struct walk *walk)
{
    const struct hl_libpfm_pmu *pmu = walk->encoding.pmu = &walk->unit->pmu;
    struct hl_libpfm_mask mask;
    for (size_t place = 0; hl_libpfm_event(pmu, place, &walk->event); place++) {
        if (*walk->event.name && walk->event.is.masks.count == 0)
            offer(walk, NULL);
        for (size_t i = 0; hl_libpfm_mask(pmu, &walk->event, i, &mask); i++)
            offer(walk, &mask);
    }
}

bool hl_walk_imported(struct hl_encoder *encoder,
                      void (*take)(void *context, const struct hl_imported_row *row), void *context)
{
    struct hl_units units;
    if (!hl_units_of_encoder(encoder, &units))
        return false;
    struct walk walk = {take, context};
    for (size_t i = 0; i < units.count; i++) {
        walk.unit = &units.items[i];
        walk_unit(&walk);
    }
    bool done = !walk.name.failed;
    hl_buffer_free(&walk.name);
    return done;
}
