#!/usr/bin/env python3
"""Reports beside `perf mem report` and `cat`, on 10 million samples from each generator."""
import json
import sys
from pathlib import Path

from harness import HWLENS, measure, output_of, run_once, show, show_ratio
from profiles import profile, synthetic

KEYS = "mem,sym,dso"
SAMPLES = 10_000_000
MOST_GROWTH = 12  # of the time, for ten times the samples

# The least ratio to perf, which every run must reach, and the most megabytes.
GOALS = {
    f"report -s {KEYS}": (40, 128),
    f"report -s {KEYS} --top {SAMPLES}": (None, 128),
    "report": (None, 128),
    "sharing": (10, 160),
    "sharing --format json": (None, 160),
    "report --format html": (8, 200),
}


def check_complete(path: Path) -> None:
    """A fast report that missed samples or symbols would prove nothing."""
    rows = json.loads(output_of([HWLENS, "report", "-i", path, "-s", KEYS, "--format", "json"]))
    named = sum(row["samples"] for row in rows["rows"] if not row["sym"].startswith("0x"))
    if named != SAMPLES:
        sys.exit(f"the report names {named} of {SAMPLES} samples; if the system's libraries have "
                 f"changed, delete {path}")


def compare(path: Path, tenth: Path) -> None:
    cat = measure(["cat", path])
    show(f"cat {path.name}", cat)
    peer = measure(["perf", "mem", "report", "--stdio", "-i", path, "-s", KEYS], runs=1)
    show(f"perf mem report --stdio -s {KEYS}", peer)
    for arguments, (goal, most_megabytes) in GOALS.items():
        command = [str(HWLENS), *arguments.split(), "-i"]
        runs = sorted((run_once([*command, path]) for _ in range(5)), key=lambda run: run.seconds)
        median = runs[len(runs) // 2]
        show(f"hwlens {arguments}", median)
        show_ratio("  faster than perf", peer.seconds / median.seconds)
        show_ratio("  in the slowest run", peer.seconds / runs[-1].seconds, goal)
        show_ratio("  as long as cat", median.seconds / cat.seconds)
        show_ratio(f"  room under {most_megabytes} MB",
                   most_megabytes / max(run.peak_megabytes for run in runs), goal=1)
        show_ratio(f"  room under {MOST_GROWTH} times the time of a tenth",
                   MOST_GROWTH * measure([*command, tenth]).seconds / median.seconds, goal=1)


def main() -> None:
    compare(profile(SAMPLES), profile(SAMPLES // 10))
    check_complete(profile(SAMPLES))
    large, small = synthetic(SAMPLES), synthetic(SAMPLES // 10)
    if large and small:
        compare(large, small)
    else:
        print("skipped the second generator: ../shared/tools/synth.c is absent")


if __name__ == "__main__":
    main()
