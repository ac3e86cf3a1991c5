#!/usr/bin/env python3
"""Reports on Arm SPE packets beside perf's. Usage: spe.py [RECORDS]

HWLENS_BENCH_PERF names another perf than the newest, which `scripts/test --all` fetches.
"""
import json
import os
import re
import sys
from pathlib import Path

from harness import HWLENS, ROOT, measure, output_of, scratch, show, show_ratio, tool

KEYS = "mem,sym,dso"
MOST_MEGABYTES = 160
NEWEST_PERF = ROOT / "build/cache/newest-perf/perf"
PERF = os.environ.get("HWLENS_BENCH_PERF", str(NEWEST_PERF) if NEWEST_PERF.exists() else "perf")
THEIRS = [PERF, "report", "--stdio", "--mem-mode", "--itrace=M", "-n", "-s", KEYS, "-i"]


def recording(records: int) -> Path:
    path = scratch(f"spe-{records}.data")
    if not path.exists():
        output_of([tool("spe-recording"), path, records])
    return path


def check_complete(records: int) -> None:
    rows = json.loads(output_of([HWLENS, "report", "-s", KEYS, "--format", "json", "-i",
                                 recording(records)]))["rows"]
    if sum(row["samples"] for row in rows) != records:
        sys.exit("hwlens does not report every record, so the times would not compare")


def check_peer(records: int) -> None:
    counts = re.findall(r"^ +[\d.]+% +(\d+) ", output_of([*THEIRS, recording(records)]), re.M)
    if sum(map(int, counts)) != records:
        sys.exit(f"{PERF} does not report every record, so the times would not compare")


def main() -> None:
    records = int(sys.argv[1]) // 16 * 16 if len(sys.argv) > 1 else 10_000_000
    check_peer(1600)
    path = recording(records)
    print(f"{records:,} SPE records, {path.stat().st_size / 1e6:.0f} MB; "
          f"{output_of([PERF, '--version']).strip()}")
    peer = measure([*THEIRS, path], runs=1)
    show(f"perf report --mem-mode --itrace=M -s {KEYS}", peer)
    for arguments, goal in ((f"report -s {KEYS}", 20), (f"report -s {KEYS} -j 1", None),
                            ("report", None), ("sharing", None)):
        timing = measure([HWLENS, *arguments.split(), "-i", path])
        show(f"hwlens {arguments}", timing)
        show_ratio("  faster than perf", peer.seconds / timing.seconds, goal)
        show_ratio(f"  room under {MOST_MEGABYTES} MB", MOST_MEGABYTES / timing.peak_megabytes, 1)
    check_complete(records)


if __name__ == "__main__":
    main()
