#include "analysis/source/watchpoint.h"

#include "base/text.h"
#include "symbols/code.h"

static bool traps_after_access(const char *architecture)
{
    static const char *const names[] = {"x86", "i386", "i686", "s390", NULL};
    return architecture && hl_starts_with_any(architecture, names);
}

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    const struct hl_perf_attr *attr = &event->attr;
    uint32_t watched = attr->bp_type;
    if (attr->type != HL_TYPE_BREAKPOINT || !(watched & (HL_WATCH_READS | HL_WATCH_WRITES)))
        return false;
    bool moves = attr->bp_addr == 0 && measure->fields & HL_SAMPLE_RAW;
    measure->kind = moves ? HL_MEASURE_WATCH_HITS : HL_MEASURE_ACCESSES;
    measure->ip_accuracy = HL_IP_EXACT;
    measure->watchpoint = (struct hl_watched_range){
        .address = attr->bp_addr,
        .size = (uint8_t)HL_MIN(attr->bp_len, UINT8_MAX),
        .op = watched == HL_WATCH_WRITES  ? HL_OP_STORE
              : watched == HL_WATCH_READS ? HL_OP_LOAD
                                          : 0,
        .traps_after_access = traps_after_access(features->architecture),
    };
    return true;
}

static void decode(const struct hl_measure *measure, const struct hl_sample *sample,
                   struct hl_access *access)
{
    const struct hl_watched_range *watched = &measure->watchpoint;
    struct hl_timer_access decoded;
    access->flags |= HL_ACCESS_WATCHED;
    if (measure->kind == HL_MEASURE_WATCH_HITS &&
        hl_timer_unpack(sample->addr, sample->data_src, sample->raw.data, sample->raw.size,
                        &decoded) &&
        decoded.outcome == HL_TIMER_ADDRESS) {
        access->size = decoded.size;
        access->access_ip -= (uint64_t)decoded.access_distance;
        return;
    }
    access->flags |= HL_ACCESS_WHOLE_WATCHPOINT;
    access->flags |= watched->traps_after_access ? HL_ACCESS_IP_FOLLOWS : 0;
    access->address = access->address ? access->address : watched->address;
    access->size = watched->size;
    access->source = hl_timer_data_source(&(struct hl_timer_access){.op = watched->op});
}

static bool find_access(struct hl_object *binary, uint64_t address, const struct hl_access *access,
                        uint64_t *found)
{
    (void)access;
    const struct hl_function *function = hl_object_function_at(binary, address);
    struct hl_instruction before;
    if (!function || !hl_function_decode_before(function, address, &before) || !before.access.op)
        return false;
    *found = before.address;
    return true;
}

const struct hl_sample_source hl_watchpoint_source = {claim, decode, find_access,
                                                      .infers_access = true};
