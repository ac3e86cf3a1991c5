"""Callers in reports and exports: inlined frames, marks, and perf's DWARF and LBR recordings."""
import re
import shutil
from collections import Counter

import pytest
from conftest import ROOT
from live import needs_timer
from recordings import CONTEXT_KERNEL, CONTEXT_USER, KERNEL, PID, PLAIN_FIELDS, Recording
from stacks import CALL_STACKS, CUT_SHORT, from_main, our_stacks, perf_stacks, under

PLAIN = ("plain", "inlined_outer", "inlined_inner", "work", "spin", "inlined_spin")
PERIOD = 1_000_000
LBR_CALLS = 1 << 0 | 1 << 11


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(CALL_STACKS, "-O2", "-g", "-fomit-frame-pointer")


def record_case(folder, recorder, program, case, method):
    path = folder / "p"
    recorder("record", "--no-heap" if recorder.path.name == "hwlens" else "--no-bpf-event", "-N",
             "-e", "cpu-clock:u", "-c", PERIOD, "--call-graph", method, "-o", path, "--", program,
             case, 100)
    return path


@pytest.fixture
def record(request, program, can_measure, record_once):
    return lambda recorder, case, method="dwarf": record_once(
        record_case, request.getfixturevalue(recorder), program, case, method)


def line_after(function, text):
    lines = (ROOT / CALL_STACKS).read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if f" {function}(void)" in line)
    return f"call_stacks.c:{next(at for at in range(start, len(lines)) if text in lines[at]) + 1}"


@needs_timer
@pytest.mark.parametrize("recorder", ["hwlens", "perf"])
def test_inlined_functions_are_frames(hwlens, record, recorder):
    path = record(recorder, "plain")
    assert set(map(from_main, under(our_stacks(hwlens, path), "inlined_spin"))) == {PLAIN}
    assert [from_main(stack) for stack in under(our_stacks(hwlens, path, "--no-inline"), "spin")] \
        == [("plain", "work", "spin")]
    top = hwlens.rows("report", "-i", path, "-s", "sym,callers")[0]
    assert top["sym"] == "spin"
    assert top["callers"] == "work <- inlined_inner <- inlined_outer <- plain"


@needs_timer
def test_children_count_inlined_functions_and_the_lines_of_calls(hwlens, record):
    def widest(key):
        rows = hwlens.rows("report", "-i", record("hwlens", "plain"), "-s", key, "--children")
        return {row[key] for row in rows if row["inclusive_percent"] > 90}
    assert widest("sym") >= {"main", *(name + " (inlined)" * name.startswith("inlined")
                                       for name in PLAIN)}
    assert widest("srcline") >= {line_after(caller, callee + "()")
                                 for caller, callee in zip(PLAIN, PLAIN[1:])}


@needs_timer
@pytest.mark.heavy
def test_pprof_knows_which_frames_are_inlined(hwlens, installed, record, tmp_path):
    hwlens("export", "-i", record("hwlens", "plain"), "--format", "pprof", "-o", tmp_path / "pb")
    traces = installed("go")("tool", "pprof", "-traces", tmp_path / "pb").stdout
    expected = [name + " (inline)" * name.startswith("inlined") for name in reversed(PLAIN)]
    assert re.search(r"\s+".join(map(re.escape, [*expected, "main"])), traces), traces


@needs_timer
@pytest.mark.parametrize("recorder", ["hwlens", "perf"])
def test_a_call_that_never_returns_belongs_to_its_function(hwlens, record, recorder):
    stack, = under(our_stacks(hwlens, record(recorder, "never_returning")), "spin")
    assert from_main(stack) == ("never_returning", "work_and_exit", "work", "spin")


@needs_timer
@pytest.mark.parametrize("recorder, case, method, known", [
    ("hwlens", "deep", "dwarf", {"recurse"}), ("perf", "deep", "dwarf", {"recurse"}),
    ("hwlens", "generated_frameless", "dwarf", None)])
def test_stacks_that_are_cut_short_say_so(hwlens, record, recorder, case, method, known):
    path = record(recorder, case, method)
    stack, = under(our_stacks(hwlens, path), "spin")
    assert stack[0] == CUT_SHORT and stack[-2:] == ("work", "spin")
    assert set(stack[1:-2]) == known or (not known and len(stack) == 4)
    report = hwlens.json("report", "-i", path, "-s", "sym", "--children")
    mark, = (row for row in report["rows"] if row["sym"] == CUT_SHORT)
    assert mark["inclusive_percent"] > 90 and "cut short" in str(report["warnings"])
    for key in ("symoff", "srcline", "srcfile", "dso", "callers"):
        assert hwlens.rows("report", "-i", path, "-s", key, "--children")


@needs_timer
@pytest.mark.parametrize("case", ["in_signal", *(pytest.param(case, marks=pytest.mark.heavy)
                                                 for case in ("plain", "realigned", "in_thread"))])
def test_dwarf_stacks_are_perfs(hwlens, perf, record, case):
    """But for the C library's frames, which have several names each."""
    def own_part(stacks):
        own = re.findall(r"FUNCTION .*?(\w+)\(", (ROOT / CALL_STACKS).read_text()) + ["main"]
        parts = Counter()
        for stack, count in stacks.items():
            if stack[-1] == "spin":
                parts[tuple(name if name in own else "*" for name in stack)] += count
        return parts
    path = record("perf", case, "dwarf,32768")
    theirs = own_part(perf_stacks(perf, path, "--no-inline"))
    assert sum(theirs.values()) > 20
    assert own_part(our_stacks(hwlens, path, "--no-inline")) == \
        {stack: count * PERIOD for stack, count in theirs.items()}


