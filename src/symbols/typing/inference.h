/* Runs the stages of typing over one function. */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/subject.h"

/*
 * Builds the subject's graph first. Releases the object's lock for a while. False when memory runs
 * out, or the function is past the limits.
 */
bool hl_infer_types(struct hl_typing_subject *subject, struct hl_inference *inference);
