"""Builds Arm SPE packets, and recordings that hold them as perf's do."""
import struct

from recordings import PID, Recording

SPE_TYPE = 11
N1, V2, N3, AMPEREONE_A, HIP12 = 0x413fd0c1, 0x410fd4f0, 0x410fd8e0, 0xc00fac40, 0x480fd060
CODE, HEAP = 0x400000, 0xffff80000000
OTHER, MEMORY, BRANCH = range(3)
LOAD, STORE, ATOMIC_LOAD, EXCLUSIVE_STORE = 0x00, 0x01, 0x06, 0x0b
RETIRED, L1_ACCESS, L1_MISS, TLB_ACCESS, TLB_WALK = (1 << bit for bit in range(1, 6))
LLC_ACCESS, LLC_MISS, REMOTE = (1 << bit for bit in range(8, 11))
L2_ACCESS, L2_MISS, MODIFIED, RECENT, SNOOPED = (1 << bit for bit in range(19, 24))
TRUNCATED, PARTIAL, COLLISION = 1, 4, 8
SWITCH_OUT = 1 << 13
START = 2_000_000_000
FIELDS = "IDENTIFIER IP TID TIME CPU"


def packet(header, payload):
    return bytes([header]) + payload.to_bytes(1 << (header >> 4 & 3), "little")


def sized(header, payload, size):
    """An Events or Data source packet, of at least that many bytes."""
    size = max(size, (payload.bit_length() + 7) // 8)
    return packet(header | (size - 1).bit_length() << 4, payload)


def packets(ticks=START, pc=CODE, level=0, context=None, kind=MEMORY, operation=LOAD,
            events=RETIRED, issue=4, total=12, address=HEAP, translation=1, physical=None,
            source=None, width=1):
    """One record, in the order in which Neoverse cores write it. None leaves a packet out."""
    optional = [(0x65, context), (0x48 | kind, operation), (0x42, events), (0x99, issue),
                (0x98, total), (0xb2, address), (0x9a, translation),
                (0xb3, physical and physical | 1 << 63), (0x43, source)]
    return [
        packet(0xb0, pc % 2**56 | level << 61 | 1 << 63),
        *(sized(header, value, width) if header in (0x42, 0x43) else packet(header, value)
          for header, value in optional if value is not None),
        b"\x01" if ticks is None else packet(0x71, ticks)
    ]


def record(*arguments, **values):
    """Padded to 64 bytes before its last packet."""
    *body, last = packets(*arguments, **values)
    return b"".join(body).ljust(64 - len(last), b"\0") + last


class Trace(Recording):
    """Has the process PID with code and a heap. Ticks are nanoseconds unless `clock` is given."""

    def __init__(self, midrs=(N1, ) * 4, version=2, clock=(0, 1, 0), fields=FIELDS, event_filter=0,
                 cpu_words=4, tracking=True, big_endian=False, flags="", **machine):
        super().__init__(arch="aarch64", cpus=len(midrs), cpuid=f"0x{midrs[0]:016x}", **machine)
        self.order = ">" if big_endian else "<"
        self.offsets = {}
        self.pmu("arm_spe_0", SPE_TYPE)
        self.event("arm_spe_0/ts_enable=1/", type=SPE_TYPE, config=1, period=4096,
                   fields=fields + " DATA_SRC PHYS_ADDR", flags="sample_id_all " + flags)
        if tracking:
            self.event("dummy:u", type=1, config=9, fields=fields)
        if clock:
            self.record(79, words=clock[:5], bytes=bytes(clock[5:]))
        words = [SPE_TYPE, 1] if version == 1 else [version, 4, SPE_TYPE, len(midrs)]
        for cpu, midr in enumerate(midrs if version > 1 else ()):
            words += [0x1010101010101010, cpu, cpu_words]
            words += [midr, SPE_TYPE, 1024, event_filter, 0, 0][:cpu_words]
        self.record(70, bytes=struct.pack(f"{self.order}II{len(words)}Q", 4, 0, *words))
        self.comm("server")
        self.mmap(CODE, 0x10000, "/opt/server")
        self.mmap(HEAP, 1 << 30, access="rw-p")

    def thread(self, tid, pid=PID, **values):
        self.fork(pid=pid, tid=tid, parent_pid=PID, parent_tid=PID, **values)

    def switch(self, time, cpu, old, new, whole_cpu=True):
        """Each thread is a (pid, tid)."""
        for misc, own, other in ((SWITCH_OUT, old, new), (0, new, old)):
            self.record(15 if whole_cpu else 14, misc=misc, time=time, cpu=cpu, pid=own[0],
                        tid=own[1], bytes=struct.pack(self.order + "II", *other) * whole_cpu)

    def buffer(self, payload, cpu=0, tid=PID, flags=0):
        """One read of an AUX area. The CPU is -1 for an area that follows a thread."""
        area = cpu if cpu >= 0 else tid
        offset = self.offsets.get(area, 0)
        self.offsets[area] = offset + len(payload)
        if flags:
            self.record(11, words=[offset, len(payload), flags], cpu=cpu)
        payload += bytes(-len(payload) % 8)
        self.plain(
            struct.pack(self.order + "IHH3QI2iI", 71, 0, 48, len(payload), offset, 0,
                        list(self.offsets).index(area), tid, cpu, 0) + payload)

    def write(self, path, **options):
        return super().write(path, **{**options, "big_endian": int(self.order == ">")})


def contended(code=CODE):
    """Two threads falsely share the line at HEAP, beside a sweep through memory."""
    trace = Trace()
    trace.thread(PID + 1)
    for cpu in (0, 1):
        own = dict(context=PID + cpu, address=HEAP + 8 * cpu)
        trace.buffer(b"".join(
            record(ticks, pc=code, source=9, total=90, **own) +
            record(ticks + 10, pc=code + 4, operation=STORE, **own) +
            record(ticks + 20, pc=code + 8, context=PID + cpu, source=14, total=300,
                   address=HEAP + 4096 * (1 + cpu) + ticks % START * 64)
            for ticks in range(START + cpu, START + 10_000, 100)), cpu)
    return trace
