"""`record` and `doctor`: real recordings here, and the plans for other machines' hardware."""
import os
import platform
import re
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
import sysfs
from live import KNOWN_DATA, needs_timer
from perf_elsewhere import opened_by_perf

pytestmark = needs_timer


@pytest.fixture(scope="module")
def busy(compile_program, can_measure):
    """busy(N) computes for N milliseconds."""
    program = compile_program(KNOWN_DATA, "-O1", "-g", "-fno-omit-frame-pointer", "-DLOCAL_WORDS=8")
    return lambda milliseconds: [program, "locked-add", str(milliseconds)]


def samples_in(hwlens, path):
    return sum(row["samples"] for row in hwlens.rows("info", "-i", path))


def top(hwlens, path, key):
    return hwlens.rows("report", "-i", path, "-s", key)[0][key]


def perf_samples(perf, path):
    return len(perf("script", "-i", path, "-F", "tid", "-G").stdout.split())


def start(hwlens, path, command):
    """Returns once samples have reached the file."""
    recorder = subprocess.Popen([hwlens.path, "record", "-o", path, "--", *command],
                                env=hwlens.environment, stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL, start_new_session=True,
                                # A shell ignores it for jobs in the background.
                                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while recorder.poll() is None and not (path.exists() and samples_in(hwlens, path) > 100):
        time.sleep(0.05)
    return recorder


def test_a_fallback_is_announced_and_stored(hwlens, sandbox, can_measure, busy):
    if "hardware counters" in can_measure:
        pytest.skip("this machine has a PMU")
    path, result = sandbox.record(*busy(100), options=[])
    report = hwlens.json("report", "-i", path)
    assert report["source"] == "timer" and report["events"][0]["measures"] == "time"
    for text in (result.stderr, hwlens("info", "-i", path).stdout):
        assert text.count("no PMU") == 1 and "timer" in text
    assert "timer" not in str(report["warnings"])
    assert all(row["mean_latency"] is None and row["section"] != "level" for row in report["rows"])
    assert ("kernel time was left out" in str(report["warnings"])) == \
        report["events"][0]["kernel_left_out"]


@pytest.mark.parametrize("options",
                         [[], ["-z"], ["-g", "--first-touch", "--phys-data"], ["-o", "-"]])
@pytest.mark.parametrize("reader", ["perf", "newest_perf"])
@pytest.mark.sampled
def test_perf_reads_the_recording(hwlens, request, busy, can_measure, tmp_path, options, reader):
    perf, path = request.getfixturevalue(reader), tmp_path / "perf.data"
    if "--phys-data" in options and "kernel time" not in can_measure:
        options = options[:-1]
    piped = hwlens("record", "-o", path, *options, "--", *busy(200), binary=True).stdout
    if "-" in options:
        path.write_bytes(piped)
    assert perf_samples(perf, path) == samples_in(hwlens, path) > 100
    assert "locked_add" in perf("report", "--stdio", "-i", path).stdout


@pytest.mark.sampled
def test_forks_execs_and_the_exit_status_are_followed(hwlens, busy, tmp_path):
    script = " ".join(map(str, busy(100)))
    hwlens("record", "-o", tmp_path / "p", "--", "sh", "-c", f"{script} & {script}; wait; exit 3",
           status=3)
    rows = hwlens.rows("report", "-i", tmp_path / "p", "-s", "pid,data")
    assert len({row["pid"] for row in rows if row["data"] == "counters"}) == 2


def test_page_faults_show_the_first_touch(hwlens, busy, tmp_path):
    hwlens("record", "--source", "page-faults", "--data-page-size", "-o", tmp_path / "p", "--",
           busy(0)[0], "gather", "0")
    row = hwlens.rows("report", "-i", tmp_path / "p", "-s", "data")[0]
    assert row["data"] == "large" and row["first_touch"] in ("touch", "prepare_large")


@pytest.mark.parametrize("option", ["-p", "-t"])
@pytest.mark.sampled
def test_attaching_captures_what_is_mapped(hwlens, busy, tmp_path, option):
    with subprocess.Popen(busy(20000), stdout=subprocess.DEVNULL) as child:
        try:
            result = hwlens("record", option, child.pid, "--duration", "0.3", "-o", tmp_path / "p")
            assert child.poll() is None
        finally:
            child.kill()
    assert "heap objects have no names" in result.stderr
    assert [top(hwlens, tmp_path / "p", key) for key in ("comm", "sym", "data")] == \
        ["known_data", "locked_add", "counters"]


@pytest.mark.sampled
def test_rate_period_delay_and_duration(hwlens, busy, tmp_path):
    def count(*options, milliseconds=400):
        hwlens("record", "--source", "timer", *options, "-o", tmp_path / "p", "--",
               *busy(milliseconds))
        return samples_in(hwlens, tmp_path / "p")
    assert count("-F", 500) == pytest.approx(200, rel=0.3)
    assert count("-c", 1_000_000) == pytest.approx(400, rel=0.3)
    assert count("-D", 60_000) == 0
    assert 0 < count("--duration", "300ms", milliseconds=60_000) < 20_000


def test_an_earlier_recording_is_kept_and_the_new_one_is_private(hwlens, can_measure, tmp_path):
    path = tmp_path / "perf.data"
    path.write_text("earlier")
    hwlens("record", "-o", path, "--", "/no/such/program", status=127)
    assert os.listdir(tmp_path) == ["perf.data"] and path.read_text() == "earlier"
    hwlens("record", "-o", path, "--", "true")
    assert (tmp_path / "perf.data.old").read_text() == "earlier"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_interrupt_ends_cleanly(hwlens, busy, tmp_path):
    recorder = start(hwlens, tmp_path / "p", busy(20000))
    os.killpg(recorder.pid, signal.SIGINT)
    assert recorder.wait() == 128 + signal.SIGINT
    assert "unfinished" not in hwlens("info", "-i", tmp_path / "p").stderr


def test_a_killed_recorder_leaves_its_samples_and_the_program_running(hwlens, perf, busy, tmp_path):
    done = tmp_path / "done"
    script = " ".join(map(str, busy(2000))) + f" && touch {done}"
    recorder = start(hwlens, tmp_path / "p", ["sh", "-c", script])
    recorder.kill()
    recorder.wait()
    assert top(hwlens, tmp_path / "p", "data") == "counters"
    assert perf_samples(perf, tmp_path / "p") > 100
    for _ in range(600):
        if not done.exists():
            time.sleep(0.1)
    assert done.exists()


def test_a_full_disk_leaves_samples_and_lets_the_command_finish(hwlens, busy, tmp_path):
    result = hwlens("record", "-o", tmp_path / "p", "--", *busy(1600), status=1,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2))
    assert "File too large" in result.stderr and result.stdout.startswith("0x")
    assert samples_in(hwlens, tmp_path / "p") > 500


