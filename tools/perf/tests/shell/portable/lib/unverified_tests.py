# SPDX-License-Identifier: GPL-2.0
"""A binary with no recorded build ID, and a JIT map: true names or addresses, or on request a guess."""
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import perfdata_builder as pb
from perf_case import Case, main, needs

PROGRAM = """
#include <time.h>
__attribute__((noinline)) void %s(void) { for (volatile int i = 0; i < 1000000; i++); }
void filler(void) { __asm__(".skip %d"); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 25) %s(); }
"""
RECORD = ("record", "-q", "--no-bpf-event", "-e", "cpu-clock:u", "--user-callchains")
# Longer than a tick of the clock that dates files
TICK = 0.03


class Names(Case):
    def script(self, *args, options=(), source="perf.data", **run):
        return self.perf(*options, "script", "-i", source, "-F", "ip,sym", *args, **run)

    def elsewhere(self, *args):
        return self.run_tool("unshare", "--uts", "sh", "-c", 'hostname elsewhere && exec perf "$@"', "-",
                             *args, "-i", "perf.data")

    def assert_silent(self, output, name):
        self.assertIn(name, output)
        self.assertEqual(self.stderr, "")

    def assert_unverified(self, read, name, path):
        """read() takes perf's own options, and returns the output of a reader."""
        for options, way_out in ([], " --no-strict-symbols"), (["--no-strict-symbols"], " --strict-symbols"):
            self.assertEqual(name in read(options), bool(options))
            self.assertEqual(self.stderr.count("unverified"), 1, self.stderr)
            for part in (str(path), "--symfs", way_out):
                self.assertIn(part, self.stderr)


