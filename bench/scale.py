#!/usr/bin/env python3
"""Time and memory from 10 to 100 million samples, with 10,000 threads, 100,000 mappings and 512
CPUs. It needs 6.4 GB of disk for a while."""
from harness import HWLENS, measure, output_of, scratch, show, tool


def main() -> None:
    path = scratch("wide.data")
    try:
        for samples in (10_000_000, 100_000_000):
            output_of([tool("make-wide"), path, samples])
            for command in (["report"], ["report", "-s", "tid"], ["report", "-s",
                                                                  "cpu,mem"], ["sharing"]):
                show(f"{' '.join(command)}, {samples:,} samples",
                     measure([HWLENS, *command, "-i", path], runs=1))
    finally:
        path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
