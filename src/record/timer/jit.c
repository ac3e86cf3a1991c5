#include "record/timer/jit.h"

#include "record/timer/boundary.h"
#include "record/timer/perf_map.h"
#include "record/timer/thread_base.h"

enum {
    CHECKED_BYTES = 64,          /* on each side of a sample */
    UNLISTED_BYTES_AFTER = 1024, /* where jumps back to a sample are looked for */
    BYTES_PER_SITE = 2048,
    MOST_BYTES = 64 << 20,
    NANOSECONDS_BETWEEN_UPDATES = 10000000,
};

#define UNREADABLE "code that is made at run time cannot be read from its process"

struct process {
    struct hl_perf_map map;
    uint64_t next_update;
};

/* A copy of one function. */
struct snapshot {
    struct hl_code code;
    struct hl_code_range range;
    uint8_t *bytes;
    struct hl_function function;
};

struct known_site {
    struct snapshot *snapshot;
    struct hl_timer_site *site;
    bool is_unlisted;
};

struct hl_jit_code hl_jit_code_make(void)
{
    return (struct hl_jit_code){
        .processes = hl_map_make(1, sizeof(struct process)),
        .functions = hl_map_make(2, sizeof(struct snapshot *)),
        .sites = hl_map_make(2, sizeof(struct known_site)),
    };
}

static size_t read_snapshot(const void *source, uint64_t address, void *bytes, size_t size)
{
    const struct snapshot *snapshot = source;
    uint64_t offset = address - snapshot->range.start;
    if (offset >= snapshot->range.size)
        return 0;
    size = (size_t)HL_MIN(size, snapshot->range.size - offset);
    memcpy(bytes, snapshot->bytes + offset, size);
    return size;
}

/* A thread that has ended by now is taken to have run what it ran before. */
static bool is_current(const struct snapshot *snapshot, uint32_t tid, uint64_t ip)
{
    if (!snapshot || !hl_range_holds(snapshot->range, ip))
        return false;
    uint8_t live[2 * CHECKED_BYTES];
    uint64_t offset = ip - snapshot->range.start;
    offset -= HL_MIN(offset, CHECKED_BYTES);
    size_t size = (size_t)HL_MIN(sizeof(live), snapshot->range.size - offset);
    return !hl_read_thread_memory(tid, snapshot->range.start + offset, live, size) ||
           memcmp(live, snapshot->bytes + offset, size) == 0;
}

/* NULL where the perf map has none. */
static const struct hl_code_range *listed_function(struct hl_jit_code *jit,
                                                   const struct hl_sample *sample, uint64_t ip)
{
    struct process *process = hl_map_insert(&jit->processes, &(uint64_t){sample->pid}, NULL);
    if (process && sample->time >= process->next_update) {
        hl_perf_map_update(&process->map, sample->pid);
        process->next_update = sample->time + NANOSECONDS_BETWEEN_UPDATES;
    }
    return process ? hl_perf_map_find(&process->map, ip) : NULL;
}

/* The code around a sample stands in for its function. */
static bool find_surroundings(uint32_t tid, struct hl_code_range mapping, uint64_t ip,
                              struct hl_code_range *range, struct hl_error *error)
{
    uint8_t bytes[HL_BOUNDARY_REACH];
    size_t size = (size_t)HL_MIN(sizeof(bytes), ip - mapping.start);
    if (!hl_read_thread_memory(tid, ip - size, bytes, size))
        return hl_fail_errno(error, UNREADABLE);
    size_t start = hl_find_boundary(hl_host_architecture(), bytes, size, size < sizeof(bytes));
    uint64_t after = HL_MIN(UNLISTED_BYTES_AFTER, mapping.start + mapping.size - ip);
    *range = (struct hl_code_range){ip - size + start, size - start + after};
    return start < size || size == 0 ||
           hl_fail(error, HL_ERROR_NOT_FOUND,
                   "code that is made at run time has instructions that cannot be told apart until "
                   "/tmp/perf-PID.map lists it");
}

