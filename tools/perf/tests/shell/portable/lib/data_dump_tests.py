# SPDX-License-Identifier: GPL-2.0
"""Tests of perf data dump and perf data check. The argument names the class to run."""
import json
import os
import random
import re
import struct

import perfdata
import perfdata_builder as b
from perf_case import Case, main, needs

ORDERS = "<>"
CONTEXT_USER = 2**64 - 512


def recording(order="<", samples=20, **builder):
    rec = b.Builder(order, **builder)
    fields = b.IP | b.TID | b.TIME | b.ID | b.CPU | b.PERIOD | b.CALLCHAIN
    events = [rec.event("cpu-clock", sample_type=fields), rec.event("faults", sample_type=fields | b.RAW)]
    rec.comm(100, "spin")
    rec.mmap(100, 0x400000, 0x1000, "/bin/spin")
    for i in range(samples):
        rec.sample(events[i % 2], ip=0xffffffff81000001 + i, tid=100 + i, cpu=i % 4, period=7 + i,
                   callchain=[CONTEXT_USER, *range(i % 5)], raw=b"abcd")
    rec.exit(100)
    return rec


def as_samples(objects):
    return [perfdata.Sample(o["pid"], o["tid"], o["time"], int(o["ip"], 16), o["cpu"], o["period"],
                            tuple(int(ip, 16) for ip in o["callchain"]), bytes.fromhex(o.get("raw", "")))
            for o in objects if o.get("type") == "SAMPLE"]


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new):]


class DataCase(Case):
    def data(self, command, source, *options, piped=False, **how):
        """Run perf data on a path, or on bytes in a file or through a real pipe."""
        if piped:
            return self.run_bytes("perf", "data", command, "-i", "-", *options, stdin=source, **how)
        if isinstance(source, bytes):
            source = self.write("in.data", source).name
        return self.run_bytes("perf", "data", command, "-i", source, *options, **how)

    def dump(self, source, *options, **how):
        return [json.loads(line) for line in self.data("dump", source, "--json", *options, **how).split(b"\n")[:-1]]

    def check(self, source, **how):
        return json.loads(self.data("check", source, "--json", **how))

    def assertHas(self, found, **expected):
        self.assertEqual({key: found.get(key) for key in expected}, expected)


