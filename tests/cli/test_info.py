"""The reader and the writer, seen through `info`, with perf as the oracle."""
import csv
import gzip
import re
import struct
import subprocess
from collections import Counter

import pytest

from recordings import MEMORY_FIELDS, PLAIN_FIELDS, Recording

VARIANTS = {
    "file": {},
    "pipe": {"layout": "pipe"},
    "directory": {"layout": "directory"},
    "big-endian": {"big_endian": True},
    "zstd": {"compressed": 1},
    "zstd-pipe": {"compressed": 1, "layout": "pipe"},
    "zstd-directory": {"compressed": 1, "layout": "directory"},
    "zstd2": {"compressed": 2},
    "zstd2-big-endian-pipe": {"compressed": 2, "big_endian": True, "layout": "pipe"},
    "oldest-attribute": {"attr_size": 64},
    "future-attribute": {"attr_size": 256},
}
WORKLOAD = ["sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; ls / >/dev/null"]


@pytest.fixture(params=["perf", "newest_perf"])
def any_perf(request):
    return request.getfixturevalue(request.param)


def two_events():
    recording = Recording(cpuid="AuthenticAMD,25,17,1", line_size=128, command=["perf", "a b"])
    recording.pmu("ibs_op", 11, {"zen4_ibs_extensions": 1, "ldlat": 1})
    recording.node(0, "0-3")
    recording.node(1, "")
    recording.build_id("/bin/server", "0123456789abcdef")
    recording.property("source", "hardware")
    recording.event("ibs_op//", type=11)
    recording.event("cycles", type=0, fields=PLAIN_FIELDS + " CALLCHAIN", leader=0)
    recording.comm("server")
    recording.mmap(0x400000, 0x1000, "/bin/server")
    recording.next_file()
    recording.sample(ip=0x400010, count=5000)
    recording.round()
    recording.next_file()
    recording.sample(event=1, ip=0x400020, callchain=[0x400020], count=3)
    return recording


def counts(result):
    return {row["event"]: row["samples"] for row in result["rows"]}


def record_counts(result):
    return {row["type"]: row["count"] for row in result["records"]}


def perf_record_counts(perf, path):
    """What `perf report --stats` prints before it goes on to each event."""
    text = perf("report", "--stats", "-i", path).stdout
    totals = re.split(r"^\S.* stats:$", text, flags=re.M)[1]
    return {name: int(count) for name, count in re.findall(r"(\w+) events: +(\d+)", totals)
            if name != "TOTAL" and int(count) > 0}


def test_public_recordings_have_the_listed_samples(hwlens, shared):
    with open(shared / "recordings/INDEX.tsv") as index:
        entries = list(csv.DictReader(index, delimiter="\t"))
    assert len(entries) >= 13
    for entry in entries:
        path = shared / "recordings" / entry["file"]
        result = hwlens.json("info", "-i", path)
        assert sum(row["samples"] for row in result["rows"]) == int(entry["samples"]), path
        assert not result["damaged"], result["warnings"]
        piped = hwlens("info", "-i", "-", "--format", "csv", input=path.read_bytes(), binary=True)
        assert piped.stdout.decode() == hwlens("info", path, "--format", "csv").stdout


def test_public_recordings_have_perfs_facts_and_names(hwlens, shared, newest_perf):
    compared = 0
    for path in sorted((shared / "recordings").glob("*.data")):
        result = hwlens.json("info", "-i", path)
        header = newest_perf("report", "--header-only", "-I", "-i", path, status=None).stdout
        facts = dict(re.findall(r"^# ([\w ]+?) : (.*)$", header, flags=re.M))
        for ours, theirs in [("kernel", "os release"), ("architecture", "arch"), ("cpu", "cpudesc"),
                             ("cpuid", "cpuid"), ("cpus", "nrcpus online")]:
            if facts.get(theirs):
                assert str(result[ours]) == facts[theirs], path
                compared += 1
        names = re.findall(r"^# event : name = (.*?), , ", header, flags=re.M)
        assert not names or [row["event"] for row in result["rows"]] == names, path
        nodes = re.findall(r"^# node(\d+) meminfo +: total = (\d+) kB", header, flags=re.M)
        assert [(str(node["node"]), str(node["memory_kib"])) for node in result["nodes"]] == nodes
        for pmu, text in re.findall(r"^# (\w+) pmu capabilities: (.*)$", header, flags=re.M):
            ours = next(entry for entry in result["pmus"] if entry["name"] == pmu)
            assert ours["capabilities"] == text.replace(", ", " "), path
    assert compared > 40


