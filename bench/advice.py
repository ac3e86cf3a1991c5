#!/usr/bin/env python3
"""Closes the loop on advice: records, makes each advised change, rebuilds, and times both.

Usage: advice.py [NAME...]   cases of tests/programs/advised.c, or real programs; by default all"""
import json
import re
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from harness import HWLENS, ROOT, Command, output_of, run_once, scratch
from programs import CACHE, FLAGS, build_ninja, run, unpack, workload

CASES = ["lookups", "gather", "chain", "sweep", "list", "columns", "fixed-columns", "row-pointers",
         "scratch", "straddle"]
COUNT_KEYS = 'BEGIN { for (i = 0; i < 1500000; i++) seen["user" (i * 7919 % 500000)]++ }'
RUNS = 7


def advice_for(command: Command) -> list[dict[str, Any]]:
    recording = scratch("advice.data")
    run_once([HWLENS, "record", "-o", recording, "--", *command])
    report = output_of([HWLENS, "report", "-i", recording, "--format", "json"])
    return list(json.loads(report)["advice"])


def compare(name: str, advice: dict[str, Any], before: Command, after: Command) -> None:
    """The runs alternate, so that both meet the same machine."""
    pairs = [(run_once(before).seconds, run_once(after).seconds) for _ in range(RUNS)]
    old, new = (statistics.median(times) for times in zip(*pairs))
    wins = sum(second < first for first, second in pairs)
    print(f"{name:<13} {advice['kind']:<12} {advice['percent']:3.0f}% at stake  {old:6.3f} s ->"
          f" {new:6.3f} s  {100 * (new / old - 1):+4.0f}%  faster in {wins} of {RUNS}"
          f"{'' if wins >= RUNS - 1 else '  NO CLEAR GAIN'}", flush=True)


def built_with(kind: str) -> Path:
    change = kind.upper().replace(" ", "_")
    program = scratch(f"advised-{change}")
    output_of(["cc", "-O2", "-g", f"-DAPPLY={change}", ROOT / "tests/programs/advised.c",
               "-o", program])
    return program


def close_loop(case: str) -> None:
    before: Command = [built_with("nothing"), case]
    for advice in advice_for(before):
        if advice["kind"] in ("reorder", "split"):
            continue  # bench/layout.py applies these
        after: Command = [built_with(advice["kind"]), case]
        if output_of(before) != output_of(after):
            sys.exit(f"{advice['kind']} changed the output of {case}")
        compare(case, advice, before, after)


def advised(name: str, command: Command, kind: str, data: str = "") -> dict[str, Any]:
    for advice in advice_for(command):
        if advice["kind"] == kind and advice["data"].startswith(data):
            return advice
    sys.exit(f"{name} got no advice of the kind {kind}")


def flatten_ninja() -> None:
    before = workload("ninja", CACHE).command
    advice = advised("ninja", before, "flatten", "Plan.want_")
    changed = scratch("ninja-flattened")
    if not (changed / "ninja").exists():
        shutil.rmtree(changed, ignore_errors=True)
        shutil.copytree(CACHE / "ninja/src", changed / "src")
        for path in (changed / "src/build.h", changed / "src/build.cc"):
            text = re.sub(r"\bmap(?=<Edge\*, Want>)", "unordered_map", path.read_text())
            path.write_text(f"#include <unordered_map>\n{text}")
        build_ninja(changed)
    compare("ninja", advice, before, [changed / "ninja", *before[1:]])


def shorten_mawk_chains() -> None:
    folder = CACHE / "mawk"
    before, after = folder / "mawk-before", folder / "mawk"
    if not before.exists():
        unpack("mawk", folder)
        run(folder, "./configure", f"CFLAGS={' '.join(FLAGS)}")
        run(folder, "make")
        after.rename(before)
        source = folder / "array.c"
        source.write_text(re.sub(r"(MAX_AVE_LIST_LENGTH +)\d+", r"\g<1>2", source.read_text()))
        run(folder, "make")
    compare("mawk", advised("mawk", [before, COUNT_KEYS], "flatten", "struct anode"),
            [before, COUNT_KEYS], [after, COUNT_KEYS])


def give_lua_huge_pages() -> None:
    before = workload("lua", CACHE).command
    advice = advised("lua", before, "huge pages")
    setting, = re.findall(r"GLIBC_TUNABLES=[\w.]+=\d", advice["text"])
    compare("lua", advice, before, ["env", setting, *before])


def main() -> None:
    real = {"ninja": flatten_ninja, "mawk": shorten_mawk_chains, "lua": give_lua_huge_pages}
    for name in sys.argv[1:] or [*CASES, *real]:
        if name in real:
            real[name]()
        elif name in CASES:
            close_loop(name)
        else:
            sys.exit(f"unknown name {name}: choose from {', '.join([*CASES, *real])}")


if __name__ == "__main__":
    main()
