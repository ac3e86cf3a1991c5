"""Top-down trees and their bottleneck, on counts that are built to have a known one."""
import json
import os
import shlex
import subprocess

import pytest
import sysfs

SLOTS = 10**10
CYCLES = SLOTS // 6


def text_of(counts, heading="./a.out 10"):
    lines = "".join(f"{int(count):>18,}      {name}\n" if count is not None else
                    f"{'<not counted>':>18}      {name}\n" for name, count in counts.items())
    return f" Performance counter stats for '{heading}':\n\n{lines}\n   1.00 seconds time elapsed\n"


def intel(retiring, bad, front, back, memory=None, **more):
    shares = {"retiring": retiring, "bad-spec": bad, "fe-bound": front, "be-bound": back}
    if memory is not None:
        shares |= {"mem-bound": memory, "heavy-ops": 1, "br-mispredict": bad / 2,
                   "fetch-lat": front / 2}
    return {"slots": SLOTS, **{f"topdown-{name}": SLOTS * share / 100
                               for name, share in shares.items()}, **more}


def result(hwlens, text, *options):
    return json.loads(hwlens("metrics", "--format", "json", *options, "-", input=text).stdout)


def has_old_tables(document):
    return any("predate" in warning for warning in document["warnings"])


def values(document):
    return {row["name"]: row["value"] for row in document["rows"] if row["kind"] == "metric"}


@pytest.mark.parametrize("shares, path", [
    ((20, 5, 10, 65, 55), ["backend_bound", "memory_bound"]),
    ((20, 5, 10, 65, 10), ["backend_bound", "core_bound"]),
    ((30, 40, 10, 20, 10), ["bad_speculation", "branch_mispredicts"]),
    ((30, 5, 45, 20), ["frontend_bound"]),
    ((70, 5, 8, 17, 9), None),
])
def test_the_largest_loss_is_followed_without_vendor_tables(hwlens, shares, path):
    found = result(hwlens, text_of(intel(*shares)), "--model", "spr")["bottleneck"]
    assert (found and found["path"]) == path


def test_counts_without_top_down_have_a_null_bottleneck(hwlens):
    assert result(hwlens, text_of({"cycles": 5, "instructions": 7}))["bottleneck"] is None


def test_the_text_is_a_pruned_tree_and_v_lists_the_counts(hwlens):
    text = text_of(intel(20, 5, 10, 65, 60))
    short = hwlens("metrics", "--model", "spr", "-", input=text).stdout
    assert "memory_bound" in short and "Next: hwlens record -- ./a.out 10\n" in short
    assert "core_bound" not in short and "topdown-retiring" not in short
    full = hwlens("metrics", "-v", "--model", "spr", "-", input=text).stdout
    before, after = (result(hwlens, each, "--model", "spr") for each in (text, full))
    assert values(after) == values(before) and after["warnings"] == []


def test_idle_intervals_count_for_little(hwlens):
    lines = [f"{time}.000000000,{int(count * scale)},,{name},1000,100.00,,\n"
             for time, scale, shares in ((1, 0.01, (5, 5, 85, 5)), (2, 0.01, (5, 5, 85, 5)),
                                         (3, 1, (30, 5, 5, 60)))
             for name, count in intel(*shares).items()]
    found = result(hwlens, "".join(lines), "--model", "icelake")["bottleneck"]
    assert found["path"] == ["backend_bound"]
    assert f"{(60 + 2 * 0.05) / 1.02:.1f}%" in found["text"]


@pytest.mark.parametrize("heading", ["rm x; touch y", "sh -c sleep 1", "a $(b)", "system wide"])
def test_a_heading_that_is_no_plain_command_is_not_repeated(hwlens, heading):
    found = result(hwlens, text_of(intel(30, 5, 45, 20), heading), "--model", "spr")["bottleneck"]
    assert found["next"].endswith(" -a -- sleep 5")


