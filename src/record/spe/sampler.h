/*
 * Keeps Arm SPE's samples coming. The driver hands packets over only when its event stops or its
 * buffer is partly full, which for a thread that keeps its CPU can take any time; and it disables
 * the event when the buffer is full. Each pass over the rings is:
 *
 *     hl_spe_sampler_flush
 *     hl_ring_look for every ring
 *     hl_ring_take, then hl_spe_sampler_decode, for every ring
 */
#pragma once

#include "record/streams.h"

struct hl_spe_sampler;

/*
 * For open streams, which must outlive it. `*sampler` stays NULL if none is of SPE. With
 * `is_urgent`, samples are fetched as often as is cheap, and otherwise ten times a second.
 */
bool hl_spe_sampler_open(struct hl_spe_sampler **sampler, struct hl_streams *streams,
                         struct hl_choice *choice, bool is_urgent, struct hl_error *error);

void hl_spe_sampler_flush(struct hl_spe_sampler *sampler);

/* See hl_spe_area_decode. */
void hl_spe_sampler_decode(struct hl_spe_sampler *sampler, size_t ring, struct hl_buffer *records,
                           size_t start);

/* No sample from before this time is still to come. */
uint64_t hl_spe_sampler_complete_until(const struct hl_spe_sampler *sampler);

/* Whether a round of the file may end now, by the promise of hl_writer_end_round. If so, it must.
 */
bool hl_spe_sampler_ends_round(struct hl_spe_sampler *sampler);

void hl_spe_sampler_warn(const struct hl_spe_sampler *sampler, bool records_were_lost,
                         struct hl_warnings *notices);

void hl_spe_sampler_free(struct hl_spe_sampler *sampler);
