# SPDX-License-Identifier: GPL-2.0
"""perf inject: its other jobs together with build IDs, and the safety of its output."""
import itertools
import os
import resource
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import perfdata_builder as pb
from build_id_programs import BASE, MD5, SHA1
from inject_tests import CONTAINERS, FORMAT, MODES, PATHS, TARGETS, Inject, sample_recording
from perf_case import FAILS, main, needs
from perfdata import Recording


class Modes(Inject):
    @needs("perf:libtraceevent")
    def test_sched_stat(self):
        for order, mode in itertools.product("<>", MODES):
            rec, names = pb.Builder(order=order), {7: "sched_switch", 8: "sched_stat_sleep"}
            switch, sleep = (rec.event(f"sched:{name}", type=pb.TYPE_TRACEPOINT, config=config,
                                       sample_type=pb.IP | pb.TID | pb.TIME | pb.ID | pb.PERIOD | pb.CALLCHAIN | pb.RAW)
                             for config, name in names.items())
            rec.tracing_data({"sched": [FORMAT.replace("tick", name).replace("7", str(config)).replace("count;", "pid;")
                                        .replace("preempt_pid", "preempt_count").replace(">count", ">pid")
                                        for config, name in names.items()]})
            rec.sample(switch, pid=100, callchain=[0x400010], raw=rec.pack("HBBii", 7, 0, 0, 100, 100))
            rec.sample(sleep, pid=5, period=777, callchain=[1], raw=rec.pack("HBBii", 8, 0, 0, 5, 100))
            self.store(rec)
            self.assertEqual([(s.pid, s.period, s.callchain) for s in self.inject("-s", *mode).samples()],
                             [(100, 777, (0x400010,))], (order, mode))

    def test_guest_data(self):
        host, guest = pb.Builder(), pb.Builder()
        for rec in host, guest:
            rec.event(ids=[1], mmap=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.CPU | pb.IDENTIFIER)
            rec.record(pb.ID_INDEX, rec.u64s([1, 1, 0, 0, 2 ** 64 - 1]))
        host.comm(500, "CPU 0/KVM", tid=501, time=0)
        host.record(pb.FINISHED_INIT)
        host.sample(pid=500, tid=501, time=2 * guest.time)
        guest.mmap2(7, BASE, 0x1000, "/bin/guest")
        guest.record(pb.FINISHED_INIT)
        guest.sample(pid=7)
        guest.build_id("/bin/guest", SHA1)
        self.store(host)
        (self.dir / "guest").write_bytes(guest.file())
        for mode, target in itertools.product(MODES, TARGETS):
            result = self.inject("--guest-data=guest,500", *mode, target=target)
            self.assertEqual([m.path for m in result.mappings()], ["/bin/guest"])
            self.assertEqual(result.build_ids(), {("/bin/guest", SHA1)})
            self.assertEqual((len(result.attrs), len(result.samples())), (2, 1))

    def test_vm_time_correlation_with_nothing_to_do(self):
        self.mapping("/bin/prog")
        before = self.data.read_bytes()
        self.perf("inject", "-i", self.data, "--vm-time-correlation=dry-run")
        self.assertEqual(self.data.read_bytes(), before)

    def test_aslr_leaves_no_real_address(self):
        start, deferred, rec = 0x7f1234560000, 2 ** 64 - 640, pb.Builder()
        rec.event(mmap=1, defer_callchain=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.CALLCHAIN)
        rec.mmap2(100, start, 0x1000, "/bin/prog")
        rec.sample(ip=start + 8, callchain=[deferred, 5])
        rec.record(pb.CALLCHAIN_DEFERRED, rec.u64s([5, 2, start + 8, start + 16]) + rec.sample_id(100), pb.MISC_USER)
        rec.record(40, rec.u64s([start]))
        for container, mode, target in itertools.product(["file", "pipe"], MODES[:2], TARGETS):
            self.store(rec, container)
            self.inject("--aslr", *mode, target=target)
            self.assertNotIn(rec.u64s([start])[2:], self.out.read_bytes())
            self.assertEqual(self.script(fields="ip,dso").count("(/bin/prog)"), 2)

    @needs("perf:libelf")
    def test_jit(self):
        pid, rec = 4190000, pb.Builder()
        dump = self.dir / f"jit-{pid}.dump"
        rec.event(mmap=1, use_clockid=1, clockid=time.CLOCK_MONOTONIC)
        rec.build_id("/bin/absent", MD5)
        rec.mmap2(pid, BASE, 0x1000, str(dump))
        load = rec.pack("QII4Q", rec.time + 1, pid, pid, 2 * BASE, 2 * BASE, 16, 1) + b"jit_fun\0" + bytes(16)
        dump.write_bytes(rec.pack("6I2Q", 0x4a695444, 1, 40, 0, 0, pid, rec.time, 0)
                         + rec.pack("II", 0, 8 + len(load)) + load)
        rec.sample(ip=2 * BASE + 4, pid=pid)
        for container, mode, target in itertools.product(["file", "zstd"], MODES, TARGETS):
            self.store(rec, container)
            result = self.inject("--jit", *mode, target=target)
            self.assertIn(str(self.dir / f"jitted-{pid}-1.so"), dict(result.build_ids()), (container, mode, target))
            self.assertIn("jit_fun", self.script(), (container, mode, target))


