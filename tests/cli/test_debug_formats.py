"""The forms in which distributions and build systems ship symbols and debug information."""
import functools
import http.server
import lzma
import os
import random
import re
import shutil
import struct
import threading
from pathlib import Path

import pytest
from binaries import asker, build_id_of, heavy, output_of, symbols_of
from conftest import ROOT, Program
from live import needs_timer
from recordings import Recording

UNITS = 3
PADDING = ROOT / "tests/programs/symbols/padding.s"
GO_PROGRAM = ROOT / "tests/programs/symbols/walker.go"


@pytest.fixture(scope="module")
def ask(tool):
    return asker(tool("symbolize"))


def unit_source(number):
    """Line 4 is inlined at line 5."""
    return ("struct opaque;\n"
            f"struct item{number} {{ long key, price{number}; }} table{number}[8];\n"
            f"struct opaque *link{number}; __thread struct item{number} own{number};\n"
            "static inline __attribute__((always_inline)) long peek(volatile long *at) "
            "{ return *at; }\n"
            f"long walk{number}(long i) {{ return 3 * peek(&table{number}[i].price{number}); }}\n")


@pytest.fixture
def build(installed, tmp_path):
    """Links a library of several units, and gives its path."""
    def run(*flags, compiler="gcc", name="library", padded=False):
        for number in range(UNITS):
            (tmp_path / f"unit{number}.c").write_text(unit_source(number))
        installed(compiler)("-c", "-fPIC", "-O2", "-g", "-w", *flags,
                            *(f"unit{number}.c" for number in range(UNITS)), cwd=tmp_path)
        installed(compiler)("-shared", "-nostdlib", "-O2", "-g", "-w", "-Wl,--build-id", *flags,
                            "-o", name, "unit0.o", *[PADDING] * padded,
                            *(f"unit{number}.o" for number in range(1, UNITS)),
                            cwd=tmp_path)
        return tmp_path / name
    return run


def check_library(ask, path, symbols=None, **options):
    """The last unit is asked for first, so that a compressed file is read out of order."""
    symbols = symbols or symbols_of(path)
    questions, expected = [], []
    for number in reversed(range(UNITS)):
        questions += [f"variable {symbols[f'table{number}'][0] + 16 + 8}",
                      f"thread-local {symbols[f'own{number}'][0] + 8}"]
        expected += [f"table{number}[1].price{number}", f"own{number}.price{number}"]
    result = ask(path, questions, **options)
    assert [answer.split("\t")[0] for answer in result.answers] == expected, result.warnings
    for number in range(UNITS):
        start, size = symbols[f"walk{number}"]
        frames = ask(path, [f"frames {start + i}" for i in range(size)], **options).answers
        assert f"peek unit{number}.c:4\twalk{number} unit{number}.c:5" in frames
    assert not re.search("debug information|lacks|stripped", result.warnings)


def compress(path, method):
    output_of("objcopy", f"--compress-debug-sections={method}", path)
    assert re.search(r"ZLIB|ZSTD|\.zdebug_info", output_of("readelf", "-SWt", path))


@pytest.mark.parametrize("method", ["zlib", "zstd", *heavy("zlib-gnu")])
@pytest.mark.parametrize("flags", [["-gdwarf-4"], *heavy(
    ["-gdwarf-5", "-gdwarf64"], ["-flto"], ["-gdwarf-5", "-fdebug-types-section"],
    ["-gdwarf-4", "-fdebug-types-section"])], ids=" ".join)
def test_compressed_sections(ask, build, method, flags):
    library = build(*flags, padded=True)
    compress(library, method)
    if "-flto" in flags:  # gcc then leaves out the places of thread-local variables
        start, size = symbols_of(library)["walk2"]
        assert "peek unit2.c:4\twalk2 unit2.c:5" in ask(
            library, [f"frames {start + i}" for i in range(size)]).answers
    else:
        check_library(ask, library)


