# SPDX-License-Identifier: GPL-2.0
"""A binary that is deleted, or is in a container, is reached through its process, or kept on request."""
import os
import shutil
import subprocess

from perf_case import FAILS, Case, main, needs

OLD, DECOY = "0a" * 20, "0d" * 20
NOBODY = 65534
RECORD = ["record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "data"]
# It says that it has started, and spins for as many milliseconds of CPU time as it is told.
SOURCE = b"""
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void NAME(void) { for (int i = 0; i < 1000000; i++) sink++; }
int main(int argc, char **argv)
{
    write(2, ".", 1);
    while (clock() / (CLOCKS_PER_SEC / 1000) < atol(argv[1]))
        NAME();
}
"""


class Deployment(Case):
    """The program is "old". It runs as box/app, where the host has a decoy."""

    def setUp(self):
        super().setUp()
        self.app = self.dir / "box" / "app"
        self.app.parent.mkdir()
        self.as_user = {}
        for path, name, build_id in ("old", "real_work", OLD), (self.app, "decoy_work", DECOY):
            self.run_tool("cc", "-xc", "-", "-w", f"-DNAME={name}", f"-Wl,--build-id=0x{build_id}", "-o", path,
                          stdin=SOURCE)

    def perf(self, *args, **options):
        return super().perf(*args, **self.as_user, **options)

    def become_ordinary_user(self):
        if os.geteuid() == 0:
            os.chown(self.dir, NOBODY, NOBODY)
            self.as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            # That user may not be able to reach the perf under test.
            shutil.copy(shutil.which("perf"), self.dir)
            self.env["PATH"] = f"{self.dir}:{self.env['PATH']}"

    def launch(self, *command):
        process = self.start(*command, stderr=subprocess.PIPE, **self.as_user)
        self.addCleanup(self.stop, process)
        self.assertEqual(process.stderr.read(1), b".")
        return process

    def stop(self, process):
        process.kill()
        process.wait()
        process.stderr.close()

    def start_replaced(self):
        os.rename(self.app, self.dir / "new")
        os.rename(self.dir / "old", self.app)
        process = self.launch(self.app, "60000")
        os.rename(self.dir / "new", self.app)
        return process

    def container(self, script):
        return ["unshare", "--mount", "sh", "-ec", f"mount -t tmpfs t box; cp old* box; mv box/old box/app; {script}"]

    def cached(self, build_id=OLD):
        return (self.dir / ".debug" / ".build-id" / build_id[:2] / build_id[2:] / "elf").exists()

    def assert_true_names(self):
        names = self.perf("script", "-i", "data", "-F", "ip,sym")
        self.assertIn("real_work", names)
        self.assertNotIn("decoy_work", names)


@needs("cc", "perf:libelf", "record")
class RunningBefore(Deployment):
    def record(self, process, *options):
        self.perf(*RECORD, *options, "-p", process.pid, "sleep", "0.2")

    def test_replaced(self):
        process = self.start_replaced()
        self.record(process)
        self.stop(process)
        self.assert_true_names()

    def test_replaced_as_an_ordinary_user(self):
        self.become_ordinary_user()
        self.test_replaced()

    def test_replaced_with_ids_in_the_header(self):
        process = self.start_replaced()
        self.record(process, "--no-buildid-mmap")
        self.stop(process)
        self.assert_true_names()

    def test_no_cache_then_fetch(self):
        process = self.start_replaced()
        for option in "-B", "-N":
            self.record(process, option)
            self.assertFalse(self.cached())
        self.assertIn(OLD, self.perf("buildid-list", "-i", "data"))
        self.perf("buildid-cache", "--fetch", "data")
        self.assertRegex(self.stderr, f"{OLD}.*running process")
        self.stop(process)
        self.assert_true_names()

    @needs("namespaces")
    def test_mounted_over(self):
        process = self.launch(*self.container(f"exec {self.app} 60000"))
        self.run_tool("nsenter", "-m", "-t", process.pid, "mount", "--bind", "/bin/sh", self.app)
        self.record(process, "-N")
        self.assertRegex(self.perf("buildid-list", "-i", "data"), f"{OLD} {self.app}")

    @needs("namespaces", "objcopy", "bzip2")
    def test_archive_takes_the_files_of_a_live_container(self):
        self.run_tool("objcopy", "--only-keep-debug", "old", "old.debug")
        self.run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=old.debug", "old")
        recorded = self.launch(*self.container(f"exec {self.app} 60000"))
        self.record(recorded, "-N")
        # The container outlives the process.
        other = self.launch("nsenter", "-m", "-t", str(recorded.pid), "sh", "-c", "printf . >&2; exec sleep 60")
        self.stop(recorded)
        self.perf("archive", "data")
        self.stop(other)
        shutil.rmtree(self.dir / ".debug")
        self.perf("archive", "--unpack", "data.tar.bz2")
        self.assert_true_names()


@needs("cc", "perf:libelf", "record")
class StartedDuring(Deployment):
    DEPLOY = ["sh", "-ec", "mv box/app new; mv old box/app; box/app 200; mv new box/app"]
    KEEP = [*RECORD, "--keep-binaries"]

    def test_replaced(self):
        self.perf(*self.KEEP, *self.DEPLOY)
        self.assert_true_names()

    def test_replaced_as_an_ordinary_user(self):
        self.become_ordinary_user()
        if self.as_user:
            os.chown(self.app.parent, NOBODY, NOBODY)
        self.test_replaced()

    def test_replaced_in_a_stream(self):
        self.write("data", self.run_bytes("perf", *self.KEEP, "-o", "-", *self.DEPLOY))
        self.assert_true_names()

    def test_no_table_entry_from_the_replacement(self):
        self.perf(*RECORD, "--no-buildid-mmap", "-N", *self.DEPLOY)
        self.assertNotIn(DECOY, self.perf("buildid-list", "-i", "data"))

    @needs("namespaces")
    def test_container_that_is_gone(self):
        for options in [], ["--no-buildid-mmap"], ["--threads"]:
            with self.subTest(options):
                self.perf(*self.KEEP, *options, *self.container("box/app 200; umount box"))
                self.assert_true_names()
                self.run_tool("rm", "-r", ".debug", "data")

    def test_file_without_samples_is_not_cached(self):
        self.perf(*self.KEEP, "-c", "10000000000", *self.DEPLOY)
        self.assertFalse(self.cached())

    def test_budget(self):
        self.perf(*RECORD[:1], *RECORD[2:], "--keep-binaries=1K", *self.DEPLOY)
        self.assertIn("over its budget", self.stderr)
        self.assertFalse(self.cached())

    def test_needs_the_cache(self):
        self.perf("record", "--keep-binaries", "-N", "true", status=FAILS)
        self.assertIn("-N", self.stderr)


@needs("cc", "perf:libelf", "record")
class Undisturbed(Deployment):
    """By default, a workload can't tell that it is recorded."""

    def test_no_file_is_held_or_copied(self):
        script = "box/app 50; rm box/app; sleep 0.1; ls -l /proc/$PPID/fd; ls -A . tmp"
        (self.dir / "tmp").mkdir()
        self.env["TMPDIR"] = str(self.dir / "tmp")
        seen = self.perf(*RECORD, "sh", "-c", script)
        self.assertIn("perf_event", seen)
        self.assertNotRegex(seen, rf"box/app|{self.dir}/tmp|\.debug")
        self.assertFalse(self.cached(DECOY))

    def test_stream_caches_nothing(self):
        self.run_bytes("perf", *RECORD, "-o", "-", *StartedDuring.DEPLOY)
        self.assertFalse((self.dir / ".debug").exists())

    def test_missing_home_is_not_made(self):
        self.env["HOME"] = str(self.dir / "no/home")
        self.perf(*RECORD, self.app, "50")
        self.assertFalse((self.dir / "no").exists())

    @needs("perf:libarchive")
    def test_pack_names_the_option(self):
        self.perf(*RECORD, *StartedDuring.DEPLOY)
        self.perf("data", "pack", "-i", "data", "-o", "bundle.tar", status=1)
        self.assertIn("--keep-binaries", self.stderr)


if __name__ == "__main__":
    main()
