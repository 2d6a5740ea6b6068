# SPDX-License-Identifier: GPL-2.0
"""Programs with a known call chain, and ways to ask perf and eu-addr2line for its frames."""
import re
import shutil
from collections import namedtuple

from perf_case import Case

# Each function is on one line, so a frame's line is known whichever instruction was hit.
SOURCES = {
    "inner.h": """extern volatile unsigned long sink;
static inline __attribute__((always_inline)) void inner(void) { for (long i = 0; i < 99999; i++) sink += i; }
""",
    "hot.c": """#include "inner.h"
#include <time.h>
volatile unsigned long sink;
__attribute__((noinline)) void hot(void) { inner(); }
void middle(void) { clock_t end = clock() + 25000; while (clock() < end) hot(); sink++; }
""",
    "main.c": """void middle(void);
int main(void) { middle(); return 0; }
""",
    "dlopen.c": """#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("./libhot.so", RTLD_NOW), "middle"))(); return 0; }
""",
}
CHAIN = [("inner", "inner.h:2"), ("hot", "hot.c:4"), ("middle", "hot.c:5"), ("main", "main.c:2")]
RECORD = ["record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-c", "1000000", "--call-graph", "dwarf,8192",
          "--user-callchains"]

Frame = namedtuple("Frame", "name offset line")


def calls(stack):
    return [(frame.name, frame.line) for frame in stack]


def names(stack):
    return [frame.name for frame in stack]


class StackCase(Case):
    def setUp(self):
        super().setUp()
        for name, text in SOURCES.items():
            self.write(name, text)
        self.root = self.dir / "root"

    def cc(self, *args, output="app", compiler="cc"):
        self.run_tool(compiler, "-O1", "-g", "-fomit-frame-pointer", "-Wl,--build-id", *args, "-o", output)

    def record(self, *options, program="./app"):
        self.perf(*RECORD, *options, "-o", "perf.data", program)

    def install(self, name, path=None):
        """Move a file to its path below self.root."""
        target = self.root / str(path or self.dir / name).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.dir / name, target)

    def stacks(self, *options, recording="perf.data", fields="ip,sym,symoff,srcline", **run_options):
        """Return a list of frames for each sample."""
        text = self.perf("script", "-i", recording, "-F", fields, *options, **run_options)
        frame = r"^\t *[0-9a-f]+ ([^\s+]+)(\S*).*(?:\n  (\S+))?"
        return [[Frame(*found) for found in re.findall(frame, sample, re.M)]
                for sample in text.split("\n\n") if sample.strip()]

    def own_stacks(self, *options, **keywords):
        """Return three frames, and what is inlined in them. That spares reading libc's large debug file."""
        return self.stacks("--dsos", "app,libhot.so", "--max-stack", "3", *options, **keywords)

    def hot_stacks(self, *options, **keywords):
        """Return the stacks of the samples in the loop, which must be most."""
        stacks = self.own_stacks(*options, **keywords)
        hot = [stack for stack in stacks if stack and stack[0].name == "inner"]
        self.assertGreater(len(hot), len(stacks) / 2, stacks[-3:])
        return hot

    def assert_chain(self, *options, chain=CHAIN, **keywords):
        stacks = self.hot_stacks(*options, **keywords)
        for stack in stacks:
            self.assertEqual(calls(stack), chain)
        return stacks

    def addr2line(self, binary, *frames):
        """Return the calls that eu-addr2line gives for frames that are not inlined."""
        places = [frame.name + frame.offset for frame in frames]
        lines = self.run_tool("eu-addr2line", "-ifs", "-e", binary, *places).splitlines()
        return [(name.split()[0], ":".join(place.split(":")[:2])) for name, place in zip(lines[::2], lines[1::2])]
