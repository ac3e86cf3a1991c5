#include "analysis/keys/hardware.h"

#include "analysis/source/spe.h"

/* A CPU produces few different words, so each is put into words only once. */
static void describe_source(struct hl_buffer *out, const void *key, uint64_t word)
{
    hl_source_add_words(out, word, *(const enum hl_source_key *)key);
}

#define PART_OF_SOURCE(function, part)                                                           \
    static struct hl_key_value function(struct hl_resolver *resolver,                            \
                                        const struct hl_access *access)                          \
    {                                                                                            \
        static const enum hl_source_key key = part;                                              \
        return hl_key_name(hl_label(&resolver->labeler, describe_source, &key, access->source)); \
    }

PART_OF_SOURCE(op_of, HL_SOURCE_KEY_OP)
PART_OF_SOURCE(mem_of, HL_SOURCE_KEY_MEM)
PART_OF_SOURCE(snoop_of, HL_SOURCE_KEY_SNOOP)
PART_OF_SOURCE(tlb_of, HL_SOURCE_KEY_TLB)
PART_OF_SOURCE(locked_of, HL_SOURCE_KEY_LOCKED)
PART_OF_SOURCE(blocked_of, HL_SOURCE_KEY_BLOCKED)
PART_OF_SOURCE(region_of, HL_SOURCE_KEY_REGION)

static void describe_level(struct hl_buffer *out, const void *subject, uint64_t word)
{
    (void)subject;
    hl_buffer_add_text(out, hl_level_name(hl_source_level(word)));
}

static struct hl_key_value level_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_name(hl_label(&resolver->labeler, describe_level, NULL, access->source));
}

HL_DEFINE_FILLER(fill_mem, mem_of, false)
HL_DEFINE_FILLER(fill_level, level_of, false)

static struct hl_key_value locality_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_text(resolver, hl_locality_name(hl_access_locality(access)));
}

/* As in perf, an event that records latencies shows a sample without one as 0. */
static struct hl_key_value latency_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_number(resolver->session->measures[access->event].has_latency ? access->latency
                                                                                : HL_NO_NUMBER);
}

static struct hl_key_value instruction_latency_of(struct hl_resolver *resolver,
                                                  const struct hl_access *access)
{
    const struct hl_measure *measure = &resolver->session->measures[access->event];
    return hl_key_number(measure->has_instruction_latency ? access->instruction_latency
                                                          : HL_NO_NUMBER);
}

static struct hl_key_value stage_latency_of(struct hl_resolver *resolver,
                                            const struct hl_access *access)
{
    const struct hl_measure *measure = &resolver->session->measures[access->event];
    return hl_key_number(measure->has_stage_latency ? access->stage_latency : HL_NO_NUMBER);
}

/* SPE's samples keep these two where others have the last two. */
static bool has_spe_latencies(const struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_measure *measure = &resolver->session->measures[access->event];
    return measure->source == &hl_spe_source && measure->fields & HL_SAMPLE_WEIGHT_STRUCT;
}

static struct hl_key_value issue_latency_of(struct hl_resolver *resolver,
                                            const struct hl_access *access)
{
    return hl_key_number(has_spe_latencies(resolver, access) ? access->instruction_latency
                                                             : HL_NO_NUMBER);
}

static struct hl_key_value translation_latency_of(struct hl_resolver *resolver,
                                                  const struct hl_access *access)
{
    return hl_key_number(has_spe_latencies(resolver, access) ? access->stage_latency
                                                             : HL_NO_NUMBER);
}

const struct hl_key hl_op_key = {"op",
                                 "Operation",
                                 HL_KEY_LABEL,
                                 0,
                                 op_of,
                                 .takes_folded = true,
                                 .help = "load, store or another operation"};
const struct hl_key hl_mem_key = {"mem",
                                  "Memory access",
                                  HL_KEY_LABEL,
                                  0,
                                  mem_of,
                                  .fill = fill_mem,
                                  .takes_folded = true,
                                  .help = "the level and whether it hit, in perf's words"};
const struct hl_key hl_level_key = {"level",
                                    "Level",
                                    HL_KEY_LABEL,
                                    0,
                                    level_of,
                                    .fill = fill_level,
                                    .takes_folded = true,
                                    .help = "where the access was served, in plain words"};
const struct hl_key hl_locality_key = {"locality",
                                       "Locality",
                                       HL_KEY_LABEL,
                                       0,
                                       locality_of,
                                       .takes_folded = true,
                                       .help = "how far away the data was"};
const struct hl_key hl_snoop_key = {"snoop",
                                    "Snoop",
                                    HL_KEY_LABEL,
                                    0,
                                    snoop_of,
                                    .takes_folded = true,
                                    .help = "what other cores' caches answered"};
const struct hl_key hl_tlb_key = {"tlb",
                                  "TLB access",
                                  HL_KEY_LABEL,
                                  0,
                                  tlb_of,
                                  .takes_folded = true,
                                  .help = "where the address was translated"};
const struct hl_key hl_locked_key = {"locked",
                                     "Locked",
                                     HL_KEY_LABEL,
                                     0,
                                     locked_of,
                                     .takes_folded = true,
                                     .help = "whether the access was atomic"};
const struct hl_key hl_blocked_key = {"blocked",
                                      "Blocked",
                                      HL_KEY_LABEL,
                                      0,
                                      blocked_of,
                                      .takes_folded = true,
                                      .help =
                                          "whether a load waited for a store's data or address"};
const struct hl_key hl_region_key = {"region",
                                     "Region",
                                     HL_KEY_LABEL,
                                     0,
                                     region_of,
                                     .takes_folded = true,
                                     .help = "the memory region in the data-source word"};
const struct hl_key hl_latency_key = {"local_weight",
                                      "Latency",
                                      HL_KEY_NUMBER,
                                      0,
                                      latency_of,
                                      .missing = "no latency was recorded",
                                      .help = "the latency in cycles"};
const struct hl_key hl_instruction_latency_key = {"ins_lat",
                                                  "Instruction latency",
                                                  HL_KEY_NUMBER,
                                                  HL_NEED_RARE_FIELDS,
                                                  instruction_latency_of,
                                                  .missing = "no instruction latency was recorded",
                                                  .help =
                                                      "the whole instruction's latency in cycles"};
const struct hl_key hl_retire_latency_key = {
    "retire_lat",
    "Retire latency",
    HL_KEY_NUMBER,
    HL_NEED_RARE_FIELDS,
    stage_latency_of,
    .missing = "no retire latency was recorded",
    .help = "on Intel, the cycles since the instruction before it retired"};
const struct hl_key hl_stage_cycles_key = {
    "p_stage_cyc",
    "Stage cycles",
    HL_KEY_NUMBER,
    HL_NEED_RARE_FIELDS,
    stage_latency_of,
    .missing = "no cycles of a pipeline stage were recorded",
    .help = "on POWER, the cycles until dispatch; the same field as retire_lat"};
const struct hl_key hl_issue_latency_key = {
    "issue_lat",
    "Issue latency",
    HL_KEY_NUMBER,
    HL_NEED_RARE_FIELDS,
    issue_latency_of,
    .missing = "no issue latency was recorded",
    .help = "with Arm SPE, the cycles from dispatch until the operation was issued"};
const struct hl_key hl_translation_latency_key = {
    "xlat_lat",
    "Translation latency",
    HL_KEY_NUMBER,
    HL_NEED_RARE_FIELDS,
    translation_latency_of,
    .missing = "no translation latency was recorded",
    .help = "with Arm SPE, the cycles that translating the address took"};
