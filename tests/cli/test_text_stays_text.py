"""Hostile names in every output but the page, which test_page.py has."""
import csv
import gzip
import io
import json
import re

import hostile
import pytest

TABLES = [["report"], ["report", "-s", "comm,sym,data,callers"], ["sharing"], ["annotate"],
          ["info"], ["diff"]]
ACTS_ON_A_TERMINAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture(scope="module")
def run(hwlens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    path = hostile.recording(folder)

    def output(command, *options):
        inputs = [path, path] if command == "diff" else ["-i", path]
        symbols = [] if command in ("info", "dump") else ["--symfs", folder]
        result = hwlens(command, *inputs, *symbols, *options, binary=True)
        assert not ACTS_ON_A_TERMINAL.search(result.stderr.decode())
        return gzip.decompress(result.stdout) if "pprof" in options else result.stdout
    return output


@pytest.mark.parametrize("command", [*TABLES, ["dump"], ["export", "--format", "folded"]])
def test_text(run, command):
    text = run(*command).decode()
    assert "script>" in text and not ACTS_ON_A_TERMINAL.search(text)


@pytest.mark.parametrize("command", [*TABLES, ["export"]])
def test_csv(run, command):
    text = run(*command, "--format", "csv").decode()
    rows = list(csv.reader(io.StringIO(text), strict=True))
    assert len(rows) == text.count("\n") > 1 and len({len(row) for row in rows}) == 1
    assert not ACTS_ON_A_TERMINAL.search(text)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "@", "+"))]


def test_json_keeps_the_names(run):
    wanted = {name for name in hostile.NAMES if name.isascii()}
    rows = json.loads(run("report", "-s", "comm", "--format", "json").decode())["rows"]
    assert wanted < {row["comm"] for row in rows}
    lines = run("export", "--format", "jsonl").decode().split("\n")[:-1]
    assert len(lines) == 72 and wanted < {json.loads(line)["comm"] for line in lines}


def test_a_name_cannot_add_frames_or_reach_pprofs_terminal(run):
    lines = run("export", "--format", "folded").decode().splitlines()
    assert len(lines) == 12 and {line.count(";") for line in lines} == {2}
    assert b"\x1b[2J" not in run("export", "--format", "pprof")


def test_names_in_saved_counts(hwlens):
    counts = "1,,a\x1b]0;x\x07/=1+1/,1,100.00,,\n2,,cycles,1,100.00,,\n"
    for form in ("text", "csv", "json"):
        result = hwlens("metrics", "--format", form, "-", input=counts)
        assert not ACTS_ON_A_TERMINAL.search(result.stdout + result.stderr)
