"""Symbols and source lines of binaries that are built here, against binutils and construction."""
import os
import platform
import random
import re
import shutil
from pathlib import Path

import pytest
from binaries import asker, build_id_of, file_offset, output_of, symbols_of

FREESTANDING = "tests/programs/symbols/freestanding.c"
HOSTED = "tests/programs/symbols/hosted.c"
LIBRARY = ("-shared", "-fPIC", "-nostdlib", "-O2", "-Wl,--build-id")
LINKERS = ["bfd", "lld", "mold"]
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 compiler")


@pytest.fixture(scope="module")
def ask(tool):
    return asker(tool("symbolize"))


@pytest.fixture(scope="module")
def library(compile_program):
    return compile_program(FREESTANDING, *LIBRARY, "-g")


@pytest.fixture(scope="module")
def other_build(compile_program):
    return compile_program(FREESTANDING, *LIBRARY, "-g", "-O1")


@pytest.fixture(params=LINKERS)
def linker(request, installed):
    installed(f"ld.{request.param}")
    return f"-fuse-ld={request.param}"


def at_local_function(binary):
    return [f"at {file_offset(binary, symbols_of(binary)['local_function'][0])}"]


def place(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, target))


def by_id(folder, identifier, suffix):
    return folder / ".build-id" / identifier[:2] / (identifier[2:] + suffix)


@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
def test_a_running_program_is_named_from_its_mappings(ask, compile_program, linker, kind):
    program = compile_program(HOSTED, linker, kind, "-fPIE")
    lines = [line.split() for line in output_of(program).splitlines()]
    truth = {name: int(address, 16) for name, address in lines[:5]}
    mappings = [(*(int(end, 16) for end in line[0].split("-")), int(line[2], 16), line[1])
                for line in lines[5:] if line[-1] == str(program)]

    in_file = {name: address - start + offset for name, address in truth.items()
               for start, end, offset, _ in mappings if start <= address < end}
    assert set(truth) - set(in_file) == {"zeroed"}
    assert ask(program, [f"at {offset}" for offset in in_file.values()]).answers == list(in_file)

    start, end, offset, _ = next(mapping for mapping in mappings if "x" in mapping[3])
    bias, low, high = map(int, ask(program, [f"image {start} {end - start} {offset}"])
                          .answers[0].split())
    assert all(low <= address < high for address in truth.values())
    assert ask(program, [f"symbol {at - bias}" for at in truth.values()]).answers == list(truth)


@pytest.mark.parametrize("target", [
    "i386-linux-gnu", "aarch64-linux-gnu", "aarch64_be-linux-gnu", "thumbv7-linux-gnueabihf",
    "powerpc-linux-gnu", "powerpc64le-linux-gnu", "riscv64-linux-gnu"])
def test_other_architectures(ask, compile_program, installed, target):
    installed("ld.lld")
    binary = compile_program(FREESTANDING, *LIBRARY, "-g", f"--target={target}", "-fuse-ld=lld",
                             "-mno-relax", "-w", compiler="clang")
    symbols = symbols_of(binary)
    for name in ["local_function", "global_function", "initialised"]:
        address, size = symbols[name]
        address &= ~1  # Thumb
        offset = file_offset(binary, address)
        assert ask(binary, [f"at {offset + i}" for i in range(size)]).answers == [name] * size
    frames = ask(binary, [f"frames {symbols['global_function'][0] & ~1}"]).answers
    assert frames[0].startswith("global_function freestanding.c:")


@pytest.mark.heavy
def test_function_descriptors_of_big_endian_powerpc(ask, compile_program):
    binary = compile_program(FREESTANDING, *LIBRARY, "-mbig-endian", "-mabi=elfv1",
                             compiler="powerpc64le-linux-gnu-gcc")
    listing = output_of("powerpc64le-linux-gnu-objdump", "-d", binary)
    address = int(re.search(r"(\w+) <\.global_function>:", listing)[1], 16)
    assert ask(binary, [f"symbol {address}"]).answers == ["global_function"]


