#include "topdown/causes.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

static const struct hl_cause causes[] = {
    {"retiring retired_fraction light_operations base retiring_fastpath retiring_from_fastpath "
     "ports_utilized_3m",
     "useful work", HL_CAUSE_USEFUL},
    {"heavy_operations few_uops_instructions", "instructions of several micro-ops", HL_CAUSE_CODE},
    {"microcode_sequencer ms_uops retiring_microcode retiring_from_microcode cisc ms ms_switches",
     "microcoded instructions", HL_CAUSE_CODE},
    {"assists", "microcode assists"},
    {"smt_contention", "the other thread of the core", HL_CAUSE_CODE},

    {"frontend_bound frontend_stalls frontend_stalled_cycles",
     "the front end, which fetches and decodes too slowly", HL_CAUSE_CODE},
    {"DISPATCH_STALL_CPI DISPATCHED_CPI", "stalls before dispatch, in the front end",
     HL_CAUSE_CODE},
    {"fetch_latency ifetch_latency frontend_latency frontend_bound_latency "
     "frontend_bound_by_latency frontend_mem_bound",
     "front-end latency: waits for instructions to be fetched"},
    {"fetch_bandwidth ifetch_bandwidth frontend_bandwidth frontend_bound_bandwidth "
     "frontend_bound_by_bandwidth",
     "front-end bandwidth: too few instructions are decoded in a cycle"},
    {"icache icache_misses frontend_mem_cache_bound frontend_cache_l1i_bound "
     "frontend_cache_l2i_bound DISPATCH_STALL_IC_MISS_CPI",
     "instruction cache misses"},
    {"itlb itlb_misses frontend_mem_tlb_bound DISPATCH_STALL_TRANSLATION_CPI",
     "instruction TLB misses"},
    {"branch_resteers branch_resteer frontend_core_flush_bound",
     "the front end's restarts after branches and flushes"},
    {"unknown_branches branch_detect", "branches that the predictor has not kept"},
    {"mite dsb_switches", "code that is not in the micro-op cache"},
    {"DISPATCH_STALL_HELD_CPI", "instructions held at dispatch"},

    {"bad_speculation slots_lost_misspeculation_fraction",
     "bad speculation: work that is thrown away", HL_CAUSE_BRANCHES},
    {"branch_mispredicts bad_speculation_mispredicts bad_speculation_from_mispredicts "
     "mispredicts_resteers DISPATCH_STALL_BR_MPRED_CPI DISPATCH_STALL_BR_MPRED_ICMISS_CPI "
     "DISPATCHED_BR_MPRED_CPI",
     "mispredicted branches", HL_CAUSE_BRANCHES},
    {"machine_clears bad_speculation_pipeline_restarts bad_speculation_from_pipeline_restarts "
     "NTC_FLUSH_STALL_CPI DISPATCH_STALL_FLUSH_CPI",
     "pipeline flushes", HL_CAUSE_CODE},

    {"backend_bound backend_stalls backend_stalled_cycles",
     "the back end, which waits for data or for execution units", HL_CAUSE_BACK_END},
    {"EXECUTION_STALL_CPI", "stalls in the execution units, loads and stores included",
     HL_CAUSE_BACK_END},
    {"resource_bound", "full queues in the back end", HL_CAUSE_MEMORY},
    {"reorder_buffer", "a reorder buffer that fills behind slow instructions"},
    {"ISSUE_STALL_CPI", "instructions that wait to be issued", HL_CAUSE_CODE},
    {"COMPLETION_STALL_CPI", "instructions that have executed and wait to complete", HL_CAUSE_CODE},
    {"core_bound backend_bound_cpu backend_bound_by_cpu backend_core_bound non_mem_scheduler "
     "ports_utilization",
     "the core: dependent instructions or busy execution units", HL_CAUSE_CODE},
    {"divider fp_divider int_divider", "divisions", HL_CAUSE_CODE},
    {"serializing_operation serialization", "serializing instructions, such as pause and fences",
     HL_CAUSE_CODE},
    {"VSU_STALL_CPI", "vector and scalar arithmetic", HL_CAUSE_CODE},
    {"BRU_STALL_CPI", "the branch unit", HL_CAUSE_CODE},
    {"SIMPLE_FX_STALL_CPI FIN_AT_DISP_STALL_CPI", "simple instructions", HL_CAUSE_CODE},

    {"memory_bound load_store_bound mem_scheduler backend_bound_memory backend_bound_by_memory "
     "backend_mem_bound backend_mem_cache_bound LSU_STALL_CPI",
     "waits for memory", HL_CAUSE_MEMORY},
    {"LOAD_STALL_CPI", "loads that wait for memory", HL_CAUSE_MEMORY},
    {"l1_bound LOAD_FINISH_STALL_CPI", "loads that stall although they hit the L1 cache",
     HL_CAUSE_MEMORY},
    {"l2_bound l2_hit_latency backend_cache_l1d_bound", "loads from the L2 cache",
     HL_CAUSE_MEMORY_LEVEL},
    {"l3_bound l3_hit_latency", "loads from the L3 cache", HL_CAUSE_MEMORY_LEVEL},
    {"DMISS_L2L3_STALL_CPI", "loads from the L2 and L3 caches", HL_CAUSE_MEMORY_LEVEL},
    {"backend_cache_l2d_bound backend_l2_miss_bound",
     "loads that miss the L2 cache, and wait for the system cache or memory",
     HL_CAUSE_MEMORY_LEVEL},
    {"dram_bound local_mem local_dram DMISS_LMEM_STALL_CPI", "loads from DRAM",
     HL_CAUSE_MEMORY_LEVEL},
    {"l3_miss_bound DMISS_L3MISS_STALL_CPI", "loads that miss the L3 cache and wait for memory",
     HL_CAUSE_MEMORY_LEVEL},
    {"mem_latency", "the latency of DRAM"},
    {"mem_bandwidth", "the bandwidth of DRAM"},
    {"remote_mem remote_dram remote_cache DMISS_OFF_CHIP_STALL_CPI DMISS_OFF_NODE_STALL_CPI",
     "loads from another chip"},
    {"pmm_bound cxl_mem_bound", "loads from CXL or persistent memory", HL_CAUSE_MEMORY_LEVEL},
    {"contested_accesses data_sharing DMISS_L21_L31_STALL_CPI",
     "loads from the caches of other cores"},
    {"store_bound backend_mem_store_bound STORE_STALL_CPI", "stores that wait for memory",
     HL_CAUSE_MEMORY_LEVEL},
    {"false_sharing", "stores to lines that other cores have modified"},
    {"dtlb_load dtlb_store backend_mem_tlb_bound TRANSLATION_STALL_CPI", "data TLB misses",
     HL_CAUSE_MEMORY_LEVEL},
    {"lock_latency", "locked instructions", HL_CAUSE_MEMORY_LEVEL},
    {"split_loads split_stores", "accesses that span two cache lines", HL_CAUSE_MEMORY_LEVEL},
    {"store_fwd_blk", "loads that an earlier store cannot be forwarded to"},
    {"fb_full", "too many L1 misses at once"},
};

const struct hl_cause *hl_cause_of(const char *metric)
{
    static const struct hl_cause unlisted = {.kind = HL_CAUSE_AS_PARENT};
    if (hl_starts_with(metric, "tma_"))
        metric += strlen("tma_");
    for (size_t at = 0; at < HL_COUNT(causes); at++) {
        struct hl_span rest = hl_span_of(causes[at].metrics), name;
        while (hl_span_split(&rest, ' ', &name)) {
            if (hl_span_is(name, metric))
                return &causes[at];
        }
    }
    return &unlisted;
}