@pytest.mark.parametrize("options", [
    ["-z"], ["-z", "--call-graph", "dwarf"], ["--threads"], ["--threads", "-z"], ["-o", "-"],
    ["-z", "-o", "-"], ["-d", "-W", "--user-regs", "--intr-regs", "-g", "--sample-cpu"],
    ["-e", "{task-clock,minor-faults}:Su"]], ids=" ".join)
def test_fresh_recordings_match_perf(hwlens, any_perf, tmp_path, options):
    path = tmp_path / "perf.data"
    events = [] if "-e" in options else ["-e", "cpu-clock:u,page-faults:u"]
    with open(tmp_path / "stream", "wb") as stream:
        made = any_perf("record", "-N", "-B", "--no-bpf-event", "-o", path, *events, *options, "--",
                        *WORKLOAD, stdout=stream, status=None)
    if made.returncode != 0:
        pytest.skip(f"perf cannot record here: {made.stderr[:200]}")
    path = tmp_path / "stream" if "-" in options else path

    result = hwlens.json("info", "-i", path)
    assert result["samples"] > 0 and not result["damaged"], result["warnings"]
    # perf script reads a compressed pipe, but perf report does not.
    if options != ["-z", "-o", "-"]:
        expected = perf_record_counts(any_perf, path)
        for name in ("SAMPLE", "COMM", "MMAP2", "FORK", "EXIT"):
            assert record_counts(result).get(name) == expected.get(name), name
    if "-e" not in options:
        printed = any_perf("script", "-G", "-F", "event", "-i", path).stdout.split()
        assert Counter(counts(result)) == Counter(name[:-1] for name in printed)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_layout_gives_the_same_answer(hwlens, tmp_path, variant):
    result = hwlens.json("info", two_events().write(tmp_path / "r", **VARIANTS[variant]))
    assert counts(result) == {"ibs_op//": 5000, "cycles": 3}
    assert [row["group"] for row in result["rows"]] == ["ibs_op//"] * 2
    assert result["rows"][0]["pmu"] == "ibs_op"
    assert set(result["rows"][0]["fields"].split()) == set(MEMORY_FIELDS.split())
    assert (result["cpuid"], result["line_size"]) == ("AuthenticAMD,25,17,1", 128)
    assert (result["command"], result["source"]) == ("perf a b", "hardware")
    assert result["pmus"][0]["capabilities"] == "zen4_ibs_extensions=1 ldlat=1"
    assert [node["cpus"] for node in result["nodes"]] == ["0-3", ""]
    assert result["build_ids"] == [{"path": "/bin/server", "build_id": "0123456789abcdef"}]
    assert result["warnings"] == []


@pytest.mark.parametrize("variant",
                         [name for name in VARIANTS if not re.search("zstd2|attr", name)])
def test_perf_reads_what_we_write(any_perf, tmp_path, variant):
    path = two_events().write(tmp_path / "r", crash_safe=True, **VARIANTS[variant])
    result = any_perf("script", "-G", "-F", "comm,event,ip,dso", "-i", path)
    lines = Counter(tuple(line.split()) for line in result.stdout.splitlines())
    assert lines.pop(("server", "cycles:", "400020", "(/bin/server)")) == 3
    assert [(words[:2], count)
            for words, count in lines.items()] == [(("server", "ibs_op//:"), 5000)]
    assert result.stderr == ""


