#include "count/state.h"

#include "event/modifiers.h"

/* cycles:u, cycles:Hu, cpu/cycles/u; the colon of a tracepoint or a unit mask is no modifier. */
static const char *modifier_separator(const char *name)
{
    const char *slash = strrchr(name, '/');
    const char *last = slash ? slash : strrchr(name, ':');
    return last && hl_are_modifiers(hl_span_of(last + 1)) ? "" : ":";
}

bool hl_counter_add_modifier(struct hl_counters *counters, size_t counter, char modifier)
{
    for (size_t i = counter; i < counters->list.count; i++) {
        const char *name = counters->list.items[i].name;
        if (counters->states.items[i].source != counter ||
            (hl_counter_unit(counters, i, 0)->requests & HL_REQUEST_NAME))
            continue;
        name =
            hl_arena_format(&counters->arena, "%s%s%c", name, modifier_separator(name), modifier);
        if (!name)
            return false;
        counters->list.items[i].name = name;
    }
    return true;
}
