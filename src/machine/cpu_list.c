#include "machine/cpu_list.h"

bool hl_parse_range(struct hl_span text, uint64_t *first, uint64_t *last)
{
    struct hl_span from, to;
    hl_span_cut(hl_span_trim(text), '-', &from, &to);
    return hl_parse_unsigned(from, 10, first) && hl_parse_unsigned(to.text ? to : from, 10, last) &&
           *first <= *last;
}

static bool mark_cpus(uint64_t *marks, struct hl_span text, struct hl_error *error)
{
    for (struct hl_span range; hl_span_split(&text, ',', &range);) {
        uint64_t first;
        uint64_t last;
        if (!hl_parse_range(range, &first, &last))
            return hl_fail(error, HL_ERROR_INPUT,
                           "'%.*s' is not a CPU or a range of CPUs; write a list as 0,2,4-7",
                           HL_SPAN_ARGUMENTS(range));
        if (last >= HL_MOST_CPUS)
            return hl_fail(error, HL_ERROR_LIMIT, "'%.*s' goes beyond CPU %d",
                           HL_SPAN_ARGUMENTS(range), HL_MOST_CPUS - 1);
        for (uint64_t cpu = first; cpu <= last; cpu++)
            marks[cpu / 64] |= UINT64_C(1) << (cpu % 64);
    }
    return true;
}

bool hl_cpu_list_parse(struct hl_cpu_list *list, struct hl_span text, struct hl_error *error)
{
    uint64_t marks[HL_MOST_CPUS / 64] = {0};
    list->count = 0;
    text = hl_span_trim(text);
    if (text.length > 0 && !mark_cpus(marks, text, error))
        return false;
    for (int word = 0; word < (int)HL_COUNT(marks); word++) {
        for (uint64_t bits = marks[word]; bits; bits &= bits - 1) {
            if (!hl_array_push(list, word * 64 + __builtin_ctzll(bits)))
                return hl_fail_memory(error);
        }
    }
    return true;
}

void hl_cpu_list_format(struct hl_buffer *out, const struct hl_cpu_list *list)
{
    for (size_t first = 0; first < list->count;) {
        size_t last = first;
        while (last + 1 < list->count && list->items[last + 1] == list->items[last] + 1)
            last++;
        hl_buffer_format(out, "%s%d", first > 0 ? "," : "", list->items[first]);
        if (last > first)
            hl_buffer_format(out, "-%d", list->items[last]);
        first = last + 1;
    }
}

bool hl_cpu_list_has(const struct hl_cpu_list *list, int cpu)
{
    size_t at = hl_partition_point(i, list->count, list->items[i] < cpu);
    return at < list->count && list->items[at] == cpu;
}
