#include "analysis/sharing/offsets.h"

#include <inttypes.h>

#include "analysis/data/identify.h"
#include "analysis/keys/code.h"
#include "analysis/sharing/naming.h"
#include "base/text.h"
#include "symbols/fields.h"
#include "symbols/source.h"

enum { MOST_CODE_NAMED = 3, MOST_THREADS_NAMED = 16, MOST_INLINED = 32 };

/* The uses of one offset. */
struct run {
    const struct hl_use *const *uses;
    size_t count;
};

static const char *label_unless_empty(struct hl_resolver *resolver, struct hl_buffer *text)
{
    const char *label = hl_label_take(&resolver->labeler, text);
    return *label ? label : NULL;
}

static int compare_threads(const void *left, const void *right)
{
    return HL_COMPARE((*(const struct hl_use *const *)left)->key.tid,
                      (*(const struct hl_use *const *)right)->key.tid);
}

static const char *name_threads(struct hl_resolver *resolver, struct run run, uint32_t classes)
{
    HL_ARRAY(const struct hl_use *) uses = {0};
    struct hl_buffer text = {0};
    for (size_t at = 0; at < run.count; at++)
        text.failed |= run.uses[at]->key.classes & classes && !hl_array_push(&uses, run.uses[at]);
    hl_array_sort(&uses, compare_threads);
    size_t threads = 0;
    for (size_t at = 0; at < uses.count; at++) {
        uint32_t tid = uses.items[at]->key.tid;
        if ((at == 0 || tid != uses.items[at - 1]->key.tid) && ++threads <= MOST_THREADS_NAMED)
            hl_buffer_format(&text, "%s%s/%" PRIu32, at > 0 ? ", " : "",
                             hl_use_access(resolver, uses.items[at]).comm, tid);
    }
    if (threads > MOST_THREADS_NAMED)
        hl_buffer_format(&text, " and %zu more", threads - MOST_THREADS_NAMED);
    hl_array_free(&uses);
    return label_unless_empty(resolver, &text);
}

/* Where a library was inlined, as for std::atomic, the program's own line says more. */
static bool find_own_frame(struct hl_object *binary, uint64_t position, struct hl_source_frame *own)
{
    struct hl_source_frame frames[MOST_INLINED];
    uint64_t address;
    if (!binary || !hl_object_address(binary, position, &address))
        return false;
    size_t count = hl_object_frames(binary, address, frames, MOST_INLINED), at = 0;
    while (at < count && hl_is_library(&frames[at]))
        at++;
    if (at == 0 || at == count || !frames[at].function || !frames[at].where.file)
        return false;
    *own = frames[at];
    return true;
}

static const char *code_label(struct hl_resolver *resolver, const struct hl_code_row *row)
{
    const struct hl_session *session = resolver->session;
    const struct hl_backing *backing =
        row->backing ? hl_history_backing(session->history, row->backing - 1) : NULL;
    struct hl_source_frame own;
    struct hl_buffer text = {0};
    if (backing && find_own_frame(hl_session_object(session, backing), row->code_position, &own)) {
        hl_buffer_format(&text, "%s (%s:%u)", own.function, hl_base_name(own.where.file),
                         own.where.line);
    } else {
        const char *function =
            backing ? hl_resolve_position(resolver, backing, row->code_position).name : NULL;
        const char *otherwise =
            backing || row->code_position ? HL_NO_SYMBOL_NAME : HL_NO_ADDRESS_NAME;
        hl_buffer_format(&text, "%s (%s)", function ? function : otherwise,
                         hl_source_line_label(resolver, backing, row->code_position));
    }
    return hl_label_take(&resolver->labeler, &text);
}

static int compare_places(const void *left, const void *right)
{
    const struct hl_code_row *one = left, *other = right;
    if (one->position != other->position)
        return HL_COMPARE(one->position, other->position);
    return one->backing != other->backing ? HL_COMPARE(one->backing, other->backing)
                                          : HL_COMPARE(one->code_position, other->code_position);
}

static int compare_samples(const void *left, const void *right)
{
    const struct hl_code_row *one = left, *other = right;
    if (one->position != other->position || one->samples == other->samples)
        return compare_places(one, other);
    return HL_COMPARE(other->samples, one->samples);
}

