"""The other parts of a weight struct, and the size of the code's page, as keys."""
import collections
import random
import re
import statistics

import pytest
import words
from binaries import heavy
from recordings import MEMORY_FIELDS, PLAIN_FIELDS, Recording

PAGES = {4096: "4K", 2 << 20: "2M"}


@pytest.fixture
def sampled(tmp_path):
    generator = random.Random(18)
    recording = Recording()
    recording.event(fields=MEMORY_FIELDS + " CODE_PAGE_SIZE")
    recording.comm("server")
    samples = [dict(weight=generator.randrange(1, 900), weight2=generator.choice([0, 7, 65535]),
                    weight3=generator.choice([1, 40]), code_page_size=generator.choice([*PAGES]))
               for _ in range(200)]
    for sample in samples:
        recording.sample(ip=0x400000, addr=0x1000, data_src=words.DRAM, **sample)
    return recording, samples, tmp_path / "perf.data"


@pytest.mark.parametrize("big_endian", [False, *heavy(True)])
def test_each_part_has_its_key(hwlens, sampled, big_endian):
    recording, samples, path = sampled
    recording.write(path, big_endian=big_endian)
    rows = hwlens.rows("report", "-i", path, "-s", "ins_lat,retire_lat,p_stage_cyc,code_page_size")
    assert {(row["ins_lat"], row["retire_lat"], row["p_stage_cyc"], row["code_page_size"]):
            row["samples"] for row in rows} == collections.Counter(
                (one["weight2"], one["weight3"], one["weight3"], PAGES[one["code_page_size"]])
                for one in samples)
    row, = hwlens.rows("report", "-i", path, "-s", "mem", "--where", "ins_lat=7")
    assert row["weight"] == sum(one["weight"] for one in samples if one["weight2"] == 7)


@pytest.mark.heavy
def test_the_values_are_perfs(hwlens, perf, sampled):
    recording, _, path = sampled
    keys = "local_ins_lat,code_page_size"
    text = perf("report", "--stdio", "-n", "-s", keys, "-i", recording.write(path)).stdout
    theirs = {(int(latency), page): int(count)
              for count, latency, page in re.findall(r"% +(\d+) +(\d+) +(\d\w)", text)}
    assert {(row["ins_lat"], row["code_page_size"]): row["samples"]
            for row in hwlens.rows("report", "-i", path, "-s", keys)} == theirs


def test_fields_give_each_rows_means(hwlens, sampled):
    recording, samples, path = sampled
    rows = hwlens.rows("report", "-i", recording.write(path), "-s", "code_page_size", "-F",
                       "+weight1,ins_lat,p_stage_cyc")
    assert len(rows) == len(PAGES)
    for row in rows:
        own = [one for one in samples if PAGES[one["code_page_size"]] == row["code_page_size"]]
        for column, part in dict(weight1="weight", weight2="weight2", weight3="weight3").items():
            assert row[column] == pytest.approx(statistics.mean(one[part] for one in own))


@pytest.mark.heavy
def test_the_means_are_perfs(hwlens, newest_perf, sampled):
    recording, _, path = sampled
    options = ["-i", recording.write(path), "-F", "weight1,ins_lat,retire_lat,comm"]
    text = newest_perf("report", "--stdio", *options).stdout
    theirs, = re.findall(r"(?m)^ +([\d. ]+) server", text)
    row, = hwlens.rows("report", *options)
    assert [row["weight1"], row["weight2"], row["weight3"]] == pytest.approx(
        list(map(float, theirs.split())), abs=0.051)


@pytest.mark.heavy
def test_a_plain_weight_has_no_other_latencies(hwlens, tmp_path):
    recording = Recording()
    recording.event(fields=PLAIN_FIELDS + " ADDR WEIGHT DATA_SRC")
    recording.sample(weight=7 << 32 | 5, data_src=words.DRAM)
    row, = hwlens.rows("report", "-i", recording.write(tmp_path / "p"), "-s", "ins_lat,retire_lat")
    assert (row["ins_lat"], row["retire_lat"]) == (None, None)
    assert "no instruction latency" in row["note"]
    row, = hwlens.rows("report", "-i", tmp_path / "p", "-s", "ins_lat", "-F", "weight2")
    assert row["weight2"] is None


@pytest.mark.heavy
def test_the_recorder_stores_the_size_of_the_codes_page(hwlens, tmp_path):
    path = tmp_path / "perf.data"
    hwlens("record", "--code-page-size", "-o", path, "--", "sh", "-c",
           "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done")
    rows = hwlens.rows("report", "-i", path, "-s", "code_page_size")
    assert {row["code_page_size"] for row in rows} & {"4K", "16K", "64K", "2M"}
