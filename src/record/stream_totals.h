/* What only reading the events tells, once the sampling has stopped. */
#pragma once

#include "record/streams.h"

/* The samples that did not fit in a ring, where the kernel counts them (6.0 and later). */
uint64_t hl_streams_lost(struct hl_streams *streams);

/* Adds a notice for each event that had to take turns on a hardware counter. */
void hl_streams_note_multiplexing(struct hl_streams *streams, struct hl_choice *choice);
