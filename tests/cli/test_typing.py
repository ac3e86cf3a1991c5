"""Types from instructions, against the addresses that those instructions really touch."""
import platform
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest
from binaries import asker, output_of, symbols_of
from generated_programs import Program

PROGRAMS = Path(__file__).resolve().parent.parent / "programs/symbols"
heavy = pytest.mark.heavy
pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86's trap flag")


@pytest.fixture(scope="module")
def accesses(tool):
    def ask(program, pattern):
        """Maps the accesses of the matching functions to their outcome, field and variable."""
        questions = [f"accesses {address}" for name, (address, _) in symbols_of(program).items()
                     if re.fullmatch(pattern, name)]
        answers = asker(tool("symbolize"))(program, questions).answers
        rows = (re.fullmatch(r"(\d+);(.*?);(.*);(.*)", row).groups()
                for answer in answers for row in answer.split("\t")[1:])
        return {int(address): rest for address, *rest in rows}
    return ask


def score(accesses, generated, program, *emulator):
    """The instructions that ran, those that were named, and those that were named wrongly."""
    found = accesses(program, r"f\d+.*|run|main")
    base = symbols_of(program)["__executable_start"][0]
    touched = defaultdict(set)
    for line in output_of(*emulator, program).splitlines():
        instruction, offset = map(int, line.split())
        touched[base + instruction].add(offset)
    named = {address: name for address, (_, name, _) in found.items()
             if name and address in touched}
    wrong = {hex(address): (name, generated.names_at(offset))
             for address, name in named.items() for offset in touched[address]
             if name not in generated.names_at(offset)}
    return touched, named, wrong


BUILDS = [(compiler, [level, "-g"]) for compiler in ("gcc", "clang")
          for level in ("-O1", "-O2", "-O3")]
MORE_BUILDS = [(compiler, flags.split()) for compiler in ("gcc", "clang") for flags in (
    "-O0 -g", "-Os -gdwarf-4", "-O2 -g -flto -fuse-ld=gold", "-O2 -gdwarf-4 -fno-pie -no-pie",
    "-O2 -g -fno-omit-frame-pointer -gsplit-dwarf")]


@pytest.mark.parametrize("seed, compiler, flags", [
    *((seed, *build) for seed, build in enumerate(BUILDS)),
    *(pytest.param(seed, *build, marks=heavy)
      for seed, build in enumerate(BUILDS + MORE_BUILDS, len(BUILDS)))], ids=str)
def test_generated_programs(accesses, compile_program, tmp_path, monkeypatch, seed, compiler,
                            flags):
    monkeypatch.chdir(tmp_path)  # where clang puts its .dwo file
    generated = Program(seed, functions=20)
    (tmp_path / "generated.c").write_text(generated.source())
    program = compile_program(tmp_path / "generated.c", PROGRAMS / "trace_accesses.c", "-w",
                              "-fno-strict-aliasing", *flags, compiler=compiler)
    touched, named, wrong = score(accesses, generated, program)
    assert len(touched) > 300
    assert len(wrong) <= 0.01 * len(named), wrong
    assert sum("." in name for name in named.values()) >= 0.6 * len(touched)


CLANG_FOR_ARM = "--target=aarch64-linux-gnu -fuse-ld=lld"


@heavy
@pytest.mark.parametrize("seed, compiler, flags", [
    (30, "aarch64-linux-gnu-gcc", "-O0"), (31, "aarch64-linux-gnu-gcc", "-O2"),
    (32, "aarch64-linux-gnu-gcc", "-O3"), (33, "clang", f"-O0 {CLANG_FOR_ARM}"),
    (34, "clang", f"-O2 {CLANG_FOR_ARM}")])
def test_generated_programs_on_arm(accesses, compile_program, installed, tmp_path, seed, compiler,
                                   flags):
    generated = Program(seed, functions=20)
    (tmp_path / "generated.c").write_text(generated.source())
    program = compile_program(tmp_path / "generated.c", PROGRAMS / "trace_accesses.c", "-w", "-g",
                              "-fno-strict-aliasing", *flags.split(), compiler=compiler)
    touched, named, wrong = score(accesses, generated, program, installed("qemu-aarch64").path,
                                  "-L", "/usr/aarch64-linux-gnu")
    assert len(touched) > 300
    assert len(wrong) <= 0.01 * len(named), wrong
    assert sum("." in name for name in named.values()) >= 0.6 * len(touched)