def test_a_closed_pipe_is_an_error_and_the_command_finishes(hwlens, busy, tmp_path):
    script = "echo started; " + " ".join(map(str, busy(500))) + f" && touch {tmp_path}/done"
    with subprocess.Popen([hwlens.path, "record", "-o", "-", "--", "sh", "-c", script],
                          env=hwlens.environment, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as recorder:
        assert b"started\n" in iter(recorder.stderr.readline, b"")
        recorder.stdout.close()
        assert b"Broken pipe" in recorder.stderr.read()
    assert recorder.returncode == 1 and (tmp_path / "done").exists()


def test_too_few_descriptors_is_explained(hwlens, can_measure, tmp_path):
    result = hwlens("record", "--no-heap", "-e", ",".join(["page-faults"] * 40), "-o",
                    tmp_path / "p", "--", "true", status=1,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
    assert "ulimit -n" in result.stderr


def test_losses_are_counted(hwlens, busy, tmp_path):
    # The command stops the recorder, whose ring then overflows.
    script = f"kill -STOP $PPID; {busy(0)[0]} locked-add 700; kill -CONT $PPID"
    result = hwlens("record", "--no-heap", "-m", 1, "-o", tmp_path / "p", "--", "sh", "-c", script)
    assert "lost" in result.stderr
    assert hwlens.json("report", "-i", tmp_path / "p")["lost_samples"] > 500


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "name a command"), (["-F", 9, "-c", 9, "true"], 2, "not both"),
    (["--source", "x", "true"], 2, "not hardware"), (["-p", 2**22 - 1], 1, "no process"),
    (["-e", "duration_time", "true"], 1, "not sampled"), (["-C", 60000], 1, "not online"),
    (["-e", "{cpu-clock,faults}:S", "true"], 1, "leader sampling"),
    (["-o", "/no/folder/p", "true"], 1, "cannot create"),
])
def test_refusals(hwlens, tmp_path, arguments, status, message):
    assert message in hwlens("record", *arguments, status=status, cwd=tmp_path).stderr
    assert os.listdir(tmp_path) == []


def plan(hwlens, tree, *options, command=("record",)):
    return hwlens.json(*command, "--plan", "--sysfs", tree, *options)


@pytest.mark.parametrize("machine, expected", [
    ("skylakex", [(4, 0x1cd, 30, 2), (4, 0x82d0, 0, 3)]),
    ("nehalem", [(4, 0x100b, 30, 2)]),
    ("sapphirerapids", [(4, 0x8203, 0, 2), (4, 0x1cd, 30, 2), (4, 0x2cd, 0, 3)]),
    ("alderlake", [(10, 0x5d0, 30, 2), (10, 0x6d0, 0, 3), (4, 0x8203, 0, 2), (4, 0x1cd, 30, 2),
                   (4, 0x2cd, 0, 3)]),
    ("amdzen4", [(10, 0, 0, 0)]),
    ("power10", [(4, 0x35340401e0, 0, 0), (4, 0x353c0401e0, 0, 0)]),
])
def test_each_vendors_events(hwlens, tmp_path, machine, expected):
    result = plan(hwlens, sysfs.build(machine, tmp_path))
    assert result["source"] == "hardware"
    assert [(row["type"], int(row["config"], 16), int(row["config1"], 16), row["precise_ip"])
            for row in result["rows"]] == expected
    for row in result["rows"]:
        assert {"ADDR", "DATA_SRC", "WEIGHT_STRUCT"} <= set(row["sample_type"].split("|"))
        assert ("RAW" in row["sample_type"]) == (machine == "amdzen4")
    assert ("only loads" in str(result["warnings"])) == (machine == "nehalem")


