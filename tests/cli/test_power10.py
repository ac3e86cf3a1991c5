"""The counting library on an emulated POWER10, against the kernel's real PMU driver."""
import power10
import pytest

pytestmark = pytest.mark.heavy
TURNS = 10_000_000


@pytest.fixture(scope="module")
def output(hwlens, installed, tmp_path_factory):
    guest = power10.Guest(installed, tmp_path_factory.mktemp("guest"))
    metrics = [row for row in hwlens.rows("list", "--model", "power10", "--metrics")
               if "PM_" in (row["formula"] or "")]
    groups = {row["groups"].split(";")[0] for row in metrics}
    lines = guest.run(guest.compile("tests/guest/counting.c"), *sorted(groups))
    return metrics, [line.split() for line in lines]


def test_the_driver_agrees_with_the_planner_and_counts(output):
    metrics, lines = output
    assert ["model", "power10"] in lines and len(metrics) >= 56

    groups = [line for line in lines if line[0] == "group"]
    assert len({event for line in groups for event in line[2:]}) >= 41
    assert [line for line in groups if line[1] != "0"] == []

    verdicts = [line for line in lines if line[0] == "verdict"]
    assert {line[1] for line in verdicts} == {"0", "1"}
    assert [line for line in verdicts if line[1] != line[2]] == []

    region, = (line for line in lines if line[0] == "region")
    assert int(region[1]) == pytest.approx(2 * TURNS, rel=0.01)
    counted = [line for line in lines if line[:3] == ["passes", "event", "PM_RUN_INST_CMPL"]]
    assert counted and all(float(line[4]) >= 2 * TURNS and line[5] == "1" for line in counted)


def test_the_driver_takes_the_memory_events_and_fills_the_ring(installed, tmp_path):
    guest = power10.Guest(installed, tmp_path)
    program = guest.compile("tests/guest/sampling.c", *(f"src/{name}.c" for name in (
        "record/call_graph", "record/choice", "record/memory_events", "record/pebs", "record/rings",
        "record/spe/event", "record/streams", "sample/ibs", "sample/spe_access")))
    memory, clock = (line.split() for line in guest.run(program))
    # The guest gets no interrupt when a counter overflows, so only the clock gives samples.
    assert memory[2:] == ["cpu/mem-loads/", "cpu/mem-stores/"]
    assert clock[2:] == ["cpu-clock"] and int(clock[1]) > 0
