"""The events that the newest perf would open on a machine of sysfs.py."""
import re
import shlex
from collections import namedtuple

Opened = namedtuple("Opened", "type config config1 sample_type frequency is_member")


def opened_by_perf(request, tree, *arguments):
    """Under an emulator, since perf asks the processor itself who made it."""
    perf, installed, compile_program = map(request.getfixturevalue,
                                           ("newest_perf", "installed", "compile_program"))
    mock = compile_program("tests/programs/accept_events.c", "-shared", "-fPIC")
    # The script is `exec LOADER OPTIONS PERF "$@"`.
    command = shlex.split(perf.path.read_text(), comments=True)[1:-1]
    text = installed("qemu-x86_64")(
        "-cpu", f"max,vendor={tree.cpuid.split('-')[0]}", "-E", f"LD_PRELOAD={mock}", *command,
        *arguments, status=None, env={"SYSFS_PATH": tree, "PERF_CPUID": tree.cpuid}).stderr
    return {Opened(*map(int, line.split())) for line in re.findall(r"^opened (.*)", text, re.M)}
