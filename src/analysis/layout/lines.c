#include "analysis/layout/lines.h"

static void sort_extents(struct hl_extent *extents, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        struct hl_extent moved = extents[next];
        size_t at = next;
        for (; at > 0 && extents[at - 1].first > moved.first; at--)
            extents[at] = extents[at - 1];
        extents[at] = moved;
    }
}

double hl_lines_touched(struct hl_extent *extents, size_t count, struct hl_starts starts,
                        uint64_t next)
{
    sort_extents(extents, count);
    int shift = __builtin_ctz(starts.line);
    uint64_t lines = 0;
    for (uint32_t start = starts.first; count > 0 && start < starts.line; start += starts.step) {
        uint64_t uncounted = 0;
        for (size_t at = 0; at < count; at++) {
            uint64_t first = HL_MAX((start + extents[at].first) >> shift, uncounted);
            uncounted = HL_MAX(((start + extents[at].last) >> shift) + 1, uncounted);
            lines += uncounted - first;
        }
        lines -= next != 0 && (start + next + extents[0].first) >> shift < uncounted;
    }
    return (double)lines * starts.step / starts.line;
}

double hl_same_line_share(uint64_t one, uint64_t other, struct hl_starts starts)
{
    struct hl_extent both[] = {{one, one}, {other, other}};
    return 2 - hl_lines_touched(both, HL_COUNT(both), starts, 0);
}

uint64_t hl_next_line(uint64_t offset, struct hl_starts starts)
{
    return offset + starts.line - (starts.first + offset) % starts.step;
}

struct hl_starts hl_starts_resized(struct hl_starts starts, uint64_t size)
{
    uint64_t both = size | starts.step;
    starts.step = (uint32_t)(both & -both);
    starts.first %= starts.step;
    return starts;
}
