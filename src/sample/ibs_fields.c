#include "sample/ibs_fields.h"

#define LARGEST_NAMED_SOURCE 12

static const char *const count_words[] = {"cycles", "uOps"};
static const char *const line_state_words[] = {"M-state", "O-State"};
static const char *const data_page_words[] = {"4K", "2M", "1G", "??"};
static const char *const code_page_words[] = {"4KB", "2MB", "1GB", "RESERVED"};
static const char *const code_page_words_of_erratum_1347[] = {"4KB", "16KB", "2MB", "1GB"};

static const char *const source_words[8] = {
    [1] = "(reserved)", [2] = "Local node cache", [3] = "DRAM",  [4] = "Remote node cache",
    [5] = "(reserved)", [6] = "(reserved)",       [7] = "Other",
};

static const char *const zen4_source_words[LARGEST_NAMED_SOURCE + 1] = {
    [1] = "Local L3 or other L1/L2 in CCX",
    [2] = "Another CCX cache in the same NUMA node",
    [3] = "DRAM",
    [4] = "(reserved)",
    [5] = "Another CCX cache in a different NUMA node",
    [6] = "Long-latency DIMM",
    [7] = "MMIO/Config/PCI/APIC",
    [8] = "Extension Memory",
    [9] = "(reserved)",
    [10] = "(reserved)",
    [11] = "(reserved)",
    [12] = "Coherent Memory of a different processor type",
};

/* A row: the label, the bits, the meaning, and then whatever is special about it. */
#define FIELD(text, ...) SPACED_FIELD(" ", text, __VA_ARGS__)
#define SPACED_FIELD(space, text, place, ...)                                        \
    {                                                                                \
        .name = (text), .label = space text " ", .label_length = sizeof(space text), \
        .bits = (place), .meaning = __VA_ARGS__                                      \
    }
#define NEEDS(conditions) .rule.needs = (conditions)
#define UNLESS(conditions) .rule.unless = (conditions)
#define WORD(list) .style = HL_IBS_WORD, .words = (list)
#define NUMBER_AND_WORD(list) .style = HL_IBS_NUMBER_AND_WORD, .words = (list)
#define ZEN4 HL_IBS_ZEN4_EXTENSIONS

static const struct hl_ibs_field op_control[] = {
    FIELD("MaxCnt", HL_IBS_BITS(OP_CONTROL, 0, 16), "sampling period",
          .high_bits = HL_IBS_BITS(OP_CONTROL, 20, 7), .style = HL_IBS_SIXTEENS, .width = 9),
    FIELD("L3MissOnly", HL_IBS_BITS(OP_CONTROL, 16, 1), "only L3 misses are kept", NEEDS(ZEN4)),
    FIELD("En", HL_IBS_OP_ENABLED, "sampling is on"),
    FIELD("Val", HL_IBS_OP_VALID, "the registers hold a sample"),
    FIELD("CntCtl", HL_IBS_BITS(OP_CONTROL, 19, 1), "what the period counts",
          NUMBER_AND_WORD(count_words)),
    FIELD("CurCnt", HL_IBS_BITS(OP_CONTROL, 32, 27), "count towards the next sample", .width = 9),
    FIELD("LdLatThrsh", HL_IBS_BITS(OP_CONTROL, 59, 4), "latency limit: (this + 1) * 128 cycles",
          NEEDS(HL_IBS_LOAD_LATENCY_FILTER), .width = 2),
    FIELD("LdLatEn", HL_IBS_BITS(OP_CONTROL, 63, 1), "only loads over the limit are kept",
          NEEDS(HL_IBS_LOAD_LATENCY_FILTER)),
};

static const struct hl_ibs_field op_data[] = {
    FIELD("CompToRetCtr", HL_IBS_BITS(OP_DATA, 0, 16), "cycles from completion to retirement",
          .width = 5),
    FIELD("TagToRetCtr", HL_IBS_TAG_TO_RETIRE, "cycles from selection to retirement", .width = 5),
    FIELD("OpReturn", HL_IBS_BITS(OP_DATA, 34, 1), "a return", NEEDS(HL_IBS_IF_BRANCH)),
    FIELD("OpBrnTaken", HL_IBS_BITS(OP_DATA, 35, 1), "taken", NEEDS(HL_IBS_IF_BRANCH)),
    FIELD("OpBrnMisp", HL_IBS_BITS(OP_DATA, 36, 1), "mispredicted", NEEDS(HL_IBS_IF_BRANCH)),
    FIELD("BrnRet", HL_IBS_IS_BRANCH, "a branch"),
    SPACED_FIELD("  ", "RipInvalid", HL_IBS_IP_INVALID, "the instruction address is not valid"),
    FIELD("BrnFuse", HL_IBS_BITS(OP_DATA, 39, 1), "a fused branch"),
    FIELD("Microcode", HL_IBS_BITS(OP_DATA, 40, 1), "from microcode"),
};

