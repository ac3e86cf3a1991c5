"""`annotate`, beside objdump and addr2line."""
import csv
import io
import os
import re
import shutil

import pytest
from conftest import ROOT
from live import needs_timer
from recordings import Recording

pytestmark = needs_timer
SOURCE = ROOT / "tests/programs/annotated.c"
LINES = {mark: number for number, line in enumerate(SOURCE.read_text().split("\n"), 1)
         for mark in re.findall(r"// (\w+)$", line)}
FLAGS = ["-O2", "-g", "-fipa-cp-clone"]
LOAD_FROM_L1, LOAD_FROM_RAM = 0x142, 0x1042


@pytest.fixture
def recorded(sandbox, compile_program):
    program = compile_program(SOURCE, *FLAGS)
    return program, sandbox.record(program)[0]


def disassembly(installed, program, function):
    """The function's whole name, and its instructions by address."""
    text = installed("objdump")("-d", "--no-show-raw-insn", program).stdout
    name, body = re.search(rf"<({function}[\w.]*)>:\n(.*?)\n\n", text, re.S).groups()
    return name, {int(address, 16): instruction
                  for address, instruction in re.findall(r"^ +(\w+):\t(.*)", body, re.M)}


def made(installed, folder, source=None, flags=FLAGS, strip=False):
    """A hardware recording with 3 slow loads of the price, and 4 quick ones in main."""
    folder.mkdir(exist_ok=True)
    (folder / "annotated.c").write_bytes(source or SOURCE.read_bytes())
    program = folder / "annotated"
    installed("gcc")(*flags, "-o", program, folder / "annotated.c")
    _, instructions = disassembly(installed, program, "total")
    load, = (address for address, text in instructions.items() if "0x38(" in text)
    start = min(disassembly(installed, program, "main")[1])
    if strip:
        installed("strip")(program)
    recording = Recording()
    recording.event(precise_ip=2)
    recording.mmap(0x400000, 0x10000, str(program))
    recording.sample(ip=0x400000 + load, addr=0x7000, weight=300, data_src=LOAD_FROM_RAM, count=3)
    recording.sample(ip=0x400000 + start, addr=0x8000, weight=25, data_src=LOAD_FROM_L1, count=4)
    return recording.write(folder / "perf.data"), load


def hottest(rows):
    return max(rows, key=lambda row: row["percent"])


def test_every_instruction_with_its_line(hwlens, installed, recorded):
    program, path = recorded
    name, expected = disassembly(installed, program, "total")
    assert name != "total", "it should be a clone"
    rows = hwlens.rows("annotate", "-i", path, "total")
    addresses = [int(row["address"], 16) for row in rows]
    assert addresses == list(expected)[:len(rows)] and "ret" in rows[-1]["instruction"]
    lines = installed("addr2line")("-e", program, *map(hex, addresses)).stdout.splitlines()
    assert [f"{row['file']}:{row['line']}" for row in rows] == [
        line.split(" (")[0] for line in lines]
    assert rows == hwlens.rows("annotate", "-i", path) == hwlens.rows("annotate", "-i", path, name)
    reported, = hwlens.rows("report", "-i", path, "-s", "sym", "--where", f"sym={name}")
    assert sum(row["samples"] for row in rows) == reported["samples"]
    assert sum(row["function_percent"] for row in rows) == pytest.approx(100)


def test_the_load_has_the_time_and_the_field(hwlens, recorded):
    rows = hwlens.rows("annotate", "-i", recorded[1])
    load = hottest(rows)
    assert "0x38(" in load["instruction"] and load["function_percent"] > 50
    assert (load["field"], load["line"]) == ("struct order.price", LINES["PRICE"])
    data = hottest(hwlens.rows("report", "-i", recorded[1], "-s", "data"))
    assert (load["data"], load["level"]) == (data["data"], data["fits"])
    assert load["level_estimated"] or not data["fits"]
    assert load["inlined"] == f"price_of, inlined at annotated.c:{LINES['CALL']} in total"
    assert [row["line"] for row in rows if row["field"] == "struct order.id"] == [LINES["ONCE"]]
    text = hwlens("annotate", "-i", recorded[1]).stdout
    assert re.search(r"% +annotated.c:\d+ +return order->price; .* struct order.price", text)