class Safe(Inject):
    def setUp(self):
        super().setUp()
        self.rec = sample_recording(5000)
        self.rec.features[pb.FEAT_CPUID] = self.rec.string("x" * 30000)
        self.store(self.rec)
        self.out.write_text("earlier")
        self.old = Path(f"{self.out}.old")
        self.old.write_text("oldest")

    def assertUnharmed(self, litter=False):
        self.assertEqual((self.out.read_text(), self.old.read_text()), ("earlier", "oldest"))
        if not litter:
            self.assertEqual(list(self.dir.glob("perf-unfinished-*")), [])

    def assertWhole(self, path):
        self.assertEqual(len(Recording.open(path).samples()), 5000)

    def test_bad_input(self):
        whole, stream = self.rec.file(), self.rec.pipe()
        for data, path in itertools.product([b"", b"not a recording" * 9, whole[:100], whole[:200001], stream[:-3]],
                                            PATHS):
            self.data.write_bytes(data)
            self.perf("inject", "-b", *path, "-i", self.data, "-o", self.out, status=FAILS)
            self.assertIn(self.data.name, self.stderr)
            self.assertUnharmed()

    def test_full_disk(self):
        self.perf("inject", "-i", self.data, "-o", "sized")
        size = (self.dir / "sized").stat().st_size
        for limit, path in itertools.product([0, size // 2, size - 10000, size - 1], PATHS):
            self.perf("inject", *path, "-i", self.data, "-o", self.out, status=FAILS,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
            self.assertIn("out.data: can't write: File too large", self.stderr)
            self.assertUnharmed()

    def test_devices(self):
        for path in PATHS:
            self.perf("inject", *path, "-i", self.data, "-o", "/dev/null")
            self.perf("inject", *path, "-i", self.data, "-o", "/dev/full", status=FAILS)
            self.assertIn("No space left", self.stderr)
            self.run_tool("sh", "-c", 'perf inject "$@" >/dev/full', "sh", *path, "-i", self.data, status=FAILS)
            self.assertIn("No space left", self.stderr)
        self.assertTrue(Path("/dev/null").is_char_device())

    def test_signals(self):
        for number, path in itertools.product([signal.SIGHUP, signal.SIGTERM, signal.SIGKILL], PATHS):
            # Under nohup, perf would rightly go on ignoring SIGHUP.
            with self.start("perf", "inject", "-b", *path, "-o", self.out,
                            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
                            stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as perf:
                # More than the pipes hold, so this returns once the output is open.
                perf.stdin.write(self.rec.pipe() + self.rec.data() * 8)
                perf.stdin.flush()
                time.sleep(0.05)
                perf.send_signal(number)
                self.assertNotEqual(perf.wait(60), 0)
            self.assertUnharmed(litter=number == signal.SIGKILL)

    def test_success(self):
        self.out.chmod(0o644)
        self.inject()
        self.assertWhole(self.out)
        self.assertEqual(self.old.read_text(), "earlier")
        self.assertEqual(stat.S_IMODE(self.out.stat().st_mode), 0o600)

    def test_input_is_output(self):
        for container, path in itertools.product(CONTAINERS, PATHS):
            self.setUp()
            self.store(self.rec, container)
            self.perf("inject", "-b", *path, "-i", self.data, "-o", self.data)
            self.assertWhole(self.data)

    def test_input_is_the_backup(self):
        shutil.copy(self.data, self.old)
        self.perf("inject", "-i", self.old, "-o", self.out)
        self.assertEqual(Path(f"{self.old}.old").read_text(), "earlier")
        self.out.unlink()
        self.out.symlink_to(self.old)
        self.perf("inject", "-i", self.old, "-o", self.out)
        self.assertEqual(self.old.read_bytes(), self.data.read_bytes())
        self.assertWhole(self.out)

    def test_fifo(self):
        os.mkfifo(self.dir / "fifo")
        self.run_tool("sh", "-c", f"cat fifo >got & perf inject -i {self.data.name} -o fifo && wait")
        self.assertWhole(self.dir / "got")
        self.assertTrue((self.dir / "fifo").is_fifo())

    def test_symlinks(self):
        link, dangling = self.dir / "link", self.dir / "dangling"
        link.symlink_to(self.out)
        dangling.symlink_to("made")
        for path in link, dangling:
            self.perf("inject", "-i", self.data, "-o", path)
            self.assertWhole(path)
        self.assertUnharmed()
        self.assertEqual(os.readlink(f"{link}.old"), str(self.out))
        self.assertTrue(dangling.is_symlink())


if __name__ == "__main__":
    main()
