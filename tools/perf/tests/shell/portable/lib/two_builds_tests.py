# SPDX-License-Identifier: GPL-2.0
"""Real recordings of two programs at one path: each gets its own names, or none."""
import itertools
import shutil
import subprocess
import time

from perf_case import Case, main, needs

PROGRAM = """
#include <time.h>
#include <unistd.h>
__attribute__((noinline)) void %s(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(int argc, char **argv)
{
    /* With an argument: fork, say so, and run until the test ends. */
    if (argc > 1 && !fork())
        write(1, "\\n", 1);
    for (pid_t parent = getppid(); argc > 1 ? getppid() == parent : clock() < CLOCKS_PER_SEC / 16;)
        %s();
}
"""
RECORD = ("record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "1000")
IDS = {"old": "0a" * 20, "new": "0b" * 20}
REPLACE = {
    "in place": "cp new app; ./app",
    "rebuild": "rm app; cp new app; ./app",
    "container": "unshare --mount sh -c 'mount --bind new app; ./app'",
}
# Longer than a tick of the clock that dates files
TICK = 0.03


@needs("cc", "perf:libelf", "record")
class TwoBuilds(Case):
    def build(self, name, build_id):
        source = self.write(f"{name}.c", PROGRAM % (f"in_{name}", f"in_{name}"))
        self.run_tool("cc", f"-Wl,--build-id={f'0x{build_id}' if build_id else 'none'}", "-o", name, source)
        if build_id:
            self.perf("buildid-cache", "--add", name)

    def install(self, name):
        (self.dir / "app").unlink(missing_ok=True)
        shutil.copy(self.dir / name, self.dir / "app")

    def names(self, path, *options):
        """Return the program's names for each process, in the order of their first samples."""
        names = {}
        for line in self.perf(*options, "script", "-i", path, "-F", "pid,ip,sym,dso").splitlines():
            if str(self.dir / "app") in line:
                names.setdefault(line.split()[0], set()).update(word for word in line.split() if word[:3] == "in_")
        return list(names.values())

    def assert_honest(self, path):
        names = self.names(path)
        self.assertEqual(len(names), 2)
        self.assertLessEqual(names[0], {"in_old"})
        self.assertLessEqual(names[1], {"in_new"})


class OneAfterTheOther(TwoBuilds):
    def check(self, how):
        for old, new, options in [(IDS["old"], None, []), (None, IDS["new"], []), (None, None, []),
                                  (IDS["old"], IDS["new"], ["--no-buildid-mmap"])]:
            with self.subTest(old=old, new=new):
                self.build("old", old)
                self.build("new", new)
                self.install("old")
                self.perf(*RECORD, *options, "-o", "in", "sh", "-c", f"./app; {REPLACE[how]}")
                self.assert_honest("in")
                self.perf("inject", "-b", "-i", "in", "-o", "out")
                self.assert_honest("out")

    def test_overwritten_in_place(self):
        self.check("in place")

    def test_rebuilt(self):
        self.check("rebuild")

    @needs("namespaces")
    def test_container(self):
        self.check("container")

    @needs("perf:libarchive")
    def test_pack_leaves_an_overwritten_file_out(self):
        for name in IDS:
            self.build(name, None)
        self.install("old")
        self.perf(*RECORD, "-o", "in", "sh", "-c", f"./app; {REPLACE['in place']}")
        self.perf("data", "pack", "-i", "in", "-o", "bundle", status=1)
        self.assertIn(str(self.dir / "app"), self.stderr)
        self.assertEqual(self.names("bundle"), [set(), set()])

    def test_built_during_the_recording_is_trusted(self):
        self.build("old", None)
        self.perf(*RECORD, "-o", "in", "sh", "-c", "./old; cp old app; ./app")
        self.assertEqual((self.names("in"), self.stderr), ([{"in_old"}], ""))

    def test_inject_takes_no_id_from_a_changed_file(self):
        for name in IDS:
            self.build(name, IDS[name])
        self.install("old")
        self.perf(*RECORD, "-B", "-N", "--no-buildid-mmap", "-o", "in", "./app")
        self.perf("inject", "-b", "-i", "in", "-o", "out")
        self.assertEqual(self.stderr, "")

        time.sleep(TICK)
        shutil.copy(self.dir / "new", self.dir / "app")
        for mode, guess in itertools.product(["-b", "--mmap2-buildid-all"], [[], ["--no-strict-symbols"]]):
            self.perf(*guess, "inject", mode, "-i", "in", "-o", "out")
            self.assertEqual(self.stderr.count("unverified"), 1)
            self.assertIn(f"{self.dir}/app (changed", self.stderr)
            self.assertEqual(IDS["new"] in self.perf("buildid-list", "-i", "out"), bool(guess))


class AlreadyRunning(TwoBuilds):
    def run_forked(self, name):
        """Return the pids of the program and its child."""
        self.install(name)
        process = self.start(self.dir / "app", "fork", stdout=subprocess.PIPE)
        with process.stdout:
            process.stdout.readline()
        return [process.pid, int(self.run_tool("pgrep", "-P", process.pid))]

    def record(self, pids, *options):
        self.perf(*RECORD, *options, "-o", "in", "-p", ",".join(map(str, pids)), "sleep", "0.3")

    def names_of(self, pid, path):
        text = self.perf("script", "-i", path, "--pid", pid, "-F", "ip,sym")
        self.assertTrue(text)
        return {word for word in text.split() if word[:3] == "in_"}

    @needs("pgrep")
    def test_entry_for_a_process_covers_its_earlier_child(self):
        for name in IDS:
            self.build(name, IDS[name])
        old, new = self.run_forked("old"), self.run_forked("new")
        self.record(old + new, "-B", "-N", "--no-buildid-mmap")
        self.perf("inject", f"--known-build-ids={IDS['old']} pid={old[0]} {self.dir}/app", "--no-local-build-ids",
                  "-i", "in", "-o", "out")
        self.assertEqual([self.names_of(pid, "out") for pid in old + new], [{"in_old"}] * 2 + [{"in_new"}] * 2)

    @needs("pgrep")
    def test_deleted_build_with_the_id_of_its_successor(self):
        self.build("new", IDS["new"])
        self.build("old", IDS["new"])
        old, new = self.run_forked("old"), self.run_forked("new")
        self.record(old + new)
        self.assertNotIn("in_new", self.names_of(old[0], "in"))


if __name__ == "__main__":
    main()
