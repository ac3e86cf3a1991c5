#include "analysis/keys/data.h"

#include <inttypes.h>

#include "analysis/data/evidence.h"
#include "base/text.h"
#include "symbols/fields.h"
#include "symbols/typing/parts.h"

/* Beyond these, a row for each offset would bury the object that they belong to. */
enum { MOST_BYTES_APART = 128, MOST_FIELD_BYTES_APART = 4096 };

/* With an object or a type's name, and a number, each of these makes the key of a part. */
enum part_kind { OBJECT_OFFSET = 1, OBJECT_PATH, TYPE_PATH, POOLED_TYPE };

static HL_ALWAYS_INLINE struct hl_key_value intern(struct hl_resolver *resolver,
                                                   enum part_kind kind, const void *subject,
                                                   uint64_t number, struct hl_data_identity part)
{
    static const struct hl_data_object unmapped = {HL_DATA_UNMAPPED};
    static const struct hl_data_identity failure = {&unmapped, .offset = HL_NO_OFFSET};
    struct hl_intern_key key = {{kind, (uintptr_t)subject, number}};
    const struct hl_data_identity *known = hl_memo_find(&resolver->parts, key);
    if (HL_LIKELY(known))
        return hl_key_name(known);
    struct hl_data_identity copy = part;
    known = hl_intern(resolver->session->data_parts, &resolver->parts, key, &copy, sizeof(copy));
    resolver->labeler.failed |= !known;
    return hl_key_name(known ? known : &failure);
}

static struct hl_key_value object_part(struct hl_resolver *resolver,
                                       const struct hl_data_object *object, uint64_t offset)
{
    return intern(resolver, OBJECT_OFFSET, object, offset,
                  (struct hl_data_identity){object, .offset = offset});
}

static struct hl_key_value untyped_part(struct hl_resolver *resolver,
                                        const struct hl_access *access, uint64_t most_bytes)
{
    uint64_t offset = hl_access_block_offset(access), size = access->block.size;
    bool is_one_word = offset == 0 && size <= sizeof(uint64_t);
    return object_part(resolver, access->identity.object,
                       size <= most_bytes && !is_one_word ? offset : HL_NO_OFFSET);
}

/* Types of one name are one, whichever binary they come from. */
static struct hl_key_value type_part(struct hl_resolver *resolver, const struct hl_type *type,
                                     uint64_t offset, struct hl_access_width width)
{
    return intern(resolver, TYPE_PATH, hl_label_text(&resolver->labeler, type->name),
                  offset == HL_NO_OFFSET ? HL_EMPTY_PATH
                                         : hl_type_path(type, offset, width, 0, NULL),
                  (struct hl_data_identity){.type = type, .offset = offset, .width = width});
}

/* Whether the object is a pool, or other memory that its own name does not give this type. */
static bool is_pooled(const struct hl_access *access)
{
    const struct hl_data_identity *identity = &access->identity;
    const struct hl_data_object *object = identity->object;
    if (!identity->type || identity->type == access->block.type || object->kind == HL_DATA_LOCAL ||
        object->kind == HL_DATA_NAMED)
        return false;
    /* A stack or a file says more than that it holds numbers. */
    if (object->kind == HL_DATA_STACK || object->kind == HL_DATA_MAPPING)
        return identity->type->kind == HL_TYPE_RECORD || identity->type->kind == HL_TYPE_OPAQUE;
    const struct hl_type *named =
        object->kind == HL_DATA_ALLOCATION ? object->site->type : object->variable.type;
    return !named || !hl_same_type(hl_type_innermost(named), identity->type);
}

static struct hl_key_value pool_part(struct hl_resolver *resolver,
                                     const struct hl_data_identity *identity)
{
    return intern(resolver, POOLED_TYPE, identity->object,
                  (uintptr_t)hl_label_text(&resolver->labeler, identity->type->name),
                  (struct hl_data_identity){identity->object, identity->type, HL_NO_OFFSET});
}

static struct hl_key_value data_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_data_object *object = access->identity.object;
    if (is_pooled(access))
        return pool_part(resolver, &access->identity);
    const struct hl_type *type = access->block.type;
    uint64_t offset =
        object->kind == HL_DATA_VARIABLE ? hl_access_block_offset(access) : HL_NO_OFFSET;
    if (offset == HL_NO_OFFSET)
        return object_part(resolver, object, HL_NO_OFFSET);
    if (!type)
        return untyped_part(resolver, access, MOST_BYTES_APART);
    uint64_t path = hl_type_path(type, offset, access->identity.width, HL_WHOLE_ARRAYS, NULL);
    return path == HL_EMPTY_PATH
               ? object_part(resolver, object, HL_NO_OFFSET)
               : intern(resolver, OBJECT_PATH, object, path,
                        (struct hl_data_identity){object, type, offset,
                                                  .width = access->identity.width});
}

HL_DEFINE_FILLER(fill_data, data_of, false)

static struct hl_key_value type_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_data_identity *identity = &access->identity;
    return identity->type ? type_part(resolver, hl_type_innermost(identity->type), HL_NO_OFFSET,
                                      identity->width)
                          : object_part(resolver, identity->object, HL_NO_OFFSET);
}

