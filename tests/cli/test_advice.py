"""Advice, on programs and recordings whose right advice is known by construction."""
import random
import re
import shlex

import pytest
import words
from binaries import build_id_of, symbols_of
from conftest import ROOT
from live import needs_timer
from recordings import MEMORY_FIELDS, Recording

SOURCE = ROOT / "tests/programs/advised.c"
HEAP, MIB = 0x7f0000000000, 1 << 20
TLB_MISS, TLB_HIT = (0x04 | 0x10) << 26, (0x02 | 0x08) << 26


def advice_of(hwlens, path, *options):
    advice = hwlens.json("report", "-i", path, *options)["advice"]
    assert len(advice) <= 3 and all(0 < item["percent"] <= 100.001 for item in advice)
    return advice


@pytest.fixture(scope="module")
def advised(hwlens, sandbox, compile_program):
    def record(case, change="NOTHING"):
        path, _ = sandbox.record(compile_program(SOURCE, "-O2", "-g", f"-DAPPLY={change}"), case)
        if any(row["fits"] == "L3" for row in hwlens.rows("report", "-i", path, "-s", "data",
                                                          "--top", 1)):
            pytest.skip("this machine's L3 cache holds the whole table")
        return path, {item["kind"]: item for item in advice_of(hwlens, path)}
    return record


@needs_timer
@pytest.mark.parametrize("case, wanted, unwanted", [
    ("chain", "huge pages", {"prefetch", "flatten", "interchange", "not memory-bound"}),
    ("list", "flatten", {"prefetch", "align"}),
    ("histogram", "not memory-bound", {"prefetch", "huge pages"}),
    pytest.param("gather", "prefetch", {"flatten", "align"}, marks=pytest.mark.heavy),
    *(pytest.param(case, "interchange", {"prefetch"}, marks=pytest.mark.heavy)
      for case in ("columns", "fixed-columns", "row-pointers")),
    pytest.param("straddle", "align", {"flatten", "split"}, marks=pytest.mark.heavy),
    pytest.param("scratch", "reuse", {"huge pages"}, marks=pytest.mark.heavy),
])
def test_each_case_gets_its_kind(advised, case, wanted, unwanted):
    _, advice = advised(case)
    assert wanted in advice and not unwanted & set(advice)


@needs_timer
def test_advice_names_its_object_and_line_and_ends_the_report(hwlens, advised):
    path, advice = advised("lookups")
    line, = (number for number, text in enumerate(SOURCE.read_text().split("\n"), 1)
             if text.endswith("// LOOKUP"))
    row = hwlens.rows("report", "-i", path, "-s", "data")[0]
    prefetch = advice["prefetch"]
    assert (prefetch["data"], prefetch["srcline"]) == (row["data"], f"advised.c:{line}")
    assert 20 < prefetch["percent"] <= row["percent"]
    assert list(advice.values()) == advice_of(hwlens, path, "--top", 1, "-j", 1)
    ending = hwlens("report", "-i", path).stdout.split("What to try")[1]
    assert re.findall(r"\d\. ([\w ]+), \d+% at stake", ending) == list(advice)


@needs_timer
@pytest.mark.heavy
def test_a_sweep_needs_no_prefetch_and_huge_pages_are_not_advised_twice(hwlens, advised):
    assert set(advised("sweep")[1]) <= {"huge pages"}
    path, advice = advised("chain", "HUGE_PAGES")
    if not hwlens.rows("report", "-i", path, "-s", "data")[0]["huge_pages"]:
        pytest.skip("the kernel gave no huge pages, or does not tell")
    assert advice == {}


@needs_timer
@pytest.mark.parametrize("case, kind", [("order", "reorder"), ("particle", "split")])
def test_advice_on_a_record_agrees_with_layout(hwlens, sandbox, compile_program, case, kind):
    program = compile_program("tests/programs/layouts.c", "-O2", "-g")
    path, _ = sandbox.record(program, case, 1 << 20, 20_000_000)
    item, = (item for item in advice_of(hwlens, path) if item["kind"] == kind)
    assert f"struct {case}[]" in item["data"] and f"layout 'struct {case}'" in item["text"]
    assert any(row["new_offset"] not in (None, row["offset"]) or row.get("cold")
               for row in hwlens.rows("layout", "-i", path, case))


def two_nodes(path, accesses):
    """Each access is a mapping's name, an offset, a CPU, a data-source word and a latency."""
    recording = Recording()
    recording.node(0, "0-1")
    recording.node(1, "2-3")
    recording.event()
    starts = {}
    for name, offset, cpu, source, latency in accesses:
        if name not in starts:
            starts[name] = HEAP + (len(starts) << 32)
            recording.mmap(starts[name], 1 << 30, name, access="rw-p")
        recording.sample(ip=0x400000, addr=starts[name] + offset, cpu=cpu, tid=1000 + cpu,
                         data_src=source, weight=latency)
    return recording.write(path)


