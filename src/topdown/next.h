/* The command that follows a bottleneck: count the level below it, or sample what it points to. */
#pragma once

#include "catalog/model.h"
#include "topdown/bottleneck.h"

/* Words that repeat the measurement. Any list may be empty. */
struct hl_repetition {
    struct hl_string_list for_stat;
    struct hl_string_list for_record;
    struct hl_string_list for_both; /* the target, which ends with the command */
};

/* The bottleneck must have a node. New words live in `arena`. False when memory runs out. */
bool hl_next_command(const struct hl_bottleneck *bottleneck, const struct hl_model *model,
                     const struct hl_metric_context *context,
                     const struct hl_repetition *repetition, struct hl_arena *arena,
                     struct hl_string_list *words);

void hl_repetition_free(struct hl_repetition *repetition);
