# SPDX-License-Identifier: GPL-2.0
"""DWARF stacks, source lines and inlined frames of real programs, however they were built and wherever they are."""
import http.server
import re
import shutil
import threading

from perf_case import FAILS, main, needs
from stack_programs import CHAIN, RECORD, StackCase, calls, names

UNWINDS = ("cc", "record", "perf:libdw-dwarf-unwind", "readelf")
NO_EH_FRAME = "-fno-asynchronous-unwind-tables"


@needs(*UNWINDS, "eu-addr2line")
class Linkers(StackCase):
    def check(self, hot_binary="app", chain=CHAIN):
        self.record("-N")
        stacks = self.assert_chain(chain=chain)
        leaves = {stack[1] for stack in stacks}
        self.assertEqual(self.addr2line(hot_binary, stacks[0][2], *leaves), chain[2:3] + chain[:2] * len(leaves))
        self.assertEqual(self.addr2line("app", stacks[0][3]), chain[3:])

    def check_linker(self, linker):
        linker = "-fuse-ld=" + linker
        self.cc("-c", "-fPIC", "hot.c", output="hot.o")
        self.cc("-c", "-fPIC", "main.c", output="main.o")
        for kind in ("-pie", "-no-pie", "-static"):
            with self.subTest(kind):
                self.cc(linker, kind, "main.o", "hot.o")
                self.check()
        self.cc(linker, "-shared", "hot.o", output="libhot.so")
        with self.subTest("library"):
            self.cc(linker, "main.o", "./libhot.so")
            self.check("libhot.so")
        with self.subTest("dlopen"):
            self.cc(linker, "dlopen.c", "-ldl")
            self.check("libhot.so", CHAIN[:3] + [("main", "dlopen.c:2")])
        with self.subTest(".debug_frame"):
            self.cc(linker, NO_EH_FRAME, "main.c", "hot.c")
            self.assertIn(".debug_frame", self.run_tool("readelf", "-SW", "app"))
            self.check()

    def test_gnu_ld(self):
        self.check_linker("bfd")

    @needs("ld.gold")
    def test_gold(self):
        self.check_linker("gold")

    @needs("ld.lld")
    def test_lld(self):
        self.check_linker("lld")

    @needs("mold")
    def test_mold(self):
        self.check_linker("mold")

    def test_moved_text(self):
        for kind in ("-pie", "-no-pie"):
            with self.subTest(kind):
                self.cc(kind, "-fPIE", "-Wl,--section-start=.text=0x900000", "main.c", "hot.c")
                self.check()

    def test_code_in_a_second_segment(self):
        self.cc("-c", "hot.c", output="hot.o")
        self.run_tool("objcopy", "--rename-section", ".text=.far_text", "hot.o")
        self.cc("-Wl,--section-start=.far_text=0x900000", "main.c", "hot.o")
        self.record("-N")
        self.assert_chain()

    def test_lto(self):
        self.cc("-flto", "-fno-inline", "main.c", "hot.c")
        self.record("-N")
        # eu-addr2line 0.188 misses a function that is inlined from another unit.
        self.assert_chain()

    @needs("clang")
    def test_no_aranges(self):
        self.cc("main.c", "hot.c", compiler="clang")
        self.record()
        # clang gives some instructions of the loop no line.
        for stack in self.hot_stacks():
            self.assertEqual(calls(stack)[1:], CHAIN[1:])


