# SPDX-License-Identifier: GPL-2.0
"""perf data repair on recordings that are built in code, and then cut, holed or garbled."""
import collections
import concurrent.futures
import itertools
import os
import random
import resource
import signal
import struct
import subprocess
import time

import perfdata_builder as pb
from perf_case import EXITS, FAILS, Case, has, main, needs
from perfdata import Recording

FORMAT = ("name: tick\nID: 77\nformat:\n"
          "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
          "\tfield:int beats;\toffset:8;\tsize:4;\tsigned:1;\n\n"
          'print fmt: "beats=%d", REC->beats\n')
NUMBERS = itertools.count()


def profile(samples=60, order="<", legacy=False, first_id=101, **attr):
    """Two events, a task, and samples that all differ."""
    b = pb.Builder(order, 64 if legacy else 136, legacy)
    events = [b.event(name, [first_id + i], config=i, **attr) for i, name in enumerate(("cpu-clock", "task-clock"))]
    if not legacy:
        b.record(pb.ID_INDEX, b.u64s([2, first_id, 0, 0, 100, first_id + 1, 0, 0, 100]))
    b.comm(100, "app")
    b.mmap(100, 0x400000, 0x100000, "/opt/app")
    for i in range(samples):
        b.sample(events[i % 2], ip=0x400000 + 16 * i, callchain=[0x400100 + 8 * i] * (i % 5) + [0x7f0000401234])
        if i % 25 == 24:
            b.finished_round()
    return b


def tracepoints():
    b = pb.Builder()
    b.event("demo:tick", type=pb.TYPE_TRACEPOINT, config=77, sample_type=pb.IP | pb.TID | pb.TIME | pb.RAW)
    b.tracing_data({"demo": [FORMAT]})
    for i in range(5):
        b.sample(raw=b.pack("H6xi", 77, 40 + i))
    return b


def killed(data):
    """What a file is until perf record finishes: no data size, and nothing after the data."""
    return data[:48] + bytes(8) + data[56:Recording(data).data_end]


def overwrite(data, at, damage):
    return (data[:at] + damage + data[at + len(damage):])[:len(data)]


def sample_records(data):
    return [r for r in Recording(data).records if r.type == pb.SAMPLE]


def contents(data):
    """The kernel's records, as they compare in either byte order."""
    recording = Recording(data)
    return recording.samples() + [(r.type, len(r.data)) for r in recording.records if r.type < 64 and r.type != 9]


def in_parallel(function, items):
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(function, items))


class RepairCase(Case):
    def store(self, data):
        """Returns the path of a new file. Threads may call this, run_repair() and assert_sound()."""
        return str(self.write(f"{next(NUMBERS)}.data", data))

    def run_repair(self, source, *options, **run):
        """Returns the output, or None if repair fails, and its messages."""
        path = self.store(source) if isinstance(source, bytes) else source
        result = self.complete("perf", "data", "repair", "-i", path, "-o", path + ".out", *options, status=EXITS, **run)
        self.assertEqual(result.returncode, int(not os.path.exists(path + ".out")), result.stderr)
        if result.returncode:
            return None, result.stderr
        with open(path + ".out", "rb") as file:
            return file.read(), result.stderr

    def repair(self, source, *options):
        output, self.said = self.run_repair(source, *options)
        self.assertIsNotNone(output, self.said)
        self.assert_sound(output)
        return output

    def assert_sound(self, data):
        result = self.complete("perf", "data", "check", "-i", self.store(data), status=EXITS)
        self.assertEqual(result.returncode, 0, result.stdout.decode())

    def script(self, data, fields):
        return [line.split() for line in self.perf("script", "-F", fields, "-i", self.store(data)).splitlines()]