class Dump(DataCase):
    def test_samples_in_every_container(self):
        for order in ORDERS:
            rec, old = recording(order), recording(order, attr_size=64, legacy=True)
            for data in rec.file(), rec.file(word_bits=32), rec.pipe(), old.file(header_size=56), old.pipe():
                expected = perfdata.Recording(data).samples()
                self.assertEqual(len(expected), 20)
                for piped in False, True:
                    self.assertEqual(as_samples(self.dump(data, piped=piped)), expected)

            threads = self.dir / f"threads{ord(order)}"
            rec.directory(threads)
            found = self.dump(threads, "--type", "SAMPLE")
            self.assertCountEqual(as_samples(found), perfdata.Recording(rec.file()).samples())
            self.assertEqual({o["file"] for o in found}, {"data.0", "data.1"})

    def test_every_sample_field(self):
        for order in ORDERS:
            rec = b.Builder(order)
            rec.event(sample_type=(1 << 25) - 1 - b.WEIGHT, read_format=b.FORMAT_GROUP | b.FORMAT_ID,
                      branch_sample_type=b.BRANCH_HW_INDEX, sample_regs_user=5, sample_regs_intr=8)
            rec.sample(addr=0x10, read=[(101, 5), (102, 6)], branches=[(1, 2, {"cycles": 300, "type": 4, "priv": 1})],
                       user_regs=[3, 4], stack=b"12345678", weight=3 << 48 | 2 << 32 | 1, data_src=2 | 0xa << 5,
                       transaction=9 << 32 | 0x14, intr_regs=[5], phys_addr=0x20, cgroup=6, data_page_size=4096,
                       code_page_size=8192, aux=b"auxiliar", misc=b.MISC_USER | 1 << 14)
            sample, = self.dump(rec.file(), "--type", "sample")
            self.assertHas(sample, misc=0x4002, cpumode="USER", misc_flags=["EXACT_IP"], identifier=101, addr="0x10",
                           read={"values": [{"value": 5, "id": 101}, {"value": 6, "id": 102}]},
                           regs_user={"abi": "ABI_64", "regs": ["0x3", "0x4"]},
                           stack_user={"size": 8, "data": b"12345678".hex(), "dyn_size": 8},
                           weight={"var1_dw": 1, "var2_w": 2, "var3_w": 3},
                           transaction={"flags": ["SYNC", "RETRY"], "abort_code": 9},
                           regs_intr={"abi": "ABI_64", "regs": ["0x5"]}, phys_addr="0x20", cgroup=6,
                           data_page_size=4096, code_page_size=8192, aux=b"auxiliar".hex())
            self.assertHas(sample["data_src"], mem_op=["LOAD"], mem_lvl=["HIT", "L1"])
            self.assertHas(sample["branch_stack"]["entries"][0]["flags"], cycles=300, type="CALL", priv="USER", abort=0)

    def test_branch_counters_that_a_group_member_asks_for(self):
        rec = b.Builder()
        leader = rec.event(sample_type=b.ID | b.BRANCH_STACK)
        rec.event(sample_type=b.ID, branch_sample_type=1 << 19)
        rec.sample(leader, branches=[(1, 2, {})], tail=rec.u64s([7]))
        rec.sample(leader, branches=[(1, 2, {})])
        found = self.dump(rec.file(), "--type", "SAMPLE")
        self.assertEqual([o["branch_stack"].get("counters") for o in found], [["0x7"], None])

    def test_records_whose_shape_varies(self):
        for order in ORDERS:
            rec = b.Builder(order)
            rec.event(sample_type=b.TID | b.TIME)
            pack, trailer = rec.pack, rec.sample_id(7, time=8)
            cases = [
                (8, pack("iiQ", 1, 2, 3) + trailer,
                 {"read": {"value": 3}, "sample_id": {"pid": 7, "tid": 7, "time": 8}}),
                (16, pack("ii3Q", 1, 2, 1, 4, 5) + trailer, {"link_info": [{"dev": 4, "ino": 5}]}),
                # Some kernels count a second trailer, and leave junk there.
                (17, pack("QIHH8s", 1, 2, 1, 1, b"prog") + trailer + b"\xee" * 16,
                 {"ksym_type": "BPF", "flags": ["UNREGISTER"], "name": "prog",
                  "sample_id": {"pid": 7, "tid": 7, "time": 8}}),
                (20, pack("QHH4s", 1, 1, 2, b"abc") + trailer, {"old_bytes": "61", "new_bytes": "6263"}),
                (b.CALLCHAIN_DEFERRED, rec.u64s([9, 1, 16]) + trailer, {"cookie": "0x9", "callchain": ["0x10"]}),
                (b.ID_INDEX, pack("7q", 1, 101, 3, -1, 5, 6, 7), {"guests": [{"machine_pid": 6, "vcpu": 7}]}),
                (b.CPU_MAP, pack("HHhh", 0, 2, -1, 3), {"cpus": [-1, 3]}),
                (b.CPU_MAP, pack("HHHI", 1, 1, 4, 5), {"mask": ["0x5"]}),
                (b.CPU_MAP, pack("HHH4xQ", 1, 1, 8, 1 << 40), {"mask": ["0x10000000000"]}),
                (b.CPU_MAP, pack("HBxHH", 2, 1, 2, 3), {"any_cpu": 1, "start_cpu": 2, "end_cpu": 3}),
                (b.EVENT_UPDATE, pack("QQd", 1, 101, 0.25), {"update_type": "SCALE", "scale": 0.25}),
                (b.EVENT_UPDATE, pack("QQd", 1, 101, float("inf")), {"scale": "inf"}),
                (b.EVENT_TYPE, pack("Q8s", 5, b"a:b:cdef"), {"config": 5, "name": "a:b:cdef"}),
                (b.TIME_CONV, rec.u64s([1, 2, 3]), {"time_zero": 3, "time_cycles": None}),
                (b.AUXTRACE_ERROR, pack("6IQ8s", 1, 2, 3, 4, 5, 0, 6, b"old"), {"msg": "old", "time": None}),
                (b.AUXTRACE_ERROR, pack("6IQQ64sII", 1, 2, 3, 4, 5, 2, 6, 7, b"new", 8, 9), {"msg": "new", "vcpu": 9}),
                (84, pack("512sQ64s256s", b"p", 1, b"k", b"v"), {"entries": [{"key": "k", "value": "v"}]}),
                (86, pack("QIHH36I", 1, 2, 15, 0, *range(36)), {"alb_count": 24, "ttwu_move_balance": 35}),
                (b.LOST, rec.u64s([1, 2]) + b"tomorrow" + trailer, {"lost": 2, "unknown": b"tomorrow".hex()}),
                (40, b"tomorrow", {"type": "UNKNOWN", "type_id": 40, "data": b"tomorrow".hex()}),
            ]
            for kind, body, _ in cases:
                rec.record(kind, body)
            rec.mmap2(1, 0x1000, 0x2000, "/a", build_id="ab" * 16)
            rec.record(b.AUXTRACE, pack("3Q4I", 8, 0, 0, 0, 1, 2, 0), payload=b"01234567")
            *found, mmap2, auxtrace = self.dump(rec.file(), "--section", "data")
            self.assertEqual(len(found), len(cases))
            for record, (_, _, expected) in zip(found, cases):
                self.assertHas(record, **expected)
            self.assertHas(mmap2, build_id="ab" * 16, prot=["READ", "EXEC"], filename="/a", ino=None)
            self.assertHas(auxtrace, type="AUXTRACE", size=48, aux_size=8, data=b"01234567".hex())

    def test_legacy_layouts(self):
        for order in ORDERS:
            rec = b.Builder(order, attr_size=64, legacy=True)
            rec.event()
            rec.record(b.FORK, rec.pack("4i", 2, 1, 2, 1))
            rec.event_types[5] = "sched:sched_switch"
            rec.build_id("/bin/old", "cd" * 20, pid=None, sized=False)
            rec.build_id("/bin/new", "ef" * 20, pid=-1, sized=False)
            _, names, _, fork, table = self.dump(rec.file())
            self.assertEqual(names["event_types"], [{"config": 5, "name": "sched:sched_switch"}])
            self.assertHas(fork, type="FORK", ptid=1, time=None)
            self.assertEqual([(e.get("pid"), e["build_id"], e["filename"]) for e in table["entries"]],
                             [(None, "cd" * 20, "/bin/old"), (-1, "ef" * 20, "/bin/new")])

    def test_attrs_and_features(self):
        for order in ORDERS:
            rec = b.Builder(order, attr_size=152)
            rec.event("cycles", type=b.TYPE_HARDWARE, sample_type=b.IP | b.TID, precise_ip=2, tail=b"tomorrow")
            rec.sample()
            pack, string = rec.pack, rec.string
            rec.nrcpus(1)
            rec.tracing_data({"sched": ["name: sched_switch\n"]})
            cases = {
                13: ((pack("I", 1) + string("0")) * 2 + pack("iiI", 3, 4, 1) + string("0") + pack("i", 5),
                     {"cpus": [{"core_id": 3, "socket_id": 4}], "die_ids": [5]}),
                22: (rec.u64s([1, 4096, 1, 0, 65, 65, 3, 1]),
                     {"nodes": [{"node": 0, "size": 65, "nr_bits": 65, "blocks": ["0x3", "0x1"]}]}),
                25: (pack("IIIQII2s", 1, 8, 2, 0, 2, 9, b"ab"),
                     {"programs": [{"info_len": 8, "data_len": 2, "arrays": "0x0", "info": {"type": "KPROBE", "id": 9},
                                    "data": "6162"}]}),
                26: (pack("III2s", 1, 9, 2, b"ab"), {"btfs": [{"id": 9, "data_size": 2, "data": "6162"}]}),
                31: (pack("II", 1, 1) + string("k") + string("v") + string("pmu"),
                     {"pmus": [{"caps": [{"name": "k", "value": "v"}], "name": "pmu"}]}),
                32: (pack("5I", 17, 1, 0, 1, 0) + string("MC") + string("3") + string("0-1"),
                     {"cpus": [{"cpu": 0,
                                "domains": [{"domain": 0, "name": "MC", "cpumask": "3", "cpulist": "0-1"}]}]}),
                64: (b"tomorrow", {"feature": "UNKNOWN", "data": b"tomorrow".hex()}),
            }
            rec.features.update({bit: body for bit, (body, _) in cases.items()})

            for data in rec.file(), rec.pipe():
                event, = self.dump(data, "--section", "attrs")
                self.assertHas(event, name="cycles", ids=[101])
                self.assertHas(event["attr"], type="HARDWARE", sample_type=["IP", "TID"], unknown=b"tomorrow".hex())
                self.assertHas(event["attr"]["flags"], precise_ip=2, sample_id_all=1, mmap_data=0)
                features = {o["feat_id"]: o for o in self.dump(data, "--section", "features")}
                self.assertEqual(features[b.FEAT_HOSTNAME]["hostname"], os.uname().nodename)
                for bit, (_, expected) in cases.items():
                    self.assertHas(features[bit], **expected)

            systems = [{"name": "sched", "formats": ["name: sched_switch\n"]}]
            self.assertEqual(self.dump(rec.file(), "--section", "features")[0]["systems"], systems)
            self.assertEqual(self.dump(rec.pipe(), "--type", "TRACING_DATA")[0]["TRACING_DATA"]["systems"], systems)

    def test_text(self):
        text = self.data("dump", recording(samples=1).file()).decode()
        self.assertIn("\n    sample_type = IP|TID|TIME|CALLCHAIN|ID|CPU|PERIOD\n", text)
        self.assertRegex(text, r"\n0x\w+ SAMPLE size=72 cpumode=USER event=0 ip=0xffffffff81000001 pid=100 tid=100 "
                               r"time=\d+ id=101 cpu=0 period=7 callchain=\[USER\]\n")
        self.assertRegex(text, r'\n0x\w+ COMM size=56 pid=100 tid=100 comm="spin" sample_id={pid=100 .* cpu=0}\n')

    def test_any_bytes_stay_text(self):
        rec = recording(samples=0)
        names = [bytes(range(1, 256)), "é€😀".encode(), "\x9b\u202e".encode(), b"\xed\xa0\x80\xc0\xaf\xe2\x82"]
        for name in names:
            rec.mmap(1, 0, 1, name)
        rec.string_feature(b.FEAT_HOSTNAME, names[0])
        self.assertEqual([o["filename"] for o in self.dump(rec.file(), "--type", "MMAP")[1:]],
                         [names[0].decode("latin-1"), "é€😀", "\x9b\u202e", names[3].decode("latin-1")])
        for command in ["dump"], ["dump", "--json"], ["check"], ["check", "--json"]:
            text = self.data(command[0], rec.file(), *command[1:]).decode()
            self.assertNotRegex(text, "[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]")

    def test_selection(self):
        rec = recording()
        for data, piped in (rec.file(), False), (rec.file(), True), (rec.pipe(), False), (rec.pipe(), True):
            samples = [r.offset for r in perfdata.Recording(data).records if r.type == b.SAMPLE]

            def offsets(*options, **how):
                return [o["offset"] for o in self.dump(data, *options, piped=piped, **how)]

            self.assertEqual(offsets("--type", "SAMPLE", "--skip", 3, "--count", "0x2"), samples[3:5])
            self.assertEqual(offsets("--type", "9", "--count", 0), [])
            self.assertEqual(len(offsets("--type", "PERF_RECORD_COMM,exit")), 2)
            self.assertEqual(offsets("--seek-bytes", hex(samples[0]), "--count", 1), samples[:1])
            self.assertEqual(offsets("--seek-bytes", f"0{samples[9]}", "--skip", 1, "--count", 2), samples[10:12])
            self.assertEqual(offsets("--seek_bytes", samples[9], "--size_bytes", samples[12] - samples[9]),
                             samples[9:12])
            if not piped:
                self.assertEqual(offsets("--seek-bytes", samples[9] - len(data), "--count", 1), [samples[9]])
            self.assertEqual(offsets("--seek-bytes", samples[9] + 8, status=1), [])
            self.assertIn(f"try --seek-bytes {samples[10]:#x}", self.stderr)
            self.assertEqual(offsets("--seek-bytes", len(data) + 8, status=1), [])

        self.dump(rec.pipe(), "--seek-bytes", -8, piped=True, status=1)
        for options in ["--type", "SAMPEL"], ["--section", "x"], ["--count", "-1"], ["--skip", "1x"], ["--struct", "s"]:
            self.data("dump", rec.file(), *options, status=129)

    def test_seek_reads_nothing_before_its_offset(self):
        rec = recording()
        for data in rec.file(), rec.pipe():
            samples = [r.offset for r in perfdata.Recording(data).records if r.type == b.SAMPLE]
            found = self.dump(patched(data, samples[3], bytes(8)), "--seek-bytes", samples[9], "--count", 1)
            self.assertEqual(as_samples(found), perfdata.Recording(data).samples()[9:10])

    def test_prints_up_to_the_damage(self):
        for data in recording().file(), recording(">").pipe():
            good = perfdata.Recording(data)
            at = [r.offset for r in good.records if r.type == b.SAMPLE][10]
            for bad in data[:at + 20], patched(data, at, bytes(8)), patched(data, at + 56, b"\x7f" * 8):
                self.assertEqual(as_samples(self.dump(bad, status=1)), good.samples()[:10])
                self.assertIn(f"in.data: at offset {at:#x}: ", self.stderr)
        self.assertEqual(self.dump(recording().file()[:120], status=1)[0]["section"], "header")
        self.assertEqual(self.dump(b"#!/bin/sh\n" * 20, status=2), [])

    def test_write_error(self):
        with open("/dev/full", "wb") as full:
            self.data("dump", recording().file(), stdout=full, status=1)
            self.assertIn("No space left", self.stderr)
            self.data("check", recording().file(), stdout=full, status=2)

    def test_garbled_input_gives_valid_json(self):
        rng = random.Random(1)
        for data in recording().file(), recording(">").pipe():
            for _ in range(40):
                bad = patched(data, rng.randrange(len(data)), bytes(rng.choices(b"\0\1\x40\xff", k=4)))
                self.dump(bad, status=(0, 1, 2))
                self.check(bad, status=(0, 1, 2))


