"""`metrics`: formulas, and saved counts in every form that people have them in."""
import json
import random
import re

import pytest
import tables

TEXT = """
 Performance counter stats for './a.out':

          2,000.00 msec task-clock                #    0.500 CPUs utilized
     8,000,000,000      cycles                    #    4.000 GHz
    12,000,000,000      instructions              #    1.50  insn per cycle

       4.000000000 seconds time elapsed
"""
FORMS = {
    "text": TEXT,
    "german": TEXT.translate(str.maketrans(",.", ".,")),
    "french": TEXT.replace(",", "\u202f").replace(".", ","),
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "shouted": TEXT.upper(),
    "pasted": "$ perf stat ./a.out\n42 files done\n" + TEXT + "$ exit\n",
    "headless": "\n".join(TEXT.split("\n")[3:6]),
    "separated": "8000000000,,cycles,2000000000,100.00,,\n"
                 "12000000000,,instructions,2000000000,100.00,1.50,insn per cycle\n",
    "semicolons": "8000000000;;cycles;2000000000;100,00;;\n"
                  "12000000000;;instructions;2000000000;100,00;1,50;insn per cycle\n",
    "json": "".join(f'{{"counter-value" : "{count}.000000", "unit" : "", "event" : "{name}", '
                    '"event-runtime" : 2000000000, "pcnt-running" : 100.00}\n'
                    for name, count in (("cycles", 8 * 10**9), ("instructions", 12 * 10**9))),
}


def metrics(hwlens, text, *options, **more):
    rows = hwlens.rows("metrics", *options, "-", input=text, **more)
    return {row["name"]: row for row in rows if row["kind"] == "metric"}


def separated(**counts):
    return "".join(f"{count},,{name},1000,100.00,,\n" for name, count in counts.items())


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_value(hwlens, form):
    assert metrics(hwlens, FORMS[form], "-M", "x=instructions / cycles")["x"]["value"] == 1.5


@pytest.mark.parametrize("form", ["json", "csv", "text"])
def test_our_own_output_is_read_back(hwlens, form):
    saved = hwlens("metrics", "--format", form, "-", input=TEXT).stdout
    assert metrics(hwlens, saved, "-M", "x=instructions / cycles")["x"]["value"] == 1.5


@pytest.mark.parametrize("formula, value", [
    ("a + b * 2 - 1", 13), ("(a + b) / 4", 2.5), ("-a % 4", -2), ("min(a, b) + max(a, b)", 10),
    ("a if a < b else b", 4), ("d_ratio(a, 0)", 0), ("(a > b) | (a < b)", 1), ("1e3 * .5", 500),
    ("a if #smt_on else b", 6), ("a if has_event(no_such_event) else b", 4),
])
def test_the_language(hwlens, formula, value):
    rows = metrics(hwlens, separated(a=6, b=4), "-M", f"x={formula}", "--literal", "smt_on=1")
    assert rows["x"]["value"] == value


def test_the_power10_formulas_against_python(hwlens, shared):
    generator = random.Random(10)
    counts = {row["event"]: generator.randrange(10**6, 10**7)
              for row in tables.read(shared, "power10-events.tsv")}
    wanted = tables.read(shared, "power10-metrics.tsv")
    rows = metrics(hwlens, separated(**counts))
    assert len(wanted) == 56
    for metric in wanted:
        scale = float(re.match(r"[\d.]*", metric["unit"])[0] or 1)
        assert rows[metric["metric"]]["value"] == pytest.approx(
            scale * eval(metric["formula"], {}, counts))


