#include "sample/ibs_read.h"

#include "sample/ibs_bits.h"

/* Older CPUs lack each unit's last register. */
static bool read_registers(struct hl_cursor *raw, enum hl_ibs_register first,
                           enum hl_ibs_register last, struct hl_ibs_sample *sample)
{
    for (enum hl_ibs_register at = first; at <= last; at++) {
        if (raw->left < sizeof(uint64_t))
            return at == last;
        sample->registers[at] = hl_cursor_u64(raw);
        sample->present |= 1U << at;
    }
    return true;
}

bool hl_ibs_read(enum hl_ibs_unit unit, struct hl_cursor raw, struct hl_ibs_sample *sample)
{
    *sample = (struct hl_ibs_sample){.unit = unit, .capability_word = hl_cursor_u32(&raw)};
    switch (unit) {
    case HL_IBS_OP:
        return read_registers(&raw, HL_IBS_OP_CONTROL, HL_IBS_OP_BRANCH_TARGET, sample) &&
               hl_ibs_get(sample, HL_IBS_OP_ENABLED) && hl_ibs_get(sample, HL_IBS_OP_VALID);
    case HL_IBS_FETCH:
        return read_registers(&raw, HL_IBS_FETCH_CONTROL, HL_IBS_FETCH_EXTENDED, sample) &&
               hl_ibs_get(sample, HL_IBS_FETCH_ENABLED) && hl_ibs_get(sample, HL_IBS_FETCH_VALID);
    default:
        return false;
    }
}
