/* The timer, whose accesses the recorder has decoded from the registers. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_timer_source;
