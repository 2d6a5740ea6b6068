# SPDX-License-Identifier: GPL-2.0
"""perf data convert --to-perf with several inputs."""
import os
import random
import re
import resource
import struct

import perfdata_builder as pb
import random_machine
from data_cut_tests import CGROUP_RECORD, FEAT_SAMPLE_TIME, SEEDS, ConvertCase, seconds
from perf_case import FAILS, main, needs
from random_machine import CONTEXT_KERNEL, CONTEXT_USER, KERNEL

FEAT_CPU_TOPOLOGY, FEAT_GROUP_DESC, FEAT_CLOCK_DATA, KSYMBOL = 13, 17, 29, 17
FIELDS = pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD
NAMES = "comm,time,period,event,ip,dso"
MODULES = 0xffffffffc0000000
FORMAT = ("name: {}\nID: {}\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
          "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
          "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n\tfield:int {};\toffset:12;\tsize:4;\tsigned:1;\n\n"
          'print fmt: "pid=%d {}=%d", REC->pid, REC->{}\n')
CALL_FORMAT = (FORMAT[:FORMAT.index("\tfield:pid_t")].format("call", 5) +
               "\tfield:unsigned long site;\toffset:8;\tsize:8;\tsigned:0;\n"
               "\tfield:unsigned long ret;\toffset:16;\tsize:8;\tsigned:0;\n\n"
               'print fmt: "site=%lx ret=%ld", REC->site, REC->ret\n')


def started(rec, wall, uptime):
    rec.features[FEAT_CLOCK_DATA] = rec.pack("IIQQ", 1, 1, wall * 10 ** 9, uptime * 10 ** 9)
    return rec


def run(host, event="cpu-clock", builder=None, **attr):
    """On the host, process 100 runs a program that is named after it."""
    rec = builder or pb.Builder()
    if not rec.legacy:
        rec.string_feature(pb.FEAT_HOSTNAME, host)
    rec.event(event, **{"sample_type": FIELDS, **attr})
    rec.comm(100, host)
    rec.mmap(100, 0x400000, 0x1000, f"/none/{host}")
    for _ in range(3):
        rec.sample(pid=100)
        rec.finished_round()
    return rec


def boot(host, slide, modules, build_id="4b" * 20):
    """A run with a sample in the kernel and in each module, which are laid out in their order."""
    rec = run(host, sample_type=FIELDS | pb.CALLCHAIN)
    rec.build_id("[kernel.kallsyms]", build_id, misc=pb.MISC_KERNEL)
    rec.mmap(-1, KERNEL + slide, 1 << 24, "[kernel.kallsyms]_text", pgoff=KERNEL + slide, misc=pb.MISC_KERNEL, time=0)
    places = [MODULES + 0x10000 * index for index in range(len(modules))]
    for start, name in zip(places, modules):
        if name.startswith("bpf_"):
            rec.record(KSYMBOL, rec.pack("QIHH", start, 0x100, 1, 0) + pb.c_string(name) + rec.sample_id(time=0))
        else:
            rec.mmap(-1, start, 0x10000, f"/none/{name}.ko", misc=pb.MISC_KERNEL, time=0)
    rec.time = 2 * 10 ** 9 + slide
    for ip in KERNEL + slide, *places:
        chain = [CONTEXT_KERNEL, ip + 16, KERNEL + slide + 32, CONTEXT_USER, 0x400000]
        rec.sample(ip=ip + 16, misc=pb.MISC_KERNEL, callchain=chain)
    return rec


class MergeCase(ConvertCase):
    def inputs(self, *recordings):
        return [self.write(f"in{index}", rec.file() if isinstance(rec, pb.Builder) else rec).name
                for index, rec in enumerate(recordings)]

    def merge(self, *recordings, fields=NAMES):
        """Each sample must be as it was in its input. Returns what the merge said."""
        names = self.inputs(*recordings)
        said = self.convert(*names)
        wanted = sum((self.script(name, fields=fields) for name in names), [])
        self.assertEqual(*(sorted(re.sub(r"^:\d+", "nameless", sample) for sample in samples)
                           for samples in (self.script("out", fields=fields), wanted)))
        return said

    def events(self):
        return self.perf("evlist", "-i", "out").split()


