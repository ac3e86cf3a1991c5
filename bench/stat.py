#!/usr/bin/env python3
"""What `stat` adds to a command that does nothing, beside `perf stat`."""
import statistics

from harness import HWLENS, Command, Timing, run_once, show_ratio

RUNS = 201


def compare(label: str, arguments: list[str], goal: float | None = None) -> None:
    """Alternates the two, so that a busy moment slows both."""
    commands: dict[str, Command] = {"perf": ["perf", "stat", *arguments],
                                    "hwlens": [HWLENS, "stat", *arguments]}
    timings: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            timings[name].append(run_once(command))

    medians = {name: statistics.median(timing.seconds for timing in runs)
               for name, runs in timings.items()}
    for name, seconds in medians.items():
        print(f"{f'{name} stat {label}':<52} {seconds * 1000:10.2f} ms")
    show_ratio("perf / hwlens", medians["perf"] / medians["hwlens"], goal)


def main() -> None:
    compare("-e task-clock -- true", ["-e", "task-clock", "--", "true"], goal=4)
    compare("-- true", ["--", "true"], goal=4)


if __name__ == "__main__":
    main()
