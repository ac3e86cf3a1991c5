"""A module includes only the modules before it in CMakeLists.txt, and has no circle inside."""
import graphlib
import re

import pytest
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


MODULES = sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())


def dependencies(folder):
    """Between .c/.h pairs. A header also depends on the files that define what it declares."""
    texts = {path: path.read_text() for path in folder.rglob("*.[ch]")}
    pair = {path: str(path.relative_to(folder).with_suffix("")) for path in texts}
    function = r"^(?!static|typedef)(?:\w[^(\n]*)?\b(hl_\w+)\([^;{]*\)"
    definer = {name: pair[path] for path, text in texts.items()
               for name in re.findall(function + r"\n\{", text, re.M)}
    graph = {name: set() for name in pair.values()}
    for path, text in texts.items():
        used = re.findall(rf'#include "{folder.name}/(.+)\.h"', text)
        used += [definer[name] for name in re.findall(function + ";", text, re.M)
                 if name in definer]
        graph[pair[path]] |= set(used) - {pair[path]}
    return graph


def circle_in(folder):
    try:
        graphlib.TopologicalSorter(dependencies(folder)).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(reversed(error.args[1]))
    return None


@pytest.mark.parametrize("module", MODULES)
def test_no_circle_inside_a_module(module):
    assert circle_in(ROOT / "src" / module) is None


def test_a_stage_of_the_analysis_includes_only_earlier_ones():
    page = (ROOT / "docs/architecture.md").read_text()
    stages = re.findall(r"^\| `(\w+)/` \|", page, re.M)
    folders = [path for path in (ROOT / "src/analysis").iterdir() if path.is_dir()]
    assert sorted(stages) == sorted(folder.name for folder in folders)
    assert [f"{source} includes {used}/" for folder in folders for source in folder.rglob("*.[ch]")
            for used in re.findall(r'#include "analysis/(\w+)/', source.read_text())
            if stages.index(used) > stages.index(folder.name)] == []


@pytest.mark.parametrize("files", [
    {"a.c": '#include "m/b.h"', "a.h": "", "b.h": '#include "m/a.h"'},
    {"a.h": "void hl_f(void);", "b.c": '#include "m/a.h"\nvoid hl_f(void)\n{\n}'},
])
def test_a_circle_is_found(tmp_path, files):
    (tmp_path / "m").mkdir()
    for name, text in files.items():
        (tmp_path / "m" / name).write_text(text)
    assert circle_in(tmp_path / "m") in ("a -> b -> a", "b -> a -> b")
