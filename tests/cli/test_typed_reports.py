"""Reports on data that only its instructions give a type, in programs known by construction."""
import re
import subprocess

import pytest
import words
from binaries import build_id_of, output_of, symbols_of
from conftest import ROOT
from live import needs_timer
from recordings import KERNEL, MEMORY_FIELDS, PLAIN_FIELDS, Recording

SOURCE = "tests/programs/pooled_data.c"
ROUNDS = 60_000_000
pytestmark = needs_timer


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE, "-O2", "-g", "-no-pie")


def check_hits(hwlens, path, data):
    row = hwlens.rows("report", "-i", path, "-s", "data,type,field")[0]
    assert (row["type"], row["field"]) == ("struct item", "struct item.hits")
    assert row["evidence"] == "pointer variable" and row["percent"] > 60
    assert re.fullmatch(data, row["data"])


@pytest.mark.parametrize("kind, data", [
    ("bytes", r"struct item in bytes \(char\[\]\), allocated in main .*"),
    ("slots", r"struct item in slots \(struct slot\[\]\), allocated in main .*"),
    ("static", "struct item in arena"), ("shared", "struct item in .*")])
def test_a_pool_yields_to_what_it_holds(hwlens, sandbox, program, kind, data):
    path, _ = sandbox.record(program, kind, ROUNDS)
    check_hits(hwlens, path, data)
    row = hwlens.rows("report", "-i", path, "-s", "data")[0]
    assert row["size_note"] == ("whole pool" if row["peak_bytes"] else None)


def test_what_follows_a_header_is_not_a_second_header(hwlens, sandbox, program):
    rows = hwlens.rows("report", "-i", sandbox.record(program, "tails", ROUNDS)[0], "-s",
                       "data,type", "--top", "0")
    tails = [row for row in rows if "count_in_tails" in row["data"]]
    assert sum(row["percent"] for row in tails) > 60
    assert "struct slot" not in {row["type"] for row in tails}


def test_a_static_program(hwlens, sandbox, compile_program):
    path, _ = sandbox.record(compile_program(SOURCE, "-O2", "-g", "-static"), "bytes", ROUNDS)
    check_hits(hwlens, path, r"struct item in \[heap\]")


def test_an_attached_process(hwlens, sandbox, program, tmp_path):
    with subprocess.Popen([program, "bytes", str(100 * ROUNDS)]) as running:
        try:
            hwlens("record", "--source", "timer", "-o", tmp_path / "data", "-p", running.pid, "--",
                   "sleep", 1)
        finally:
            running.kill()
    check_hits(hwlens, tmp_path / "data", r"struct item in \[heap\]")


def test_a_recording_by_perfs_timer(hwlens, sandbox, perf, program, tmp_path):
    perf("record", "-e", "cpu-clock:u", "-N", "-o", tmp_path / "data", program, "bytes", ROUNDS)
    check_hits(hwlens, tmp_path / "data", r"struct item \[no address\]")


def test_a_local_array_has_its_name_and_the_rest_a_reason(hwlens, sandbox, program):
    rows = hwlens.rows("report", "-i", sandbox.record(program, "local", ROUNDS)[0])
    data, coverage = ([row for row in rows if row["section"] == name]
                      for name in ("data", "coverage"))
    assert (data[0]["name"], data[0]["evidence"]) == (
        "table, local variable of count_locally", "declaration")
    assert coverage[0]["name"] == "declaration" and coverage[0]["percent"] > 60
    assert sum(row["percent"] for row in coverage) == pytest.approx(100)


@pytest.mark.heavy
@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_slices_and_maps_of_go(hwlens, sandbox, installed, tmp_path, mode):
    installed("go")("build", f"-buildmode={mode}", "-o", tmp_path / "bank",
                    ROOT / "tests/programs/pooled_data.go",
                    env={"GOCACHE": tmp_path / "cache", "GOTOOLCHAIN": "local"})
    rows = hwlens.rows("report", "-i", sandbox.record(tmp_path / "bank")[0], "-s", "field")
    assert {row["field"] for row in rows if "Account." in row["field"]} == {
        "struct main.Account.id", "struct main.Account.visits", "struct main.Account.balance"}


