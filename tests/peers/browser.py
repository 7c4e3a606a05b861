"""Opens a report in Chromium, as a desktop in daylight and as a phone in the dark: CHROMIUM DRIVER REPORT."""

import pathlib
import sys

import chromium
from selenium.webdriver.common.by import By

report = sys.argv[3]

with chromium.start(*sys.argv[1:3]) as page:
    colours = set()
    for width, scheme in chromium.SCREENS:
        chromium.become(page, width, scheme)
        page.get(pathlib.Path(report).resolve().as_uri())
        assert page.execute_script("return document.documentElement.scrollWidth") <= width
        assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
        assert page.find_element(By.TAG_NAME, "h2").text == "Conclusions"
        charts = page.find_elements(By.TAG_NAME, "svg")
        assert len(charts) >= 5 and all(chart.size["height"] > 50 for chart in charts)
        colours.add(page.find_element(By.CSS_SELECTOR, "svg text").value_of_css_property("fill"))
    assert len(colours) == 2, "the charts do not follow the colour scheme"

    assert len(page.find_elements(By.TAG_NAME, "script")) == 1
    assert "<script>alert(1)</script>" in page.find_element(By.TAG_NAME, "body").text

    table = page.find_element(By.TAG_NAME, "table")
    for is_descending in [True, False]:
        table.find_elements(By.TAG_NAME, "button")[1].click()
        values = [float(cell.text) for cell in table.find_elements(By.CSS_SELECTOR, "td:nth-child(2)")]
        assert len(set(values)) > 1 and values == sorted(values, reverse=is_descending), values
    assert page.get_log("browser") == []
