"""A recording in which every name tries to be more than text."""
import words
from recordings import CONTEXT_USER, MEMORY_FIELDS, Recording

NAMES = ["=cmd|' /C calc'!A0", "</script><img src=x onerror=document.title=1>", 'a,b;"c"\nd\re',
         "\x1b[2J\x1b]0;title\x07", "\udcff\udcfe \u202eevil", "@SUM(1)<!--"]


def recording(folder):
    """Names appear as threads, events, mapped files and the symbols of a JIT map."""
    (folder / "tmp").mkdir()
    made = Recording(command=NAMES, cpu_description=NAMES[1], hostname=NAMES[3])
    made.event(NAMES[1] + NAMES[3], fields=MEMORY_FIELDS + " CALLCHAIN")
    made.property("notice", NAMES[1] + NAMES[3])
    made.mmap(0x400000, 0x1000)
    with open(folder / "tmp/perf-1000.map", "w", errors="surrogateescape") as symbols:
        for number, name in enumerate(NAMES):
            ip, data = 0x400000 + 0x100 * number, 0x10000 * (number + 1)
            symbols.write(f"{ip:x} 100 {name.splitlines()[0]}\n")
            made.comm(name, tid=1001 + number)
            made.mmap(data, 0x1000, "/data/" + name.replace("/", "|"), access="rw-p")
            for thread in (1000, 1001 + number) * 6:
                made.sample(tid=thread, ip=ip, addr=data + thread % 64, weight=9,
                            callchain=[CONTEXT_USER, ip, ip],
                            data_src=words.STORE_HIT if thread == 1000 else words.LOCAL_HITM)
    return made.write(folder / "perf.data")
