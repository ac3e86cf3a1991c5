"""What real drivers write and offer, by machine/errata.c. Refusals and rings are in tests/unit."""
import re

import pytest
import sysfs
import words
from binaries import file_offset, heavy, symbols_of
from conftest import ROOT
from recordings import (CONTEXT_KERNEL, CONTEXT_USER, MEMORY_FIELDS, READ_LOST, Recording,
                        ibs_raw)
from stacks import our_stacks

LINE = 0x7f0000001000
INTEL, ZEN2, ZEN4 = "GenuineIntel,6,154,3", "AuthenticAMD,23,113,0", "AuthenticAMD,25,17,1"
POWER = dict(arch="ppc64le", cpuid="0x00800200")
NOT_AVAILABLE = 0x1e05080021


def start(event, **machine):
    recording = Recording(**machine)
    recording.pmu("ibs_op", 11)
    recording.event(**event)
    recording.comm("server")
    recording.mmap(0x400000, 0x1000, "/opt/server")
    recording.mmap(LINE, 0x1000, access="rw-p")
    return recording


def contend(recording, path, address=lambda thread: LINE + 8 * thread, big_endian=False, **sample):
    for thread in (1, 2) * 200:
        recording.sample(tid=1000 + thread, cpu=thread, ip=0x400000, addr=address(thread), **sample)
    return recording.write(path / "perf.data", big_endian=big_endian)


def counted(hwlens, path):
    totals, = hwlens.json("sharing", "-i", path)["totals"]
    return {key for key, count in totals.items() if count}


def only_row(hwlens, path, keys):
    row, = hwlens.rows("report", "-i", path, "-s", keys)
    return tuple(row[key] for key in keys.split(","))


@pytest.mark.parametrize("has_ldlat", [False, *heavy(True)])
def test_a_kind_of_core_that_is_offline_is_left_out(hwlens, tmp_path, has_ldlat):
    tree = sysfs.build("alderlake", tmp_path)
    tree.write("bus/event_source/devices/cpu_atom/cpus", "")
    if not has_ldlat:
        (tree.root / "bus/event_source/devices/cpu_atom/format/ldlat").unlink()
    plan = hwlens.json("record", "--plan", "--sysfs", tree, "--", "true")
    assert plan["source"] == "hardware" and {row["pmu"] for row in plan["rows"]} == {"cpu_core"}
    assert [row["pmu"] for row in hwlens.rows("encode", "--sysfs", tree, "cycles")] == ["cpu_core"]


@pytest.mark.heavy
def test_generic_events_name_the_only_kind_of_core_that_is_online(hwlens, tmp_path):
    tree = sysfs.build("alderlake", tmp_path)
    tree.write("bus/event_source/devices/cpu_core/cpus", "")
    row, = hwlens.rows("encode", "--sysfs", tree, "instructions")
    assert (row["pmu"], int(row["config"], 16)) == ("cpu_atom", 10 << 32 | 1)


@pytest.mark.parametrize("empty", [0x5080021, *heavy(NOT_AVAILABLE, 0)])
def test_ibs_before_6_1_is_read_from_its_registers(hwlens, tmp_path, empty):
    load_from_ram = 1 | 1 << 7 | 1 << 17 | 1 << 20 | 250 << 32
    recording = start(dict(name="ibs_op//", type=11, fields=MEMORY_FIELDS + " RAW"), cpuid=ZEN2,
                      os_release="5.15.0-91-generic")
    registers = [3 << 17, 0x400000, 300 << 16, 3, load_from_ram, LINE, 0, 0]
    recording.sample(ip=0x400000, data_src=empty, raw=ibs_raw(0x3ff, registers))
    path = recording.write(tmp_path / "p")
    assert only_row(hwlens, path, "op,level,local_weight,ins_lat,dcacheline") \
        == ("LOAD", "local RAM", 250, 300, hex(LINE))


