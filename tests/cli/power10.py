"""Runs a static program on QEMU's POWER10, whose guest kernel has the real PMU driver.

    guest = power10.Guest(installed, folder)
    lines = guest.run(guest.compile("tests/guest/counting.c"), "argument")
"""
import subprocess
from pathlib import Path

import builds
import pytest
from conftest import ROOT, cache_lock

COMPILER = "powerpc64le-linux-gnu-gcc"


class Guest:
    def __init__(self, installed, folder):
        self.folder = Path(folder)
        self.qemu = installed("qemu-system-ppc64")
        self.compiler = installed(COMPILER)
        self.cpio = installed("cpio")
        self.kernel = self.fetch_kernel()
        self.library = builds.cross(installed, "ppc64le", COMPILER) / "libhwlens.a"
        self.init = self.compile("tests/guest/init.c")

    @staticmethod
    def fetch_kernel():
        with cache_lock("power10-kernel") as folder:
            fetch = subprocess.run([ROOT / "scripts/fetch-power10-kernel", folder], text=True,
                                   capture_output=True, check=False)
        if fetch.returncode != 0:
            pytest.skip(f"no ppc64el kernel: {fetch.stderr.strip()}")
        return folder / "vmlinux"

    def compile(self, *sources):
        """Paths are from the top of the checkout. Sources of later modules can be among them."""
        program = self.folder / Path(sources[0]).stem
        self.compiler("-std=c11", "-D_GNU_SOURCE", "-O1", "-static", "-pthread", "-I", ROOT / "src",
                      "-ffunction-sections", "-Wl,--gc-sections",
                      *(ROOT / source for source in sources), "-o", program, self.library, "-lm",
                      timeout=600)
        return program

    def run(self, program, *arguments):
        """The lines that it printed. It must exit with 0. The kernel passes on 30 words at most."""
        root = self.folder / "root"
        root.mkdir(exist_ok=True)
        for name, source in (("init", self.init), ("program", program)):
            (root / name).write_bytes(source.read_bytes())
            (root / name).chmod(0o755)
        archive = self.folder / "initramfs.cpio"
        self.cpio("-o", "-H", "newc", "-O", archive, input="init\nprogram\n", cwd=root)

        console = self.qemu(
            "-M", "pseries,x-vof=on", "-cpu", "power10", "-m", "1G", "-nographic", "-nodefaults",
            "-serial", "stdio", "-nic", "none", "-no-reboot", "-kernel", self.kernel,
            "-initrd", archive, "-append", " ".join(["loglevel=1 panic=-1 --", *arguments]),
            timeout=600).stdout
        lines = console.partition("guest: begin")[2].splitlines()
        assert "guest: end 0" in lines, console
        return [line for line in lines[:lines.index("guest: end 0")] if line]