@needs("cc", "perf:libelf", "record")
class Binaries(Names):
    def build(self, function, *flags, to="app", filler=16):
        source = self.write("app.c", PROGRAM % (function, filler, function))
        self.run_tool("cc", "-g", "-Wl,--build-id=none", *flags, source, "-o", to)
        return self.dir / to

    def record(self, *args):
        self.perf(*RECORD, "-o", "perf.data", *args, "./app")
        time.sleep(TICK)

    def test_untouched_file_is_trusted(self):
        app = self.build("original")
        os.link(app, self.dir / "link")
        time.sleep(TICK)
        self.record()
        self.assert_silent(self.script(), "original")
        self.assert_silent(self.script(options=["--strict-symbols"]), "original")

    def test_setting_brings_the_guess_back(self):
        self.build("original")
        self.record("-F", "500", "--call-graph", "dwarf")
        self.build("rebuilt")
        self.assertNotRegex(self.script("-F", "+srcline"), r"rebuilt| main\n|app\.c")
        self.write(".perfconfig", "[buildid]\nstrict = false\n")
        self.assertIn(" main\n", self.script())
        self.assertNotIn(" main\n", self.script(options=["--strict-symbols"]))

    def test_overwritten_with_an_old_date(self):
        app, other = self.build("original"), self.build("rebuilt", to="other")
        self.record()
        shutil.copy2(other, app)
        self.assert_unverified(lambda options: self.script(options=options), "rebuilt", app)

    def test_overwritten_with_an_old_date_and_a_hard_link(self):
        app, other = self.build("original"), self.build("rebuilt", to="other")
        os.link(app, self.dir / "link")
        self.record()
        shutil.copy2(other, app)
        self.assert_unverified(lambda options: self.script(options=options), "rebuilt", app)

    def test_overwritten_with_an_old_date_and_a_link_in_the_cache(self):
        app = self.build("original", "-Wl,--build-id=0x" + "0a" * 20)
        other = self.build("rebuilt", "-Wl,--build-id=0x" + "0b" * 20, to="other")
        self.record("-B", "--no-buildid-mmap")
        self.perf(*RECORD, "-o", "caching.data", "./app")
        self.assertEqual(app.stat().st_nlink, 2)
        self.assertIn("original", self.script())
        shutil.copy2(other, app)
        self.assertNotIn("rebuilt", self.script())
        self.assertIn(f"{app} (changed since it was mapped)", self.stderr)

    @needs("objcopy", "perf:zlib")
    def test_debug_file_must_have_the_checksum_of_the_link(self):
        for name in "earlier", "original":
            self.build(name)
            self.run_tool("objcopy", "--only-keep-debug", "app", "app.debug")
            self.run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
            shutil.copy(self.dir / "app.debug", self.dir / name)
        self.record()
        self.assert_silent(self.script(), "original")
        shutil.copy(self.dir / "earlier", self.dir / "app.debug")
        self.assertNotIn("earlier", self.script())
        self.assertIn("checksum", self.stderr)

    def test_other_segments_give_addresses(self):
        for recorded, local in ((16, 300000), (300000, 16)):
            with self.subTest(recorded=recorded):
                self.build("original", filler=recorded)
                self.record()
                self.build("rebuilt", filler=local)
                self.assertNotRegex(self.perf("script", "-i", "perf.data", "-F", "ip,sym,srcline"),
                                    r"rebuilt|filler|app\.c")

    def test_symfs_is_the_users_word(self):
        app = self.build("original")
        self.record()
        self.write(f"root{app}", app.read_bytes())
        self.build("rebuilt")
        self.assert_silent(self.script("--symfs", "root", options=["--strict-symbols"]), "original")

    def test_deleted_file_is_only_taken_from_symfs(self):
        app = self.build("original")
        self.write("run.sh", "cp app kept; exec 4<app; rm app; exec /proc/self/fd/4")
        self.perf(*RECORD, "-o", "perf.data", "sh", "run.sh")
        for name in ("app", "app (deleted)", f"root{app} (deleted)"):
            self.write(name, (self.dir / "kept").read_bytes())
        self.assertNotIn("original", self.script())
        self.assert_silent(self.script("--symfs", "root"), "original")

    @needs("namespaces", "hostname", "ld.lld")
    def test_copy_on_another_host_fits_its_mapping(self):
        for flags in ([], ["-no-pie"], ["-static"], ["-fuse-ld=lld"], ["-Wl,-z,noseparate-code"],
                      ["-Wl,-z,max-page-size=0x200000"]):
            with self.subTest(flags):
                app = self.build("original", *flags, filler=20000)
                self.record()
                self.assert_unverified(lambda options: self.elsewhere(*options, "script"), "original", app)

    @needs("namespaces", "hostname")
    def test_only_a_recorded_id_verifies(self):
        app = self.build("original", "-Wl,--build-id")
        self.record()
        self.assert_silent(self.elsewhere("--strict-symbols", "script"), "original")
        self.record("--no-buildid-mmap", "-B")
        self.assert_unverified(lambda options: self.elsewhere(*options, "script"), "original", app)

    @needs("namespaces")
    def test_pid_of_a_stranger_in_a_container(self):
        (self.dir / "box").mkdir()
        app = self.build("original", "-no-pie", "-Wl,--build-id", to="box/app")
        address = next(int(line.split()[0], 16) for line in self.run_tool("nm", app).splitlines()
                       if line.endswith(" original"))
        stranger = self.start("unshare", "--mount", "sh", "-ec", "mount -t tmpfs t box; echo; exec sleep 600",
                              stdout=subprocess.PIPE)
        with stranger.stdout:
            self.assertEqual(stranger.stdout.readline(), b"\n")

        def record(**mapping):
            rec = pb.Builder()
            rec.event()
            rec.mmap2(stranger.pid, 0x400000, 0x4000, str(app), **mapping)
            rec.sample(pid=stranger.pid, tid=stranger.pid, ip=address)
            self.write("perf.data", rec.file())

        record(build_id=self.perf("buildid-list", "-i", app).strip())
        self.assert_silent(self.script(), "original")
        self.assertIn("app.c:3", self.script("-F", "+srcline"))
        self.assertIn("<original>", self.perf("annotate", "--stdio", "-i", "perf.data"))
        record()
        self.assert_silent(self.script(), "original")
        record(build_id="01" * 20)
        self.assertNotIn("original", self.script())

    @needs("namespaces")
    def test_overlayfs_is_silent(self):
        for folder in ("lower", "upper", "root"):
            (self.dir / folder).mkdir()
        self.build("original", to="lower/app")
        output = self.run_tool("unshare", "--mount", "sh", "-ec", f"""
            mount -t tmpfs none upper; mkdir upper/files upper/work
            mount -t overlay none -o lowerdir=lower,upperdir=upper/files,workdir=upper/work root
            perf {" ".join(RECORD)} -o perf.data root/app; perf script -i perf.data""")
        self.assert_silent(output, "original")


