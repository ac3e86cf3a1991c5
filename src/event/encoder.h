/*
 * Turns event strings, in perf's syntax or libpfm4's, into attributes for one CPU. An encoder reads
 * the description of each PMU when it first needs it, so it serves one thread at a time.
 */
#pragma once

#include "base/error.h"
#include "event/event.h"

#define HL_EVENT_TEXT_LIMIT (1 << 20) /* bytes in one call */

struct hl_catalog;
struct hl_catalog_event;
struct hl_encoder;
struct hl_machine;
struct hl_model;

/*
 * The machine's PMUs supply formats, aliases and types; the catalog supplies event names, and
 * formats for the PMUs that are absent. `model` is copied, or NULL for the machine's own CPU.
 * `machine` is NULL to use the catalog alone. The catalog and the machine must outlive the encoder.
 */
struct hl_encoder *hl_encoder_open(const struct hl_catalog *catalog, const struct hl_model *model,
                                   struct hl_machine *machine, struct hl_error *error);
void hl_encoder_close(struct hl_encoder *encoder);

const struct hl_model *hl_encoder_model(const struct hl_encoder *encoder);

/* Whether the model is another CPU than the host's, whose PMUs then say nothing about it. */
bool hl_encoder_is_foreign(const struct hl_encoder *encoder);

/*
 * Appends the events of `text`: one event, or a list with groups, such as "{a,b}:u,c". As in perf,
 * a group that spans PMUs becomes one group for each. On failure the list is as it was, and the
 * error's position is an offset into `text`. An unknown name is HL_ERROR_NOT_FOUND.
 *
 * An event whose PMU is absent encodes all the same: see `pmu_present`.
 */
bool hl_encode(struct hl_encoder *encoder, const char *text, struct hl_event_list *list,
               struct hl_error *error);

/*
 * The same, but a name without a PMU is looked for on `pmu` before any other: for the metrics of
 * one core type of a hybrid CPU. `pmu` may be NULL.
 */
bool hl_encode_on(struct hl_encoder *encoder, const char *pmu, const char *text,
                  struct hl_event_list *list, struct hl_error *error);

/* Appends the expansions of one entry of the encoder's model, even if its name finds another. */
bool hl_encode_entry(struct hl_encoder *encoder, const struct hl_catalog_event *entry,
                     struct hl_event_list *list, struct hl_error *error);
