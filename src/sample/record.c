#include "sample/record.h"

#define NAME(type) [HL_RECORD_##type] = #type

static const char *const type_names[HL_RECORD_TYPE_LIMIT] = {
    NAME(MMAP),
    NAME(LOST),
    NAME(COMM),
    NAME(EXIT),
    NAME(THROTTLE),
    NAME(UNTHROTTLE),
    NAME(FORK),
    NAME(READ),
    NAME(SAMPLE),
    NAME(MMAP2),
    NAME(AUX),
    NAME(ITRACE_START),
    NAME(LOST_SAMPLES),
    NAME(SWITCH),
    NAME(SWITCH_CPU_WIDE),
    NAME(NAMESPACES),
    NAME(KSYMBOL),
    NAME(BPF_EVENT),
    NAME(CGROUP),
    NAME(TEXT_POKE),
    NAME(AUX_OUTPUT_HW_ID),
    NAME(CALLCHAIN_DEFERRED),
    NAME(ATTR),
    NAME(EVENT_TYPE),
    NAME(TRACING_DATA),
    NAME(BUILD_ID),
    NAME(FINISHED_ROUND),
    NAME(ID_INDEX),
    NAME(AUXTRACE_INFO),
    NAME(AUXTRACE),
    NAME(AUXTRACE_ERROR),
    NAME(THREAD_MAP),
    NAME(CPU_MAP),
    NAME(STAT_CONFIG),
    NAME(STAT),
    NAME(STAT_ROUND),
    NAME(EVENT_UPDATE),
    NAME(TIME_CONV),
    NAME(FEATURE),
    NAME(COMPRESSED),
    NAME(FINISHED_INIT),
    NAME(COMPRESSED2),
    NAME(BPF_METADATA),
    NAME(SCHEDSTAT_CPU),
    NAME(SCHEDSTAT_DOMAIN),
};

const char *hl_record_type_name(uint32_t type)
{
    return type < HL_RECORD_TYPE_LIMIT ? type_names[type] : NULL;
}

size_t hl_record_begin(struct hl_packer *out, uint32_t type, uint16_t misc)
{
    size_t start = out->bytes.size;
    hl_put_u32(out, type);
    hl_put_u16(out, misc);
    hl_put_u16(out, 0);
    return start;
}

bool hl_record_end(struct hl_packer *out, size_t start)
{
    size_t written = out->bytes.size - start;
    size_t size = hl_round_up(written, sizeof(uint64_t));
    if (size > written)
        hl_put_zeros(out, size - written);
    if (size > HL_RECORD_MAX_SIZE || out->bytes.failed) {
        out->bytes.size = start;
        return false;
    }
    hl_store_u16(out->bytes.data + start + 6, (uint16_t)size, out->swapped);
    return true;
}