@needs("cc", "perf:libelf", "perf:libdw-dwarf-unwind", "perf:zstd", "record")
class Vdso(Names):
    def setUp(self):
        super().setUp()
        self.run_tool("cc", "-o", "app", self.write("app.c", """
            #include <time.h>
            int main(void) {
                for (struct timespec t; clock() < CLOCKS_PER_SEC / 20;)
                    for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &t);
            }"""))

    def test_id_is_stored_and_cached(self):
        for number, args in enumerate(([], ["-z"], ["--threads"], ["--switch-output=1G"], ["-o", "-"])):
            with self.subTest(args):
                stream = self.run_bytes("perf", "--buildid-dir", self.dir / f"cache{number}", *RECORD,
                                        "-o", f"out{number}", *args, "./app")
                source = "-" if stream else next(self.dir.glob(f"out{number}*"))
                listed = self.perf("buildid-list", "-i", source, stdin=stream).split()
                build_id = listed[listed.index("[vdso]") - 1]
                is_cached = (self.dir / f"cache{number}/[vdso]/{build_id}/vdso").is_file()
                self.assertEqual(is_cached, args in ([], ["-z"], ["--threads"]))

    def test_stacks_need_no_cache_on_the_same_kernel(self):
        self.perf(*RECORD, "-N", "-o", "perf.data", "-F", "999", "--call-graph", "dwarf", "./app")
        self.assertFalse((self.dir / ".debug/[vdso]").exists())
        stacks = self.perf("script", "-i", "perf.data", "-F", "ip,sym,dso").split("\n\n")
        through_vdso = [stack for stack in stacks if "([vdso])" in stack]
        self.assertTrue(through_vdso)
        for stack in through_vdso:
            self.assertIn(" main ", stack)


class Data(Names):
    def test_file_that_gives_no_names_may_change(self):
        recording = pb.Builder()
        recording.event(sample_type=pb.IP | pb.TID | pb.TIME | pb.ADDR)
        recording.mmap2(100, 0x10000, 0x1000, str(self.write("table", "rows")), prot=1)
        recording.sample(addr=0x10010)
        self.write("perf.data", recording.file())
        self.assert_silent(self.perf("script", "-i", "perf.data", "-F", "ip,addr,sym,dso"), "10010")


JIT = r"""
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
volatile sig_atomic_t stopped;
void stop(int sig) { stopped = sig; }
void spin(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(int argc, char **argv)
{
    char path[32], *code = mmap((void *)0x10000000, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(code, spin, (char *)main - (char *)spin);
    __builtin___clear_cache(code, code + 4096);
    signal(SIGTERM, stop);
    printf("%d\n", getpid());
    fflush(stdout);
    /* With an argument it runs on until it is stopped, and then takes a moment to end. */
    while (argc > 1 ? !stopped : clock() < CLOCKS_PER_SEC / 8)
        ((void (*)(void))code)();
    usleep(stopped ? 100000 : 0);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    return fputs("10000000 1000 jitted\n", fopen(path, "w")) < 0;
}
"""


