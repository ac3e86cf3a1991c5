#include "event/decode.h"

#include <inttypes.h>
#include <string.h>

#include "event/libpfm/compare.h"
#include "event/libpfm/listing.h"
#include "event/request.h"
#include "event/terms.h"

/* User, kernel, interrupt and enable: the kernel sets these bits of an x86 core's event select. */
#define X86_CONTROL_BITS UINT64_C(0x530000)

/* A search stops at the first of these that finds a name. */
enum match { SAME, WITH_MODIFIERS, OTHER_CONFIG1, PART_OF_MASK, MATCH_COUNT };

static const struct hl_column columns[] = {
    {"event", "Event", 0},
    {"name", NULL, HL_COLUMN_DATA_ONLY},
    {"libpfm4", "libpfm4", HL_COLUMN_OPTIONAL},
    {"pmu", "PMU", 0},
    {"config", "Config", 0},
    {"config1", "Config1", 0},
    {"note", "Note", HL_COLUMN_OPTIONAL},
    {"description", "Description", HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC},
};

static const char *const notes[MATCH_COUNT] = {
    [OTHER_CONFIG1] = "one of several: config1 decides",
    [PART_OF_MASK] = "a part: the unit mask combines several",
};

/* Fields that adjust an event without making it another. */
static const enum hl_field_role modifier_roles[] = {
    HL_FIELD_CMASK,      HL_FIELD_THRESHOLD, HL_FIELD_INVERT,   HL_FIELD_EDGE,
    HL_FIELD_ANY_THREAD, HL_FIELD_IN_TX,     HL_FIELD_IN_TX_CP, HL_FIELD_LOAD_LATENCY,
};

struct decoding {
    struct hl_encoder *encoder;
    struct hl_view *view;
    struct hl_raw_event raw;
    struct hl_targets chosen; /* empty for every PMU */
    enum match match;
    struct hl_table *table;
    struct hl_buffer event;
    struct hl_buffer spelling;
};

static void words_for(const struct decoding *decoding, const struct hl_event_target *target,
                      uint64_t words[HL_CONFIG_WORDS])
{
    memset(words, 0, HL_CONFIG_WORDS * sizeof(*words));
    words[0] = decoding->raw.config;
    words[1] = decoding->raw.config1;
    if (target->kind == HL_EVENT_CORE && strcmp(decoding->view->model.architecture, "x86") == 0)
        words[0] &= ~X86_CONTROL_BITS;
}

/* Adds a term for each modifier that the name leaves unset, and makes `named` follow. */
static void add_modifiers(struct hl_buffer *terms, const struct hl_event_target *target,
                          const uint64_t wanted[HL_CONFIG_WORDS], uint64_t named[HL_CONFIG_WORDS])
{
    for (size_t i = 0; i < HL_COUNT(modifier_roles); i++) {
        const struct hl_format_field *field = target->roles[modifier_roles[i]];
        if (!field)
            continue;
        uint64_t value = hl_field_value(field, wanted);
        uint64_t own = hl_field_value(field, named);
        /* ldlat shares its bits with other registers, so it counts only where a name sets it. */
        bool adjusts = modifier_roles[i] == HL_FIELD_LOAD_LATENCY
                           ? own != 0 && value != 0 && (named[0] & 0xff) == 0xcd
                           : own == 0;
        if (!adjusts || value == own)
            continue;
        hl_buffer_format(terms, ",%s=%" PRIu64, field->name.text, value);
        named[field->word] = (named[field->word] & ~field->mask) | hl_field_place(field, value);
    }
}

static bool matches(const struct decoding *decoding, const struct hl_event_target *target,
                    const uint64_t wanted[HL_CONFIG_WORDS], const uint64_t named[HL_CONFIG_WORDS])
{
    const struct hl_format_field *umask = target->roles[HL_FIELD_UMASK];
    uint64_t differing = wanted[0] ^ named[0];
    if (named[2] | named[3] | named[4])
        return false;
    if (decoding->match == OTHER_CONFIG1)
        return differing == 0 && !decoding->raw.has_config1;
    if (decoding->match == PART_OF_MASK)
        return umask && wanted[1] == named[1] && (named[0] & umask->mask) &&
               (differing & ~(wanted[0] & umask->mask)) == 0;
    return differing == 0 && wanted[1] == named[1];
}

static void spell_for_libpfm(struct hl_buffer *out, const struct hl_event_target *target,
                             const struct hl_catalog_event *entry)
{
    struct hl_libpfm_name prefix;
    for (size_t i = 0; hl_model_libpfm_name(target->model, i, &prefix); i++) {
        if (*prefix.pmu ? !hl_pmu_name_matches(prefix.pmu, hl_span_of(target->name))
                        : target->kind != HL_EVENT_CORE)
            continue;
        hl_spell_for_libpfm(out, prefix.name, entry->name);
        return;
    }
}