def test_filters_of_ibs_and_perfs_spellings(hwlens, tmp_path):
    row, = plan(hwlens, sysfs.build("amdzen5", tmp_path / "a"), "--ldlat", 256, "--l3missonly",
                "-U")["rows"]
    assert [row[key] for key in ("config", "config1", "config2")] == ["0x10000", "0x100", "0x1"]
    row, = plan(hwlens, sysfs.build("skylakex", tmp_path / "b"), "-t", "store", "-p",
                command=("mem", "record"))["rows"]
    assert row["config"] == "0x82d0" and "PHYS_ADDR" in row["sample_type"]


@pytest.mark.parametrize("event", ["ibs_fetch", "ibs_fetch//"])
def test_instruction_fetches_keep_their_registers(hwlens, tmp_path, event):
    row, = plan(hwlens, sysfs.build("amdzen4", tmp_path), "-e", event)["rows"]
    assert row["type"] == 9 and "RAW" in row["sample_type"].split("|")


SAMPLE_FIELDS = dict(IP=0, TID=1, TIME=2, ADDR=3, PERIOD=8, DATA_SRC=15, WEIGHT_STRUCT=24)


@pytest.mark.heavy
@pytest.mark.parametrize("machine",
                         ["amdzen4", "amdzen5", "skylakex", "sapphirerapids", "alderlake"])
def test_the_attributes_are_the_newest_perfs(hwlens, request, tmp_path, machine):
    tree = sysfs.build(machine, tmp_path / "sys")
    # 31 has the bits that perf adds to it: see the next test.
    latency = [] if machine.startswith("amd") else ["--ldlat", 31]
    theirs = [event for event in opened_by_perf(request, tree, "mem", "record", *latency, "--",
                                                "-o", tmp_path / "p", "true") if event.type != 1]
    ours = plan(hwlens, tree, *latency)["rows"]
    assert sorted((row["type"], int(row["config"], 16), int(row["config1"], 16), row["frequency"],
                   row["leader"] is not None) for row in ours) == \
        sorted((*event[:3], event.frequency, event.is_member) for event in theirs)
    asked = {name for name, bit in SAMPLE_FIELDS.items() for event in theirs
             if event.sample_type >> bit & 1}
    assert asked and all(asked <= set(row["sample_type"].split("|")) for row in ours)


@pytest.mark.heavy
def test_the_latency_threshold_replaces_that_of_the_alias(hwlens, request, tmp_path):
    tree = sysfs.build("skylakex", tmp_path / "sys")
    theirs = opened_by_perf(request, tree, "mem", "record", "--ldlat", 64, "--", "-o",
                            tmp_path / "p", "true")
    assert max(event.config1 for event in theirs) == 64 | 3
    assert int(plan(hwlens, tree, "--ldlat", 64)["rows"][0]["config1"], 16) == 64


def test_doctor_names_the_cause_and_the_remedy(hwlens, tmp_path):
    rows = {
        row["check"]: row
        for row in hwlens.rows("doctor", "--sysfs", sysfs.build("guest", tmp_path))
    }
    assert not rows["memory sampling"]["works"]
    assert "hypervisor" in rows["memory sampling"]["finding"] and rows["memory sampling"]["remedy"]
    assert {"CPU", "hypervisor", "PMUs", "perf_event_paranoid", "seccomp", "limits", "catalog"
            } <= set(rows)


@pytest.mark.heavy
@pytest.mark.sampled
def test_the_self_test_agrees_on_what_this_machine_has(hwlens, can_measure):
    results = [row["result"] for row in hwlens.rows("doctor", "--self-test", status=None)]
    assert results[0] == results[-1] == "agrees"


def test_a_broken_decoder_library_fails_before_the_command_starts(hwlens, can_measure, tmp_path):
    name = re.search(rb"libZydis\.so[.0-9]*", Path(hwlens.path).read_bytes())
    if not name or platform.machine() != "x86_64":
        pytest.skip("the timer does not load Zydis here")
    library = tmp_path / name.group().decode()
    library.write_text("no library")
    result = hwlens("record", "--source", "timer", "-o", tmp_path / "out.data", "--",
                    "touch", tmp_path / "ran", env={"LD_LIBRARY_PATH": str(tmp_path)}, status=1)
    assert "cannot load a library" in result.stderr
    assert list(tmp_path.iterdir()) == [library]
