"""Headless Chromium, driven through its DevTools protocol over a pair of pipes."""

import base64
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38}
KEY_CODES |= {"ArrowRight": 39, "ArrowDown": 40}


def find_chromium() -> str | None:
    names = ("chromium-headless-shell", "chromium", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


class Browser:
    """One tab, with no network."""

    def __init__(self, program: str) -> None:
        self.errors: list[str] = []
        """What the open page has thrown or logged, and anything that it has tried to fetch."""
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # The browser wants the pipes as descriptors 3 and 4. Its sandbox does not start as root, or in most containers.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, "--headless", "--no-sandbox"]
            + ["--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking", "--hide-scrollbars"]
            + ["--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]
            + [f"--user-data-dir={self._profile.name}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread = b""
        self._serial = 0
        self._session: dict[str, str] = {}
        self._url = ""
        self._is_loaded = False
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        """The browser leaves when its pipe closes."""
        self._process.communicate()
        self._profile.cleanup()

    def call(self, method: str, **parameters: Any) -> Any:
        assert self._process.stdin
        self._serial += 1
        request = {"id": self._serial, "method": method, "params": parameters} | self._session
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._serial:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, page: Path, width: int = 1440, height: int = 900, theme: str = "light") -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self.errors = []
        self._url = page.as_uri()
        self._is_loaded = False
        self.call("Page.navigate", url=self._url)
        while not self._is_loaded:
            self._receive()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result']}")
        return reply["result"].get("value")

    def each(self, selector: str, expression: str = "node.textContent") -> list[Any]:
        """The expression's value for each matching `node` that is not hidden."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})].filter((node) => !node.closest('[hidden]'))"
        return list(self.evaluate(f"{nodes}.map((node) => {expression})"))

    def text(self, selector: str) -> str:
        (text,) = self.each(selector)
        return str(text)

    def click(self, selector: str, containing: str = "") -> None:
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        self.evaluate(f"{matches}.find((node) => node.textContent.includes({json.dumps(containing)})).click()")

    def press(self, *keys: str) -> None:
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            if not (chunk := os.read(self._process.stdout.fileno(), 1 << 16)):
                raise RuntimeError("The browser has gone")
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        match message.get("method"):
            case "Page.loadEventFired":
                self._is_loaded = True
            case "Runtime.exceptionThrown" | "Log.entryAdded":
                self.errors.append(json.dumps(message["params"]))
            case "Network.requestWillBeSent":
                if (url := message["params"]["request"]["url"]) not in (self._url, "data:,"):
                    self.errors.append(f"fetched {url}")
        return message
