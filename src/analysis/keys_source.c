/* What the hardware said about an access. */
#include "analysis/key_values.h"

/* A CPU produces few different words, so each is put into words only once. */
static void describe_source(struct hl_buffer *out, const void *key, uint64_t word)
{
    hl_source_add_words(out, word, *(const enum hl_source_key *)key);
}

#define SOURCE_KEY(function, part)                                                                \
    struct hl_key_value function(struct hl_resolver *resolver, const struct hl_access *access)    \
    {                                                                                             \
        static const enum hl_source_key key = part;                                               \
        return hl_key_label(hl_label(&resolver->labeler, describe_source, &key, access->source)); \
    }

SOURCE_KEY(hl_key_op, HL_SOURCE_KEY_OP)
SOURCE_KEY(hl_key_mem, HL_SOURCE_KEY_MEM)
SOURCE_KEY(hl_key_snoop, HL_SOURCE_KEY_SNOOP)
SOURCE_KEY(hl_key_tlb, HL_SOURCE_KEY_TLB)
SOURCE_KEY(hl_key_locked, HL_SOURCE_KEY_LOCKED)
SOURCE_KEY(hl_key_blocked, HL_SOURCE_KEY_BLOCKED)
SOURCE_KEY(hl_key_region, HL_SOURCE_KEY_REGION)

static void describe_level(struct hl_buffer *out, const void *subject, uint64_t word)
{
    (void)subject;
    hl_buffer_add_text(out, hl_level_name(hl_source_level(word)));
}

struct hl_key_value hl_key_level(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_label(hl_label(&resolver->labeler, describe_level, NULL, access->source));
}

HL_DEFINE_FILLER(hl_fill_mem, hl_key_mem, false)
HL_DEFINE_FILLER(hl_fill_level, hl_key_level, false)

struct hl_key_value hl_key_locality(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_label(
        hl_label_text(&resolver->labeler, hl_locality_name(hl_access_locality(access))));
}

/* As in perf, an event that records latencies shows a sample without one as 0. */
struct hl_key_value hl_key_latency(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_number(resolver->session->measures[access->event].has_latency ? access->latency
                                                                                : HL_NO_NUMBER);
}