def test_aliases_labels_and_nested_symbols(ask, compile_program):
    binary = compile_program("tests/programs/symbols/aliases.s", *LIBRARY, "-Wl,-z,noexecstack")
    start = symbols_of(binary)["kept_local"][0]
    expected = ["kept_local", "kept_global", "_kept_underscore", "kept_longer", "kept_sized",
                "stretched_label", "stretched_label", "outer", "inner", "outer", "?", "last"]
    for within in (0, 15):
        questions = [f"symbol {start + 16 * i + within}" for i in range(len(expected))]
        assert ask(binary, questions).answers == expected


def check_stubs(ask, binary, disassembler="objdump"):
    """The two calls must lead to stubs with the right names."""
    listing = output_of(disassembler, "-d", binary)
    for function, callee in [("local_function", "first"), ("global_function", "second")]:
        body = re.search(rf"<{function}>:\n(.*?)(\n\n|$)", listing, re.S)[1]
        targets = re.findall(r"\s(?:call|bl)\s+(\w+) <(?!local_function|__x86)", body)
        assert len(targets) == 1
        answers = ask(binary, [f"symbol {int(targets[0], 16) + i}" for i in (0, 7)]).answers
        assert answers == [f"imported_{callee}@plt"] * 2


@on_x86
@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",), ("-fcf-protection", "-Wl,-z,ibt")])
def test_plt_stubs(ask, compile_program, linker, flags):
    check_stubs(ask, compile_program(FREESTANDING, *LIBRARY, linker, *flags))


@on_x86
def test_plt_stubs_of_32_bit_code(ask, compile_program):
    check_stubs(ask, compile_program(FREESTANDING, *LIBRARY, "-m32"))


@pytest.mark.heavy
@pytest.mark.parametrize("flags", [(), ("-Wl,-z,pac-plt",)])
def test_plt_stubs_of_arm(ask, compile_program, flags):
    binary = compile_program(FREESTANDING, *LIBRARY, *flags, compiler="aarch64-linux-gnu-gcc")
    check_stubs(ask, binary, "aarch64-linux-gnu-objdump")


@on_x86
def test_every_stub_that_objdump_finds_in_a_system_program(ask):
    binary = shutil.which("sort")
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", output_of("objdump", "-d", binary), re.M)
    assert len(stubs) > 20
    answers = ask(binary, [f"symbol 0x{address}" for address, _ in stubs]).answers
    assert answers == [name for _, name in stubs]


def frames_by_addr2line(binary, addresses):
    listing = output_of("addr2line", "-afisp", "-e", binary, *map(hex, addresses))
    listing = re.sub(r" \(discriminator \d+\)", "", listing).replace("\n (inlined by) ", "\t")
    return [line.split(": ", 1)[1].replace(" at ", " ").replace(":?", ":0")
            for line in listing.splitlines()]


def check_frames(ask, original, binary, **options):
    start, size = symbols_of(original)["local_function"]
    addresses = range(start, start + size)
    result = ask(binary, [f"frames {address}" for address in addresses], **options)
    assert result.answers == frames_by_addr2line(original, addresses)
    assert any(answer.count("\t") == 2 for answer in result.answers)


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-gdwarf-4"]), ("gcc", ["-gdwarf-5"]), ("gcc", ["-g", "-gz"]),
    ("clang", ["-gdwarf-4"]), ("clang", ["-gdwarf-5"])])
def test_inlined_functions_and_lines(ask, compile_program, compiler, flags):
    binary = compile_program(FREESTANDING, *LIBRARY, *flags, compiler=compiler)
    # The code is the same, and addr2line misreads clang's DWARF 5.
    check_frames(ask, compile_program(FREESTANDING, *LIBRARY, "-gdwarf-4", compiler=compiler),
                 binary)


def test_split_dwarf(ask, compile_program, library):
    check_frames(ask, library, compile_program(FREESTANDING, *LIBRARY, "-g", "-gsplit-dwarf"))


