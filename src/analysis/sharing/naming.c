#include "analysis/sharing/naming.h"

#include <inttypes.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "symbols/fields.h"

enum { MOST_OBJECTS_NAMED = 4, MOST_CODE_NAMED = 3, MOST_THREADS_NAMED = 16 };

static struct hl_access access_of(struct hl_resolver *resolver, const struct hl_use *use)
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

static struct hl_datum datum_of(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = access_of(resolver, use);
    return hl_datum_of(resolver, &access);
}

/* With every index: "stats[2].hits", "struct slot[1].count", or without a type "stats+0x10". */
static void add_field(struct hl_buffer *out, const struct hl_datum *datum,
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
        struct hl_datum datum = datum_of(resolver, line->uses[at]);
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

static void add_separation(struct hl_buffer *out, struct hl_resolver *resolver,
                           const struct hl_line *line)
{
    struct hl_datum data[2];
    struct hl_buffer fields[2] = {0};
    for (size_t at = 0; at < 2; at++) {
        data[at] = datum_of(resolver, line->apart[at]);
        add_field(&fields[at], &data[at], line, line->apart[at]);
    }
    const char *low = hl_buffer_string(&fields[0]), *high = hl_buffer_string(&fields[1]);
    bool is_one_object =
        line->apart[0]->address - data[0].offset == line->apart[1]->address - data[1].offset;
    if (data[1].kind == HL_DATUM_ALLOCATION && !is_one_object)
        hl_buffer_format(out,
                         "Give each object (%s) a line of its own: align and pad it to %u bytes, "
                         "with aligned_alloc or alignas(%u).",
                         data[1].name, line->size, line->size);
    else if (!data[1].has_offset)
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
    out->failed |= fields[0].failed || fields[1].failed;
    hl_buffer_free(&fields[0]);
    hl_buffer_free(&fields[1]);
}

void hl_line_add_remedy(struct hl_buffer *out, struct hl_resolver *resolver,
                        const struct hl_line *line)
{
    if (line->apart[0])
        add_separation(out, resolver, line);
    if (!line->shared)
        return;
    struct hl_datum datum = datum_of(resolver, line->shared);
    hl_buffer_add_text(out, line->apart[0] ? " The threads also share " : "The threads share ");
    add_field(out, &datum, line, line->shared);
    hl_buffer_add_text(out, " itself, which padding cannot help: give each its own copy and "
                            "combine them later, or write it less often.");
}

/* The uses of one offset. */
struct run {
    const struct hl_use *const *uses;
    size_t count;
};

struct ranked {
    uint64_t number;
    uint64_t samples;
    const struct hl_use *use;
};

struct ranking HL_ARRAY_OF(struct ranked);

static int compare_numbers(const void *left, const void *right)
{
    const struct ranked *one = left, *other = right;
    return one->number != other->number ? HL_COMPARE(one->number, other->number)
                                        : HL_COMPARE(one->use->key.tid, other->use->key.tid);
}

static int compare_samples(const void *left, const void *right)
{
    const struct ranked *one = left, *other = right;
    return one->samples != other->samples ? HL_COMPARE(other->samples, one->samples)
                                          : HL_COMPARE(one->number, other->number);
}

/* The distinct threads or instructions among the uses in any of `classes`, by rising number. */
static bool rank(struct ranking *ranking, struct run run, uint32_t classes, bool by_code)
{
    ranking->count = 0;
    for (size_t at = 0; at < run.count; at++) {
        const struct hl_use *use = run.uses[at];
        if ((use->key.classes & classes) &&
            !hl_array_push(
                ranking, (struct ranked){by_code ? use->key.ip : use->key.tid, use->samples, use}))
            return false;
    }
    hl_array_sort(ranking, compare_numbers);
    size_t kept = 0;
    for (size_t at = 0; at < ranking->count; at++) {
        if (kept > 0 && ranking->items[kept - 1].number == ranking->items[at].number)
            ranking->items[kept - 1].samples += ranking->items[at].samples;
        else
            ranking->items[kept++] = ranking->items[at];
    }
    ranking->count = kept;
    return true;
}

static void add_threads(struct hl_buffer *out, struct hl_resolver *resolver, struct run run,
                        uint32_t classes)
{
    struct ranking threads = {0};
    out->failed |= !rank(&threads, run, classes, false);
    for (size_t at = 0; at < HL_MIN(threads.count, MOST_THREADS_NAMED); at++)
        hl_buffer_format(out, "%s%s/%" PRIu64, at > 0 ? ", " : "",
                         access_of(resolver, threads.items[at].use).comm, threads.items[at].number);
    if (threads.count > MOST_THREADS_NAMED)
        hl_buffer_format(out, " and %zu more", threads.count - MOST_THREADS_NAMED);
    hl_array_free(&threads);
}

static void add_code(struct hl_buffer *out, struct hl_resolver *resolver, struct run run)
{
    struct ranking code = {0};
    out->failed |= !rank(&code, run, UINT32_MAX, true);
    hl_array_sort(&code, compare_samples);
    const char *named[MOST_CODE_NAMED];
    size_t count = 0;
    for (size_t at = 0; at < code.count && count < MOST_CODE_NAMED; at++) {
        struct hl_access access = access_of(resolver, code.items[at].use);
        /* The timer's sample is on the next instruction, which may belong to the next line. */
        access.ip -= hl_session_has(resolver->session, HL_MEASURE_TIME);
        const char *line = named[count] = hl_key_text(hl_key_source_line(resolver, &access));
        size_t known = 0;
        while (named[known] != line)
            known++;
        if (known == count)
            hl_buffer_format(out, "%s%s (%s)", count++ > 0 ? ", " : "",
                             hl_key_text(hl_key_function_name(resolver, &access)), line);
    }
    hl_array_free(&code);
}

static struct hl_value text_or_null(struct hl_buffer *text)
{
    return hl_text(text->size > 0 ? hl_buffer_string(text) : NULL);
}

static void add_offset(struct hl_table *table, struct hl_resolver *resolver,
                       const struct hl_line *line, struct run run)
{
    enum { FIELD, READERS, WRITERS, CODE, NODES, TEXT_COUNT };
    struct hl_buffer texts[TEXT_COUNT] = {0};
    struct hl_class_counts counts = {0};
    struct hl_use sum = {0};
    for (size_t at = 0; at < run.count; at++) {
        hl_class_counts_add(&counts, run.uses[at]->key.classes, run.uses[at]->samples);
        sum.samples += run.uses[at]->samples;
        sum.weight += run.uses[at]->weight;
        sum.nodes |= run.uses[at]->nodes;
        if (run.uses[at]->key.size > sum.key.size)
            sum.key.size = run.uses[at]->key.size;
    }
    struct hl_datum datum = datum_of(resolver, run.uses[0]);
    const struct hl_type *scalar =
        datum.type ? hl_type_scalar_at(datum.type, hl_datum_offset_in_type(&datum)) : NULL;
    uint64_t size = sum.key.size ? sum.key.size : scalar ? scalar->size : 0;
    add_field(&texts[FIELD], &datum, line, run.uses[0]);
    add_threads(&texts[READERS], resolver, run, HL_CLASS_BIT(LOAD));
    add_threads(&texts[WRITERS], resolver, run, HL_CLASSES_WRITING);
    add_code(&texts[CODE], resolver, run);
    for (uint64_t nodes = sum.nodes; nodes != 0; nodes &= nodes - 1)
        hl_buffer_format(&texts[NODES], "%s%d%s", texts[NODES].size ? "," : "",
                         __builtin_ctzll(nodes), nodes == UINT64_C(1) << 63 ? "+" : "");

    hl_table_add(
        table, hl_unsigned(hl_use_offset(line, run.uses[0])), size ? hl_unsigned(size) : HL_NULL,
        text_or_null(&texts[FIELD]), hl_text(datum.name),
        hl_real(hl_percent(sum.weight, line->weight)), hl_unsigned(sum.samples),
        hl_unsigned(sum.weight), hl_unsigned(counts.samples[HL_CLASS_LOAD]),
        hl_unsigned(counts.samples[HL_CLASS_STORE]),
        hl_unsigned(counts.samples[HL_CLASS_LOCAL_HITM]),
        hl_unsigned(counts.samples[HL_CLASS_REMOTE_HITM]), text_or_null(&texts[READERS]),
        text_or_null(&texts[WRITERS]), text_or_null(&texts[CODE]), text_or_null(&texts[NODES]));
    for (size_t at = 0; at < TEXT_COUNT; at++) {
        resolver->labeler.failed |= texts[at].failed;
        hl_buffer_free(&texts[at]);
    }
}

struct hl_table *hl_line_accesses(struct hl_resolver *resolver, const struct hl_line *line)
{
    static const struct hl_column columns[] = {
        {"offset"},      {"size"},    {"field"},   {"data"},   {"percent"},
        {"samples"},     {"weight"},  {"loads"},   {"stores"}, {"local_hitm"},
        {"remote_hitm"}, {"readers"}, {"writers"}, {"code"},   {"nodes"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t start = 0, end = 1; start < line->use_count; end++) {
        if (end < line->use_count &&
            hl_use_offset(line, line->uses[end]) == hl_use_offset(line, line->uses[start]))
            continue;
        add_offset(table, resolver, line, (struct run){line->uses + start, end - start});
        start = end;
    }
    return table;
}
