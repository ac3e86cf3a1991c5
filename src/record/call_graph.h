/* What an event must sample so that its callers can be found. */
#pragma once

#include "record/chosen.h"

/* The kernel's limit: a sample's size has 16 bits. */
enum { HL_MOST_STACK_BYTES = 65528 };

/* Call it once the event has its rate. It does nothing unless the request wants callers. */
void hl_ask_for_callers(struct hl_chosen_event *event, const struct hl_sampling_request *request);

/* Copies less of the stack if rings of this size would hold too few samples. True if it did. */
bool hl_fit_stack_copies(struct hl_choice *choice, const struct hl_sampling_request *request,
                         size_t ring_bytes);
