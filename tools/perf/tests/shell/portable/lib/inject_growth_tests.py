# SPDX-License-Identifier: GPL-2.0
"""perf inject -b finds the right binaries in recordings with very many changes, and with nowhere to spill."""
import random
import resource
import signal

import perfdata
import perfdata_builder as pb
from perf_case import Case, main, needs

PAGE = 0x1000
# More than the number of ended processes that perf inject keeps
MANY_EXITS = 1100
# More than the number of changes from which it keeps only the pasts that samples need
MANY_CHANGES = 17000


class Growth(Case):
    def setUp(self):
        super().setUp()
        self.rec, self.now, self.paths = pb.Builder(), 1000, {}
        self.rec.event(sample_type=pb.IP | pb.TID | pb.TIME | pb.PERIOD | pb.CALLCHAIN)

    def tick(self):
        self.now += 1
        return self.now

    def map(self, pid, page, name, pages=1):
        self.paths.setdefault(name, len(self.paths) + 1)
        self.rec.mmap2(pid, page * PAGE, pages * PAGE, f"/none/{name}", time=self.tick())

    def sample(self, pid, page, **fields):
        return self.rec.sample(ip=page * PAGE, pid=pid, time=self.tick(), **fields)

    def rounds(self):
        for _ in range(3):
            self.rec.finished_round()

    def short_lives(self, parent, count):
        for pid in range(10000, 10000 + count):
            self.rec.fork(pid, parent, time=self.tick())
            self.rec.exit(pid, parent, time=self.tick())
        self.rounds()

    def hits(self, data=None):
        self.write("ids", "".join(f"{number:040x} /none/{name}\n" for name, number in self.paths.items()))
        self.perf("inject", "-b", "--known-build-ids=file://ids", "-o", "out",
                  "-i", self.write("in", data or self.rec.file()))
        table = perfdata.Recording((self.dir / "out").read_bytes()).build_id_table()
        return {path[len("/none/"):] for path, _ in table}

    def test_many_changes_in_one_round_agree_with_a_model(self):
        rnd, spaces, expected = random.Random(1), {pid: {} for pid in range(100, 108)}, set()
        for i in range(MANY_CHANGES):
            pid, parent, page, pages = *rnd.sample(sorted(spaces), 2), rnd.randrange(1, 200), rnd.randint(1, 9)
            if rnd.random() < 0.02:
                self.rec.fork(pid, parent, time=self.tick())
                spaces[pid] = dict(spaces[parent])
            else:
                self.map(pid, page, f"lib{i % 5000}", pages)
                spaces[pid].update(dict.fromkeys(range(page, page + pages), f"lib{i % 5000}"))
            if rnd.random() < 0.2:
                pid, page = rnd.choice(sorted(spaces)), rnd.randrange(1, 200)
                self.sample(pid, page)
                expected.add(spaces[pid].get(page))
        rnd.shuffle(self.rec.records)
        self.assertTrue(1000 < len(expected) < 4000)
        self.assertEqual(self.hits(), expected - {None})

    def test_parent_and_child_do_not_see_each_others_later_mappings(self):
        self.map(100, 1, "shared", pages=3)
        self.rec.fork(101, 100, time=self.tick())
        self.map(100, 1, "parent's")
        self.map(101, 2, "child's")
        self.rec.exit(100, time=self.tick())
        self.short_lives(1, MANY_EXITS)
        self.sample(101, 1)
        self.assertEqual(self.hits(), {"shared"})

    def test_a_process_outlives_its_main_thread(self):
        self.rec.fork(100, 1, time=self.tick())
        self.map(100, 1, "program")
        self.rec.fork(100, 100, tid=101, time=self.tick())
        self.rec.exit(100, time=self.tick())
        self.short_lives(1, MANY_EXITS)
        self.sample(100, 1, tid=101)
        self.assertEqual(self.hits(), {"program"})

    def test_a_sample_just_after_the_exit_counts(self):
        self.rec.fork(100, 1, time=self.tick())
        self.map(100, 1, "program")
        self.rec.exit(100, time=self.tick())
        self.rounds()
        self.sample(100, 1)
        self.assertEqual(self.hits(), {"program"})

    def test_a_pid_that_is_used_again_keeps_its_new_mappings(self):
        self.rec.fork(100, 1, time=self.tick())
        self.map(100, 1, "old")
        self.rec.exit(100, time=self.tick())
        self.rounds()
        self.rec.fork(100, 1, time=self.tick())
        self.map(100, 2, "new")
        self.short_lives(1, MANY_EXITS)
        self.sample(100, 1)
        self.sample(100, 2)
        self.assertEqual(self.hits(), {"new"})

    def large_round(self):
        """The samples fill four buffers, and each part of them hits a binary of its own."""
        for page in range(1, 10):
            self.map(100, page, f"lib{page}")
        for page in range(1, 9):
            self.rec.records += [self.sample(100, page, callchain=[0] * 1000)] * 450
        return {f"lib{page}" for page in range(1, 9)}

    def test_a_large_round_needs_no_tmpdir(self):
        self.env["TMPDIR"] = str(self.dir / "missing")
        self.assertEqual(self.large_round(), self.hits())

    def test_a_large_round_outlasts_a_temporary_file_that_fills_up(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (12 << 20, 12 << 20))

        expected = self.large_round()
        self.write("ids", "".join(f"{number:040x} /none/{name}\n" for name, number in self.paths.items()))
        out = self.run_bytes("perf", "inject", "-b", "--known-build-ids=file://ids", "-o", "-",
                             "-i", self.write("in", self.rec.file()), preexec_fn=limit_files)
        self.assertEqual({path[len("/none/"):] for path, _ in perfdata.Recording(out).build_id_table()}, expected)

    def test_a_copy_of_a_pipe_needs_no_tmpdir(self):
        self.env["TMPDIR"] = str(self.dir / "missing")
        self.map(100, 1, "program")
        self.sample(100, 1)
        for command in ["data", "repair"], ["inject", "--mmap2-buildids"]:
            with self.subTest(command=command):
                self.perf(*command, "-i", "-", "-o", command[0], stdin=self.rec.file())
                self.assertEqual(len(perfdata.Recording((self.dir / command[0]).read_bytes()).samples()), 1)

    @needs("perf:zstd")
    def test_the_highest_zstd_level_stays_compressed(self):
        self.map(100, 1, "program")
        self.rec.records += [self.sample(100, 1)] * 5000
        self.rec.features[pb.FEAT_COMPRESSED] = self.rec.pack("5I", 0, 1, 22, 1, 129 * PAGE)
        self.assertEqual(self.hits(data=self.rec.file(compress=pb.COMPRESSED2)), {"program"})
        self.assertLess((self.dir / "out").stat().st_size, 10000)


if __name__ == "__main__":
    main()