@needs(*UNWINDS)
class Frames(StackCase):
    def whole_stacks(self, **keywords):
        return [names(stack) for stack in self.stacks("--no-inline", fields="ip,sym", **keywords)]

    def test_vdso(self):
        self.write("ask.c", """#include <time.h>
            __attribute__((noinline)) long ask(void) { struct timespec t; clock_gettime(1, &t); return t.tv_nsec; }
            int main(void) { for (int i = 0; i < 1000000; i++) ask(); return 0; }""")
        self.cc("ask.c")
        self.record()
        samples = self.perf("script", "-i", "perf.data", "--no-inline", "-F", "ip,sym,dso").split("\n\n")
        samples = [sample for sample in samples if "[vdso]" in sample]
        self.assertTrue(samples)
        for sample in samples:
            self.assertRegex(sample, r"\(\[vdso\]\)\n.*clock_gettime.*\n.* ask .*\n.* main ")

    def test_signal_handler(self):
        self.write("signal.c", """#include <signal.h>
            void middle(void);
            volatile int handled;
            void handler(int number) { middle(); handled = 1; }
            int main(void) { signal(SIGUSR1, handler); raise(SIGUSR1); return !handled; }""")
        self.cc("signal.c", "hot.c")
        # A signal frame holds all the vector registers.
        self.record("--call-graph", "dwarf,32768")
        stacks = [stack for stack in self.whole_stacks() if stack[:1] == ["hot"]]
        self.assertTrue(stacks)
        for stack in stacks:
            self.assertRegex(" ".join(stack), r"^hot middle handler .*(raise|gsignal)\S* main ")

    def test_stream_and_threads(self):
        self.cc("main.c", "hot.c")
        self.assert_chain(recording="-", stdin=self.run_bytes("perf", *RECORD, "-o", "-", "./app"))
        self.record("--threads")
        self.assertTrue((self.dir / "perf.data").is_dir())
        self.assert_chain()

    def test_missing_binary_ends_the_stack(self):
        self.cc("-shared", "-fPIC", "hot.c", output="libhot.so")
        self.cc("main.c", "./libhot.so")
        self.record("-N")
        before = [stack for stack in self.stacks("--no-inline", fields="ip,sym") if names(stack)[:1] == ["hot"]]
        self.assertTrue(before)
        for gone, depth in (("app", 3), ("libhot.so", 1)):
            (self.dir / gone).unlink()
            samples = self.perf("script", "-i", "perf.data", "--no-inline", "-F", "ip,sym,dso").split("\n\n")
            ends = [sample for sample in samples
                    if sample.endswith(f"[unknown] ({self.dir / gone})") and sample.count("\t") == depth]
            self.assertGreaterEqual(len(ends), len(before))

    def test_convert_callchain(self):
        self.write("exit.c", """#include <pthread.h>
            void middle(void);
            void *worker(void *arg) { middle(); return arg; }
            int main(void) { pthread_t t; middle(); pthread_create(&t, 0, worker, 0); pthread_exit(0); }""")
        self.cc("-pthread", "exit.c", "hot.c")
        self.record()
        self.perf("inject", "--convert-callchain", "-i", "perf.data", "-o", "converted")
        self.assertIn(["hot", "middle", "worker"], [stack[:3] for stack in self.whole_stacks(recording="converted")])
        self.assertEqual(self.perf("script", "-i", "converted"), self.perf("script", "-i", "perf.data"))


