"""Drives a real browser by real input, and reads from a page only what a person would see."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

SCREENS = {"desktop": (1280, 720), "projector": (1920, 1080), "phone": (390, 720)}
SCREENS["phone on its side"] = (720, 360)
PROGRAMS = {
    "chromium": (["chromium", "chromium-browser", "google-chrome"], "chromedriver"),
    "firefox": (["firefox-esr", "firefox"], "geckodriver"),
}
PATIENCE = 30  # seconds; only a failure waits so long

# On screen, and neither clipped by a scrolled box nor covered, at its middle and near two corners.
_IN_VIEW = """
const [element] = arguments, {x, y, width, height} = element.getBoundingClientRect();
return width > 0 && [0.05, 0.5, 0.95].every((share) =>
  element.contains(document.elementFromPoint(x + share * width, y + share * height)));"""


def programs(name):
    """The browser and its driver, or None for one that is not installed."""
    browsers, driver = PROGRAMS[name]
    return next(filter(None, map(shutil.which, browsers)), None), shutil.which(driver)


def _chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs("chromium")
    off = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["headless", "no-first-run", *(f"disable-{feature}" for feature in off)]
    flags.append("host-resolver-rules=MAP * ~NOTFOUND")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    preferences = {"download.default_directory": str(downloads)}
    preferences["profile.default_content_setting_values.automatic_downloads"] = 1
    options.add_experimental_option("prefs", preferences)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = programs("firefox")
    options.add_argument("--headless")
    preferences = {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@contextmanager
def browser(name, downloads):
    with {"chromium": _chromium, "firefox": _firefox}[name](downloads) as driver:
        yield Reader(driver, downloads)


class Reader:
    """A person at a screen. On a phone, a click is a tap."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.screen = driver, downloads, None
        self.errors = []
        driver.script.add_javascript_error_handler(self.errors.append)

    def open(self, path, screen="desktop", fragment=""):
        self.driver.get("about:blank")  # or a change of fragment alone would not load afresh
        if screen != self.screen:
            self.screen, (width, height) = screen, SCREENS[screen]
            self.driver.browsing_context.set_viewport(
                context=self.driver.current_window_handle,
                viewport={"width": width, "height": height},
            )
        self.driver.get(path.as_uri() + fragment)
        return self

    def all(self, css):
        return self.driver.find_elements("css selector", css)

    def texts(self, css):
        """Of the elements that are displayed."""
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
            ".map((e) => (e.innerText ?? e.textContent).replaceAll('\\u00a0', ' ').trim())",
            css,
        )

    def text(self, css):
        (text,) = self.texts(css)
        return text

    def find(self, text, css="button", nth=0):
        """The displayed element of this kind that has this text in it."""
        found = self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((e) => e.checkVisibility() && e.textContent.includes(arguments[1]))",
            css,
            text,
        )
        assert found, f"no {css} says {text!r} among {self.texts(css)}"
        return found[nth]

    def in_view(self, element):
        return self.driver.execute_script(_IN_VIEW, element)

    def pointer(self, actions=None, name="first"):
        kind = "touch" if self.screen.startswith("phone") else "mouse"
        return ActionBuilder(self.driver, mouse=PointerInput(kind, f"{name} {kind}"), duration=0)

    def click(self, text, css="button", nth=0):
        self.click_on(self.find(text, css, nth))

    def click_on(self, element, dx=0):
        self.driver.execute_script(
            "if (!arguments[0].closest('svg')) arguments[0].scrollIntoView({block: 'nearest'})",
            element,
        )
        actions = self.pointer()
        actions.pointer_action.move_to(element, dx).pointer_down().pointer_up()
        actions.perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.02).until(lambda _: condition())

    def downloaded(self, name):
        """The bytes of the file, which is then removed."""
        path = self.downloads / name
        self.until(lambda: [*self.downloads.iterdir()] == [path] and path.stat().st_size)
        content = path.read_bytes()
        path.unlink()
        return content

    def overflows(self):
        """Whether the page can be scrolled sideways."""
        return self.driver.execute_script("return document.body.scrollWidth > innerWidth")
