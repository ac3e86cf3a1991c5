#include "metric/notes.h"

#define MAX_EVENTS_NAMED 6

void hl_note_add(struct hl_buffer *note, const char *text)
{
    if (!text)
        return;
    if (note->size > 0)
        hl_buffer_add_text(note, "; ");
    hl_buffer_add_text(note, text);
}

/* The kernel ignores modes when it counts time. */
static bool is_clock(const struct hl_source *source)
{
    return strcmp(source->key.event, "task-clock") == 0 ||
           strcmp(source->key.event, "cpu-clock") == 0;
}

static const char *describe_modes(const struct hl_binding *binding,
                                  const struct hl_sources *sources)
{
    struct hl_arena arena = {0};
    bool seen = false, mixed = false;
    unsigned modes = 0;
    for (size_t at = 0; at < binding->metric->event_count; at++) {
        struct hl_event_key wanted;
        if (binding->sources[at] == HL_NO_SOURCE)
            continue;
        const struct hl_source *source = &sources->list.items[binding->sources[at]];
        if (is_clock(source) ||
            !hl_event_key_parse(binding->metric->events[at], NULL, &arena, &wanted) ||
            (wanted.modifiers & HL_KEY_PRIVILEGE))
            continue;
        unsigned actual = source->key.modifiers & HL_KEY_PRIVILEGE;
        mixed |= seen && actual != modes;
        modes = actual;
        seen = true;
    }
    hl_arena_free(&arena);
    if (mixed)
        return "its events were counted in different privilege modes";
    if (modes == HL_KEY_USER)
        return HL_NOTE_USER_MODE;
    return modes == HL_KEY_KERNEL ? "kernel mode only" : NULL;
}

/* Vendors write some formulas for the steps of the hardware's own counter. */
static bool may_mistake_joules(const struct hl_binding *binding, const struct hl_sources *sources)
{
    for (size_t at = 0; !binding->metric->definition.from_user && at < binding->metric->event_count;
         at++) {
        uint32_t source = binding->sources[at];
        const char *unit = source == HL_NO_SOURCE ? NULL : sources->list.items[source].counter.unit;
        if (unit && hl_equal_ignoring_case(unit, "Joules"))
            return true;
    }
    return false;
}

void hl_note_remarks(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_sources *sources)
{
    hl_note_add(note, binding->metric->definition.note);
    hl_note_add(note, describe_modes(binding, sources));
    if (may_mistake_joules(binding, sources))
        hl_note_add(note, "energy was put into the formula in joules; check that it expects them");
}

static enum hl_reading_state state_of(const struct hl_binding *binding,
                                      const struct hl_reading *readings, size_t event)
{
    uint32_t source = binding->sources[event];
    return source == HL_NO_SOURCE ? HL_READING_ABSENT : readings[source].state;
}

/* Names each event that is in the given state, and returns how many there are. */
static size_t name_events(struct hl_buffer *note, const struct hl_binding *binding,
                          const struct hl_reading *readings, enum hl_reading_state state)
{
    size_t count = 0;
    for (size_t at = 0; at < binding->metric->event_count; at++) {
        if (state_of(binding, readings, at) != state || ++count > MAX_EVENTS_NAMED)
            continue;
        hl_buffer_add_text(note, count > 1 ? ", " : "");
        hl_buffer_add_text(note, binding->metric->events[at]);
    }
    if (count > MAX_EVENTS_NAMED)
        hl_buffer_format(note, " and %zu more", count - MAX_EVENTS_NAMED);
    return count;
}

static void explain_event(struct hl_buffer *note, const struct hl_binding *binding,
                          const struct hl_reading *readings, const struct hl_step *cause,
                          bool saved)
{
    enum hl_reading_state state = state_of(binding, readings, cause->operands[0]);
    const char *event = binding->metric->events[cause->operands[0]];
    if (state == HL_READING_COUNTED) {
        bool units = cause->operation == HL_OP_SOURCE_COUNT;
        hl_buffer_format(
            note, "needs the number of %s behind %s; give it with --literal %s=N",
            units ? "units" : "CPUs", event,
            hl_literal_name(units ? HL_LITERAL_SOURCE_COUNT : HL_LITERAL_NUM_CPUS_ONLINE));
        return;
    }
    if (state == HL_READING_ABSENT) {
        hl_buffer_add_text(note, saved ? "the counts lack " : "no count of ");
        name_events(note, binding, readings, state);
        return;
    }
    size_t count = name_events(note, binding, readings, state);
    if (state == HL_READING_UNSUPPORTED)
        hl_buffer_add_text(note, count > 1 ? " are not supported" : " is not supported");
    else
        hl_buffer_add_text(note, count > 1 ? " were not counted" : " was not counted");
}

static const char *explain_operation(enum hl_operation operation)
{
    switch (operation) {
    case HL_OP_ELAPSED:
        return "needs duration_time, and the elapsed time is not known";
    case HL_OP_USER_TIME:
        return "needs user_time, which is not known";
    case HL_OP_SYSTEM_TIME:
        return "needs system_time, which is not known";
    case HL_OP_IS_CPU:
        return "depends on the CPU's revision; give its identifier, such as an MIDR, as --model";
    case HL_OP_DIVIDE:
    case HL_OP_REMAINDER:
        return "its formula divides by zero";
    case HL_OP_NUMBER:
        return "its formula has no value here";
    default:
        return "its formula overflows";
    }
}

void hl_note_absence(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_reading *readings, const struct hl_step *cause, bool saved)
{
    const struct hl_metric_definition *definition = &binding->metric->definition;
    hl_buffer_add_text(note, "unavailable: ");
    if (!definition->expression && definition->note) {
        hl_buffer_add_text(note, definition->note);
    } else if (cause->operation == HL_OP_LITERAL) {
        const char *name = hl_literal_name((enum hl_literal)cause->operands[0]);
        hl_buffer_format(note, "needs #%s; give it with --literal %s=N", name, name);
    } else if (hl_operation_reads_event(cause->operation)) {
        explain_event(note, binding, readings, cause, saved);
    } else {
        hl_buffer_add_text(note, explain_operation(cause->operation));
    }
}
