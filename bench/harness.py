"""What the benchmarks share: timing commands beside their peers, and printing the ratios."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("HWLENS_BUILD", "build")
HWLENS = BUILD / "hwlens"
NOBODY = 65534

Command = Sequence[Union[str, int, Path]]


@dataclass
class Timing:
    seconds: float
    peak_megabytes: float


def tool(name: str) -> Path:
    """The program built from bench/tools/NAME."""
    path = BUILD / "bench" / name
    if not path.exists():
        sys.exit(f"{path} is missing: run scripts/bench, which builds it")
    return path


def scratch(name: str) -> Path:
    """Where to keep a generated input. It stays for the next run."""
    folder = BUILD / "bench/data"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def unprivileged(home: Path) -> list[str]:
    """What runs a command as an ordinary user, who is given the folder."""
    if os.geteuid() != 0:
        return []
    os.chown(home, NOBODY, NOBODY)
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
            "env", f"HOME={home}"]


def output_of(command: Command, environment: Optional[Mapping[str, str]] = None) -> str:
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE, env={**os.environ, **(environment or {})}).stdout


def run_once(command: Command, environment: Optional[Mapping[str, str]] = None) -> Timing:
    """Wall time and peak resident memory, mapped file pages included. Output is discarded.

    The peak is never below this interpreter's own, which the child starts out with."""
    words = [str(word) for word in command]
    variables = {**os.environ, "DEBUGINFOD_URLS": "", **(environment or {})}
    with tempfile.TemporaryFile() as messages:
        redirections = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                        (os.POSIX_SPAWN_DUP2, messages.fileno(), 2)]
        start = time.perf_counter()
        child = os.posix_spawnp(words[0], words, variables, file_actions=redirections)
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            messages.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{messages.read().decode(errors='replace')}")
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e6)


def measure(command: Command, runs: int = 5,
            environment: Optional[Mapping[str, str]] = None) -> Timing:
    """The median time and the largest peak of several runs."""
    timings = [run_once(command, environment) for _ in range(runs)]
    return Timing(statistics.median(timing.seconds for timing in timings),
                  max(timing.peak_megabytes for timing in timings))


def show(label: str, timing: Timing) -> None:
    print(f"{label:<52} {timing.seconds:10.4f} s {timing.peak_megabytes:8.1f} MB", flush=True)


def show_ratio(label: str, ratio: float, goal: Optional[float] = None) -> None:
    verdict = "" if goal is None else f"  (goal {goal:g}: {'met' if ratio >= goal else 'MISSED'})"
    print(f"{label:<52} {ratio:10.1f} x{verdict}", flush=True)
