"""`layout`: offsets against the compiler's, and advice on structs whose use is known."""
import csv
import random
import re
from types import SimpleNamespace

import generated_structs
import pytest
import words
from binaries import build_id_of, output_of, symbols_of
from live import needs_timer
from recordings import MEMORY_FIELDS, Recording

SOURCE = "tests/programs/layouts.c"
HEAP = 0x7f0000000000
# Otherwise a class that is never constructed is only declared.
EVERY_CLASS = {"g++": ["-femit-class-debug-always"], "clang++": ["-fstandalone-debug"]}
pytestmark = needs_timer


def places_in(program):
    return {(name, member): int(number)
            for name, member, number in csv.reader(output_of(program).splitlines())}


def visits_to(program, structs, places, start=0, midway=None):
    """Each object is met once, `start` bytes into a line. `midway` is one more sample."""
    recording, symbols, generator = Recording(), symbols_of(program), random.Random(1)
    recording.event(fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x400000, 0x10000, str(program), build_id=bytes.fromhex(build_id_of(program)))
    recording.mmap(HEAP, 1 << 36, access="rw-p")
    for number, struct in enumerate(structs * 40):
        if midway and number == 20 * len(structs):
            recording.sample(**midway)
        address = HEAP + (generator.getrandbits(24) << 12) + start
        recording.sample(ip=symbols[struct.function][0], data_src=words.FAR_DRAM, weight=200,
                         addr=address + places[struct.name, struct.hot[0]])
    return recording


@pytest.fixture
def build(compile_program, tmp_path):
    def build_from(name, structs, declarations, compiler):
        cxx = "++" in compiler
        path = tmp_path / (name + (".cpp" if cxx else ".c"))
        path.write_text(generated_structs.program(structs, declarations, cxx))
        return compile_program(path, "-O1", "-g", "-w", "-no-pie", "-fcf-protection=none",
                               *EVERY_CLASS.get(compiler, []),
                               compiler=compiler)
    return build_from


@pytest.mark.parametrize("compiler, seed", [
    ("gcc", 1), ("g++", 2), ("clang", 3), ("clang++", 4),
    *(pytest.param(compiler, 5, marks=pytest.mark.heavy)
      for compiler in ("gcc", "g++", "clang", "clang++"))])
def test_a_proposal_compiles_to_its_offsets(hwlens, build, tmp_path, compiler, seed):
    structs = generated_structs.generate(seed, 25, "++" in compiler)
    program = build("before", structs, [struct.text for struct in structs], compiler)
    before = places_in(program)
    path = visits_to(program, structs, before).write(tmp_path / "data")
    result = hwlens.json("layout", "-i", path)
    assert result == hwlens.json("layout", "-i", path, "-j", 1)
    advice = {row["type"]: row for row in result["advice"] if row["kind"] == "reorder"}
    assert len(advice) >= 22
    declarations = [advice[struct.name]["declaration"] if struct.name in advice else struct.text
                    for struct in structs]
    after = places_in(build("after", structs, declarations, compiler))

    rows = {(row["type"], row["field"]): row for row in result["rows"]}
    sizes = {row["type"]: row["size"] for row in result["types"]}
    for struct in structs:
        assert sizes[struct.name] == before[struct.name, "size"]
        for member, shape in struct.members.items():
            row = rows[struct.name, member]
            assert (row["offset"], row["new_offset"], row["used"]) == (
                before[struct.name, member], after[struct.name, member], member in struct.hot), row
            assert not shape.endswith("[]") or row["new_offset"] > max(
                after[struct.name, name] for name in struct.hot)
        if struct.name in advice:
            assert advice[struct.name]["size"] == after[struct.name, "size"] <= sizes[struct.name]
            for places, key in (before, "lines_before"), (after, "lines_after"):
                lines = {(places[struct.name, name] + byte) // 64
                         for name in struct.hot for byte in (0, 7)}
                assert advice[struct.name][key] >= len(lines)
            assert advice[struct.name]["lines_after"] < advice[struct.name]["lines_before"]


@pytest.mark.heavy
@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_damaged_records_are_survived(hwlens, build, tmp_path, compiler):
    structs = generated_structs.generate(7, 6, "++" in compiler)
    program = build("whole", structs, [struct.text for struct in structs], compiler)
    victim, whole, generator = tmp_path / "victim", program.read_bytes(), random.Random(7)
    victim.write_bytes(whole)
    path = visits_to(victim, structs, places_in(program)).write(tmp_path / "data")
    start, size = (int(number, 16) for number in re.search(
        r"\.debug_info +\w+ +\w+ (\w+) (\w+)", output_of("readelf", "-SW", program)).groups())
    outputs = set()
    for attempt in range(80):
        damaged = bytearray(whole)
        for position in generator.sample(range(start, start + size), 4):
            damaged[position] = generator.choice([0, 1, 7, 0x80, 0xff, damaged[position] ^ 8])
        victim.write_bytes(damaged)
        command = ["layout"] if attempt % 4 else ["report", "--format", "html"]
        outputs.add(hwlens(*command, "-i", path, timeout=20).stdout)
    assert sum("Reorder" in output for output in outputs) > 5


