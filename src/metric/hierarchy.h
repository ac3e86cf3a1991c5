/*
 * Gives every vendor's top-down metrics the groups that Intel's have: TopdownL1 for the top level,
 * and NAME_group for the children of NAME.
 */
#pragma once

#include "metric/library.h"

#define HL_TOP_LEVEL_GROUP "TopdownL1"
#define HL_BASIC_GROUP "BasicTopdown"
#define HL_CHILDREN_SUFFIX "_group"

/* Call once a model's metrics are in. Beside a vendor's top level, the built-in one is spare. */
bool hl_complete_hierarchy(struct hl_metric_library *library, struct hl_error *error);
