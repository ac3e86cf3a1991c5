"""Names of code that is not in a file of ours, or not for long: it is taken while recording."""
import contextlib
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from binaries import build_id_of, heavy, output_of
from conftest import ROOT
from live import needs_timer
from recordings import PID, Recording

WALKER, JIT = "tests/programs/symbols/walker.c", "tests/programs/symbols/jit.c"
LIBRARY = ("-shared", "-fPIC", "-Wl,-Bsymbolic")
BRIEFLY, UNTIL_KILLED = 150, 60000
HUGE_PAGE = 2 << 20
pytestmark = needs_timer


@pytest.fixture
def own(hwlens, sandbox, tmp_path):
    """The command with a build-ID cache of its own. The sandbox skips where nothing records."""
    return hwlens.with_environment(HOME=tmp_path)


@pytest.fixture
def record(own, tmp_path):
    def run(*arguments):
        return own("record", "--source", "timer", "--no-heap", "-o", tmp_path / "perf.data",
                   *arguments)
    return run


@pytest.fixture
def hottest(own, tmp_path):
    """The value of a key in the first row."""
    return lambda key: own.rows("report", "-i", tmp_path / "perf.data", "-s", key)[0][key]


@pytest.fixture
def walker(compile_program, tmp_path):
    def build(*flags, name="walker"):
        return Path(shutil.copy(compile_program(WALKER, "-O2", "-g", *flags), tmp_path / name))
    return build


