# SPDX-License-Identifier: GPL-2.0
"""What perf data convert --compat rewrites, since an older perf would show wrong data without a word."""
import perfdata_builder as pb
from perf_case import FAILS, Case, main, needs
from perfdata import Recording

FEAT_VERSION, TOOL_PMU, ARM_SPE = 5, 2**32 - 2, 4
AGGR_MODE, AGGR_LEVEL = 0, 3


class Compat(Case):
    def convert(self, builder, version, status=0, **file):
        self.write("in", builder.file(**file))
        self.perf("data", "convert", "-i", "in", "--to-perf", "out", "--compat", version, status=status)
        self.notes = self.stderr
        if status:
            return None
        self.perf("data", "check", "-i", "out")
        return Recording.open(self.dir / "out")

    def fields(self, out, kind, layout):
        return [out.unpack(layout, record.data, 8) for record in out.records if record.type == kind]


class Samples(Compat):
    def setUp(self):
        super().setUp()
        self.b = pb.Builder()

    def test_kernel_mmap2_becomes_mmap(self):
        self.b.event()
        self.b.mmap2(-1, 0xffffffff81000000, 1 << 24, "[kernel.kallsyms]_text", pgoff=0xffffffff81000000,
                     misc=pb.MISC_KERNEL, build_id="ab" * 20)
        self.b.mmap2(100, 0x400000, 4096, "/bin/prog")
        for version, kernel_type in ("5.12", pb.MMAP2), ("5.10", pb.MMAP):
            out = self.convert(self.b, version)
            self.assertEqual([record.type for record in out.records], [kernel_type, pb.MMAP2])
        self.assertEqual(out.unpack("3Q23s", out.records[0].data, 16),
                         (0xffffffff81000000, 1 << 24, 0xffffffff81000000, b"[kernel.kallsyms]_text\0"))
        self.assertEqual(out.build_id_table(), {("[kernel.kallsyms]", "ab" * 20)})

    def threads(self, read_format, **attr):
        self.b = pb.Builder()
        for name in "a", "b":
            self.b.event(name, sample_type=pb.IP | pb.TID | pb.TIME | pb.ID | pb.READ, inherit=1,
                         read_format=pb.FORMAT_ID | pb.FORMAT_TIME_ENABLED | read_format, **attr)
        for tid, a, b in (100, 1000, 70), (101, 10, 5), (100, 1500, 71), (101, 30, 9):
            self.b.sample(tid=tid, read=[(101, a), (102, b)])

    def test_counts_of_threads_are_summed(self):
        for read_format, periods in ((pb.FORMAT_GROUP | pb.FORMAT_LOST, [1000, 70, 10, 5, 500, 1, 20, 4]),
                                     (0, [1000, 10, 500, 20])):
            self.threads(read_format)
            self.convert(self.b, "6.12")
            # Without this flag, our perf takes the steps as 6.12 does.
            self.assertNotIn("inherit", self.perf("evlist", "-v", "-i", "out"))
            self.assertEqual([int(word) for word in self.perf("script", "-F", "period", "-i", "out").split()], periods)

    def test_counts_written_backward_are_refused(self):
        self.threads(0, write_backward=1)
        self.convert(self.b, "6.12", status=FAILS)
        self.assertIn("PERF_SAMPLE_READ with inherit", self.notes)

    def test_arm_spe_info(self):
        self.b.event(type=9)
        self.b.record(pb.AUXTRACE_INFO, self.b.pack("II", ARM_SPE, 0) + self.b.u64s([2, 4, 9, 1, 0, 0, 4, 1, 9, 0, 0]))
        for version, size, first in ("6.12", 32, 9), ("6.13", 104, 2):
            out = self.convert(self.b, version)
            self.assertEqual((len(out.records[0].data), out.unpack("Q", out.records[0].data, 16)), (size, (first,)))

    @needs("perf:zstd")
    def test_zstd_is_mentioned(self):
        self.b.event()
        self.b.sample()
        for version, compress, mentioned in ("5.10", pb.COMPRESSED, True), ("5.10", None, False), \
                                            ("6.12", pb.COMPRESSED, False):
            self.convert(self.b, version, compress=compress)
            self.assertEqual("zstd" in self.notes, mentioned)


