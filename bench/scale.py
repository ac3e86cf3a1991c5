#!/usr/bin/env python3
"""Time and memory from 10 to 100 million samples, with 10,000 threads, 100,000 mappings and 512
CPUs. It needs 7 GB of disk and of page cache for a while."""
import os

from harness import HWLENS, measure, output_of, scratch, show, show_ratio, tool

MOST_GROWTH = 12


def main() -> None:
    paths = {samples: scratch(f"wide-{samples}.data") for samples in (10_000_000, 100_000_000)}
    try:
        for samples, path in paths.items():
            output_of([tool("make-wide"), path, samples])
        os.sync()  # or writing them back would compete for the CPUs
        for command in ("report", "report -s tid", "report -s cpu,mem", "sharing"):
            seconds = []
            for samples, path in paths.items():
                timing = measure([HWLENS, *command.split(), "-i", path],
                                 runs=3 if samples < 100_000_000 else 1)
                show(f"{command}, {samples:,} samples", timing)
                seconds.append(timing.seconds)
            show_ratio(f"  room under {MOST_GROWTH} times the time",
                       MOST_GROWTH * seconds[0] / seconds[1], goal=1)
    finally:
        for path in paths.values():
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
