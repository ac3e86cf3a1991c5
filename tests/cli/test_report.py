"""`report` beside perf, and on recordings whose answer is known by construction."""
import csv
import random

import pytest
import words
from perf_report import our_totals, perf_totals
from recordings import MEMORY_FIELDS, PLAIN_FIELDS, Recording, ibs_raw

CODE, HEAP = 0x400000, 0x7f0000000000


def server(samples=3000, seed=1):
    generator = random.Random(seed)
    recording = Recording()
    recording.node(0, "0-1")
    recording.node(1, "2-3")
    recording.event("cpu/mem-loads/", fields=MEMORY_FIELDS + " PHYS_ADDR DATA_PAGE_SIZE")
    recording.event("cpu/mem-stores/", fields=MEMORY_FIELDS + " PHYS_ADDR DATA_PAGE_SIZE")
    for pid in (1000, 2000):
        recording.comm(f"server{pid}", pid=pid)
        recording.mmap(CODE, 0x1000, f"/opt/server{pid}", pid=pid)
        recording.mmap(HEAP, 1 << 20, access="rw-p", pid=pid)
    for _ in range(samples):
        store = generator.random() < 0.3
        source = words.STORE_HIT if store else generator.choice(
            [words.L1_HIT, words.DRAM, words.FAR_DRAM, words.LOCAL_HITM, words.REMOTE_HITM])
        recording.sample(event=int(store), pid=generator.choice([1000, 2000]),
                         cpu=generator.randrange(4), ip=CODE + 16 * generator.randrange(9),
                         addr=HEAP + 8 * generator.randrange(200), data_src=source,
                         weight=generator.choice([0, 5, 90, 400]), data_page_size=4096,
                         phys_addr=0x1000 * generator.randrange(1, 5))
    return recording


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return server().write(tmp_path_factory.mktemp("report") / "perf.data")


@pytest.mark.parametrize("keys", ["mem,sym,dso", "snoop,tlb,locked,blocked", "comm,pid,tid,cpu",
                                  "symbol_daddr,dso_daddr", "phys_daddr,data_page_size"])
def test_totals_are_the_newest_perfs(hwlens, newest_perf, path, keys):
    assert our_totals(hwlens, path, keys.split(",")) == \
        perf_totals(newest_perf, path, keys.split(","))


@pytest.mark.parametrize("keys", ["snoop,sym,dso", "comm,tid,cpu"])
def test_totals_are_perfs(hwlens, perf, path, keys):
    assert our_totals(hwlens, path, keys.split(",")) == perf_totals(perf, path, keys.split(","))


def test_public_recordings_have_perfs_totals(hwlens, newest_perf, shared):
    with open(shared / "recordings/INDEX.tsv") as index:
        names = [row["file"] for row in csv.DictReader(index, delimiter="\t")]
    for name in names:
        # perf itself refuses the old Arm recording.
        if not name.startswith(("aux-", "pipe-", "armv7")):
            path, memory = shared / "recordings" / name, "ldlat" in name
            keys = ["mem", "snoop", "comm"] if memory else ["comm", "dso"]
            assert our_totals(hwlens, path, keys) == perf_totals(
                newest_perf, path, keys, "--no-branch-stack", memory=memory), name


def test_a_fresh_recording_has_perfs_totals(hwlens, perf, can_measure, compile_program, tmp_path):
    program = compile_program("tests/programs/known_data.c", "-O2", "-g")
    path = tmp_path / "perf.data"
    perf("record", "-e", "page-faults:u", "-c", "1", "-d", "-o", path, program, "gather", "1")
    # perf 6.1 has no names for some PLT stubs.
    assert our_totals(hwlens, path, ["dso"]) == perf_totals(perf, path, ["dso"])
    own = ["-d", "known_data"]
    assert our_totals(hwlens, path, ["sym"], *own) == perf_totals(perf, path, ["sym"], *own)
    rows = hwlens.rows("report", "-i", path, "-s", "symbol_daddr")
    assert rows[0]["symbol_daddr"] == "large"


