/* Users' own metrics: a JSON array in perf's format, or lines of NAME = FORMULA. */
#pragma once

#include "base/warnings.h"
#include "metric/library.h"

#define HL_MAX_METRIC_FILE_SIZE ((size_t)64 << 20)

/* A metric that is malformed gets a warning with its position, and the others load. */
bool hl_metric_file_read(const char *path, struct hl_metric_library *library,
                         struct hl_warnings *warnings, struct hl_error *error);

/* Whether `text` starts as NAME=FORMULA does. */
bool hl_metric_is_assignment(const char *text);

/* Adds NAME=FORMULA, without parsing the formula, as the library's last entry. */
bool hl_metric_add_assignment(struct hl_metric_library *library, const char *text,
                              struct hl_error *error);
