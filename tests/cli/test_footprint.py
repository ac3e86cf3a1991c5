"""Footprint, level, pattern and the verdict, on programs and recordings known by construction."""
import platform
import random
import re
from pathlib import Path

import pytest
import words
from conftest import ROOT
from live import needs_timer
from recordings import MEMORY_FIELDS, PLAIN_FIELDS, Recording

TABLES = "tests/programs/tables.c"
HEAP = 0x7f0000000000
KIB, MIB = 1 << 10, 1 << 20
NO_ACCESS, UNKNOWN_CODE, PAGE_FAULT = 2, 6, 8
BASE_PAGE, HUGE_PAGE = 32, 64


def machine(has_caches=True):
    recording = Recording()
    for level, kind, size in ((1, "Instruction", "4K"), (1, "Data", "32K"), (2, "Unified", "1024K"),
                              (3, "Unified", "16384K")) if has_caches else ():
        recording.cache(level=level, line_size=64, type=kind, size=size, cpus="0-3")
    return recording


def timer(path, has_caches=True, **counts):
    """Samples on a table of 1 GiB, on one of 8 KiB, in faults, computing and in unknown code."""
    recording, generator = machine(has_caches), random.Random(1)
    recording.property("source", "timer")
    recording.property("notice", "sampled by timer: this machine has no PMU")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.mmap(HEAP, 1 << 30, "/large", access="rw-p")
    recording.mmap(HEAP + (1 << 31), 1 << 30, "/small", access="rw-p")
    kinds = {"large": (HEAP, 1 << 30, 0, 0), "small": (HEAP + (1 << 31), 8 * KIB, 0, 0),
             "faults": (HEAP + (1 << 31), 1 << 30, 0, PAGE_FAULT),
             "computing": (0, 1, NO_ACCESS, 0), "unknown": (0, 1, UNKNOWN_CODE, 0)}
    order = [name for name, count in counts.items() for _ in range(count)]
    generator.shuffle(order)
    for start, size, outcome, flags in map(kinds.get, order):
        recording.sample(ip=0x400000, addr=start + generator.randrange(size), period=1000000,
                         data_src=words.word(), raw=bytes([1, outcome, 8, flags]))
    return recording.write(path)


def by_data(hwlens, path):
    return {row["data"]: row for row in hwlens.rows("report", "-i", path, "-s", "data")}


@pytest.mark.heavy
@pytest.mark.parametrize("stops, charged", [
    ([], "ran last"), (["after"], "ran last"), (["on", "on"], "it interrupted"),
    (["unknown"], "it interrupted or that ran last"),
    (["on", "after"], "it interrupted or that ran last")])
def test_the_report_says_which_access_a_tick_went_to(hwlens, tmp_path, stops, charged):
    recording = Recording(arch="aarch64")
    recording.property("source", "timer")
    for cpu, stop in enumerate(stops):
        recording.property("timer stop", f"1 {stop} 0x41 0 0 0 {cpu}")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.sample(ip=0x400000, addr=HEAP, data_src=words.word(), raw=bytes([1, 0, 8, 0]))
    text = hwlens("report", "-i", recording.write(tmp_path / "p")).stdout
    assert f"charged to the access that {charged}." in " ".join(text.split())


def test_the_verdict_comes_first_and_adds_up(hwlens, tmp_path):
    path = timer(tmp_path / "p", large=500, small=200, faults=100, computing=200)
    verdict, = hwlens.json("report", "-i", path)["verdict"]
    assert (verdict["kind"], verdict["estimated"]) == ("memory-bound", True)
    assert [verdict[f"{part}_percent"] for part in ("memory", "cached", "fault", "computing")] == \
        pytest.approx([50, 20, 10, 20], abs=1)
    result = hwlens("report", "-i", path)
    assert " ".join(result.stdout.split()).startswith(verdict["text"])
    assert re.search(r" [4-9]\.\d KiB +L1 .*\[small\]", result.stdout)
    assert "timer" not in result.stderr


def test_page_faults_are_no_part_of_a_footprint(hwlens, tmp_path):
    row = by_data(hwlens, timer(tmp_path / "p", small=300, faults=700))["[small]"]
    assert 4 * KIB <= row["footprint"] <= 16 * KIB
    assert (row["fits"], row["estimated"]) == ("L1", True)


