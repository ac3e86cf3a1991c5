#!/usr/bin/env python3
"""`metrics` on a million rows of interval counts, and the memory of a long `stat -I`."""
import random
from pathlib import Path

from harness import HWLENS, measure, output_of, scratch, show, tool

EVENTS = ["PM_RUN_INST_CMPL", "PM_DATA_FROM_L2", "PM_DATA_FROM_L3", "PM_DATA_FROM_LMEM",
          "PM_LD_DEMAND_MISS_L1"]


def counts(rows: int) -> Path:
    path, generator = scratch(f"counts-{rows}.csv"), random.Random(1)
    with path.open("w") as file:
        for row in range(rows):
            file.write(f"{row // 40 + 1}.000000000,CPU{row // 5 % 8},{generator.randrange(10**9)},,"
                       f"{EVENTS[row % 5]},1000000000,100.00,,\n")
    return path


def peak_kibibytes(intervals: int) -> str:
    """From the process itself: what wait() reports is never below this interpreter's own."""
    script = f"sleep {intervals / 1000}; grep VmHWM /proc/$PPID/status"
    return output_of([HWLENS, "stat", "-I", 1, "--format", "csv", "-o", "/dev/null", "-e",
                      "task-clock,page-faults", "--", "sh", "-c", script]).split()[1]


def main() -> None:
    for rows in (100_000, 1_000_000):
        path = counts(rows)
        for form in ("text", "json"):
            show(f"metrics --format {form}, {rows:,} rows",
                 measure([HWLENS, "metrics", "--model", "power10", "--format", form, path], runs=3))
    print(output_of([tool("reals")]), end="")
    for intervals in (100, 3600, 14400):
        print(f"stat -I, peak after {intervals} intervals: {peak_kibibytes(intervals)} KiB")


if __name__ == "__main__":
    main()
