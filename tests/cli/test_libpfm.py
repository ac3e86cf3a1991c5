"""Our libpfm.so.4, with its built-in tables, beside the real one: one binary, run against both."""
import itertools
import os
import random
import re
import subprocess
from pathlib import Path

import libpfm
import pytest
import tables
from conftest import BUILD, ROOT, Program

PROBE = "tests/programs/pfm_probe.c"
MODIFIERS = [
    "u", "k", "u=0", "k=1", "e", "i", "c=1", "c=3", "c=256", "t=2", "t=999", "ldlat=30", "intx",
    "period=1000", "freq=10", "precise=2", "precise=9", "mg", "mh=0", "excl", "cpu=1", "pinned",
    "h", "bogus", "c", "c=x", "0x21", "u=2", "fe_thres=4"
]
FORCED = {"spr": dict(LIBPFM_FORCE_PMU="spr"), "bdx_unc_r2pcie": dict(LIBPFM_ENCODE_INACTIVE=1),
          "perf": {}}
TRACEPOINT = re.compile(r"[a-z0-9][\w-]*\tos=")
# The events with rows that libpfm4 4.13 has wrong; docs/libpfm.md lists the rows.
CORRECTED = ("MEM_TRANS_RETIRED", "UOPS_RETIRED", "EXE", "ARITH", "INT_MISC", "TOPDOWN",
             "CPU_CLK_UNHALTED", "INST_RETIRED")


@pytest.fixture(scope="module")
def ours(installed):
    return libpfm.drop_in(installed)


@pytest.fixture(scope="module")
def probe(compile_program):
    program = Program(compile_program(PROBE, "-lpfm"))
    # Later releases have corrected some rows, and added PMUs.
    if not re.search(r"^512\t0\tspr\t\d\t70\t", program("pmus").stdout, re.M) or \
            "spr_unc" in program("pmus").stdout:
        pytest.skip("the system's library is not libpfm4 4.13 for x86")
    return program


def both(probe, ours, pmu, *arguments, **options):
    return [probe(*arguments, env={**FORCED[pmu], **extra}, **options).stdout.splitlines()
            for extra in ({}, ours)]


def is_corrected(text):
    return re.match(rf"(spr::)?({'|'.join(CORRECTED)})\b", text)


@pytest.mark.parametrize("pmu", FORCED)
def test_random_strings_encode_alike_failures_included(probe, ours, pmu):
    generator = random.Random(7)
    names = [name for name in probe("names", env=FORCED[pmu]).stdout.split()
             if name.startswith(f"{pmu}::") and not is_corrected(name)]
    strings = names + sorted({":".join(name.split(":")[:3])
                              for name in names}) + ["r1d1:u", "", "x::y"]
    strings += [f"{event}:0x1" for event in sorted({name.split(":")[2] for name in names})]
    for _ in range(4000):
        name, other = generator.choice(names), generator.choice(names)
        parts = [name.lower() if generator.random() < 0.2 else name]
        parts += other.split(":")[3:] if generator.random() < 0.1 else []
        strings.append(":".join(parts + generator.sample(MODIFIERS, generator.randrange(4))))
    real, shim = both(probe, ours, pmu, "encode", input="\n".join(strings) + "\n")
    assert len(real) == len(strings) > 4000
    assert [row for row in zip(strings, real, shim) if row[1] != row[2]][:3] == []


def test_only_the_wrong_rows_differ_and_ours_are_right(probe, ours, shared):
    rows = tables.read(shared, "sapphire-rapids-core.tsv")
    real, shim = both(probe, ours, "spr", "encode",
                      input="".join(tables.libpfm_name("spr", row) + "\n" for row in rows))
    for row, theirs, line in zip(rows, real, shim):
        assert (theirs != line) == bool(row["libpfm_4_13_if_different"]), row
        assert [int(word, 16) for word in re.findall(r"config1?=(\w+)", line)[:2]] == \
            [int(row["config"], 16), int(row["config1"], 16)]


@pytest.mark.parametrize("pmu", FORCED)
def test_events_and_attributes_are_listed_alike(probe, ours, pmu):
    # Tracepoints come last. The real library finds them only under debugfs, ours under tracefs too.
    real, shim = ([
        line for line in itertools.takewhile(lambda line: not TRACEPOINT.match(line), lines)
        if not is_corrected(line) and not line.startswith("OFFCORE_RESPONSE_1\t")
    ] for lines in both(probe, ours, pmu, "events", pmu))
    assert shim == real and len(real) > 100


def test_pmus_have_the_same_numbers_and_can_be_disabled(probe, ours):
    real, shim = ([line.split("\t")[:3] + line.split("\t")[5:] for line in lines]
                  for lines in both(probe, ours, "perf", "pmus"))
    newer_core = 5  # the number that a host gets when 4.13 does not know it
    assert shim[:newer_core] + shim[newer_core + 1:] == real[:newer_core] + real[newer_core + 1:]
    present_core = re.compile(r"^\d+\t0\t\S+\t1\t\d+\t\d+ type=1 ", re.M)
    assert present_core.search(probe("pmus", env=ours).stdout)
    ours = {**ours, "LIBPFM_DISABLED_PMUS": "perf"}
    assert probe("encode", input="perf::CYCLES\n", env=ours).stdout.startswith("-4\t")


