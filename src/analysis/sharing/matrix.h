/* Who shares with whom: the threads of the contended lines, and what each pair has at stake. */
#pragma once

#include "analysis/sharing/verdict.h"

enum { HL_MOST_MATRIX_THREADS = 64 };

struct hl_sharing_thread {
    uint32_t pid, tid;
    const char *name;
    double percent; /* of the whole recording, that it spent on contended lines */
};

struct hl_sharing_cell {
    uint64_t lines; /* that the two threads contend for */
    uint64_t weight;
    double percent; /* of the whole recording, that the row's thread spent on those */
};

/* Zeroed is empty. */
struct hl_sharing_matrix {
    HL_ARRAY(struct hl_sharing_thread) threads; /* the costliest first */
    size_t threads_left_out;
    struct hl_sharing_cell *cells;
};

/* False when memory runs out. Free it either way. */
bool hl_sharing_matrix_make(struct hl_sharing_matrix *matrix, struct hl_resolver *resolver,
                            const struct hl_line *lines, size_t line_count, uint64_t total_weight);
void hl_sharing_matrix_free(struct hl_sharing_matrix *matrix);

static inline struct hl_sharing_cell *hl_sharing_cell(const struct hl_sharing_matrix *matrix,
                                                      size_t row, size_t column)
{
    return &matrix->cells[row * matrix->threads.count + column];
}
