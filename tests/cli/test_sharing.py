"""`sharing`: verdicts on constructed recordings and real programs, and counts beside perf c2c."""
import os
import random
import re

import pytest
import words
from live import needs_timer
from recordings import PLAIN_FIELDS, Recording

LINE = 0x7f0000001000
LOAD, STORE = words.L1_HIT, words.STORE_HIT


def recording_of(*phases, **machine):
    """Each phase is a list of (thread, offset, word), which take turns twenty times."""
    recording = Recording(**machine)
    recording.node(0, "0-3")
    recording.event()
    recording.comm("server")
    recording.mmap(0x400000, 0x1000, "/opt/server")
    recording.mmap(LINE, 0x100000, access="rw-p")
    for phase in phases:
        for thread, offset, source in phase * 20:
            recording.sample(tid=1000 + thread, cpu=thread % 4, ip=0x400000 + thread,
                             addr=LINE + offset, data_src=source, weight=10)
    return recording


def verdicts(hwlens, recording, path, *options):
    rows = hwlens.rows("sharing", "-i", recording.write(path / "perf.data"), *options)
    return [(row["verdict"], row["evidence"]) for row in rows]


@pytest.mark.parametrize("phases, expected", [
    ([[(1, 0, STORE), (2, 8, words.LOCAL_HITM)]], [("false sharing", "hardware")]),
    ([[(1, 0, STORE), (2, 0, words.REMOTE_HITM)]], [("true sharing", "hardware")]),
    ([[(1, 0, words.LOCAL_HITM), (2, 8, words.LOCAL_HITM)]], [("false sharing", "hardware")]),
    ([[(1, 0, STORE), (2, 8, words.word(flags=words.L2 | words.HIT, peer=True))]
      ], [("false sharing", "hardware")]),
    ([[(1, 0, STORE), (2, 8, LOAD)]], [("false sharing", "inferred")]),
    ([[(1, 0, STORE), (2, 0, STORE), (1, 8, STORE),
       (2, 8, STORE)]], [("true sharing", "inferred")]),
    ([[(1, 0, STORE), (2, 0, LOAD), (1, 16, STORE), (2, 24, STORE)]], [("both", "inferred")]),
    ([[(1, 0, LOAD), (2, 8, LOAD)]], []),
    ([[(1, 0, STORE), (1, 8, words.LOCAL_HITM)]], []),
    ([[(1, 0, STORE), (2, 64, STORE)]], []),
    ([[(1, 0, STORE)], [(2, 8, STORE)]], []),
    ([[(1, 0, STORE)], [(1, 0, LOAD), (2, 8, LOAD)]], []),
], ids=[
    "false", "true", "loads only", "peer", "no HITM", "same two fields", "both", "read only",
    "one thread", "padded", "handed on", "set up, then read"
])
def test_verdicts(hwlens, tmp_path, phases, expected):
    assert verdicts(hwlens, recording_of(*phases), tmp_path) == expected


def test_the_line_size_is_the_recordings(hwlens, tmp_path):
    phase = [(1, 0, STORE), (2, 64, STORE)]
    assert len(verdicts(hwlens, recording_of(phase, line_size=128), tmp_path)) == 1
    assert len(verdicts(hwlens, recording_of(phase), tmp_path, "--double-cl")) == 1


@pytest.mark.parametrize("access, lines", [("rw-p", 0), ("rw-s", 1)])
def test_processes_contend_only_for_memory_that_they_share(hwlens, tmp_path, access, lines):
    recording = Recording()
    recording.event()
    for pid in (1, 2):
        recording.mmap(pid << 32, 0x1000, "/dev/shm/queue", access=access, pid=pid, inode=7,
                       major=1)
    for pid in (1, 2) * 20:
        recording.sample(pid=pid, addr=(pid << 32) + 8 * pid, data_src=STORE)
    assert len(verdicts(hwlens, recording, tmp_path)) == lines


def test_nothing_found_is_not_too_few_samples_and_the_gate_works(hwlens, tmp_path):
    def run(phase, *options, **more):
        return hwlens("c2c", "report", "--stdio", "-i", recording_of(phase).write(tmp_path / "p"),
                      *options, **more).stdout
    assert run([(1, 0, LOAD), (2, 8, LOAD)], "--fail-over", 0).startswith("No contention")
    assert run([(1, 0, LOAD)]).startswith("Too few")
    assert run([(1, 0, LOAD)], "--fail-over", 100, status=1).startswith("Too few")
    half = [(1, 0, STORE), (2, 8, STORE), (1, 64, LOAD), (2, 128, LOAD)]
    assert "50.0%" in run(half, "--fail-over", 50)
    run(half, "--fail-over", 49, status=1)


def test_contention_spread_over_many_lines_is_not_called_none(hwlens, tmp_path):
    def finding(threads):
        recording = recording_of()
        for thread in threads:
            for line in range(100):
                recording.sample(tid=1000 + thread, addr=LINE + 64 * line + 8 * thread,
                                 data_src=STORE)
        return hwlens.json("sharing", "-i", recording.write(tmp_path / "p"))["finding"]
    assert finding([1, 2, 1, 2]).startswith("Too few samples on any one line")
    assert finding([1, 1, 2, 2]).startswith("No contention")


