/* The named ranges of this process. They never overlap, and each keeps its marker mapped. */
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "api/boundary.h"
#include "machine/memory_marker.h"

enum { MOST_RANGES = 1 << 14 }; /* a quarter of the mappings that a process may have by default */

struct range {
    uint64_t start, end;
    void *marker;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *ranges;
static size_t range_count;

static int compare_ranges(const void *left_range, const void *right_range)
{
    const struct range *left = left_range, *right = right_range;
    return left->end <= right->start ? -1 : left->start >= right->end;
}

static struct range *find_overlap(uint64_t start, uint64_t end)
{
    struct range **found = tfind(&(struct range){start, end}, &ranges, compare_ranges);
    return found ? *found : NULL;
}

static struct range *new_range(uint64_t start, uint64_t end, const char *name)
{
    size_t size = strlen(name) + 1;
    struct range *range = malloc(sizeof(*range) + size);
    if (!range)
        return NULL;
    *range = (struct range){start, end, hl_memory_marker_map(start, end - start, name)};
    memcpy(range->name, name, size);
    if (range->marker)
        return range;
    free(range);
    return NULL;
}

static void free_range(struct range *range)
{
    hl_memory_marker_unmap(range->marker);
    free(range);
}

/* Takes the range, which may be NULL, even on failure. */
static bool keep(struct range *range)
{
    if (range && tsearch(range, &ranges, compare_ranges)) {
        range_count++;
        return true;
    }
    if (range)
        free_range(range);
    return false;
}

static bool clear(uint64_t start, uint64_t end)
{
    bool done = true;
    for (struct range *old; (old = find_overlap(start, end));) {
        tdelete(old, &ranges, compare_ranges);
        range_count--;
        done &= old->start >= start || keep(new_range(old->start, start, old->name));
        done &= old->end <= end || keep(new_range(end, old->end, old->name));
        free_range(old);
    }
    return done;
}

/* Whether naming it would leave too many. What replaces or clears a whole range never does. */
static bool is_too_many(uint64_t start, uint64_t end, bool is_named)
{
    const struct range *old = find_overlap(start, end);
    int remnants = old ? (old->start < start) + (old->end > end) : 0;
    return range_count - (old != NULL) + (size_t)(remnants + is_named) > MOST_RANGES;
}

static bool set_name(uint64_t start, uint64_t end, const char *name, struct hl_error *cause)
{
    if (strnlen(name, HL_LONGEST_MEMORY_NAME + 1) > HL_LONGEST_MEMORY_NAME)
        return hl_fail(cause, HL_ERROR_LIMIT, "the name is longer than the limit of %d bytes",
                       HL_LONGEST_MEMORY_NAME);
    if (strchr(name, '\n')) /* /proc/PID/maps would spell it differently */
        return hl_fail(cause, HL_ERROR_USAGE, "the name has a line break");
    if (end < start)
        return hl_fail(cause, HL_ERROR_USAGE, "the range goes past the end of memory");
    if (end == start || (!*name && !find_overlap(start, end)))
        return true;
    if (is_too_many(start, end, *name))
        return hl_fail(cause, HL_ERROR_LIMIT,
                       "at most %d ranges have names at once; clear those that are freed",
                       MOST_RANGES);
    struct range *range = new_range(start, end, name);
    bool done = range && clear(start, end);
    if (range && *name)
        done &= keep(range);
    else if (range)
        free_range(range);
    return done || hl_fail_errno(cause, "cannot name the memory");
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void hold_lock_across_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

int hwlens_name_memory(const volatile void *start, size_t size, const char *name,
                       struct hwlens_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct hl_error cause;
    int callers_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state); /* not with the lock held */
    pthread_once(&once, hold_lock_across_forks);
    take_lock();
    bool done = set_name((uintptr_t)start, (uintptr_t)start + size, name ? name : "", &cause);
    release_lock();
    pthread_setcancelstate(cancel_state, NULL);
    errno = callers_errno;
    return done ? HWLENS_OK : hl_api_fail(error, &cause);
}
