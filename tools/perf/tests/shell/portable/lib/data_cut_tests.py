# SPDX-License-Identifier: GPL-2.0
"""The filters of perf data convert --to-perf and of perf data pack."""
import os
import random
import re
import struct

import perfdata
import perfdata_builder as pb
import random_machine
from perf_case import FAILS, Case, main, needs

SEEDS = range(int(os.environ.get("PERF_TEST_SEEDS", 10)))
FEAT_SAMPLE_TIME = 21
SWITCH, CGROUP_RECORD = 14, 19


def seconds(time):
    return "%d.%09d" % divmod(time, 10 ** 9)


class ConvertCase(Case):
    def script(self, name, *options, fields="comm,pid,tid,cpu,time,period,event,ip,dso"):
        """Return the text of each sample. The reader must have nothing to say about order."""
        text = self.perf("script", "-i", name, "--ns", "-F", fields, *options)
        self.assertNotIn("out of order", self.stderr)
        return [" ".join(sample.split()) for sample in re.split(r"\n\n" if "\n\t" in text else r"\n", text) if sample]

    def convert(self, *args, **options):
        """Write the file out, which must be sound, and return what was said."""
        self.perf("data", "convert", "--to-perf", "out", *args, **options)
        said = self.stderr
        self.perf("data", "check", "-i", "out")
        return said

    def refused(self, cause, *args):
        self.perf("data", "convert", "--to-perf", "refused", *args, status=FAILS)
        self.assertRegex(self.stderr, cause)
        self.assertEqual(list(self.dir.glob("*refused*")), [])

    def result(self):
        return perfdata.Recording.open(self.dir / "out")

    def build_ids(self):
        return sorted(self.perf("buildid-list", "-i", "out").split()[1::2])


class Property(ConvertCase):
    def random_filter(self, rnd, samples):
        pid, tid, cpu = re.search(r"(\d+)/(\d+) \[(\d+)\]", rnd.choice(samples)).groups()
        times = sorted(rnd.sample(sorted({re.search(r"\d+\.\d{9}", sample)[0] for sample in samples}), 4))
        ranges = rnd.choice(["{0},{1}", "{2},", ",{1}", "{0},{1} {2},{3}"]).format(*times)
        choices = [["--time", ranges], ["--pid", pid], ["--tid", f"{tid},999"], ["--cpu", str(int(cpu))]]
        return sum(rnd.sample(choices, rnd.choice([1, 1, 2])), [])

    def test_a_cut_equals_the_filter_on_the_whole(self):
        for seed in SEEDS:
            rec, rnd = random_machine.record(seed), random.Random(seed)
            self.write("in", rec.file())
            samples = self.script("in")
            for _ in range(4):
                options = self.random_filter(rnd, samples)
                with self.subTest(seed=seed, options=options):
                    wanted = self.script("in", *options)
                    if not wanted:
                        self.refused("nothing is selected", "-i", "in", *options)
                        continue
                    self.convert("-i", rnd.choice(["in", "-"]), *options, stdin=rec.pipe())
                    self.assertEqual(self.script("out"), wanted)

    def test_an_event_is_selected_by_name_even_in_a_group(self):
        for seed in 1, 2, 3:
            self.write("in", random_machine.record(seed).file())
            for name in "cpu-clock", "task-clock":
                self.convert("-i", "in", "--event", name, "--cpu", "1,2")
                self.assertEqual(self.script("out"), [s for s in self.script("in", "--cpu", "1,2") if name in s])


def two_programs(**attr):
    """A shell starts target and secret, which have samples in turns, a second apart."""
    rec = pb.Builder()
    rec.event("cpu-clock:u", **attr)
    rec.comm(1, "shell")
    rec.mmap2(1, 0x1000000, 0x1000, "/none/shell")
    for pid, name in (2, "target"), (3, "secret"):
        rec.fork(pid, 1)
        rec.comm(pid, name, misc=random_machine.COMM_EXEC)
        rec.mmap2(pid, pid << 24, 0x1000, f"/none/{name}")
        rec.mmap2(pid, pid << 28, 0x1000, f"/none/{name}-unused")
    for index, name in enumerate(["shell", "target", "target-unused", "secret"]):
        rec.build_id(f"/none/{name}", f"{index + 1:02}" * 20)
    for time in range(2, 22):
        rec.sample(ip=(2 + time % 2) << 24, pid=2 + time % 2, time=time * 10 ** 9, cgroup=2 + time % 2)
        rec.finished_round()
    return rec