def test_misuse_gets_the_same_errors_and_worse_is_survived(probe, ours):
    real, shim = both(probe, ours, "spr", "misuse")
    assert shim == real and len(real) > 20
    assert probe("hostile", env={**ours, **FORCED["spr"]}).stdout
    assert len(set(probe("threads", env={**ours, **FORCED["spr"]}).stdout.split())) == 1


def test_our_headers_and_exports_are_the_real_ones(probe, compile_program, installed):
    own = Program(compile_program(PROBE, "-I", str(ROOT / "src/pfm/include"), "-lpfm"))
    assert own("layout").stdout == probe("layout").stdout
    real = re.search(r"libpfm.so.4 => (\S+)", installed("ldd")(probe.path).stdout)[1]
    exports = [set(re.findall(r" T (\w+)", installed("nm")("-D", library).stdout))
               for library in (real, BUILD / "libpfm/libpfm.so.4")]
    assert exports[0] == exports[1]


@pytest.mark.heavy
def test_papi_runs_unchanged(installed, ours, can_measure):
    papi = {**ours, "ASAN_OPTIONS": "detect_leaks=0"}
    assert "perf::PAGE-FAULTS" in installed("papi_native_avail")(env=papi).stdout
    counted = installed("papi_command_line")("perf::PAGE-FAULTS", env=papi,
                                             stderr=subprocess.STDOUT).stdout
    assert int(re.search(r"perf::PAGE-FAULTS :\s+(\d+)", counted)[1]) > 0


OTHER_CPUS = dict(
    snb="sandybridge", ivb="ivybridge", hsw="haswell", bdw="broadwell", skx="skylakex",
    icx="icelakex", knl="knightslanding", amd64_fam17h_zen1="amdzen1", amd64_fam17h_zen2="amdzen2",
    amd64_fam19h_zen3="amdzen3", amd64_fam19h_zen4="amdzen4")
# Names that libpfm4 lacks on one CPU, or gives other codes there than Intel does.
OTHERWISE = dict(
    snb=("LAST_LEVEL_CACHE_REFERENCES", "LAST_LEVEL_CACHE_MISSES", "BRANCH_INSTRUCTIONS_RETIRED",
         "MISPREDICTED_BRANCH_RETIRED"),
    icx=("BRANCH_INSTRUCTIONS_RETIRED", "MISPREDICTED_BRANCH_RETIRED"))


@pytest.mark.parametrize("pmu", OTHER_CPUS)
def test_built_in_names_of_other_cpus_have_libpfms_codes(hwlens, probe, pmu):
    own = re.findall(r"^event (\w+)", (ROOT / "data/events/x86-libpfm.txt").read_text(), re.M)
    rows = [row for row in hwlens.rows("list", "--model", OTHER_CPUS[pmu])
            if row["name"].split(".")[0] in own and row["name"] not in OTHERWISE.get(pmu, ())]
    real = probe("encode", input="".join(f"{pmu}::{row['name']}\n" for row in rows),
                 env=dict(LIBPFM_FORCE_PMU=pmu)).stdout
    assert len(rows) >= 5
    ours = hwlens.rows("encode", "--model", OTHER_CPUS[pmu], *(row["name"] for row in rows))
    assert [row["config"] for row in ours] == \
        [re.search(r"config=(\w+)", line)[1] for line in real.splitlines()]


@pytest.mark.heavy
@pytest.mark.parametrize("pmu", ["snb", "ivb", "hsw", "skx", "knl", "amd64_fam17h_zen1",
                                 "amd64_fam17h_zen2", "amd64_fam19h_zen3"])
def test_papis_presets_work_on_other_cpus(installed, ours, vendor_catalog, can_measure, pmu):
    """PAPI crashes on some presets when it can find only a part of their events."""
    papi = {**ours, "ASAN_OPTIONS": "detect_leaks=0", "LIBPFM_FORCE_PMU": pmu}
    installed("papi_avail")(env=papi)
    papi["HWLENS_CATALOG"] = vendor_catalog
    available = re.findall(r"^(PAPI_\w+) +\w+ +Yes", installed("papi_avail")(env=papi).stdout, re.M)
    assert {"PAPI_TOT_CYC", "PAPI_TOT_INS"} <= set(available)


def test_tracepoints_have_the_kernels_ids(probe, ours):
    events = Path("/sys/kernel/tracing/events")
    if not os.access(events / "sched/sched_switch/id", os.R_OK):
        pytest.skip("tracefs cannot be read")
    ids = {f"perf::{path.parent.parent.name}:{path.parent.name}": (int(path.read_text()), 0)
           for path in events.glob("*/*/id")}
    listed = set(probe("names", env=ours).stdout.split())
    assert {name for name in listed if re.match(r"perf::[a-z0-9_-]+:", name)} <= set(ids) <= listed
    some = list(ids)[::50]
    assert [libpfm.configs(answer) for answer in libpfm.answers(probe, some, ours)] == \
        [ids[name] for name in some]