def test_the_output_is_the_same_for_any_number_of_threads(hwlens, tmp_path):
    path = server(20000).write(tmp_path / "perf.data")
    for command in (["report"], ["report", "-s", "dcacheline,sym"], ["sharing"], ["export"],
                    ["export", "--format", "folded"], ["report", "--format", "html"]):
        assert len({hwlens(*command, "-i", path, "-j", jobs).stdout for jobs in (1, 5)}) == 1


def test_percentages_add_up_within_each_event(hwlens, path):
    totals = {}
    for row in hwlens.rows("report", "-i", path, "-s", "mem"):
        totals[row["event"]] = totals.get(row["event"], 0) + row["percent"]
    assert totals == pytest.approx({"cpu/mem-loads/": 100, "cpu/mem-stores/": 100})


@pytest.mark.parametrize("options, key, value", [
    (["-e", "stores"], "op", "STORE"),
    (["-t", "load"], "op", "LOAD"),
    (["--pid", 2000], "pid", 2000),
    (["--tid", 1000], "tid", 1000),
    (["-C", "2-3"], "node", 1),
    (["-c", "server1000"], "pid", 1000),
    (["-d", "server2000"], "dso", "server2000"),
])
def test_a_filter_keeps_exactly_its_samples(hwlens, path, options, key, value):
    everything = hwlens.rows("report", "-i", path, "-s", key)
    kept = hwlens.rows("mem", "report", "--stdio", "-i", path, "-s", key, *options)
    assert {row[key] for row in kept} == {value}
    assert sum(row["samples"] for row in kept) == \
        sum(row["samples"] for row in everything if row[key] == value)


def test_levels_have_exact_percentiles_and_time_can_be_cut(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    for latency in range(1, 101):
        recording.sample(addr=HEAP, data_src=words.CXL, weight=latency, time=latency * 10**9)
    path = recording.write(tmp_path / "perf.data")
    level, = (row for row in hwlens.rows("report", "-i", path) if row["section"] == "level")
    assert [level[key] for key in ("name", "mean_latency", "p50_latency", "p99_latency")] == \
        ["CXL", 50.5, 50, 99]
    row, = hwlens.rows("report", "-i", path, "-s", "mem", "--time", "10.5,20.5")
    assert (row["mem"], row["samples"], row["weight"]) == ("CXL hit", 10, sum(range(11, 21)))


def test_late_records_and_samples_after_an_exit_are_resolved(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.sample(ip=CODE, time=200)
    for _ in range(3):
        recording.round()
    recording.mmap(CODE, 0x1000, "/opt/late", time=100)
    recording.exit(time=300)
    recording.sample(ip=CODE, time=400)
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "perf.data"), "-s", "dso")
    assert [(row["dso"], row["samples"]) for row in rows] == [("late", 2)]


def ibs_recording(capabilities, data2, data3=0, data=0):
    recording = Recording(cpuid="AuthenticAMD,26,80,0")
    recording.pmu("ibs_op", 11, capabilities=["zen4_ibs_extensions", *capabilities])
    recording.event("ibs_op//", type=11, fields=PLAIN_FIELDS + " RAW")
    # A load that missed L1 and L2 for 300 cycles.
    data3 = data3 or 1 | 1 << 7 | 1 << 17 | 1 << 20 | 300 << 32
    recording.sample(ip=CODE, raw=ibs_raw(0xfff, [3 << 17, CODE, data, data2, data3, HEAP, 0, 0]))
    return recording


@pytest.mark.parametrize("capabilities, data2, locality", [
    (["rmtsocket"], 0x213, "other socket"), (["rmtsocket"], 0x13, "other node on this socket"),
    ([], 0x213, "remote but socket unknown"), (["rmtsocket"], 0x3, "local"),
])
def test_raw_ibs_registers_give_level_latency_and_socket(hwlens, tmp_path, capabilities, data2,
                                                         locality):
    path = ibs_recording(capabilities, data2).write(tmp_path / "perf.data")
    row, = hwlens.rows("report", "-i", path, "-s", "locality,level,symbol_daddr")
    assert (row["locality"], row["weight"], int(row["symbol_daddr"], 16)) == (locality, 300, HEAP)
    assert row["level"] == ("local RAM" if locality == "local" else "remote RAM")