@pytest.mark.heavy
@pytest.mark.parametrize("flags", ["-gz", "-gsplit-dwarf -fdebug-prefix-map=/=/moved/"])
def test_with_the_libdw_of_a_newer_release(tool, newest_perf, build, flags):
    """It comes with that perf, and reads sections in another way."""
    libraries = Path(newest_perf.path).parent / "root/usr/lib/x86_64-linux-gnu"
    loader = Program(libraries / "ld-linux-x86-64.so.2", **tool("symbolize").environment)
    symbolize = functools.partial(loader, "--library-path", libraries, tool("symbolize").path)
    check_library(asker(symbolize), build(*flags.split(), padded=True))


@pytest.mark.heavy
def test_many_small_units_in_any_order(ask, installed, tmp_path):
    """Each table of lines costs a skip from the start, until loading them all is cheaper."""
    count = 120
    for number in range(count):
        (tmp_path / f"{number}.s").write_text(
            f'.text\nf{number}: nop\n.type f{number}, @function\n.size f{number}, 1\n')
    installed("gcc")("-shared", "-nostdlib", "-g", "-Wl,-z,noexecstack", PADDING,
                     *(f"{number}.s" for number in range(count)), cwd=tmp_path)
    compress(tmp_path / "a.out", "zlib")
    symbols, order = symbols_of(tmp_path / "a.out"), range(count - 1, -1, -1)
    assert ask(tmp_path / "a.out", [f"frames {symbols[f'f{i}'][0]}" for i in order]).answers == [
        f"f{i} {i}.s:2" for i in order]


@pytest.mark.parametrize("packing", ["zlib", *heavy("split", "dwz")])
def test_a_class_is_found_in_the_unit_that_defines_it(ask, installed, tmp_path, packing):
    """gcc describes a class with virtual functions only beside the first of them."""
    base = "namespace shop { struct book { virtual void open(); long orders; }; }\n"
    (tmp_path / "user.cc").write_text(base + "struct shelf { long id; shop::book top; } shelf;")
    (tmp_path / "owner.cc").write_text(base + "void shop::book::open() {}")
    for name in ["library", "other"]:
        installed("g++")("-g", "-shared", "-fPIC", "-nostdlib", "user.cc", "owner.cc", "-o", name,
                         *[PADDING] * (packing == "zlib"),
                         *["-gsplit-dwarf"] * (packing == "split"), cwd=tmp_path)
    if packing == "zlib":
        compress(tmp_path / "library", "zlib")
    if packing == "dwz":
        installed("dwz")("-m", "common", "-r", "library", "other", cwd=tmp_path)
    address = symbols_of(tmp_path / "library")["shelf"][0] + 16
    assert ask(tmp_path / "library", [f"variable {address}"]).answers == [
        "shelf.top.orders\tstruct shelf"]


def section_offset(path, name):
    listing = output_of("readelf", "-SW", path)
    return int(re.search(rf"{re.escape(name)} +\w+ +\w+ (\w+)", listing)[1], 16)


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


@pytest.mark.parametrize("method, offset, data, cause", [
    ("zlib", 60, b"\xff" * 8, ".debug_info is"), ("zstd", 24, b"\xff" * 8, ".debug_info is"),
    ("zlib", 0, b"\x09", "compressed with method 9"),
    ("zstd", 8, struct.pack("<Q", 1 << 40), "would grow more than 1000 times")])
def test_a_section_that_cannot_be_unpacked_is_explained(ask, build, method, offset, data, cause):
    library = build()
    compress(library, method)
    start = symbols_of(library)["walk0"][0]
    overwrite(library, section_offset(library, ".debug_info") + offset, data)
    result = ask(library, [f"frames {start}"])
    assert result.answers == ["walk0 ?:0"] and cause in result.warnings


@pytest.mark.parametrize("compiler, version, packer", [
    ("gcc", 4, "dwp"), ("clang", 5, "llvm-dwp"),
    *heavy(("gcc", 4, "llvm-dwp"), ("clang", 4, "llvm-dwp"))])
