# SPDX-License-Identifier: GPL-2.0
"""perf inject --jit: the ELF files, their IDs, and where the jitdump may be."""
import re
import shutil
import struct
import subprocess

import perfdata_builder as pb
from perf_case import Case, main, needs

# Above any pid_max, so that no process of this machine has it
PID = 5000000
CODE, MOVED = 0x10000, 0x20000
CLOCK_MONOTONIC = 1
# When a built recording begins
START = pb.Builder().time


class Jitdump:
    def __init__(self, order="<", machine=62, pid=PID):
        self.order, self.pid, self.time = order, pid, START
        self.bytes = struct.pack(order + "6I2Q", 0x4A695444, 1, 40, machine, 0, pid, 1, 0)

    def add(self, kind, layout, *values, tail=b""):
        body = struct.pack(self.order + layout, *values) + tail
        self.bytes += struct.pack(self.order + "IIQ", kind, 16 + len(body), self.time) + body
        return self

    def load(self, name="hot", index=0, address=CODE):
        return self.add(0, "II4Q", self.pid, self.pid, address, address, 16, index,
                        tail=name.encode() + b"\0" + bytes(16))

    def move(self, index=0):
        return self.add(1, "II5Q", self.pid, self.pid, MOVED, CODE, MOVED, 16, index)

    def line(self, source, number, address=CODE):
        return self.add(2, "QQQii", address, 1, address + 4, number, 0, tail=source.encode() + b"\0")


