#include "analysis/session/labels.h"

void hl_labels_init(struct hl_labels *labels)
{
    *labels = (struct hl_labels){0};
    pthread_mutex_init(&labels->lock, NULL);
}

void hl_labels_free(struct hl_labels *labels)
{
    hl_names_free(&labels->names);
    pthread_mutex_destroy(&labels->lock);
}

const char *hl_labels_add(struct hl_labels *labels, const char *text)
{
    pthread_mutex_lock(&labels->lock);
    uint32_t number = hl_names_add(&labels->names, text, strlen(text));
    const char *label = number == HL_NO_NAME ? NULL : hl_names_text(&labels->names, number);
    pthread_mutex_unlock(&labels->lock);
    return label;
}

void hl_labeler_init(struct hl_labeler *labeler, struct hl_labels *labels)
{
    labeler->labels = labels;
    hl_memo_init(&labeler->made);
}

void hl_labeler_free(struct hl_labeler *labeler)
{
    hl_memo_free(&labeler->made);
}

const char *hl_label_take(struct hl_labeler *labeler, struct hl_buffer *text)
{
    const char *label =
        text->failed ? NULL : hl_labels_add(labeler->labels, hl_buffer_string(text));
    hl_buffer_free(text);
    labeler->failed |= !label;
    return label ? label : "";
}

const char *hl_label_make(struct hl_labeler *labeler, hl_describer *describe, const void *subject,
                          uint64_t number)
{
    struct hl_buffer text = {0};
    describe(&text, subject, number);
    const char *label = hl_label_take(labeler, &text);
    labeler->failed |=
        !hl_memo_store(&labeler->made, hl_label_key(describe, subject, number), label);
    return label;
}

void hl_describe_text(struct hl_buffer *out, const void *subject, uint64_t number)
{
    (void)number;
    hl_buffer_add_text(out, subject);
}
