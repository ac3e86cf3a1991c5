"""The aarch64 decoder, against objdump's text and against QEMU's registers."""
import json
import random
import re
import struct
import subprocess
from collections import Counter

import aarch64
import aarch64_text as text
import pytest

pytestmark = pytest.mark.heavy
LINE = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f]{8}) \t(\S+)\t?(.*?) *(?:<.*|\s*//.*)?$", re.M)


def disassemble(installed, *arguments):
    """One instruction for each word, since a library repeats most."""
    listing = installed("aarch64-linux-gnu-objdump")(*arguments).stdout
    return list({word: (address, word, name, operands.strip())
                 for address, word, name, operands in LINE.findall(listing)
                 if not name.startswith(".")}.values())


def numbers_in(mask):
    return {number for number in range(32) if mask >> number & 1}


def differences(line, name, operands):
    spelled, effects, access = line.split("\t")
    flow, target, read, written = map(int, effects.split())
    found = text.Access(*map(int, access.split())) if access else None
    if found and found.base == text.IP:
        found = found._replace(displacement=found.displacement % 2**64)
    expected = text.access(name, operands)
    named = set(text.registers(operands))
    checks = {
        "flow": (flow, target) == text.flow(name, operands),
        "access": found == expected,
        "written": numbers_in(written) == text.written(name, operands),
        "read": named - numbers_in(written) <= numbers_in(read)
        and (numbers_in(read) <= named or not operands),
        "text": spelled.startswith(".inst") or spelled.replace(" 0x", " ") ==
        f"{name} {operands}".strip().replace(" 0x", " ") or name in ("cinc", "cinv", "cneg"),
    }
    return [check for check, holds in checks.items() if not holds]


def compare(tool, instructions, checks=("flow", "access", "written", "read", "text")):
    """Returns the decoder's lines."""
    lines = tool("check-aarch64")("describe", input="".join(
        f"{address} {word}\n" for address, word, _, _ in instructions)).stdout.splitlines()
    wrong = {(name, check): f"{word} {name} {operands}: {line}"
             for (_, word, name, operands), line in zip(instructions, lines, strict=True)
             for check in differences(line, name, operands) if check in checks}
    assert not wrong, "\n".join(f"{check}: {case}" for (_, check), case in wrong.items())
    return lines


@pytest.mark.parametrize("name", ["libc.so.6", "libstdc++.so.6"])
def test_debians_libraries(tool, installed, name):
    instructions = disassemble(installed, "-d", aarch64.library(name))
    lines = compare(tool, instructions)
    assert len(lines) > 50_000
    assert sum(line.startswith(".inst") for line in lines) < 0.03 * len(lines)


def test_random_words(tool, installed, tmp_path):
    """Half of them are loads and stores, and a quarter are of SVE."""
    generator = random.Random(18)
    classes = [(0, 0), (0x0a000000, 0x08000000), (0x1e000000, 0x04000000),
               (0x3f000000, 0x08000000), (0x3f200c00, 0x38200000), (0xbe1f0000, 0x0c000000),
               (0x1e00fc00, 0x1e000000), (0x1e000000, 0x1a000000)]
    words = [generator.getrandbits(32) & ~mask | value for mask, value in classes * 30_000]
    (tmp_path / "words").write_bytes(struct.pack(f"<{len(words)}I", *words))
    instructions = [
        instruction for instruction in disassemble(installed, "-D", "-b", "binary", "-m", "aarch64",
                                                   tmp_path / "words")
        # Of SME and of 64-byte transfers with devices, it knows at most that they touch memory.
        if not re.match(r"(ld|st)64b|psel", instruction[2])
        and not re.search(r"\bz[at]|\bpn\d", instruction[3])]
    compare(tool, instructions, checks=("flow", "access", "written", "read"))
    kinds = Counter(name for _, _, name, _ in instructions)
    assert all(map(kinds.get, ("casp", "ldaxp", "ldaddal", "ld4r", "ld1sw", "st3d", "incb")))


BUILDS = [("aarch64-linux-gnu-gcc", "-O2"), ("aarch64-linux-gnu-gcc", "-O0"),
          ("aarch64-linux-gnu-gcc", "-O3 -march=armv8.4-a+sve -mbranch-protection=standard"),
          ("clang", "-O2 --target=aarch64-linux-gnu -fuse-ld=lld")]


@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_registers_and_addresses_as_a_program_runs(tool, installed, compile_program, compiler,
                                                   flags):
    program = compile_program("tests/programs/everyday.c", "-static", *flags.split(),
                              compiler=compiler)
    with subprocess.Popen([installed("qemu-aarch64").path, "-cpu", "max,sve256=on", "-singlestep",
                           "-d", "cpu,nochain", "-D", "/dev/stdout", program],
                          stdout=subprocess.PIPE) as emulator:
        result = tool("check-aarch64")("replay", program, stdin=emulator.stdout)
    counts = json.loads(result.stdout)
    print(counts)
    assert emulator.returncode == 0 and counts["mistakes"] == 0, result.stderr
    assert counts["computed"] > 0.2 * counts["steps"] > 10_000
    assert counts["found"] > 0.8 * counts["accesses"]
