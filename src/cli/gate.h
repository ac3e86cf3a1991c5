/* --fail-over, which makes a command a check that CI can fail on. */
#pragma once

#include "base/error.h"

/* The target is a double, which should start as NaN: no limit. */
bool hl_parse_percent(const char *value, void *percent, struct hl_error *error);

/* The exit status, given that of printing the result. `percent` is NaN when it is not known. */
int hl_apply_gate(int status, double limit, double percent, const char *what);
