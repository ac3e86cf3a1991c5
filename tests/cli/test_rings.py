"""The sample buffers under the limits on locked memory."""
import contextlib
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import Sandbox
from live import KNOWN_DATA, needs_timer

pytestmark = needs_timer

PAGE = resource.getpagesize()
CPUS = os.sysconf("SC_NPROCESSORS_ONLN")


@pytest.fixture
def own_user(hwlens, sandbox):
    """All of a user's processes share one allowance, so each test is a user that no other is."""
    settings = Path("/proc/sys/kernel")
    if os.geteuid() != 0 or int((settings / "perf_event_paranoid").read_text()) < 0 or \
            int((settings / "perf_event_mlock_kb").read_text()) != 516 or PAGE != 4096:
        pytest.skip("it needs root, and the kernel's usual allowance")
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(hwlens, folder, user=30000 + os.getpid() % 30000)


@pytest.fixture(scope="module")
def busy(compile_program):
    return compile_program(KNOWN_DATA, "-O1", "-DLOCAL_WORDS=8"), "locked-add", "200"


def locking(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (soft, hard))


@contextlib.contextmanager
def another_recording(box, pages):
    command = [box.hwlens.path, "record", "--no-heap", "-N", "-m", str(pages), "-o", "other", "--",
               "sh", "-c", "echo; cat"]
    with subprocess.Popen(command, env=box.hwlens.environment, cwd=box.folder, **box.user,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as other:
        assert other.stdout.readline()
        yield


def samples_in(hwlens, path):
    return sum(row["samples"] for row in hwlens.rows("info", "-i", path))


def test_rings_fit_without_any_locked_memory(hwlens, own_user, busy):
    path, result = own_user.record(*busy, preexec_fn=locking(0, 0))
    assert samples_in(hwlens, path) > 100 and "buffers" not in result.stderr


def test_rings_shrink_to_what_another_recording_leaves(hwlens, own_user, busy):
    # Of 129 pages for each CPU, it holds 65. A ring has one more than it can fill.
    with another_recording(own_user, 64):
        path, result = own_user.record(*busy, preexec_fn=locking(0, 0))
    assert "the buffers have 32 pages" in result.stderr and samples_in(hwlens, path) > 100


def test_a_used_up_allowance_is_made_up_for_or_explained(hwlens, own_user, busy):
    with another_recording(own_user, 128):
        path, _ = own_user.record(*busy, preexec_fn=locking(0, 65 * PAGE * CPUS))
        _, refused = own_user.record(*busy, preexec_fn=locking(0, 0), status=1)
    assert samples_in(hwlens, path) > 100
    assert "no locked memory is left" in refused.stderr and "other recordings" in refused.stderr
