"""`sharing` on real runs: remedies are applied and recorded again, and watchpoints find writers."""
import os
import re

import pytest
from live import needs_timer

pytestmark = [needs_timer,
              pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")]
CONTENTION = "tests/programs/contention.c"
TIMER = ("--source", "timer", "-F", 4000)


@pytest.fixture
def build(compile_program):
    return lambda case, *flags: compile_program(CONTENTION, "-O2", "-g", f"-D{case}", *flags)


@pytest.fixture
def lines_of(hwlens, sandbox):
    """The contended lines of a run, but for that by which the threads keep in step."""
    def run(program, *options, tries=1):
        """On a busy machine, the threads of one run may hardly meet."""
        for _ in range(tries):
            path, process = sandbox.record(program, options=(*TIMER, *options))
            if "not watched" in process.stderr:
                pytest.skip(process.stderr)
            rows = [row for row in hwlens.rows("sharing", "-i", path)
                    if not row["data"].startswith("pace")]
            if rows:
                break
        return rows
    return run


@pytest.mark.parametrize("case, verdict, advice", [
    ("FIELDS", "false sharing", r"^Align pair.right to 64 bytes, with alignas\(64\)[^A]*$"),
    ("ELEMENTS", "false sharing", r"^Pad each element.*alignas\(64\).*aligned_alloc"),
    ("MISALIGNED", "false sharing",
     r"^The block is not 64-byte aligned(?!.*alignas).*aligned_alloc"),
    ("OBJECTS", "false sharing", r"^Give each object(?!.*alignas).*aligned_alloc"),
    ("COUNTER", "true sharing", r"totals\[0\].count itself.*own copy"),
    *((case, "true sharing", r"^The lock accounts\[0\].guard is contended. It is taken by "
       r"contention/\d+, contention/\d+, in deposit\. Take it less often.* of their own\.$")
      for case in ("MUTEX", "SPIN_LOCK")),
])
def test_a_remedy_ends_the_contention(build, lines_of, case, verdict, advice):
    line, = lines_of(build(case), "-g", tries=4)
    assert line["verdict"] == verdict and re.search(advice, line["remedy"]), line
    assert lines_of(build(case, "-DFIXED")) == []


def test_watchpoints_find_a_writer_and_its_exact_bytes(build, lines_of):
    line, = lines_of(build("QUIET_WRITER", "-DSTEPS=2000"), "--watch", tries=4)
    assert (line["verdict"], line["evidence"]) == ("false sharing", "watched")
    assert [(access["field"], access["size"], bool(access["writers"]))
            for access in line["accesses"]] == [("settings.limit", 4, False),
                                                ("settings.progress", 4, True)]
    assert lines_of(build("QUIET_WRITER", "-DFIXED"), "--watch") == []


def test_c2c_record_watches_and_the_report_leaves_the_hits_out(hwlens, sandbox, build, perf):
    path = sandbox.folder / "c2c.data"
    process = hwlens("c2c", "record", *TIMER, "-o", path, "--", build("FIELDS", "-DSTEPS=2000"))
    if "not watched" in process.stderr:
        pytest.skip(process.stderr)
    hits = hwlens.json("sharing", "-i", path)["totals"][0]["watched"]
    assert hits > 0
    assert perf("script", "-f", "-i", path, "-F", "event").stdout.count("watchpoints") == hits
    events = hwlens.json("report", "-i", path)["events"]
    assert [event["event"] for event in events] == ["cpu-clock"]


@pytest.mark.parametrize("recorder", ["hwlens", "perf"])
def test_a_recording_of_watchpoints_feeds_sharing(request, hwlens, installed, build, tmp_path,
                                                  recorder):
    program = build("FIELDS", "-no-pie", "-DROUNDS=20")
    address = int(re.search(r"(\w+) . pair$", installed("nm")(program).stdout, re.M)[1], 16)
    events = [f"--event=mem:{address + offset:#x}/8:w" for offset in (0, 8)]
    process = request.getfixturevalue(recorder)("record", *events, "-o", tmp_path / "p", "--",
                                                program, status=None)
    if "No space left" in process.stderr or "not supported" in process.stderr:
        pytest.skip(process.stderr)
    line, = hwlens.rows("sharing", "-i", tmp_path / "p")
    assert (line["verdict"], line["evidence"]) == ("false sharing", "watched")
    assert [access["field"] for access in line["accesses"]] == ["pair.left", "pair.right"]


def test_recording_goes_on_without_a_free_debug_register(hwlens, sandbox, build):
    taken = ",".join(f"mem:{0x1000 + 8 * word:#x}/8:w" for word in range(4))
    path, process = sandbox.record(build("FIELDS"), status=None,
                                   options=("--watch", "-e", f"cpu-clock,{taken}"))
    if "cannot sample mem" in process.stderr:
        pytest.skip(process.stderr)
    assert process.returncode == 0 and "no debug register is free" in process.stderr
    assert {row["evidence"] for row in hwlens.rows("sharing", "-i", path)} == {"inferred"}


def test_threads_on_one_cpu_do_not_contend(hwlens, sandbox, compile_program):
    program = compile_program("examples/sharing.c", "-O2", "-g")
    cpu = min(os.sched_getaffinity(0))
    path, _ = sandbox.record(program, "false", 20_000_000,
                             preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    result = hwlens.json("sharing", "-i", path, "--fail-over", 5)
    assert result["contended_lines"] == 0 and "one after the other" in result["finding"]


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
    for _ in range(5):
        result = hwlens.json("sharing", "-i", sandbox.record(program, layout, 20_000_000)[0])
        if result["rows"] or not verdict:
            break
    else:
        assert re.search("one after the other|on any one line", result["finding"])
        pytest.skip("the machine is too busy to run both threads at once")
    assert [(row["verdict"], [access["field"] for access in row["accesses"]])
            for row in result["rows"]] == ([(verdict, fields)] if verdict else [])
    assert result["contended_lines"] == (1 if verdict else 0)
    if verdict == "false sharing":
        assert f"Align {fields[1]} to 64 bytes" in result["rows"][0]["remedy"]
