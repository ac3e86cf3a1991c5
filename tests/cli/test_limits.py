"""Each limit of docs/limits.md that a test can reach gives a refusal that names it."""
import json
import struct

import pytest
import samples
from test_catalog import make_tree

COUNTS = "1,,a,1,100.00,,\n"


@pytest.mark.parametrize("text, message", [
    ("a" * (1 << 20) + "a", "at most 1048576 bytes"),
    (",".join(["cs"] * 65537), "at most 65536 events"),
    ("cpu/" + ",".join(["edge"] * 65) + "/", "at most 64 terms"),
], ids=["bytes", "events", "terms"])
def test_events(hwlens, text, message):
    assert message in hwlens("encode", "--model", "spr", "-", input=text, status=1).stderr


@pytest.mark.parametrize("lines, message", [
    (["x = " + "(" * 201 + "a" + ")" * 201], "200"),
    (["x = " + "a+" * (1 << 19) + "a"], "1048576 bytes"),
    (["x = m0", *(f"m{level} = m{level + 1}" for level in range(70))], "64 levels"),
], ids=["nesting", "length", "references"])
def test_formulas(hwlens, tmp_path, lines, message):
    (tmp_path / "metrics").write_text("\n".join(lines))
    assert message in hwlens("metrics", "--metric-file", tmp_path / "metrics", "-M", "x", "-",
                             input=COUNTS, status=1).stderr


def test_metric_files(hwlens, tmp_path):
    (tmp_path / "metrics").write_text(("#" * 1023 + "\n") * 65537)
    assert "67108864" in hwlens("metrics", "--metric-file", tmp_path / "metrics", "-", input=COUNTS,
                                status=1).stderr


@pytest.mark.parametrize("text, message", [
    ("".join(f"1,,e{number},1,100.00,,\n" for number in range(65537)), "65536"),
    ('{"schema": 1, "rows": ' + "[" * 40, "nested too deeply"),
    ('{"schema": 1, "rows": [{"name": "' + "a" * (2 << 20), "1 MiB"),
    ('{"schema": 2, "rows": []}', "newer than this program"),
], ids=["counters", "nesting", "row", "schema"])
def test_saved_counts(hwlens, text, message):
    assert message in hwlens("metrics", "-", input=text, status=1).stderr


def test_cpu_numbers_sort_keys_and_threads(hwlens):
    assert "65535" in hwlens("stat", "-C", "0-70000", "true", status=2).stderr
    assert "256" in hwlens("report", "-j", 257, status=2).stderr
    keys = ("op,mem,level,locality,snoop,tlb,locked,blocked,region,"
            "sym,dso,data,type,comm,pid,tid,cpu")
    assert "16 sort keys" in hwlens("report", "-s", keys, status=2).stderr


def test_vendor_trees(hwlens, tmp_path):
    source = make_tree(tmp_path)
    deep = source / "tools/perf/pmu-events/arch/x86/a/b/c/d/e/f"
    deep.mkdir(parents=True)
    (deep / "events.json").write_text(json.dumps([]))
    assert "at most 4 deep" in hwlens("catalog", "import", "--catalog", tmp_path / "c", source,
                                      status=1).stderr


def test_events_of_a_recording(hwlens, tmp_path):
    attribute = struct.pack("<IHHII", 64, 0, 8 + 64 + 8, 1, 64) + bytes(56 + 8)
    (tmp_path / "many").write_bytes(b"PERFILE2" + struct.pack("<Q", 16) + attribute * 65537)
    assert "limit of 65536" in hwlens("info", "-i", tmp_path / "many", status=1).stderr


def test_sections_of_a_recording(hwlens, tmp_path):
    path = samples.everything().write(tmp_path / "perf.data")
    with open(path, "r+b") as file:
        file.seek(40)
        first_feature = sum(struct.unpack("<2Q", file.read(16)))
        file.seek(first_feature + 8)
        file.write(struct.pack("<Q", 1 << 26))
        file.truncate(1 << 28)
    assert "limit of 33554432" in hwlens("info", "-i", path).stderr


@pytest.mark.heavy
def test_decompression(hwlens, tmp_path):
    # A zstd frame of run-length blocks: four bytes give 128 KiB of records of an unknown type.
    block = struct.pack("<I", 131072 << 3 | 1 << 1)[:3] + b"\x78"
    frame = b"\x28\xb5\x2f\xfd\x00\x58" + block * 16000
    recording = samples.everything()
    recording.plain(struct.pack("<IHH", 81, 0, 8 + len(frame)) + frame)
    assert "1000 times" in hwlens("info", "-i", recording.write(tmp_path / "perf.data")).stderr
