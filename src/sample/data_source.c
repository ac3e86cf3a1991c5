#include "sample/data_source.h"

/* Words for the bits of a field, lowest first. NULL is a bit that is worded elsewhere. */
static const char *const op_words[] = {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"};
static const char *const snoop_words[] = {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"};
static const char *const tlb_words[] = {"N/A", NULL, NULL, "L1", "L2", "Walker", "Fault"};
static const char *const lock_words[] = {"N/A", "Yes"};
static const char *const blocked_words[] = {NULL, "Data", "Addr"};
static const char *const level_flag_words[] = {
    NULL,
    NULL,
    NULL,
    "L1",
    "LFB/MAB",
    "L2",
    "L3",
    "Local RAM",
    "Remote RAM (1 hop)",
    "Remote RAM (2 hops)",
    "Remote Cache (1 hop)",
    "Remote Cache (2 hops)",
    "I/O",
    "Uncached",
};

/* Words for the values of a field. */
static const char *const level_number_words[16] = {
    [HL_LEVEL_NUMBER_L1] = "L1",
    [HL_LEVEL_NUMBER_L2] = "L2",
    [HL_LEVEL_NUMBER_L3] = "L3",
    [HL_LEVEL_NUMBER_L4] = "L4",
    [HL_LEVEL_NUMBER_L2_MISS_BUFFER] = "L2 MHB",
    [HL_LEVEL_NUMBER_MEMORY_SIDE_CACHE] = "Memory-side Cache",
    [HL_LEVEL_NUMBER_L0] = "L0", /* perf has no word for it */
    [HL_LEVEL_NUMBER_UNCACHED] = "Uncached",
    [HL_LEVEL_NUMBER_CXL] = "CXL",
    [HL_LEVEL_NUMBER_IO] = "I/O",
    [HL_LEVEL_NUMBER_ANY_CACHE] = "Any cache",
    [HL_LEVEL_NUMBER_FILL_BUFFER] = "LFB/MAB",
    [HL_LEVEL_NUMBER_RAM] = "RAM",
    [HL_LEVEL_NUMBER_PMEM] = "PMEM",
};

static const char *const hops_words[8] = {
    "",       "core, same node ", "node, same socket ", "socket, same board ",
    "board ", "(hops 5) ",        "(hops 6) ",          "(hops 7) ",
};

static const char *const region_words[] = {
    "N/A",
    "N/A",
    "Local-shared-cache",
    "Local-non-shared-cache",
    "Other-IO",
    "Other-shared-cache",
    "Other-non-shared-cache",
    "MMIO",
    "Mem-0",
    "Mem-1",
    "Mem-2",
    "Mem-3",
    "Mem-4",
    "Mem-5",
    "Mem-6",
    "Mem-7",
};

/* Returns whether any bit had a word. */
static bool add_flags(struct hl_buffer *out, unsigned flags, const char *const *words,
                      const char *separator)
{
    bool any = false;
    for (; flags != 0; flags &= flags - 1) {
        const char *word = words[__builtin_ctz(flags)];
        if (!word)
            continue;
        if (any)
            hl_buffer_add_text(out, separator);
        hl_buffer_add_text(out, word);
        any = true;
    }
    return any;
}

static void add_lowest_flag(struct hl_buffer *out, unsigned flags, const char *const *words)
{
    hl_buffer_add_text(out, flags ? words[__builtin_ctz(flags)] : "No");
}

static void add_op(struct hl_buffer *out, uint64_t word)
{
    add_lowest_flag(out, hl_source_get(word, HL_SOURCE_OP), op_words);
}

static void add_locked(struct hl_buffer *out, uint64_t word)
{
    add_lowest_flag(out, hl_source_get(word, HL_SOURCE_LOCK), lock_words);
}

static void add_level(struct hl_buffer *out, uint64_t word)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_LEVEL_FLAGS);
    const char *level = level_number_words[hl_source_get(word, HL_SOURCE_LEVEL_NUMBER)];
    if (level) {
        if (hl_source_get(word, HL_SOURCE_REMOTE))
            hl_buffer_add_text(out, "Remote ");
        hl_buffer_add_text(out, hops_words[hl_source_get(word, HL_SOURCE_HOPS)]);
        hl_buffer_add_text(out, level);
    } else if (!add_flags(out, flags, level_flag_words, " or ")) {
        hl_buffer_add_text(out, "N/A");
        return;
    }
    if (flags & (HL_LEVEL_FLAG_HIT | HL_LEVEL_FLAG_MISS))
        hl_buffer_add_text(out, flags & HL_LEVEL_FLAG_HIT ? " hit" : " miss");
}

