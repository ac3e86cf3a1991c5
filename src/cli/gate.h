/* --fail-over, which makes a command a check that CI can fail on. */
#pragma once

#include "base/table.h"

/* The target is a double, which should start as NaN: no limit. */
bool hl_parse_percent(const char *value, void *percent, struct hl_error *error);

/* The exit status, given that of printing the result. Says why when the check fails. */
int hl_apply_gate(int status, double limit, struct hl_value percent, const char *what);