@pytest.mark.parametrize("text", [
    "core,cpus,retiring,bad speculation,frontend bound,backend bound\nS0-C0,1,41.0,4.9,22.0,,\n",
    "#   time  %  tma_retiring %  tma_backend_bound\n  1.001141351     11.5     34.9\n",
])
def test_pasted_shares_are_refused_by_name(hwlens, text):
    assert "only metrics" in hwlens("metrics", "-", input=text, status=1).stderr


# A tree of software events, so that stat can run it anywhere: name: (parent, share or formula).
TREE = {
    "tma_retiring": (None, 15), "tma_frontend_bound": (None, 25), "tma_backend_bound": (None, 60),
    "tma_fetch_latency": ("tma_frontend_bound", 20), "tma_lcp": ("tma_fetch_latency", 19),
    "tma_memory_bound": ("tma_backend_bound", 50), "tma_core_bound": ("tma_backend_bound", 10),
    "tma_l3_bound": ("tma_memory_bound", 14), "tma_dram_bound": ("tma_memory_bound", 35),
    "tma_sq_full": ("tma_l3_bound", 13),
    "tma_mem_latency": ("tma_dram_bound", 30), "tma_mem_bandwidth": ("tma_dram_bound", 4),
}
PATH = ["tma_backend_bound", "tma_memory_bound", "tma_dram_bound", "tma_mem_latency"]


def metric_file(tmp_path, **changes):
    path = tmp_path / "my tree.json"
    path.write_text(json.dumps([
        {"MetricName": name, "ScaleUnit": "1%",
         "MetricGroup": f"{parent}_group" if parent else "TopdownL1",
         "MetricExpr": f"{changes.get(name, share)} + 0 * page\\-faults"}
        for name, (parent, share) in TREE.items()]))
    return path


def stat(hwlens, tmp_path, *arguments, status=0, **changes):
    hwlens("stat", "--metric-file", metric_file(tmp_path, **changes), "-j", "-o",
           tmp_path / "out.json", *arguments, status=status)
    return json.loads((tmp_path / "out.json").read_text())


def logging(tmp_path, then=""):
    return ["--", "sh", "-c", f'echo "$1" >> "$0"{then}', str(tmp_path / "runs"), "it's $HOME; é"]


def test_the_next_command_runs_and_leads_one_level_down(hwlens, tmp_path):
    found = stat(hwlens, tmp_path, "--topdown", *logging(tmp_path))["bottleneck"]
    assert found["path"] == PATH[:2]
    assert shlex.split(found["next"])[:4] == ["hwlens", "stat", "-M", "tma_memory_bound_group"]
    shell = subprocess.run(["sh", "-c", found["next"]], capture_output=True, text=True, check=True,
                           env={"PATH": f"{os.path.dirname(hwlens.path)}:{os.defpath}"})
    assert "loads from DRAM" in shell.stderr and "Next: hwlens record -- sh" in shell.stderr
    assert (tmp_path / "runs").read_text() == "it's $HOME; é\n" * 2


def test_control_characters_survive_the_shell_unseen(hwlens, installed, tmp_path):
    words = ["a\nb", "\x1b[2J1", "", "back\\slash'\t"]
    command = stat(hwlens, tmp_path, "--topdown", "--", "true", *words)["bottleneck"]["next"]
    assert command.isprintable()
    printed = installed("bash")("-c", "printf '%s|' " + command.split(" -- true ")[1]).stdout
    assert printed.split("|")[:-1] == words


def test_drill_counts_only_the_guilty_branch(hwlens, tmp_path):
    document = stat(hwlens, tmp_path, "--drill", *logging(tmp_path))
    assert document["bottleneck"]["path"] == PATH
    assert len((tmp_path / "runs").read_text().splitlines()) == document["passes"] == 3
    assert set(values(document)) == set(TREE) - {"tma_lcp", "tma_sq_full"}
    again = result(hwlens, json.dumps(document), "--metric-file", metric_file(tmp_path))
    assert again["bottleneck"]["path"] == PATH


