"""The generated recordings that the benchmarks of report, sharing and export read."""
import re
import shutil
import sys
from pathlib import Path
from typing import Optional

from harness import ROOT, output_of, scratch, tool

LIBRARIES = ("libc.so.6", "libm.so.6", "libstdc++.so.6", "libdw.so.1", "libelf.so.1",
             "libzstd.so.1", "libcrypto.so.3", "libsqlite3.so.0")


def binaries() -> list[Path]:
    """Real C and C++ libraries of this machine."""
    listing = output_of([shutil.which("ldconfig") or "/sbin/ldconfig", "-p"])
    paths = dict(reversed(re.findall(r"^\s*(\S+) .* => (\S+)$", listing, re.MULTILINE)))
    found = [Path(paths[name]).resolve() for name in LIBRARIES if name in paths]
    if not found:
        sys.exit("ldconfig lists none of the libraries that the recording is made from")
    return found


def profile(samples: int) -> Path:
    """16 CPUs, 4 processes, 20,000 code addresses and 8 million data lines, with heavy tails."""
    path = scratch(f"profile-{samples}.data")
    if not path.exists():
        partial = path.with_suffix(".partial")
        output_of([tool("make-profile"), partial, samples, *binaries()])
        partial.rename(path)
    return path


def synthetic(samples: int) -> Optional[Path]:
    """From a generator that shares no code with hwlens, if that is beside the checkout."""
    source, path = ROOT.parent / "shared/tools/synth.c", scratch(f"synth-{samples}.data")
    if not source.exists():
        return None
    if not path.exists():
        partial = path.with_suffix(".partial")
        output_of(["cc", "-O2", source, "-o", scratch("synth"), "-lm"])
        output_of([scratch("synth"), partial, samples, 1, "pebs"])
        partial.rename(path)
    return path
