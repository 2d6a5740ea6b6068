# SPDX-License-Identifier: GPL-2.0
"""Every command has the same verdict on a file, in whatever form the recording comes."""
import json
import os
import shutil
import time

from perf_case import OLD_PERF, Case, main, needs

PROGRAM = """
#include <time.h>
__attribute__((noinline)) void NAME(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 25) NAME(); }
"""
# The programs have IDs, so that inject has something to get wrong, but the recordings have none.
RECORD = ("record", "-q", "-B", "--no-buildid-mmap", "--no-bpf-event", "-e", "cpu-clock:u")
IDS = {"true_name": "0a" * 20, "fake_name": "0b" * 20}
# Longer than a tick of the clock that dates files
TICK = 0.03


@needs("cc", "record", "perf:libelf", "perf:libarchive")
class OneVerdict(Case):
    RECORDER = "perf"

    def setUp(self):
        super().setUp()
        self.app, self.prefix = self.dir / "app", []
        for name, build_id in IDS.items():
            self.run_tool("cc", "-xc", "-", f"-DNAME={name}", f"-Wl,--build-id=0x{build_id}", "-o", name,
                          stdin=PROGRAM.encode())
        shutil.copy(self.dir / "true_name", self.app)
        self.run_tool(self.RECORDER, *RECORD, "-o", "perf.data", self.app)
        self.stream = self.run_bytes(self.RECORDER, *RECORD, "-o", "-", self.app)
        time.sleep(TICK)

    def perf(self, *args, **options):
        return self.run_tool(*self.prefix, "perf", *args, **options)

    def verdicts(self, expected, options, source, stdin):
        """Yield each command, and the names that it has for the program."""
        def run(*command, **more):
            return self.perf(*options, *command, "-i", source, stdin=stdin, **more)

        def names(text):
            return {name for name in IDS if name in text or IDS[name] in text}

        yield "script", names(run("script"))
        yield "report", names(run("report", "--stdio"))
        yield "convert", names(run("data", "convert", "--to-folded", "-"))
        run("inject", "-b", "-o", "out")
        yield "inject", names(self.perf("buildid-list", "-i", "out") + self.perf("script", "-i", "out"))

        found = json.loads(run("data", "check", "--symbols", "--json", status=0 if "true_name" in expected else 1))
        app, = (binary for binary in found["binaries"] if binary["path"] == str(self.app))
        yield "check", names(self.run_tool("nm", self.app)) if app["names"] else set()
        run("data", "pack", "-o", "bundle.tar", status=0 if expected else 1)
        yield "pack", names(self.perf("script", "-i", "bundle.tar"))

    def assert_all_give(self, expected, *options, forms=("copy", "stream")):
        shutil.copy(self.dir / "perf.data", self.dir / "copy.data")
        inputs = {"file": ("perf.data", b""), "copy": ("copy.data", b""), "stream": ("-", self.stream),
                  "pipe": ("-", (self.dir / "perf.data").read_bytes())}
        for form in forms:
            verdicts = dict(self.verdicts(expected, options, *inputs[form]))
            self.assertEqual(verdicts, dict.fromkeys(verdicts, expected), form)

    def test_unchanged(self):
        self.assert_all_give({"true_name"}, forms=("file", "copy", "pipe", "stream"))
        self.perf("script", "-i", "copy.data")
        self.assertEqual(self.stderr, "")

    def test_overwritten(self):
        self.app.write_bytes((self.dir / "fake_name").read_bytes())
        time.sleep(TICK)
        self.assert_all_give(set(), forms=("file", "copy", "pipe", "stream"))


@needs(OLD_PERF)
class OfAnOldPerf(OneVerdict):
    RECORDER = OLD_PERF


class MoreSituations(OneVerdict):
    test_unchanged = test_overwritten = None

    def test_replaced(self):
        os.replace(self.dir / "fake_name", self.app)
        self.assert_all_give(set())
        self.assert_all_give({"fake_name"}, "--no-strict-symbols", forms=["file"])

    def test_deleted(self):
        self.app.unlink()
        self.assert_all_give(set(), forms=["file"])

    @needs("namespaces", "hostname")
    def test_another_host(self):
        self.prefix = ["unshare", "--uts", "sh", "-c", 'hostname elsewhere && exec "$@"', "-"]
        self.assert_all_give(set())


@needs("cc", "record", "perf:libelf", "perf:libarchive")
class Complete(Case):
    """Exit status 0 means that the sampled code gets names."""

    def assert_both_exit(self, status, source, *flags):
        self.run_tool("cc", "-xc", "-", "-DNAME=spin", "-o", "app", *flags, stdin=source.encode())
        self.perf(*RECORD[:2], *RECORD[4:], "-o", "perf.data", "./app")
        self.checked = self.complete("perf", "data", "check", "--symbols", "-i", "perf.data", status=status)
        self.perf("data", "pack", "-i", "perf.data", "-o", "bundle.tar", status=status)

    def assert_both_say(self, pattern):
        self.assertRegex(self.stderr, pattern)
        self.assertRegex(self.checked.stdout.decode(), pattern)

    def test_named(self):
        self.assert_both_exit(0, PROGRAM)

    def test_stripped(self):
        self.assert_both_exit(1, PROGRAM, "-s")
        self.assert_both_say(r"(?s)\d\d\.\d% of the samples.*/app: it is stripped.*debug file.*--debuginfod")

    def test_code_with_no_jit_map(self):
        source = "#include <string.h>\n#include <sys/mman.h>\n" + PROGRAM.replace("NAME(); }", """
            ((void (*)(void))memcpy(mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), NAME,
                                    (char *)main - (char *)NAME))(); }""")
        self.assert_both_exit(1, source, "-fno-stack-protector", "-fno-toplevel-reorder")
        self.assert_both_say(r"(?s)/tmp/perf-\d+.map: not found.*--perf-basic-prof.*jcmd")

    def test_system_library_without_its_local_symbols(self):
        source = "#include <string.h>\nchar big[1 << 20];\n" + PROGRAM.replace(
            "for (volatile int i = 0; i < 1000000; i++);", "memset(big, clock(), sizeof(big));")
        self.assert_both_exit(0, source)


if __name__ == "__main__":
    main()
