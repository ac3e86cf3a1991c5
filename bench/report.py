#!/usr/bin/env python3
"""`hwlens report` beside `perf mem report` and `cat`, on one generated recording."""
import argparse
import json
import sys
from pathlib import Path

from harness import HWLENS, measure, output_of, show, show_ratio
from profiles import profile

KEYS = "mem,sym,dso"
MOST_MEGABYTES = 128


def check_complete(path: Path, samples: int) -> None:
    """A fast report that missed samples or symbols would prove nothing."""
    rows = json.loads(output_of([HWLENS, "report", "-i", path, "-s", KEYS, "--format", "json"]))
    named = sum(row["samples"] for row in rows["rows"] if not row["sym"].startswith("0x"))
    if named != samples:
        sys.exit(f"the report names {named} of {samples} samples; if the system's libraries have "
                 f"changed, delete {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000_000)
    parser.add_argument("--without-perf", action="store_true", help="skip the slow peer")
    options = parser.parse_args()
    path = profile(options.samples)
    print(f"{options.samples:,} samples, {path.stat().st_size / 1e6:,.0f} MB")

    report = [str(HWLENS), "report", "-i", str(path)]
    cat = measure(["cat", path])
    show("cat", cat)
    # Every row, as perf prints every row.
    ours = measure([*report, "-s", KEYS, "--top", options.samples])
    show(f"hwlens report -s {KEYS}", ours)
    others: list[list[str]] = [["-s", KEYS, "-j", "1"], [], ["-s", "dcacheline"],
                               ["-s", "symbol_daddr"]]
    for arguments in others:
        show(" ".join(["hwlens report", *arguments]), measure([*report, *arguments], runs=3))

    if not options.without_perf:
        peer = measure(["perf", "mem", "report", "--stdio", "-i", path, "-s", KEYS], runs=1)
        show(f"perf mem report --stdio -s {KEYS}", peer)
        show_ratio("faster than perf", peer.seconds / ours.seconds, goal=40)
    show_ratio("as long as cat", ours.seconds / cat.seconds)
    show_ratio(f"room under {MOST_MEGABYTES} MB", MOST_MEGABYTES / ours.peak_megabytes, goal=1)
    check_complete(path, options.samples)


if __name__ == "__main__":
    main()
