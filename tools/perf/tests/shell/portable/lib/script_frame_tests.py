# SPDX-License-Identifier: GPL-2.0
"""perf script keeps the text of frames, and the rules to unwind them.

With --stop-bt it looks each frame up, and with -v libdw unwinds each. Both ways must agree.
"""
import os

import perfdata_builder as data
from perf_case import main, needs
from stack_built_tests import CALLCHAINS, CONTEXT_USER, BuiltCase
from stack_programs import names

CONTEXT_KERNEL = 2 ** 64 - 128
KERNEL_TEXT = 0xffffffff81000000
JIT_CODE = 0x70000000
MISC_COMM_EXEC = 1 << 13
KSYMBOL, KSYMBOL_OUT_OF_LINE, KSYMBOL_UNREGISTER = 17, 2, 1
REPEATS = 3
FORMATS = ([], ["-F", "ip,sym,dso,dsoff"], ["-F", "ip"], ["--no-inline"], ["--max-stack", "1"])


@needs("cc", "readelf", "perf:dwarf")
class Frames(BuiltCase):
    def setUp(self):
        super().setUp()
        self.builder = data.Builder()
        self.builder.event(sample_type=CALLCHAINS)

    def sample(self, *chain, pid=100, context=CONTEXT_USER, **fields):
        """Add it often enough for the last to come from the cache."""
        for _ in range(REPEATS):
            self.builder.sample(pid=pid, ip=chain[0], callchain=[context, *chain], **fields)

    def compare(self, *options, formats=FORMATS):
        for form in formats:
            with self.subTest(form):
                script = ["script", "-i", "perf.data", *options, *form]
                self.assertEqual(self.perf(*script), self.perf(*script, "--stop-bt", "no such function", "-v"))

    def check(self, expected, *options):
        self.write("perf.data", self.builder.file())
        self.assertEqual([names(stack) for stack in self.stacks(*options, fields="ip,sym")],
                         [stack for stack in expected for _ in range(REPEATS)])
        self.compare(*options)

    def two_builds(self):
        """Return an address that is in the function old of one program, and in new of the other."""
        for name in "old", "new":
            self.write("app.c", f"void {name}(void) {{}} int main(void) {{ return 0; }}")
            self.cc("-no-pie", "app.c", output=name)
        self.assertEqual(self.symbols("old")["old"], self.symbols("new")["new"])
        return self.symbols("old")["old"]

    def test_exec(self):
        address = self.two_builds()
        self.map_code(self.builder, 100, "old")
        self.sample(address)
        self.builder.fork(200, 100)
        self.sample(address, pid=200)
        self.builder.comm(200, "new", misc=MISC_COMM_EXEC)
        self.map_code(self.builder, 200, "new")
        self.sample(address, pid=200)
        self.sample(address)
        self.check([["old"], ["old"], ["new"], ["old"]])

    def test_remap(self):
        address = self.two_builds()
        self.sample(address)
        for name in "old", "new", "old":
            self.map_code(self.builder, 100, name)
            self.sample(address)
        self.builder.mmap2(100, address, 1, "/missing")
        self.sample(address, self.symbols("old")["main"] + 1)
        self.check([["[unknown]"], ["old"], ["new"], ["old"], ["[unknown]", "main"]])

    def test_same_file_at_another_offset(self):
        address = self.two_builds()
        for function in "old", "main":
            self.builder.mmap2(100, address, 1, str(self.dir / "old"), build_id=self.build_id("old"),
                               pgoff=self.file_offset("old", self.symbols("old")[function]))
            self.sample(address)
        self.check([["old"], ["main"]])

    def test_jit_address_of_two_processes(self):
        for pid in 100, 200:
            self.write(f"root/tmp/perf-{pid}.map", f"{JIT_CODE:x} 20 code_of_{pid}\n")
            self.builder.mmap2(pid, JIT_CODE, 0x1000, "//anon")
        for pid in 100, 200, 100:
            self.sample(JIT_CODE + 4, pid=pid)
        self.check([["code_of_100"], ["code_of_200"], ["code_of_100"]], "--symfs", self.root)

    def test_jit_address_that_is_used_again(self):
        """perf inject --jit gives each piece of code a file and a mapping of its own."""
        address = self.two_builds()
        self.builder.mmap2(100, JIT_CODE, 0x1000, "//anon")
        for name in "old", "new":
            os.rename(self.dir / name, self.dir / f"jitted-100-{name}.so")
            self.builder.mmap2(100, JIT_CODE, 1, str(self.dir / f"jitted-100-{name}.so"),
                               pgoff=self.file_offset(f"jitted-100-{name}.so", address),
                               build_id=self.build_id(f"jitted-100-{name}.so"))
            self.sample(JIT_CODE)
        self.check([["old"], ["new"]])

    def file_offset(self, binary, address):
        first = self.run_tool("readelf", "-lW", binary).partition("LOAD")[2].split()
        return address - int(first[1], 16)

    def build_id(self, binary):
        return self.run_tool("readelf", "-n", binary).partition("Build ID:")[2].split()[0]

    def test_module_that_only_kallsyms_names(self):
        """No sample is in the kernel itself, and the module's file is missing."""
        module = KERNEL_TEXT + 0x100000
        self.write("kallsyms", f"{KERNEL_TEXT:x} T _text\n{module:x} t first\t[m]\n{module + 16:x} t second\t[m]\n")
        for chains in False, True:
            self.builder = data.Builder()
            self.builder.event(sample_type=CALLCHAINS if chains else CALLCHAINS & ~data.CALLCHAIN)
            self.builder.mmap(-1, KERNEL_TEXT, 16, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=data.MISC_KERNEL)
            self.builder.mmap(-1, module, 0x1000, "/missing/m.ko", misc=data.MISC_KERNEL)
            self.sample(module + 16, context=CONTEXT_KERNEL, misc=data.MISC_KERNEL)
            self.write("perf.data", self.builder.file())
            self.compare("--kallsyms", "kallsyms")
            text = self.perf("script", "-i", "perf.data", "--kallsyms", "kallsyms", "-F", "ip,sym")
            self.assertEqual(text.split()[-1], "second")

    def test_kernel_symbol_that_comes_and_goes(self):
        def ksymbol(name, flags=0):
            body = self.builder.pack("QIHH", address, 0x10, KSYMBOL_OUT_OF_LINE, flags) + data.c_string(name)
            self.builder.record(KSYMBOL, body + self.builder.sample_id())

        address = KERNEL_TEXT + 0x8000
        self.write("kallsyms", f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 0x10:x} T last\n")
        self.builder.mmap(-1, KERNEL_TEXT, 0x10000, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=data.MISC_KERNEL)
        for change in (), ("first",), ("first", KSYMBOL_UNREGISTER), ("second",):
            if change:
                ksymbol(*change)
            self.sample(address, context=CONTEXT_KERNEL, misc=data.MISC_KERNEL)
        self.check([["[unknown]"], ["first"], ["[unknown]"], ["second"]], "--kallsyms", "kallsyms")

    def test_many_symbols_in_a_few_bytes(self):
        """The last symbol that was found near an address is tried first."""
        symbols = (0, 2, "one"), (2, 1, "two"), (4, 0, "empty"), (6, 0x200, "long")
        self.write("root/tmp/perf-100.map",
                   "".join(f"{JIT_CODE + at:x} {size:x} {name}\n" for at, size, name in symbols))
        self.builder.mmap2(100, JIT_CODE, 0x1000, "//anon")
        places = [*enumerate(["one", "one", "two", "[unknown]", "empty", "[unknown]", "long"]),
                  (0x205, "long"), (0x206, "[unknown]")]
        places += reversed(places)
        for offset, _ in places:
            self.sample(JIT_CODE + offset)
        self.check([[name] for _, name in places], "--symfs", self.root)

    def test_more_text_than_the_cache_holds(self):
        name = "f" * 40000
        self.write("root/tmp/perf-100.map", f"{JIT_CODE:x} 1000 {name}\n")
        self.builder.mmap2(100, JIT_CODE, 0x1000, "//anon")
        for start in [*range(0, 900, 100), 0]:
            self.sample(*range(JIT_CODE + start, JIT_CODE + start + 100))
        self.write("perf.data", self.builder.file())
        script = ["script", "-i", "perf.data", "--symfs", self.root]
        text = self.perf(*script)
        self.assertEqual(text.count(name), 1000 * REPEATS)
        self.assertTrue(text == self.perf(*script, "--stop-bt", "no such function"))

    @needs("perf:libdw-dwarf-unwind")
    def test_unwound_address_that_looks_like_a_context(self):
        self.builder = data.Builder()
        self.builder.string_feature(data.FEAT_ARCH, "x86_64")
        self.builder.event(sample_type=CALLCHAINS | data.REGS_USER | data.STACK_USER, exclude_callchain_user=1,
                           sample_regs_user=2 ** 12 - 1, sample_stack_user=8)
        for address in CONTEXT_USER, CONTEXT_KERNEL, 2 ** 64 - 1:
            for _ in range(REPEATS):
                self.builder.sample(user_regs=[address] * 12, stack=bytes(8))
        self.check([["[unknown]"]] * 3)

    @needs("record", "perf:libdw-dwarf-unwind")
    def test_dwarf_recording(self):
        self.cc("main.c", "hot.c")
        self.record("-N")
        self.assertIn(" (inlined)\n", self.perf("script", "-i", "perf.data", "--dsos", "app", "--max-stack", "3"))
        self.compare("--dsos", "app", formats=[["--max-stack", "3"], ["--no-inline"]])

    @needs("record", "perf:libdw-dwarf-unwind")
    def test_frames_that_have_no_simple_rule(self):
        """A signal handler and a function that aligns its stack, between frames that have one."""
        self.write("odd.c", """#include <alloca.h>
            #include <signal.h>
            void middle(void);
            __attribute__((noinline)) void aligned(int size)
            { volatile char a[64] __attribute__((aligned(64))), *b = alloca(size); middle(); *a = *b; }
            void handler(int size) { aligned(size); }
            int main(void) { middle(); aligned(9); signal(SIGUSR1, handler); raise(SIGUSR1); return 0; }
            """)
        self.cc("odd.c", "hot.c")
        self.record("-N", "--call-graph", "dwarf,16384")
        callers = {tuple(name for name in names(stack) if name in ("aligned", "handler", "main"))
                   for stack in self.stacks("--no-inline", fields="ip,sym") if "hot" in names(stack)}
        self.assertEqual(callers, {("main",), ("aligned", "main"), ("aligned", "handler", "main")})
        self.compare(formats=[["--no-inline"], ["--no-inline", "--max-stack", "2"]])


if __name__ == "__main__":
    main()
