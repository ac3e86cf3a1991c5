"""`catalog import` and `catalog check`, on small trees of our own and on the distribution's."""
import json
import tarfile

import pytest

EVENTS = [
    {"EventName": "DEMO.ONE", "EventCode": "0x12", "UMask": "0x34", "CounterMask": "2",
     "BriefDescription": "A demonstration."},
    {"EventName": "MEM_LOAD_RETIRED.L1_HIT", "EventCode": "0xd1", "UMask": "0x7f"},
    {"MetricName": "demo_rate", "MetricExpr": "DEMO.ONE / cycles", "ScaleUnit": "100%"},
]


def make_tree(folder, entries=EVENTS):
    x86 = folder / "linux/tools/perf/pmu-events/arch/x86"
    (x86 / "sapphirerapids").mkdir(parents=True, exist_ok=True)
    (x86 / "mapfile.csv").write_text(
        "Family-model,Version,Filename,EventType\nGenuineIntel-6-8F,v1,sapphirerapids,core\n")
    (x86 / "sapphirerapids/demo.json").write_text(json.dumps(entries, indent=1))
    return folder / "linux"


@pytest.fixture
def own(hwlens, tmp_path):
    return hwlens.with_environment(HWLENS_CATALOG=tmp_path / "vendor.catalog")


def config_of(program, event):
    return program.rows("encode", "--model", "spr", event)[0]["config"]


@pytest.mark.parametrize("packed", [None, "tar", "gz", "bz2", "xz"])
def test_a_folder_or_tarball_is_imported_and_found(own, tmp_path, packed):
    source = make_tree(tmp_path)
    if packed:
        with tarfile.open(tmp_path / "linux.packed", "w:" + packed) as tarball:
            tarball.add(source, "linux")
        source = tmp_path / "linux.packed"
    own("catalog", "import", source)
    assert config_of(own, "demo.one") == "0x2003412"
    assert [row["name"] for row in own.rows("list", "--model", "spr", "--metrics", "demo_*")] == \
        ["demo_rate"]


def test_a_bad_tarball_is_explained_and_stays_in_its_folder(own, tmp_path):
    events = make_tree(tmp_path) / "tools/perf/pmu-events/arch/x86/sapphirerapids/demo.json"
    for name, member in (("other", "README"), ("outside", "../pmu-events/arch/x"),
                         ("cut", "pmu-events/arch/x")):
        with tarfile.open(tmp_path / name, "w") as tarball:
            tarball.add(events, member)
    (tmp_path / "cut").write_bytes((tmp_path / "cut").read_bytes()[:1600])
    for name, message in (("other", "no folder pmu-events/arch"), ("outside", "cannot unpack"),
                          ("cut", "whole kernel source tarball")):
        assert message in own.with_environment(TMPDIR=tmp_path)("catalog", "import",
                                                                tmp_path / name, status=1).stderr
    assert not (tmp_path / "pmu-events").exists()


def test_the_spelling_decides_between_vendor_and_built_in(own, tmp_path):
    own("catalog", "import", make_tree(tmp_path))
    assert config_of(own, "mem_load_retired.l1_hit") == "0x7fd1"
    assert config_of(own, "spr::MEM_LOAD_RETIRED:L1_HIT") == "0x1d1"


def test_a_broken_entry_is_located_and_the_rest_loads(own, tmp_path):
    result = own("catalog", "import",
                 make_tree(tmp_path, [{"EventName": "BAD", "EventCode": "zz"}, *EVENTS]))
    assert "demo.json" in result.stderr and "zz" in result.stderr
    assert config_of(own, "demo.one") == "0x2003412"


def test_a_failed_import_leaves_the_old_catalog(own, tmp_path):
    own("catalog", "import", make_tree(tmp_path))
    (tmp_path / "empty").mkdir()
    own("catalog", "import", tmp_path / "empty", status=1)
    assert config_of(own, "demo.one") == "0x2003412"


