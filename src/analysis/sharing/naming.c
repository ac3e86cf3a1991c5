#include "analysis/sharing/naming.h"

#include <inttypes.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "symbols/fields.h"

enum { MOST_OBJECTS_NAMED = 4, ONLY_READ_SHARE = 10 };

struct hl_access hl_use_access(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = {
        .moment = use->moment,
        .pid = use->pid,
        .tid = use->key.tid,
        .mode = use->mode,
        .flags = use->key.ip ? 0 : HL_ACCESS_NO_IP,
        .time = use->first_time,
        .ip = use->key.ip,
        .address = use->address,
    };
    hl_resolve_threads(resolver, &access, 1);
    hl_resolve_code(resolver, &access, 1);
    hl_resolve_data(resolver, &access, 1, true);
    return access;
}

struct hl_datum hl_use_datum(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = hl_use_access(resolver, use);
    return hl_datum_of(resolver, &access);
}

void hl_use_add_field(struct hl_buffer *out, const struct hl_datum *datum,
                      const struct hl_line *line, const struct hl_use *use)
{
    bool is_variable = datum->kind == HL_DATUM_VARIABLE;
    if (datum->type) {
        hl_buffer_add_text(out, is_variable ? datum->name : datum->type->name);
        uint64_t offset = hl_datum_offset_in_type(datum);
        if (!is_variable && !datum->type->open_ended && datum->type->size > 0 &&
            datum->size > datum->type->size)
            hl_buffer_format(out, "[%" PRIu64 "]", datum->offset / datum->type->size);
        hl_type_path(datum->type, offset, UINT64_MAX, out);
    } else if (datum->has_offset) {
        hl_buffer_format(out, "%s+0x%" PRIx64, is_variable ? datum->name : "object", datum->offset);
    } else {
        hl_buffer_format(out, "line+0x%x", hl_use_offset(line, use));
    }
}

static void add_type_name(struct hl_buffer *out, const struct hl_datum *datum)
{
    if (datum->kind == HL_DATUM_VARIABLE && datum->type)
        hl_buffer_format(out, " (%s)", datum->type->name);
}

void hl_line_add_data(struct hl_buffer *out, struct hl_resolver *resolver,
                      const struct hl_line *line)
{
    struct hl_datum named[MOST_OBJECTS_NAMED];
    size_t count = 0;
    for (size_t at = 0; at < line->use_count; at++) {
        if (at > 0 && line->uses[at]->address == line->uses[at - 1]->address)
            continue;
        struct hl_datum datum = hl_use_datum(resolver, line->uses[at]);
        size_t known = 0;
        while (known < count && named[known].name != datum.name)
            known++;
        if (known < count)
            continue;
        hl_buffer_add_text(out, count > 0 ? "; " : "");
        if (count == MOST_OBJECTS_NAMED) {
            hl_buffer_add_text(out, "more");
            return;
        }
        named[count++] = datum;
        hl_buffer_add_text(out, datum.name);
        add_type_name(out, &datum);
    }
}

/* Whether the two paths first differ inside an index. */
static bool are_elements(const char *one, const char *other)
{
    size_t same = 0;
    while (one[same] && one[same] == other[same])
        same++;
    while (same > 0 && hl_is_digit(one[same - 1]))
        same--;
    return same > 0 && one[same - 1] == '[';
}

static bool threads_alternate(const struct hl_line *line)
{
    const uint32_t tids[] = {line->apart[0]->key.tid, line->apart[1]->key.tid};
    size_t changes = 0;
    const struct hl_use *last = NULL;
    for (size_t at = 0; !line->shared && at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if (use->key.tid != tids[0] && use->key.tid != tids[1])
            continue;
        changes += last && last->key.tid != use->key.tid && last->address != use->address;
        last = use;
    }
    return changes > 1;
}

