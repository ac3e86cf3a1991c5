"""What others install or embed: the .deb, a moved prefix, FetchContent, and other architectures."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import builds
import pytest
import samples
from binaries import asker, symbols_of
from conftest import ROOT, Program, cache_lock

pytestmark = pytest.mark.heavy

EXAMPLES = {"events": "config 0x1d1", "metrics": "ipc 1.5", "regions": "warm\nName",
            "marks": "total 2076178560",
            "sample_self": "lookup_table", "read_samples": "other socket"}
PROFILING = ("sample_self", "read_samples")
PROJECT = """cmake_minimum_required(VERSION 3.22)
project(user C)
{}
foreach(kind "" -static)
  add_executable(events${{kind}} {root}/examples/events.c)
  target_link_libraries(events${{kind}} hwlens::hwlens${{kind}})
  add_executable(read_samples${{kind}} {root}/examples/read_samples.c)
  target_link_libraries(read_samples${{kind}} hwlens::profile${{kind}})
endforeach()
"""


@pytest.fixture(scope="module")
def release(installed, hwlens):
    folder = builds.release(installed)
    with cache_lock("vendor-tables"):
        Program(ROOT / "scripts/import-catalog")(
            folder / "hwlens", "--catalog", folder / "share/hwlens/vendor.catalog", timeout=1200)
    return folder


@pytest.fixture(scope="module")
def prefix(installed, release, tmp_path_factory):
    """Installed in one place, and then moved."""
    folder = tmp_path_factory.mktemp("install")
    installed("cmake")("--install", release, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def library_folder(prefix):
    return next(prefix.glob("lib*/**/libhwlens.so")).parent


def run_example(name, program, folder, **environment):
    recording = samples.everything().write(folder / "perf.data")
    assert EXAMPLES[name] in Program(program, **environment)(recording, cwd=folder).stdout


def record_and_report(hwlens, installed, folder):
    installed("gcc")("-O2", "-g", ROOT / "examples/order_book.c", "-o", folder / "order_book")
    hwlens("record", "--", "./order_book", cwd=folder)
    assert "(struct order[]), allocated in load_book" in hwlens("report", cwd=folder).stdout


def build_project(installed, folder, lines, *options):
    (folder / "CMakeLists.txt").write_text(PROJECT.format(lines, root=ROOT))
    installed("cmake")("-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    installed("cmake")("--build", folder / "build", timeout=1500)
    for program in ("events", "events-static", "read_samples", "read_samples-static"):
        run_example(program.removesuffix("-static"), folder / "build" / program, folder)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_builds_with_pkg_config(installed, prefix, can_measure, tmp_path, name):
    libraries = library_folder(prefix)
    flags = installed("pkg-config")("--cflags", "--libs",
                                    "hwlens-profile" if name in PROFILING else "hwlens", env={
                                        "PKG_CONFIG_PATH": libraries / "pkgconfig"
                                    }).stdout
    subprocess.run(
        f"gcc -std=c11 -O2 -g -Wall -Wextra -Werror {ROOT}/examples/{name}.c -o example {flags}",
        shell=True, check=True, cwd=tmp_path)
    run_example(name, tmp_path / "example", tmp_path, LD_LIBRARY_PATH=libraries)


def test_the_moved_installation_works(installed, prefix, can_measure, tmp_path):
    hwlens = Program(prefix / "bin/hwlens", HOME=tmp_path)
    record_and_report(hwlens, installed, tmp_path)
    if (prefix / "share/hwlens/vendor.catalog").exists():
        assert hwlens.rows("encode", "--model", "skylake",
                           "inst_retired.any_p")[0]["config"] == "0xc0"
    build_project(installed, tmp_path, "find_package(hwlens 0.1 REQUIRED)",
                  f"-DCMAKE_PREFIX_PATH={prefix}")

    libraries = library_folder(prefix)
    needed = re.findall(r"NEEDED +(\S+?)\.so",
                        installed("objdump")("-p", libraries / "libhwlens.so").stdout)
    assert set(needed) <= {"libc", "libm"}
    assert not (libraries / "libpfm.so.4").exists() and (libraries /
                                                         "hwlens-libpfm/libpfm.so.4").exists()
    for standard, language in (("c++11", "c++"), ("c99", "c")):
        installed("gcc")(f"-std={standard}", "-x", language, "-pedantic", "-Wall", "-Werror",
                         "-fsyntax-only", "-I", prefix / "include", "-",
                         input="#include <hwlens/profile.h>\n")


def test_completions(installed, prefix):
    script = f"""source '{prefix}/share/bash-completion/completions/hwlens'
        try() {{ COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                 _hwlens "$1" "${{@: -1}}" "${{@: -2:1}}"
                 echo "${{COMPREPLY[*]}}"; }}
        cd '{prefix}/bin'
        try ./hwlens sha; try ./hwlens decode i
        try ./hwlens sharing --fail; try ./hwlens export --format p"""
    assert installed("bash")("-c",
                             script).stdout.split() == ["sharing", "ibs", "--fail-over", "pprof"]
    script = f"""compadd() {{ shift; print -l -- "$@"; }}; cd '{prefix}/bin'
        try() {{ words=("$@"); CURRENT=$#; PREFIX=$words[-1]
                 source ../share/zsh/vendor-completions/_hwlens; }}
        try ./hwlens ''; try ./hwlens decode ''; try ./hwlens sharing --"""
    assert {"sharing", "ibs", "--fail-over"} <= set(installed("zsh")("-fc", script).stdout.split())


def test_the_debian_package(installed, release, can_measure, tmp_path):
    dpkg = installed("dpkg")
    installed("cpack")("-B", tmp_path, cwd=release, timeout=600)
    package, = tmp_path.glob("*.deb")
    contents = dpkg("--contents", package).stdout
    for part in ("bin/hwlens", "libhwlens-heap.so", "man1/hwlens.1", "completions/hwlens",
                 "_hwlens", *(["vendor.catalog"] if (release / "share").exists() else [])):
        assert part in contents
    installed("dpkg-deb")("--extract", package, tmp_path / "files")
    assert re.search(r"^Files: \S*vendor.catalog\n(.+\n)*License: GPL-2",
                     (tmp_path / "files/usr/share/doc/hwlens/copyright").read_text(), re.M)
    if os.geteuid() != 0 or shutil.which("hwlens"):
        pytest.skip("installing the package needs root, and a machine without hwlens")
    try:
        dpkg("--install", package)
        record_and_report(installed("hwlens"), installed, tmp_path)
        installed("gcc")(ROOT / "examples/events.c", "-lhwlens", "-o", tmp_path / "example")
        run_example("events", tmp_path / "example", tmp_path)
    finally:
        dpkg("--purge", "hwlens")


def test_fetch_content_from_git(installed, can_measure, tmp_path):
    commit = installed("git")("-C", ROOT, "rev-parse", "HEAD", status=None)
    if commit.returncode != 0:
        pytest.skip("this is not a git checkout")
    build_project(installed, tmp_path, f"""include(FetchContent)
        FetchContent_Declare(hwlens GIT_REPOSITORY file://{ROOT} GIT_TAG {commit.stdout.strip()})
        FetchContent_MakeAvailable(hwlens)""")
    record_and_report(Program(tmp_path / "build/_deps/hwlens-build/hwlens"), installed, tmp_path)


@pytest.mark.parametrize("processor, triplet", [("aarch64", "aarch64-linux-gnu"),
                                                ("ppc64le", "powerpc64le-linux-gnu")])
def test_the_core_librarys_tests_on_other_architectures(installed, tmp_path, processor, triplet):
    compiler, emulator = installed(f"{triplet}-gcc"), installed(f"qemu-{processor}")
    library = builds.cross(installed, processor, f"{triplet}-gcc") / "libhwlens.a"
    tests = ROOT / "tests"
    flags = [
        "-std=c11", "-D_GNU_SOURCE", "-O1", "-pthread", "-static",
        "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections",  # of later modules' fakes
        *(f"-I{folder}" for folder in (tests / "cross", tests, ROOT / "src", ROOT / "include"))
    ]
    compiler(*flags, "-c", *tests.glob("support/*.c"), tests / "cross/cmocka.c", cwd=tmp_path)
    for module in ("base", "machine", "metric", "count", "api"):
        for source in sorted(tests.glob(f"unit/{module}/*.c")):
            compiler(*flags, source, *tmp_path.glob("*.o"), library, "-lm", "-o", tmp_path / "test")
            emulator(tmp_path / "test", env={"HWLENS_CATALOG": ""})


def test_a_fully_static_program_as_the_manual_describes_it(installed, tmp_path):
    folder = builds.build(installed, "static", "-DCMAKE_BUILD_TYPE=Debug", "-DHWLENS_ISAL=OFF",
                          "-DCMAKE_DISABLE_FIND_PACKAGE_zydis=ON",
                          targets=["libhwlens-static", "libhwlens-profile-static"])
    flags = installed("pkg-config")("--static", "--libs", "hwlens-profile",
                                    env={"PKG_CONFIG_PATH": folder}).stdout.split()
    for source in ("examples/read_samples.c", "tests/tools/symbolize.c"):
        installed("gcc")("-static", "-g", "-gz", "-D_GNU_SOURCE", f"-I{ROOT}/include",
                         f"-I{ROOT}/src", ROOT / source, f"-L{folder}", *flags,
                         "-o", tmp_path / Path(source).stem)
    run_example("read_samples", tmp_path / "read_samples", tmp_path)
    # Only this build inflates with zlib.
    program = tmp_path / "symbolize"
    answers = asker(Program(program))(program, [f"frames {symbols_of(program)['main'][0]}"]).answers
    assert answers[0].startswith("main symbolize.c:")


def test_no_races(installed, can_measure, tmp_path):
    tests = ["test_api_public", "test_profile_public", "test_base_pipeline"]
    folder = builds.build(installed, "threads", "-DCMAKE_BUILD_TYPE=Debug",
                          "-DHWLENS_SANITIZE=thread", "-DHWLENS_TESTS=ON",
                          targets=["hwlens", *tests])

    def run(*command):
        # The sanitizer cannot start under the widest address randomisation of newer kernels.
        return installed("setarch")("-R", *command, cwd=tmp_path, status=None,
                                    env={"TSAN_OPTIONS": "exitcode=99"})
    if run("true").returncode != 0:
        pytest.skip("address randomisation cannot be turned off")
    for test in tests:
        assert "WARNING: ThreadSanitizer" not in run(folder / "tests" / test).stderr
    installed("gcc")("-O2", "-g", "-pthread", ROOT / "examples/sharing.c", "-o",
                     tmp_path / "sharing")
    run(folder / "hwlens", "record", "-g", "-F", 20000, "--", "./sharing", "false", 20_000_000)
    for path in (tmp_path / "perf.data", samples.everything(rounds=5000).write(tmp_path / "made")):
        for command in (["report", "--format", "html"], ["report", "-s", "field,srcline"], ["dump"],
                        ["export"], ["export", "--format", "pprof", "-o", "out"]):
            assert run(folder / "hwlens", *command, "-j", 4, "-i", path).returncode == 0