def test_a_damaged_catalog_leaves_the_built_in_tables(own, tmp_path):
    (tmp_path / "vendor.catalog").write_bytes(b"not a catalog" * 50)
    result = own("encode", "spr::INST_RETIRED:ANY_P")
    assert "0xc0" in result.stdout and "vendor.catalog" in result.stderr


def test_check_finds_duplicates_wide_values_and_cycles(own, tmp_path):
    own("catalog", "import", make_tree(tmp_path, [
        *EVENTS, {**EVENTS[0], "UMask": "0x35"},
        {"EventName": "WIDE", "EventCode": "0x12", "UMask": "0x1", "CounterMask": "999"},
        {"MetricName": "hen", "MetricExpr": "egg"}, {"MetricName": "egg", "MetricExpr": "hen"}]))
    rows = own.rows("catalog", "check", "--model", "spr", status=None)
    assert {"DEMO.ONE", "WIDE", "hen", "egg"} <= {row["name"] for row in rows}


def test_the_built_in_tables_are_sound(hwlens):
    result = hwlens.json("catalog", "check")
    assert result["errors"] == 0
    # Some built-in metrics use events that only the vendors list.
    assert all(row["kind"] == "metric" and "has no event" in row["problem"]
               for row in result["rows"])


def test_the_distributions_tables_load(vendor_hwlens):
    assert vendor_hwlens.json("catalog", "check")["errors"] == 0
    models = vendor_hwlens.rows("list", "--models")
    assert {"x86", "arm64", "powerpc", "riscv", "s390"} <= {row["architecture"] for row in models}


def test_the_newest_tables_load(own, newest_perf):
    result = own("catalog", "import", newest_perf.path.parent / "linux", timeout=600)
    assert result.stderr == ""
    assert own.json("catalog", "check")["errors"] == 0


def old_tables(own, tmp_path):
    """Like Linux 6.12: no Arrow Lake, no metrics for Granite Rapids, and Zen 6 as Zen 5."""
    x86 = make_tree(tmp_path) / "tools/perf/pmu-events/arch/x86"
    for model, pattern in (("graniterapids", "GenuineIntel-6-AD"),
                           ("amdzen5", "AuthenticAMD-26-[[:xdigit:]]+")):
        (x86 / model).mkdir()
        (x86 / model / "demo.json").write_text(json.dumps(EVENTS[:1]))
        with open(x86 / "mapfile.csv", "a") as mapfile:
            mapfile.write(f"{pattern},v1,{model},core\n")
    own("catalog", "import", tmp_path / "linux")


@pytest.mark.parametrize("model, gap", [
    ("arrowlake", "no events"), ("graniterapids", "metrics"), ("amdzen6", "no events"),
    ("AuthenticAMD-26-50-0", "an earlier one's events"), ("sapphirerapids", None)])
def test_old_tables_are_called_old(own, tmp_path, model, gap):
    old_tables(own, tmp_path)
    catalog, = (row for row in own.rows("doctor", "--model", model) if row["check"] == "catalog")
    for text in (f"{catalog['finding']} {catalog['remedy']}", own("list", "--model", model).stderr,
                 own("stat", "--plan", "--model", model, "-M", "no_such", status=None).stderr,
                 own("record", "--plan", "--model", model, "-e", "no_such", status=None).stderr):
        if gap:
            assert "predate" in text and gap in text and "scripts/import-catalog" in text
        else:
            assert "predate" not in text


@pytest.mark.parametrize("name, model", [
    ("grace", "neoverse-n2-v2"), ("graviton4", "neoverse-n2-v2"), ("Graviton 3", "neoverse-v1"),
    ("turin", "amdzen5"), ("genoa", "amdzen4"), ("zen-3", "amdzen3"),
    ("Granite Rapids", "graniterapids"), ("Neoverse_N1", "neoverse-n1")])
def test_a_model_has_the_names_of_its_products(hwlens, name, model):
    assert hwlens.json("list", "--model", name, "cycles")["model"] == model