def test_invalid_ibs_fields_are_counted_apart(hwlens, tmp_path):
    path = ibs_recording([], 3, data3=1, data=1 << 38).write(tmp_path / "perf.data")
    result = hwlens.json("report", "-i", path, "-s", "sym,data")
    assert [(row["sym"], row["data"]) for row in result["rows"]] == [("[no address]",) * 2]
    assert "no valid data address" in str(result["warnings"])


def test_a_recording_without_memory_fields_says_so(hwlens, tmp_path):
    recording = Recording()
    recording.event("cycles", type=0, fields=PLAIN_FIELDS)
    recording.sample(ip=CODE, period=70, count=3)
    path = recording.write(tmp_path / "perf.data")
    result = hwlens.json("report", "-i", path)
    assert [(row["section"], row["weight"]) for row in result["rows"]] == [("code", 210)]
    assert "no memory fields" in str(result["warnings"])
    assert "No contention" not in hwlens("sharing", "-i", path).stdout


def test_the_output_cannot_overwrite_the_recording(hwlens, path):
    before = path.read_bytes()
    for command in ("report", "sharing", "export", "info", "dump"):
        assert "overwrite" in hwlens(command, "-i", path, "-o", path, status=2).stderr
    assert path.read_bytes() == before


def test_events_of_one_name_stay_apart(hwlens, tmp_path):
    recording = Recording()
    for event in (recording.event("loads"), recording.event("loads")):
        recording.sample(event=event, addr=64, data_src=words.DRAM, weight=5)
    rows = hwlens.rows("report", "-s", "level", "-i", recording.write(tmp_path / "perf.data"))
    assert [(row["event"], row["percent"]) for row in rows] == [("loads", 100), ("loads #2", 100)]


def test_the_overview_keeps_functions_of_one_name_apart(hwlens, tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-1000.map").write_text("400000 100 lookup\n400100 100 lookup\n")
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS)
    recording.mmap(CODE, 0x200)
    for ip, weight in ((CODE, 70), (CODE + 0x100, 30)):
        recording.sample(ip=ip, addr=HEAP, weight=weight, data_src=words.FAR_DRAM)
    rows = hwlens.rows("report", "--symfs", tmp_path, "-i", recording.write(tmp_path / "made"))
    assert [(row["name"], row["percent"]) for row in rows if row["section"] == "code"] == [
        ("lookup", 70), ("lookup", 30)]


def test_sums_of_repeated_samples_outgrow_any_field(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.mmap(CODE, 0x1000, "/opt/server")
    cases = [(70_000, 1), (5, (1 << 31) - 1), (3, 1 << 31), (2, (1 << 32) - 1)]
    for number, (count, weight) in enumerate(cases):
        recording.sample(ip=CODE + number, weight=weight, count=count)
    rows = hwlens.rows("report", "-s", "sym", "-i", recording.write(tmp_path / "perf.data"))
    assert sorted((row["samples"], row["weight"]) for row in rows) == sorted(
        (count, count * weight) for count, weight in cases)


def test_events_that_differ_only_in_their_fixed_period_take_turns(hwlens, tmp_path):
    recording = Recording()
    periods = {"cycles": 1000, "instructions": 7, "branches": 1000}
    for name, period in periods.items():
        recording.event(name, type=0, fields="IDENTIFIER IP TID TIME", period=period)
    for event in [0, 2, 1, 1, 0, 2] * 50:
        recording.sample(event=event, ip=CODE)
    rows = hwlens.rows("report", "-s", "tid", "-i", recording.write(tmp_path / "perf.data"))
    assert {row["event"]: row["weight"] for row in rows} == {
        name: 100 * period for name, period in periods.items()}
