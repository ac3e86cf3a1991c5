"""Variables, fields and allocation sites from DWARF, against what programs say of themselves."""
import random
import re
from pathlib import Path

import pytest
from binaries import asker, output_of, symbols_of

PROGRAMS = Path(__file__).resolve().parent.parent / "programs/symbols"
CPP = {"gcc": "g++", "clang": "clang++", "aarch64-linux-gnu-gcc": "aarch64-linux-gnu-g++"}
heavy = pytest.mark.heavy


@pytest.fixture(scope="module")
def ask(tool):
    return asker(tool("symbolize"))


@pytest.fixture(scope="module")
def build(compile_program):
    """At a fixed address, so that what a program prints needs no translation."""
    def build(name, compiler, *flags):
        return compile_program(PROGRAMS / name, "-no-pie", "-w", *flags,
                               compiler=CPP[compiler] if name.endswith(".cpp") else compiler)
    return build


def check_probes(ask, program, *runner):
    probes = [line.split("\t") for line in output_of(*runner, program).splitlines()]
    answers = ask(program, [f"variable {address}" for _, address in probes]).answers
    assert len(probes) > 10
    assert [answer.split("\t")[0] for answer in answers] == [text for text, _ in probes]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, flags", [
    ("layouts.c", ["-gdwarf-4"]), ("layouts.c", ["-gdwarf-5", "-O2"]),
    ("layouts.c", ["-g", "-gsplit-dwarf"]), ("layouts.cpp", ["-gdwarf-5"]),
    pytest.param("layouts.cpp", ["-gdwarf-4", "-O2"], marks=heavy),
    pytest.param("layouts.cpp", ["-gdwarf-4", "-fdebug-types-section"], marks=heavy),
    pytest.param("layouts.cpp", ["-g", "-O2", "-flto", "-fuse-ld=gold"], marks=heavy)])