@pytest.mark.parametrize("big_endian", [False, *heavy(True)])
@pytest.mark.parametrize("config, op, verdicts", [(0x6d0, "STORE", ["false sharing"]),
                                                  *heavy((0x5d0, "LOAD", []))])
def test_the_store_event_of_e_cores_gives_the_direction(hwlens, tmp_path, config, op, verdicts,
                                                        big_endian):
    recording = start(dict(type=10, config=config, precise_ip=2), cpuid=INTEL, os_release="6.8.0")
    path = contend(recording, tmp_path, big_endian=big_endian, data_src=words.L1_HIT)
    assert only_row(hwlens, path, "op") == (op,)
    assert [row["verdict"] for row in hwlens.rows("sharing", "-i", path)] == verdicts


@pytest.mark.parametrize("big_endian", [False, *heavy(True)])
def test_all_ones_is_no_address_on_power(hwlens, tmp_path, big_endian):
    path = contend(start(dict(config=0x353c0401e0), **POWER), tmp_path, lambda _: -1, big_endian,
                   data_src=words.STORE_HIT)
    assert hwlens.rows("sharing", "-i", path) == []
    assert counted(hwlens, path) == {"stores", "no_address"}
    assert hwlens.json("report", "-i", path, "-s", "mem")["events"][0]["with_address"] == 0


@pytest.mark.heavy
def test_a_page_fault_may_be_at_all_ones(hwlens, tmp_path):
    recording = start(dict(type=1, config=2, fields="IP TID TIME ADDR"), **POWER)
    recording.sample(ip=0x400000, addr=-1)
    assert hwlens.json("report", "-i", recording.write(tmp_path / "p"))["events"][0]["with_address"]


def hitm(flags, **more):
    return words.word(flags=flags, snoop=words.HITM, **more)


NEAR = words.HIT | words.REMOTE_CACHE
PEER, ANY = ("another core's cache", "local", "local_hitm"), words.NUMBER_ANY_CACHE
REMOTE = ("remote cache", "remote but socket unknown")


@pytest.mark.parametrize("cpuid, word, expected", [
    (ZEN4, hitm(NEAR, number=15), PEER),
    *heavy(
        (INTEL, hitm(words.MISS | words.L3, number=words.NUMBER_L3), PEER),
        (ZEN2, hitm(NEAR | words.L3, number=ANY, hops=1), PEER),
        (ZEN2, hitm(NEAR | words.L3, number=15), PEER),
        (ZEN4, hitm(NEAR, number=ANY, remote=True, hops=1), PEER),
        (INTEL, hitm(NEAR, number=15), (*REMOTE, "remote_hitm")),
        (INTEL, words.word(flags=words.HIT, number=ANY, remote=True, snoop=0) | 1 << 38,
         (*REMOTE, "remote_hit")),
        (INTEL, words.word(flags=words.HIT, number=14, remote=True, snoop=words.SNOOP_HIT),
         ("PMEM", REMOTE[1], "pmem")),
        (INTEL, hitm(words.HIT, number=words.NUMBER_RAM, remote=True), (*REMOTE, "remote_hitm")),
    ),
], ids=["Zen 4 on 6.1", "Lion Cove", "Zen 2", "Zen 2 on 6.1", "Zen 4", "Intel's same word",
        "remote forward", "remote PMEM", "Sierra Forest"])
def test_report_and_sharing_agree(hwlens, tmp_path, cpuid, word, expected):
    recording = start(dict(type=4 if cpuid == INTEL else 11), cpuid=cpuid)
    path = contend(recording, tmp_path, data_src=word, weight=100)
    assert only_row(hwlens, path, "level,locality") == expected[:2]
    assert counted(hwlens, path) == {"loads", expected[2]}


@pytest.fixture(scope="module")
def functions(compile_program):
    """A binary, and the address of a place inside each of its functions."""
    program = compile_program("tests/programs/call_stacks.c", "-O2")
    return program, {name: 0x400000 + file_offset(program, symbols_of(program)[name][0]) + 2
                     for name in ("main", "plain", "work", "spin")}


