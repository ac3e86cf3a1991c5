#!/usr/bin/env python3
"""What an empty region costs, beside switching `perf stat --control` on and off."""
import os
import statistics
import subprocess
import tempfile

from harness import HWLENS, Command, tool

RUNS = 5


def nanoseconds(command: Command) -> float:
    return float(subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE,
                                stderr=subprocess.DEVNULL).stdout)


def main() -> None:
    marks = tool("marks")
    with tempfile.TemporaryDirectory() as folder:
        pipes = [f"{folder}/commands", f"{folder}/answers"]
        for pipe in pipes:
            os.mkfifo(pipe)
        stat = ["stat", "-e", "task-clock,page-faults"]
        controlled: Command = [*stat, "-D", "-1", "--control", f"fifo:{','.join(pipes)}", "--",
                               marks, "control", *pipes]
        commands: dict[str, Command] = {
            "perf stat --control": ["perf", *controlled],
            "stat --control": [HWLENS, *controlled],
            "marks under stat --regions": [HWLENS, *stat, "--regions", "--", marks, "marks"],
            "  with --per-thread": [HWLENS, *stat, "--regions", "--per-thread", "--", marks],
            "marks alone": [marks, "marks"],
            "a counter of one thread": [marks, "one"],
            "a counter of all threads, of which there is one": [marks, "all"],
            "naming memory, and clearing the name": [marks, "name"],
        }
        rounds = [[nanoseconds(command) for command in commands.values()] for _ in range(RUNS)]
    medians = [statistics.median(times) for times in zip(*rounds)]
    for label, time in zip(commands, medians):
        print(f"{label:<52} {time:10.0f} ns {time / medians[0]:8.2f} x perf's")


if __name__ == "__main__":
    main()
