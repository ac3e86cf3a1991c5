#include "event/request.h"

#include <string.h>

#define SOFTWARE_TASK_CLOCK 1 /* and cpu-clock is 0 */

#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONTEND 0x3f7

/* Intel's event codes, which decide what config1 means. */
#define CODE_MASK 0xff
#define CODE_LOAD_LATENCY 0xcd
#define CODE_FRONTEND 0xc6

struct hl_event *hl_request_add(struct hl_request *request, const struct hl_event_target *target)
{
    struct hl_event_list *list = request->list;
    if (list->events.count == HL_EVENT_LIST_LIMIT) {
        hl_error_set(request->scanner.error, HL_ERROR_LIMIT, HL_NO_POSITION,
                     "a list can hold at most %d events", HL_EVENT_LIST_LIMIT);
        return NULL;
    }
    if (!hl_array_reserve(&list->events, 1)) {
        hl_error_set_memory(request->scanner.error);
        return NULL;
    }
    size_t index = list->events.count++;
    struct hl_event *event = &list->events.items[index];
    explicit_bzero(event, sizeof(*event)); /* GCC would make a slow `rep stos` of an initializer */
    event->text = event->name = request->text;
    event->pmu = target->name;
    event->kind = target->kind;
    event->attr.type = target->type;
    event->attr.size = sizeof(event->attr);
    event->pmu_present = target->present;
    event->type_known = target->type_known;
    event->config_known = true;
    event->origin = list->origin_count;
    event->leader = index;
    event->cpus = target->cpus;
    event->scale = 1;
    event->unit = "";
    return event;
}

/* "6.103515625e-5MiB": the longest start that is a number is the scale. */
static void set_scale_and_unit(struct hl_event *event, const char *text)
{
    struct hl_span number = {text, strspn(text, "0123456789.eE+-")};
    while (number.length > 0 && !hl_parse_real(number, &event->scale))
        number.length--;
    if (number.length == 0)
        event->scale = 1;
    event->unit = text + number.length;
    event->unit += strspn(event->unit, " ");
}

void hl_event_describe(struct hl_event *event, const struct hl_catalog_event *entry)
{
    event->counter_mask = entry->counters;
    event->only_precise = entry->flags & HL_CATALOG_ONLY_PRECISE;
    event->suggested_period = entry->period;
    event->retirement_latency = entry->retirement_latency;
    event->per_package = entry->flags & HL_CATALOG_PER_PACKAGE;
    if (*entry->unit != '\0')
        set_scale_and_unit(event, entry->unit);
    if (entry->extra_register != 0)
        event->extra_register = entry->extra_register == MSR_LOAD_LATENCY ? HL_EXTRA_LOAD_LATENCY
                                : entry->extra_register == MSR_FRONTEND   ? HL_EXTRA_FRONTEND
                                                                          : HL_EXTRA_OFFCORE;
}

/* The kernel counts its clocks in nanoseconds, and perf shows them in milliseconds. */
static void set_time_unit(struct hl_event *event)
{
    uint64_t config = event->attr.config;
    if (event->kind == HL_EVENT_SOFTWARE && config <= SOFTWARE_TASK_CLOCK) {
        event->scale = 1e-6;
        event->unit = "msec";
    }
    if (event->kind == HL_EVENT_TOOL && config <= HL_TOOL_SYSTEM_TIME)
        event->unit = "ns";
}

void hl_event_configure(struct hl_event *event, const struct hl_event_target *target,
                        const uint64_t words[HL_CONFIG_WORDS])
{
    event->attr.config = words[0];
    event->attr.config1 = words[1];
    event->attr.config2 = words[2];
    event->attr.config3 = words[3];
    event->attr.config4 = words[4];
    set_time_unit(event);

    if (words[1] == 0 || event->extra_register != HL_EXTRA_NONE || !target->roles[HL_FIELD_OFFCORE])
        return;
    uint64_t code = words[0] & CODE_MASK;
    event->extra_register = code == CODE_LOAD_LATENCY ? HL_EXTRA_LOAD_LATENCY
                            : code == CODE_FRONTEND   ? HL_EXTRA_FRONTEND
                                                      : HL_EXTRA_OFFCORE;
}

void hl_event_make_generic(struct hl_event *event, enum hl_attr_type type, bool hybrid)
{
    if (hybrid) {
        event->config_known = event->type_known;
        event->attr.config |= (uint64_t)event->attr.type << HL_PMU_TYPE_SHIFT;
    }
    event->attr.type = type;
    event->type_known = true;
}
