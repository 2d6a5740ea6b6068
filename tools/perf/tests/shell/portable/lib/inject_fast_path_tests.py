# SPDX-License-Identifier: GPL-2.0
"""Hold perf inject's two ways of finding the binaries that samples hit together.

With folders as arguments, it does so on the recordings in those.
"""
import collections
import hashlib
import os
import pty
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import perfdata
import perfdata_builder as pb
from perf_case import Case, main

SEEDS = range(int(os.environ.get("SEEDS", 24)))
PAGE, KERNEL, MODULES = 0x1000, 0xffffffff81000000, 0xffffffffc0000000
HV, IN_KERNEL, IN_USER, DEFERRED, GUEST_KERNEL, GUEST_USER = (2 ** 64 - n for n in (32, 128, 512, 640, 2176, 2560))
FIELDS = pb.IDENTIFIER | pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD | pb.CALLCHAIN


def build_id(path):
    return hashlib.sha1(path.encode("latin-1")).hexdigest()


def records(data):
    return collections.Counter(r.data for r in perfdata.Recording(data).records if r.type < pb.ATTR)


class Machine:
    """A few tasks that keep remapping a small address space, with many binaries that are seldom hit."""

    def __init__(self, seed, branches=False, guests=False, deferred=False):
        self.rnd, self.rec = random.Random(seed), pb.Builder()
        self.guests, self.deferred = guests, deferred
        # Either threads, or ties and records that are too late: a thread must not outlive its pid's reuse.
        self.too_late = seed % 2
        self.rec.event(sample_type=FIELDS | pb.BRANCH_STACK * branches, defer_callchain=int(deferred))
        self.rec.event("task-clock", config=1, sample_type=FIELDS | pb.READ | pb.RAW | pb.DATA_SRC,
                       read_format=pb.FORMAT_ID)
        self.rec.nrcpus(4)
        self.now, self.threads = 10 ** 6, {100: 100}
        self.rec.mmap(-1, KERNEL, 1 << 24, "[kernel.kallsyms]_text", KERNEL, pb.MISC_KERNEL, tid=0, time=0)
        for i in range(8):
            self.rec.mmap(-1, MODULES + i * PAGE, PAGE, f"/none/m{i}.ko", 0, pb.MISC_KERNEL, tid=0, time=0)
        self.rec.mmap2(100, 16 * PAGE, 8 * PAGE, "/none/first", time=0)

        late = []
        for _ in range(8):
            start = len(self.rec.records)
            cpus = [self.step() for _ in range(40)]
            made = self.rec.records[start:]
            del self.rec.records[start:]
            # Each CPU's records come together. Some miss their round, which perf allows, or several.
            for record in [r for cpu in range(4) for c, r in zip(cpus, made) if c == cpu]:
                late.append((self.rnd.choices([0, 1, 3], [90, 8, 2 * self.too_late])[0], record))
            self.rec.records += [record for delay, record in late if not delay]
            late = [(delay - 1, record) for delay, record in late if delay]
            if seed % 8:
                self.rec.finished_round()

    def address(self):
        return self.rnd.randrange(16 * PAGE, 64 * PAGE)

    def kernel_address(self):
        return self.rnd.choice([KERNEL, MODULES]) + self.rnd.randrange(200 * PAGE)

    def step(self):
        """Make one record, and return its CPU."""
        rnd, rec = self.rnd, self.rec
        self.now += rnd.choice([0 if self.too_late else 1, 1, 100])
        tid, pid = rnd.choice(sorted(self.threads.items()))
        when = {"time": self.now, "cpu": rnd.randrange(4)}
        action = rnd.choices(["map", "anon", "fork", "thread", "exec", "guest", "defer", "sample"],
                             [30, 3, 6, 3 * (not self.too_late), 2, 3 * self.guests, 5 * self.deferred, 25])[0]
        if action in ("map", "anon", "guest"):
            path = "//anon" if action == "anon" else f"/none/lib{rnd.randrange(150)}.so"
            rnd.choice([rec.mmap, rec.mmap2])(
                pid, self.address() & -PAGE, rnd.randint(1, 12) * PAGE, path, tid=tid,
                misc=pb.MISC_GUEST_USER if action == "guest" else pb.MISC_USER, **when)
        elif action == "fork":
            child = rnd.choice([p for p in range(100, 105) if p != pid])
            self.threads = {t: p for t, p in self.threads.items() if p != child}
            self.threads[child] = child
            rec.fork(child, pid, ptid=tid, **when)
        elif action == "thread":
            self.threads[1000 + self.now] = pid
            rec.fork(pid, pid, tid=1000 + self.now, ptid=tid, **when)
        elif action == "exec":
            rec.comm(pid, "next", 1 << 13, tid=tid, **when)
        elif action == "defer":
            rec.record(pb.CALLCHAIN_DEFERRED, rec.u64s([self.now, 1, self.address()]) + rec.sample_id(pid, tid, **when),
                       pb.MISC_USER)
        else:
            self.sample(pid, tid, when)
        return when["cpu"]

    def sample(self, pid, tid, when):
        rnd = self.rnd
        misc, ip = rnd.choice([(pb.MISC_USER, self.address()), (pb.MISC_KERNEL, self.kernel_address())] +
                              [(pb.MISC_GUEST_USER, self.address())] * self.guests)
        chain = [IN_KERNEL, ip, self.kernel_address()] * (misc == pb.MISC_KERNEL)
        chain += rnd.choice([[IN_USER, self.address()]] + [[DEFERRED, self.address()]] * self.deferred +
                            [[c, self.address()] for c in (GUEST_KERNEL, GUEST_USER, HV) if self.guests])
        self.rec.sample(rnd.choice(self.rec.events), ip, pid, tid, misc=misc, callchain=chain, raw=b"1234",
                        read=[(102, len(self.rec.records) << 40 | self.now)],
                        branches=[(self.address(), self.kernel_address(), {})] * rnd.randrange(2), **when)


