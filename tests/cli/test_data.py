"""`report -s data`, `type` and `field`, on programs whose hot object is known by construction."""
import re

import pytest
import words
from conftest import ROOT
from live import needs_timer
from recordings import PLAIN_FIELDS, Recording

SOURCE = "tests/programs/named_data.c"


def line_of(mark):
    lines = (ROOT / SOURCE).read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if mark in line)


@pytest.fixture(scope="module")
def profile(hwlens, sandbox, compile_program):
    def run(kind, keys="data", flags="-O2 -g", options=()):
        path, _ = sandbox.record(compile_program(SOURCE, *flags.split()), kind,
                                 options=["--source", "timer", *options])
        return hwlens.json("report", "-i", path, "-s", keys)
    return run


@needs_timer
@pytest.mark.parametrize("dwarf", ["-gdwarf-5", pytest.param("-gdwarf-4", marks=pytest.mark.heavy)])
def test_a_large_table_is_one_row_for_its_site(profile, dwarf):
    row = profile("table", "data,type,field", f"-O2 {dwarf}")["rows"][0]
    assert row["data"] == ("entries (struct entry[]), allocated in make_table at "
                           f"named_data.c:{line_of('the table')}")
    assert (row["bytes"], row["count"]) == (64 << 20, 1) and row["percent"] >= 70
    assert (row["type"], row["field"]) == ("struct entry", "struct entry.value")


@needs_timer
def test_fields_of_an_array_that_starts_with_its_count(hwlens, sandbox, compile_program, tmp_path):
    source = tmp_path / "tallies.cpp"
    source.write_text("""
        struct tally { long before, hits, after; ~tally() {} } *tallies;
        int main() {
            tallies = new tally[4];
            for (long i = 0; i < 50000000; i++) __atomic_fetch_add(&tallies[2].hits, 1, 0);
        }""")
    path, _ = sandbox.record(compile_program(source, "-O2", "-g", compiler="g++"),
                             options=["--source", "timer"])
    assert hwlens.rows("report", "-i", path, "-s", "field")[0]["field"] == "struct tally.hits"


@needs_timer
def test_millions_of_small_nodes_are_charged_to_their_site(profile):
    row = profile("list")["rows"][0]
    assert (row["site_function"], row["site_line"]) == ("make_node", line_of("a node"))
    assert (row["bytes"], row["count"]) == (32 << 21, 1 << 21) and row["percent"] >= 60


@needs_timer
@pytest.mark.parametrize("kind, flags, name", [
    ("global", "-O2 -g", r"registry\.slots"), ("global", "-O2", r"registry\+0x30"),
    ("thread-local", "-O2 -g", r"own_counter \(thread-local\)"),
    ("stack", "-O2 -g", r"\[stack of thread \d+\]"), ("file", "-O2 -g", r"\[passwd\]"),
    ("mapping", "-O2 -g", r".*, mapped in mapping at named_data.c:\d+"),
    ("table", "-O2", r"heap, allocated in make_table\+0x\w+"),
])
def test_each_kind_of_object(profile, kind, flags, name):
    row = profile(kind, flags=flags)["rows"][0]
    assert re.fullmatch(name, row["data"]) and row["percent"] >= 60


@needs_timer
def test_a_reused_address_belongs_to_its_holder_at_the_time(profile):
    rows = profile("reuse")["rows"][:2]
    assert {row["site_function"] for row in rows} == {"first_owner", "second_owner"}
    assert all(row["percent"] > 30 for row in rows)


@needs_timer
def test_without_the_tracker_the_heap_has_no_sites(profile):
    assert "static" in str(profile("table", flags="-O2 -g -static")["warnings"])
    assert all(row["bytes"] is None for row in profile("table", options=["--no-heap"])["rows"])


def test_objects_by_locality_with_cxl_and_their_first_touch(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    faults = recording.event("page-faults", type=1, config=2, fields=PLAIN_FIELDS + " ADDR")
    recording.mmap(0x400000, 0x1000, "/opt/server")
    for start, name, source in ((0x10000, "near", words.DRAM), (0x20000, "far", words.FAR_DRAM),
                                (0x30000, "attached", words.CXL)):
        recording.mmap(start, 0x1000, f"/data/{name}", access="rw-p")
        recording.sample(addr=start, data_src=source, count=4)
    recording.sample(event=faults, ip=0x400000, addr=0x20000, period=1)
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "p"), "-s", "data,locality", "-e",
                       "mem-loads,page-faults")
    assert {(row["data"], row["locality"], row["cxl_samples"], row["first_touch"]) for row in rows
            if row["event"] != "page-faults"} == {
        ("[near]", "local", None, None), ("[far]", "other socket", None, "[no symbol]"),
        ("[attached]", "local", 4, None)}


