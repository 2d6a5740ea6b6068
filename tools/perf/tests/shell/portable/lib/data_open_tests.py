# SPDX-License-Identifier: GPL-2.0
"""perf's session-based readers on recordings of other versions and byte orders, and on damaged ones."""
import itertools
import os
import random
import re
import shlex
import sys

import perfdata_builder as b
from perf_case import EXITS, Case, has, main, needs
from perfdata_builder import Builder

ORDERS = "<>"
CONTAINERS = ("file", "pipe")
TRACED = b.IP | b.TID | b.TIME | b.CPU | b.RAW
FORMAT = f"""name: %s
ID: %d
format:
{b.COMMON_FIELDS}

\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;

print fmt: "value=%%d", REC->value
"""
# A struct that is passed by value puts random bytes on the stack, so its samples do not compress.
NOISY_STACK = """import ctypes, os
class Noise(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_char * 32768)]
zeros = bytes(1 << 24)
for _ in range(40):
    ctypes.CDLL(None).memchr(zeros, 1, ctypes.c_size_t(len(zeros)), Noise.from_buffer_copy(os.urandom(32768)))
os._exit(0)
"""


def simple(order="<", samples=3, **builder):
    rec = Builder(order, **builder)
    rec.event()
    rec.comm(100, "spin")
    for i in range(samples):
        rec.sample(ip=0x1000 + i)
    return rec


def ips(count):
    return [f"{0x1000 + i:x}" for i in range(count)]


def traced(order, **builder):
    rec = Builder(order, **builder)
    rec.event(None, type=b.TYPE_TRACEPOINT, config=361, sample_type=TRACED)
    rec.sample(pid=100, tid=101, cpu=3, raw=rec.pack("HBBii", 361, 0, 0, 101, 258))
    return rec


class OpenCase(Case):
    def setUp(self):
        super().setUp()
        self.env["LC_ALL"] = "C"

    def each(self, *choices):
        """Every combination; a failure names the current one."""
        for self.case in itertools.product(*choices):
            yield self.case if len(choices) > 1 else self.case[0]

    def run_perf(self, data, command, name="in.data", stdin=None):
        """Pipe format goes through a real pipe. With no data, name is there already."""
        if stdin is None:
            stdin = data is not None and data[8:16].strip(b"\0") == b"\x10"
        if data is not None and not stdin:
            self.write(name, data)
        text = self.run_bytes("perf", *command.split(), "-i", "-" if stdin else name, stdin=data if stdin else b"",
                              status=EXITS).decode("latin-1")
        lines = [" ".join(line.split()) for line in text.splitlines()]
        self.context = f"perf {command} {getattr(self, 'case', '')}: exit {self.status}\n{self.stderr}"
        return self.status, [line for line in lines if line]

    def opens(self, data, command="script -F ip", warning=None, **how):
        """The output of a run that succeeds with no message, or with just the given one."""
        status, lines = self.run_perf(data, command, **how)
        self.assertEqual(status, 0, self.context)
        messages = [line for line in self.stderr.splitlines() if line not in ("", "Warning:")]
        self.assertEqual(len(messages), int(warning is not None), self.context)
        if warning:
            self.assertRegex(self.stderr, warning, self.context)
        return lines

    def fails(self, data, cause, command="script -F ip", **how):
        status, lines = self.run_perf(data, command, **how)
        self.assertGreater(status, 0, self.context)
        self.assertRegex(self.stderr, cause, self.context)
        return lines

    def gives(self, data, want, command="script -F ip", **how):
        self.assertEqual(self.opens(data, command, **how), want, self.context)

    def counts(self, data, want, **how):
        text = "\n".join(self.opens(data, "report --stats", **how))
        self.assertEqual(re.findall(r"SAMPLE events: (\d+)", text)[:1], [str(want)], self.context)


