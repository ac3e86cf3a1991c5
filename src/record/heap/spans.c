#include "record/heap/spans.h"

#include "base/compiler.h"

enum { PER_LEAF = 16, ADDRESS_BITS = 56 };

static struct hl_span_of_memory *own(struct hl_spans *spans, uint64_t start, uint64_t size)
{
    unsigned order = 63 - (unsigned)__builtin_clzll(size);
    uint64_t index = start >> order;
    struct hl_span_of_memory *leaf =
        hl_tree_own(&spans->by_class[order], index / PER_LEAF, PER_LEAF * sizeof(*leaf));
    spans->classes |= UINT64_C(1) << order;
    return leaf ? &leaf[index % PER_LEAF] : NULL;
}

bool hl_spans_add(struct hl_spans *spans, struct hl_span_of_memory span)
{
    if (span.holder.size == 0 || (span.holder.start | span.holder.size) >> ADDRESS_BITS != 0)
        return true;
    struct hl_span_of_memory *entry = own(spans, span.holder.start, span.holder.size);
    if (entry)
        *entry = span;
    return entry != NULL;
}

/* A span is under twice its class, so it begins at most two steps before an address inside it. */
static struct hl_span_of_memory *search(struct hl_spans *spans, uint64_t address,
                                        unsigned most_steps_back)
{
    const struct hl_span_of_memory *newest = NULL;
    for (uint64_t classes = spans->classes; classes; classes &= classes - 1) {
        unsigned order = (unsigned)__builtin_ctzll(classes);
        for (unsigned back = 0; back <= most_steps_back; back++) {
            uint64_t index = (address >> order) - back;
            const struct hl_span_of_memory *leaf =
                hl_tree_find(&spans->by_class[order], index / PER_LEAF);
            const struct hl_span_of_memory *span = leaf ? &leaf[index % PER_LEAF] : NULL;
            if (span && address - span->holder.start < span->holder.size &&
                (!newest || span->stamp > newest->stamp))
                newest = span;
        }
    }
    return newest ? own(spans, newest->holder.start, newest->holder.size) : NULL;
}

struct hl_span_of_memory *hl_spans_find(struct hl_spans *spans, uint64_t address)
{
    return search(spans, address, 2);
}

struct hl_span_of_memory *hl_spans_starting_at(struct hl_spans *spans, uint64_t start)
{
    struct hl_span_of_memory *span = search(spans, start, 0);
    return span && span->holder.start == start ? span : NULL;
}

bool hl_spans_cut(struct hl_spans *spans, struct hl_span_of_memory *span, uint64_t start,
                  uint64_t end)
{
    struct hl_span_of_memory head = *span;
    uint64_t span_end = head.holder.start + head.holder.size;
    head.holder.hit_before = false;
    struct hl_span_of_memory tail = head;
    head.holder.size = start - head.holder.start;
    tail.holder.start = end;
    tail.holder.size = span_end - end;
    span->holder.size = 0;
    return hl_spans_add(spans, head) && hl_spans_add(spans, tail);
}

void hl_spans_share(struct hl_spans *copy, const struct hl_spans *original)
{
    copy->classes = original->classes;
    for (size_t order = 0; order < HL_COUNT(copy->by_class); order++)
        copy->by_class[order] = hl_tree_share(&original->by_class[order]);
}

void hl_spans_free(struct hl_spans *spans)
{
    for (size_t order = 0; order < HL_COUNT(spans->by_class); order++)
        hl_tree_free(&spans->by_class[order]);
    spans->classes = 0;
}
