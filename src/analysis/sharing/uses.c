#include "analysis/sharing/uses.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/data/datum.h"
#include "base/pages.h"

/* Fewer samples than either of these can fall on a line by chance. */
enum { LEAST_SAMPLES = 8, LEAST_SHARE = 1000 };
/* Fewer can show no turn taken. Such faint lines are looked at only while that costs little. */
enum { LEAST_FAINT_SAMPLES = 3, MOST_SAMPLES_FOR_FAINT = 200000 };
enum { FEWEST_MARKS = 1 << 12, MOST_MARKS = 1 << 24, MARKS_PER_SAMPLE = 2 };

/* A mark: the first thread seen, what happened, and a count that stops at its top. */
enum {
    THREAD_MASK = (1 << 22) - 1,
    MANY_THREADS = 1 << 22,
    WRITTEN = 1 << 23,
    SNOOPED = 1 << 24,
    COUNT_SHIFT = 25,
    MOST_COUNTED = 127,
};

enum { KEY_WORDS = sizeof(struct hl_use_key) / sizeof(uint64_t), KNOWN_SOURCES = 256 };
_Static_assert(sizeof(struct hl_use_key) == 32 && HL_CLASS_COUNT <= 23, "the key has no padding");

struct worker {
    struct hl_class_counts totals;
    uint64_t usable, unusable, hitm;
    struct hl_map uses;
    struct {
        uint64_t source;
        uint32_t classes;
    } known[KNOWN_SOURCES];
};

struct search {
    const struct hl_session *session;
    uint32_t line_size;
    _Atomic uint32_t *marks;
    size_t mark_count;
    uint32_t least_count;
    struct worker *workers;
};

static uint32_t classes_of(struct worker *worker, const struct hl_access *access)
{
    if (access->address == 0)
        return hl_classes_of(access->source, false);
    size_t slot = hl_hash_mix(0, access->source) % KNOWN_SOURCES;
    if (worker->known[slot].source != access->source) {
        worker->known[slot].source = access->source;
        worker->known[slot].classes = hl_classes_of(access->source, true);
    }
    return worker->known[slot].classes;
}

/* NULL for an access that says nothing about sharing. */
static _Atomic uint32_t *mark_of(const struct search *search, const struct hl_access *access,
                                 uint32_t classes)
{
    if (classes == 0 || hl_access_exact_address(access) == 0 ||
        hl_access_is_trackers(search->session, access))
        return NULL;
    struct hl_memory_identity memory = hl_access_memory(access);
    uint64_t hash = hl_hash_mix(hl_hash_mix(0, memory.owner),
                                memory.position & ~(uint64_t)(search->line_size - 1));
    return &search->marks[hash & (search->mark_count - 1)];
}

static uint32_t with_access(uint32_t mark, uint32_t tid, uint32_t classes)
{
    uint32_t thread = tid % THREAD_MASK + 1;
    if ((mark & THREAD_MASK) == 0)
        mark |= thread;
    if ((mark & THREAD_MASK) != thread)
        mark |= MANY_THREADS;
    if (mark >> COUNT_SHIFT < MOST_COUNTED)
        mark += 1U << COUNT_SHIFT;
    return mark | (classes & HL_CLASSES_WRITING ? WRITTEN : 0) |
           (classes & (HL_CLASSES_HITM | HL_CLASSES_PEER) ? SNOOPED : 0);
}

static bool mark_lines(void *context, const struct hl_worker *who, const struct hl_access *accesses,
                       size_t count, struct hl_error *error)
{
    (void)error;
    const struct search *search = context;
    struct worker *worker = &search->workers[who->number];
    _Atomic uint32_t *marks[HL_BATCH_SIZE];
    uint32_t classes[HL_BATCH_SIZE];
    for (size_t at = 0; at < count; at++) {
        classes[at] = classes_of(worker, &accesses[at]);
        hl_class_counts_add(&worker->totals, classes[at], 1);
        marks[at] = mark_of(search, &accesses[at], classes[at]);
        worker->hitm += (classes[at] & HL_CLASSES_HITM) != 0;
        worker->unusable += classes[at] != 0 && hl_access_exact_address(&accesses[at]) == 0;
        __builtin_prefetch(marks[at], 1);
    }
    for (size_t at = 0; at < count; at++) {
        if (!marks[at])
            continue;
        worker->usable++;
        uint32_t mark = atomic_load_explicit(marks[at], memory_order_relaxed), next;
        while ((next = with_access(mark, accesses[at].tid, classes[at])) != mark &&
               !atomic_compare_exchange_weak(marks[at], &mark, next))
            continue;
    }
    return true;
}

static bool is_suspect(const struct search *search, uint32_t mark)
{
    return (mark & MANY_THREADS) &&
           ((mark & SNOOPED) || ((mark & WRITTEN) && mark >> COUNT_SHIFT >= search->least_count));
}

/* An entry of the map is a key and then its value, which together are a whole use. */
static bool add_use(struct hl_map *uses, const struct hl_use *use)
{
    bool is_new;
    uint64_t key[KEY_WORDS];
    memcpy(key, &use->key, sizeof(key));
    uint64_t *value = hl_map_insert(uses, key, &is_new);
    if (!value)
        return false;
    struct hl_use *sum = (struct hl_use *)(value - KEY_WORDS), before = *sum;
    if (is_new || use->first_time < sum->first_time ||
        (use->first_time == sum->first_time && use->moment < sum->moment))
        *sum = *use;
    sum->samples = before.samples + use->samples;
    sum->weight = before.weight + use->weight;
    sum->last_time = HL_MAX(before.last_time, use->last_time);
    sum->nodes = before.nodes | use->nodes;
    return true;
}

