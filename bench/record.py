#!/usr/bin/env python3
"""What recording and heap tracking cost the program, beside perf and heaptrack."""
import json
import os
import re
import statistics
import subprocess

from harness import HWLENS, ROOT, Command, measure, output_of, scratch, show, show_ratio, tool
from timer import real_programs

RUNS = 7
ALLOCATIONS = 10_000_000
PATH = scratch("record.data")
OURS: Command = [HWLENS, "record", "-q", "-o", PATH]
PERF: Command = [
    "perf", "record", "-q", "-N", "-B", "-e", "cpu-clock", "-F", 1200,
    "--user-regs=ax,bx,cx,dx,si,di,bp,sp,ip,flags,r8,r9,r10,r11,r12,r13,r14,r15", "-o", PATH
]


def own_seconds(wrapper: Command, program: Command) -> float:
    """The program's wall time by a shell's clock, without the recorder's start and end."""
    timed = ["bash", "-c", 'TIMEFORMAT="took %R"; time "$@"', "bash", *program]
    result = subprocess.run([str(word) for word in (*wrapper, *timed)], check=True, text=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env={
                                **os.environ, "LC_ALL": "C"
                            })
    return float(re.findall(r"took ([\d.]+)", result.stderr)[-1])


def fastest(wrappers: list[Command], program: Command, runs: int = RUNS) -> list[float]:
    """The wrappers take turns. The fastest run of each is the least disturbed."""
    rounds = [[own_seconds(wrapper, program) for wrapper in wrappers] for _ in range(runs)]
    return [min(column) for column in zip(*rounds)]


def steady_slowdown() -> None:
    wrappers: list[Command] = [[], PERF, OURS, [*OURS, "-g"]]
    rounds = [[float(output_of([*wrapper, tool("steady")])) for wrapper in wrappers]
              for _ in range(RUNS)]
    alone, peer, ours, unwound = (statistics.median(column) for column in zip(*rounds))
    print(f"a steady loop slows by {100 * (ours / alone - 1):.1f}% (goal 3); "
          f"with -g by {100 * (unwound / alone - 1):.1f}%; "
          f"under perf by {100 * (peer / alone - 1):.1f}%")


def slowdown() -> None:
    print(f"{'':<12}{'alone':>10}{'perf':>10}{'--no-heap':>11}{'with heap':>11}")
    for program in real_programs():
        alone, *others = fastest([[], PERF, [*OURS, "--no-heap"], OURS], program)
        print(f"{program[0]:<12}{alone:9.3f}s" + "".join(f"{100 * (time / alone - 1):+10.1f}%"
                                                         for time in others))


def allocation_cost() -> None:
    for pattern in ("churn", "list"):
        program: Command = [tool("allocate"), pattern, ALLOCATIONS]
        untracked, tracked = fastest([[*OURS, "--no-heap"], OURS], program, runs=5)
        peer = measure(["heaptrack", "-o", scratch("heaptrack"), *program], runs=1).seconds
        ours, theirs = (1e9 * (time - untracked) / ALLOCATIONS for time in (tracked, peer))
        print(f"{pattern}: {ours:.1f} ns for each allocation (goal 30); heaptrack {theirs:.0f} ns")


def start_up() -> None:
    peer = measure(["perf", "record", "-e", "cpu-clock", "-o", PATH, "--", "true"], runs=11)
    ours = measure([*OURS, "--", "true"], runs=11)
    show("perf record -- true", peer)
    show("hwlens record -- true", ours)
    show_ratio("faster than perf", peer.seconds / ours.seconds, goal=5)


def losses() -> None:
    program = scratch("known_data")
    output_of(["cc", "-O2", "-pthread", ROOT / "tests/programs/known_data.c", "-o", program])
    on_every_core = f"{program} gather 3000 & " * len(os.sched_getaffinity(0)) + "wait"
    output_of([*OURS, "-F", 20000, "-m", 128, "--", "sh", "-c", on_every_core])
    report = json.loads(output_of([HWLENS, "report", "-i", PATH, "--format", "json"]))
    print(f"20 kHz on every core, 512 KiB rings: {report['events'][0]['samples']:,} samples",
          f"{report['lost_samples']} lost",
          *(text for text in report["warnings"] if "skip" in text), sep="; ")


def main() -> None:
    start_up()
    losses()
    steady_slowdown()
    slowdown()
    allocation_cost()


if __name__ == "__main__":
    main()
