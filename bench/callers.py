#!/usr/bin/env python3
"""How many stacks `record -g` completes, and a report of a DWARF recording beside perf's."""
import argparse
import json
import tempfile
from pathlib import Path

from harness import HWLENS, measure, output_of, scratch, show, show_ratio, unprivileged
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
    path, user = folder / "callers.data", unprivileged(folder)
    for name in NAMES:
        built = workload(name, folder)
        for label, work in ((f"{name} at -O2 -g", built),
                            (f"Debian's {name}", debians(name, built, folder))):
            with started(work, [*user, HWLENS, "record", "-q", "-g", "-o", path, "--"]):
                pass
            report = json.loads(output_of([HWLENS, "report", "-i", path, "--format", "json"]))
            print(f"{label:<20} {complete_share(path):6.2f}% (goal 95) of "
                  f"{report['events'][0]['samples']:,} stacks are complete; "
                  f"{report['lost_samples']} lost", flush=True)


def report_speed(folder: Path, name: str, hertz: int) -> None:
    path = folder / f"{name}-{hertz}.data"
    if not path.exists():
        with started(workload(name, folder), ["perf", "record", "-q", "-N", "-e", "cpu-clock",
                                              "-F", hertz, "--call-graph", "dwarf", "-m", 4096,
                                              "-o", path, "--"]):
            pass
    samples = sum(row["samples"] for row in json.loads(
        output_of([HWLENS, "info", "-i", path, "--format", "json"]))["rows"])
    print(f"{name}: {samples:,} samples, {path.stat().st_size / 1e6:,.0f} MB; "
          f"{complete_share(path):.2f}% of the stacks are complete")
    for inlining in ("--inline", "--no-inline"):
        ours = measure([HWLENS, "report", "--stdio", inlining, "-i", path], runs=3)
        show(f"hwlens report {inlining}", ours)
        peer = measure(["perf", "report", "--stdio", inlining, "-i", path], runs=1)
        show(f"perf report --stdio {inlining}", peer)
        show_ratio("faster than perf", peer.seconds / ours.seconds, goal=10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["record", "report"])
    options = parser.parse_args()
    folder = scratch("callers")
    folder.mkdir(exist_ok=True)
    if options.only != "report":
        with tempfile.TemporaryDirectory() as home:
            completeness(Path(home))
    if options.only != "record":
        for name, hertz in (("sqlite", 4000), ("sqlite", 50000), ("ninja", 20000)):
            report_speed(folder, name, hertz)


if __name__ == "__main__":
    main()