def test_drill_does_not_rerun_a_command_that_failed(hwlens, tmp_path):
    document = stat(hwlens, tmp_path, "--drill", *logging(tmp_path, "; exit 3"), status=3)
    assert len((tmp_path / "runs").read_text().splitlines()) == 1
    assert any("failed" in warning for warning in document["warnings"])


@pytest.mark.parametrize("formula, word", [("no_such_event", "unavailable"), ("140", "invalid")])
def test_a_node_without_a_value_stops_the_path(hwlens, tmp_path, formula, word):
    found = stat(hwlens, tmp_path, "--drill", "true", tma_dram_bound=formula)["bottleneck"]
    assert found["path"] == PATH[:2] and f"tma_dram_bound is {word}" in found["text"]


def test_a_node_too_small_to_matter_is_still_named(hwlens, tmp_path):
    found = stat(hwlens, tmp_path, "--drill", "true", tma_l3_bound="no_such_event")["bottleneck"]
    assert found["path"] == PATH and "tma_l3_bound is unavailable" in found["text"]


def test_an_unknown_top_level_names_nothing_and_says_why(hwlens, tmp_path):
    document = stat(hwlens, tmp_path, "--topdown", "true", tma_backend_bound="no_such_event",
                    tma_memory_bound="no_such_event", tma_core_bound="no_such_event")
    assert document["bottleneck"] is None
    assert any("tma_backend_bound" in warning for warning in document["warnings"])


def test_metric_only(hwlens):
    options = ["stat", "--metric-only", "-M", "a=2 + 0 * task\\-clock,b=nothing"]
    rows = json.loads(hwlens(*options, "-j", "true").stderr)["rows"]
    assert [row["name"] for row in rows] == ["a", "b"]
    lines = hwlens(*options, "-x,", "-I", "10", "--interval-count", "2", "sleep", "0.1").stderr
    lines = [line.split(",") for line in lines.splitlines() if not line.startswith(("#", "hwlens"))]
    assert lines[0] == ["time", "a", "b", ""] and len(lines) > 1
    assert all(float(line[1]) == 2 and line[2] == "" for line in lines[1:])


def test_metric_groups_are_listed_as_m_takes_them(hwlens):
    groups = {row["name"]: row for row in hwlens.rows("list", "--model", "spr", "metricgroup")}
    assert groups["datasource"]["count"] == 7
    for name in ("flops", "bandwidth", "TopdownL1", "backend_bound_group"):
        planned = hwlens.rows("stat", "--plan", "--model", "spr", "-M", name)
        assert {row["name"] for row in planned if row["kind"] == "metric"} == \
            set(groups[name]["metrics"].split(";"))


def test_flops_and_bandwidth_of_a_known_kernel(hwlens):
    """10^9 multiply-adds of 8 doubles, which count twice, and 10^8 lines read, in a second."""
    counts = {f"FP_ARITH_INST_RETIRED.{width}_{kind}": 0 for kind in ("SINGLE", "DOUBLE")
              for width in ("SCALAR", "128B_PACKED", "256B_PACKED", "512B_PACKED")}
    counts |= {"FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE": 2e9, "cycles": 1e9,
               "UNC_M_CAS_COUNT.RD": 1e8, "UNC_M_CAS_COUNT.WR": 5e7}
    found = values(result(hwlens, text_of(counts), "--model", "spr", "-M", "flops,bandwidth"))
    assert found == pytest.approx({
        "flop_count": 16e9, "flops_per_second": 16, "flops_per_cycle": 16,
        "dram_read_bandwidth": 6.4, "dram_write_bandwidth": 3.2, "dram_bandwidth": 9.6})


def test_a_cache_event_that_reads_zero_draws_a_warning(hwlens):
    for instructions, warns in ((7e9, True), (1000, False)):
        document = result(hwlens, text_of({"instructions": instructions, "cache-references": 0}))
        assert any("cache-references" in warning for warning in document["warnings"]) == warns