static struct hl_key_value field_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_data_identity *identity = &access->identity;
    if (!identity->type)
        return untyped_part(resolver, access, MOST_FIELD_BYTES_APART);
    const struct hl_type *record = hl_type_innermost(identity->type);
    if (!hl_type_has_fields(record))
        return is_pooled(access) ? pool_part(resolver, identity)
                                 : object_part(resolver, identity->object, HL_NO_OFFSET);
    bool is_element =
        identity->offset != HL_NO_OFFSET && record != identity->type && record->size > 0;
    return type_part(resolver, record,
                     is_element ? identity->offset % record->size : identity->offset,
                     identity->width);
}

static struct hl_key_value evidence_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_text(resolver, hl_evidence_name(access->identity.evidence));
}

static void add_offset(struct hl_buffer *out, const struct hl_data_identity *part)
{
    if (part->offset == HL_NO_OFFSET)
        return;
    if (!part->type) {
        hl_buffer_format(out, "+0x%" PRIx64, part->offset);
        return;
    }
    hl_type_path(part->type, part->offset, part->width, part->object ? HL_WHOLE_ARRAYS : 0, out);
    /* Any element of an array of scalars is just the array. */
    while (hl_ends_with(hl_buffer_string(out), "[]"))
        out->size -= strlen("[]");
}

typedef void object_namer(struct hl_buffer *out, const struct hl_data_object *object);

static void add_part(struct hl_buffer *out, const struct hl_data_identity *part,
                     object_namer *add_name)
{
    if (part->type && part->offset == HL_NO_OFFSET)
        hl_buffer_format(out, "%s %s", part->type->name,
                         part->object->kind == HL_DATA_NO_ADDRESS ? "" : "in ");
    add_name(out, part->object);
    add_offset(out, part);
}

static void add_data(struct hl_buffer *out, const struct hl_data_identity *part,
                     object_namer *add_name)
{
    add_part(out, part, add_name);
    hl_buffer_add_text(out, part->object->is_thread_local ? " (thread-local)" : "");
}

static void add_field(struct hl_buffer *out, const struct hl_data_identity *part,
                      object_namer *add_name)
{
    if (part->object) {
        add_part(out, part, add_name);
        return;
    }
    hl_buffer_add_text(out, part->type->name);
    add_offset(out, part);
}

static void add_type(struct hl_buffer *out, const struct hl_data_identity *part,
                     object_namer *add_name)
{
    add_field(out, part, add_name);
    if (!part->type && hl_data_is_block(part->object))
        hl_buffer_add_text(out, " (no type)");
}

#define DEFINE_DESCRIBER(describer, add, add_name)                                     \
    static void describer(struct hl_buffer *out, const void *subject, uint64_t number) \
    {                                                                                  \
        (void)number;                                                                  \
        add(out, subject, add_name);                                                   \
    }

DEFINE_DESCRIBER(describe_data, add_data, hl_data_add_name)
DEFINE_DESCRIBER(describe_type, add_type, hl_data_add_name)
DEFINE_DESCRIBER(describe_field, add_field, hl_data_add_name)
DEFINE_DESCRIBER(describe_stable_data, add_data, hl_data_add_stable_name)
DEFINE_DESCRIBER(describe_stable_type, add_type, hl_data_add_stable_name)
DEFINE_DESCRIBER(describe_stable_field, add_field, hl_data_add_stable_name)

const struct hl_key hl_data_key = {"data",
                                   "Data",
                                   HL_KEY_DESCRIBED,
                                   HL_NEED_IDENTITY,
                                   data_of,
                                   .describe = describe_data,
                                   .reads_only_identity = true,
                                   .fill = fill_data,
                                   .help = "the variable, allocation site, stack or mapping"};
const struct hl_key hl_stable_data_key = {"data",
                                          "Data",
                                          HL_KEY_DESCRIBED,
                                          HL_NEED_IDENTITY,
                                          data_of,
                                          .describe = describe_stable_data,
                                          .reads_only_identity = true};
const struct hl_key hl_type_key = {"type",
                                   "Type",
                                   HL_KEY_DESCRIBED,
                                   HL_NEED_IDENTITY,
                                   type_of,
                                   .describe = describe_type,
                                   .reads_only_identity = true,
                                   .help = "the type of the data"};
const struct hl_key hl_field_key = {"field",
                                    "Field",
                                    HL_KEY_DESCRIBED,
                                    HL_NEED_IDENTITY,
                                    field_of,
                                    .describe = describe_field,
                                    .reads_only_identity = true,
                                    .help = "the member of that type"};
const struct hl_key hl_stable_type_key = {"type",
                                          "Type",
                                          HL_KEY_DESCRIBED,
                                          HL_NEED_IDENTITY,
                                          type_of,
                                          .describe = describe_stable_type,
                                          .reads_only_identity = true};
const struct hl_key hl_stable_field_key = {"field",
                                           "Field",
                                           HL_KEY_DESCRIBED,
                                           HL_NEED_IDENTITY,
                                           field_of,
                                           .describe = describe_stable_field,
                                           .reads_only_identity = true};
const struct hl_key hl_evidence_key = {"evidence",
                                       "Type from",
                                       HL_KEY_LABEL,
                                       HL_NEED_IDENTITY,
                                       evidence_of,
                                       .reads_only_identity = true,
                                       .help = "what the type rests on, or why there is none"};
