/*
 * Writes a recording as it is made. Whatever has been flushed can be read even if the writer never
 * finishes.
 *
 *     writer = hl_writer_open(path, &options, &features, &events, error);
 *     hl_sample_encode(hl_writer_records(writer), &events.items[0].layout, &sample);
 *     hl_writer_drain(writer, error);
 *     ...
 *     hl_writer_finish(writer, error);
 *     hl_writer_free(writer);
 */
#pragma once

#include "perfdata/encode.h"
#include "perfdata/writer_options.h"

/*
 * Creates `path`, private to its owner; "-" is standard output, in the pipe layout. `features` and
 * `events` must outlive the writer. A file gets the features as they are when it finishes.
 */
struct hl_writer *hl_writer_open(const char *path, const struct hl_writer_options *options,
                                 const struct hl_features *features,
                                 const struct hl_recorded_events *events, struct hl_error *error);

/* Where to append whole records. */
struct hl_packer *hl_writer_records(struct hl_writer *writer);

/* Draining writes only when enough has gathered. */
bool hl_writer_drain(struct hl_writer *writer, struct hl_error *error);
bool hl_writer_flush(struct hl_writer *writer, struct hl_error *error);

/* Promises that no later record is older than those before the previous round's end; drains. */
bool hl_writer_end_round(struct hl_writer *writer, struct hl_error *error);

/* Writes bytes that must not be compressed, such as an AUXTRACE record and its payload. */
bool hl_writer_add_plain(struct hl_writer *writer, const void *bytes, size_t size,
                         struct hl_error *error);

/* In the directory layout, sends what follows to a new file data.N. */
bool hl_writer_next_file(struct hl_writer *writer, struct hl_error *error);

bool hl_writer_finish(struct hl_writer *writer, struct hl_error *error);

/* How many bytes have reached the output. */
uint64_t hl_writer_size(const struct hl_writer *writer);

void hl_writer_free(struct hl_writer *writer);