def test_one_name_for_two_events_draws_a_warning(hwlens):
    for second, warns in ((3, True), (2, False)):
        events = f"software/config=2,name=x/,software/config={second},name=x/"
        assert ("named 'x'" in hwlens("stat", "-e", events, "true").stderr) == warns


DRAM_BOUND = intel(20, 5, 10, 65, 58, **{
    "INT_MISC.UOP_DROPPING": 0, "CPU_CLK_UNHALTED.THREAD": CYCLES,
    "EXE_ACTIVITY.BOUND_ON_LOADS": 0.60 * CYCLES, "EXE_ACTIVITY.BOUND_ON_STORES": 0.01 * CYCLES,
    "MEMORY_ACTIVITY.STALLS_L1D_MISS": 0.57 * CYCLES,
    "MEMORY_ACTIVITY.STALLS_L2_MISS": 0.55 * CYCLES,
    "MEMORY_ACTIVITY.STALLS_L3_MISS": 0.49 * CYCLES})


def test_dram_is_blamed_and_not_l3(vendor_hwlens):
    document = result(vendor_hwlens, text_of(DRAM_BOUND), "--model", "spr")
    assert values(document)["tma_dram_bound"] == pytest.approx(49)
    found = document["bottleneck"]
    assert found["path"] == PATH[:3]
    assert found["next"] == "hwlens record -e MEM_LOAD_RETIRED.L3_MISS:pp -- ./a.out 10"
    assert "tma_l3_bound" not in vendor_hwlens("metrics", "--model", "spr", "-",
                                               input=text_of(DRAM_BOUND)).stdout


def test_a_missing_event_leaves_the_level_undecided(vendor_hwlens):
    counts = DRAM_BOUND | {"MEMORY_ACTIVITY.STALLS_L3_MISS": None}
    found = result(vendor_hwlens, text_of(counts), "--model", "spr")["bottleneck"]
    assert found["path"] == PATH[:2] and "tma_dram_bound" in found["text"]


@pytest.mark.parametrize("threads", [1, 2])
def test_smt_is_inferred_from_the_events(vendor_hwlens, threads):
    slots = 4 * CYCLES
    counts = {"CPU_CLK_UNHALTED.THREAD": CYCLES * threads,
              "IDQ_UOPS_NOT_DELIVERED.CORE": 0.5 * slots,
              "UOPS_ISSUED.ANY": 0.3 * slots, "UOPS_RETIRED.RETIRE_SLOTS": 0.3 * slots}
    counts |= {"INT_MISC.RECOVERY_CYCLES": 0} if threads == 1 else {
        "INT_MISC.RECOVERY_CYCLES_ANY": 0, "CPU_CLK_UNHALTED.THREAD_ANY": 2 * CYCLES}
    document = result(vendor_hwlens, text_of(counts), "--model", "skylake")
    assert values(document)["tma_frontend_bound"] == pytest.approx(50)
    assert any(f"smt_on={threads - 1} is inferred" in warning for warning in document["warnings"])


@pytest.mark.parametrize("slots, erratum", [(5, 1), (5, 0), (8, 0)])
def test_a_neoverse_is_told_by_its_width(vendor_hwlens, slots, erratum):
    cycles = 10**9
    counts = {"CPU_CYCLES": cycles, "OP_SPEC": 0.2 * slots * cycles,
              "OP_RETIRED": 0.2 * slots * cycles,
              "STALL_SLOT": (0.8 * slots + erratum) * cycles, "BR_MIS_PRED": 0,
              "STALL_SLOT_FRONTEND": (0.1 * slots + erratum) * cycles,
              "STALL_SLOT_BACKEND": 0.7 * slots * cycles,
              "STALL_BACKEND": 0.6 * cycles, "STALL_BACKEND_MEM": 0.5 * cycles}
    document = result(vendor_hwlens, text_of(counts), "--model", "neoverse-n2-v2")
    assert [values(document)[name] for name in ("frontend_bound", "backend_bound")] == \
        pytest.approx([10, 70])
    assert document["bottleneck"]["path"] == ["backend_bound", "backend_l2_miss_bound"]
    assert document["cpuid"] is None


