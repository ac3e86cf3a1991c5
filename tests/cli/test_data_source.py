"""`decode data-src`, against the newest perf and the published field values."""
import random
import re

import pytest

from recordings import Recording

KEYS = ["op", "mem", "snoop", "tlb", "locked", "blocked"]
LOAD_HIT = 0x42


def level_number(number):
    return number << 33


def random_words(count):
    """Hops stay below 5, where perf reads past its table. Sparse bits keep perf's buffers whole."""
    generator = random.Random(2)
    for _ in range(count):
        word = generator.getrandbits(43) & generator.getrandbits(43)
        word &= ~(0xfff << 8 | level_number(15))
        word |= level_number(generator.choice([0, 15, *range(16)])) | generator.randrange(5) << 43
        for _ in range(generator.randrange(3)):
            word |= 1 << generator.randrange(8, 19)
        yield word


def test_random_words_read_as_in_perf(hwlens, newest_perf, tmp_path):
    words = list(random_words(3000))
    recording = Recording()
    recording.event()
    for word in words:
        recording.sample(data_src=word)
    printed = newest_perf("script", "-F", "data_src", "-i", recording.write(tmp_path / "x")).stdout
    rows = hwlens.rows("decode", "data-src", *(f"{word:x}" for word in words))
    # perf cuts long lines off, and pads the others.
    whole = [(row, line) for row, line in zip(rows, printed.splitlines())
             if len(line.rstrip()) < 97]
    assert len(whole) > 500
    for row, line in whole:
        # The one deliberate difference: perf has no word for level 7.
        parts = re.split(r"\|(?:OP|LVL|SNP|TLB|LCK|BLK)", line.replace("Unknown level 7", "L0"))
        assert [row[key] for key in KEYS] == [part.strip() for part in parts[1:]], line


@pytest.mark.parametrize("word, key, text", [
    (0x629080842, "mem", "L3 hit"),
    (0x1a29081042, "mem", "RAM hit"),
    (LOAD_HIT | level_number(9), "mem", "CXL hit"),
    (LOAD_HIT | level_number(10), "mem", "I/O hit"),
    (LOAD_HIT | 0x1000 << 5, "mem", "I/O hit"),
    (LOAD_HIT | level_number(7), "mem", "L0 hit"),
    (LOAD_HIT | level_number(13) | 1 << 37 | 5 << 43, "mem", "Remote (hops 5) RAM hit"),
    (2 << 46, "region", "Local-shared-cache"),
    (15 << 46, "region", "Mem-7"),
    (16 << 46, "region", "Unknown region 16"),
])
def test_named_values(hwlens, word, key, text):
    assert hwlens.rows("decode", "data-src", hex(word))[0][key] == text


def test_a_line_of_perf_script_can_be_pasted(hwlens):
    text = hwlens("decode", "data-src", "   629080842 |OP LOAD|LVL L3 hit|SNP N/A").stdout
    assert re.search(r"^mem +L3 hit$", text, re.MULTILINE)


def test_same_socket_is_not_believed_of_amd(hwlens):
    word = hex(LOAD_HIT | level_number(13) | 1 << 37 | 2 << 43)
    plain = hwlens.json("decode", "data-src", word)
    assert plain["rows"][0]["locality"] == "other node on this socket"
    assert "AMD" in plain["warnings"][0]
    on_amd = hwlens.rows("decode", "data-src", "--model", "zen4", word)
    assert on_amd[0]["locality"] == "remote but socket unknown"


def test_bad_words(hwlens):
    assert "not a hex number" in hwlens("decode", "data-src", "L3", status=1).stderr
    assert "reserved" in hwlens("decode", "data-src", "ffff899f7c3b5784").stderr
