"""The preloaded tracker and the recorder's matching, with samples that the programs make up."""
import ctypes.util
import json
import shutil

import pytest
from conftest import BUILD, Program

HEAP, MAPPING, STACK, THREAD_LOCAL = range(4)
ALLOCATORS = ["libc", "jemalloc", "tcmalloc_minimal"]


@pytest.fixture(scope="module")
def track(tmp_path_factory, installed):
    """Runs a program, and gives its probes, each with the function that the tracker blames."""
    folder = tmp_path_factory.mktemp("a path: with marks that LD_PRELOAD cannot hold")
    shutil.copy(BUILD / "libhwlens-heap.so", folder)
    tracker = Program(shutil.copy(BUILD / "tests/track-heap", folder))

    def run(program, *arguments, allocator="libc"):
        command = [program, *arguments]
        if allocator != "libc":
            library = ctypes.util.find_library(allocator) or pytest.skip(f"no {allocator}")
            command = ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD:{library}" exec "$@"', "-", *command]
        probes = [json.loads(line) for line in tracker(*command).stdout.splitlines()]
        calls = [hex(probe["frames"][-1] - 1 if probe.get("frames") else 0) for probe in probes]
        names = installed("addr2line")("-a", "-f", "-i", "-e", program, *calls).stdout
        for probe, answer in zip(probes, ("\n" + names).split("\n0x")[1:]):
            outermost_function = answer.splitlines()[-2].removesuffix(".cold")
            probe["found"] = {HEAP: outermost_function, MAPPING: outermost_function, STACK: "stack",
                              THREAD_LOCAL: "thread-local", None: "nothing"}[probe.get("kind")]
        return probes
    return run


@pytest.fixture(scope="module")
def cases(compile_program):
    return compile_program("tests/programs/heap_cases.c", "-O2", "-g", "-no-pie")


def assert_all_found(probes, count):
    assert [probe["found"] for probe in probes] == [probe["label"] for probe in probes]
    assert len(probes) == count


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_the_malloc_family_and_libc_wrappers(track, cases, allocator):
    probes = track(cases, "family", allocator=allocator)
    assert_all_found(probes, 21)
    first = probes[0]
    assert (first["size"], first["offset"], first["count"], first["bytes"]) == (100, 99, 5, 132)


def test_a_reused_address_belongs_to_its_holder_at_the_time(track, cases):
    probes = track(cases, "reuse")
    assert_all_found(probes, 17)
    assert len({probe["address"] for probe in probes[:16]}) == 4


@pytest.mark.parametrize("case, count", [
    ("mappings", 5), ("threads", 133), ("processes", 9), ("signals", 1), ("transparency", 1)])
def test_case(track, cases, case, count):
    assert_all_found(track(cases, case), count)


@pytest.mark.parametrize("allocator", ALLOCATORS[1:])
def test_threads_over_another_allocator(track, cases, allocator):
    assert_all_found(track(cases, "threads", allocator=allocator), 133)


@pytest.mark.parametrize("optimisation, allocator", [("-O0", "libc")] + [
    ("-O2", allocator) for allocator in ALLOCATORS])
def test_new_and_the_standard_containers(track, compile_program, optimisation, allocator):
    program = compile_program("tests/programs/heap_containers.cpp", optimisation, "-g", "-no-pie")
    probes = track(program, allocator=allocator)
    assert_all_found(probes, 19)
    assert (probes[1]["count"], probes[1]["bytes"]) == (2, 140000)


def test_a_program_built_with_address_sanitizer_still_runs(track, compile_program):
    program = compile_program("tests/programs/heap_cases.c", "-g", "-no-pie", "-fsanitize=address")
    assert_all_found(track(program, "mappings"), 5)
