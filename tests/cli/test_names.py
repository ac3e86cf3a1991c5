"""Reports use the names that the programmer wrote, on programs that are known by construction."""
import platform
import re
import shutil
from pathlib import Path

import pytest
from binaries import output_of, symbols_of
from conftest import ROOT
from live import needs_timer
from recordings import Recording

SOURCE = "tests/programs/held_data.cpp"
COMPILERS = ["g++", pytest.param("clang++", marks=pytest.mark.heavy)]
ALLOCATOR = "[allocator: free blocks and headers]"


def line_of(mark):
    lines = (ROOT / SOURCE).read_text().split("\n")
    return next(f"held_data.cpp:{number}" for number, line in enumerate(lines, 1) if mark in line)


@pytest.fixture(scope="module")
def record(sandbox, compile_program):
    def run(kind, compiler="g++", source="timer"):
        program = compile_program(SOURCE, "-O2", "-g", compiler=compiler)
        return sandbox.record(program, kind, options=["--source", source])[0]
    return run


def by_holder(rows):
    return {row["data"].split(" (")[0]: row for row in rows}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_wrappers_members_and_peaks(hwlens, record, compiler):
    path = record("blocks", compiler, "page-faults")
    rows = by_holder(hwlens.rows("report", "-i", path, "-s", "data", "--top", "0"))
    long = "long int" if compiler == "g++" else "long"
    for name, size in (("small", 8 << 18), ("large", 8 << 20)):
        assert rows[name]["data"] == (
            f"{name} ({long}[]), allocated in Array<long>::Array at {line_of('the wrapper')}, "
            f"from wrapped at {line_of('// ' + name)}")
        assert (rows[name]["site_function"], rows[name]["bytes"]) == ("Array<long>::Array", size)

    scratch = rows["scratch"]
    assert scratch["data"].startswith(f"scratch (std::vector<{long}>), allocated in temporaries ")
    assert (scratch["count"], scratch["bytes"], scratch["peak_bytes"]) == (5, 200 << 20, 40 << 20)
    assert [rows[f"{name}.index"]["peak_bytes"] for name in ("coarse", "fine")] == [
        1 << 20, 4 << 20]
    text = hwlens("report", "-i", path, "-s", "data").stdout
    assert f"{40 << 20:,}" in text and f"{200 << 20:,}" not in text


@pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere libraries use descriptors")
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-shared -fPIC"),
    *(pytest.param(compiler, flags, marks=pytest.mark.heavy)
      for compiler in ("gcc", "clang")
      for flags in ("-fPIE", "-fPIC", "-fPIC -ftls-model=initial-exec", "-shared -fPIC -fno-plt",
                    "-shared -fPIC -ftls-model=initial-exec")),
])
def test_exported_and_thread_local_pointers_name_their_blocks(hwlens, can_measure, installed,
                                                              compile_program, tmp_path, compiler,
                                                              flags):
    program = compile_program("tests/programs/global_holders.c", "-O2", "-g", *flags.split(),
                              compiler=compiler)
    if "-shared" in flags:
        installed(compiler)(program, "-o", tmp_path / "main")
        program = tmp_path / "main"
    hwlens("record", "--source", "page-faults", "-o", tmp_path / "p", "--", program)
    rows = hwlens.rows("report", "-i", tmp_path / "p", "-s", "data", "--top", "0")
    assert {row["data"].split(", allocated")[0].replace("short int", "short")
            for row in rows if row["site_function"] == "allocate"} == {
        "exported (float[])", "per_thread (int[])", "buffers.spare (short[])", "private (double[])",
        "hidden (char *[])"}


@needs_timer
@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_own_line_under_an_inlined_container(hwlens, record, compiler):
    path = record("tree", compiler)
    row = hwlens.rows("report", "-i", path, "-s", "data,own_sym,own_srcline")[0]
    assert re.match(r"prices \(std::map<long( int)?, long( int)?>\), ", row["data"])
    assert (row["own_sym"], row["own_srcline"]) == ("tree()", line_of("the search"))
    assert hwlens.rows("report", "-i", path, "-s", "srcline")[0]["srcline"].startswith("stl_")
    text = hwlens("report", "-i", path).stdout
    assert line_of("the search") in text and "stl_tree.h" not in text


@needs_timer
def test_overloads_are_apart_and_their_array_is_one_row(hwlens, record):
    path = record("overloads")
    overloads = {"count(long)", "count(double)"}
    rows = hwlens.rows("report", "-i", path, "-s", "data,own_sym")[:2]
    assert {row["own_sym"] for row in rows} == overloads
    assert {row["data"] for row in rows} == {"pairs"}
    code = [row for row in hwlens.rows("report", "-i", path) if row["section"] == "code"][:2]
    assert {row["function"] for row in code} == overloads
    assert {row["name"] for row in code} == {"count"}


