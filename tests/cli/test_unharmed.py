"""A program's output, exit status and signals are the same with and without hwlens."""
import contextlib
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from conftest import BUILD, NOBODY, ROOT, Program

WAYS_TO_START = ["execl", "execle", "execlp", "execve", "fexecve", "syscall", "vfork", "_Fork",
                 "clone", "posix_spawnp", "system", "popen"]


def heavy_but(plain, cases):
    return [pytest.param(case, marks=[pytest.mark.heavy] * (case not in plain)) for case in cases]


needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def folder():
    """One that any user can reach."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


@pytest.fixture(scope="module")
def build(compile_program, folder):
    def built(name, *flags, **options):
        program = compile_program(f"tests/programs/unharmed/{name}", "-O2", *flags, **options)
        copy = folder / f"{program.parent.name}-{program.name}"
        return copy if copy.exists() else shutil.copy(program, copy)
    return built


@pytest.fixture(scope="module")
def same(hwlens, can_measure, folder):
    """Runs a command both ways, and gives its output."""
    def wrapper(tool):
        if tool == "stat":
            return [hwlens.path, "stat", "-e", "task-clock", "-o", folder / "counts", "--"]
        return [hwlens.path, "record", "-q", "-N", "-o", folder / "perf.data", "--"]

    def outcome(command, ignore, **options):
        done = Program(command[0], **hwlens.environment)(*command[1:], status=None, cwd=folder,
                                                         **options)
        status = 128 - done.returncode if done.returncode < 0 else done.returncode
        return status, re.sub(ignore, "", done.stdout), re.sub(ignore, "", done.stderr)

    def compare(*command, tool="record", status=0, ignore="$^", **options):
        alone = outcome(command, ignore, **options)
        assert alone[0] == status, alone
        assert outcome([*wrapper(tool), *command], ignore, **options) == alone
        return alone[1] + alone[2]
    return compare


@pytest.mark.parametrize("case", [
    "environment", "coroutine", "false_return_address", "small_stacks", "seccomp_strict", "symbols",
    "heap_layout", "damaged_log", "exec_from_a_small_stack", "failures", "limits_midway",
    "second_libc", *heavy_but([], ["seccomp_filter", "signal_handlers", "daemonize"])])
def test_case(same, build, case):
    assert same(build("cases.c"), case)


def test_a_static_program_started_under_a_filter(same, build):
    same(build("cases.c"), "seccomp_then_exec", build("bare.c", "-static", "-nostdlib"), status=7)


def test_a_plugin_keeps_its_operator_new(same, build):
    assert same(build("cases.c"), "plugin", build("plugin.cpp", "-shared", "-fPIC")) == \
        "1 calls, 1\n"


@pytest.mark.parametrize("way", heavy_but(["execle", "vfork", "posix_spawnp", "system"],
                                          WAYS_TO_START))
def test_the_environment_of_a_child(same, build, way):
    assert "pages of" in same(build("start.c"), way, build("cases.c"), "environment")


def test_the_users_own_preload(same, build):
    script = f"{build('cases.c')} environment; grep -c libm.so /proc/$$/maps"
    assert "LD_PRELOAD=libm.so.6\n" in same("env", "LD_PRELOAD=libm.so.6", "sh", "-c", script)


def other_kinds(build, kind):
    if kind == "static":
        return [build("start.c", "-static"), "execl", shutil.which("env"), "--"]
    if kind == "musl":
        return [build("../named_heap.c", compiler="musl-gcc")]
    if not os.path.exists("/lib32/libc.so.6"):
        pytest.skip("no 32-bit libc")
    return ["/lib32/libc.so.6"]


@pytest.mark.heavy
@pytest.mark.parametrize("prefix", [[], ["env"]], ids=["command", "child"])
@pytest.mark.parametrize("kind", ["static", "musl", "32-bit"])
def test_other_kinds_of_program(same, build, kind, prefix):
    same(*prefix, *other_kinds(build, kind))


@pytest.mark.heavy
@pytest.mark.parametrize("prefix", [[], ["env"]], ids=["command", "child"])
@pytest.mark.parametrize("flags", [["-fsanitize=address"], ["-fsanitize=leak"],
                                   ["-fsanitize=address", "-static-libasan"]], ids=" ".join)
def test_a_sanitizers_report(same, build, flags, prefix):
    script = 'ASAN_OPTIONS=exitcode=23 LSAN_OPTIONS=exitcode=23:symbolize=0 exec "$@"'
    report = same("sh", "-c", script, "-", *prefix, build("leak.c", *flags), status=23,
                  ignore=r"0x[0-9a-f]+|==\d+==")
    assert "7 byte(s)" in report


def as_nobody(*command):
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *command]


@needs_root
def test_a_setuid_program(same, folder):
    program = Path(shutil.copy(shutil.which("env"), folder / "setuid-env"))
    os.chown(program, 0, NOBODY)
    program.chmod(0o4750)
    same(*as_nobody(program))
    program.unlink()


@needs_root
def test_a_root_without_the_tracker(same, installed, tmp_path):
    program = shutil.which("env")
    for path in [program, *re.findall(r"/\S+", installed("ldd")(program).stdout)]:
        (tmp_path / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / path[1:])
    assert "LC_ALL=C" in same("chroot", tmp_path, program)


@needs_root
def test_a_sandbox_that_permissions_do_not_show(same, build):
    if "no Landlock" in same(*as_nobody(build("cases.c"), "landlock_then_exec")):
        pytest.skip("this kernel has no Landlock")


@needs_root
def test_a_tracker_on_a_noexec_mount(same):
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,noexec "$0" && env'
    if subprocess.run(["unshare", "-m", "true"], check=False).returncode != 0:
        pytest.skip("this machine does not allow it")
    assert "LC_ALL=C" in same("unshare", "-m", "sh", "-c", script, BUILD)


@pytest.mark.parametrize("case, expected", [("lock_then_map", "0 1\n"), ("map_then_lock", "0\n")])
def test_locked_memory(same, build, case, expected):
    command = ["prlimit", f"--memlock={8 << 20}", build("cases.c"), case]
    assert same(*(as_nobody(*command) if os.geteuid() == 0 else command)) == expected


@pytest.mark.parametrize("limit", ["-v 3500", "-v 70000", "-d 500", "-n 4", "-s 64", "-f 0"])
def test_limits(same, limit):
    assert same("sh", "-c", f"ulimit {limit}; exec /bin/echo fits") == "fits\n"


def unusual_start():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGTERM])
    resource.setrlimit(resource.RLIMIT_NOFILE, (300, 400))
    os.dup2(1, 7)
    os.close(0)


@pytest.mark.parametrize("tool", ["record", "stat"])
@pytest.mark.parametrize("start", [None, unusual_start], ids=["usual", "unusual"])
def test_what_a_process_inherits(same, tool, start):
    options = dict(tool=tool, preexec_fn=start, close_fds=start is None)
    same("grep", "-hE", "^(Sig[BIC]|Umask|NoNewPrivs|Max)", "/proc/self/status",
         "/proc/self/limits", **options)
    same("ls", "/proc/self/fd", **options)
    same("env", "ls", "/proc/self/fd", **options)


@pytest.mark.parametrize("tool", ["record", "stat"])
def test_death_by_a_signal(same, hwlens, folder, tool):
    command = ["sh", "-c", "ulimit -c 0; kill -SEGV $$"]
    same(*command, tool=tool, status=128 + signal.SIGSEGV, ignore="hwlens: .*\n")
    output = ["-o", folder / "perf.data"] if tool == "record" else []
    assert "sh ended by signal 11" in hwlens(tool, *output, "--", *command, status=139).stderr


@pytest.mark.parametrize("tool", ["record", "stat"])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(hwlens, can_measure, build, folder, tool, send):
    sent = [signal.SIGHUP, signal.SIGHUP, signal.SIGINT, signal.SIGINT, signal.SIGINT,
            signal.SIGTERM, signal.SIGQUIT, signal.SIGUSR1, signal.SIGWINCH, signal.SIGRTMIN,
            *[signal.SIGTSTP, signal.SIGCONT, signal.SIGTTOU, signal.SIGCONT] * 100,
            signal.SIGURG, signal.SIGIO, signal.SIGXCPU, signal.SIGXFSZ]
    command = [hwlens.path, tool, "-o", folder / "output", "--", build("signals.c")]
    with subprocess.Popen(command, env=hwlens.environment, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            for number in sent:
                send(process.pid, number)
                assert process.stdout.readline() == f"{number:d}\n"
        finally:
            os.kill(process.pid, signal.SIGRTMIN + 1)
        assert process.stdout.read() == ""
    assert process.returncode == 3


@pytest.fixture(params=["record", "stat"])
def job(request, hwlens, can_measure, folder):
    """Starts a script under hwlens as a shell starts a job, in a process group of its own."""
    with contextlib.ExitStack() as cleanup:
        def start(script, **options):
            command = [hwlens.path, request.param, "-o", folder / "output", "bash", "-c", script]
            process = cleanup.enter_context(subprocess.Popen(
                command, env=hwlens.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL, text=True, preexec_fn=os.setpgrp, **options))
            cleanup.callback(lambda: process.poll() is None and os.killpg(process.pid, 9))
            return process
        yield start


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def stop_of(process):
    return wait_until(lambda: os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG)).si_status


def is_stopped(pid):
    return ") T " in Path(f"/proc/{pid}/stat").read_text()


def test_the_command_and_hwlens_stop_and_continue_as_one(job):
    process = job("echo $$; while read line; do echo $line; done; exit 3")
    command = int(process.stdout.readline())
    targets = [process.pid, -process.pid, command]
    for stopped, number, continued in [
        *[(one, signal.SIGTSTP, other) for one in targets for other in targets],
        (command, signal.SIGSTOP, process.pid), (-process.pid, signal.SIGSTOP, process.pid),
    ]:
        os.kill(stopped, number)
        assert stop_of(process) == number
        wait_until(lambda: is_stopped(command))
        os.kill(continued, signal.SIGCONT)
        wait_until(lambda: not is_stopped(command) and not is_stopped(process.pid))
        wait_until(lambda: "ShdPnd:\t" + "0" * 16 in
                   Path(f"/proc/{process.pid}/status").read_text())
    process.stdin.close()
    assert process.wait(20) == 3


def test_a_command_that_is_killed_while_stopped(job):
    process = job("echo $$; kill -STOP $$")
    command = int(process.stdout.readline())
    assert stop_of(process) == signal.SIGSTOP
    os.kill(command, signal.SIGKILL)
    assert process.wait(20) == 128 + signal.SIGKILL


@pytest.mark.parametrize("tool", ["record", "stat"])
@pytest.mark.parametrize("trap, status", [("", -signal.SIGINT), ("trap 'exit 130' INT;", 130)])
def test_control_c_ends_hwlens_as_it_ends_the_command(hwlens, can_measure, tmp_path, tool, trap,
                                                      status):
    keyboard, terminal = os.openpty()
    command = ["setsid", "--ctty", hwlens.path, tool, "-o", tmp_path / "output", "sh", "-c",
               f"{trap} echo ready; while :; do :; done"]
    with subprocess.Popen(command, env=hwlens.environment, stdin=terminal, stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        assert job.stdout.readline() == b"ready\n"
        os.write(keyboard, b"\x03")
        assert job.wait(20) == status
    os.close(keyboard)
    os.close(terminal)
    assert (tmp_path / "output").stat().st_size > 0


def test_the_other_end_notices_when_the_command_closes_a_pipe(job):
    ready, theirs = os.pipe()
    process = job(f"exec >&- {theirs}>&-; read; exit 3", pass_fds=[theirs])
    os.close(theirs)
    with open(ready) as extra:
        for pipe in (process.stdout, extra):
            assert select.select([pipe], [], [], 20)[0] and pipe.read() == ""
    process.stdin.close()
    assert process.wait(20) == 3


@pytest.mark.heavy
def test_a_stopped_recorder_does_not_hold_the_program_for_long(hwlens, can_measure, build, folder):
    script = f"kill -STOP $PPID; {build('cases.c')} seccomp_filter; kill -CONT $PPID"
    done = hwlens("record", "-N", "-o", folder / "perf.data", "--", "sh", "-c", script)
    assert done.stdout == "survived\n" * 2 and "was held up" in done.stderr


PYTHON = """
import concurrent.futures, ctypes, hashlib, multiprocessing, os, sqlite3, subprocess
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(lambda n: len(str(list(range(n)))), range(300))))
with multiprocessing.Pool(2) as pool:
    print(pool.map(abs, [-1, 2]))