def test_member_paths(ask, build, compiler, name, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where clang puts its .dwo file
    check_probes(ask, build(name, compiler, *flags))


def test_names_of_types(ask, build):
    program = build("layouts.c", "gcc", "-gdwarf-4")
    symbols = symbols_of(program)
    expected = {"orders": "struct order[3]", "grid": "short int[2][3]", "total": "tally"}
    answers = ask(program, [f"variable {symbols[name][0]}" for name in expected]).answers
    assert [answer.split("\t")[1] for answer in answers] == list(expected.values())


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_thread_local_variables(ask, build, compiler):
    program = build("layouts.c", compiler, "-gdwarf-4")
    offset = symbols_of(program)["level_in_thread"][0]
    assert ask(program, ["thread-local 0", f"thread-local {offset + 6}"]).answers == [
        "first_in_thread\t" + ("long int" if compiler == "gcc" else "long"),
        "level_in_thread.sizes[1]\tstruct level"]


@heavy
@pytest.mark.parametrize("compiler", [["aarch64-linux-gnu-g++"],
                                      ["clang++", "--target=aarch64-linux-gnu"]])
def test_scoped_thread_local_variables_on_arm(ask, compile_program, installed, tmp_path, compiler):
    installed("aarch64-linux-gnu-g++")
    source = tmp_path / "scoped.cpp"
    source.write_text("""
        struct [[gnu::abi_tag("v2")]] Tagged { int id; };
        thread_local char hits;
        static thread_local bool own;
        namespace shop { thread_local int hits; static thread_local float own;
                         thread_local Tagged tagged; namespace till { thread_local double hits; } }
        namespace { thread_local wchar_t hidden; }
        int main() { return ++hits + (own = !own) + ++shop::own + ++hidden; }""")
    program = compile_program(source, "-g", *compiler[1:], compiler=compiler[0])
    expected = {"hits": "char", "_ZL3own": "bool", "_ZN4shop4hitsE": "int",
                "_ZN4shopL3ownE": "float", "_ZN4shop6taggedB2v2E": "struct Tagged",
                "_ZN4shop4till4hitsE": "double", "_ZN12_GLOBAL__N_16hiddenE": "wchar_t"}
    symbols = symbols_of(program)
    answers = ask(program, [f"thread-local {symbols[name][0]}" for name in expected]).answers
    assert [answer.split("\t")[1] for answer in answers] == list(expected.values())


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_bit_fields_in_the_other_byte_order(ask, compile_program, installed, tmp_path, version):
    installed("ld.lld")
    source = tmp_path / "flags.c"
    source.write_text("struct { unsigned first : 8, middle : 16, last : 8; } flags = {1};")
    binary = compile_program(source, "--target=powerpc-linux-gnu", "-fuse-ld=lld", "-shared",
                             "-nostdlib", version, compiler="clang")
    start = symbols_of(binary)["flags"][0]
    answers = ask(binary, [f"variable {start + offset}" for offset in range(4)]).answers
    assert [answer.split()[0] for answer in answers] == [
        "flags.first", "flags.middle", "flags.middle", "flags.last"]


def test_a_type_that_another_unit_defines(ask, compile_program, tmp_path):
    (tmp_path / "shape.h").write_text("namespace art { struct shape { virtual void draw(); "
                                      "long width, height; }; }\n")
    (tmp_path / "use.cpp").write_text('#include "shape.h"\nart::shape one;\nint main() {}\n')
    (tmp_path / "shape.cpp").write_text('#include "shape.h"\nstruct shape { char other[24]; } x;\n'
                                        "void art::shape::draw() {}\n")
    program = compile_program(tmp_path / "use.cpp", tmp_path / "shape.cpp", "-g")
    assert ask(program, [f"variable {symbols_of(program)['one'][0] + 16}"]).answers == [
        "one.height\tstruct art::shape"]


def allocations_of(program, *runner):
    """Each has the type, function and line that the source expects, then the size and stack."""
    rows = [line.split("\t") for line in output_of(*runner, program).splitlines()]
    assert len(rows) > 5
    return rows


def build_sites(build, compile_program, name, compiler, *flags):
    reporter = compile_program(PROGRAMS / "report_allocation.c", "-c", "-funwind-tables",
                               compiler="gcc" if compiler == "clang" else compiler)
    return build(name, compiler, reporter, *flags)


def check_sites(ask, program, name, *runner):
    rows = allocations_of(program, *runner)
    assert ask(program, [f"site {row[3]}" for row in rows]).answers == [
        f"{function} {name}:{line}\t{type_name}" for type_name, function, line, _ in rows]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, flags", [
    ("sites.c", ["-g", "-O0"]), ("sites.c", ["-gdwarf-4", "-O2"]),
    ("sites.c", ["-gdwarf-5", "-O2", "-fno-pie"]), ("sites.cpp", ["-g", "-O2"]),
    pytest.param("sites.cpp", ["-g", "-O0"], marks=heavy)])
def test_allocation_sites(ask, build, compile_program, compiler, name, flags):
    check_sites(ask, build_sites(build, compile_program, name, compiler, *flags), name)


@heavy
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_allocation_sites_on_arm(ask, build, compile_program, installed, level):
    program = build_sites(build, compile_program, "sites.c", "aarch64-linux-gnu-gcc", "-g", level,
                          "-static")
    check_sites(ask, program, "sites.c", installed("qemu-aarch64").path)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_location_lists_are_loaded_with_their_unit(ask, build, compile_program, compiler):
    program = build_sites(build, compile_program, "sites.c", compiler, "-gdwarf-5", "-O2",
                          compile_program(PROGRAMS / "padding.s", "-c"),
                          "-Wl,--compress-debug-sections=zlib")
    check_sites(ask, program, "sites.c")


def holder_in_words(answer, name, expected, function, line):
    """The answer, in the form of the program's expectations."""
    fields = answer.split("\t")
    kind = expected.split()[0] if expected.startswith(("outer ", "just ")) else None
    holder, container, inner, caller = fields[4:] if kind else fields[:4]
    if kind == "just":
        return f"just {inner.split()[0]}" if caller == "? ?:0" else answer
    is_wrapped = caller != "? ?:0"
    assert (caller if is_wrapped else inner).endswith(f"{function} {name}:{line}"), answer
    return " ".join(filter(None, [kind, holder, is_wrapped and f"in {inner.rsplit(' ', 1)[0]}",
                                  container != "?" and f"as {container}"]))


