# SPDX-License-Identifier: GPL-2.0
"""What the commands that write a recording have in common."""
import contextlib
import gzip
import os
import signal
import struct
import subprocess

import perfdata_builder as pb
from perf_case import FAILS, Case, main, needs
from perfdata import Recording

WRITERS = [("inject", "-b", "-o"), ("inject", "-b", "--no-fast-path", "-o"), ("data", "convert", "--to-perf"),
           ("data", "repair", "-o")]


def profile(samples=5):
    rec = pb.Builder()
    rec.event()
    rec.mmap2(100, 0x400000, 0x1000, "/opt/seventeen-ch", build_id="ab" * 20)
    for i in range(samples):
        rec.sample(ip=0x400000 + i % 0x1000)
    return rec


class Signals(Case):
    @contextlib.contextmanager
    def reading(self, command, inherited=signal.SIG_DFL, data=None):
        """Yields a command that is in the middle of data, or of a stream of 20000 samples."""
        self.write("out", "earlier")
        with self.start("perf", *command, "out", "-i", "-", stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, inherited)) as perf:
            # More than a pipe holds, so this returns once perf is reading.
            perf.stdin.write(data or profile(20000).pipe())
            perf.stdin.flush()
            yield perf

    def assertFinishes(self, perf):
        perf.communicate(profile().data(), timeout=60)
        self.assertEqual(perf.returncode, 0)
        self.assertEqual(len(Recording.open(self.dir / "out").samples()), 20005)

    def test_first_interrupt_keeps_a_stream(self):
        for command in WRITERS:
            with self.subTest(command), self.reading(command) as perf:
                os.killpg(perf.pid, signal.SIGINT)
                self.assertIn(b"to its end", perf.stderr.readline())
                self.assertFinishes(perf)

    def assertAborts(self, data=None):
        for command in WRITERS:
            with self.subTest(command), self.reading(command, data=data) as perf:
                perf.send_signal(signal.SIGINT)
                perf.stderr.readline()
                perf.send_signal(signal.SIGINT)
                self.assertNotEqual(perf.wait(60), 0)
                # This would not return while a child had the other end.
                self.assertEqual(perf.stderr.read(), b"Interrupted: the output is not written\n")
                self.assertEqual([(path.name, path.read_text()) for path in self.dir.iterdir()], [("out", "earlier")])

    def test_second_interrupt_aborts(self):
        self.assertAborts()

    @needs("perf:libarchive")
    def test_interrupt_is_not_taken_for_a_damaged_archive(self):
        self.assertAborts(gzip.compress(profile(20000).pipe(), compresslevel=0)[:-20])

    def test_ignored_signal_stays_ignored(self):
        for command in WRITERS:
            with self.subTest(command), self.reading(command, signal.SIG_IGN) as perf:
                for _ in range(3):
                    perf.send_signal(signal.SIGINT)
                    perf.stdin.write(pb.Builder().frame(pb.FINISHED_ROUND) * 20000)
                    perf.stdin.flush()
                self.assertFinishes(perf)


class NothingLost(Case):
    def entry_sizes(self):
        table, sizes = Recording.open(self.dir / "out").features[pb.FEAT_BUILD_ID], []
        while table:
            sizes.append(struct.unpack_from("=H", table, 6)[0])
            table = table[sizes[-1]:]
        return sizes

    def test_build_id_entry_has_its_name_padded(self):
        """perf_to_profile wants 36 bytes, and the 18 of the name padded to 24."""
        self.write("in", profile().file())
        for command in WRITERS[0], ("data", "convert", "--compat=5.10", "--to-perf"):
            self.perf(*command, "out", "-i", "in")
            self.assertEqual(self.entry_sizes(), [64])

    def test_short_build_id_entry_is_read_and_renewed(self):
        rec = profile()
        rec.features[pb.FEAT_BUILD_ID] = (rec.pack("IHHi", 0, pb.MISC_USER, 56, -1) + b"\xab" * 20 + bytes(4) +
                                          b"/opt/seventeen-ch\0\0\0")
        self.write("in", rec.file())
        self.assertIn("ab" * 20 + " /opt/seventeen-ch", self.perf("buildid-list", "-i", "in"))
        self.perf("data", "convert", "-i", "in", "--to-perf", "out")
        self.assertEqual(self.entry_sizes(), [64])

    def test_repeated_input(self):
        self.write("in", profile().file())
        for command in ("check",), ("dump",), ("repair", "-o", "out"), ("convert", "--to-json", "out"):
            self.perf("data", *command, "-i", "other", "-i", "in", status=FAILS)
            self.assertIn("other", self.stderr)
            self.assertFalse((self.dir / "out").exists())


if __name__ == "__main__":
    main()