def test_the_newest_perf_reads_every_field_and_compressed2(newest_perf, tmp_path):
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS + " ID STREAM_ID CALLCHAIN RAW BRANCH_STACK REGS_USER "
                    "STACK_USER TRANSACTION REGS_INTR PHYS_ADDR DATA_PAGE_SIZE CODE_PAGE_SIZE",
                    regs_user=3, regs_intr=1, stack_user=16)
    recording.sample(ip=0x10, addr=0x20, period=30, callchain=[0x40], raw=b"abcd", stack=bytes(16),
                     branches=[0x50, 0x60, 0], regs_user=[0x70, 0x80], regs_intr=[0x90], weight=11,
                     weight2=12, data_src=0x142, transaction=0xa0, phys_addr=0xb000,
                     data_page_size=2 << 20, code_page_size=4096)
    text = newest_perf("report", "-D", "-i", recording.write(tmp_path / "r", compressed=2)).stdout
    for expected in [
            "0x10 period: 30 addr: 0x20", "0: 0000000000000040", "0050 -> 0000000000000060",
            "BX    0x0000000000000080", "AX    0x0000000000000090", "ustack: size 16",
            "weight: 11,0xc", "data_src: 0x142", "transaction: a0", "phys_addr: 0xb000",
            "data page size: 2M", "code page size: 4K"
    ]:
        assert expected in text


def test_unnamed_events_get_perfs_names(hwlens, newest_perf, tmp_path):
    recording = Recording()
    for attribute in [dict(type=0, config=1), dict(type=1, config=2, flags="exclude_kernel"),
                      dict(type=3, config=0x10002, precise_ip=2), dict(type=3, config=0x200),
                      dict(type=4, config=0x1cd, flags="exclude_guest"), dict(type=11, config=5),
                      dict(type=5, config1=0x1000, bp_type=3)]:
        recording.event(None, **{"flags": "", **attribute})
    path = recording.write(tmp_path / "r")
    expected = newest_perf("evlist", "-i", path).stdout.splitlines()
    assert [row["event"] for row in hwlens.rows("info", path)] == expected


def test_an_event_update_renames_its_event(hwlens, tmp_path):
    recording = two_events()
    recording.record(78, words=[2, 101], bytes=b"renamed\0")
    assert counts(hwlens.json("info", recording.write(tmp_path / "r",
                                                      layout="pipe")))["renamed"] == 3


def test_the_feature_bitmap_of_a_32_bit_big_endian_recorder(hwlens, tmp_path):
    path = two_events().write(tmp_path / "r", big_endian=True)
    content = bytearray(path.read_bytes())
    content[72:80] = content[76:80] + content[72:76]
    path.write_bytes(content)
    assert hwlens.json("info", path)["cpuid"] == "AuthenticAMD,25,17,1"


def test_the_magic_of_early_perf(hwlens, tmp_path):
    path = two_events().write(tmp_path / "r", attr_size=72)
    path.write_bytes(b"PERFFILE" + path.read_bytes()[8:])
    assert hwlens.json("info", path)["samples"] == 5003


@pytest.mark.parametrize("variant", ["file", "pipe", "zstd"])
def test_payloads_and_unknown_records_are_skipped_and_counted(hwlens, tmp_path, variant):
    recording = two_events()
    looks_like_samples = struct.pack("<IHHQ", 9, 2, 16, 100) * 40000
    recording.aux_trace(looks_like_samples)
    recording.plain(struct.pack("<IHHI", 66, 0, 12, 32) + looks_like_samples[:32])
    recording.record(200, words=[1])
    recording.record(40)
    recording.extension(99, b"from the future")
    recording.sample()
    result = hwlens.json("info", recording.write(tmp_path / "r", **VARIANTS[variant]))
    assert (result["samples"], result["aux_bytes"]) == (5004, len(looks_like_samples))
    assert record_counts(result)["unknown"] == 2
    assert not result["damaged"]
    for expected in ("AUX trace", "type 200", "newer hwlens"):
        assert expected in " ".join(result["warnings"])


