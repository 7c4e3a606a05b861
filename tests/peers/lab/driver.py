"""A browser on the web lab: BROWSER DRIVER URL. AXE names axe's script, and ASSAY the program.

With SCREENSHOTS set to a folder, every page is saved there. With STEPS set, only the steps that it names are taken.
"""

import os
import pathlib
import shlex
import subprocess
import sys

import chromium
from selenium import webdriver
from selenium.common.exceptions import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

AXE = pathlib.Path(os.environ["AXE"]).read_text()
GRAVE_FAULTS = """
    const grave = ({ impact }) => ["serious", "critical"].includes(impact);
    const brief = ({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary];
    axe.run({ resultTypes: ["violations"] }).then(({ violations }) => arguments[0](violations.filter(grave).map(brief)));
"""

browser, driver, url = sys.argv[1:]
is_chromium = "chromium" in browser


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    for flag in ["--headless", "--width=1200", "--height=1000"]:
        options.add_argument(flag)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


page = chromium.start(browser, driver) if is_chromium else start_firefox()
page.set_script_timeout(120)


def complaint():
    return page.find_element(By.ID, "problem").text


def until(condition, may_complain=False):
    def look(_):
        assert may_complain or not complaint(), complaint()
        return condition()

    passing = [StaleElementReferenceException, ElementClickInterceptedException]
    return WebDriverWait(page, 90, 0.05, passing).until(look)


def every(selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def find(selector, text="", may_complain=False):
    return until(lambda: next((e for e in every(selector) if not text or text in e.text), None), may_complain)


def centre(element):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def click(selector, text="", may_complain=False):
    until(lambda: centre(find(selector, text, may_complain)).click() or True, may_complain)


def enter(name, value, last_key=Keys.TAB):
    field = centre(find(f"[name={name}]"))
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(Keys.BACKSPACE, value, last_key)


def choose(name, value):
    Select(centre(find(f"select[name={name}]"))).select_by_value(value)


def value_of(name):
    return until(lambda: [find(f"[name={name}]").get_property("value")])[0]


def press(*keys):
    ActionChains(page).send_keys(*keys).perform()


def visit(address):
    page.get("about:blank")
    page.get(f"{url}#{address}")


def square(name, within=".table"):
    return centre(find(f"{within} [data-square={name}]"))


def tap(*squares, within=".table"):
    for name in squares:
        square(name, within).click()


def drag(element, name):
    target = square(name)
    ActionChains(page, duration=20).click_and_hold(element).move_to_element(target).release().perform()


def assay(line):
    """Starts the program in the folder that has the runs."""
    return subprocess.Popen([os.environ["ASSAY"], *shlex.split(line)], stdout=subprocess.DEVNULL)


def look_at(name):
    """The page must fit a phone and pass axe, in the light and in the dark."""
    for width, scheme in reversed(chromium.SCREENS) if is_chromium else []:
        chromium.become(page, width, scheme)
        until(lambda w=width: page.execute_script("return document.documentElement.scrollWidth") <= w, True)
        if "SCREENSHOTS" in os.environ:
            page.execute_script("scrollTo(0, 0)")
            page.save_screenshot(f"{os.environ['SCREENSHOTS']}/{name}-{width}.png")

        if not page.execute_script("return 'axe' in window"):
            page.execute_script(AXE)
        faults = page.execute_async_script(GRAVE_FAULTS)
        assert faults == [], (name, width, faults)


def script_errors():
    return [entry for entry in page.get_log("browser") if entry["source"] != "network"] if is_chromium else []


def take(*steps):
    with page:
        if is_chromium:
            chromium.become(page, *chromium.SCREENS[0])

        for step in steps:
            if step.__name__ not in os.environ.get("STEPS", step.__name__):
                continue
            try:
                step()
            except Exception:
                print(page.current_url, page.find_element(By.TAG_NAME, "body").text[:3000], script_errors(), sep="\n")
                raise
            assert script_errors() == [], step.__name__
