#!/usr/bin/env python3
"""How many samples of real programs get a type and a field, and how long the report takes.

Usage: typing_coverage.py [--rows] [NAME...]     --rows also prints each one's ten top fields

Everything is recorded without privileges. The peer is `perf report -s typeoff`, of $HWLENS_PERF or
else of the installed perf, if that is new enough to have the key."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import HWLENS, Command, measure, output_of, scratch, unprivileged
from programs import Workload, started, workload

PERF = os.environ.get("HWLENS_PERF", "perf")


@dataclass
class Case:
    program: str
    goals: tuple[int, int]  # percent with a type, and with a struct field
    attached: bool = False


CASES = {
    "lua": Case("lua", (80, 70)),
    "sqlite": Case("sqlite", (65, 27)),
    "redis": Case("redis", (70, 40)),
    "redis-attached": Case("redis", (70, 40), attached=True),
    "redis-jemalloc": Case("redis-jemalloc", (70, 40)),
    "ninja": Case("ninja", (65, 45)),
}


def record_attached(work: Workload, user: list[str], recorder: Command) -> None:
    with started(work, user) as server:
        recording = subprocess.Popen([*user, *map(str, recorder), "-p", str(server.pid)])
        time.sleep(0.5)
    if recording.wait() != 0:
        sys.exit("recording failed")


def record(name: str, case: Case) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        work, user = workload(case.program, home), unprivileged(home)
        recorder: Command = [HWLENS, "record", "-q", "-o", home / "recording"]
        if case.attached:
            record_attached(work, user, recorder)
        else:
            with started(work, [*user, *recorder, "--"]):
                pass
        return Path(shutil.copy(home / "recording", scratch(f"typing-{name}.data")))


def rows_of(path: Path, keys: str) -> list[dict[str, Any]]:
    """Of the first event; page faults may follow."""
    rows = json.loads(output_of([HWLENS, "report", "-i", path, "-s", keys, "--top", 0,
                                 "--format", "json"]))["rows"]
    return [row for row in rows if row["event"] == rows[0]["event"]]


def has_field(row: dict[str, Any]) -> bool:
    return row["field"].startswith(row["type"] + ".") and not row["field"].endswith("(no field)")


def peer_seconds(path: Path) -> str:
    command: Command = [PERF, "report", "-f", "-i", path, "--stdio", "-s", "typeoff"]
    works = shutil.which(PERF) and subprocess.run(
        list(map(str, command)), check=False, capture_output=True).stdout.count(b"Data Type")
    return f"{measure(command, runs=1).seconds:.2f} s" if works else "no such key"


def show_row(*cells: object) -> None:
    print(f"{cells[0]:<16}" + "".join(f"{cell:>13}" for cell in cells[1:]), flush=True)


def show_case(name: str, case: Case, with_rows: bool) -> None:
    path = record(name, case)
    rows = rows_of(path, "type,field,evidence")
    samples: int = sum(row["samples"] for row in rows)

    def share(chosen: list[dict[str, Any]]) -> float:
        return 100 * float(sum(row["samples"] for row in chosen)) / samples

    typed = [row for row in rows if not row["evidence"].startswith("none")]
    shares = share(typed), share([row for row in typed if has_field(row)])
    no_access = share([row for row in rows if row["evidence"] == "none: no memory access"])
    seconds = measure([HWLENS, "report", "-i", path, "-s", "field"], runs=3).seconds
    is_met = all(found >= goal for found, goal in zip(shares, case.goals))
    show_row(name, samples, *(f"{found:.0f}%" for found in (*shares, no_access)),
             f"{case.goals[0]}, {case.goals[1]}", "met" if is_met else "MISSED",
             f"{seconds:.2f} s", peer_seconds(path))
    for row in rows_of(path, "field,srcline")[:10] if with_rows else []:
        print(f"    {row['percent']:5.1f}%  {row['field']}  {row['srcline']}")


def main() -> None:
    names = [word for word in sys.argv[1:] if word != "--rows"] or list(CASES)
    if unknown := set(names) - set(CASES):
        sys.exit(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(CASES)}")
    show_row("program", "samples", "with a type", "with a field", "no access", "goals", "",
             "report", "perf")
    for name in names:
        show_case(name, CASES[name], "--rows" in sys.argv)


if __name__ == "__main__":
    main()
