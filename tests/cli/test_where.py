"""--where on each command that filters, and the keys time, socket, srcfile and symoff."""
import collections
import csv
import json
import random
import re

import pytest
import samples
import words
from binaries import symbols_of
from conftest import ROOT
from live import needs_timer
from recordings import MEMORY_FIELDS, PID, Recording

LINE, CODE = 0x7f0000001000, 0x400000


def all_keys(hwlens):
    return hwlens("report", "--where", "nothing=1", status=2).stderr.split(
        "the keys are ")[1].splitlines()[0].split(", ")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return samples.everything().write(tmp_path_factory.mktemp("where") / "perf.data")


def test_every_value_of_every_key_selects_its_own_samples(hwlens, everything):
    keys = all_keys(hwlens)
    assert {"sym", "data", "field", "time", "socket", "srcfile", "symoff"} <= set(keys)
    common = ["-i", everything, "--time-quantum", "10us"]
    for key in keys:
        counts = collections.Counter()
        for row in hwlens.rows("report", "-s", key, *common):
            counts["null" if row[key] is None else str(row[key])] += row["samples"]
        for value, count in counts.most_common()[-2:]:
            kept = hwlens.rows("report", "-s", "pid", "--where", f"{key}={value}", *common)
            assert sum(row["samples"] for row in kept) == count, (key, value)


@pytest.mark.parametrize("conditions, count", [
    (["tid=1001"], 12), (["tid=0x3e9"], 12), (["tid~001"], 12), (["level~CXL"], 6),
    (["tid=1001", "level~CXL"], 6), (["level=CXL", "op=STORE"], 0),
    (["local_weight=300", "local_weight=500"], 3),  # with the IBS sample
    (["comm~ser", "comm~ver"], 25), (["comm~ser", "comm~x"], 0), (["COMM=server"], 25),
    (["comm = server"], 25),
])
def test_conditions_combine(hwlens, everything, conditions, count):
    options = [word for condition in conditions for word in ("--where", condition)]
    assert sum(row["samples"] for row in
               hwlens.rows("report", "-i", everything, "-s", "pid", *options)) == count
    assert len(hwlens("export", "-i", everything, *options).stdout.splitlines()) == 1 + count


def test_a_value_may_hold_anything(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    for tid, name in enumerate(["a=b~c", "\x1b[1m", "a"], PID):
        recording.comm(name, tid=tid)
        recording.sample(tid=tid)
    path = recording.write(tmp_path / "perf.data")
    for value, tid in (("a=b~c", PID), (r"\x1b[1m", PID + 1), ("\x1b[1m", PID + 1), ("a", PID + 2)):
        rows = hwlens.rows("report", "-i", path, "-s", "tid", "--where", f"comm={value}")
        assert [row["tid"] for row in rows] == [tid]


@pytest.mark.parametrize("command", ["report", "sharing", "export", "diff"])
def test_mistakes_are_named(hwlens, everything, command):
    files = [everything] * 2 if command == "diff" else ["-i", everything]
    assert "the keys are op, mem" in hwlens(command, *files, "--where", "x=1", status=2).stderr
    assert "KEY=VALUE" in hwlens(command, *files, "--where", "sym", status=2).stderr
    assert "is a number" in hwlens(command, *files, "--where", "tid=main", status=2).stderr
    assert "--where sym=absent matches none" in hwlens(
        command, *files, "--where", "sym=absent", status=int(command == "diff")).stderr


def test_diff_compares_what_is_selected(hwlens, everything):
    rows = hwlens.rows("diff", everything, everything, "-s", "level", "--where", "level=CXL")
    assert [(row["name"], row["before"], row["after"]) for row in rows] == [("CXL", 100, 100)]


def test_sharing_selects_lines_and_keeps_their_other_threads(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.mmap(LINE, 0x1000, access="rw-p")
    for thread, offset in [(1, 0), (2, 8), (3, 64), (4, 72)] * 40:
        recording.sample(tid=PID + thread, cpu=thread - 1, addr=LINE + offset, weight=10,
                         data_src=words.LOCAL_HITM if thread % 2 else words.STORE_HIT)
    path = recording.write(tmp_path / "perf.data")
    both = hwlens.rows("sharing", "-i", path)
    chosen = hwlens.json("sharing", "-i", path, "--where", f"tid={PID + 3}")
    assert len(both) == 2 and chosen["contended_lines"] == 1
    assert chosen["rows"] == [row for row in both if row["line"] == hex(LINE + 64)]
    assert str(PID + 4) in json.dumps(chosen["rows"]) and chosen["contended_percent"] == 50
    assert not any("HITM" in warning for warning in chosen["warnings"])
    hwlens("sharing", "-i", path, "--where", "tid=1", "--fail-over", 99, status=1)


@pytest.mark.parametrize("quantum, expected", [
    (None, {"5.000000": 2, "5.100000": 1, "7.900000": 1}),
    ("2s", {"4.000000": 3, "6.000000": 1}),
    ("0.5s", {"5.000000": 3, "7.500000": 1}),
    ("250", {"5.000000000": 1, "5.099999750": 1, "5.100000000": 1, "7.999999750": 1}),
])
def test_time_is_cut_into_steps(hwlens, tmp_path, quantum, expected):
    recording = Recording()
    recording.event()
    for time in (5_000_000_000, 5_099_999_999, 5_100_000_000, 7_999_999_999):
        recording.sample(time=time)
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "perf.data"), "-s", "time",
                       *(["--time-quantum", quantum] if quantum else []))
    assert {row["time"]: row["samples"] for row in rows} == expected