@pytest.mark.parametrize("name, model", [
    ("alderlake-topdown.txt", "alderlake"), ("amdzen4-interval-decimal-comma.txt", None),
    ("amdzen4-pipeline-multiplexed.txt", None), ("icelake-topdown-interval.csv", None),
    ("neoverse-n2-branch.txt", None), ("power10-cpi-stack.txt", None),
])
def test_the_values_that_perf_printed(vendor_hwlens, shared, name, model):
    path = shared / "counts" / name
    rows = vendor_hwlens.rows("metrics", path, *(["--model", model] if model else []))
    printed = re.findall(
        r"(?:# +|,(?=[\d.]+,%))(\d+[.,]\d+)[ ,](?:%|M?PKI)? *([A-Za-z]\w+_\w+|retiring)\b",
        path.read_text())
    assert len(printed) >= 3
    for text, metric in printed:
        if metric != "branch_miss_pred_rate":
            digits = len(re.split("[.,]", text)[1])
            assert float(text.replace(",", ".")) in [
                round(row["value"], digits) for row in rows if row["name"] == metric], metric


def test_a_metric_takes_the_reading_of_its_own_group(hwlens):
    text = "10,,a,1,50.00,,\n100,,cycles,1,50.00,,\n30,,b,1,25.00,,\n200,,cycles,1,25.00,,\n"
    rows = metrics(hwlens, text, "-M", "x=a / cycles,y=b / cycles")
    assert [(rows[name]["value"], rows[name]["coverage"]) for name in "xy"] == \
        [(0.1, 0.5), (0.15, 0.25)]
    assert "--passes" in rows["x"]["note"]


def test_coverage_on_a_line_of_its_own_belongs_to_the_event_above(hwlens):
    text = ("         1,000      cycles      #  1.0 one\n"
            "                               #  2.0 two      (40.00%)\n")
    assert hwlens.rows("metrics", "-", input=text)[0]["coverage"] == 0.4


def test_what_is_missing_is_named(hwlens):
    rows = metrics(hwlens, separated(a=1, b=0, c="<not counted>"),
                   "-M", "x=a / other,y=a / duration_time,z=a / b,w=c")
    assert all(row["value"] is None for row in rows.values())
    assert "other" in rows["x"]["note"] and "duration_time" in rows["y"]["note"]


def test_hybrid_rows_are_unscaled_before_they_are_added(hwlens):
    text = ("6720143357,,cpu_atom/instructions/,16548968,2.00\n"
            "20875198260,,cpu_core/instructions/,622042486,97.00\n")
    assert 20.3e9 < metrics(hwlens, text, "-M", "x=instructions")["x"]["value"] < 20.6e9


def test_rows_enabled_for_different_times_are_not_one_tasks(hwlens):
    text = "3000,,cpu_core/cycles/,8000,50.00,,\n1000,,cpu_atom/cycles/,{},50.00,,\n"
    whole_cpus, unknown = (hwlens.rows("metrics", "-", input=text.format(running))[2]
                           for running in (4000, 8000))
    assert (whole_cpus["value"], whole_cpus["coverage"]) == (4000, 0.5)
    assert unknown["value"] == 2000 and "one task" in unknown["note"]


@pytest.mark.parametrize("on_atom, value, note", [
    ({"cpu_atom/b/": 30}, 0.2, None), ({"cpu_atom/b/": "<not supported>"}, 0.1, "cpu_core only"),
    ({}, 0.1, "cpu_core only"),
])
def test_a_formula_reads_its_events_on_the_same_kinds_of_core(hwlens, on_atom, value, note):
    text = separated(**{"cpu_core/a/": 100, "cpu_core/b/": 10, "cpu_atom/a/": 100, **on_atom})
    row = metrics(hwlens, text, "-M", "x=b / a")["x"]
    assert row["value"] == value and (note in row["note"] if note else not row["note"])


def test_events_of_different_kinds_of_core_are_mixed_only_on_request(hwlens):
    rows = metrics(hwlens, separated(**{"cpu_core/a/": 100, "cpu_atom/b/": 10}),
                   "-M", "x=b / a", "-M", "y=cpu_atom@b@ / cpu_core@a@")
    assert (rows["x"]["value"], rows["y"]["value"]) == (None, 0.1)


