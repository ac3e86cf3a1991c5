"""Damaged and hostile recordings, failing resources, and the inputs that fuzzing once broke."""
import itertools
import os
import random
import resource
import signal
import subprocess
import time

import builds
import pytest
import samples
from conftest import ROOT, Program
from test_catalog import EVENTS, make_tree
from test_metrics import TEXT

COMMANDS = [["info"], ["dump"], ["report"], ["report", "-s", "data,srcline"], ["sharing"],
            ["layout"], ["annotate"], ["export"], ["report", "--format", "html"]]
REPRODUCERS = ROOT / "tests/stored/fuzz"


@pytest.fixture(scope="module")
def plain(request, hwlens, installed):
    """Without sanitizers, which need terabytes of address space and an allocator of their own."""
    if not request.config.getoption("--all"):
        pytest.skip("a second build needs --all")
    return Program(builds.release(installed) / "hwlens", **hwlens.environment)


def damaged(tmp_path, count):
    generator = random.Random(9)
    for options in ({}, dict(layout="pipe"), dict(compressed=1)):
        whole = samples.everything().write(tmp_path / "whole", **options).read_bytes()
        for _ in range(count):
            at = generator.randrange(len(whole))
            yield whole[:at]
            yield whole[:at] + generator.choice([b"\xff" * 8, b"\0" * 4,
                                                 generator.randbytes(2)]) + whole[at + 4:]


def survive(hwlens, tmp_path, count, **options):
    for data, command in zip(damaged(tmp_path, count), itertools.cycle(COMMANDS)):
        (tmp_path / "damaged").write_bytes(data)
        result = hwlens(*command, "-i", tmp_path / "damaged", status=None, timeout=20, **options)
        assert result.returncode == 0 or (result.returncode == 1 and "hwlens: " in result.stderr)


def test_damage_under_the_sanitizers(hwlens, tmp_path):
    survive(hwlens, tmp_path, 15)


def test_damage_in_two_gigabytes(plain, tmp_path):
    survive(plain, tmp_path, 300,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, ) * 2))


def test_paths_in_a_recording_are_not_waited_for_or_run(hwlens, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with open(tmp_path / "huge", "wb") as huge:
        huge.write(b"\x7fELF\2\1\1")
        huge.truncate(1 << 38)
    (tmp_path / "script").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "script").chmod(0o755)
    recording = samples.everything()
    for number, path in enumerate(
            ["/dev/zero", *(tmp_path / name for name in ("fifo", "huge", "script"))], 1):
        recording.mmap(number << 24, 0x1000, path)
        recording.sample(ip=number << 24, addr=number << 24)
    path = recording.write(tmp_path / "perf.data")
    for command in COMMANDS:
        hwlens(*command, "-i", path, timeout=20)
    assert not (tmp_path / "ran").exists()


def test_a_file_that_shrinks_while_it_is_read(hwlens, tmp_path):
    path = samples.everything(rounds=8000).write(tmp_path / "perf.data")
    with subprocess.Popen([hwlens.path, "export", "-j", "1", "-i", path], env=hwlens.environment,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
        export.stdout.read(1)
        os.truncate(path, 1000)
        assert b"shrank" in export.communicate()[1]
    assert export.returncode == 1


@pytest.mark.parametrize("command", COMMANDS[2:])
def test_a_full_disk_fails_and_a_closed_pipe_ends(hwlens, tmp_path, command):
    path = samples.everything().write(tmp_path / "perf.data")
    assert "No space left" in hwlens(*command, "-i", path, "-o", "/dev/full", status=1).stderr
    reader, writer = os.pipe()
    os.close(reader)
    hwlens(*command, "-i", path, stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)


def test_a_killed_import_leaves_the_old_catalog(hwlens, tmp_path):
    own = hwlens.with_environment(HWLENS_CATALOG=tmp_path / "vendor.catalog")
    own("catalog", "import", make_tree(tmp_path))
    many = [{"EventName": f"E{number}", "EventCode": "0x1"} for number in range(20000)]
    source = make_tree(tmp_path, EVENTS + many)
    for delay in (0.02, 0.1, 0.3):
        with subprocess.Popen([own.path, "catalog", "import", source], env=own.environment,
                              stdout=subprocess.DEVNULL) as importer:
            time.sleep(delay)
            importer.kill()
        assert own("encode", "--model", "spr", "demo.one").stderr == ""


@pytest.mark.parametrize("command", [
    "report -i made",
    "report -i timed -s data,field",
    "sharing -i made",
    "annotate -i timed",
    "export -i made",
    "dump -i made",
    "report -i made --format html",
    "export --format pprof -i made -o out",
    "diff made made",
    "metrics counts",
    "diff counts counts",
    "encode --model spr {cycles,inst_retired.any_p}:u",
    "stat -e task-clock -- true",
    "record -o out -- true",
    "doctor",
])
def test_each_allocation_may_fail(plain, compile_program, can_measure, tmp_path, command):
    samples.everything().write(tmp_path / "made")
    samples.timer().write(tmp_path / "timed")
    (tmp_path / "counts").write_text(TEXT)
    allocator = compile_program("tests/programs/failing_allocator.c", "-shared", "-fPIC")
    number = 1
    while "[failed]" in (result := plain(*command.split(), status=None, cwd=tmp_path,
                                         env=dict(LD_PRELOAD=allocator,
                                                  FAIL_ALLOCATION=number))).stderr:
        assert result.returncode in (0, 1, 2), f"allocation {number}: {result.stderr}"
        number += 1 + number // 150
    assert number > 5 and result.returncode == 0


def test_what_fuzzing_found_stays_fixed(tool):
    folders = sorted(REPRODUCERS.glob("*/"))
    assert folders
    for folder in folders:
        tool(f"fuzz-{folder.name}")(*folder.iterdir())
