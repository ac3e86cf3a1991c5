#include "record/timer/perf_map.h"

#include <unistd.h>

#include "base/file.h"

/* The recorder must soon be back at its buffers, so a long file takes several updates. */
enum { MOST_BYTES_AT_ONCE = 1 << 20 };

static void read_tail(int descriptor, uint64_t end, char tail[HL_PERF_MAP_TAIL])
{
    size_t size = (size_t)HL_MIN(end, HL_PERF_MAP_TAIL);
    memset(tail, 0, HL_PERF_MAP_TAIL);
    if (pread(descriptor, tail, size, (off_t)(end - size)) != (ssize_t)size)
        memset(tail, 0, HL_PERF_MAP_TAIL);
}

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

bool hl_perf_map_update(struct hl_perf_map *map, const char *path)
{
    struct hl_error ignored;
    int descriptor = hl_open_regular(path, NULL, &ignored);
    if (descriptor < 0)
        return false;
    char tail[HL_PERF_MAP_TAIL];
    read_tail(descriptor, map->offset, tail);
    if (memcmp(tail, map->tail, sizeof(tail)) != 0)
        map->offset = map->functions.count = 0;

    char *text = malloc(MOST_BYTES_AT_ONCE);
    ssize_t size = text ? pread(descriptor, text, MOST_BYTES_AT_ONCE, (off_t)map->offset) : 0;
    size_t used = size > 0 ? add_lines(&map->functions, text, (size_t)size) : 0;
    map->offset += used;
    read_tail(descriptor, map->offset, map->tail);
    free(text);
    close(descriptor);
    return used > 0;
}

const struct hl_code_range *hl_perf_map_find(const struct hl_perf_map *map, uint64_t address)
{
    for (size_t i = map->functions.count; i-- > 0;) {
        if (hl_range_holds(map->functions.items[i], address))
            return &map->functions.items[i];
    }
    return NULL;
}
