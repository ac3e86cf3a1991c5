"""`encode`, `decode event` and `list`, against the vendors' values and perf's."""
import random

import pytest
import sysfs
import tables
from perf_elsewhere import opened_by_perf


def encode(hwlens, events, *options, status=0):
    return hwlens.rows("encode", *options, "-", input="\n".join(events), status=status)


def configs(rows):
    return [(int(row["config"], 16), int(row["config1"], 16)) for row in rows]


@pytest.mark.parametrize("pmu, table, count", [("spr", "sapphire-rapids-core.tsv", 500),
                                               ("bdx_unc_r2pcie", "broadwell-r2pcie.tsv", 51)])
def test_every_built_in_row(hwlens, shared, pmu, table, count):
    wanted = tables.read(shared, table)
    rows = encode(hwlens, [tables.libpfm_name(pmu, row) for row in wanted])
    assert len(rows) == count and configs(rows) == configs(wanted)
    assert [int(row["counters"], 16) for row in rows] == \
        [int(row["counter_mask"], 16) for row in wanted]


def test_power10_codes_keep_all_their_bits(hwlens, shared):
    wanted = tables.read(shared, "power10-events.tsv")
    rows = encode(hwlens, [row["event"] for row in wanted], "--model", "power10")
    assert [int(row["config"], 16) for row in rows] == [int(row["config"], 16) for row in wanted]


@pytest.mark.parametrize("model", ["amdzen4", "broadwellx", "sapphirerapids"])
def test_every_core_event_is_what_perf_opens(vendor_hwlens, shared, model):
    wanted = tables.read(shared, f"encodings/{model}.tsv")
    rows = encode(vendor_hwlens, [row["event"] for row in wanted], "--model", model)
    assert configs(rows) == configs(wanted)


@pytest.mark.parametrize("model, event, expected", [
    (None, "spr::BR_INST_RETIRED", dict(config="0xc4")),
    (None, "spr::MEM_LOAD_RETIRED:L1_HIT:u:c=1", dict(config="0x10001d1", exclude_kernel=True)),
    (None, "perf::PAGE-FAULTS", dict(type=1, config="0x2")),
    (None, "mem:0x1000/8:w", dict(type=5, config1="0x1000", config2="0x8")),
    ("spr", "mem_load_retired.l1_hit:upp", dict(config="0x1d1", precise_ip=2)),
    ("spr", "cpu/event=0xd1,umask=1,name=x/", dict(config="0x1d1", name="x")),
    ("spr", "r01d1", dict(type=4, config="0x1d1")),
    ("amdzen4", "cpu/event=0x1c7/", dict(config="0x1000000c7")),
    ("amdzen5", "ibs_op/ldlat=128/", dict(type=None, config1="0x80")),
    ("0x00000000ff0f1230", "CPU_CYCLES", dict(config="0x11")),
])
def test_spellings(hwlens, model, event, expected):
    row, = encode(hwlens, [event], *(["--model", model] if model else []))
    assert {key: row[key] for key in expected} == expected


@pytest.mark.parametrize("cpuid, model", [
    ("GenuineIntel-6-BA-2", "alderlake"), ("GenuineIntel-6-55-7", "cascadelakex"),
    ("GenuineIntel-6-55-4", "skylakex"), ("0x00800200", "power10"),
])
def test_identifiers_choose_their_tables(hwlens, cpuid, model):
    assert hwlens.json("list", "--model", cpuid, "cycles")["model"] == model


def test_vendor_names_under_libpfm_prefixes(vendor_hwlens, tmp_path):
    assert encode(vendor_hwlens, ["skl::cpu_clk_unhalted.thread"])[0]["config"] == "0x3c"
    tree = sysfs.build("skylakex", tmp_path)
    row, = encode(vendor_hwlens, ["skx_unc_imc0::UNC_M_CLOCKTICKS"], "--sysfs", tree)
    assert (row["pmu"], row["type"]) == ("uncore_imc_0", 13)


def test_each_input_has_a_row_and_errors_point_and_suggest(hwlens):
    rows = encode(hwlens, ["cycles", "mem_load_retired.l1_hti", "cpu/event=0xd1,umask=0x100/"],
                  "--model", "spr", status=1)
    assert [row["error"] is None for row in rows] == [True, False, False]
    assert "l1_hit" in rows[1]["error"].lower()
    assert rows[2]["position"] >= len("cpu/event=0xd1,")
    row, = encode(hwlens, ["cpu/event=1,offcore_rsp=1/"], "--model", "amdzen4", status=1)
    assert "offcore_rsp" in row["error"] and "cmask" in row["error"]


