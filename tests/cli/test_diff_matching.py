"""`diff` keeps namesakes apart, and follows lines that moved."""
import re

import pytest
import words
from binaries import heavy, output_of
from recordings import Recording

LOOKUP = """static const char table[999] = {1};
static int lookup(int at) { return table[at]; }
int (*use_%s)(int) = lookup;
"""


def build(folder, *options, **sources):
    """From name_c="text", and so on; linked in this order."""
    folder.mkdir()
    names = [name.replace("_", ".") for name in sources]
    for name, text in zip(names, sources.values()):
        (folder / name).write_text(text)
    output_of("gcc", "-no-pie", "-nostdlib", "-Wl,-e0", *options, *names, "-o", folder.name,
              cwd=folder)
    return folder / folder.name


def addresses(program, name):
    return [int(found, 16) for found in
            re.findall(rf"^(\w+) . {name}$", output_of("nm", "-n", program), re.M)]


def record(program, *samples):
    """Each sample is an instruction, a count, and perhaps a data address."""
    recording = Recording()
    recording.event()
    recording.mmap(0x400000, 0x10000, str(program))
    for ip, count, *data in samples:
        recording.sample(ip=ip, count=count, weight=1, data_src=words.DRAM, addr=(data or [0])[0])
    return recording.write(program.parent / "perf.data")


def shares(hwlens, key, *paths):
    return {row["name"]: (round(row["before"]), round(row["after"]))
            for row in hwlens.rows("diff", "-s", key, *paths)}


@pytest.mark.parametrize("options, names", [
    (["-g"], ["lookup at a.c", "lookup at b.c"]), *heavy(([], ["lookup #1", "lookup #2"]))])
def test_statics_of_one_name(hwlens, tmp_path, options, names):
    def run(name, counts, padding=""):
        program = build(tmp_path / name, *options, a_c=padding + LOOKUP % "a", b_c=LOOKUP % "b")
        samples = zip(addresses(program, "lookup"), counts, addresses(program, "table"))
        return record(program, *(sample for sample in samples if sample[1]))
    paths = run("old", [70, 30]), run("new", [20, 80], "int pad(void) { return 1; }\n")
    assert shares(hwlens, "sym,data", *paths) == {
        names[0]: (70, 20), names[1]: (30, 80), "table #1": (70, 20), "table #2": (30, 80)}
    assert shares(hwlens, "function", run("first", [9, 0]), run("second", [0, 9])) == {
        names[0]: (100, 0), names[1]: (0, 100)}


@pytest.mark.heavy
def test_overloads_stay_apart_but_a_lone_function_may_change(hwlens, tmp_path):
    overloads = "void find(int) {}\nvoid find(char) {}\n"
    old = build(tmp_path / "old", "-g", old_cc=overloads + "void lone(int) {}")
    new = build(tmp_path / "new", "-g", new_cc="void lone(long) {}\n" + overloads)
    paths = [record(program, *zip([addresses(program, name)[0]
                                   for name in ("_Z4findi", "_Z4findc", "_Z4lone.")], counts))
             for program, counts in ((old, [50, 30, 20]), (new, [10, 30, 60]))]
    assert shares(hwlens, "sym", *paths) == {
        "find(int)": (50, 10), "find(char)": (30, 30), "lone": (20, 60)}


def marked(function, *marks):
    """Each mark is a symbol, on a line of its own."""
    lines = "".join(f'    __asm__("{mark}: nop");\n' for mark in marks)
    return f"void {function}(void)\n{{\n{lines}}}\n"


@pytest.mark.parametrize("key", ["srcline", *heavy("own_srcline")])
def test_lines_move_with_their_function(hwlens, tmp_path, key):
    old = build(tmp_path / "old", "-g", a_c=marked("gone", "x") + marked("kept", "a", "b")
                + marked("edited", "c"))
    new = build(tmp_path / "new", "-g", a_c=marked("kept", "a", "b")
                + marked("edited", "added", "c"))
    paths = [record(program, *((addresses(program, mark)[0], count)
                               for mark, count in counts.items()))
             for program, counts in ((old, dict(x=10, a=40, b=30, c=20)),
                                     (new, dict(a=5, b=55, added=15, c=25)))]
    rows = {row["name"]: (round(row["before"]), round(row["after"]), row["note"])
            for row in hwlens.rows("diff", "-s", key, *paths)}
    doubt = "may be another line: its function changed"
    assert rows.pop("a.c:3, as it was")[:2] == (10, 0)
    assert rows == {"a.c:3": (40, 5, "was line 7"), "a.c:4": (30, 55, "was line 8"),
                    "a.c:8": (20, 15, doubt), "a.c:9": (0, 25, doubt)}


@pytest.mark.heavy
def test_a_shorter_inlined_copy_is_no_edit(hwlens, tmp_path):
    program = build(tmp_path / "same", "-g", "-O1", a_c="""
        static inline __attribute__((always_inline)) void work(int is_long) {
            __asm__ volatile("nop");
            if (is_long)
                __asm__ volatile("nop");
        }
        void brief(void) { work(0); }
        void lengthy(void) { work(1); }""")
    before = record(program, (addresses(program, "brief")[0], 9)).rename(tmp_path / "before")
    after = record(program, (addresses(program, "lengthy")[0], 9))
    row, = hwlens.rows("diff", "-s", "srcline", before, after)
    assert (row["name"], row["note"]) == ("a.c:3", "within noise")
