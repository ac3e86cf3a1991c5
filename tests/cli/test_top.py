"""`top` in a real terminal, on a program whose phases the test switches."""
import itertools
import os
import re
import signal
import subprocess

import pytest
from live import needs_timer
from terminal import eventually, opened

pytestmark = needs_timer
TOP = ["hwlens", "top", "--source", "timer", "--seconds", "1"]


@pytest.fixture
def terminal(installed, hwlens, sandbox, tmp_path):
    with opened(installed, hwlens, tmp_path) as made:
        yield made


@pytest.fixture
def program(compile_program, tmp_path):
    """It runs for as long as the file `running` is there."""
    (tmp_path / "running").touch()
    yield compile_program("tests/programs/phases.c", "-O2", "-g")
    (tmp_path / "running").unlink(missing_ok=True)


def first_row(name):
    return rf"^> +[\d.]+%.* {name}"


def saved(terminal, name="perf.data"):
    terminal.press("w", until=f"Saved to {name}$")
    return terminal.folder / name


def test_an_attached_program_is_followed_and_left_running(terminal, hwlens, perf, program):
    with subprocess.Popen([program], cwd=terminal.folder, stdout=subprocess.DEVNULL) as process:
        try:
            terminal.run(*TOP, "-p", process.pid, until=first_row("early"))
            (terminal.folder / "late").touch()
            eventually(lambda: re.search(first_row("late"), text := terminal.text(), re.M)
                       and "early" not in text)
            terminal.press("p", until="paused")
            (terminal.folder / "perf.data").write_text("precious")
            path = saved(terminal, "perf.data.1")
            assert terminal.rows() == terminal.reported()[:len(terminal.rows())] != []
            terminal.press("q")
            assert terminal.status_once_restored() == 0 and process.poll() is None
        finally:
            (terminal.folder / "running").unlink()
    assert process.returncode == 0 and (terminal.folder / "perf.data").read_text() == "precious"

    times = list(map(float, re.findall(r"[\d.]+", perf("script", "-i", path, "-F", "time").stdout)))
    assert 0 < max(times) - min(times) <= 1
    assert len(times) == hwlens.json("report", "-i", path)["events"][0]["samples"]
    for command in ("report", "annotate", "layout", "sharing", "info", "dump", "export"):
        assert "damaged" not in hwlens(command, "-i", path).stderr


def test_a_command_keeps_its_names_and_output_and_runs_on(terminal, hwlens, program):
    (terminal.folder / "heap").touch()
    terminal.run(*TOP, "--", "sh", "-c", f"{program}; /bin/echo after $?", until=first_row("items"))
    screen = terminal.press("Enter", until=first_row(r"struct item\.key"))
    assert "started" not in screen
    assert hwlens.rows("report", "-i", saved(terminal), "-s", "data")[0]["data"].startswith(
        "items (struct item[]), allocated in main")
    terminal.press("q", until=r"(?s)^started.*runs on as process")
    assert terminal.status_once_restored() == 0
    (terminal.folder / "running").unlink()
    assert "ERROR" not in terminal.wait(r"(?s)finished.*^after 0")


def test_the_end_of_a_command_stays_on_the_screen(terminal):
    terminal.run(*TOP, "--", "sh", "-c", "cat; seq 600000; exit 7", until="ended with status 7")
    terminal.press("q", until="^600000$")
    assert terminal.status_once_restored() == 7


def test_a_command_that_cannot_run(terminal):
    terminal.run(*TOP, "no-such-program", until="no such command")
    assert terminal.status_once_restored() == 127


@pytest.mark.heavy
def test_a_command_outlives_a_killed_top(terminal, program):
    terminal.run(*TOP, "--", program, until=first_row("early"))
    os.kill(terminal.pid, signal.SIGKILL)
    (terminal.folder / "running").unlink()
    terminal.wait("finished")


@pytest.mark.heavy
def test_old_mappings_are_forgotten_and_names_are_not(terminal, hwlens, program):
    """The program maps a file 40,000 times, long after it has made the block that it reads."""
    (terminal.folder / "heap").touch()
    terminal.run(*TOP, "--", program, until=first_row("items"))
    (terminal.folder / "churn").touch()
    eventually(lambda: not (terminal.folder / "churn").exists())
    numbers = itertools.count()

    def lean_copy():
        terminal.wait("once w has written")
        path = saved(terminal, f"perf.data.{next(numbers)}".removesuffix(".0"))
        content = path.read_bytes()
        return b"after_churn" in content and content.count(b"/running") < 15000 and path
    report = hwlens.json("report", "-i", eventually(lean_copy), "-s", "data")
    assert report["rows"][0]["data"].startswith("items (struct item[]), allocated in main")
    assert "damaged" not in str(report["warnings"])


@pytest.mark.parametrize("arguments, message", [
    ([], "name either a command"), (["-p", "1", "true"], "name either a command"),
    (["--seconds", "0", "true"], "from 1 to 600"), (["-o", "-", "true"], "name of a file")])
def test_wrong_usage(hwlens, arguments, message):
    assert message in hwlens("top", *arguments, status=2).stderr
