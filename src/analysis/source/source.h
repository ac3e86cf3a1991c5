/* What differs between the things that take samples: one table of operations for each. */
#pragma once

#include "analysis/access.h"
#include "perfdata/recording.h"
#include "sample/ibs.h"

enum hl_measure_kind {
    HL_MEASURE_CODE,        /* only where the code was: no memory fields */
    HL_MEASURE_ACCESSES,    /* loads and stores, as the hardware describes them */
    HL_MEASURE_TIME,        /* a timer, with the access that hwlens decoded from the registers */
    HL_MEASURE_PAGE_FAULTS, /* the first touch of each page */
    HL_MEASURE_WATCH_HITS,  /* of `record --watch`: evidence of sharing, and no measure of cost */
};

/* How `access_ip` relates to the instruction that made an access. */
enum hl_ip_accuracy {
    HL_IP_SKIDS, /* by any number of instructions */
    HL_IP_NEXT,  /* it is the instruction after */
    HL_IP_EXACT,
    HL_IP_NO_ACCESS, /* it is known that there was none */
};

struct hl_watched_range {
    uint64_t address; /* 0 for one that moves */
    uint8_t size;
    uint8_t op; /* enum hl_source_op; 0 when it may be either */
    bool traps_after_access;
};

/* What one event's samples measure, which decides how they are read, weighed and worded. */
struct hl_measure {
    const struct hl_sample_source *source;
    enum hl_measure_kind kind;
    enum hl_ip_accuracy ip_accuracy;
    uint64_t fields;       /* enum hl_sample_field */
    unsigned field_errata; /* see sample/corrections.h */
    enum hl_ibs_unit ibs_unit;
    struct hl_ibs_cpu ibs_cpu;
    struct hl_watched_range watchpoint;
    bool sums_periods; /* otherwise latencies, with 1 for a sample that has none */
    bool has_latency, has_instruction_latency, has_stage_latency;
    bool has_callers;
    bool has_late_chain;                /* it starts at the interrupt, which follows the sample */
    size_t most_frames, most_lbr_calls; /* a chain or LBR call stack this long is cut short */
};

/* Only `claim` is required. */
struct hl_sample_source {
    /* Whether the event is this source's. If so, it corrects `measure`, which the fields set. */
    bool (*claim)(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure);

    /* Adds to an access what the standard fields of its sample do not tell. */
    void (*decode)(const struct hl_measure *measure, const struct hl_sample *sample,
                   struct hl_access *access);

    /* For HL_ACCESS_IP_FOLLOWS: the access's address in a binary, given the sample's. */
    bool (*find_access)(struct hl_object *binary, uint64_t address, const struct hl_access *access,
                        uint64_t *found);

    /* Where it differs from sample to sample; otherwise the measure has it. */
    enum hl_ip_accuracy (*ip_accuracy)(const struct hl_measure *measure,
                                       const struct hl_access *access);

    /* How a sample came by its address, or why it has none: "followed no memory access". */
    const char *(*outcome)(const struct hl_access *access);

    bool infers_access; /* from the code around the sample, so it may pick the wrong one */
};
