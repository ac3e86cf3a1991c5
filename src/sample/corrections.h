/* Mends the fields of a sample that a driver fills in wrongly. See machine/errata.h. */
#pragma once

#include "machine/errata.h"
#include "sample/data_source.h"
#include "sample/ibs.h"
#include "sample/sample.h"

/* Those of a machine's errata that touch this event's address or data source. Mostly none. */
unsigned hl_errata_of_fields(unsigned errata, const struct hl_perf_attr *attr,
                             enum hl_ibs_unit ibs_unit);

static inline uint64_t hl_corrected_address(unsigned errata, uint64_t address)
{
    return errata & HL_ERRATUM(NO_ADDRESS_IS_ALL_ONES) && address == UINT64_MAX ? 0 : address;
}

static inline uint64_t hl_corrected_source(unsigned errata, uint64_t word)
{
    const uint64_t cache_flags =
        HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_L3 | HL_LEVEL_FLAG_REMOTE_CACHE_1);
    if (errata & HL_ERRATUM(STORE_AS_LOAD) && hl_source_get(word, HL_SOURCE_OP) == HL_OP_LOAD)
        return word ^ HL_SOURCE(HL_SOURCE_OP, HL_OP_LOAD | HL_OP_STORE);
    /* Such a word has no level number, so perf's words for it stay as they are. */
    if (errata & HL_ERRATUM(IBS_NEAR_CACHE_AS_REMOTE) &&
        (word & (cache_flags | HL_SOURCE_MASK(HL_SOURCE_HOPS))) ==
            HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_REMOTE_CACHE_1))
        return word | HL_SOURCE(HL_SOURCE_HOPS, HL_HOPS_OTHER_CORE);
    return word;
}

/* Whether the kernel left the word, and with it the latency and the address, to the registers. */
static inline bool hl_ibs_left_fields_empty(unsigned errata, uint64_t word)
{
    return errata & HL_ERRATUM(IBS_ONLY_RAW) &&
           !(hl_source_get(word, HL_SOURCE_OP) & (HL_OP_LOAD | HL_OP_STORE));
}

/* For the recorder, so that other readers of the file gain too. True if it changed anything. */
bool hl_correct_sample(unsigned errata, const struct hl_ibs_cpu *cpu, struct hl_sample *sample);
