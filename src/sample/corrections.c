#include "sample/corrections.h"

#include "sample/ibs_access.h"
#include "sample/ibs_read.h"

unsigned hl_errata_of_fields(unsigned errata, const struct hl_perf_attr *attr,
                             enum hl_ibs_unit ibs_unit)
{
    if (ibs_unit == HL_IBS_OP)
        return HL_ERRATUM(IBS_ONLY_RAW) | HL_ERRATUM(IBS_NEAR_CACHE_AS_REMOTE);
    if (attr->type == HL_TYPE_SOFTWARE || attr->type == HL_TYPE_BREAKPOINT)
        return 0;
    bool is_store = (uint16_t)attr->config == HL_SMALL_CORE_STORES;
    return errata &
           (HL_ERRATUM(NO_ADDRESS_IS_ALL_ONES) | (is_store ? HL_ERRATUM(STORE_AS_LOAD) : 0));
}

static bool fill_in_from_registers(const struct hl_ibs_cpu *cpu, struct hl_sample *sample)
{
    struct hl_ibs_sample registers;
    if (!hl_ibs_read(HL_IBS_OP, hl_cursor_over(sample->raw.data, sample->raw.size, sample->swapped),
                     &registers))
        return false;
    struct hl_ibs_access access = hl_ibs_access(cpu, &registers);
    if (access.data_source == HL_SOURCE_NOT_AVAILABLE)
        return false;
    sample->addr = access.address;
    sample->phys_addr = access.physical_address;
    sample->data_src = access.data_source;
    sample->weight = access.latency;
    sample->weight2 = access.tag_to_retire;
    return true;
}

bool hl_correct_sample(unsigned errata, const struct hl_ibs_cpu *cpu, struct hl_sample *sample)
{
    if (hl_ibs_left_fields_empty(errata, sample->data_src))
        return fill_in_from_registers(cpu, sample);
    uint64_t address = sample->addr, source = sample->data_src;
    sample->addr = hl_corrected_address(errata, address);
    sample->data_src = hl_corrected_source(errata, source);
    return sample->addr != address || sample->data_src != source;
}
