"""Keyed totals from `perf report` and from `hwlens report`, in one shape:
{(event, value of each key...): (samples, weight)}."""
import re

SEPARATOR = "\x1f"

# perf's `pid` is the thread.
PERF_KEYS = {"pid": "tgid", "tid": "pid"}


def _add(totals, key, samples, weight):
    before = totals.get(key, (0, 0))
    totals[key] = (before[0] + samples, before[1] + weight)


def _plain(key, text):
    """Drops perf's decorations: the mode before a symbol, a thread's name after its number."""
    text = re.sub(r"^\[[.kXHgu]\] ", "", text.strip())
    if key in ("pid", "tid", "cpu", "local_weight"):
        number = int(text.split(":")[0])
        return None if number == -1 else number
    if key in ("dcacheline", "phys_daddr"):
        return int(text, 16) or None
    if key in ("sym", "symbol_daddr"):
        if re.fullmatch(r"(0x)?[0-9a-f]{16}|0x[0-9a-f]{8}", text):
            return int(text, 16)
        return re.sub(r"\+0x[0-9a-f]+$", "", text)
    return text


def perf_totals(perf, path, keys, *options, memory=True):
    names = ",".join(PERF_KEYS.get(key, key) for key in keys)
    text = perf("report", "--stdio", "-i", path, "-s", names, "-F", "sample,period",
                "-t", SEPARATOR, "--no-children", "-g", "none", "--no-group", "--no-inline",
                "-w", ",".join(["12", "20"] + ["200"] * 8),
                *(["--mem-mode"] if memory else []), *options).stdout
    totals, event = {}, None
    for line in text.split("\n"):
        if heading := re.match(r"# Samples: .* of events? '(.*)'", line):
            event = heading[1]
        elif SEPARATOR in line and not line.startswith("#"):
            # Newer perfs put columns of percentages before some keys, and one for IPC last.
            cells = [
                cell for cell in line.split(SEPARATOR) if not re.fullmatch(r"[\d.% ]+%\s*", cell)
            ]
            values = [_plain(key, cell) for key, cell in zip(keys, cells[2:])]
            _add(totals, (event, *values), int(cells[0]), int(cells[1]))
    return totals


def our_totals(hwlens, path, keys, *options):
    totals = {}
    for row in hwlens.rows("report", "-i", path, "-s", ",".join(keys), *options):
        values = [row[key] for key in keys]
        values = [0 if value == "[no address]" else value for value in values]
        values = [int(value, 16) if re.fullmatch(r"0x[0-9a-f]+", str(value)) else value
                  for value in values]
        _add(totals, (row["event"], *values), row["samples"], row["weight"])
    return totals
