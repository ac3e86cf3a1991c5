#!/usr/bin/env python3
"""How many stacks `record -g` completes, and a report of a DWARF recording beside perf's."""
import argparse
import json
from pathlib import Path

from harness import HWLENS, Command, measure, output_of, scratch, show, show_ratio
from programs import Workload, started, workload

NAMES = ["lua", "sqlite", "redis", "ninja"]
SQL = """create table t as with recursive n(i) as (select 1 union all select i + 1 from n
         where i < 1000000) select i, hex(randomblob(8)) k from n;
         create index by_k on t(k); select count(*) from t a join t b using (k);"""


def debians(name: str, work: Workload, folder: Path) -> Workload:
    """The same work for the distribution's own binary, which is stripped."""
    # The package that has the server's name would start one. This is the same file.
    server = folder / "redis-server"
    server.unlink(missing_ok=True)
    server.symlink_to("/usr/bin/redis-check-rdb")
    program = {"lua": "lua5.4", "sqlite": "sqlite3", "redis": str(server)}.get(name, name)
    arguments = [":memory:", SQL] if name == "sqlite" else work.command[1:]
    return Workload([program, *arguments], work.clients, work.socket)


def complete_share(path: Path) -> float:
    """Not by our own mark: the outermost frame must be the C library's start of a thread."""
    complete = total = 0
    for line in output_of([HWLENS, "export", "-i", path, "--format", "folded"]).splitlines():
        stack, count = line.rsplit(" ", 1)
        outermost = stack.split(";")[1:4]
        total += int(count)
        complete += int(count) * any(
            frame.startswith(("__libc_start_main", "start_thread", "_dl_start"))
            for frame in outermost)
    return 100 * complete / total


def completeness(folder: Path) -> None:
    path = folder / "callers.data"
    for name in NAMES:
        built = workload(name, folder)
        for label, work in ((f"{name} at -O2 -g", built),
                            (f"Debian's {name}", debians(name, built, folder))):
            with started(work, [HWLENS, "record", "-q", "-g", "-o", path, "--"]):
                pass
            report = json.loads(output_of([HWLENS, "report", "-i", path, "--format", "json"]))
            print(f"{label:<20} {complete_share(path):6.2f}% (goal 95) of "
                  f"{report['events'][0]['samples']:,} stacks are complete; "
                  f"{report['lost_samples']} lost", flush=True)


def report_speed(folder: Path, with_inlined: bool) -> None:
    path = folder / "dwarf.data"
    if not path.exists():
        with started(workload("sqlite", folder), ["perf", "record", "-q", "-N", "-e", "cpu-clock",
                                                  "-F", 20000, "--call-graph", "dwarf", "-m", 4096,
                                                  "-o", path, "--"]):
            pass
    samples = sum(row["samples"] for row in json.loads(
        output_of([HWLENS, "info", "-i", path, "--format", "json"]))["rows"])
    print(f"{samples:,} samples of SQLite, {path.stat().st_size / 1e6:,.0f} MB; "
          f"{complete_share(path):.2f}% of the stacks are complete")
    for inlining in ["--no-inline", *(["--inline"] if with_inlined else [])]:
        both: Command = ["--stdio", "-i", path, "--children", "-s", "sym", inlining]
        ours = measure([HWLENS, "report", *both, "--top", samples])
        show(f"hwlens report --children -s sym {inlining}", ours)
        peer = measure(["perf", "report", *both, "-g", "none"], runs=1)
        show(f"perf report --children -s sym {inlining}", peer)
        show_ratio("faster than perf", peer.seconds / ours.seconds, goal=10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["record", "report"])
    parser.add_argument("--without-inlined", action="store_true", help="skip the slowest peer")
    options = parser.parse_args()
    folder = scratch("callers")
    folder.mkdir(exist_ok=True)
    if options.only != "report":
        completeness(folder)
    if options.only != "record":
        report_speed(folder, not options.without_inlined)


if __name__ == "__main__":
    main()