class Property(MergeCase):
    def test_the_cuts_of_adjoining_windows_give_the_whole(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                rnd = random.Random(seed)
                self.write("in", random_machine.record(seed).file())
                whole = self.script("in")
                times = sorted({int(re.search(r"\d+\.\d{9}", sample)[0].replace(".", "")) for sample in whole})
                starts = [1, *sorted(rnd.sample(times[1:], 3)), times[-1] + 1]
                names = [f"cut{index}" for index in range(4)]
                for name, start, end in zip(names, starts, starts[1:]):
                    self.perf("data", "convert", "-i", "in", "--to-perf", name, "--time",
                              f"{seconds(start)},{seconds(end - 1)}")
                self.assertEqual(self.convert(*rnd.sample(names, 4)), "")
                self.assertEqual(self.script("out"), whole)

    def test_each_sample_of_different_runs_keeps_its_names(self):
        for seed in SEEDS[::3]:
            with self.subTest(seed=seed):
                said = self.merge(*(random_machine.record(seed + step, steps=200) for step in (0, 1, 5)))
                self.assertEqual(re.findall(r"(?m)^(\w+): renumbered", said), ["in1", "in2"])


class Merge(MergeCase):
    def test_the_same_event_becomes_one_in_any_form(self):
        forms = [run("a", ids=[7, 8]).file(), run("b", builder=pb.Builder(">", attr_size=72), mmap=1).pipe(),
                 run("c", sample_type=FIELDS | pb.ID, ids=[7]).file(),
                 run("d", builder=pb.Builder(attr_size=64, legacy=True), exclude_guest=1).file()]
        said = self.merge(*forms, fields="comm,time,period,ip,dso")
        self.assertEqual(self.events(), ["cpu-clock"])
        self.assertIn("in1: renumbered the pids and tids that an earlier input has too: 100 to 4194305\n", said)
        self.assertEqual(re.findall('Warning: (.*?),', said), ['in1 has the host "b"'])
        self.assertIn("hostname : a\n", self.perf("report", "--header-only", "-i", "out"))
        self.assertEqual(struct.unpack("QQ", self.result().features[FEAT_SAMPLE_TIME]), (1000001000, 1000005000))

    def test_other_events_stay_apart(self):
        said = self.merge(run("a"), run("b", "task-clock", config=1), run("c", sample_type=FIELDS | pb.ADDR), run("d"))
        self.assertEqual(self.events(), ["cpu-clock", "task-clock", "cpu-clock"])
        self.assertIn('in2: "cpu-clock" was recorded with other options', said)

    def test_groups_stay_groups(self):
        grouped = [run(host, sample_type=FIELDS | pb.ID) for host in "bc"]
        for rec in grouped:
            rec.sample(rec.event("task-clock", config=1, sample_type=FIELDS | pb.ID))
            rec.features[FEAT_GROUP_DESC] = rec.pack("I", 1) + rec.string("{anon_group}") + rec.pack("II", 0, 2)
        self.merge(run("a"), *grouped)
        self.assertEqual(self.perf("evlist", "-g", "-i", "out").split(), ["cpu-clock", "{cpu-clock,task-clock}"])

    def test_parts_are_one_run(self):
        def part(index):
            rec = pb.Builder()
            rec.event(sample_type=FIELDS | pb.READ, read_format=pb.FORMAT_ID)
            rec.record(pb.THREAD_MAP, rec.pack("QQ16s", 1, 100, b"name0"))
            if index < 2:
                rec.comm(100, f"name{index}", time=0)
                rec.mmap(100, 0x400000, 0x1000, f"/none/file{index}", time=0)
            for turn in range(3 * index + 1, 3 * index + 4):
                rec.sample(time=turn * 10 ** 9, read=[(101, 50 * turn)])
                rec.finished_round()
            return rec

        self.assertEqual(self.convert(*self.inputs(part(2), part(0), part(1))), "")
        self.assertEqual(self.script("out", fields="comm,tid,period,ip,dso"),
                         [f"name{index} 100 50 400000 (/none/file{index})" for index in [0] * 3 + [1] * 6])
        self.assertEqual(sum(record.type == pb.FINISHED_ROUND for record in self.result().records), 9)

    def test_a_part_may_go_back_to_what_an_earlier_one_had(self):
        def part(index, name, later=None):
            rec = pb.Builder()
            rec.event(sample_type=FIELDS)
            rec.record(pb.THREAD_MAP, rec.pack("QQ16s", 1, 100, b""))
            for turn, name in enumerate(filter(None, [name, later]), 2 * index + 1):
                time = turn * 10 ** 9 * (name == later)
                rec.comm(100, name, time=time)
                rec.mmap(100, 0x400000, 0x1000, f"/none/{name}", time=time)
                rec.sample(time=turn * 10 ** 9 + 1)
                rec.finished_round()
            return rec

        self.assertEqual(self.merge(part(0, "a"), part(1, "b"), part(2, "a"), part(3, "a")), "")
        self.assertEqual(sum(record.type == pb.MMAP for record in self.result().records), 3)
        self.assertEqual(self.merge(part(0, "a", later="b"), part(2, "a")), "")

    def test_the_way_back_may_lie_between_the_cuts_of_two_parts(self):
        for name, window, steps in (("first", ",3.5", [(0, "a"), (2, "b"), (4, "a")]), ("second", "5.5,", [(0, "a")])):
            rec = pb.Builder()
            rec.event(sample_type=FIELDS)
            for second, program in steps:
                rec.comm(100, program, time=second * 10 ** 9)
                rec.mmap(100, 0x400000, 0x1000, f"/none/{program}", time=second * 10 ** 9)
                rec.sample(time=(second + 1 if name == "first" else 6) * 10 ** 9)
            self.write("in", rec.file())
            self.perf("data", "convert", "-i", "in", "--to-perf", name, "--time", window)
        self.convert("first", "second")
        self.assertEqual(self.script("out", fields="comm,tid,ip,dso"),
                         [f"{name} 100 400000 (/none/{name})" for name in "aba"])

    def test_a_thread_that_is_new_in_a_cut_leaves_the_others_alone(self):
        rec = pb.Builder()
        rec.event(sample_type=FIELDS)
        rec.comm(100, "main", time=0)
        for tid in 101, 102:
            rec.fork(100, 100, tid=tid, time=0)
        rec.comm(100, "early", tid=102, time=1 * 10 ** 9)
        rec.comm(100, "other", tid=101, time=2 * 10 ** 9)
        rec.sample(tid=102, time=3 * 10 ** 9)
        rec.comm(100, "late", tid=102, time=4 * 10 ** 9)
        for tid in 101, 102:
            rec.sample(tid=tid, time=6 * 10 ** 9 + tid)
        self.write("in", rec.file())
        for name, window in ("first", ",5"), ("second", "5,"):
            self.perf("data", "convert", "-i", "in", "--to-perf", name, "--time", window)
        self.convert("first", "second")
        self.assertEqual(self.script("out", fields="comm"), ["early", "other", "late"])

    def test_two_builds_at_one_path_stay_apart(self):
        def built(build_id):
            rec = run("a")
            rec.build_id("/none/a", build_id * 20)
            return rec

        def mapped_ids():
            return re.findall(r"<(\w\w)\w*>\]: \S+ /none/a", self.perf("script", "-i", "out", "--show-mmap-events"))

        self.merge(built("11"), built("22").pipe())
        self.assertEqual(mapped_ids(), ["11", "22"])
        self.assertEqual(self.build_ids(), ["/none/a", "/none/a"])

        # On one host too, the file may have been overwritten between the runs.
        for host in "a", "b":
            unknown = run("a", ids=[7])
            unknown.string_feature(pb.FEAT_HOSTNAME, host)
            self.merge(built("11"), unknown)
            self.assertEqual((mapped_ids(), pb.FEAT_BUILD_ID in self.result().features), (["11"], False))

        other = run("b")
        other.build_id("/none/b", "22" * 20)
        self.merge(built("11"), other)
        self.assertEqual((mapped_ids(), self.build_ids()), ([], ["/none/a", "/none/b"]))

    def test_another_boot_is_rebased(self):
        names = self.inputs(boot("a", 0, ["one", "two"]), boot("b", 0x8000000, ["two", "three", "one", "bpf_prog"]))
        self.assertIn("in1: rebased", self.convert(*names))
        self.assertEqual([re.findall(r"(\w+) \(\W*(?:none/)?([\w.]+?)(?:\.ko)?\]?\)", sample) for sample in
                          self.script("out", "--comm", "b", fields="comm,ip,dso")[3:]],
                         [[(f"{start + 16:x}", name), (f"{KERNEL + 32:x}", "kernel.kallsyms"), ("400000", "b")]
                          for start, name in [(KERNEL, "kernel.kallsyms"), (MODULES + 0x10000, "two"),
                                              (MODULES + 0x20000, "three"), (MODULES, "one"),
                                              (MODULES + 0x30000, "bpf_prog")]])

    def test_a_kernel_whose_address_was_hidden(self):
        hidden = run("b", sample_type=FIELDS | pb.CALLCHAIN, ids=[7])
        hidden.mmap(-1, 0, 0, "[kernel.kallsyms]_text", misc=pb.MISC_KERNEL, time=0)
        hidden.sample(ip=KERNEL + 16, misc=pb.MISC_KERNEL, callchain=[CONTEXT_KERNEL, KERNEL + 16])
        names = self.inputs(boot("a", 0, ["one", "two"]), hidden)
        for order in names, names[::-1]:
            self.perf("data", "convert", "--to-perf", "out", *order, status=FAILS)
            self.assertIn("in1 does not say where its kernel was", self.stderr)

        # The host and the start of its clock show that the boot is the same.
        hidden.string_feature(pb.FEAT_HOSTNAME, "a")
        self.convert(*self.inputs(started(boot("a", 0, []), 1000, 1), started(hidden, 1010, 11)))
        self.assertIn(f"4194305 {KERNEL + 16:x} ([kernel.kallsyms])", self.script("out", fields="tid,ip,dso"))

    def test_a_build_id_does_not_vouch_for_another_boot(self):
        unknown = boot("b", 0x8000000, [])
        del unknown.features[pb.FEAT_BUILD_ID]
        self.perf("data", "convert", "--to-perf", "out", *self.inputs(boot("a", 0, []), unknown), status=FAILS)
        self.assertIn("--known-build-ids", self.stderr)

    def test_the_time_of_day_is_true_or_absent(self):
        def clocked(host):
            return run(host, use_clockid=1, clockid=1)

        self.merge(started(clocked("a"), 1000, 1), started(clocked("b"), 1010, 11), fields="comm,tod")
        for other in started(clocked("b"), 1010, 1), clocked("b"):
            self.assertIn("no time of day", self.merge(started(clocked("a"), 1000, 1), other))
            self.assertNotIn(FEAT_CLOCK_DATA, self.result().features)

    def test_a_mapping_that_cannot_be_dated_matches_no_file(self):
        for uptime, inode in (11, 7), (1, 7 + (1 << 63)):
            first = started(run("a"), 1000, 1)
            first.mmap2(100, 0x500000, 0x1000, "/none/no-id", inode=7)
            self.merge(first, started(run("a", ids=[7]), 1010, uptime))
            self.assertRegex(self.perf("script", "-i", "out", "--show-mmap-events"), f" {inode} .*/none/no-id")

    @needs("perf:libtraceevent")
    def test_kernel_addresses_in_tracepoints_are_rebased(self):
        def traced(host, slide):
            rec = pb.Builder()
            rec.string_feature(pb.FEAT_HOSTNAME, host)
            rec.tracing_data({"sys": [CALL_FORMAT]})
            event = rec.event("sys:call", type=pb.TYPE_TRACEPOINT, config=5, sample_type=FIELDS | pb.RAW)
            rec.mmap(-1, KERNEL + slide, 1 << 24, "[kernel.kallsyms]_text", pgoff=KERNEL + slide, misc=pb.MISC_KERNEL)
            rec.sample(event, ip=KERNEL + slide, misc=pb.MISC_KERNEL,
                       raw=rec.pack("HHiQqI", 5, 0, 100, KERNEL + slide + 16, -14, 0))
            return rec

        self.convert(*self.inputs(traced("a", 0), traced("b", 0x8000000)))
        self.assertEqual(re.findall(r"site=\w+ \S+", self.perf("script", "-i", "out")),
                         [f"site={KERNEL + 16:x} ret=-14"] * 2)

    def test_a_kernel_without_samples_does_not_count(self):
        idle = boot("a", 0x8000000, [], build_id="11" * 20)
        idle.records.pop()
        self.assertNotIn("rebased", self.merge(idle, boot("b", 0, ["one"])))
        self.assertEqual(self.perf("buildid-list", "-i", "out").split(), ["4b" * 20, "[kernel.kallsyms]"])

    @needs("perf:libtraceevent")
    def test_tracepoints_go_by_their_formats(self):
        def traced(host, numbers):
            rec = pb.Builder()
            rec.string_feature(pb.FEAT_HOSTNAME, host)
            rec.tracing_data({"sys": [FORMAT.format(name, number, *[name] * 3) for name, number in numbers.items()]})
            for name, number in numbers.items():
                event = rec.event(f"sys:{name}", type=pb.TYPE_TRACEPOINT, config=number,
                                  sample_type=FIELDS | pb.ID | pb.RAW)
                rec.sample(event, raw=rec.pack("HHiii", number, 0, 100, 100, 100))
            return rec

        self.convert(*self.inputs(traced("a", {"wake": 5}), traced("b", {"sleep": 5, "wake": 6}).pipe()))
        self.assertEqual(self.events()[:3], ["sys:wake", "sys:sleep", "#"])
        self.assertEqual(self.script("out", fields="tid,event,trace"),
                         ["100 sys:wake: pid=100 wake=100", "4194305 sys:sleep: pid=4194305 sleep=100",
                          "4194305 sys:wake: pid=4194305 wake=100"])

    def test_a_jit_map_names_only_the_process_that_wrote_it(self):
        pid = os.getpid()

        def jitted(number, host="a", vdso=None, has_code=True):
            rec = run(host, ids=[number])
            rec.comm(pid, f"run{number}")
            if vdso:
                rec.mmap2(pid, vdso, 0x1000, "[vdso]")
            if has_code:
                rec.mmap2(pid, 0x7000000, 0x1000, "//anon", pgoff=0x123000)
                rec.sample(pid=pid, ip=0x7000010)
            return rec

        def named(*recordings):
            self.convert(*self.inputs(*recordings))
            shown = self.perf("script", "-i", "out", "--symfs", self.dir, "-F", "comm,ip,sym")
            self.assertEqual(shown.count("7000010"), sum(b"//anon" in rec.file() for rec in recordings))
            return sorted(re.findall(r"(run\d) +7000010 jitted", shown))

        self.write(f"tmp/perf-{pid}.map", "7000000 100 jitted\n")
        self.assertEqual(named(jitted(1, has_code=False), jitted(2)), ["run2"])
        self.assertEqual(named(jitted(1, vdso=1 << 40), jitted(2, vdso=1 << 40)), ["run1", "run2"])
        self.assertEqual(named(jitted(1, vdso=1 << 40), jitted(2, vdso=1 << 41)), [])
        self.assertEqual(named(jitted(1), jitted(2)), [])
        self.assertEqual(named(jitted(1), jitted(2, host="b")), ["run1"])

    def test_a_forked_child_gets_no_name_from_another_map(self):
        parent, child = os.getpid(), os.getpid() + 1

        def forking(execs=False):
            rec = run("a", ids=[1])
            rec.mmap2(parent, 0x7000000, 0x1000, "//anon")
            rec.sample(pid=parent, ip=0x7000010)
            rec.fork(child, parent)
            if execs:
                rec.comm(child, "other", misc=1 << 13)
            else:
                rec.sample(pid=child, ip=0x7000020)
            return rec

        def other(pid, has_code=False):
            rec = run("a", ids=[2])
            rec.comm(pid, "stranger")
            if has_code:
                rec.mmap2(pid, 0x7000000, 0x1000, "//anon")
            rec.sample(pid=pid, ip=0x7000030)
            return rec

        def names(*recordings):
            self.convert(*self.inputs(*recordings))
            shown = self.perf("script", "-i", "out", "--symfs", self.dir, "-F", "ip,sym")
            return sorted(re.findall(r"70000(\d0 \w+)", shown))

        self.write(f"tmp/perf-{parent}.map", "7000000 100 parent\n")
        self.write(f"tmp/perf-{child}.map", "7000000 100 child\n")
        self.assertEqual(names(other(child + 1), forking()), ["10 parent", "20 child"])
        self.assertEqual(names(forking(), other(child)), ["10 parent", "20 child"])
        self.assertEqual(names(other(child), forking(execs=True)), ["10 parent"])
        self.assertEqual(names(other(child), forking()), [])
        self.assertEqual(names(other(parent), forking()), [])
        self.assertEqual(names(forking(), other(child, has_code=True)), [])

    def test_other_topologies_give_no_sockets(self):
        def on_socket(host, socket):
            rec = run(host)
            rec.nrcpus(1)
            rec.features[FEAT_CPU_TOPOLOGY] = (rec.pack("I", 1) + rec.string("0")) * 2 + rec.pack("II", 0, socket)
            return rec

        for socket in 0, 1:
            self.merge(on_socket("a", 0), on_socket("b", socket))
            self.assertEqual(FEAT_CPU_TOPOLOGY in self.result().features, socket == 0)

    def test_cgroups_and_cpus_of_another_host(self):
        recordings = [run(host, sample_type=FIELDS | pb.CGROUP, cgroup=1) for host in "ab"]
        for rec, host, cpu in zip(recordings, "ab", (3, 7)):
            rec.nrcpus(cpu + 1)
            rec.record(CGROUP_RECORD, rec.u64s([9]) + pb.c_string(f"/group-{host}") + rec.sample_id())
            rec.sample(cgroup=9, cpu=cpu)
        self.assertIn("in1 has samples on more CPUs", self.merge(*recordings, fields="comm,cpu,cgroup"))

    @needs("perf:zstd")
    def test_combines_with_the_other_stages(self):
        run("a").directory(self.dir / "dir", compress=pb.COMPRESSED2)
        self.write("c", run("c").file())
        self.convert("-i", "dir", "-i", "-", "c", "--pid", "100,4194305", "--compat", "6.1", "--compression-level", "0",
                     stdin=run("b").pipe(compress=pb.COMPRESSED))
        self.assertEqual(self.script("out", fields="comm"), ["a", "b"] * 3)
        self.assertNotIn(pb.FEAT_COMPRESSED, self.result().features)

    def test_a_thousand_inputs(self):
        names = self.inputs(*(run(f"host{index}") for index in range(1000)))
        self.convert(*names, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        self.assertEqual(len(set(self.script("out", fields="comm,tid"))), 1000)

    def test_no_input_is_lost_to_the_earlier_output(self):
        self.write("out", run("a").file())
        self.write("out.old", run("b").file())
        self.convert("out", "out.old")
        self.assertEqual((self.dir / "out.old").read_bytes(), run("b").file())
        self.assertEqual(self.script("out", fields="comm"), ["a", "b"] * 3)

    def test_refusals(self):
        def with_record(kind, body, payload=b""):
            rec = run("b")
            rec.record(kind, body, payload=payload)
            return rec

        arm, x86, rebuilt = run("a"), run("b"), [boot(host, 0, ["one"]) for host in "ab"]
        arm.string_feature(pb.FEAT_ARCH, "aarch64")
        x86.string_feature(pb.FEAT_ARCH, "x86_64")
        s390 = run("c", builder=pb.Builder(">"))
        s390.string_feature(pb.FEAT_ARCH, "s390x")
        for rec, build_id in zip(rebuilt, ("11", "22")):
            rec.build_id("/none/one.ko", build_id * 20, misc=pb.MISC_KERNEL)
        for cause, *recordings in [
                ('in1 is of the architecture "x86_64" and in0 of "aarch64".*separately', arm, x86),
                ('in0 is little-endian and in1 of the architecture "s390x"', run("a"), s390),
                ("in1 has samples of another kernel than in0.*separately", rebuilt[0], boot("b", 0, [], "11" * 20)),
                ("in1 has another build of the kernel module", *rebuilt),
                ("in1 has AUX data.*--itrace", arm, with_record(pb.AUXTRACE, b"\x08" + bytes(39), bytes(8))),
                ("in1 has the counts of 'perf stat'", arm, with_record(pb.STAT_CONFIG, bytes(8))),
                ("in1: ", arm, arm.file()[:400])]:
            self.refused(cause, *self.inputs(*recordings))
        self.refused("absent: ", "in0", "absent")
        self.refused("only one of the inputs", "-", "-")
        for command in ["convert", "--to-json", "json", "-i", "in0", "-i", "in0"], ["-i", "in0", "-i", "in0", "check"]:
            self.perf("data", *command, status=FAILS)
            self.assertIn("given twice", self.stderr)


if __name__ == "__main__":
    main()
