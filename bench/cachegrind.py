#!/usr/bin/env python3
"""The estimated level of the real programs' costliest data, beside Cachegrind's simulation.

Usage: cachegrind.py [PROGRAM...]   Each simulation takes minutes, and is kept for the next run.

Cachegrind counts misses by source line, in L1 and in the last level, which get this machine's
sizes. A row of data has the counts of the lines that it was sampled on, in the share that it has
of each. Its level is the one whose accesses cost most, at the cycles in CYCLES."""
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from footprint import data_caches
from harness import HWLENS, output_of, scratch
from programs import started, workload

TOP_ROWS = 10
CYCLES = {"L1": 1, "L2 or L3": 20, "memory": 200}


def run(name: str, *prefix: str | Path) -> None:
    with tempfile.TemporaryDirectory() as folder, started(workload(name, Path(folder)), prefix):
        pass


def simulate(name: str) -> dict[str, Counter[str]]:
    """For each "file:line", the accesses that each level served."""
    path = scratch(f"{name}.cachegrind")
    if not path.exists():
        first, last = ("{size},{ways},{line}".format(**data_caches()[at]) for at in (0, -1))
        run(name, "valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes", f"--D1={first}",
            f"--LL={last}", f"--cachegrind-out-file={path}")
    served: dict[str, Counter[str]] = defaultdict(Counter)
    file, events = "", []
    for line in path.read_text(errors="replace").splitlines():
        if line.startswith("events:"):
            events = line.split()[1:]
        elif line.startswith("fl="):
            file = Path(line[3:]).name
        elif line[:1].isdigit():
            number, *values = line.split()
            count = Counter(dict(zip(events, map(int, values))))
            first_misses, last_misses = count["D1mr"] + count["D1mw"], count["DLmr"] + count["DLmw"]
            served[f"{file}:{number}"].update({"L1": count["Dr"] + count["Dw"] - first_misses,
                                               "L2 or L3": first_misses - last_misses,
                                               "memory": last_misses})
    return served


def report(path: Path, keys: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(
        output_of([HWLENS, "report", "-i", path, "-s", keys, "--format", "json"]))["rows"]
    return rows


def compare(name: str) -> None:
    served, path = simulate(name), scratch(f"{name}.footprint.data")
    run(name, HWLENS, "record", "-q", "--source", "timer", "-o", path, "--")
    pairs = [row for row in report(path, "data,srcline") if "[no address]" not in row["data"]]
    on_line: Counter[str] = Counter()
    for pair in pairs:
        on_line[pair["srcline"]] += pair["samples"]
    rows = agreed = samples = agreed_samples = 0
    for row in [row for row in report(path, "data") if row["fits"]][:TOP_ROWS]:
        cost = {level: sum(cycles * served[pair["srcline"]][level] * pair["samples"]
                           / on_line[pair["srcline"]] for pair in pairs
                           if pair["data"] == row["data"]) for level, cycles in CYCLES.items()}
        theirs = max(cost, key=cost.__getitem__) if any(cost.values()) else None
        agrees = theirs is not None and row["fits"] in theirs
        print(f"  {row['percent']:5.1f}%  {row['fits']:<7}{theirs or 'no lines':<9}"
              f"{'' if agrees or not theirs else 'DIFFERS':<8}{row['data'][:70]}", flush=True)
        if theirs:
            rows, samples = rows + 1, samples + row["samples"]
            agreed, agreed_samples = agreed + agrees, agreed_samples + agrees * row["samples"]
    print(f"{name}: {agreed} of {rows} rows agree, with {100 * agreed_samples / samples:.0f}% of "
          "their time", flush=True)


if __name__ == "__main__":
    for program in sys.argv[1:] or ("lua", "sqlite", "ninja", "redis"):
        compare(program)
