"""`dump`: every record, in order, whatever the number of threads."""
import collections
import csv
import random
import re
import struct

import pytest

from recordings import Recording

SAMPLE, NAMESPACES, THREAD_MAP = 9, 16, 73


def add_record(recording, kind, body, order="<"):
    body += bytes(-len(body) % 8)
    recording.plain(struct.pack(order + "IHH", kind, 0, len(body) + 8) + body)


@pytest.fixture
def recording():
    recording = Recording()
    recording.event(flags="mmap")
    return recording


@pytest.fixture
def long_file(recording, tmp_path):
    for time in range(1, 20001):
        recording.sample(time=time)
    return recording.write(tmp_path / "perf.data")


def test_public_recordings_have_their_samples(hwlens, shared):
    with open(shared / "recordings/INDEX.tsv") as index:
        entries = list(csv.DictReader(index, delimiter="\t"))
    assert entries
    for entry in entries:
        path = shared / "recordings" / entry["file"]
        rows = hwlens.rows("dump", "-i", path)
        assert sum(row["record"] == "SAMPLE" for row in rows) == int(entry["samples"]), path
        assert not [row for row in rows if "malformed" in row], path
        assert len(re.findall(r"^0x\w+ PERF_RECORD_", hwlens("dump", "-i", path).stdout,
                              re.MULTILINE)) == len(rows)


def test_fields_are_perfs(hwlens, perf, shared):
    path = shared / "recordings/intel-skx-ldlat-weightstruct-5.17.data"
    rows = hwlens.rows("dump", "-i", path)
    printed = perf("report", "-D", "-i", path).stdout

    samples = re.findall(r"SAMPLE\(.*\): (\d+)/(\d+): (0x\w+) period: \d+ addr: (0x\w+)\n"
                         r"... weight: (\d+).*\n . data_src: (0x\w+)", printed)
    assert len(samples) == 14
    keys = ["pid", "tid", "ip", "addr", "weight", "data_src"]
    assert sorted(samples) == sorted(tuple(str(row[key]) for key in keys)
                                     for row in rows if row["record"] == "SAMPLE")

    mappings = re.findall(r"MMAP2 (\d+)/\d+: \[(0x\w+)\((0x\w+)\).*\]: (...). (.*)", printed)
    assert mappings
    keys = ["pid", "start", "length", "protection", "path"]
    assert sorted(mappings) == sorted(tuple(str(row[key]) for key in keys)
                                      for row in rows if row["record"] == "MMAP2")


def test_branches_are_perfs(hwlens, perf, shared):
    path = shared / "recordings/intel-lbr-4.14.data"
    expected = re.findall(r": (\w{16}) -> (\w{16}) (\d+) cycles",
                          perf("report", "-D", "-i", path).stdout)
    branches = [(f"{int(branch['from'], 16):016x}", f"{int(branch['to'], 16):016x}",
                 str(branch["cycles"]))
                for row in hwlens.rows("dump", "-i", path) for branch in row.get("branches", [])]
    assert expected and collections.Counter(branches) == collections.Counter(expected)


def test_order_is_the_files_for_any_number_of_threads(hwlens, long_file):
    text = hwlens("dump", "-i", long_file, "-j", 1).stdout
    assert re.findall(r" time=(\d+)", text) == [str(time) for time in range(1, 20001)]
    assert hwlens("dump", "-i", long_file, "-j", 5).stdout == text


def test_top_cuts_inside_any_chunk(hwlens, long_file):
    for top in (1, 10000):
        rows = hwlens.rows("dump", "-i", long_file, "--top", top)
        assert [row["time"] for row in rows] == list(range(1, top + 1))


def test_a_full_disk_is_an_error(hwlens, long_file):
    with open("/dev/full", "w") as full:
        result = hwlens("dump", "-i", long_file, stdout=full, status=1)
    assert "No space left" in result.stderr


def test_names_stay_text(hwlens, recording, tmp_path):
    name = 'a\x1b[2J\nibs_op_ctl:"'
    recording.comm(name)
    path = recording.write(tmp_path / "perf.data")
    text = hwlens("dump", "-i", path).stdout
    assert "\x1b" not in text and text.count("\n") == 1
    assert hwlens.rows("dump", "-i", path)[0]["comm"] == name


@pytest.mark.parametrize("order", "<>")
def test_lists_and_unknown_types(hwlens, recording, tmp_path, order):
    add_record(recording, NAMESPACES, struct.pack(order + "IIQ4Q", 7, 8, 2, 3, 40, 3, 41), order)
    add_record(recording, THREAD_MAP, struct.pack(order + "Qq16s", 1, -1, b"sixteen letters!"),
               order)
    add_record(recording, 50, b"\x01\x02", order)
    path = recording.write(tmp_path / "perf.data", big_endian=order == ">")
    namespaces, threads, unknown = hwlens.rows("dump", "-i", path)
    assert namespaces["namespaces"] == [{"device": 3, "inode": 40}, {"device": 3, "inode": 41}]
    assert threads["threads"] == [{"tid": -1, "comm": "sixteen letters!"}]
    assert (unknown["type"], unknown["data"]) == (50, "0102000000000000")


def test_short_records_are_shown_as_bytes(hwlens, recording, tmp_path):
    add_record(recording, SAMPLE, bytes(8))
    add_record(recording, NAMESPACES, struct.pack("<IIQ", 7, 8, 1 << 60))
    recording.sample()
    result = hwlens.json("dump", "-i", recording.write(tmp_path / "x"))
    assert ["malformed" in row for row in result["rows"]] == [True, True, False]
    assert any("malformed" in warning for warning in result["warnings"])


def test_random_bodies_of_every_type_give_valid_json(hwlens, recording, tmp_path):
    generator = random.Random(5)
    # These would change how the rest of the file is read.
    framing = {64, 66, 71, 80, 81, 83}
    kinds = [kind for kind in [*range(1, 25), *range(64, 89)] if kind not in framing] * 20
    for kind in kinds:
        add_record(recording, kind, bytes(generator.choice([0, 0, 1, generator.randrange(256)])
                                          for _ in range(8 * generator.randrange(12))))
    assert len(hwlens.rows("dump", "-i", recording.write(tmp_path / "x"))) == len(kinds)
