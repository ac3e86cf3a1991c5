#include "record/heap/spans.h"

bool hl_spans_add(struct hl_spans *spans, struct hl_span_of_memory span)
{
    if (span.holder.size == 0)
        return true;
    if (spans->classes == 0)
        spans->by_class_and_address = hl_map_make(2, sizeof(span));
    unsigned order = 63 - (unsigned)__builtin_clzll(span.holder.size);
    const uint64_t key[] = {order, span.holder.start >> order};
    struct hl_span_of_memory *entry = hl_map_insert(&spans->by_class_and_address, key, NULL);
    if (!entry)
        return false;
    spans->classes |= UINT64_C(1) << order;
    *entry = span;
    return true;
}

/* A span is under twice its class, so it begins at most two steps before an address inside it. */
static struct hl_span_of_memory *search(const struct hl_spans *spans, uint64_t address,
                                        unsigned most_steps_back)
{
    struct hl_span_of_memory *newest = NULL;
    for (uint64_t classes = spans->classes; classes; classes &= classes - 1) {
        unsigned order = (unsigned)__builtin_ctzll(classes);
        for (unsigned back = 0; back <= most_steps_back; back++) {
            const uint64_t key[] = {order, (address >> order) - back};
            struct hl_span_of_memory *span = hl_map_find(&spans->by_class_and_address, key);
            if (span && address - span->holder.start < span->holder.size &&
                (!newest || span->stamp >= newest->stamp))
                newest = span;
        }
    }
    return newest;
}

struct hl_span_of_memory *hl_spans_find(const struct hl_spans *spans, uint64_t address)
{
    return search(spans, address, 2);
}

void hl_spans_remove(struct hl_spans *spans, uint64_t start, uint64_t stamp)
{
    struct hl_span_of_memory *span = search(spans, start, 0);
    if (span && span->holder.start == start && span->stamp <= stamp)
        span->holder.size = 0;
}

bool hl_spans_cut(struct hl_spans *spans, uint64_t start, uint64_t size, uint64_t stamp)
{
    uint64_t end = start + size;
    for (struct hl_span_of_memory *span;
         start < end && (span = hl_spans_find(spans, start)) && span->stamp <= stamp;) {
        struct hl_span_of_memory head = *span;
        uint64_t span_end = head.holder.start + head.holder.size;
        head.holder.hit_before = false;
        struct hl_span_of_memory tail = head;
        head.holder.size = start - head.holder.start;
        tail.holder.start = end;
        tail.holder.size = span_end > end ? span_end - end : 0;
        span->holder.size = 0;
        if (!hl_spans_add(spans, head) || !hl_spans_add(spans, tail))
            return false;
        start = span_end;
    }
    return true;
}

bool hl_spans_copy(struct hl_spans *copy, const struct hl_spans *original)
{
    copy->classes = original->classes;
    return hl_map_copy(&copy->by_class_and_address, &original->by_class_and_address);
}

void hl_spans_free(struct hl_spans *spans)
{
    hl_map_free(&spans->by_class_and_address);
    spans->classes = 0;
}
