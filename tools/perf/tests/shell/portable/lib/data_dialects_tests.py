# SPDX-License-Identifier: GPL-2.0
"""Recordings that other programs and kernels lay out in their own way."""
import json
import re
import signal
import subprocess

import perfdata_builder as pb
from perf_case import FAILS, Case, has, main, needs
from perfdata import Recording

ABI_64, ABI_SIMD = 2, 4
AUX, INTEL_BTS, CS_ETM, ARM_SPE = 11, 2, 3, 4
FIELDS = pb.IP | pb.TID | pb.TIME
KERNEL_SYMBOL, SPLIT, SPLIT_END, EVENT_ID, CALLCHAIN, TRACING_DATA = 32769, 32772, 32773, 32774, 32775, 32777
FEAT_AUXTRACE, FEAT_FILE, FEAT_META_INFO = 18, 128, 129
TICK = f"""name: tick
ID: 361
format:
{pb.COMMON_FIELDS}

\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;
\tfield:unsigned long caller;\toffset:12;\tsize:8;\tsigned:0;

print fmt: "value=%d caller=%ps", REC->value, REC->caller
"""


class Dialect(Case):
    def forms(self, build):
        """Write what build(order) makes to the file "in", in each byte order and format."""
        for order in "<>":
            for form in "file", "pipe":
                self.write("in", getattr(build(order), form)())
                yield

    def script(self, fields, *args, name="in"):
        return [line.split() for line in self.perf("script", "-i", name, "-F", fields, *args).splitlines()]

    def assert_clean(self, name="in"):
        self.assertNotRegex(self.perf("data", "check", "-i", name), re.compile("^(error|warning|note):", re.M))

    def rewritten(self):
        """Yield the input's name, then those of what each command that writes makes of it."""
        yield "in"
        for command in ("inject", "-o"), ("inject", "-b", "-o"), ("data", "convert", "--to-perf"), \
                       ("data", "repair", "-o"):
            (self.dir / "out").unlink(missing_ok=True)
            self.perf(*command, "out", "-i", "in")
            if (self.dir / "out").exists():
                yield "out"

    def piped(self, *args):
        stream = self.run_bytes("perf", "inject", "-i", "in", "-o", "-")
        return self.perf("script", "-i", "-", *args, stdin=stream)

    def dumped(self, kind):
        lines = self.perf("data", "dump", "-i", "in", "--json", "--type", kind).splitlines()
        return [record for record in map(json.loads, lines) if record.get("type") == kind]


class Registers(Dialect):
    def recording(self, order, abi=ABI_64 | ABI_SIMD):
        b = pb.Builder(order, attr_size=176)
        b.event(sample_type=FIELDS | pb.REGS_USER | pb.WEIGHT | pb.REGS_INTR | pb.DATA_PAGE_SIZE,
                sample_regs_user=3, sample_regs_intr=1, tail=b.pack("4H2I2Q", 1, 1, 2, 0, 1, 1, 3, 3))
        simd = [2, 2, 1, 1, 11, 12, 21, 22, 31]
        b.record(pb.SAMPLE, b.pack("QiiQ", 0x400000, 100, 100, 1000) +
                 b.u64s([abi, 8, 9, *simd, 777, ABI_64 | ABI_SIMD, 7, *simd, 4096]), pb.MISC_USER)
        return b

    def test_fields_behind_simd_registers(self):
        for _ in self.forms(self.recording):
            for name in self.rewritten():
                self.assertEqual(self.script("weight,data_page_size", name=name), [["777", "4K"]])
                self.assert_clean(name)

    def test_dump_shows_them(self):
        for _ in self.forms(self.recording):
            simd = self.dumped("SAMPLE")[0]["regs_user"]["simd"]
            self.assertEqual([vector["qwords"] for vector in simd["vectors"]], [["0xb", "0xc"], ["0x15", "0x16"]])
            self.assertEqual(simd["predicates"], [{"qwords": ["0x1f"]}])

    def test_refused_for_an_older_perf(self):
        self.write("in", self.recording("<").file())
        self.perf("data", "convert", "-i", "in", "--to-perf", "out", "--compat=7.2", status=FAILS)
        self.assertIn("SIMD registers", self.stderr)

    def test_unknown_abi_bit_is_refused_by_name(self):
        self.write("in", self.recording("<", abi=ABI_64 | 8).file())
        self.assertEqual(self.perf("script", "-i", "in", "-F", "weight", status=FAILS), "")
        self.assertRegex(self.stderr, "register ABI bits? 0x8")


