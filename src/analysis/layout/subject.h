/* The types that are drawn, each with the samples that fall on it. */
#pragma once

#include "analysis/layout/uses.h"

struct hl_placed_use {
    const struct hl_record_use *use;
    uint64_t offset; /* in the subject */
    bool is_member;  /* the subject lies within the use's own type */
};

/* Objects start `first` bytes into a line, plus any multiple of `step`, which divides `line`. */
struct hl_starts {
    uint32_t first, step, line;
    bool is_measured;
};

struct hl_subject {
    const struct hl_type *type;
    uint64_t hash; /* of its name and members, so that the copies in several binaries are one */
    HL_ARRAY(struct hl_placed_use) uses;
    uint64_t samples, weight; /* of the chosen event */
    uint64_t own_weight;      /* without that of records in its large arrays */
    struct hl_starts starts;
};

struct hl_subjects HL_ARRAY_OF(struct hl_subject);

/* The event with the most samples on records. Page faults are the last choice. */
size_t hl_layout_event(const struct hl_record_uses *uses);

/*
 * The sampled types, the costliest first; or those of one name, sampled or not, with the samples
 * on them as members of others. False when memory runs out.
 */
bool hl_subjects_find(const struct hl_record_uses *uses, size_t event, const char *name,
                      struct hl_subjects *subjects);

void hl_subjects_free(struct hl_subjects *subjects);

/* Steps in to the base, member or element of the wanted type that holds a place, if one does. */
bool hl_place_within(struct hl_record_place place, const struct hl_type *wanted, uint64_t *offset);