def test_another_build_is_refused_and_reported(ask, library, other_build):
    result = ask(other_build, at_local_function(other_build), id=build_id_of(library))
    assert result.answers == ["?"]
    assert "another build" in result.warnings and build_id_of(other_build) in result.warnings


@pytest.mark.parametrize("size", [8, 16, 20, 32])
def test_build_ids_match_as_recorders_store_them(ask, compile_program, linker, size):
    identifier = bytes(range(1, size + 1)).hex()
    binary = compile_program(FREESTANDING, *LIBRARY, linker, f"-Wl,--build-id=0x{identifier}")
    result = ask(binary, at_local_function(binary), id=identifier.ljust(40, "0")[:40])
    assert (result.answers, result.warnings) == (["local_function"], "")


def test_without_a_recorded_id_the_file_is_used_with_a_caution(ask, library):
    result = ask(library, at_local_function(library), architecture=platform.machine())
    assert result.answers == ["local_function"] and "no build ID" in result.warnings
    result = ask(library, at_local_function(library), architecture="mips")
    assert result.answers == ["?"] and "not for mips" in result.warnings


def test_a_rebuilt_program_is_found_in_the_cache_that_perf_fills(ask, perf, library, other_build,
                                                                 tmp_path):
    path = place(library, tmp_path / "library")
    perf("buildid-cache", "--add", path, env={"HOME": tmp_path})
    path.unlink()
    place(other_build, path)
    for env in [{"HOME": tmp_path}, {"PERF_BUILDID_DIR": tmp_path / ".debug"}]:
        result = ask(path, at_local_function(library), id=build_id_of(library), env=env)
        assert (result.answers, result.warnings) == (["local_function"], "")


@pytest.mark.parametrize("where", ["opt/app/library", "library"])
def test_symfs(ask, library, tmp_path, where):
    place(library, tmp_path / where)
    question, identifier = at_local_function(library), build_id_of(library)
    assert "not found" in ask("/opt/app/library", question, id=identifier).warnings
    result = ask("/opt/app/library", question, id=identifier, symfs=tmp_path)
    assert (result.answers, result.warnings) == (["local_function"], "")


def split_off_debug_file(binary, root):
    """Leaves a stripped /app/library under `root`, and gives its debug file."""
    stripped, debug = place(binary, root / "app/library"), root / "library.dbg"
    output_of("objcopy", "--only-keep-debug", stripped, debug)
    output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", stripped)
    return debug


@pytest.mark.parametrize("where", ["app", "app/.debug", "usr/lib/debug/app", "by ID"])
def test_separate_debug_files(ask, library, tmp_path, where):
    debug = split_off_debug_file(library, tmp_path)
    questions = at_local_function(library)
    assert ask("/app/library", questions, symfs=tmp_path).answers == ["?"]
    place(debug, by_id(tmp_path / "usr/lib/debug", build_id_of(library), ".debug")
          if where == "by ID" else tmp_path / where / debug.name)
    assert ask("/app/library", questions, symfs=tmp_path).answers == ["local_function"]
    check_frames(ask, library, "/app/library", symfs=tmp_path)


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_stale_debug_file_is_refused(ask, compile_program, tmp_path, flag):
    binary = compile_program(FREESTANDING, *LIBRARY, "-g", flag)
    debug = place(split_off_debug_file(binary, tmp_path), tmp_path / "app/library.dbg")
    questions = at_local_function(binary)
    assert ask("/app/library", questions, symfs=tmp_path).answers == ["local_function"]
    place(compile_program(FREESTANDING, *LIBRARY, "-g", "-O1", flag), debug)
    result = ask("/app/library", questions, symfs=tmp_path)
    assert result.answers == ["?"] and "another build" in result.warnings


def test_a_debug_file_alone_names_code(ask, compile_program, linker, tmp_path):
    binary = compile_program(HOSTED, linker, "-pie", "-fPIE", "-Wl,--build-id")
    identifier = build_id_of(binary)
    place(split_off_debug_file(binary, tmp_path),
          by_id(tmp_path / "usr/lib/debug", identifier, ".debug"))
    start, size = symbols_of(binary)["main"]
    questions = [f"at {file_offset(binary, start) + i}" for i in (0, size - 1)]
    assert ask("/gone", questions, id=identifier, symfs=tmp_path).answers == ["main"] * 2