def stored(data):
    return {path for path, _ in perfdata.Recording(data).build_id_table()}


class BothPaths(Case):
    def on(self, data, *args):
        """Run perf on a recording; a stream goes through a real pipe."""
        if data[8:16].strip(b"\0") == b"\x10":
            return self.run_bytes("perf", *args, "-i", "-", stdin=data)
        return self.run_bytes("perf", *args, "-i", self.write("in.data", data))

    def inject(self, data, to_pipe, *options):
        paths = {m.path for m in perfdata.Recording(data).mappings() if m.path[:2] not in ("//", "[k")}
        rows = "".join(f"{build_id(p)} {p}\n" for p in sorted(paths | {"[kernel.kallsyms]"}) if p.isprintable())
        self.write("ids", rows.encode("latin-1"))
        out = self.on(data, "inject", "-b", "--known-build-ids=file://ids", *options, "-o", "-" if to_pipe else "out")
        return out if to_pipe else (self.dir / "out").read_bytes()

    def script(self, data):
        """Records of the same time may come in either order."""
        text = self.on(data, "script", "-f", "--no-itrace", "--no-inline", "-F", "pid,ip,dso").decode("latin-1")
        return sorted(text.splitlines())

    def compare_paths(self, data, to_pipe):
        fast, general = self.inject(data, to_pipe), self.inject(data, to_pipe, "--no-fast-path")
        self.assertEqual(perfdata.Recording(fast).build_ids(), perfdata.Recording(general).build_ids())
        # A diff of these would be too long to compute or to read.
        self.assertTrue(records(fast) == records(general), "the records differ")
        if perfdata.Recording(fast).samples():
            self.assertTrue(self.script(fast) == self.script(general), "perf script differs")
        return fast