/* `target` is the first instance of the entry's PMU, or one of several core types. */
static void try_entry(struct decoding *decoding, const struct hl_event_target *target,
                      const struct hl_catalog_event *entry)
{
    uint64_t wanted[HL_CONFIG_WORDS];
    uint64_t named[HL_CONFIG_WORDS] = {0};
    uint64_t fields[HL_CONFIG_WORDS] = {0};
    if (hl_target_place_terms(target, entry, named, fields))
        return;
    for (size_t word = 0; word < HL_CONFIG_WORDS; word++)
        named[word] |= fields[word];
    words_for(decoding, target, wanted);

    const char *pmu = target->kind == HL_EVENT_CORE ? target->name : entry->pmu;
    struct hl_buffer *event = &decoding->event;
    event->size = 0;
    hl_buffer_format(event, "%s/%s", pmu, entry->name);
    size_t unmodified = event->size;
    if (decoding->match != SAME)
        add_modifiers(event, target, wanted, named);
    bool modified = event->size > unmodified;
    hl_buffer_add_char(event, '/');
    if (!matches(decoding, target, wanted, named) ||
        hl_model_hides_event(&decoding->view->model, entry, HL_SPELLING_VENDOR))
        return;

    decoding->spelling.size = 0;
    if (!modified && !(entry->flags & HL_CATALOG_KERNEL_ALIAS) &&
        !hl_libpfm_disagrees(decoding->encoder, entry))
        spell_for_libpfm(&decoding->spelling, target, entry);
    bool bare = !modified && (target->kind != HL_EVENT_CORE || decoding->view->cores.count == 1);
    hl_table_add(decoding->table, hl_text(bare ? entry->name : hl_buffer_string(event)),
                 hl_text(entry->name),
                 decoding->spelling.size ? hl_text(hl_buffer_string(&decoding->spelling)) : HL_NULL,
                 hl_text(pmu), hl_hex(named[0]), hl_hex(named[1]), hl_text(notes[decoding->match]),
                 hl_text(entry->description));
}

static bool try_catalog(struct decoding *decoding)
{
    struct hl_catalog_event entry;
    for (size_t i = 0; hl_model_event(&decoding->view->model, i, &entry); i++) {
        enum hl_attr_type type;
        struct hl_targets targets = decoding->chosen;
        if ((entry.flags & HL_CATALOG_NEEDS_MASK) || hl_entry_is_generic(&entry, &type))
            continue;
        if (targets.count == 0 && !hl_view_targets_of(decoding->view, entry.pmu, &targets))
            return false;
        for (size_t j = 0; j < targets.count; j++) {
            const struct hl_event_target *target = targets.items[j];
            bool is_kernels = !target->model;
            if (!hl_target_counts(target, &entry) || (is_kernels && decoding->chosen.count == 0))
                continue;
            struct hl_event_target with_model = *target;
            with_model.model = &decoding->view->model;
            try_entry(decoding, &with_model, &entry);
            if (target->kind != HL_EVENT_CORE)
                break;
        }
    }
    return true;
}

static bool is_chosen(const struct decoding *decoding, const struct hl_unit *unit)
{
    for (size_t i = 0; i < decoding->chosen.count; i++)
        for (size_t j = 0; j < unit->targets.count; j++)
            if (hl_pmu_name_matches(unit->targets.items[j]->name,
                                    hl_span_of(decoding->chosen.items[i]->name)))
                return true;
    return decoding->chosen.count == 0;
}

/* Spells each modifier of the event select that the name leaves unset and `wanted` has. */
static void add_libpfm_modifiers(struct hl_buffer *name, const struct hl_imported_encoding *named,
                                 uint64_t wanted)
{
    const struct hl_scheme *scheme = hl_scheme_of(named->pmu);
    for (unsigned modifier = 0; modifier < scheme->modifier_count; modifier++) {
        struct hl_bits bits = hl_bits_of_modifier(named, modifier);
        if ((named->attributes.accepted >> modifier & 1) && bits.in == HL_REGISTER_SELECT &&
            hl_bits_value(bits, &named->config) == 0 && hl_bits_value(bits, &wanted) != 0)
            hl_buffer_format(name, ":%s=%" PRIu64, scheme->modifiers[modifier].name.text,
                             hl_bits_value(bits, &wanted));
    }
}

static void try_imported(void *context, const struct hl_imported_row *row)
{
    struct decoding *decoding = context;
    const struct hl_event_target *target = row->unit->targets.items[0];
    uint64_t wanted[HL_CONFIG_WORDS];
    words_for(decoding, target, wanted);
    if ((row->encoding->config & ~wanted[0]) || !is_chosen(decoding, row->unit))
        return;

    struct hl_buffer *event = &decoding->event;
    event->size = 0;
    hl_buffer_format(event, "%s::%s", row->unit->pmu.name, row->name);
    if (decoding->match == WITH_MODIFIERS)
        add_libpfm_modifiers(event, row->encoding, wanted[0]);
    struct hl_imported_encoding encoding;
    encoding.pmu = &row->unit->pmu;
    const char *full = hl_buffer_string(event);
    const char *bare = event->failed ? "" : full + strlen(encoding.pmu->name) + strlen("::");
    if (!hl_encode_imported_name(&encoding, bare) || encoding.config != wanted[0] ||
        encoding.config1 != wanted[1])
        return;
    bool needs_prefix =
        row->needs_prefix || (target->kind == HL_EVENT_CORE && decoding->view->cores.count > 1);
    hl_table_add(decoding->table, hl_text(needs_prefix ? full : bare), hl_text(row->name),
                 hl_text(full), hl_text(target->name), hl_hex(wanted[0]), hl_hex(wanted[1]),
                 HL_NULL, hl_text(row->description));
}