static const struct hl_ibs_field op_data2[] = {
    FIELD("RmtSocket", HL_IBS_OTHER_SOCKET, "served by another socket",
          NEEDS(HL_IBS_REMOTE_SOCKET)),
    FIELD("StrmSt", HL_IBS_BITS(OP_DATA2, 8, 1), "a streaming store",
          NEEDS(HL_IBS_STREAMING_STORE)),
    FIELD("CacheHitSt", HL_IBS_LINE_OWNED, "state of the line in the cache that had it",
          NEEDS(HL_IBS_IF_CACHE_SOURCE), NUMBER_AND_WORD(line_state_words)),
    FIELD("RmtNode", HL_IBS_OTHER_NODE, "served by another NUMA node"),
    FIELD("DataSrc", HL_IBS_SOURCE_LOW, "where the data came from", NEEDS(HL_IBS_IF_SOURCE),
          UNLESS(ZEN4), NUMBER_AND_WORD(source_words)),
    FIELD("DataSrc", HL_IBS_SOURCE_LOW, "where the data came from", .high_bits = HL_IBS_SOURCE_HIGH,
          NEEDS(HL_IBS_IF_SOURCE | ZEN4), NUMBER_AND_WORD(zen4_source_words)),
};

static const struct hl_ibs_field op_data3[] = {
    FIELD("LdOp", HL_IBS_IS_LOAD, "a load"),
    FIELD("StOp", HL_IBS_IS_STORE, "a store"),
    FIELD("DcL1TlbMiss", HL_IBS_L1_TLB_MISS, "missed the L1 TLB", UNLESS(HL_IBS_IF_NO_TLB_STATUS)),
    FIELD("DcL2TlbMiss", HL_IBS_L2_TLB_MISS, "missed the L2 TLB", UNLESS(HL_IBS_IF_NO_TLB_STATUS)),
    FIELD("DcPageSize", HL_IBS_BITS(OP_DATA3, 4, 2), "size of the page", NEEDS(HL_IBS_PAGE_SIZE),
          UNLESS(HL_IBS_IF_NO_TLB_STATUS), WORD(data_page_words), .width = 4),
    FIELD("DcL1TlbHit2M", HL_IBS_BITS(OP_DATA3, 4, 1), "hit a 2 MiB page in the L1 TLB",
          UNLESS(HL_IBS_PAGE_SIZE)),
    FIELD("DcL1TlbHit1G", HL_IBS_BITS(OP_DATA3, 5, 1), "hit a 1 GiB page in the L1 TLB",
          UNLESS(HL_IBS_PAGE_SIZE)),
    FIELD("DcL2TlbHit2M", HL_IBS_BITS(OP_DATA3, 6, 1), "hit a 2 MiB page in the L2 TLB",
          UNLESS(HL_IBS_PAGE_SIZE)),
    FIELD("DcMiss", HL_IBS_L1_MISS, "missed L1"),
    FIELD("DcMisAcc", HL_IBS_BITS(OP_DATA3, 8, 1), "misaligned"),
    FIELD("DcWcMemAcc", HL_IBS_BITS(OP_DATA3, 13, 1), "write-combining memory"),
    FIELD("DcUcMemAcc", HL_IBS_UNCACHED, "uncacheable memory"),
    FIELD("DcLockedOp", HL_IBS_LOCKED, "locked"),
    FIELD("DcMissNoMabAlloc", HL_IBS_JOINED_MISS, "joined a miss that was already open"),
    FIELD("DcLinAddrValid", HL_IBS_ADDRESS_VALID, "the data address is valid"),
    FIELD("DcPhyAddrValid", HL_IBS_PHYSICAL_VALID, "the physical address is valid"),
    FIELD("DcL2TlbHit1G", HL_IBS_BITS(OP_DATA3, 19, 1), "hit a 1 GiB page in the L2 TLB",
          UNLESS(HL_IBS_PAGE_SIZE)),
    FIELD("L2Miss", HL_IBS_L2_MISS, "missed L2", UNLESS(HL_IBS_IF_MISS_DETAILS_WRONG)),
    FIELD("SwPf", HL_IBS_IS_PREFETCH, "a software prefetch"),
    FIELD("OpMemWidth", HL_IBS_WIDTH, "size of the access", NEEDS(HL_IBS_IF_WIDTH),
          .style = HL_IBS_BYTES, .width = 2),
    FIELD("OpDcMissOpenMemReqs", HL_IBS_BITS(OP_DATA3, 26, 6), "L1 misses that were open",
          UNLESS(HL_IBS_IF_MISS_DETAILS_WRONG), .width = 2),
    FIELD("DcMissLat", HL_IBS_MISS_LATENCY, "cycles from the L1 miss to the data", .width = 5),
    FIELD("TlbRefillLat", HL_IBS_BITS(OP_DATA3, 48, 16), "cycles to refill the L1 TLB",
          UNLESS(HL_IBS_IF_NO_TLB_LATENCY), .width = 5),
};

