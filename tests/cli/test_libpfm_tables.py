"""libpfm4's imported tables beside the real library, its test suite and PAPI."""
import collections
import functools
import random
import re
import shutil

import libpfm
import pytest
import tables
from conftest import ROOT, Program
from libpfm import answers, configs, succeeds

pytestmark = pytest.mark.heavy

MANUAL = (ROOT / "docs/libpfm.md").read_text()
EVERY_PMU = dict(LIBPFM_ENCODE_INACTIVE=1)
PMU_SHIFT = 21  # in the index of an event
OBSOLETE_NUMBERS = (1, 5)  # PFM_PMU_GEN_IA64 and PFM_PMU_AMD64
NOT_IMPORTED = ("netburst", "power_torrent", "perf")
MODIFIERS = """u k u=0 k=1 e e=0 i c=1 c=3 c=256 t t=2 t=40 t=999 ldlat=30 ldlat=0 intx intxcp
    period=1000 freq=10 precise=2 mg mh=0 excl cpu=1 pinned h g hv bogus c 0x21 u=2 fe_thres=4 tf=1
    cf=3 nf=1 ff=20 isoc nc loc rem lmem rmem occ_i occ_e dnid=1 rcsnid=2 hw_smpl""".split()
# Haswell and later, Zen, Neoverse, POWER9 and POWER10.
CURRENT = re.compile(r"hsw|bd[wx]|sk[lx]|clx|ic[lx]|spr|emr|gnr|adl|glm|tmt|kn[lm]|"
                     r"amd64_fam1[79a]h|arm_[nv]\d|power(9|10)")
# The rows that follow Intel, as the manual lists them.
CORRECTED = {
    f"{pmu}::{name}"
    for names, pmus in re.findall(r"^\| (`[A-Z].*?) \| (`[a-z].*?) \| 0x", MANUAL, re.M)
    for name in re.findall(r"`(\S+)`", names)
    for pmu in re.findall(r"`(\w+)`", pmus)
}
CORRECTED_EVENTS = {name.rsplit(":", 1)[0] for name in CORRECTED}
MODELS = dict(haswellx="hsw_ep", skylakex="skx", icelakex="icx", sapphirerapids="spr",
              graniterapids="gnr", amdzen2="amd64_fam17h_zen2", amdzen5="amd64_fam1ah_zen5",
              power10="power10", **{"neoverse-n2": "arm_n2"})


@pytest.fixture(scope="module")
def catalog(hwlens, vendor_catalog, tmp_path_factory):
    """catalog("4.13") has the vendors' tables and that release's."""
    @functools.cache
    def make(release):
        path = shutil.copy(vendor_catalog, tmp_path_factory.mktemp("libpfm"))
        result = hwlens.json("catalog", "import", "--catalog", path, libpfm.release(release))
        assert result["warnings"] == []
        return path
    return make


@pytest.fixture(scope="module")
def ours(installed, catalog):
    return {**libpfm.drop_in(installed), "HWLENS_CATALOG": catalog("newest")}


@pytest.fixture(scope="module")
def command(hwlens, catalog):
    return hwlens.with_environment(HWLENS_CATALOG=catalog("newest"))


@pytest.fixture(scope="module")
def real(installed):
    return dict(LD_LIBRARY_PATH=libpfm.build_real_library(installed))


@pytest.fixture(scope="module")
def probe(compile_program):
    headers = libpfm.release("newest") / "include"
    return Program(compile_program("tests/programs/pfm_probe.c", "-I", str(headers), "-lpfm"))


@pytest.fixture(scope="module")
def real_names(probe, real):
    """What the real library lists, by PMU."""
    names = collections.defaultdict(list)
    for name in probe("names", env={**real, **EVERY_PMU}).stdout.split():
        if not name.startswith(NOT_IMPORTED):
            names[name.split("::")[0]].append(name)
    assert len(names) > 600
    return names


@pytest.fixture(scope="module")
def current_names(real_names):
    """The same for current CPUs, with only the first instance of each uncore unit."""
    units = {}
    for pmu in filter(CURRENT.match, real_names):
        units.setdefault(pmu.rstrip("0123456789") if "_unc_" in pmu else pmu, pmu)
    return {pmu: real_names[pmu] for pmu in units.values()}


def event_of(string):
    return ":".join(string.split(":")[:3])


def encode(command, strings, *options):
    """The first row of each string."""
    rows = command.rows("encode", *options, "-", input="\n".join(strings) + "\n", status=None)
    return {row["event"]: row for row in reversed(rows)}


def configs_of(row):
    return row["error"] or (int(row["config"], 16), int(row["config1"], 16))


def assert_explained(failed):
    assert [string for string in failed if f"`{string}`" not in MANUAL and
            not string.startswith("netburst")] == []


@pytest.mark.parametrize("release", libpfm.SUITES)
def test_the_vectors_of_4_13(compile_program, installed, catalog, release):
    environment = {**libpfm.drop_in(installed), "HWLENS_CATALOG": catalog(release)}
    vectors, failed = libpfm.run_vectors(libpfm.release("4.13"), compile_program, environment)
    assert vectors.total() == 1298 and failed.total() <= 0.1 * vectors.total()
    assert_explained(failed)


