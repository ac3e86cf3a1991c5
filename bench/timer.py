#!/usr/bin/env python3
"""The timer's accuracy on data that is known by construction, and its coverage of real programs.

Usage: timer.py [MILLISECONDS for each known workload]"""
import json
import random
import shutil
import sys
from pathlib import Path
from typing import Any, Callable

from harness import BUILD, HWLENS, ROOT, Command, output_of, scratch

WORKLOADS = ["gather", "scatter", "search", "stream", "chase", "index-chase", "locked-add",
             "false-sharing", "thread-local", "rep-movs"]
QUERY = ("create table t as select random() a, hex(random()) b from generate_series(1, 300000);"
         "create index i on t(a); select count(distinct b) from t;")
STEPS_IN_A_BURST = 100

Sample = dict[str, Any]


def record(command: Command) -> tuple[str, list[Sample]]:
    """What the command printed, and its samples."""
    path = scratch("timer.data")
    printed = output_of([HWLENS, "record", "-q", "--source", "timer", "--no-heap", "--all-user",
                         "-o", path, "--", *command])
    rows = json.loads(output_of([HWLENS, "dump", "-i", path, "--format", "json"]))["rows"]
    return printed, [row for row in rows
                     if row["record"] == "SAMPLE" and row.get("mode") == "user"]


def percent(samples: list[Sample], holds: Callable[[Sample], bool]) -> str:
    return f"{100 * sum(map(holds, samples)) / len(samples):.1f}%"


def show_row(*cells: object) -> None:
    print(f"{cells[0]:<14}" + "".join(f"{cell:>14}" for cell in cells[1:]), flush=True)


def accuracy(milliseconds: int) -> None:
    program = scratch("known_data")
    output_of(["cc", "-O2", "-s", "-pthread", ROOT / "tests/programs/known_data.c", "-o", program])
    show_row("workload", "samples", "on its data", "elsewhere", "no address")
    for workload in WORKLOADS:
        printed, samples = record([program, workload, milliseconds])
        start, size = (int(word, 0) for word in printed.split())
        show_row(workload, len(samples),
                 percent(samples, lambda sample: 0 <= int(sample["addr"], 16) - start < size),
                 percent(samples, lambda sample: sample["addr"] != "0x0"
                         and not 0 <= int(sample["addr"], 16) - start < size),
                 percent(samples, lambda sample: int(sample["addr"], 16) == 0))


def shuffled_lines() -> Path:
    path = scratch("shuffled-lines.txt")
    generator = random.Random(1)
    path.write_text("".join(f"{generator.getrandbits(40)}\n" for _ in range(500_000)))
    return path


def real_programs() -> list[Command]:
    lines = shuffled_lines()
    commands: list[Command] = [["sort", "--parallel=1", "-o", scratch("sorted.txt"), lines],
                               ["xz", "-T1", "-2", "--keep", "--force", lines],
                               ["sqlite3", ":memory:", QUERY]]
    for command in commands:
        if not shutil.which(str(command[0])):
            print(f"{command[0]} is not installed: skipped")
    return [command for command in commands if shutil.which(str(command[0]))]


def class_of(sample: Sample) -> str:
    if sample["timer"] == "got an address":
        return "less certain" if sample.get("less_certain") or sample.get("skidded") else "address"
    return {"named the object but not the address": "object only",
            "followed no memory access": "no access",
            "followed a jump, call or return": "after a jump"}.get(sample["timer"], "lost")


def coverage(commands: list[Command]) -> None:
    classes = ["address", "less certain", "object only", "no access", "after a jump", "lost"]
    show_row("program", "samples", *classes)
    for command in commands:
        _, samples = record(command)
        show_row(command[0], len(samples),
                 *(percent(samples, lambda sample: class_of(sample) == name) for name in classes))


def check_by_stepping(commands: list[Command]) -> None:
    checker = BUILD / "tests/check-timer"
    if not checker.exists():
        print(f"{checker} is missing (it is built with the tests): skipped")
        return
    show_row("stepped", "addresses", "wrong", "less certain", "wrong")
    for command in commands:
        counts = json.loads(output_of([checker, STEPS_IN_A_BURST, *command]))
        show_row(command[0], counts["right"] + counts["wrong"], counts["wrong"],
                 counts["less_certain_right"] + counts["less_certain_wrong"],
                 counts["less_certain_wrong"])


def main() -> None:
    accuracy(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
    commands = real_programs()
    print()
    coverage(commands)
    print()
    check_by_stepping(commands)


if __name__ == "__main__":
    main()
