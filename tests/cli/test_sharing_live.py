"""`sharing` on real runs: remedies are applied and recorded again, and watchpoints find writers."""
import os
import re
from collections import defaultdict

import pytest
from live import needs_timer

pytestmark = [needs_timer,
              pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")]
CONTENTION = "tests/programs/contention.c"
TIMER = ("--source", "timer", "-F", 4000)
WATCHABLE = "-DMILLISECONDS=300"


@pytest.fixture
def build(compile_program):
    return lambda case, *flags: compile_program(CONTENTION, "-O2", "-g", f"-D{case}", *flags)


def threads_met(hwlens, path):
    """Goes by the samples' times alone, so a wrong verdict cannot lead to a skip."""
    running = defaultdict(set)
    for record in hwlens.rows("dump", "-i", path):
        if record["record"] == "SAMPLE":
            cpu = record.get("cpu", record["tid"])
            running[record["time"] // 1_000_000].add((record["tid"], cpu))
    together = sum(len({tid for tid, _ in seen}) > 1 and len({cpu for _, cpu in seen}) > 1
                   for seen in running.values())
    return together >= 50 and together >= len(running) / 3


def skip_if_threads_seldom_met(hwlens, path):
    if not threads_met(hwlens, path):
        pytest.skip("the machine is too busy: the threads seldom ran at once")


@pytest.fixture
def lines_of(hwlens, sandbox):
    """The contended lines of a run, but for that by which the threads keep in step."""
    def run(program, *options, expects_some=False):
        for _ in range(3):
            path, process = sandbox.record(program, options=(*TIMER, *options))
            if "not watched" in process.stderr:
                pytest.skip(process.stderr)
            rows = [row for row in hwlens.rows("sharing", "-i", path)
                    if not row["data"].startswith("pace")]
            if not expects_some or (rows and threads_met(hwlens, path)):
                return rows
        skip_if_threads_seldom_met(hwlens, path)
        return rows
    return run


def remedy_case(case, verdict, advice, marks=pytest.mark.heavy):
    return pytest.param(case, verdict, advice, marks=marks, id=case)


@pytest.mark.parametrize("case, verdict, advice", [
    remedy_case("FIELDS", "false sharing",
                r"^Align pair.right to 64 bytes, with alignas\(64\)[^A]*$"),
    remedy_case("ELEMENTS", "false sharing", r"^Pad each element.*alignas\(64\).*aligned_alloc"),
    remedy_case("MISALIGNED", "false sharing",
                r"^The block is not 64-byte aligned(?!.*alignas).*aligned_alloc", marks=()),
    remedy_case("OBJECTS", "false sharing", r"^Give each object(?!.*alignas).*aligned_alloc"),
    remedy_case("RANGES", "false sharing", r"Divide the array in runs of a multiple of 8 elements"),
    remedy_case("COUNTER", "true sharing", r"totals\[0\].count itself.*own copy"),
    remedy_case("REFERENCES", "true sharing", r"^The reference count table.refcount is contended"),
    remedy_case("QUEUE", "true sharing", r"^queue.head and queue.tail are each written by one"),
    remedy_case("FLAG_LOCK", "true sharing", r"^The lock accounts\[0\].busy is contended"),
    *(remedy_case(case, "true sharing",
                  r"^The lock accounts\[0\].guard is contended. It is taken by contention/\d+, "
                  r"contention/\d+, in deposit\. Take it less often.* of their own\.$")
      for case in ("MUTEX", "SPIN_LOCK")),
])
def test_a_remedy_ends_the_contention(build, lines_of, case, verdict, advice):
    line, = lines_of(build(case), "-g", expects_some=True)
    if case == "QUEUE" and any(end["loads"] == end["stores"] for end in line["accesses"]):
        pytest.skip("no plain load was sampled, as when both threads run on one core")
    assert line["verdict"] == verdict and re.search(advice, line["remedy"]), line
    assert lines_of(build(case, "-DFIXED")) == []


@pytest.mark.heavy
def test_watchpoints_find_a_writer_and_its_exact_bytes(build, lines_of):
    line, = lines_of(build("QUIET_WRITER", WATCHABLE), "--watch", expects_some=True)
    assert (line["verdict"], line["evidence"]) == ("false sharing", "watched")
    assert [(access["field"], access["size"], bool(access["writers"]))
            for access in line["accesses"]] == [("settings.limit", 4, False),
                                                ("settings.progress", 4, True)]
    assert lines_of(build("QUIET_WRITER", "-DFIXED"), "--watch") == []


@pytest.mark.heavy
def test_watchpoints_follow_shared_memory_into_another_process(compile_program, lines_of):
    program = compile_program("tests/programs/writing_process.c", "-O2", "-g")
    line, = lines_of(program, "--watch", expects_some=True)
    assert (line["verdict"], line["evidence"]) == ("false sharing", "watched")
    assert [(access["offset"], bool(access["writers"]))
            for access in line["accesses"]] == [(0, False), (8, True)]
    assert line["remedy"].startswith("Align struct settings.progress to 64 bytes")


@pytest.mark.heavy
@pytest.mark.parametrize("name, options, remedy", [
    ("calloc_advice", (), "The block is not 64-byte aligned"),
    ("reader_victim", ("--watch",), "Align shared.progress to 64 bytes"),
    ("migrating_task", ("--watch",), None),
])
def test_the_reproducers(compile_program, lines_of, shared, name, options, remedy):
    program = compile_program(shared / f"faults/programs/{name}.c", "-O2", "-g")
    lines = lines_of(program, *options, expects_some=bool(remedy))
    assert [line["remedy"].startswith(remedy) for line in lines] == ([True] if remedy else [])


@pytest.mark.heavy
def test_c2c_record_watches_and_the_report_leaves_the_hits_out(hwlens, sandbox, build, perf):
    path = sandbox.folder / "c2c.data"
    process = hwlens("c2c", "record", *TIMER, "-o", path, "--", build("FIELDS", WATCHABLE))
    if "not watched" in process.stderr:
        pytest.skip(process.stderr)
    hits = hwlens.json("sharing", "-i", path)["totals"][0]["watched"]
    if hits == 0:
        skip_if_threads_seldom_met(hwlens, path)
    assert hits > 0
    assert perf("script", "-f", "-i", path, "-F", "event").stdout.count("watchpoints") == hits
    events = hwlens.json("report", "-i", path)["events"]
    assert [event["event"] for event in events] == ["cpu-clock"]


@pytest.mark.parametrize("recorder", ["hwlens", pytest.param("perf", marks=pytest.mark.heavy)])
@pytest.mark.sampled
def test_a_recording_of_watchpoints_feeds_sharing(request, hwlens, installed, build, tmp_path,
                                                  recorder):
    program = build("FIELDS", "-no-pie", "-DROUNDS=20")
    address = int(re.search(r"(\w+) . pair$", installed("nm")(program).stdout, re.M)[1], 16)
    events = [f"--event=mem:{address + offset:#x}/8:w" for offset in (0, 8)]
    process = request.getfixturevalue(recorder)("record", *events, "-o", tmp_path / "p", "--",
                                                program, status=None)
    if "No space left" in process.stderr or "not supported" in process.stderr:
        pytest.skip(process.stderr)
    lines = hwlens.rows("sharing", "-i", tmp_path / "p")
    if not lines:
        skip_if_threads_seldom_met(hwlens, tmp_path / "p")
    line, = lines
    assert (line["verdict"], line["evidence"]) == ("false sharing", "watched")
    assert [access["field"] for access in line["accesses"]] == ["pair.left", "pair.right"]


@pytest.mark.heavy
def test_recording_goes_on_without_a_free_debug_register(hwlens, sandbox, build):
    taken = ",".join(f"mem:{0x1000 + 8 * word:#x}/8:w" for word in range(4))
    path, process = sandbox.record(build("FIELDS", WATCHABLE), status=None,
                                   options=("--watch", "-e", f"cpu-clock,{taken}"))
    if "cannot sample mem" in process.stderr:
        pytest.skip(process.stderr)
    assert process.returncode == 0
    evidence = {row["evidence"] for row in hwlens.rows("sharing", "-i", path)}
    if not evidence or "no debug register is free" not in process.stderr:
        skip_if_threads_seldom_met(hwlens, path)
    assert "no debug register is free" in process.stderr and evidence == {"inferred"}


def test_threads_on_one_cpu_do_not_contend(hwlens, sandbox, compile_program):
    program = compile_program("examples/sharing.c", "-O2", "-g")
    cpu = min(os.sched_getaffinity(0))
    path, _ = sandbox.record(program, "false", 20_000_000, options=TIMER,
                             preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    result = hwlens.json("sharing", "-i", path, "--fail-over", 5)
    assert result["contended_lines"] == 0 and "one after the other" in result["finding"]


@pytest.mark.heavy
@pytest.mark.parametrize("source, layout, verdict, fields", [
    ("c", "false", "false sharing", ["traffic.received", "traffic.sent"]),
    ("c", "true", "true sharing", ["traffic.sent"]),
    ("cpp", "false", "false sharing", ["struct shop::Queue.pushed", "struct shop::Queue.popped"]),
    ("cpp", "true", "true sharing", ["struct shop::Queue.pushed"]),
    *((source, layout, None, None) for source in ("c", "cpp")
      for layout in ("padded", "read-only")),
])
def test_the_examples(hwlens, sandbox, compile_program, source, layout, verdict, fields):
    program = compile_program(f"examples/sharing.{source}", "-O2", "-g")
    for _ in range(3):
        path, _ = sandbox.record(program, layout, 20_000_000, options=TIMER)
        result = hwlens.json("sharing", "-i", path)
        if result["rows"] or not verdict:
            break
    else:
        skip_if_threads_seldom_met(hwlens, path)
    assert [(row["verdict"], [access["field"] for access in row["accesses"]])
            for row in result["rows"]] == ([(verdict, fields)] if verdict else [])
    assert result["contended_lines"] == (1 if verdict else 0)
    if verdict == "false sharing":
        assert f"Align {fields[1]} to 64 bytes" in result["rows"][0]["remedy"]
