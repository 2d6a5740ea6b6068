# SPDX-License-Identifier: GPL-2.0
"""perf report adds each distinct stack once, and builds only the branches that it shows.

With --samples it takes each frame of each sample. Both ways must print the same.
"""
import os
import pty
import random
import select

import perfdata_builder as data
from perf_case import Case, main, needs

CONTEXT_KERNEL, CONTEXT_USER = 2 ** 64 - 128, 2 ** 64 - 512
KERNEL_TEXT, JIT_CODE = 0xffffffff81000000, 0x70000000
BRANCH_USER, BRANCH_ANY, BRANCH_CALL_STACK = 1, 1 << 3, 1 << 11
FIELDS = data.IP | data.TID | data.TIME | data.ID | data.CPU | data.PERIOD | data.CALLCHAIN | data.WEIGHT
BUILD_ID = "12" * 20
PLAIN = ["--samples", "1"]
SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { sink *= 3; }
static inline __attribute__((always_inline)) void outer(void) { sink++; inner(); }
""" + "".join(f"void w{i}(void) {{\n sink = {i};\n outer();\n inner();\n}}\n" for i in range(6))


@needs("cc", "nm", "perf:dwarf")
class Report(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.write("lib.c", SOURCE)
        self.run_tool("cc", "-O1", "-g", "-shared", "-fPIC", f"-Wl,--build-id=0x{BUILD_ID}", "lib.c", "-o", "lib.so")
        functions = [line.split() for line in self.run_tool("nm", "-S", "lib.so").splitlines() if " T w" in line]
        self.offsets = [int(start, 16) + at for start, size, *_ in functions for at in range(1, int(size, 16), 9)]
        self.write("kallsyms", "".join(f"{KERNEL_TEXT + 0x100 * i:x} T {name}\n"
                                       for i, name in enumerate(["_text", "syscall", "fault", "_etext"])))

    def stack(self, known):
        """Return places, outermost first. Most go on from a part of an earlier stack, and some recurse."""
        start = self.random.choice(known)
        places = start[:self.random.randint(len(start) // 2, len(start))]
        choices = self.offsets + [0xf000, 0xf008, JIT_CODE + 4]
        return places + self.random.choices(choices, k=self.random.randint(not places, 3))

    def record(self, nr_events=1, sample_type=FIELDS, **attr):
        builder = data.Builder()
        events = [builder.event(f"event{i}", config=i, sample_type=sample_type, **attr) for i in range(nr_events)]
        builder.mmap(-1, KERNEL_TEXT, 0x1000, "[kernel.kallsyms]_text", KERNEL_TEXT, misc=data.MISC_KERNEL)
        bases = {100: 0x100000, 200: 0x200000, 300: 0x100000}
        for pid, base in bases.items():
            builder.comm(pid, "other" if pid == 300 else "app")
            builder.mmap2(pid, base, 0x10000, str(self.dir / "lib.so"), build_id=BUILD_ID)

        known = [[]]
        for _ in range(40):
            known.append(self.stack(known))
        for i in range(400):
            pid = self.random.choice(list(bases))
            chain = [bases[pid] + place for place in reversed(self.random.choice(known[1:]))]
            kernel = [KERNEL_TEXT + self.random.choice([0x104, 0x108, 0x204])] * (i % 5 == 0)
            builder.sample(self.random.choice(events), pid=pid, ip=(kernel + chain)[0], cpu=i % 2,
                           misc=data.MISC_KERNEL if kernel else data.MISC_USER, time=10 ** 9 + i * 10 ** 6,
                           period=self.random.randint(1, 10 ** 6), weight=i % 3,
                           branches=[(a, b, {"cycles": i % 7}) for a, b in zip(chain[1:], chain)],
                           callchain=[CONTEXT_KERNEL, *kernel] * len(kernel) + [CONTEXT_USER, *chain] * (i % 50 > 0))
        self.write("perf.data", builder.file())
        self.pipe = builder.pipe()

    def compare(self, *option_lists, expected=r"\bw\d", **run_options):
        for options in option_lists:
            with self.subTest(options):
                report = ["report", "--stdio", "-q", "--kallsyms", "kallsyms", "-i", "perf.data", *options.split()]
                fast = self.perf(*report, **run_options)
                self.assertRegex(fast, expected)
                self.assertEqual(fast, self.perf(*report, *PLAIN, **run_options))

    def test_sort_keys(self):
        self.record()
        keys = ("sym", "dso", "comm", "pid,sym", "cpu,sym", "time,sym", "weight,sym", "srcline", "srcfile", "symoff",
                "addr", "parent,sym -p w2")
        self.compare(*(f"--sort {key}" for key in keys), "-F overhead,sample,period,sym", "--show-cpu-utilization")

    def test_call_graphs(self):
        self.record()
        modes = ("graph,0", "graph,5,callee", "graph,1,2", "fractal,20", "fractal,5,callee,count", "flat,1",
                 "folded,0,count", "folded,0.5,callee,period", "graph,address", "graph,callee,srcline", "none")
        self.compare(*(f"-g {mode} {children}" for mode in modes for children in ("", "--no-children")))

    def test_inlining(self):
        self.record()
        self.compare("", "-v", expected=r"inner \(inlined\)")
        self.compare("--no-inline")

    def test_hierarchy(self):
        self.record()
        self.compare("-H", "-H --no-children -g folded,count", "-H --sort comm,dso -g fractal", "-H --comms app")

    def test_filters(self):
        self.record()
        self.compare("--comms other", "--dsos lib.so", "--symbols w1,w2,w3", "--pid 200 --percentage relative",
                     "--percent-limit 3", "--max-stack 2", "-U", "--ignore-callees w3", "-p w2 -x", "--cpu 0",
                     "--time 1.1,1.3")

    def test_groups(self):
        self.record(nr_events=3)
        self.compare("", "--group", "--group -H", "--group --no-children")

    def test_pipe(self):
        self.record()
        self.compare("-i -", stdin=self.pipe)

    def test_branch_stacks(self):
        self.record(sample_type=FIELDS | data.BRANCH_STACK, branch_sample_type=BRANCH_USER | BRANCH_ANY)
        self.compare("-b", "--no-branch-stack", "--branch-history", "--no-branch-stack -g graph,branch")
        self.record(sample_type=FIELDS | data.BRANCH_STACK, branch_sample_type=BRANCH_USER | BRANCH_CALL_STACK)
        self.compare("--no-branch-stack", "--no-branch-stack --sort sym,callchain_branch_cycles")

    def browse(self, keys, *options):
        """Return what the TUI prints to a file after these keys."""
        master, terminal = pty.openpty()
        self.addCleanup(os.close, master)
        browser = self.start("perf", "report", "--tui", "-q", "--kallsyms", "kallsyms", *options, stdin=terminal,
                             stdout=terminal, stderr=terminal, env={**self.env, "TERM": "xterm", "LINES": "50"})
        os.close(terminal)

        def read():
            self.assertTrue(select.select([master], [], [], 60)[0], screen[-2000:])
            return os.read(master, 4096)

        screen = b""
        while b"Samples:" not in screen:
            screen += read()
        os.write(master, keys + b"Pq")
        # Reading fails once perf has closed the terminal.
        with self.assertRaises(OSError):
            while True:
                screen += read()
        self.assertEqual(browser.wait(), 0)
        printed = self.dir / "perf.hist.0"
        text = printed.read_text()
        printed.unlink()
        return text

    @needs("perf:libslang")
    def test_tui(self):
        self.record()
        # Expand all; that after a lower limit, a higher one, and a zoom into a dso
        for keys, *options in ([b"E"], [b"L0\rE", "-g", "graph,10"], [b"EL8\rE"], [b"dE"], [b"E", "-H"],
                               [b"E", "-g", "flat"], [b"L2\rE", "-g", "fractal"]):
            with self.subTest([keys, *options]):
                fast = self.browse(keys, *options)
                self.assertRegex(fast, r"\n {4,}.*w\d")
                self.assertEqual(fast, self.browse(keys, *options, *PLAIN))


if __name__ == "__main__":
    main()
