/*
 * Where an access was served, in terms that mean the same on every CPU. Vendors spell one place in
 * many ways, in the old encoding of the data-source word, the new one, or both.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Nearest first. */
enum hl_level {
    HL_LEVEL_L0,
    HL_LEVEL_L1,
    HL_LEVEL_FILL_BUFFER, /* the line was already on its way */
    HL_LEVEL_L2,
    HL_LEVEL_L3,
    HL_LEVEL_NODE_CACHE, /* L3 or another core's cache: the CPU does not say which */
    HL_LEVEL_PEER_CACHE, /* another core's cache, on this node */
    HL_LEVEL_L4,         /* or a memory-side cache */
    HL_LEVEL_LOCAL_RAM,
    HL_LEVEL_REMOTE_CACHE,
    HL_LEVEL_REMOTE_RAM,
    HL_LEVEL_CXL,
    HL_LEVEL_PMEM,
    HL_LEVEL_IO,
    HL_LEVEL_UNCACHED,
    /* The CPU tells only which cache did not have the line, as most do for stores. */
    HL_LEVEL_BEYOND_L1,
    HL_LEVEL_BEYOND_L2,
    HL_LEVEL_BEYOND_L3,
    HL_LEVEL_UNKNOWN,
    HL_LEVEL_COUNT,
};

/* Every result that speaks of levels, in `report`, `sharing` or the page, takes them from here. */
enum hl_level hl_source_level(uint64_t word);

/* The level that the word names, before distance, snoops and misses are considered. */
enum hl_level hl_source_named_level(uint64_t word);

const char *hl_level_name(enum hl_level level);

enum hl_locality {
    HL_LOCALITY_LOCAL,
    HL_LOCALITY_OTHER_NODE, /* on this socket */
    HL_LOCALITY_OTHER_SOCKET,
    HL_LOCALITY_REMOTE, /* but the socket is unknown */
    HL_LOCALITY_UNKNOWN,
    HL_LOCALITY_COUNT,
};

/*
 * The kernel says "same socket" of every remote IBS access, so with `from_ibs` those words are not
 * believed. Raw IBS registers can know better: see hl_ibs_access.
 */
enum hl_locality hl_source_locality(uint64_t word, bool from_ibs);
const char *hl_locality_name(enum hl_locality locality);
