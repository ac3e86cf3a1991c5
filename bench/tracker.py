#!/usr/bin/env python3
"""The CPU time of programs under `record`, the recorder's included, as a multiple of their own.

Usage: tracker.py [NAME...]"""
import statistics
import sys

from harness import HWLENS, Command, scratch, tool
from programs import PROGRAMS, Workload, started, workload

RUNS = 5
RECORD: Command = [HWLENS, "record", "-q", "-N", "-o", scratch("tracker.data")]
# The patterns of tools/allocate.c, with their counts and goals.
PATTERNS = {"trees": (26_000_000, 1.3), "churn": (50_000_000, None), "list": (10_000_000, None)}
GOAL_FOR_PROGRAMS = 1.1


def cpu_seconds(work: Workload, wrapper: Command) -> float:
    """Of the wrapper and all that it starts, but not of a server's clients."""
    times = scratch("tracker.times")
    script = f'LC_ALL=C TIMEFORMAT="%U %S"; {{ time "$@" 2>/dev/null; }} 2>"{times}"'
    with started(work, ["bash", "-c", script, "bash", *wrapper]):
        pass
    return sum(map(float, times.read_text().split()))


def compare(name: str, work: Workload, goal: float | None) -> None:
    """The three ways take turns, and the ratios are medians of those within a round."""
    wrappers: list[Command] = [[], [*RECORD, "--no-heap", "--"], [*RECORD, "--"]]
    rounds = [[cpu_seconds(work, wrapper) for wrapper in wrappers] for _ in range(RUNS)]
    alone = statistics.median(times[0] for times in rounds)
    untracked, tracked = (statistics.median(times[way] / times[0] for times in rounds)
                          for way in (1, 2))
    verdict = f"  (goal {goal}: {'met' if tracked <= goal else 'MISSED'})" if goal else ""
    print(f"{name:<16}{alone:7.2f} s{untracked:10.2f} x{tracked:10.2f} x{verdict}", flush=True)


def main() -> None:
    print(f"{'':<16}{'alone':>9}{'--no-heap':>12}{'with heap':>12}")
    for name in sys.argv[1:] or [*PATTERNS, *PROGRAMS]:
        if name in PATTERNS:
            count, goal = PATTERNS[name]
            compare(name, Workload([tool("allocate"), name, count]), goal)
        elif name in PROGRAMS:
            compare(name, workload(name, scratch("")), GOAL_FOR_PROGRAMS)
        else:
            sys.exit(f"unknown name {name}: choose from {', '.join([*PATTERNS, *PROGRAMS])}")


if __name__ == "__main__":
    main()
