/* perf's modifiers: the letters in cycles:upp and {a,b}:S. */
#pragma once

#include "event/event.h"
#include "event/syntax.h"

/* Whether every letter is a modifier. */
bool hl_are_modifiers(struct hl_span letters);

/* Applies them to the expansions of one event, or adds them to those of a group's members. */
bool hl_apply_modifiers(const struct hl_scanner *scanner, struct hl_span letters, bool to_group,
                        struct hl_event *events, size_t count);