#define NO_STATUS HL_IBS_IF_NO_FETCH_STATUS

static const struct hl_ibs_field fetch_control[] = {
    FIELD("MaxCnt", HL_IBS_BITS(FETCH_CONTROL, 0, 16), "sampling period", .style = HL_IBS_SIXTEENS,
          .width = 7),
    FIELD("Cnt", HL_IBS_BITS(FETCH_CONTROL, 16, 16), "count towards the next sample",
          .style = HL_IBS_SIXTEENS, .width = 7),
    FIELD("Lat", HL_IBS_BITS(FETCH_CONTROL, 32, 16), "cycles that the fetch took",
          UNLESS(NO_STATUS), .width = 5),
    FIELD("En", HL_IBS_FETCH_ENABLED, "sampling is on"),
    FIELD("Val", HL_IBS_FETCH_VALID, "the registers hold a sample"),
    FIELD("Comp", HL_IBS_FETCH_COMPLETE, "the fetch completed"),
    /* Erratum 1238: never set. */
    FIELD("IcMiss", HL_IBS_BITS(FETCH_CONTROL, 51, 1), "missed the instruction cache",
          UNLESS(NO_STATUS | HL_IBS_IF_ZEN3_ERRATA)),
    FIELD("PhyAddrValid", HL_IBS_FETCH_PHYSICAL_VALID, "the physical address is valid"),
    FIELD("L1TlbPgSz", HL_IBS_BITS(FETCH_CONTROL, 53, 2), "size of the page",
          NEEDS(HL_IBS_IF_FETCH_TRANSLATED), UNLESS(HL_IBS_IF_ZEN3_ERRATA), WORD(code_page_words)),
    FIELD("L1TlbPgSz", HL_IBS_BITS(FETCH_CONTROL, 53, 2), "size of the page",
          NEEDS(HL_IBS_IF_FETCH_TRANSLATED | HL_IBS_IF_ZEN3_ERRATA),
          WORD(code_page_words_of_erratum_1347)),
    FIELD("L1TlbMiss", HL_IBS_BITS(FETCH_CONTROL, 55, 1), "missed the L1 TLB", UNLESS(NO_STATUS)),
    FIELD("L2TlbMiss", HL_IBS_BITS(FETCH_CONTROL, 56, 1), "missed the L2 TLB", UNLESS(NO_STATUS)),
    FIELD("RandEn", HL_IBS_BITS(FETCH_CONTROL, 57, 1), "the period is randomised"),
    FIELD("L2Miss", HL_IBS_BITS(FETCH_CONTROL, 58, 1), "missed L2", NEEDS(HL_IBS_IF_FETCH_COMPLETE),
          UNLESS(NO_STATUS)),
    FIELD("L3MissOnly", HL_IBS_BITS(FETCH_CONTROL, 59, 1), "only L3 misses are kept",
          NEEDS(HL_IBS_IF_FETCH_L3_FILTER)),
    FIELD("FetchOcMiss", HL_IBS_BITS(FETCH_CONTROL, 60, 1), "missed the op cache", NEEDS(ZEN4),
          UNLESS(NO_STATUS)),
    FIELD("FetchL3Miss", HL_IBS_BITS(FETCH_CONTROL, 61, 1), "missed L3", NEEDS(ZEN4),
          UNLESS(NO_STATUS)),
};

static const struct hl_ibs_field fetch_extended[] = {
    FIELD("IbsItlbRefillLat", HL_IBS_BITS(FETCH_EXTENDED, 0, 16), "cycles to refill the L1 TLB",
          .width = 3),
};

#define FIELDS(list) .fields = (list), .field_count = HL_COUNT(list)