@pytest.mark.parametrize("precise_ip, chain, expected", [
    (2, ["plain", "main"], ("main", "plain", "work")),
    *heavy(
        (2, ["work", "plain", "main"], ("main", "plain", "work")),
        (2, ["spin", "work", "plain", "main"], ("main", "plain", "work")),
        (2, ["kernel", "work", "plain", "main"], ("main", "plain", "work")),
        (2, ["work", "work", "main"], ("main", "work", "work")),
        (0, ["plain", "main"], ("main", "work")),
    ),
], ids=["returned", "still there", "called on", "entered the kernel", "recursion", "not precise"])
def test_a_precise_samples_chain_starts_later(hwlens, tmp_path, functions, precise_ip, chain,
                                              expected):
    program, places = functions
    recording = Recording(cpuid=INTEL)
    recording.event(fields=MEMORY_FIELDS + " CALLCHAIN", precise_ip=precise_ip)
    recording.comm("program")
    recording.mmap(0x400000, 0x100000, program)
    kernel = [CONTEXT_KERNEL, 0xffffffff81000000] if "kernel" in chain else []
    recording.sample(ip=places["work"] - 1, data_src=words.DRAM, callchain=[
        *kernel, CONTEXT_USER, *(places[name] for name in chain if name != "kernel")])
    assert list(our_stacks(hwlens, recording.write(tmp_path / "p"), "--no-inline")) == [expected]


def planned(hwlens, machine, folder, event):
    rows = hwlens.rows("record", "--plan", "--sysfs", sysfs.build(machine, folder), "-e", event,
                       "--", "true")
    return [(int(row["config"], 16), row["precise_ip"], row["leader"] is not None,
             {"ADDR", "DATA_SRC"} & set(row["sample_type"].split("|"))) for row in rows]


ACCESS = {"ADDR", "DATA_SRC"}


@pytest.mark.parametrize("machine, event, expected", [
    ("sapphirerapids", "MEM_INST_RETIRED.ALL_STORES:pp", [(0x82d0, 2, False, ACCESS)]),
    ("sapphirerapids", "mem-loads", [(0x8203, 2, False, ACCESS), (0x1cd, 2, True, ACCESS)]),
    ("alderlake", "cpu_atom/event=0xcd,umask=0x2/", [(0x2cd, 0, False, set())]),
    ("power10", "r600f4", [(0x600f4, 0, False, set())]),
    *heavy(
        ("sapphirerapids", "MEM_LOAD_RETIRED.L3_MISS:p", [(0x20d1, 1, False, ACCESS)]),
        ("sapphirerapids", "MEM_LOAD_RETIRED.L3_MISS", [(0x20d1, 0, False, set())]),
        ("sapphirerapids", "cpu/event=0xc4,name=ldlat/pp", [(0xc4, 2, False, {"ADDR"})]),
        ("sapphirerapids", "r1cd:p", [(0x8203, 2, False, ACCESS), (0x1cd, 1, True, ACCESS)]),
        ("sapphirerapids", "MEM_INST_RETIRED.ALL_STORES", [(0x82d0, 0, False, set())]),
        ("alderlake", "cpu_core/event=0xcd,umask=0x2/", [(0x2cd, 3, False, ACCESS)]),
        ("alderlake", "cpu_atom/event=0xd0,umask=0x6/", [(0x6d0, 3, False, ACCESS)]),
        ("skylakex", "mem-loads", [(0x1cd, 2, False, ACCESS)]),
        ("skylakex", "mem-stores", [(0x82d0, 3, False, ACCESS)]),
        ("skylakex", "r81d0:pp", [(0x81d0, 2, False, ACCESS)]),
        ("amdzen4", "r81d0", [(0x81d0, 0, False, set())]),
        ("power10", "r401e0", [(0x401e0, 0, False, ACCESS)]),
        ("power10", "mem-loads", [(0x35340401e0, 0, False, ACCESS)]),
        ("power10", "cycles", [(0, 0, False, set())]),
    ),
])
def test_fields_and_precision_follow_the_code_not_the_name(hwlens, tmp_path, machine, event,
                                                           expected):
    assert planned(hwlens, machine, tmp_path, event) == expected


