/* Samples for other tools. */
#pragma once

#include "analysis/filter.h"
#include "analysis/session.h"
#include "render/output.h"

struct hl_export {
    const struct hl_session *session;
    const struct hl_filter *filter;
    struct hl_output *output; /* a failure to write shows when it is closed */
    struct hl_warnings *warnings;
};

typedef bool hl_exporter(const struct hl_export *export, struct hl_error *error);

/* A row for each sample, in the order of the file. */
hl_exporter hl_export_csv, hl_export_jsonl;
/* A total for each distinct stack. */
hl_exporter hl_export_folded, hl_export_pprof;
