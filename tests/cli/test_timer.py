"""Timer sampling, end to end, on programs whose hot data is known by construction."""
import json
import re

import pytest
from binaries import asker, symbols_of
from conftest import ROOT
from live import KNOWN_DATA, needs_timer

pytestmark = needs_timer

ODD_CODE = "tests/programs/odd_code.c"
UNAVAILABLE = 77
UNKNOWN_CODE = "ran code that could not be decoded"
LOAD, STORE = 2, 4
LESS_CERTAIN, SKIDDED = 1, 4


class Profile:
    def __init__(self, hwlens, path, result):
        self.path = path
        self.messages = result.stderr
        self.ranges = [range(int(start, 16), int(start, 16) + int(size))
                       for start, size in map(str.split, result.stdout.splitlines())]
        samples = [row for row in hwlens.rows("dump", "-i", path) if row["record"] == "SAMPLE"]
        self.faults = [sample for sample in samples if sample.get("page_fault")]
        self.samples = [sample for sample in samples if not sample.get("page_fault")]
        assert len(samples) > 50

    def share(self, holds):
        return sum(map(holds, self.samples)) / len(self.samples)

    def is_on_data(self, sample):
        return any(int(sample["addr"], 16) in data for data in self.ranges)

    def share_on_data(self):
        return self.share(self.is_on_data)


@pytest.fixture(scope="module")
def record(hwlens, sandbox):
    return lambda *command: Profile(
        hwlens, *sandbox.record(*command, options=["--source", "timer", "--no-heap"]))


def test_a_gather_is_charged_to_its_large_array(hwlens, record, compile_program):
    profile = record(compile_program(KNOWN_DATA, "-O2"), "gather", 400)
    rows = hwlens.rows("report", "-i", profile.path, "-s", "symbol_daddr")
    on_large = sum(row["samples"] for row in rows if str(row["symbol_daddr"]).startswith("large"))
    assert on_large >= 0.7 * len(profile.samples)


@pytest.mark.parametrize("workload, timer, op, size", [
    ("chase", "named the object but not the address", "LOAD", 8),
    ("locked-add", "got an address", "LOAD", 8),
    ("thread-local", "got an address", "LOAD", 8),
    ("rep-movs", "got an address", "LOAD", 1),
    pytest.param("scatter", "got an address", "STORE", 8, marks=pytest.mark.heavy),
    pytest.param("pointers", "got an address", "LOAD", 8, marks=pytest.mark.heavy),
    pytest.param("search", "got an address", "LOAD", 8, marks=pytest.mark.heavy),
    pytest.param("stream", "got an address", "LOAD", 8, marks=pytest.mark.heavy),
    pytest.param("index-chase", "named the object but not the address", "LOAD", 8,
                 marks=pytest.mark.heavy),
])
def test_each_kind_of_access_in_a_stripped_program(record, compile_program, workload, timer, op,
                                                   size):
    profile = record(compile_program(KNOWN_DATA, "-O2", "-s"), workload, 300)
    assert profile.share_on_data() >= 0.7
    assert profile.share(lambda sample: sample["timer"] == timer
                         and sample.get("access_size") == size
                         and sample["source"].startswith(f"|OP {op}|LVL N/A|")) >= 0.7


@pytest.mark.parametrize("declaration", [r"\g<0>", r".globl \1"], ids=["typed", "untyped"])
def test_functions_without_sizes_or_unwind_tables(record, compile_program, installed, tmp_path,
                                                  declaration):
    """As NASM writes them, for video codecs."""
    text = installed("gcc")("-O2", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-S",
                            "-o", "-", ROOT / KNOWN_DATA).stdout
    text = re.sub(r"\.type\t(.*), @function", declaration, text)
    (tmp_path / "unsized.s").write_text(re.sub(r"\t\.size\t.*, \.-.*", "", text))
    assert record(compile_program(tmp_path / "unsized.s"), "gather", 300).share_on_data() >= 0.7