def test_the_cpi_stack_leads_to_memory(vendor_hwlens):
    stalls = {"EXEC_STALL": 4, "DISP_STALL_CYC": 0.2, "ISSUE_STALL": 0.1, "CMPL_STALL": 0.3,
              "EXEC_STALL_LSU": 3.8, "EXEC_STALL_LOAD": 3.7, "EXEC_STALL_DMISS_L3MISS": 3.2,
              "RUN_CYC": 5, "RUN_INST_CMPL": 1}
    counts = {f"PM_{name}": count * 1e9 for name, count in stalls.items()}
    found = result(vendor_hwlens, text_of(counts), "--model", "power10")["bottleneck"]
    assert found["path"] == [f"{name}_STALL_CPI"
                             for name in ("EXECUTION", "LSU", "LOAD", "DMISS_L3MISS")]
    assert "64% of cycles" in found["text"] and found["next"].startswith("hwlens record --")


@pytest.mark.parametrize("name, top", [
    ("alderlake-topdown.txt", "tma_backend_bound"), ("alderlake-not-counted.txt", "frontend_bound"),
    ("amdzen4-pipeline-multiplexed.txt", "frontend_bound"),
    ("amdzen4-interval-decimal-comma.txt", "frontend_bound"),
    ("icelake-topdown-interval.csv", "tma_frontend_bound"),
    ("power10-cpi-stack.txt", "EXECUTION_STALL_CPI"),
])
def test_real_counts_name_their_largest_loss(vendor_hwlens, shared, name, top):
    found = result(vendor_hwlens, (shared / "counts" / name).read_text())["bottleneck"]
    assert found["path"][0].endswith(top)
    words = shlex.split(found["next"])
    if words[1] == "stat":
        model = [] if "--model" in words else ["--model", name.split("-")[0]]
        assert vendor_hwlens.rows("stat", "--plan", *model, *words[2:])


def test_record_takes_the_event_that_is_advised(vendor_hwlens, tmp_path):
    found = result(vendor_hwlens, text_of(DRAM_BOUND), "--model", "spr")["bottleneck"]
    words = shlex.split(found["next"])
    tree = sysfs.build("sapphirerapids", tmp_path)
    row, = vendor_hwlens.rows("record", "--plan", "--sysfs", tree, *words[2:])
    assert int(row["config"], 16) == 0x20d1 and row["precise_ip"] == 2


def test_a_branch_that_was_counted_alone_is_named_as_such(vendor_hwlens):
    counts = {name: count for name, count in DRAM_BOUND.items()
              if name.split(".")[0] in ("CPU_CLK_UNHALTED", "EXE_ACTIVITY", "MEMORY_ACTIVITY")}
    found = result(vendor_hwlens, text_of(counts), "--model", "spr")["bottleneck"]
    assert found["path"] == PATH[:3] and found["text"].startswith("Of the branches counted")


def test_the_share_that_perf_printed_tells_the_neoverse(vendor_hwlens):
    """Operations and stalls add up to 6 a cycle, as on an early N2, but 12% fits only 8 slots."""
    text = text_of({"CPU_CYCLES": 1000, "STALL_SLOT": 5600, "OP_SPEC": 400, "OP_RETIRED": 160})
    text = text.replace("OP_SPEC", "OP_SPEC    #  12.0 %  retiring")
    document = result(vendor_hwlens, text, "--model", "neoverse-n2-v2")
    assert values(document)["retiring"] == pytest.approx(12)