static void add_separation(struct hl_buffer *out, struct hl_resolver *resolver,
                           const struct hl_line *line)
{
    struct hl_datum data[2];
    struct hl_buffer fields[2] = {0};
    for (size_t at = 0; at < 2; at++) {
        data[at] = hl_use_datum(resolver, line->apart[at]);
        hl_use_add_field(&fields[at], &data[at], line, line->apart[at]);
    }
    const char *low = hl_buffer_string(&fields[0]), *high = hl_buffer_string(&fields[1]);
    bool is_one_object =
        line->apart[0]->address - data[0].offset == line->apart[1]->address - data[1].offset;
    if (data[1].kind == HL_DATUM_ALLOCATION && !is_one_object)
        hl_buffer_format(out,
                         "Give each object (%s) a line of its own: align and pad it to %u bytes, "
                         "with aligned_alloc or alignas(%u).",
                         data[1].name, line->size, line->size);
    else if (!data[1].has_offset || (data[1].type && hl_type_innermost(data[1].type)->size == 1))
        hl_buffer_format(out, "Move the data at %s to another line of %u bytes than that at %s.",
                         high, line->size, low);
    else if (are_elements(low, high))
        hl_buffer_format(out,
                         "Pad each element to %u bytes, with alignas(%u) on its type, so that %s "
                         "and %s are on different lines.",
                         line->size, line->size, low, high);
    else
        hl_buffer_format(
            out, "Align %s to %u bytes, with alignas(%u), so that it is not on the line of %s.",
            high, line->size, line->size, low);
    if (is_one_object && !are_elements(low, high) && threads_alternate(line))
        hl_buffer_add_text(out,
                           " The threads' fields alternate, so first put each one's together.");
    out->failed |= fields[0].failed || fields[1].failed;
    hl_buffer_free(&fields[0]);
    hl_buffer_free(&fields[1]);
}

/* The first use of the busiest bytes that no sample shows being written, if they matter. */
static const struct hl_use *find_only_read(const struct hl_line *line)
{
    const struct hl_use *busiest = NULL;
    uint64_t most = line->samples / ONLY_READ_SHARE;
    for (size_t start = 0, end = 0; start < line->use_count; start = end) {
        struct hl_use sum = {0};
        for (; end < line->use_count &&
               hl_use_offset(line, line->uses[end]) == hl_use_offset(line, line->uses[start]);
             end++) {
            sum.samples += line->uses[end]->samples;
            sum.key.classes |= line->uses[end]->key.classes;
        }
        if (!(sum.key.classes & HL_CLASSES_WRITING) && sum.samples > most) {
            most = sum.samples;
            busiest = line->uses[start];
        }
    }
    return busiest;
}

/* Stores are sampled too seldom to prove that there are none, so this is advice and no verdict. */
static void add_only_read(struct hl_buffer *out, struct hl_resolver *resolver,
                          const struct hl_line *line, const char *shared)
{
    const struct hl_use *use = line->classes & HL_CLASSES_WRITING ? find_only_read(line) : NULL;
    struct hl_datum datum = use ? hl_use_datum(resolver, use) : (struct hl_datum){0};
    if (!datum.type)
        return;
    struct hl_buffer field = {0};
    hl_use_add_field(&field, &datum, line, use);
    if (strcmp(hl_buffer_string(&field), shared) != 0)
        hl_buffer_format(
            out, " No write to %s was seen: if there is none, move it to another line of %u bytes.",
            hl_buffer_string(&field), line->size);
    out->failed |= field.failed;
    hl_buffer_free(&field);
}

void hl_line_add_remedy(struct hl_buffer *out, struct hl_resolver *resolver,
                        const struct hl_line *line)
{
    if (line->apart[0])
        add_separation(out, resolver, line);
    if (!line->shared)
        return;
    struct hl_datum datum = hl_use_datum(resolver, line->shared);
    struct hl_buffer shared = {0};
    hl_use_add_field(&shared, &datum, line, line->shared);
    hl_buffer_format(out,
                     "%s %s itself, which padding cannot help: give each its own copy and "
                     "combine them later, or write it less often.",
                     line->apart[0] ? " The threads also share" : "The threads share",
                     hl_buffer_string(&shared));
    if (!line->apart[0])
        add_only_read(out, resolver, line, hl_buffer_string(&shared));
    out->failed |= shared.failed;
    hl_buffer_free(&shared);
}