def test_counts_are_perf_c2cs(hwlens, perf, tmp_path):
    generator = random.Random(6)
    sources = [LOAD, STORE, words.DRAM, words.LOCAL_HITM, words.REMOTE_HITM, words.FAR_DRAM,
               words.word(words.STORE, words.L1 | words.MISS),
               *(words.word(flags=level | words.HIT, locked=level == words.L2)
                 for level in (words.FILL_BUFFER, words.L2, words.L3))]
    phase = [(generator.randrange(4), 8 * generator.randrange(40), generator.choice(sources))
             for _ in range(150)]
    path = recording_of(phase).write(tmp_path / "perf.data")
    text = perf("c2c", "report", "--stdio", "--no-source", "-i", path).stdout
    theirs = {
        label: int(count)
        for label, count in re.findall(r"^  (\S.*?) +: +(\d+)$", text, re.M)
    }
    result = hwlens.json("sharing", "-i", path)
    labels = dict(loads="Load Operations", stores="Store Operations",
                  locked="Locked Load/Store Operations", fill_buffer="Load Fill Buffer Hit",
                  l1="Load L1D hit", l2="Load L2D hit", local_hitm="Load Local HITM",
                  remote_hitm="Load Remote HITM", local_dram="Load Local DRAM",
                  remote_dram="Load Remote DRAM", store_l1_hit="Store L1D Hit",
                  store_l1_miss="Store L1D Miss")
    assert {key: result["totals"][0][key] for key in labels} == \
        {key: theirs[label] for key, label in labels.items()}
    lines = re.findall(r"^ +\d+ +(0x\w+) +\S+ +\d+ +[\d.]+% +\d+ +(\d+) +(\d+) +(\d+) ", text, re.M)
    assert {(row["line"], row["local_hitm"], row["remote_hitm"], row["samples"])
            for row in result["rows"]} == {(line, *map(int, counts)) for line, *counts in lines}


@pytest.mark.parametrize("source, counted", [
    (words.word(flags=words.HIT, number=words.NUMBER_CXL, remote=True), {"cxl"}),
    (words.word(flags=words.IO_FLAG | words.HIT), {"io"}),
    (words.word(flags=words.HIT, number=words.NUMBER_L3, snoop=words.HITM), {"local_hitm"}),
    (words.word(flags=words.HIT, number=words.NUMBER_ANY_CACHE, snoop=words.HITM, remote=True),
     {"remote_hitm"}),
])
def test_where_perf_miscounts(hwlens, tmp_path, source, counted):
    path = recording_of([(1, 0, source)]).write(tmp_path / "perf.data")
    totals, = hwlens.json("sharing", "-i", path)["totals"]
    assert {key for key, count in totals.items() if count} == {"loads", *counted}


@needs_timer
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="contention needs two CPUs")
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
    result = hwlens.json("sharing", "-i", sandbox.record(program, layout, 20_000_000)[0])
    assert [(row["verdict"], [access["field"] for access in row["accesses"]])
            for row in result["rows"]] == ([(verdict, fields)] if verdict else [])
    assert result["contended_lines"] == (1 if verdict else 0)
    if verdict == "false sharing":
        assert f"Align {fields[1]} to 64 bytes" in result["rows"][0]["remedy"]


CERTAIN, LESS_CERTAIN = bytes([1, 0, 8, 0]), bytes([1, 0, 8, 1])
UPDATE, PLAIN_STORE = words.LOAD | words.STORE, words.STORE


def timer_verdicts(hwlens, path, turn):
    """`turn` is a list of (thread, code offset, address, operation, raw), repeated forty times."""
    recording = Recording()
    recording.property("source", "timer")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.mmap(LINE, 0x1000, access="rw-p")
    for thread, code, address, operation, raw in turn * 40:
        recording.sample(tid=1000 + thread, ip=0x400000 + code, addr=address, raw=raw,
                         data_src=words.word(operation, snoop=1))
    result = hwlens.json("sharing", "-i", recording.write(path / "perf.data"))
    return [row["verdict"] for row in result["rows"]], result["finding"]


@pytest.mark.parametrize("own_offset, expected", [(64, []), (8, ["false sharing"])])
def test_a_thread_is_not_charged_with_the_store_that_it_jumped_over(hwlens, tmp_path, own_offset,
                                                                    expected):
    assert timer_verdicts(hwlens, tmp_path, [
        (1, 0, LINE + own_offset, UPDATE, CERTAIN), (1, 32, LINE, PLAIN_STORE, LESS_CERTAIN),
        (2, 16, LINE, UPDATE, CERTAIN), (2, 32, LINE, PLAIN_STORE, LESS_CERTAIN),
    ])[0] == expected


def test_an_update_just_before_a_join_is_still_shared(hwlens, tmp_path):
    turn = [(thread, 32, LINE, UPDATE, LESS_CERTAIN) for thread in (1, 2)]
    assert timer_verdicts(hwlens, tmp_path, turn)[0] == ["true sharing"]


def test_no_all_clear_when_most_accesses_have_no_address(hwlens, tmp_path):
    lost = (2, 0, 0, words.LOAD, bytes([1, 4, 8, 0]))
    turn = [(1, 0, LINE, UPDATE, CERTAIN), lost, lost]
    verdicts, finding = timer_verdicts(hwlens, tmp_path, turn)
    assert verdicts == [] and finding.startswith("Too few")
