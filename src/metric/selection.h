/* Metrics as users ask for them: "ipc,TopdownL1,mine=a / b". */
#pragma once

#include "metric/library.h"

/* Appends the names, which live in the library, and adds each NAME=FORMULA to it. */
bool hl_metric_selection_parse(struct hl_metric_library *library, const char *text,
                               struct hl_string_list *names, struct hl_error *error);

/* Whether `text` starts as NAME=FORMULA does. */
bool hl_metric_is_assignment(const char *text);

/* Adds NAME=FORMULA, without parsing the formula, as the library's last entry. */
bool hl_metric_add_assignment(struct hl_metric_library *library, const char *text,
                              struct hl_error *error);