TARGETS = {
    "gcc": ("gcc", "-pie"), "gcc-library": ("gcc", "-shared", "-fPIC"),
    "gcc-fixed": ("gcc", "-fno-pie", "-no-pie", "-gdwarf-4"),
    "clang": ("clang", "-pie"), "clang-library": ("clang", "-shared", "-fPIC", "-gdwarf-4"),
    "aarch64": ("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"),
    "aarch64-gcc": ("aarch64-linux-gnu-gcc", "-pie"),
    "aarch64-gcc-library": ("aarch64-linux-gnu-gcc", "-shared", "-fPIC"),
}


@pytest.mark.parametrize("target", [
    pytest.param(target, marks=[heavy] * ("aarch64-gcc" in target)) for target in TARGETS])
def test_each_way_to_a_type(accesses, compile_program, installed, target):
    installed("ld.lld")
    compiler, *flags = TARGETS[target]
    source = PROGRAMS / "pointers.c"
    program = compile_program(source, "-O2", "-g", "-nostdlib", "-ffreestanding", "-Wl,-e,0",
                              "-fno-stack-protector", *flags, compiler=compiler)
    cases = re.findall(r"/\* (?:(gcc): )?(.*) \*/\nCASE .*?(\w+)\(", source.read_text())
    expected = {name: set(listed.split(", ")) for only, listed, name in cases
                if only in ("", compiler.split("-")[-1])}
    found = {name: {variable or field.replace("long", "long int").replace(" int int", " int")
                    or "none" for outcome, field, variable in accesses(program, name).values()
                    if outcome not in ("temporary", "constant") and variable in ("", "table")}
             for name in expected}
    assert len(expected) > 10 and found == expected


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ""),
    pytest.param("clang++", "-ffunction-sections -fuse-ld=lld -Wl,--icf=all", marks=heavy)])
def test_merged_functions_lend_no_types(accesses, compile_program, installed, compiler, flags):
    installed("ld.lld")
    program = compile_program(PROGRAMS / "merged.cpp", "-O2", "-g", *flags.split(),
                              compiler=compiler)
    for function, own in ("use_apples", "struct apple.weight"), ("use_pears", "struct pear.price"):
        named = {field for _, field, _ in accesses(program, function).values() if "." in field}
        assert named <= {own}
    assert "double" in {field for _, field, _ in accesses(program, "use_numbers").values()}
    assert not any("." in field for _, field, _ in accesses(program, "use_numbers").values())


def test_an_address_from_the_thread_pointer(accesses, compile_program, tmp_path):
    (tmp_path / "own.c").write_text("""
        _Thread_local struct bin { long low, count, high; } bins[8];
        long sum(long n) { long s = 0; while (n-- > 0) s += bins[n].count; return s; }
        long take(long i) { return __atomic_add_fetch(&bins[i].high, 1, 0); }""")
    program = compile_program(tmp_path / "own.c", "-O2", "-g", "-shared", "-fPIC",
                              "-ftls-model=initial-exec")
    for function, field in ("sum", "struct bin.count"), ("take", "struct bin.high"):
        assert {name for _, name, _ in accesses(program, function).values() if name} == {field}


def test_a_huge_function_is_refused(tool, compile_program, tmp_path):
    (tmp_path / "huge.c").write_text(
        'int main(void) { __asm__(".rept 200001; incq (%rdi); .endr"); }')
    program = compile_program(tmp_path / "huge.c", "-g")
    question = f"accesses {symbols_of(program)['main'][0]}"
    assert asker(tool("symbolize"))(program, [question]).answers == ["no code"]


@pytest.mark.parametrize("rounds", [15, pytest.param(100, marks=heavy)])
def test_damaged_code_and_dwarf_are_survived(tool, compile_program, tmp_path, rounds):
    (tmp_path / "generated.c").write_text(Program(0, functions=9).source())
    program = compile_program(tmp_path / "generated.c", PROGRAMS / "trace_accesses.c", "-w", "-O2",
                              "-gdwarf-4")
    questions = [f"accesses {address}" for name, (address, _) in symbols_of(program).items()
                 if re.fullmatch(r"f\d+", name)]
    sections = re.findall(r"\.(?:text|debug_info|debug_loc|debug_ranges) +\w+ +\w+ (\w+) (\w+)",
                          output_of("readelf", "-SW", program))
    positions = [int(start, 16) + i for start, size in sections for i in range(int(size, 16))]
    generator = random.Random(rounds)
    for _ in range(rounds):
        damaged = bytearray(program.read_bytes())
        for position in generator.sample(positions, 20):
            damaged[position] = generator.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        answers = asker(tool("symbolize"))(tmp_path / "damaged", questions).answers
        # A damaged name may have line breaks.
        assert sum(answer.startswith("no ") for answer in answers) == len(questions) > 0
