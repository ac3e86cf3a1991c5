"""Which kernel's tables set-up takes, against a stand-in for apt."""
import shutil
import tarfile
from pathlib import Path

import pytest
from conftest import ROOT, Program

pytestmark = pytest.mark.heavy

# ARCHIVE/SUITE/ lists packages as folders, and serves those that have a .deb.
APT = r"""#!/bin/bash
suite=host
if [ "$1" = --config-file ]; then
  suite=$(awk '{ print $4 }' "${2%/*}/sources.list")
fi
case " $* " in
  *" indextargets "*"Origin: $ORIGIN"*)
    echo "$ORIGIN file:/mirror/ own own-updates"; echo "$ORIGIN file:/mirror/ own own" ;;
  *" update "*) [ -d "$ARCHIVE/$suite" ] ;;
  *" show "*) ls "$ARCHIVE/$suite" | sed 's/.*/Package: &\nVersion: 1/' ;;
  *" download "*) cp "$ARCHIVE/$suite/${*: -1}"/*.deb . ;;
esac
"""


def publish(installed, folder: Path, name):
    """A kernel source package whose tables hold only its name."""
    (folder / "tables").write_text(name)
    root = folder / "root"
    (root / "DEBIAN").mkdir(parents=True, mode=0o755)
    (root / "DEBIAN/control").write_text(
        f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n")
    (root / "usr/src").mkdir(parents=True)
    with tarfile.open(root / f"usr/src/{name}.tar.xz", "w:xz") as tarball:
        tarball.add(folder / "tables", f"{name}/tools/perf/pmu-events/arch/tables")
    installed("dpkg-deb")("-Znone", "--build", root, folder / f"{name}_1_all.deb")


@pytest.mark.parametrize("origin, archive, series, taken", [
    ("Debian", {"host": "1.1", "stable-backports": "2.10", "testing": "2.9"}, "", "2.10"),
    ("Debian", {"host": "1.1", "stable": "1.12", "testing": "2.9 missing"}, "", "1.12"),
    ("Debian", {"host": "1.1", "stable": "1.12", "testing": "2.9"}, "1.1", "1.1"),
    ("Ubuntu", {"host": "1.8.0", "devel": "2.0.0", "testing": "3.0"}, "", "2.0.0"),
    ("Ubuntu", {"host": "1.8.0"}, "", "1.8.0"),
    ("Debian", {"host": "1.1 missing"}, "", None),
])
def test_the_newest_source_that_can_be_had(installed, tmp_path, origin, archive, series, taken):
    for suite, entry in archive.items():
        name = "linux-source-" + entry.split()[0]
        folder = tmp_path / "archive" / suite / name
        folder.mkdir(parents=True)
        if "missing" not in entry:
            publish(installed, folder, name)
    (tmp_path / "bin").mkdir()
    for tool, text in (("apt-get", APT), ("apt-cache", APT),
                       ("hwlens", '#!/bin/sh\nfind "$3" -name tables -type f -exec cat {} +')):
        (tmp_path / "bin" / tool).write_text(text)
        (tmp_path / "bin" / tool).chmod(0o755)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    script = Program(tmp_path / "scripts/import-catalog", PATH=f"{tmp_path}/bin:/usr/bin:/bin",
                     ARCHIVE=tmp_path / "archive", ORIGIN=origin, HWLENS_KERNEL_SERIES=series)
    result = script(tmp_path / "bin/hwlens")
    assert result.stdout == (f"linux-source-{taken}" if taken else "")
    assert ("only its built-in tables" in result.stderr) == (taken is None)
    if taken:
        shutil.rmtree(tmp_path / "archive")
        assert script(tmp_path / "bin/hwlens").stdout == result.stdout
