#include "record/rings.h"

#include <errno.h>
#include <unistd.h>

#include "machine/policy.h"

enum {
    USUAL_RING_BYTES = 2 << 20,
    ALL_RINGS_BYTES = 64 << 20,
    LEAST_USUAL_RING_BYTES = 512 << 10,
    FACTOR_FOR_STACK_COPIES = 4,
};

#define REMEDY \
    "raise `ulimit -l` or kernel.perf_event_mlock_kb, or end this user's other recordings"

static size_t usual_bytes(size_t count, const struct hl_sampling_request *request)
{
    size_t bytes = USUAL_RING_BYTES;
    while (bytes > LEAST_USUAL_RING_BYTES && bytes * count > ALL_RINGS_BYTES)
        bytes /= 2;
    return hl_sampling_unwinds(request) ? FACTOR_FOR_STACK_COPIES * bytes : bytes;
}

static bool map_all(struct hl_rings *rings, struct hl_machine *machine, size_t pages)
{
    bool mapped = true;
    for (size_t at = 0; mapped && at < rings->count; at++)
        mapped = rings->items[at].descriptor < 0 || hl_ring_map(&rings->items[at], machine, pages);
    int error_number = errno;
    for (size_t at = 0; !mapped && at < rings->count; at++)
        hl_ring_unmap(&rings->items[at], machine);
    errno = error_number;
    return mapped;
}

/* All of a user's processes share one allowance, so only trying tells what is left of it. */
bool hl_rings_map(struct hl_rings *rings, const struct hl_sampling_request *request,
                  struct hl_warnings *notices, struct hl_error *error)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t pages = request->ring_pages ? (size_t)request->ring_pages
                                       : usual_bytes(rings->count, request) / page_size;
    size_t expected = request->ring_pages ? pages : LEAST_USUAL_RING_BYTES / page_size;
    for (size_t at = 0; !request->ring_pages && at < rings->count; at++) {
        /* Half of the allowance goes to the AUX area. */
        if (rings->items[at].has_aux)
            expected = LEAST_USUAL_RING_BYTES / page_size / 2;
    }
    while (!map_all(rings, request->machine, pages)) {
        int cause = errno;
        if (cause == EPERM && request->may_raise_limits && hl_raise_locked_memory_limit())
            continue;
        errno = cause;
        if (cause == EPERM && pages <= 1)
            return hl_fail_errno(error,
                                 "no locked memory is left for the sample buffers (" REMEDY ")");
        if ((cause != EPERM && cause != ENOMEM) || pages <= 1)
            return hl_fail_errno(error, "cannot map the sample buffers");
        pages /= 2;
    }
    if (pages < expected)
        hl_warn(notices, "the buffers have %zu pages, all that locked memory allows; " REMEDY,
                pages);
    return true;
}

size_t hl_rings_capacity(const struct hl_rings *rings)
{
    size_t size = 0;
    for (size_t at = 0; at < rings->count; at++)
        size = HL_MAX(size, rings->items[at].mapping_size);
    return size - (size_t)sysconf(_SC_PAGESIZE);
}
