"""`diff` gives absolute costs, and matches names across a rebuild."""
import math
import random

import pytest
import words
from conftest import ROOT
from live import needs_timer
from recordings import PLAIN_FIELDS, Recording


def clock_samples(path, period_ms, **counts):
    recording = Recording()
    recording.event("cpu-clock", type=1, fields=PLAIN_FIELDS)
    for pid, (name, count) in enumerate(counts.items(), 1):
        recording.comm(name, pid=pid)
        recording.sample(pid=pid, period=int(period_ms * 1e6), count=count)
    return recording.write(path)


def test_a_share_that_grew_because_the_rest_shrank(hwlens, tmp_path):
    paths = (clock_samples(tmp_path / "before", 1, fixed=1700, untouched=300),
             clock_samples(tmp_path / "after", 0.5, fixed=1900, untouched=600))
    result = hwlens.json("diff", "-s", "comm", *paths)
    fixed, untouched = result["rows"]
    assert [fixed[f"absolute_{key}"] for key in ("before", "after", "change", "unit")] == [
        1700, 950, -750, "ms"]
    assert fixed["absolute_noise"] == pytest.approx(3 * math.sqrt(1700 + 1900 / 4))
    assert (untouched["before"], untouched["after"], untouched["within_noise"]) == (15, 24, False)
    assert untouched["absolute_change"] == 0 and untouched["absolute_within_noise"]
    assert [(total["before"], total["after"]) for total in result["totals"]] == [(2000, 1250)]
    text = hwlens("diff", "-s", "comm", *paths, "--fail-over", 5, status=1).stdout
    assert "2,000 ms before and 1,250 after" in text and "its time is within noise" in text


def test_the_noise_covers_chance(hwlens, tmp_path):
    generator = random.Random(1)

    def draw():
        return {f"task{n}": sum(generator.random() < 0.02 for _ in range(5000)) for n in range(200)}
    rows = hwlens.rows("diff", "-s", "comm", clock_samples(tmp_path / "a", 1, **draw()),
                       clock_samples(tmp_path / "b", 1, **draw()))
    errors = [abs(row["absolute_change"]) / (row["absolute_noise"] / 3) for row in rows]
    assert 0.58 < sum(error < 1 for error in errors) / len(errors) < 0.78
    assert sum(not row["absolute_within_noise"] for row in rows) <= 3


def test_latencies_are_scaled_by_their_period_for_one_event_only(hwlens, tmp_path):
    for name, event, period in (("a", "loads", 1000), ("b", "loads", 3000), ("c", "ibs", 1000)):
        recording = Recording()
        recording.event(event)
        recording.sample(addr=64, data_src=words.DRAM, weight=200, period=period, count=10)
        recording.write(tmp_path / name)
    row, = hwlens.rows("diff", "-s", "level", "a", "b", cwd=tmp_path)
    assert (row["absolute_before"], row["absolute_after"], row["absolute_unit"]) == (
        2e6, 6e6, "cycles")
    row, = hwlens.rows("diff", "-s", "level", "a", "c", cwd=tmp_path)
    assert (row["after"], row["absolute_after"]) == (100, None)


@needs_timer
@pytest.mark.parametrize("element, price", [("struct order", "struct order.price"),
                                            ("long", "book (long int[]), allocated in main")])
def test_names_match_after_lines_and_fields_move(hwlens, sandbox, compile_program, tmp_path,
                                                 element, price):
    source = (ROOT / "tests/programs/annotated.c").read_text()
    if element == "long":
        source = source.replace("struct order *", "long *").replace("order->price", "*order")
        source = source.replace("book->id", "*book").replace("].price", "]")
    moved = "\n\n" + source.replace("long id;", "long price;", 1).replace(
        "[48];\n    long price;", "[48];\n    long id;")
    paths = []
    for name, text in (("before", source), ("after", moved)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "book.c").write_text(text)
        paths.append(sandbox.record(compile_program(tmp_path / name / "book.c", "-O2", "-g"),
                                    options=["--source", "timer", "-F", 10000])[0])
    rows = hwlens.rows("diff", "-s", "data,type,field", *paths)
    for kind, name in (("data", "book ("), ("type", element), ("field", price)):
        row, = (row for row in rows if row["kind"] == kind and row["name"].startswith(name))
        assert min(row["before"], row["after"]) > 30, row


def test_a_missing_file_is_named_whatever_the_options(hwlens, tmp_path):
    for options in ([], ["-s", "sym"], ["--format", "html"]):
        said = hwlens("diff", *options, "absent", "absent", cwd=tmp_path, status=1).stderr
        assert "absent" in said and "No such file" in said
