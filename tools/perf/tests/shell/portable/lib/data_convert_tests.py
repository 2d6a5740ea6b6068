# SPDX-License-Identifier: GPL-2.0
"""Tests of perf data convert --to-perf. $OLD_PERF is the older perf to try, by default /usr/bin/perf."""
import os
import re
import signal
import subprocess
import sys
import time

import perfdata_builder as pb
from perf_case import EXITS, FAILS, OLD_PERF, Case, main, needs
from perfdata import Recording

KERNEL, USER, USER_DEFERRED = (2**64 - n for n in (128, 512, 640))
CALLCHAIN_DEFERRED, FINISHED_ROUND, CPU_MAP = 22, 68, 74
FIELDS = pb.IP | pb.TID | pb.TIME | pb.ID | pb.CPU | pb.PERIOD
CONVERT = ["perf", "data", "convert"]


def fixture(order="<", **attr):
    b = pb.Builder(order, attr_size=144)
    b.event(**attr)
    b.comm(100, "prog")
    for i in range(5):
        b.sample(ip=0x400000 + i)
    return b


class ConvertCase(Case):
    def convert(self, data, *args):
        self.write("in", data)
        self.run_tool(*CONVERT, "-i", "in", "--to-perf", "out", *args)
        self.notes = self.stderr
        self.perf("data", "check", "-i", "out")
        return Recording.open(self.dir / "out")

    def refused(self, data, cause, *args, output="out"):
        self.write("in", data)
        out = self.write("out", b"earlier")
        before = sorted(os.listdir(self.dir))
        self.run_tool(*CONVERT, "-i", "in", "--to-perf", output, *args, status=FAILS)
        self.assertIn(cause, self.stderr)
        self.assertEqual((out.read_bytes(), sorted(os.listdir(self.dir))), (b"earlier", before))


class Plain(ConvertCase):
    def test_any_form_gives_a_native_file(self):
        for order in "<>":
            b = fixture(order)
            for data in b.file(), b.pipe():
                out = self.convert(data)
                self.assertEqual((out.order, out.is_pipe), ("<" if sys.byteorder == "little" else ">", False))
                self.assertEqual(out.samples(), Recording(data).samples())
                self.assertEqual((out.hostname, out.attrs[0].size), (pb.HOST, 144))

    def test_standard_input(self):
        self.run_tool(*CONVERT, "-i", "-", "--to-perf", "out", stdin=fixture().pipe())
        self.assertEqual(len(Recording.open(self.dir / "out").samples()), 5)

    def test_refusals(self):
        data = fixture().file()
        os.mkfifo(self.dir / "fifo")
        self.refused(data, "can seek", output="-")
        self.refused(data, "can seek", output="fifo")
        self.refused(data, "takes no", "--tod")
        self.refused(data, "5.10", "--compat=5.9")
        self.refused(data, "such as 6.1", "--compat=6")
        self.refused(data[:400], "in: ")

    def test_interrupt(self):
        out = self.write("out", b"earlier")
        with self.start(*CONVERT, "-i", "-", "--to-perf", "out", stdin=subprocess.PIPE,
                        stderr=subprocess.DEVNULL) as perf:
            perf.stdin.write(fixture().pipe())
            perf.stdin.flush()
            while len(os.listdir(self.dir)) < 2 and perf.poll() is None:
                time.sleep(0.01)
            perf.send_signal(signal.SIGTERM)
        self.assertNotEqual(perf.returncode, 0)
        self.assertEqual((os.listdir(self.dir), out.read_bytes()), (["out"], b"earlier"))