class FastPath(BothPaths):
    def test_both_paths_agree(self):
        for seed in SEEDS:
            rec = Machine(seed, branches=seed % 3 == 0, guests=seed % 4 == 1, deferred=seed % 4 == 2).rec
            data = [rec.file, rec.pipe][seed % 5 == 1](compress=pb.COMPRESSED2 if seed % 7 == 3 else None)
            with self.subTest(seed=seed):
                out = self.compare_paths(data, to_pipe=seed % 3 == 2)
                self.assertEqual(records(out), records(data))
                # Or agreeing would prove little.
                self.assertTrue(10 < len(stored(out)) < len({m.path for m in perfdata.Recording(data).mappings()}) - 5)

    def test_the_ids_are_of_what_perf_script_shows(self):
        for seed in SEEDS[:6]:
            data = Machine(seed).rec.file()
            text = "".join(self.on(data, "script", "-F", "ip,dso", *hide).decode() for hide in ([], ["-G"]))
            with self.subTest(seed=seed):
                self.assertEqual({path for path in stored(self.inject(data, False)) if path.endswith(".so")},
                                 set(re.findall(r"/none/lib\d+\.so", text)))

    def one_hit(self, **attr):
        rec = pb.Builder()
        rec.event(**attr)
        rec.mmap2(100, 16 * PAGE, PAGE, "/none/hit")
        rec.mmap2(100, 32 * PAGE, PAGE, "/none/other")
        return rec

    def test_an_id_reaches_a_pipe_before_its_samples_are_delivered(self):
        rec = self.one_hit()
        rec.sample(ip=16 * PAGE)
        rec.finished_round()
        rec.sample(ip=0)
        rec.finished_round()
        kinds = [r.type for r in perfdata.Recording(self.inject(rec.pipe(), True)).records]
        self.assertEqual(kinds[-2:], [pb.BUILD_ID, pb.FINISHED_ROUND])

    def test_an_id_precedes_a_sample_that_is_not_sorted(self):
        rec = self.one_hit(sample_id_all=0)
        rec.sample(ip=0)
        rec.sample(ip=16 * PAGE)
        kinds = [r.type for r in perfdata.Recording(self.inject(rec.pipe(), True)).records]
        self.assertLess(kinds.index(pb.BUILD_ID), len(kinds) - 1)

    def test_each_kind_of_frame_is_a_hit(self):
        for attr, fields in [({"sample_type": FIELDS}, {"callchain": [IN_USER] + [0] * 500 + [16 * PAGE]}),
                             ({"sample_type": FIELDS | pb.BRANCH_STACK, "branch_sample_type": pb.BRANCH_HW_INDEX},
                              {"branches": [(0, 0, {}), (0, 16 * PAGE, {})]}),
                             ({"sample_type": FIELDS | pb.REGS_USER, "sample_regs_user": 1 << 30},
                              {"user_regs": [16 * PAGE]})]:
            rec = self.one_hit(**attr)
            rec.sample(ip=0)
            rec.sample(ip=0, **fields)
            with self.subTest(fields=list(fields)):
                self.assertEqual(stored(self.compare_paths(rec.file(), False)), {"/none/hit"})

    def test_a_sample_whose_count_stands_still_is_kept(self):
        rec = self.one_hit(sample_type=FIELDS | pb.READ, read_format=pb.FORMAT_ID)
        for _ in range(3):
            rec.sample(ip=16 * PAGE, read=[(101, 7)])
        self.assertEqual(len(perfdata.Recording(self.compare_paths(rec.file(), False)).samples()), 3)

    def test_a_round_larger_than_memory_allows(self):
        rec = self.one_hit(sample_type=FIELDS)
        rec.sample(ip=48 * PAGE, time=10 ** 9)
        rec.records += [rec.sample(ip=0, callchain=[0] * 1000)] * 2500
        rec.mmap2(100, 48 * PAGE, PAGE, "/none/told-last", time=10 ** 9 - 1)
        self.assertEqual(stored(self.inject(rec.file(), False)), {"/none/told-last"})

    def test_progress_shows_only_on_a_terminal(self):
        rec = self.one_hit()
        rec.sample()
        first, more = rec.pipe(), rec.sample()
        for is_terminal in True, False:
            ours, theirs = pty.openpty() if is_terminal else os.pipe()
            with self.start("perf", "inject", "-o", "out", bufsize=0, stdin=subprocess.PIPE, stderr=theirs) as child:
                # More than a pipe holds, so that perf is running before the pause starts.
                child.stdin.write(first + more * 10000)
                time.sleep(1.1)
                child.stdin.write(more)
            os.write(theirs, b"end")
            self.assertEqual((child.returncode, b"Processed" in os.read(ours, 4096)), (0, is_terminal))
            os.close(ours)
            os.close(theirs)


class Recordings(BothPaths):
    def test_both_paths_agree(self):
        paths = sorted(path for folder in sys.argv[1:] for path in Path(folder).rglob("*.data"))
        self.assertTrue(paths, "the folders hold no recording")
        for path in paths:
            with self.subTest(path):
                self.compare_paths(path.read_bytes(), to_pipe=False)


if __name__ == "__main__":
    main(argv=[sys.argv[0], "Recordings" if sys.argv[1:] else "FastPath"])
