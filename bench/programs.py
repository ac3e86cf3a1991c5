#!/usr/bin/env python3
"""Real programs for the benchmarks, built at -O2 -g from Debian's source packages.

Usage: programs.py [NAME...]   builds them, and prints the commands of their workloads

They are kept in $HWLENS_BENCH_PROGRAMS, by default with the other benchmark inputs."""
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

from harness import ROOT, Command, output_of, scratch

CACHE = Path(os.environ.get("HWLENS_BENCH_PROGRAMS") or scratch("programs")).resolve()
FLAGS = ["-O2", "-g"]
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
NINJA_EDGES = 150_000
REDIS_REQUESTS = 1_500_000


@dataclass
class Workload:
    """`command` is the program to profile. A server does its work while `clients` run."""
    command: Command
    clients: list[Command] = field(default_factory=list)
    socket: Path | None = None


def run(folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, text=True, errors="replace", check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        sys.exit(f"{done.stdout[-4000:]}\n{shlex.join(map(str, command))} failed in {folder}")


def apt_for_sources() -> list[str]:
    """apt-get with lists of its own, for the Debian release that this machine runs."""
    state = CACHE / "apt"
    apt = ["apt-get", "-qq", "-o", f"Dir::Etc::sourcelist={state}/sources.list",
           "-o", "Dir::Etc::sourceparts=/dev/null", "-o", f"Dir::State::lists={state}/lists",
           "-o", f"Dir::Cache={state}/cache"]
    if not (state / "updated").exists():
        archives = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)",
                              "Origin: Debian", "Label: Debian"]).splitlines()
        if not archives:
            sys.exit("no Debian archive is known: this needs Debian, after apt-get update")
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        (state / "cache").mkdir(exist_ok=True)
        release = min(archives, key=len)
        (state / "sources.list").write_text(f"deb-src [signed-by={KEYRING}] {release} main\n")
        run(state, *apt, "update")
        (state / "updated").touch()
    return apt


def unpack(package: str, folder: Path) -> None:
    """The authors' own release, without Debian's patches, which unbundle libraries."""
    downloads = CACHE / "downloads" / package
    downloads.mkdir(parents=True, exist_ok=True)
    run(downloads, *apt_for_sources(), "source", "--download-only", "--only-source", package)
    tarball = max(path for path in downloads.glob("*.orig.tar.*") if path.suffix != ".asc")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    run(folder, "tar", "--strip-components=1", "--no-same-owner", "-xf", tarball)


def build_lua(folder: Path) -> None:
    run(folder, "make", "linux", f"MYCFLAGS={' '.join(FLAGS)}")


def build_sqlite(folder: Path) -> None:
    run(folder, "./configure", "--disable-tcl", "--disable-readline")
    run(folder, "make", "sqlite3.c")
    run(folder, "cc", *FLAGS, "-I.", "-o", "speedtest1", "test/speedtest1.c", "sqlite3.c", "-lm")


def build_redis(folder: Path, allocator: str = "libc") -> None:
    run(folder / "src", "make", f"MALLOC={allocator}", "OPTIMIZATION=-O2", "DEBUG=-g",
        "USE_SYSTEMD=no", "redis-server", "redis-cli", "redis-benchmark")


def build_ninja(folder: Path) -> None:
    sources = [path.relative_to(folder) for path in sorted(folder.glob("src/*.cc"))
               if not path.name.endswith(("test.cc", "bench.cc", "-win32.cc", ".in.cc"))
               and path.name != "browse.cc"]
    run(folder, "c++", *FLAGS, "-DNDEBUG", "-o", "ninja", *sources)
    write_ninja_graph(folder / "graph")


def write_ninja_graph(folder: Path) -> None:
    generator = random.Random(1)
    lines = ["rule join", "  command = cat $in > $out", "build out/0: join"]
    for edge in range(1, NINJA_EDGES):
        inputs = sorted({generator.randrange(edge) for _ in range(4)})
        lines.append(f"build out/{edge}: join " + " ".join(f"out/{node}" for node in inputs))
    # Even a dry run makes this folder, and an unprivileged one could not.
    (folder / "out").mkdir(parents=True)
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")


def redis_workload(folder: Path, scratch_folder: Path) -> Workload:
    socket = scratch_folder / "redis.socket"
    return Workload(
        [folder / "src/redis-server", "--port", 0, "--unixsocket", socket, "--save", "",
         "--loglevel", "warning", "--dir", scratch_folder],
        [[folder / "src/redis-benchmark", "-s", socket, "-q", "-t", "set,get",
          "-n", REDIS_REQUESTS, "-r", 1_000_000, "-P", 64],
         [folder / "src/redis-cli", "-s", socket, "shutdown", "nosave"]],
        socket)


@dataclass
class Program:
    package: str
    build: Callable[[Path], None]
    workload: Callable[[Path, Path], Workload]


PROGRAMS = {
    "lua": Program("lua5.4", build_lua, lambda folder, _: Workload(
        [folder / "src/lua", ROOT / "bench/lookups.lua"])),
    "sqlite": Program("sqlite3", build_sqlite, lambda folder, _: Workload(
        [folder / "speedtest1", "--memdb", "--size", 60])),
    "ninja": Program("ninja-build", build_ninja, lambda folder, _: Workload(
        [folder / "ninja", "-C", folder / "graph", "-n", "--quiet"])),
    "redis": Program("redis", build_redis, redis_workload),
    "redis-jemalloc": Program("redis", lambda folder: build_redis(folder, "jemalloc"),
                              redis_workload),
}


def workload(name: str, scratch_folder: Path) -> Workload:
    """Builds the program unless it is there. It writes only into `scratch_folder`."""
    program, folder = PROGRAMS[name], CACHE / name
    if not (folder / ".built").exists():
        print(f"Building {name} in {folder}", file=sys.stderr, flush=True)
        unpack(program.package, folder)
        program.build(folder)
        (folder / ".built").touch()
    return program.workload(folder, scratch_folder)


@contextmanager
def started(work: Workload, prefix: Command = ()) -> Iterator[subprocess.Popen[bytes]]:
    """Starts `prefix` and the program. After the body, runs the clients and waits for the end."""
    command = [str(word) for word in (*prefix, *work.command)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while work.socket and not work.socket.exists() and process.poll() is None:
                time.sleep(0.02)
            yield process
            for client in work.clients:
                output_of(client)
            if process.wait() != 0:
                sys.exit(f"{shlex.join(command)} failed")
        finally:
            process.terminate()


def main() -> None:
    for name in sys.argv[1:] or PROGRAMS:
        if name not in PROGRAMS:
            sys.exit(f"unknown program {name}: choose from {', '.join(PROGRAMS)}")
        work = workload(name, CACHE)
        print(f"{name}:")
        for command in (work.command, *work.clients):
            print(f"    {shlex.join(map(str, command))}", flush=True)


if __name__ == "__main__":
    main()
