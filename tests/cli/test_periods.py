"""By frequency, busy threads get equally many samples; findings must weigh them by their period."""
import random
import re

import pytest
import words
from binaries import heavy
from recordings import Recording

RARE, OFTEN = 0x7f0000000000, 0x7f1000000000


def write(path, periods):
    """One thread is slower for each sampled load; the other's samples may stand for far more."""
    generator = random.Random(18)
    recording = Recording()
    recording.event()
    recording.comm("server")
    for start, name in ((RARE, "/data/rare"), (OFTEN, "/data/often")):
        recording.mmap(start, 1 << 30, name, access="rw-s")
    for _ in range(500):
        for thread, start, word, weight in ((0, RARE, words.CXL, 600), (1, OFTEN, words.DRAM, 200)):
            recording.sample(tid=1000 + thread, cpu=thread, ip=0x400000 + thread, weight=weight,
                             addr=start + 64 * generator.randrange(1 << 24), period=periods[thread],
                             data_src=word | 0x14 << 26)
    return recording.write(path / "perf.data")


def section(report, name):
    return [(row["name"], row["percent"]) for row in report["rows"] if row["section"] == name]


def test_advice_ranks_by_period_and_rows_stay_perfs(hwlens, tmp_path):
    path = write(tmp_path, (10, 10000))
    report = hwlens.json("report", "-i", path)
    often = 100 * 200 * 10000 / (200 * 10000 + 600 * 10)
    assert [percent for _, percent in section(report, "data")] == [75, 25]
    name, percent = section(report, "scaled data")[0]
    assert "often" in name and percent == pytest.approx(often)
    assert report["advice"] and all("often" in item["data"] for item in report["advice"])
    assert "times its period" in hwlens("report", "-i", path).stdout
    assert re.search(r"25\.0+%.* 99\.7\d*%",
                     hwlens("report", "-i", path, "-s", "tid", "-F", "scaled_percent").stdout)


@pytest.mark.heavy
def test_equal_periods_change_nothing(hwlens, tmp_path):
    report = hwlens.json("report", "-i", write(tmp_path, (10000, 10000)))
    assert "rare" in report["advice"][0]["data"] and not section(report, "scaled data")


@pytest.mark.heavy
@pytest.mark.parametrize("follows, unit", [(None, "latency"), ("ip", "latency times period"),
                                           ("addr", "latency times period")])
def test_periods_count_unless_they_are_only_jitter(hwlens, tmp_path, follows, unit):
    generator = random.Random(18)
    recording = Recording()
    recording.event()
    for _ in range(4000):
        choices = {name: generator.randrange(2) for name in (None, "ip", "addr")}
        recording.sample(ip=0x400000 + choices["ip"], addr=(RARE, OFTEN)[choices["addr"]],
                         data_src=words.DRAM, weight=200, period=(1000, 2000)[choices[follows]])
    result = hwlens.json("sharing", "-i", recording.write(tmp_path / "perf.data"))
    assert result["events"][0]["weighted_by"] == unit


@pytest.mark.heavy
def test_the_pages_findings_rank_by_period(hwlens, tmp_path):
    page = hwlens("report", "-i", write(tmp_path, (10, 10000)), "--format", "html").stdout
    assert re.search(r"costliest data is [^,]*often[^%]* 99\.7% of the latency times period", page)


@pytest.mark.parametrize("periods, first, unit", [((10, 10000), OFTEN, "latency times period"),
                                                  *heavy(((10, 10), RARE, "latency"))])
def test_contended_lines_rank_by_period(hwlens, tmp_path, periods, first, unit):
    recording = Recording()
    recording.event()
    for thread in (0, 1, 2, 3) * 50:
        pair = thread // 2
        recording.sample(tid=1000 + thread, cpu=thread, addr=(RARE, OFTEN)[pair] + 8 * thread,
                         data_src=words.LOCAL_HITM, weight=(600, 200)[pair], period=periods[pair])
    result = hwlens.json("sharing", "-i", recording.write(tmp_path / "perf.data"))
    assert (result["rows"][0]["line"], result["events"][0]["weighted_by"]) == (hex(first), unit)