@needs("perf:libelf", "readelf")
class Jit(Case):
    def recording(self, dump, address=CODE, pid=PID, others=(), table=False):
        """Write the jitdump to run/, and a recording with one sample in its code to "in"."""
        path = self.write(f"run/jit-{dump.pid}.dump", dump.bytes)
        rec = pb.Builder()
        rec.event(mmap=1, mmap2=1, build_id=1, use_clockid=1, clockid=CLOCK_MONOTONIC,
                  sample_type=pb.IP | pb.TID | pb.TIME)
        for other, other_path in [*others, (pid, path)]:
            rec.mmap2(other, 0x1000, 0x1000, str(other_path))
        rec.sample(ip=address + 4, pid=pid)
        if table:
            rec.build_id("/other", "ab" * 20)
        self.write("in", rec.file())
        return path

    def inject(self, source="in", **options):
        self.perf("inject", "-j", "-i", source, "-o", "out", **options)

    def names(self):
        return self.perf("script", "-i", "out", "-F", "ip,sym").split()[1:]

    def elf_ids(self):
        return re.findall(r"Build ID: (\w+)", self.run_tool("readelf", "-n", *sorted(self.dir.glob("run/*.so"))))

    def test_ids_reach_a_file_and_a_stream(self):
        self.recording(Jitdump().load().move(), MOVED)
        self.inject()
        self.write("stream", self.run_bytes("perf", "inject", "-j", "-i", "in", "-o", "-"))
        build_id, = self.elf_ids()
        for output in "out", "stream":
            self.assertRegex(self.perf("buildid-list", "-i", output), f"{build_id} .*/jitted-{PID}-0.so")
            self.assertEqual(self.perf("script", "-i", output, "--show-mmap-events").count(f"<{build_id}>"), 2)

    def test_dump_of_an_earlier_run_is_refused(self):
        dump = Jitdump()
        dump.time = 1
        self.recording(dump.load())
        self.inject(status=1)
        self.assertIn("earlier run", self.stderr)
        self.assertEqual(self.names(), ["[unknown]"])

    def test_ids_reach_the_table(self):
        for options in (["-b"], []):
            self.recording(Jitdump().load().move().load("cold", index=1, address=0x30000), MOVED, table=not options)
            self.perf("inject", "-j", *options, "-i", "in", "-o", "out")
            # No sample hits the second file, so only the table can name it.
            self.assertEqual(re.findall(r"(\w+) .*/jitted-", self.perf("buildid-list", "-i", "out")), self.elf_ids())

    def test_distinct_code_has_distinct_ids(self):
        self.recording(Jitdump().line("a.js", 1).load().line("b.js", 1).load(index=1)
                       .line("b.js", 2).load(index=2).load("cold", index=3))
        self.inject()
        self.assertEqual(len(set(self.elf_ids())), 4)

    def test_rounds_are_kept(self):
        """Each function replaces the last one, in a round of its own."""
        dump, rec, names = Jitdump(), pb.Builder(), [f"f{index}" for index in range(8)]
        rec.event(mmap=1, mmap2=1, use_clockid=1, clockid=CLOCK_MONOTONIC, sample_type=pb.IP | pb.TID | pb.TIME)
        rec.mmap2(PID, 0x1000, 0x1000, str(self.dir / f"jit-{PID}.dump"), time=1)
        for index, name in enumerate(names):
            dump.time = 100 * index + 100
            dump.load(name, index)
            rec.sample(ip=CODE + 4, pid=PID, time=dump.time + 50)
            rec.finished_round()
        self.write(f"jit-{PID}.dump", dump.bytes)
        self.write("in", rec.file())
        for options in [], ["-b"], ["--mmap2-buildids"]:
            self.perf("inject", "-j", *options, "-i", "in", "-o", "out")
            self.assertEqual(self.names()[::2], names)
            self.assertEqual(self.stderr, "")
            self.assertEqual(self.perf("script", "-i", "out", "--show-round-events").count("FINISHED_ROUND"), 8)

    def test_next_run_leaves_the_cache_alone(self):
        self.recording(Jitdump().load("first"))
        self.inject()
        self.perf("buildid-cache", "--fetch", "out")
        self.recording(Jitdump().load("second"))
        self.perf("inject", "-j", "-i", "in", "-o", "later")
        self.assertEqual(self.names(), ["first"])

    def test_architectures(self):
        for order, machine, expected in [("<", 183, "ELF64.*little.*AArch64"), ("<", 40, "ELF32.*little.*ARM"),
                                         (">", 21, "ELF64.*big.*PowerPC64"), (">", 20, "ELF32.*big.*PowerPC")]:
            with self.subTest(expected):
                self.recording(Jitdump(order, machine).line("a.js", 77).load())
                self.inject()
                text = self.run_tool("readelf", "-hn", "--debug-dump=decodedline", f"run/jitted-{PID}-0.so")
                self.assertEqual(self.stderr, "")
                self.assertRegex(text, "(?s)" + expected)
                self.assertIn(self.elf_ids()[0], self.perf("buildid-list", "-i", "out"))
                self.assertRegex(text, r"a\.js +77 +0x" + ("84" if "ELF64" in expected else "64"))
                self.assertEqual(self.names(), ["hot"])

    @needs("perf:dwarf")
    def test_source_lines(self):
        self.recording(Jitdump().line("a.js", 77).load())
        self.inject()
        self.assertIn("a.js:77", self.perf("script", "-i", "out", "-F", "ip,srcline"))

    @needs("perf:dwarf")
    def test_junk_for_a_file_name(self):
        self.recording(Jitdump().line("\x1b[2J\x01", 7).load())
        self.inject()
        self.assertEqual(self.perf("script", "-i", "out", "-F", "ip,srcline").split()[1:], ["??:7"])

        entry = struct.pack("<Qii", CODE, 7, 0) + b"\x01\0junk and more junk\0"
        self.recording(Jitdump().add(2, "QQ", CODE, 2, tail=2 * entry).load())
        self.inject()
        self.assertNotIn(":7", self.perf("script", "-i", "out", "-F", "ip,srcline"))

    def test_moved_beside_the_recording(self):
        self.recording(Jitdump().load())
        (self.dir / "in").rename(self.dir / "run" / "in")
        (self.dir / "run").rename(self.dir / "copy")
        self.inject("copy/in")
        self.assertEqual(self.names(), ["hot"])

    def test_missing_one_is_named_and_spares_the_others(self):
        self.recording(Jitdump().load(), others=[(PID + 1, f"/gone/jit-{PID + 1}.dump")])
        self.inject(status=1)
        self.assertIn(f"/gone/jit-{PID + 1}.dump", self.stderr)
        self.assertEqual(self.names(), ["hot"])

    def test_empty_one_spares_the_others(self):
        self.recording(Jitdump().load(), others=[(PID + 1, self.write(f"jit-{PID + 1}.dump", b""))])
        self.inject(status=1)
        self.assertIn(f"jit-{PID + 1}.dump: it is empty", self.stderr)
        self.assertEqual(self.names(), ["hot"])

    def test_records_after_damage_are_used(self):
        for is_repeat in True, False:
            dump = Jitdump()
            dump.time = 10 ** 13
            dump.load("a", 1, MOVED).load("b", 2, MOVED)
            dump.bytes += dump.bytes[50:] if is_repeat else b"\xff" * 21
            dump.time += 1
            path = self.write(f"jit-{PID}.dump", dump.load().bytes)
            rec = pb.Builder()
            rec.event(mmap=1, mmap2=1, use_clockid=1, clockid=CLOCK_MONOTONIC, sample_type=pb.IP | pb.TID | pb.TIME)
            rec.mmap2(PID, 0x1000, 0x1000, str(path))
            rec.sample(ip=CODE + 4, pid=PID, time=dump.time + 1)
            self.write("in", rec.file())
            self.inject(status=0 if is_repeat else 1)
            self.assertEqual("damaged at byte" in self.stderr, not is_repeat)
            self.assertEqual(self.names(), ["hot"])

    def test_end_marks_are_no_damage(self):
        for tail in b"", bytes(100):
            dump = Jitdump().load().add(3, "")
            dump.bytes += tail
            self.recording(dump)
            self.inject()
            self.assertEqual(self.stderr, "")

    def test_cut_one_leaves_the_rest_to_the_map(self):
        dump, rec = Jitdump().load(), pb.Builder()
        whole = len(dump.bytes)
        path = self.write(f"jit-{PID}.dump", dump.load("late", 1, CODE + 64).bytes[:-20])
        self.write(f"root/tmp/perf-{PID}.map", b"%x 10 stale\n%x 10 late\n" % (CODE, CODE + 64))
        rec.event(mmap=1, mmap2=1, use_clockid=1, clockid=CLOCK_MONOTONIC, sample_type=pb.IP | pb.TID | pb.TIME)
        rec.mmap2(PID, 0x1000, 0x1000, str(path))
        # The memory becomes executable after the code is in it.
        rec.mmap2(PID, CODE, 0x1000, "//anon")
        rec.sample(ip=CODE + 4, pid=PID)
        rec.sample(ip=CODE + 68, pid=PID)
        self.write("in", rec.file())
        for options in [], ["-b"]:
            self.perf("inject", "-j", *options, "-i", "in", "-o", "out", status=1)
            self.assertIn(f"cut off at byte {whole}", self.stderr)
            self.write(f"root{self.dir}/jitted-{PID}-0.so", (self.dir / f"jitted-{PID}-0.so").read_bytes())
            names = self.perf("script", "-i", "out", "--symfs", "root", "-F", "ip,sym")
            self.assertEqual(names.split()[1::2], ["hot", "late"])

    def test_folder_that_cannot_be_written(self):
        self.recording(Jitdump().load())
        # This stops root too.
        (self.dir / "run" / f"jitted-{PID}-0.so").mkdir()
        self.inject()
        shutil.rmtree(self.dir / "run")
        self.assertEqual(self.names(), ["hot"])

    @needs("namespaces")
    def test_live_pid_namespace(self):
        # The shell reads its pid from the /proc outside.
        script = "read pid rest </proc/self/stat; echo $pid; read end"
        with self.start("unshare", "--pid", "--fork", "sh", "-c", script,
                        stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
            self.recording(Jitdump(pid=1).load(), pid=int(container.stdout.readline()))
            self.inject()
        self.assertEqual(self.names(), ["hot"])


if __name__ == "__main__":
    main()
