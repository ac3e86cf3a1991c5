#include "analysis/source/timer.h"

#include "perfdata/extension.h"
#include "symbols/timer_access.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    const uint64_t fields = HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC | HL_SAMPLE_RAW;
    const char *source = hl_features_property(features, HL_PROPERTY_SOURCE);
    if (event->attr.type != HL_TYPE_SOFTWARE || event->attr.config != HL_SOFTWARE_CPU_CLOCK ||
        (measure->fields & fields) != fields || !source || strcmp(source, HL_SAMPLED_BY_TIMER) != 0)
        return false;
    measure->kind = HL_MEASURE_TIME;
    return true;
}

static void decode(const struct hl_measure *measure, const struct hl_sample *sample,
                   struct hl_access *access)
{
    (void)measure;
    struct hl_timer_access timer;
    if (!hl_timer_unpack(sample->addr, sample->data_src, sample->raw.data, sample->raw.size,
                         &timer))
        timer = (struct hl_timer_access){.outcome = HL_TIMER_UNKNOWN_CODE};
    access->address = timer.address;
    access->size = timer.size;
    access->timer_outcome = (uint8_t)timer.outcome;
    access->timer_flags = timer.flags;
    if (timer.has_access_ip)
        access->access_ip -= (uint64_t)timer.access_distance;
    else if (timer.op & (HL_OP_LOAD | HL_OP_STORE))
        access->flags |= HL_ACCESS_IP_FOLLOWS;
    if (timer.address != 0 && timer.flags & HL_TIMER_LESS_CERTAIN)
        access->flags |= HL_ACCESS_LESS_CERTAIN;
    if (timer.address != 0 && timer.flags & HL_TIMER_SKIDDED)
        access->flags |= HL_ACCESS_SKIDDED;
    if (timer.return_address != 0) {
        access->flags |= HL_ACCESS_HAS_RETURN_ADDRESS;
        access->return_address = timer.return_address;
    }
    if (timer.flags & HL_TIMER_PAGE_FAULT)
        access->flags |= HL_ACCESS_IN_FAULT;
    if (timer.outcome == HL_TIMER_OBJECT_ONLY)
        access->flags |= HL_ACCESS_OBJECT_ONLY;
}

static bool find_access(struct hl_object *binary, uint64_t address, const struct hl_access *access,
                        uint64_t *found)
{
    const struct hl_timer_access timer = {
        .outcome = (enum hl_timer_outcome)access->timer_outcome,
        .flags = access->timer_flags,
        .size = access->size,
        .op = (uint8_t)hl_access_direction(access),
        .locked = hl_source_get(access->source, HL_SOURCE_LOCK) & HL_LOCK_LOCKED,
    };
    return hl_object_access_before(binary, address, &timer, found);
}

static enum hl_ip_accuracy ip_accuracy(const struct hl_measure *measure,
                                       const struct hl_access *access)
{
    if (access->address != 0 ||
        hl_source_get(access->source, HL_SOURCE_OP) & (HL_OP_LOAD | HL_OP_STORE | HL_OP_PREFETCH))
        return HL_IP_EXACT;
    if (access->timer_outcome == HL_TIMER_NO_ACCESS)
        return HL_IP_NO_ACCESS;
    return access->timer_outcome == HL_TIMER_AFTER_JUMP ? HL_IP_SKIDS : measure->ip_accuracy;
}

static const char *outcome(const struct hl_access *access)
{
    if (access->flags & HL_ACCESS_IN_FAULT && access->address != 0)
        return access->timer_flags & HL_TIMER_ESTIMATED
                   ? "stand for the estimated time of page faults at their address"
                   : "waited for a page fault at their address";
    if (access->flags & HL_ACCESS_LESS_CERTAIN)
        return "got a less certain address: another instruction may have stalled";
    if (access->flags & HL_ACCESS_SKIDDED)
        return "got a less certain address: its access was a few instructions back";
    return hl_timer_outcome_name((enum hl_timer_outcome)access->timer_outcome);
}

const struct hl_sample_source hl_timer_source = {claim,       decode,  find_access,
                                                 ip_accuracy, outcome, .infers_access = true};
