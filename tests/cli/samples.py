"""Small recordings that have something of everything."""
import struct

import words
from recordings import CONTEXT_USER, MEMORY_FIELDS, PID, PLAIN_FIELDS, Recording, ibs_raw

CODE, HEAP = 0x400000, 0x7f0000000000
HEAP_RECORD = 2
BLOCK = 128 << 20


def heap_payload():
    """One site of 3 allocations and 192 bytes, and its object at HEAP; see docs/formats.md."""
    site = struct.pack("<BIBIIQQQBQ", 1, 7, 0, PID, PID, 2_000_000_000, 3, 192, 1, CODE + 0x20)
    return site + struct.pack("<BIIQQQQ", 2, PID, 7, HEAP, 64, 0, 2**63)


def _process(recording, name):
    recording.node(0, "0-1", memory=(0, BLOCK))
    recording.node(1, "2-3", memory=(BLOCK, 2 * BLOCK))
    recording.comm(name)
    recording.mmap(CODE, 0x1000, f"/opt/{name}", build_id=b"0123456789")
    recording.mmap(HEAP, 1 << 20, access="rw-p")
    recording.fork(tid=PID + 1, parent_pid=PID, parent_tid=PID)


def everything(name="server", rounds=6):
    """Two threads falsely share the line at HEAP, beside loads from far away and an IBS sample."""
    recording = Recording(cpuid="AuthenticAMD,26,80,0", memory_block_size=BLOCK)
    recording.pmu("ibs_op", 11, capabilities=["zen4_ibs_extensions", "rmtsocket"])
    recording.event(fields=MEMORY_FIELDS + " CALLCHAIN PHYS_ADDR")
    ibs = recording.event("ibs_op//", type=11, fields=PLAIN_FIELDS + " RAW")
    _process(recording, name)
    for turn in range(rounds):
        for thread, offset, source, weight in (
                (0, 0, words.STORE_HIT, 0), (1, 8, words.LOCAL_HITM, 80 + turn % 50),
                (0, 0x1000 * (1 + turn % 200), words.FAR_DRAM, 300 + turn % 97),
                (1, 0x80000, words.CXL, 500 + turn % 301)):
            recording.sample(tid=PID + thread, cpu=2 * thread, ip=CODE + 0x10 * thread,
                             addr=HEAP + offset, data_src=source, weight=weight,
                             phys_addr=(1 + (turn % 3 == 0) * BLOCK),
                             callchain=[CONTEXT_USER, CODE + 0x10 * thread, CODE + 0x100])
    recording.sample(
        event=ibs, ip=CODE, raw=ibs_raw(0xfff, [
            3 << 17, CODE, 0, 0x213, 1 | 1 << 7 | 1 << 17 | 1 << 20 | 300 << 32, HEAP + 0x4000, 0, 0
        ]))
    recording.lost(3)
    recording.round()
    return recording


def timer():
    """As `hwlens record` writes it: 8 stores by each of two threads to one heap object."""
    recording = Recording(command=("hwlens", "record"))
    recording.property("source", "timer")
    recording.property("heap", "on")
    recording.property("notice", "a notice")
    recording.event("cpu-clock", type=1, config=0, fields=PLAIN_FIELDS + " ADDR DATA_SRC RAW")
    _process(recording, "server")
    recording.extension(HEAP_RECORD, heap_payload())
    for thread in (0, 1) * 8:
        recording.sample(tid=PID + thread, ip=CODE, addr=HEAP + 8 * thread,
                         data_src=words.word(words.STORE, snoop=1), raw=bytes([1, 0, 8, 0]))
    return recording
