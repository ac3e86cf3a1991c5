"""The HTML pages, clicked through in headless Chromium."""
import re
import subprocess

import hostile
import pytest
import samples
import words
from conftest import ROOT
from recordings import CONTEXT_USER, MEMORY_FIELDS, Recording

ESCAPE, RIGHT, DOWN = "\ue00c", "\ue014", "\ue015"
VIEWS = ["summary", "data", "data&id=0", "code", "code&id=0", "sharing", "sharing&id=0", "memory",
         "heat", "flame"]


def functions(folder, names, weights):
    """Function N has `weights[N]` cycles, all on the file /data/N, in code of a JIT map."""
    (folder / "tmp").mkdir()
    made = Recording()
    made.event(fields=MEMORY_FIELDS + " CALLCHAIN")
    made.mmap(0x400000, 0x100 * len(names))
    (folder / "tmp/perf-1000.map").write_text(
        "".join(f"{0x400000 + 0x100 * at:x} 100 {name}\n" for at, name in enumerate(names)))
    for at, weight in enumerate(weights):
        ip, address = 0x400000 + 0x100 * at, 0x10000000 + 0x1000 * at
        made.mmap(address, 0x1000, f"/data/{at}.{names[at][:200]}", access="rw-p")
        made.sample(ip=ip, addr=address, weight=weight, data_src=words.FAR_DRAM,
                    callchain=[CONTEXT_USER, ip, 0x400001])
    return made.write(folder / "perf.data")


def findings(page):
    return re.search('id="findings"(.*?)</section>', page, re.S)[1]


def test_the_page_needs_nothing_else_and_leads_with_its_findings(hwlens, tmp_path):
    page = hwlens("report", "--format", "html", "-i",
                  samples.everything().write(tmp_path / "p")).stdout
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)
    for part in ("costliest data", "costliest level is CXL", "contended cache line", "3 were lost"):
        assert part in findings(page)


@pytest.mark.heavy
def test_a_large_recording_has_exact_totals_and_estimated_parts(hwlens, tmp_path):
    made = Recording()
    made.event()
    for start, name in ((0x400000, "reader"), (0x500000, "writer"), (0x600000, "rare")):
        made.mmap(start, 0x1000, f"/bin/{name}")
    made.mmap(0x10000000, 0x1000, "/data/hot", access="rw-s")
    made.mmap(0x20000000, 0x1000, "/data/cold", access="rw-s")
    for _ in range(3000):
        for ip, address, count in ((0x400000, 0x10000000, 400), (0x500000, 0x10000000, 200),
                                   (0x400000, 0x20000000, 120), (0x500000, 0x20000000, 80)):
            made.sample(ip=ip, addr=address, weight=100, data_src=words.DRAM, count=count)
    made.sample(ip=0x600000, addr=0x20000000, weight=100, data_src=words.DRAM)
    path = made.write(tmp_path / "p")
    page, other = (hwlens("report", "--format", "html", "-i", path, "-j", jobs).stdout
                   for jobs in (1, 3))
    assert page == other and '"rare"' in page
    said = findings(page)
    assert re.search(r"costliest data is [^%]*hot[^%]* 75\.0%", said)
    assert re.search(r"costliest code is [^%]*reader[^%]* 65\.0%", said)
    assert float(re.search(r"costliest use, with ([\d.]+)%", said)[1]) == pytest.approx(50, abs=0.3)
    assert "estimated from one sample in 6." in said
    filtered = findings(hwlens("report", "--format", "html", "-i", path, "-t", "load").stdout)
    assert "costliest use, with 50.0%" in filtered and "one sample in" not in filtered


def test_addresses_outside_any_mapping_do_not_count_as_named(hwlens, tmp_path):
    made = Recording()
    made.event(fields=MEMORY_FIELDS)
    made.mmap(0x10000, 0x1000, "/data/table", access="rw-p")
    for address, weight in ((0x10000, 40), (0x900000, 60)):
        made.sample(addr=address, weight=weight, data_src=words.FAR_DRAM)
    text = findings(hwlens("report", "--format", "html", "-i", made.write(tmp_path / "p")).stdout)
    assert "40.0% goes to data that has a name; 60.0% to addresses outside" in text
    assert re.search(r"costliest data that has a name is \[table\], with 40.0%", text)


def test_findings_do_not_contradict_each_other(hwlens, tmp_path):
    made = Recording()
    made.event(fields=MEMORY_FIELDS)
    for source, count in ((words.word(flags=words.FILL_BUFFER | words.HIT), 9), (words.L1_HIT, 3)):
        made.sample(addr=64, weight=10, data_src=source, count=count)
    text = findings(hwlens("report", "--format", "html", "-i", made.write(tmp_path / "p")).stdout)
    assert "costliest level is fill buffer" in text and "75% goes to fill buffers" in text
    assert "Too few samples of loads and stores: 12," in text
    assert "cannot be told" not in text and "12 of 12" not in text