@pytest.mark.parametrize("user, holder, remedy", [
    (lambda offset, coin: 1, lambda offset: 0, "numactl --membind=1"),
    (lambda offset, coin: offset // (32 * MIB), lambda offset: 0, "each part its first touch"),
    (lambda offset, coin: coin, lambda offset: 0, "interleave"),
    (lambda offset, coin: coin, lambda offset: offset // 4096 % 2, None),
    (lambda offset, coin: 0, lambda offset: 0, None),
])
def test_placement_follows_who_uses_which_part(hwlens, tmp_path, user, holder, remedy):
    generator, accesses = random.Random(1), []
    for _ in range(1000):
        offset = generator.randrange(64 * MIB)
        node = user(offset, generator.randrange(2))
        accesses.append(("/table", offset, 2 * node,
                         *((words.DRAM, 100) if node == holder(offset) else (words.FAR_DRAM, 300))))
    found = [item for item in advice_of(hwlens, two_nodes(tmp_path / "p", accesses))
             if item["kind"] == "placement"]
    assert [remedy in item["text"] for item in found] == [True] * bool(remedy)
    remote = sum(access[4] for access in accesses if access[3] == words.FAR_DRAM)
    for item in found:
        assert item["data"] == "[table]"
        assert item["percent"] == pytest.approx(100 * remote / sum(each[4] for each in accesses))


def test_nodes_that_sweep_all_of_it_in_turn_share_it(hwlens, tmp_path):
    accesses = [("/table", offset, 2 * node, source, 200)
                for node, source in enumerate((words.DRAM, words.FAR_DRAM))
                for offset in range(0, 64 * MIB, MIB // 16)]
    item, = advice_of(hwlens, two_nodes(tmp_path / "p", accesses))
    assert "interleave" in item["text"]


def test_cxl_objects_are_ranked_by_cost_for_each_byte(hwlens, tmp_path):
    generator = random.Random(1)
    accesses = [(name, generator.randrange(size), 0, words.CXL, 500)
                for name, size, count in (("/large", 512 * MIB, 1500), ("/small", MIB, 500))
                for _ in range(count)]
    generator.shuffle(accesses)
    item, = (item for item in advice_of(hwlens, two_nodes(tmp_path / "p", accesses))
             if item["kind"] == "placement")
    assert (item["data"], item["percent"]) == ("[small]", 25)
    assert "[large], with 75%" in item["text"]


@pytest.mark.parametrize("tlb, is_advised", [(TLB_MISS, True), (TLB_HIT, False), (0, False)])
def test_hardware_samples_must_show_tlb_misses(hwlens, tmp_path, tlb, is_advised):
    generator = random.Random(1)
    path = two_nodes(tmp_path / "p", [("//anon", generator.randrange(1 << 30), 0, words.DRAM | tlb,
                                       200) for _ in range(500)])
    assert any(item["kind"] == "huge pages" for item in advice_of(hwlens, path)) == is_advised


@pytest.mark.parametrize("contended", [0, 100, 600])
def test_sharing_has_the_cost_of_lines_from_other_cores(hwlens, tmp_path, contended):
    accesses = [("/counts", 8 * (at % 2), at % 2, words.LOCAL_HITM, 100) for at in range(contended)]
    accesses += [("/table", 64 * (at % 100), at % 2, words.L1_HIT, 100)
                 for at in range(1000 - contended)]
    random.Random(1).shuffle(accesses)
    found = [(item["data"], item["percent"])
             for item in advice_of(hwlens, two_nodes(tmp_path / "p", accesses))
             if item["kind"] == "sharing"]
    assert found == [("[counts]", pytest.approx(contended / 10))] * bool(contended)


LOOKUP = """template <char> struct Slot { long key; char rest[248]; long value; };
extern "C" long look_up(const volatile Slot<'a'> *slot) { return slot->key ? slot->value : 0; }
extern "C" long add_up(const volatile Slot<'a'> *slot) { long key = slot->key;
                                                         return key + slot->value; }
int main() {}
"""


@needs_timer
@pytest.mark.parametrize("function", ["look_up", "add_up"])
def test_two_tables_at_one_line(hwlens, compile_program, tmp_path, function):
    (tmp_path / "slots.cpp").write_text(LOOKUP)
    program = compile_program(tmp_path / "slots.cpp", "-O1", "-g", "-no-pie",
                              "-fcf-protection=none", compiler="g++")
    recording, generator = Recording(), random.Random(1)
    recording.event(fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x400000, 0x10000, str(program), build_id=bytes.fromhex(build_id_of(program)))
    recording.mmap(HEAP, 1 << 32, "/first", access="rw-p")
    recording.mmap(HEAP + (1 << 32), 1 << 32, "/second", access="rw-p")
    ip = symbols_of(program)[function][0]
    for _ in range(2000):
        recording.sample(ip=ip, addr=HEAP + 64 * generator.getrandbits(27), data_src=words.DRAM,
                         weight=200)
    path = recording.write(tmp_path / "p")
    advice = advice_of(hwlens, path)
    assert [item["kind"] for item in advice].count("prefetch") == 1
    commands = [shlex.split(command) for item in advice
                for command in re.findall(r"`hwlens (layout .*)`", item["text"])]
    assert commands == [["layout", "struct Slot<'a'>"]] * (function == "add_up")


def test_no_evidence_no_advice(hwlens, tmp_path):
    generator = random.Random(1)
    for source, count in ((words.FAR_DRAM, 5), (words.L1_HIT, 1000)):
        path = two_nodes(tmp_path / "p", [("//anon", generator.randrange(1 << 30), 0, source, 9)
                                          for _ in range(count)])
        assert advice_of(hwlens, path) == []
        assert "What to try" not in hwlens("report", "-i", path).stdout


@pytest.mark.heavy
@pytest.mark.parametrize("page, size, is_advised", [
    (4096, 128 * MIB, True), (65536, 128 * MIB, False), (65536, 2048 * MIB, True)])
def test_data_must_fill_a_huge_page_of_its_kernel(hwlens, tmp_path, page, size, is_advised):
    recording, generator = Recording(arch="aarch64"), random.Random(1)
    recording.event()
    recording.mmap(HEAP - MIB, page, "[vdso]")
    recording.mmap(HEAP, size, access="rw-p")
    for _ in range(2000):
        recording.sample(ip=0x400000, addr=HEAP + generator.randrange(size),
                         data_src=words.DRAM | TLB_MISS, weight=200)
    advice = advice_of(hwlens, recording.write(tmp_path / "p"))
    assert any(item["kind"] == "huge pages" for item in advice) == is_advised
