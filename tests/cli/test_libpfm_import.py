"""`catalog import` of libpfm4's sources, on a made-up release."""
import gzip
import json
import re
import shutil

import made_up_libpfm as made_up
import pytest


@pytest.fixture
def own(hwlens, tmp_path):
    return hwlens.with_environment(HWLENS_CATALOG=tmp_path / "catalog")


def add_server_core(text):
    """hsw_ep, with the events of hsw."""
    core = re.search(r"pfmlib_pmu_t demo_core_support.*?};\n", text, re.S)
    server = core[0].replace("demo_core", "demo_server").replace("hsw", "hsw_ep") if core else ""
    return text.replace("&demo_core_support,", "&demo_core_support, &demo_server_support,") + \
        server.replace("PFM_PMU_CORE", "PFM_PMU_CORE + 1")


@pytest.fixture(scope="module")
def imported(hwlens, tmp_path_factory):
    """With a vendor's table too, whose entries lack a select bit or contradict libpfm4's."""
    folder = tmp_path_factory.mktemp("libpfm")
    (folder / "arch/x86/haswellx").mkdir(parents=True)
    (folder / "arch/x86/mapfile.csv").write_text(
        "Family-model,Version,Filename,EventType\nGenuineIntel-6-3F,v1,haswellx,core\n")
    (folder / "arch/x86/haswellx/events.json").write_text(json.dumps([
        dict(EventName="UNC_DEMO.ANY", EventCode="0x34", UMask="0x11", Unit="CBOX"),
        dict(EventName="DEMO_COLOUR.BLUE", EventCode="0x12", UMask="0x20"),
        dict(EventName="DEMO_ROUTE", EventCode="0x77"),
        dict(EventName="UNC_P_DEMO.C0", EventCode="0x80", Filter="occ_sel=1", Unit="PCU")]))
    own = hwlens.with_environment(HWLENS_CATALOG=folder / "catalog")
    own("catalog", "import", made_up.write(folder / "release", add_server_core))
    own("catalog", "import", folder / "arch")
    return own


def test_masks_defaults_groups_and_filters(imported):
    assert made_up.encodings(imported) == made_up.ENCODINGS


def test_faults_are_named(imported):
    faults = {"DEMO_COLOUR:BUSY:RED": "cannot be combined", "DEMO_COLOUR:BUSY:c=1": "contradicts",
              "DEMO_ROUTE:FAR": "READ", "DEMO_COLOUR:RED:ldlat=3": "load latency",
              "DEMO_COLOUR:GONE": "no mask", "DEMO_COLOR": "DEMO_COLOUR"}
    rows = imported.rows("encode", *(f"hsw::{name}" for name in faults), status=1)
    assert [row for row, fault in zip(rows, faults.values()) if fault not in row["error"]] == []


def test_list_decode_and_stat_take_the_names(imported):
    rows = imported.rows("list", "--model", "haswell", "red ones")
    assert [(row["name"], row["libpfm"]) for row in rows] == [("DEMO_COLOUR:RED",
                                                               "hsw::DEMO_COLOUR:RED")]
    rows = imported.rows("decode", "event", "--model", "haswell", "0x2000112")
    assert rows[0]["event"] == "DEMO_COLOUR:RED:c=2"
    row, = imported.rows("stat", "--plan", "--model", "haswell", "-e", "DEMO_ROUTE:READ")
    assert (row["config"], row["config1"]) == ("0x1b7", "0x10001")


def test_a_vendors_entry_that_lacks_a_bit_draws_a_warning(imported):
    result = imported.json("stat", "--plan", "--model", "haswellx", "-e", "unc_demo.any")
    assert result["rows"][0]["config"] == "0x1134"
    assert any("hswep_unc_cbo0::UNC_DEMO:ANY" in warning for warning in result["warnings"])


