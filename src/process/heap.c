#include "process/heap.h"

#define NO_PLACE SIZE_MAX

/* All the objects that ever began at one address of one process. They never overlap in time. */
struct hl_heap_place {
    uint32_t pid;
    uint64_t start;
    uint64_t furthest_end;
    size_t first_object;
    size_t object_count;
    size_t reaches_further; /* the nearest earlier place of the process that does, or NO_PLACE */
};

bool hl_heap_add_object(struct hl_heap *heap, const struct hl_heap_object *object,
                        struct hl_error *error)
{
    struct hl_heap_index *index =
        &heap->layers[hl_heap_layer_of(heap->sites.items[object->site].kind)];
    return hl_array_push(&index->objects, *object) || hl_fail_memory(error);
}

static int compare_objects(const void *left_item, const void *right_item)
{
    const struct hl_heap_object *left = left_item;
    const struct hl_heap_object *right = right_item;
    if (left->pid != right->pid)
        return HL_COMPARE(left->pid, right->pid);
    if (left->start != right->start)
        return HL_COMPARE(left->start, right->start);
    if (left->first_time != right->first_time)
        return HL_COMPARE(left->first_time, right->first_time);
    return HL_COMPARE(left->site, right->site);
}

static size_t previous_in_process(const struct hl_heap_index *index, size_t place)
{
    const struct hl_heap_place *places = index->places.items;
    return place > 0 && places[place - 1].pid == places[place].pid ? place - 1 : NO_PLACE;
}

static bool add_place(struct hl_heap_index *index, size_t *next_object)
{
    const struct hl_heap_object *objects = index->objects.items;
    struct hl_heap_place place = {objects[*next_object].pid, objects[*next_object].start,
                                  .first_object = *next_object};
    for (; *next_object < index->objects.count; ++*next_object, place.object_count++) {
        const struct hl_heap_object *object = &objects[*next_object];
        if (object->pid != place.pid || object->start != place.start)
            break;
        place.furthest_end = HL_MAX(place.furthest_end, object->start + object->size);
    }
    if (!hl_array_push(&index->places, place))
        return false;

    struct hl_heap_place *places = index->places.items;
    size_t earlier = previous_in_process(index, index->places.count - 1);
    while (earlier != NO_PLACE && places[earlier].furthest_end <= place.furthest_end)
        earlier = places[earlier].reaches_further;
    places[index->places.count - 1].reaches_further = earlier;
    return true;
}

static bool seal_index(struct hl_heap_index *index)
{
    hl_array_sort(&index->objects, compare_objects);
    for (size_t next_object = 0; next_object < index->objects.count;) {
        if (!add_place(index, &next_object))
            return false;
    }
    return true;
}

bool hl_heap_seal(struct hl_heap *heap, struct hl_error *error)
{
    for (size_t layer = 0; layer < HL_HEAP_LAYER_COUNT; layer++) {
        if (!seal_index(&heap->layers[layer]))
            return hl_fail_memory(error);
    }
    return true;
}

static size_t last_place_up_to(const struct hl_heap_index *index, uint32_t pid, uint64_t address)
{
    const struct hl_heap_place *places = index->places.items;
    size_t low = hl_partition_point(i, index->places.count,
                                    places[i].pid < pid ||
                                        (places[i].pid == pid && places[i].start <= address));
    return low > 0 && places[low - 1].pid == pid ? low - 1 : NO_PLACE;
}

static const struct hl_heap_object *object_at(const struct hl_heap_index *index,
                                              const struct hl_heap_place *place, uint64_t time)
{
    const struct hl_heap_object *objects = index->objects.items + place->first_object;
    size_t low = hl_partition_point(i, place->object_count, objects[i].first_time <= time);
    return low > 0 && time <= objects[low - 1].last_time ? &objects[low - 1] : NULL;
}

static const struct hl_heap_object *search(const struct hl_heap_index *index, uint32_t pid,
                                           uint64_t address, uint64_t time)
{
    for (size_t at = last_place_up_to(index, pid, address); at != NO_PLACE;) {
        const struct hl_heap_place *place = &index->places.items[at];
        if (place->furthest_end <= address) {
            at = place->reaches_further;
            continue;
        }
        const struct hl_heap_object *object = object_at(index, place, time);
        if (object && address - object->start < object->size)
            return object;
        at = previous_in_process(index, at);
    }
    return NULL;
}

const struct hl_heap_object *hl_heap_find(const struct hl_heap *heap, uint32_t pid,
                                          uint64_t address, uint64_t time)
{
    const struct hl_heap_object *object = NULL;
    for (size_t layer = 0; !object && layer < HL_HEAP_LAYER_COUNT; layer++)
        object = search(&heap->layers[layer], pid, address, time);
    return object;
}

const struct hl_heap_object *hl_heap_object_at(const struct hl_heap *heap, size_t number)
{
    for (size_t layer = 0; layer < HL_HEAP_LAYER_COUNT; layer++) {
        const struct hl_heap_index *index = &heap->layers[layer];
        if (number < index->objects.count)
            return &index->objects.items[number];
        number -= index->objects.count;
    }
    return NULL;
}

void hl_heap_free(struct hl_heap *heap)
{
    hl_array_free(&heap->sites);
    for (size_t layer = 0; layer < HL_HEAP_LAYER_COUNT; layer++) {
        hl_array_free(&heap->layers[layer].objects);
        hl_array_free(&heap->layers[layer].places);
    }
    hl_map_free(&heap->site_numbers);
}
