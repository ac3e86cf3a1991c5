"""`export` and `diff`, and the engines and viewers that read the exports."""
import csv
import gzip
import io
import json
import random
import re
import shutil
import subprocess

import pytest
import samples
import words
from conftest import ROOT, Program, cache_lock
from recordings import Recording


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return samples.everything(rounds=10).write(tmp_path_factory.mktemp("export") / "perf.data")


def test_csv_and_jsonl_have_a_row_for_each_sample(hwlens, path):
    lines = [
        json.loads(line)
        for line in hwlens("export", "--format", "jsonl", "-i", path).stdout.splitlines()
    ]
    assert len(lines) == 41
    assert {key: lines[2][key] for key in lines[2] if key not in ("time", "data")} == dict(
        event="cpu/mem-loads/", pid=1000, tid=1000, comm="server", cpu=0, ip="0x400000", sym=None,
        dso="server", address="0x7f0000001000", op="load", level="remote RAM",
        locality="other socket", latency=300, weight=300)
    rows = csv.DictReader(io.StringIO(hwlens("export", "--format", "csv", "-i", path).stdout))
    assert list(rows) == [{key: "" if value is None else str(value) for key, value in line.items()}
                          for line in lines]


def test_folded_stacks_carry_the_weight(hwlens, path):
    stores, far = 10, sum(range(300, 310))
    shared, attached = sum(range(80, 90)), sum(range(500, 510))
    assert hwlens("export", "--format", "folded", "-i", path, "-e", "mem-loads").stdout == \
        f"server;[server];[server] {stores + far + shared + attached}\n"


@pytest.mark.heavy
def test_pprof_reads_the_profile_and_its_labels(hwlens, installed, path, tmp_path):
    hwlens("export", "--format", "pprof", "-i", path, "-o", tmp_path / "profile.pb.gz")
    assert b"remote RAM" in gzip.decompress((tmp_path / "profile.pb.gz").read_bytes())
    tags = installed("go")("tool", "pprof", "-tags", tmp_path / "profile.pb.gz").stdout
    assert re.search(rf"{sum(range(500, 510))}\.0 .*: CXL", tags) and " data: " in tags


@pytest.fixture(scope="module")
def duckdb(home):
    with cache_lock("duckdb") as folder:
        if not shutil.which("duckdb") and not folder.exists() and shutil.which("micromamba"):
            subprocess.run(
                ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "duckdb-cli"],
                capture_output=True, check=False)
    program = shutil.which("duckdb") or shutil.which("duckdb", path=folder / "bin")
    if not program:
        pytest.skip("DuckDB is not installed, and micromamba could not fetch it")
    return Program(program, HOME=home)


@pytest.mark.heavy
def test_the_documented_fleet_query(hwlens, duckdb, tmp_path):
    (tmp_path / "fleet").mkdir()
    for host, rounds in (("alpha", 2), ("beta", 5)):
        hwlens("export", "-i", samples.everything(host, rounds).write(tmp_path / host), "-o",
               tmp_path / f"fleet/{host}.csv")
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.S)[1]
    rows = json.loads(duckdb("-json", "-c", query, cwd=tmp_path).stdout)
    assert [(row["comm"], int(row["cycles"])) for row in rows if row["level"] == "CXL"] == \
        [("beta", sum(range(500, 505))), ("alpha", 1001)]


def two_files(tmp_path, name, share, count, base, seed):
    generator = random.Random(seed)
    recording = Recording()
    recording.event()
    recording.mmap(base, 0x1000, "/data/index", access="rw-p")
    recording.mmap(base + 0x1000, 0x1000, "/data/rows", access="rw-p")
    for _ in range(count):
        recording.sample(addr=base + (0 if generator.random() < share else 0x1000),
                         data_src=words.DRAM, weight=generator.choice([50, 150]))
    return recording.write(tmp_path / name)


def test_recordings_are_compared_by_name_and_share(hwlens, tmp_path):
    before = two_files(tmp_path, "before", 0.3, 2000, 0x10000, 1)
    again = two_files(tmp_path, "again", 0.3, 6000, 0x900000, 2)
    after = two_files(tmp_path, "after", 0.6, 2000, 0x500000, 3)
    rows = hwlens.rows("diff", before, again, "--fail-over", 0)
    assert {"[index]", "[rows]"} <= {row["name"] for row in rows}
    assert all(row["within_noise"] for row in rows)

    row, = (row for row in hwlens.rows("diff", before, after) if row["name"] == "[index]")
    assert not row["within_noise"] and abs(row["change"] - 30) < row["noise"] < 8
    hwlens("diff", before, after, "--fail-over", 20, status=1)
    hwlens("diff", before, after, "--fail-over", 40)


def test_one_sample_proves_no_change(hwlens, tmp_path):
    rows = hwlens.rows("diff", two_files(tmp_path, "many", 0.1, 2000, 0x10000, 1),
                       two_files(tmp_path, "one", 1, 1, 0x10000, 2))
    assert rows and all(row["within_noise"] for row in rows)


def test_counts_are_compared_in_percent_with_their_spread(hwlens, tmp_path, path):
    (tmp_path / "a").write_text("1000,,cycles,1.00%,9,100.00,,\n500,,branches,5.00%,9,100.00,,\n"
                                "7,,faults,0.00%,9,100.00,,\n")
    (tmp_path /
     "b").write_text("  1,200      cycles   ( +-  1.00% )\n    520      branches ( +-  5.00% )\n")
    rows = {row["name"]: row for row in hwlens.rows("diff", tmp_path / "a", tmp_path / "b")}
    assert [(rows[name]["change"], rows[name]["within_noise"])
            for name in ("cycles", "branches", "faults")] == [(20, False), (4, True), (None, None)]
    hwlens("diff", tmp_path / "a", tmp_path / "b", "--fail-over", 10, status=1)
    hwlens("diff", tmp_path / "b", tmp_path / "a", "--fail-over", 10)
    assert "two recordings" in hwlens("diff", path, tmp_path / "a", status=1).stderr


def test_diff_refuses_what_it_would_ignore_and_names_damage(hwlens, tmp_path):
    recording, counts = samples.everything().write(tmp_path / "p"), tmp_path / "counts"
    counts.write_text("5,,cycles,1,100.00,,\n")
    assert "for recordings" in hwlens("diff", "-e", "cycles", counts, counts, status=2).stderr
    assert "for saved counts" in hwlens("diff", "-M", "a", recording, recording, status=2).stderr
    (tmp_path / "cut").write_bytes(recording.read_bytes()[:12])
    assert "is not;" not in hwlens("diff", recording, tmp_path / "cut", status=1).stderr