def test_hot_fields_move_to_where_a_line_really_starts(hwlens, build, tmp_path):
    struct, = generated_structs.generate(1, 1, False)
    struct.hot, struct.members = ["a", "b", "c"], dict.fromkeys("abc", "long @")
    text = "struct t0 { long a, x, y; char p[104]; long b; char q[112]; long c; };"
    program = build("before", [struct], [text], "gcc")
    recording = visits_to(program, [struct], places_in(program), start=48)
    result = hwlens.json("layout", "t0", "-i", recording.write(tmp_path / "data"))
    assert (result["types"][0]["first_start"], result["types"][0]["start_step"]) == (48, 64)
    assert len({(48 + row["new_offset"]) // 64 for row in result["rows"] if row["used"]}) == 1
    assert [row["percent"] for row in result["rows"] if row["used"]] == [100, 0, 0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_fields_that_are_used_without_a_sample(hwlens, compile_program, tmp_path, compiler):
    program = compile_program("tests/programs/visited.c", "-O2", "-g", "-no-pie", "-fno-pie",
                              "-fcf-protection=none", compiler=compiler)
    expected = {"account": ["id", "balance", "limit"], "entry": ["id", "key"],
                "flags": ["id", "serial"], "item": ["id", "value"], "slot": ["id", "value"]}
    structs = [SimpleNamespace(name=name, function=f"visit_{name}", hot=["id"])
               for name in expected]
    places = {(name, "id"): 0 for name in expected}
    hit = dict(ip=symbols_of(program)["read_value"][0], addr=HEAP + 8, data_src=words.L1_HIT,
               weight=5)
    result = hwlens.json("layout", "-i",
                         visits_to(program, structs, places, midway=hit).write(tmp_path / "data"))
    for name, fields in expected.items():
        rows = [row for row in result["rows"] if row["type"] == f"struct {name}" and row["used"]]
        assert [row["field"] for row in rows] == fields
        assert max(row["new_offset"] for row in rows) < 64


SWEEP = """struct wide { long id, rest[24]; };
long sweep(const struct wide *all) {
    long sum = 0;
    _Pragma("GCC unroll COPIES") for (long i = 0; i < 1 << 20; i++) sum += all[i].id;
    return sum;
}
int main(void) {}
"""


@pytest.mark.parametrize("flag, copies", [("-Os", "1"), ("-O2", "1"), ("-O2", "16")],
                         ids=["by index", "by pointer", "unrolled"])
def test_a_sweep_shows_an_array_where_no_block_is_known(hwlens, compile_program, tmp_path, flag,
                                                        copies):
    (tmp_path / "sweep.c").write_text(SWEEP.replace("COPIES", copies))
    program = compile_program(tmp_path / "sweep.c", flag, "-g", "-no-pie")
    load = re.search(r"(\w+):.*\tadd +\(", output_of("objdump", "--disassemble=sweep", program))[1]
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x400000, 0x10000, str(program), build_id=bytes.fromhex(build_id_of(program)))
    recording.mmap(HEAP, 1 << 30, access="rw-p")
    for at in range(100):
        recording.sample(ip=int(load, 16), addr=HEAP + at * 9973 * 200, data_src=words.DRAM,
                         weight=200)
    assert layout_of(hwlens, recording.write(tmp_path / "data"), "wide")[2] == ["split"]


@pytest.fixture(scope="module")
def record(sandbox, compile_program):
    program = compile_program(SOURCE, "-O2", "-g")
    return lambda *arguments: sandbox.record(program, *arguments)[0]


def layout_of(hwlens, path, name):
    result = hwlens.json("layout", name, "-i", path)
    fields = {row["field"]: row for row in result["rows"] if row["field"]}
    return result, fields, [row["kind"] for row in result["advice"]]


def test_fields_that_are_read_together_go_together(hwlens, record):
    path = record("order", 200_000, 12_000_000)
    result, fields, kinds = layout_of(hwlens, path, "struct order")
    used = [name for name, row in fields.items() if row["used"]]
    assert used == ["id", "price", "quantity", "tax"] and kinds[0] == "reorder"
    assert len({(16 + fields[name]["new_offset"]) // 64 for name in used}) == 1
    assert (result["advice"][0]["lines_before"], result["advice"][0]["lines_after"]) == (3, 1)
    text = hwlens("layout", "-i", path).stdout
    assert result["advice"][0]["declaration"] in text and "ABI" in text

    shares = {row["field"]: row["percent"]
              for row in hwlens.rows("report", "-i", path, "-s", "field")}
    assert fields["price"]["percent"] == pytest.approx(shares["struct order.price"])
    only = hwlens.rows("layout", "order", "-i", path, "--where", "field=struct order.price")
    assert [row["field"] for row in only if row["percent"]] == ["price"]

    unsampled = hwlens.rows("layout", "reading", "-i", path)
    assert [(row["field"], row["offset"], row["size"]) for row in unsampled[:3]] == [
        ("sensor", 0, 1), (None, 1, 7), ("time", 8, 8)]
    assert "'ordr'" in hwlens("layout", "ordr", "-i", path, status=1).stderr


def test_a_sweep_over_a_small_part_is_split(hwlens, record):
    _, fields, kinds = layout_of(hwlens, record("particle", 400_000, 60_000_000), "particle")
    assert kinds == ["split"]
    assert [name for name, row in fields.items() if row["cold"]] == ["serial", "history"]
    assert fields["position"]["written"] and not fields["speed"]["written"]


@pytest.mark.parametrize("arguments, reason", [
    (("point", 1_000_000, 12_000_000), "every field"), (("order", 16, 150_000_000), "L1")])
def test_nothing_would_be_gained(hwlens, record, arguments, reason):
    result, fields, kinds = layout_of(hwlens, record(*arguments), arguments[0])
    assert re.match(f"Nothing would be gained.*{reason}", result["types"][0]["finding"])
    assert kinds == [] and all(row["new_offset"] == row["offset"] for row in fields.values())


def test_the_allocators_types_are_not_the_programs_to_change(hwlens, record):
    result = hwlens.json("layout", "-i", record("link", 500_000, 4), "--top", 20)
    chunks = [row for row in result["types"] if row["type"] == "struct malloc_chunk"]
    if not chunks:
        pytest.skip("libc has no debug information here")
    assert "a library's type" in chunks[0]["finding"]


def test_a_shared_header_and_a_flexible_array_stay(hwlens, record):
    _, fields, kinds = layout_of(hwlens, record("text", 200_000, 10_000_000), "text")
    assert kinds == ["reorder"]
    assert [fields[name]["new_offset"] for name in ("older", "kind", "bytes")] == [0, 8, 256]


def test_fields_that_different_threads_write_go_apart(hwlens, record):
    _, fields, kinds = layout_of(hwlens, record("queue", 1, 40_000_000), "queue")
    assert kinds == ["reorder"] and fields["pushed"]["writers"] == fields["popped"]["writers"] == 1
    assert abs(fields["pushed"]["new_offset"] - fields["popped"]["new_offset"]) >= 64


RUST = """#![allow(dead_code)]
DECLARATION
#[inline(never)] fn visit(o: &Order) -> u64 { o.id + o.tax as u64 }
fn main() {
    let all: Vec<Order> = (0..200000).map(|id| Order {
        id, note: [0; 120], owner: None, tax: 1, rest: [0; 27] }).collect();
    println!("{}", &all[0].tax as *const u32 as usize - &all[0] as *const Order as usize);
    let rounds = (std::env::args().count() - 1) * 10_000_000;
    let sum: u64 = (0..rounds).map(|at| visit(&all[at * 7919 % all.len()])).sum();
    eprintln!("{}", sum);
}
""", """#[repr(C)] struct Order {
    id: u64, note: [u8; 120], owner: Option<Box<Order>>, tax: u32, rest: [u32; 27] }"""
GO = """package main
import ("os"; "sync"; "unsafe")
DECLARATION
//go:noinline
func visit(o *Order) int { return o.id + int(o.tax) }
func main() {
    all, sum := make([]Order, 200000), 0
    for at := range all { all[at].id, all[at].tax = at, 1 }
    os.Stdout.WriteString(string(rune(unsafe.Offsetof(all[0].tax) + 256)))
    for at := 0; at < (len(os.Args) - 1) * 10000000; at++ { sum += visit(&all[at*7919%len(all)]) }
    println(sum)
}
""", """type Order struct {
    id int; note [120]byte; sync.Mutex; owners map[string]*Order; tax uint32; rest [27]uint32 }"""


@pytest.mark.heavy
@pytest.mark.parametrize("suffix, source, command, offset_in", [
    ("rs", RUST, ["/usr/bin/rustc", "-O", "-g"], int),
    ("go", GO, ["go", "build"], lambda text: ord(text) - 256)], ids=["rust", "go"])
def test_other_languages(hwlens, sandbox, installed, tmp_path, suffix, source, command, offset_in):
    def build_with(declaration):
        path = tmp_path / f"orders.{suffix}"
        path.write_text(source[0].replace("DECLARATION", declaration))
        installed(command[0])(*command[1:], "-o", tmp_path / "orders", path, timeout=300)
        return tmp_path / "orders"

    result, fields, kinds = layout_of(hwlens, sandbox.record(build_with(source[1]), 1)[0], "Order")
    declaration = result["advice"][kinds.index("reorder")]["declaration"]
    assert offset_in(output_of(build_with(declaration))) == fields["tax"]["new_offset"]
    assert abs(fields["tax"]["new_offset"] - fields["id"]["new_offset"]) < 64
