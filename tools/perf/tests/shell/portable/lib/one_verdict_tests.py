# SPDX-License-Identifier: GPL-2.0
"""Every command has the same verdict on a file, in whatever form the recording comes."""
import json
import os
import re
import shutil
import time

from perf_case import FAILS, OLD_PERF, Case, main, needs

PROGRAM = """
#include <time.h>
__attribute__((noinline)) void NAME(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 25) NAME(); }
"""
PADDING = 'void padding(void) { asm(".skip 99999"); }'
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


@needs(OLD_PERF, "cc", "record", "namespaces", "hostname", "perf:libelf", "perf:libarchive")
class TableOfAnOldPerf(Case):
    """It has the ID of whatever lay at the path as the recording ended."""
    ELSEWHERE = ["unshare", "--uts", "sh", "-c", 'hostname elsewhere && exec "$@"', "-"]

    def setUp(self):
        super().setUp()
        for name, build_id, more in [("old", "0a", ""), ("new", "0b", ""), ("big", "0c", PADDING)]:
            self.run_tool("cc", "-xc", "-", f"-DNAME={name}_name", f"-Wl,--build-id=0x{build_id * 20}", "-o", name,
                          stdin=(PROGRAM + more).encode())
        shutil.copy(self.dir / "old", self.dir / "app")
        time.sleep(TICK)

    def record(self, script):
        self.run_tool(OLD_PERF, "record", "-q", *RECORD[3:], "-o", "perf.data", "sh", "-c",
                      f"{script}; sleep {TICK}; touch ended")

    def names(self, source="perf.data", *options, on=()):
        """Return the names in each process that ran the program."""
        found = {}
        for line in self.run_tool(*on, "perf", *options, "script", "-i", source, "-F", "pid,ip,sym,dso").splitlines():
            if line.endswith("/app)"):
                found.setdefault(line.split()[0], set()).update(re.findall(r"(\w+)_name", line))
        return [" ".join(names) for names in found.values()]

    def assert_names(self, here, elsewhere=None):
        for on, expected in [((), here), (self.ELSEWHERE, elsewhere)][:1 + bool(elsewhere)]:
            for command in [["inject"], ["inject", "-b"], ["inject", "-B"]]:
                self.run_tool(*on, "perf", *command, "-i", "perf.data", "-o", "out")
                self.assertEqual(self.names("out", on=on), expected, (on, command))
            self.run_tool(*on, "perf", "data", "pack", "-i", "perf.data", "-o", "out.tar", status=int("" in expected))
            self.assertEqual(self.names("out.tar", on=self.ELSEWHERE), expected, on)
            self.assertEqual(self.names(on=on), expected, on)

    def test_replaced_and_run_again(self):
        self.record("./app; mv new app; ./app")
        self.assert_names(["", "new"], ["", ""])
        self.assertRegex(self.stderr, r"/app \(one file ran there after another\)")
        self.assertEqual(self.names("perf.data", "--no-strict-symbols"), ["new", "new"])
        self.assertIn("0b" * 20, self.perf("buildid-list", "-i", "perf.data"))

    def test_cut(self):
        self.record("./app; mv new app; ./app")
        pid = self.perf("script", "-i", "perf.data", "--comms", "app", "-F", "pid").split()[0]
        self.perf("data", "convert", "-i", "perf.data", "--pid", pid, "--to-perf", "out")
        self.assertEqual(self.names("out"), [""])

    def test_overwritten(self):
        self.record("./app; sleep 0.2; cp new app")
        # A busy machine may take longer to close the recording than the program has run.
        shutil.copystat(self.dir / "ended", self.dir / "perf.data")
        self.assert_names([""])

    def test_moved_into_place(self):
        self.record("./app; mv new app")
        self.assert_names([""])

    def test_replaced_and_gone_since(self):
        self.record("./app; install new app")
        (self.dir / "app").unlink()
        self.assert_names([""])

    def test_damaged(self):
        self.record("./app; mv new app; ./app")
        sample = re.search(r"(?m)^(0x\w+) SAMPLE", self.perf("data", "dump", "-i", "perf.data")).group(1)
        with open(self.dir / "perf.data", "r+b") as file:
            file.seek(int(sample, 16) + 6)
            file.write(bytes(2))
        shown = self.run_tool(*self.ELSEWHERE, "perf", "script", "-i", "perf.data", status=FAILS)
        self.assertIn(f"[unknown] ({self.dir}/app)", shown)
        self.assertNotIn("new_name", shown)

    def test_listed_id_is_the_users_word(self):
        self.record("./app; install old app")
        self.perf("inject", "-b", f"--known-build-ids={'0a' * 20} {self.dir}/app", "-i", "perf.data", "-o", "out")
        self.assertEqual(self.names("out"), ["old"])

    def test_reinstalled_between_merged_runs(self):
        self.record("./app")
        os.replace(self.dir / "perf.data", self.dir / "first")
        time.sleep(TICK)
        self.run_tool("install", "old", "app")
        self.record("./app")
        self.perf("data", "convert", "-i", "first", "-i", "perf.data", "--to-perf", "out")
        self.assertEqual(self.names("out"), ["old", "old"])

    def test_built_during_the_recording(self):
        self.record("rm app; cp new app; ./app")
        self.assert_names(["new"], ["new"])

    def test_replaced_after_the_recording(self):
        self.record("./app")
        os.replace(self.dir / "new", self.dir / "app")
        self.assert_names(["old"], ["old"])

    def test_container_that_is_gone(self):
        self.record("unshare --mount sh -c 'mount --bind big app && ./app'")
        self.assert_names([""])

    def test_only_a_container_with_the_same_build(self):
        (self.dir / "bin").mkdir()
        shutil.copy(self.dir / "old", self.dir / "bin/app")
        time.sleep(TICK)
        self.record("unshare --mount sh -c 'mount --bind old bin/app && bin/app'")
        self.assert_names(["old"], ["old"])

    def test_container_with_another_build(self):
        self.record("./app; unshare --mount sh -c 'mount --bind big app && ./app'; ./app")
        self.assert_names(["old", "", "old"], ["", "", ""])

    def test_container_with_the_same_build(self):
        self.record("./app; unshare --mount sh -c 'mount --bind old app && ./app'; ./app")
        self.assert_names(["old"] * 3, ["old"] * 3)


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
