"""IBS registers in `dump` and `decode ibs`, against published lines and the newest perf."""
import itertools
import random
import re
import struct

import pytest

from recordings import PLAIN_FIELDS, Recording

OP = ["ibs_op_ctl", "IbsOpRip", "ibs_op_data", "ibs_op_data2", "ibs_op_data3", "IbsDCLinAd",
      "IbsDCPhysAd", "IbsBrTarget"]
FETCH = ["ibs_fetch_ctl", "IbsFetchLinAd", "IbsFetchPhysAd", "ic_ibs_ext_ctl"]
CAPABILITIES = ["zen4_ibs_extensions", "ldlat", "dtlb_pgsize", "rmtsocket", "strmst"]
OP_ON, FETCH_ON = 3 << 17, 3 << 48

# Both sides of every boundary at which an erratum or Zen 6's short fetch line starts or ends.
CPUS = [(0x17, 0x31), (0x19, 0x00), (0x19, 0x0f), (0x19, 0x10), (0x19, 0x21), (0x1b, 0x00),
        *((0x1a, model) for model in (0x02, 0x4f, 0x50, 0x5f, 0x60, 0x7f, 0x80, 0xaf, 0xb0, 0xbf,
                                      0xc0, 0xcf, 0xd0))]


class IbsRecording(Recording):
    def __init__(self, family, model, capabilities, order="<"):
        super().__init__(cpuid=f"AuthenticAMD,{family},{model},1")
        self.order = order
        self.pmu("ibs_op", 11, capabilities)
        self.pmu("ibs_fetch", 10)
        self.op = self.event("ibs_op//", type=11, fields=PLAIN_FIELDS + " RAW")
        self.fetch = self.event("ibs_fetch//", type=10, fields=PLAIN_FIELDS + " RAW")

    def add_registers(self, event, registers):
        raw = struct.pack(f"{self.order}I{len(registers)}Q", 0x3ff, *registers)
        self.sample(event=event, ip=0x1000, raw=raw)

    def write(self, path):
        return super().write(path, big_endian=self.order == ">")


def register_lines(text):
    return [line for line in text.split("\n") if line.split(":\t")[0] in OP + FETCH]


@pytest.fixture(scope="module")
def examples(shared):
    """(family, model, capabilities, {register: line}). A replayed line replaces the published."""
    found = []
    for section in (shared / "spec/ibs-examples.txt").read_text().split("\n== ")[1:]:
        cpu = re.search(r"amily (0x\w+), model (0x\w+), capabilities: ([\w ]+)", section)
        if cpu:
            lines = {line.split(":")[0]: line.replace("PhyAddrValid        1", "PhyAddrValid 1")
                     for line in register_lines(section)}
            found.append((int(cpu[1], 16), int(cpu[2], 16),
                          [name for name in cpu[3].split() if name != "none"], lines))
    assert len(found) == 10
    return found


def value_of(line):
    return int(line.split()[1], 16)


def test_dump_gives_the_example_lines(hwlens, examples, tmp_path):
    for family, model, capabilities, lines in examples:
        recording = IbsRecording(family, model, capabilities)
        event, names = (recording.op, OP) if OP[0] in lines else (recording.fetch, FETCH)
        recording.add_registers(event, [value_of(lines[name]) if name in lines else 0
                                        for name in names])
        dumped = register_lines(hwlens("dump", "-i", recording.write(tmp_path / "x")).stdout)
        # Two of the published examples leave out their address lines.
        if names[1] not in lines:
            dumped = [line for line in dumped if line.split(":")[0] in lines]
        assert dumped == list(lines.values())


def test_decode_gives_the_example_lines(hwlens, examples):
    for family, model, capabilities, lines in examples:
        result = hwlens("decode", "ibs", "--model", f"AuthenticAMD,{family},{model},0",
                        "--caps", ",".join(capabilities), *lines.values())
        assert result.stdout.splitlines() == list(lines.values())


def random_recording(seed, cpu, capabilities, count, order="<"):
    generator = random.Random(seed)
    recording = IbsRecording(*cpu, capabilities, order)
    for _ in range(count):
        for event, names, on in ((recording.op, OP, OP_ON), (recording.fetch, FETCH, FETCH_ON)):
            # Zeros and small values matter: they hide lines and need padding.
            registers = [generator.getrandbits(64) & generator.choice(
                [0, -1, -1, -1, -1, generator.getrandbits(64), 0x0003_000f_007f_03ff])
                for _ in names]
            registers[0] |= on if generator.random() < 0.9 else 0
            recording.add_registers(event, registers)
    return recording


def compare_with_perf(hwlens, newest_perf, path):
    expected = register_lines(newest_perf("report", "-D", "-i", path).stdout)
    assert len(expected) > 100
    assert register_lines(hwlens("dump", "-i", path).stdout) == expected


@pytest.mark.parametrize("cpu", CPUS, ids=lambda cpu: "%x-%x" % cpu)
def test_random_registers_on_each_cpu(hwlens, newest_perf, tmp_path, cpu):
    capabilities = CAPABILITIES[:sum(cpu) % 6]
    recording = random_recording(sum(cpu), cpu, capabilities, 200)
    compare_with_perf(hwlens, newest_perf, recording.write(tmp_path / "perf.data"))