@pytest.mark.parametrize("counts, kind", [
    (dict(small=700, computing=300), "not memory-bound"),
    (dict(large=200, computing=800), "partly memory-bound"),
    (dict(small=100, unknown=900), None), (dict(small=20), None),
    (dict(small=900, has_caches=False), None),
])
def test_an_all_clear_needs_evidence(hwlens, tmp_path, counts, kind):
    verdict, = hwlens.json("report", "-i", timer(tmp_path / "p", **counts))["verdict"]
    assert verdict["kind"] == kind
    assert ("not memory-bound" in verdict["text"]) == (kind == "not memory-bound")


def test_what_cannot_be_told_is_null_with_a_reason(hwlens, tmp_path):
    rows = by_data(hwlens, timer(tmp_path / "p", has_caches=False, large=300, small=3))
    assert [rows["[small]"][key] for key in ("footprint", "fits", "pattern", "note")] == \
        [None, None, None, "too few samples"]
    assert rows["[large]"]["footprint"] and rows["[large]"]["fits"] is None
    assert "no cache sizes" in rows["[large]"]["note"]
    stored = hwlens.json("report", "-i", ROOT / "tests/stored/recording-1.data", "-s", "data")
    assert all(row["fits"] is None and row["note"] for row in stored["rows"])


def test_hardware_samples_get_estimates_beside_their_levels(hwlens, tmp_path):
    recording, generator = machine(), random.Random(1)
    recording.event(fields=MEMORY_FIELDS + " DATA_PAGE_SIZE")
    recording.mmap(HEAP, 1 << 30, "/swept", access="rw-p")
    recording.mmap(HEAP + (1 << 31), 1 << 30, "/looked-up", access="rw-p")
    for at in range(500):
        recording.sample(ip=0x400000, addr=HEAP + at * 100_008, data_src=words.L1_HIT, weight=10,
                         data_page_size=4 * KIB)
        recording.sample(ip=0x400010, addr=HEAP + (1 << 31) + generator.randrange(256 * MIB),
                         data_src=words.DRAM, weight=190, data_page_size=2 * MIB)
    path = recording.write(tmp_path / "p")
    rows = by_data(hwlens, path)
    for name, size, pattern, page in (("[swept]", 50e6, "sequential", 4 * KIB),
                                      ("[looked-up]", 256 * MIB, "random", 2 * MIB)):
        row = rows[name]
        assert size / 2 <= row["footprint"] <= 2 * size and row["pattern"] == pattern
        assert size / 2 <= row["pages"] * page <= 2 * size and row["huge_pages"] == (page > 4 * KIB)
    verdict, = hwlens.json("report", "-i", path)["verdict"]
    assert (verdict["estimated"], verdict["memory_percent"], verdict["computing_percent"]) == \
        (False, 95, None)


def test_scaled_percent_weighs_by_period(hwlens, tmp_path):
    recording = machine()
    recording.event()
    for cpu, weight, period in ((0, 30, 1 << 40), (1, 10, 9 << 40), (1, 0, 30 << 40)):
        recording.sample(cpu=cpu, addr=HEAP, data_src=words.DRAM, weight=weight, period=period)
    row, = hwlens.rows("report", "-i", recording.write(tmp_path / "p"), "-s", "cpu", "--top", 1)
    assert (row["percent"], row["scaled_percent"]) == pytest.approx((100 * 30 / 41, 20))


@needs_timer
def test_the_caches_are_stored_as_perf_stores_them(perf, sandbox, compile_program, tmp_path):
    path, _ = sandbox.record(compile_program(TABLES, "-O2", "-g"), "one-line", 4096, 1)
    perf("record", "-o", tmp_path / "p", "-e", "cpu-clock", "--no-bpf-event", "true")
    ours, theirs = (sorted(re.findall(r"#  (L\d .*)", perf("report", "-f", "--header-only", "-I",
                                                           "-i", file).stdout))
                    for file in (path, tmp_path / "p"))
    if not theirs:
        pytest.skip("this machine lists no caches")
    assert ours == theirs


