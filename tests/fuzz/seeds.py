"""Writes each fuzz target's first inputs into FOLDER/TARGET. Usage: seeds.py FOLDER"""
import json
import struct
import sys
import tempfile
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent.parent / part) for part in ("", "cli")]

import made_up_libpfm  # noqa: E402
import samples  # noqa: E402
import spe  # noqa: E402
from conftest import BUILD, Program  # noqa: E402
from test_catalog import EVENTS  # noqa: E402
from test_metrics import FORMS, TEXT  # noqa: E402

MAP = "Family-model,Version,Filename,EventType\nGenuineIntel-6-(3C|8F),v1,sapphirerapids,core\n"
ENTRIES = [
    *EVENTS, {
        "EventName": "UNC_DEMO.X",
        "EventCode": "0x1",
        "Unit": "CHA",
        "PerPkg": "1",
        "Filter": "config1=0x4",
        "ScaleUnit": "64Bytes",
        "Compat": "a|b"
    }, {
        "EventName": "OCR.DEMO",
        "EventCode": "0x2A,0x2B",
        "MSRIndex": "0x1a6",
        "MSRValue": "0x1",
        "Counter": "0,1",
        "PEBS": "1"
    }, {
        "ArchStdEvent": "CPU_CYCLES"
    }
]


def stacks():
    """A copy of a stack with two frame records, and an LBR call stack."""
    recording = samples.Recording()
    fields = "IDENTIFIER IP TID TIME CALLCHAIN "
    recording.event("dwarf", fields=fields + "REGS_USER STACK_USER", regs_user=0x1c0, stack_user=32)
    recording.event("lbr", fields=fields + "BRANCH_STACK", branch_sample_type=1 << 11)
    recording.mmap(0x1000, 0x1000)
    recording.sample(ip=0x1010, regs_user=[0x7000, 0x7000, 0x1010],
                     stack=struct.pack("<4Q", 0x7010, 0x1020, 0, 0x1030))
    recording.sample(event=1, ip=0x1010, branches=[0x1020, 0x1000, 0])
    return recording


def spe_packets():
    return b"".join(2 * spe.record(**values) for values in (
        dict(source=9, context=1001), dict(ticks=None, physical=1), dict(operation=0x0b, width=4),
        dict(kind=spe.OTHER, operation=0x08), dict(kind=spe.BRANCH, level=2)))


def spe_trace():
    """A record that continues in the next buffer, and threads from switches."""
    trace = spe.Trace(midrs=[spe.N1, spe.HIP12], clock=(1, 2, 3, 4, 2**56 - 1, 1, 1))
    trace.switch(spe.START, 1, (1000, 1000), (1000, 1001))
    trace.buffer(spe_packets()[:80])
    trace.buffer(spe_packets()[80:-3], flags=spe.PARTIAL)
    trace.buffer(spe.record() * 2, cpu=1)
    return trace


def recordings(folder):
    for make in (samples.everything, samples.timer, stacks, spe_trace):
        for options in ({}, dict(layout="pipe"), dict(big_endian=True), dict(compressed=2),
                        dict(crash_safe=True, unfinished=True)):
            data = make().write(folder / "seed", **options).read_bytes()
            yield from (data + bytes([command]) for command in (0, 4, 6, 9, 10, 11, 14, 15, 16, 19))


def compiled_catalog(hwlens, folder):
    (folder / "arch/x86/sapphirerapids").mkdir(parents=True)
    (folder / "arch/x86/mapfile.csv").write_text(MAP)
    (folder / "arch/x86/sapphirerapids/events.json").write_text(json.dumps(ENTRIES))
    for source in (folder / "arch", made_up_libpfm.write(folder / "libpfm")):
        hwlens("catalog", "import", "--catalog", folder / "compiled", source)
    return (folder / "compiled").read_bytes()


def stat_record(folder):
    recording = samples.Recording()
    recording.event("cycles", type=0)
    recording.record(75, words=[1, 0, 0])
    recording.record(78, words=[1, 100], bytes=struct.pack("<d", 0.5))
    for time in (1, 2):
        recording.record(76, words=[100, 0, 50 * time, 9 * time, 3 * time])
        recording.record(77, words=[0, time * 10**9])
    return recording.write(folder / "stat").read_bytes()


def seeds(folder):
    hwlens = Program(BUILD / "hwlens", HWLENS_CATALOG="")
    return {
        "recording": recordings(folder),
        "event": ["spr::MEM_LOAD_RETIRED:L1_HIT:u:c=1", "{cycles,r01d1:upp}:S,mem:0x10/8:w",
                  "cpu/event=0xd1,umask=1,name='x'/k", "bdx_unc_r2pcie::UNC_R2_RING_AD_USED:CW:t=2",
                  "ibs_op/ldlat=128/", "perf::L1-DCACHE-LOADS:period=3", "PM_DATA_FROM_L2,sched:*"],
        "expression": ["x=d_ratio(a, cycles) if #smt_on > 0 else min(b, 1e3) % 2,y=x * -x ",
                       "x=cpu_core@b\\,cmask\\=1@ + source_count(a) | has_event(b) ^ duration_time",
                       "x = strcmp_cpuid_str(0x410fd490)\ny = x\n", json.dumps(ENTRIES),
                       json.dumps(ENTRIES) + " "],
        "counts": [*FORMS.values(), TEXT.encode("utf-16"), stat_record(folder),
                   "1.000000000,S0-D0-C1,2,47,,PM_RUN_INST_CMPL,0.5%,130,50.00,,\n" * 2,
                   "     1.000000000 CPU3   1 234   cpu_atom/cycles/  ( +-  1,20% )  (20,10%)\n",
                   *(hwlens("metrics", "--format", form, "-", input=TEXT).stdout
                     for form in ("json", "csv"))],
        "vendor": [MAP + "\0" + json.dumps(ENTRIES)],
        "libpfm": ["\0".join([*made_up_libpfm.FILES.values(), event])
                   for event in made_up_libpfm.ENCODINGS],
        "catalog": [compiled_catalog(hwlens, folder)],
        "spe": [spe_packets(), b"\x23\x00" + spe_packets()[5:]],
        "heap": [samples.heap_payload()],
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for target, inputs in seeds(Path(scratch)).items():
            folder = Path(sys.argv[1]) / target
            folder.mkdir(parents=True, exist_ok=True)
            for number, data in enumerate(inputs):
                (folder /
                 f"seed-{number}").write_bytes(data.encode() if isinstance(data, str) else data)


if __name__ == "__main__":
    main()