print(sqlite3.connect(":memory:").execute("select 1").fetchall(), hashlib.md5(b"").hexdigest())
print(subprocess.check_output(["env"]), os.system("env"), sorted(os.listdir("/proc/self/fd")))
"""
SOURCE = ROOT / "tests/programs/named_heap.c"
REAL_PROGRAMS = {
    "bash": "bash -c 'for i in 1 2 3; do (echo $i | tr 1 x) & wait; done; declare -x; type ls'",
    "sort": "seq 200000 | sort -r --parallel=2 | sort -n | cksum",
    "xz": "seq 100000 | xz -T2 -1 | xz -d | gzip | cksum",
    "tar": f"tar cf - -C {ROOT} include | tar tf - | sort",
    "find": f"find {ROOT}/include -type f -exec wc {{}} + | sort | awk '{{print $1}}' | xargs",
    "perl": "perl -e '%h = map { $_, [$_] } 1..50000; print scalar(keys %h), `env`; fork and wait'",
    "python3": f"{sys.executable} -c '{PYTHON}'",
    "git": "printf 'a\\n' | git hash-object --stdin; git -c alias.e='!env' e",
    "make": "printf 'all: a b\\na b:\\n\\t@env\\n' | make -f -",
    "gcc": f"gcc -O2 -c {SOURCE} -o x.o && gcc x.o -o x && cksum x",
    "clang": f"clang -O2 -S {SOURCE} -o - | cksum",
    "cmake": "cmake -E environment; cmake -E sha256sum /bin/sh",
    "ldd": "ldd /bin/sh | cut -d'(' -f1",
    "timeout": "timeout 0.05 sleep 10; echo $?",
    "sqlite3": "sqlite3 :memory: 'select sum(value) from generate_series(1, 99999)' '.shell env'",
    "strace": "strace -qq -e trace=write /bin/echo traced",
    "gdb": "gdb -nx -q -batch -ex run --args /bin/echo debugged | grep -c debugged",
    "valgrind": "valgrind -q --tool=none /bin/echo emulated",
    "java": "java -version",
    "go": "go version; go env GOARCH",
    "node": "node -e 'console.log(child_process.execSync(\"env\").toString())'",
}


@pytest.mark.parametrize("name", heavy_but(["bash", "git", "make", "ldd"], REAL_PROGRAMS))
def test_real_program(same, installed, name):
    installed(name)
    assert same("sh", "-c", REAL_PROGRAMS[name])


def test_the_tracker_exports_nothing_and_needs_no_library(installed):
    tables = installed("readelf")("-dW", "--dyn-syms", BUILD / "libhwlens-heap.so").stdout
    assert "NEEDED" not in tables
    assert set(re.findall(r"(?:GLOBAL|WEAK) +\w+ +(\w+)", tables)) == {"UND"}
