"""The HTML report, clicked through in headless Chromium."""
import re

import hostile
import pytest
import samples

PANELS = ["hierarchy", "data", "code", "lines", "latency", "heat", "nodes", "flame"]


def test_the_page_needs_nothing_else_and_leads_with_its_findings(hwlens, tmp_path):
    page = hwlens("report", "--format", "html", "-i",
                  samples.everything().write(tmp_path / "p")).stdout
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)
    findings = re.search('id="findings"(.*?)</section>', page, re.S)[1]
    for part in ("costliest data", "CXL memory for", "contended cache line", "3 were lost"):
        assert part in findings


@pytest.fixture(scope="module")
def browser(request, installed):
    if not request.config.getoption("--all"):
        pytest.skip("the browser needs --all")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = str(installed("chromium").path)
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,1000",
                 "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(str(installed("chromedriver").path))
    driver = webdriver.Chrome(service=service, options=options)
    yield driver
    driver.quit()


class Page:
    def __init__(self, browser, hwlens, recording, *options):
        self.browser = browser
        path = recording.with_suffix(".html")
        hwlens("report", "--format", "html", "-i", recording, "-o", path, *options)
        browser.get(path.as_uri())
        assert browser.get_log("browser") == []

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [node.get_attribute("textContent") for node in self.all(selector)]


@pytest.fixture
def page(browser, hwlens, tmp_path):
    folder = tmp_path / "hostile"
    folder.mkdir()
    return Page(browser, hwlens, hostile.recording(folder), "--symfs", folder)


def test_every_panel_is_drawn_and_events_can_be_switched(browser, hwlens, tmp_path):
    page = Page(browser, hwlens, samples.everything(rounds=30).write(tmp_path / "p"))
    assert [name for name in PANELS if not page.all(f"section#{name}")] == []
    assert page.texts("#hierarchy .box") == ["another core's cache", "remote RAM", "CXL", "L1"]
    assert len(page.all("#lines .bytes i")) == 64 and len(page.all("#lines i.written")) == 1
    assert len(page.all("#nodes tr")) == 3
    page.all("header option")[1].click()
    assert page.texts("#hierarchy .box") == ["remote RAM"] and page.all("p#flame")


def test_panels_without_data_say_why(browser, hwlens, tmp_path):
    page = Page(browser, hwlens, samples.timer().write(tmp_path / "p"))
    assert "timer measures no cache level" in page.texts("p#hierarchy")[0]
    assert "record -g" in page.texts("p#flame")[0] and page.all("section#lines")


def test_tables_sort_filter_and_lead_to_each_other(page):
    names = page.texts("#data td button")
    page.all("#data th button")[-1].click()
    assert page.texts("#data td button") == sorted(names) and len(names) == 6
    page.all("#data input")[0].send_keys("calc")
    page.all("#data td button")[0].click()
    assert page.texts("#code td button") == [hostile.NAMES[0]]
    page.all("#data td button")[0].click()
    assert len(page.all("#code td button")) == 6


def test_the_keyboard_suffices(page):
    page.all("#code td button")[0].send_keys("\n")
    assert len(page.all("#data td button")) == 1
    assert page.browser.switch_to.active_element.get_attribute("aria-pressed") == "true"
    page.all("#heat canvas")[0].send_keys("\ue014")
    assert "weight" in page.texts("#heat p")[0]
    frames = len(page.all("#flame button"))
    page.all("#flame button")[1].send_keys("\n")
    assert 1 < len(page.all("#flame button")) < frames
    light = page.all("body")[0].value_of_css_property("background-color")
    page.all("#theme")[0].send_keys("\n")
    assert page.all("body")[0].value_of_css_property("background-color") != light


def test_names_stay_text(page):
    assert page.browser.title.startswith("hwlens") and page.all("img") == []
    assert hostile.NAMES[1] in page.texts("#code td button")
    assert not re.search("[\x1b\u202e]", page.texts("main #panels")[0])
