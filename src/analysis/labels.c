#include "analysis/labels.h"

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
    labeler->made = hl_map_make(3, sizeof(const char *));
}

void hl_labeler_free(struct hl_labeler *labeler)
{
    hl_map_free(&labeler->made);
    hl_buffer_free(&labeler->text);
}

const char *hl_label_recall(struct hl_labeler *labeler, hl_describer *describe, const void *subject,
                            uint64_t number)
{
    const uint64_t key[] = {(uintptr_t)describe, (uintptr_t)subject, number};
    const char **label = hl_map_insert(&labeler->made, key, NULL);
    if (label && !*label) {
        labeler->text.size = 0;
        describe(&labeler->text, subject, number);
        if (!labeler->text.failed)
            *label = hl_labels_add(labeler->labels, hl_buffer_string(&labeler->text));
    }
    if (label && *label)
        return *label;
    labeler->failed = true;
    return "";
}

void hl_describe_text(struct hl_buffer *out, const void *subject, uint64_t number)
{
    (void)number;
    hl_buffer_add_text(out, subject);
}