@pytest.mark.parametrize("event, expected", [
    ("cycles", {(0, 4 << 32), (0, 10 << 32)}), ("inst_retired.any_p", {(4, 0xc0), (10, 0xc0)}),
    ("cpu_atom/INST_RETIRED.ANY_P/", {(10, 0xc0)}),
])
def test_a_hybrid_cpu_gets_the_event_on_each_kind_of_core(vendor_hwlens, tmp_path, event, expected):
    rows = encode(vendor_hwlens, [event], "--sysfs", sysfs.build("alderlake", tmp_path))
    assert {(row["type"], int(row["config"], 16)) for row in rows} == expected


def same_as_perf(hwlens, request, tree, events):
    rows = encode(hwlens, events, "--sysfs", tree)
    theirs = opened_by_perf(request, tree, "stat", "-a", "-e", ",".join(events), "true")
    assert {(row["type"], *config) for row, config in zip(rows, configs(rows))} == \
        {event[:3] for event in theirs}


@pytest.mark.heavy
@pytest.mark.parametrize("machine, event", [
    ("skylakex", "unc_m_cas_count.rd"),
    ("skylakex", "uncore_imc/cas_count_read/"), ("skylakex", "unc_cha_clockticks"),
    ("sapphirerapids", "unc_cha_tor_inserts.ia_miss_drd"), ("broadwellx", "unc_r2_ring_ad_used.cw"),
    ("amdzen4", "l3_lookup_state.l3_miss"), ("amdzen5", "ibs_op/ldlat=128/"),
])
def test_uncore_events_expand_as_in_perf(vendor_hwlens, request, tmp_path, machine, event):
    same_as_perf(vendor_hwlens, request, sysfs.build(machine, tmp_path), [event])


@pytest.mark.heavy
def test_hybrid_events_expand_as_in_perf(hwlens, newest_perf, request, tmp_path):
    ours = hwlens.with_environment(HWLENS_CATALOG=tmp_path / "catalog")
    ours("catalog", "import", newest_perf.path.parent / "linux/tools/perf/pmu-events")
    tree = sysfs.build("alderlake", tmp_path)
    # For top-down events perf also opens a leader.
    names = sorted({row["name"] for row in ours.rows("list", "--sysfs", tree)
                    if row["source"] == "imported" and row["pmu"].startswith("cpu_")
                    and "." in row["name"] and not row["name"].startswith("TOPDOWN")})
    assert len(names) > 400
    for start in range(0, len(names), 60):
        same_as_perf(ours, request, tree, names[start:start + 60])
    same_as_perf(ours, request, tree, ["cycles", "LLC-loads", "cpu_atom/cycles/", "cpu_core/r1d1/"])


def test_decoding_gives_names_that_encode_to_the_config(hwlens):
    generator = random.Random(3)
    names = [row["name"] for row in hwlens.rows("list", "--model", "spr") if row["libpfm"]
             and row["libpfm"].startswith("spr::") and "." in row["name"]]
    for row in encode(hwlens, generator.sample(names, 20), "--model", "spr"):
        decoded = hwlens.rows("decode", "event", "--model", "spr", row["config"], row["config1"])
        again = encode(hwlens, [found["event"] for found in decoded], "--model", "spr")
        assert decoded[0]["name"] and set(configs(again)) == set(configs([row]))


def test_list_searches_descriptions_and_marks_what_opens(hwlens, can_measure):
    rows = hwlens.rows("list", "--model", "spr", "matrix unit")
    assert [(row["name"], row["libpfm"]) for row in rows] == [("EXE.AMX_BUSY", "spr::EXE:AMX_BUSY")]
    assert [row["available"] for row in hwlens.rows("list", "task-clock")
            if row["name"] == "task-clock"] == [True]


@pytest.mark.parametrize("model", ["spr", "broadwellx", "power10", "neoverse-n2", "amdzen4"])
def test_every_built_in_entry_is_described(hwlens, model):
    for kind in ([], ["--metrics"]):
        rows = [row for row in hwlens.rows("list", "--model", model, *kind)
                if row["source"] != "kernel"]
        assert rows and all(len(row["description"] or "") > 5 for row in rows)
