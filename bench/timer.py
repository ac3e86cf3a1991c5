#!/usr/bin/env python3
"""The timer's accuracy on data that is known by construction, and its coverage of real programs.

Usage: timer.py [MILLISECONDS for each known workload]"""
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

from harness import BUILD, HWLENS, ROOT, Command, output_of, scratch

WORKLOADS = ["gather", "scatter", "search", "stream", "chase", "index-chase", "pointers",
             "locked-add", "false-sharing", "thread-local", "rep-movs", "jump-target"]
QUERY = ("create table t as select random() a, hex(random()) b from generate_series(1, 300000);"
         "create index i on t(a); select count(distinct b) from t;")
STEPS_IN_A_BURST = 100
NOBODY = 65534
FAULT_RUNS = 9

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


def record_faults(folder: Path, user: int, *options: str) -> tuple[int, float]:
    """The samples in page faults, and the CPU time of the program and the recorder."""
    path = folder / f"{user}.data"
    before = os.times()
    subprocess.run([folder / "hwlens", "record", "-q", "--source", "timer", "--no-heap", *options,
                    "-o", path, "--", folder / "fresh_blocks"], user=user, check=True,
                   env={"HOME": str(folder)}, stderr=subprocess.DEVNULL)
    after = os.times()
    event, = json.loads(output_of([HWLENS, "report", "-i", path, "--format", "json"]))["events"]
    return event["in_page_faults"], sum(after[2:4]) - sum(before[2:4])


def page_faults() -> None:
    """An ordinary user's estimate beside root's ticks, on a program that does nothing else."""
    if os.geteuid() != 0:
        print("comparing two users' page faults needs root: skipped")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.chown(folder, NOBODY, NOBODY)
        shutil.copy(HWLENS, folder)
        output_of(["cc", "-O2", ROOT / "tests/programs/fresh_blocks.c", "-o",
                   folder / "fresh_blocks"])
        runs = [(record_faults(folder, 0), record_faults(folder, NOBODY),
                 record_faults(folder, NOBODY, "--all-user")) for _ in range(FAULT_RUNS)]
    time = statistics.median(user[0] / root[0] for root, user, _ in runs)
    cost = sum(user[1] for _, user, _ in runs) / sum(without[1] for _, _, without in runs)
    print(f"time in page faults, estimated over sampled: {time:.2f}")
    print(f"CPU time with the estimate over without: {cost:.2f}")


def main() -> None:
    accuracy(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
    commands = real_programs()
    print()
    coverage(commands)
    print()
    check_by_stepping(commands)
    print()
    page_faults()


if __name__ == "__main__":
    main()