static bool take_snapshot(struct hl_jit_code *jit, uint32_t tid, struct hl_code_range range,
                          struct snapshot **result, struct hl_error *error)
{
    struct snapshot *snapshot = hl_arena_alloc(&jit->arena, 1, sizeof(*snapshot));
    uint8_t *bytes = hl_arena_alloc(&jit->arena, (size_t)range.size, 1);
    jit->bytes_used += 4 * (size_t)range.size + sizeof(*snapshot);
    if (!snapshot || !bytes)
        return hl_fail_memory(error);
    if (!hl_read_thread_memory(tid, range.start, bytes, (size_t)range.size))
        return hl_fail_errno(error, UNREADABLE);
    *snapshot = (struct snapshot){{hl_host_architecture(), read_snapshot, snapshot}, range, bytes};
    if (!hl_function_scan(&snapshot->function, &snapshot->code, range, &jit->arena, error))
        return false;
    *result = snapshot;
    return true;
}

static bool snapshot_function(struct hl_jit_code *jit, const struct hl_sample *sample, uint64_t ip,
                              struct hl_code_range range, struct snapshot **result,
                              struct hl_error *error)
{
    if (range.size > HL_LARGEST_FUNCTION)
        return hl_fail(error, HL_ERROR_LIMIT, "it has a function of more than 4 MiB");
    struct snapshot **snapshot =
        hl_map_insert(&jit->functions, (uint64_t[]){sample->pid, range.start}, NULL);
    if (!snapshot)
        return hl_fail_memory(error);
    if (!is_current(*snapshot, sample->tid, ip) &&
        !take_snapshot(jit, sample->tid, range, snapshot, error))
        return false;
    *result = *snapshot;
    return true;
}

static bool add_site(struct hl_jit_code *jit, const struct hl_sample *sample,
                     struct hl_code_range mapping, uint64_t ip, struct known_site *known,
                     struct hl_error *error)
{
    const struct hl_code_range *listed = listed_function(jit, sample, ip);
    struct hl_code_range range;
    *known = (struct known_site){.is_unlisted = !listed};
    if (listed ? !snapshot_function(jit, sample, ip, *listed, &known->snapshot, error)
               : !find_surroundings(sample->tid, mapping, ip, &range, error) ||
                     !take_snapshot(jit, sample->tid, range, &known->snapshot, error))
        return false;
    known->site = hl_site_new(&known->snapshot->function, ip, &jit->arena);
    return known->site || hl_fail_memory(error);
}

static void forget_code(struct hl_jit_code *jit)
{
    hl_map_free(&jit->functions);
    hl_map_free(&jit->sites);
    hl_arena_free(&jit->arena);
    jit->arena = (struct hl_arena){0};
    jit->bytes_used = 0;
}

struct hl_timer_site *hl_jit_site(struct hl_jit_code *jit, const struct hl_sample *sample,
                                  struct hl_code_range mapping, uint64_t ip, bool *is_unlisted,
                                  struct hl_error *error)
{
    if (jit->bytes_used > MOST_BYTES)
        forget_code(jit);
    const uint64_t key[] = {sample->pid, ip};
    struct known_site *known = hl_map_find(&jit->sites, key);
    if (known && is_current(known->snapshot, sample->tid, ip) &&
        !(known->is_unlisted && listed_function(jit, sample, ip))) {
        *is_unlisted = known->is_unlisted;
        return known->site;
    }

    struct known_site added;
    if (!add_site(jit, sample, mapping, ip, &added, error))
        return NULL;
    jit->bytes_used += BYTES_PER_SITE;
    if ((known = hl_map_insert(&jit->sites, key, NULL)))
        *known = added;
    *is_unlisted = added.is_unlisted;
    return added.site;
}

void hl_jit_code_free(struct hl_jit_code *jit)
{
    for (size_t i = 0; i < jit->processes.count; i++)
        hl_perf_map_free(&((struct process *)hl_map_value_at(&jit->processes, i))->map);
    hl_map_free(&jit->processes);
    forget_code(jit);
}
