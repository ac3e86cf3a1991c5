/* The counts of `perf c2c`: the classes that a load or store falls into, often several. */
#pragma once

#include "base/table.h"

enum hl_access_class {
    HL_CLASS_LOAD,
    HL_CLASS_STORE,
    HL_CLASS_LOCKED,
    HL_CLASS_LOCAL_HITM,
    HL_CLASS_REMOTE_HITM,
    HL_CLASS_LOCAL_PEER,
    HL_CLASS_REMOTE_PEER,
    HL_CLASS_FILL_BUFFER,
    HL_CLASS_L1,
    HL_CLASS_L2,
    HL_CLASS_LLC,
    HL_CLASS_REMOTE_HIT,
    HL_CLASS_LOCAL_DRAM,
    HL_CLASS_REMOTE_DRAM,
    HL_CLASS_CXL,
    HL_CLASS_IO,
    HL_CLASS_UNCACHED,
    HL_CLASS_LOAD_MISS,
    HL_CLASS_STORE_L1_HIT,
    HL_CLASS_STORE_L1_MISS,
    HL_CLASS_NO_ADDRESS,
    HL_CLASS_WATCHED, /* our own, and not from the data-source word */
    HL_CLASS_L4,
    HL_CLASS_PMEM,
    HL_CLASS_COUNT,
};

#define HL_CLASS_BIT(name) (UINT32_C(1) << HL_CLASS_##name)
#define HL_CLASSES_HITM (HL_CLASS_BIT(LOCAL_HITM) | HL_CLASS_BIT(REMOTE_HITM))
#define HL_CLASSES_PEER (HL_CLASS_BIT(LOCAL_PEER) | HL_CLASS_BIT(REMOTE_PEER))
#define HL_CLASSES_SNOOPED (HL_CLASSES_HITM | HL_CLASSES_PEER)
/* The hardware reports a locked update as a load. */
#define HL_CLASSES_WRITING (HL_CLASS_BIT(STORE) | HL_CLASS_BIT(LOCKED))
/* Those that a verdict depends on. The others only say which level served the access. */
#define HL_CLASSES_OF_USES \
    (HL_CLASS_BIT(LOAD) | HL_CLASSES_WRITING | HL_CLASSES_SNOOPED | HL_CLASS_BIT(WATCHED))

/* A bit for each class. */
uint32_t hl_classes_of(uint64_t source, bool has_address);

struct hl_class_counts {
    uint64_t samples[HL_CLASS_COUNT];
};

static inline void hl_class_counts_add(struct hl_class_counts *counts, uint32_t classes,
                                       uint64_t samples)
{
    for (; classes != 0; classes &= classes - 1)
        counts->samples[__builtin_ctz(classes)] += samples;
}

extern const struct hl_column hl_class_columns[HL_CLASS_COUNT];