def test_the_vectors_added_since(compile_program, ours):
    earlier, _ = libpfm.run_vectors(libpfm.release("4.13"), compile_program, ours)
    vectors, failed = libpfm.run_vectors(libpfm.release("newest"), compile_program, ours)
    added = vectors - earlier
    assert added.total() > 300 and (failed & added).total() <= 0.2 * added.total()
    assert_explained(failed)


def test_the_suites_check_of_every_table(compile_program, ours):
    tree = libpfm.release("newest")
    validate = compile_program(tree / "tests/validate.c", "-w", f"-I{tree}/include", "-lpfm")
    assert Program(validate)("-c", env=ours).stdout.count("events): Passed") > 600


def test_every_name_of_the_real_library_is_listed(probe, ours, real_names):
    listed = set(probe("names", env={**ours, **EVERY_PMU}).stdout.split())
    missing = [name for names in real_names.values() for name in names if name not in listed]
    # It has no mask on that CPU, and the real library cannot encode it.
    assert missing == ["snb::MEM_LOAD_UOPS_LLC_MISS_RETIRED"]


def test_each_pmu_can_be_forced(probe, ours, real_names):
    lines = probe("force", input="\n".join(real_names) + "\n", env=ours).stdout.splitlines()
    assert lines == [f"{pmu} {event_of(names[0])}" for pmu, names in real_names.items()]


def generated_strings(names, generator, count):
    masks = collections.defaultdict(list)
    for name in names:
        masks[event_of(name)] += name.split(":")[3:]
    for event in generator.choices(list(masks), k=count):
        some = generator.sample(masks[event], min(generator.randrange(4), len(masks[event])))
        yield ":".join([event, *some, *generator.sample(MODIFIERS, generator.choice([0, 1, 1, 2]))])


def is_known_difference(string, theirs, own):
    """Those that the manual gives."""
    masks = string.split(":")[3:] + re.findall(r":([A-Z]\w+)", theirs.pmu + own.pmu)
    corrected = any(f"{event_of(string)}:{mask}" in CORRECTED for mask in masks)
    restored = string.startswith(("spr::ICACHE_DATA", "emr::ICACHE_DATA"))
    several_states = "POWER_STATE_OCCUPANCY" in string and string.count(":CORES_") > 1
    two_kinds_of_mask = re.search(r"[A-Z]:0x21", theirs.pmu)
    both_refuse = not succeeds(theirs.pmu) and not succeeds(own.pmu)
    return corrected or restored or several_states or two_kinds_of_mask or both_refuse


def as_numbered_by(theirs, own):
    """The host's core takes an obsolete number if it came after 4.13, as Zen 5 did."""
    their_pmu, own_pmu = (int(answer.index) >> PMU_SHIFT for answer in (theirs, own))
    if own_pmu not in OBSOLETE_NUMBERS:
        return own
    index = int(own.index) + (their_pmu - own_pmu << PMU_SHIFT)
    return type(own)(*(part.replace(own.index, str(index), 1) for part in own))


def test_names_and_generated_strings_encode_alike(probe, ours, real, current_names):
    generator = random.Random(19)
    strings = [string for names in current_names.values()
               for string in (*names, *generated_strings(names, generator, 300))]
    pairs = zip(strings, *(answers(probe, strings, {**library, **EVERY_PMU})
                           for library in (real, ours)))
    differing, compared = [], 0
    for string, theirs, own in pairs:
        own = as_numbered_by(theirs, own)
        # Either library may find that the kernel lacks the PMU. For TOPDOWN_M, it gives no name.
        has_attr = not {theirs.perf[:3], own.perf[:3]} & {"-1 "} and "TOPDOWN_M" not in string
        parts = 4 if has_attr and "_unc_" not in string and "_l3" not in string else 2
        compared += parts == 4 and succeeds(own.extended)
        if theirs[:parts] != own[:parts] and not is_known_difference(string, theirs, own):
            differing.append((string, theirs, own))
    assert differing[:5] == [] and compared > 10000


def test_the_command_takes_the_names_and_full_names(command, probe, real, current_names):
    names = [name for listed in current_names.values() for name in listed[::5]
             if event_of(name) not in CORRECTED_EVENTS]
    wanted = {}
    for name, answer in zip(names, answers(probe, names, {**real, **EVERY_PMU})):
        # The real library misplaces these filters, and refuses its own full offcore names.
        if succeeds(answer.pmu) and not re.search(r"HDR_MATCH|_cbo0::UNC_C_TOR|OFFCORE_RESP", name):
            expected = configs(answer)
            if name.startswith("arm_"):
                expected = (expected[0] & 0xffff, 0)
            wanted.update(dict.fromkeys([name, answer.pmu.split()[1]], expected))
    rows = encode(command, wanted)
    differing = [rows[name] for name in wanted if configs_of(rows[name]) != wanted[name]]
    assert differing[:3] == [] and len(wanted) > 5000


