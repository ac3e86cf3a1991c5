"""What binutils say about a binary, and a way to ask src/symbols the same."""
import re
import subprocess
from types import SimpleNamespace

import pytest


def heavy(*values):
    """Values of a parameter that only --all tries; tuples for several parameters."""
    return [pytest.param(*(value if isinstance(value, tuple) else [value]), marks=pytest.mark.heavy)
            for value in values]


def output_of(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True,
                          **options).stdout


def symbols_of(path):
    """Maps each name to its address and size."""
    listing = re.sub(r"\[<localentry>.*?\]", "", output_of("readelf", "-sW", path))
    rows = (line.split() for line in listing.splitlines())
    return {row[7]: (int(row[1], 16), int(row[2], 0))
            for row in rows if len(row) >= 8 and row[0][:-1].isdigit() and row[6] != "UND"}


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", output_of("readelf", "-n", path))[1]


def file_offset(path, address):
    """Goes by the section headers, where the code under test goes by the program headers."""
    for start, offset, size in re.findall(r"PROGBITS +(\w+) (\w+) (\w+) \w+ +W?A",
                                          output_of("readelf", "-SW", path)):
        if 0 <= address - int(start, 16) < int(size, 16):
            return address - int(start, 16) + int(offset, 16)
    raise LookupError(f"{address:#x} is not in the file")


def asker(symbolize):
    def ask(path, questions, env=None, **options):
        flags = [f"{name.replace('_', '-')}={value}" for name, value in options.items()]
        result = symbolize(*flags, path, input="".join(f"{line}\n" for line in questions), env=env,
                           timeout=30)
        return SimpleNamespace(answers=result.stdout.split("\n")[:-1], warnings=result.stderr)
    return ask