@contextlib.contextmanager
def running(*command, **options):
    """Gives the process once it has printed its first line."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, **options) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


@pytest.fixture
def contain(installed, tmp_path):
    """The command that runs a program from a folder that only its own namespace has."""
    unshare = installed("unshare")
    if unshare("-mpf", "true", status=None).returncode != 0:
        pytest.skip("namespaces cannot be made here")

    def command(program, arguments, place=tmp_path / "inside", namespaces=("-m",), start="exec"):
        place.mkdir(exist_ok=True)
        return [unshare.path, *namespaces, "sh", "-ec",
                f"exec 3<{program}; mount -t tmpfs none {place}; cat <&3 >{place}/server; "
                f"chmod +x {place}/server; {start} {place}/server {arguments}; sleep 0.3"]
    return command


with_and_without_id = pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])


@with_and_without_id
@pytest.mark.parametrize("spoil", ["cp /bin/true {0}", *heavy("strip {0}", "rm {0}")])
def test_a_kept_binary_survives(record, hottest, walker, flag, spoil):
    program = walker(flag)
    record("--", program, BRIEFLY)
    output_of("sh", "-c", spoil.format(program))
    assert hottest("field") == "struct item.price" and hottest("sym") == "walk"


@pytest.mark.heavy
@with_and_without_id
def test_a_program_that_is_replaced_during_the_recording(record, hottest, walker, flag):
    program = walker(flag)
    record("--", "sh", "-c", f"{program} {BRIEFLY}; sleep 0.2; cp /bin/true {program}")
    assert hottest("sym") == "walk"


@pytest.mark.parametrize("earlier", ["overwritten", *heavy("stripped", "linked")])
def test_a_poor_entry_of_the_cache_is_replaced(record, hottest, walker, tmp_path, earlier):
    program = walker()
    identifier = build_id_of(program)
    entry = tmp_path / ".debug/.build-id" / identifier[:2] / identifier[2:] / "elf"
    entry.parent.mkdir(parents=True)
    output_of(*{"overwritten": ["cp", "/bin/sh", entry], "linked": ["ln", program, entry],
                "stripped": ["strip", program, "-o", entry]}[earlier])
    record("--", program, BRIEFLY)
    program.write_bytes(b"")
    assert hottest("sym") == "walk"


def test_a_cache_that_cannot_be_written_is_reported(record, walker, tmp_path):
    (tmp_path / ".debug").touch()
    assert "no copy of walker is kept" in record("--", walker(), 1).stderr


def test_without_a_home_the_loss_of_a_deleted_program_is_reported(own, walker, tmp_path):
    program = walker()
    with running(program, UNTIL_KILLED) as process:
        program.unlink()
        assert "$HOME cannot be written" in own(
            "record", "-o", tmp_path / "perf.data", "-p", process.pid, "--duration", 0.05,
            env={"HOME": tmp_path / "absent"}).stderr


@pytest.mark.parametrize("flag", ["-Wl,--build-id", *heavy("-Wl,--build-id=none")])
def test_attaching_to_a_deleted_program(record, hottest, walker, flag):
    program = walker(flag)
    with running(program, UNTIL_KILLED) as process:
        program.unlink()
        record("-p", process.pid, "--duration", 0.3)
    assert hottest("field") == "struct item.price"


@pytest.mark.parametrize("mode", ["library", *heavy("memfd-library")])
def test_attaching_to_a_deleted_library(record, hottest, walker, mode):
    if mode == "library" and os.geteuid() != 0:
        pytest.skip("only root may open a mapping's file")
    library = walker(*LIBRARY, name="plugin.so")
    with running(walker(), UNTIL_KILLED, mode, library) as process:
        library.unlink()
        record("-p", process.pid, "--duration", 0.3)
    assert "plugin" in hottest("dso") and hottest("sym") == "walk"


def test_a_deleted_library_that_only_root_could_open_is_explained(sandbox, compile_program):
    program, library = (
        Path(shutil.copy(compile_program(WALKER, "-O2", "-g", *flags), sandbox.folder / name))
        for name, flags in [("loader", ()), ("plugin.so", LIBRARY)])
    with running(program, UNTIL_KILLED, "library", library, **sandbox.user) as process:
        library.unlink()
        result = sandbox.hwlens("record", "-o", sandbox.folder / "deleted.data", "-p", process.pid,
                                "--duration", 0.1, env={"HOME": sandbox.folder}, **sandbox.user)
    assert "(deleted) is kept for its names: it was deleted, and only root" in result.stderr


@pytest.mark.heavy
@with_and_without_id
def test_a_program_in_a_container_that_is_gone(record, hottest, walker, contain, flag):
    program = walker(flag)
    with running(*contain(program, UNTIL_KILLED)) as process:
        program.unlink()
        record("-p", process.pid, "--duration", 0.3)
    assert hottest("field") == "struct item.price"


@pytest.mark.heavy
def test_a_container_hides_a_system_folder(record, hottest, walker, contain):
    record("--", *contain(walker(), BRIEFLY, place=Path("/usr/share"), namespaces=["-mpf"],
                          start=""))
    assert (hottest("dso"), hottest("sym")) == ("server", "walk")


@pytest.mark.parametrize("arguments", [
    "shared", *heavy("anonymous", "private", "shm", "shared rewrite")])
def test_a_jit_map_is_stored_in_the_recording(record, hottest, compile_program, arguments):
    path = record("--", compile_program(JIT), 2 * BRIEFLY, *arguments.split()).stdout.strip()
    assert not Path(path).exists() and hottest("sym") == "Shop::walk"


def test_a_jit_map_in_a_container_has_its_own_folder_and_pid(record, hottest, compile_program,
                                                             contain):
    result = record("--", *contain(compile_program(JIT), f"{2 * BRIEFLY} anonymous",
                                   place=Path("/tmp"), namespaces=["-mpf"]))
    assert result.stdout == "/tmp/perf-1.map\n" and hottest("sym") == "Shop::walk"


def test_the_map_of_an_earlier_process_is_not_believed(own, record, compile_program, tmp_path):
    path = Path(record("--", compile_program(JIT), BRIEFLY, "anonymous", "stale").stdout.strip())
    result = own("report", "-i", tmp_path / "perf.data", "-s", "sym")
    path.unlink()
    assert f"{path} was left by an earlier process" in result.stderr


def test_a_stored_recording_with_a_jit_map_and_a_kept_file(hwlens, walker, tmp_path):
    report = ["report", "-i", ROOT / "tests/stored/recording-attachments-1.data", "-s", "sym"]
    assert "no symbols for server" in hwlens(*report).stderr
    key = bytes(range(1, 21)).hex()
    (tmp_path / ".build-id" / key[:2] / key[2:]).mkdir(parents=True)
    walker(name=f".build-id/{key[:2]}/{key[2:]}/elf")
    result = hwlens.json(*report, env={"PERF_BUILDID_DIR": tmp_path})
    assert result["rows"][0]["sym"] == "Shop::walk" and "server" not in str(result["warnings"])


@pytest.mark.parametrize("mode", ["mprotect", *heavy("anonymous", "memfd")])
@pytest.mark.parametrize("attach", [False, *heavy(True)], ids=["started", "attached"])
def test_text_that_was_moved_to_anonymous_memory(record, hottest, walker, mode, attach):
    if attach:
        with running(walker(), UNTIL_KILLED, mode) as process:
            record("-p", process.pid, "--duration", 0.3)
    else:
        record("--", walker(), BRIEFLY, mode)
    assert (hottest("dso"), hottest("sym")) == ("walker", "walk")
    assert hottest("field") == "struct item.price"


def binaries_of(hwlens, recording, tmp_path):
    return {row["dso"]: row["samples"] for row in hwlens.rows(
        "report", "-i", recording.write(tmp_path / "perf.data"), "-s", "dso")}


@pytest.mark.parametrize("offset, length, owner", [
    (0, 2 * HUGE_PAGE, "library"), (-HUGE_PAGE, 2 * HUGE_PAGE, f"[JIT] tid {PID}"),
    (0, 4096, f"[JIT] tid {PID}"), (0, 8 * HUGE_PAGE, f"[JIT] tid {PID}")])
def test_only_huge_pages_pass_for_a_librarys_text(hwlens, tmp_path, offset, length, owner):
    """Anything else is a JIT compiler in the place of a library that was unloaded."""
    start, recording = 0x7f0000000000, Recording()
    recording.event()
    recording.mmap(0x400000, 0x1000, "/absent/program")
    recording.mmap(start - 0x1000, 3 * HUGE_PAGE, "/absent/library", offset=0x1000)
    recording.mmap(start + offset, length)
    recording.fork(pid=PID + 1, parent_pid=PID)
    recording.sample(ip=start, pid=PID + 1)
    assert binaries_of(hwlens, recording, tmp_path) == {owner: 1}


def test_a_new_program_has_none_of_the_old_mappings(hwlens, tmp_path):
    recording = Recording()
    recording.event()
    recording.mmap(0x1000, 0x4000, "/absent/shell")
    recording.fork(pid=PID + 1, parent_pid=PID)
    recording.sample(ip=0x3100, pid=PID + 1, count=4)
    recording.comm("program", pid=PID + 1, exec=True)
    recording.mmap(0x1000, 0x1000, "/absent/program", pid=PID + 1)
    recording.sample(ip=0x1100, pid=PID + 1, count=2)
    recording.sample(ip=0x3100, pid=PID + 1)
    assert binaries_of(hwlens, recording, tmp_path) == {"shell": 4, "program": 2, "[unknown]": 1}


def test_simpleperf_names_its_events_in_a_feature_of_its_own(hwlens, tmp_path):
    identifier_and_ip, sample_record, meta_info = 0x10001, 9, 129
    events = b"".join(struct.pack("<IIQQQ", 4, 64, config, 1, identifier_and_ip).ljust(64, b"\0")
                      + struct.pack("<QQ", 104 + 8 * index, 8)
                      for index, config in enumerate([17, 8]))
    samples = b"".join(struct.pack("<IHHQQ", sample_record, 2, 24, event, 0x1000)
                       for event in [1, 1, 2])
    names = b"version\0001\0event_type_info\0retired, raw,4,8\nbroken\nraw-cycles,4,17\0"
    data = 120 + len(events)
    (tmp_path / "perf.data").write_bytes(
        b"PERFILE2" + struct.pack("<8Q", 104, 80, 120, len(events), data, len(samples), 0, 0)
        + (3 << meta_info - 1).to_bytes(32, "little") + struct.pack("<QQ", 1, 2) + events + samples
        + struct.pack("<4Q", 0, 0, data + len(samples) + 32, len(names)) + names)
    rows = hwlens.rows("report", "-i", tmp_path / "perf.data", "-s", "dso")
    assert {row["event"]: row["samples"] for row in rows} == {"raw-cycles": 2, "retired, raw": 1}
