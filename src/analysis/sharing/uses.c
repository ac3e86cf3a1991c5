#include "analysis/sharing/uses.h"

#include "analysis/sharing/lock_names.h"

/* Fewer samples than either of these can fall on a line by chance. */
enum { LEAST_SAMPLES = 8, LEAST_SHARE = 1000 };
/* Fewer cannot show threads alternating. The share limits how many lines are looked at. */
enum { LEAST_FOR_WARNING = 3, LEAST_SHARE_FOR_WARNING = 1 << 16 };

#define WORDS_OF(type) (sizeof(type) / sizeof(uint64_t))
#define TALLY_OF(row) ((struct hl_tally){WORDS_OF(row) - 1, WORDS_OF(row)})

enum { KEY_WORDS = WORDS_OF(struct hl_use_key), SOURCE_BITS = 8, MOST_OWN_CODE_ROWS = 75000 };
_Static_assert(sizeof(struct hl_use_key) == 32, "the key has no padding");
_Static_assert(HL_CLASSES_OF_USES < 1 << 22, "its classes fit");
_Static_assert((int)HL_BATCH_SIZE <= (int)HL_MAP_BATCH, "a batch is inserted at once");

struct known_source {
    uint64_t source;
    uint32_t classes;
    uint64_t samples; /* not yet in the counts */
};

struct state {
    struct known_source sources[1 << SOURCE_BITS];
    struct hl_sharing_counts counts;
    struct hl_line_marks marks;
    struct hl_map uses, lock_callers;
    struct hl_tally levels, code;
};

static bool is_first_pass(const struct hl_line_uses *found)
{
    return !found->marks.statuses;
}

static void count_classes(struct hl_sharing_counts *counts, uint32_t classes, uint64_t samples)
{
    hl_class_counts_add(&counts->classes, classes, samples);
    counts->hitm += classes & HL_CLASSES_HITM ? samples : 0;
}

static uint32_t classify(struct state *state, const struct hl_access *access)
{
    if (HL_UNLIKELY(access->address == 0 || access->flags & HL_ACCESS_WATCHED)) {
        uint32_t classes = hl_classes_of(access->source, access->address != 0) |
                           (access->flags & HL_ACCESS_WATCHED ? HL_CLASS_BIT(WATCHED) : 0);
        count_classes(&state->counts, classes, 1);
        return classes;
    }
    struct known_source *known = &state->sources[hl_hash_slot(access->source, SOURCE_BITS)];
    if (HL_UNLIKELY(known->source != access->source)) {
        count_classes(&state->counts, known->classes, known->samples);
        *known = (struct known_source){access->source, hl_classes_of(access->source, true)};
    }
    known->samples++;
    return known->classes;
}

/* For a sample that is no known load or store. */
static void count_blind_sample(struct hl_sharing_counts *counts, const struct hl_session *session,
                               const struct hl_access *access)
{
    if (session->measures[access->event].kind != HL_MEASURE_TIME || access->address != 0)
        return;
    enum hl_timer_outcome outcome = (enum hl_timer_outcome)access->timer_outcome;
    if (outcome == HL_TIMER_UNKNOWN_CODE || outcome == HL_TIMER_NO_REGISTERS)
        counts->selected_undecoded++;
    else if (outcome != HL_TIMER_NO_ACCESS && outcome != HL_TIMER_IN_KERNEL)
        counts->selected_unknown++;
}

/* Counts a batch, and lists the accesses that say something about sharing. */
static size_t find_usable(const struct hl_line_uses *found, struct state *state,
                          const struct hl_batch *batch, struct hl_line_sample *samples)
{
    size_t count = 0;
    for (size_t at = 0; at < batch->count + batch->unmatched; at++) {
        const struct hl_access *access = &batch->accesses[at];
        uint32_t classes = classify(state, access);
        /* It can show contention, but not rule it out. */
        state->counts.selected_undecoded +=
            at < batch->count && access->timer_flags & HL_TIMER_UNLISTED_CODE;
        if (classes == 0) {
            if (at < batch->count)
                count_blind_sample(&state->counts, batch->resolver->session, access);
        } else if (hl_access_exact_address(access) == 0) {
            state->counts.selected_unusable += at < batch->count;
        } else if (!(access->flags & (HL_ACCESS_IN_TRACKER | HL_ACCESS_IN_FAULT))) {
            struct hl_memory_identity line = hl_access_memory(access);
            line.position &= ~(uint64_t)(found->line_size - 1);
            samples[count++] = (struct hl_line_sample){line, access, classes};
            state->counts.selected_usable += at < batch->count;
        }
    }
    state->counts.usable += count;
    return count;
}

