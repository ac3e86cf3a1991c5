"""Builds the sysfs trees of real machines, for `--sysfs DIR` and perf's SYSFS_PATH.

    tree = sysfs.build("alderlake", tmp_path)
    hwlens("encode", "--sysfs", tree, "cycles")

PMU names, types and capabilities are those of machines seen in public recordings, where there is
one; formats and aliases are what their kernel drivers publish. `tree.cpuid` is for PERF_CPUID.
"""
import os
from pathlib import Path


class Tree(os.PathLike):
    def __init__(self, root):
        self.root = Path(root)
        self.cpuid = None
        self.pmu("software", 1)
        self.pmu("tracepoint", 2)
        self.pmu("breakpoint", 5)
        self.settings(perf_event_paranoid=2, nmi_watchdog=0, perf_event_mlock_kb=516,
                      perf_event_max_sample_rate=100000)

    def __fspath__(self):
        return str(self.root)

    __str__ = __fspath__

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(f"{text}\n")

    def settings(self, **values):
        for name, value in values.items():
            self.write(f"proc/sys/kernel/{name}", value)

    def pmu(self, name, number, formats=None, events=None, caps=None, **files):
        """`files` are those beside `type`: cpus, cpumask, identifier."""
        folder = f"bus/event_source/devices/{name}"
        for file, text in {"type": number, **files}.items():
            self.write(f"{folder}/{file}", text)
        for part, entries in (("format", formats), ("events", events), ("caps", caps)):
            for file, text in (entries or {}).items():
                self.write(f"{folder}/{part}/{file}", text)

    def units(self, name, numbers, formats, events=None, **files):
        for instance, number in enumerate(numbers):
            self.pmu(f"{name}_{instance}", number, formats, events, **files)

    def cpus(self, sockets=1, cores=2, threads=2):
        """Numbered as x86 does: first the first thread of every core. A node for each socket."""
        count = sockets * cores * threads
        for file in ("online", "present", "possible"):
            self.write(f"devices/system/cpu/{file}", f"0-{count - 1}")
        self.write("devices/system/cpu/smt/active", int(threads > 1))
        for cpu in range(count):
            place = {"core_id": cpu % cores, "die_id": 0,
                     "physical_package_id": cpu // cores % sockets}
            for file, number in place.items():
                self.write(f"devices/system/cpu/cpu{cpu}/topology/{file}", number)
        for node in range(sockets):
            self.node(node, ",".join(str(cpu) for cpu in range(count)
                                     if cpu // cores % sockets == node))

    def node(self, number, cpus):
        self.write(f"devices/system/node/node{number}/cpulist", cpus)

    def x86(self, vendor, family, model, stepping, description, flags="fpu tsc"):
        self.cpuid = f"{vendor}-{family}-{model:X}-{stepping:X}"
        self.write("proc/cpuinfo",
                   f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\n"
                   f"model\t\t: {model}\nmodel name\t: {description}\nstepping\t: {stepping}\n"
                   f"flags\t\t: {flags}\n")

    def tracepoint(self, name, number):
        self.write(f"kernel/tracing/events/{name.replace(':', '/')}/id", number)


INTEL = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "pc": "config:19",
         "inv": "config:23", "cmask": "config:24-31", "offcore_rsp": "config1:0-63",
         "ldlat": "config1:0-15"}
FRONTEND = {"frontend": "config1:0-23"}
TRANSACTIONS = {"in_tx": "config:32", "in_tx_cp": "config:33"}
ANY_THREAD = {"any": "config:21"}
INTEL_EVENTS = {
    "cpu-cycles": "event=0x3c", "instructions": "event=0xc0", "ref-cycles": "event=0x00,umask=0x03",
    "branch-instructions": "event=0xc4", "branch-misses": "event=0xc5",
    "cache-references": "event=0x2e,umask=0x4f", "cache-misses": "event=0x2e,umask=0x41",
    "bus-cycles": "event=0x3c,umask=0x01", "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
    "mem-stores": "event=0xd0,umask=0x82"}
GOLDEN_COVE_EVENTS = {
    **INTEL_EVENTS, "mem-stores": "event=0xcd,umask=0x2", "mem-loads-aux": "event=0x03,umask=0x82",
    "slots": "event=0x00,umask=0x4",
    **{f"topdown-{name}": f"event=0x00,umask={0x80 + index:#x}" for index, name in enumerate(
        ["retiring", "bad-spec", "fe-bound", "be-bound", "heavy-ops", "br-mispredict", "fetch-lat",
         "mem-bound"])}}
GRACEMONT_EVENTS = {
    **INTEL_EVENTS, "mem-loads": "event=0xd0,umask=0x5,ldlat=3",
    "mem-stores": "event=0xd0,umask=0x6", "topdown-fe-bound": "event=0x71,umask=0x0",
    "topdown-retiring": "event=0xc2,umask=0x0", "topdown-bad-spec": "event=0x73,umask=0x0",
    "topdown-be-bound": "event=0x74,umask=0x0"}
UNCORE = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "inv": "config:23",
          "thresh": "config:24-31"}
AMD = {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
       "inv": "config:23", "cmask": "config:24-31"}
AMD_EVENTS = {
    "cpu-cycles": "event=0x76", "instructions": "event=0xc0", "branch-instructions": "event=0xc2",
    "branch-misses": "event=0xc3", "cache-references": "event=0x60,umask=0xff",
    "cache-misses": "event=0x64,umask=0x09", "stalled-cycles-frontend": "event=0xa9"}


def scaled(name, terms, scale, unit):
    return {name: terms, f"{name}.scale": scale, f"{name}.unit": unit}


def intel_caps(name, branches=32):
    return {"branches": branches, "max_precise": 3, "pmu_name": name}


def memory_controller(read, write):
    return {**scaled("cas_count_read", read, "6.103515625e-5", "MiB"),
            **scaled("cas_count_write", write, "6.103515625e-5", "MiB")}


def add_msr(tree, number):
    tree.pmu("msr", number, {"event": "config:0-63"},
             {"tsc": "event=0x00", "aperf": "event=0x01", "mperf": "event=0x02"})


def add_power(tree, number, cpumask):
    tree.pmu("power", number, {"event": "config:0-7"},
             scaled("energy-pkg", "event=0x02", "2.3283064365386962890625e-10", "Joules"),
             cpumask=cpumask)


def sapphirerapids(tree):
    """Two sockets and a node of CXL memory. No recording gives its types but that of `cpu`."""
    tree.x86("GenuineIntel", 6, 0x8F, 8, "Intel(R) Xeon(R) Platinum 8480+")
    tree.cpus(sockets=2)
    tree.node(2, "")
    tree.pmu("cpu", 4, {**INTEL, **FRONTEND, **TRANSACTIONS}, GOLDEN_COVE_EVENTS,
             intel_caps("sapphire_rapids"))
    tree.units("uncore_imc", range(20, 28), UNCORE,
               memory_controller("event=0x05,umask=0xcf", "event=0x05,umask=0xf0"), cpumask="0,2")
    tree.units("uncore_cha", range(30, 34),
               {**UNCORE, "umask": "config:8-15,32-63", "tid_en": "config:16",
                "filter_tid": "config1:0-9"}, cpumask="0,2")
    add_msr(tree, 10)
    add_power(tree, 11, "0,2")


def skylakex(tree):
    tree.x86("GenuineIntel", 6, 0x55, 4, "Intel(R) Xeon(R) Platinum 8173M CPU @ 2.00GHz")
    tree.cpus(sockets=2)
    tree.pmu("cpu", 4, {**INTEL, **FRONTEND, **TRANSACTIONS, **ANY_THREAD}, INTEL_EVENTS,
             intel_caps("skylake"))
    tree.units("uncore_imc", range(13, 19), UNCORE,
               {"clockticks": "event=0x00,umask=0x00",
                **memory_controller("event=0x04,umask=0x03", "event=0x04,umask=0x0c")},
               cpumask="0,2")
    tree.units(
        "uncore_cha", range(26, 54), {
            **UNCORE, "tid_en": "config:19",
            "filter_tid": "config1:0-8",
            "filter_state": "config1:17-26",
            "filter_rem": "config1:32",
            "filter_loc": "config1:33",
            "filter_nm": "config1:36",
            "filter_all_op": "config1:35",
            "filter_not_nm": "config1:37",
            "filter_opc0": "config1:41-50",
            "filter_opc1": "config1:51-60"
        }, cpumask="0,2")
    add_msr(tree, 10)
    add_power(tree, 9, "0,2")


def broadwellx(tree):
    """The uncore types are those of an Ivy Bridge server, whose units are the same."""
    tree.x86("GenuineIntel", 6, 0x4F, 1, "Intel(R) Xeon(R) CPU E5-2690 v4 @ 2.60GHz")
    tree.cpus(sockets=2)
    tree.pmu("cpu", 4, {**INTEL, **TRANSACTIONS, **ANY_THREAD}, INTEL_EVENTS,
             intel_caps("broadwell", branches=16))
    tree.pmu("uncore_r2pcie", 16, UNCORE, cpumask="0,2")
    tree.units("uncore_imc", (14, 15, 12, 13), UNCORE,
               memory_controller("event=0x04,umask=0x03", "event=0x04,umask=0x0c"), cpumask="0,2")
    add_msr(tree, 7)
    add_power(tree, 10, "0,2")


def nehalem(tree):
    tree.x86("GenuineIntel", 6, 0x1A, 5, "Intel(R) Xeon(R) CPU X5570 @ 2.93GHz")
    tree.cpus()
    events = {**INTEL_EVENTS, "mem-loads": "event=0x0b,umask=0x10,ldlat=3"}
    del events["mem-stores"]
    tree.pmu("cpu", 4, {**INTEL, **ANY_THREAD}, events,
             {"branches": 16, "max_precise": 2, "pmu_name": "nehalem"})


def alderlake(tree):
    tree.x86("GenuineIntel", 6, 0x9A, 3, "12th Gen Intel(R) Core(TM) i7-1260P")
    tree.cpus(cores=16, threads=1)
    for cpu in range(8):
        tree.write(f"devices/system/cpu/cpu{cpu}/topology/core_id", cpu // 2)
    tree.write("devices/system/cpu/smt/active", 1)
    caps = intel_caps("alderlake_hybrid")
    tree.pmu("cpu_core", 4, {**INTEL, **FRONTEND}, GOLDEN_COVE_EVENTS, caps, cpus="0-7")
    tree.pmu("cpu_atom", 10, INTEL, GRACEMONT_EVENTS, caps, cpus="8-15")
    tree.units("uncore_cbox", range(14, 20), UNCORE, cpumask="0")
    add_msr(tree, 13)
    add_power(tree, 29, "0")


def add_amd(tree, types, op_formats=None, fetch_formats=None, op_caps=None, fetch_caps=None):
    tree.cpus(cores=4)
    tree.pmu("cpu", 4, AMD, AMD_EVENTS, {"max_precise": 0})
    tree.pmu("ibs_op", types["ibs_op"], {"cnt_ctl": "config:19", **(op_formats or {})},
             caps=op_caps)
    tree.pmu("ibs_fetch", types["ibs_fetch"], {"rand_en": "config:57", **(fetch_formats or {})},
             caps=fetch_caps)
    add_msr(tree, types["msr"])


def add_zen4_uncore(tree, fabric, cache):
    tree.pmu("amd_df", fabric, {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"},
             cpumask="0")
    tree.pmu("amd_l3", cache,
             {"event": "config:0-7", "umask": "config:8-15", "coreid": "config:42-44",
              "enallslices": "config:46", "enallcores": "config:47", "sliceid": "config:48-50",
              "threadmask": "config:56-57"}, cpumask="0,2")


def amdzen2(tree):
    tree.x86("AuthenticAMD", 23, 0x71, 0, "AMD Ryzen 9 3900X 12-Core Processor")
    add_amd(tree, {"ibs_op": 11, "ibs_fetch": 10, "msr": 13})


def amdzen4(tree):
    """Under a kernel that has no software filter for IBS yet."""
    tree.x86("AuthenticAMD", 25, 0x11, 0, "AMD Eng Sample: 100-000000894-04")
    caps = {"zen4_ibs_extensions": 1}
    add_amd(tree, {"ibs_op": 10, "ibs_fetch": 9, "msr": 21}, {"l3missonly": "config:16"},
            {"l3missonly": "config:59"}, caps, caps)
    add_zen4_uncore(tree, 11, 12)


def amdzen5(tree):
    tree.x86("AuthenticAMD", 26, 0x44, 0, "AMD Ryzen 9 9950X 16-Core Processor")
    caps = {"zen4_ibs_extensions": 1}
    add_amd(tree, {"ibs_op": 11, "ibs_fetch": 10, "msr": 17},
            {"l3missonly": "config:16", "ldlat": "config1:0-11", "swfilt": "config2:0"},
            {"l3missonly": "config:59", "swfilt": "config2:0"},
            {**caps, "ldlat": 1, "dtlb_pgsize": 1}, caps)
    add_zen4_uncore(tree, 12, 13)
    tree.units("amd_umc", (14, 15), {"event": "config:0-7", "rdwrmask": "config:8-9"}, cpumask="0")


def power10(tree):
    tree.cpuid = "0x00800200"
    tree.write("proc/cpuinfo", "processor\t: 0\ncpu\t\t: POWER10 (architected), altivec supported\n"
                               "revision\t: 2.0 (pvr 0080 0200)\n\nplatform\t: pSeries\n")
    tree.cpus(cores=1, threads=8)
    bits = {"event": "0-59", "pmcxsel": "0-7", "mark": "8", "combine": "10-11", "unit": "12-15",
            "pmc": "16-19", "cache_sel": "20-21", "sdar_mode": "22-23", "sample_mode": "24-28",
            "thresh_sel": "29-31", "thresh_stop": "32-35", "thresh_start": "36-39",
            "l2l3_sel": "40-44", "src_sel": "45-46", "invert_bit": "47", "src_mask": "48-53",
            "src_match": "54-59", "radix_scope": "9"}
    tree.pmu("cpu", 4,
             {**{name: f"config:{at}" for name, at in bits.items()}, "thresh_cmp": "config1:0-17"},
             {"cpu-cycles": "event=0x600f4", "instructions": "event=0x500fa",
              "mem-loads": "event=0x35340401e0", "mem-stores": "event=0x353c0401e0"},
             {"pmu_name": "POWER10"})


def add_arm(tree, midr):
    tree.cpuid = f"{midr:#018x}"
    tree.cpus(cores=4, threads=1)
    for cpu in range(4):
        tree.write(f"devices/system/cpu/cpu{cpu}/regs/identification/midr_el1", tree.cpuid)
    tree.pmu("armv8_pmuv3_0", 10, {
        "event": "config:0-15",
        "long": "config1:0",
        "rdpmc": "config1:1"
    }, {
        "cpu_cycles": "event=0x0011",
        "inst_retired": "event=0x0008",
        "l1d_cache": "event=0x0004",
        "l1d_cache_refill": "event=0x0003"
    }, {
        "slots": "0x00000000",
        "bus_slots": "0x00000000",
        "bus_width": "0x00000000"
    }, cpus="0-3")


def cortex_a72(tree):
    add_arm(tree, 0x410FD080)


def neoverse_n2(tree):
    """No recording gives its types."""
    add_arm(tree, 0x410FD490)
    tree.write("bus/event_source/devices/armv8_pmuv3_0/caps/slots", "0x00000005")
    tree.pmu("arm_spe_0", 11,
             {"ts_enable": "config:0", "pa_enable": "config:1", "jitter": "config:16",
              "branch_filter": "config:32", "load_filter": "config:33", "store_filter": "config:34",
              "event_filter": "config1:0-63", "min_latency": "config2:0-11"},
             caps={"min_interval": 1024}, cpumask="0-3")


def guest(tree):
    """A VM whose hypervisor hides the PMU."""
    tree.x86("AuthenticAMD", 25, 0x01, 1, "AMD EPYC", flags="fpu tsc hypervisor")
    tree.cpus(cores=2, threads=1)
    add_msr(tree, 8)


MACHINES = {make.__name__.replace("_", "-"): make for make in (
    sapphirerapids, skylakex, broadwellx, nehalem, alderlake, amdzen2, amdzen4, amdzen5, power10,
    cortex_a72, neoverse_n2, guest)}


def build(machine, folder):
    """Makes the tree of one of MACHINES inside `folder`. It can be added to afterwards."""
    tree = Tree(Path(folder) / machine)
    MACHINES[machine](tree)
    return tree
