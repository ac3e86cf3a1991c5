"""A module includes only the modules before it in the top-level CMakeLists.txt."""
import re

from conftest import ROOT


def test_includes_point_up():
    lists = re.findall(r"set\(HWLENS_\w+_MODULES ([^)]+)\)", (ROOT / "CMakeLists.txt").read_text())
    order = " ".join(lists).split()
    sources = list((ROOT / "src").rglob("*.[ch]"))
    assert "base" in order and sources
    wrong = []
    for source in sources:
        module = source.relative_to(ROOT / "src").parts[0]
        allowed = [module, "hwlens", *(order[:order.index(module)] if module in order else order)]
        wrong += [f"{source} includes {used}/"
                  for used in re.findall(r'#include "(\w+)/', source.read_text())
                  if used not in allowed]
    assert wrong == []