def test_packages_of_split_units(ask, build, installed, tmp_path, compiler, version, packer):
    library = build(f"-gdwarf-{version}", "-gsplit-dwarf", compiler=compiler)
    parts = sorted(tmp_path.glob("*.dwo"))
    installed(packer)(*parts, "-o", tmp_path / "library.dwp")
    for part in parts:
        part.unlink()
    check_library(ask, library)

    question = [f"variable {symbols_of(library)['table0'][0]}"]
    build(f"-gdwarf-{version}", "-gsplit-dwarf", "-Dkey=other", compiler=compiler, name="other")
    installed(packer)(*parts, "-o", tmp_path / "library.dwp")
    for part in parts:
        part.unlink()
    result = ask(library, question)
    assert result.answers == [""] and "library.dwp: it is from another build" in result.warnings
    (tmp_path / "library.dwp").unlink()
    assert "no .dwp file is beside it" in ask(library, question).warnings


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-gdwarf-5"]), *heavy(("gcc", ["-gdwarf-5", "-fdebug-types-section"]),
                                   ("gcc", ["-gdwarf-4", "-gz"]), ("clang", ["-gdwarf-5"]))])
def test_split_units_are_found_beside_a_moved_binary(ask, build, tmp_path, compiler, flags):
    library = build("-gsplit-dwarf", *flags, compiler=compiler)
    moved = tmp_path / "moved"
    moved.mkdir()
    for path in [library, *tmp_path.glob("*.dwo")]:
        shutil.move(path, moved)
    check_library(ask, moved / "library")


def test_a_stale_or_strange_split_file_is_refused(ask, build, tmp_path):
    library = build("-gsplit-dwarf")
    question = [f"variable {symbols_of(library)['table0'][0]}"]
    build("-gsplit-dwarf", "-Dkey=other", name="other")
    result = ask(library, question)
    assert result.answers == [""] and "another build" in result.warnings
    (tmp_path / "unit0.dwo").unlink()
    os.mkfifo(tmp_path / "unit0.dwo")
    assert "unit0.dwo" in ask(library, question).warnings


@pytest.mark.parametrize("method", [None, *heavy("zlib", "zstd")])
@pytest.mark.parametrize("style", [[], *heavy(["--dwarf-5"])], ids=["gnu", "standard"])
def test_supplementary_files(ask, build, installed, tmp_path, style, method):
    library, common = build(), tmp_path / "common"
    installed("dwz")(*style, "-m", common, "-r", library, build("-O1", name="other"))
    for path in [library, common] if method else []:
        compress(path, method)
    check_library(ask, library)
    common.unlink()
    result = ask(library, [f"variable {symbols_of(library)['table0'][0]}"])
    assert result.answers == [""] and "needs common, which is missing" in result.warnings


def damage(ask, path, binary, questions, spans):
    """Spoils a few bytes of `path` inside the spans, again and again."""
    whole, generator = path.read_bytes(), random.Random(1)
    for _ in range(40):
        damaged = bytearray(whole)
        for span in generator.choices(spans, k=3):
            damaged[generator.choice(span)] = generator.choice([0, 1, 7, 0x80, 0xff])
        path.write_bytes(damaged)
        assert len(ask(binary, questions).answers) >= len(questions)  # names may get newlines


@pytest.mark.heavy
@pytest.mark.parametrize("form", ["plain", "zlib", "package", "supplementary"])
def test_damaged_debug_sections_are_survived(ask, build, installed, tmp_path, form):
    victim = library = build(*["-gdwarf-4", "-gsplit-dwarf"] * (form == "package"),
                             padded=form == "zlib")
    if form == "zlib":
        compress(library, "zlib")
    if form == "package":
        victim = tmp_path / "library.dwp"
        installed("dwp")("-e", library, "-o", victim, cwd=tmp_path)
    if form == "supplementary":
        installed("dwz")("-5", "-m", tmp_path / "common", library, build("-O1", name="other"))
    questions = [f"{word} {start + size // 2}" for start, size in symbols_of(library).values()
                 for word in ("frames", "variable", "thread-local")]
    sections = re.findall(r"\.debug_\S+ +\w+ +\w+ (\w+) (\w+)", output_of("readelf", "-SW", victim))
    damage(ask, victim, library, questions,
           [range(int(start, 16), int(start, 16) + int(size, 16)) for start, size in sections
            if int(size, 16)])