class Check(DataCase):
    def problems(self, source, status, **how):
        return [(p["name"], p["severity"], p["offset"]) for p in self.check(source, status=status, **how)["problems"]]

    def test_map(self):
        rec = recording(">")
        rec.string_feature(b.FEAT_VERSION, "6.1")
        data = rec.file()
        found, samples = self.check(data), [r for r in perfdata.Recording(data).records if r.type == b.SAMPLE]
        self.assertHas(found, format="file", byte_order="big-endian", attr_size=136, perf_version="6.1",
                       host=b.HOST, arch=None, problems=[], verdict="sound")
        self.assertIn({"type": "SAMPLE", "count": 20, "bytes": sum(len(r.data) for r in samples)}, found["records"])
        ends = [s["offset"] + s["bytes"] for s in found["sections"]]
        self.assertEqual([0] + ends, [s["offset"] for s in found["sections"]] + [len(data)])
        self.assertRegex(self.data("check", data).decode(), r"\n  SAMPLE +20 +\d+ +8\d\.\d% #{24,27}\n")

    def test_old_foreign_and_unaligned_are_sound(self):
        for order in ORDERS:
            rec, old = recording(order), recording(order, attr_size=64, legacy=True)
            rec.records.insert(0, rec.build_id_entry("/bin/spin", "ab" * 20, kind=b.BUILD_ID))
            for data in rec.file(), rec.file(attrs_last=True), rec.pipe(end_marker=32), old.file(header_size=56):
                for piped in False, True:
                    self.assertEqual(self.problems(data, 0, piped=piped), [])
            rec.directory(self.dir / f"threads{ord(order)}")
            self.assertHas(self.check(f"threads{ord(order)}"), format="directory", problems=[])

    def test_newer_is_sound(self):
        rec = b.Builder(attr_size=152)
        rec.event(sample_type=b.IP | 1 << 25, tail=b"tomorrow")
        for _ in range(30):
            rec.sample(tail=b"tomorrow")
            rec.record(40, bytes(8))
        rec.features[64] = b"tomorrow"
        for data in rec.file(), rec.pipe():
            problems = self.check(data)["problems"]
            self.assertEqual({(p["name"], p["severity"]) for p in problems},
                             {(f"unknown-{what}", "note") for what in ("record", "feature", "fields")})
            self.assertEqual([p["count"] for p in problems if p["name"] == "unknown-record"], [30])

    def test_damage_is_named(self):
        for order in ORDERS:
            rec = recording(order)
            data = rec.file()
            good = perfdata.Recording(data)
            comm, at = good.records[0].offset, good.records[10].offset
            attrs, host = good.unpack("Q", data, 24)[0], data.index(rec.string(b.HOST))
            for bad, expected in [
                (patched(data, 16, bytes(8)), ("bad-header", "error", 16)),
                (patched(data, attrs + 4, rec.pack("I", 4096)), ("bad-attr", "error", attrs)),
                (patched(data, 48, bytes(8))[:good.data_end], ("unfinished", "error", 48)),
                (data[:at], ("truncated", "error", at)),
                (rec.pipe()[:16], ("truncated", "error", 16)),
                (patched(data, at, bytes(8)), ("bad-record", "error", at)),
                (patched(data, at, b"\x55" * 4), ("bad-record", "error", at)),
                (patched(data, at + 16, b"\x55" * 4), ("bad-record", "error", at)),
                (patched(data, at + 56, rec.u64s([1])), ("bad-record", "error", at)),
                (patched(data, at + 56, rec.u64s([1 << 61])), ("bad-record", "error", at)),
                (patched(data, comm + 16, b"no space"), ("bad-record", "error", comm)),
                (patched(data, at + 32, rec.u64s([999])), ("unknown-id", "error", at)),
                (data[:-1], ("feature-lost", "warning", good.data_end)),
                (patched(data, host, rec.pack("I", 65)), ("bad-feature", "warning", host)),
                (patched(data, host, bytes(4)), ("bad-feature", "warning", host)),
            ]:
                self.assertEqual(self.problems(bad, 1), [expected])

    def test_directory_without_its_parts(self):
        recording().directory(self.dir / "threads", parts=0)
        self.assertEqual([name for name, _, _ in self.problems("threads", 1)], ["truncated"])
        recording().directory(self.dir / "gap")
        (self.dir / "gap" / "data.0").unlink()
        self.assertIn("data.0 is missing", self.check("gap", status=1)["problems"][0]["cause"])

    def test_many_problems_are_counted(self):
        rec = recording()
        for _ in range(25):
            rec.sample(id=999)
        self.assertEqual([p["count"] for p in self.check(rec.file(), status=1)["problems"]], [1] * 9 + [16])

    def test_advice_is_one_safe_command(self):
        name = "it's $(a)\n\x1b;.data"
        (self.dir / name).write_bytes(recording().file()[:-1])
        advice = self.check(name, status=1)["problems"][0]["advice"]
        words = self.run_bytes("bash", "-c", "printf '%s\\0' " + advice).decode().split("\0")
        self.assertEqual(words, ["perf", "data", "repair", "-i", name, "-o", name + ".repaired", ""])
        self.assertIn(f"What to do: {advice}\n", self.data("check", name, status=1).decode())

    def test_unreadable(self):
        for source, name in (b"", "not-perf-data"), (b"\x7fELF" * 64, "not-perf-data"), ("absent", "unreadable"):
            self.assertEqual(self.problems(source, 2), [(name, "fatal", 0)])


