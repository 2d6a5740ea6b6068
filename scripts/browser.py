# SPDX-License-Identifier: GPL-2.0
"""Drive a headless Chromium through its DevTools protocol, which it speaks on a pair of pipes.

    with Browser() as browser:
        browser.open(Path("flame.html"), 1200, 800)
        browser.click(*browser.centre("#callees"))
        print(browser.text("#facts"))
"""
from __future__ import annotations

import base64
import fcntl
import json
import os
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# It opens only local pages of our own. Its sandbox refuses root, and most containers.
CHROMIUM = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]
PATIENCE = 120


class Browser:
    def __enter__(self) -> Browser:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (commands, self.commands), (self.replies, replies) = os.pipe(), os.pipe()

        def place_pipes() -> None:
            for place, fd in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (commands, replies)], 3):
                os.dup2(fd, place)

        self.process = subprocess.Popen([*CHROMIUM, f"--user-data-dir={self.home.name}", "about:blank"],
                                        env={**os.environ, "HOME": self.home.name}, preexec_fn=place_pipes,
                                        close_fds=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.unread, self.last_id = b"", 0
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.commands)
        os.close(self.replies)
        self.home.cleanup()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = select.select([self.replies], [], [], PATIENCE)[0] and os.read(self.replies, 1 << 20)
            if not more:
                raise RuntimeError("chromium has ended, or does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        os.write(self.commands, json.dumps({"id": self.last_id, "method": method, "params": params,
                                            **self.session}).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(f"{method} {params}: {reply}")
        return reply["result"]

    def seen(self, method: str) -> list[Any]:
        """The parameters of each such event since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                         awaitPromise=True)["result"].get("value")

    def settle(self) -> None:
        """Wait until what has changed is on the screen."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def open(self, page: Path, width: int = 1200, height: int = 800, scheme: str = "light", fragment: str = "") -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri() + fragment)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def text(self, selector: str) -> str:
        """The words that an element shows, on one line."""
        return " ".join(self.evaluate(f"document.querySelector({selector!r}).innerText").split())

    def centre(self, selector: str) -> tuple[float, float]:
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def point(self, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x: float, y: float) -> None:
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def screenshot(self) -> bytes:
        self.settle()
        return base64.b64decode(self.call("Page.captureScreenshot", format="png")["data"])
