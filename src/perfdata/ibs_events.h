/* Which events of a recording are AMD IBS, and on what CPU. The host is never asked. */
#pragma once

#include "perfdata/events.h"
#include "perfdata/features.h"
#include "sample/ibs.h"

struct hl_ibs_cpu hl_features_ibs_cpu(const struct hl_features *features);

enum hl_ibs_unit hl_features_ibs_unit(const struct hl_features *features,
                                      const struct hl_recorded_event *event);