static bool find_names(struct decoding *decoding, enum match last)
{
    for (decoding->match = SAME; decoding->match <= last; decoding->match++) {
        if (!try_catalog(decoding) ||
            (decoding->match <= WITH_MODIFIERS &&
             !hl_walk_imported(decoding->encoder, try_imported, decoding)))
            return false;
        if (decoding->table->row_count > 0)
            break;
    }
    return true;
}

/* Uses the fields in their order, each only for bits that an earlier one has not taken. */
static void add_terms_row(struct decoding *decoding, const struct hl_event_target *target)
{
    uint64_t words[HL_CONFIG_WORDS];
    uint64_t left[HL_CONFIG_WORDS];
    words_for(decoding, target, words);
    memcpy(left, words, sizeof(left));

    struct hl_buffer *event = &decoding->event;
    event->size = 0;
    hl_buffer_format(event, "%s/", target->name);
    const struct hl_format_field *code = hl_target_field(target, hl_span_of("event"));
    for (size_t i = 0; i <= target->field_count; i++) {
        const struct hl_format_field *field = i == 0 ? code : &target->fields[i - 1];
        /* Several registers share config1, and the bits do not tell which is meant. */
        if (!field || field->word != 0 || (i > 0 && (left[0] & field->mask) == 0))
            continue;
        hl_buffer_format(event, "%s=0x%" PRIx64 ",", field->name.text, hl_field_value(field, left));
        left[0] &= ~field->mask;
    }
    if (left[0] != 0 || !code)
        hl_buffer_format(event, "config=0x%" PRIx64 ",", left[0]);
    if (left[1] != 0)
        hl_buffer_format(event, "config1=0x%" PRIx64 ",", left[1]);
    if (!event->failed)
        event->data[event->size - 1] = '/';
    hl_table_add(decoding->table, hl_text(hl_buffer_string(event)), HL_NULL, HL_NULL,
                 hl_text(target->name), hl_hex(words[0]), hl_hex(words[1]));
}

static bool decode(struct decoding *decoding, struct hl_error *error)
{
    struct hl_view *view = decoding->view;
    const char *pmu = decoding->raw.pmu;
    struct hl_targets first;
    if (!hl_view_cores(view, &first) || (pmu && !hl_view_find(view, hl_span_of(pmu), &first)))
        return hl_fail_memory(error);
    if (first.count == 0)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "%s has no PMU '%s'", view->model.name, pmu);

    decoding->chosen = first;
    bool searched = find_names(decoding, PART_OF_MASK);
    if (searched && !pmu && decoding->table->row_count == 0) {
        decoding->chosen = (struct hl_targets){0};
        searched = find_names(decoding, WITH_MODIFIERS);
    }
    if (decoding->table->row_count == 0)
        hl_warn(&decoding->table->warnings, "no event of %s has this config%s", view->model.name,
                pmu ? "" : "; --model chooses another CPU");
    for (size_t i = 0; i < first.count && (i == 0 || first.items[i]->kind == HL_EVENT_CORE); i++)
        add_terms_row(decoding, first.items[i]);
    return (searched && !decoding->event.failed && !decoding->spelling.failed) ||
           hl_fail_memory(error);
}

struct hl_table *hl_decode_event(struct hl_encoder *encoder, struct hl_raw_event raw,
                                 struct hl_error *error)
{
    struct decoding decoding = {encoder, &encoder->view, .raw = raw};
    decoding.table = hl_table_new(columns, HL_COUNT(columns));
    bool decoded = !decoding.table || decode(&decoding, error);
    hl_buffer_free(&decoding.event);
    hl_buffer_free(&decoding.spelling);
    if (decoded)
        return hl_table_finish(decoding.table, error);
    hl_table_free(decoding.table);
    return NULL;
}

void hl_spell_for_libpfm(struct hl_buffer *out, const char *prefix, const char *name)
{
    if (prefix) {
        hl_buffer_add_text(out, prefix);
        hl_buffer_add_text(out, "::");
    }
    size_t length = strlen(name), first_dot = strcspn(name, ".");
    char *spelled = hl_buffer_reserve(out, length);
    if (!spelled)
        return;
    for (size_t i = 0; i < length; i++)
        spelled[i] = name[i] == '.' ? '_' : hl_upper(name[i]);
    if (first_dot < length)
        spelled[first_dot] = ':';
    out->size += length;
}