@needs("perf:zstd")
class Compression(Case):
    def setUp(self):
        super().setUp()
        self.b = pb.Builder()
        self.b.event()
        self.b.comm(100, "spin")
        for index in range(3000):
            self.b.sample(ip=index)

    def convert(self, level, *options, **run):
        self.perf("data", "convert", "-i", "in", "--to-perf", "out", f"--compression-level={level}", *options, **run)

    def test_any_input_gets_the_level(self):
        plain = self.b.data()
        for form in self.b.file, self.b.pipe:
            for compress in None, pb.COMPRESSED, pb.COMPRESSED2:
                self.write("in", form(compress=compress))
                for level in 0, 12:
                    self.convert(level)
                    out = Recording.open(self.dir / "out")
                    self.assertEqual([sample.ip for sample in out.samples()], list(range(3000)))
                    self.assertEqual(plain in (self.dir / "out").read_bytes(), not level)
                    self.assertEqual(pb.FEAT_COMPRESSED in out.features, bool(level))
                self.assertIn("level = 12", self.perf("report", "--header-only", "-i", "out"))

    def test_with_compat(self):
        self.write("in", self.b.file(compress=pb.COMPRESSED2))
        for level in 0, 1:
            self.convert(level, "--compat=5.10")
            self.assertEqual("zstd" in self.stderr, bool(level))
            self.assertNotIn("COMPRESSED2", self.perf("data", "check", "-i", "out"))

    def test_impossible_levels(self):
        self.write("in", self.b.file())
        for level in "23", "-1", "x":
            self.convert(level, status=FAILS)
            self.assertIn("compression-level", self.stderr)
            self.assertFalse((self.dir / "out").exists())


class Stat(Compat):
    def stat(self, cpus, counts=(), terms=(AGGR_MODE, 1), tools=()):
        """counts is [(ID, CPU, value)]. The first event has the IDs from 1 on."""
        b = pb.Builder()
        b.event("page-faults", ids=range(1, len(cpus) + 1), config=2, sample_type=pb.IDENTIFIER, sample_id_all=0)
        for config, name in enumerate(tools, 1):
            b.event(name, ids=[], type=TOOL_PMU, config=config, sample_type=pb.IDENTIFIER, sample_id_all=0)
        b.record(pb.THREAD_MAP, b.pack("QQ16s", 1, 100, b""))
        b.record(pb.CPU_MAP, pb.pad(b.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus)))
        b.record(pb.STAT_CONFIG, b.u64s([len(terms) // 2, *terms]))
        for own_id, cpu, value in counts:
            b.record(pb.STAT, b.pack("QiI3Q", own_id, cpu, 0, value, 1, 1))
        b.record(pb.STAT_ROUND, b.u64s([1, 1000]))
        return b

    def test_cpus_by_index_or_by_number(self):
        for cpus in [-1], [1, 3]:
            indexes = list(range(len(cpus)))
            for recorded in cpus, indexes:
                b = self.stat(cpus, [(i + 1, cpu, 7) for i, cpu in enumerate(recorded)])
                for version, wanted in ("5.10", indexes), ("6.1", cpus):
                    self.assertEqual([cpu for _, cpu in self.fields(self.convert(b, version), pb.STAT, "Qi")], wanted)

    def test_tool_events_get_ids(self):
        b = self.stat([-1], [(1, -1, 78), (0, -1, 5), (0, -1, 6)] * 2, tools=["duration_time", "user_time"])
        out = self.convert(b, "6.12")
        owners = {own_id: index for index, attr in enumerate(out.attrs) for own_id in attr.ids}
        self.assertEqual([(owners[own_id], value) for own_id, value in self.fields(out, pb.STAT, "Q8xQ")],
                         [(0, 78), (1, 5), (2, 6)] * 2)

    def test_per_core_of_6_1(self):
        b = self.stat([0], terms=(AGGR_MODE, 4))
        b.string_feature(FEAT_VERSION, "6.1.0")
        self.assertEqual(self.fields(self.convert(b, "6.12"), pb.STAT_CONFIG, "4Q"), [(2, AGGR_MODE, 6, AGGR_LEVEL)])
        self.assertEqual(self.fields(self.convert(b, "5.10"), pb.STAT_CONFIG, "3Q"), [(1, AGGR_MODE, 4)])

    def test_dropped_term_is_listed(self):
        self.convert(self.stat([0], terms=(AGGR_MODE, 1, AGGR_LEVEL, 5)), "6.1")
        self.assertIn("AGGR_LEVEL", self.notes)

    def test_unused_compression_feature_goes(self):
        b = self.stat([0])
        b.features[pb.FEAT_COMPRESSED] = bytes(20)
        self.assertNotIn(pb.FEAT_COMPRESSED, self.convert(b, "7.2").features)


if __name__ == "__main__":
    main()
