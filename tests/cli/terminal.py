"""A shell in a tmux of the test's own, to press keys in and read the screen of."""
import contextlib
import json
import re
import shlex
import time

from conftest import BUILD

PATIENCE = 60
PROMPT = "ready>"


def eventually(probe, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return found


class Terminal:
    def __init__(self, tmux, hwlens, folder):
        self.folder = folder
        self.tmux = tmux.with_environment(**{
            **hwlens.environment, "LC_ALL": "C.UTF-8", "NO_COLOR": "",
            "LINES": "24", "COLUMNS": "80",
            "PATH": f"{BUILD}:{hwlens.environment['PATH']}"})

    def __call__(self, *arguments, **options):
        # A socket's path is limited, so it is relative.
        return self.tmux("-u", "-S", "socket", "-f", "/dev/null", *arguments, cwd=self.folder,
                         **options).stdout

    def text(self, *options):
        return self("capture-pane", "-p", *options)

    def fact(self, name):
        return self("display-message", "-p", f"#{{{name}}}").strip()

    def wait(self, pattern):
        """The whole screen, once it matches and has stopped changing."""
        def settled():
            text = self.text()
            return re.search(pattern, text, re.M) and text == self.text() and text
        return eventually(settled, lambda: f"no {pattern!r} in\n{self.text()}")

    def press(self, *keys, until=None):
        self("send-keys", *keys)
        return until and self.wait(until)

    def run(self, *words, until, before=""):
        """The shell notes the terminal's modes, and the command its process ID."""
        (self.folder / "run").write_text(
            f"echo $$ > pid; {before} exec {shlex.join(map(str, words))}", errors="surrogateescape")
        return self.press("clear; stty -g > modes; bash run", "Enter", until=until)

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    def status_once_restored(self):
        self.wait(rf"{PROMPT}$")
        text = self.press("s=$?; stty -g | cmp - modes && echo status=$s", "Enter",
                          until=r"status=\d|differ")
        assert [self.fact(name) for name in ("alternate_on", "cursor_flag", "keypad_flag")] == [
            "0", "1", "0"]
        return int(re.findall(r"status=(\d+)", text)[-1])

    def rows(self):
        """The share and samples of each row that is shown."""
        return [(share, int(samples.replace(",", ""))) for share, samples
                in re.findall(r"^[> ] +([\d.]+)% [^\d]*([\d,]+)  ", self.text(), re.M)]

    def reported(self):
        """The same from the command that the browser shows, as a shell runs it."""
        page = self.press("c", until=r"^ Esc back")
        self.press("c", until=r"^ Enter open")
        command = re.search(r"^hwlens (.*\\\n)*.*", page, re.M)[0]
        shell = type(self.tmux)("bash", **self.tmux.environment)
        rows = json.loads(shell("-c", command + " --format json", cwd=self.folder).stdout)["rows"]
        return [(f"{row['percent']:.2f}", row["samples"]) for row in rows]


@contextlib.contextmanager
def opened(installed, hwlens, folder):
    terminal = Terminal(installed("tmux"), hwlens, folder)
    terminal("new-session", "-d", "-x", 80, "-y", 24, "env", f"PS1={PROMPT} ", "sh", "-i")
    try:
        terminal.wait(PROMPT)
        yield terminal
    finally:
        terminal("kill-server", status=None)
