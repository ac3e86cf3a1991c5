"""What a release offered stays: stored files open whole, and no name goes away.

tests/stored holds a file of each format version, and in released*.json the names that each release
added. Add files; never change what is there."""
import json
import re

import made_up_libpfm
import samples
from conftest import BUILD, ROOT

STORED = ROOT / "tests/stored"
LIBRARIES = ["libhwlens.so", "libhwlens-profile.so", "libpfm/libpfm.so.4"]
RESULTS = [
    "encode cycles", "decode event --model spr 0x1d1", "decode data-src 0x629080842",
    "decode ibs op_data2 0x13", "list cycles", "list --metrics", "list --models", "catalog check",
    "stat --plan --model spr -e cycles", "record --plan", "doctor", "metrics counts-1.json",
    "info -i made", "report -i made", "report -i made -s data,sym,locality --children",
    "sharing -i made", "diff made made", "layout -i made", "annotate -i made",
]


def keys_of(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, prefix)}
    if isinstance(value, dict):
        return {
            key
            for name, item in value.items()
            for key in (prefix + name, *keys_of(item, f"{prefix}{name}."))
        }
    return set()


def offered(hwlens, installed, folder):
    samples.everything().write(folder / "made")
    (folder / "counts-1.json").write_bytes((STORED / "counts-1.json").read_bytes())
    names = {library: re.findall(r" T (\S+)", installed("nm")("-D", BUILD / library).stdout)
             for library in LIBRARIES}
    for command in re.findall(r"^  ([a-z0-9]+(?: [a-z-]+)?)  ",
                              hwlens("--help").stdout, re.MULTILINE):
        options = re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)",
                             hwlens(*command.split(), "--help").stdout, re.MULTILINE)
        names[f"{command} --help"] = [flag for pair in options for flag in pair if flag]
    for command in RESULTS:
        names[command] = keys_of(hwlens.json(*command.split(), cwd=folder))
    names["export"] = hwlens("export", "-i", folder / "made").stdout.split("\n")[0].split(",")
    names["sort keys"] = hwlens("report", "-s", "?",
                                status=2).stderr.split("\n")[0].split("keys are ")[1].split(", ")
    return {place: set(found) for place, found in names.items()}


def released():
    promised = {}
    for path in STORED.glob("released*.json"):
        for place, names in json.loads(path.read_text()).items():
            promised.setdefault(place, set()).update(names.split())
    return promised


def test_symbols_flags_and_keys(hwlens, installed, tmp_path):
    now, promised = offered(hwlens, installed, tmp_path), released()
    for place, names in promised.items():
        assert names <= now[place], place
    for library in LIBRARIES:
        assert now[library] == promised[library], "exporting a function is a promise: list it"


def test_the_layout_of_public_structs(installed):
    checks = [("hwlens_error", "message", 16), ("hwlens_cpu_options", "catalog", 24),
              ("hwlens_counter_options", "metrics", 16), ("hwlens_sampler_options", "flags", 32),
              ("hwlens_recording_options", "threads", 24), ("hwlens_sample", "ibs_registers", 160)]
    source = "#include <hwlens/profile.h>\n" + "".join(
        f'_Static_assert(sizeof(void *) != 8 || '
        f'offsetof(struct {name}, {member}) == {offset}, "");\n'
        for name, member, offset in checks)
    installed("gcc")("-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-", input=source)


def test_a_recording_with_version_1_records(hwlens):
    result = hwlens.json("report", "-i", STORED / "recording-1.data", "-s", "data,op")
    assert [(row["data"], row["op"], row["samples"], row["bytes"], row["count"])
            for row in result["rows"]] == [("heap, allocated in server+0x20", "STORE", 16, 192, 3)]
    assert result["source"] == "timer" and "a notice" in result["warnings"]
    assert hwlens("dump", "-i", STORED / "recording-1.data").stdout.count("access_size=8") == 16


def test_heap_records_of_version_2(hwlens):
    block, hidden = hwlens.rows("report", "-i", STORED / "recording-heap-2.data", "-s", "data")
    assert [block[key] for key in ("samples", "count", "bytes", "peak_bytes", "size_note")] == [
        3, 60, 6000, 200, "estimated"]
    assert (hidden["samples"], hidden["data"]) == (1, "[heap, allocated too fast to track]")


def test_timer_samples_of_version_2(hwlens):
    path = STORED / "recording-timer-2.data"
    samples = [row for row in hwlens.rows("dump", "-i", path) if row["record"] == "SAMPLE"]
    assert [(row["ip"], row.get("access_ip"), row["addr"], bool(row.get("page_fault")),
             bool(row.get("estimated"))) for row in samples] == [
        ("0x400104", "0x400100", "0x7000", False, False),
        ("0x400200", "0x400230", "0x0", False, False),
        ("0x400300", None, "0x0", False, False),
        ("0x400400", "0x400400", "0x8000", True, False),
        ("0x400400", "0x400400", "0x9000", True, True)]
    report = hwlens.json("report", "-i", path)
    assert [(event["in_page_faults"], event["estimated"]) for event in report["events"]] == [(2, 1)]
    assert "an estimate for page faults" in str(report["warnings"])


def test_timer_samples_of_version_3(hwlens):
    rows = hwlens.rows("dump", "-i", STORED / "recording-timer-3.data")
    assert [(row["access_ip"], row["addr"], row["access_size"])
            for row in rows if row["record"] == "SAMPLE"] == [("0x400100", "0x7000", 8)] * 2


def test_a_calibration_of_version_1(hwlens):
    path = STORED / "recording-timer-stop-1.data"
    assert [list(kind.values()) for kind in hwlens.json("info", "-i", path)["timer_stops"]] == [
        ["0-1", "0x00000000410fd0c0", "on", 60, 57, 2],
        ["2-3", "0x00000000410fd050", "unknown", 44, 9, 20]]
    on, between = (row for row in hwlens.rows("dump", "-i", path) if row["record"] == "SAMPLE")
    assert on["access_ip"] == on["ip"] and "between two accesses" in between["timer"]


def test_saved_counts_of_schema_1(hwlens):
    rows = hwlens.rows("metrics", "-M", "x=instructions / duration_time", STORED / "counts-1.json")
    assert [row["value"] for row in rows] == [2000, 8e9, 12e9, 3e9]


def test_a_catalog_of_version_1(hwlens):
    own = hwlens.with_environment(HWLENS_CATALOG=STORED / "catalog-1.catalog")
    assert own.rows("encode", "--model", "GenuineIntel-6-8F-8",
                    "demo.one")[0]["config"] == "0x2003412"
    rows = own.rows("metrics", "--model", "spr", "-M", "demo_rate", "-",
                    input="1,,DEMO.ONE,1,100,,\n4,,cycles,1,100,,\n")
    assert rows[-1]["value"] == 25


def test_a_catalog_with_libpfms_tables_of_version_1(hwlens):
    own = hwlens.with_environment(HWLENS_CATALOG=STORED / "catalog-1-libpfm-1.catalog")
    assert made_up_libpfm.encodings(own) == made_up_libpfm.ENCODINGS


def test_watch_hits(hwlens):
    line, = hwlens.rows("sharing", "-i", STORED / "recording-watch-1.data")
    assert (line["verdict"], line["evidence"], line["watched"]) == ("false sharing", "watched", 6)
    assert [(access["offset"], access["size"]) for access in line["accesses"]] == [
        (0, 4), (4, 4), (16, 8)]
