/* Adds to an error what the user may have meant. Each tells whether it had anything to add. */
#pragma once

#include "catalog/events.h"
#include "catalog/libpfm.h"
#include "event/view.h"

/* Near names: of one PMU, or of all when `target` is NULL. */
bool hl_suggest_events(const struct hl_view *view, const struct hl_event_target *target,
                       struct hl_span name, struct hl_error *error);

/* Another model that has exactly this name. */
bool hl_suggest_model(const struct hl_view *view, struct hl_span name, struct hl_error *error);

bool hl_suggest_among(const struct hl_string_list *names, struct hl_span name,
                      struct hl_error *error);
bool hl_suggest_pmus(const struct hl_view *view, struct hl_span name, struct hl_error *error);
bool hl_suggest_prefixes(const struct hl_catalog *catalog, struct hl_span name,
                         struct hl_error *error);

/* Names an event's masks, or the first few. */
void hl_list_masks(const struct hl_string_list *masks, struct hl_error *error);