def test_namesakes_have_rows_of_their_own(hwlens, installed, can_measure, tmp_path):
    for pages in (100, 200):
        installed("gcc")("-g", "-c", f"-DPAGES={pages}", ROOT / "tests/programs/namesakes.c",
                         "-o", f"{pages}.o", cwd=tmp_path)
    installed("gcc")("100.o", "200.o", cwd=tmp_path)
    hwlens("record", "--source", "page-faults", "--no-heap", "./a.out", cwd=tmp_path)
    for key, name in (("sym", "touch"), ("symbol_daddr", "buffer"), ("data", "buffer@0x")):
        rows = hwlens.rows("report", "-s", key, cwd=tmp_path)
        assert [row["samples"] for row in rows if row[key].startswith(name)] == [200, 100]


def test_namesakes_of_equal_cost_are_in_the_order_of_their_binaries(hwlens, installed, tmp_path):
    (tmp_path / "limit.c").write_text("const long limit = 1;")
    installed("gcc")("-shared", "-fPIC", "limit.c", "-o", "limit.so", cwd=tmp_path)
    symbols = installed("nm")(tmp_path / "limit.so").stdout
    address = int(re.search(r"(\w+) R limit", symbols)[1], 16)
    recording = Recording()
    recording.event()
    counts = [3, 1, 6, 2, 5, 4]
    for number, count in enumerate(counts):
        library, start = tmp_path / f"lib{number}.so", (number + 1) << 24
        library.write_bytes((tmp_path / "limit.so").read_bytes())
        recording.mmap(start, 1 << 20, str(library))
        recording.sample(ip=start, addr=start + address, weight=60 // count, count=count)
    rows = hwlens.rows("report", "-s", "data", "-i", recording.write(tmp_path / "perf.data"))
    assert [(row["data"], row["samples"]) for row in rows] == [("limit", n) for n in counts]


@needs_timer
def test_a_site_that_moved_is_compared_with_itself(hwlens, sandbox, compile_program, tmp_path):
    (tmp_path / "named_data.c").write_text("\n" + (ROOT / SOURCE).read_text())
    paths = [sandbox.record(compile_program(source, "-O2", "-g"), "table",
                            options=["--source", "timer"])[0]
             for source in (SOURCE, tmp_path / "named_data.c")]
    row = max(hwlens.rows("diff", "-s", "data", *paths), key=lambda row: row["before"])
    assert "allocated in" in row["name"] and row["after"] > 50


TWO_TABLES = """
    #include <stdlib.h>
    long *tables[2];
    int main(int count, char **words) {
        tables[0] = calloc(8, sizeof(long));
        tables[1] = calloc(8, sizeof(long));
        for (long i = 0; i < 50000000; i++) __atomic_fetch_add(tables[count - 1], 1, 0);
    }"""


@needs_timer
@pytest.mark.sampled
def test_recordings_from_before_and_after_a_rebuild_are_compared(hwlens, installed, can_measure,
                                                                 tmp_path):
    for name, start, arguments in (("before", "", []), ("after", "int more;\n", ["second"])):
        (tmp_path / "tables.c").write_text(start + TWO_TABLES)
        installed("gcc")("-O2", "-g", "tables.c", cwd=tmp_path)
        hwlens("record", "-U", "--source", "timer", "-o", name, "./a.out", *arguments, cwd=tmp_path)
    rows = hwlens.rows("diff", "-s", "data,sym", "before", "after", cwd=tmp_path)
    changes = {row["name"]: row["change"] for row in rows}
    site = "tables[] (long int[]), allocated in main at tables.c"
    assert changes[site] < -50 and changes[f"{site} #2"] > 50 and abs(changes["main"]) < 30


@needs_timer
def test_two_types_from_one_line_have_a_row_each(hwlens, sandbox, compile_program, tmp_path):
    source = tmp_path / "pair.c"
    source.write_text("""
        #include <stdlib.h>
        struct hot { long hits; } *hot;
        struct cold { long words[99]; } *cold;
        int main(void) {
            hot = calloc(1, sizeof(*hot)); cold = calloc(1, sizeof(*cold));
            for (long i = 0; i < 50000000; i++) __atomic_fetch_add(&hot->hits, 1, 0);
        }""")
    path, _ = sandbox.record(compile_program(source, "-O2", "-g"))
    row = hwlens.rows("report", "-i", path, "-s", "data")[0]
    assert row["data"].startswith("hot (struct hot), ")