class Killed(RepairCase):
    def test_sound_input_is_equivalent(self):
        for order in "<>":
            b = profile(order=order)
            b.record(200, bytes(range(1, 17)))
            for data in (b.file(), b.pipe(), b.file(attrs_last=True), profile(order=order, legacy=True).file()):
                output = self.repair(data)
                self.assertEqual(contents(output), contents(data))
                self.assertEqual(Recording(output).hostname, Recording(data).hostname)
                self.assertIn("dropped 0 bytes", self.said)
        data = profile().file()
        self.assertEqual(self.repair(data), data)

    def test_sound_input_keeps_any_time(self):
        b = profile()
        b.sample(time=0x7777777777777777)
        self.assertEqual(self.repair(b.file()), b.file())

    def test_off_cpu_samples(self):
        for count in 1, 3:
            b = profile()
            for i in range(count):
                b.sample(time=0xffffffff00000000 + i)
            for data in b.file(), killed(b.file()):
                self.assertEqual(contents(self.repair(data)), contents(b.file()))

    def test_plain_legacy_and_foreign(self):
        for order in "<>":
            for data in (profile(order=order).file(), profile(order=order, legacy=True).file(header_size=72)):
                output = self.repair(killed(data))
                self.assertEqual(contents(output), contents(data))
                self.assertEqual(Recording(output).features, {})
                self.assertEqual(len(self.script(output, "ip")), 60)

    @needs("perf:zstd")
    def test_compressed(self):
        for kind in (pb.COMPRESSED, pb.COMPRESSED2):
            data = profile().file(kind)
            output = self.repair(killed(data))
            self.assertEqual(contents(output), contents(data))
            self.assertEqual(len(self.script(output, "ip")), 60)

    def test_threads(self):
        path = os.path.join(self.dir, "threads")
        b = profile()
        b.directory(path)
        with open(path + "/data", "r+b") as file:
            data = killed(file.read())
            file.seek(0)
            file.write(data)
            file.truncate()
        os.truncate(path + "/data.0", os.path.getsize(path + "/data.0") - 3)
        expected = Recording(b.file()).samples()
        self.assertCountEqual(Recording(self.repair(path)).samples(), expected[:58] + expected[59:])
        self.assertIn("data.0: dropped", self.said)

    def test_aux_data(self):
        b = profile(6)
        b.record(pb.AUXTRACE_INFO, bytes(8))
        # The payload holds samples, which are not the recording's.
        payload = b"".join(b.records[3:7]) + bytes(16)
        for _ in range(2):
            aux = b.record(pb.AUXTRACE, b.u64s([len(payload), 0, 0, 0, 0]), payload=payload)
        output = Recording(self.repair(killed(b.file())[:-4]))
        self.assertEqual([r.data for r in output.records if r.type == pb.AUXTRACE], [aux])
        self.assertEqual(len(output.samples()), 6)

    def test_known_build_ids(self):
        path = self.store(self.repair(killed(profile().file())))
        self.perf("inject", "-b", f"--known-build-ids={'ab' * 20} /opt/app", "-i", path, "-o", path + ".ids")
        self.assertIn("ab" * 20 + " /opt/app", self.perf("buildid-list", "-i", path + ".ids"))

    @needs("record")
    def test_real_record(self):
        path = os.path.join(self.dir, "real")
        load = self.start("sh", "-c", "while :; do :; done")
        with self.start("perf", "record", "-q", "-e", "cpu-clock:u", "-m", "1", "-o", path, "-p", load.pid,
                        stderr=subprocess.DEVNULL) as record:
            deadline = time.monotonic() + 60
            while (record.poll() is None and time.monotonic() < deadline and
                   not (os.path.exists(path) and os.path.getsize(path) > 40000)):
                time.sleep(0.05)
            record.kill()
        load.kill()
        self.assertEqual(record.returncode, -signal.SIGKILL)

        with open(path, "rb") as file:
            intact = Recording(file.read()).samples()
        self.assertTrue(intact)
        self.perf("report", "--stdio", "-i", path, status=FAILS)
        self.assertIn("perf data repair -i " + path, self.stderr)
        output = self.repair(path)
        self.assertEqual(Recording(output).samples(), intact)
        self.assertEqual(len(self.script(output, "ip")), len(intact))