@pytest.mark.parametrize("remark", ["\n   (25.00%)", "  (scaled from 25.00%)"])
def test_other_ways_of_writing_the_coverage(hwlens, remark):
    text = f"         1,000      cycles      #  1.0 one{remark}\n"
    assert hwlens.rows("metrics", "-", input=text)[0]["coverage"] == 0.25


def test_intervals_that_were_left_out_are_pointed_out(hwlens):
    text = "".join(f"{time}.000000000,10,,a,1,100.00,,\n" for time in (1, 2, 3, 59, 60))
    assert "skip from 3.000 s to 59.000 s" in hwlens("metrics", "-", input=text).stderr


def test_the_newest_perfs_record_of_a_time_replaces_no_count(hwlens, newest_perf, tmp_path):
    printed = newest_perf("stat", "-x,", "-e", "page-faults,duration_time", "record", "-o",
                          tmp_path / "stat.data", "--", "true").stderr
    rows = hwlens.rows("metrics", tmp_path / "stat.data")
    assert rows[0]["value"] == int(printed.split(",")[0]) > 0


def test_a_name_may_hold_a_comma(hwlens):
    rows = hwlens.rows("metrics", "-",
                       input="47,,software/config=2,period=1000/u,1300348,100.00,,\n")
    assert [(row["name"], row["value"])
            for row in rows] == [("software/config=2,period=1000/u", 47)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_line_with_only_a_metric_is_no_count(hwlens, separator):
    text = ("1.000103288,4677,,slots,16029,100.00,31.1,%  tma_backend_bound\n"
            "1.000103288,,,,,,51.0,%  tma_frontend_bound\n").replace(",", separator)
    assert [(row["name"], row["value"]) for row in hwlens.rows("metrics", "-", input=text)] == \
        [("slots", 4677)]


def test_intervals_and_cpus_each_get_their_metrics(hwlens):
    text = "".join(f"{time}.000000000,CPU{cpu},{time * 10 + cpu},,a,1,100.00,,\n"
                   for time in (1, 2, 4) for cpu in (0, 1))
    rows = hwlens.rows("metrics", "-M", "x=a / duration_time", "-", input=text)
    assert [(row["time"], row["scope"], row["value"]) for row in rows if row["name"] == "x"] == [
        (1, "CPU0", 10), (1, "CPU1", 11), (2, "CPU0", 20), (2, "CPU1", 21), (4, "CPU0", 20),
        (4, "CPU1", 20.5)]


def test_impossible_top_down_shares_are_invalid(hwlens, tmp_path):
    shares = dict(retiring=539, frontend_bound=132734, backend_bound=-132546, bad_speculation=273)
    (tmp_path / "m.json").write_text(json.dumps([
        {"MetricName": f"tma_{name}", "MetricExpr": f"{share} * a", "ScaleUnit": "100%",
         "MetricGroup": "TopdownL1", "MetricThreshold": f"tma_{name} > 0.1"}
        for name, share in ((name, share / 1000) for name, share in shares.items())]))
    rows = metrics(hwlens, separated(a=1), "--metric-file", tmp_path / "m.json", "-M", "TopdownL1")
    assert rows["tma_frontend_bound"]["value"] == pytest.approx(13273.4)
    assert all("invalid" in row["note"] and not row["flagged"] for row in rows.values())


def test_a_bad_formula_is_located_and_the_others_load(hwlens, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps([
        {"MetricName": "bad", "MetricExpr": "( 99 cpu_core@*3@ + 63 ) / 5"},
        {"MetricName": "good", "MetricExpr": "2 * a"}]))
    result = hwlens.json("metrics", "--metric-file", tmp_path / "m.json", "-", input=separated(a=4))
    assert (result["rows"][-1]["name"], result["rows"][-1]["value"]) == ("good", 8)
    assert "column 6" in result["warnings"][0]


def test_a_cycle_is_named(hwlens):
    message = hwlens("metrics", "-M", "hen=egg,egg=hen", "-", input=TEXT, status=1).stderr
    assert "hen" in message and "egg" in message


def test_counts_that_fit_several_cpus_give_only_what_those_agree_on(vendor_hwlens):
    text = separated(**{"de_src_op_disp.all": 900, "ex_ret_ops": 600, "ls_not_halted_cyc": 200})
    assert "retiring" not in metrics(vendor_hwlens, text)
    assert "--model" in vendor_hwlens("metrics", "-M", "retiring", "-", input=text, status=1).stderr
    assert metrics(vendor_hwlens, text, "--model", "amdzen4")["retiring"]["value"] == 50


@pytest.mark.parametrize("options", [[], ["-I", "20"]])
def test_perfs_binary_form_has_the_counts_that_it_printed(hwlens, perf, can_measure, tmp_path,
                                                          options):
    printed = perf("stat", "record", *options, "-o", tmp_path / "stat.data", "-e",
                   "page-faults", "--", "sleep", "0.05").stderr
    counts = [int(count) for count in re.findall(r"(\d+) +page-faults", printed)]
    rows = hwlens.rows("metrics", tmp_path / "stat.data")
    assert sum(row["value"] or 0 for row in rows if row["kind"] == "event") == sum(counts) > 0


def test_a_file_without_counts_is_refused_and_overwrites_nothing(hwlens, tmp_path):
    (tmp_path / "out").write_text("kept")
    result = hwlens("metrics", "-o", tmp_path / "out", "-", input="hello\n", status=1)
    assert "no counts" in result.stderr and (tmp_path / "out").read_text() == "kept"


@pytest.mark.parametrize("line", [
    "..  1.000000000,2000,,instructions,1,100.00,,", "done.2000,,instructions,1,100.00,,",
    "50%     1.000000000      2,000      instructions",
    'ok{"counter-value" : "2000.000000", "unit" : "", "event" : "instructions"}',
    "2025-01-31T12:00:00.1234567Z      2,000      instructions",
])
def test_a_row_after_other_output_on_its_line(hwlens, line):
    rows = hwlens.rows("metrics", "-M", "x=instructions", "-", input=line + "\n")
    assert [row["value"] for row in rows if row["name"] == "x"] == [2000]


@pytest.mark.parametrize("times", [["0.8"], ["101.0", "102.0"]])
def test_what_may_be_an_excerpt_says_so(hwlens, times):
    text = "".join(f"{time}00000000,5,,cycles,1,100.00,,\n" for time in times)
    assert "excerpt" in hwlens("metrics", "-", input=text).stderr


@pytest.mark.parametrize("text", [
    "NaN,,cycles,1,100.00,,\n5,,faults,1,100.00,,\n",
    "kind,name,value\nevent.,cycles,7\nevent,faults,5\n",
    '{"schema": 1, "rows": [{"kind": "event", "value": 7}, '
    '{"kind": " event ", "name": "faults", "value": 5}]}',
])
def test_a_row_is_not_dropped_in_silence(hwlens, text):
    result = hwlens.json("metrics", "-M", "x=faults", "-", input=text)
    assert result["rows"][-1]["value"] == 5 and "left out" in result["warnings"][0]


PREFIXES = {
    "mail": "> ", "mail twice": ">>", "ci": "2025-01-31T12:00:{0:02}.1234567Z ",
    "jenkins": "[10:00:{0:02}] ", "journal": "May {1:2} 10:00:00 host perf[123]: ",
    "compose": "\x1b[36mapp-1  |\x1b[0m ", "srun": "0: ", "mpirun": "[1,0]<stderr>:",
    "numbered": "{1:6}\t", "epoch": "17123456{0:02}.25 ", "buildkit": "#12 0.{0:03} ",
    "logging": "2025-01-31 12:00:00,123 INFO ",
}
INTERVALS = "".join(f"     {time}.000000000,CPU{cpu},{time * 10 + cpu},,cycles,1,100.00,,\n"
                    for time in (1, 2, 3) for cpu in (0, 1))


def prefixed(prefix, text):
    return "".join(prefix.format(number, number + 8) + line + "\n"
                   for number, line in enumerate(text.splitlines()))


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
def test_a_prefix_on_every_line_is_dropped(hwlens, prefix):
    ours = [hwlens("metrics", "--format", form, "-", input=INTERVALS).stdout
            for form in ("json", "csv")]
    for text in [INTERVALS, *ours]:
        rows = hwlens.rows("metrics", "-", input=prefixed(prefix, text))
        assert [(row["time"], row["scope"], row["value"]) for row in rows] == \
            [(time, f"CPU{cpu}", time * 10 + cpu) for time in (1, 2, 3) for cpu in (0, 1)]
    for form in ("text", "french", "pasted", "headless", "separated", "semicolons", "json"):
        result = hwlens.json("metrics", "-M", "x=instructions / cycles", "-",
                             input=prefixed(prefix, FORMS[form]))
        assert (result["rows"][-1]["value"], result["warnings"]) == (1.5, []), form


@pytest.mark.parametrize("prefix", ["", "[10:00:01] "])
@pytest.mark.parametrize("form", ["text", "separated"])
def test_a_programs_own_figures_are_no_counts(hwlens, prefix, form):
    chatter = "Total: 1234 bytes\nElapsed          1234 cycles\nRead 500 a.txt\nRead 600 b.txt\n"
    rows = hwlens.rows("metrics", "-", input=prefixed(prefix, chatter + FORMS[form] + chatter))
    assert [row["value"] for row in rows if row["kind"] == "event" and not row["unit"]] == \
        [8 * 10**9, 12 * 10**9]


def test_a_programs_own_json_is_no_document(hwlens):
    ours = hwlens("metrics", "--format", "json", "-", input=TEXT).stdout
    chatter = 'INFO {"schema": "public", "coverage": 0.8}\nint main() {\n'
    assert metrics(hwlens, chatter + ours, "-M", "x=instructions / cycles")["x"]["value"] == 1.5


def test_interleaved_runs_are_pointed_out(hwlens):
    text = "".join(f"{rank}: {line}\n" for line in TEXT.splitlines() for rank in (0, 1))
    assert "interleaves" in hwlens("metrics", "-", input=text).stderr


@pytest.mark.parametrize("line, name, value", [
    ('"26472844","","cpu/UOPS_DECODED.DEC0","cmask=1/","16029009707","100.00","",""',
     "cpu/UOPS_DECODED.DEC0,cmask=1/", 26472844),
    ('"7";"";"cpu/event=1";"umask=2/u";"1";"100,00"', "cpu/event=1,umask=2/u", 7),
    ('"2000","25","msec","task-clock","1","100","00"', "task-clock", 2000.25),
])
def test_cells_that_a_spreadsheet_split_and_quoted(hwlens, line, name, value):
    row = hwlens.rows("metrics", "-", input=line + "\n")[0]
    assert (row["name"], row["value"]) == (name, value)


def test_a_surrogate_pair_is_one_character(hwlens):
    row = {"kind": "event", "name": "a\U0001f527\u00e9", "value": 5, "coverage": 1}
    saved = json.dumps({"schema": 1, "rows": [row]})
    assert hwlens.rows("metrics", "-", input=saved)[0]["name"] == row["name"]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_wide_names_are_padded_to_the_same_column(hwlens, locale):
    text = "a計数-1,5,,cycles,1,100.00,,\nabcde-1,5,,cycles,1,100.00,,\n"
    wide, narrow = hwlens.with_environment(LC_ALL=locale)("metrics", "-",
                                                          input=text).stdout.splitlines()
    assert wide.replace("計数", "bcde") == narrow