@pytest.mark.parametrize("quantum", ["0", "1h", "ms", "0.5ns", "-1s"])
def test_a_quantum_must_be_a_length_of_time(hwlens, quantum):
    assert "length of time" in hwlens("report", f"--time-quantum={quantum}", status=2).stderr


def test_sockets_come_from_the_recorded_topology(hwlens, tmp_path):
    recording = Recording()
    for cpu in range(4):
        recording.cpu(cpu, socket=cpu // 3)
    recording.event()
    for cpu in (0, 1, 2, 3, 9):
        recording.sample(cpu=cpu)
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "perf.data"), "-s", "socket")
    assert {row["socket"]: row["samples"] for row in rows} == {0: 3, 1: 1, None: 1}


def test_offsets_and_files(hwlens, compile_program, tmp_path):
    program = compile_program("examples/order_book.c", "-g", "-no-pie")
    main = symbols_of(program)["main"][0]
    recording = Recording()
    recording.event()
    recording.mmap(CODE, 0x10000, program)
    for ip in (main, main + 0x11, main + 0x11, 0x123):
        recording.sample(ip=ip)
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "perf.data"),
                       "-s", "symoff,srcfile")
    assert {(row["symoff"], row["srcfile"]): row["samples"] for row in rows} == {
        ("main+0x0", "order_book.c"): 1, ("main+0x11", "order_book.c"): 2,
        ("0x0000000000000123", "[unknown]"): 1}


@needs_timer
def test_a_field_is_charged_to_the_line_that_loads_it(hwlens, sandbox, compile_program):
    source = (ROOT / "examples/order_book.c").read_text().splitlines()
    loads = [number for number, text in enumerate(source, 1)
             if re.search(r"[.>]price\b(?! =)", text)]
    path, _ = sandbox.record(compile_program("examples/order_book.c", "-O2", "-g"))
    rows = hwlens.rows("report", "-i", path, "-s", "srcline", "--where", "field=struct order.price")
    assert len(loads) == 1 and rows[0]["srcline"] == f"order_book.c:{loads[0]}"


@pytest.mark.parametrize("seed", range(3))
def test_folding_changes_no_sum(hwlens, tmp_path, seed):
    """A report by code and source word folds repeats, in 16 and 32 bits; an export never does."""
    chance = random.Random(seed)
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS)
    recording.event("stores", fields=MEMORY_FIELDS)
    for turn in range(3000):
        if turn % 500 == 0:
            recording.mmap(CODE, 0x1000, f"/opt/version{turn}", pid=PID + turn // 500 % 2)
        recording.sample(
            event=chance.randrange(2), pid=PID + chance.randrange(2), addr=chance.choice([0, LINE]),
            ip=CODE + chance.randrange(chance.choice([2, 400])), mode=chance.choice([1, 2, 2, 2]),
            data_src=chance.choice([words.DRAM, words.CXL]), count=66000 if turn == 1700 else 1,
            weight=chance.choice([0, 7, 2**32 - 1]) if turn != 1700 else 1)
    path = recording.write(tmp_path / "perf.data")
    expected = collections.defaultdict(lambda: [0, 0])
    for row in csv.DictReader(hwlens("export", "-i", path).stdout.splitlines()):
        sums = expected[row["event"], int(row["pid"]), row["dso"], row["level"]]
        sums[:] = sums[0] + 1, sums[1] + int(row["weight"])
    folded = hwlens.json("report", "-i", path, "-s", "pid,dso,level")
    assert {(row["event"], row["pid"], row["dso"], row["level"]): [row["samples"], row["weight"]]
            for row in folded["rows"]} == expected
    assert folded["events"] == hwlens.json("report", "-i", path, "-s", "tid")["events"]
