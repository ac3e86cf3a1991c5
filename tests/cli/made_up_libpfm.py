"""A small source tree in the form of a libpfm4 release. Its events are invented."""

LIST = """
#include "pfmlib_priv.h"
static pfmlib_pmu_t *pfmlib_pmus[] = {
#ifdef CONFIG_PFMLIB_ARCH_X86
    &demo_core_support,
    &demo_box0_support, &demo_box1_support,
#elif defined(CONFIG_PFMLIB_ARCH_SPARC) || 0
    &never_support,
#endif
};
"""

HEADER = """
typedef enum { PFM_PMU_CORE = 74, PFM_PMU_BOX0 = 0x70 + 43, PFM_PMU_BOX1, PFM_PMU_MAX } pmu_t;
#define SIZE(array) (sizeof(array) / sizeof(typeof(*(array))))
#define INTEL_X86_NCOMBO (1 << 0)
#define INTEL_X86_DFL (1 << 3)
#define INTEL_X86_LDLAT 0x1000
#define INTEL_X86_NHM_OFFCORE 0x80
#define _INTEL_X86_ATTR_K 1
#define _INTEL_X86_ATTR_U 2
#define _INTEL_X86_ATTR_C 16
#define _INTEL_X86_ATTR_LDLAT 64
#define _SNBEP_UNC_ATTR_E 1
#define _SNBEP_UNC_ATTR_T8 4
#define CORE_MODIFIERS (_INTEL_X86_ATTR_K | _INTEL_X86_ATTR_U | \\
                        _INTEL_X86_ATTR_C)
"""

TABLES = """
#include "pfmlib_priv.h"
static const mask_t colours[] = {
    { .uname = "RED", .udesc = "Red " "ones", .ucode = 0x100, .uflags = INTEL_X86_DFL },
    { .uname = "BLUE", .udesc = "Blue ones", .ucode = 0x200 }, /* { .uname = "GONE" }, */
    { .uname = "PURPLE", .udesc = "Both", .uequiv = "RED:BLUE" },
    { .uname = "BUSY", .udesc = "Cycles", .ucode = 0x400 | (3 << 24), .modhw = _INTEL_X86_ATTR_C,
      .uflags = INTEL_X86_NCOMBO },
    { .uname = "SLOW", .udesc = "Slow ones", .ucode = 0x800, .uflags = INTEL_X86_LDLAT },
};
static const mask_t routes[] = {
    { .uname = "READ", .udesc = "Reads", .ucode = 1ULL << 8, .grpid = 0 },
    { .uname = "NEAR", .udesc = "From near", .ucode = 1ULL << (16 + 8), .grpid = 1,
      .uflags = INTEL_X86_DFL },
    { .uname = "FAR", .udesc = "From afar", .ucode = 1ULL << (33 + 8), .grpid = 1 },
};
static const entry_t core_events[] = {
    { .name = "DEMO_COLOUR", .desc = "Coloured things", .code = 0x12, .ngrp = 1, .umasks = colours,
      .numasks = SIZE(colours), .modmsk = CORE_MODIFIERS | _INTEL_X86_ATTR_LDLAT },
    { .name = "DEMO_ROUTE", .desc = "Requests", .code = 0x1b7, .ngrp = 2, .umasks = routes,
      .numasks = SIZE(routes), .modmsk = CORE_MODIFIERS, .flags = INTEL_X86_NHM_OFFCORE },
    { .name = "DEMO_BLUE", .desc = "Another name", .equiv = "DEMO_COLOUR:BLUE", .code = 0x12 },
};
static const mask_t lookups[] = {
    { .uname = "ANY", .udesc = "In any state", .ucode = 0x1100, .ufilters[0] = 0x7fULL << 17 },
};
static const entry_t box_events[] = {
    { .name = "UNC_DEMO", .desc = "Lookups", .code = 0x34 | 1 << 21, .ngrp = 1, .umasks = lookups,
      .numasks = 1, .modmsk = _SNBEP_UNC_ATTR_E | _SNBEP_UNC_ATTR_T8 },
};
static int detect(void *pmu) { return pmu ? 0 : -1; }
pfmlib_pmu_t demo_core_support = {
    .name = "hsw", .desc = "A core", .pmu = PFM_PMU_CORE, .pe = core_events, .supported_plm = 0xf,
    .get_event_encoding[PFM_OS_NONE] = pfm_intel_x86_get_encoding, .pmu_detect = detect,
};
#define BOX(n) pfmlib_pmu_t demo_box##n##_support = { \\
    .name = "hswep_unc_cbo" #n, .perf_name = "uncore_cbox_" #n, .pmu = PFM_PMU_BOX##n, \\
    .type = PFM_PMU_TYPE_UNCORE, .pe = box_events, \\
    .get_event_encoding[PFM_OS_NONE] = pfm_intel_snbep_unc_get_encoding }
BOX(0);
BOX(1);
"""

FILES = {"lib/pfmlib_common.c": LIST, "lib/pfmlib_priv.h": HEADER,
         "lib/pfmlib_intel_demo.c": TABLES}

# Each string's config and config1, worked out from the tables above. A stored catalog has them too.
ENCODINGS = {
    "hsw::DEMO_COLOUR": (0x112, 0),
    "hsw::demo_colour:blue:c=2": (0x2000212, 0),
    "hsw::DEMO_COLOUR:PURPLE": (0x312, 0),
    "hsw::DEMO_COLOUR:BUSY:c=3": (0x3000412, 0),
    "hsw::DEMO_COLOUR:SLOW:ldlat=30": (0x812, 30),
    "hsw::DEMO_BLUE": (0x212, 0),
    "hsw::DEMO_ROUTE:READ": (0x1b7, 0x10001),
    "hsw::DEMO_ROUTE:FAR:READ": (0x1b7, 0x200000001),
    "hswep_unc_cbo1::UNC_DEMO:ANY:e:t=5": (0x5241134, 0xfe0000),
}


def write(folder, change=lambda text: text):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(change(text).encode())
    return folder


def encodings(hwlens):
    return {row["event"]: (int(row["config"], 16), int(row["config1"], 16))
            for row in hwlens.rows("encode", *ENCODINGS)}
