"""`browse` in a real terminal. Its rows are checked against the construction of the recording, and
against the command that it shows."""
import os
import re
import signal

import hostile
import pytest
import samples
import words
from conftest import ROOT
from live import needs_timer
from recordings import Recording
from terminal import eventually, opened

OPEN = r"^ Enter open"


@pytest.fixture
def terminal(installed, hwlens, tmp_path):
    with opened(installed, hwlens, tmp_path) as made:
        yield made


@pytest.fixture
def browsing(terminal):
    samples.everything().write(terminal.folder / "perf.data")
    terminal.run("hwlens", "browse", until=OPEN)
    return terminal


@pytest.mark.parametrize("command", [["browse"], ["top", "true"]])
def test_without_a_terminal_it_points_to_report(hwlens, command):
    result = hwlens(*command, status=1)
    assert "not a terminal" in result.stderr and "hwlens report" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal"])
def test_a_terminal_without_a_cursor(terminal, name):
    assert f"TERM={name}" in terminal.run("hwlens", "browse", before=f"TERM={name}", until="plain")
    assert terminal.status_once_restored() == 1


@needs_timer
def test_from_the_data_to_the_callers(terminal, sandbox, compile_program):
    source = ROOT / "tests/programs/annotated.c"
    line = 1 + source.read_text().split("// PRICE")[0].count("\n")
    path, _ = sandbox.record(compile_program(source, "-O2", "-g"),
                             options=("--source", "timer", "-g"))
    screen = terminal.run("hwlens", "browse", "-i", path, until=OPEN)
    assert re.search(r"^(The program is|The samples do not)", screen, re.M)
    assert re.search(r"^>.*book \(struct order\[\]\)", screen, re.M)
    for title, row in [("Fields", r"struct order\.price"),
                       ("Lines", rf"annotated\.c:{line} .*return order->price"),
                       ("Instructions", r"total.*\+0x\w+ +\w+ 0x38\("), ("Callers", "main")]:
        screen = terminal.press("Enter", until=f"^{title} of book")
        assert re.search(f"^>.*{row}", screen, re.M), screen
        assert terminal.rows() == terminal.reported()[:len(terminal.rows())] != []
    terminal.press("Left", "Left", until="^Lines of")
    terminal.press("a", until=r"(?s)^Annotation.*order->price.*^hwlens annotate")
    terminal.press("Left", "Left", "Left", "l", until=r"(?s)^Layout.*struct order: 64 bytes")
    terminal.press("Escape", until="^Data$")
    terminal.press("f", "Enter", until=r"(?s)^Data of total.*^>.*book \(struct order")
    terminal.press("q")
    assert terminal.status_once_restored() == 0


def test_rows_that_share_a_name_stay_apart(terminal, installed, tmp_path):
    for pages in (1, 2):
        installed("gcc")("-c", f"-DPAGES={pages}", ROOT / "tests/programs/namesakes.c", "-o",
                         tmp_path / f"{pages}.o")
    installed("gcc")("-pie", "1.o", "2.o", "-o", "program", cwd=tmp_path)
    first, second = re.findall(r"(\w+) t touch", installed("nm")(tmp_path / "program").stdout)
    recording = Recording()
    recording.event()
    recording.mmap(0x400000, 0x10000, str(tmp_path / "program"))
    wanted = [(0x400000 + int(first, 16), 50), (0x400000 + int(second, 16), 30),
              (0x500000, 15), (0x600000, 5)]
    for number, (ip, count) in enumerate(wanted):
        if number > 1:
            recording.mmap(ip, 0x1000, f"/absent/lib{number}.so")
        recording.mmap(0x10000 * (number + 1), 0x1000, f"/data/{number}", access="rw-p")
        recording.sample(ip=ip, addr=0x10000 * (number + 1), data_src=words.FAR_DRAM, weight=100,
                         count=count)
    recording.write(tmp_path / "perf.data")
    terminal.run("hwlens", "browse", until=OPEN)
    screen = terminal.press("f", until="^Functions")
    assert re.findall(r"100  (touch|\[no symbol\])", screen) == 2 * ["touch"] + 2 * ["[no symbol]"]
    for number, (_, count) in enumerate(wanted):
        screen = terminal.press("Enter", until=rf"^>.*\[{number}\]")
        assert ("Data of touch" if number < 2 else f"of [no symbol] in lib{number}.so") in screen
        assert terminal.rows() == terminal.reported() == [("100.00", count)]
        terminal.press("Left", "Down", until="^Functions")


def test_data_that_only_its_identity_tells_apart(terminal, installed, tmp_path):
    recording = Recording()
    recording.event()
    for number, count in [(1, 7), (2, 3)]:
        program, base = tmp_path / f"program{number}", number << 24
        installed("gcc")("-pie", "-fPIE", "-xc", "-", "-o", program,
                         input=f"const char table[999] = {{{number}}}; int main() {{}}")
        address = re.search(r"(\w+) R table", installed("nm")(program).stdout)[1]
        recording.mmap(base, 0x10000, str(program))
        recording.sample(ip=base, addr=base + int(address, 16), data_src=words.FAR_DRAM, weight=9,
                         count=count)
    recording.write(tmp_path / "perf.data")
    assert terminal.run("hwlens", "browse", until=OPEN).count("  table") == 2
    assert "same name" in terminal.press("Down", "Enter", until="^Fields of table")
    assert terminal.rows() == [("100.00", 3)]


