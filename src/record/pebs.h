/* What Intel's driver needs of memory events, however the user spelt them. */
#pragma once

#include "machine/errata.h"
#include "record/chosen.h"

/* What Intel's driver makes of a precise event. */
enum hl_pebs_kind {
    HL_PEBS_OTHER,
    HL_PEBS_AUXILIARY,    /* leads the load event, where the PMU has `mem-loads-aux` */
    HL_PEBS_ACCESS,       /* counts loads or stores, and has a data source if it is precise */
    HL_PEBS_LOAD_SAMPLE,  /* `mem-loads` */
    HL_PEBS_STORE_SAMPLE, /* `mem-stores` */
};

/* HL_PEBS_OTHER for any event that is not of an Intel core. */
enum hl_pebs_kind hl_pebs_kind_of_event(const struct hl_event *event,
                                        const struct hl_sampling_request *request);

/* For an event that asks for the most precision, or that gives no access without any. */
void hl_set_precision(struct hl_chosen_event *chosen, const struct hl_event *event,
                      const struct hl_sampling_request *request);

/* NULL unless the group of `leader` samples loads, and lacks the event that must come first. */
const char *hl_pmu_lacking_auxiliary_event(const struct hl_event_list *list, size_t leader,
                                           const struct hl_sampling_request *request);

/* Leaves the clock to the kernel where that lets PEBS fill a buffer between interrupts. */
void hl_allow_large_pebs(struct hl_choice *choice, const struct hl_sampling_request *request);
