#!/usr/bin/env python3
"""`hwlens sharing` beside `perf c2c report`, and what `record --watch` costs."""
import statistics
import sys

from harness import HWLENS, ROOT, Command, measure, output_of, scratch, show, show_ratio, tool
from profiles import profile


def example() -> None:
    """The walk-through of docs/false-sharing.md, before and after its fix."""
    program = scratch("sharing")
    output_of(["cc", "-O2", "-g", "-pthread", ROOT / "examples/sharing.c", "-o", program])
    for layout in ("false", "padded"):
        show(f"examples/sharing.c, {layout}", measure([program, layout]))


def watch_cost() -> None:
    record: Command = [HWLENS, "record", "-q", "-o", scratch("watch.data")]
    wrappers: list[Command] = [record, [*record, "--watch"]]
    rounds = [[float(output_of([*wrapper, tool("contend")])) for wrapper in wrappers]
              for _ in range(7)]
    plain, watched = (statistics.median(column) for column in zip(*rounds))
    print(f"--watch slows two writers by a further {100 * (watched / plain - 1):.1f}% (goal 3)")


def main() -> None:
    example()
    watch_cost()
    path = profile(1_000_000)
    ours = measure([HWLENS, "sharing", "-i", path])
    show("hwlens sharing, 1 million samples", ours)
    show("  naming every line, as JSON",
         measure([HWLENS, "sharing", "-i", path, "--format", "json"], runs=3))
    if "--without-perf" in sys.argv:
        return
    peer = measure(["perf", "c2c", "report", "--stdio", "-i", path], runs=1)
    show("perf c2c report --stdio, 1 million samples", peer)
    show_ratio("faster than perf", peer.seconds / ours.seconds, goal=30)
    show_ratio("less memory than perf", peer.peak_megabytes / ours.peak_megabytes, goal=20)


if __name__ == "__main__":
    main()
