/*
 * What old records still tell about later samples: threads, mappings, allocation sites and JIT
 * names. It grows as the program changes, so a window now and then starts a new one from /proc.
 */
#pragma once

#include "process/heap.h"
#include "record/existing.h"

/* Zeroed is empty. A lack of memory shows in `records`. */
struct hl_window_context {
    struct hl_packer records;
    struct hl_heap heap;   /* only its sites, each as it was stored last */
    struct hl_map threads; /* by ID */
    size_t first_size;
};

/* Whether the record is of no use once the samples of its time are gone. */
bool hl_is_passing_record(const struct hl_record *record);

/* Takes every record, in the order of the file. `now` is when it arrived. */
void hl_window_context_add(struct hl_window_context *context, const struct hl_record *record,
                           uint64_t now);

bool hl_window_context_is_bloated(const struct hl_window_context *context);

/* Makes `fresh` say as much as `old` about the tasks that still run, and nothing about others. */
void hl_window_context_renew(struct hl_window_context *fresh, const struct hl_window_context *old,
                             struct hl_survey survey, uint64_t now);

void hl_window_context_write(const struct hl_window_context *context, struct hl_packer *out);
void hl_window_context_free(struct hl_window_context *context);
