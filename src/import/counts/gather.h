/*
 * Gathers rows of counts, from any format, into snapshots. It holds one snapshot at a time, and
 * works out what the formats leave unsaid: the length of each interval, and which events ran
 * together.
 */
#pragma once

#include "base/warnings.h"
#include "import/counts/snapshot.h"

#define HL_MAX_SNAPSHOT_ROWS (1 << 22)

/* Spans may be empty, and need last only for the call. */
struct hl_counts_row {
    double time; /* NaN outside intervals */
    struct hl_span scope;
    struct hl_span cgroup;
    struct hl_span name;
    struct hl_span pmu;
    struct hl_span unit;
    struct hl_span note;
    struct hl_reading reading;
    uint32_t group;     /* 0 when the format does not say */
    unsigned run;       /* the same */
    bool may_be_output; /* it could be a line of the counted program's own output */
    bool hidden;        /* it probably is */
};

struct hl_gatherer {
    hl_counts_visitor *visit;
    void *data;
    struct hl_warnings *warnings;

    /* For readers to fill in. */
    struct hl_counts_facts facts;
    bool has_bare_metrics;   /* a line names metrics, as a heading over their values */
    struct hl_arena lasting; /* holds the strings of the facts */
    struct hl_occasion run;  /* the times of the whole run that is being read */

    /* The rest is private. */
    HL_ARRAY(struct hl_gathered_row) rows;
    HL_ARRAY(struct hl_gathered_place) places;
    HL_ARRAY(struct hl_printed_metric) printed;
    struct hl_map place_numbers;
    struct hl_arena arena;
    uint64_t row_total;
    uint64_t snapshot_total;
    unsigned run_total;
    bool run_ended;
    bool has_gap;
    bool has_intervals;
    bool all_may_be_output;
    unsigned interval_count; /* in this run */
    double first_time;
    double time;      /* of the last row */
    double last_time; /* the end of the last interval */
    double interval;  /* its length */
};

struct hl_gatherer hl_gatherer_make(hl_counts_visitor *visit, void *data,
                                    struct hl_warnings *warnings);

bool hl_gather_row(struct hl_gatherer *gatherer, const struct hl_counts_row *row,
                   struct hl_error *error);

/* When an event has several lines of metrics, perf puts its coverage and spread on the last. */
void hl_gather_amend(struct hl_gatherer *gatherer, const struct hl_reading *percentages);

/* `value` is as printed, with a point or a comma. */
void hl_gather_printed(struct hl_gatherer *gatherer, struct hl_span name, struct hl_span value);

/* A heading starts another run. Rows before it that may all be output are dropped. */
void hl_gather_heading(struct hl_gatherer *gatherer);

/* The run's elapsed time was read: further rows are another run's. */
void hl_gather_footer(struct hl_gatherer *gatherer, double elapsed);

/* Hands on the last snapshot. It is an error if there were no counts in `name` at all. */
bool hl_gather_finish(struct hl_gatherer *gatherer, const char *name, struct hl_error *error);

void hl_gatherer_free(struct hl_gatherer *gatherer);

/* duration_time, user_time or system_time, in any of their spellings. */
bool hl_is_time_event(const char *name);