def table_row(hwlens, sandbox, program, walk, size, *more):
    path, _ = sandbox.record(program, walk, size, 200, *more)
    return next(row for row in hwlens.rows("report", "-i", path, "-s", "data")
                if row["bytes"] == size)


@needs_timer
@pytest.mark.parametrize("compiler, flag", [
    ("gcc", "-O2"), *(pytest.param(*build, marks=pytest.mark.heavy)
                      for build in (("gcc", "-O1"), ("gcc", "-O3"), ("clang", "-O2")))])
@pytest.mark.parametrize("walk, pattern, touched", [
    ("sequential", "sequential", 128 * KIB), ("strided", "strided", 43 * KIB),
    ("columns", "strided", 128 * KIB), ("random", "random", 128 * KIB),
    ("index-chase", "random", 128 * KIB), ("chase", "pointer chase", 128 * KIB),
    ("one-line", "one line", 64),
])
def test_each_walk_of_a_cached_table(hwlens, sandbox, compile_program, compiler, flag, walk,
                                     pattern, touched):
    program = compile_program(TABLES, flag, "-g", compiler=compiler)
    row = table_row(hwlens, sandbox, program, walk, 128 * KIB)
    assert row["pattern"] == pattern and touched / 2 <= row["footprint"] <= 2 * touched


@needs_timer
def test_huge_pages_are_told_from_base_pages(hwlens, sandbox, compile_program):
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not setting.exists() or "[never]" in setting.read_text():
        pytest.skip("there are no transparent huge pages")
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < (6, 7):
        pytest.skip("the kernel tells page sizes only since 6.7")
    base, huge = (table_row(hwlens, sandbox, compile_program(TABLES, "-O2", "-g"), "random",
                            16 * MIB, *more) for more in ([], ["huge"]))
    assert (base["huge_pages"], huge["huge_pages"]) == (False, True)
    assert 2048 <= base["pages"] <= 8192 and 4 <= huge["pages"] <= 16


@needs_timer
def test_a_slow_instruction_on_cached_data_is_not_memory_bound(hwlens, sandbox, compile_program):
    path, _ = sandbox.record(compile_program(TABLES, "-O2", "-g"), "one-line", 4096, 300)
    assert hwlens.json("report", "-i", path)["verdict"][0]["kind"] == "not memory-bound"


@needs_timer
@pytest.mark.heavy
@pytest.mark.parametrize("mode", ["hist", "div", "branch"])
def test_cached_not_waiting(hwlens, sandbox, compile_program, shared, mode):
    program = compile_program(shared / "faults/programs/cached_not_waiting.c", "-O2", "-g")
    path, _ = sandbox.record(program, mode)
    assert hwlens("report", "-i", path).stdout.startswith("The program is not memory-bound")


@pytest.mark.parametrize("arch, vdso, flag, page", [
    ("aarch64", 64 * KIB, BASE_PAGE, 64 * KIB),
    *(pytest.param(*case, marks=pytest.mark.heavy) for case in (
        ("aarch64", 8 * KIB, BASE_PAGE, 4 * KIB), ("aarch64", 16 * KIB, 0, 16 * KIB),
        ("aarch64", 16 * KIB, HUGE_PAGE, 32 * MIB), ("aarch64", 64 * KIB, HUGE_PAGE, 512 * MIB),
        ("x86_64", 16 * KIB, BASE_PAGE, 4 * KIB)))])
def test_pages_are_those_of_the_recorded_kernel(hwlens, tmp_path, arch, vdso, flag, page):
    recording, generator, size = Recording(arch=arch), random.Random(1), 2048 * MIB
    recording.property("source", "timer")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.mmap(HEAP - MIB, vdso, "[vdso]")
    recording.mmap(HEAP, size, "/table", access="rw-p")
    for _ in range(3000):
        recording.sample(ip=0x400000, addr=HEAP + generator.randrange(size), period=1000000,
                         data_src=words.word(), raw=bytes([1, 0, 8, flag]))
    row = by_data(hwlens, recording.write(tmp_path / "p"))["[table]"]
    assert size / 1.9 <= row["pages"] * page <= 1.9 * size
    assert row["huge_pages"] == (flag == HUGE_PAGE if flag else None)
