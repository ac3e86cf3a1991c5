#!/usr/bin/env python3
"""Whether the advice of `hwlens layout` helps: record, paste its declaration, rebuild and time."""
import json
import re
import sys
from pathlib import Path

from harness import HWLENS, ROOT, output_of, scratch

SOURCE = ROOT / "tests/programs/layouts.c"
RUNS = 3
# The struct, how many there are, and how many visits.
CASES = [
    ("order", 1_000_000, 10_000_000), ("order", 20_000, 30_000_000), ("order", 1000, 60_000_000),
    ("order", 16, 60_000_000), ("link", 500_000, 4_000_000), ("text", 500_000, 6_000_000),
    ("reading", 4_000_000, 80_000_000), ("queue", 1, 20_000_000),
    ("particle", 1_000_000, 40_000_000), ("account", 2_000_000, 15_000_000),
    ("point", 2_000_000, 10_000_000),
]


def build(name: str, text: str, *flags: str) -> Path:
    source = scratch(f"{name}.c")
    source.write_text(text)
    output_of(["cc", "-O2", "-g", "-pthread", *flags, source, "-o", scratch(name)])
    return scratch(name)


def fastest(programs: list[Path], case: tuple[str, int, int]) -> list[float]:
    """They take turns, and must agree on the checksum."""
    outputs = [[output_of([program, *case]).split() for program in programs] for _ in range(RUNS)]
    if len({checksum for run in outputs for checksum, _ in run}) != 1:
        sys.exit(f"the advice changed the result of {case}")
    return [min(float(seconds) for _, seconds in runs) for runs in zip(*outputs)]


def close_the_loop(program: Path, case: tuple[str, int, int]) -> None:
    name, count, _ = case
    recording = scratch("layouts.data")
    output_of([HWLENS, "record", "-o", recording, "--", program, *case])
    result = json.loads(output_of([HWLENS, "layout", name, "-i", recording, "--format", "json"]))
    label = f"{count} of struct {name}"
    if not result["advice"]:
        print(f"{label:<28} {result['types'][0]['finding']}", flush=True)
    for advice in result["advice"]:
        text = re.sub(rf"^struct {name} {{.*?^}};\n", advice["declaration"], SOURCE.read_text(),
                      flags=re.M | re.S)
        flags = [f"-DSPLIT_{name}"] if advice["kind"] == "split" else []
        before, after = fastest([program, build("layouts-advised", text, *flags)], case)
        print(f"{label:<28} {advice['kind']:<8} lines {advice['lines_before']:.2f} to "
              f"{advice['lines_after']:.2f}  {before:.3f} s to {after:.3f} s  "
              f"{before / after:.2f} x", flush=True)


def main() -> None:
    program = build("layouts", SOURCE.read_text())
    for case in CASES:
        close_the_loop(program, case)


if __name__ == "__main__":
    main()
