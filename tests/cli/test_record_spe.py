"""Recording Arm SPE: the events that are chosen, and a real program on a simulated machine."""
import shutil

import pytest
import sysfs
from conftest import BUILD, Program

TIMESTAMPS, JITTER, LOADS, STORES = 1, 1 << 16, 1 << 33, 1 << 34
USUAL = TIMESTAMPS | JITTER | LOADS | STORES


@pytest.mark.parametrize("options, config, least_latency, period, notice", [
    ([], USUAL, 0, 131072, None),
    (["--type", "load", "--ldlat", 50], USUAL - STORES, 50, 8192, None),
    (["-c", 5000], USUAL, 0, 4864, None),
    (["-c", 1], USUAL, 0, 256, "at least 1024"),
    (["-F", 1000], USUAL, 0, 524288, "cannot keep a frequency"),
    (["-g"], USUAL, 0, 131072, "neither callers"),
    (["-e", "arm_spe_0/load_filter=1,period=2048/"], TIMESTAMPS | LOADS, 0, 2048, None),
])
def test_the_event(hwlens, tmp_path, options, config, least_latency, period, notice):
    result = hwlens.json("record", "--plan", "--sysfs", sysfs.build("neoverse-n2", tmp_path),
                         *options)
    row, = result["rows"]
    assert (row["type"], int(row["config"], 16), int(row["config2"], 16), row["period"],
            row["frequency"]) == (11, config, least_latency, period, None)
    assert [notice in warning for warning in result["warnings"]] == [True] * bool(notice)
    assert "CALLCHAIN" not in row["sample_type"]


def test_an_arm_machine_without_spe_says_what_it_needs(hwlens, tmp_path):
    assert "arm_spe_pmu" in hwlens("record", "--plan", "--source", "hardware", "--sysfs",
                                   sysfs.build("cortex-a72", tmp_path), status=None).stderr


@pytest.fixture
def record(compile_program, tmp_path):
    def run(*arguments):
        program = compile_program("tests/programs/reused_block.c", "-O2", "-g")
        shutil.copy(BUILD / "libhwlens-heap.so", tmp_path)
        recorder = Program(shutil.copy(BUILD / "tests/record-spe", tmp_path), HOME=tmp_path)
        recorder(tmp_path / "x", program, *arguments)
        return tmp_path / "x"
    return run


def sites(result):
    return {row["site_function"]: row["samples"] for row in result["rows"]}


def test_samples_that_come_late_name_the_block_of_their_time(hwlens, record):
    assert sites(hwlens.json("report", "-s", "data", "-i", record())) == {
        "first_site": 1, "second_site": 2}


@pytest.mark.heavy
def test_the_window_of_top_has_the_samples_and_their_blocks(hwlens, record):
    result = hwlens.json("report", "-s", "data,level", "-i", f"{record()}.window")
    assert sites(result) == {"first_site": 1, "second_site": 2}
    assert {(row["level"], row["weight"] / row["samples"]) for row in result["rows"]} == {
        ("local RAM", 300)}


@pytest.mark.heavy
def test_a_sample_that_comes_too_late_names_no_other_block(hwlens, record):
    result = hwlens.json("report", "-s", "data", "-i", record("flood"))
    assert sites(result)["second_site"] == 2
    assert "first_site" in sites(result) or "came too late" in " ".join(result["warnings"])


@pytest.mark.heavy
@pytest.mark.parametrize("peer", ["perf", "newest_perf"])
def test_perf_reads_the_recording(request, record, peer):
    lines = request.getfixturevalue(peer)("script", "-F", "comm,weight,data_src", "-i",
                                          record()).stdout.splitlines()
    assert len(lines) == 3
    assert all("reused_block" in line and "RAM hit" in line and line.split()[-1] == "300"
               for line in lines)
