"""`sharing`: verdicts on constructed recordings, and counts beside perf c2c."""
import random
import re

import pytest
import words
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
        recording.sample(pid=pid, cpu=pid, addr=(pid << 32) + 8 * pid, data_src=STORE)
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
                recording.sample(tid=1000 + thread, cpu=thread, data_src=STORE,
                                 addr=LINE + 64 * line + 8 * thread)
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


CERTAIN, LESS_CERTAIN = bytes([1, 0, 8, 0]), bytes([1, 0, 8, 1])
UPDATE, PLAIN_STORE = words.LOAD | words.STORE, words.STORE


def timer_verdicts(hwlens, path, turn):
    """`turn` is a list of (thread, code offset, address, operation, raw), repeated forty times."""
    recording = Recording()
    recording.property("source", "timer")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.mmap(LINE, 0x1000, access="rw-p")
    for thread, code, address, operation, raw in turn * 40:
        recording.sample(tid=1000 + thread, cpu=thread, ip=0x400000 + code, addr=address,
                         raw=raw, data_src=words.word(operation, snoop=1))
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


MILLISECOND = 1_000_000
COMPUTING, AFTER_JUMP, UNDECODED = (bytes([1, outcome, 0, 0]) for outcome in (2, 3, 6))


def ticking(ticks):
    """A timer recording. Each tick is a millisecond, and lists (thread, CPU, what): an offset
    that the thread updates, or the raw bytes of a sample without an access."""
    recording = Recording()
    recording.property("source", "timer")
    recording.event("cpu-clock", type=1, config=0, period=MILLISECOND,
                    fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    recording.comm("server")
    recording.mmap(LINE, 0x100000, access="rw-p")
    for number, tick in enumerate(ticks):
        for thread, cpu, what in tick:
            access = dict(raw=what) if isinstance(what, bytes) else dict(
                raw=CERTAIN, addr=LINE + what, data_src=words.word(UPDATE, snoop=1))
            recording.sample(tid=1000 + thread, cpu=cpu, period=MILLISECOND, **access,
                             time=(2000 + number) * MILLISECOND + 10_000 * thread)
    return recording


BOTH = [(1, 0, 0), (2, 1, 8)]


@pytest.mark.parametrize("ticks, lines", [
    ([BOTH] * 200, 1),
    (([[(1, 0, 0)]] * 3 + [[(2, 0, 8)]] * 3) * 50, 0),
    ([[(1, 0, 0), (2, 0, 8)]] * 200, 0),
    (([[(1, 0, 0)]] * 100 + [[(2, 1, 0)]] * 100) * 5, 0),
    (([[(1, 0, 0)]] * 10 + [[(2, 1, 0)]] * 10) * 50, 0),
    (([[(1, 0, 0), (2, 1, COMPUTING)]] * 40 + [[(1, 0, COMPUTING), (2, 1, 0)]] * 40) * 5, 0),
    (([[(1, 0, 0)]] + [[]] * 50 + [[(2, 1, 8)]] + [[]] * 50) * 40, 0),
    (([[(1, 0, 0), (2, 1, 128)]] + [[(1, 0, 64), (2, 1, 128)]] * 50 +
      [[(1, 0, 64), (2, 1, 8)]] + [[(1, 0, 64), (2, 1, 128)]] * 50) * 10, 1),
    ([[(1, 0, 0)]] * 500 + [BOTH] * 50, 1),
    ([[(1 + tick // 4 % 8, 0, 0 if tick % 7 == 0 else COMPUTING),
       (9 + tick // 4 % 9, 1, 8 if tick % 7 == 3 else COMPUTING)] for tick in range(1000)], 1),
], ids=["at once", "one CPU", "one CPU, fast", "ten hand-overs", "a task that moves",
        "phases of busy threads", "far apart", "a small share", "one phase",
        "more threads than CPUs"])
def test_an_inferred_verdict_needs_different_cpus_at_close_times(hwlens, tmp_path, ticks, lines):
    result = hwlens.json("sharing", "-i", ticking(ticks).write(tmp_path / "p"), "--fail-over", 0,
                         status=lines)
    assert result["contended_lines"] == lines


def test_a_long_recording_is_thinned_with_the_same_verdicts_on_any_threads(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.mmap(LINE, 0x1000, access="rw-p")
    for tick in range(2000):
        phase = tick // 200 % 2
        for thread, cpu, offset in [(1, 0, 0), (2, 1, 8), (3 + phase, 2 + phase, 64)]:
            recording.sample(tid=1000 + thread, cpu=cpu, addr=LINE + offset, data_src=STORE,
                             time=(2000 + tick) * MILLISECOND + thread, count=50)
    path = recording.write(tmp_path / "p")
    one, four = (hwlens.json("sharing", "-i", path, "--jobs", count) for count in (1, 4))
    assert one == four and [row["line"] for row in one["rows"]] == [hex(LINE)]


@pytest.mark.heavy
def test_a_slice_of_time_with_too_many_samples_is_shortened(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.mmap(LINE, 0x1000, access="rw-p")
    for tick in range(4000):
        for thread, cpu, offset in [(1, 0, 0), (2, 1, 8), (3, 2, 64)]:
            recording.sample(tid=1000 + thread, cpu=cpu, addr=LINE + offset, data_src=STORE,
                             time=(90 << 23) + 2000 * tick + thread, count=49)
    path = recording.write(tmp_path / "p")
    one, four = (hwlens.json("sharing", "-i", path, "--jobs", count) for count in (1, 4))
    assert one == four and [row["line"] for row in one["rows"]] == [hex(LINE)]


@pytest.mark.parametrize("blind, cause", [
    ([UNDECODED], "25% of the samples are in code that could not be decoded"),
    ([AFTER_JUMP] * 4, "For 57% of the samples the access is not known"),
])
def test_an_all_clear_needs_coverage(hwlens, tmp_path, blind, cause):
    tick = [(1, 0, 0), (2, 1, 64), (3, 2, COMPUTING)]
    hwlens("sharing", "-i", ticking([tick] * 50).write(tmp_path / "p"), "--fail-over", 0)
    path = ticking([tick + [(4, 3, raw) for raw in blind]] * 50).write(tmp_path / "q")
    result = hwlens.json("sharing", "-i", path)
    assert result["contended_lines"] is None and result["coverage_gap"].startswith(cause)
    assert "cannot tell" in result["finding"]
    assert cause in hwlens("sharing", "-i", path, "--fail-over", 100, status=1).stderr


def test_a_small_finding_does_not_pass_the_gate_for_what_was_not_seen(hwlens, tmp_path):
    tick = BOTH + [(3, 2, UNDECODED)] * 6 + [(4, 3, COMPUTING)] * 2
    path = ticking([tick] * 50).write(tmp_path / "p")
    assert hwlens.json("sharing", "-i", path)["contended_percent"] == 20
    assert "cannot tell" in hwlens("sharing", "-i", path, "--fail-over", 79, status=1).stderr
    hwlens("sharing", "-i", path, "--fail-over", 81)


def test_the_matrix_says_who_shares_with_whom(hwlens, tmp_path):
    phase = [(1, 0, STORE), (2, 8, LOAD), (3, 16, LOAD), (1, 64, STORE), (2, 72, STORE),
             *[(4, 128, STORE)] * 5]
    path = recording_of(phase).write(tmp_path / "p")
    assert {(cell["tid"] - 1000, cell["other_tid"] - 1000): (cell["lines"], cell["percent"])
            for cell in hwlens.json("sharing", "-i", path)["matrix"]} == {
                (1, 2): (2, 20), (2, 1): (2, 20), (1, 3): (1, 10), (3, 1): (1, 10)}
    grid = hwlens("sharing", "-i", path).stdout.splitlines()[-4:]
    assert [row.split()[1:] for row in grid] == [
        ["1001", "1002", "1003"], ["-", "20.00%", "10.00%"], ["20.00%", "-", "-"],
        ["10.00%", "-", "-"]]


@pytest.mark.parametrize("gap, expected", [(15_000, [("false sharing", "watched", 50)]),
                                           (2 * MILLISECOND, [])])
def test_watch_hits_show_a_frequent_writer_and_cost_nothing(hwlens, tmp_path, gap, expected):
    recording = ticking([[(1, 0, 0), (2, 1, COMPUTING)]] * 200)
    hits = recording.event("watchpoints", type=5, bp_type=2, config2=8,
                           fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    for start in range(2010, 2190, 30):
        for hit in range(3):
            recording.sample(event=hits, tid=1002, cpu=1, addr=LINE + 8, raw=CERTAIN,
                             data_src=words.word(PLAIN_STORE, snoop=1),
                             time=start * MILLISECOND + 300_000 + hit * gap)
    path = recording.write(tmp_path / "p")
    assert [(row["verdict"], row["evidence"], row["percent"])
            for row in hwlens.rows("sharing", "-i", path)] == expected
    assert sum(row["samples"] for row in hwlens.rows("report", "-i", path, "-s", "tid")) == 400


@pytest.mark.parametrize("writers, verdicts", [((1, 2), ["true sharing"]), ((1, 1), [])])
def test_one_watchpoint_shows_sharing_but_never_clears_a_run(hwlens, tmp_path, writers, verdicts):
    recording = Recording()
    recording.event("mem", type=5, bp_type=2, config1=LINE, config2=8, fields=PLAIN_FIELDS)
    for thread in writers * 40:
        recording.sample(tid=1000 + thread, cpu=thread)
    result = hwlens.json("sharing", "-i", recording.write(tmp_path / "p"), "--fail-over", 50,
                         status=1)
    assert [row["verdict"] for row in result["rows"]] == verdicts
    assert all("may use different ones" in row["note"] for row in result["rows"])
    assert result["contended_lines"] == (len(verdicts) or None)


@pytest.mark.parametrize("cpu, lines", [(1, 1), (0, 0)])
def test_one_sampled_store_among_anothers_loads_is_enough_and_says_so(hwlens, tmp_path, cpu, lines):
    recording = recording_of()
    for tick in range(101):
        recording.sample(tid=1001, cpu=0, addr=LINE, data_src=LOAD)
        recording.sample(tid=1002, cpu=cpu, addr=LINE + (8 if tick == 50 else 64), data_src=STORE)
    rows = hwlens.rows("sharing", "-i", recording.write(tmp_path / "p"))
    assert [row["note"].startswith("only one store") for row in rows] == [True] * lines


@pytest.mark.heavy
def test_the_busiest_code_is_found_among_many_instructions(hwlens, tmp_path):
    """Only its sum over the whole recording puts the first instruction before the second."""
    recording = recording_of([(1, 0, STORE), (2, 8, words.LOCAL_HITM)])
    recording.mmap(0x1000000, 0x100000, "/opt/large")

    def store(offset, count=1):
        recording.sample(tid=1001, ip=0x1000000 + offset, addr=LINE, data_src=STORE, count=count)
    for offset in range(0x1000, 0x1000 + 170_000):
        store(offset)
        if offset % 1000 == 0:
            store(0xa0)
    store(0xb0, count=160)
    row = hwlens.rows("sharing", "-i", recording.write(tmp_path / "perf.data"), "-j", 1)[0]
    places = re.findall(r"\w+\[\w+]", row["accesses"][0]["code"])
    assert places == ["large[a0]", "large[b0]", "server[1]"]
