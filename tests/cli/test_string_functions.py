"""What memcpy touches has the type that its caller passed."""
import platform
import re
import struct

import pytest
import words
from binaries import build_id_of, output_of
from conftest import ROOT
from live import needs_timer
from recordings import PLAIN_FIELDS, Recording

pytestmark = [needs_timer,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 assembly")]
SOURCE = ROOT / "tests/programs/lent.c"
LIBRARY, CALLER, HEAP = 0x7f1000000000, 0x7f2000000000, 0x900000


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.heavy)])
def test_each_side_of_a_copy(hwlens, compile_program, tmp_path, compiler):
    library = compile_program("tests/programs/lent_copy.s", "-gdwarf-5", "-shared")
    caller = compile_program(SOURCE, "-O2", "-g", "-shared", "-fPIC", "-U_FORTIFY_SOURCE",
                             compiler=compiler)
    if "DW_TAG_subprogram" not in output_of("readelf", "--debug-dump=info", library):
        pytest.skip("this assembler describes no functions")
    labels = {name: int(address, 16) for address, name in re.findall(
        r"(\w+) t ((?:reads|writes)_\w+)", output_of("nm", library))}
    recording = Recording()
    recording.property("source", "timer")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    for start, path in (LIBRARY, library), (CALLER, caller):
        recording.mmap(start, 0x2000, str(path), build_id=bytes.fromhex(build_id_of(path)))
    recording.mmap(HEAP, 0x1000, "[heap]", access="rw-p")

    expected = {}
    for read, written, name in re.findall(r"/\* (.*), (.*) \*/\nvoid (\w+)", SOURCE.read_text()):
        listing = output_of("objdump", f"--disassemble={name}", "--no-show-raw-insn", caller)
        return_address = CALLER + int(re.search(r"\tcall.*\n *(\w+):", listing)[1], 16)
        for label, address in labels.items():
            is_read, thread = label.startswith("reads"), 1000 + len(expected)
            expected[thread] = read if is_read else written
            recording.sample(tid=thread, ip=LIBRARY + address, addr=HEAP,
                             data_src=words.word(words.LOAD if is_read else words.STORE),
                             raw=struct.pack("<4BiB3xQ", 3, 0, 0, 0, 0, 1, return_address))
    rows = hwlens.rows("report", "-i", recording.write(tmp_path / "data"), "-s", "tid,type,field",
                       "--top", "0")
    assert len(expected) == 16
    assert {int(row["tid"]): "none" if row["type"] == "[heap]"
            else row["field"].removesuffix(" in [heap]").replace("[heap]", row["type"])
            for row in rows} == expected
