#!/usr/bin/env python3
"""Encoding and starting beside libpfm4, opening the catalog, and `list` beside perf."""
import json
import os
import random
import re
import statistics
import subprocess

from harness import (BUILD, HWLENS, ROOT, Command, measure, output_of, scratch, show, show_ratio,
                     tool)

REAL_LIBPFM = "libpfm.so.4"
OUR_LIBPFM = str(BUILD / "libpfm/libpfm.so.4")
STRINGS = 45000


def feed(command: Command, lines: list[str], **environment: str) -> str:
    return subprocess.run([str(word) for word in command], input="\n".join(lines) + "\n", text=True,
                          check=True, stdout=subprocess.PIPE, env={
                              **os.environ,
                              **environment
                          }).stdout


def nanoseconds(modes: list[list[str]], lines: list[str], runs: int = 5,
                **environment: str) -> list[float]:
    """The median for each mode of encode-speed. They take turns."""
    rounds = [[float(feed([tool("encode-speed"), *mode], lines, **environment)) for mode in modes]
              for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds)]


def encoding(probe: Command, pmu: str) -> None:
    forced = {"LIBPFM_FORCE_PMU": pmu}
    names = [f"{name}:{levels}" for name in output_of([*probe, "names"], forced).split()
             if name.startswith(f"{pmu}::") for levels in ("u", "k", "u:k")]
    answers = feed([*probe, "encode"], [f"{name}:period=1" for name in names], **forced)
    names = [name for name, line in zip(names, answers.splitlines())
             if line.split("\t")[3].startswith("0 ")]
    strings = [f"{names[number % len(names)]}:period={1000 + number}" for number in range(STRINGS)]
    random.Random(1).shuffle(strings)
    modes = [[REAL_LIBPFM], ["hwlens"], [OUR_LIBPFM]]
    peer, library, drop_in = nanoseconds(modes, strings, 5, **forced)
    print(f"{pmu}: libpfm4 takes {peer:.0f} ns for each of {STRINGS:,} distinct strings")
    show_ratio(f"hwlens_encode_attr, {library:.0f} ns: faster", peer / library, goal=10)
    show_ratio(f"our libpfm.so.4, {drop_in:.0f} ns: faster", peer / drop_in, goal=10)


def starting() -> None:
    modes = [["start", REAL_LIBPFM], ["start", OUR_LIBPFM]]
    cases: dict[str, dict[str, str]] = {
        "perf::CYCLES": {},
        "INST_RETIRED:ANY_P": {"LIBPFM_FORCE_PMU": "spr"},
        "RETIRED_INSTRUCTIONS": {"LIBPFM_FORCE_PMU": "amd64_fam19h_zen4"},
    }
    for text, forced in cases.items():
        peer, ours = nanoseconds(modes, [text], 51, **forced)
        show_ratio(f"start and {text}, {ours / 1000:.0f} us beside {peer / 1000:.0f}: faster",
                   peer / ours, goal=1)
    opening = nanoseconds([["open"]], ["sapphirerapids"] * 200)[0] / 1000
    show_ratio(f"opening the catalog, {opening:.0f} us: room under 1 ms", 1000 / opening, goal=1)


def listing(model: list[str]) -> None:
    theirs = len(re.findall(r"^  \S", output_of(["perf", "list"]), re.MULTILINE))
    ours = len(json.loads(output_of([HWLENS, "list", *model, "--format", "json"]))["rows"])
    peer = measure(["perf", "list"], runs=11)
    own = measure([HWLENS, "list", *model], runs=11)
    show(f"perf list, {theirs} entries", peer)
    show(f"hwlens list, {ours} entries", own)
    show_ratio("faster than perf", peer.seconds / own.seconds, goal=10)


def main() -> None:
    if not (BUILD / "share/hwlens/vendor.catalog").exists():
        output_of([ROOT / "scripts/import-catalog", HWLENS])
    probe = scratch("pfm_probe")
    output_of(["cc", "-pthread", ROOT / "tests/programs/pfm_probe.c", "-lpfm", "-o", probe])
    for pmu in ("spr", "skx", "amd64_fam19h_zen4"):
        encoding([probe], pmu)
    starting()
    # As root, perf's list is mostly tracepoints, which take a large CPU of ours to match in number.
    listing([])
    listing(["--model", "sapphirerapids"])


if __name__ == "__main__":
    main()
