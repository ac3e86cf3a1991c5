"""Sizes, alignments and the places of members, against what the compiler makes of the source."""
import random

import pytest
from binaries import asker, output_of, symbols_of

SCALARS = ["char", "short", "int", "long", "float", "double", "long double", "void *",
           "_Complex float", "__int128"]
# Sets every bit of one member, and prints where they landed.
PROBE = r"""
#include <stdio.h>
#include <string.h>
static void bits(const char *name, const void *object, size_t size) {
    int first = -1, count = 0;
    for (size_t i = 0; i < 8 * size; i++)
        if (((const unsigned char *)object)[i / 8] >> i % 8 & 1 && count++ == 0)
            first = i;
    printf("\t%s %d %d", name, first, count);
}
#define WHOLE(v, m) memset(&v, 0, sizeof v), memset(&v.m, 255, sizeof v.m), bits(#m, &v, sizeof v);
#define BITS(v, m) memset(&v, 0, sizeof v), v.m = -1, bits(#m, &v, sizeof v);
"""


@pytest.fixture(scope="module")
def layouts(tool):
    def ask(program, *names):
        symbols = symbols_of(program)
        questions = [f"layout {symbols[name][0]}" for name in names]
        answers = asker(tool("symbolize"))(program, questions)
        return [answer.split("\t") for answer in answers.answers]
    return ask


def random_records(generator, count):
    declarations, probes, types = [], [], list(SCALARS)
    for number in range(count):
        members, checks = [], []
        for index in range(generator.randint(1, 7)):
            if generator.random() < 0.25:
                members.append(f"unsigned m{index} : {generator.randint(1, 31)};")
                checks.append(f"BITS(v{number}, m{index})")
                continue
            aligned = "_Alignas(64) " if generator.random() < 0.05 else ""
            dimensions = generator.choice(["", "", "", "[3]", "[2][2]"])
            members.append(f"{aligned}{generator.choice(types)} m{index}{dimensions};")
            checks.append(f"WHOLE(v{number}, m{index})")
        name = f"{generator.choice(['struct', 'struct', 'union'])} t{number}"
        declarations.append(f"{name} {{ {' '.join(members)} }} v{number};")
        probes.append(f'printf("%zu %zu", sizeof v{number}, _Alignof({name})); '
                      f'{" ".join(checks)} puts("");')
        if number < 8:
            types.append(name)
    return PROBE + "\n".join([*declarations, "int main(void) {", *probes, "}"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", [4, 5])
def test_random_records(layouts, compile_program, tmp_path, compiler, version):
    (tmp_path / "records.c").write_text(random_records(random.Random(version), 60))
    program = compile_program(tmp_path / "records.c", f"-gdwarf-{version}", "-w", compiler=compiler)
    found = layouts(program, *(f"v{number}" for number in range(60)))
    assert ["\t".join(row[1:]) for row in found] == output_of(program).splitlines()


def test_a_packed_record(layouts, compile_program, tmp_path):
    (tmp_path / "packed.c").write_text(
        "struct __attribute__((packed)) { char tag; int length; char text[]; } v; int main() {}")
    assert layouts(compile_program(tmp_path / "packed.c", "-g"), "v")[0][1:] == [
        "5 1", "tag 0 8", "length 8 32", "text 40 0"]


def test_bases_and_members_that_no_unit_describes(layouts, compile_program, tmp_path):
    """gcc describes a class only where its first virtual function is, which has no DWARF here."""
    (tmp_path / "hidden.h").write_text("struct hidden { virtual void key(); long inside; };\n")
    (tmp_path / "hidden.cpp").write_text('#include "hidden.h"\nvoid hidden::key() {}\n')
    (tmp_path / "use.cpp").write_text(
        '#include "hidden.h"\nstruct plain { long first; };\nstruct shared { long common; };\n'
        "struct derived : plain { hidden unread; long last; } one;\n"
        "struct joined : virtual shared { long own; } other;\nint main() {}\n")
    hidden = compile_program(tmp_path / "hidden.cpp", "-c", "-g0", compiler="g++")
    program = compile_program(tmp_path / "use.cpp", hidden, "-g", compiler="g++")
    one, other = layouts(program, "one", "other")
    assert one[1:] == ["32 8", "base struct plain 0 64", "unread 64 128", "last 192 64"]
    assert other[1:] == ["24 8", "virtual struct shared 0 64", "vtable _vptr 0 64", "own 64 64"]


def test_units_share_a_type_and_keep_their_namesakes(layouts, compile_program, tmp_path):
    (tmp_path / "a.c").write_text(
        "struct both { long x; } a1; struct own { int y; } a2; int main() {}")
    (tmp_path / "b.c").write_text("struct both { long x; } b1; struct own { int z; } b2;")
    program = compile_program(tmp_path / "a.c", tmp_path / "b.c", "-g")
    a1, b1, a2, b2 = layouts(program, "a1", "b1", "a2", "b2")
    assert a1[0] == b1[0] and a2[0] != b2[0]
