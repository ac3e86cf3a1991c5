#include "analysis/layout/uses.h"

#include "analysis/data/instruction.h"
#include "analysis/keys/data.h"
#include "symbols/fields.h"
#include "symbols/typing/parts.h"

/* In a larger array all elements are one place, or there could be a place for each sample. */
enum { LARGEST_ITEMISED_ARRAY = 256, USE_KEY_WORDS = 6, START_KEY_WORDS = 3, USUAL_LINE = 64 };

struct sums {
    struct hl_map uses, starts;
};

static struct sums no_sums(void)
{
    return (struct sums){hl_map_make(USE_KEY_WORDS, sizeof(struct hl_record_use)),
                         hl_map_make(START_KEY_WORDS, sizeof(struct hl_record_start))};
}

static void add_sums(struct hl_record_use *into, const struct hl_record_use *from)
{
    into->data = from->times.first < into->times.first ? from->data : into->data;
    into->samples += from->samples;
    into->weight += from->weight;
    into->in_arrays += from->in_arrays;
    into->times = hl_times_join(into->times, from->times);
    into->least_hash = HL_MIN(into->least_hash, from->least_hash);
}

static bool add_start(struct hl_map *starts, struct hl_record_start start)
{
    const uint64_t key[] = {(uintptr_t)start.place.type, start.place.offset, start.start};
    struct hl_record_start *sum = hl_map_insert(starts, key, NULL);
    if (sum) {
        start.samples += sum->samples;
        *sum = start;
    }
    return sum != NULL;
}

static bool add_use(struct hl_map *uses, struct hl_resolver *resolver,
                    const struct hl_access *access, struct hl_record_use *use)
{
    const uint64_t key[USE_KEY_WORDS] = {
        (uintptr_t)use->place.type,
        use->place.offset,
        (uintptr_t)use->instruction,
        (uintptr_t)access->identity.object,
        (uint64_t)use->event << 32 | use->tid,
        (uint64_t)(use->op << 16 | use->width.size << 8 | use->is_indexed << 2 |
                   use->is_container << 1 | use->is_fault),
    };
    bool is_new;
    struct hl_record_use *sum = hl_map_insert(uses, key, &is_new);
    if (!sum)
        return false;
    if (is_new || use->times.first < sum->times.first)
        use->data = hl_key_identity(hl_data_key.value_of(resolver, access));
    if (is_new)
        *sum = *use;
    else
        add_sums(sum, use);
    return true;
}

static struct hl_record_use use_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_session *session = resolver->session;
    struct hl_record_use use = {
        .event = access->event,
        .tid = access->tid,
        .op = (uint8_t)hl_access_direction(access),
        .width.size = access->size,
        .is_fault = access->flags & HL_ACCESS_IN_FAULT ||
                    session->measures[access->event].kind == HL_MEASURE_PAGE_FAULTS,
        .samples = 1,
        .weight = access->weight,
        .times = {access->time, access->time},
    };
    const struct hl_access_type *instruction = hl_instruction_type(resolver, access);
    if (instruction && instruction->address != 0) {
        use.instruction = instruction;
        use.binary = hl_session_object(session, access->code.mapping->backing);
        use.op = instruction->op & (HL_OP_LOAD | HL_OP_STORE);
        use.width = instruction->width;
    }
    return use;
}

/* The large array that a place lies in, or NULL. `inside` becomes the offset in it. */
static const struct hl_type *large_array_at(struct hl_record_place place, uint64_t *inside)
{
    const struct hl_type *type = place.type;
    *inside = place.offset;
    while (type->size > LARGEST_ITEMISED_ARRAY || *inside >= type->size) {
        if (type->kind == HL_TYPE_ARRAY)
            return type;
        if (!hl_type_step_in(&type, inside))
            break;
    }
    return NULL;
}

