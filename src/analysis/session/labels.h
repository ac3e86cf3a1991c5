/*
 * A label is a string that the session keeps exactly one copy of, so pointers compare as the texts
 * do. Each worker remembers the labels that it has made, and so builds each text only once.
 */
#pragma once

#include "analysis/session/intern.h"
#include "base/buffer.h"
#include "base/names.h"

struct hl_labels {
    pthread_mutex_t lock;
    struct hl_names names;
};

void hl_labels_init(struct hl_labels *labels);
void hl_labels_free(struct hl_labels *labels);

/* For any thread. NULL when memory runs out. */
const char *hl_labels_add(struct hl_labels *labels, const char *text);

/* Appends the text for a subject and a number, which must always be the same. */
typedef void hl_describer(struct hl_buffer *out, const void *subject, uint64_t number);

/* One thread's. When memory runs out, labels are empty and `failed` is set. */
struct hl_labeler {
    struct hl_labels *labels;
    bool failed;
    struct hl_memo made;
};

/* `labeler` must be zeroed. */
void hl_labeler_init(struct hl_labeler *labeler, struct hl_labels *labels);
void hl_labeler_free(struct hl_labeler *labeler);

/* The label with the buffer's text. Frees the buffer. */
const char *hl_label_take(struct hl_labeler *labeler, struct hl_buffer *text);

/* The slow half of hl_label. */
const char *hl_label_make(struct hl_labeler *labeler, hl_describer *describe, const void *subject,
                          uint64_t number);

static inline struct hl_intern_key hl_label_key(hl_describer *describe, const void *subject,
                                                uint64_t number)
{
    return (struct hl_intern_key){{(uintptr_t)describe, (uintptr_t)subject, number}};
}

static inline const char *hl_label(struct hl_labeler *labeler, hl_describer *describe,
                                   const void *subject, uint64_t number)
{
    const char *label = hl_memo_find(&labeler->made, hl_label_key(describe, subject, number));
    return HL_LIKELY(label) ? label : hl_label_make(labeler, describe, subject, number);
}

/* Its subject is the text itself. */
hl_describer hl_describe_text;

/* For a text that stays where it is, unchanged, as long as the labeler lives. */
static inline const char *hl_label_text(struct hl_labeler *labeler, const char *text)
{
    return hl_label(labeler, hl_describe_text, text, 0);
}

/* Labels and interned values are kept in tables as words. */
static inline const void *hl_pointer_in(uint64_t word)
{
    return (const void *)(uintptr_t)word; // NOLINT(performance-no-int-to-ptr)
}
