/* Decides what one event's text means, among the forms of both syntaxes. */
#pragma once

#include "event/request.h"

/* Appends its expansions, with its modifiers applied. */
bool hl_read_event(struct hl_request *request, const struct hl_event_syntax *event);
