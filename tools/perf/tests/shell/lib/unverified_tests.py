# SPDX-License-Identifier: GPL-2.0
"""A binary with no recorded build ID, and a JIT map: names, names with a warning, or addresses."""
import os
import shutil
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

    def assert_silent(self, output, name):
        self.assertIn(name, output)
        self.assertEqual(self.stderr, "")

    def assert_warned(self, output, name, path):
        self.assertIn(name, output)
        self.assertEqual(self.stderr.count("unverified"), 1, self.stderr)
        for part in (str(path), "--symfs", "--strict-symbols"):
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

    def elsewhere(self, *args):
        return self.run_tool("unshare", "--uts", "sh", "-c", 'hostname elsewhere && exec perf "$@"', "-",
                             *args, "-i", "perf.data")

    def test_untouched_file_is_trusted(self):
        app = self.build("original")
        self.record()
        os.link(app, self.dir / "link")
        self.assert_silent(self.script(), "original")
        self.assert_silent(self.script(options=["--strict-symbols"]), "original")

    def test_rebuild_is_unverified_in_every_reader(self):
        self.build("original")
        self.record()
        app = self.build("rebuilt")
        for reader in (["script"], ["report", "--stdio"], ["annotate", "--stdio"]):
            with self.subTest(reader):
                self.assert_warned(self.perf(*reader, "-i", "perf.data"), "rebuilt", app)
                self.assertNotIn("rebuilt", self.perf("--strict-symbols", *reader, "-i", "perf.data"))
        self.perf("data", "convert", "-i", "perf.data", "--to-json", "out.json")
        self.assert_warned((self.dir / "out.json").read_text(), "rebuilt", app)

    def test_strict_setting_covers_lines_and_stacks(self):
        self.build("original")
        self.record("-F", "500", "--call-graph", "dwarf")
        self.build("rebuilt")
        self.assertIn("main", self.script())
        self.write(".perfconfig", "[buildid]\nstrict = true\n")
        self.assertNotRegex(self.perf("script", "-i", "perf.data", "-F", "ip,sym,srcline"), r"rebuilt| main\n|app\.c")

    def test_overwritten_with_an_old_date(self):
        app, other = self.build("original"), self.build("rebuilt", to="other")
        self.record()
        shutil.copy2(other, app)
        self.assert_warned(self.script(), "rebuilt", app)

    def test_stream_goes_by_the_inode(self):
        app, other = self.build("original"), self.build("rebuilt", to="other")
        stream = self.run_bytes("perf", *RECORD, "-o", "-", "./app")
        self.assert_silent(self.script(source="-", stdin=stream), "original")
        other.replace(app)
        self.assert_warned(self.script(source="-", stdin=stream), "rebuilt", app)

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
    def test_copy_on_another_host_keeps_its_names(self):
        for flags in ([], ["-no-pie"], ["-static"], ["-fuse-ld=lld"], ["-Wl,-z,noseparate-code"],
                      ["-Wl,-z,max-page-size=0x200000"]):
            with self.subTest(flags):
                app = self.build("original", *flags, filler=20000)
                self.record()
                self.assert_warned(self.elsewhere("script"), "original", app)

    @needs("namespaces", "hostname")
    def test_only_a_recorded_id_verifies(self):
        app = self.build("original", "-Wl,--build-id")
        self.record()
        self.assert_silent(self.elsewhere("--strict-symbols", "script"), "original")
        self.record("--no-buildid-mmap", "-B")
        self.assert_warned(self.elsewhere("script"), "original", app)
        self.assertNotIn("original", self.elsewhere("--strict-symbols", "script"))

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
        for mapping in {}, {"build_id": "01" * 20}:
            record(**mapping)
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
                self.assertTrue((self.dir / f"cache{number}/[vdso]/{build_id}/vdso").is_file())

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


class JitMaps(Names):
    def record(self, pid, host=os.uname().nodename):
        """Write a local map for pid, and then a recording with one sample in it."""
        local = Path(f"/tmp/perf-{pid}.map")
        local.write_text("10000 100 local_name\n")
        self.addCleanup(local.unlink, missing_ok=True)
        recording = pb.Builder()
        recording.event()
        recording.string_feature(pb.FEAT_HOSTNAME, host)
        recording.mmap2(pid, 0x10000, 0x1000, "//anon", device=(0, 0), inode=0)
        recording.sample(ip=0x10010, pid=pid)
        time.sleep(TICK)
        self.write("perf.data", recording.file())
        time.sleep(TICK)
        return local

    def test_map_may_grow_while_its_process_runs(self):
        process = self.start("sleep", 60)
        local = self.record(process.pid)
        local.write_text("10000 100 local_name\n20000 100 later\n")
        self.assert_silent(self.script(), "local_name")
        process.kill()
        process.wait()
        self.assert_warned(self.script(), "local_name", local)

    def test_map_of_another_host(self):
        local = self.record(self.start("sleep", 60).pid, host="elsewhere")
        self.assert_warned(self.script(), "local_name", local)
        self.assertNotIn("local_name", self.script(options=["--strict-symbols"]))

    def test_symfs_comes_first(self):
        local = self.record(self.start("sleep", 60).pid, host="elsewhere")
        (self.dir / "root").mkdir()
        self.assert_warned(self.script("--symfs", "root"), "local_name", local)
        self.write(f"root{local}", "10000 100 carried_name\n")
        self.assert_silent(self.script("--symfs", "root", options=["--strict-symbols"]), "carried_name")


if __name__ == "__main__":
    main()
