/* The terms that every PMU takes, because they are about the event and not its bits: period=. */
#pragma once

#include "event/request.h"

/* Declines a term that is not one of them. */
enum hl_read_verdict hl_apply_setting(struct hl_request *request, const struct hl_term *term,
                                      struct hl_event *event);
