/* Which variable or heap object was touched, and which part of it. */
#include "analysis/data/sites.h"
#include "analysis/key_values.h"

#include <inttypes.h>

#include "analysis/data/datum.h"
#include "symbols/fields.h"

/* Beyond these, a row for each element or offset would bury the object that they belong to. */
enum { MOST_ELEMENTS_APART = 16, MOST_BYTES_APART = 128, MOST_FIELD_BYTES_APART = 4096 };

static void describe_offset(struct hl_buffer *out, const void *name, uint64_t offset)
{
    hl_buffer_format(out, "%s+0x%" PRIx64, (const char *)name, offset);
}

static void describe_joined(struct hl_buffer *out, const void *name, uint64_t is_thread_local)
{
    hl_buffer_format(out, "%s (%s)", (const char *)name,
                     is_thread_local ? "thread-local" : "no type");
}

static const char *with_offset(struct hl_resolver *resolver, const struct hl_datum *datum,
                               uint64_t most_bytes)
{
    bool is_one_word = datum->offset == 0 && datum->size <= sizeof(uint64_t);
    return datum->has_offset && datum->size <= most_bytes && !is_one_word
               ? hl_label(&resolver->labeler, describe_offset, datum->name, datum->offset)
               : datum->name;
}

static const char *data_label(struct hl_resolver *resolver, const struct hl_datum *datum)
{
    if (datum->kind != HL_DATUM_VARIABLE)
        return datum->name;
    const char *label =
        datum->type && datum->has_offset
            ? hl_path_label(resolver, datum->name, datum->type, datum->offset, MOST_ELEMENTS_APART)
            : with_offset(resolver, datum, MOST_BYTES_APART);
    return datum->is_thread_local ? hl_label(&resolver->labeler, describe_joined, label, true)
                                  : label;
}

struct hl_key_value hl_key_data(struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_datum datum = hl_datum_of(resolver, access);
    return hl_key_label(data_label(resolver, &datum));
}

struct hl_key_value hl_key_lasting_data(struct hl_resolver *resolver,
                                        const struct hl_access *access)
{
    struct hl_datum datum = hl_datum_of(resolver, access);
    if (datum.kind == HL_DATUM_VARIABLE)
        datum.name = datum.bare_name;
    if (datum.kind == HL_DATUM_ALLOCATION)
        return hl_key_label(hl_site_with_label(resolver->session, datum.name)->lasting_label);
    if (datum.kind != HL_DATUM_STACK && datum.kind != HL_DATUM_ANONYMOUS)
        return hl_key_label(data_label(resolver, &datum));
    return hl_key_label(hl_label_text(&resolver->labeler,
                                      datum.kind == HL_DATUM_STACK ? "[stack]" : "[anonymous]"));
}

struct hl_key_value hl_key_type(struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_datum datum = hl_datum_of(resolver, access);
    if (datum.type)
        return hl_key_label(hl_label_text(&resolver->labeler, hl_type_innermost(datum.type)->name));
    return hl_key_label(datum.kind >= HL_DATUM_VARIABLE
                            ? hl_label(&resolver->labeler, describe_joined, datum.name, false)
                            : datum.name);
}

struct hl_key_value hl_key_field(struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_datum datum = hl_datum_of(resolver, access);
    if (!datum.type)
        return hl_key_label(with_offset(resolver, &datum, MOST_FIELD_BYTES_APART));
    const struct hl_type *record = hl_type_innermost(datum.type);
    if (!hl_type_has_fields(record))
        return hl_key_label(datum.name);
    const char *name = hl_label_text(&resolver->labeler, record->name);
    if (!datum.has_offset)
        return hl_key_label(name);
    uint64_t offset = hl_datum_offset_in_type(&datum);
    return hl_key_label(hl_path_label(
        resolver, name, record,
        record != datum.type && record->size > 0 ? offset % record->size : offset, 0));
}