class Damage(RepairCase):
    def test_cut_at_every_offset(self):
        for order, is_pipe in (("<", False), (">", True)):
            b = pb.Builder(order, attr_size=64)
            b.event(None, sample_type=pb.IP | pb.TID | pb.TIME)
            b.comm(100, "app")
            for i in range(3):
                b.sample(ip=0x400000 + i)
            data = b.pipe() if is_pipe else b.file()
            whole = Recording(data)
            first = whole.records[-4]

            def cut(size):
                output, said = self.run_repair(data[:size])
                if size < first.offset + len(first.data):
                    self.assertIsNone(output, size)
                    return
                self.assertIsNotNone(output, said)
                self.assertEqual(contents(output), contents(data[:size]), size)
                intact = Recording(data[:size]).features
                self.assertEqual(set(Recording(output).features),
                                 {bit for bit in intact if intact[bit] == whole.features[bit] and intact[bit]}, size)
                outputs.add(output)

            outputs = set()
            in_parallel(cut, range(len(data) + 1))
            in_parallel(self.assert_sound, outputs)

    def test_random_ranges(self):
        chains = pb.IP | pb.TID | pb.TIME | pb.ID | pb.PERIOD | pb.CALLCHAIN
        files = [profile().file(), profile(sample_type=chains).pipe(), profile(order=">").file(),
                 killed(profile(legacy=True).file())]

        def damage(seed):
            rng, data = random.Random(seed), files[seed % len(files)]
            records, samples = sample_records(data), Recording(data).samples()
            # It takes in a header, so it can be seen.
            size = rng.randrange(120, 700)
            at = rng.randrange(records[0].offset, records[-1].offset - size)
            bad = overwrite(data, at, rng.choice((bytes(size), b"\xff" * size, rng.randbytes(size))))
            output = self.run_repair(bad)[0]
            kept = collections.Counter(Recording(output).samples())
            outside = [s for r, s in zip(records, samples) if r.offset + len(r.data) <= at or r.offset >= at + size]
            self.assertFalse(collections.Counter(outside) - kept, f"lost, with seed {seed}")
            self.assertFalse(kept - collections.Counter(samples), f"invented, with seed {seed}")
            self.assert_sound(output)

        in_parallel(damage, range(200))

    @needs("perf:zstd")
    def test_compressed_hole_invents_nothing(self):
        data = profile(200).file(pb.COMPRESSED2)
        samples, offsets = Recording(data).samples(), sorted({r.offset for r in Recording(data).records})
        for at in offsets[1:]:
            kept = Recording(self.repair(overwrite(data, at, bytes(40)))).samples()
            self.assertEqual(kept, samples[:sum(r.offset < at for r in sample_records(data))])

    def test_single_malformed_record(self):
        data = profile().file()
        samples, record = Recording(data).samples(), sample_records(data)[10]
        sizes = [(6, struct.pack("<H", size)) for size in (0, 4, 16, 57, 2 * len(record.data), 0xfff8)]
        for at, damage in sizes + [(0, bytes(4)), (0, b"\xee" * 4), (16, b"\x77" * 4), (24, b"\x77" * 8), (32, b"\7")]:
            # An odd time counts as damage only in a recording that has other damage.
            output = self.repair(overwrite(killed(data) if at == 24 else data, record.offset + at, damage))
            self.assertEqual(Recording(output).samples(), samples[:10] + samples[11:], (at, damage))
            self.assertIn(f"dropped {record.offset:#x}-{record.offset + len(record.data):#x} (56 bytes)", self.said)

    def test_missing_bytes(self):
        data = killed(profile().file())
        samples, records = Recording(data).samples(), sample_records(data)
        output = self.repair(data[:records[10].offset + 20] + data[records[12].offset + 43:])
        self.assertEqual(Recording(output).samples(), samples[:10] + samples[13:])

    def test_spliced_sample(self):
        data = profile().file()
        samples = sample_records(data)
        for victim in samples[20:25]:
            # From its time up to the IP of the next one
            output = self.repair(data[:victim.offset + 24] + data[victim.offset + len(victim.data) + 8:])
            at = samples.index(victim)
            self.assertEqual([r.data for r in sample_records(output)],
                             [r.data for r in samples[:at] + samples[at + 1 + (at != 24):]])

    def test_spliced_last_field(self):
        data = killed(profile().file())
        samples = sample_records(data)
        end = samples[30].offset + len(samples[30].data)
        output = self.repair(data[:end - 8] + struct.pack("<Q", 1 << 46) + b"\x11" * 100 + data[end + 100:])
        self.assertEqual([r.data for r in sample_records(output)], [r.data for r in samples[:30] + samples[33:]])

    def test_hole_that_starts_in_a_stack(self):
        b = pb.Builder()
        b.event(sample_type=pb.IP | pb.TID | pb.TIME | pb.STACK_USER, sample_stack_user=1024)
        for i in range(20):
            # A sample of which no stack could be copied ends in zeros too.
            used = 0 if i == 3 else 1024
            b.record(pb.SAMPLE, b.u64s([0x400000 + i, 100 << 32 | 100, 1000 + i, 1024])
                     + (b"\1" * (used or 8)).ljust(1024, b"\0") + b.u64s([used]), pb.MISC_USER)
        data = b.file()
        samples = sample_records(data)
        output = self.repair(overwrite(data, samples[10].offset + 512, bytes(1024)))
        self.assertEqual([r.data for r in sample_records(output)], [r.data for r in samples[:10] + samples[12:]])

    def test_zeroed_ids_of_one_event(self):
        b = pb.Builder()
        b.event(ids=[101], sample_type=pb.IP | pb.TID | pb.TIME)
        b.record(pb.ID_INDEX, b.u64s([1, 101, 0, 0, 100]))
        b.comm(100, "app")
        start = len(b.records)
        for i in range(3):
            b.sample(ip=0x400000 + i)
        bad = overwrite(b.file(), 104, bytes(8))
        self.perf("data", "check", "-i", self.store(bad), status=1)
        self.assertEqual(len(self.script(self.repair(bad), "ip")), 3)

        del b.records[start - 1:]
        self.assertIsNone(self.run_repair(overwrite(b.file(), 104, bytes(8)))[0])

    def test_convert_keeps_the_samples(self):
        for seed in range(20):
            rnd = random.Random(seed)
            fields = pb.IP | pb.TID | pb.ID | sum(bit for bit in (pb.TIME, pb.ADDR, pb.CPU, pb.PERIOD, pb.CALLCHAIN,
                                                                  pb.WEIGHT, pb.BRANCH_STACK) if rnd.random() < 0.5)
            b = profile(rnd.randrange(1, 80), rnd.choice("<>"), sample_type=fields)
            path = self.store(rnd.choice([b.file, b.pipe])())
            self.perf("data", "convert", "-i", path, "--to-perf", path + ".out")
            self.assertEqual(Recording.open(path + ".out").samples(), Recording.open(path).samples())

    def test_lookalikes_in_garbage(self):
        data = profile().file()
        at, rng = sample_records(data)[10].offset, random.Random(1)
        b = profile(0)
        bait = b.sample(ip=0xbad) + b.sample(ip=0xbad)
        output = self.repair(overwrite(data, at, rng.randbytes(64) + bait + rng.randbytes(104)))
        samples = Recording(data).samples()
        self.assertEqual(Recording(output).samples(), samples[:10] + samples[15:])

    def test_wrong_data_size(self):
        data = profile().file()
        for size in (200, 1 << 40):
            self.assertEqual(contents(self.repair(overwrite(data, 48, struct.pack("<Q", size)))), contents(data))

    def test_damaged_feature(self):
        b = profile()
        b.nrcpus(4, online=9)
        cache, clock_data = 20, 29
        b.features[cache] = bytes(8)
        b.features[pb.FEAT_CMDLINE] = b.pack("I", 1) + bytes(68)
        b.features[clock_data] = b.pack("IIQQ", 1, 1, 5, 6)
        output = Recording(self.repair(b.file()))
        self.assertEqual(set(output.features), {pb.FEAT_HOSTNAME, pb.FEAT_EVENT_DESC, clock_data})
        self.assertIn("NRCPUS is left out", self.said)

    def test_attrs_from_the_description(self):
        data = profile().file()
        for at, size in ((104, 16), (120, 200), (16, 8)):
            self.assertEqual(contents(self.repair(overwrite(data, at, bytes(size)))), contents(data))


