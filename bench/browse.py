#!/usr/bin/env python3
"""How long `browse` takes to show its first screen, and to give up a scan.

usage: bench/browse.py [RECORDING]"""
import os
import pty
import statistics
import sys
import time

from harness import HWLENS, measure, show_ratio
from profiles import synthetic

RUNS = 3


def wait_for(terminal: int, *texts: bytes) -> None:
    seen = b""
    while not any(text in seen for text in texts):
        seen += os.read(terminal, 65536)


def run(path: str) -> tuple[float, float]:
    start = time.perf_counter()
    child, terminal = pty.fork()
    if child == 0:
        os.execve(HWLENS, ["hwlens", "browse", "-i", path], {**os.environ, "TERM": "xterm"})
    wait_for(terminal, b"q quit")
    opened = time.perf_counter() - start
    os.write(terminal, b"o")
    wait_for(terminal, b"Esc cancels", b"eport")
    start = time.perf_counter()
    os.write(terminal, b"\x1b")
    wait_for(terminal, b"cancelled", b"Data")
    cancelled = time.perf_counter() - start
    os.write(terminal, b"q")
    os.waitpid(child, 0)
    os.close(terminal)
    return opened, cancelled


def main() -> None:
    path = sys.argv[1] if len(sys.argv) > 1 else str(synthetic(10_000_000))
    runs = [run(path) for _ in range(RUNS)]
    opened = statistics.median(first for first, _ in runs)
    cancelled = statistics.median(second for _, second in runs)
    print(f"{'first screen (goal: 2 s for 10 million samples)':<52} {opened:10.2f} s")
    print(f"{'Escape during a scan':<52} {cancelled:10.2f} s")
    show_ratio("report / browse", measure([HWLENS, "report", "-i", path], 3).seconds / opened)


if __name__ == "__main__":
    main()