@pytest.mark.parametrize("model, loads, sources", [
    ("amdzen6", {"ls_dispatch.pure_ld": 900, "ls_dispatch.ld_st": 100},
     {"ls_dmnd_fills_from_sys.all": 300, "ls_dmnd_fills_from_sys.local_l2": 200,
      "ls_dmnd_fills_from_sys.dram_io_near": 60}),
    ("sierraforest", {"MEM_UOPS_RETIRED.ALL_LOADS": 1000},
     {"MEM_LOAD_UOPS_RETIRED.L2_HIT": 200, "MEM_LOAD_UOPS_RETIRED.L2_MISS": 100,
      "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM": 60}),
    ("ivybridge", {"MEM_UOPS_RETIRED.ALL_LOADS": 1000},
     {f"MEM_LOAD_UOPS_RETIRED.{name}": count
      for name, count in (("L1_HIT", 650), ("HIT_LFB", 50), ("L2_HIT", 200), ("LLC_MISS", 60))}),
    ("alderlake", {"cpu_core/MEM_INST_RETIRED.ALL_LOADS/": 1000},
     {f"cpu_core/MEM_LOAD_RETIRED.{name}/": count
      for name, count in (("L1_HIT", 650), ("FB_HIT", 50), ("L2_HIT", 200), ("L3_MISS", 60))}),
])
def test_datasource_of_a_thousand_loads(hwlens, model, loads, sources):
    found = values(result(hwlens, text_of(loads | sources), "--model", model))
    assert [found[f"loads_from_{level}"] for level in ("l1", "l2", "local_memory")] == \
        pytest.approx([70, 20, 6])


def test_a_users_tree_replaces_the_models(hwlens, tmp_path):
    planned = hwlens.rows("stat", "--plan", "--td-level", "1", "--model", "spr",
                          "--metric-file", metric_file(tmp_path))
    assert {row["name"] for row in planned if row["kind"] == "metric"} == \
        {name for name, (parent, _) in TREE.items() if not parent}


def test_counts_that_fit_several_cpus_still_lead_to_memory(vendor_hwlens):
    found = result(vendor_hwlens, text_of(DRAM_BOUND))["bottleneck"]
    assert found["path"][1].endswith("memory_bound") and "hwlens record" in found["next"]


def test_drill_gives_each_run_the_same_input_and_output(hwlens, tmp_path):
    (tmp_path / "input").write_text("first\nsecond\n")
    with open(tmp_path / "input", "rb", buffering=0) as source:
        source.seek(len("first\n"))
        ran = subprocess.run([hwlens.path, "stat", "--drill", "--metric-file",
                              metric_file(tmp_path), "cat"], stdin=source, capture_output=True,
                             env={"HWLENS_CATALOG": ""}, check=True)
    assert ran.stdout == b"second\n" * 3


@pytest.mark.heavy
def test_drill_warns_of_a_run_that_did_other_work(hwlens, tmp_path):
    once = ["sh", "-c", 'test -e "$0" || { : > "$0"; sleep 1; }', tmp_path / "done"]
    warnings = stat(hwlens, tmp_path, "--drill", "--", *once)["warnings"]
    assert any("run 2 of --drill" in warning for warning in warnings)


def test_the_next_command_counts_the_same_part_of_the_run(hwlens, tmp_path):
    found = stat(hwlens, tmp_path, "--topdown", "-i", "-D", "5", "sleep", "0.1")["bottleneck"]
    assert found["next"].endswith(" -i -D 5 -- sleep 0.1")


def test_regions_do_not_count_twice(hwlens):
    rows = [{"kind": "event", "scope": scope, "name": name, "value": count * scale, "coverage": 1}
            for scope, scale, shares in (("(all)", 1, (20, 5, 35, 40)),
                                         ("region:parse", 0.4, (15, 0, 85, 0)))
            for name, count in intel(*shares).items()]
    found = result(hwlens, json.dumps({"schema": 1, "rows": rows}), "--model", "icelake")
    assert "backend_bound is 40.0%" in found["bottleneck"]["text"]


def test_efficient_cores_under_the_vendors_event_names(hwlens):
    counts = {f"TOPDOWN_{name}.ALL_P": share for name, share in
              (("RETIRING", 20), ("BAD_SPECULATION", 5), ("FE_BOUND", 60), ("BE_BOUND", 15))}
    found = result(hwlens, text_of(counts), "--model", "clearwaterforest")["bottleneck"]
    assert "frontend_bound is 60.0%" in found["text"]


