"""The preloaded tracker and the recorder's matching, with samples that the programs make up."""
import ctypes.util
import shutil

import pytest
from conftest import BUILD, Program
from probes import assert_all_found, read_probes

ALLOCATORS = ["libc", "jemalloc", "tcmalloc_minimal", "mimalloc"]


@pytest.fixture(scope="module")
def track(tmp_path_factory, installed):
    """Runs a program, and gives its probes."""
    folder = tmp_path_factory.mktemp("a path: with marks that LD_PRELOAD cannot hold")
    shutil.copy(BUILD / "libhwlens-heap.so", folder)
    tracker = Program(shutil.copy(BUILD / "tests/track-heap", folder))

    def run(program, *arguments, allocator="libc", **variables):
        command = [program, *arguments]
        if allocator != "libc":
            library = ctypes.util.find_library(allocator) or pytest.skip(f"no {allocator}")
            command = ["env", f"LD_PRELOAD={library}", *command]
        return read_probes(installed, program, tracker(*command, env=variables).stdout)
    return run


@pytest.fixture(scope="module")
def cases(compile_program):
    return compile_program("tests/programs/heap_cases.c", "-O2", "-g", "-no-pie")


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_the_malloc_family_and_libc_wrappers(track, cases, allocator):
    probes = track(cases, "family", allocator=allocator)
    assert_all_found(probes, 21)
    first = probes[0]
    assert (first["size"], first["offset"], first["count"], first["bytes"]) == (100, 99, 1, 100)


def test_a_reused_address_belongs_to_its_holder_at_the_time(track, cases):
    probes = track(cases, "reuse")
    assert_all_found(probes, 18)
    assert len({probe["address"] for probe in probes[:16]}) == 4


@pytest.mark.parametrize("case, count", [
    ("mappings", 5), ("threads", 133), ("processes", 9), ("signals", 1), ("transparency", 1)])
def test_case(track, cases, case, count):
    assert_all_found(track(cases, case), count)


@pytest.mark.heavy
@pytest.mark.parametrize("allocator", ALLOCATORS[1:])
def test_threads_over_another_allocator(track, cases, allocator):
    assert_all_found(track(cases, "threads", allocator=allocator), 133)


# Debian's mimalloc aborts where it should throw bad_alloc.
@pytest.mark.heavy
@pytest.mark.parametrize("optimisation, allocator", [("-O0", "libc")] + [
    ("-O2", allocator) for allocator in ALLOCATORS if allocator != "mimalloc"])
def test_new_and_the_standard_containers(track, compile_program, optimisation, allocator):
    program = compile_program("tests/programs/heap_containers.cpp", optimisation, "-g", "-no-pie")
    probes = track(program, allocator=allocator)
    assert_all_found(probes, 19)
    assert (probes[1]["count"], probes[1]["bytes"]) == (2, 140000)


@pytest.mark.heavy
def test_musl(track, compile_program):
    program = compile_program("tests/programs/heap_cases.c", "-O2", "-g", "-no-pie",
                              compiler="musl-gcc")
    assert_all_found(track(program, "processes"), 9)
    assert_all_found(track(program, "threads"), 133)


@pytest.mark.parametrize("allocator, entry_point", [
    ("jemalloc", "mallocx"), ("tcmalloc_minimal", "tc_malloc"), ("mimalloc", "mi_malloc")])
def test_an_allocators_own_entry_point(track, cases, allocator, entry_point):
    block, unused, large = track(cases, "own_entry_points", allocator=allocator,
                                 ENTRY_POINT=entry_point)
    assert_all_found([block, large], 2)
    assert (block["count"], large["count"]) == (1, 1)
    # tcmalloc takes its memory from sbrk, which is not followed.
    assert unused["found"] == ("nothing" if "tcmalloc" in allocator else "allocator")


def test_callers_of_a_wrapper_and_their_peaks(track, cases):
    other, one = track(cases, "peaks")
    assert one["callers"][:3] == ["first", "wrapped", "one_user"]
    assert other["callers"][:3] == ["first", "wrapped", "other_user"]
    assert (one["count"], one["freed"], one["peaks"][:3]) == (900, 900, [240000] * 3)
    assert (other["count"], other["peaks"][:3]) == (300, [240000, 240000, 80000])
    assert not one["estimated"] and not one["peak_estimated"]


def test_a_list_built_in_one_burst_keeps_its_site(track, cases):
    probes = track(cases, "burst")
    assert_all_found(probes, 50)
    assert (probes[0]["count"], probes[0]["estimated"]) == (300000, False)


@pytest.mark.heavy
def test_a_flood_hides_only_what_is_reused(track, cases):
    churned, kept, temporary, *nodes = track(cases, "flood")
    # On a slow enough machine this is no flood, and then the names are exact.
    assert churned["found"] in ("untracked", "second")
    assert temporary["found"] in ("untracked", "copied", "freed")
    assert kept["found"] == "zeroed"
    assert {node["found"] for node in nodes} <= {"first", "untracked"}
    assert all(node["found"] == "first" for node in nodes[25:])


def test_a_hidden_block_does_not_take_the_name_of_one_that_was_there(track, cases):
    front, back = track(cases, "straddled")
    assert {front["found"], back["found"]} <= {"untracked", "second"}


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("seed, steps", [(1, 500), (2, 8000), (3, 60000)])
def test_a_block_has_its_own_site_or_none_at_any_rate(track, cases, allocator, seed, steps):
    probes = track(cases, "shuffled", allocator=allocator, SEED=seed, PHASE_STEPS=steps)
    misnamed = {probe["address"] - probe.get("offset", 0): probe for probe in probes
                if probe["found"] not in (probe["label"], "untracked")}
    # The manual has the one gap, which about one probe in 100,000 meets in a flood.
    assert len(misnamed) <= (1 if steps > 10000 else 0), misnamed
    assert sum(probe["found"] == probe["label"] for probe in probes) > 200


@pytest.mark.heavy
def test_totals_are_estimated_from_samples(track, cases):
    block, = track(cases, "sampled")
    assert block["estimated"]
    assert block["count"] == pytest.approx(4_000_000, rel=0.1)
    assert block["bytes"] == 700 * block["count"] and block["peaks"][0] == 700