@needs(*UNWINDS, "objcopy")
class DebugFiles(StackCase):
    def build_id(self, name):
        return re.search(r"Build ID: (\w+)", self.run_tool("readelf", "-n", name))[1]

    def by_id(self, name):
        build_id = self.build_id(name)
        return f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"

    def split(self, *options):
        self.run_tool("objcopy", "--only-keep-debug", "app", "app.debug")
        self.run_tool("objcopy", "--strip-all", *options, "app")

    def check_places(self, *files, check=None):
        """Read the recording with the files at their paths, in the cache, under --symfs and in its cache."""
        check = check or self.assert_chain
        self.record()
        (self.dir / ".debug").rename(self.dir / "cache")
        with self.subTest("path"):
            check()
        for name in ("app", *files):
            self.install(name)
        with self.subTest("symfs"):
            check("--symfs", self.root)
        shutil.rmtree(self.root)
        (self.dir / "cache").rename(self.dir / ".debug")
        with self.subTest("cache"):
            check()
        self.install(".debug", "/.debug")
        with self.subTest("cache under symfs"):
            check("--symfs", self.root)

    def test_unstripped(self):
        self.cc("main.c", "hot.c")
        self.check_places()

    def check_debuglink(self, *options):
        self.cc(*options, "main.c", "hot.c")
        self.split("--add-gnu-debuglink=app.debug")
        self.check_places("app.debug")

    def test_debuglink(self):
        self.check_debuglink()

    @needs("ld.lld")
    def test_debuglink_with_debug_frame(self):
        self.check_debuglink("-fuse-ld=lld", NO_EH_FRAME)

    @needs("ld.lld")
    def test_debuglink_of_static_program(self):
        self.check_debuglink("-fuse-ld=lld", "-static")

    def test_system_debug_folder(self):
        self.cc(NO_EH_FRAME, "main.c", "hot.c")
        self.split("--add-gnu-debuglink=app.debug")
        self.record("-N")
        by_id = self.by_id("app")
        self.install("app")
        self.install("app.debug", by_id)
        self.assert_chain("--symfs", self.root)
        self.install(f"root{by_id}", f"/usr/lib/debug{self.dir}/app.debug")
        self.assert_chain("--symfs", self.root)

    def test_debug_file_behind_a_binary_with_names(self):
        self.cc("main.c", "hot.c")
        self.run_tool("objcopy", "--only-keep-debug", "app", "app.debug")
        self.run_tool("objcopy", "--strip-debug", "app")
        self.record()
        self.install("app.debug", self.by_id("app"))
        self.install(".debug", "/.debug")
        self.assert_chain("--symfs", self.root)

    @needs("xz", "perf:lzma")
    def test_minidebuginfo(self):
        def check(*options):
            stacks = [names(stack) for stack in self.own_stacks(*options)]
            self.assertGreater(stacks.count(["hot", "middle", "main"]), len(stacks) / 2, stacks)

        self.cc("main.c", "hot.c")
        self.split()
        self.run_tool("objcopy", "--strip-debug", "app.debug", "mini")
        self.run_tool("xz", "mini")
        self.run_tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "app")
        self.check_places(check=check)

    def build_with_dwz(self, *options):
        """Move what two programs share, the name of the inlined function included, to the file 'alt'."""
        self.cc(*options, "main.c", "hot.c")
        self.cc(*options, "-O2", "main.c", "hot.c", output="twin")
        self.run_tool("dwz", "-m", "alt", "-M", self.dir / "alt", "app", "twin")

    @needs("dwz")
    def test_dwz(self):
        self.build_with_dwz()
        self.split("--add-gnu-debuglink=app.debug")
        self.check_places("app.debug", "alt")

    @needs("dwz")
    def test_dwz_by_build_id(self):
        self.build_with_dwz()
        self.record("-N")
        self.install("alt", self.by_id("alt"))
        self.install("app")
        self.assert_chain("--symfs", self.root)

    @needs("dwz")
    def test_alt_file_of_another_build_is_not_read(self):
        self.build_with_dwz()
        self.record("-N")
        (self.dir / "app").rename(self.dir / "recorded")
        self.build_with_dwz("-Dinner=decoy")
        (self.dir / "recorded").rename(self.dir / "app")
        stacks = [names(stack) for stack in self.own_stacks()]
        self.assertGreater(stacks.count(["hot", "middle", "main"]), len(stacks) / 2, stacks)

    def test_server_is_asked_only_for_dwarf_that_is_needed(self):
        asked = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def log_message(self, *args):
                asked.append(self.path)

        self.cc("main.c", "hot.c")
        self.run_tool("objcopy", "--strip-debug", "app")
        self.record()
        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            self.env["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{server.server_port}"
            self.assertIn("middle", self.perf("script", "-i", "perf.data", "--no-inline"))
            self.perf("data", "dump", "-i", "perf.data", "--struct", "s", "--debuginfo", "app", status=FAILS)
            self.assertEqual(asked, [])
            self.perf("report", "-i", "perf.data", "--stdio", "--no-inline", "--dsos", "app", "-g", "none",
                      "-s", "dso,type")
            server.shutdown()
        self.assertIn(f"/buildid/{self.perf('buildid-list', '-i', 'app').strip()}/debuginfo", asked)

    def test_unwinder_opens_a_debug_file_only_for_debug_frame(self):
        """libdw inflates all of a debug file that it is given. A preloaded zlib function shows when."""
        def inflates(*options):
            self.cc(*options, "main.c", "hot.c")
            self.split("--add-gnu-debuglink=app.debug")
            self.run_tool("objcopy", "--compress-debug-sections=zlib", "app.debug")
            self.record("-N")
            self.install("app")
            self.install("app.debug")
            self.stacks("--symfs", self.root, "--no-inline", fields="ip,sym",
                        env={**self.env, "LD_PRELOAD": "./spy.so", "ASAN_OPTIONS": "verify_asan_link_order=0"})
            return "inflates" in self.stderr

        self.write("spy.c", """#include <unistd.h>
            int inflateInit_(void) { write(2, "inflates\\n", 9); return -1; }""")
        self.cc("-shared", "-fPIC", "spy.c", output="spy.so")
        self.assertTrue(inflates(NO_EH_FRAME))
        self.run_tool("cc", "-O1", "-c", NO_EH_FRAME, "hot.c", "-o", "bare.o")
        self.write("hot.c", "")
        self.assertFalse(inflates("bare.o"))


if __name__ == "__main__":
    main()
