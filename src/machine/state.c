#include "machine/state.h"

bool hl_machine_begin_loading(struct hl_machine *machine, atomic_bool *loaded)
{
    if (HL_LIKELY(atomic_load_explicit(loaded, memory_order_acquire)))
        return false;
    pthread_mutex_lock(&machine->lock);
    if (!atomic_load_explicit(loaded, memory_order_relaxed))
        return true;
    pthread_mutex_unlock(&machine->lock);
    return false;
}

void hl_machine_end_loading(struct hl_machine *machine, atomic_bool *loaded)
{
    atomic_store_explicit(loaded, true, memory_order_release);
    pthread_mutex_unlock(&machine->lock);
}

bool hl_machine_allocated(struct hl_machine *machine, bool allocated)
{
    machine->out_of_memory |= !allocated;
    return allocated;
}

const char *hl_machine_keep(struct hl_machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = hl_arena_vformat(&machine->arena, format, arguments);
    va_end(arguments);
    hl_machine_allocated(machine, text != NULL);
    return text;
}
