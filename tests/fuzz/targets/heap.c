/* The payload of a heap record, and lookups in what it describes. */
#include "fuzz/target.h"

#include <stdlib.h>

#include "process/heap_records.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct hl_packer packed = {0};
    struct hl_record record;
    struct hl_heap heap = {0};
    struct hl_error error;
    if (hl_extension_encode(&packed, HL_EXTENSION_HEAP, 1, bytes, size) &&
        hl_record_at((const uint8_t *)packed.bytes.data, packed.bytes.size, false, &record) &&
        hl_heap_read_record(&heap, &record, NULL, &error) && hl_heap_seal(&heap, &error)) {
        for (size_t at = 0; at < heap.blocks.objects.count + heap.regions.objects.count; at++) {
            const struct hl_heap_object *wanted =
                at < heap.blocks.objects.count
                    ? &heap.blocks.objects.items[at]
                    : &heap.regions.objects.items[at - heap.blocks.objects.count];
            uint64_t address = wanted->start + wanted->size / 2;
            const struct hl_heap_object *found =
                hl_heap_find(&heap, wanted->pid, address, wanted->first_time);
            if (found && (found->pid != wanted->pid || address - found->start >= found->size ||
                          found->site >= heap.sites.count))
                abort();
        }
    }
    hl_heap_free(&heap);
    hl_buffer_free(&packed.bytes);
    return 0;
}