static bool is_earlier(const struct hl_use *use, const struct hl_use *other)
{
    if (use->first_time != other->first_time)
        return use->first_time < other->first_time;
    if (use->moment != other->moment)
        return use->moment < other->moment;
    return use->access_ip != other->access_ip ? use->access_ip < other->access_ip
                                              : use->address < other->address;
}

static void add_up(struct hl_use *sum, const struct hl_use *use)
{
    if (HL_UNLIKELY(sum->samples == 0 || is_earlier(use, sum))) {
        sum->first_time = use->first_time;
        sum->address = use->address;
        sum->access_ip = use->access_ip;
        sum->pid = use->pid;
        sum->moment = use->moment;
        sum->mode = use->mode;
    }
    sum->samples += use->samples;
    sum->weight += use->weight;
    sum->last_time = HL_MAX(sum->last_time, use->last_time);
    sum->nodes |= use->nodes;
    sum->is_selected |= use->is_selected;
}

/* An entry of the map is a key and then its value, which together are a whole use. */
static bool add_uses(struct hl_map *sums, const struct hl_use *uses, size_t count)
{
    void *values[HL_MAP_BATCH];
    if (!hl_map_insert_many(sums, (const uint64_t *)uses, WORDS_OF(*uses), count, values))
        return false;
    for (size_t at = 0; at < count; at++)
        add_up((struct hl_use *)((uint64_t *)values[at] - KEY_WORDS), &uses[at]);
    return true;
}

static HL_ALWAYS_INLINE struct hl_use use_of(const struct hl_line_uses *found,
                                             const struct hl_batch *batch,
                                             const struct hl_line_sample *sample, bool is_suspect)
{
    const struct hl_session *session = batch->resolver->session;
    const struct hl_access *access = sample->access;
    bool is_inferred = session->measures[access->event].source->infers_access;
    bool in_detail = is_suspect || is_inferred;
    bool has_weight = !(sample->classes & HL_CLASS_BIT(WATCHED)) || found->has_only_watchpoints;
    int32_t node =
        in_detail ? hl_features_cpu(&session->recording->features, access->cpu).node : -1;
    uint64_t access_ip = access->flags & HL_ACCESS_NO_IP ? 0 : access->access_ip;
    return (struct hl_use){
        .key =
            {
                .memory = in_detail ? hl_access_memory(access) : sample->line,
                .ip = is_inferred ? access_ip : 0,
                .tid = access->tid,
                .classes = sample->classes & (in_detail ? HL_CLASSES_OF_USES : HL_CLASSES_WRITING),
                .whole_watchpoint = in_detail && access->flags & HL_ACCESS_WHOLE_WATCHPOINT,
                .less_certain = in_detail && access->flags & HL_ACCESS_LESS_CERTAIN,
                .size = in_detail ? access->size : 0,
            },
        .samples = 1,
        .weight = has_weight ? access->weight : 0,
        .first_time = access->time,
        .last_time = access->time,
        .nodes = node < 0 ? 0 : UINT64_C(1) << HL_MIN(node, 63),
        .address = access->address,
        .access_ip = access_ip,
        .pid = access->pid,
        .moment = access->moment,
        .mode = access->mode,
        .is_selected = access < batch->accesses + batch->count,
    };
}

struct hl_code_row hl_code_row_of(struct hl_resolver *resolver, const struct hl_space *space,
                                  const struct hl_use *use)
{
    const struct hl_mapping *mapping =
        use->access_ip ? hl_resolve_code_mapping(resolver, space, use->access_ip, use->moment)
                       : NULL;
    return (struct hl_code_row){
        (uint32_t)use->key.memory.owner + 1, mapping ? mapping->backing->index + 1 : 0,
        use->key.memory.position,
        mapping ? hl_mapping_position(mapping, use->access_ip) : use->access_ip, use->samples};
}

static const char *lock_caller_of(const struct hl_access *access)
{
    if (!hl_is_lock_function(access->code.name))
        return NULL;
    for (size_t at = access->own_frames; at < access->frame_count; at++) {
        const struct hl_frame *frame = &access->frames[at];
        if (!frame->is_library && !hl_is_lock_function(frame->place.name))
            return frame->place.symbol || frame->is_inlined ? frame->place.name : NULL;
    }
    return NULL;
}

static bool add_lock_caller(struct hl_map *callers, struct hl_lock_caller caller)
{
    uint64_t *samples = hl_map_insert(callers, &caller.line.owner, NULL);
    if (samples)
        *samples += caller.samples;
    return samples != NULL;
}

/* Pairs of data and code can be millions, and each worker would come to hold most of them. */
static bool hand_over_code(struct hl_line_uses *found, struct hl_tally *code)
{
    pthread_mutex_lock(&found->handing_over);
    bool done = hl_tally_merge(&found->code, code, 1);
    pthread_mutex_unlock(&found->handing_over);
    hl_tally_clear(code);
    return done;
}