class Branches(Dialect):
    def recording(self, order, after=pb.REGS_USER | pb.WEIGHT):
        b = pb.Builder(order)
        b.event(sample_type=FIELDS | pb.BRANCH_STACK | after, sample_regs_user=3,
                branch_sample_type=pb.BRANCH_HW_INDEX | 1 << 19 | 9)
        # No stack at all, an empty one, and one entry with its counters
        for time, stack in enumerate(([0], [0, 2**64 - 1], [0, 0], [1, 5, 16, 32, 0, 3]), 1):
            b.record(pb.SAMPLE, b.pack("QiiQ", 0x400000, 100, 100, time) +
                     b.u64s(stack + [ABI_64, 0, 9, 777] * bool(after)), pb.MISC_USER)
        return b

    def test_fields_behind_a_missing_stack(self):
        for _ in self.forms(self.recording):
            for name in self.rewritten():
                self.assertEqual(self.script("weight", name=name), [["777"]] * 4)
                self.assert_clean(name)
            self.assertEqual([sample["branch_stack"].get("hw_idx") for sample in self.dumped("SAMPLE")],
                             [None, -1, 0, 5])

    def test_an_older_perf_gets_the_index(self):
        self.write("in", self.recording("<").file())
        self.perf("data", "convert", "-i", "in", "--to-perf", "in", "--compat=6.12")
        self.assertEqual([(sample["branch_stack"]["hw_idx"], sample["weight"]) for sample in self.dumped("SAMPLE")],
                         [(-1, 777), (-1, 777), (0, 777), (5, 777)])

    def test_missing_stack_ends_the_sample(self):
        self.write("in", self.recording("<", after=0).file())
        self.assertEqual(self.script("tid"), [["100"]] * 4)
        self.assert_clean()


class ShortMmap2(Dialect):
    PATHS = ["/usr/lib64/libc-2.17.so", "[vdso]", "/bin/ls", "/a", "/usr/bin/synthesized"]

    def recording(self, order):
        b = pb.Builder(order, attr_size=112)
        b.event()
        for index, path in enumerate(self.PATHS[:-1], 1):
            b.record(pb.MMAP2, b.pack("ii3QIIQQ", 100, 100, index << 20, 4096, 0, 8, 1, index, 0) + pb.c_string(path) +
                     b.sample_id(100), pb.MISC_USER)
        # perf's own records have the full layout, in the same file.
        b.mmap2(100, len(self.PATHS) << 20, 4096, self.PATHS[-1])
        for index in range(len(self.PATHS)):
            b.sample(ip=index + 1 << 20)
        return b

    def test_paths_are_whole(self):
        for _ in self.forms(self.recording):
            for name in self.rewritten():
                self.assertEqual([line[-1] for line in self.script("ip,dso", name=name)],
                                 [f"({path})" for path in self.PATHS])
                self.assert_clean(name)
            self.assertEqual([record["filename"] for record in self.dumped("MMAP2")], self.PATHS)

    def test_written_with_the_full_layout(self):
        self.write("in", self.recording("<").file())
        self.perf("inject", "-i", "in", "-o", "out")
        self.assertEqual([mapping.path for mapping in Recording.open(self.dir / "out").mappings()], self.PATHS)


class ModeAsProt(Dialect):
    """As stock perf inject --jit writes it. The last mode starts with a slash in little-endian."""
    MODES = [0o100644, 0o100664, 0o100640, 0o100600, 0o100755, 0o100457]
    PATHS = [f"/absent/jitted-100-{index}.so" for index in range(len(MODES))]

    def recording(self, order):
        b = pb.Builder(order)
        b.event()
        for index, (mode, path) in enumerate(zip(self.MODES, self.PATHS), 1):
            b.mmap2(100, index << 20, 4096, path, prot=mode, flags=1)
            b.sample(ip=index << 20)
        return b

    def test_code_keeps_its_path(self):
        for _ in self.forms(self.recording):
            for name in self.rewritten():
                mappings = self.script("ip", "--show-mmap-events", name=name)[::2]
                self.assertEqual([(line[-2][2], line[-1]) for line in mappings], [("x", path) for path in self.PATHS])
                self.assert_clean(name)


