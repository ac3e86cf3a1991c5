"""Regions and names of memory, in the library and under `stat` and `record`."""
import json
import re
import signal
import subprocess

import pytest
from conftest import BUILD, ROOT, Program

PAGES = 1000  # for each thread in each region: see tests/tools/regions.c
EVERY_THREAD = {"pool": 4 * PAGES, "inside": 3 * PAGES, "step 2 of 2": 2 * PAGES}
CALLS = {"pool": 1, "inside": 3, "step 2 of 2": 2}
NAMED = {"outer": 30, "the part (inside) it": 10, "renamed": 5, "inherited": 7}

pytestmark = pytest.mark.usefixtures("can_measure")


def values(rows, key, name):
    return {row[key].removeprefix("region:"): row["value"] for row in rows if row["name"] == name}


def about(expected):
    """A sanitizer's threads start with faults of their own."""
    return pytest.approx(expected, abs=PAGES / 5)


def test_a_counter_of_all_threads(tool):
    done = tool("regions")("regions", "all")
    result = json.loads(done.stdout)
    assert values(result["rows"], "region", "page-faults:u") == about(EVERY_THREAD)
    assert {row["region"]: row["calls"] for row in result["rows"]} == CALLS
    warning, = result["warnings"]
    assert result["threads"] == "all" and "'left open' is left open" in warning
    assert "page-faults:u" in done.stderr and f"warning: {warning}" in done.stderr


def test_a_counter_of_one_thread_says_so(tool):
    result = json.loads(tool("regions")("regions", "one").stdout)
    faults = values(result["rows"], "region", "page-faults:u")
    assert faults == about({"pool": PAGES, "step 2 of 2": 0})
    assert result["threads"] == "one" and "HWLENS_COUNT_ALL_THREADS" in result["warnings"][-1]


@pytest.mark.parametrize("more", [(), pytest.param(("-r", 2), marks=pytest.mark.heavy)])
def test_stat_counts_marked_regions(hwlens, tool, tmp_path, more):
    hwlens("stat", "--regions", "-e", "page-faults:u", "-j", "-o", tmp_path / "counts", *more, "--",
           tool("regions").path, "regions", "marks")
    result = json.loads((tmp_path / "counts").read_text())
    faults = values(result["rows"], "scope", "page-faults:u")
    assert faults.pop("(all)") > 10 * PAGES and faults == about(EVERY_THREAD)
    assert values(result["rows"], "scope", "calls") == CALLS
    for expected in ("'left open' is left open", "'never begun' has not begun"):
        assert any(expected in warning for warning in result["warnings"])

    # A later formula gets each region's own time.
    rows = hwlens.rows("metrics", "-M", "seconds=duration_time", tmp_path / "counts")
    assert values(rows, "scope", "seconds") == pytest.approx(
        {scope: time / 1e9
         for scope, time in values(result["rows"], "scope", "duration_time").items()})


def test_a_threads_nested_regions_count_once_in_the_bottleneck(hwlens, tool, tmp_path):
    tree, counts = tmp_path / "tree.json", tmp_path / "counts"
    share = f"10 * page\\-faults / {PAGES}"
    tree.write_text(json.dumps([
        {"MetricName": name, "MetricExpr": formula, "ScaleUnit": "1%", "MetricGroup": "TopdownL1"}
        for name, formula in (("tma_backend_bound", share), ("tma_retiring", f"100 - {share}"))]))
    hwlens("stat", "--regions", "--per-thread", "--topdown", "--metric-file", tree, "--all-user",
           "-j", "-o", counts, "--", tool("regions").path, "nested")
    live = json.loads(counts.read_text())
    saved = json.loads(hwlens("metrics", "--metric-file", tree, "--format", "json", counts).stdout)
    for result in (live, saved):
        shares = values(result["rows"], "scope", "tma_backend_bound")
        assert {scope.split("/")[0]: share for scope, share in shares.items()} == pytest.approx(
            {"(all)": 70, "outer": 40, "inner": 40, "overlapping": 30}, abs=2)
        overall = re.search(r"tma_backend_bound is ([\d.]+)%", result["bottleneck"]["text"])
        assert float(overall[1]) == pytest.approx(70, abs=2)
    assert not any("disagrees" in warning for warning in saved["warnings"])


@pytest.mark.heavy
@pytest.mark.parametrize("form", [(), ("-x,",), ("--format", "csv")])
def test_saved_regions_are_read_back(hwlens, tool, tmp_path, form):
    hwlens("stat", "--regions", "-e", "page-faults:u", *form, "-o", tmp_path / "counts", "--",
           tool("regions").path, "regions", "marks")
    rows = hwlens.rows("metrics", "-M", "seconds=duration_time", tmp_path / "counts")
    faults = values(rows, "scope", "page-faults:u")
    assert faults.pop("(all)") > 10 * PAGES and faults == about(EVERY_THREAD)
    assert values(rows, "scope", "seconds") == pytest.approx(
        {scope: time / 1e9 for scope, time in values(rows, "scope", "duration_time").items()})


