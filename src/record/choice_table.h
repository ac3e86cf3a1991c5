/* A choice of events as `record --plan` shows it. */
#pragma once

#include "base/table.h"
#include "record/choice.h"

/* A row for each event, with its attribute. */
struct hl_table *hl_choice_table(const struct hl_choice *choice, struct hl_error *error);
