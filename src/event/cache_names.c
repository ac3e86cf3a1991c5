#include "event/cache_names.h"

#include <string.h>

#include "base/compiler.h"

enum { OPERATION_SHIFT = 8, RESULT_SHIFT = 16, MOST_SPELLINGS = 5 };
enum { READS = 1 << 0, WRITES = 1 << 1, PREFETCHES = 1 << 2, ALL = READS | WRITES | PREFETCHES };

/* A word's place in its table is its number. */
struct word {
    const char *spellings[MOST_SPELLINGS];
    unsigned operations; /* that make sense for a cache */
};

static const struct word caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, ALL},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, READS | PREFETCHES},
    {{"LLC", "L2"}, ALL},
    {{"dTLB", "d-tlb", "Data-TLB"}, ALL},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, READS},
    {{"branch", "branches", "bpu", "btb", "bpc"}, READS},
    {{"node"}, ALL},
};

static const struct word operations[] = {
    {.spellings = {"load", "loads", "read"}},
    {.spellings = {"store", "stores", "write"}},
    {.spellings = {"prefetch", "prefetches", "speculative-read", "speculative-load"}},
};

static const struct word results[] = {
    {.spellings = {"refs", "reference", "ops", "access"}},
    {.spellings = {"misses", "miss"}},
};

/* Takes one of the words, and the dash after it, off `rest`. Returns its number, or -1. */
static int take_word(struct hl_span *rest, const struct word *words, size_t count)
{
    for (size_t number = 0; number < count; number++) {
        for (size_t i = 0; i < MOST_SPELLINGS && words[number].spellings[i]; i++) {
            struct hl_span start = {rest->text, strlen(words[number].spellings[i])};
            bool last = start.length == rest->length;
            if (!last && (start.length + 1 >= rest->length || rest->text[start.length] != '-'))
                continue;
            if (!hl_span_is_ignoring_case(start, words[number].spellings[i]))
                continue;
            rest->text += start.length + !last;
            rest->length -= start.length + !last;
            return (int)number;
        }
    }
    return -1;
}

bool hl_parse_cache_event(struct hl_span name, uint64_t *config)
{
    int cache = take_word(&name, caches, HL_COUNT(caches));
    if (cache < 0)
        return false;
    int operation = take_word(&name, operations, HL_COUNT(operations));
    int result = take_word(&name, results, HL_COUNT(results));
    if (operation < 0)
        operation = take_word(&name, operations, HL_COUNT(operations));

    /* What is left out is a read, and an access. */
    operation = HL_MAX(operation, 0);
    result = HL_MAX(result, 0);
    *config =
        (uint64_t)cache | (uint64_t)operation << OPERATION_SHIFT | (uint64_t)result << RESULT_SHIFT;
    return name.length == 0 && (caches[cache].operations >> operation & 1);
}