def strip(library):
    """Gives what was taken off."""
    debug = library.with_name("debug")
    output_of("objcopy", "--only-keep-debug", library, debug)
    output_of("strip", library)
    return debug


@pytest.mark.parametrize("variable, folder", [
    ("HOME", ".cache/debuginfod_client"), *heavy(
        ("HOME", ".debuginfod_client_cache"), ("XDG_CACHE_HOME", "debuginfod_client"),
        ("DEBUGINFOD_CACHE_PATH", "."))])
def test_the_cache_of_debuginfod_is_always_read(ask, build, tmp_path, variable, folder):
    library = build()
    symbols, entry = symbols_of(library), tmp_path / "cache" / folder / build_id_of(library)
    entry.mkdir(parents=True)
    strip(library).rename(entry / "debuginfo")
    check_library(ask, library, symbols, env={variable: tmp_path / "cache"})


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path/served on the loopback address, and lists what it was asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}", asked
        listener.shutdown()


def test_debuginfod_servers_are_asked_only_on_request(hwlens, build, server, tmp_path):
    library = build()
    identifier, (start, _) = build_id_of(library), symbols_of(library)["walk1"]
    served = tmp_path / "served/buildid" / identifier
    served.mkdir(parents=True)
    strip(library).rename(served / "debuginfo")
    library.rename(served / "executable")
    recording = Recording()
    recording.event()
    recording.mmap(0x10000, 0x4000, "/gone/library", build_id=bytes.fromhex(identifier))
    recording.sample(ip=0x10000 + start)
    report = ["report", "-i", recording.write(tmp_path / "perf.data"), "-s", "sym,srcline"]
    url, asked = server
    env = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": tmp_path / "cache", "no_proxy": "*"}

    assert hwlens.rows(*report, env=env)[0]["sym"] != "walk1" and not asked
    assert "DEBUGINFOD_URLS" in hwlens(*report, "--debuginfod", status=2).stderr
    result = hwlens.json(*report, "--debuginfod", env=env)
    if "needs libdebuginfod" in str(result["warnings"]):
        pytest.skip("libdebuginfod is not installed")
    assert result["rows"][0]["sym"] == "walk1" and "unit1.c:" in result["rows"][0]["srcline"]
    asked.clear()
    assert hwlens.rows(*report, env=env) == result["rows"] and not asked


def test_mini_debug_info(ask, compile_program, tmp_path):
    original = compile_program("tests/programs/symbols/walker.c", "-O2", "-g")
    program, start = shutil.copy(original, tmp_path), symbols_of(original)["walk"][0]
    debug, packed = strip(tmp_path / original.name), tmp_path / "packed"
    result = ask(program, [f"at {start}"])
    assert result.answers == ["?"] and "walker: stripped" in result.warnings

    output_of("objcopy", "--strip-all", "--keep-symbol=walk", debug)
    whole = lzma.compress(debug.read_bytes())
    for contents, answer in [(whole, "walk"), (whole[:-40], "?")]:
        packed.write_bytes(contents)
        output_of("objcopy", f"--add-section=.gnu_debugdata={packed}", program, tmp_path / "mini")
        result = ask(tmp_path / "mini", [f"at {start}"])
        assert result.answers == [answer]
        assert (".gnu_debugdata is damaged" in result.warnings) == (answer == "?")


@pytest.mark.parametrize("version", [5, *heavy(4)])
@pytest.mark.parametrize("compiler, linker", [
    ("gcc", "bfd"), *heavy(("gcc", "gold"), ("gcc", "mold"), ("clang", "lld"))])