def test_the_busiest_kind_of_core_comes_first(hwlens):
    for busy, idle in (("cpu_core", "cpu_atom"), ("cpu_atom", "cpu_core")):
        counts = {f"{pmu}/{name}/": count * scale for pmu, scale in ((busy, 1), (idle, 0.01))
                  for name, count in intel(20, 5, 10, 65).items()}
        text = hwlens("metrics", "--model", "alderlake", "-", input=text_of(counts)).stdout
        assert text.index(f"Top-down on {busy}") < text.index(f"Top-down on {idle}")


def test_idle_ports_do_not_blame_the_core_for_memory(vendor_hwlens):
    """The one event that tells memory from the core is missing, and level 4 is a by-product."""
    slots = 4 * CYCLES
    counts = {"CPU_CLK_UNHALTED.THREAD": CYCLES, "IDQ_UOPS_NOT_DELIVERED.CORE": 0.05 * slots,
              "UOPS_ISSUED.ANY": 0.15 * slots, "UOPS_RETIRED.RETIRE_SLOTS": 0.15 * slots,
              "INT_MISC.RECOVERY_CYCLES": 0, "RS_EVENTS.EMPTY_CYCLES": 0,
              "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE": 0,
              "CYCLE_ACTIVITY.CYCLES_NO_EXECUTE": 0.76 * CYCLES,
              **{f"cpu/UOPS_EXECUTED.CORE,cmask={least}/": 0.2 * CYCLES for least in (1, 2, 3)}}
    document = result(vendor_hwlens, text_of(counts), "--model", "haswellx")
    assert values(document)["tma_ports_utilized_0"] == pytest.approx(76)
    assert document["bottleneck"]["path"] == ["tma_backend_bound"]


def test_shares_of_different_parents_are_not_compared(vendor_hwlens):
    counts = {"STALL_FRONTEND": 100, "STALL_FRONTEND_MEMBOUND": 95, "STALL_FRONTEND_CPUBOUND": 5,
              "STALL_BACKEND": 9000, "STALL_BACKEND_MEMBOUND": 8000, "STALL_BACKEND_CPUBOUND": 1000}
    document = result(vendor_hwlens, text_of(counts), "--model", "neoverse-v3")
    if has_old_tables(document):
        pytest.skip("the vendor tables predate Neoverse V3")
    assert document["bottleneck"] is None
    assert any("--topdown" in warning for warning in document["warnings"])


def test_a_branch_with_gaps_is_not_called_harmless(hwlens, tmp_path):
    document = stat(hwlens, tmp_path, "-M", "tma_memory_bound_group", "true",
                    tma_l3_bound=2, tma_dram_bound="no_such_event")
    assert any("No bottleneck can be named" in warning for warning in document["warnings"])


def test_the_wrong_width_shows_in_the_sum(vendor_hwlens):
    slots = 6 * CYCLES
    counts = {"ls_not_halted_cyc": CYCLES, "ex_ret_ops": 0.3 * slots,
              "de_src_op_disp.all": 0.3 * slots, "de_no_dispatch_per_slot.smt_contention": 0,
              "de_no_dispatch_per_slot.no_ops_from_frontend": 0.6 * slots,
              "de_no_dispatch_per_slot.backend_stalls": 0.1 * slots}
    right, wrong = (result(vendor_hwlens, text_of(counts), "--model", model)["bottleneck"]["text"]
                    for model in ("amdzen4", "amdzen5"))
    assert "adds up" not in right and "adds up to 75%" in wrong


