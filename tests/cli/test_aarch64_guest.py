"""hwlens on an emulated aarch64 machine, with the kernel's real drivers. It records there, and the
recordings are read here. No instruction stalls, so samples fall evenly on the instructions."""
import json
import re
import struct

import aarch64
import pytest
from probes import assert_all_found, read_probes
from stacks import CUT_SHORT, from_main, our_stacks, under

pytestmark = pytest.mark.heavy
TURNS = 1_000_000
TOO_MANY_EVENTS = "inst_retired:u," + ",".join(f"r{code}:u" for code in range(40, 49))
FEW_LOCALS = "-DLOCAL_WORDS=4096"  # for known_data.c
EXAMPLES = {
    "sharing false": ("false sharing", ["traffic.received", "traffic.sent"]),
    "sharing true": ("true sharing", ["traffic.sent"]),
    "sharing padded": None,
    "queue false": ("false sharing", ["struct shop::Queue.pushed", "struct shop::Queue.popped"]),
}
STACKS = {
    "plain": ["plain"], "realigned": ["realigned"],
    "never_returning": ["never_returning", "work_and_exit"],
    "in_signal": ["in_signal", "interrupted", "*", "handler"],
    "generated": ["generated", "call_generated", "*"],
}
STACK_BUILDS = {"frameless": ["-O2", "-fomit-frame-pointer"],
                "signed": ["-O2", "-mbranch-protection=standard"]}
HEAP_CASES = {"family": 21, "reuse": 18, "mappings": 5, "threads": 133, "processes": 9,
              "signals": 1, "transparency": 1}
LUA = """local records, total = {}, 0
for id = 1, 10000 do records['key' .. id] = {id = id} end
for _ = 1, 10 do for _, record in pairs(records) do total = total + record.id end end
assert(total == 500050000)"""


def record(name, command, *options):
    return f"hwlens record -F 8000 {' '.join(options)} -o '{name}' -- {command} >'{name}.out'"


def run_on_neoverse(folder, installed):
    guest = aarch64.Guest(installed, folder)
    for source in ("examples/order_book.c", "tests/programs/counted_loop.c",
                   "tests/programs/layouts.c", "tests/programs/known_data.c"):
        guest.compile(source, "-O2", "-g", FEW_LOCALS)
    # A tick can keep missing the access of a longer loop, since all turns take the same time.
    for source, name in (("examples/sharing.c", "sharing"), ("examples/sharing.cpp", "queue")):
        guest.compile(source, "-O2", "-g", "-mcpu=neoverse-n1", name=name)
    guest.link("examples/regions.c")
    (guest.work / "records.lua").write_text(LUA)
    stat = "hwlens stat --format json -o"
    guest.run("\n".join([
        "hwlens doctor --format json >doctor",
        *(f"{stat} counts-{turns} -e instructions:u,cycles:u,inst_retired:u ./counted_loop {turns}"
          for turns in (TURNS, 3 * TURNS)),
        f"{stat} multiplexed -e {TOO_MANY_EVENTS} ./counted_loop {40 * TURNS}",
        "./regions >regions.out",
        record("book", "./order_book"),
        "hwlens report -i book -s data,field,sym,srcline --format json >book.json",
        *(record(example, f"./{example} 6000000") for example in EXAMPLES),
        # The emulated cores take turns, so a short round of watching may meet no store.
        "for try in 1 2 3 4 5 6; do",
        record("watched", "./sharing false 15000000", "--watch"),
        "if hwlens dump -i watched | grep -q 'SAMPLE.*watchpoints'; then break; fi; done",
        record("orders", "./layouts order 50000 7000000"),
        record("thread-local", "./known_data thread-local 20"),
        record("fresh-pages", "./known_data fresh-pages 30"),
        record("lua", "lua5.4 records.lua", "-g", "-F 16000"),
        "echo 2 >/proc/sys/kernel/perf_event_paranoid",
        f'su nobody -c "{record("unprivileged", "./order_book")}"',
    ]), cores=2)
    return guest


def run_on_newest(folder, installed):
    """With pointer authentication and SVE."""
    guest = aarch64.Guest(installed, folder)
    for name, flags in STACK_BUILDS.items():
        guest.compile("tests/programs/call_stacks.c", *flags, name=name)
    guest.compile("tests/programs/known_data.c", "-O3", "-march=armv8.2-a+sve", FEW_LOCALS)
    guest.compile("tests/programs/global_holders.c", "-O2", "-g")
    for source in ("heap_cases.c", "heap_containers.cpp"):
        guest.compile(f"tests/programs/{source}", "-O2", "-g", "-no-pie",
                      "-mbranch-protection=standard")
    guest.link("tests/tools/track-heap.c")
    guest.run("\n".join([
        *(record(f"{build}-{case}", f"./{build} {case} 8", "-g", "--no-heap")
          for build in STACK_BUILDS for case in STACKS),
        record("stream", "./known_data stream 70", "--no-heap"),
        "hwlens record --source page-faults -o holders ./global_holders",
        "cp track-heap /bin",
        *(f"track-heap ./heap_cases {case} >{case}.probes" for case in HEAP_CASES),
        "track-heap ./heap_containers >containers.probes",
    ]), cpu="max,pauth-impdef=on")
    return guest


