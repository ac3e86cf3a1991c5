/* Reuse a large block that is freed, and then faulted in again. */
#pragma once

#include "analysis/advice/rule.h"

hl_advice_rule hl_advise_reuse;

/* Whether it is a site of large blocks that come and go. */
bool hl_is_churned(const struct hl_data_object *object);