@pytest.mark.parametrize("clears", ["cpu/INT_MISC.RECOVERY_CYCLES,cmask=1,edge/", "unknown"])
def test_ice_lake_counts_of_an_older_perf(vendor_hwlens, clears):
    counts = intel(15, 2, 5, 78) | {
        "INT_MISC.UOP_DROPPING": 0, clears: 0, "UOPS_ISSUED.ANY": 0.17 * SLOTS, "IDQ.MS_UOPS": 0,
        "UOPS_RETIRED.SLOTS": 0.15 * SLOTS}
    found = result(vendor_hwlens, text_of(counts), "--model", "icelakex")["bottleneck"]
    assert found["path"] == ["backend_bound" if clears == "unknown" else "tma_backend_bound"]


@pytest.mark.parametrize("cycles, threads", [("THREAD", 1), ("DISTRIBUTED", 2)])
def test_smt_is_inferred_from_ice_lake_on(vendor_hwlens, cycles, threads):
    counts = {f"CPU_CLK_UNHALTED.{cycles}": CYCLES, "IDQ.MITE_CYCLES_ANY": 0.9 * CYCLES,
              "IDQ.MITE_CYCLES_OK": 0.1 * CYCLES}
    document = result(vendor_hwlens, text_of(counts), "--model", "spr")
    assert values(document)["tma_mite"] == pytest.approx(40)
    assert any(f"smt_on={threads - 1}" in warning for warning in document["warnings"])


@pytest.mark.parametrize("name", ["grace", "graviton4", "axion"])
def test_a_products_name_tells_the_width(vendor_hwlens, name):
    counts = {"CPU_CYCLES": 1000, "STALL_SLOT_BACKEND": 4000, "BR_MIS_PRED": 0}
    assert values(result(vendor_hwlens, text_of(counts), "--model", name))["backend_bound"] == 50


def test_a_lower_cpi_node_is_given_as_a_share(vendor_hwlens):
    counts = {"PM_RUN_CYC": 500, "PM_RUN_INST_CMPL": 100, "PM_EXEC_STALL_LOAD": 350,
              "PM_EXEC_STALL_STORE": 10, "PM_EXEC_STALL_TLBIE": 0}
    found = result(vendor_hwlens, text_of(counts), "--model", "power10")["bottleneck"]
    assert "LOAD_STALL_CPI is 3.50, or 70% of cycles" in found["text"]


def test_every_next_level_and_portable_group_can_be_planned(vendor_hwlens):
    """Each model takes all its groups at once, and every event that they name is known."""
    planned = 0
    for model in vendor_hwlens.rows("list", "--models"):
        groups = [row["name"] for row in
                  vendor_hwlens.rows("list", "--model", model["name"], "metricgroup")
                  if row["name"].endswith("_group")
                  or row["name"] in ("flops", "bandwidth", "datasource")]
        if not groups or not model["imported"]:
            continue
        plan = json.loads(vendor_hwlens("stat", "--plan", "-j", "--model", model["name"],
                                        "-M", ",".join(groups)).stdout)
        if has_old_tables(plan):
            continue
        unknown = [row for row in plan["rows"] if "has no" in (row["note"] or "")
                   and "hv_24x7" not in row["note"]]
        assert not unknown, model["name"]
        planned += 1
    assert planned >= 30


@pytest.mark.parametrize("places", [("CPU0", "CPU1"), ("1.000000000", "2.000000000")])
def test_attached_memory_that_the_first_place_does_not_use(vendor_hwlens, places):
    text = "".join(f"{place},{count},,MEM_LOAD_RETIRED.{name},1000,100.00,,\n"
                   for place, loads in zip(places, (0, 500))
                   for name, count in (("LOCAL_PMM", loads), ("L1_MISS", 1000)))
    warnings = result(vendor_hwlens, text, "--model", "icelakex")["warnings"]
    assert any("has_pmem=1" in warning for warning in warnings)


def test_the_likely_cores_are_named_among_all_that_know_the_events(vendor_hwlens):
    counts = {"CPU_CYCLES": 1000, "STALL_SLOT": 4000, "OP_SPEC": 1000, "OP_RETIRED": 900}
    warnings = result(vendor_hwlens, text_of(counts))["warnings"]
    assert any("the counts fit neoverse-" in warning for warning in warnings)
