"""The manual's commands run, and its links lead somewhere."""
import os
import re

import builds
import pytest
from conftest import BUILD, ROOT, Program
from live import needs_timer

# In the README's order, since later pages use the programs that earlier ones build.
PAGES = [ROOT / path for path in dict.fromkeys(
    re.findall(r"\]\((docs/[\w-]+\.md)\)", (ROOT / "README.md").read_text().split("## Manual")[1]))]


@pytest.mark.heavy
@needs_timer
def test_commands_that_install_nothing(installed, can_measure, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = [block for page in PAGES
              for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
              if "sudo" not in block]
    assert len(blocks) > 10
    installed("cmake")("--install", builds.release(installed), "--prefix", tmp_path / "prefix")
    libraries = next(tmp_path.glob("prefix/lib*/**/libhwlens.so")).parent
    shell = installed("bash").with_environment(
        PATH=f"{BUILD}:{os.environ['PATH']}", PKG_CONFIG_PATH=libraries / "pkgconfig",
        LD_LIBRARY_PATH=libraries)
    for block in blocks:
        shell("-ec", block, cwd=tmp_path)


def test_the_reference_is_current(hwlens):
    page = (ROOT / "docs/reference.md").read_text()
    assert Program(ROOT / "scripts/write-reference")(hwlens.path).stdout == page, (
        "run: scripts/write-reference build/sanitize/hwlens > docs/reference.md")
    keys = re.search("keys are (.*)", hwlens("report", "-s", "?", status=2).stderr)[1].split(", ")
    assert [key for key in keys if not re.search(rf"^ +{key}  +\w", page, re.M)] == []


def test_links():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [heading.replace(" ", "-") for heading in headings], (page, anchor)
