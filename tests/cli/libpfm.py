"""libpfm4's releases, its own test suite, and the environment for our libpfm.so.4."""
import collections
import re
import shutil

import pytest
from conftest import BUILD, ROOT, Program, cache_lock

SUITES = {"4.13": "bookworm", "newest": "testing"}


def drop_in(installed):
    """The environment that gives an unmodified program our library."""
    sanitizer = installed("gcc")("-print-file-name=libasan.so").stdout.strip()
    is_sanitized = "libasan" in installed("ldd")(BUILD / "libpfm/libpfm.so.4").stdout
    return dict(LD_LIBRARY_PATH=BUILD / "libpfm", HWLENS_CATALOG="",
                LD_PRELOAD=sanitizer if is_sanitized else "")


def sources(package, suite):
    """The folder of a source package in a suite of Debian's. Skips the test without it."""
    fetch = """
        source "$1/scripts/lib/archive.sh" && mkdir -p "$2/tree" && cd "$2" &&
        private_lists lists deb-src "$4" &&
        private_apt lists apt-get source -qq --download-only --tar-only "$3" &&
        tar xf ./*.orig.tar.?z -C tree --strip-components=1 && rm -r lists && mv tree sources"""
    with cache_lock(f"{package}-{suite}") as folder:
        if not (folder / "sources").exists():
            Program("/bin/bash")("-c", fetch, "fetch", ROOT, folder, package, suite, status=None,
                                 timeout=600)
    if not (folder / "sources").exists():
        pytest.skip(f"the sources of {package} cannot be had from Debian's {suite}")
    return folder / "sources"


def release(name):
    return sources("libpfm4", SUITES[name])


def build_real_library(installed):
    """The folder of the newest libpfm.so.4, for three architectures at once."""
    tree = release("newest")
    with cache_lock("libpfm4-built") as folder:
        if not (folder / "lib/libpfm.so.4").exists():
            shutil.copytree(tree, folder, dirs_exist_ok=True)
            # It encodes for an uncore unit only if it can read a type for it.
            for path in folder.glob("lib/*_perf_event.c"):
                path.write_bytes(path.read_bytes().replace(b"/%s/type", b"/software/type%.0s"))
            installed("make")("-C", folder / "lib", "-j2", "DBG=-w", "OPTIM=-O0",
                              *(f"CONFIG_PFMLIB_ARCH_{name}=y"
                                for name in ("X86", "ARM64", "POWERPC")), timeout=900)
    return folder / "lib"


def run_vectors(tree, compile_program, environment):
    """Runs `validate` for each architecture. Gives the vectors' strings, and those that fail."""
    strings, failed = [], []
    for part in ("x86", "arm", "arm64", "power", "perf"):
        source = tree / f"tests/validate_{part}.c"
        validate = Program(compile_program(tree / "tests/validate.c", str(source), "-w", "-I",
                                           str(tree / "include"), "-lpfm"))
        # Its status is the number of errors.
        result = Program("/bin/sh")("-c", '"$@"; true', "sh", validate.path,
                                    "-p" if part == "perf" else "-a", env=environment)
        names = re.findall(r'^[^/\n]*\.name\s*=\s*"(.*)"', source.read_text(), re.M)
        assert f"\t {len(names)} " in result.stdout and "Sanitizer" not in result.stderr, result
        strings += names
        # A vector that it skips for lack of a PMU is reported in the same way.
        failed += [names[int(number)]
                   for number in sorted(set(re.findall(r"\bEvent(\d+) ", result.stderr)))]
    return collections.Counter(strings), collections.Counter(failed)


# One line of `pfm_probe encode`. Each layer's part starts with the return code.
Answer = collections.namedtuple("Answer", "index pmu perf extended")


def answers(probe, strings, environment):
    lines = probe("encode", input="\n".join(strings) + "\n", env=environment).stdout.splitlines()
    assert len(lines) == len(strings)
    return [Answer(*line.split("\t")) for line in lines]


def succeeds(part):
    return part.startswith("0 ")


def configs(answer):
    """config and config1, from the registers where the kernel lacks the unit. None if refused."""
    if succeeds(answer.extended):
        return tuple(int(word, 16) for word in re.findall(r"config1?=(\w+)", answer.extended))
    if not succeeds(answer.pmu):
        return None
    return (*(int(word, 16) for word in answer.pmu.split()[3:]), 0)[:2]
