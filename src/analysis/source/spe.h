/* Arm SPE, from perf's packets or from the samples that hwlens has made of them. */
#pragma once

#include "analysis/source/source.h"

extern const struct hl_sample_source hl_spe_source;
