/*
 * Version 1 of the compiled catalog, as stored. Every number is a little-endian 32-bit word, and
 * text is an offset into the section of strings. Later versions may add sections at the end and
 * words at the end of a record; nothing here ever moves.
 */
#pragma once

#include <stdint.h>

#define HL_CATALOG_MAGIC "hwlensCT"
#define HL_CATALOG_MAGIC_SIZE 8
#define HL_CATALOG_VERSION 1

enum hl_section {
    HL_SECTION_STRINGS, /* bytes; each string ends with a zero */
    HL_SECTION_ORIGIN,
    HL_SECTION_MODELS,
    HL_SECTION_MODEL_NAMES,
    HL_SECTION_MODEL_TABLES,      /* words: the index of a table */
    HL_SECTION_MODEL_IDENTIFIERS, /* words: text */
    HL_SECTION_TABLES,
    HL_SECTION_PMUS,
    HL_SECTION_FIELDS,
    HL_SECTION_EVENTS,
    HL_SECTION_TERMS,
    HL_SECTION_METRICS,
    HL_SECTION_GROUPS,
    HL_SECTION_SLOTS, /* the hash index, with linear probing; a power of two */

    /* libpfm4's tables, which the first release lacks. They refer to none of the above. */
    HL_SECTION_LIBPFM_STRINGS,
    HL_SECTION_LIBPFM_ORIGIN,
    HL_SECTION_LIBPFM_PMUS,
    HL_SECTION_LIBPFM_EVENTS,
    HL_SECTION_LIBPFM_MASKS,
    HL_SECTION_LIBPFM_SLOTS,
    HL_SECTION_COUNT,
};

#define HL_FIRST_LIBPFM_SECTION HL_SECTION_LIBPFM_STRINGS

/* After the magic. One hl_section_record for each section follows. */
struct hl_header_record {
    uint32_t version;
    uint32_t file_size;
    uint32_t section_count;
};

struct hl_section_record {
    uint32_t offset;
    uint32_t count;
    uint32_t stride;
};

struct hl_range {
    uint32_t first;
    uint32_t count;
};

struct hl_wide {
    uint32_t low;
    uint32_t high;
};

static inline uint64_t hl_wide_value(struct hl_wide wide)
{
    return (uint64_t)wide.high << 32 | wide.low;
}

static inline struct hl_wide hl_wide_of(uint64_t value)
{
    return (struct hl_wide){(uint32_t)value, (uint32_t)(value >> 32)};
}

struct hl_origin_record {
    uint32_t source;
    uint32_t licence;
};

enum hl_model_flag {
    HL_MODEL_FALLBACK = 1 << 0,       /* for CPUs of its kind that no other model matches */
    HL_MODEL_VENDOR_METRICS = 1 << 1, /* an import that has no metrics for it is out of date */
};

/* Identifiers are shell patterns in the built-in catalog and regular expressions in others. */
struct hl_model_record {
    uint32_t name;
    uint32_t description;
    uint32_t architecture;
    uint32_t flags;
    struct hl_range tables;
    struct hl_range identifiers;
    struct hl_range names;
};

struct hl_model_name_record {
    uint32_t name;
    uint32_t model;
    uint32_t pmu; /* empty unless the name is libpfm4's */
    uint32_t instance_plus_one;
};

struct hl_table_record {
    uint32_t name;
    struct hl_range pmus;
    struct hl_range events;
    struct hl_range metrics;
    struct hl_range groups;
};

struct hl_pmu_record {
    uint32_t name;
    uint32_t description;
    uint32_t flags;
    uint32_t type;
    uint32_t counters;
    uint32_t fixed_counters;
    struct hl_range fields;
};

struct hl_field_record {
    uint32_t name;
    uint32_t description;
    uint32_t word;
    struct hl_wide bits;
};

/* An event's masks are the records that follow it. */
struct hl_event_record {
    uint32_t name;
    uint32_t mask_offset; /* into the name; 0 for an event */
    uint32_t pmu;
    uint32_t description;
    uint32_t details;
    uint32_t topic;
    uint32_t same_as;
    uint32_t unit;
    uint32_t compat;
    uint32_t errata;
    uint32_t flags;
    uint32_t modifiers;
    uint32_t fixed_modifiers;
    uint32_t extra_register;
    uint32_t mask_count;
    struct hl_wide counters;
    struct hl_wide period;
    struct hl_wide retirement_latency; /* the bits of a double */
    struct hl_range terms;
};

struct hl_term_record {
    uint32_t name;
    struct hl_wide value;
};

struct hl_metric_record {
    uint32_t name;
    uint32_t formula;
    uint32_t threshold;
    uint32_t groups;
    uint32_t unit;
    uint32_t constraint;
    uint32_t description;
    uint32_t details;
    uint32_t note;
    uint32_t pmu;
    uint32_t compat;
    uint32_t default_group;
    uint32_t ungrouped_within;
};

struct hl_group_record {
    uint32_t name;
    uint32_t description;
};

/* Model names, events and metrics are indexed; see hash.h. */
struct hl_slot_record {
    uint32_t key;
    uint32_t index_plus_one; /* 0 for a free slot */
};
