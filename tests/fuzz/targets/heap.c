/* The payload of a heap record, and lookups in what it describes. */
#include "fuzz/target.h"

#include <stdlib.h>

#include "process/heap_records.h"

static void look_up(const struct hl_heap *heap, const struct hl_heap_object *wanted)
{
    uint64_t address = wanted->start + wanted->size / 2;
    const struct hl_heap_object *found =
        hl_heap_find(heap, wanted->pid, address, wanted->first_time);
    if (found && (found->pid != wanted->pid || address - found->start >= found->size ||
                  found->site >= heap->sites.count))
        abort();
}

static void read_as(uint16_t version, const uint8_t *bytes, size_t size)
{
    struct hl_packer packed = {0};
    struct hl_record record;
    struct hl_heap heap = {0};
    struct hl_error error;
    if (hl_extension_encode(&packed, HL_EXTENSION_HEAP, version, bytes, size) &&
        hl_record_at((const uint8_t *)packed.bytes.data, packed.bytes.size, false, &record) &&
        hl_heap_read_record(&heap, &record, NULL, &error) && hl_heap_seal(&heap, &error)) {
        for (size_t layer = 0; layer < HL_HEAP_LAYER_COUNT; layer++) {
            for (size_t at = 0; at < heap.layers[layer].objects.count; at++)
                look_up(&heap, &heap.layers[layer].objects.items[at]);
        }
    }
    hl_heap_free(&heap);
    hl_buffer_free(&packed.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_as(1, bytes, size);
    read_as(2, bytes, size);
    return 0;
}
