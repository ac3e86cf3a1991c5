/* Checks what is measured against workloads of known behaviour. */
#pragma once

#include "base/table.h"

/* The fact "disagreements" counts the rows that are wrong. */
struct hl_table *hl_self_test(struct hl_error *error);