def test_marks_are_silent_without_stat_and_stat_misses_them(hwlens, tool):
    assert tool("regions")("regions", "marks").stderr == ""
    assert tool("regions")("regions", "marks", env={"HWLENS_REGIONS": "x" * 32}).stderr == ""
    assert "marked no region" in hwlens("stat", "--regions", "--", "true").stderr
    hwlens("stat", "--regions", "-I", 100, "--", "true", status=2)


def named_samples(hwlens, path):
    rows = hwlens.rows("report", "-i", path, "-s", "data")
    return {row["data"]: row["samples"] for row in rows if row["data"] in NAMED}


@pytest.mark.heavy
def test_names_under_record(hwlens, tool, tmp_path):
    hwlens("record", "--source", "page-faults", "-o", tmp_path / "data", "--",
           tool("regions").path, "names")
    assert named_samples(hwlens, tmp_path / "data") == NAMED


def test_names_from_before_the_sampler_starts(hwlens, tool, tmp_path):
    tool("regions")("names", tmp_path / "data")
    assert named_samples(hwlens, tmp_path / "data") == NAMED


@pytest.mark.heavy
def test_names_from_before_attaching(hwlens, tool, tmp_path):
    with subprocess.Popen([tool("regions").path, "names-and-wait"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as program:
        assert program.stdout.readline() == b"named\n"
        hwlens("record", "--source", "page-faults", "-o", tmp_path / "data", "-p", program.pid,
               "--", "sh", "-c", "echo; cat", stdin=program.stdout, stdout=program.stdin)
    assert named_samples(hwlens, tmp_path / "data") == NAMED


@pytest.mark.heavy
def test_names_have_a_limit_and_leave_nothing_behind(tool):
    assert tool("regions")("too-many-names").stdout.startswith("16384 0 at most 16384 ranges")


@pytest.fixture
def link(installed, compile_program):
    has_sanitizer = "libasan" in installed("ldd")(BUILD / "libhwlens.so").stdout
    return lambda name, *flags: compile_program(
        f"tests/programs/{name}.c", *flags, f"-I{ROOT}/include", f"-L{BUILD}", "-lhwlens",
        f"-Wl,-rpath,{BUILD}", *(["-fsanitize=address,undefined"] if has_sanitizer else []))


@pytest.fixture
def program(link):
    return link("marked_loops", "-fopenmp")


@pytest.mark.heavy
@pytest.mark.parametrize("more", [(), ("--no-heap",)])
@pytest.mark.sampled
def test_the_start_of_an_arena_is_not_taken_for_its_first_part(hwlens, link, tmp_path, more):
    hwlens("record", "--source", "timer", *more, "-o", tmp_path / "data", "--",
           link("named_arena", "-O2"))
    rows = hwlens.rows("report", "-i", tmp_path / "data", "-s", "data")
    assert len(rows) > 1 and "unused" not in [row["data"] for row in rows]


@pytest.mark.heavy
@pytest.mark.parametrize("ending, status", [("exit", 7), ("abort", 128 + signal.SIGABRT)])
def test_an_openmp_program(hwlens, program, tmp_path, ending, status):
    done = hwlens("stat", "--regions", "-e", "page-faults:u", "-j", "-o", tmp_path / "counts", "--",
                  program, ending, status=status)
    assert done.stdout == Program(program)(ending, status=None).stdout == "done\n"
    result = json.loads((tmp_path / "counts").read_text())
    faults = values(result["rows"], "scope", "page-faults:u")
    del faults["(all)"]
    assert faults == pytest.approx({"both": 8 * PAGES, "first": 4 * PAGES, "second": 4 * PAGES,
                                    "in each thread": 4 * PAGES, "child": PAGES}, rel=0.2)
    assert any("'last' is left open" in warning for warning in result["warnings"])


@pytest.mark.heavy
def test_threads_in_different_regions_at_once(hwlens, program, tmp_path):
    def count(*more):
        hwlens("stat", "--regions", *more, "-e", "page-faults:u", "-j", "-o", tmp_path / "counts",
               "--", program, "sections", status=7)
        return json.loads((tmp_path / "counts").read_text())

    assert any("different regions at once" in warning for warning in count()["warnings"])
    result = count("--per-thread")
    rounds = {}
    for scope, faults in values(result["rows"], "scope", "page-faults:u").items():
        rounds.setdefault(scope.split("/")[0], []).append(round(faults / PAGES))
    assert {region: sorted(each) for region, each in rounds.items()} == {
        "both": [2], "first": [1], "second": [1], "in each thread": [1, 1, 1, 1], "even": [1, 3],
        "odd": [2, 4], "child": [1], "(all)": [1, 3, 4, 4, 5]}
    assert [warning for warning in result["warnings"] if "millisecond" not in warning] == [
        "the region 'last' is left open; what followed its last begin is not in its counts"]
