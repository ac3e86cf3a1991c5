/* Turns a request into the attributes of one source of samples. Nothing is opened. */
#pragma once

#include "record/chosen.h"

/* Free the choice either way. A source that this machine lacks is HL_ERROR_UNSUPPORTED. */
bool hl_choose(struct hl_choice *choice, const struct hl_sampling_request *request,
               enum hl_sampling_source source, struct hl_error *error);
void hl_choice_free(struct hl_choice *choice);

void hl_chosen_leave_out_kernel(struct hl_chosen_event *event);

/* As recordings and --source spell it. */
const char *hl_sampling_source_name(enum hl_sampling_source source);

bool hl_sampling_source_parse(const char *name, enum hl_sampling_source *source,
                              struct hl_error *error);
