"""Headless Chromium, for the tests of the HTML report."""

import json
import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1400,900",
]
PATIENCE_SECONDS = 30
# scripts/test looks for these words.
NO_BROWSER = "there is no browser to test in"


class Page:
    """A report in the browser. Elements are named by CSS selectors, and waited for."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, path, ready=".ready #listing > *", **fragment):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + (f"#{urlencode(fragment)}" if fragment else ""))
        self.one(ready)

    def until(self, condition):
        from selenium.common.exceptions import StaleElementReferenceException
        from selenium.webdriver.support.wait import WebDriverWait

        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.02, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def script(self, body, *arguments):
        return self.driver.execute_script(body, *arguments)

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def text(self, selector):
        return self.until(lambda: self.texts(selector))[0]

    def settle(self):
        """Waits for the events that an action has queued, such as a change of the address."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def click(self, selector):
        self.one(selector).click()
        self.settle()

    def press(self, *keys):
        """Types into whatever has the focus. A name in capitals, such as ENTER, is that key."""
        from selenium.webdriver import ActionChains, Keys

        for key in keys:
            ActionChains(self.driver, duration=0).send_keys(getattr(Keys, key, key)).perform()
            self.settle()

    def go_back(self):
        self.driver.back()
        self.settle()

    def focused(self):
        return self.driver.switch_to.active_element

    def is_in_view(self, element):
        """Whether both ends of it are in the window, with nothing over them."""
        body = """
            const box = arguments[0].getBoundingClientRect();
            return [box.left + 3, box.right - 3].every(
                (x) => arguments[0].contains(document.elementFromPoint(x, (box.top + box.bottom) / 2)));
        """
        return self.script(body, element)

    def overflow(self, selector):
        return self.script("return arguments[0].scrollWidth - arguments[0].clientWidth", self.one(selector))

    @contextmanager
    def narrow(self):
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False
        )
        try:
            yield
        finally:
            self.devtools("Emulation.clearDeviceMetricsOverride")

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def complaints(self):
        """The console messages and the requests for anything but the page, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            request["request"]["url"]
            for request in requests
            if request["documentURL"].startswith("file:")
            and request["type"] != "Document"
            and not request["request"]["url"].startswith("data:")
        ]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver_program = shutil.which("chromedriver")
    if not program or not driver_program:
        pytest.skip(f"{NO_BROWSER}: chromium and chromedriver are not both on PATH")
    if program.startswith("/snap/"):
        pytest.skip(f"{NO_BROWSER}: a snap cannot read the tests' temporary files")
    webdriver = pytest.importorskip("selenium.webdriver", reason=f"{NO_BROWSER}: Selenium is missing")

    options = webdriver.ChromeOptions()
    options.binary_location = program
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(
        service=webdriver.chrome.service.Service(driver_program), options=options
    ) as driver:
        yield Page(driver)