@needs_timer
def test_the_output_is_the_same_for_any_number_of_threads(hwlens, record):
    path = record("perf", "in_signal", "dwarf,32768")
    assert len({hwlens("export", "-i", path, "--format", "folded", "-j", threads).stdout
                for threads in (1, 3)}) == 1


@needs_timer
@pytest.mark.sampled
def test_without_the_binary_nothing_is_guessed(hwlens, perf, compile_program, can_measure,
                                               tmp_path):
    copy = shutil.copy(compile_program(CALL_STACKS, "-O0"), tmp_path / "gone")
    perf("record", "-N", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", tmp_path / "p", "--",
         copy, "plain", 100)
    copy.unlink()
    assert our_stacks(hwlens, tmp_path / "p").most_common(1)[0][0] == (CUT_SHORT, "[gone]")


def test_copies_from_another_architecture_are_not_passed_over(hwlens, tmp_path):
    made = Recording(arch="s390x")
    made.event("cycles", type=0, fields=PLAIN_FIELDS + " CALLCHAIN REGS_USER STACK_USER",
               regs_user=3, stack_user=64)
    made.sample(ip=0x1000, regs_user=[1, 2], stack=bytes(64))
    report = hwlens.json("report", "-i", made.write(tmp_path / "p"), "-s", "callers")
    assert report["rows"][0]["callers"] == CUT_SHORT
    assert "cannot unwind stacks from s390x" in str(report["warnings"])


@pytest.fixture
def named(tmp_path):
    """A recording whose functions f0 to f39 take 0x100 bytes each, from 0x10000."""
    (tmp_path / "tmp").mkdir()
    (tmp_path / f"tmp/perf-{PID}.map").write_text(
        "".join(f"{0x10000 + 0x100 * at:x} 100 f{at}\n" for at in range(40)))

    def start(**event):
        made = Recording()
        made.pmu("cpu", 4, {"branches": 16})
        made.event("cycles", type=0, **event)
        made.comm("program")
        made.mmap(0x10000, 0x10000)
        return made
    return start


def calls(depth):
    """The LBR entries while f0 has called f1, and so on up to f<depth>."""
    return [word for at in reversed(range(depth))
            for word in (0x10000 + 0x100 * at + 0x20, 0x10000 + 0x100 * (at + 1), 0)]


def test_lbr_call_stacks(hwlens, named, tmp_path):
    made = named(fields=PLAIN_FIELDS + " CALLCHAIN BRANCH_STACK", branch_sample_type=LBR_CALLS)
    made.sample(ip=0x10310, period=1, callchain=[CONTEXT_USER, 0x10310, 0x12010], branches=calls(3))
    made.sample(ip=0x11010, period=2, callchain=[CONTEXT_USER, 0x11010], branches=calls(16))
    made.sample(ip=2**64 - 2**30, period=3, mode=KERNEL, branches=calls(1),
                callchain=[CONTEXT_KERNEL, 2**64 - 2**30, CONTEXT_USER, 0x10110])
    assert our_stacks(hwlens, made.write(tmp_path / "p"), "--symfs", tmp_path) == {
        ("f0", "f1", "f2", "f3"): 1, (CUT_SHORT, *(f"f{at}" for at in range(17))): 2,
        ("f0", "f1", "[unknown]"): 3}


def test_lbr_call_stacks_are_perfs(hwlens, perf, installed, compile_program, tmp_path):
    program = compile_program(CALL_STACKS, "-O2", "-no-pie")
    at = {name: int(address, 16) + 1
          for address, name in re.findall(r"(\w+) T (\w+)", installed("nm")(program).stdout)}
    made = Recording()
    made.event("cycles", type=0, fields=PLAIN_FIELDS + " CALLCHAIN BRANCH_STACK",
               branch_sample_type=LBR_CALLS)
    made.comm("program")
    made.mmap(0x400000, 0x10000, program)
    made.sample(ip=at["spin"], period=1, callchain=[CONTEXT_USER, at["spin"]], branches=[
        at["work"], at["spin"] - 1, 0, at["plain"], at["work"] - 1, 0,
        at["main"], at["plain"] - 1, 0])
    path = made.write(tmp_path / "p")
    assert our_stacks(hwlens, path) == perf_stacks(perf, path) == \
        {("main", "plain", "work", "spin"): 1}


def test_branches_that_are_not_calls_are_no_stack(hwlens, named, tmp_path):
    made = named(fields=PLAIN_FIELDS + " BRANCH_STACK", branch_sample_type=1 << 3)
    made.sample(ip=0x10310, period=1, branches=calls(3))
    assert our_stacks(hwlens, made.write(tmp_path / "p"), "--symfs", tmp_path) == {("f3", ): 1}


def test_a_chain_as_long_as_the_kernel_allows_is_cut_short(hwlens, named, tmp_path):
    made = named(fields=PLAIN_FIELDS + " CALLCHAIN")
    for depth in (126, 127):
        made.sample(ip=0x10010, period=1, callchain=[CONTEXT_USER] + [0x10010] * depth)
    assert set(our_stacks(hwlens, made.write(tmp_path / "p"), "--symfs", tmp_path)) == \
        {("f0", ) * 126, (CUT_SHORT, *["f0"] * 127)}


def test_a_stored_recording_keeps_its_mark(hwlens):
    assert our_stacks(hwlens, ROOT / "tests/stored/recording-1-callers.data") == \
        {("[server]", ) * 2: 1, (CUT_SHORT, "[server]", "[server]"): 2}