@pytest.mark.parametrize("model, ours_spelled, vendors", [
    ("skylakex", "skx_unc_upi0::UNC_UPI_TXL_BASIC_HDR_MATCH:NCB_OPC_NCWR",
     "UNC_UPI_TxL_BASIC_HDR_MATCH.NCB_OPC"),
    ("haswellx", "hswep_unc_cbo0::UNC_C_TOR_INSERTS:MISS_OPCODE:OPC_DRD", "LLC_MISSES.DATA_READ"),
])
def test_filters_go_where_the_kernel_reads_them(command, model, ours_spelled, vendors):
    rows = encode(command, [ours_spelled, vendors], "--model", model)
    assert rows[vendors]["error"] is None
    assert configs_of(rows[ours_spelled]) == configs_of(rows[vendors])


def test_each_correction_is_intels_value(command):
    names = sorted(CORRECTED)
    vendors = [re.sub(r"(?<=\w):(?=\w)", ".", name) for name in names]
    rows = encode(command, names + vendors)
    for name, vendor in zip(names, vendors):
        assert rows[vendor]["error"] is None
        assert configs_of(rows[name]) == configs_of(rows[vendor]), name
    assert len(names) > 40


@pytest.mark.parametrize("model", ["haswellx", "alderlake", "goldmont", "icelakex"])
def test_a_cores_name_without_a_prefix_has_the_vendors_value(command, model):
    names = sorted({row["name"] for row in command.rows("list", "--model", model)
                    if row["pmu"].startswith("cpu") and row["name"].count(".") == 1})

    def events(strings):
        return {(row["event"].replace(":", "."), row["pmu"], row["config"], row["config1"])
                for row in command.rows("encode", "--model", model, "-", input="\n".join(strings))}
    assert events(names) <= events([name.replace(".", ":") for name in names]) and len(names) > 50


@pytest.mark.parametrize("release", libpfm.SUITES)
def test_spr_keeps_every_name_and_correction(probe, installed, catalog, shared, release):
    rows = tables.read(shared, "sapphire-rapids-core.tsv")
    environment = {**libpfm.drop_in(installed), "HWLENS_CATALOG": catalog(release), **EVERY_PMU}
    names = [tables.libpfm_name("spr", row) for row in rows]
    assert dict(zip(names, map(configs, answers(probe, names, environment)))) == \
        {name: (int(row["config"], 16), int(row["config1"], 16)) for name, row in zip(names, rows)}


def refused(probe, names, environment):
    found = answers(probe, names, environment) if names else []
    return [name for name, answer in zip(names, found) if not succeeds(answer.pmu)]


@pytest.mark.parametrize("model", MODELS)
def test_every_listed_name_encodes_in_the_command_and_the_library(command, probe, ours, model):
    listed = [row for row in command.rows("list", "--model", model) if row["source"] != "kernel"]
    encoded = encode(command, [row["name"] for row in listed], "--model", model)
    assert [row for row in encoded.values() if row["error"]] == []

    forced = {**ours, "LIBPFM_FORCE_PMU": MODELS[model]}
    spelled = [row["libpfm"] for row in listed if row["libpfm"]]
    assert refused(probe, [name for name in spelled if "::" in name], {**ours, **EVERY_PMU}) == []
    assert refused(probe, [name for name in spelled if "::" not in name], forced) == []

    names = [row["name"] for row in listed if row["source"] == "imported" and row["pmu"] != "tool"
             and row["topic"] != "libpfm4" and not row["name"].endswith(".")]
    assert len(names) > 150 and refused(probe, names, forced) == []
    # Where perf's entry lacks bits, the note names the event that has them.
    meant = [re.sub(r".*; (\S+) has it$|.*", r"\1", encoded[name]["note"] or "", count=1) or name
             for name in names]
    wanted = encode(command, meant, "--model", model)
    differing = [name for name, other, answer in zip(names, meant, answers(probe, names, forced))
                 if configs(answer) != configs_of(wanted[other])]
    # POWER's names are alike in both tables, and some of their codes are not.
    assert differing == [] or model == "power10"


@pytest.mark.parametrize("pmu", [
    "snb", "hsw_ep", "bdw", "skx", "icx", "spr", "knl", "power9", "power10", "arm_n1", "arm_v2",
    "amd64_fam17h_zen2", "amd64_fam19h_zen3", "amd64_fam19h_zen4", "amd64_fam1ah_zen5"])
def test_papi_has_every_preset_of_the_real_library(installed, ours, real, can_measure, pmu):
    # The installed PAPI has no presets for the later CPUs, but reads those of the newest.
    papi = installed("papi_avail").with_environment(
        PAPI_CSV_EVENT_FILE=libpfm.sources("papi", "testing") / "src/papi_events.csv",
        ASAN_OPTIONS="detect_leaks=0", LIBPFM_FORCE_PMU=pmu)
    theirs, own = (set(re.findall(r"^(PAPI_\w+) +\w+ +Yes", papi(env=library).stdout, re.M))
                   for library in (real, ours))
    assert theirs <= own and len(theirs) > 10
