"""Builds recordings through the writer, by way of tests/tools/make-recording.

    recording = Recording(cpuid="AuthenticAMD,25,17,1")
    recording.pmu("ibs_op", 11, capabilities=["zen4_ibs_extensions"])
    recording.event("ibs_op//", type=11, fields=MEMORY_FIELDS + " RAW")
    recording.comm("server")
    recording.mmap(0x400000, 0x1000, "/usr/bin/server")
    recording.sample(ip=0x400100, addr=0x7f0000001000, weight=250, raw=ibs_raw(0x7ff, [...]))
    path = recording.write(tmp_path / "perf.data")

Every record takes pid, tid, cpu, time and event (an index). Unless told otherwise it belongs to
process PID and the first event, and is 1000 ns later than the record before it.
"""
import struct
from urllib.parse import quote

from conftest import BUILD, Program

PID = 1000
KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED = (2**64 - n for n in (128, 512, 640))
READ_TIME_ENABLED, READ_TIME_RUNNING, READ_ID, READ_GROUP, READ_LOST = (1 << n for n in range(5))
AUX_INTEL_PT = 1

PLAIN_FIELDS = "IDENTIFIER IP TID TIME CPU PERIOD"
MEMORY_FIELDS = PLAIN_FIELDS + " ADDR WEIGHT_STRUCT DATA_SRC"
FLAGS = "sample_id_all mmap mmap2 mmap_data comm task"


def ibs_raw(capabilities, registers):
    """The raw payload of an IBS sample."""
    return struct.pack(f"<I{len(registers)}Q", capabilities, *registers)


def _value(value):
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    if isinstance(value, int):
        return str(value % 2**64)
    if isinstance(value, (list, tuple, range)):
        return ",".join(map(_value, value))
    return quote(str(value), errors="surrogateescape")


def _line(verb, **values):
    words = (f"{name}={_value(value)}" for name, value in values.items() if value is not None)
    return " ".join([verb, *words])


class Recording:
    def __init__(self, command=("perf", "record"), **machine):
        """Also takes cpuid, cpu_description, memory_kib, line_size, elf_machine, version,
        first_sample_time, last_sample_time and memory_block_size. None leaves a fact out."""
        facts = dict(hostname="testhost", os_release="6.1.0-test", arch="x86_64", cpus=4)
        self.header = [_line("machine", **{**facts, **machine})]
        self.header += [_line("argument", text=word) for word in command]
        self.data = []
        self.event_count = 0
        self.time = 1_000_000_000

    def pmu(self, name, type, capabilities=(), cpus=None):
        """Capabilities are a dictionary, or names whose value is 1."""
        self.header.append(_line("pmu", name=name, type=type, cpus=cpus))
        for capability in capabilities:
            value = capabilities[capability] if isinstance(capabilities, dict) else 1
            self.header.append(_line("capability", pmu=name, name=capability, value=value))

    def cpu(self, number, socket=0, core=None, die=None):
        self.header.append(_line("cpu", number=number, socket=socket, core=core, die=die))

    def node(self, number, cpus, memory=None, total_kib=1 << 20):
        """`cpus` is text such as "0-3"; `memory` is a (start, end) in blocks of 128 MiB.
        Add nodes in the order of their memory."""
        self.header.append(_line("node", number=number, cpus=cpus, total_kib=total_kib))
        if memory:
            self.header.append(_line("memory", node=number, start=memory[0], end=memory[1]))

    def cache(self, **values):
        """level, line_size, sets, ways, type, size, cpus"""
        self.header.append(_line("cache", **values))

    def build_id(self, path, build_id, mode=USER, padded=False):
        """In the header. `build_id` is bytes or hex digits; a padded one has no stored size."""
        self.header.append(_line("build_id", path=path, build_id=build_id, mode=mode,
                                 padded=padded))

    def property(self, name, value):
        self.header.append(_line("property", name=name, value=value))

    def event(self, name="cpu/mem-loads/", type=4, fields=MEMORY_FIELDS, flags=FLAGS, ids=None,
              **attribute):
        """Returns its index; its ID is 100 more. Also takes config, config1, config2, period,
        precise_ip, read_format, branch_sample_type, regs_user, regs_intr, stack_user, bp_type,
        leader and group_name."""
        index = self.event_count
        self.event_count += 1
        self.header.append(_line("event", name=name, type=type, fields=fields.split(),
                                 flags=flags.split(), ids=[100 + index] if ids is None else ids,
                                 **attribute))
        return index

    def _add(self, verb, time=None, pid=PID, **values):
        self.time += 1000
        self.data.append(_line(verb, time=self.time if time is None else time, pid=pid, **values))

    def sample(self, **values):
        """Numbers: ip, addr, period, weight, weight2, weight3, data_src, phys_addr, transaction,
        cgroup, data_page_size, code_page_size, id, mode, misc, and count for that many copies.
        Lists of words: callchain, reads (as stored, after a group's count), branches (three for
        each), regs_user, regs_intr. Bytes: raw, stack, aux."""
        self._add("sample", **values)

    def mmap(self, start, length, path="//anon", access="r-xp", **values):
        """Also offset, build_id, major, minor, inode, generation, mode, and old for MMAP."""
        self._add("mmap", start=start, length=length, path=path, access=access, **values)

    def comm(self, name, **values):
        """Also exec."""
        self._add("comm", name=name, **values)

    def fork(self, **values):
        """pid and tid are the child's. Also parent_pid, parent_tid and synthesized."""
        self._add("fork", **values)

    def exit(self, **values):
        self._add("exit", **values)

    def lost(self, count, **values):
        self._add("lost", count=count, **values)

    def lost_samples(self, count, **values):
        self._add("lost_samples", count=count, **values)

    def ksymbol(self, start, length, name, **values):
        """Also kind and removal."""
        self._add("ksymbol", start=start, length=length, name=name, **values)

    def deferred(self, cookie, callchain, **values):
        self._add("deferred", cookie=cookie, callchain=callchain, **values)

    def record(self, type, **values):
        """Any other record, from words, then bytes. A kernel type gets its trailer."""
        self._add("record", type=type, **values)

    def extension(self, kind, payload, version=1):
        self.data.append(_line("extension", kind=kind, version=version, payload=payload))

    def plain(self, content):
        """Bytes that go into the data as they are."""
        self.data.append(_line("plain", bytes=content))

    def aux_trace(self, payload, kind=AUX_INTEL_PT):
        """For little-endian recordings."""
        self.record(70, words=[kind])
        self.plain(struct.pack("<IHH3Q4I", 71, 0, 48, len(payload), 0, 0, 0, PID, 0, 0) + payload)

    def round(self):
        self.data.append("round")

    def next_file(self):
        """Starts data.N, if the layout is "directory"."""
        self.data.append("next_file")

    def write(self, path, **options):
        """layout ("file", "pipe", "directory"), big_endian, compressed (1, or 2 for COMPRESSED2),
        attr_size, crash_safe, and unfinished for what a killed recorder leaves."""
        script = "\n".join([_line("file", **options), *self.header, *self.data, ""])
        Program(BUILD / "tests/make-recording")(path, input=script)
        return path