class Simpleperf(Dialect):
    def start(self):
        b = pb.Builder(attr_size=112)
        b.features[FEAT_FILE] = b"symbols"
        b.features[FEAT_META_INFO] = b"simpleperf_version\x001.0\0"
        return b

    def own(self, b, kind, data, split=False):
        """Add a record that has a size and then data. misc is the upper half of the record's size."""
        body = b.pack("I", len(data)) + pb.pad(data, 64)
        whole = b.pack("IHH", kind, *divmod(8 + len(body), 1 << 16)) + body
        if not split:
            b.records.append(whole)
            return
        for at in range(0, len(whole), 65535 - 8):
            b.record(SPLIT, whole[at:at + 65535 - 8])
        b.record(SPLIT_END)

    def assert_quiet(self):
        self.assertNotRegex(self.stderr, "(?i)warning|newer|unknown")

    @needs("perf:libtraceevent")
    def test_tracing_data_in_each_form(self):
        for kind, lines, split in (pb.TRACING_DATA, 0, False), (TRACING_DATA, 0, False), (TRACING_DATA, 6000, True), \
                                  (TRACING_DATA, 6000, False):
            with self.subTest(kind=kind, lines=lines, split=split):
                b = self.start()
                b.event(None, type=pb.TYPE_TRACEPOINT, config=361, sample_type=FIELDS | pb.CPU | pb.PERIOD | pb.RAW)
                b.tracing_data({"demo": [TICK]}, kallsyms=b"ffffffff81000000 T _text\n" * lines)
                self.own(b, KERNEL_SYMBOL, b"ffffffff81000000 T _text\n" * lines, split)
                self.own(b, kind, b.features.pop(pb.FEAT_TRACING_DATA), split)
                b.sample(raw=b.pack("HBBiiQ", 361, 0, 0, 100, 258, 0))
                self.write("in", b.file(compress=pb.COMPRESSED if split and has("perf:zstd") else None))
                for name in self.rewritten():
                    self.assertEqual(self.script("trace:event,trace", name=name)[0][:2], ["demo:tick:", "value=258"])
                    self.assert_quiet()
                    self.assert_clean(name)
                self.assertEqual(self.piped(), self.perf("script", "-i", "in"))
                self.assertEqual(len(self.dumped("SAMPLE")), 1)

    def test_name_without_tracing_data(self):
        b = self.start()
        b.features[FEAT_META_INFO] += b"event_type_info\0cpu-clock,1,361\ndemo:tock,2,36\ndemo:tick,2,361\0"
        b.event(None, type=pb.TYPE_TRACEPOINT, config=361)
        b.sample()
        self.write("in", b.file())
        for name in self.rewritten():
            self.assertEqual(self.perf("evlist", "-i", name).split()[0], "demo:tick")

    def merged(self, **attr):
        """Write what 'simpleperf merge' makes of three runs, the second of which has the IDs exchanged."""
        b = self.start()
        events = [b.event("first"), b.event("second", config=1, **attr)]
        for run, ids in enumerate(([101, 102], [102, 101], [101, 102])):
            if run:
                b.record(EVENT_ID, b.u64s([2, 0, ids[0], 1, ids[1]]))
            for index in 0, 1, 1, 0:
                b.sample(events[index], id=ids[index], period=index + 1)
        self.write("in", b.file())

    def test_an_id_that_changes_its_event(self):
        self.merged()
        first, second = ["1", "first:"], ["2", "second:"]
        for name in self.rewritten():
            self.assertEqual(self.script("period,event", name=name), [first, second, second, first] * 3)
            self.assert_clean(name)

    def test_an_id_that_changes_its_layout_is_refused(self):
        self.merged(sample_type=FIELDS | pb.ID | pb.CPU | pb.PERIOD | pb.RAW)
        self.perf("inject", "-i", "in", "-o", "out", status=FAILS)
        self.assertIn("gives an ID to a second event", self.stderr)

    def test_stack_that_is_cut_to_any_size(self):
        b = self.start()
        b.event(sample_type=FIELDS | pb.REGS_USER | pb.STACK_USER, sample_regs_user=1, sample_stack_user=65528)
        sizes = [12, 16, 1, 1020]
        for time, size in enumerate(sizes, 1):
            b.record(pb.SAMPLE, b.pack("QiiQ", 0x400000, 100, size, time) + b.u64s([1, 7, size]) +
                     b"s" * size + b.u64s([size]), pb.MISC_USER)
        self.write("in", b.file())
        for name in self.rewritten():
            self.assertEqual(self.script("tid", name=name), [[str(size)] for size in sizes])
            self.assert_clean(name)
        self.assertEqual(self.piped("-F", "tid").split(), list(map(str, sizes)))
        self.perf("inject", "-i", "in", "-o", "in")
        self.assertEqual([(s["stack_user"]["size"], s["stack_user"]["dyn_size"]) for s in self.dumped("SAMPLE")],
                         [(16, 12), (16, 16), (8, 1), (1024, 1020)])

    def test_what_is_written_is_aligned(self):
        for lines, split in (1, False), (6000, False), (6000, True):
            b = self.start()
            b.event()
            self.own(b, KERNEL_SYMBOL, b"ffffffff81000000 T _text\n" * lines, split)
            b.record(CALLCHAIN, b.pack("ii", 100, 100) + b.u64s([0, 1, 1, 0x400000, 0x7000]))
            b.sample()
            self.write("in", b.file())
            self.assertEqual(self.script("tid"), [["100"]])
            self.assert_quiet()
            self.perf("inject", "-i", "in", "-o", "out")
            self.assertEqual(self.stderr.count("kallsyms, are left out"), 1)
            self.assertEqual([record.type for record in Recording.open(self.dir / "out").records],
                             [CALLCHAIN, pb.SAMPLE])

    def test_ids_that_come_later(self):
        b = self.start()
        b.event("first")
        second = b.event("second", config=1)
        b.record(EVENT_ID, b.u64s([9, *(word for own_id in range(991, 1000) for word in (1, own_id))]))
        b.sample(second, id=992)
        self.write("in", b.file())
        for name in self.rewritten():
            self.assertEqual(self.script("event", name=name), [["second:"]])
            self.assert_clean(name)

    def test_aux_index_without_a_count(self):
        b = self.start()
        b.event()
        b.record(pb.AUXTRACE_INFO, b.pack("II", INTEL_BTS, 0) + b.u64s([9, 0, 0, 0, 0, 0]))
        b.record(pb.AUXTRACE, b.pack("3Q4I", 24, 0, 0, 0, 100, 0, 0), payload=bytes(24))
        b.sample()
        b.features[FEAT_AUXTRACE] = b.u64s([Recording(b.file()).records[1].offset, 48])
        self.write("in", b.file())
        for name in self.rewritten():
            self.assertEqual(self.script("tid", "--no-itrace", name=name), [["100"]])
            self.assert_quiet()
            self.assert_clean(name)
        self.perf("data", "convert", "-i", "in", "--to-json", "out.json")
        self.assertTrue(json.loads((self.dir / "out.json").read_text())["samples"])

    def test_check_and_dump_name_what_is_its_own(self):
        b = self.start()
        b.event()
        self.own(b, KERNEL_SYMBOL, b"names")
        b.sample()
        self.write("in", b.file())
        for command in "check", "dump":
            shown = self.perf("data", command, "-i", "in")
            for name in "SIMPLEPERF_KERNEL_SYMBOL", "SIMPLEPERF_FILE", "SIMPLEPERF_META_INFO":
                self.assertIn(name, shown)
            self.assertNotRegex(shown, "UNKNOWN|newer perf")
        self.assertRegex(self.perf("data", "check", "-i", "in"), "Written by: +simpleperf")
        self.assertEqual(len(self.dumped("SIMPLEPERF_KERNEL_SYMBOL")), 1)
        self.assertEqual(self.script("tid"), [["100"]])
        self.assert_quiet()


