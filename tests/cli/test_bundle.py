"""Bundles of `doctor --self-test`: what one may hold, and its replay as a machine.
The stored one of aarch64 is from QEMU's Neoverse N1, less its recording, since QEMU has no caches.
HWLENS_BUNDLES may name a folder of further bundles to replay."""
import csv
import errno
import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import ROOT, Program

FOLDERS = [ROOT / "tests/stored", *filter(None, [os.environ.get("HWLENS_BUNDLES")])]
BUNDLES = [path for folder in FOLDERS for path in sorted(Path(folder).glob("*.tar.gz"))]
SHARES = {"hardware": "share of sampled cost on the array that is read",
          "timer": "share of timer samples on that array"}


def unpack(bundle, folder):
    subprocess.run(["tar", "-xzf", bundle, "-C", folder], check=True)
    return folder / "hwlens-bundle"


def replay(tool, folder):
    return json.loads(tool("replay-bundle")(folder).stdout)


def abilities(doctor):
    """Whether the timer works depends on the architecture that replays."""
    return {row["check"]: row["works"] for row in doctor["rows"] if "timer" not in row["check"]}


def check_bundle(hwlens, tool, folder):
    summary = json.loads((folder / "bundle.json").read_text())
    assert summary["bundle"] == 1, "this bundle is of a later version"
    replayed = replay(tool, folder)
    assert replayed["unanswered"] == 0, "hwlens now asks for events that this machine never saw"
    assert abilities(replayed) == abilities(json.loads((folder / "doctor.json").read_text()))
    rows = hwlens.rows("doctor", "--sysfs", folder / "sys")
    facts = {row["check"]: row["finding"] for row in rows}
    assert facts["kernel"] == summary["kernel"] and summary["cpuid"] in facts["CPU"]

    start = int(summary["array_start"], 16)
    least = {row["check"]: row["least"] for row in summary["rows"]}
    for path in folder.glob("*.data"):
        rows = hwlens.rows("report", "-i", path, "-s", "dcacheline")
        on_array = sum(row["weight"] for row in rows if row["dcacheline"]
                       and -256 < int(row["dcacheline"], 16) - start < summary["array_bytes"])
        assert on_array >= least[SHARES[path.stem]] * sum(row["weight"] for row in rows) > 0


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: path.name)
def test_a_bundle_replays_as_its_machine(hwlens, tool, tmp_path, bundle):
    check_bundle(hwlens, tool, unpack(bundle, tmp_path))


@pytest.mark.heavy
def test_the_replay_takes_its_answers_from_the_log(tool, tmp_path):
    folder = unpack(ROOT / "tests/stored/bundle-1.tar.gz", tmp_path)
    assert abilities(replay(tool, folder))["whole machine"]
    heading, *rows = csv.reader(io.StringIO((folder / "opens.csv").read_text()))
    for row in rows:
        if row[heading.index("target")] == "cpu":
            row[heading.index("errno")] = str(errno.EACCES)
    (folder / "opens.csv").write_text("".join(",".join(row) + "\n" for row in [heading, *rows]))
    assert not abilities(replay(tool, folder))["whole machine"]


def test_the_bundle_and_the_results_cannot_share_a_file(hwlens):
    assert "a file each" in hwlens("doctor", "--bundle", "-", status=2).stderr


@pytest.mark.heavy
def test_a_new_bundle_replays_and_names_nobody(hwlens, tool, tmp_path, can_measure):
    home = tmp_path / "secret-user"
    home.mkdir()
    doctor = Program(shutil.copy(hwlens.path, home), HOME=home)
    doctor("doctor", "--self-test", "--bundle", home / "b.tar.gz", cwd=home, status=None)
    folder = unpack(home / "b.tar.gz", tmp_path)
    check_bundle(hwlens, tool, folder)

    with tarfile.open(home / "b.tar.gz") as archive:
        assert {(member.uid, member.uname, member.mtime) for member in archive} == {(0, "", 0)}
    contents = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"secret-user" not in contents and b"kallsyms" not in contents
    recordings = list(folder.glob("*.data"))
    assert recordings or "timer sampling" not in can_measure
    for path in recordings:
        assert socket.gethostname() not in hwlens.json("info", "-i", path).values()
        process, = hwlens.rows("report", "-i", path, "-s", "pid,comm")
        assert process["comm"] == "hwlens"
        assert hwlens.rows("report", "-i", path, "-s", "dso")[0]["dso"] == "hwlens"