class Compat(ConvertCase):
    def test_attr_sizes(self):
        b = fixture()
        for version, size in ("5.10", 120), ("6.1.187-1", 128), ("6.12", 136), ("7.3", 144):
            for data in b.file(), b.pipe():
                out = self.convert(data, "--compat", version)
                self.assertEqual((out.attrs[0].size, len(out.attrs[0].raw)), (size, size))
                self.assertEqual(out.unpack("II", out.features[12]), (1, size))
                self.assertEqual(out.samples(), Recording(data).samples())

    def test_renumbered_aggregation_mode(self):
        for version, recorded, written in ("6.1", 6, 1), ("6.1", 2, 2), ("6.12", 6, 6):
            b = fixture()
            b.record(pb.STAT_CONFIG, b.u64s([2, 0, recorded, 3, 0]))
            out = self.convert(b.file(), "--compat", version)
            self.assertEqual(out.unpack("3Q", out.records[-1].data, 8), (1 + (version == "6.12"), 0, written))
            self.assertEqual("aggregation mode" in self.notes, recorded != written)

    def test_says_what_was_never_recorded(self):
        self.convert(fixture(type=pb.TYPE_TRACEPOINT).file(), "--compat=6.1")
        self.assertIn("may be refused: no tracing data", self.notes)

    def test_lists_what_it_drops(self):
        b = fixture(config3=1)
        b.features[33] = b.pack("II", 62, 0)
        b.record(200, bytes(8))
        out = self.convert(b.file(), "--compat=6.1")
        self.assertLess(max(out.features), 32)
        self.assertNotIn(200, [r.type for r in out.records])
        for dropped in "E_MACHINE", "config3", "(type 200): 1":
            self.assertIn(dropped, self.notes)

    def test_refuses_what_would_be_misread(self):
        for version, name, attr in (
                ("5.11", "WEIGHT_STRUCT", {"sample_type": FIELDS | pb.WEIGHT_STRUCT}),
                ("5.10", "DATA_PAGE_SIZE", {"sample_type": FIELDS | pb.DATA_PAGE_SIZE}),
                ("5.15", "FORMAT_LOST", {"sample_type": FIELDS | pb.READ, "read_format": 16}),
                ("6.1", "inherit", {"sample_type": FIELDS | pb.READ, "inherit": 1}),
                ("6.1", "BRANCH_COUNTERS", {"sample_type": FIELDS | pb.BRANCH_STACK, "branch_sample_type": 1 << 19})):
            self.refused(fixture(**attr).file(), name, "--compat", version)

    def test_build_ids_move_to_the_header(self):
        b = fixture()
        for pid in 100, 101:
            b.mmap2(pid, 0x400000, 4096, "/bin/prog", build_id="ab" * 16)
        out = self.convert(b.file(), "--compat=5.10")
        self.assertEqual(out.build_id_table(), {("/bin/prog", "ab" * 16)})
        self.assertEqual([m.build_id for m in out.mappings()], ["", ""])
        b.mmap2(102, 0x400000, 4096, "/bin/prog", build_id="cd" * 20)
        self.refused(b.file(), '"/bin/prog" has more than one build ID', "--compat=5.10")
        b.records.pop()
        b.mmap2(102, 0x400000, 4096, "/bin/prog")
        self.refused(b.file(), 'only some mappings of "/bin/prog" have a build ID', "--compat=5.10")

    def test_cpu_ranges_become_lists(self):
        b = fixture()
        b.record(CPU_MAP, b.pack("HBxHH", 2, 0, 2, 4))
        out = self.convert(b.file(), "--compat=5.15")
        self.assertEqual([out.unpack("5H", r.data, 8) for r in out.records if r.type == CPU_MAP], [(0, 3, 2, 3, 4)])


