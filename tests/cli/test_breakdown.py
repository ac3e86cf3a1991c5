"""`report -F`: each row's cost by operation, cache, memory, snoop, TLB and level."""
import random
import re

import pytest
import words
from recordings import Recording

COLUMNS = {
    "op": ["load", "store", "load_store", "prefetch", "exec", "other"],
    "cache": ["l1", "l2", "l3", "l4", "l1_buf", "l2_buf", "other"],
    "memory": ["ram", "msc", "uncached", "cxl", "io", "pmem", "other"],
    "snoop": ["hit", "hitm", "miss", "other"],
    "dtlb": ["l1_hit", "l2_hit", "any_hit", "miss", "other"],
}
TLB_MISS = 0x14 << 26


def write(path, samples):
    recording = Recording()
    recording.event()
    for pid, name in enumerate(["left", "right"], 1):
        recording.comm(name, pid=pid)
    for pid, word, weight in samples:
        recording.sample(pid=pid, ip=0x400000, addr=0x1000, data_src=word, weight=weight)
    return recording.write(path / "perf.data")


@pytest.fixture
def path(tmp_path):
    return write(tmp_path, [(1, words.DRAM | TLB_MISS, 50), (2, words.STORE_HIT, 20),
                            (1, words.word(flags=words.HIT, number=3, snoop=words.HITM), 30)])


def shares(row, fields):
    return {key: value for key, value in row.items() if key.split("_")[0] in fields and value}


def test_a_cell_is_a_share_of_the_whole_event(hwlens, path):
    fields = [*COLUMNS, "level"]
    left, right = hwlens.rows("mem", "report", "-i", path, "-s", "comm", "-F", ",".join(fields))
    assert shares(left, fields) == dict(
        op_load=80, cache_l3=30, cache_other=50, memory_ram=50, memory_other=30, snoop_hitm=30,
        snoop_other=50, dtlb_miss=50, dtlb_other=30, level_local_ram=50, level_peer_cache=30)
    assert shares(right, ["op", "level"]) == dict(op_store=20, level_l1=20)


@pytest.mark.heavy
def test_text_leaves_out_empty_classes_and_fields_may_be_keys(hwlens, path):
    text = hwlens("report", "-i", path, "-F", "overhead,sample,mem,comm").stdout
    assert "RAM" in text and "PMEM" not in text and re.search(r"80\.0+%.* 50\.0+%.* left", text)
    row, = hwlens.rows("report", "-i", path, "-F", "+snoop")
    assert (row["samples"], row["snoop_hitm"]) == (3, 30)
    assert hwlens.rows("report", "-i", path, "-s", "snoop", "-F", "op")[0]["snoop"] == "None"
    assert "'cach' is not a field" in hwlens("report", "-i", path, "-F", "cach", status=2).stderr


@pytest.mark.heavy
@pytest.mark.parametrize("field", COLUMNS)
def test_the_cells_are_perfs(hwlens, newest_perf, tmp_path, field):
    choose = random.Random(18).choice
    samples = [(choose([1, 2]), words.word(choose([1, 2, 4, 6, 8, 16]), number=choose(range(16)),
                                           snoop=choose([1, 2, 4, 8, 10, 16]))
                | choose([0x01, 0x0a, 0x12, 0x1a, 0x14, 0x22]) << 26, choose(range(300)))
               for _ in range(600)]
    path = write(tmp_path, samples)
    text = newest_perf("mem", "report", "--stdio", "-i", path, "-F", f"{field},comm").stdout
    for row in hwlens.rows("report", "-i", path, "-F", f"{field},comm"):
        line, = (line for line in text.splitlines() if line.rstrip().endswith(row["comm"]))
        assert [row[f"{field}_{name}"] for name in COLUMNS[field]] == pytest.approx(
            list(map(float, re.findall(r"([\d.]+)%", line))), abs=0.051)
