"""The output of tests/tools/track-heap: what the tracker says of addresses that a program names."""
import json

HEAP, MAPPING = 0, 1
OTHER_KINDS = {2: "stack", 3: "thread-local", 4: "allocator", 5: "freed", 6: "untracked",
               None: "nothing"}


def functions_at(installed, program, addresses):
    """The function that holds each return address, whatever was inlined into it."""
    names = installed("addr2line")("-a", "-f", "-i", "-e", program,
                                   *(hex(address - 1) for address in addresses)).stdout
    return {address: answer.splitlines()[-2].split(".")[0]
            for address, answer in zip(addresses, ("\n" + names).split("\n0x")[1:])}


def read_probes(installed, program, output):
    """Each with the function that the tracker blames."""
    probes = [json.loads(line) for line in output.splitlines()]
    names = functions_at(installed, program,
                         [*{frame for probe in probes for frame in probe.get("frames", [])}])
    for probe in probes:
        probe["callers"] = [names[frame] for frame in probe.get("frames", [])
                            if not names[frame].startswith(("??", "_Z"))]
        kind = probe.get("kind")
        probe["found"] = probe["callers"][0] if kind in (HEAP, MAPPING) else OTHER_KINDS[kind]
    return probes


def assert_all_found(probes, count):
    assert [probe["found"] for probe in probes] == [probe["label"] for probe in probes]
    assert len(probes) == count
