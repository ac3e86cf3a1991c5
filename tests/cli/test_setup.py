"""Which kernel's and libpfm4's tables set-up takes, against a stand-in for apt."""
import shutil
import tarfile
from pathlib import Path

import made_up_libpfm as made_up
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
  *" --print-uris "*) ls "$ARCHIVE/$suite/libpfm4" | sed 's/^/URI /' ;;
  *" source "*) cp "$ARCHIVE/$suite/libpfm4"/* . ;;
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


def script_with_archive(folder, **environment):
    (folder / "bin").mkdir()
    for tool in ("apt-get", "apt-cache"):
        (folder / "bin" / tool).write_text(APT)
        (folder / "bin" / tool).chmod(0o755)
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    return Program(folder / "scripts/import-catalog", PATH=f"{folder}/bin:/usr/bin:/bin",
                   ARCHIVE=folder / "archive", **environment)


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
    script = script_with_archive(tmp_path, ORIGIN=origin, HWLENS_KERNEL_SERIES=series)
    (tmp_path / "bin/hwlens").write_text('#!/bin/sh\nfind "$3" -name tables -type f -exec cat {} +')
    (tmp_path / "bin/hwlens").chmod(0o755)
    result = script(tmp_path / "bin/hwlens")
    assert result.stdout == (f"linux-source-{taken}" if taken else "")
    assert ("only its built-in tables" in result.stderr) == (taken is None)
    if taken:
        shutil.rmtree(tmp_path / "archive")
        assert script(tmp_path / "bin/hwlens").stdout == result.stdout


def test_a_catalog_of_the_first_release_gains_libpfm4s_tables(hwlens, tmp_path):
    catalog = shutil.copy(ROOT / "tests/stored/catalog-1.catalog", tmp_path)
    own = hwlens.with_environment(HWLENS_CATALOG=catalog)
    script = script_with_archive(tmp_path, ORIGIN="Debian", HWLENS_CATALOG=catalog)
    before = own.json("list", "--models")
    messages = script("--missing", hwlens.path).stderr
    assert "no source of libpfm4" in messages and "no kernel source" not in messages

    made_up.write(tmp_path / "release")
    for suite, version in (("testing", "9.3"), ("stable", "9.2"), ("own", "9.1")):
        shutil.make_archive(f"{tmp_path}/archive/{suite}/libpfm4/libpfm4_{version}.orig", "gztar",
                            tmp_path, "release")
    # Listed, but not served.
    newest = tmp_path / "archive/testing/libpfm4/libpfm4_9.3.orig.tar.gz"
    newest.unlink()
    newest.symlink_to("nowhere")
    script("--missing", hwlens.path)
    after = own.json("list", "--models")
    assert after["libpfm_source"] == "libpfm4_9.2.orig.tar.gz"
    assert after["source"] == before["source"] is not None
    assert made_up.encodings(own) == made_up.ENCODINGS
    result = script("--missing", hwlens.path)
    assert (result.stdout, result.stderr) == ("", "")