def test_debug_information_shared_by_dwz(ask, installed, library, other_build, tmp_path):
    binary, common = place(library, tmp_path / "one"), tmp_path / "common"
    installed("dwz")("-m", common, "-r", binary, place(other_build, tmp_path / "two"))
    check_frames(ask, library, binary)
    common.unlink()
    os.mkfifo(common)
    result = ask(binary, [f"frames {symbols_of(library)['local_function'][0]}"])
    assert result.answers == ["local_function ?:0"] and "common" in result.warnings


@pytest.mark.parametrize("name", ["library", "perf-1.map"])
def test_fifos_devices_and_folders_are_not_read(ask, tmp_path, name):
    path = tmp_path / name
    for make, remove in [(os.mkfifo, os.unlink), (os.mkdir, os.rmdir),
                         (lambda link: os.symlink("/dev/zero", link), os.unlink)]:
        make(path)
        result = ask(path, ["at 4096"])
        assert result.answers == ["?"] and str(path) in result.warnings
        remove(path)


def test_a_mapped_data_file_is_no_cause_for_a_warning(ask):
    result = ask(__file__, ["at 0"])
    assert (result.answers, result.warnings) == (["?"], "")


@pytest.mark.parametrize("rounds", [25, pytest.param(400, marks=pytest.mark.heavy)])
def test_damaged_files_are_survived(ask, library, tmp_path, rounds):
    whole = library.read_bytes()
    start, size = symbols_of(library)["local_function"]
    questions = [f"{word} {start + i}" for word in ("at", "frames") for i in range(0, size, 4)]
    used = [i for i in range(len(whole)) if any(whole[max(i - 4, 0):i + 1])]
    generator = random.Random(rounds)
    for attempt in range(rounds):
        damaged = bytearray(whole[:generator.choice(used)] if attempt % 5 == 0 else whole)
        for position in generator.sample(used, 12):
            damaged[position:position + 1] = generator.choice([b"\0", b"\xff", b"\x80", b"\x07"])
        (tmp_path / "damaged").write_bytes(damaged)
        assert len(ask(tmp_path / "damaged", questions).answers) == len(questions)


def test_jit_map(ask, tmp_path):
    path = tmp_path / "perf-7.map"
    path.write_text("7f0000001000 40 discarded\r\nnonsense\n\n0x7f0000002000 0x10 Lcom/x/Y;::run\n"
                    "7f0000001000 20 JS:*sum /app/main.js:3")
    answers = ask(path, [f"at 0x7f000000{low}" for low in ("101f", "1020", "2000")]).answers
    assert answers == ["JS:*sum /app/main.js:3", "?", "Lcom/x/Y;::run"]


KALLSYMS = """\
ffffffff81000000 T _text
ffffffff81000000 T startup_64
ffffffff81000100 t schedule
ffffffff81000180 t $x
ffffffff81000200 D jiffies
ffffffffc0002040 t second\t[snd_hda]
ffffffffc0002000 t first\t[snd_hda]
ffffffffc0009000 t other\t[ext4]
"""
KERNEL = "[kernel.kallsyms]_text"


@pytest.mark.parametrize("text", [KALLSYMS, "\ufeff" + KALLSYMS.replace("\n", "\r\n").strip()])
@pytest.mark.parametrize("base", [0xffffffff81000000, 0xffffffff9a400000])
def test_kallsyms_is_moved_to_where_the_kernel_was(ask, tmp_path, text, base):
    (tmp_path / "kallsyms").write_text(text, encoding="utf-8")
    result = ask(KERNEL, [f"at {base + offset}" for offset in (-1, 0, 0x1ff, 0x208, 1 << 24)],
                 kallsyms=tmp_path / "kallsyms", address=base)
    assert result.answers == ["?", "startup_64", "schedule", "jiffies", "?"]
    assert result.warnings == ""


