#!/usr/bin/env python3
"""Reports on Arm SPE packets beside perf's. Usage: spe.py [RECORDS]

HWLENS_PERF names another perf than the newest, which `scripts/test --all` fetches.
"""
import json
import os
import re
import sys
from pathlib import Path

from harness import HWLENS, ROOT, measure, output_of, scratch, show, show_ratio, tool

KEYS = "mem,sym,dso"
MOST_MEGABYTES = 160
FEW = 1600
NEWEST_PERF = ROOT / "build/cache/newest-perf/perf"
PERF = os.environ.get("HWLENS_PERF", str(NEWEST_PERF) if NEWEST_PERF.exists() else "perf")
THEIRS = [PERF, "report", "--stdio", "--mem-mode", "--itrace=M", "-n", "-s", KEYS, "-i"]


def recording(records: int, *kind: str) -> Path:
    path = scratch("-".join(["spe", *kind, f"{records}.data"]))
    if not path.exists():
        output_of([tool("spe-recording"), path, records, *kind])
    return path


def check_complete(path: Path, records: int) -> None:
    report = json.loads(output_of([HWLENS, "report", "-s", "mem", "--format", "json", "-i", path]))
    if sum(row["samples"] for row in report["rows"]) != records:
        sys.exit("hwlens does not report every record, so the times would not compare")


def check_peer(path: Path, records: int) -> None:
    counts = re.findall(r"^ +[\d.]+% +(\d+) ", output_of([*THEIRS, path]), re.M)
    if sum(map(int, counts)) != records:
        sys.exit(f"{PERF} does not report every record, so the times would not compare")


def compare(records: int, *kind: str) -> None:
    check_peer(recording(FEW, *kind), FEW)
    path = recording(records, *kind)
    check_complete(path, records)
    print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB; "
          f"{output_of([PERF, '--version']).strip()}")
    peer = measure([*THEIRS, path], runs=1)
    show(f"perf report --mem-mode --itrace=M -s {KEYS}", peer)
    for arguments in (f"report -s {KEYS}", f"report -s {KEYS} -j 1", "report", "sharing"):
        timing = measure([HWLENS, *arguments.split(), "-i", path], runs=3)
        show(f"hwlens {arguments}", timing)
        if arguments.endswith(KEYS):
            show_ratio("  faster than perf", peer.seconds / timing.seconds, 20)
        show_ratio(f"  room under {MOST_MEGABYTES} MB", MOST_MEGABYTES / timing.peak_megabytes, 1)


def main() -> None:
    records = int(sys.argv[1]) // 16 * 16 if len(sys.argv) > 1 else 10_000_000
    compare(records)
    compare(records, "ragged")


if __name__ == "__main__":
    main()