class Deferred(ConvertCase):
    def setUp(self):
        super().setUp()
        self.b = pb.Builder(attr_size=144)
        self.b.event(sample_type=FIELDS | pb.CALLCHAIN | pb.RAW, defer_callchain=1, defer_output=1)

    def sample(self, cookie, raw=b"tail"):
        self.b.sample(ip=cookie, callchain=[KERNEL, 7, USER_DEFERRED, cookie], raw=raw)

    def chain(self, cookie, ips):
        self.b.record(CALLCHAIN_DEFERRED, self.b.u64s([cookie, len(ips), *ips]) + self.b.sample_id(100))

    def test_merged_in_either_order(self):
        self.sample(1)
        self.sample(1)
        self.chain(2, [20])
        self.chain(1, [10, 11])
        self.sample(2)
        self.sample(3)
        out = self.convert(self.b.file(), "--compat=6.12")
        self.assertEqual([(s.callchain, s.raw) for s in out.samples()],
                         [((KERNEL, 7, *user), b"tail") for user in ([USER, 10, 11], [USER, 10, 11], [USER, 20], [])])
        self.assertEqual({r.type for r in out.records}, {pb.SAMPLE})
        self.assertIn("whole user callchain: 1", self.notes)

    def test_no_round_passes_a_waiting_sample(self):
        self.sample(1)
        self.b.finished_round()
        self.b.finished_round()
        self.chain(1, [10])
        self.b.finished_round()
        out = self.convert(self.b.file(), "--compat=6.1")
        self.assertEqual([r.type for r in out.records], [pb.SAMPLE, FINISHED_ROUND])

    def test_the_wait_is_bounded(self):
        for cookie in range(1, 601):
            self.sample(cookie, raw=bytes(60000))
        self.chain(1, [10])
        self.chain(600, range(1, 1000))
        chains = {s.ip: s.callchain for s in self.convert(self.b.file(), "--compat=6.1").samples()}
        self.assertEqual((len(chains), chains[1]), (600, (KERNEL, 7)))
        self.assertEqual(chains[600][:5], (KERNEL, 7, USER, 1, 2))


@needs(OLD_PERF, "record-kernel")
class OldPerf(ConvertCase):
    def setUp(self):
        super().setUp()
        version = re.search(rb"\d+\.\d+", self.run_bytes(OLD_PERF, "version", status=EXITS))
        if not version or tuple(map(int, version[0].split(b"."))) < (5, 10):
            self.skipTest(f"{OLD_PERF} is not perf 5.10 or later")
        self.version = version[0].decode()

    def script(self, perf, path, fields, frames):
        text = self.run_bytes(perf, "script", "-i", path, "-F", fields, "--no-inline" if frames else "-G")
        # Versions differ in whether a frame's address is relative to its file, and in their padding.
        text = re.sub(rb"\n\t *[0-9a-f]+ ", b" ", text)
        if self.id().endswith("deferred"):
            # A sample inside execve gets the new program's frames, which are not mapped at its own time.
            text = re.sub(rb"\((?!\[kernel)[^)]*\)", b"user", text)
        return sorted(line.split() for line in text.splitlines() if line)

    def compare(self, fields="comm,tid,time,event,ip", frames=False):
        self.run_tool(*CONVERT, "-i", "in", "--to-perf", "out", "--compat", self.version)
        new, old = self.script("perf", "in", fields, frames), self.script(OLD_PERF, "out", fields, frames)
        self.assertTrue(new)
        self.assertEqual(len(old), len(new))
        for old_sample, new_sample in zip(old, new):
            self.assertEqual(old_sample, new_sample)

    def record(self, *args, event="cpu-clock", output="in"):
        stream = self.run_bytes("perf", "record", "-e", event, "-o", output, *args, "--",
                                "dd", "if=/dev/zero", "of=/dev/null", "bs=4k", "count=30000", status=EXITS)
        if self.status:
            self.skipTest(f"can't record {event} {args}")
        return stream

    def test_plain(self):
        self.record()
        self.compare()

    def test_callchains(self):
        self.record("-g")
        self.compare()
        self.compare("tid,time,ip,dso", frames=True)

    def test_deferred(self):
        self.record("--call-graph", "fp,defer")
        # A sample inside exit() waits for its callchain until the end, when its thread has no name.
        self.compare("tid,time,event,ip")
        self.compare("tid,time,ip,dso", frames=True)

    def test_compressed(self):
        self.record("-z")
        self.compare()

    def test_pipe(self):
        self.write("in", self.record(output="-"))
        self.compare()

    def test_threads(self):
        self.record("--threads")
        self.compare()

    def test_tracepoint(self):
        self.record(event="sched:sched_process_exec")
        self.compare("comm,tid,time,event,trace")


if __name__ == "__main__":
    main()
