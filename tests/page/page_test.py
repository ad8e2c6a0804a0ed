"""What the page's tests share."""

import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser, find_chromium

SKIPPED = 77


class PageTest(unittest.TestCase):
    """A class shares a browser and a folder. No test may leave an error in the page's console."""

    browser: Browser
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        cls.browser = Browser(find_chromium() or "")
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.errors, [])

    def tab_to(self, selector: str) -> None:
        for _ in range(30):
            self.browser.press("Tab")
            if self.browser.each(f":is({selector}):focus-visible"):
                return
        self.fail(f"Tab never reaches {selector}")

    def assert_fits_its_width(self) -> None:
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth - innerWidth"), 0)


def skip_all(reason: str) -> None:
    print(f"Skipped: {reason}")
    sys.exit(SKIPPED)


def main() -> None:
    if find_chromium() is None:
        skip_all("no Chromium is installed (on Debian: chromium-headless-shell)")
    unittest.main()