def test_many_long_names_still_make_a_small_page(hwlens, tmp_path):
    names = [f"f{at}" + "<>" * 200 for at in range(9000)]
    page = hwlens("report", "--format", "html", "--symfs", tmp_path, "-i",
                  functions(tmp_path, names, range(9000, 0, -1))).stdout
    assert "f1\\u003c" in page and len(page.encode()) < 2_000_000


@pytest.fixture(scope="module")
def browser(request, installed):
    if not request.config.getoption("--all"):
        pytest.skip("the browser needs --all")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = str(installed("chromium").path)
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-gpu",
                 "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(str(installed("chromedriver").path))
    driver = webdriver.Chrome(service=service, options=options)
    yield driver
    driver.quit()


class Page:
    def __init__(self, browser, hwlens, folder, *arguments, command="report"):
        self.browser, self.path = browser, folder / f"page{len(list(folder.iterdir()))}.html"
        hwlens(command, "--format", "html", "-o", self.path, *arguments)
        self.resize(1280)
        browser.get(self.path.as_uri())
        self.settle()

    def settle(self):
        """The page redraws in a task of its own."""
        self.browser.execute_async_script("setTimeout(() => setTimeout(arguments[0], 20))")
        assert self.browser.get_log("browser") == []

    def resize(self, width):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})

    def go(self, view):
        self.browser.get(f"{self.path.as_uri()}#view={view}")
        self.settle()

    def back(self):
        self.browser.back()
        self.settle()

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def click(self, selector, index=0):
        self.all(selector)[index].click()
        self.settle()

    def press(self, keys):
        self.browser.switch_to.active_element.send_keys(keys)
        self.settle()

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)",
            selector)

    def check_widths(self, views):
        for width in (400, 1280):
            self.resize(width)
            for view in views:
                self.go(view)
                assert self.all("section")
                assert self.browser.execute_script(
                    "return document.documentElement.scrollWidth") <= width, view


def test_every_view_is_drawn_and_back_restores_the_event(browser, hwlens, tmp_path):
    recording = samples.everything(rounds=30).write(tmp_path / "p")
    page = Page(browser, hwlens, tmp_path, "-i", recording)
    page.check_widths(VIEWS)
    page.go("sharing")
    assert "1000" in page.texts("#lines td") and len(page.all("#threads tr")) == 3
    page.click("#lines td a")
    assert len(page.all(".piece")) == 2 and len(page.all(".piece.written")) == 1
    page.go("memory")
    levels = ["another core's cache", "remote RAM", "CXL", "L1"]
    assert page.texts("#hierarchy td.main") == levels and len(page.all("#nodes tr")) == 3
    assert "Median 514 cycles" in page.texts("#latency")[0]
    assert int(page.texts("#latency .axis span")[-1].replace(",", "")) > 529
    page.click("#event option", 1)
    assert page.texts("#hierarchy td.main") == ["remote RAM"]
    page.back()
    assert page.texts("#hierarchy td.main") == levels and page.all("#event option")[0].is_selected()


def test_functions_of_one_name_stay_apart(browser, hwlens, tmp_path):
    recording = functions(tmp_path, ["main", "lookup", "lookup"], [6, 70, 24])
    page = Page(browser, hwlens, tmp_path, "-i", recording, "--symfs", tmp_path)
    page.go("code")
    assert page.texts("#code [data-label=Share]") == ["70.0%", "24.0%", "6.0%"]
    page.click("#code td a", 1)
    assert page.texts("#used td a") == ["[2.lookup]"]
    assert page.texts("#callers td.main") == ["main"]
    page.click("#used td a")
    assert page.texts("#uses [data-label=Share]") == ["24.0%"]
    assert page.texts("#callers [data-label='Called from']") == ["main"]
    page.go("flame")
    widths = [frame.size["width"] for frame in page.all(".flame a")[-3:]]
    assert page.texts(".flame a").count("lookup") == 2
    assert [round(100 * width / sum(widths)) for width in widths] == [6, 70, 24]


def test_a_page_says_what_selected_its_samples(browser, hwlens, tmp_path):
    recording = functions(tmp_path, ["main", "lookup"], [6, 70])
    assert Page(browser, hwlens, tmp_path, "-i", recording).all("#selection") == []
    for command, inputs in (("report", ["-i", recording]), ("diff", [recording, recording])):
        page = Page(browser, hwlens, tmp_path, *inputs, "--symfs", tmp_path, "--pid", 1000,
                    "--where", "sym~look", command=command)
        assert "selected by process, --where sym~look." in page.texts("#selection")[0]


