"""What every command has in common: help, usage errors and failed output."""
import re

import pytest


@pytest.fixture(scope="module")
def commands(hwlens):
    return re.findall(r"^  ([a-z0-9]+(?: [a-z-]+)?)  ", hwlens("--help").stdout, re.MULTILINE)


def test_every_command_has_help_and_refuses_unknown_options(hwlens, commands):
    assert {"report", "decode ibs"} <= set(commands)
    for command in commands:
        assert hwlens("help", *command.split()).stdout.startswith("Usage: hwlens ")
        assert "--no-such" in hwlens(*command.split(), "--no-such", status=2).stderr


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage: hwlens COMMAND"),
    (["reprot"], "did you mean 'report'"),
    (["decode"], "decode data-src"),
    (["info", "--format", "yaml"], "'yaml' is not text, json or csv"),
    (["info", "--top"], "--top: a value is missing"),
    (["info", "--top", "many"], "'many' is not a whole number"),
    (["\x1b[2J"], "\\x1b[2J"),
])
def test_wrong_usage_is_explained(hwlens, arguments, message):
    assert message in hwlens(*arguments, status=2).stderr


def test_a_full_disk_is_a_failure(hwlens):
    result = hwlens("decode", "data-src", "0x629080842", "-o", "/dev/full", status=1)
    assert "No space left on device" in result.stderr


def test_no_start_waits_for_a_library_that_few_commands_use(hwlens, installed):
    needed = re.findall(r"NEEDED.*\[lib(\w+)", installed("readelf")("-d", hwlens.path).stdout)
    assert "c" in needed and not {"Zydis", "Zycore", "isal", "ncursesw", "tinfo"} & set(needed)