@pytest.mark.parametrize("path", ["[snd_hda]", "/lib/modules/9.9/snd-hda.ko.xz"])
def test_modules_are_named_only_where_they_lay(ask, tmp_path, path):
    (tmp_path / "kallsyms").write_text(KALLSYMS)
    options = dict(kallsyms=tmp_path / "kallsyms", kernel_address=0xffffffff81000000)
    questions = ["at 0xffffffffc000203f", "at 0xffffffffc0002040"]
    assert ask(path, questions, address=0xffffffffc0002000, **options).answers == [
        "first", "second"]
    assert ask(path, questions, address=0xffffffffc0000000, **options).answers == ["?", "?"]


def test_a_module_file_is_used_when_its_id_matches(ask, compile_program, tmp_path):
    module = place(compile_program(FREESTANDING, "-r", "-nostdlib", "-Wl,--build-id"),
                   tmp_path / "module.ko")
    start = 0xffffffffc0002000
    questions = [f"at {start + symbols_of(module)['global_function'][0]}"]
    assert ask(module, questions, address=start).answers == ["?"]
    assert ask(module, questions, address=start, id=build_id_of(module)).answers == [
        "global_function"]


def test_a_vmlinux_is_moved_to_where_the_kernel_was(ask, library, tmp_path):
    place(library, tmp_path / "vmlinux")
    symbols, shift = symbols_of(library), 0xffffffff81000000
    result = ask("[kernel.kallsyms]global_function", [f"at {symbols['local_function'][0] + shift}"],
                 address=symbols["global_function"][0] + shift, id=build_id_of(library),
                 symfs=tmp_path)
    assert (result.answers, result.warnings) == (["local_function"], "")


def test_hidden_addresses_are_explained(ask, tmp_path):
    (tmp_path / "kallsyms").write_text(re.sub(r"(?m)^\w+", "0" * 16, KALLSYMS))
    result = ask(KERNEL, ["at 0"], kallsyms=tmp_path / "kallsyms")
    assert result.answers == ["?"] and "as root" in result.warnings


def test_kallsyms_from_the_cache(ask, tmp_path):
    folder = tmp_path / ".debug/[kernel.kallsyms]" / ("ab" * 20)
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text(KALLSYMS)
    assert ask(KERNEL, ["at 0xffffffff81000100"], id="ab" * 20, address=0xffffffff81000000,
               env={"HOME": tmp_path}).answers == ["schedule"]


def test_this_kernel_names_only_its_own_samples(ask, perf):
    listed = dict(re.findall(r"(?m)^(\w+) T (_text|schedule)$", Path("/proc/kallsyms").read_text()))
    identifier = perf("buildid-list", "--kernel", status=None).stdout.strip()
    if len(listed) != 2 or not identifier:
        pytest.skip("the kernel hides its addresses or its build ID")
    addresses = {name: int(address, 16) for address, name in listed.items()}
    questions, anchor = [f"at {addresses['schedule']}"], addresses["_text"]
    assert ask(KERNEL, questions, address=anchor, id=identifier).answers == ["schedule"]
    for wrong, reason in [("ab" * 20, "another kernel"), ("", "no build ID")]:
        result = ask(KERNEL, questions, address=anchor, id=wrong)
        assert result.answers == ["?"] and reason in result.warnings


def test_the_vdso_is_used_only_when_it_is_the_same(ask, tmp_path):
    span = re.search(r"(?m)^(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text())
    if not span:
        pytest.skip("there is no vDSO")
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        memory.seek(int(span[1], 16))
        (tmp_path / "vdso").write_bytes(memory.read(int(span[2], 16) - int(span[1], 16)))
    address = next(address for name, (address, _) in symbols_of(tmp_path / "vdso").items()
                   if "gettimeofday" in name)
    questions = [f"at {file_offset(tmp_path / 'vdso', address)}"]
    assert "gettimeofday" in ask("[vdso]", questions, id=build_id_of(tmp_path / "vdso")).answers[0]
    assert ask("[vdso]", questions, id="ab" * 20).answers == ["?"]
