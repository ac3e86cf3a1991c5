/* Sums the samples on records by instruction, place and thread. Other samples cost one test. */
#pragma once

#include "analysis/scan/scan.h"
#include "symbols/typing/access_type.h"

enum { HL_LARGEST_LAYOUT_LINE = 256 };

struct hl_time_range {
    uint64_t first, last;
};

static inline struct hl_time_range hl_times_join(struct hl_time_range left,
                                                 struct hl_time_range right)
{
    return (struct hl_time_range){HL_MIN(left.first, right.first), HL_MAX(left.last, right.last)};
}

static inline bool hl_times_overlap(struct hl_time_range left, struct hl_time_range right)
{
    return left.first <= right.last && right.first <= left.last;
}

struct hl_record_place {
    const struct hl_type *type;
    uint64_t offset;
};

struct hl_record_use {
    struct hl_record_place place;
    const struct hl_access_type *instruction; /* NULL unless it is known, and `binary` has it */
    struct hl_object *binary;
    const struct hl_data_identity *data; /* the earliest sample's value of hl_data_key */
    uint32_t event, tid;
    uint8_t op;
    struct hl_access_width width;
    bool is_indexed;   /* the place stands for any element of an array */
    bool is_container; /* of a large array of records, whose element has the same samples */
    bool is_fault;

    uint64_t samples, weight;
    uint64_t in_arrays; /* samples on objects that are elements */
    struct hl_time_range times;
    uint64_t least_hash; /* of the objects' addresses: equal for uses of the same few objects */
};

/* How many samples found their object at one offset within a line. */
struct hl_record_start {
    struct hl_record_place place;
    uint64_t start, samples;
    bool is_container;
};

struct hl_record_uses {
    struct hl_collector collector;
    struct hl_map uses, starts; /* to the structs above, in no order */
    uint32_t line_size;
};

/* All who ask for it in one scan get the same. */
const struct hl_record_uses *hl_collect_record_uses(struct hl_scan *scan);