def test_event_thread_and_time(browsing):
    def total():
        assert browsing.rows() == browsing.reported()
        return sum(count for _, count in browsing.rows())

    assert total() == 24
    browsing.press("e", until=r"\| 1 sample \| ibs_op")
    assert total() == 1
    browsing.press("e", "t", until="^Threads")
    browsing.press("/", "1001", "Enter", "Enter", until=r"thread 1001 \| 12 samples")
    assert total() == 12
    browsing.press("t", "r", "0%-48%", "Enter", until=r"data \| time 0%-48% \| 12 samples")
    assert total() == 12
    browsing.press("r", "soon", "Enter", until="'soon' is not a range of time")
    browsing.press("r", "Enter", until=r"data \| 24 samples")
    browsing.press("x", until="(?s)^Sharing.*false sharing")


def test_options_reach_the_view_and_its_command(terminal):
    samples.everything().write(terminal.folder / "it's here")
    terminal.run("hwlens", "browse", "-i", "it's here", "-t", "load", "--where", "tid=1000",
                 "--where", "tid=1001", "-C2", "-e", "mem-loads", until=OPEN)
    assert terminal.rows() == terminal.reported() == [("100.00", 12)]


def test_an_empty_view_says_why(terminal, tmp_path):
    samples.everything().write(tmp_path / "perf.data")
    terminal.run("hwlens", "browse", "--where", "sym=absent", until="No sample meets")


def test_search_and_sort_reach_every_row(terminal):
    recording = Recording()
    recording.event()
    count = 5010
    for number in range(count):
        recording.mmap(0x1000 * (number + 1), 0x1000, f"/data/file{number:04}", access="rw-p")
        recording.sample(addr=0x1000 * (number + 1), data_src=words.FAR_DRAM, weight=1 + number)
    recording.write(terminal.folder / "perf.data")
    assert re.search("^>.*file5009", terminal.run("hwlens", "browse", until=OPEN), re.M)
    terminal.press("End", until=r"\.\.\. and 10 more")
    terminal.press("/", "FILE0003", until="^>.*file0003")
    terminal.press("q", until="No row matches")
    terminal.press("Escape", until="^>.*file5009")
    terminal.press("s", "s", "s", until="(?s)^Data, by name.*^>[^\n]*file0000")


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_hostile_names(terminal, locale):
    path = hostile.recording(terminal.folder)
    title = terminal.fact("pane_title")
    terminal.run("hwlens", "browse", "-i", path, "--symfs", ".", before=f"LC_ALL={locale}",
                 until=OPEN)
    assert "\\x1b[2J" in terminal.press("f", until="^Functions")
    for _ in hostile.NAMES:
        terminal.press("Enter", "Enter", until="^Fields of")
        assert terminal.rows() == terminal.reported() == [("100.00", 12)]
        terminal.press("Left", "Left", "Down", until="^Functions")
    assert "\\x1b]0;title" in terminal.press("!", until="^ Esc back")
    assert terminal.fact("pane_title") == title


@pytest.mark.parametrize("setting, has_colour, bar", [
    ("", True, "██"), ("NO_COLOR=1", False, "██"), ("LC_ALL=C", True, "##")])
def test_colour_and_locale(terminal, setting, has_colour, bar):
    samples.everything().write(terminal.folder / "perf.data")
    terminal("resize-window", "-x", 130, "-y", 30)
    assert bar in terminal.run("hwlens", "browse", before=setting, until=OPEN)
    assert bool(re.search(r"\x1b\[([\d;]*;)?[34][0-8]", terminal.text("-e"))) == has_colour


def test_any_size(browsing):
    before = browsing.text()
    for width, height in [(200, 60), (40, 12), (9, 3), (1, 1), (30, 16)]:
        browsing("resize-window", "-x", width, "-y", height)
        browsing.press("?", "Down", "?", "Enter", "End", "PageUp", "Left")
        if width > 9:
            eventually(lambda: browsing.text().split("\n")[height - 1].startswith(" Enter open"),
                       browsing.text)
    browsing("resize-window", "-x", 80, "-y", 24)
    browsing.press("Home")
    eventually(lambda: browsing.text() == before, browsing.text)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGABRT"])
def test_a_signal_restores_the_terminal(browsing, name):
    assert browsing.fact("alternate_on") == "1"
    os.kill(browsing.pid, getattr(signal, name))
    assert browsing.status_once_restored() == 128 + getattr(signal, name)


def test_suspending(browsing):
    browsing.press("C-z")
    assert browsing.status_once_restored() == 128 + signal.SIGTSTP
    browsing.press("fg", "Enter", until=OPEN)
    browsing.press("Down", "f", until="^Functions")


def test_it_ends_with_its_terminal_even_if_hangups_are_ignored(terminal):
    samples.everything().write(terminal.folder / "perf.data")
    # The SIGCONT of a hangup can cancel the stop that the leak check waits for.
    terminal.run("hwlens", "browse", before="trap '' HUP; LSAN_OPTIONS=detect_leaks=0", until=OPEN)
    descriptors = f"/proc/{terminal.pid}/fd/0"
    assert os.path.islink(descriptors)
    terminal("kill-server")
    eventually(lambda: not os.path.islink(descriptors))