class Legacy(OpenCase):
    def test_header_sizes(self):
        for order, size in self.each(ORDERS, (56, 72, 104)):
            data = simple(order, legacy=True, attr_size=64).file(header_size=size)
            self.gives(data, ips(3))
            self.assertIn("100.00% spin", self.opens(data, "report --stdio -s comm"))

    def test_byte_order_with_any_attr_size(self):
        for order, container, size in self.each(ORDERS, CONTAINERS, (64, 72, 80, 96, 104, 112, 128, 144, 152)):
            self.gives(getattr(simple(order, legacy=True, attr_size=size), container)(), ips(3))

    def test_events_without_sample_ids_are_merged(self):
        for order, container, legacy in self.each(ORDERS, CONTAINERS, (True, False)):
            rec = Builder(order, legacy=legacy)
            for i, event in enumerate([rec.event(None, config=i, sample_type=b.IP | b.TID) for i in range(2)]):
                rec.sample(event, ip=0x1000 + i)
            self.gives(getattr(rec, container)(), ips(2), warning="2 events are merged")

    def test_events_without_sample_ids_must_share_a_layout(self):
        for container in self.each(CONTAINERS):
            rec = Builder(legacy=True)
            rec.event(sample_type=b.IP | b.TID)
            rec.sample(rec.event(sample_type=b.TID | b.PERIOD | b.IP | b.ADDR))
            self.assertEqual(self.fails(getattr(rec, container)(), "non matching sample_type|no known event"), [])

    def test_tracepoints_are_named_and_told_apart_without_tracing_data(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = Builder(order, legacy=True, attr_size=64)
            rec.event_types = {361: "sched:one", 362: "sched:two"}
            for config in rec.event_types:
                rec.event(None, type=b.TYPE_TRACEPOINT, config=config, sample_type=TRACED)
            for config in (362, 361, 362):
                rec.sample(raw=rec.pack("HBBii", config, 0, 0, 100, 7))
            data = rec.file(header_size=72) if container == "file" else rec.pipe()
            self.gives(data, ["sched:two:", "sched:one:", "sched:two:"], "script -F event")

    @needs("perf:libtraceevent")
    def test_fields_are_not_guessed_without_tracing_data(self):
        for container in self.each(CONTAINERS):
            self.gives(getattr(traced("<"), container)(), ["101"], "script -F trace:tid,trace",
                       warning="no tracing data")

    @needs("perf:libtraceevent")
    def test_tools_that_need_the_fields_refuse(self):
        for command in self.each(("sched latency", "sched map", "kwork report", "trace", "lock report", "timechart")):
            self.fails(traced("<").file(), "no tracing data", command)

    @needs("perf:libpython")
    def test_python_gets_samples_without_their_fields(self):
        self.write("tids.py", "def process_event(event):\n    print(event['sample']['tid'])\n")
        self.gives(traced("<").file(), ["101"], "script -s tids.py", warning="no tracing data")

    def test_build_ids_without_pid_or_cpumode(self):
        for order, misc, pid in self.each(ORDERS, (0, b.MISC_USER), (None, -1)):
            rec = simple(order, legacy=True, attr_size=72)
            rec.build_id("/bin/one", "12" * 20, misc=misc, pid=pid, sized=False)
            rec.build_id("/bin/two", "34" * 20, misc=misc, pid=pid, sized=False)
            self.assertEqual(sorted(self.opens(rec.file(), "buildid-list")),
                             ["12" * 20 + " /bin/one", "34" * 20 + " /bin/two"])

    def test_fork_and_exit_without_time(self):
        for order in self.each(ORDERS):
            rec = simple(order, samples=0, legacy=True, attr_size=64)
            rec.record(b.FORK, rec.pack("4i", 200, 100, 200, 100))
            rec.sample(pid=200, time=5_000_000_000)
            rec.record(b.EXIT, rec.pack("4i", 200, 100, 200, 100))
            self.assertEqual(self.opens(rec.file(header_size=56), "script -F comm,time --show-task-events")[1:],
                             ["spin 0.000000: PERF_RECORD_FORK(200:200):(100:100)", "spin 5.000000:",
                              "spin 0.000000: PERF_RECORD_EXIT(200:200):(100:100)"])

    def test_exit_does_not_overtake_the_samples_of_a_pipe(self):
        rec = simple(samples=1, legacy=True, attr_size=72)
        rec.exit(100)
        self.gives(rec.pipe(), ["spin"], "script -F comm")

    def test_features_before_attrs(self):
        for order in self.each(ORDERS):
            rec = Builder(order, attr_size=112)
            events = [rec.event(name, config=i) for i, name in enumerate(("first", "second"))]
            rec.features[17] = rec.pack("I", 1) + rec.string("{anon_group}") + rec.pack("II", 0, 2)
            rec.sample(events[1])
            head = rec.pipe(end_marker=None, data=b"")
            attrs_end = 16 + 2 * (8 + 112 + 8)
            data = head[:16] + head[attrs_end:] + head[16:attrs_end] + rec.data()
            self.gives(data, ["second:"], "script -F event")
            self.assertEqual(len(self.opens(data, "evlist")), 2)


class RecordedSizes(OpenCase):
    def two_events(self, order, size):
        rec = Builder(order, attr_size=size)
        events = [rec.event(name, ids=[10 + i, 20 + i], config=i) for i, name in enumerate(("one", "two"))]
        for i, (event, own_id) in enumerate([(1, 11), (0, 20), (1, 21), (0, 10)]):
            rec.sample(events[event], id=own_id, ip=0x1000 + i)
        return rec

    def test_samples_reach_their_event_with_every_attr_size(self):
        want = ["two: 1000", "one: 1001", "two: 1002", "one: 1003"]
        for size, container in self.each([*range(64, 145), 152, 256, 4096], CONTAINERS):
            for order in ORDERS if size % 8 == 0 else ORDERS[size % 2]:
                self.gives(getattr(self.two_events(order, size), container)(), want, "script -F event,ip")

    def test_attr_size_0_is_the_first_abi(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = self.two_events(order, 64)
            for event in rec.events:
                event.attr["size"] = 0
            self.gives(getattr(rec, container)(), ["two:", "one:", "two:", "one:"], "script -F event")

    def test_smaller_attr_in_a_larger_entry(self):
        rec = self.two_events("<", 136)
        rec.events[0].attr["size"] = 72
        self.gives(rec.file(), ["two:", "one:", "two:", "one:"], "script -F event")

    def test_attrs_after_the_data(self):
        for order, size in self.each(ORDERS, (64, 160)):
            self.gives(self.two_events(order, size).file(attrs_last=True), ips(4))


class Newer(OpenCase):
    def test_unknown_attr_fields_warn_once_and_keep_the_names(self):
        unknown = ({"tail": b"\1"}, {"reserved_1": 1}, {"read_format": 1 << 40})
        for order, container, fields in self.each(ORDERS, CONTAINERS, unknown):
            rec = Builder(order, attr_size=160)
            rec.event("one", **fields)
            rec.sample(rec.event("two", **fields))
            self.gives(getattr(rec, container)(), ["two:"], "script -F event", warning="unknown fields")

    def test_larger_file_header(self):
        for order in self.each(ORDERS):
            data = simple(order).file(header_size=128)
            self.gives(data, ips(3))
            self.gives(data[:120] + b"\1" + data[121:], ips(3), warning="in.data: .* unknown fields in the file header")

    def test_unknown_sample_layouts_are_refused_by_name(self):
        cases = (("sample_type bit 40", {"sample_type": b.IP | 1 << 40}),
                 ("read_format bit 9", {"sample_type": b.IP | b.READ, "read_format": b.FORMAT_ID | 1 << 9}))
        for container, (cause, fields) in self.each(CONTAINERS, cases):
            rec = Builder()
            rec.sample(rec.event(**fields))
            self.assertEqual(self.fails(getattr(rec, container)(), cause), [])

    def test_unknown_records_are_counted(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = simple(order)
            rec.records[2:2] = [rec.frame(40, bytes(16)), rec.frame(200, bytes(5)), rec.frame(40)]
            warning = "skipped 3 records of unknown type 40, 200"
            self.gives(getattr(rec, container)(), ips(3), warning=warning)
            self.counts(getattr(rec, container)(), 3, warning=warning)

    def test_unknown_features_are_counted(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = simple(order)
            rec.features.update({64: b"future", 200: bytes(24)})
            self.gives(getattr(rec, container)(), ips(3), warning="skipped 2 features of unknown type 64, 200")

    def test_unknown_version_of_a_feature(self):
        rec = simple()
        rec.features[20] = rec.pack("II", 2, 0)
        self.gives(rec.file(), ips(3), warning="version 2 of feature CACHE")

    def test_unknown_aux_data(self):
        for container in self.each(CONTAINERS):
            rec = simple()
            rec.records[:0] = [rec.frame(b.AUXTRACE_INFO, rec.pack("II", 99, 0)),
                               rec.frame(b.AUXTRACE, rec.pack("3Q4I", 16, 0, 0, 0, 0, 0, 0)) + bytes(16)]
            self.gives(getattr(rec, container)(), ips(3), warning="AUX data of unknown type 99")


class ByteOrder(OpenCase):
    def test_pid_tid_and_cpu(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            self.gives(getattr(traced(order), container)(), ["100/101 [003]"], "script -F pid,tid,cpu")

    @needs("perf:libtraceevent")
    def test_tracepoint_fields(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = traced(order)
            rec.tracing_data({"demo": [FORMAT % ("tick", 361)]}, kallsyms=b"ffffffff81000000 T _text\n" * 500)
            self.gives(getattr(rec, container)(), ["demo:tick: value=258"], "script -F trace:event,trace")
            self.counts(getattr(rec, container)(), 1)
            self.assertIn("comm", self.opens(getattr(rec, container)(), "report --tasks")[0])

    @needs("perf:libtraceevent")
    def test_samples_that_wait_for_their_callchain(self):
        user, deferred = 2**64 - 512, 2**64 - 640
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = Builder(order)
            rec.event(None, type=b.TYPE_TRACEPOINT, config=361, sample_type=TRACED | b.CALLCHAIN, defer_callchain=1)
            rec.tracing_data({"demo": [FORMAT % ("tick", 361)]})
            for pid in (100, 200, 300):
                rec.sample(pid=pid, callchain=[deferred, pid], raw=rec.pack("HBBii", 361, 0, 0, pid, pid + 1))
            for pid in (200, 100):
                rec.record(b.CALLCHAIN_DEFERRED, rec.u64s([pid, 2, user, 0x1000]) + rec.sample_id(pid), b.MISC_USER)
            self.gives(getattr(rec, container)(), ["value=201", "value=101", "value=301"],
                       "script -G -F trace:trace")

    def test_mmap2_protection(self):
        for order in self.each(ORDERS):
            rec = simple(order, samples=0)
            rec.mmap2(100, 0x400000, 0x1000, "/bin/spin", prot=5, flags=1)
            self.assertIn("r-xs /bin/spin", self.opens(rec.file(), "script -F ip --show-mmap-events")[0])

    def test_attr_fields(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = Builder(order, attr_size=144)
            rec.event(precise_ip=1, use_clockid=1, clockid=4, sample_regs_intr=0xff, sig_data=0x12, config3=0x34,
                      config4=0x56, aux_action=2 if order == "<" else 1 << 30)
            rec.sample()
            fields = self.opens(getattr(rec, container)(), "evlist -v")[0].split(", ")
            for want in ("precise_ip: 1", "clockid: 4", "sample_regs_intr: 0xff", "sig_data: 18", "aux_pause: 1"):
                self.assertIn(want, fields)

    def test_feature_bitmap_of_any_word_size(self):
        for order, word_bits, legacy in self.each(ORDERS, (32, 64), (False, True)):
            rec = simple(order, legacy=legacy)
            rec.build_id("/bin/spin", "12" * 20)
            if not legacy:
                rec.features.update({33: rec.pack("II", 22, 0), 34: rec.pack("I", 256)})
            self.gives(rec.file(word_bits=word_bits), ["12" * 20 + " /bin/spin"], "buildid-list")

    def test_empty_bpf_features(self):
        for order in self.each(ORDERS):
            rec = simple(order)
            rec.features.update({25: bytes(4), 26: bytes(4)})
            self.gives(rec.file(), ips(3))

    def test_time_past_32_bits(self):
        rec = simple(samples=0)
        rec.sample(time=123456_000000789)
        self.gives(rec.file(), ["123456.000000789:"], "script -F time --ns")


class ValidInput(OpenCase):
    def counted(self, order, cpus, stored_as):
        """What perf stat record writes, with a count of 4321 + i on the i'th CPU."""
        rec = Builder(order)
        rec.event("page-faults", ids=range(101, 101 + len(cpus)), config=2, sample_type=b.IDENTIFIER,
                  sample_period=0, sample_id_all=0)
        rec.features.update({19: b"", b.FEAT_COMPRESSED: bytes(20)})
        rec.nrcpus(1024)
        rec.record(b.THREAD_MAP, rec.pack("QQ16s", 1, 100, b"spin"))
        rec.record(b.CPU_MAP, b.pad(rec.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus)))
        rec.record(b.STAT_CONFIG, rec.u64s([3, 0, 1, 1, 0, 2, 1]))
        for i, cpu in enumerate(stored_as):
            rec.record(b.STAT, rec.pack("QiI3Q", 101 + i, cpu, 0, 4321 + i, 1000, 1000))
        rec.record(b.STAT_ROUND, rec.u64s([1, 1000]))
        return rec

    def test_stat_file(self):
        for order, container, stored_as in self.each(ORDERS, CONTAINERS, ([-1], [0])):
            data = getattr(self.counted(order, [-1], stored_as), container)()
            self.assertEqual(self.run_perf(data, "stat report")[0], 0, self.context)
            self.assertRegex(self.stderr, r"4321 +page-faults")

    def test_stat_aggregation_mode_of_each_version(self):
        for version, per_thread, has_level in self.each(
                (("4.19.1", 4, 0), ("6.1.0", 5, 0), ("6.6.0", 6, 1), ("6.12.0", 7, 1), ("5.14.0", 7, 1))):
            rec = self.counted("<", [-1], [-1])
            rec.string_feature(b.FEAT_VERSION, version)
            rec.records[2] = rec.frame(b.STAT_CONFIG, rec.u64s([3 + has_level, 0, per_thread, 1, 0, 2, 1, 3, 0]))
            self.assertEqual(self.run_perf(rec.file(), "stat report")[0], 0, self.context)
            self.assertRegex(self.stderr, r"spin-100 +4321 +page-faults", version)

    def test_stat_events_without_ids(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = self.counted(order, [0, 1], [0, 1])
            end_of_round = rec.records.pop()
            for config, name in ((1, "duration_time"), (2, "user_time")):
                rec.event(name, ids=[], type=2**32 - 2, config=config, sample_type=b.IDENTIFIER, sample_id_all=0)
            rec.record(b.EVENT_UPDATE, rec.u64s([2, 0]) + b.c_string("user_time"))
            for cpu, count in ((0, 70), (0, 5), (1, 6)):
                rec.record(b.STAT, rec.pack("QiI3Q", 0, cpu, 0, count, 1000, 1000))
            rec.records.append(end_of_round)
            self.assertEqual(self.run_perf(getattr(rec, container)(), "stat report")[0], 0, self.context)
            self.assertRegex(self.stderr, r"8643 +page-faults\s+70 +duration_time\s+11 +user_time", self.context)

    def test_stat_intervals(self):
        rec = self.counted("<", [-1], [-1])
        rec.record(b.STAT, rec.pack("QiI3Q", 101, -1, 0, 5000, 2000, 2000))
        rec.record(b.STAT_ROUND, rec.u64s([0, 2000]))
        self.assertEqual(self.run_perf(rec.file(), "stat report")[0], 0, self.context)
        self.assertEqual(re.findall(r"(\d+) +page-faults", self.stderr), ["4321", "679"])

    def test_stat_file_of_other_cpus(self):
        for container, stored_as, own_cpus in self.each(CONTAINERS, ([1, 1000], [0, 1]), (False, True)):
            rec = self.counted("<", [1, 1000], stored_as)
            if own_cpus:
                rec.records.insert(0, rec.frame(b.EVENT_UPDATE, rec.pack("QQ4H", 3, 101, 0, 2, 1, 1000)))
            rows = self.opens(getattr(rec, container)(), "script")[1:]
            self.assertEqual([row.split()[:3] for row in rows], [["1", "100", "4321"], ["1000", "100", "4322"]])

    @needs("perf:libtraceevent")
    def test_tracepoint_config_is_named_from_the_recording(self):
        rec = traced("<")
        rec.tracing_data({"demo": [FORMAT % ("tick", 361)]})
        for data in rec.file(), rec.pipe():
            self.assertIn("config: 0x169 (demo:tick),", self.opens(data, "evlist -v")[0])
            self.assertIn(": trace_fields: value", self.opens(data, "evlist --trace-fields")[0])

    def test_empty_cpudesc(self):
        for container, content in self.each(CONTAINERS, (b"", bytes(4))):
            rec = simple()
            rec.features[b.FEAT_CPUDESC] = content
            self.assertEqual(self.opens(getattr(rec, container)(), "script -F ip --header")[-3:], ips(3))

    def test_unaligned_records(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = simple(order)
            rec.records[:0] = [rec.frame(b.CPU_MAP, rec.pack("5H2x", 0, 3, 0, 1, 2)),
                               rec.build_id_entry("/bin/spin", "12" * 20, kind=b.BUILD_ID)]
            self.gives(getattr(rec, container)(), ips(3))

    def test_end_markers(self):
        for marker in self.each((23, 30, 32, 33, 34, 35, 50, 300)):
            rec = simple()
            rec.features[34] = rec.pack("I", 64)
            self.gives(rec.pipe(end_marker=marker), ips(3))
            # --header-only stops at the marker, and so does not see the garbage.
            self.assertIn(f"# hostname : {b.HOST}",
                          self.opens(rec.pipe(end_marker=marker, data=bytes(8)), "report --header-only"))

    def test_stream_without_nrcpus_keeps_its_cpus(self):
        rec = simple(samples=0, legacy=True)
        for cpu in (1000, 1001, 1002):
            rec.sample(cpu=cpu)
        self.gives(rec.pipe(), ["[1000]", "[1001]", "[1002]"], "script -F cpu")

    def test_features_that_perf_record_does_not_send(self):
        for order in self.each(ORDERS):
            rec = traced(order)
            rec.tracing_data({"demo": [FORMAT % ("tick", 361)]})
            features = {b.FEAT_TRACING_DATA: rec.features.pop(b.FEAT_TRACING_DATA), 15: b"", 18: rec.u64s([1, 8, 48]),
                        b.FEAT_BUILD_ID: rec.build_id_entry("/bin/spin", "12" * 20), 20: rec.pack("II", 1, 0),
                        b.FEAT_DIR_FORMAT: rec.u64s([1])}
            rec.records[:0] = [rec.frame(b.FEATURE, rec.u64s([bit]) + body) for bit, body in features.items()]
            self.gives(rec.pipe(), ["101"], "script -F tid")
            if has("perf:libtraceevent"):
                self.gives(rec.pipe(), ["value=258"], "script -F trace:trace")

    def test_aux_data_that_is_not_decoded(self):
        for order, container in self.each(ORDERS, CONTAINERS):
            rec = simple(order)
            rec.records.insert(2, rec.frame(b.AUXTRACE, rec.pack("3Q4I", 100000, 0, 0, 0, 0, 0, 0)) + bytes(100000))
            self.gives(getattr(rec, container)(), ips(3), "script -F ip --no-itrace")
            self.counts(getattr(rec, container)(), 3)

    @needs("perf:zstd")
    def test_compressed(self):
        for order, container, kind in self.each(ORDERS, CONTAINERS, (b.COMPRESSED, b.COMPRESSED2)):
            self.counts(getattr(simple(order, samples=50), container)(kind), 50)

    @needs("perf:zstd")
    def test_compressed_record_of_any_unpacked_size(self):
        rec = simple(samples=0)
        rec.records += [rec.sample()] * 29999
        packed = b.zstd_stream([rec.data()])[0]
        # The first piece is less than a zstd block, and the second is more than the ring buffer.
        data = rec.frame(b.COMPRESSED, packed[:12]) + rec.frame(b.COMPRESSED, packed[12:])
        self.counts(rec.file(b.COMPRESSED, data=data), 30000)

    @needs("perf:zstd", "record-stacks")
    def test_record_leaves_nothing_in_the_compressor(self):
        record = "perf record -NBz --no-bpf-event -e cpu-clock:u -F 1000 --call-graph dwarf,32768 -o in.data".split()
        for _ in range(4):
            self.run_tool(*record, sys.executable, "-Sc", NOISY_STACK)
            self.opens(None, "report --stats")

    def test_lost_features(self):
        for order, compress in self.each(ORDERS, (None, b.COMPRESSED2) if has("perf:zstd") else (None,)):
            rec = simple(order)
            data = rec.file(compress)
            data_end = data.index(rec.data(compress)) + len(rec.data(compress))
            for end, lost in ((len(data) - 1, "(EVENT_DESC|COMPRESSED)\n"), (data_end + 20, "HOSTNAME NRCPUS"),
                              (data_end, "HOSTNAME NRCPUS")):
                self.gives(data[:end], ips(3), warning=f"in.data: truncated .* lost: {lost}")

    def test_directory_that_lost_its_features(self):
        path = os.path.join(self.dir, "in.data")
        simple(samples=4).directory(path)
        os.truncate(os.path.join(path, "data"), os.path.getsize(os.path.join(path, "data")) - 1)
        self.gives(None, ips(4), warning="lost: DIR_FORMAT")

    def test_finished_recording_with_no_records(self):
        rec = Builder()
        rec.event()
        self.gives(rec.file(), [])


class Damage(OpenCase):
    def damaged(self, data, cause, want, offset=None):
        """Each reader names the place and the remedy, and script shows what was intact."""
        name, arg = ("standard input", "-") if data[8:16].strip(b"\0") == b"\x10" else ("in.data", "in.data")
        place = "0x[0-9a-f]+" if offset is None else hex(offset)
        message = rf"(?s){name}: at offset {place}: [^\n]*{cause}.*\n  perf data repair -i {arg} -o \S+\n"
        self.assertEqual(self.fails(data, message), want, self.context)
        self.fails(data, message, "report --stdio")
        self.fails(data, message, "data convert -f --to-json out.json")

    def test_killed(self):
        for order in self.each(ORDERS):
            rec = simple(order)
            data = rec.file()
            data = data[:48] + bytes(8) + data[56:data.index(rec.records[-1])]
            self.damaged(data, "data size field is 0", ips(2), 48)
            self.fails(data, "data size field is 0", "report --stats")

    def test_cut(self):
        for order, container, kept in self.each(ORDERS, CONTAINERS, (3, 8, 20)):
            rec = simple(order)
            data = getattr(rec, container)()
            last = data.index(rec.records[-1])
            self.damaged(data[:last + kept], "(inside a record|end of the)", ips(2), last)

    def test_cut_between_records(self):
        rec = simple()
        data = rec.file()
        last = data.index(rec.records[-1])
        self.damaged(data[:last], "truncated: 56 bytes of data", ips(2), last)

    def test_cut_in_a_directory(self):
        path = os.path.join(self.dir, "in.data")
        simple(samples=4).directory(path)
        os.truncate(os.path.join(path, "data.1"), 60)
        self.assertEqual(self.fails(None, "(?s)in.data/data.1: at offset 0x38: .*repair -i in.data "), ips(3))

    def test_cut_payload(self):
        for container in self.each(CONTAINERS):
            rec = simple()
            rec.record(b.AUXTRACE, rec.pack("3Q4I", 1 << 40, 0, 0, 0, 0, 0, 0), payload=bytes(64))
            self.assertEqual(self.fails(getattr(rec, container)(), "offset .* AUXTRACE .71. record",
                                        "script -F ip --no-itrace"), ips(3))

    def test_records_that_hide_the_next_one(self):
        cases = ((b.SAMPLE, 0, "size 0"), (b.SAMPLE, 20, "not a multiple of 8"), (0, 8, "type 0"))
        for order, container, (kind, size, cause) in self.each(ORDERS, CONTAINERS, cases):
            rec = simple(order)
            rec.records.insert(3, rec.pack("IHH", kind, 0xbad, size))
            data = getattr(rec, container)()
            self.damaged(data, cause, ips(3), data.index(rec.records[3]))

    def test_records_that_can_be_stepped_over(self):
        cases = ((b.SAMPLE, b"short123", "does not fit"), (b.MMAP2, b"short123", "too small"),
                 (b.COMM, b"x" * 48, "malformed"), (b.THREAD_MAP, b"\xff" * 8, "malformed"))
        for order, container, (kind, body, cause) in self.each(ORDERS, CONTAINERS, cases):
            rec = simple(order)
            rec.records.insert(2, rec.frame(kind, body))
            data = getattr(rec, container)()
            self.damaged(data, cause, ips(3), data.index(rec.records[2]))

    def test_mapping_beyond_the_last_address(self):
        for order, container, kind, end in self.each(ORDERS, CONTAINERS, ("mmap", "mmap2"), (0, 0x1fff)):
            rec = simple(order)
            mapping = getattr(rec, kind)(100, 0x2000, 2 ** 64 - 0x2000 + end, "/wraps")
            data = getattr(rec, container)()
            self.damaged(data, "maps beyond the last address", ips(3), data.index(mapping))

    def test_lengths_within_a_sample(self):
        cases = ((b.CALLCHAIN, b.SAMPLE, [0x2000, 1 << 40]), (b.PHYS_ADDR, b.SAMPLE, [0x2000]),
                 (b.CALLCHAIN, b.CALLCHAIN_DEFERRED, [7, 1 << 40]))
        for field, kind, words in self.each(cases):
            rec = Builder()
            rec.event(sample_type=b.IP | field, defer_callchain=1)
            rec.record(kind, rec.u64s(words))
            self.damaged(rec.file(), "does not fit", [])

    def test_report_shows_what_was_intact(self):
        self.assertIn("100.00% spin", self.fails(simple().pipe()[:-1], "cut short", "report --stdio -s comm"))

    def test_sample_of_no_event(self):
        rec = simple()
        rec.sample(rec.event("other"), id=999)
        self.damaged(rec.file(), "belongs to no known event", ips(3))

    @needs("perf:zstd")
    def test_compressed_data(self):
        for container in self.each(CONTAINERS):
            rec = simple()
            cut = rec.data(b.COMPRESSED, [rec.data()[:-1]])
            self.gives(getattr(rec, container)(b.COMPRESSED, data=cut), ips(2), warning="ends inside a record")
            self.damaged(getattr(rec, container)(b.COMPRESSED, data=rec.frame(b.COMPRESSED, b"not zstd")),
                         "COMPRESSED .81. record", [])

    def test_optional_fields_that_start_with_one_byte(self):
        id_index, time_conv = 69, 79
        for kind, words in (id_index, [1, 1, 0, 0, 0]), (time_conv, [0, 1, 0]):
            rec = simple()
            odd = rec.pack("IHH", kind, 0, 8 * len(words) + 9) + rec.u64s(words) + b"\0"
            self.damaged(rec.file(data=rec.data() + odd), "not a multiple of 8", ips(3))

    def test_no_events(self):
        rec = simple()
        data = rec.file()
        self.damaged(data[:16] + rec.u64s([1000]) + data[24:], "give no event", ips(3), 16)
        self.damaged(data[:32] + rec.u64s([0]) + data[40:], "no event has been described", ips(3))
        self.damaged(rec.pipe()[:16] + rec.data(), "no event has been described", [], 16)

    def test_event_that_follows_damage_and_its_samples(self):
        rec = simple()
        junk, data = rec.pack("IHH", 0, 0, 8), rec.data()
        self.damaged(rec.pipe()[:16] + junk + data + rec.pipe()[16:], "no record has type 0", ips(3), 16)

    def test_header(self):
        rec = simple()
        data = rec.file()
        self.fails(b"#!/bin/sh\n" * 20, "in.data: not a perf.data file")
        self.fails(data[:8], "in.data: too short")
        self.damaged(data[:64], "ends inside its header", [], 64)
        self.damaged(data[:200], "ends before its attrs", [])
        self.damaged(data[:8] + rec.u64s([60]) + data[16:], "header of 60 bytes", [], 8)
        rec.events[0].attr["size"] = 8
        self.damaged(rec.file(), "attr does not fit", ips(3))

    def test_feature(self):
        rec = simple()
        rec.nrcpus(1, online=2)
        for data in rec.file(), rec.pipe():
            self.gives(data, ips(3), warning="at offset .* feature NRCPUS is left out")

    def test_build_id_table(self):
        rec = simple()
        rec.features[b.FEAT_BUILD_ID] = bytes(100)
        self.gives(rec.file(), ips(3), warning="at offset .* feature BUILD_ID is left out")

    def test_report_fails_for_a_bad_option(self):
        self.fails(simple().file(), "nonsense", "report --stdio -s nonsense")

    def test_repair_command_can_be_pasted(self):
        data = simple().file()[:-400]
        for name in self.each(("two words", "it's $(true)", "new\nline\x1b'\\")):
            self.fails(data, "perf data repair", name=name)
            command = self.stderr.split("run:\n  perf ")[1]
            words = self.run_tool("bash", "-c", f"printf {shlex.quote('%s/')} {command}")
            self.assertEqual(words, f"data/repair/-i/{name}/-o/{name}.repaired/")

    def test_garbled_input_never_crashes(self):
        dice = random.Random(5)
        for order, container, attempt in self.each(ORDERS, CONTAINERS, range(15)):
            rec = simple(order)
            rec.mmap2(100, 0x1000, 0x1000, "/bin/spin")
            rec.build_id("/bin/spin", "12" * 20)
            data = bytearray(getattr(rec, container)())
            for _ in range(4):
                data[dice.randrange(16, len(data))] = dice.choice((0, 1, 0x80, 0xff))
            status, _ = self.run_perf(bytes(data), dice.choice(("script", "report --stdio")))
            self.assertGreaterEqual(status, 0, self.context)
            self.assertTrue(status == 0 or self.stderr, self.context)


if __name__ == "__main__":
    main()