@pytest.mark.heavy
@pytest.mark.parametrize("cpu", [(0x17, 0x31), (0x19, 0x01), (0x1a, 0x50)])
def test_random_registers_with_each_set_of_capabilities(hwlens, newest_perf, tmp_path, cpu):
    for seed, chosen in enumerate(itertools.product([0, 1], repeat=len(CAPABILITIES))):
        recording = random_recording(seed, cpu, list(itertools.compress(CAPABILITIES, chosen)), 300)
        compare_with_perf(hwlens, newest_perf, recording.write(tmp_path / "perf.data"))


def test_byte_order_changes_nothing(hwlens, tmp_path):
    little, big = (register_lines(hwlens("dump", "-i", random_recording(
        1, (0x1a, 0x50), CAPABILITIES, 50, order).write(tmp_path / "x")).stdout) for order in "<>")
    assert len(little) > 100 and big == little


@pytest.mark.parametrize("capabilities, line", [
    ([], "RmtNode 1 DataSrc 3=DRAM"),
    (["rmtsocket"], "RmtSocket 1 RmtNode 1 DataSrc 3=DRAM"),
    (["zen4_ibs_extensions"], "RmtNode 1 DataSrc 3=DRAM"),
    (["zen4_ibs_extensions", "rmtsocket"], "RmtSocket 1 RmtNode 1 DataSrc 3=DRAM"),
])
def test_remote_socket_needs_its_capability(hwlens, tmp_path, capabilities, line):
    recording = IbsRecording(0x1a, 0x50, capabilities)
    recording.add_registers(recording.op, [OP_ON, 0, 0, 0x213, 0, 0, 0, 0])
    path = recording.write(tmp_path / "perf.data")
    assert f"\nibs_op_data2:\t0000000000000213 {line}\n" in hwlens("dump", "-i", path).stdout
    data2 = hwlens.rows("dump", "-i", path)[0]["ibs"][3]
    assert data2.get("RmtSocket") == (1 if "rmtsocket" in capabilities else None)


def test_registers_beyond_the_raw_data_are_not_made_up(hwlens, tmp_path):
    recording = IbsRecording(0x17, 0x31, [])
    recording.add_registers(recording.op, [OP_ON, 0x1000])
    recording.add_registers(recording.fetch, [FETCH_ON, 0x1000, 0])
    dumped = register_lines(hwlens("dump", "-i", recording.write(tmp_path / "x")).stdout)
    assert [line.split(":")[0] for line in dumped] == ["ibs_fetch_ctl", "IbsFetchLinAd"]


@pytest.mark.parametrize("pasted", [
    ["ibs_op_data2", "213"], ["IBS_OP_DATA2", "0X213"], ["op-data2", "213h"],
    ["ibs_op_data2:", "0000000000000213"], ["MSR_AMD64_IBSOPDATA2=0x213ULL"],
    ["0xc0011036", " 00000000`00000213\r\n"], ["MSRC001_1036", "0x0000_0213,"],
    ["ibs_op_data2:\t0000000000000213 RmtNode 1 DataSrc 3=DRAM"],
])
def test_pasted_spellings(hwlens, pasted):
    assert hwlens("decode", "ibs", "--model", "zen6", *pasted).stdout == (
        "ibs_op_data2:\t0000000000000213 RmtSocket 1 StrmSt 0 RmtNode 1 DataSrc 3=DRAM\n")


@pytest.mark.parametrize("model, capabilities", [
    ("amdzen3", 0), ("AuthenticAMD,25,33,0", 0), ("AuthenticAMD-25-21-0", 0), ("zen4", 1),
    ("Zen 4", 1), ("amdzen4", 1), ("amd64_fam19h_zen4", 1), ("genoa", 1),
    ("AuthenticAMD,25,17,1", 1), ("AuthenticAMD-25-11-1", 1), ("AuthenticAMD-25-A0", 1),
    ("amdzen5", 3), ("AuthenticAMD-26-50-0", 5), ("amdzen6", 5),
])
def test_a_model_brings_its_capabilities(hwlens, model, capabilities):
    result = hwlens.json("decode", "ibs", "--model", model, "op_data2", "0")
    assert result["caps"] == ",".join(CAPABILITIES[:capabilities])


def test_fields_as_rows(hwlens):
    rows = hwlens.rows("decode", "ibs", "--model", "zen4", "op_data2", "0x40", "op_ctl", "0x100001")
    fields = {row["field"]: (row["bits"], row["value"], row["text"]) for row in rows}
    assert fields["DataSrc"] == ("0-2,6-7", 8, "Extension Memory")
    assert fields["MaxCnt"] == ("0-15,20-26", 0x10001 * 16, None)


def test_a_bit_that_needs_a_capability_is_not_dropped_in_silence(hwlens):
    result = hwlens("decode", "ibs", "op_data2", "0x213")
    assert "RmtSocket" not in result.stdout and "rmtsocket" in result.stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["op_data9", "1"], 2, "ibs_op_data3"),
    (["op_data2"], 2, "one value"),
    (["op_data2", "1", "op_data2", "2"], 2, "one value"),
    (["op_data2", "0x"], 1, "not a hex number"),
    (["op_data2", "12g"], 1, "not a hex number"),
    (["op_data2", "1" + "0" * 16], 1, "64 bits"),
    (["--model", "GenuineIntel-6-8F", "op_data2", "1"], 2, "not an AMD CPU"),
    (["--caps", "remote", "op_data2", "1"], 2, "rmtsocket"),
])
def test_refusals(hwlens, arguments, status, message):
    assert message in hwlens("decode", "ibs", *arguments, status=status).stderr
