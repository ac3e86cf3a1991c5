#include "analysis/footprint/inputs.h"

#include "analysis/data/object.h"
#include "analysis/footprint/caches.h"
#include "code/motion.h"
#include "symbols/code.h"

/* Reading a loop takes up to a millisecond. The other instructions go by their addresses alone. */
enum { MOST_LOOPS_READ = 256 };

/* Each takes a search of the list of caches. Rarer CPUs are taken to share one. */
enum { MOST_CPUS_LOOKED_UP = 1024 };

/* The value of a map's entry, for what is numbered by its first appearance and ranked. */
struct use {
    uint32_t samples, number;
};

static bool count_use(struct hl_map *map, const uint64_t *key, uint32_t *number)
{
    struct use *use = hl_map_insert(map, key, NULL);
    if (!use)
        return false;
    use->samples++;
    *number = use->number = (uint32_t)hl_map_index_of(map, use);
    return true;
}

static int compare_uses(const void *left, const void *right)
{
    const struct use *one = left, *other = right;
    return one->samples != other->samples ? HL_COMPARE(other->samples, one->samples)
                                          : HL_COMPARE(one->number, other->number);
}

/* The most used first. NULL when memory runs out. */
static const struct use *rank(const struct hl_map *map, struct hl_arena *arena)
{
    struct use *uses = hl_arena_alloc(arena, map->count, sizeof(*uses));
    for (size_t at = 0; uses && at < map->count; at++)
        uses[at] = *(struct use *)hl_map_value_at(map, at);
    if (uses)
        hl_sort(uses, map->count, sizeof(*uses), compare_uses);
    return uses;
}

static bool read_motions(struct hl_estimate_inputs *inputs, const struct hl_session *session,
                         const struct hl_map *instructions)
{
    struct hl_motion *motions =
        hl_arena_alloc(&inputs->arena, instructions->count, sizeof(*motions));
    const struct use *ranked = rank(instructions, &inputs->arena);
    inputs->input.motions = motions;
    for (size_t at = 0; motions && ranked && at < HL_MIN(instructions->count, MOST_LOOPS_READ);
         at++) {
        const uint64_t *key = hl_map_key_at(instructions, ranked[at].number);
        struct hl_object *binary =
            key[0] ? hl_session_object(session, hl_pointer_in(key[0])) : NULL;
        uint64_t address;
        if (binary && hl_object_address(binary, key[1], &address))
            motions[ranked[at].number] =
                hl_motion_of(hl_object_function_at(binary, address), address);
    }
    return motions && ranked;
}

/* Until this has run, a sample's `last_cache` is the number of its CPU in `cpus`. */
static bool find_caches(struct hl_estimate_inputs *inputs, const struct hl_session *session,
                        const struct hl_map *cpus)
{
    const struct hl_features *features = &session->recording->features;
    struct hl_estimate_input *input = &inputs->input;
    const struct use *ranked = rank(cpus, &inputs->arena);
    uint32_t *numbers = hl_arena_alloc(&inputs->arena, cpus->count, sizeof(*numbers));
    if (!ranked || !numbers)
        return false;
    input->caches = hl_cache_sizes_of(session, (uint32_t)*hl_map_key_at(cpus, ranked->number));
    for (size_t at = 0; at < HL_MIN(cpus->count, MOST_CPUS_LOOKED_UP); at++)
        numbers[ranked[at].number] = hl_cache_number(
            features, input->caches.count, (uint32_t)*hl_map_key_at(cpus, ranked[at].number));
    for (size_t at = 0; at < input->count; at++)
        input->samples[at].last_cache = numbers[input->samples[at].last_cache];
    return true;
}

/* Of one process. Each block may reach into one more line than its size needs. */
static uint64_t most_bytes_of(const struct hl_kept_access *access, uint64_t line)
{
    const struct hl_data_object *object = access->data->object;
    const struct hl_data_sample *sample = &access->sample;
    if (object->kind == HL_DATA_VARIABLE && !object->is_thread_local && sample->block_size > 0)
        return (sample->block_start % line + sample->block_size + line - 1) / line * line;
    if (object->kind == HL_DATA_ALLOCATION && object->site->bytes > 0)
        return object->site->bytes + object->site->count * line;
    return 0;
}

static bool find_sizes(struct hl_estimate_inputs *inputs, const struct hl_kept_access *accesses,
                       uint64_t line)
{
    struct hl_estimate_input *input = &inputs->input;
    uint64_t *sizes = hl_arena_alloc(&inputs->arena, inputs->rows.count, sizeof(*sizes));
    struct hl_map copies = hl_map_make(2, 0);
    bool done = sizes != NULL, is_new;
    for (size_t at = 0; done && at < input->count; at++) {
        /* Each process has its own copy of a variable, while a site counts for all. */
        const struct hl_data_sample *sample = &input->samples[at];
        bool is_variable = accesses[at].data->object->kind == HL_DATA_VARIABLE;
        const uint64_t key[] = {sample->row, is_variable ? sample->block_start : 0};
        done = hl_map_insert(&copies, key, &is_new) != NULL;
        if (done && is_new)
            sizes[sample->row] += most_bytes_of(&accesses[at], line);
    }
    hl_map_free(&copies);
    input->most_bytes = sizes;
    input->row_count = inputs->rows.count;
    return done;
}

bool hl_estimate_inputs_make(struct hl_estimate_inputs *inputs, const struct hl_session *session,
                             const struct hl_kept_access *accesses, size_t count)
{
    *inputs = (struct hl_estimate_inputs){.rows = hl_map_make(1, sizeof(struct use))};
    struct hl_map instructions = hl_map_make(2, sizeof(struct use));
    struct hl_map cpus = hl_map_make(1, sizeof(struct use));
    struct hl_data_sample *samples = hl_arena_alloc(&inputs->arena, count, sizeof(*samples));
    inputs->input = (struct hl_estimate_input){samples, count};
    bool done = samples != NULL;
    for (size_t at = 0; done && at < count; at++) {
        const struct hl_kept_access *access = &accesses[at];
        const uint64_t code[] = {(uintptr_t)access->binary, access->code_position};
        samples[at] = access->sample;
        done = count_use(&inputs->rows, &(uint64_t){(uintptr_t)access->data}, &samples[at].row) &&
               count_use(&instructions, code, &samples[at].instruction) &&
               count_use(&cpus, &(uint64_t){access->sample.cpu}, &samples[at].last_cache);
    }
    done = done && read_motions(inputs, session, &instructions) &&
           find_caches(inputs, session, &cpus) && find_sizes(inputs, accesses, session->line_size);
    hl_map_free(&instructions);
    hl_map_free(&cpus);
    return done;
}

void hl_estimate_inputs_free(struct hl_estimate_inputs *inputs)
{
    hl_map_free(&inputs->rows);
    hl_arena_free(&inputs->arena);
}
