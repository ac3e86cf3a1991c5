/* Samples and their cost by any list of keys. */
#pragma once

#include "analysis/collect/ranking.h"
#include "analysis/footprint/footprints.h"
#include "analysis/results/breakdown.h"
#include "analysis/results/data_columns.h"
#include "analysis/results/evidence.h"
#include "analysis/results/means.h"

struct hl_report_options {
    struct hl_key_list keys;
    size_t top;        /* rows for each event; 0 for all */
    bool inclusive;    /* adds, and ranks by, the totals with everything called */
    bool unscaled;     /* leaves out `scaled_percent`, which costs time and is not shown in text */
    bool shows_scaled; /* but shows it after all */
    unsigned breakdowns, means; /* sets; see breakdown.h and means.h */
};

/* Takes the list of `-F`: breakdowns, means, sort keys, and perf's names for the other columns. */
bool hl_report_fields_parse(struct hl_report_options *options, const char *text,
                            struct hl_error *error);

struct hl_report {
    struct hl_collector collector;
    const struct hl_ranking *ranking;
    const struct hl_row_evidence *evidence; /* NULL unless a key names data */
    const struct hl_data_columns *data;     /* NULL unless `data` is among the keys */
    const struct hl_footprints *footprints; /* likewise */
    const struct hl_breakdown *breakdown;   /* NULL unless one was asked for */
    const struct hl_means *means;           /* likewise */
    bool shows_scaled;
};

const struct hl_report *hl_collect_report(struct hl_scan *scan,
                                          const struct hl_report_options *options);

/* The ranking's rows, event after event. "rows_left_out" lists the events that have more. */
struct hl_table *hl_report_table(const struct hl_report *report, struct hl_error *error);
