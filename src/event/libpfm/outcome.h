/* What masks and modifiers come to in the encoder: settings of its events, or a message. */
#pragma once

#include "event/libpfm/attributes.h"
#include "event/request.h"

/* Applies the modifiers of perf_events to the events from `first` on. `levels` are the PMU's. */
bool hl_apply_attributes(struct hl_request *request, struct hl_span name,
                         struct hl_attributes *attributes, unsigned levels, size_t first);

/* Puts their fault into words, and returns false. `masks` are the event's, or NULL. */
bool hl_refuse_attributes(struct hl_request *request, struct hl_span name,
                          const struct hl_attributes *attributes,
                          const struct hl_string_list *masks);

void hl_list_modifiers(const struct hl_attributes *attributes, uint64_t modifiers,
                       const char *before, struct hl_error *error);