class Cut(ConvertCase):
    def test_holds_nothing_of_other_processes(self):
        rec = two_programs(sample_type=pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD | pb.CGROUP)
        for pid, name in (2, "/target-group"), (3, "/secret-group"):
            rec.record(CGROUP_RECORD, rec.u64s([pid]) + pb.c_string(name) + rec.sample_id(time=0))
        rec.record(pb.THREAD_MAP, rec.pack("QQ16s", 1, 3, b"secret"))
        rec.tracing_data({})
        comms = b"2 target-comm\n3 secret\n"
        rec.features[pb.FEAT_TRACING_DATA] = rec.features[pb.FEAT_TRACING_DATA][:-8] + rec.u64s([len(comms)]) + comms
        for data in rec.file(), rec.pipe():
            self.convert("-i", "-", "--pid", "2", "--time", "5,11", stdin=data)
            out = (self.dir / "out").read_bytes()
            self.assertEqual(re.findall(b"secret|shell", out), [])
            self.assertEqual(len(re.findall(b"target-group|target-comm", out)), 2)
            self.assertEqual(self.build_ids(), ["/none/target"])
            self.assertEqual(struct.unpack("QQ", self.result().features[FEAT_SAMPLE_TIME]), (6 * 10 ** 9, 10 ** 10))
            self.assertEqual(len(self.script("out")), 3)

    def test_a_mapping_from_before_an_exec_stays_if_it_is_hit(self):
        rec = two_programs()
        rec.sample(ip=0x1000010, pid=2)
        self.convert("-i", self.write("in", rec.file()), "--pid", "2")
        self.assertIn("/none/shell", self.script("out")[-1])

    def test_a_small_window_gives_a_small_file(self):
        rec = two_programs()
        for turn in range(2000):
            rec.mmap2(2, 0x5000000, 0x1000, f"/none/plugin{turn}")
            rec.sample(ip=0x5000000, pid=2)
            rec.finished_round()
        self.convert("-i", self.write("in", rec.file()), "--time", seconds(rec.time) + ",")
        self.assertRegex(self.script("out")[0], "target .*plugin1999")
        self.assertLess((self.dir / "out").stat().st_size, 2000)

    def test_an_empty_string_that_perf_7_3_refuses_is_left_out(self):
        rec = two_programs()
        rec.features[pb.FEAT_CPUDESC] = b""
        self.convert("-i", self.write("in", rec.file()), "--pid", "2")
        self.assertNotIn(pb.FEAT_CPUDESC, self.result().features)

    def test_percentages(self):
        rec = two_programs()
        self.write("no-times", rec.file())
        rec.features[FEAT_SAMPLE_TIME] = rec.u64s([2 * 10 ** 9, 21 * 10 ** 9])
        self.write("in", rec.file())
        for part in "10%/2", "0%-10%,50%-70%", "30%":
            for name in "in", "no-times":
                self.convert("-i", name, "--time", part)
                self.assertEqual(self.script("out"), self.script("in", "--time", part))

    def test_counts_that_are_stored_backward(self):
        rec = pb.Builder()
        rec.event(sample_type=pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD | pb.READ, read_format=pb.FORMAT_ID)
        for turn in range(9, 0, -1):
            rec.sample(pid=1 + turn % 2, time=turn * 10 ** 9, read=[(101, turn ** 3)])
        self.convert("-i", self.write("in", rec.file()), "--pid", "2", "--time", "2,")
        self.assertEqual(self.script("out", fields="period"), ["19", "61", "127", "217"])

    def test_an_off_cpu_sample_is_of_the_task_in_its_data(self):
        rec = two_programs(sample_type=pb.IDENTIFIER | pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD)
        event = rec.event("offcpu-time", config=10, sample_type=rec.events[0].attr["sample_type"] | pb.RAW)
        for pid in 2, 3:
            data = rec.pack("II", pid, pid) + rec.u64s([777, 2, random_machine.CONTEXT_USER, pid << 28, 0])
            rec.sample(event, pid=5 - pid, raw=data)
        self.convert("-i", self.write("in", rec.file()), "--pid", "2", "--event", "offcpu-time")
        self.assertEqual(self.script("out", fields="comm,tid,period"), ["target 2 777"])
        self.assertEqual(self.build_ids(), ["/none/target-unused"])

    def test_switches_and_losses_in_the_selection_stay(self):
        rec = two_programs()
        for pid, time in (2, 5), (3, 6), (2, 30):
            rec.record(SWITCH, rec.sample_id(pid, time=time * 10 ** 9))
            rec.record(pb.LOST, rec.u64s([101, 7]) + rec.sample_id(pid, time=time * 10 ** 9))
        self.convert("-i", self.write("in", rec.file()), "--pid", "2", "--time", ",20")
        self.assertEqual([r.type for r in self.result().records if r.type in (SWITCH, pb.LOST)],
                         [SWITCH, pb.LOST, pb.LOST])

    @needs("perf:zstd")
    def test_combines_with_the_other_stages(self):
        random_machine.record(4).directory(self.dir / "in", compress=pb.COMPRESSED2)
        self.convert("-i", "in", "--pid", "100", "--compat", "6.1", "--compression-level", "3")
        self.assertEqual({r.type for r in self.result().records} & {pb.CALLCHAIN_DEFERRED, pb.COMPRESSED2}, set())
        self.assertEqual(sorted(self.script("out", "-G", fields="tid,time")),
                         sorted(self.script("in", "-G", "--pid", "100", fields="tid,time")))

    def test_refusals(self):
        self.write("in", two_programs().file())
        self.convert("-i", "in", "--event", "cpu-clock")
        for cause, *options in [("in: nothing is selected", "--pid", "9"), ("nothing is", "--time", "100,"),
                                ("nothing is", "--cpu", "3"), ("(?s)no event .cpu.*cpu-clock:u", "--event", "cpu"),
                                ("--time takes", "--time", "2,1"), ("--time takes", "--time", "200%"),
                                ("--pid takes", "--pid", "me"), ("--tid takes", "--tid", ""),
                                ("--cpu takes", "--cpu", "x"), ("--event takes", "--event", "")]:
            self.refused(cause, "-i", "in", *options)

        self.write("bare", two_programs(sample_type=pb.IP).file())
        for field, value in ("time", "1,"), ("cpu", "0"), ("pid", "2"), ("tid", "2"):
            self.refused(f"bare: --{field}: its samples have no {field}", "-i", "bare", "--" + field, value)

        rec = two_programs()
        rec.record(pb.AUXTRACE, rec.pack("QQQIiiI", 8, 0, 0, 0, 2, 0, 0), payload=bytes(8))
        self.refused("AUX data.*--itrace", "-i", self.write("aux", rec.file()), "--pid", "2")
        self.perf("data", "convert", "-i", "in", "--to-json", "json", "--pid", "2", status=FAILS)
        self.assertIn("need --to-perf", self.stderr)

    @needs("perf:libarchive")
    def test_pack_takes_the_filters(self):
        self.write("in", two_programs().file())
        self.perf("data", "pack", "-i", "in", "-o", "bundle.tar", "--pid", "2", "--time", "5,11", status=1)
        self.assertIn("/none/target", self.stderr)
        self.assertNotIn(b"secret", (self.dir / "bundle.tar").read_bytes())
        self.assertEqual(self.script("bundle.tar"), self.script("in", "--pid", "2", "--time", "5,11"))
        self.perf("data", "pack", "-i", "in", "-o", "none.tar", "--pid", "9", status=2)
        self.assertFalse((self.dir / "none.tar").exists())


if __name__ == "__main__":
    main()
