"""Types from instructions, against the addresses that those instructions really touch."""
import platform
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


def score(accesses, generated, program):
    """The instructions that ran, those that were named, and those that were named wrongly."""
    found = accesses(program, r"f\d+.*|run|main")
    base = symbols_of(program)["__executable_start"][0]
    touched = defaultdict(set)
    for line in output_of(program).splitlines():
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
