#!/usr/bin/env python3
"""Footprint, level and pattern of tables from 4 KiB to 1 GiB, against their construction.

Usage: footprint.py [MILLISECONDS for each table [WALK...]]"""
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from harness import HWLENS, ROOT, output_of, scratch

SIZES = [4096 << shift for shift in (0, 1, 5, 9, 10, 11, 15, 16, 18)]
# The pattern of each walk, and the share of the table's lines that it touches.
WALKS = {
    "sequential": ("sequential", 1.0),
    "strided": ("strided", 1 / 3),
    "random": ("random", 1.0),
    "updates": ("random", 1.0),
    "index-chase": ("random", 1.0),
    "chase": ("pointer chase", 1.0),
    "phases": ("random", 1.0),
}
GOAL = 90


def data_caches() -> list[dict[str, int]]:
    """From the nearest: each one's size, ways and line size."""
    def read(folder: Path, name: str) -> str:
        return (folder / name).read_text().strip()
    return [{"size": 1024 * int(read(folder, "size").rstrip("K")),
             "ways": int(read(folder, "ways_of_associativity")),
             "line": int(read(folder, "coherency_line_size"))}
            for folder in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
            if read(folder, "type") != "Instruction"]


def table_row(program: Path, walk: str, size: int, milliseconds: int) -> dict[str, Any]:
    path = scratch("footprint.data")
    output_of([HWLENS, "record", "-q", "--source", "timer", "-o", path, "--", program, walk, size,
               milliseconds])
    rows = json.loads(output_of([HWLENS, "report", "-i", path, "-s", "data", "--format", "json"]))
    # A list's nodes are a row apart from the words of the table, which has the page faults.
    return next((row for row in rows["rows"] if row["bytes"] == size
                 and ("struct node" in row["data"]) == (walk == "chase")), {})


def main() -> None:
    milliseconds = int(sys.argv[1]) if sys.argv[1:] else 500
    program = scratch("tables")
    output_of(["cc", "-O2", "-g", ROOT / "tests/programs/tables.c", "-o", program])
    caches = [cache["size"] for cache in data_caches()]
    right: Counter[str] = Counter()
    for walk in sys.argv[2:] or WALKS:
        pattern, share = WALKS[walk]
        for size in SIZES:
            touched = size * share
            if any(cache / 2 <= touched <= cache * 2 for cache in caches):
                continue
            level = next((f"L{at + 1}" for at, cache in enumerate(caches) if touched <= cache),
                         "memory")
            row = table_row(program, walk, size, milliseconds)
            ratio = (row.get("footprint") or 0) / touched
            holds = {"footprint": 0.5 <= ratio <= 2, "level": row.get("fits") == level,
                     "pattern": row.get("pattern") == pattern}
            holds["footprint and level"] = holds["footprint"] and holds["level"]
            right.update(["cases", *(name for name in holds if holds[name])])
            print(f"{walk:<12} {size >> 10:>8} KiB {ratio:6.2f} x  {row.get('fits') or '-':<7}"
                  f"{row.get('pattern') or '-':<14}{'' if all(holds.values()) else 'WRONG'}",
                  flush=True)
    for name in ("footprint", "level", "pattern", "footprint and level"):
        print(f"{name:<20} right in {right[name]} of {right['cases']}")
    met = 100 * right["footprint and level"] >= GOAL * right["cases"]
    print(f"goal {GOAL}%: {'met' if met else 'MISSED'}")


if __name__ == "__main__":
    main()
