#!/usr/bin/env python3
"""The CPU time of programs under `record`, the recorder's included, as a multiple of their own.

Usage: tracker.py [NAME...]

On a shared machine a run can take twice as long as the next, so the fastest of each kind counts.
The recorder's CPU time and the samples in the tracker are also given as shares of the program's own
time in the same runs."""
import json
import math
import sys
from pathlib import Path

from harness import HWLENS, ROOT, Command, output_of, scratch, tool
from programs import PROGRAMS, Workload, started, workload

RUNS = 7
PATH = scratch("tracker.data")
RECORD: Command = [HWLENS, "record", "-q", "-N", "-o", PATH]
# The patterns of tools/allocate.c, with their counts and goals.
PATTERNS = {"trees": (26_000_000, 1.3), "churn": (50_000_000, None), "list": (10_000_000, None)}
GOAL_FOR_PROGRAMS = 1.1
# A second program that builds trees, where it lies beside the checkout.
CHURN_SOURCE, GOAL_FOR_CHURN = ROOT.parent / "shared/faults/programs/malloc_churn.c", 1.3
NAMES = [*PATTERNS, CHURN_SOURCE.stem, *PROGRAMS]


def timed(path: Path) -> Command:
    script = f'LC_ALL=C TIMEFORMAT="%U %S"; {{ time "$@" 2>/dev/null; }} 2>"{path}"'
    return ["bash", "-c", script, "bash"]


def cpu_seconds(work: Workload, wrapper: Command) -> tuple[float, float]:
    """With the wrapper's own and without it. A server's clients are not counted."""
    outer, inner = scratch("tracker.outer"), scratch("tracker.inner")
    with started(work, [*timed(outer), *wrapper, *timed(inner)]):
        pass
    whole, program = (sum(map(float, path.read_text().split())) for path in (outer, inner))
    return whole, program


def share_in_tracker() -> float:
    report = json.loads(output_of([HWLENS, "report", "-i", PATH, "-s", "dso", "--format", "json"]))
    return float(report["events"][0]["in_heap_tracker"] / report["events"][0]["samples"])


def compare(name: str, work: Workload, goal: float | None) -> None:
    alone = untracked = tracked = math.inf
    own = recorder = tracker = 0.0
    for _ in range(RUNS):
        alone = min(alone, cpu_seconds(work, [])[0])
        untracked = min(untracked, cpu_seconds(work, [*RECORD, "--no-heap", "--"])[0])
        whole, program = cpu_seconds(work, [*RECORD, "--"])
        share = share_in_tracker()
        tracked = min(tracked, whole)
        recorder += whole - program
        tracker += program * share
        own += program * (1 - share)
    verdict = f"  (goal {goal}: {'met' if tracked / alone <= goal else 'MISSED'})" if goal else ""
    print(f"{name:<16}{alone:7.2f} s{untracked / alone:10.2f} x{tracked / alone:10.2f} x"
          f"{recorder / own:10.1%}{tracker / own:10.1%}{verdict}", flush=True)


def main() -> None:
    print(f"{'':<16}{'alone':>9}{'--no-heap':>12}{'with heap':>12}{'recorder':>10}{'tracker':>10}")
    for name in sys.argv[1:] or NAMES:
        if name in PATTERNS:
            count, goal = PATTERNS[name]
            compare(name, Workload([tool("allocate"), name, count]), goal)
        elif name == CHURN_SOURCE.stem and CHURN_SOURCE.exists():
            output_of(["cc", "-O2", "-g", "-o", scratch(name), CHURN_SOURCE])
            compare(name, Workload([scratch(name)]), GOAL_FOR_CHURN)
        elif name == CHURN_SOURCE.stem:
            print(f"skipped {name}: its source is absent")
        elif name in PROGRAMS:
            compare(name, workload(name, scratch("")), GOAL_FOR_PROGRAMS)
        else:
            sys.exit(f"unknown name {name}: choose from {', '.join(NAMES)}")


if __name__ == "__main__":
    main()
