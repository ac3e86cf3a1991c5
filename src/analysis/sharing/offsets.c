#include "analysis/sharing/offsets.h"

#include "analysis/data/identify.h"
#include "analysis/sharing/naming.h"
#include "symbols/fields.h"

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

/* A watchpoint on reads and writes shows only that a thread used the bytes. */
static bool reads(const struct hl_use *use)
{
    return use->key.classes & HL_CLASS_BIT(LOAD) || use->key.classes == HL_CLASS_BIT(WATCHED);
}

static bool writes(const struct hl_use *use)
{
    return use->key.classes & HL_CLASSES_WRITING;
}

static const char *name_threads(struct hl_resolver *resolver, struct run run,
                                bool (*is_wanted)(const struct hl_use *use))
{
    HL_ARRAY(const struct hl_use *) uses = {0};
    for (size_t at = 0; at < run.count; at++)
        resolver->labeler.failed |= is_wanted(run.uses[at]) && !hl_array_push(&uses, run.uses[at]);
    const char *label = uses.count ? hl_name_threads(resolver, uses.items, uses.count) : NULL;
    hl_array_free(&uses);
    return label;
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
                                      struct run run, const struct hl_busiest_code *code)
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
    offset.readers = name_threads(resolver, run, reads);
    offset.writers = name_threads(resolver, run, writes);
    offset.code = hl_name_busiest_code(code, resolver, run.uses[0]);
    offset.nodes = name_nodes(resolver, nodes);
    offset.percent = hl_percent(offset.weight, line->weight);
    offset.loads = counts.samples[HL_CLASS_LOAD];
    offset.stores = counts.samples[HL_CLASS_STORE];
    offset.local_hitm = counts.samples[HL_CLASS_LOCAL_HITM];
    offset.remote_hitm = counts.samples[HL_CLASS_REMOTE_HITM];
    return offset;
}

bool hl_describe_offsets(struct hl_resolver *resolver, const struct hl_line *line,
                         const struct hl_busiest_code *code, struct hl_line_offsets *offsets)
{
    bool done = true;
    for (size_t start = 0, end; done && start < line->use_count; start = end) {
        end = hl_end_of_offset(line, start);
        done = hl_array_push(
            offsets, describe(resolver, line, (struct run){line->uses + start, end - start}, code));
    }
    return done;
}
