"""Every command, and the C API, on an Arm SPE trace of an aarch64 program."""
import re
from types import SimpleNamespace

import pytest
import spe
from binaries import build_id_of, file_offset, symbols_of
from conftest import BUILD, ROOT, Program
from recordings import PID
from spe import HEAP, START, Trace, record
from terminal import opened

pytestmark = pytest.mark.heavy

ROUNDS = 100
MEMORY, PEER, STORE = 300, 90, 10


@pytest.fixture(scope="module")
def traced(compile_program, installed, tmp_path_factory):
    """Each of two threads reads prices from memory, and reads and writes a counter of its own."""
    installed("ld.lld")
    program = compile_program("tests/programs/spe_traced.c", "-O2", "-g", "-nostdlib", "-static",
                              "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-Wl,-e,0,--build-id",
                              compiler="clang")
    at = {name: address for name, (address, _) in symbols_of(program).items()}
    trace = Trace()
    trace.build_id(program, build_id_of(program))
    trace.thread(PID + 1)
    trace.mmap(at["price_of"], 0x100, program, offset=file_offset(program, at["price_of"]))
    trace.mmap(at["counters"] & ~0xfff, 1 << 20, access="rw-p")
    for cpu in (0, 1):
        own = dict(context=PID + cpu, address=at["counters"] + 8 * cpu)
        trace.buffer(b"".join(
            record(ticks, pc=at["value_of"], source=9, total=PEER, **own) +
            record(ticks + 10, pc=at["clear"], operation=spe.STORE, total=STORE, **own) +
            record(ticks + 20, pc=at["price_of"], context=PID + cpu, source=14, total=MEMORY,
                   address=at["book"] + 64 * (2000 * cpu + ticks % START // 10) + 48)
            for ticks in range(START, START + 100 * ROUNDS, 100)), cpu)
    return SimpleNamespace(path=trace.write(tmp_path_factory.mktemp("spe") / "perf.data"), at=at)


def test_report(hwlens, traced):
    rows = hwlens.rows("report", "-s", "sym,level,field", "-i", traced.path)
    assert {(row["sym"], row["level"], row["field"]): row["weight"] for row in rows} == {
        ("price_of", "local RAM", "struct order.price"): 2 * ROUNDS * MEMORY,
        **{(name, level, f"struct counters.{field}"): ROUNDS * weight
           for name, level, weight in (("value_of", "another core's cache", PEER),
                                       ("clear", "unknown", STORE))
           for field in ("first", "second")}}


def test_the_page(hwlens, traced):
    page = hwlens("report", "--format", "html", "-i", traced.path).stdout
    findings = re.search('id="findings"(.*?)</section>', page, re.S)[1]
    assert all(part in findings for part in ("book", "local RAM", "1 contended cache line"))


def test_sharing(hwlens, traced):
    line, = hwlens.rows("sharing", "-i", traced.path)
    assert (line["line"], line["verdict"], line["evidence"]) == (
        hex(traced.at["counters"]), "false sharing", "hardware")
    assert "counters.second" in line["remedy"]


def test_layout(hwlens, traced):
    assert {row["field"]: row["percent"]
            for row in hwlens.rows("layout", "order", "-i", traced.path) if row["used"]} == {
        "price": pytest.approx(100 * MEMORY / (MEMORY + PEER + STORE))}


def test_annotate(hwlens, traced):
    row, = (row for row in hwlens.rows("annotate", "-i", traced.path) if row["samples"])
    assert (row["address"], row["samples"], row["field"]) == (
        hex(traced.at["price_of"]), 2 * ROUNDS, "struct order.price")


def test_diff(hwlens, traced, tmp_path):
    trace = Trace()
    trace.buffer(b"".join(record(START + at, source=0) for at in range(100)))
    text = hwlens("diff", traced.path, trace.write(tmp_path / "x")).stdout
    assert re.search(r"75\.00% +0\.00% .* local RAM", text)
    assert re.search(r"0\.00% +100\.00% .* L1", text)


def test_browse(installed, hwlens, traced):
    with opened(installed, hwlens, traced.path.parent) as terminal:
        assert re.search(r"75\.00%.*book", terminal.run("hwlens", "browse", until=r"^ Enter open"))


def test_the_library(compile_program, traced):
    sanitizers = re.findall(r"^HWLENS_SANITIZE:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text(),
                            re.M)
    program = compile_program("examples/read_samples.c", f"-I{ROOT}/include",
                              BUILD / "libhwlens-profile.so", BUILD / "libhwlens.so",
                              f"-Wl,-rpath,{BUILD}", *(f"-fsanitize={name}" for name in sanitizers))
    printed = Program(program)(traced.path).stdout
    assert "price_of: load of book from local RAM" in printed and "false sharing" in printed


def test_one_shared_line_among_many_that_only_one_thread_snoops(hwlens, tmp_path):
    trace = Trace()
    trace.thread(PID + 1)
    for cpu in (0, 1):
        trace.buffer(b"".join(
            record(START + line, context=PID + cpu, source=9, address=HEAP + 128 * line + 64 * cpu)
            for line in range(1, 5000)), cpu)
    for ticks in (START + 5000, START + 5002):
        trace.buffer(record(ticks, context=PID, operation=spe.STORE), 0)
    trace.buffer(record(START + 5001, context=PID + 1, source=9), 1)
    assert [row["line"] for row in hwlens.rows("sharing", "-i", trace.write(tmp_path / "x"))] == [
        hex(HEAP)]
