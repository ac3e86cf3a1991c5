/* Where the user is: the views that were opened one from another, and the rows chosen on the way.
 */
#pragma once

#include "terminal/views.h"

enum { HL_MOST_STEPS = 12, HL_MOST_CHOICES = 3, HL_TYPED_SIZE = 256 };

enum hl_row_order { HL_BY_COST, HL_BY_SAMPLES, HL_BY_LATENCY, HL_BY_NAME, HL_ORDER_COUNT };

/* One key's value in a chosen row. */
struct hl_row_choice {
    const struct hl_key *key;
    struct hl_key_value value;
    char *condition; /* the same as text for --where, in ASCII */
};

struct hl_path_step {
    enum hl_view_name view;

    /* The row of the step before that led here, if any did. */
    struct hl_row_choice choices[HL_MOST_CHOICES];
    size_t choice_count;
    char *chosen_name;
    uint64_t session_number; /* in whose session the values hold; in others only the text does */
    bool has_namesakes;      /* the text alone would select other rows too */

    struct hl_view_results *results; /* NULL until it is scanned, and once that is out of date */
    enum hl_row_order order;
    char search[HL_TYPED_SIZE];
    size_t cursor, first_shown;
};

/* What every view is restricted to, as its option spells it. Empty for all. */
struct hl_scope {
    char event[4 * HL_TYPED_SIZE], thread[HL_TYPED_SIZE], time[HL_TYPED_SIZE];
};

struct hl_path {
    struct hl_path_step steps[HL_MOST_STEPS];
    size_t count;
    struct hl_scope scope;
    const struct hl_filter *given; /* on the command line, apart from the scope */
};

static inline struct hl_path_step *hl_path_last(struct hl_path *path)
{
    return &path->steps[path->count - 1];
}

/* `row` is of the last step's ranking, or NULL to look at the same samples in another way. */
bool hl_path_push(struct hl_path *path, enum hl_view_name view, const uint64_t *row,
                  uint64_t session_number, struct hl_error *error);
void hl_path_pop(struct hl_path *path);

void hl_path_drop_results(struct hl_path *path);
bool hl_path_has_choices(const struct hl_path *path);
bool hl_path_has_namesakes(const struct hl_path *path);

/* The last step's samples. Free the filter either way. */
bool hl_path_filter(const struct hl_path *path, uint64_t session_number, struct hl_filter *filter,
                    struct hl_error *error);
