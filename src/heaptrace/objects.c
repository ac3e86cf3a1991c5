#include "heaptrace/objects.h"

#include "heaptrace/loader/modules.h"
#include "heaptrace/stack/names.h"
#include "heaptrace/writer.h"

/* It also renews what is hidden, where other blocks may have come and gone unseen. */
static void log_sample(uintptr_t address, size_t size, const struct hl_call *call)
{
    uint64_t name = hl_name_stack(call, HL_SITE_HEAP, size >= HL_LOG_LARGE_SIZE);
    if (name)
        hl_log(HL_LOG_SAMPLE, HL_FLOOD_INTERVAL, size, name);
    if (hl_flood_hides_address(address, size))
        hl_log(HL_LOG_HIDE, address, hl_flood_address_at(address).largest_size, 0);
}

void *hl_log_allocation(void *block, size_t size, uintptr_t return_address, uintptr_t stack_pointer,
                        uintptr_t frame_pointer)
{
    const struct hl_call call = {return_address, stack_pointer, frame_pointer};
    uintptr_t address = (uintptr_t)block;
    bool is_counted_out = HL_UNLIKELY(hl_flood_counts.allocations_left < 0);
    bool is_sample = is_counted_out && hl_flood_settle_allocations();
    if (!hl_is_logging())
        return block;
    unsigned caller = hl_flood_caller(return_address, stack_pointer, size);
    if ((is_counted_out && hl_flood_hides_allocation(address, size, caller)) ||
        hl_flood_note_allocation(address, size, caller)) {
        if (is_sample)
            log_sample(address, size, &call);
        return block;
    }

    /* Inside another hook, as when operator new calls malloc, the block is that one's to log. */
    uint64_t name = hl_name_stack(&call, HL_SITE_HEAP, size >= HL_LOG_LARGE_SIZE);
    if (HL_LIKELY(name && size < HL_LOG_LARGE_SIZE))
        hl_log_entry(HL_LOG_SMALL, address, &(uint64_t){name | size}, 1);
    else if (name)
        hl_log(HL_LOG_LARGE, address, size, name);
    return block;
}

void hl_log_free(const void *block)
{
    if (HL_UNLIKELY(hl_flood_counts.frees_left < 0))
        hl_flood_settle_frees();
    hl_log_entry(HL_LOG_FREE, (uintptr_t)block, NULL, 0);
}

void hl_log_mapping(void *start, size_t size, struct hl_call call)
{
    if (!hl_is_logging())
        return;
    struct hl_module caller;
    bool is_allocators =
        hl_module_at(call.return_address, &caller) && caller.role == HL_MODULE_ALLOCATOR;
    uint64_t name = is_allocators ? 0 : hl_name_stack(&call, HL_SITE_MAPPING, true);
    /* An allocator's memory is for all its callers, and not for the one that happened to be first.
     */
    hl_log(HL_LOG_MAP, (uintptr_t)start, size,
           name ? name : hl_name_frame(call.return_address, HL_SITE_ALLOCATOR));
}