@needs("perf:zstd")
class Compressed(DataCase):
    def test_samples(self):
        for order in ORDERS:
            rec = recording(order, samples=200)
            expected = perfdata.Recording(rec.file()).samples()
            for data in rec.file(b.COMPRESSED), rec.file(b.COMPRESSED2), rec.pipe(b.COMPRESSED2):
                found = self.dump(data, "--type", "SAMPLE")
                self.assertEqual(as_samples(found), expected)
                self.assertTrue(all(o["compressed"] for o in found))
                at = found[100]["offset"]
                self.assertEqual(self.dump(data, "--type", "SAMPLE", "--seek-bytes", at),
                                 [o for o in found if o["offset"] >= at])
                self.assertIn(("SAMPLE", 200), [(r["type"], r["count"]) for r in self.check(data)["records"]])

    def test_damage(self):
        data = recording().file(b.COMPRESSED2)
        at = perfdata.Recording(data).data_start
        problem, = self.check(patched(data, at + 16, b"junk"), status=1)["problems"]
        self.assertHas(problem, name="bad-compression", offset=at)


@needs("record")
class Recorded(DataCase):
    def test_nothing_is_unknown(self):
        work = ["--", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"]
        record = ["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-g", "--user-callchains", "--sample-cpu",
                  "-k", "mono", "-s"]
        self.run_bytes(*record, "-B", "-o", "file.data", *work)
        self.run_bytes("perf", "stat", "record", "-e", "task-clock:u", "-o", "stat.data", *work)
        (self.dir / "pipe.data").write_bytes(self.run_bytes(*record, "-o", "-", *work))

        for name in "file.data", "pipe.data", "stat.data":
            self.assertEqual(self.check(name)["problems"], [])
            samples = as_samples(self.dump(name))
            self.assertEqual(samples, perfdata.Recording.open(self.dir / name).samples())
            self.assertEqual(bool(samples), name != "stat.data")
            host, = (o for o in self.dump(name, "--section", "features") if o["feature"] == "HOSTNAME")
            self.assertEqual(host["hostname"], os.uname().nodename)


SOURCE = """
#include <stdint.h>
#include <stdio.h>

enum color { RED = -1, GREEN = 1, BLUE = 200 };
struct point { int16_t x, y; };
typedef struct shape {
    const char name[7];
    enum color color;
    struct point corners[2];
    uint8_t grid[2][3];
    char words[2][4];
    unsigned int flag : 1, wide : 17;
    int negative : 5;
    enum color tint : 9;
    union { uint32_t number; float real; };
    double ratio;
    void *pointer;
    uint64_t large;
    uint32_t offset;
    int rest[];
} shape_t;
struct __attribute__((packed)) tight { uint8_t a : 3; uint64_t b : 63; uint8_t c; };
struct version { unsigned long crc; char name[24]; struct point at; unsigned int low : 3, high : 9; int values[3]; };

shape_t shape = {
    "square", RED, { { 1, -2 }, { 3, 4 } }, { { 1, 2, 3 }, { 4, 5, 6 } }, { "ab", "cde" }, 1, 100000, -3, BLUE,
    { .real = 1.5 }, 0.125, (void *)0x1234, 0xffffffff81000001, 9,
};
struct tight tight = { 5, 123456789012345, 7 };
struct version versions[] = {
    { 11, "first", { 1, 2 }, 5, 300, { 1, 2, 3 } },
    { 22, "second", { 3, 4 }, 6, 301, { 4, 5, 6 } },
    { 33, "third", { 5, 6 }, 7, 302, { 7, 8, 9 } },
};

int main(int argc, char **argv)
{
    if (argv[1][0] == 's')
        return !fwrite(&shape, sizeof(shape), 1, stdout);
    if (argv[1][0] == 't')
        return !fwrite(&tight, sizeof(tight), 1, stdout);
    return !fwrite(versions, sizeof(versions), 1, stdout);
}
"""


@needs("cc", "perf:dwarf")
class Compiled(DataCase):
    def compile(self, *flags, source=SOURCE, output="types"):
        self.run_bytes("cc", "-g", *flags, "-x", "c", "-o", output, "-", stdin=source.encode())

    def structs(self, name, source, *options, debuginfo="types", **how):
        return self.dump(source, "--struct", name, "--debuginfo", debuginfo, *options, **how)


class Struct(Compiled):
    def test_every_kind_of_member(self):
        expected = {
            "@offset": 0, "name": "square", "color": "RED", "corners": [{"x": 1, "y": -2}, {"x": 3, "y": 4}],
            "grid": [[1, 2, 3], [4, 5, 6]], "words": ["ab", "cde"], "flag": 1, "wide": 100000, "negative": -3,
            "tint": "BLUE", "number": struct.unpack("I", struct.pack("f", 1.5))[0], "real": 1.5, "ratio": 0.125,
            "pointer": "0x1234", "large": "0xffffffff81000001", "offset": 9, "rest": [],
        }
        self.compile()
        shape, tight = self.run_bytes("./types", "shape"), self.run_bytes("./types", "tight")
        # An object, like a module, has DWARF that must be relocated.
        for version in 2, 4, 5:
            self.compile("-c", f"-gdwarf-{version}", output="types.o")
            for name in "shape", "shape_t":
                self.assertEqual(self.structs(name, shape, debuginfo="types.o"), [expected])
            self.assertEqual(self.structs("tight", tight, debuginfo="types.o"),
                             [{"offset": 0, "a": 5, "b": 123456789012345, "c": 7}])
        self.assertIn("\n  corners = [\n    {\n      x = 1\n      y = -2\n    }\n",
                      self.data("dump", shape, "--struct", "shape", "--debuginfo", "types").decode())

    def test_selection(self):
        self.compile()
        data = self.run_bytes("./types", "versions")
        size = len(data) // 3
        for piped in False, True:
            def crcs(source, *options, **how):
                return [o["crc"] for o in self.structs("version", source, *options, piped=piped, **how)]

            self.assertEqual(crcs(data), [11, 22, 33])
            self.assertEqual(crcs(b"abc" + data, "--seek-bytes", 3, "--skip", 1, "--count", 1), [22])
            self.assertEqual(crcs(data, "--size-bytes", 2 * size), [11, 22])
            self.assertEqual(crcs(data, "--skip", 2**64 - 1), [])
            self.assertEqual(crcs(data[:-1], status=1), [11, 22])
            self.assertIn(f"offset {2 * size:#x}", self.stderr)
        self.assertEqual(self.structs("version", data, "--seek-bytes", -size)[0]["name"], "third")

    def test_refusals(self):
        nested = "".join(f"struct deep{i + 1} {{ struct deep{i} a; }};" for i in range(70))
        doubling = "".join(f"union wide{i + 1} {{ union wide{i} a, b; }};" for i in range(20))
        self.compile("-c", source=f"struct deep0 {{ int a; }}; {nested} struct deep70 *deep; struct none {{}} none;"
                                  f"union wide0 {{ int a; }}; {doubling} union wide20 *wide;"
                                  "struct huge { char a[1 << 30]; } *huge; struct opaque *opaque;")
        for name, cause in [("deep70", "nested too deeply"), ("wide20", "too many members"), ("huge", "too large"),
                            ("none", "empty"), ("opaque", "not found")]:
            self.assertEqual(self.structs(name, bytes(8), status=1), [])
            self.assertIn(cause, self.stderr)
        self.assertEqual(len(self.structs("deep50", bytes(8))), 2)
        self.structs("deep0", bytes(8), debuginfo="in.data", status=1)
        self.assertIn("not an ELF file with DWARF", self.stderr)


@needs("pahole")
class Pahole(Compiled):
    def test_same_values(self):
        def leaves(value):
            if isinstance(value, (dict, list)):
                parts = value.values() if isinstance(value, dict) else value
                return [leaf for part in parts for leaf in leaves(part)]
            return [value]

        self.compile()
        data = self.run_bytes("./types", "versions")
        (self.dir / "versions").write_bytes(data)
        options = ["--seek_bytes", len(data) // 3, "--count", 2]
        text = self.run_bytes("pahole", "--prettify=versions", "-C", "version", *options, "types").decode()
        theirs = [json.loads(value) for value in re.findall(r'"\w*"|(?<= )-?\d+', text)]
        ours = [leaf for o in self.structs("version", "versions", *options) for leaf in leaves(o)[1:]]
        self.assertEqual(len(ours), 18)
        self.assertEqual(ours, theirs)


if __name__ == "__main__":
    main()
