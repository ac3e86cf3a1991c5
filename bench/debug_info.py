#!/usr/bin/env python3
"""A few hundred samples in libjvm.so, whose debug file from Debian's openjdk-17-dbg is 150 MB."""
import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from harness import HWLENS, measure, output_of, scratch, show, show_ratio

PACKAGES = ["openjdk-17-dbg", "openjdk-17-jre-headless"]
MOST_SECONDS, MOST_MEGABYTES = 1, 200


def unpack_packages(root: Path) -> None:
    """Installs nothing: the packages are unpacked, and their links to /etc are bent to match."""
    root.mkdir(exist_ok=True)
    if not list(root.glob("*.deb")):
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=root, check=True)
    for package in root.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, root], check=True)
    for link in root.glob("usr/lib/jvm/java-17-*/**/*"):
        if link.is_symlink() and link.readlink().is_relative_to("/etc"):
            target = root / link.readlink().relative_to("/")
            link.unlink()
            link.symlink_to(target)


def fill_cache(root: Path, cache: Path) -> None:
    """Both tools look for debug files in perf's build-ID cache."""
    for debug_file in root.glob("usr/lib/debug/.build-id/*/*.debug"):
        folder = cache / ".build-id" / debug_file.parent.name / debug_file.stem
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "debug").unlink(missing_ok=True)
        (folder / "debug").hardlink_to(debug_file)


def record(root: Path, cache: Path, path: Path) -> None:
    unpack_packages(root)
    fill_cache(root, cache)
    java = next(root.glob("usr/lib/jvm/java-17-*/bin/java"))
    # -Xcomp keeps the JVM in its own compilers, which spreads the samples over many units.
    subprocess.run([HWLENS, "record", "-q", "-N", "--source", "timer", "-o", path,
                    "--", java, "-Xcomp", "-version"], check=True, stderr=subprocess.DEVNULL)


def check_lines(path: Path, environment: dict[str, str]) -> None:
    """A fast report that left the debug file unread would prove nothing."""
    rows = json.loads(output_of([HWLENS, "report", "-i", path, "-s", "dso,srcline", "--format",
                                 "json"], environment))["rows"]
    inside = [row for row in rows if row["dso"] == "libjvm.so"]
    total = sum(row["samples"] for row in inside)
    named = sum(row["samples"] for row in inside if "pp:" in row["srcline"])
    print(f"{total} samples in libjvm.so, {named} with a line of its C++ sources")
    if named < 0.8 * total or total < 100:
        sys.exit(f"that is too few; delete {path} to record again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-perf", action="store_true", help="skip the slow peer")
    options = parser.parse_args()
    root, cache, path = scratch("openjdk"), scratch("openjdk-cache"), scratch("openjdk.data")
    if not path.exists():
        if not shutil.which("apt-get"):
            print("skipped: it needs Debian's packages")
            return
        record(root, cache, path)
    environment = {"PERF_BUILDID_DIR": str(cache)}
    check_lines(path, environment)

    report = [str(HWLENS), "report", "-i", str(path)]
    lines = measure([*report, "-s", "sym,srcline"], environment=environment)
    show("hwlens report -s sym,srcline", lines)
    overview = measure(report, environment=environment)
    show("hwlens report", overview)
    if not options.without_perf:
        peer = measure(["perf", "--buildid-dir", cache, "report", "--stdio", "-i", path,
                        "-s", "sym,srcline"], runs=1)
        show("perf report -s sym,srcline", peer)
        show_ratio("faster than perf", peer.seconds / lines.seconds)
    for name, timing in [("lines", lines), ("overview", overview)]:
        show_ratio(f"{name}: room under {MOST_SECONDS} s", MOST_SECONDS / timing.seconds, goal=1)
        show_ratio(f"{name}: room under {MOST_MEGABYTES} MB",
                   MOST_MEGABYTES / timing.peak_megabytes, goal=1)


if __name__ == "__main__":
    main()