def test_the_filter_sees_every_row_and_is_kept_in_the_url(browser, hwlens, tmp_path):
    names = [f"f{at}" for at in range(1996)] + ["malloc"]
    page = Page(browser, hwlens, tmp_path, "--symfs", tmp_path, "-i",
                functions(tmp_path, names, range(1997, 0, -1)))
    page.go("data")
    assert "holds 1,000 of 1,997 objects" in page.texts("#data")[0]
    page.go("code")
    assert page.texts("#code [role=status]") == ["Showing 25 of 1,997 rows."]
    page.press("/")
    page.press("mall")
    page.click("#code td a")
    page.back()
    assert page.texts("#code td a") == ["malloc"]
    assert page.all("input")[0].get_attribute("value") == "mall"
    page.all("input")[0].send_keys("x")
    assert "None of the 1,997 rows matches" in page.texts("#code [role=status]")[0]
    page.press(ESCAPE)
    page.click("#code th button")
    assert page.texts("#code td a") == sorted(names)[:25]
    page.click("#code .more")
    assert len(page.texts("#code td a")) == 1997


@pytest.fixture
def page(browser, hwlens, tmp_path):
    return Page(browser, hwlens, tmp_path, "-i", hostile.recording(tmp_path), "--symfs", tmp_path)


def test_the_keyboard_suffices(page):
    page.go("code")
    page.all("#code td a")[0].send_keys(DOWN)
    page.press("\n")
    assert "id=1" in page.browser.current_url
    page.press(ESCAPE)
    assert page.browser.switch_to.active_element == page.all("#code td a")[1]
    page.go("heat")
    start = page.all(".cursor")[0].location
    page.press("\t")
    page.press(RIGHT)
    assert page.all(".cursor")[0].location["x"] > start["x"]
    assert re.search("% of the latency at .* s, from 0x10000 ", page.texts(".readout")[0])
    page.go("flame")
    frames = len(page.all(".flame a"))
    page.press(DOWN + RIGHT + "\n")
    assert 1 < len(page.all(".flame a")) < frames
    page.press(ESCAPE)
    assert len(page.all(".flame a")) == frames
    light = page.all("body")[0].value_of_css_property("background-color")
    page.all("#theme")[0].send_keys("\n")
    assert page.all("body")[0].value_of_css_property("background-color") != light


def test_names_stay_text(page):
    for view in VIEWS:
        page.go(view)
        assert page.browser.title.startswith("hwlens") and page.all("img") == []
        assert not re.search("[\x1b\u202e]", "".join(page.texts("header, main")))
    page.go("code")
    assert hostile.NAMES[1] in page.texts("#code td a")


@pytest.mark.sampled
def test_the_first_screen_leads_to_the_line_of_a_real_program(browser, hwlens, tmp_path):
    source, program, data = ROOT / "examples/order_book.c", tmp_path / "book", tmp_path / "p"
    subprocess.run(["cc", "-O2", "-g", "-o", program, source], check=True)
    hwlens("record", "-o", data, "--", program)
    statement = "total += order->price;"
    line = [text.strip() for text in source.read_text().splitlines()].index(statement) + 1
    page = Page(browser, hwlens, tmp_path, "-i", data)
    names = page.texts(".step b")
    assert "struct order[]" in names[0]
    assert names[1:] == ["struct order.price", f"order_book.c:{line} in price_orders"]
    assert page.all("#advice li")[0].location["y"] < 800
    assert page.texts(".piece b")[:5] == ["id", "price", "quantity", "venue", "client"]
    hot, cold = (page.browser.execute_script(
        "return [...arguments[0].querySelectorAll('b')].map(node => node.textContent)", part)
        for part in page.all(".cache-lines")[-2:])
    assert hot == ["price"] and sorted(cold) == ["client", "id", "quantity", "venue"]
    page.click(".step", 2)
    assert statement in page.texts("#source .chosen")[0] and page.all("#instructions .chosen")
    page.check_widths(VIEWS[:5])
    assert "total += order" in page.path.read_text()
    shared = Page(browser, hwlens, tmp_path, "-i", data, "--no-source")
    assert "total += order" not in shared.path.read_text()
    assert shared.texts(".step b") == names


def test_two_recordings_are_compared(browser, hwlens, tmp_path):
    paths = []
    for name, weights in (("before", [75, 25]), ("after", [25, 25])):
        (tmp_path / name).mkdir()
        paths.append(functions(tmp_path / name, ["slow", "same"], weights))
    page = Page(browser, hwlens, tmp_path, *paths, "--symfs", tmp_path / "after", command="diff")
    rows = zip(*(page.texts(f"#by-sym [data-label='{label}']")
                 for label in ("Name", "Share before", "After")))
    assert sorted(rows) == [("same", "25.0%", "50.0%"), ("slow", "75.0%", "50.0%")]
    page.check_widths(["changes"])
