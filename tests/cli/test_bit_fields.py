"""Bit fields are read and written with their neighbours. Each function here uses just one."""
import re

import pytest
import words
from binaries import asker, build_id_of, symbols_of
from live import needs_timer
from recordings import MEMORY_FIELDS, Recording

pytestmark = needs_timer  # for its decoder
HEAP = 0x7f0000000000
STRUCTS = {
    "small": ("int key; short n; unsigned char c; unsigned f : 3, g : 5;", "f g"),
    "tagged": ("char tag; unsigned x : 20, y : 4; long z;", "x y"),
    "named": ("char name[3]; unsigned kind : 6, dirty : 1; int count;", "kind dirty"),
    "wide": ("short n; unsigned long big : 40, s : 8;", "big"),
    "odd": ("int key; long v : 24; char after;", "v"),
    "object": ("unsigned type : 4, encoding : 4, age : 24; int references;", "type encoding age"),
    "delta": ("char tag; int step : 13; unsigned last : 1;", "step last"),
}
USES = {"get": "return p->@;", "set": "p->@ = v; return 0;", "one": "p->@ = 1; return 0;",
        "step": "p->@++; return 0;", "test": "if (p->@) escape(); return 0;",
        "equal": "if (p->@ == 1) escape(); return 0;"}
FUNCTIONS = {f"{use}_{struct}_{field}": (use, struct, field) for use in USES
             for struct, (_, fields) in STRUCTS.items() for field in fields.split()}
SOURCE = "\n".join([
    "void (*volatile escape)(void);",
    *(f"struct {name} {{ {members} }};" for name, (members, _) in STRUCTS.items()),
    *(f"long {name}(struct {struct} *p, long v) {{ {USES[use].replace('@', field)} }}"
      for name, (use, struct, field) in FUNCTIONS.items())])


@pytest.fixture
def build(compile_program, tmp_path):
    (tmp_path / "bits.c").write_text(SOURCE)
    return lambda compiler, *flags: compile_program(
        tmp_path / "bits.c", "-g", "-nostdlib", "-no-pie", "-Wl,-e,0", *flags,
        *["-fno-ipa-icf"] * ("gcc" in compiler), compiler=compiler)


def accesses_in(tool, program):
    """Maps each function to the address and the member names of its accesses to its struct."""
    symbols = symbols_of(program)
    answers = asker(tool("symbolize"))(
        program, [f"accesses {symbols[name][0]}" for name in FUNCTIONS]).answers
    return {name: [(int(address), set(members.split("|"))) for address, members in re.findall(
                r"(\d+);[^;]*;struct \w+\.\{?([^;}]*)", answer)]
            for name, answer in zip(FUNCTIONS, answers)}


@pytest.mark.heavy
@pytest.mark.parametrize("compiler, level", [
    ("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-Os"), ("clang", "-O0"), ("clang", "-O2"),
    ("aarch64-linux-gnu-gcc", "-O2")])
def test_the_instructions_tell_the_bit_field(tool, build, compiler, level):
    found = accesses_in(tool, build(compiler, level))
    wrong, vague = {}, {}
    for name, (_, _, field) in FUNCTIONS.items():
        named = [members for _, members in found[name]]
        assert named, name
        if any(field not in members for members in named):
            wrong[name] = named
        elif any(len(members) > 1 for members in named):
            vague[name] = named
    assert wrong == {}
    # Our decoder for Arm describes neither insertions of bits, nor signed extractions, nor tests.
    assert len(vague) <= (0.7 if "aarch64" in compiler else 0.05) * len(FUNCTIONS), vague


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.heavy)])
def test_reports_charge_the_bit_field_alone(hwlens, tool, build, tmp_path, compiler):
    program = build(compiler, "-O2")
    found = accesses_in(tool, program)
    used = {"small": "g", "tagged": "x", "named": "dirty", "object": "age", "delta": "last"}
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x400000, 0x10000, str(program), build_id=bytes.fromhex(build_id_of(program)))
    recording.mmap(HEAP, 1 << 20, access="rw-p")
    for struct, field in list(used.items()) * 20:
        for use in "get", "set", "test":
            recording.sample(ip=found[f"{use}_{struct}_{field}"][0][0], addr=HEAP,
                             data_src=words.FAR_DRAM, weight=200)
    path = recording.write(tmp_path / "data")

    expected = {f"struct {struct}.{field}": pytest.approx(20) for struct, field in used.items()}
    assert {row["field"]: row["percent"]
            for row in hwlens.rows("report", "-i", path, "-s", "field")} == expected
    rows = [row for row in hwlens.rows("layout", "-i", path) if row["percent"] or row["used"]]
    assert {f"{row['type']}.{row['field']}": row["percent"] for row in rows} == expected