/* Without a branch, since the statuses come at random. Returns how many it lists. */
static size_t list_with_status(const struct hl_line_sample *samples,
                               const enum hl_line_status *statuses, size_t count,
                               enum hl_line_status wanted, const struct hl_line_sample **listed)
{
    size_t found = 0;
    for (size_t at = 0; at < count; at++) {
        listed[found] = &samples[at];
        found += statuses[at] == wanted;
    }
    return found;
}

static bool describe_lines(struct hl_line_uses *found, struct state *state,
                           const struct hl_batch *batch, struct hl_line_sample *samples,
                           size_t count)
{
    enum hl_line_status statuses[HL_BATCH_SIZE];
    const struct hl_line_sample *listed[HL_BATCH_SIZE + 1];
    struct hl_level_row levels[HL_BATCH_SIZE];
    uint64_t code[HL_BATCH_SIZE][WORDS_OF(struct hl_code_row)];
    struct hl_use uses[HL_BATCH_SIZE];
    size_t level_count = 0, code_count = 0;
    hl_line_marks_test(&found->marks, samples, count, statuses);
    size_t suspects = list_with_status(samples, statuses, count, HL_LINE_SUSPECT, listed);
    size_t use_count = suspects + list_with_status(samples, statuses, count, HL_LINE_UNDERSAMPLED,
                                                   listed + suspects);
    for (size_t at = 0; at < suspects; at++)
        uses[at] = use_of(found, batch, listed[at], true);
    for (size_t at = suspects; at < use_count; at++)
        uses[at] = use_of(found, batch, listed[at], false);
    for (size_t at = 0; at < suspects; at++) {
        const struct hl_line_sample *sample = listed[at];
        struct hl_lock_caller caller = {sample->line, .word = 0, .samples = 1};
        if (found->collector.needs & HL_NEED_CALLERS &&
            (caller.function = lock_caller_of(sample->access)) &&
            !add_lock_caller(&state->lock_callers, caller))
            return false;
        uint32_t classes = sample->classes & ~HL_CLASSES_OF_USES;
        levels[level_count] = (struct hl_level_row){classes, sample->line, 1};
        level_count += classes != 0;
        if (!uses[at].key.ip) {
            struct hl_code_row row =
                hl_code_row_of(batch->resolver, sample->access->space, &uses[at]);
            memcpy(code[code_count++], &row, sizeof(row));
        }
    }
    return add_uses(&state->uses, uses, use_count) &&
           hl_tally_add(&state->levels, (const uint64_t *)levels, level_count) &&
           hl_tally_add(&state->code, code[0], code_count) &&
           (hl_tally_count(&state->code) < MOST_OWN_CODE_ROWS ||
            hand_over_code(found, &state->code));
}

static bool start(const struct hl_collector *collector, void *own)
{
    const struct hl_line_uses *found = (const struct hl_line_uses *)collector;
    const struct hl_recording *recording = collector->scan->session->recording;
    struct state *state = own;
    state->uses = found->storage;
    state->lock_callers = found->lock_callers;
    state->levels = found->levels;
    state->code = TALLY_OF(struct hl_code_row);
    return !is_first_pass(found) ||
           hl_line_marks_init(&state->marks, hl_recording_samples(recording));
}

static bool add(const struct hl_collector *collector, void *own, const struct hl_batch *batch)
{
    struct hl_line_uses *found = (struct hl_line_uses *)collector;
    struct state *state = own;
    struct hl_line_sample samples[HL_BATCH_SIZE];
    size_t count = find_usable(found, state, batch, samples);
    if (is_first_pass(found))
        return hl_line_marks_add(&state->marks, samples, count);
    if (!found->marks.is_sifting)
        return describe_lines(found, state, batch, samples, count);
    hl_line_marks_sift(&found->marks, samples, count);
    return true;
}

static void merge_counts(struct hl_sharing_counts *into, const struct state *state)
{
    for (size_t at = 0; at < HL_COUNT(state->sources); at++)
        count_classes(into, state->sources[at].classes, state->sources[at].samples);
    for (size_t at = 0; at < HL_CLASS_COUNT; at++)
        into->classes.samples[at] += state->counts.classes.samples[at];
    into->usable += state->counts.usable;
    into->selected_usable += state->counts.selected_usable;
    into->selected_unusable += state->counts.selected_unusable;
    into->selected_undecoded += state->counts.selected_undecoded;
    into->selected_unknown += state->counts.selected_unknown;
    into->hitm += state->counts.hitm;
}

static bool merge_uses(struct hl_map *into, struct hl_map *from)
{
    if (into->count < from->count) {
        struct hl_map larger = *from;
        *from = *into;
        *into = larger;
    }
    for (size_t at = 0; at < from->count; at += HL_MAP_BATCH) {
        if (!add_uses(into, (const struct hl_use *)hl_map_key_at(from, at),
                      HL_MIN(from->count - at, HL_MAP_BATCH)))
            return false;
    }
    hl_map_free(from);
    return true;
}

