#!/usr/bin/env python3
"""Encoding beside libpfm4, `list` beside perf, opening the catalog, and libpfm4's names."""
import collections
import json
import os
import random
import re
import subprocess
from typing import Optional

from harness import (BUILD, HWLENS, ROOT, Command, measure, output_of, scratch, show, show_ratio,
                     tool)

OUR_LIBPFM = BUILD / "libpfm"


def feed(command: Command, lines: list[str], **environment: str) -> str:
    return subprocess.run([str(word) for word in command], input="\n".join(lines) + "\n", text=True,
                          check=True, stdout=subprocess.PIPE, env={
                              **os.environ,
                              **environment
                          }).stdout


def nanoseconds(mode: str, lines: list[str]) -> float:
    return min(float(feed([tool("encode-speed"), mode], lines, LIBPFM_FORCE_PMU="spr"))
               for _ in range(5))


def encoding(names: list[str]) -> None:
    strings = [f"{name}:{levels}:period={period}" for name in names if name.startswith("spr::")
               for levels in ("u", "k", "u:k") for period in range(1000, 1030)]
    random.Random(1).shuffle(strings)
    peer = nanoseconds("libpfm.so.4", strings)
    print(f"{len(strings):,} distinct strings; libpfm4 takes {peer:.0f} ns for each")
    for label, mode in (("hwlens_encode_attr", "hwlens"), ("our libpfm.so.4",
                                                           str(OUR_LIBPFM / "libpfm.so.4"))):
        ours = nanoseconds(mode, strings)
        show_ratio(f"{label}, {ours:.0f} ns: faster", peer / ours, goal=10)
    opening = nanoseconds("open", ["sapphirerapids"] * 200) / 1000
    show_ratio(f"opening the catalog, {opening:.0f} us: room under 1 ms", 1000 / opening, goal=1)


def listing(model: list[str]) -> None:
    theirs = len(re.findall(r"^  \S", output_of(["perf", "list"]), re.MULTILINE))
    ours = len(json.loads(output_of([HWLENS, "list", *model, "--format", "json"]))["rows"])
    peer = measure(["perf", "list"], runs=11)
    own = measure([HWLENS, "list", *model], runs=11)
    show(f"perf list, {theirs} entries", peer)
    show(f"hwlens list, {ours} entries", own)
    show_ratio("faster than perf", peer.seconds / own.seconds, goal=10)


def accepted_names(probe: Command, names: list[str]) -> None:
    def verdicts(**environment: str) -> list[Optional[str]]:
        """The codes of each name, or None if it is refused."""
        lines = feed([*probe, "encode"], names, LIBPFM_ENCODE_INACTIVE="1", **environment)
        results = (line.split("\t")[1] for line in lines.splitlines())
        return [" ".join(re.findall(r" 0x\w+", result)) if result.startswith("0 ") else None
                for result in results]

    totals: collections.Counter[str] = collections.Counter()
    accepted: collections.Counter[str] = collections.Counter()
    alike: collections.Counter[str] = collections.Counter()
    for name, real, ours in zip(names, verdicts(), verdicts(LD_LIBRARY_PATH=str(OUR_LIBPFM))):
        pmu = re.sub("_unc_.*", "_unc", name.split("::")[0])
        totals[pmu] += real is not None
        accepted[pmu] += real is not None and ours is not None
        alike[pmu] += real is not None and ours == real
    print("Share of libpfm4's names that our libpfm.so.4 accepts, and encodes alike:")
    print(", ".join(f"{pmu} {100 * accepted[pmu] // total}% {100 * alike[pmu] // total}%"
                    for pmu, total in sorted(totals.items()) if total))


def main() -> None:
    if not (BUILD / "share/hwlens/vendor.catalog").exists():
        output_of([ROOT / "scripts/import-catalog", HWLENS])
    probe = scratch("pfm_probe")
    output_of(["cc", "-pthread", ROOT / "tests/programs/pfm_probe.c", "-lpfm", "-o", probe])
    names = output_of([probe, "names"], {"LIBPFM_ENCODE_INACTIVE": "1"}).split()
    encoding(names)
    # As root, perf's list is mostly tracepoints, which take a large CPU of ours to match in number.
    listing([])
    listing(["--model", "sapphirerapids"])
    accepted_names([probe], names)


if __name__ == "__main__":
    main()