def check_holders(ask, program, name, *runner):
    rows = allocations_of(program, *runner)
    answers = ask(program, [f"holder {row[3]}" for row in rows]).answers
    assert [holder_in_words(answer, name, *row[:3])
            for answer, row in zip(answers, rows)] == [row[0] for row in rows]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, flags", [
    ("holders.c", ["-g", "-O0"]), ("holders.c", ["-g", "-O2"]), ("holders.cpp", ["-g", "-O2"]),
    pytest.param("holders.c", ["-gdwarf-4", "-O3", "-fno-pie"], marks=heavy),
    pytest.param("holders.cpp", ["-g", "-O0"], marks=heavy)])
def test_holders_and_wrappers(ask, build, compile_program, compiler, name, flags):
    check_holders(ask, build_sites(build, compile_program, name, compiler, *flags), name)


@heavy
@pytest.mark.parametrize("name, level", [("holders.c", "-O0"), ("holders.c", "-O2"),
                                         ("holders.cpp", "-O2")])
def test_holders_on_arm(ask, build, compile_program, installed, name, level):
    program = build_sites(build, compile_program, name, "aarch64-linux-gnu-gcc", "-g", level)
    check_holders(ask, program, name, installed("qemu-aarch64").path,
                  "-L", "/usr/aarch64-linux-gnu")


def test_sites_without_dwarf_are_functions(ask, build, compile_program):
    program = build_sites(build, compile_program, "sites.c", "gcc", "-O2")
    rows = allocations_of(program)
    assert ask(program, [f"site {row[3]}" for row in rows]).answers == [
        f"{function} ?:0\t?" for _, function, _, _ in rows]


@pytest.mark.parametrize("body, size", [
    ("block = get();", 16),
    ("long *count = get(); *count = 3; orders = (void *)(count + 1);", 8 + 3 * 16)])
def test_a_type_noted_at_the_call(ask, compile_program, tmp_path, body, size):
    """Only a new clang writes DW_AT_LLVM_alloc_type, so here it takes the place of the callee."""
    source = tmp_path / "noted.c"
    source.write_text("struct order { long id, price; } *orders; void *block; void *get(void);\n"
                      f"void make(void) {{ {body} }}\n")
    text = output_of("gcc", "-O2", "-gdwarf-5", "-dA", "-fPIC", "-S", "-o", "-", source)
    order = re.search(r"DIE \((\w+)\) DW_TAG_structure_type", text)[1]
    text = re.sub(r"0x7f(\s+\S+ \(DW_AT_call_origin\))", r"0x3e0e\1", text)
    text = re.sub(r"0x\w+(\s+\S+ DW_AT_call_origin)", order + r"\1", text)
    (tmp_path / "noted.s").write_text(text)
    binary = compile_program(tmp_path / "noted.s", "-shared", "-nostdlib")
    address = re.search(r"DW_AT_call_return_pc *: (\w+)", output_of("readelf", "-wi", binary))[1]
    assert ask(binary, [f"site {size} {address}"]).answers == ["make noted.c:2\tstruct order"]


@pytest.mark.parametrize("rounds", [20, pytest.param(400, marks=heavy)])
def test_damaged_dwarf_is_survived(ask, build, compile_program, tmp_path, rounds):
    program = build_sites(build, compile_program, "sites.c", "gcc", "-gdwarf-4", "-O2")
    questions = [f"site {row[3]}" for row in allocations_of(program)]
    questions += [f"variable {symbols_of(program)[name][0] + 8}"
                  for name in ("global_book", "by_thread")]
    sections = re.findall(r"\.debug_(?:info|abbrev|loc) +\w+ +\w+ (\w+) (\w+)",
                          output_of("readelf", "-SW", program))
    positions = [int(start, 16) + i for start, size in sections for i in range(int(size, 16))]
    generator = random.Random(rounds)
    for _ in range(rounds):
        damaged = bytearray(program.read_bytes())
        for position in generator.sample(positions, 6):
            damaged[position] = generator.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        assert len(ask(tmp_path / "damaged", questions).answers) == len(questions)