def test_what_the_linker_dropped_is_ignored(ask, installed, tmp_path, compiler, linker, version):
    installed(f"ld.{linker}")
    statements = "".join(f"sink += {i} * sink;\n" for i in range(2, 1500))
    (tmp_path / "dropped.c").write_text(
        "volatile long sink; __thread struct unused { long wrong; } unused = {1};\n"
        "__thread struct used { long right; } used = {1}; __thread long unused_too = 1;\n"
        "__attribute__((noinline)) long kept(long n) { return n * sink + used.right; }\n"
        "int main(int count, char **words) { return (int)kept(count); }\n"
        f"long never_called(void) {{\n{statements}return unused.wrong + unused_too; }}\n")
    installed(compiler)("-O1", f"-gdwarf-{version}", "-pie", "-fPIE", "-ffunction-sections",
                        "-fdata-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}", "dropped.c",
                        cwd=tmp_path)
    symbols = symbols_of(tmp_path / "a.out")
    assert "never_called" not in symbols and "unused" not in symbols
    for name, line in [("kept", 3), ("main", 4), ("_start", 0)]:
        start, size = symbols[name]
        answers = ask(tmp_path / "a.out", [f"frames {start + i}" for i in range(size)]).answers
        assert set(answers) == {f"{name} dropped.c:{line}" if line else f"{name} ?:0"}
    assert ask(tmp_path / "a.out", ["thread-local 0"]).answers == ["used.right\tstruct used"]


@pytest.fixture(scope="module")
def build_go(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")

    def run(name, *flags, **environment):
        installed("go")("build", *flags, "-o", folder / name, GO_PROGRAM,
                        env={"GOCACHE": folder / "cache", "GOTOOLCHAIN": "local", **environment})
        return folder / name
    return run


@pytest.mark.heavy
def test_dwarf_of_go(ask, build_go):
    program = build_go("full")
    symbols = symbols_of(program)
    variable = ask(program, [f"variable {symbols['main.table'][0] + 64 + 8}"]).answers
    assert variable[0].startswith("main.table[].price\t")
    start, size = symbols["main.walk"]
    assert "main.next walker.go:13\tmain.walk walker.go:18" in ask(
        program, [f"frames {start + i}" for i in range(size)]).answers


@pytest.mark.heavy
@pytest.mark.parametrize("flags", [
    [], ["-buildmode=pie"], ["-ldflags=-linkmode=external"],
    ["-buildmode=pie", "-ldflags=-linkmode=external"]], ids=" ".join)
def test_a_stripped_go_program_keeps_its_functions_and_lines(ask, build_go, flags):
    program = build_go("original", *flags)
    stripped = program.with_name("stripped")
    output_of("strip", "-o", stripped, program)
    functions = {name: place for name, place in symbols_of(program).items()
                 if re.fullmatch(r"(main|os|syscall)\.[\w.()*]+", name) and "..in" not in name}
    code = re.findall(r"(?m)^\w+ [Tt] (\S+)$", output_of("nm", program))
    addresses = {start + size // 2: name for name, (start, size) in functions.items()
                 if name in code}
    assert "main.walk" in addresses.values() and len(addresses) > 10
    # addr2line reads the DWARF, of which the stripped copy has nothing.
    lines = output_of("addr2line", "-s", "-e", program, *map(hex, addresses)).splitlines()
    assert ask(stripped, [f"frames {address}" for address in addresses]).answers == [
        f"{name} {line}" for name, line in zip(addresses.values(), lines)]


@pytest.mark.heavy
@needs_timer
@pytest.mark.sampled
def test_the_timer_finds_data_in_a_stripped_go_program(hwlens, can_measure, build_go, tmp_path):
    program, stripped = build_go("full"), tmp_path / "stripped"
    start, size = symbols_of(program)["main.table"]
    output_of("strip", "-o", stripped, program)
    hwlens("record", "-N", "--source", "timer", "-o", tmp_path / "p", stripped)
    rows = hwlens.rows("report", "-i", tmp_path / "p", "-S", "main.walk", "-s", "symbol_daddr")
    inside = [row for row in rows if row["symbol_daddr"].startswith("0x")
              and start <= int(row["symbol_daddr"], 16) < start + size]
    assert sum(row["samples"] for row in inside) > sum(row["samples"] for row in rows) / 2


@pytest.mark.heavy
def test_a_damaged_go_table_is_survived(ask, build_go):
    start, _ = symbols_of(build_go("full"))["main.walk"]
    program = build_go("damaged", "-ldflags=-s -w")
    offset = section_offset(program, ".gopclntab")
    damage(ask, program, program, [f"frames {start}", f"frames {start - 0x10000}"],
           [range(offset, offset + 72)])
