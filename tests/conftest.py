"""Fixtures for the command-line tests: the program under test and its oracles."""
import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("HWLENS_BUILD", "build/sanitize")
CACHE = ROOT / "build/cache"
SHARED = ROOT.parent / "shared"

# No command of ours exits with this, so a sanitizer's finding cannot pass for a refusal.
SANITIZER_STATUS = 99
NOBODY = 65534
SAMPLING_FIXTURES = {"sandbox", "record_once"}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the heavy tests too")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("heavy") and not config.getoption("--all"):
            item.add_marker(pytest.mark.skip(reason="heavy: needs --all"))
        if item.get_closest_marker("sampled") or SAMPLING_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.flaky(reruns=2))


class Program:
    """Runs a program and checks its exit status: 0 unless told otherwise, any for None."""

    def __init__(self, path, **environment):
        self.path = Path(path)
        self.environment = {
            **os.environ,
            "LC_ALL": "C",
            "DEBUGINFOD_URLS": "",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:allocator_may_return_null=1"
                            ":disable_coredump=0",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
            **{name: str(value) for name, value in environment.items()},
        }

    def with_environment(self, **environment):
        return Program(self.path, **{**self.environment, **environment})

    def __call__(self, *arguments, status=0, env=None, binary=False, timeout=120, **options):
        if not binary:
            options.update(encoding="utf-8", errors="surrogateescape")
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        result = subprocess.run(
            [str(self.path), *map(str, arguments)], timeout=timeout,
            env={**self.environment, **{name: str(value) for name, value in (env or {}).items()}},
            **options)
        if result.returncode == SANITIZER_STATUS or status not in (None, result.returncode):
            pytest.fail(f"exit status {result.returncode} from {result.args}:\n{result.stderr}")
        return result

    def json(self, *arguments, **options):
        """The result object. The flag goes before `--`, if there is one."""
        arguments = list(arguments)
        end = arguments.index("--") if "--" in arguments else len(arguments)
        arguments[end:end] = ["--format", "json"]
        return json.loads(self(*arguments, **options).stdout)

    def rows(self, *arguments, **options):
        return self.json(*arguments, **options)["rows"]


@contextlib.contextmanager
def cache_lock(name):
    """Lets one test process at a time fill an entry of the download cache, and gives its path."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield CACHE / name


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Keeps the user's build-id cache, catalog and perf configuration out of the tests."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def hwlens(home):
    """The command, with its built-in tables only."""
    return Program(BUILD / "hwlens", HOME=home, XDG_DATA_HOME=home / "data", HWLENS_CATALOG="")


@pytest.fixture(scope="session")
def vendor_catalog(request, hwlens, tmp_path_factory):
    """The distribution's vendor tables, compiled. Give its path as HWLENS_CATALOG."""
    if not request.config.getoption("--all"):
        pytest.skip("the vendor tables need --all")
    path = tmp_path_factory.mktemp("vendor") / "vendor.catalog"
    with cache_lock("vendor-tables"):
        result = Program(ROOT / "scripts/import-catalog")(hwlens.path, "--catalog", path,
                                                          timeout=1200)
    if "apt has no kernel source" in result.stderr:
        pytest.skip(result.stderr)
    return path


@pytest.fixture(scope="session")
def vendor_hwlens(hwlens, vendor_catalog):
    """The command, with the distribution's vendor tables."""
    return hwlens.with_environment(HWLENS_CATALOG=vendor_catalog)


@pytest.fixture(scope="session")
def tool(home):
    """tool("NAME") is the program built from tests/tools/NAME."""
    return lambda name: Program(BUILD / "tests" / name, HOME=home, HWLENS_CATALOG="")


@pytest.fixture(scope="session")
def installed(home):
    """installed("NAME") is a program on PATH. Without it, the test is skipped."""
    def find(name):
        path = shutil.which(name)
        if not path:
            pytest.skip(f"{name} is not installed")
        return Program(path, HOME=home)
    return find


@pytest.fixture(scope="session")
def shared():
    """The folder of specifications and public recordings beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def perf(installed):
    """The distribution's perf."""
    return installed("perf")


@pytest.fixture(scope="session")
def newest_perf(request, home):
    """The newest perf, which --all fetches. Its sources are in `linux` beside it."""
    with cache_lock("newest-perf") as folder:
        fetch = SHARED / "tools/newest-perf"
        if not folder.exists() and request.config.getoption("--all") and fetch.exists():
            subprocess.run(["bash", fetch, folder], capture_output=True, check=False)
    if not (folder / "perf").exists():
        pytest.skip("the newest perf is not here: it needs --all, ../shared and Debian's archive")
    return Program(folder / "perf", HOME=home)


@pytest.fixture(scope="session")
def compile_program(tmp_path_factory, installed):
    """compile_program("tests/programs/x.c", "-O2") builds a program once and gives its path."""
    built = {}

    def build(source, *flags, compiler=None):
        source = ROOT / source
        compiler = compiler or ("g++" if source.suffix == ".cpp" else "gcc")
        key = (source, flags, compiler)
        if key not in built:
            output = tmp_path_factory.mktemp("program") / source.stem
            installed(compiler)(source, "-o", output, "-pthread", *flags)
            built[key] = output
        return built[key]
    return build


class Sandbox:
    """Records as an ordinary user, who cannot reach pytest's folders or perhaps the build."""

    def __init__(self, hwlens, folder, user=NOBODY):
        self.folder = Path(folder)
        self.user = {}
        self.count = 0
        if os.geteuid() == 0:
            os.chown(folder, user, NOBODY)
            self.user = dict(user=user, group=NOBODY, extra_groups=[])
        shutil.copy(BUILD / "libhwlens-heap.so", folder)
        self.hwlens = Program(shutil.copy(hwlens.path, folder), **hwlens.environment)

    def record(self, program, *arguments, options=("--source", "timer"), **more):
        """Gives the recording's path, and the finished process."""
        self.count += 1
        own = self.folder / str(self.count)
        own.mkdir()
        path = self.folder / f"{self.count}.data"
        return path, self.hwlens("record", *options, "-o", path, "--", shutil.copy(program, own),
                                 *arguments, cwd=self.folder, **self.user, **more)


@pytest.fixture(scope="session")
def sandbox(hwlens):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(hwlens, folder)
        _, probe = box.record(shutil.which("true"), status=None)
        if probe.returncode != 0 and any(cause in probe.stderr for cause in (
                "without Zydis", "this architecture", "paranoid", "seccomp")):
            pytest.skip(probe.stderr)
        yield box


@pytest.fixture(scope="module")
def recordings_made():
    return {}


@pytest.fixture
def record_once(request, recordings_made, tmp_path_factory):
    """record_once(f, ...) is f(a new folder, ...), kept for later tests. A rerun calls f anew."""
    def run(function, *arguments):
        key = request.node.execution_count, function, arguments
        if key not in recordings_made:
            # A future keeps a failure or a skip too, so that no later test waits for it again.
            with ThreadPoolExecutor() as executor:
                recordings_made[key] = executor.submit(
                    function, tmp_path_factory.mktemp("recording"), *arguments)
        return recordings_made[key].result()
    return run


@pytest.fixture(scope="session")
def can_measure(hwlens):
    """Skips the test where this user may open no event at all."""
    rows = {row["check"]: row for row in hwlens.rows("doctor")}
    if not rows["software events"]["works"]:
        pytest.skip(rows["software events"]["finding"])
    return {check for check, row in rows.items() if row["works"]}
