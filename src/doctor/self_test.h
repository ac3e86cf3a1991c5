/* Checks what is measured against workloads of known behaviour. */
#pragma once

#include "doctor/bundle.h"

/* The fact "disagreements" counts the rows that are wrong. `bundle` may be NULL. */
struct hl_table *hl_self_test(struct hl_bundle *bundle, struct hl_error *error);