def test_a_string_that_both_tables_take(imported):
    strings = ("DEMO_COLOUR:BLUE:c=2", "hsw_ep::DEMO_COLOUR:BLUE", "DEMO_COLOUR:RED",
               "UNC_DEMO:ANY", "hsw_ep::DEMO_ROUTE")
    rows = imported.rows("encode", "--model", "haswellx", *strings)
    assert [row["config"] for row in rows] == ["0x2002012", "0x212", "0x112", "0x201134", "0x77"]
    assert ["vendor's gives" in (row["note"] or "") for row in rows] == [False, True] + 3 * [False]
    assert "cpu/config=0x2012,config1=0/" in rows[1]["note"]
    rows = imported.rows("list", "--model", "haswellx", "blue ones")
    assert [row["name"] for row in rows] == ["hsw_ep::DEMO_COLOUR:BLUE"]


def test_the_power_units_occupancy_has_its_own_edge_and_invert(imported):
    row, = imported.rows("encode", "hswep_unc_pcu::UNC_P_DEMO:C0:e:i:t=2")
    assert int(row["config"], 16) == 1 << 31 | 1 << 30 | 2 << 24 | 0x4080


def test_a_tarball_saved_on_windows_and_one_cut_short(own, tmp_path):
    made_up.write(tmp_path / "libpfm-9",
                  lambda text: "\ufeff" + text.lstrip().replace("\n", "\r\n"))
    tarball = tmp_path / shutil.make_archive(str(tmp_path / "a"), "tar", tmp_path, "libpfm-9")
    assert own.json("catalog", "import", tarball)["warnings"] == []
    tarball.write_bytes(tarball.read_bytes().partition(b"DEMO_ROUTE")[0])
    assert "whole tarball" in own("catalog", "import", tarball, status=1).stderr
    assert made_up.encodings(own) == made_up.ENCODINGS


@pytest.mark.parametrize("name", ["lib/pfmlib_intel_demo.c", "pmu-events/arch/x86/mapfile.csv"])
def test_a_tarball_that_fails_its_checksum(own, tmp_path, name):
    tree = tmp_path / "tree"
    path = (made_up.write(tree) if name in made_up.FILES else tree) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(made_up.TABLES)
    tarball = tmp_path / shutil.make_archive(str(tmp_path / "a"), "tar", tree)
    tarball.write_bytes(gzip.compress(tarball.read_bytes(), 0).replace(b"0x1b7", b"0x1b6"))
    assert "damaged" in own("catalog", "import", tarball, status=1).stderr
    assert not (tmp_path / "catalog").exists()


@pytest.mark.parametrize("fault, cause", [(".code = UNKNOWN", "UNKNOWN"),
                                          (".code = 0x1b7, .novelty = 1", "novelty")])
def test_an_entry_that_is_not_understood_is_left_out(own, tmp_path, fault, cause):
    tree = made_up.write(tmp_path / "release", lambda text: text.replace(".code = 0x1b7", fault))
    line = made_up.TABLES[:made_up.TABLES.index(".code = 0x1b7")].count("\n") + 1
    warning, = own.json("catalog", "import", tree)["warnings"]
    assert f"pfmlib_intel_demo.c:{line}" in warning and cause in warning
    rows = own.rows("encode", "hsw::DEMO_ROUTE:READ", "hsw::DEMO_BLUE", status=1)
    assert [row["config"] for row in rows] == [None, "0x212"]


DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(30)) + "M30\n"


@pytest.mark.parametrize("ending, limit", [
    pytest.param('#include "pfmlib_priv.h"\n', "deep", id="includes itself"),
    pytest.param(DOUBLING, "tokens", id="doubling macros", marks=pytest.mark.heavy),
])
def test_sources_that_grow_without_end_are_refused(own, tmp_path, ending, limit):
    tree = made_up.write(tmp_path / "release", lambda text: text + ending)
    assert limit in own("catalog", "import", tree, status=1).stderr
    assert not (tmp_path / "catalog").exists()
