#!/usr/bin/env python3
"""`hwlens export` beside `perf script` with the same fields, and the size of the HTML page."""
import re
import shutil
import subprocess
from pathlib import Path

from harness import HWLENS, measure, scratch, show, show_ratio
from profiles import profile

PERF_FIELDS = "time,event,pid,tid,comm,cpu,ip,sym,dso,addr,data_src,weight"


def opening(page: Path) -> None:
    """From the start of loading until the page's scripts have run and it has been laid out."""
    if not shutil.which("chromium"):
        print("chromium is not installed: the page's opening is skipped")
        return
    timed = scratch("timed.html")
    timed.write_text(page.read_text() + "<script>onload = () => { document.body.offsetHeight; "
                     "document.title = `opened in ${performance.now()}`; };</script>")
    printed = subprocess.run(
        ["chromium", "--headless=new", "--no-sandbox", "--disable-background-networking",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom", timed.as_uri()], check=True,
        text=True, capture_output=True).stdout
    seconds = float(re.findall(r"<title>opened in ([\d.]+)", printed)[0]) / 1000
    show_ratio(f"the page opens in {seconds:.2f} s: room under 1 s", 1 / seconds, goal=1)


def main() -> None:
    for samples in (1_000_000, 10_000_000):
        path = profile(samples)
        peer = measure(["perf", "script", "-i", path, "-F", PERF_FIELDS], runs=1)
        show(f"perf script, {samples:,} samples", peer)
        for form in ("csv", "jsonl"):
            ours = measure([HWLENS, "export", "--format", form, "-i", path], runs=3)
            show(f"hwlens export --format {form}", ours)
            show_ratio("faster than perf", peer.seconds / ours.seconds, goal=10)

    large, page = profile(10_000_000), scratch("report.html")
    for form in ("pprof", "folded"):
        show(f"hwlens export --format {form}, 10 million samples",
             measure([HWLENS, "export", "--format", form, "-i", large], runs=1))
    show("hwlens report --format html, 10 million samples",
         measure([HWLENS, "report", "--format", "html", "-i", large, "-o", page], runs=1))
    show_ratio(f"room under 2 MB ({page.stat().st_size / 1e6:.2f} MB)",
               2e6 / page.stat().st_size, goal=1)
    opening(page)


if __name__ == "__main__":
    main()