class Pipe(Dialect):
    def assert_same(self, builder, *options):
        self.write("in", builder.file())
        shown = self.perf("script", "-i", "in", *options)
        self.assertTrue(shown)
        self.assertEqual(self.piped(*options), shown)
        return shown

    def test_name_of_an_event_without_ids(self):
        b = pb.Builder()
        b.event("cycles:u", ids=[], type=pb.TYPE_HARDWARE, sample_type=FIELDS, exclude_kernel=1, exclude_hv=1,
                exclude_guest=1)
        b.sample()
        self.assertIn(" cycles:u: ", self.assert_same(b))
        self.assertIn(" cycles:u: ", self.perf("script", "-i", "-", stdin=b.pipe()))

    def test_columns(self):
        for attr in {"type": 9}, {"sample_type": FIELDS}, {"sample_type": FIELDS | pb.CALLCHAIN}:
            b = pb.Builder()
            b.event(**attr)
            b.mmap(100, 0x400000, 4096, "/bin/prog")
            b.sample(callchain=[0x400010])
            self.assertIn("(/bin/prog)", self.assert_same(b))
            self.assert_same(b, "-F", "tid")

    def test_an_event_that_comes_late(self):
        b = pb.Builder()
        b.event("first")
        b.mmap(100, 0x400000, 4096, "/bin/prog")
        late = b.event("late", type=9)
        b.record(pb.ATTR, b.attr(late) + b.u64s(late.ids))
        b.sample(late)
        b.events.pop()
        self.assertIn("(/bin/prog)", self.perf("script", "-i", "-", stdin=b.pipe()))

    @needs("perf:libtraceevent")
    def test_tracepoint_with_a_callchain(self):
        b = pb.Builder()
        b.event("demo:tick", type=pb.TYPE_TRACEPOINT, config=361,
                sample_type=FIELDS | pb.CPU | pb.RAW | pb.CALLCHAIN)
        b.tracing_data({"demo": [TICK]})
        b.mmap(100, 0x400000, 4096, "/bin/prog")
        b.sample(callchain=[0x400010], raw=b.pack("HBBiiQ", 361, 0, 0, 100, 258, 0))
        self.assertIn("(/bin/prog)", self.assert_same(b))
        self.assert_same(b, "--cpu", "0")


