/* Samples for other tools. */
#pragma once

#include "analysis/scan/scan.h"
#include "print/output.h"

/* Adds its collector to the scan, and runs it. A failure to write shows when `output` is closed. */
typedef bool hl_exporter(struct hl_scan *scan, struct hl_output *output, struct hl_error *error);

/* A row for each sample, in the order of the file. */
hl_exporter hl_export_csv, hl_export_jsonl;
/* A total for each distinct stack. */
hl_exporter hl_export_folded, hl_export_pprof;