static bool add_access(struct sums *sums, struct hl_resolver *resolver, uint32_t line_size,
                       const struct hl_access *access, struct hl_record_place place)
{
    const struct hl_data_identity *identity = &access->identity;
    struct hl_record_use use = use_of(resolver, access);
    bool is_element =
        place.type != identity->type || hl_block_is_array_of(&access->block, place.type);
    for (;;) {
        uint64_t inside;
        const struct hl_type *array = large_array_at(place, &inside);
        const struct hl_type *element = array ? hl_type_innermost(array) : NULL;
        bool lacks_index = identity->is_indexed && hl_type_has_array_at(place.type, place.offset);
        bool knows_start = hl_access_exact_address(access) != 0 && !lacks_index;
        uint64_t start = access->address - place.offset;

        use.place = (struct hl_record_place){place.type, place.offset - (array ? inside : 0)};
        use.is_indexed = array || lacks_index;
        use.is_container = element && hl_type_has_fields(element);
        use.in_arrays = is_element;
        use.least_hash = knows_start ? hl_hash_mix(access->pid, start) : UINT64_MAX;
        if (!add_use(&sums->uses, resolver, access, &use) ||
            (knows_start &&
             !add_start(&sums->starts, (struct hl_record_start){use.place, start & (line_size - 1),
                                                                1, use.is_container})))
            return false;
        if (!use.is_container)
            return true;
        place = (struct hl_record_place){element, inside % element->size};
        is_element = true;
    }
}

static bool start(const struct hl_collector *collector, void *state)
{
    (void)collector;
    *(struct sums *)state = no_sums();
    return true;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    uint32_t line_size = ((const struct hl_record_uses *)collector)->line_size;
    for (size_t at = 0; at < batch->count; at++) {
        const struct hl_data_identity *identity = &batch->accesses[at].identity;
        if (!identity->type || identity->offset == HL_NO_OFFSET)
            continue;
        struct hl_record_place place = {hl_type_innermost(identity->type), identity->offset};
        if (!hl_type_has_fields(place.type))
            continue;
        if (place.type != identity->type)
            place.offset %= place.type->size;
        if (!add_access(state, batch->resolver, line_size, &batch->accesses[at], place))
            return false;
    }
    return true;
}

static bool merge(struct hl_collector *collector, void *state)
{
    struct hl_record_uses *all = (struct hl_record_uses *)collector;
    const struct sums *sums = state;
    for (size_t at = 0; at < sums->uses.count; at++) {
        const struct hl_record_use *use = hl_map_value_at(&sums->uses, at);
        bool is_new;
        struct hl_record_use *sum =
            hl_map_insert(&all->uses, hl_map_key_at(&sums->uses, at), &is_new);
        if (!sum)
            return false;
        if (is_new)
            *sum = *use;
        else
            add_sums(sum, use);
    }
    for (size_t at = 0; at < sums->starts.count; at++) {
        if (!add_start(&all->starts, *(struct hl_record_start *)hl_map_value_at(&sums->starts, at)))
            return false;
    }
    return true;
}

static void free_state(void *state)
{
    struct sums *sums = state;
    hl_map_free(&sums->uses);
    hl_map_free(&sums->starts);
}

static void free_uses(struct hl_collector *collector)
{
    struct hl_record_uses *all = (struct hl_record_uses *)collector;
    hl_map_free(&all->uses);
    hl_map_free(&all->starts);
}

const struct hl_record_uses *hl_collect_record_uses(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_record_uses),
        .state_size = sizeof(struct sums),
        .start = start,
        .add = add,
        .merge = merge,
        .free_state = free_state,
        .free = free_uses,
    };
    for (size_t at = 0; scan && at < scan->collectors.count; at++) {
        if (scan->collectors.items[at]->ops == &ops)
            return (const struct hl_record_uses *)scan->collectors.items[at];
    }
    struct hl_record_uses *all = hl_scan_add(scan, &ops, HL_NEED_IDENTITY);
    if (!all)
        return NULL;
    struct sums empty = no_sums();
    uint32_t line = scan->session->line_size;
    bool is_plausible = __builtin_popcount(line) == 1 && line <= HL_LARGEST_LAYOUT_LINE;
    *all = (struct hl_record_uses){all->collector, empty.uses, empty.starts,
                                   is_plausible ? line : USUAL_LINE};
    return all;
}
