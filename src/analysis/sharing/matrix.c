#include "analysis/sharing/matrix.h"

#include "analysis/sharing/naming.h"

struct contenders HL_ARRAY_OF(struct hl_contender);

static int compare_weights(const void *left, const void *right)
{
    const struct hl_contender *one = left, *other = right;
    return one->weight != other->weight ? HL_COMPARE(other->weight, one->weight)
                                        : HL_COMPARE(one->use->key.tid, other->use->key.tid);
}

/* One for each thread, the costliest first. */
static bool sum_by_thread(const struct hl_line *lines, size_t line_count, struct contenders *sums)
{
    struct hl_map numbers = hl_map_make(1, sizeof(uint64_t));
    bool done = true;
    for (const struct hl_line *line = lines; done && line < lines + line_count; line++) {
        for (size_t at = 0; done && at < line->contenders.count; at++) {
            const struct hl_contender *contender = &line->contenders.items[at];
            if (!contender->rivals)
                continue;
            bool is_new;
            const void *entry =
                hl_map_insert(&numbers, &(uint64_t){contender->use->key.tid}, &is_new);
            done = entry && (!is_new || hl_array_push(sums, (struct hl_contender){contender->use}));
            if (done)
                sums->items[hl_map_index_of(&numbers, entry)].weight += contender->weight;
        }
    }
    hl_map_free(&numbers);
    hl_array_sort(sums, compare_weights);
    return done;
}

static void add_line(struct hl_sharing_matrix *matrix, const struct hl_line *line)
{
    const struct hl_contender *contenders = line->contenders.items;
    size_t places[HL_MOST_LINE_THREADS] = {0}, absent = matrix->threads.count;
    for (size_t at = 0; at < line->contenders.count; at++) {
        while (places[at] < absent &&
               matrix->threads.items[places[at]].tid != contenders[at].use->key.tid)
            places[at]++;
    }
    for (size_t at = 0; at < line->contenders.count; at++) {
        for (uint64_t left = contenders[at].rivals; left && places[at] != absent;
             left &= left - 1) {
            size_t column = places[__builtin_ctzll(left)];
            if (column == absent)
                continue;
            hl_sharing_cell(matrix, places[at], column)->lines++;
            hl_sharing_cell(matrix, places[at], column)->weight += contenders[at].weight;
        }
    }
}

bool hl_sharing_matrix_make(struct hl_sharing_matrix *matrix, struct hl_resolver *resolver,
                            const struct hl_line *lines, size_t line_count, uint64_t total_weight)
{
    if (line_count == 0)
        return true;
    struct contenders sums = {0};
    bool done = sum_by_thread(lines, line_count, &sums);
    size_t count = HL_MIN(sums.count, HL_MOST_MATRIX_THREADS);
    matrix->threads_left_out = sums.count - count;
    for (size_t at = 0; done && at < count; at++) {
        const struct hl_use *use = sums.items[at].use;
        struct hl_sharing_thread thread = {use->pid, use->key.tid,
                                           hl_use_thread(resolver, use).comm,
                                           hl_percent(sums.items[at].weight, total_weight)};
        done = hl_array_push(&matrix->threads, thread);
    }
    hl_array_free(&sums);
    if (!done || !(matrix->cells = calloc(count * count + 1, sizeof(*matrix->cells))))
        return false;
    for (size_t at = 0; at < line_count; at++)
        add_line(matrix, &lines[at]);
    for (size_t at = 0; at < count * count; at++)
        matrix->cells[at].percent = hl_percent(matrix->cells[at].weight, total_weight);
    return true;
}

void hl_sharing_matrix_free(struct hl_sharing_matrix *matrix)
{
    hl_array_free(&matrix->threads);
    free(matrix->cells);
}