class ArmSpe(Dialect):
    def recording(self):
        """A thread runs one program and then another, and exits. Its trace comes only after that."""
        b = pb.Builder()
        b.string_feature(pb.FEAT_ARCH, "aarch64")
        b.string_feature(pb.FEAT_CPUID, "0x00000000410fd0c0")
        b.event("arm_spe_0//", type=9, sample_type=FIELDS | pb.IDENTIFIER)
        # The trace counts in nanoseconds.
        b.record(pb.TIME_CONV, b.u64s([0, 1, 0]))
        b.record(pb.AUXTRACE_INFO, b.pack("II", ARM_SPE, 0) +
                 b.u64s([2, 4, 9, 1, 0x1010101010101010, 0, 3, 0x410fd0c0, 9, 256]))
        trace = b""
        for time, name in (1000, "first"), (2000, "second"):
            b.comm(100, name, time=time)
            b.mmap2(100, 0x400000, 4096, f"/bin/{name}", time=time + 1)
            # Packets: the instruction's address, a load, its events, its address, and the time
            trace += b.pack("BQ2BBHBQBQ", 0xb0, 0x400010 | 1 << 63, 0x49, 0, 0x52, 0x16, 0xb2, time, 0x71, time + 2)
        b.exit(100, time=3000)
        b.finished_round()
        b.finished_round()
        b.record(pb.AUXTRACE, b.pack("3Q2IiI", len(pb.pad(trace)), 0, 0, 0, 100, -1, 0), payload=pb.pad(trace))
        self.write("in", b.file())
        # The copy has an AUX index, as a recording does.
        self.perf("inject", "-i", "in", "-o", "in")

    def test_through_a_pipe(self):
        self.recording()
        options = "-F", "comm,ip,dso", "--itrace=M"
        for shown in self.perf("script", "-i", "in", *options), self.piped(*options):
            self.assertEqual(shown.split(), ["first", "400010", "(/bin/first)", "second", "400010", "(/bin/second)"])

    def test_ctrl_c_shows_what_has_come(self):
        self.recording()
        b, size = pb.Builder(), 4 << 20
        unfinished = b.frame(pb.AUXTRACE, b.pack("3Q2IiI", 2 * size, 0, 0, 0, 100, -1, 0)) + bytes(size)
        script = self.start("perf", "script", "-i", "-", "-F", "comm", "--itrace=M", stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        # No pipe holds this much, so perf is at work once it is written.
        script.stdin.write(self.run_bytes("perf", "inject", "-i", "in", "-o", "-") + unfinished)
        script.send_signal(signal.SIGINT)
        self.assertEqual(script.communicate(bytes(size), timeout=120)[0].split(), [b"first", b"second"])


@needs("perf:libopencsd")
class CoreSight(Dialect):
    def test_through_a_pipe(self):
        b = pb.Builder()
        b.event("cs_etm//", type=9)
        etm4 = [0x4040404040404040, 0, 7, 0, 0x10, 0x28000ea1, 0x4100f422, 0x20001088, 0, 0x8c]
        b.record(pb.AUXTRACE_INFO, b.pack("II", CS_ETM, 0) + b.u64s([1, 9 << 32 | 1, 0, *etm4]))
        b.comm(100, "traced")
        # One formatted frame for trace ID 0x10, which holds an alignment packet
        frame = bytes([0x10 << 1 | 1, *bytes(11), 0x80, 0, 0, 0])
        b.record(AUX, b.u64s([0, len(frame), 0]) + b.sample_id(100))
        b.record(pb.AUXTRACE, b.pack("3Q2IiI", len(frame), 0, 0, 0, 100, 0, 0), payload=frame)
        self.write("in", b.file())
        # The copy has an AUX index, as a recording does.
        self.perf("inject", "-i", "in", "-o", "in")
        for shown in self.perf("script", "-i", "in", "-D"), self.piped("-D"):
            self.assertEqual(shown.count("I_ASYNC"), 1)


if __name__ == "__main__":
    main()