static bool merge(struct hl_collector *collector, void *own)
{
    struct hl_line_uses *found = (struct hl_line_uses *)collector;
    struct state *state = own;
    if (is_first_pass(found)) {
        merge_counts(&found->counts, state);
        return hl_line_marks_merge(&found->marks, &state->marks);
    }
    for (size_t at = 0; at < state->lock_callers.count; at++) {
        struct hl_lock_caller caller;
        memcpy(&caller, hl_map_key_at(&state->lock_callers, at), sizeof(caller));
        if (!add_lock_caller(&found->lock_callers, caller))
            return false;
    }
    return merge_uses(&found->storage, &state->uses) &&
           hl_tally_merge(&found->levels, &state->levels, collector->scan->workers) &&
           hl_tally_merge(&found->code, &state->code, collector->scan->workers);
}

static void free_state(void *own)
{
    struct state *state = own;
    hl_line_marks_free(&state->marks);
    hl_map_free(&state->uses);
    hl_map_free(&state->lock_callers);
    hl_tally_free(&state->levels);
    hl_tally_free(&state->code);
}

static bool has_only_watchpoints(const struct hl_scan *scan, uint64_t hits)
{
    for (size_t event = 0; event < scan->totals.event_count; event++) {
        const struct hl_measure *measure = &scan->session->measures[event];
        if ((measure->kind == HL_MEASURE_ACCESSES || measure->kind == HL_MEASURE_TIME) &&
            measure->watchpoint.size == 0 &&
            scan->totals.events[event].with_address + scan->totals.unmatched[event].with_address >
                0)
            return false;
    }
    return hits > 0;
}

static bool end_pass(struct hl_collector *collector)
{
    struct hl_line_uses *found = (struct hl_line_uses *)collector;
    collector->wants_pass = found->marks.is_sifting;
    found->marks.is_sifting = false;
    if (!is_first_pass(found) || found->counts.usable == 0)
        return true;
    found->least_samples = HL_MAX(LEAST_SAMPLES, found->counts.usable / LEAST_SHARE);
    found->least_for_warning =
        HL_MAX(LEAST_FOR_WARNING, found->counts.usable / LEAST_SHARE_FOR_WARNING);
    found->has_only_watchpoints =
        has_only_watchpoints(collector->scan, found->counts.classes.samples[HL_CLASS_WATCHED]);
    collector->wants_pass = true;
    /* Resolving the code is what finds the instruction of an inferred access. */
    const struct hl_session *session = collector->scan->session;
    for (size_t event = 0; event < hl_session_event_count(session); event++) {
        const struct hl_measure *measure = &session->measures[event];
        if (measure->source->infers_access)
            collector->needs |= HL_NEED_CODE | (measure->has_callers ? HL_NEED_CALLERS : 0);
    }
    return hl_line_marks_finish(&found->marks, found->least_for_warning, found->least_samples);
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

static bool finish(struct hl_collector *collector)
{
    struct hl_line_uses *found = (struct hl_line_uses *)collector;
    hl_line_marks_free(&found->marks);
    for (size_t at = 0; at < found->storage.count; at++) {
        if (!hl_array_push(&found->uses, (const struct hl_use *)hl_map_key_at(&found->storage, at)))
            return false;
    }
    hl_array_sort(&found->uses, compare_uses);
    return true;
}

static void free_uses(struct hl_collector *collector)
{
    struct hl_line_uses *found = (struct hl_line_uses *)collector;
    hl_array_free(&found->uses);
    hl_tally_free(&found->levels);
    hl_tally_free(&found->code);
    hl_line_marks_free(&found->marks);
    hl_map_free(&found->storage);
    hl_map_free(&found->lock_callers);
}

static const struct hl_collector_ops ops = {
    .size = sizeof(struct hl_line_uses),
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .merge = merge,
    .free_state = free_state,
    .end_pass = end_pass,
    .finish = finish,
    .free = free_uses,
};

struct hl_line_uses *hl_collect_line_uses(struct hl_scan *scan, uint32_t line_size)
{
    struct hl_line_uses *found = hl_scan_add(scan, &ops, HL_NEED_DATA_MAPPING);
    if (found) {
        found->line_size = line_size;
        found->handing_over = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        found->storage = hl_map_make(KEY_WORDS, sizeof(struct hl_use) - sizeof(struct hl_use_key));
        found->lock_callers = hl_map_make(WORDS_OF(struct hl_lock_caller) - 1, sizeof(uint64_t));
        found->levels = TALLY_OF(struct hl_level_row);
        found->code = TALLY_OF(struct hl_code_row);
    }
    return found;
}
