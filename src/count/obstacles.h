/* Why an event is not counted, in words: a short note for its row, and one warning for the cause.
 */
#pragma once

#include "count/state.h"
#include "machine/refusal.h"

/* Marks the counter as missing if it is plain that opening it would fail or mislead. */
void hl_counter_check(struct hl_counters *counters, size_t counter, const struct hl_target *target);

/* Marks it as missing because the kernel refused it. */
void hl_counter_refused(struct hl_counters *counters, size_t counter,
                        const struct hl_refusal *refusal);

/* Confines it to user space, which is all that the kernel allows. False when memory runs out. */
bool hl_counter_leave_out_kernel(struct hl_counters *counters, size_t counter);

/* Whether this refusal is about the process rather than the event. */
bool hl_refusal_is_denial(const struct hl_refusal *refusal);

/* Whether excluding user space or the kernel changes what the event counts. */
bool hl_event_heeds_privilege(const struct hl_event *event);