class Like(RepairCase):
    def test_features_and_attrs(self):
        data, like = profile().file(), self.store(profile(5, order=">", first_id=901).file())
        self.assertEqual(Recording(self.repair(killed(data), "--like", like)).features, Recording(data).features)

        for start in (0, 104):
            bad = overwrite(killed(data), start, bytes(Recording(data).data_start - start))
            self.assertIsNone(self.run_repair(bad)[0])
            output = self.repair(bad, "--like", self.store(profile(5, first_id=901).file()))
            self.assertEqual(self.script(output, "event,ip"), self.script(data, "event,ip"))

    @needs("perf:libtraceevent")
    def test_tracepoints(self):
        data = tracepoints().file()
        output = self.repair(killed(data))
        self.assertEqual(contents(output), contents(data))
        self.assertEqual(self.script(output, "event,trace")[0], ["unknown:id_77:", "[format", "lost]"])
        self.perf("script", "-i", self.store(output))
        self.assertIn("repair --like", self.stderr)
        for bad in killed(data), output:
            output = self.repair(bad, "--like", self.store(data))
            self.assertEqual(self.script(output, "event,trace")[0], ["demo:tick:", "beats=40"])

    def test_lost_event_ids_are_named(self):
        data = profile().file()
        bad = overwrite(killed(data), 104, bytes(Recording(data).data_start - 104 + 16))
        output, said = self.run_repair(bad, "--like", self.store(profile(5, first_id=901).file()))
        self.assertIsNone(output)
        self.assertIn("the IDs that tell its events apart are lost", said)

    def test_refusals(self):
        bad = killed(profile().file())
        for like, message in ((tracepoints().file(), "same command"), (bad, "sound recording")):
            output, said = self.run_repair(bad, "--like", self.store(like))
            self.assertIsNone(output)
            self.assertIn(message, said)


