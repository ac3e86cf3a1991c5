#include "sample/call_chain.h"

struct hl_chain_parts hl_chain_parts(struct hl_words chain)
{
    size_t start = 0;
    while (start < chain.count && hl_word_at(&chain, start) != HL_CONTEXT_USER)
        start++;
    struct hl_chain_parts parts = {{chain.bytes, start, chain.swapped}};
    if (start++ == chain.count)
        return parts;
    parts.has_user = true;
    parts.is_cut_short =
        start < chain.count && hl_word_at(&chain, chain.count - 1) == HL_CHAIN_CUT_SHORT;
    parts.user = (struct hl_words){chain.bytes + start * sizeof(uint64_t),
                                   chain.count - start - parts.is_cut_short, chain.swapped};
    return parts;
}
