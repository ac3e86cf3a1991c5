"""perf's -d, -D, --control and --per-thread in `stat`."""
import json
import os
import subprocess

import pytest

PAGES = 1000  # see tests/tools/regions.c

pytestmark = pytest.mark.usefixtures("can_measure")


def stat(hwlens, *arguments, **options):
    return json.loads(hwlens("stat", "-j", *arguments, **options).stderr)


def counts(separated):
    """From -x, the value of each event."""
    lines = [line.split(",") for line in separated.splitlines() if line.count(",") >= 4]
    return {fields[2].removesuffix(":u"): fields[0] for fields in lines if fields[2]}


@pytest.mark.heavy
@pytest.mark.parametrize("flag", ["-d", "-dd", "-ddd"])
def test_the_detailed_events_are_perfs(hwlens, perf, flag):
    if not perf("--version").stdout.startswith(("perf version 5", "perf version 6.1.",
                                                "perf version 6.8", "perf version 6.12")):
        pytest.skip("this perf may have metrics in their place")
    ours, theirs = (list(counts(program("stat", flag, "-x,", "-e", "page-faults", "true").stderr))
                    for program in (hwlens, perf))
    assert ours == theirs and len(ours) > 4


@pytest.mark.heavy
def test_a_delay_leaves_out_the_start(hwlens, tool):
    result = stat(hwlens, "-D", 60000, "-e", "page-faults:u", "--", "true")
    assert result["rows"][0]["value"] is None and "disabled" in result["rows"][0]["note"]
    assert result["elapsed"] == 0
    late = stat(hwlens, "-D", 1, "-e", "page-faults:u", "--", "sh", "-c",
                f"sleep 0.3; {tool('regions').path} workers")
    assert late["rows"][0]["value"] > 15 * PAGES
    hwlens("stat", "-D", -1, "--", "true", status=2)


@pytest.mark.parametrize("form", ["fifo", pytest.param("fd", marks=pytest.mark.heavy)])
def test_control_is_perfs(hwlens, perf, tool, tmp_path, form):
    paths = [tmp_path / "commands", tmp_path / "answers"]
    for path in paths:
        os.mkfifo(path)
    descriptors = [os.open(path, os.O_RDWR) for path in paths]
    pipes = ",".join(map(str, paths if form == "fifo" else descriptors))
    for program in (hwlens, perf):
        done = program("stat", "-D", -1, "--control", f"{form}:{pipes}", "-x,", "-e",
                       "page-faults:u", "--", tool("regions").path, "control", *paths,
                       pass_fds=descriptors)
        assert int(counts(done.stderr)["page-faults"]) == pytest.approx(3 * PAGES, abs=20)
    for descriptor in descriptors:
        os.close(descriptor)


def test_control_switches_single_events(hwlens, perf, tool, tmp_path):
    paths = [tmp_path / "commands", tmp_path / "answers"]
    for path in paths:
        os.mkfifo(path)
    for program in (hwlens, perf):
        done = program("stat", "-D", -1, "--control", f"fifo:{paths[0]},{paths[1]}", "-x,", "-e",
                       "major-faults:u,page-faults:u,minor-faults:u", "--", tool("regions").path,
                       "control-each", *paths)
        found = counts(done.stderr)
        assert found["major-faults"] == "<not counted>"
        assert int(found["page-faults"]) == pytest.approx(3 * PAGES, abs=20)
        assert int(found["minor-faults"]) == pytest.approx(6 * PAGES, abs=20)


@pytest.mark.heavy
@pytest.mark.parametrize("options, commands, is_counted, warning", [
    ((), "enable cs\nenable\n", True, "different times"),
    ((), "enable nothing\n", False, "no event is named 'nothing'"),
    (("--per-thread",), "enable task-clock\n", False, "not switched"),
])
def test_control_says_what_single_events_mean(hwlens, tmp_path, options, commands, is_counted,
                                              warning):
    paths = [tmp_path / "commands", tmp_path / "answers"]
    for path in paths:
        os.mkfifo(path)
    script = f'printf %s "$2" >"$0"; head -c {5 * len(commands.splitlines())} "$1" >/dev/null'
    result = stat(hwlens, *options, "-D", -1, "--control", f"fifo:{paths[0]},{paths[1]}", "-e",
                  "task-clock,cs", "--", "sh", "-c", script, *paths, commands)
    assert bool(result["rows"][0]["value"]) == is_counted
    assert any(warning in text for text in result["warnings"])


@pytest.mark.heavy
def test_the_end_of_a_delay_enables_every_event(hwlens):
    result = stat(hwlens, "-D", 50, "--control", "fd:0", "-e", "cs,task-clock", "--", "sh", "-c",
                  "sleep 1; sleep 0", input="disable cs\n")
    assert result["rows"][1]["value"] > 0


@pytest.mark.heavy
def test_time_while_disabled_is_not_elapsed(hwlens):
    result = stat(hwlens, "-D", -1, "--control", "fd:0", "-e", "task-clock", "--", "sleep", 0.1,
                  input="ping\n")
    assert result["elapsed"] == 0 and result["rows"][0]["value"] is None


@pytest.mark.heavy
def test_control_survives_odd_commands_and_the_end_of_its_pipe(hwlens):
    result = stat(hwlens, "-D", -1, "--control", "fd:0", "-e", "task-clock", "--", "sleep", 0.2,
                  input="\n\nsnapshot\n" + "x" * 5000 + "\nenable\r\n")
    assert result["elapsed"] > 0 and "'snapshot' is ignored" in result["warnings"][0]


@pytest.mark.parametrize("pipes, cause", [("pipe:1", "neither"), ("fd:77", "not an open"),
                                          ("fd:1", "not open for reading"),
                                          ("fifo:/dev/null", "not a FIFO")])
def test_a_bad_control_is_explained(hwlens, pipes, cause):
    assert cause in hwlens("stat", "--control", pipes, "--", "true", status=2).stderr


def test_each_thread_of_a_command(hwlens, tool):
    result = stat(hwlens, "--per-thread", "-e", "page-faults:u,task-clock", "--",
                  tool("regions").path, "workers")
    faults = {row["scope"].rsplit("-", 1)[0]: row["value"] for row in result["rows"]
              if row["name"] == "page-faults:u"}
    assert faults.pop("regions") > 5 * PAGES and result["warnings"] == []
    assert faults == pytest.approx({f"worker{n}": n * PAGES for n in range(1, 5)}, abs=PAGES / 5)


@pytest.mark.heavy
def test_a_thread_that_outlives_the_command_is_not_taken_for_it(hwlens, tmp_path):
    hwlens("stat", "-j", "-o", tmp_path / "counts", "--per-thread", "-e", "task-clock", "--", "sh",
           "-c", "/bin/true; sleep 2 &", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    result = json.loads((tmp_path / "counts").read_text())
    assert [row["scope"].split("-")[0] for row in result["rows"]] == ["(others)", "true"]
    assert "had not ended" in result["warnings"][0]


def test_two_events_with_one_name_are_pointed_out(hwlens):
    result = stat(hwlens, "-e", "software/config=2,name=x/,software/config=3,name=x/", "--", "true")
    assert any("different events are named 'x'" in warning for warning in result["warnings"])


def test_a_script_without_an_interpreter_line_gets_all_its_arguments(hwlens, tmp_path):
    script = tmp_path / "script"
    script.write_text('echo "$#"\n')
    script.chmod(0o755)
    assert hwlens("stat", "-e", "task-clock", "--", script, *["x"] * 20000).stdout == "20000\n"