@needs("cc", "record")
class JitMaps(Names):
    def setUp(self):
        super().setUp()
        self.run_tool("cc", "-fno-stack-protector", "-fno-toplevel-reorder", "-xc", "-", "-o", "jit",
                      stdin=JIT.encode())

    def map_of(self, pid):
        path = Path(f"/tmp/perf-{int(pid)}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def record_whole(self, *options):
        """The map is written as the process ends, long after its first sample."""
        path = self.map_of(self.perf(*RECORD, "-o", "perf.data", *options, "./jit"))
        time.sleep(TICK)
        return path

    def record_running(self, *options, text="10000000 1000 jitted\n", age=0):
        self.process = self.start("./jit", "on", stdout=subprocess.PIPE)
        with self.process.stdout:
            path = self.map_of(self.process.stdout.readline())
        if text:
            path.write_text(text)
            os.utime(path, (time.time() - age,) * 2)
        time.sleep(TICK)
        self.perf(*RECORD, "-o", "perf.data", *options, "-p", self.process.pid, "sleep", "0.1")
        time.sleep(TICK)
        return path

    def end_process(self):
        self.process.kill()
        self.process.wait()

    def assert_map_unverified(self, name, path, **run):
        self.assert_unverified(lambda options: self.script(options=options, **run), name, path)

    def test_process_that_has_ended(self):
        path = self.record_whole("-N")
        self.assert_silent(self.script(), "jitted")
        path.write_text("10000000 1000 successor\n")
        self.assert_map_unverified("successor", path)

    def test_map_that_is_written_after_ctrl_c(self):
        record = self.start("perf", *RECORD, "-N", "-o", "perf.data", "./jit", "on", stdout=subprocess.PIPE)
        with record.stdout:
            path = self.map_of(record.stdout.readline())
        time.sleep(0.2)
        record.send_signal(signal.SIGINT)
        record.wait()
        self.assert_silent(self.script(), "jitted")
        self.assertTrue(path.exists())

    def test_stream_waits_for_the_date_of_the_map(self):
        stream = self.run_bytes("perf", *RECORD, "-m", "1", "-F", "10000", "-o", "-", "sh", "-c", "./jit >pid")
        path = self.map_of((self.dir / "pid").read_text())
        self.assert_silent(self.script(source="-", stdin=stream), "jitted")
        self.assert_silent(self.script(source=self.write("stream", stream)), "jitted")
        time.sleep(TICK)
        path.write_text("10000000 1000 successor\n")
        self.assert_map_unverified("successor", path, source="-", stdin=stream)

    def test_kept_map_outlives_the_one_in_tmp(self):
        path = self.record_whole()
        path.write_text("10000000 1000 successor\n")
        self.assert_silent(self.script(), "jitted")
        path.unlink()
        self.assert_silent(self.script(), "jitted")
        self.perf("buildid-cache", "--purge-all")
        self.assertNotIn("jitted", self.script())

    def test_map_may_grow_while_its_process_runs(self):
        with self.record_running("-N").open("a") as grown:
            grown.write("20000000 100 later\n")
        self.assert_silent(self.script(), "jitted")
        self.end_process()
        self.assert_map_unverified("jitted", Path(grown.name))

    def test_kept_map_lacks_the_code_that_came_later(self):
        with self.record_running().open("a") as grown:
            grown.write("10000000 1000 later\n")
        self.assertNotIn("later", self.script())
        self.end_process()
        self.assert_silent(self.script(), "jitted")

    def test_map_that_is_written_on_request(self):
        for earlier in "", "20000000 1000 earlier\n":
            self.record_running(text=earlier).write_text("10000000 1000 requested\n")
            self.assert_silent(self.script(), "requested")
            self.end_process()

    def test_map_of_an_earlier_process(self):
        path = self.record_running(text="10000000 1000 stale\n", age=60)
        self.assertNotIn("stale", self.script())
        self.end_process()
        self.assertNotIn("stale", self.script())
        self.assertTrue(path.exists())

    @needs("namespaces", "hostname")
    def test_map_of_another_host(self):
        path = self.record_whole("-N")
        self.assert_unverified(lambda options: self.elsewhere(*options, "script"), "jitted", path)
        self.write(f"root{path}", "10000000 1000 carried\n")
        self.assert_silent(self.elsewhere("script", "--symfs", "root"), "carried")


if __name__ == "__main__":
    main()
