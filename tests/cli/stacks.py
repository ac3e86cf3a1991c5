"""Call stacks from `hwlens export` and from `perf script`, in one shape:
{(outermost function, ..., innermost): samples}."""
import re
from collections import Counter

CALL_STACKS = "tests/programs/call_stacks.c"
CUT_SHORT = "[cut short]"


def our_stacks(hwlens, path, *options):
    stacks = Counter()
    for line in hwlens("export", "-i", path, "--format", "folded", *options).stdout.splitlines():
        frames, count = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";")[1:])] += int(count)
    return stacks


def perf_stacks(perf, path, *options):
    text = perf("script", "-i", path, "-F", "tid,ip,sym", "--max-stack", 1024, *options).stdout
    frame = re.compile(r"(?m)^\t *[0-9a-f]+ (.*?)(?: \(inlined\))?$")
    return Counter(tuple(reversed(frame.findall(sample)))
                   for sample in text.split("\n\n") if sample.strip())


def under(stacks, function):
    """The stacks that pass through a function, up to it. There must be a fair number."""
    found = Counter()
    for stack, count in stacks.items():
        if function in stack:
            found[stack[:stack.index(function) + 1]] += count
    assert sum(found.values()) >= 20, stacks
    return set(found)


def from_main(stack):
    """What the C library calls its own frames differs between machines."""
    assert stack[0] == "_start" and "main" in stack[:4], stack
    return stack[stack.index("main") + 1:]
