#include "record/timer/perf_map.h"

/* The recorder must soon be back at its buffers, so a long file takes several updates. */
enum { MOST_BYTES_AT_ONCE = 1 << 20 };

static void add_line(struct hl_boundaries *functions, const char *line)
{
    char *rest;
    struct hl_code_range range = {.start = strtoull(line, &rest, 16)};
    range.size = strtoull(rest, NULL, 16);
    if (functions->count == HL_MOST_JIT_FUNCTIONS) {
        functions->count /= 2;
        memcpy(functions->items, functions->items + functions->count,
               functions->count * sizeof(range));
    }
    if (range.size > 0)
        (void)hl_array_push(functions, range);
}

/* Returns how many bytes it used. A line without its end may still be being written. */
static size_t add_lines(struct hl_boundaries *functions, char *text, size_t size)
{
    char *line = text;
    for (char *end; (end = memchr(line, '\n', size - (size_t)(line - text))); line = end + 1) {
        *end = '\0';
        add_line(functions, line);
    }
    return (size_t)(line - text);
}

void hl_perf_map_update(struct hl_perf_map *map, uint32_t pid)
{
    struct hl_buffer *text = &map->text;
    size_t old_size = text->size, used = 0;
    if (map->file.pid == 0)
        hl_live_jit_map_open(&map->file, pid, 0);
    if (hl_live_jit_map_read(&map->file, MOST_BYTES_AT_ONCE, text)) {
        map->functions.count = 0;
        used = old_size;
    }
    /* Any number of processes may have maps, so none keeps its descriptors. */
    hl_live_jit_map_close(&map->file);
    if (text->size == old_size)
        return;
    used += add_lines(&map->functions, text->data + used, text->size - used);
    struct hl_buffer rest = {0};
    hl_buffer_add(&rest, text->data + used, HL_MIN(text->size - used, MOST_BYTES_AT_ONCE));
    hl_buffer_free(text);
    *text = rest;
}

const struct hl_code_range *hl_perf_map_find(const struct hl_perf_map *map, uint64_t address)
{
    for (size_t i = map->functions.count; i-- > 0;) {
        if (hl_range_holds(map->functions.items[i], address))
            return &map->functions.items[i];
    }
    return NULL;
}

void hl_perf_map_free(struct hl_perf_map *map)
{
    hl_array_free(&map->functions);
    hl_buffer_free(&map->text);
}