@pytest.fixture
def neoverse(record_once, installed):
    return record_once(run_on_neoverse, installed)


@pytest.fixture
def newest(record_once, installed):
    return record_once(run_on_newest, installed)


def reading(guest, name):
    return "-i", guest.work / name, "--symfs", guest.root


def saved_rows(guest, name):
    return json.loads((guest.work / name).read_text())["rows"]


def test_doctor(neoverse):
    works = {row["check"]: row["works"] for row in saved_rows(neoverse, "doctor")}
    assert works["hardware counters"] and works["timer sampling"] and works["heap tracking"]
    assert not works["memory sampling"]


def test_the_pmu_counts_each_instruction(neoverse):
    fewer, more = ([row["value"] for row in saved_rows(neoverse, f"counts-{turns}")[:3]]
                   for turns in (TURNS, 3 * TURNS))
    # The emulator counts about 0.1% too many, and not the same in each run.
    assert [b - a for a, b in zip(fewer, more)] == pytest.approx([3 * 2 * TURNS] * 3, rel=0.01)


def test_more_events_than_counters_are_scaled(neoverse):
    instructions = saved_rows(neoverse, "multiplexed")[0]
    assert instructions["value"] == pytest.approx(3 * 40 * TURNS, rel=0.03)
    assert 0 < instructions["coverage"] < 1


def test_the_library_counts_regions(neoverse):
    text = (neoverse.work / "regions.out").read_text()
    stores = (1 << 24) // 64
    counted = re.search(r"(?s)warm.*?instructions +([\d,]+)", text)[1]
    assert 3 * stores <= int(counted.replace(",", "")) <= 6 * stores


@pytest.mark.parametrize("recording", ["book", "unprivileged"])
def test_the_order_books_objects_and_fields(hwlens, neoverse, recording):
    result = hwlens.json("report", *reading(neoverse, recording), "-s", "data,field,srcline",
                         "--where", "sym=price_orders")
    assert result["source"] == "timer"
    found = {(row["data"], row["field"].split("[")[0], row["srcline"]) for row in result["rows"]
             if "no address" not in row["data"]}
    assert found == {
        ("book (struct order[]), allocated in load_book at order_book.c:23", "struct order.price",
         "order_book.c:35"), ("fees", "fees", "order_book.c:36")}


def test_both_machines_report_the_same(hwlens, neoverse):
    def in_program(rows):
        return [row for row in rows if row["sym"] in ("load_book", "price_orders")]
    here = hwlens.rows("report", *reading(neoverse, "book"), "-s", "data,field,sym,srcline")
    assert in_program(here) == in_program(saved_rows(neoverse, "book.json")) != []


def test_a_core_that_never_stalls_is_stored_as_unknown(hwlens, neoverse):
    kind, = hwlens.json("info", "-i", neoverse.work / "book")["timer_stops"]
    assert (kind["cpus"], int(kind["core"], 16), kind["stops"]) == ("0-1", 0x414fd0c1, "unknown")
    assert kind["samples"] >= 20
    assert "less certain" in hwlens("report", *reading(neoverse, "book")).stderr


def test_annotate(hwlens, installed, neoverse):
    rows = hwlens.rows("annotate", *reading(neoverse, "book"), "price_orders")
    listing = installed("aarch64-linux-gnu-objdump")(
        "--disassemble=price_orders", "--no-show-raw-insn", neoverse.work / "order_book").stdout
    assert [(int(row["address"], 16), row["instruction"].split()[0]) for row in rows] == [
        (int(address, 16), name) for address, name in re.findall(r"(?m)^ +(\w+):\t(\S+)", listing)]
    price, fee = (row for row in rows if row["field"])
    assert [(row["instruction"].split()[0], row["line"]) for row in (price, fee)] == [
        ("ldr", 35), ("ldr", 36)]
    assert price["field"] == "struct order.price"