static const struct hl_ibs_layout layouts[HL_IBS_REGISTER_COUNT] = {
    [HL_IBS_OP_CONTROL] = {"ibs_op_ctl", "IBS_OP_CTL", 0xc0011033, FIELDS(op_control)},
    [HL_IBS_OP_IP] = {"IbsOpRip", "IBS_OP_RIP", 0xc0011034, UNLESS(HL_IBS_IF_IP_INVALID)},
    [HL_IBS_OP_DATA] = {"ibs_op_data", "IBS_OP_DATA1", 0xc0011035, FIELDS(op_data)},
    [HL_IBS_OP_DATA2] = {"ibs_op_data2", "IBS_OP_DATA2", 0xc0011036,
                         UNLESS(HL_IBS_IF_MISS_DETAILS_WRONG), FIELDS(op_data2)},
    [HL_IBS_OP_DATA3] = {"ibs_op_data3", "IBS_OP_DATA3", 0xc0011037, FIELDS(op_data3)},
    [HL_IBS_OP_ADDRESS] = {"IbsDCLinAd", "IBS_DC_LINADDR", 0xc0011038, NEEDS(HL_IBS_IF_ADDRESS)},
    [HL_IBS_OP_PHYSICAL_ADDRESS] = {"IbsDCPhysAd", "IBS_DC_PHYSADDR", 0xc0011039,
                                    NEEDS(HL_IBS_IF_PHYSICAL_ADDRESS)},
    [HL_IBS_OP_BRANCH_TARGET] = {"IbsBrTarget", "BP_IBSTGT_RIP", 0xc001103b,
                                 NEEDS(HL_IBS_IF_BRANCH_TARGET)},
    [HL_IBS_FETCH_CONTROL] = {"ibs_fetch_ctl", "IBS_FETCH_CTL", 0xc0011030, FIELDS(fetch_control)},
    [HL_IBS_FETCH_ADDRESS] = {"IbsFetchLinAd", "IBS_FETCH_LINADDR", .msr = 0xc0011031},
    [HL_IBS_FETCH_PHYSICAL_ADDRESS] = {"IbsFetchPhysAd", "IBS_FETCH_PHYSADDR", 0xc0011032,
                                       NEEDS(HL_IBS_IF_FETCH_TRANSLATED)},
    [HL_IBS_FETCH_EXTENDED] = {"ic_ibs_ext_ctl", "IC_IBS_EXTD_CTL", 0xc001103c, UNLESS(NO_STATUS),
                               FIELDS(fetch_extended)},
};

const struct hl_ibs_layout *hl_ibs_layout(enum hl_ibs_register which)
{
    return &layouts[which];
}

static unsigned when(bool holds, enum hl_ibs_condition condition)
{
    return holds ? condition : 0;
}

static unsigned op_conditions(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample)
{
    bool zen4 = cpu->capabilities & ZEN4;
    bool branch = hl_ibs_get(sample, HL_IBS_IS_BRANCH);
    bool address = hl_ibs_get(sample, HL_IBS_ADDRESS_VALID);
    bool physical = hl_ibs_get(sample, HL_IBS_PHYSICAL_VALID);
    unsigned source = hl_ibs_source(sample, zen4);

    return when(hl_ibs_miss_details_are_wrong(cpu, sample), HL_IBS_IF_MISS_DETAILS_WRONG) |
           when(hl_ibs_get(sample, HL_IBS_IP_INVALID), HL_IBS_IF_IP_INVALID) |
           when(branch, HL_IBS_IF_BRANCH) |
           when(branch && sample->registers[HL_IBS_OP_BRANCH_TARGET], HL_IBS_IF_BRANCH_TARGET) |
           when(source > 0 && source <= LARGEST_NAMED_SOURCE, HL_IBS_IF_SOURCE) |
           when(hl_ibs_source_is_cache(source, zen4), HL_IBS_IF_CACHE_SOURCE) |
           when(hl_ibs_get(sample, HL_IBS_WIDTH), HL_IBS_IF_WIDTH) |
           when(address, HL_IBS_IF_ADDRESS) |
           when(physical && sample->registers[HL_IBS_OP_PHYSICAL_ADDRESS] && (address || !zen4),
                HL_IBS_IF_PHYSICAL_ADDRESS) |
           when(!physical && cpu->capabilities & HL_IBS_PAGE_SIZE, HL_IBS_IF_NO_TLB_STATUS) |
           when(!physical && zen4, HL_IBS_IF_NO_TLB_LATENCY);
}

static unsigned fetch_conditions(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample)
{
    bool translated = hl_ibs_get(sample, HL_IBS_FETCH_PHYSICAL_VALID);
    bool no_status = !translated && hl_ibs_is_zen6_or_later(cpu);

    return when(hl_ibs_get(sample, HL_IBS_FETCH_COMPLETE), HL_IBS_IF_FETCH_COMPLETE) |
           when(translated, HL_IBS_IF_FETCH_TRANSLATED) | when(no_status, NO_STATUS) |
           when(no_status || cpu->capabilities & ZEN4, HL_IBS_IF_FETCH_L3_FILTER);
}

unsigned hl_ibs_conditions(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample)
{
    return cpu->capabilities | when(hl_ibs_has_zen3_errata(cpu), HL_IBS_IF_ZEN3_ERRATA) |
           op_conditions(cpu, sample) | fetch_conditions(cpu, sample);
}