@pytest.mark.parametrize("machine, precise_ip, time, overflowed, lost, causes", [
    (dict(cpuid=INTEL), 2, None, 0, 30, ["30 of the samples.*two counters"]),
    (POWER, 0, 0, 5, 30, ["5 of the samples.*-m", "25 of the samples.*reserved"]),
    *heavy(
        (dict(cpuid=INTEL), 2, None, 5, 35, ["5 of the samples.*-m", "30 of the.*two counters"]),
        (dict(cpuid=INTEL), 2, 0, 30, 30, ["30 of the samples.*-m"]),
        (dict(arch=None), 2, None, 0, 30, ["30 of the samples.*two counters"]),
    ),
], ids=["collisions", "reserved types", "and full buffers", "perf's own count", "no machine"])
def test_lost_samples_have_their_true_cause(hwlens, tmp_path, machine, precise_ip, time,
                                            overflowed, lost, causes):
    recording = start(dict(precise_ip=precise_ip, read_format=READ_LOST), **machine)
    recording.sample(ip=0x400000, addr=LINE, data_src=words.DRAM)
    recording.lost(overflowed)
    recording.lost_samples(30, time=time)
    report = hwlens.json("report", "-i", recording.write(tmp_path / "p"), "-s", "mem")
    said = [warning for warning in report["warnings"] if " lost " in warning]
    assert report["lost_samples"] == lost and len(said) == len(causes)
    assert all(map(re.search, causes, said))


def test_collisions_in_a_real_pipe_that_names_no_machine(hwlens, shared):
    """Three precise events of one period, and no LOST record."""
    report = hwlens.json("report", "-i", shared / "recordings/pipe-lost-4.4.data", "-s", "comm")
    said, = (warning for warning in report["warnings"] if " lost " in warning)
    assert "lost 2 of" in said and "two counters overflow at once" in said


@pytest.mark.parametrize("release, known", [
    ("6.1.0-18-amd64", {"ibs-needs-whole-cpus", "ibs-near-cache-as-remote"}),
    *heavy(
        ("5.15.0-91-generic", {"ibs-only-raw", "ibs-needs-whole-cpus"}),
        ("6.12.9+bpo-amd64", set()),
    ),
])
def test_the_doctor_names_the_errata_of_a_kernel(hwlens, tmp_path, release, known):
    tree = sysfs.build("amdzen4", tmp_path)
    tree.settings(osrelease=release)
    found = {row["check"]: row["finding"] for row in hwlens.rows("doctor", "--sysfs", tree)}
    assert found["kernel"] == release
    assert {name for name in found["errata allowed for"].split(", ") if "ibs" in name} == known


@pytest.mark.heavy
@pytest.mark.parametrize("machine, name, is_named", [
    ("alderlake", "store-as-load", True), ("sapphirerapids", "store-as-load", False),
    ("amdzen2", "ibs-near-cache-as-remote", False)])
def test_the_doctor_names_the_errata_of_a_cpu(hwlens, tmp_path, machine, name, is_named):
    tree = sysfs.build(machine, tmp_path)
    tree.settings(osrelease="6.1.0-18-amd64")
    found = {row["check"]: row["finding"] for row in hwlens.rows("doctor", "--sysfs", tree)}
    assert (name in found["errata allowed for"]) == is_named


def test_the_manual_lists_every_erratum():
    names = re.findall(r'[A-Z]\] =\s+\{\s*"([a-z-]+)"', (ROOT / "src/machine/errata.c").read_text())
    listed = re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/errata.md").read_text())
    assert names == listed and len(names) > 10