def test_layout(hwlens, neoverse):
    result = hwlens.json("layout", "order", *reading(neoverse, "orders"), "--where", "op=LOAD")
    used = [row for row in result["rows"] if row["used"]]
    assert [row["field"] for row in used] == ["id", "price", "quantity", "tax"]
    assert len({(16 + row["new_offset"]) // 64 for row in used}) == 1


def written_fields(line):
    return [access["field"] for access in line["accesses"] if access["writers"]]


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_examples_of_sharing(hwlens, neoverse, example):
    lines = hwlens.rows("sharing", *reading(neoverse, example))
    assert [(line["verdict"], written_fields(line)) for line in lines] == (
        [EXAMPLES[example]] if EXAMPLES[example] else [])


def test_watchpoints_stop_on_the_store(hwlens, neoverse):
    line, = hwlens.rows("sharing", *reading(neoverse, "watched"))
    assert (line["verdict"], written_fields(line)) == EXAMPLES["sharing false"]
    assert line["evidence"] == "watched"
    hits = {struct.unpack_from("<x3BiB", bytes.fromhex(row["raw"]))
            for row in hwlens.rows("dump", "-i", neoverse.work / "watched")
            if row.get("event") == "watchpoints"}
    assert hits == {(0, 8, 0, 0, 1)}, "8 bytes, at a distance of 0"


def addresses_in(hwlens, guest, name, **wanted):
    """Whether each sampled address is in the data that the program printed."""
    start, size = (int(word, 0) for word in (guest.work / f"{name}.out").read_text().split())
    return [start <= int(row["addr"], 16) < start + size
            for row in hwlens.rows("dump", "-i", guest.work / name)
            if row["record"] == "SAMPLE" and row["addr"] != "0x0"
            and all(row.get(key) == value for key, value in wanted.items())]


def test_ticks_in_the_kernel_are_charged_to_the_fault(hwlens, neoverse):
    on_data = addresses_in(hwlens, neoverse, "fresh-pages", page_fault=True)
    assert sum(on_data) >= max(100, 0.9 * len(on_data))


def test_thread_local_data(hwlens, neoverse):
    rows = hwlens.rows("report", *reading(neoverse, "thread-local"), "-s", "data,type", "--where",
                       "sym=gather_thread_local")
    assert [(row["data"], row["type"]) for row in rows if "no address" not in row["data"]] == [
        ("thread_local_table (thread-local)", "uint64_t")]


def test_debians_lua(hwlens, neoverse):
    stacks = our_stacks(hwlens, *reading(neoverse, "lua")[1:])
    inside = {stack: count for stack, count in stacks.items() if "lua_pcallk" in stack}
    assert sum(inside.values()) >= 0.8 * sum(stacks.values())
    assert not any(stack[0] == CUT_SHORT or "__libc_start_main" not in stack for stack in inside)
    rows = hwlens.rows("report", *reading(neoverse, "lua"), "-s", "data", "--top", 0)
    assert sum(row["percent"] for row in rows if "allocated in" in row["data"]) >= 10
    # In the stubs that call libraries, which have no CFI.
    assert any(row["data"] == "[GOT of lua5.4]" for row in hwlens.rows(
        "report", *reading(neoverse, "lua"), "-s", "data", "--where", "sym~@plt"))


@pytest.mark.parametrize("build", STACK_BUILDS)
@pytest.mark.parametrize("case", STACKS)
def test_stacks(hwlens, newest, build, case):
    stack, = under(our_stacks(hwlens, *reading(newest, f"{build}-{case}")[1:]), "spin")
    if (build, case) == ("frameless", "generated"):
        # A frame record does not tell where the stack pointer of its caller was.
        assert stack[:2] == (CUT_SHORT, "call_generated")
        return
    expected = [*STACKS[case], "work", "spin"]
    assert len(from_main(stack)) == len(expected), stack
    assert all(name in ("*", frame) for name, frame in zip(expected, from_main(stack))), stack


def test_scalable_vectors(hwlens, newest):
    rows = hwlens.rows("annotate", *reading(newest, "stream"), "stream")
    load, = (row for row in rows if re.search(r"load \[x\d+, x\d+, lsl #3\]", row["instruction"]))
    assert load["samples"] > 0 and load["data"] == "large"
    on_data = addresses_in(hwlens, newest, "stream", page_fault=None)
    assert sum(on_data) >= max(100, 0.9 * len(on_data))


def test_global_and_thread_local_pointers_name_their_blocks(hwlens, newest):
    rows = hwlens.rows("report", *reading(newest, "holders"), "-s", "data", "--top", 0)
    assert {row["data"].split(", allocated")[0]
            for row in rows if row["site_function"] == "allocate"} == {
        "exported (float[])", "per_thread (int[])", "buffers.spare (short int[])",
        "private (double[])", "hidden (char *[])"}


@pytest.mark.parametrize("case, count", [*HEAP_CASES.items(), ("containers", 19)])
def test_the_tracker(installed, newest, case, count):
    program = newest.work / ("heap_containers" if case == "containers" else "heap_cases")
    assert_all_found(read_probes(installed, program, (newest.work / f"{case}.probes").read_text()),
                     count)
