#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Use the page of perf data convert --to-html in Chromium, by mouse and keys. PERF replaces build/perf."""
import contextlib
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path += [str(ROOT / "scripts"), str(ROOT / "tools/perf/tests/shell/portable/lib")]

from browser import Browser  # noqa: E402
from perf_case import main  # noqa: E402
from profile_tests import CHAINS, ProfileCase  # noqa: E402

ROW_HEIGHT = 19
NAMES = ["main", "parse", "send", "copy"]
MAIN, PARSE, SEND, COPY = range(4)


class Page(ProfileCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.browser = stack.enter_context(Browser())

    def setUp(self):
        super().setUp()
        (self.dir / "bin").mkdir()
        (self.dir / "bin/perf").symlink_to(Path(os.environ.get("PERF", ROOT / "build/perf")).resolve())
        self.env["PATH"] = f"{self.dir}/bin:{self.env['PATH']}"

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual([log for log in self.browser.seen("Log.entryAdded") if log["entry"]["level"] == "error"], [])
        self.assertEqual([sent["request"]["url"] for sent in self.browser.seen("Network.requestWillBeSent")],
                         [(self.dir / "page.html").as_uri()])

    def usual(self, **options):
        rec = self.builder(NAMES, **options)
        self.sample(rec, MAIN, PARSE, period=1000)
        self.sample(rec, MAIN, PARSE, PARSE, COPY, period=5000)
        self.sample(rec, MAIN, SEND, COPY, period=3000)
        rec.sample(ip=0x42, period=1000)
        return rec

    def show(self, rec, *args, **window):
        self.perf("data", "convert", "--to-html", "page.html", self.write("new.data", rec.file()), *args)
        self.browser.open(self.dir / "page.html", **window)

    def place(self, share, depth):
        box = self.browser.evaluate("document.querySelector('canvas').getBoundingClientRect().toJSON()")
        return box["x"] + share * box["width"], box["y"] + (depth + .5) * ROW_HEIGHT

    def tooltip(self, share, depth):
        self.browser.point(*self.place(share, depth))
        self.browser.settle()
        return self.browser.text("#tooltip")

    def color(self, share, depth):
        return self.browser.evaluate(f"""(canvas => [...canvas.getContext('2d').getImageData(
            {share} * canvas.width, {depth * ROW_HEIGHT + 2}, 1, 1).data])(document.querySelector('canvas'))""")

    def rows(self):
        return self.browser.evaluate("[...document.querySelectorAll('tbody tr')]"
                                     ".map(row => [...row.cells].slice(0, -1).map(cell => cell.textContent).join(' '))")

    def click(self, selector):
        self.browser.click(*self.browser.centre(selector))

    def choose(self, chooser, text):
        self.browser.evaluate(f"""(select => {{
            select.value = [...select.options].find(option => option.text === {text!r}).value;
            select.dispatchEvent(new Event('change'));
        }})(document.querySelector('#{chooser}'))""")

    def test_heading_tooltip_and_zoom(self):
        self.show(self.usual())
        self.assertEqual(self.browser.text("#facts"), "Host one Event cpu-clock Duration 3 µs Samples 4 No name 10.00%")
        self.assertEqual(self.tooltip(.3, 2),
                         f"parse Total 60.00% (6 µs) Self 10.00% (1 µs) Kind Native Binary {self.dir}/one.so")
        for way_back in (lambda: self.browser.press("Escape"), lambda: self.browser.press("Backspace"),
                         lambda: self.click("#reset"), lambda: self.browser.click(*self.place(.5, 0))):
            self.browser.click(*self.place(.9, 2))
            self.assertRegex(self.tooltip(.3, 3), "^copy Total 30.00% .* Of the zoom 100.00%")
            way_back()
            self.assertRegex(self.tooltip(.3, 2), "^parse ")

    def test_callees_first(self):
        self.show(self.usual())
        self.click("#callees")
        self.assertRegex(self.tooltip(.5, 1), "^copy Total 80.00% .* Self 80.00%")
        self.assertRegex(self.tooltip(.8, 2), "^send Total 30.00%")

    def test_search_counts_a_stack_once(self):
        self.show(self.usual())
        before = self.color(.3, 2)
        self.browser.press("/", *"^par|main")
        self.assertEqual(self.browser.text("#matched"), "Matched 90.00%")
        self.assertNotEqual(self.color(.3, 2), before)
        self.assertEqual(len(self.rows()), 2)
        self.browser.press("(")
        self.assertEqual(self.browser.text("#matched"), "Not a regular expression")
        self.browser.press("Escape")
        self.assertEqual((self.browser.text("#matched"), self.color(.3, 2)), ("", before))

    def test_table(self):
        self.show(self.usual())
        self.assertEqual(self.rows(), ["80.00% 80.00% copy", "10.00% 60.00% parse", "10.00% 10.00% [unknown]",
                                       "0.00% 90.00% main", "0.00% 30.00% send"])
        self.click("th:nth-child(2)")
        self.assertEqual([row.split()[2] for row in self.rows()], ["main", "copy", "parse", "send", "[unknown]"])
        self.click("tbody tr:last-child")
        self.assertEqual(self.browser.text("#matched"), "Matched 10.00%")

    def test_events_hosts_and_threads(self):
        other = self.builder(NAMES, host="two", comm="other")
        other.comm(100, "worker", tid=101)
        self.sample(other, MAIN)
        self.sample(other, SEND, tid=101)
        rec = self.usual()
        self.sample(rec, PARSE, event=rec.event("page-faults", config=2, sample_type=CHAINS), period=7)
        self.show(rec, self.write("other.data", other.file()))
        self.assertRegex(self.tooltip(.3, 1), "^app Total 83.33%")
        self.choose("host", "two")
        self.assertEqual(self.rows(), ["50.00% 50.00% main", "50.00% 50.00% send"])
        self.choose("thread", "worker (101)")
        self.assertEqual(self.rows(), ["100.00% 100.00% send"])
        self.choose("event", "page-faults")
        self.assertRegex(self.tooltip(.5, 2), r"^parse Total 100.00% \(7\)")

    def test_base(self):
        base = self.builder(["main", "parse", "gone", "send"], host="two")
        for function, period in (1, 1), (2, 2), (3, 7):
            self.sample(base, MAIN, function, period=period)
        self.show(self.usual(), "--base", self.write("old.data", base.file()))
        self.assertEqual([(row.split()[0], row.split()[-1]) for row in self.rows()[:3]],
                         [("+80.00%", "newcopy"), ("−70.00%", "send"), ("−20.00%", "vanishedgone")])
        self.assertRegex(self.tooltip(.3, 2), r"^parse Change \+50.00% Total 60.00% .* Base total 10.00%")
        (grown_red, _, grown_blue, _), (shrunk_red, _, shrunk_blue, _) = self.color(.3, 2), self.color(.9, 2)
        self.assertGreater(min(grown_red - grown_blue, shrunk_blue - shrunk_red), 50)
        self.click("#base")
        self.assertRegex(self.tooltip(.1, 2), "^gone Change −20.00%")

    def test_names_stay_text(self):
        name = "</script><img/src/onerror=document.title=1>&amp;'\"\\"
        rec = self.builder([name.encode() + b"\xff\n"], comm="<b>x</b>", host="<i>host")
        self.sample(rec, 0)
        self.show(rec)
        self.assertIn(name + r"\xff\x0a Total", self.tooltip(.5, 1))
        self.assertIn("Host <i>host ", self.browser.text("#facts"))
        self.click("tbody tr")
        self.assertEqual(self.browser.text("#matched"), "Matched 100.00%")
        self.assertEqual(self.browser.evaluate("[document.title, document.images.length]"), ["new.data", 0])

    def test_narrow_and_dark(self):
        self.show(self.usual(), width=360, scheme="dark")
        self.assertRegex(self.tooltip(.95, 2), "^send ")
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 360)
        dark = self.color(.3, 2)
        self.browser.press("d")
        self.assertGreater(sum(self.color(.3, 2)), sum(dark))


if __name__ == "__main__":
    main()
