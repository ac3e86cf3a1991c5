"""Heap objects keep their names wherever a program runs, or the recording says why they do not."""
import os
import shutil
import subprocess
import sys
import tempfile

import pytest
from conftest import BUILD, Program
from test_unharmed import WAYS_TO_START, as_nobody, heavy_but, needs_root


@pytest.fixture(scope="module")
def program(compile_program):
    """Where any user can run it."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield shutil.copy(compile_program("tests/programs/named_heap.c", "-O2", "-g"), folder)


@pytest.fixture(scope="module")
def record(hwlens, can_measure, tmp_path_factory):
    """Gives the top site and the warnings. hwlens lies where no other user can read it."""
    folder = tmp_path_factory.mktemp("private")
    folder.chmod(0o700)
    shutil.copy(BUILD / "libhwlens-heap.so", folder)
    own = Program(shutil.copy(hwlens.path, folder), **hwlens.environment)

    def run(*command):
        done = own("record", "-q", "-N", "--source", "page-faults", "-o", folder / "p", "--",
                   *command, cwd="/")
        assert done.stderr == ""
        result = own.json("report", "-i", folder / "p", "-s", "data", "-d", "named_heap")
        sites = [row["site_function"] for row in result["rows"] if row["samples"] > 2500]
        return "make_items" in sites, "\n".join(result["warnings"])
    return run


@pytest.fixture(scope="module")
def start(compile_program):
    return compile_program("tests/programs/unharmed/start.c", "-O2")


@pytest.mark.parametrize("way", heavy_but(["vfork"],
                                          [way for way in WAYS_TO_START if way != "syscall"]))
def test_however_it_is_started(record, start, program, way):
    assert record(start, way, program, "")[0]


@pytest.mark.heavy
@pytest.mark.parametrize("first_line", ["#! /usr/bin/env sh", ""])
def test_through_a_script(record, program, tmp_path, first_line):
    (tmp_path / "script").write_text(f"{first_line}\n{program}\n")
    (tmp_path / "script").chmod(0o755)
    assert record(tmp_path / "script")[0]


CLOSES_ALL = "import subprocess, sys; subprocess.run(sys.argv[1:], user=65534)"
SURROUNDINGS = {
    "pid": ["unshare", "-pf"],
    "pid with its own /proc": ["unshare", "-pf", "--mount-proc", "sh", "-c", '"$0"; true'],
    "pid for children": ["unshare", "-p", "sh", "-c", '"$0"; true'],
    "user": ["unshare", "-Ur"],
    "mount": ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none /proc && "$0"'],
    "all": ["unshare", "-Urpfmnui", "--mount-proc"],
    "setpriv": as_nobody(),
    "setpriv, then all": as_nobody("unshare", "-Urpfm", "--mount-proc"),
    "no capabilities": ["setpriv", "--bounding-set=-all"],
    "su": ["su", "-s", "/bin/sh", "nobody", "-c"],
    "closed descriptors": [sys.executable, "-c", CLOSES_ALL],
}


@needs_root
@pytest.mark.parametrize("name", heavy_but(["setpriv, then all"], SURROUNDINGS))
def test_in_other_surroundings(record, program, name):
    if subprocess.run([*SURROUNDINGS[name], "true"], capture_output=True, check=False,
                      cwd="/").returncode != 0:
        pytest.skip("this machine does not allow it")
    assert record(*SURROUNDINGS[name], program)[0]


@pytest.mark.heavy
@needs_root
def test_in_a_child_cloned_into_a_namespace(record, program):
    if subprocess.run(["unshare", "-pf", "true"], check=False).returncode != 0:
        pytest.skip("this machine does not allow it")
    assert record(program, "clone")[0]


@pytest.mark.heavy
def test_after_many_threads_with_many_modules(record, compile_program, installed, tmp_path):
    installed("gcc")("-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "0.so",
                     input="__thread long data; long get(void) { return ++data; }")
    modules = [shutil.copy(tmp_path / "0.so", tmp_path / f"{n}.so") for n in range(1, 41)]
    program = compile_program("tests/programs/named_heap.c", "-O2", "-g", "-Wl,--no-as-needed",
                              *modules)
    assert record(program, "threads")[0]


def test_with_the_standard_streams_closed(hwlens, can_measure, program, tmp_path):
    command = [hwlens.path, "record", "-N", "--source", "page-faults", "-o", tmp_path / "p"]
    Program("sh", **hwlens.environment)("-c", 'exec "$@" <&- 2>&-', "-", *command, program)
    top = hwlens.rows("report", "-i", tmp_path / "p", "-s", "data", "-d", "named_heap")[0]
    assert top["site_function"] == "make_items"


@pytest.mark.heavy
def test_idle_children_cost_the_recorder_little(hwlens, can_measure, program, tmp_path):
    command = ["record", "-q", "-N", "-o", tmp_path / "p", "--", program]
    alone, with_children = (int(hwlens(*command, how).stdout.split()[0])
                            for how in ("alone", "prefork"))
    # A copy of the tables of this heap of 80 MB takes over 1,000 KiB.
    assert (with_children - alone) / 100 < 400


@pytest.mark.heavy
def test_the_reason_for_each_program_that_is_left_out(record, compile_program, start, program):
    static = compile_program("tests/programs/named_heap.c", "-O2", "-static")
    static_start = compile_program("tests/programs/unharmed/start.c", "-O2", "-static")
    sanitized = compile_program("tests/programs/named_heap.c", "-O2", "-fsanitize=leak")
    for command, reason in [
        ([static], "static program"),
        (["env", static], "static program"),
        ([static_start, "vfork", program, ""], "started by a program that is not tracked"),
        ([start, "syscall", program, ""], "system call that bypasses libc"),
        (["env", "LSAN_OPTIONS=detect_leaks=0", sanitized], "uses a sanitizer"),
        (["prlimit", f"--as={40 << 20}", program], "ulimit -v"),
    ]:
        named, warnings = record(*command)
        line, = [line for line in warnings.splitlines() if "objects of named_heap" in line]
        assert reason in line and not named
