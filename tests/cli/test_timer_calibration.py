"""The calibration that aarch64 needs, run on x86-64, whose cores stop after a stalled access."""
import os

import pytest
from live import needs_timer

pytestmark = needs_timer


@pytest.mark.heavy
@pytest.mark.sampled
def test_each_kind_of_core_is_measured(tool, can_measure, tmp_path):
    cpu, absent = min(os.sched_getaffinity(0)), 1000
    (tmp_path / "bus/event_source/devices").mkdir(parents=True)
    cpus = tmp_path / "devices/system/cpu"
    for number, core in ((cpu, "0x41"), (absent, "0x42")):
        folder = cpus / f"cpu{number}/regs/identification"
        folder.mkdir(parents=True)
        (folder / "midr_el1").write_text(f"{core}\n")
    (cpus / "online").write_text(f"{cpu},{absent}\n")
    # A machine that is busy for those milliseconds may leave it unknown, but never wrong.
    results = [tool("calibrate")(tmp_path) for _ in range(10)]
    findings = [[line.split() for line in result.stdout.splitlines()] for result in results]
    assert {present[1] for present, _ in findings} - {"unknown"} == {"after"}
    assert all(missing == ["1", "unknown", "0x42", "0", "0", "0", str(absent)]
               for _, missing in findings)
    assert f"stops CPU {absent} on" in results[0].stderr