static void add_snoop(struct hl_buffer *out, uint64_t word)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_SNOOP) |
                     hl_source_get(word, HL_SOURCE_SNOOP_MORE) * (HL_SNOOP_HIT_MODIFIED << 1);
    if (!add_flags(out, flags, snoop_words, " or "))
        hl_buffer_add_text(out, "N/A");
}

static void add_tlb(struct hl_buffer *out, uint64_t word)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_TLB);
    if (!add_flags(out, flags, tlb_words, " or "))
        hl_buffer_add_text(out, "N/A");
    if (flags & HL_TLB_HIT)
        hl_buffer_add_text(out, " hit");
    if (flags & HL_TLB_MISS)
        hl_buffer_add_text(out, " miss");
}

static void add_blocked(struct hl_buffer *out, uint64_t word)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_BLOCKED);
    if (flags & HL_BLOCKED_NOT_AVAILABLE || !add_flags(out, flags, blocked_words, " "))
        hl_buffer_add_text(out, "N/A");
}

static void add_region(struct hl_buffer *out, uint64_t word)
{
    unsigned region = hl_source_get(word, HL_SOURCE_REGION);
    if (region < HL_COUNT(region_words))
        hl_buffer_add_text(out, region_words[region]);
    else
        hl_buffer_format(out, "Unknown region %u", region);
}

static const struct key {
    const char *name;
    const char *summary_label;
    void (*add_words)(struct hl_buffer *out, uint64_t word);
    uint64_t mask;
} keys[HL_SOURCE_KEY_COUNT] = {
    [HL_SOURCE_KEY_OP] = {"op", "|OP ", add_op, HL_SOURCE_MASK(HL_SOURCE_OP)},
    [HL_SOURCE_KEY_MEM] = {"mem", "|LVL ", add_level,
                           HL_SOURCE_MASK(HL_SOURCE_LEVEL_FLAGS) |
                               HL_SOURCE_MASK(HL_SOURCE_LEVEL_NUMBER) |
                               HL_SOURCE_MASK(HL_SOURCE_REMOTE) | HL_SOURCE_MASK(HL_SOURCE_HOPS)},
    [HL_SOURCE_KEY_SNOOP] = {"snoop", "|SNP ", add_snoop,
                             HL_SOURCE_MASK(HL_SOURCE_SNOOP) |
                                 HL_SOURCE_MASK(HL_SOURCE_SNOOP_MORE)},
    [HL_SOURCE_KEY_TLB] = {"tlb", "|TLB ", add_tlb, HL_SOURCE_MASK(HL_SOURCE_TLB)},
    [HL_SOURCE_KEY_LOCKED] = {"locked", "|LCK ", add_locked, HL_SOURCE_MASK(HL_SOURCE_LOCK)},
    [HL_SOURCE_KEY_BLOCKED] = {"blocked", "|BLK  ", add_blocked, HL_SOURCE_MASK(HL_SOURCE_BLOCKED)},
    [HL_SOURCE_KEY_REGION] = {"region", "|Region ", add_region, HL_SOURCE_MASK(HL_SOURCE_REGION)},
};

const char *hl_source_key_name(enum hl_source_key key)
{
    return keys[key].name;
}

uint64_t hl_source_key_mask(enum hl_source_key key)
{
    return keys[key].mask;
}

void hl_source_add_words(struct hl_buffer *out, uint64_t word, enum hl_source_key key)
{
    keys[key].add_words(out, word);
}

void hl_source_add_summary(struct hl_buffer *out, uint64_t word)
{
    for (enum hl_source_key key = 0; key < HL_SOURCE_KEY_COUNT; key++) {
        if (key == HL_SOURCE_KEY_REGION && hl_source_get(word, HL_SOURCE_REGION) == 0)
            continue;
        hl_buffer_add_text(out, keys[key].summary_label);
        keys[key].add_words(out, word);
    }
}
