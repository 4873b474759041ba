"""The HTML report, in Chromium."""

import os
import shutil
from dataclasses import replace

import pytest
from histories import TARGET, TRANSACTION_CASES
from samples import CASES, EXAMPLES
from scanning import DOUBLER, results_of, shipped_detector
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from casper.graph import build_graph, read_history
from casper.reports.html import write_html

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="install chromium and chromium-driver")


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        wait = WebDriverWait(self.browser, 30, poll_frequency=0.02)
        return wait.until(lambda browser: browser.find_element(By.CSS_SELECTOR, selector))

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent.trim())"
        return self.browser.execute_script(script, selector)

    def column(self, number):
        return self.texts(f"#rows td:nth-child({number})")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # No name resolves, so the page is offline.
    arguments = ["--headless=new", "--window-size=1280,900", "--host-resolver-rules=MAP * ~NOTFOUND"]
    for argument in [*arguments, "--disable-dev-shm-usage", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(results):
        with (tmp_path / "report.html").open("w", encoding="utf-8") as stream:
            write_html(results, stream)
        browser.get((tmp_path / "report.html").as_uri())
        return Page(browser)

    yield show
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_list_sorts_filters_and_groups(show):
    page = show(results_of(EXAMPLES, CASES / "source_shapes", CASES / "proxy.json"))
    assert page.column(1) == [*["ponzi"] * 3, "not_assessed", "not_ponzi", "not_ponzi"]
    names = ["Club", "Crowdfund", "DailyYield", "Doubler", "Escrow", "Front"]
    for expected in (names, names[::-1]):
        page.find("th[data-key=contract] button").click()
        assert page.column(3) == expected
    assert page.column(5)[-1] == "6"
    page.find("#grouped").click()
    Select(page.find("#verdict")).select_by_visible_text("ponzi")
    assert len(page.column(1)) == 8
    page.find("#search").send_keys("SOURCIFY")
    assert page.column(3) == ["Club"]


def test_a_result_shows_its_path_and_its_marked_source(show):
    page = show(results_of(CASES / "remapped.json", EXAMPLES / "escrow.sol"))
    page.find("mark")
    assert page.texts(".step b") == ["Money comes in", "It is recorded", "Money goes out"]
    assert page.texts("mark") == ["owed.push(msg.value * 3 / 2);", "line[i].transfer(owed[i]);"]
    assert page.find(".numbers").size["height"] == page.find(".code").size["height"]
    Select(page.find("#detail select")).select_by_visible_text("src/Club.sol")
    page.find(".code:not(:has(mark))")
    assert "contract Club is Queue" in page.texts(".code")[0]
    page.find(".step.payout").click()
    page.find("mark.payout")
    page.find("#rows tr").send_keys(Keys.ARROW_DOWN)
    assert (page.texts("h2"), page.texts(".step")) == (["Escrow"], [])


def test_text_stays_text(show):
    markup = '</script><!--<script><img src=x onerror="document.title=1">$style'
    source = DOUBLER.replace("next += 1;", f"next += 1; // {markup}\u202e\udcff").replace("\n", "\r")
    result = shipped_detector().scan({markup: source})
    page = show(
        [replace(result, contract=markup, reason=markup, warnings=[markup + "!"], history={markup: markup})]
    )
    assert page.find("mark.payout").text.strip() == "queue[next].account.transfer(queue[next].owed);"
    assert f"{markup}\\u202e" in page.texts(".code")[0]
    assert page.column(4) == page.texts("h2") == [markup]
    assert (page.browser.title, page.texts("img")) == ("CASPER report", [])


def test_a_history_is_plotted(show):
    graph = build_graph(read_history(TRANSACTION_CASES / "web_csv"))
    [result] = results_of(EXAMPLES / "doubler.sol")
    page = show([replace(result, history={"address": TARGET, "accounts_lost": 0}, transactions=graph)])
    picture = page.find("#detail img[src]")
    WebDriverWait(page.browser, 30).until(lambda _: picture.get_property("naturalWidth"))
    assert (picture.get_property("naturalWidth"), page.texts("dd")[:2]) == (1000, [TARGET, "0"])


def test_five_thousand_contracts_are_shown_a_page_at_a_time(show):
    base = results_of(EXAMPLES)
    page = show(
        replace(base[number % 4], id=f"row{number:04}", fingerprint=f"f{number}", in_baseline=number < 4000)
        for number in range(5000)
    )
    page.find("th[data-key=id] button").click()
    page.find("#next").click()
    assert page.column(4) == [f"row{number:04}" for number in range(100, 200)]
    assert page.texts("#range") == ["101 to 200 of 5000"]
    assert len(page.texts("script[id^=blob]")) == 4
    page.find("#only-new").click()
    assert page.texts("#range") == ["1 to 100 of 1000"]
    page.find("#search").send_keys("row4998")
    page.find("#rows tr").click()
    assert "transfer" in page.find("mark.payout").text
