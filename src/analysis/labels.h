/*
 * A label is a string that the session keeps exactly one copy of, so pointers compare as the texts
 * do. Each worker remembers the labels that it has made, and so builds each text only once.
 */
#pragma once

#include <pthread.h>

#include "base/buffer.h"
#include "base/names.h"

struct hl_labels {
    pthread_mutex_t lock;
    struct hl_names names;
};

/* For any thread. NULL when memory runs out. */
const char *hl_labels_add(struct hl_labels *labels, const char *text);

/* Appends the text for a subject and a number, which must always be the same. */
typedef void hl_describer(struct hl_buffer *out, const void *subject, uint64_t number);

struct hl_recent_label {
    hl_describer *describe;
    const void *subject;
    uint64_t number;
    const char *label;
};

enum { HL_RECENT_LABEL_BITS = 12 };

/* One thread's. When memory runs out, labels are empty and `failed` is set. */
struct hl_labeler {
    struct hl_labels *labels;
    struct hl_map made;
    struct hl_buffer text;
    bool failed;
    struct hl_recent_label recent[1 << HL_RECENT_LABEL_BITS];
};

/* `labeler` must be zeroed. */
void hl_labeler_init(struct hl_labeler *labeler, struct hl_labels *labels);
void hl_labeler_free(struct hl_labeler *labeler);

/* The slow half of hl_label. */
const char *hl_label_recall(struct hl_labeler *labeler, hl_describer *describe, const void *subject,
                            uint64_t number);

static inline const char *hl_label(struct hl_labeler *labeler, hl_describer *describe,
                                   const void *subject, uint64_t number)
{
    uint64_t word = ((uintptr_t)describe + (uintptr_t)subject) ^ number;
    struct hl_recent_label *recent = &labeler->recent[hl_hash_slot(word, HL_RECENT_LABEL_BITS)];
    if (HL_UNLIKELY(recent->describe != describe || recent->subject != subject ||
                    recent->number != number))
        *recent = (struct hl_recent_label){describe, subject, number,
                                           hl_label_recall(labeler, describe, subject, number)};
    return recent->label;
}

/* Its subject is the text itself. */
hl_describer hl_describe_text;

/* For a text that stays where it is, unchanged, as long as the labeler lives. */
static inline const char *hl_label_text(struct hl_labeler *labeler, const char *text)
{
    return hl_label(labeler, hl_describe_text, text, 0);
}