@pytest.mark.heavy
@pytest.mark.parametrize("workload", ["gather", "chase", "thread-local"])
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2 -static -s"), ("gcc", "-O2 -no-pie -fno-pie"),
    ("gcc", "-O2 -fno-asynchronous-unwind-tables"), ("clang", "-O2"), ("clang", "-O0"),
])
def test_other_ways_of_building(record, compile_program, workload, compiler, flags):
    program = compile_program(KNOWN_DATA, *flags.split(), compiler=compiler)
    profile = record(program, workload, 400)
    if (compiler, flags, workload) == ("clang", "-O0", "thread-local"):
        # With clang 14 the base came from memory and the load overwrote it, so there is no address.
        assert profile.share(lambda sample: sample["addr"] == "0x0"
                             or profile.is_on_data(sample)) >= 0.7
    else:
        assert profile.share_on_data() >= 0.7


def test_an_update_in_three_instructions_counts_as_a_store(record, compile_program):
    profile = record(compile_program(KNOWN_DATA, "-O2"), "false-sharing", 100)
    on_counters = [sample for sample in profile.samples
                   if int(sample["addr"], 16) in profile.ranges[0]]
    assert {int(sample["addr"], 16) - profile.ranges[0].start for sample in on_counters} == {0, 8}
    assert all(int(sample["data_src"], 16) & 4 for sample in on_counters)


def test_a_miss_before_a_jump_target_is_not_the_jump_s(record, compile_program):
    profile = record(compile_program(KNOWN_DATA, "-O2"), "jump-target", 200)
    assert profile.share_on_data() >= 0.7


def check_fresh_pages(profile):
    assert sum(map(profile.is_on_data, profile.faults)) >= 0.9 * len(profile.faults)
    assert len(profile.faults) > len(profile.samples) / 2
    assert {sample["mode"] for sample in profile.faults} == {"user"}
    assert sum("OP STORE" in sample["source"] for sample in profile.faults) >= 0.9 * len(
        profile.faults)


def test_an_ordinary_user_s_page_faults_are_estimated(hwlens, sandbox, record, compile_program):
    if not sandbox.hwlens.rows("record", "--plan", "--source", "timer",
                               **sandbox.user)[0]["exclude_kernel"]:
        pytest.skip("this user may sample the kernel")
    profile = record(compile_program(KNOWN_DATA, "-O2"), "fresh-pages", 300)
    check_fresh_pages(profile)
    assert any(sample.get("estimated") for sample in profile.faults)
    assert {sample["event"] for sample in profile.faults} == {profile.samples[0]["event"]}


def test_ticks_in_the_kernel_are_charged_to_the_fault(hwlens, sandbox, compile_program, tmp_path):
    if hwlens.rows("record", "--plan", "--source", "timer")[0]["exclude_kernel"]:
        pytest.skip("this user may not sample the kernel")
    path = tmp_path / "faults.data"
    profile = Profile(hwlens, path, hwlens("record", "--source", "timer", "-o", path, "--",
                                           compile_program(KNOWN_DATA, "-O2"), "fresh-pages", 300))
    check_fresh_pages(profile)
    assert not any(sample.get("estimated") for sample in profile.faults)
    assert any(sample["timer"] == "ran in the kernel" for sample in profile.samples)


def test_a_block_that_is_faulted_in_again_and_again(hwlens, sandbox, compile_program):
    path, _ = sandbox.record(compile_program("tests/programs/fresh_blocks.c", "-O2", "-g"))
    advice = hwlens.json("report", "-i", path)["advice"][0]
    assert advice["kind"] == "reuse" and "in churn at" in advice["data"]
    assert "allocated and freed 40 times: reuse it" in advice["text"]
    assert "What to try" in hwlens("report", "-i", path).stdout


def test_each_thread_has_its_own_storage(record, compile_program):
    profile = record(compile_program(ODD_CODE, "-O2"), "threads")
    places = {(sample["tid"], int(sample["addr"], 16)) for sample in profile.samples
              if "LCK Yes" in sample["source"] and sample["timer"] == "got an address"}
    ours = [place for place in places if any(place[1] in data for data in profile.ranges)]
    assert len(ours) == len({tid for tid, _ in ours}) == len({at for _, at in ours}) == 2


