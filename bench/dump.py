#!/usr/bin/env python3
"""`hwlens dump` beside `perf report -D` on IBS samples. Usage: dump.py [SAMPLES]"""
import subprocess
import sys
from pathlib import Path

from harness import HWLENS, Command, measure, output_of, scratch, show, show_ratio, tool


def recording(samples: int) -> Path:
    path = scratch(f"ibs-{samples}.data")
    if not path.exists():
        output_of([tool("ibs-recording"), path, samples])
    return path


def decoded_samples(command: Command) -> int:
    text = subprocess.run([str(word) for word in command], check=True, capture_output=True).stdout
    return text.count(b"\nibs_op_data3:")


def main() -> None:
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    ours: Command = [HWLENS, "dump", "-i"]
    theirs: Command = ["perf", "report", "-D", "-i"]
    for command in (ours, theirs):
        if decoded_samples([*command, recording(1000)]) != 1000:
            sys.exit(f"{command[0]} does not decode every sample, so the times would not compare")

    path = recording(samples)
    print(f"{samples:,} IBS op samples, {path.stat().st_size / 1e6:.0f} MB")
    peer = measure([*theirs, path], runs=1)
    parallel = measure([*ours, path])
    single = measure([*ours, path, "-j", 1])
    show("perf report -D", peer)
    show("hwlens dump", parallel)
    show("hwlens dump -j 1", single)
    show_ratio("dump, faster than perf", peer.seconds / parallel.seconds, goal=20)
    show_ratio("dump -j 1, faster than perf", peer.seconds / single.seconds)


if __name__ == "__main__":
    main()
