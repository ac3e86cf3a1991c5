"""`record -g` on programs whose stacks are known by construction, as an ordinary user."""
import re

import pytest
from binaries import heavy
from conftest import ROOT
from live import needs_timer
from stacks import CALL_STACKS, from_main, our_stacks, perf_stacks, under

pytestmark = needs_timer

WITHOUT_FRAME_POINTERS = ("-O2", "-fomit-frame-pointer")


@pytest.fixture
def record(hwlens, sandbox, compile_program):
    def run(case, *options, flags=WITHOUT_FRAME_POINTERS, source="timer"):
        path, result = sandbox.record(compile_program(CALL_STACKS, *flags), case, 100,
                                      options=["--source", source, *(options or ["-g"])])
        return path, our_stacks(hwlens, path), result.stderr
    return run


@pytest.mark.parametrize("case, callers", [
    ("plain", []),
    *heavy(("realigned", [])),
    ("in_signal", ["interrupted", "*", "handler"]),
    ("generated", ["call_generated", "*"]),
])
def test_stacks_are_complete(record, case, callers):
    stack, = under(record(case)[1], "spin")
    expected = [case, *callers, "work", "spin"]
    assert len(from_main(stack)) == len(expected)
    assert all(name in ("*", frame) for name, frame in zip(expected, from_main(stack))), stack


@pytest.mark.heavy
@pytest.mark.parametrize("flags", [
    ("-O0", ), ("-O2", "-static"), ("-O2", "-fuse-ld=mold"),
    ("-O2", "-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"),
    ("-O2", "-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fuse-ld=mold",
     "-Wl,--compress-debug-sections=zstd"),
    ("-O0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"),
], ids=["unoptimised", "static", "mold", "debug_frame", "zstd", "only frame pointers"])
def test_however_the_program_was_built(record, flags):
    stack, = under(record("deep", "--call-graph", "dwarf,65528", flags=flags)[1], "spin")
    assert from_main(stack) == ("deep", *["recurse"] * 50, "work", "spin")


def test_the_vdso_is_unwound(record):
    stacks = record("in_vdso", "-g", "-F", 4000)[1]
    inside = [stack for stack in stacks.elements() if stack[-1].startswith(("__vdso", "[vdso"))]
    assert len(inside) > 5 and all(from_main(stack)[0] in ("in_vdso", "clock") for stack in inside)


@pytest.mark.heavy
@pytest.mark.parametrize("linker, function, instruction, hits", [
    ("bfd", "saves_registers", 0, 30), ("bfd", "saves_registers", 1, 30),
    ("bfd", "saves_registers", -1, 30), ("bfd", "getppid@plt", 0, 30), ("bfd", "getppid@plt", 2, 1),
    ("mold", "getppid$plt", 0, 30)])
def test_prologues_epilogues_and_stubs(hwlens, installed, compile_program, can_measure, tmp_path,
                                       linker, function, instruction, hits):
    program = compile_program(CALL_STACKS, "-O2", "-no-pie", f"-fuse-ld={linker}", "-Wl,-z,lazy")
    listing = installed("objdump")("-d", "--no-show-raw-insn", program).stdout
    body = re.search(rf"(?s)<{re.escape(function)}>:\n(.*?)(?:\tret|\n\n)", listing)[1]
    address = re.findall(r"(?m)^ +(\w+):", body)[instruction]
    hwlens("record", "--no-heap", "-g", "-e", f"mem:0x{address}:x:u", "-o", tmp_path / "p", "--",
           program, "short_calls", 0)
    (stack, count), = our_stacks(hwlens, tmp_path / "p").items()
    assert from_main(stack)[:-1] == ("short_calls", ) and count == hits


@pytest.mark.parametrize("case, start", [("in_thread", "thread_main"),
                                         ("in_coroutine", "coroutine_main")])
def test_other_stacks_end_at_their_own_start(record, case, start):
    stack, = under(record(case)[1], "spin")
    assert stack[-3:] == (start, "work", "spin") and len(stack) in (4, 5)


def test_page_faults_have_callers(record):
    stacks = record("faulting", source="page-faults")[1]
    assert [(from_main(stack), count) for stack, count in stacks.items() if "touch" in stack] == \
        [(("faulting", "touch"), 200)]


def test_the_time_of_page_faults_has_callers(record):
    stacks = record("churning")[1]
    in_touch = {stack: count for stack, count in stacks.items() if stack[-1] == "touch"}
    complete = sum(count for stack, count in in_touch.items()
                   if stack[-3:-1] == ("main", "churning"))
    assert complete >= max(20, 0.9 * sum(in_touch.values()))


def test_a_deep_stack_needs_a_larger_copy(record):
    assert "--call-graph dwarf,65528" in record("deep")[2]
    _, stacks, messages = record("deep", "--call-graph", "dwarf,65528")
    stack, = under(stacks, "spin")
    assert from_main(stack) == ("deep", *["recurse"] * 50, "work", "spin")
    assert "deeper" not in messages


@pytest.mark.parametrize("method", ["dwarf,512", "fp"])
def test_frame_pointers_lead_beyond_the_copy(record, method):
    stack, = under(record("deep", "--call-graph", method, flags=["-O0"])[1], "spin")
    assert stack[stack.index("main"):] == ("main", "deep", *["recurse"] * 50, "work", "spin")


def test_small_buffers_get_small_copies(record):
    stacks = record("plain", "-g", "-m", 8)[1]
    assert {stack[-3:] for stack in under(stacks, "spin")} == {("plain", "work", "spin")}


@pytest.mark.parametrize("reader", ["perf", "newest_perf"])
@pytest.mark.parametrize("case", ["plain", *heavy("deep")])
def test_perf_reads_the_stacks_and_the_file_has_no_copies(record, request, reader, case):
    perf = request.getfixturevalue(reader)
    path, stacks, _ = record(case)
    theirs, = under(perf_stacks(perf, path, "-f"), "spin")
    ours, = under(stacks, "spin")
    assert theirs[3:] == ours[-len(theirs) + 3:]
    fields = perf("evlist", "-f", "-v", "-i", path).stdout
    assert "CALLCHAIN" in fields and "_USER" not in fields


@pytest.mark.heavy
@pytest.mark.parametrize("stripping", [[], ["-ldflags=-w"]])
def test_go_is_followed_by_its_frame_pointers(hwlens, sandbox, installed, tmp_path, stripping):
    installed("go")("build", *stripping, "-o", tmp_path / "program",
                    ROOT / "tests/programs/call_stacks.go", env={"CGO_ENABLED": 0})
    path, _ = sandbox.record(tmp_path / "program", options=["--source", "timer", "-g"])
    stacks = our_stacks(hwlens, path)
    stack, = under(stacks, "main.spin")
    # Only CFI shows the caller of a function that has no frame.
    assert stack[1:] == ("runtime.main", "main.main", *([] if stripping else ["main.work"]),
                         "main.spin")
    assert stack[0].startswith("runtime.goexit")
    assert under(stacks, "main.switchStacks") == {(*stack[:3], "main.switchStacks")}


@pytest.mark.parametrize("method, message", [
    ("lbr", "does not record"), ("dwarf,65529", "65528"), ("dwarf,", "65528"), ("x", "dwarf,BYTES")
])
def test_refusals(hwlens, tmp_path, method, message):
    result = hwlens("record", "--call-graph", method, "true", status=2, cwd=tmp_path)
    assert message in result.stderr