@pytest.mark.parametrize("case", ["child", "deleted"])
def test_code_is_found_after_a_fork_and_a_deletion(record, compile_program, case):
    assert record(compile_program(ODD_CODE, "-O2"), case).share_on_data() >= 0.7


def test_the_vdso_is_decoded(record, compile_program):
    profile = record(compile_program(ODD_CODE, "-O2"), "vdso")
    assert profile.share(lambda sample: sample["timer"] == UNKNOWN_CODE) < 0.05
    assert profile.share(lambda sample: int(sample["ip"], 16) >> 40 == 0x7f
                         and sample["timer"] == "got an address") > 0.02


def test_code_that_no_map_lists_gets_addresses_but_no_all_clear(hwlens, record, compile_program):
    profile = record(compile_program(ODD_CODE, "-O2"), "made-code")
    assert profile.share(lambda sample: profile.is_on_data(sample)
                         and sample["less_certain"]) >= 0.7
    result = hwlens.json("sharing", "-i", profile.path)
    assert result["contended_lines"] is None and "perf-PID.map" in result["coverage_gap"]


def test_code_in_a_perf_map_is_decoded_as_it_changes(record, compile_program):
    profile = record(compile_program(ODD_CODE, "-O2"), "listed-code")
    first, second = profile.ranges
    assert profile.share(lambda sample: int(sample["addr"], 16) in first) >= 0.2
    assert profile.share(lambda sample: int(sample["addr"], 16) in second) >= 0.2
    assert profile.share(lambda sample: sample.get("unlisted_code", False)) < 0.2


def test_code_without_any_boundary_is_declined(record, compile_program):
    program = compile_program(KNOWN_DATA, "-O2", "-s", "-fno-asynchronous-unwind-tables")
    profile = record(program, "locked-add", 100)
    assert profile.share(lambda sample: sample["timer"] == UNKNOWN_CODE) >= 0.9
    assert ".eh_frame" in profile.messages


@pytest.mark.parametrize("sampled, op, size, flags, access", [
    ("after_load", LOAD, 8, 0, "load"),
    ("after_load", LOAD, 4, 0, None),
    ("after_load", 0, 0, 0, None),
    ("after_skid", LOAD, 8, SKIDDED, "load"),
    ("after_branch", LOAD, 4, 0, "comparison"),
    ("loop", LOAD, 4, 0, "before_loop"),
    ("loop", LOAD, 4, LESS_CERTAIN, "comparison"),
    ("fill", STORE, 1, 0, "fill"),
    ("after_call", LOAD, 8, 0, None),
    ("after_call", STORE, 8, 0, None),
    ("joined", LOAD, 1, 0, None),
    ("joined", LOAD, 2, 0, "third_test"),
])
def test_the_access_of_a_version_1_sample(tool, compile_program, sampled, op, size, flags, access):
    library = compile_program("tests/programs/accesses.s", "-shared", "-nostdlib")
    labels = {name: address for name, (address, _) in symbols_of(library).items()}
    asked = asker(tool("symbolize"))(library, [f"access {labels[sampled]} {op} {size} {flags} 0"])
    assert asked.answers == [str(labels[access]) if access else ""]


def check_by_stepping(tool, burst, *command):
    result = tool("check-timer")(burst, *command, status=None)
    if result.returncode == UNAVAILABLE:
        pytest.skip(result.stderr)
    counts = json.loads(result.stdout)
    assert counts["wrong"] == 0, result.stderr
    assert counts["right"] > 0.5 * counts["accesses"] > 100
    return counts


def test_addresses_are_those_that_the_processor_used(tool, compile_program):
    counts = check_by_stepping(tool, 300, compile_program(KNOWN_DATA, "-O0"), "gather", 30)
    assert counts["recomputed"] > 0


@pytest.mark.heavy
def test_every_address_of_the_dynamic_linker(tool):
    check_by_stepping(tool, 0, "true")


@pytest.mark.heavy
def test_addresses_in_an_interpreter(tool, installed):
    check_by_stepping(tool, 200, installed("sqlite3").path, ":memory:",
                      "select count(distinct hex(random())) from generate_series(1, 200000)")