def locked_add(program, function):
    """The address of the function's one atomic instruction, and of the next."""
    listing = output_of("objdump", f"--disassemble={function}", "--no-show-raw-insn", program)
    return [int(word, 16) for word in re.search(r"(\w+):\tlock.*\n *(\w+):", listing).groups()]


def first_row(hwlens, recording, tmp_path, *options):
    recording.write(tmp_path / "data")
    return hwlens.rows("report", "-i", tmp_path / "data", "-s", "field,evidence", *options)[0]


def recording_of(program, arch="x86_64", **event):
    recording = Recording(arch=arch)
    recording.event(**event)
    recording.mmap(0x400000, 0x2000, str(program), build_id=bytes.fromhex(build_id_of(program)))
    return recording


@pytest.mark.parametrize("precision, step, field", [
    (2, 0, "struct item.hits"), (1, 1, "struct item.hits"), (2, 1, "[no address]"),
    (0, 0, "[no address]"), (0, 1, "[no address]")])
def test_only_a_precise_ip_names_an_instruction(hwlens, program, tmp_path, precision, step, field):
    recording = recording_of(program, name="cycles", type=0, fields=PLAIN_FIELDS,
                             precise_ip=precision)
    recording.sample(ip=locked_add(program, "count")[step])
    row = first_row(hwlens, recording, tmp_path)
    assert row["field"] == field
    assert (row["evidence"] == "none: the instruction is not known") == (precision == 0)


@pytest.mark.parametrize("step, event", [
    (0, dict(name="cycles", type=0, precise_ip=2)), (1, dict(name="cpu-clock", type=1, config=0))])
def test_no_interrupt_names_an_instruction_on_arm(hwlens, program, tmp_path, step, event):
    fields = {}
    for arch in ("x86_64", "aarch64"):
        recording = recording_of(program, arch, fields=PLAIN_FIELDS, **event)
        recording.sample(ip=locked_add(program, "count")[step])
        fields[arch] = first_row(hwlens, recording, tmp_path)["field"]
    assert fields == {"x86_64": "struct item.hits", "aarch64": "[no address]"}


def test_an_address_in_the_heap_refutes_a_local_variable(hwlens, program, tmp_path):
    recording = recording_of(program, fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x900000, 0x1000, "[heap]", access="rw-p")
    recording.sample(ip=locked_add(program, "count_locally")[0], addr=0x900000,
                     data_src=words.L1_HIT)
    row = first_row(hwlens, recording, tmp_path)
    assert (row["field"], row["evidence"]) == ("[heap]", "none: conflicting types")


def test_an_allocators_thread_local_data_is_no_free_block(hwlens, compile_program, tmp_path):
    (tmp_path / "own.c").write_text("""
        _Thread_local struct cache { long size, hits; } cache;
        void free(void *block) { __atomic_add_fetch(&cache.hits, 1, 0); }
        int main(void) {}""")
    program = compile_program(tmp_path / "own.c", "-O2", "-g", "-no-pie", "-fno-pie",
                              compiler="clang")
    recording = recording_of(program, fields=MEMORY_FIELDS, precise_ip=2)
    recording.mmap(0x900000, 0x1000, access="rw-p")
    recording.sample(ip=locked_add(program, "free")[0], addr=0x900000, data_src=words.L1_HIT)
    assert first_row(hwlens, recording, tmp_path)["field"] == "struct cache.hits"


def test_a_kernel_with_dwarf(hwlens, program, tmp_path):
    """A program stands in for vmlinux, moved as KASLR would."""
    (tmp_path / "vmlinux").write_bytes(program.read_bytes())
    shift, anchor = 0xffffffff81000000, symbols_of(program)["main"][0]
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS, precise_ip=2)
    recording.build_id("[kernel.kallsyms]", bytes.fromhex(build_id_of(program)), mode=KERNEL)
    recording.mmap(shift + anchor, 0x1000, "[kernel.kallsyms]main", pid=2**32 - 1, mode=KERNEL,
                   offset=shift + anchor)
    recording.sample(ip=shift + locked_add(program, "count")[0], mode=KERNEL,
                     addr=0xffff888000001008, data_src=words.L1_HIT)
    assert first_row(hwlens, recording, tmp_path, "--symfs", tmp_path)["field"] == (
        "struct item.hits")