def test_a_function_that_was_inlined(hwlens, installed, tmp_path):
    path, load = made(installed, tmp_path)
    rows = hwlens.rows("annotate", "-i", path, "price_of")
    assert {row["line"] for row in rows} == {LINES["PRICE"]}
    assert hottest(rows)["address"] == hex(load)


def test_measured_levels_filters_and_formats(hwlens, installed, tmp_path):
    path, load = made(installed, tmp_path)
    row, = hwlens.rows("annotate", "-i", path, "--top", 1)
    assert [row[key] for key in ("address", "samples", "percent", "level", "level_estimated",
                                 "mean_latency")] == [hex(load), 3, 90, "local RAM", False, 300]
    assert hottest(hwlens.rows("annotate", "-i", path, "--where", "level=L1"))["function"] == "main"
    rows = csv.DictReader(io.StringIO(hwlens("annotate", "-i", path, "--format", "csv").stdout))
    assert [row["samples"] for row in rows if row["address"] == hex(load)] == ["3"]
    assert "the costliest are total" in hwlens("annotate", "-i", path, "absent", status=1).stderr


@pytest.mark.parametrize("saved", [
    lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").replace(b"    ", b"\t"),
    lambda text: text.replace(b"\n", b"\r").rstrip(),
])
def test_source_as_people_save_it(hwlens, installed, tmp_path, saved):
    path, _ = made(installed, tmp_path, saved(SOURCE.read_bytes()))
    result = hwlens.json("annotate", "-i", path)
    clean = SOURCE.read_text().split("\n")
    assert all(row["source"] == clean[row["line"] - 1].strip() for row in result["rows"])
    assert result["rows"] and "newer" not in str(result["warnings"])


def test_source_that_moved_or_changed(hwlens, installed, tmp_path):
    path, _ = made(installed, tmp_path / "built")
    moved = tmp_path / "checkout/built/annotated.c"
    moved.parent.mkdir(parents=True)
    shutil.move(tmp_path / "built/annotated.c", moved)
    result = hwlens.json("annotate", "-i", path)
    assert hottest(result["rows"])["source"] is None and "--source-path" in str(result["warnings"])
    found = ["annotate", "-i", path, "--source-path", tmp_path / "checkout"]
    assert hottest(hwlens.rows(*found))["source"].endswith("// PRICE")
    assert hottest(hwlens.rows(*found, "--no-source"))["source"] is None
    moved.write_text("\x1b[2J\n" * 20)
    os.utime(moved, (0, (tmp_path / "built/annotated").stat().st_mtime + 5))
    result = hwlens(*found)
    assert "newer than annotated" in result.stderr and "fewer lines" in result.stderr
    assert "\x1b" not in result.stdout
    os.truncate(moved, 1 << 30)
    assert "larger than 64 MiB" in hwlens(*found).stderr
    assert "not a folder" in hwlens("annotate", "--source-path", moved, status=2).stderr


def test_without_lines_symbols_or_the_binary(hwlens, installed, tmp_path):
    path, load = made(installed, tmp_path, flags=["-O2"], strip=True)
    result = hwlens.json("annotate", "-i", path)
    row = hottest(result["rows"])
    assert (row["address"], row["line"], row["field"]) == (hex(load), None, "[unknown]")
    assert "0x38(" in row["instruction"] and "no line information" in str(result["warnings"])
    assert hwlens.rows("annotate", "-i", path, row["function"]) == result["rows"]
    (tmp_path / "annotated").unlink()
    result = hwlens.json("annotate", "-i", path)
    assert {row["samples"]: row["instruction"] for row in result["rows"]} == {4: None, 3: None}
    assert "only sampled addresses" in str(result["warnings"])