/* Adds the instructions that uses keep themselves, and puts each offset's busiest first. */
static bool rank_code(struct hl_resolver *resolver, const struct hl_line *line,
                      struct hl_code_rows *code)
{
    size_t from_tally = code->count;
    for (size_t at = 0; at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if (use->key.ip &&
            !hl_array_push(code, hl_code_row_of(resolver, hl_use_access(resolver, use).space, use)))
            return false;
    }
    if (code->count > from_tally) {
        hl_array_sort(code, compare_places);
        size_t kept = 1;
        for (size_t at = 1; at < code->count; at++) {
            if (compare_places(&code->items[kept - 1], &code->items[at]) == 0)
                code->items[kept - 1].samples += code->items[at].samples;
            else
                code->items[kept++] = code->items[at];
        }
        code->count = kept;
    }
    hl_array_sort(code, compare_samples);
    return true;
}

static const char *name_code(struct hl_resolver *resolver, const struct hl_code_rows *code,
                             uint64_t position)
{
    const char *named[MOST_CODE_NAMED];
    size_t count = 0;
    struct hl_buffer text = {0};
    for (size_t at = hl_partition_point(i, code->count, code->items[i].position < position);
         at < code->count && code->items[at].position == position && count < MOST_CODE_NAMED;
         at++) {
        const char *label = named[count] = code_label(resolver, &code->items[at]);
        size_t known = 0;
        while (named[known] != label)
            known++;
        if (known == count)
            hl_buffer_format(&text, "%s%s", count++ > 0 ? ", " : "", label);
    }
    return label_unless_empty(resolver, &text);
}

static const char *name_nodes(struct hl_resolver *resolver, uint64_t nodes)
{
    struct hl_buffer text = {0};
    for (; nodes != 0; nodes &= nodes - 1)
        hl_buffer_format(&text, "%s%d%s", text.size ? "," : "", __builtin_ctzll(nodes),
                         nodes == UINT64_C(1) << 63 ? "+" : "");
    return label_unless_empty(resolver, &text);
}

static struct hl_line_offset describe(struct hl_resolver *resolver, const struct hl_line *line,
                                      struct run run, const struct hl_code_rows *code)
{
    struct hl_line_offset offset = {hl_use_offset(line, run.uses[0])};
    struct hl_class_counts counts = {0};
    uint64_t nodes = 0;
    for (size_t at = 0; at < run.count; at++) {
        const struct hl_use *use = run.uses[at];
        hl_class_counts_add(&counts, use->key.classes, use->samples);
        offset.samples += use->samples;
        offset.weight += use->weight;
        offset.size = HL_MAX(offset.size, use->key.size);
        nodes |= use->nodes;
    }
    struct hl_data_identity data = hl_use_access(resolver, run.uses[0]).identity;
    const struct hl_type *scalar =
        data.type && data.offset != HL_NO_OFFSET ? hl_type_scalar_at(data.type, data.offset) : NULL;
    if (offset.size == 0 && scalar)
        offset.size = scalar->size;
    offset.field = hl_use_field(resolver, line, run.uses[0]);
    offset.data = hl_data_label(&resolver->labeler, data.object);
    offset.readers = name_threads(resolver, run, HL_CLASS_BIT(LOAD));
    offset.writers = name_threads(resolver, run, HL_CLASSES_WRITING);
    offset.code = name_code(resolver, code, run.uses[0]->key.memory.position);
    offset.nodes = name_nodes(resolver, nodes);
    offset.percent = hl_percent(offset.weight, line->weight);
    offset.loads = counts.samples[HL_CLASS_LOAD];
    offset.stores = counts.samples[HL_CLASS_STORE];
    offset.local_hitm = counts.samples[HL_CLASS_LOCAL_HITM];
    offset.remote_hitm = counts.samples[HL_CLASS_REMOTE_HITM];
    return offset;
}

bool hl_describe_offsets(struct hl_resolver *resolver, const struct hl_line *line,
                         struct hl_code_rows *code, struct hl_line_offsets *offsets)
{
    bool done = rank_code(resolver, line, code);
    for (size_t start = 0, end; done && start < line->use_count; start = end) {
        end = hl_end_of_offset(line, start);
        done = hl_array_push(
            offsets, describe(resolver, line, (struct run){line->uses + start, end - start}, code));
    }
    return done;
}
