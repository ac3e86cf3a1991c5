/* Describes what was imported from libpfm4, in the structs of its interface. */
#pragma once

#include "pfm/state.h"

pfm_pmu_info_t hl_pfm_describe_pmu(const struct hl_pfm_pmu *pmu,
                                   const struct hl_libpfm_pmu *imported);

/* The index of the first event from `place` on, or -1. */
int hl_pfm_next_index(const struct hl_pfm_pmu *pmu, const struct hl_libpfm_pmu *imported,
                      uint32_t place);

/* These fill in what comes from the table. */
void hl_pfm_describe_event(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                           pfm_event_info_t *info);
void hl_pfm_describe_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                          size_t place, pfm_event_attr_info_t *info);
