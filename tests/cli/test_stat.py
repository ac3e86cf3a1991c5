"""`stat` on software events, beside perf, and its plans for other CPUs."""
import json
import os
import signal
import subprocess
import time

import pytest
import sysfs
from conftest import ROOT, cache_lock
from live import KNOWN_DATA


@pytest.fixture(scope="module")
def toucher(compile_program):
    """Touches each page of 64 MiB."""
    return [compile_program(KNOWN_DATA, "-O2"), "gather", "0"]


def stat(hwlens, *arguments, **options):
    return json.loads(hwlens("stat", "--format", "json", *arguments, **options).stderr)


def test_a_count_is_perfs(hwlens, perf, can_measure, toucher):
    row, = stat(hwlens, "-e", "page-faults:u", "--", *toucher)["rows"]
    theirs = int(perf("stat", "-x,", "-e", "page-faults:u", "--", *toucher).stderr.split(",")[0])
    assert row["coverage"] == 1 and row["value"] == pytest.approx(theirs, rel=0.02, abs=40)


def test_without_a_pmu_the_rest_is_counted_and_the_cause_said_once(hwlens, can_measure):
    if "hardware counters" in can_measure:
        pytest.skip("this machine has a PMU")
    result = stat(hwlens, "--", "true")
    values = {row["name"].split(":")[0]: row["value"] for row in result["rows"]}
    assert values["task-clock"] > 0 and values["cycles"] is None
    assert sum("no PMU" in warning for warning in result["warnings"]) == 1
    group = hwlens("stat", "-e", "{cpu/event=0xa4,umask=0x1/,cycles}", "--", "true", status=None)
    assert "this machine has no PMU" in group.stderr


def test_the_commands_status_is_passed_on(hwlens, can_measure):
    hwlens("stat", "--", "sh", "-c", "exit 7", status=7)
    hwlens("stat", "--", "/no/such/program", status=127)


def test_repeats_have_a_spread_and_separated_output_has_perfs_fields(hwlens, can_measure):
    assert stat(hwlens, "-r", 3, "-e", "task-clock", "--", "true")["rows"][0]["spread"] >= 0
    fields = hwlens("stat", "-x", ";", "-e", "page-faults:u", "--", "true").stderr.split(";")
    assert int(fields[0]) > 0 and fields[2] == "page-faults:u" and fields[4] == "100.00"


def test_intervals_of_a_process_that_runs_already(hwlens, can_measure, toucher):
    with subprocess.Popen([*toucher[:2], "20000"], stdout=subprocess.DEVNULL) as child:
        try:
            rows = stat(hwlens, "-p", child.pid, "-I", 50, "--interval-count", 3, "-e",
                        "task-clock")["rows"]
        finally:
            child.kill()
    assert len({row["time"] for row in rows}) == 3 and sum(row["value"] for row in rows) > 0


def test_each_cpu_counts_the_whole_time(hwlens, can_measure):
    if "whole machine" not in can_measure:
        pytest.skip("this user cannot count whole CPUs")
    result = stat(hwlens, "-a", "-A", "-e", "cpu-clock", "--timeout", 200)
    assert len(result["rows"]) == os.sysconf("SC_NPROCESSORS_ONLN")
    for row in result["rows"]:
        assert row["value"] == pytest.approx(1000 * result["elapsed"], rel=0.25)


def test_saved_counts_give_the_live_metric(hwlens, can_measure, tmp_path):
    metric = ["-M", "rate=faults / duration_time"]
    hwlens("stat", *metric, "--format", "json", "-o", tmp_path / "counts.json", "--", "true")
    live = json.loads((tmp_path / "counts.json").read_text())["rows"][-1]["value"]
    assert hwlens.rows("metrics", *metric, tmp_path / "counts.json")[-1]["value"] == live > 0


def groups_of(hwlens, *options):
    result = hwlens.json("stat", "--plan", *options)
    groups = {}
    for row in result["rows"]:
        if row["kind"] == "event" and row["group"]:
            groups.setdefault(row["group"], []).append(row)
    return list(groups.values()), result


@pytest.mark.parametrize("model", ["power10", "sapphirerapids", "icelakex", "skylakex", "amdzen3",
                                   "amdzen4", "amdzen5", "neoverse-n1", "neoverse-v2"])
def test_datasource_can_be_planned_everywhere(vendor_hwlens, model):
    groups, _ = groups_of(vendor_hwlens, "--model", model, "-M", "datasource")
    assert groups
    for group in groups:
        assert all(row["config"] for row in group)
        counters = [row["counter"] for row in group if row["counter"]]
        assert len(set(counters)) == len(counters)


def test_events_that_need_the_same_counters_take_turns(hwlens):
    loads = ",".join(f"mem_load_retired.{mask}"
                     for mask in ("l1_hit", "l1_miss", "l2_hit", "l2_miss", "l3_hit"))
    assert sorted(map(len, groups_of(hwlens, "--model", "spr", "-e", loads)[0])) == [1, 4]
    assert all(
        len(group) <= 4 for group in groups_of(hwlens, "--model", "broadwellx", "-M", "pcie")[0])


def test_the_watchdog_splits_a_full_group_and_is_named(hwlens, tmp_path):
    tree = sysfs.build("amdzen4", tmp_path)
    events = "{" + ",".join(f"r{code:x}" for code in range(0xc0, 0xc6)) + "}"
    assert len(groups_of(hwlens, "--sysfs", tree, "-e", events)[0]) == 1
    tree.settings(nmi_watchdog=1)
    groups, result = groups_of(hwlens, "--sysfs", tree, "-e", events)
    assert len(groups) == 2 and "watchdog" in str(result)


def watch_prometheus(hwlens, path):
    """Every text that a collector would have found in the file, until there are three."""
    seen = []
    command = [hwlens.path, "stat", "-I", "20", "--format", "prometheus", "-o", path, "-e",
               "task-clock,software/config=2,name='a\"b\\c'/", "--", "sleep", "60"]
    with subprocess.Popen(command, env=hwlens.environment, stderr=subprocess.DEVNULL) as child:
        inodes = set()
        while len(seen) < 3 and child.poll() is None:
            if path.exists() and (text := path.read_text()):
                seen.append(text)
                inodes.add(path.stat().st_ino)
            time.sleep(0.05)
        child.send_signal(signal.SIGTERM)
    assert len(seen) == 3
    return seen


def test_the_prometheus_file_is_always_whole(hwlens, can_measure, tmp_path):
    for text in watch_prometheus(hwlens, tmp_path / "hwlens.prom"):
        assert text.startswith("# HELP") and text.endswith("\n") and "task-clock" in text
    assert os.listdir(tmp_path) == ["hwlens.prom"]


@pytest.mark.heavy
def test_promtool_accepts_it(hwlens, can_measure, tmp_path):
    with cache_lock("promtool") as folder:
        fetch = subprocess.run([ROOT / "scripts/fetch-promtool", folder], capture_output=True,
                               text=True, check=False)
    if fetch.returncode != 0:
        pytest.skip(f"no promtool: {fetch.stderr}")
    text = watch_prometheus(hwlens, tmp_path / "hwlens.prom")[-1]
    subprocess.run([folder / "promtool", "check", "metrics"], input=text, text=True, check=True)