@needs_timer
@pytest.mark.parametrize("has_debug_files", [True, False])
def test_the_allocators_work_is_not_the_old_objects(hwlens, record, tmp_path, has_debug_files):
    path = record("churn")
    options = []
    if not has_debug_files:
        libc = re.search(r"=> (\S*libc\.so\S*)", output_of("ldd", "/bin/sh"))[1]
        copy = tmp_path / Path(libc).resolve().relative_to("/")
        copy.parent.mkdir(parents=True)
        shutil.copy(libc, copy)
        options = ["--symfs", tmp_path]
    rows = hwlens.rows("report", "-i", path, "-s", "dso,data", "--top", "0", *options)
    in_heap = [row for row in rows if row["dso"].startswith("libc.") and
               re.search("alloc|heap", row["data"])]
    own = sum(row["samples"] for row in in_heap if row["data"].endswith(ALLOCATOR))
    assert own >= 20 and own >= 0.95 * sum(row["samples"] for row in in_heap)


def test_the_got_is_not_named_after_the_symbol_before_it(hwlens, compile_program, tmp_path):
    program = compile_program(SOURCE, "-no-pie", "-fno-plt")
    sections = {name: int(address, 16) for name, address in re.findall(
        r"\] (\S+) +\w+ +(\w+)", output_of("readelf", "-SW", program))[1:]}
    assert symbols_of(program)["_DYNAMIC"] == (sections[".dynamic"], 0)
    recording = Recording()
    recording.event()
    for offset, address, size, access in re.findall(
            r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) (.{3})", output_of("readelf", "-lW", program)):
        start = int(address, 16) & ~0xfff
        recording.mmap(start, int(address, 16) + int(size, 16) - start, str(program),
                       offset=int(offset, 16) & ~0xfff, access="r-xp" if "E" in access else "rw-p")
    recording.sample(addr=sections[".got"] + 8, count=2)
    recording.sample(addr=sections[".dynamic"])
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "p"), "-s", "data,symbol_daddr")
    assert [(row["data"], "_DYNAMIC" in row["symbol_daddr"]) for row in rows] == [
        ("[GOT of held_data]", False), ("_DYNAMIC", True)]


@pytest.mark.heavy
@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust_containers_and_boxes(hwlens, sandbox, installed, tmp_path, mangling):
    rustc = installed("/usr/bin/rustc")  # rustup's needs the real home folder
    rustc("-O", "-g", *mangling, ROOT / "tests/programs/held_data.rs", cwd=tmp_path)
    path, _ = sandbox.record(tmp_path / "held_data", options=["--source", "page-faults"])
    rows = hwlens.rows("report", "-i", path, "-s", "data,field,srcline,own_srcline",
                       "--top", "0")
    names = {row["data"].split(", allocated")[0] for row in rows}
    assert names >= {"ones (Vec<u32>)", "squares (Vec<u64>)", "queue (VecDeque<f64>)",
                     "book.orders (Vec<Order>)", "book.by_id (HashMap<u64, u32>)"}
    fields = {row["field"] for row in rows}
    assert "HashMap<u64, u32>.control_bytes" in fields
    for start in (r"HashMap<u64, u32>\.buckets", r"Leaf\.", r"Rc(Inner|Box)<Shared>\.value",
                  r"ArcInner<Sent>\.data"):
        assert any(re.match(start, field) for field in fields), start
    pushed = next(row for row in rows if row["field"].startswith("Order."))
    assert pushed["own_srcline"].startswith("held_data.rs:")
    assert not pushed["srcline"].startswith("held_data.rs:")
    table = hwlens.rows("layout", "-i", path, "HashMap<u64, u32>")
    assert {row["field"] for row in table} >= {"buckets", "control_bytes"}


@pytest.mark.heavy
@pytest.mark.parametrize("shares_types", [False, True], ids=["plain", "dwz"])
def test_allocatable_arrays_of_fortran(hwlens, sandbox, installed, tmp_path, shares_types):
    installed("gfortran")("-O2", "-g", "-fno-inline", "-o", "particles",
                          ROOT / "tests/programs/particles.f90", cwd=tmp_path)
    if shares_types:
        common = sandbox.folder / "particles.common"
        shutil.copy(tmp_path / "particles", tmp_path / "twin")
        installed("dwz")("-m", common, "particles", "twin", cwd=tmp_path)
    path, _ = sandbox.record(tmp_path / "particles", options=["--source", "page-faults"])
    rows = hwlens.rows("report", "-i", path, "-s", "data,field", "--top", "0")
    sizes = {row["data"].split(", allocated")[0]: row["bytes"] for row in rows}
    assert sizes["world::particles (struct world::particle[])"] == 64 << 18
    assert sizes["world::cells (integer(kind=8)[])"] == 8 << 20
    assert sizes["world::grid.density (real(kind=4)[])"] == 4 << 20
    assert "struct world::particle.mass" in {row["field"] for row in rows}

    def members(name):
        return [(row["field"], row["offset"], row["size"])
                for row in hwlens.rows("layout", "-i", path, name) if row["field"]]
    # Bounds start at 1 unless they are given. A descriptor has 5 words, and 3 for each dimension.
    assert members("particle") == [("place", 0, 24), ("mass", 24, 8), ("neighbours", 32, 32)]
    assert members("mesh") == [("density", 0, 88), ("steps", 88, 4)]
    assert "particles(i)%mass = i" in hwlens("annotate", "-i", path, "world::weigh").stdout
