"""The cross build for aarch64, and QEMU's Neoverse N1, whose guest kernel has the real drivers.

    guest = aarch64.Guest(installed, folder)
    guest.compile("examples/order_book.c", "-O2", "-g")
    guest.run("hwlens record -o book.data ./order_book")   # then see guest.work / "book.data"
"""
import io
import shutil
import subprocess
import tarfile
from pathlib import Path

import builds
import pytest
from conftest import BUILD, ROOT, cache_lock

LIBRARIES = ("ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6",
             "libreadline.so.8", "libtinfo.so.6")

# What the script leaves in /work comes back through a second serial port.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin HOME=/work
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
cd /work
chmod 777 . /tmp
sh -e /script
echo "guest: end $?"
port=$(ls /dev/ttyS0)
stty -F $port raw
while read -r name; do rm "$name"; done </given
tar -c . >$port
poweroff -f
"""


def system():
    """Debian's arm64 kernel, and in `root` its libraries."""
    with cache_lock("aarch64-system") as folder:
        fetch = subprocess.run([ROOT / "scripts/fetch-aarch64-system", folder], text=True,
                               capture_output=True, check=False)
    if fetch.returncode != 0:
        pytest.skip(f"no arm64 packages: {fetch.stderr.strip()}")
    return folder


def library(name):
    return next(system().glob(f"root/**/aarch64-linux-gnu/{name}"))


def build(installed):
    """The whole project, optimised just enough for the guest."""
    installed("aarch64-linux-gnu-gcc")
    return builds.build(installed, "aarch64-whole",
                        f"--toolchain={ROOT}/cmake/aarch64-cross.cmake",
                        f"-DCMAKE_SYSROOT={system()}/root", "-DCMAKE_BUILD_TYPE=None",
                        "-DCMAKE_C_FLAGS=-O1", f"-DHWLENS_COMPILE_DATA={BUILD / 'compile-data'}",
                        targets=["hwlens", "libhwlens-static"])


class Guest:
    def __init__(self, installed, folder):
        self.installed = installed
        self.qemu = installed("qemu-system-aarch64")
        self.system = system()
        self.root = Path(folder) / "root"
        self.work = self.root / "work"
        for name in ("bin", "lib", "work", "proc", "sys", "dev", "tmp", "etc"):
            (self.root / name).mkdir(parents=True)
        (self.root / "etc/passwd").write_text("nobody:x:65534:65534::/work:/bin/sh\n")
        self.built = build(installed)
        for path in (self.built / "hwlens", self.built / "libhwlens-heap.so",
                     next(self.system.glob("root/**/bin/busybox")),
                     self.system / "root/usr/bin/lua5.4"):
            shutil.copy(path, self.root / "bin")
        for name in LIBRARIES:
            shutil.copy(library(name), self.root / "lib")

    def compile(self, source, *flags, name=None):
        source = ROOT / source
        compiler = "aarch64-linux-gnu-g++" if source.suffix == ".cpp" else "aarch64-linux-gnu-gcc"
        program = self.work / (name or source.stem)
        self.installed(compiler)(source, "-o", program, "-pthread", *flags)
        return program

    def link(self, source):
        """A program that uses the project's libraries."""
        return self.compile(
            source, "-O1", "-g", "-D_GNU_SOURCE", f"-I{ROOT}/include", f"-I{ROOT}/src",
            "-Wl,--start-group", *sorted(self.built.glob("src/*/libhwlens_*.a")), "-Wl,--end-group",
            "-lm")

    def run(self, script, cpu="neoverse-n1", cores=1):
        """Every command must succeed. One instruction takes one cycle, and one nanosecond."""
        (self.root / "init").write_text(INIT)
        (self.root / "init").chmod(0o755)
        (self.root / "script").write_text(script)
        (self.root / "given").write_text("".join(f"{path.name}\n" for path in self.work.iterdir()))
        archive, results = self.root.parent / "initramfs.cpio", self.root.parent / "results.tar"
        self.installed("cpio")("-o", "-H", "newc", "-O", archive, cwd=self.root, input="".join(
            f"{path.relative_to(self.root)}\n" for path in self.root.rglob("*")))
        console = self.qemu(
            "-M", "virt", "-cpu", cpu, "-smp", cores, "-icount", "shift=0,sleep=off", "-m", "1G",
            "-seed", "1", "-rtc", "clock=vm",  # neither the host's randomness nor its time
            "-nographic", "-nodefaults", "-serial", "stdio", "-nic", "none", "-no-reboot",
            "-chardev", f"file,id=results,path={results}", "-device", "pci-serial,chardev=results",
            "-kernel", self.system / "vmlinuz", "-initrd", archive,
            "-append", "console=ttyAMA0 quiet panic=-1", timeout=1200).stdout
        assert "guest: end 0" in console, console
        with tarfile.open(fileobj=io.BytesIO(results.read_bytes())) as files:
            files.extractall(self.work)
        return console
