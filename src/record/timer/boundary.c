#include "record/timer/boundary.h"

struct window {
    const struct hl_architecture *architecture;
    const uint8_t *bytes;
    size_t size;
};

/* The offset of the next instruction, or 0 for bytes that are none or that run past the end. */
static size_t step(const struct window *window, size_t offset)
{
    struct hl_outline outline;
    return window->architecture->outline(window->bytes + offset, window->size - offset, 0, &outline)
               ? offset + outline.length
               : 0;
}

static bool leads_to_end(const struct window *window, size_t offset)
{
    while (offset < window->size) {
        if (!(offset = step(window, offset)))
            return false;
    }
    return true;
}

static size_t common_boundary(const struct window *window, size_t first)
{
    uint8_t visits[HL_BOUNDARY_REACH] = {0};
    unsigned decoders = 0;
    for (size_t start = first; start < first + HL_LONGEST_INSTRUCTION; start++) {
        if (!leads_to_end(window, start))
            continue;
        decoders++;
        for (size_t offset = start; offset < window->size; offset = step(window, offset))
            visits[offset]++;
    }
    size_t offset = first;
    while (offset < window->size && (decoders == 0 || visits[offset] < decoders))
        offset++;
    return offset;
}

size_t hl_find_boundary(const struct hl_architecture *architecture, const uint8_t *bytes,
                        size_t size, bool is_first)
{
    const struct window window = {architecture, bytes, size};
    if (is_first && leads_to_end(&window, 0))
        return 0;
    /* A function's header, or its constants, may lie within reach. */
    size_t found = size;
    for (size_t reach = size; found == size && reach > HL_LONGEST_INSTRUCTION; reach /= 2)
        found = common_boundary(&window, size - reach);
    return found;
}
