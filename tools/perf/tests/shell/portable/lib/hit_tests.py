# SPDX-License-Identifier: GPL-2.0
"""perf buildid-list -H and perf inject -B pass over addresses that they have seen, and must miss no hit."""
import hashlib

import perfdata_builder as pb
from perf_case import Case, main
from perfdata import Recording

BASE, SIZE = 0x400000, 0x1000
KERNEL_TEXT = 0xffffffff81000000
CONTEXT_KERNEL, CONTEXT_USER = 2 ** 64 - 128, 2 ** 64 - 512
MISC_COMM_EXEC = 1 << 13


def id_of(path):
    return hashlib.sha1(path.encode()).hexdigest()


class Hits(Case):
    def setUp(self):
        super().setUp()
        self.new_recording()

    def new_recording(self):
        self.rec = pb.Builder()
        self.rec.event(mmap=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.CALLCHAIN)

    def map(self, path, start=BASE, size=SIZE, pid=100, **fields):
        self.rec.mmap2(pid, start, size, path, build_id=id_of(path), **fields)

    def sample(self, *chain, **fields):
        """Add it often enough for its ranges to count as seen."""
        for _ in range(3):
            self.rec.sample(ip=chain[0], callchain=[CONTEXT_USER, *chain], **fields)

    def check(self, *paths):
        """Each command must find these and no others. -b has a way of its own."""
        expected = {(path, id_of(path)) for path in paths}
        for form in self.rec.file(), self.rec.pipe():
            self.write("in", form)
            listed = self.perf("buildid-list", "-H", "-i", "in").splitlines()
            self.assertEqual({tuple(line.split()[::-1]) for line in listed}, expected)
            self.perf("inject", "-B", "-i", "in", "-o", "out")
            self.assertEqual({(m.path, m.build_id) for m in Recording.open(self.dir / "out").mappings()}, expected)
            self.perf("inject", "-b", "-i", "in", "-o", "out")
            self.assertEqual(Recording.open(self.dir / "out").build_id_table(), expected)

    def test_exec(self):
        self.map("/old")
        self.sample(BASE)
        self.rec.comm(100, "new", misc=MISC_COMM_EXEC)
        self.map("/new")
        self.sample(BASE)
        self.map("/never")
        self.check("/old", "/new")

    def test_jit_address_that_is_used_again(self):
        self.map("/heap", size=16 * SIZE)
        self.sample(BASE, BASE + SIZE)
        for name in "/jitted-1.so", "/jitted-2.so", "/jitted-3.so":
            self.map(name, BASE + SIZE, 16)
            self.sample(BASE, BASE + SIZE + (16 if name == "/jitted-2.so" else 15))
        self.check("/heap", "/jitted-1.so", "/jitted-3.so")

    def test_mapping_that_is_written_after_its_sample(self):
        self.map("/old", time=10)
        self.sample(BASE, time=20)
        self.sample(BASE, time=40)
        self.map("/new", time=30)
        self.check("/old", "/new")

    def test_pid_that_is_used_again(self):
        self.map("/first")
        self.map("/inherited", pid=200)
        self.sample(BASE)
        self.rec.fork(100, 200)
        self.sample(BASE)
        self.check("/first", "/inherited")

    def test_more_threads_and_ranges_than_are_kept(self):
        pids, starts = range(100, 2000, 256), range(BASE, BASE + 40 * SIZE, SIZE)
        for pid in pids:
            for start in starts:
                self.map(f"/{pid}/{start}", start, pid=pid)
        for pid in pids:
            for depth in 30, 39:
                self.sample(*starts[:depth], pid=pid)
        self.check(*(f"/{pid}/{start}" for pid in pids for start in starts[:39]))

    def test_thread_that_outlives_its_leader(self):
        """It has no FORK, so it gets the maps of its process with its first sample."""
        self.rec.mmap2(-1, KERNEL_TEXT, SIZE, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=pb.MISC_KERNEL,
                       build_id=id_of("[kernel.kallsyms]"))
        self.map("/app")
        for tid in 100, 100, 101:
            self.rec.sample(tid=tid, ip=KERNEL_TEXT, misc=pb.MISC_KERNEL, callchain=[CONTEXT_KERNEL, KERNEL_TEXT])
        self.rec.exit(100)
        self.sample(BASE, tid=101)
        self.assertIn("/app", self.perf("buildid-list", "-H", "-i", self.write("in", self.rec.file())).split())

    def test_module_that_is_hit_late(self):
        self.rec.mmap2(-1, KERNEL_TEXT, SIZE, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=pb.MISC_KERNEL,
                       build_id=id_of("[kernel.kallsyms]"))
        for place, name in enumerate(["/hit.ko", "/idle.ko"], 1):
            self.map(name, KERNEL_TEXT + place * SIZE, pid=-1, misc=pb.MISC_KERNEL)
        for caller in [KERNEL_TEXT] * 3 + [KERNEL_TEXT + SIZE]:
            self.rec.sample(ip=KERNEL_TEXT, misc=pb.MISC_KERNEL, callchain=[CONTEXT_KERNEL, KERNEL_TEXT, caller])
        listed = self.perf("buildid-list", "-H", "-i", self.write("in", self.rec.file()))
        self.assertEqual(sorted(listed.split()[1::2]), ["/hit.ko", "[kernel.kallsyms]"])

    def test_module_inside_the_kernels_map_needs_no_kallsyms(self):
        kernel = id_of("[kernel.kallsyms]")
        self.write(f".debug/[kernel.kallsyms]/{kernel}/kallsyms",
                   f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 16:x} T _etext\n")
        module = KERNEL_TEXT + 16 * SIZE
        for size in SIZE, 32 * SIZE:
            self.new_recording()
            self.rec.mmap2(-1, KERNEL_TEXT, size, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=pb.MISC_KERNEL,
                           build_id=kernel)
            self.map("/hit.ko", module, pid=-1, misc=pb.MISC_KERNEL)
            for ip in KERNEL_TEXT, module:
                self.rec.sample(ip=ip, misc=pb.MISC_KERNEL, callchain=[CONTEXT_KERNEL, ip])
            listed = self.perf("buildid-list", "-v", "-H", "-i", self.write("in", self.rec.file()))
            self.assertEqual(sorted(listed.split()[1::2]), ["/hit.ko", "[kernel.kallsyms]"])
            self.assertNotIn("kallsyms for symbols", self.stderr)

    def test_output_of_more_than_is_kept_in_memory(self):
        """A session lets go of the pages that it has read, though their records still wait to be sorted."""
        self.rec = pb.Builder()
        self.rec.event(mmap=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.RAW)
        self.map("/app", time=1)
        payloads = [hashlib.sha1(bytes([i])).digest() * 3000 for i in range(200)]
        samples = [self.rec.sample(time=1000 - i, raw=raw) for i, raw in enumerate(payloads)]
        self.perf("inject", "-B", "-i", self.write("in", self.rec.file()), "-o", "out")
        self.assertIn(b"".join(reversed(samples)), (self.dir / "out").read_bytes())


if __name__ == "__main__":
    main()
