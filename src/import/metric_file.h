/* Users' own metrics: a JSON array in perf's format, or lines of NAME = FORMULA. */
#pragma once

#include "base/warnings.h"
#include "metric/library.h"

#define HL_MAX_METRIC_FILE_SIZE ((size_t)64 << 20)

/* A metric that is malformed gets a warning with its position, and the others load. */
bool hl_metric_file_read(const char *path, struct hl_metric_library *library,
                         struct hl_warnings *warnings, struct hl_error *error);
