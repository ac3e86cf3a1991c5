#include "analysis/sharing/offsets.h"

#include <inttypes.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/sharing/naming.h"
#include "analysis/summary.h"
#include "base/text.h"
#include "symbols/fields.h"
#include "symbols/source.h"

enum { MOST_CODE_NAMED = 3, MOST_THREADS_NAMED = 16, MOST_INLINED = 32 };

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
                         hl_use_access(resolver, threads.items[at].use).comm,
                         threads.items[at].number);
    if (threads.count > MOST_THREADS_NAMED)
        hl_buffer_format(out, " and %zu more", threads.count - MOST_THREADS_NAMED);
    hl_array_free(&threads);
}

/* Where the standard library was inlined, as for std::atomic, the program's own line says more. */
static bool find_own_frame(const struct hl_resolver *resolver, const struct hl_access *access,
                           struct hl_source_frame *own)
{
    const struct hl_mapping *mapping = access->code.mapping;
    struct hl_object *object =
        mapping ? hl_session_object(resolver->session, mapping->backing) : NULL;
    struct hl_source_frame frames[MOST_INLINED];
    uint64_t address;
    if (!object || !hl_object_address(object, hl_mapping_position(mapping, access->ip), &address))
        return false;
    size_t count = hl_object_frames(object, address, frames, MOST_INLINED), at = 0;
    while (at < count && hl_is_standard_library(&frames[at]))
        at++;
    if (at == 0 || at == count || !frames[at].function || !frames[at].where.file)
        return false;
    *own = frames[at];
    return true;
}

static const char *code_label(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = hl_use_access(resolver, use);
    /* The timer's sample is on the next instruction, which may belong to the next line. */
    access.ip -= hl_session_has(resolver->session, HL_MEASURE_TIME);
    struct hl_source_frame own;
    struct hl_buffer text = {0};
    if (find_own_frame(resolver, &access, &own))
        hl_buffer_format(&text, "%s (%s:%u)", own.function, hl_base_name(own.where.file),
                         own.where.line);
    else
        hl_buffer_format(&text, "%s (%s)", hl_key_text(hl_key_function_name(resolver, &access)),
                         hl_key_text(hl_key_source_line(resolver, &access)));
    const char *label =
        text.failed ? NULL : hl_labels_add(resolver->session->labels, hl_buffer_string(&text));
    resolver->labeler.failed |= !label;
    hl_buffer_free(&text);
    return label ? label : "";
}

static void add_code(struct hl_buffer *out, struct hl_resolver *resolver, struct run run)
{
    struct ranking code = {0};
    out->failed |= !rank(&code, run, UINT32_MAX, true);
    hl_array_sort(&code, compare_samples);
    const char *named[MOST_CODE_NAMED];
    size_t count = 0;
    for (size_t at = 0; at < code.count && count < MOST_CODE_NAMED; at++) {
        const char *label = named[count] = code_label(resolver, code.items[at].use);
        size_t known = 0;
        while (named[known] != label)
            known++;
        if (known == count)
            hl_buffer_format(out, "%s%s", count++ > 0 ? ", " : "", label);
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
    struct hl_datum datum = hl_use_datum(resolver, run.uses[0]);
    const struct hl_type *scalar =
        datum.type ? hl_type_scalar_at(datum.type, hl_datum_offset_in_type(&datum)) : NULL;
    uint64_t size = sum.key.size ? sum.key.size : scalar ? scalar->size : 0;
    hl_use_add_field(&texts[FIELD], &datum, line, run.uses[0]);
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
