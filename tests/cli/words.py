"""Data-source words, put together from the kernel's documented bit positions."""

LOAD, STORE = 0x02, 0x04
HIT, MISS, L1, FILL_BUFFER, L2, L3, LOCAL_RAM, REMOTE_RAM = (2 << bit for bit in range(8))
REMOTE_CACHE, IO_FLAG = 0x400, 0x1000
SNOOP_NONE, SNOOP_HIT, HITM = 0x02, 0x04, 0x10
NUMBER_L3, NUMBER_CXL, NUMBER_IO, NUMBER_ANY_CACHE, NUMBER_RAM = 3, 9, 10, 11, 13


def word(op=LOAD, flags=0, number=0, snoop=SNOOP_NONE, remote=False, hops=0, peer=False,
         locked=False):
    return (op | flags << 5 | snoop << 19 | locked << 25 | number << 33 | remote << 37 | peer << 39
            | hops << 43)


L1_HIT = word(flags=L1 | HIT)
DRAM = word(flags=LOCAL_RAM | HIT, number=NUMBER_RAM)
FAR_DRAM = word(flags=REMOTE_RAM | HIT, number=NUMBER_RAM, remote=True, hops=3)
CXL = word(flags=HIT, number=NUMBER_CXL)
LOCAL_HITM = word(flags=L3 | HIT, snoop=HITM)
REMOTE_HITM = word(flags=REMOTE_CACHE | HIT, snoop=HITM)
STORE_HIT = word(STORE, L1 | HIT)