class Safety(RepairCase):
    def test_pipes(self):
        data = profile().file()
        for bad in (killed(data), profile().pipe() + b"\x09\0\0"):
            output = self.run_bytes("perf", "data", "repair", "-i", "-", "-o", "-", stdin=bad)
            self.assertTrue(Recording(output).is_pipe)
            self.assertEqual(contents(output), contents(data))

    def test_nothing_to_save(self):
        data = profile().file()
        start, earlier = Recording(data).data_start, self.store(b"earlier")
        for bad in (b"", b"text " * 99, data[:60], data[:start], killed(data)[:start] + bytes(5000)):
            for output in ("-", earlier):
                self.assertEqual(self.perf("data", "repair", "-i", self.store(bad), "-o", output, status=1), "")
        with open(earlier, "rb") as file:
            self.assertEqual(file.read(), b"earlier")

    def test_input_is_never_the_output(self):
        bad = killed(profile().file())
        path = self.store(bad)
        os.symlink(path, path + ".link")
        for output in (path, path + ".link"):
            self.perf("data", "repair", "-i", path, "-o", output, status=1)
        with open(path, "rb") as file:
            self.assertEqual(file.read(), bad)

    def test_adds_nothing_to_a_directory(self):
        folder = f"{self.dir}/threads"
        profile().directory(folder)
        self.perf("data", "repair", "-i", folder, "-o", folder + "/data.9", status=1)
        self.assertEqual(sorted(os.listdir(folder)), ["data", "data.0", "data.1"])

    @needs("perf:zstd")
    def test_compressed_tail_needs_no_repair(self):
        b = profile(10)
        path = self.store(b.file(pb.COMPRESSED, data=b.data(pb.COMPRESSED, [b.data()[:-1]])))
        self.perf("inject", "-b", "-i", path, "-o", path + ".out")
        self.assertIn("ends inside a record", self.stderr)
        self.assertEqual(len(Recording.open(path + ".out").samples()), 9)

    def test_limits_under_caps(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

        if self.complete("perf", "version", preexec_fn=cap, status=range(-64, 256)).returncode:
            self.skipTest("this perf, as under a sanitizer, needs more just to start")

        b = profile()
        data, huge = b.file(), struct.pack("<Q", 1 << 40)
        whole = Recording(data)
        # The attr's size, the attrs' size, the IDs' size, and a feature's size
        inputs = [overwrite(data, at, huge) for at in (16, 32, 120 + 144, whole.data_end + 8)]
        inputs.append(b.pipe() + b.frame(pb.TRACING_DATA, b"\xf8\xff\xff\xff" + bytes(4)))
        inputs.append(b.pipe() + b.frame(pb.AUXTRACE, huge + bytes(32)))
        if has("perf:zstd"):
            # A frame that asks for a window of 2 GiB
            inputs.append(b.pipe() + b.frame(pb.COMPRESSED, b"\x28\xb5\x2f\xfd\0\xa8" + bytes(10)))
        for bad in inputs:
            self.perf("data", "check", "-i", self.store(bad), preexec_fn=cap, status=1)
            self.assertEqual(contents(self.run_repair(bad, preexec_fn=cap)[0]), contents(data))

        events = b.frame(pb.ATTR, b.attr(b.events[0])) * 65535
        self.assertIn("more than 65536 events", self.run_repair(b.pipe() + events, preexec_fn=cap)[1])

        # Each word of this garbage claims to start one of the largest records.
        at = sample_records(data)[30].offset
        for kind in (pb.SAMPLE, pb.MMAP, pb.ID_INDEX, pb.FEATURE):
            garbage = bytes(8) + b.pack("IHH", kind, 2, 0xfff8) * (1 << 18) + bytes(1 << 16)
            output = self.run_repair(killed(data)[:at] + garbage + killed(data)[at:], preexec_fn=cap)[0]
            self.assertEqual(contents(output), contents(data))


if __name__ == "__main__":
    main()
