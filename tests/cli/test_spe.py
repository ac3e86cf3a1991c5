"""Arm SPE packets in perf's files: by construction, beside the newest perf, and damaged."""
import json
import random
import re

import pytest
import spe
from recordings import MEMORY_FIELDS, PID
from spe import CODE, HEAP, START, Trace, packet, packets, record

LEVEL_BITS = [spe.L1_ACCESS, spe.L1_MISS, spe.L2_ACCESS, spe.L2_MISS, spe.LLC_ACCESS, spe.LLC_MISS,
              spe.RECENT, spe.REMOTE, spe.TLB_ACCESS, spe.TLB_WALK, spe.MODIFIED, spe.SNOOPED]
THREADS = [(PID, PID), (PID, PID + 1), (2000, 2000), (2000, 2001)]


def samples(hwlens, path, *options):
    lines = hwlens("export", "--format", "jsonl", "-i", path, *options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def columns(hwlens, path, *names):
    return [tuple(row[name] for name in names) for row in samples(hwlens, path)]


def dumped(hwlens, path):
    return [row for row in hwlens.rows("dump", "-i", path) if row["record"] == "SPE"]


def warnings(hwlens, path):
    return " ".join(hwlens.json("info", path)["warnings"])


def one_buffer(path, payload, **options):
    trace = Trace(**options)
    trace.buffer(payload)
    return trace.write(path / "spe.data")


def with_threads(**options):
    trace = Trace(**options)
    trace.thread(PID + 1)
    trace.thread(2000, pid=2000)
    trace.fork(pid=2000, tid=2001, parent_pid=2000, parent_tid=2000)
    return trace


@pytest.mark.heavy
@pytest.mark.parametrize("options, layout", [
    ({}, {}),
    (dict(version=1), {}),
    (dict(cpu_words=3), dict(layout="pipe")),
    (dict(version=3, cpu_words=6), dict(compressed=1)),
    (dict(big_endian=True), {}),
    (dict(fields="IP TID TIME CPU", tracking=False), {}),
    (dict(fields="IP TID TIME ID CPU"), {}),
])
def test_records_become_samples(hwlens, tmp_path, options, layout):
    trace = with_threads(**options)
    trace.buffer(record(START, context=PID + 1, source=14, total=300, address=0x5a << 56 | HEAP) +
                 record(START + 1, context=PID + 1, kind=spe.BRANCH, address=None) +
                 record(START + 2, context=2001, operation=spe.STORE, pc=CODE + 4), cpu=3)
    assert columns(hwlens, trace.write(tmp_path / "x", **layout), "pid", "tid", "cpu", "ip",
                   "address", "op", "level", "latency", "dso") == [
        (PID, PID + 1, 3, hex(CODE), hex(HEAP), "load", "local RAM", 300, "server"),
        (2000, 2001, 3, hex(CODE + 4), hex(HEAP), "store", "unknown", 12, "server"),
    ]


@pytest.mark.heavy
def test_a_pipe_reads_as_the_file_does(hwlens, tmp_path):
    piped = spe.contended().write(tmp_path / "piped", layout="pipe").read_bytes()
    arguments = "export", "--format", "csv", "-i"
    rows = hwlens(*arguments, "-", input=piped, binary=True).stdout
    assert rows == hwlens(*arguments, spe.contended().write(tmp_path / "x"), binary=True).stdout
    assert rows.count(b"\n") == 601


def test_spe_beside_ordinary_samples(hwlens, tmp_path):
    trace = Trace()
    other = trace.event("cycles", type=0, fields=MEMORY_FIELDS)
    trace.sample(event=other, ip=CODE)
    trace.buffer(record(source=0) * 2)
    trace.sample(event=other, ip=CODE)
    path = trace.write(tmp_path / "x")
    assert [event for event, in columns(hwlens, path, "event")] == [
        "cycles", "arm_spe_0/ts_enable=1/", "arm_spe_0/ts_enable=1/", "cycles"]
    assert hwlens.json("info", path)["samples"] == 4


def test_each_cpu_has_its_own_data_sources(hwlens, tmp_path):
    trace = Trace(midrs=[spe.V2, spe.AMPEREONE_A, spe.HIP12, spe.N3])
    missed = spe.L1_ACCESS | spe.L1_MISS
    for cpu in (0, 1, 2, 3, -1):
        trace.buffer(record(source=8, events=missed), cpu)
    path = trace.write(tmp_path / "x")
    assert [level for level, in columns(hwlens, path, "level")] == [
        "L2", "L1", "local RAM", "beyond L1", "beyond L1"]
    assert f"MIDR {spe.N3:#x}" in warnings(hwlens, path)


def test_a_load_without_a_data_source_is_no_l1_hit(hwlens, tmp_path):
    path = one_buffer(tmp_path, record(events=spe.L1_ACCESS | spe.L1_MISS) +
                      record(events=spe.L1_ACCESS) + record() +
                      record(kind=spe.OTHER, operation=0x08, address=None))
    assert columns(hwlens, path, "level") == [("beyond L1", ), ("L1", ), ("unknown", ),
                                              ("unknown", )]


def test_issue_and_translation_latencies_are_keys(hwlens, tmp_path):
    path = one_buffer(tmp_path, record(issue=30, translation=7, total=50, source=0))
    row, = hwlens.rows("report", "-s", "local_weight,issue_lat,xlat_lat,ins_lat", "-i", path)
    assert [row[key] for key in ("local_weight", "issue_lat", "xlat_lat", "ins_lat")] == [
        50, 30, 7, None]


def test_atomics_and_exclusives_are_locked(hwlens, tmp_path):
    acquire = 0x12
    path = one_buffer(tmp_path, b"".join(
        record(operation=operation, source=0, pc=CODE + operation)
        for operation in (spe.LOAD, spe.ATOMIC_LOAD, spe.EXCLUSIVE_STORE, acquire)))
    assert {int(row["ip"], 16) - CODE for row in samples(hwlens, path, "--where", "locked=Yes")
            } == {spe.ATOMIC_LOAD, spe.EXCLUSIVE_STORE}


@pytest.mark.heavy
@pytest.mark.parametrize("clock, ticks, time", [
    ((0, 1, 0), START, START),
    ((21, 40 << 21, 7), 10**12, 40 * 10**12 + 7),
    ((31, 2**31 + 2**30, -10**9), 2**55 + 2, 3 * 2**54 + 3 - 10**9),
    ((0, 1, 0, 2**40 + 5, 2**32 - 1, 1, 1), 9, 2**40 + 9),
    ((0, 1, 0, 2**40 + 5, 2**32 - 1, 1, 0), 9, 9),
])
def test_ticks_become_time(hwlens, tmp_path, clock, ticks, time):
    row, = dumped(hwlens, one_buffer(tmp_path, record(ticks), clock=clock))
    assert row["time"] == time


def test_time_picks_the_mapping_and_the_process(hwlens, tmp_path):
    trace = with_threads()
    trace.mmap(CODE, 0x1000, "/opt/plugin", time=START + 5)
    trace.thread(2001, time=START + 5)
    trace.buffer(record(START, context=2001) + record(START + 9, context=2001))
    assert columns(hwlens, trace.write(tmp_path / "x"), "pid", "dso") == [(2000, "server"),
                                                                          (PID, "plugin")]


@pytest.mark.heavy
@pytest.mark.parametrize("options, ticks", [({}, None), (dict(clock=None), START),
                                            (dict(fields="IDENTIFIER IP TID", clock=None), None)])
def test_samples_without_time_still_have_their_mappings(hwlens, tmp_path, options, ticks):
    trace = with_threads(**options)
    trace.buffer(record(ticks), cpu=-1, tid=PID + 1)
    path = trace.write(tmp_path / "x")
    assert columns(hwlens, path, "pid", "tid", "cpu", "dso") == [(PID, PID + 1, None, "server")]
    assert "no time of their own" in warnings(hwlens, path)


def test_samples_without_time_have_no_order_to_show_a_pattern(hwlens, tmp_path):
    trace = Trace()
    trace.buffer(b"".join(record(None, address=HEAP + 1280 * at, source=14) for at in range(3000)))
    row, = hwlens.rows("report", "-s", "data", "-i", trace.write(tmp_path / "x"))
    assert row["pattern"] is None and row["footprint"] == pytest.approx(1280 * 3000, rel=0.3)


@pytest.mark.heavy
def test_timestamps_do_not_follow_a_chosen_clock(hwlens, tmp_path):
    assert "perf record -k" in warnings(hwlens, one_buffer(tmp_path, record(), flags="use_clockid"))


@pytest.mark.heavy
@pytest.mark.parametrize("whole_cpu", [True, False])
@pytest.mark.parametrize("turns", [(1, 2, 3), (3, 2, 1)])
def test_threads_from_switch_records(hwlens, tmp_path, whole_cpu, turns):
    trace = with_threads()
    for turn in turns:
        trace.switch(START + 100 * turn, 1, THREADS[turn - 1], THREADS[turn], whole_cpu)
    trace.buffer(b"".join(record(START + 50 * step) for step in range(8)), cpu=1, tid=-1)
    trace.buffer(record(START + 250), cpu=2, tid=PID + 1)
    path = trace.write(tmp_path / "x")
    assert columns(hwlens, path, "pid", "tid") == [*sorted(THREADS * 2), THREADS[1]]
    assert "1 Arm SPE samples may be given to the wrong thread" in warnings(hwlens, path)


@pytest.mark.heavy
def test_large_buffers_keep_every_record_and_their_context(hwlens, tmp_path):
    trace = with_threads()
    for first in (0, 9000):
        trace.buffer(b"".join(
            b"".join(packets(START + at, context=2001 if at == 0 else None, address=HEAP + at)) +
            bytes(300_000 if at == 4000 else 0) for at in range(first, first + 9000)))
    path = trace.write(tmp_path / "x")
    assert columns(hwlens, path, "tid", "address") == [(2001, hex(HEAP + at))
                                                       for at in range(18_000)]
    assert warnings(hwlens, path) == ""


@pytest.mark.heavy
def test_rare_packets(hwlens, tmp_path):
    pc, *rest = packets(address=None, total=None, source=8, width=8)
    alignment = b"\x23\x00" + b"\xff" * 5
    extended = b"\x20" + packet(0xb2, HEAP) + b"\x20" + packet(0x98, 77)
    unknown = b"\x21" + packet(0xb2, 1) + packet(0xb7, 2) + packet(0x9e, 3)
    path = one_buffer(tmp_path, b"".join([pc, alignment, extended, unknown, *rest]))
    assert columns(hwlens, path, "address", "latency", "level") == [(hex(HEAP), 77, "L2")]


def test_the_published_records(hwlens, shared, tmp_path):
    published = [[line.split(" | ") for line in text.splitlines()[1:]]
                 for text in (shared / "spec/arm-spe-vectors.txt").read_text().split("\n@ ")[1:]]
    path = one_buffer(tmp_path, bytes.fromhex("".join(
        digits for lines in published for digits, _ in lines)))
    rows = dumped(hwlens, path)
    assert len(rows) == len(published) == 9
    for row, lines in zip(rows, published):
        assert len(row["packets"]) == len(lines)
        for ours, (digits, text) in zip(row["packets"], lines):
            assert ours["bytes"] == digits.replace(" ", "")
            # Some were printed by a perf that said less.
            assert text in ours["text"]
    assert columns(hwlens, path, "address", "latency", "level") == [
        ("0xffff403ef1d79e50", 501, "another core's cache"), ("0xffff0e3703096b28", 12, "L1"),
        ("0xaaaae65dda43", 8, "L1"), ("0xffff000070d840d0", 13, "L1"),
        ("0xffff00000f293bc0", None, "L1")]


def random_record(generator, ticks, context):
    """Avoids what perf gets wrong: atomics, and loads without a Data source packet."""
    kind, operation = generator.choice([
        *((spe.MEMORY, value) for value in (0, 0, 0, 0, 1, 1, 4, 5, 0x10, 0x12, 0x13, 0x2c, 0x25)),
        (spe.OTHER, 0), (spe.OTHER, 2), (spe.BRANCH, 1)])
    is_kernel = generator.random() < 0.1
    *body, last = packets(
        ticks, generator.randrange(2**14) * 4 + (0xffff800008000000 if is_kernel else CODE),
        generator.choice([1, 2]) * is_kernel, context, kind, operation,
        sum(bit for bit in LEVEL_BITS if generator.random() < 0.3), generator.randrange(4096),
        generator.randrange(65536), generator.randrange(256) << 56 | generator.randrange(2**30) |
        (0xff000000000000 if is_kernel else HEAP), generator.randrange(99),
        generator.randrange(1, 2**44), None if operation % 2 else generator.randrange(20),
        generator.choice([1, 2, 4, 8]))
    return b"".join(part + bytes(generator.choice([0, 0, 0, 1, 11])) for part in body) + last


def random_trace(seed, midrs, by_context, **options):
    generator = random.Random(seed)
    trace = with_threads(midrs=midrs, clock=(20, 10 << 20, 1234), **options)
    running = [THREADS[0]] * len(midrs)
    ticks = START
    for _ in range(4):
        buffers = [b""] * len(midrs)
        for _ in range(100 * len(midrs)):
            ticks += generator.randrange(2, 1000)
            cpu = generator.randrange(len(midrs))
            if generator.random() < 0.1:
                old, running[cpu] = running[cpu], generator.choice(THREADS)
                if not by_context:
                    trace.switch(1234 + 10 * (ticks - 1), cpu, old, running[cpu])
            buffers[cpu] += random_record(generator, ticks, running[cpu][1] if by_context else None)
        for cpu, payload in enumerate(buffers):
            trace.buffer(payload, cpu)
    return trace


ARM_PARTS = [0xd0c, 0xd40, 0xd49, 0xd4f, 0xd84, 0xd4b, 0xd4d, 0xd81, 0xd89, 0xd87, 0xd44, 0xd4c,
             0xd4e, 0xd82, 0xd85, 0xd8e, 0xd41, 0xd48]
EVERY_CORE = [*(0x410f0000 | part << 4 for part in ARM_PARTS), 0x4e0f0100, spe.AMPEREONE_A,
              0xc00fac30, spe.HIP12, 0x480fd010]


@pytest.mark.heavy
@pytest.mark.parametrize("midrs, by_context, options, layout", [
    (EVERY_CORE, True, {}, {}),
    ([spe.N1, spe.N3, spe.HIP12], False, dict(event_filter=spe.SNOOPED), {}),
    ([spe.V2] * 2, False, dict(version=1), {}),
    ([spe.N1, spe.AMPEREONE_A], True, {}, dict(layout="pipe")),
    ([spe.V2] * 3, False, {}, dict(compressed=1)),
])
def test_samples_equal_perfs(hwlens, newest_perf, tmp_path, midrs, by_context, options, layout):
    path = random_trace(len(midrs), midrs, by_context, **options).write(tmp_path / "x", **layout)
    printed = newest_perf("script", "--itrace=M", "--ns", "-i", path, "-F",
                          "hw:pid,tid,cpu,time,addr,data_src,weight,ip,phys_addr").stdout
    pattern = r"(\d+)/(\d+) +\[(\d+)\] +(\d+)\.(\d+): +(\w+) +(\w+) \|.* (\d+) +(\w+) +(\w+)$"
    theirs = sorted(
        (int(seconds + fraction), int(pid), int(tid), int(cpu), int(weight),
         *(int(word, 16) for word in (ip, address, physical, source)))
        for pid, tid, cpu, seconds, fraction, address, source, weight, ip, physical in re.findall(
            pattern, printed, re.M))
    ours = sorted((*(row[key] for key in ("time", "pid", "tid", "cpu", "weight")),
                   *(int(row[key], 16) for key in ("ip", "addr", "phys_addr", "data_src")))
                  for row in dumped(hwlens, path) if "ip" in row)
    assert len(theirs) > 250 * len(midrs) and ours == theirs
    assert sorted(columns(hwlens, path, "tid", "address", "ip")) == sorted(
        (row[2], hex(row[6]), hex(row[5])) for row in theirs)


@pytest.mark.heavy
def test_samples_of_each_threads_own_buffer_equal_perfs(hwlens, newest_perf, tmp_path):
    generator = random.Random(1)
    trace = with_threads(fields="IDENTIFIER IP TID", clock=None)
    for _, tid in THREADS * 2:
        trace.buffer(b"".join(random_record(generator, None, None) for _ in range(50)), -1, tid)
    path = trace.write(tmp_path / "x")
    printed = newest_perf("script", "--itrace=M", "-i", path, "-F", "hw:tid,addr,weight,ip").stdout
    theirs = sorted((int(tid), f"0x{address}", int(weight), f"0x{ip}")
                    for tid, address, weight, ip in map(str.split, printed.splitlines()))
    assert len(theirs) > 250
    assert sorted(columns(hwlens, path, "tid", "address", "latency", "ip")) == theirs


@pytest.mark.heavy
def test_operations_are_picked_and_printed_as_in_perf(hwlens, newest_perf, tmp_path):
    path = one_buffer(tmp_path, b"".join(
        record(START + 256 * kind + operation, kind=kind, operation=operation, physical=1,
               events=1 << operation % 12 | 1 << 16 + operation % 48, address=None, context=PID)
        for kind in range(3) for operation in range(256)), midrs=[spe.V2])
    rows = dumped(hwlens, path)
    times = newest_perf("script", "--itrace=M", "--ns", "-F", "time", "-i", path).stdout
    theirs = [int(time.strip(":").replace(".", "")) for time in times.split()]
    # perf mistakes calls and returns for vector operations.
    assert [row["time"] for row in rows if "ip" in row] == [
        time for time in theirs if time < START + 256 * spe.BRANCH]
    printed = re.findall(r"^\.  [0-9a-f]{8}:(?:  ?[0-9a-f]{2})+ {2,}(\S.*?) *$",
                         newest_perf("report", "-D", "-i", path).stdout, re.M)
    ours = [item["text"] for row in rows for item in row["packets"] if item["text"] != "PAD"]
    theirs = [text for text in printed if text != "PAD"]
    assert len(ours) == len(theirs)
    # perf leaves out the bits of an operation that it does not know, and orders flags otherwise.
    assert [(one, other) for one, other in zip(ours, theirs)
            if not re.fullmatch(r"(OTHER|LD|ST) 0x\w+", one)
            and set(one.split()) - {"INSN-OTHER"} != set(other.split()) - {"INSN-OTHER"}] == []


def numbered(number, **values):
    return record(START + 977 * number, pc=CODE + 4 * number, address=HEAP + 72 * number,
                  total=number % 4000 + 1, context=PID, source=8, **values)


def numbers_read(hwlens, path):
    """Of the records from `numbered`, each of which must be whole."""
    rows = [row for row in dumped(hwlens, path) if "ip" in row]
    numbers = [(int(row["ip"], 16) - CODE) // 4 for row in rows]
    assert [(row["time"], row["addr"], row["weight"]) for row in rows] == [
        (START + 977 * number, hex(HEAP + 72 * number), number % 4000 + 1) for number in numbers]
    assert columns(hwlens, path, "ip") == [(row["ip"], ) for row in rows]
    return numbers


def header_offsets():
    sizes = [len(part) for part in packets(context=PID, source=8)[:-1]]
    return [sum(sizes[:count]) for count in range(len(sizes) + 1)] + [55]


DAMAGE = {
    "cut": [lambda whole, size=size: whole[:size] for size in range(1, 64)],
    "beheaded": [lambda whole, size=size: whole[size:] for size in range(1, 56)],
    "bad header": [lambda whole, at=at, bad=bad: whole[:at] + bad + whole[at + 1:]
                   for at in header_offsets() for bad in (b"\xff", b"\x4b", b"\x24")],
    "junk": [lambda whole, seed=seed: b"\xfe" + random.Random(seed).randbytes(seed)
             for seed in range(200)],
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_only_the_damaged_record_is_lost(hwlens, tmp_path, kind):
    payload = b"".join(numbered(2 * at) + harm(numbered(2 * at + 1))
                       for at, harm in enumerate(DAMAGE[kind]))
    last = 2 * len(DAMAGE[kind])
    path = one_buffer(tmp_path, payload + numbered(last))
    assert numbers_read(hwlens, path) == list(range(0, last + 1, 2))
    assert f"in {len(DAMAGE[kind])} places" in warnings(hwlens, path)


@pytest.mark.heavy
def test_damage_where_the_pc_does_not_come_first(hwlens, tmp_path):
    def reordered(number):
        pc, *middle, last = packets(START + 977 * number, pc=CODE + 4 * number, total=number + 1,
                                    address=HEAP + 72 * number)
        return b"".join([*middle, pc, last])

    path = one_buffer(tmp_path, reordered(0) + b"\xff" + reordered(1)[1:] + reordered(2))
    assert numbers_read(hwlens, path) == [0, 2]


def test_a_buffer_that_ends_in_a_partial_record(hwlens, tmp_path):
    trace = Trace()
    for size in range(1, 64):
        trace.buffer(numbered(2 * size) + numbered(2 * size + 1)[:size],
                     flags=spe.PARTIAL | spe.TRUNCATED | spe.COLLISION * (size == 1))
    path = trace.write(tmp_path / "x")
    assert numbers_read(hwlens, path) == list(range(2, 128, 2))
    assert "full 63 times" in warnings(hwlens, path) and "in 1 stretches" in warnings(hwlens, path)


@pytest.mark.heavy
@pytest.mark.parametrize("size", [104, 65])
def test_a_record_may_continue_in_the_next_buffer_of_its_cpu(hwlens, tmp_path, size):
    trace = Trace()
    streams = [b"".join(numbered(number) for number in range(cpu, 130, 2)) for cpu in (0, 1)]
    for start in range(0, len(streams[0]), size):
        for cpu, stream in enumerate(streams):
            trace.buffer(stream[start:start + size], cpu)
    path = trace.write(tmp_path / "x")
    assert sorted(numbers_read(hwlens, path)) == list(range(130))
    assert warnings(hwlens, path) == ""


def test_snapshots_start_anywhere_and_may_overlap(hwlens, tmp_path):
    stream = b"".join(map(numbered, range(40)))
    trace = Trace()
    for end in (12, 20, 40):
        trace.offsets[0] = 64 * end % 1000
        trace.buffer(stream[64 * end - 10 * 64 - 24:64 * end])
    path = trace.write(tmp_path / "x")
    assert numbers_read(hwlens, path) == [*range(2, 12), *range(10, 20), *range(30, 40)]
    assert "1 Arm SPE snapshots overlap" in warnings(hwlens, path)


@pytest.mark.heavy
def test_a_file_that_is_cut_in_a_buffer(hwlens, tmp_path):
    trace = Trace()
    trace.buffer(b"".join(map(numbered, range(10))))
    path = trace.write(tmp_path / "x", layout="pipe")
    path.write_bytes(path.read_bytes()[:-70])
    assert numbers_read(hwlens, path) == list(range(8))
    assert hwlens.json("info", path)["damaged"]


@pytest.mark.heavy
def test_a_file_that_has_lost_its_header_features(hwlens, tmp_path):
    path = one_buffer(tmp_path, b"".join(map(numbered, range(10))), version=1)
    whole = path.read_bytes()
    path.write_bytes(whole[:whole.index(numbered(9)) + 5])
    assert columns(hwlens, path, "event", "level") == [("arm_spe", "unknown")] * 9
    assert "not known which kind of core" in warnings(hwlens, path)


@pytest.mark.heavy
def test_a_trace_of_branches_says_so(hwlens, tmp_path):
    path = one_buffer(tmp_path, record(kind=spe.BRANCH, address=None) * 3)
    assert "none of the 3 Arm SPE records is a load" in hwlens("report", "-i", path).stderr


@pytest.mark.heavy
def test_totals_and_the_limit_of_a_dump_count_spe_records(hwlens, tmp_path):
    path = spe.contended().write(tmp_path / "x")
    assert hwlens.rows("info", path)[0]["samples"] == 600
    assert hwlens("dump", "--top", 12, "-i", path).stdout.count("\n0x") == 11