static bool describe_lines(void *context, const struct hl_worker *who,
                           const struct hl_access *accesses, size_t count, struct hl_error *error)
{
    const struct search *search = context;
    struct worker *worker = &search->workers[who->number];
    _Atomic uint32_t *marks[HL_BATCH_SIZE];
    for (size_t at = 0; at < count; at++) {
        marks[at] = mark_of(search, &accesses[at], classes_of(worker, &accesses[at]));
        __builtin_prefetch(marks[at]);
    }
    for (size_t at = 0; at < count; at++) {
        const struct hl_access *access = &accesses[at];
        if (!marks[at] ||
            !is_suspect(search, atomic_load_explicit(marks[at], memory_order_relaxed)))
            continue;
        int32_t node = hl_features_cpu(&search->session->recording->features, access->cpu).node;
        struct hl_use use = {
            .key = {hl_access_memory(access), access->flags & HL_ACCESS_NO_IP ? 0 : access->ip,
                    access->tid, classes_of(worker, access),
                    (access->flags & HL_ACCESS_LESS_CERTAIN) != 0, access->size},
            .samples = 1,
            .weight = access->weight,
            .first_time = access->time,
            .last_time = access->time,
            .nodes = node < 0 ? 0 : UINT64_C(1) << HL_MIN(node, 63),
            .address = access->address,
            .pid = access->pid,
            .moment = access->moment,
            .mode = access->mode,
        };
        if (!add_use(&worker->uses, &use))
            return hl_fail_memory(error);
    }
    return true;
}

static int compare_uses(const void *left, const void *right)
{
    const struct hl_use_key *one = &(*(const struct hl_use *const *)left)->key,
                            *other = &(*(const struct hl_use *const *)right)->key;
    if (one->memory.owner != other->memory.owner)
        return HL_COMPARE(one->memory.owner, other->memory.owner);
    if (one->memory.position != other->memory.position)
        return HL_COMPARE(one->memory.position, other->memory.position);
    return memcmp(one, other, sizeof(*one)); // NOLINT(bugprone-suspicious-memory-comparison)
}

static bool merge(struct search *search, struct hl_line_uses *found)
{
    found->storage = search->workers[0].uses;
    search->workers[0].uses = (struct hl_map){0};
    for (unsigned number = 1; number < search->session->workers; number++) {
        struct hl_map *uses = &search->workers[number].uses;
        for (size_t at = 0; at < uses->count; at++) {
            if (!add_use(&found->storage, (const struct hl_use *)hl_map_key_at(uses, at)))
                return false;
        }
        hl_map_free(uses);
    }
    for (size_t at = 0; at < found->storage.count; at++) {
        if (!hl_array_push(&found->uses, (const struct hl_use *)hl_map_key_at(&found->storage, at)))
            return false;
    }
    hl_array_sort(&found->uses, compare_uses);
    return true;
}

static bool scan_twice(struct search *search, struct hl_line_uses *found,
                       const struct hl_filter *filter, struct hl_error *error)
{
    const struct hl_session *session = search->session;
    if (!hl_scan(session, filter, &(struct hl_visitor){HL_NEED_DATA_MAPPING, search, mark_lines},
                 &found->scan, error))
        return false;
    for (unsigned number = 0; number < session->workers; number++) {
        struct worker *worker = &search->workers[number];
        found->usable += worker->usable;
        found->hitm += worker->hitm;
        found->unusable += worker->unusable;
        for (size_t class = 0; class < HL_CLASS_COUNT; class ++)
            found->totals.samples[class] += worker->totals.samples[class];
        worker->uses = hl_map_make(KEY_WORDS, sizeof(struct hl_use) - sizeof(struct hl_use_key));
    }
    found->least_samples = HL_MAX(LEAST_SAMPLES, found->usable / LEAST_SHARE);
    search->least_count = found->usable <= MOST_SAMPLES_FOR_FAINT
                              ? LEAST_FAINT_SAMPLES
                              : (uint32_t)HL_MIN(found->least_samples, MOST_COUNTED);
    return hl_scan(session, filter,
                   &(struct hl_visitor){HL_NEED_DATA_MAPPING, search, describe_lines}, NULL, error);
}

bool hl_find_line_uses(struct hl_line_uses *found, const struct hl_session *session,
                       const struct hl_filter *filter, uint32_t line_size, struct hl_error *error)
{
    struct search search = {session, line_size, .mark_count = FEWEST_MARKS};
    while (search.mark_count < MOST_MARKS &&
           search.mark_count <
               MARKS_PER_SAMPLE * session->recording->totals.records[HL_RECORD_SAMPLE])
        search.mark_count *= 2;
    search.marks = hl_allocate_table(search.mark_count, sizeof(*search.marks));
    search.workers = calloc(session->workers, sizeof(*search.workers));
    *found = (struct hl_line_uses){0};
    bool done = search.marks && search.workers ? scan_twice(&search, found, filter, error)
                                               : hl_fail_memory(error);
    free((void *)search.marks);
    done = done && (merge(&search, found) || hl_fail_memory(error));
    for (unsigned number = 0; search.workers && number < session->workers; number++)
        hl_map_free(&search.workers[number].uses);
    free(search.workers);
    return done;
}

void hl_line_uses_free(struct hl_line_uses *found)
{
    hl_array_free(&found->uses);
    hl_map_free(&found->storage);
    hl_scan_totals_free(&found->scan);
}