def test_a_loss_that_perf_stores_twice_counts_once(hwlens, tmp_path):
    recording = two_events()
    recording.lost(4)
    recording.lost(3)
    recording.lost_samples(7, event=1)
    recording.sample(id=999)
    result = hwlens.json("info", recording.write(tmp_path / "r"))
    assert result["lost"] == 7
    assert [row["lost"] for row in result["rows"]] == [None, 7]
    assert "lost 7" in result["warnings"][0] and "belongs to no event: 1" in result["warnings"][1]


@pytest.mark.parametrize("variant", ["file", "zstd", "directory"])
@pytest.mark.parametrize("crash_safe", [False, True])
def test_a_killed_recorder_leaves_its_samples(hwlens, tmp_path, variant, crash_safe):
    path = two_events().write(tmp_path / "r", unfinished=True, crash_safe=crash_safe,
                              **VARIANTS[variant])
    result = hwlens.json("info", path)
    assert [row["samples"] for row in result["rows"]] == [5000, 3]
    assert "was not finished" in result["warnings"][0]
    assert result["cpuid"] == ("AuthenticAMD,25,17,1" if crash_safe else None)


def test_a_cut_file_names_the_offset(hwlens, tmp_path):
    path = two_events().write(tmp_path / "r")
    content = path.read_bytes()
    first_sample = content.index(struct.pack("<IHH", 9, 2, 80))
    path.write_bytes(content[:first_sample + 80 * 100 + 20])
    result = hwlens.json("info", path)
    assert result["samples"] == 100
    assert f"up to offset {first_sample + 8000} " in result["warnings"][0]


def test_missing_features_and_huge_strings_are_warnings(hwlens, tmp_path):
    path = two_events().write(tmp_path / "r")
    content = path.read_bytes()
    path.write_bytes(content[:sum(struct.unpack_from("<QQ", content, 40))])
    result = hwlens.json("info", path)
    assert result["samples"] == 5003 and "header features" in result["warnings"][0]

    path.write_bytes(
        content.replace(b"\x40\0\0\0testhost",
                        struct.pack("<I", 3 << 30) + b"testhost"))
    result = hwlens.json("info", path)
    assert (result["hostname"], result["kernel"]) == (None, "6.1.0-test")
    assert "(host name) is corrupt" in result["warnings"][0]


@pytest.mark.parametrize("content, expected",
                         [(b"", "is empty"), (b"PERFILE2", "ends at offset 8"),
                          (b"x" * 200, "not a perf.data"),
                          (gzip.compress(b"PERFILE2" * 9, mtime=0), "gzip -dc"),
                          (b"PERFILE2" + bytes([104]) + bytes(95), "no events")],
                         ids=["empty", "magic only", "text", "gzip", "header only"])
def test_other_files_are_refused_with_the_cause(hwlens, tmp_path, content, expected):
    (tmp_path / "r").write_bytes(content)
    assert expected in hwlens("info", "-i", tmp_path / "r", status=1).stderr
    assert expected in hwlens("info", "-i", "-", input=content, binary=True,
                              status=1).stderr.decode()


def test_an_endless_stream_of_something_else_is_refused_at_once(hwlens):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        assert "not a perf.data" in hwlens("info", "-i", "-", stdin=endless.stdout, status=1).stderr


def test_the_default_input_is_perf_data(hwlens, tmp_path):
    assert "hwlens record" in hwlens("info", cwd=tmp_path, status=1).stderr
    assert "not a recording" in hwlens("info", tmp_path, status=1).stderr
    two_events().write(tmp_path / "perf.data")
    assert hwlens.json("info", cwd=tmp_path, input="")["samples"] == 5003


def test_events_whose_samples_cannot_be_told_apart_are_refused(hwlens, tmp_path):
    recording = Recording()
    recording.event("a", fields="IP")
    recording.event("b", fields="IP")
    recording.sample()
    assert "told apart" in hwlens("info", recording.write(tmp_path / "r"), status=1).stderr
