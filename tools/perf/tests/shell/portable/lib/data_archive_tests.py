# SPDX-License-Identifier: GPL-2.0
"""A compressed recording, or one in a tar or zip file, opens as it is. An archive is not trusted."""
import bz2
import gzip
import io
import json
import lzma
import os
import resource
import signal
import subprocess
import tarfile
import time
import zipfile

import perfdata_builder as pb
from perf_case import FAILS, Case, main, needs


def recording(samples=50):
    rec = pb.Builder()
    rec.event(sample_type=pb.IP | pb.TID | pb.TIME)
    rec.comm(100, "app")
    for number in range(samples):
        rec.sample(ip=0x400000 + number * 2654435761 % 0xfffff)
    return rec


def tar(*entries):
    """An entry is a name with bytes, or with a tar type and the target of its link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content, *target in entries:
            info = tarfile.TarInfo(name)
            if target:
                info.type, info.linkname = content, target[0]
            else:
                info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def zipped(*entries):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)
    return out.getvalue()


@needs("perf:libarchive")
class Archives(Case):
    def setUp(self):
        super().setUp()
        self.tmp = self.dir / "tmp"
        self.tmp.mkdir()
        self.env["TMPDIR"] = str(self.tmp)
        self.file = recording().file()

    def tearDown(self):
        self.assertEqual(list(self.tmp.iterdir()), [])

    def script(self, data, **options):
        return self.perf("script", "-F", "comm,time,ip", "-i", self.write("in", data), **options)

    def assert_refused(self, data, *words):
        self.assertEqual(self.script(data, status=FAILS), "")
        for word in ("in", *words):
            self.assertIn(word, self.stderr)

    @needs("zstd")
    def test_every_kind_from_a_file_and_a_pipe(self):
        expected = self.script(self.file)
        self.assertEqual(len(expected.splitlines()), 50)
        kinds = {
            "gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress,
            "zstd": lambda data: self.run_bytes("zstd", "-c", stdin=data),
            "zstd --long": lambda data: self.run_bytes("zstd", "-c", "--long=30", stdin=data),
            "zip.gz": lambda data: gzip.compress(zipped(("perf.data", data))),
            "zip with UTF-8": lambda data: zipped(("m\u00e4rz/", b""), ("m\u00e4rz/\u00e4", data),
                                                  ("m\u00e4rz/\u00f6", b"text")),
            "zip of the Finder": lambda data: zipped(("top/a.gz", gzip.compress(data)), ("top/.DS_Store", b"x"),
                                                     ("__MACOSX/top/._a.gz", b"x")),
            "two gzip members": lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
            "tar": lambda data: tar(("notes", b"text"), ("a/b/any name", data)),
            "tar.gz": lambda data: gzip.compress(tar(("perf.data", data))),
            "zip": lambda data: zipped(("notes", b"text"), ("perf.data", data)),
            "gzip in zip": lambda data: zipped(("perf.data.gz", gzip.compress(data))),
        }
        for name, pack in kinds.items():
            with self.subTest(name):
                self.assertEqual(self.script(pack(self.file)), expected)
                self.assertEqual(self.stderr, "")
                self.assertEqual(self.perf("script", "-F", "comm,time,ip", "-i", "-", stdin=pack(recording().pipe())),
                                 expected)

    def test_every_command(self):
        self.write("in", gzip.compress(tar(("perf.data", self.file))))
        self.assertIn("app", self.perf("report", "--stdio", "-i", "in"))
        self.assertIn("cpu-clock", self.perf("evlist", "-i", "in"))
        self.assertIn("sound", self.perf("data", "check", "-i", "in"))
        self.assertEqual(self.perf("data", "dump", "--type", "SAMPLE", "-i", "in").count("SAMPLE"), 50)
        for command in (["inject", "-b", "-o"], ["inject", "-B", "-o"], ["data", "repair", "-o"],
                        ["data", "convert", "--to-perf"]):
            with self.subTest(command):
                self.perf(*command, "out", "-i", "in")
                self.assertEqual(self.script((self.dir / "out").read_bytes()), self.script(self.file))
                self.write("in", gzip.compress(tar(("perf.data", self.file))))

    def test_threads_directory(self):
        recording().directory(self.dir / "threads")
        parts = [(path.name, path.read_bytes()) for path in (self.dir / "threads").iterdir()]
        for folder in ("perf.data/", "./"):
            self.assertEqual(self.script(tar(*[(folder + name, data) for name, data in parts])), self.script(self.file))

    def test_no_recording_shows_how_it_starts(self):
        for data in (b"hello world\n" * 99, gzip.compress(b"hello world\n" * 99), tar(("hello world", b"text"))):
            self.assert_refused(data, "not a perf.data file", "hello world")
            self.perf("script", "-i", "-", stdin=data, status=FAILS)
            self.assertIn("hello world", self.stderr)
        self.assert_refused(bytes(20000), "not a perf.data file")

    def test_several_recordings_are_named(self):
        self.assert_refused(tar(("one.data", self.file), ("x/two.data", self.file)), "one.data", "x/two.data")

    def test_cut_archive_shows_what_it_has(self):
        whole = recording(20000).file()
        expected = self.script(whole)
        for data in (gzip.compress(whole), tar(("perf.data", whole)), gzip.compress(tar(("perf.data", whole)))):
            shown = self.script(data[:len(data) * 3 // 4], status=FAILS)
            self.assertIn("cut off", self.stderr)
            self.assertGreater(len(shown.splitlines()), 5000)
            self.assertEqual([line.split()[-1] for line in shown.splitlines()[:5000]],
                             [line.split()[-1] for line in expected.splitlines()[:5000]])
            self.perf("data", "convert", "--to-perf", "out", "-i", "in", status=FAILS)
            self.assertFalse((self.dir / "out").exists())

    def test_wrong_checksum(self):
        for plain in (self.file, tar(("perf.data", self.file))):
            data = bytearray(gzip.compress(plain, compresslevel=0))
            data[data.index(self.file[-900:-880]) + 8] ^= 1
            self.script(data, status=FAILS)
            self.assertIn("corrupt", self.stderr)
            problems = json.loads(self.perf("data", "check", "--json", "-i", "in", status=1))["problems"]
            self.assertEqual(problems[0]["name"], "bad-archive")

    def test_zip_with_links(self):
        recording().directory(self.dir / "threads", parts=1)
        header, part = ((self.dir / "threads" / name).read_bytes() for name in ("data", "data.0"))
        link = zipfile.ZipInfo("\u00e4/data.0")
        link.external_attr = 0o120777 << 16
        data = zipped(("\u00e4/data", header), ("\u00e4/\u00f6", part), (link, "\u00f6"))
        self.assertEqual(self.perf("script", "-F", "comm,time,ip", "-i", "-", stdin=data), self.script(self.file))

    def test_zip_without_its_end(self):
        data = zipped(("perf.data", self.file))
        self.assertEqual(self.script(data[:-10], status=FAILS), self.script(self.file))
        self.script(data[:-10], status=FAILS)
        self.assertIn("cut off", self.stderr)

    def test_what_is_sound_is_not_called_corrupt(self):
        for offset, value, word in (6, 1, "encrypted"), (8, 9, "not supported"):
            data = bytearray(zipped(("perf.data", self.file)))
            data[offset] = data[data.rindex(b"PK\1\2") + offset + 2] = value
            self.assert_refused(data, word)
            self.assertNotIn("corrupt", self.stderr)

    def test_names_stay_text(self):
        for entries in ([("\x1b[31m", tarfile.SYMTYPE, "/")], [("../\x1b[31m", b"")], [("\x1b[31m", self.file)]):
            self.script(tar(("perf.data", self.file), *entries), status=0 if len(entries[0]) == 3 else FAILS)
            self.assertIn("\\x1b[31m", self.stderr)

    def test_the_header_needs_no_binaries(self):
        big = bytes(1 << 20)
        self.write("in", gzip.compress(tar((".debug/x/kallsyms", big), ("bin/app", b"\x7fELF" + big),
                                           ("perf.data", self.file))))
        for command in ["evlist"], ["report", "--header-only"], ["script", "--header-only"]:
            subprocess.run(["perf", *command, "-i", "in"], cwd=self.dir, env=self.env, check=True, capture_output=True,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19)))

    def test_limits(self):
        self.write(".perfconfig", "[core]\nmax-unpacked-size = 100k\n")
        self.assertIn("app", self.script(gzip.compress(self.file)))
        self.assert_refused(gzip.compress(self.file + bytes(200000)), "102400", "core.max-unpacked-size")
        self.assert_refused(zipped(("perf.data", self.file), ("zeros", bytes(200000))), "limit")
        self.assert_refused(tar(("perf.data", self.file), *[(str(number), b"") for number in range(30)]), "limit")

    def test_nothing_is_written_outside(self):
        victim = self.write("victim", "kept")
        self.assert_refused(tar(("perf.data", self.file), ("../../../victim", b"lost")), "leads out")
        for entries in ([(str(victim), b"lost")],
                        [("link", tarfile.SYMTYPE, str(self.dir)), ("link/victim", b"lost")],
                        [("link", tarfile.SYMTYPE, "../../../victim"), ("link", b"lost")],
                        [("link", tarfile.LNKTYPE, str(victim)), ("link", b"lost")],
                        [("link", tarfile.LNKTYPE, "../../../victim"), ("link", b"lost")]):
            self.assertIn("app", self.script(tar(*entries, ("perf.data", self.file))))
        self.assertEqual(victim.read_text(), "kept")

    def test_nothing_is_read_outside(self):
        recording().directory(self.dir / "threads", parts=1)
        header, part = ((self.dir / "threads" / name).read_bytes() for name in ("data", "data.0"))
        inside = tar(("data", header), ("a/b", part), ("data.0", tarfile.SYMTYPE, "a/b"))
        self.assertEqual(self.script(inside), self.script(self.file))
        for links in ([("data.0", tarfile.SYMTYPE, str(self.dir / "threads/data.0"))],
                      [("data.0", tarfile.SYMTYPE, "../../../threads/data.0")],
                      [("a/b/c/up", tarfile.SYMTYPE, "../../../."),
                       ("data.0", tarfile.SYMTYPE, "a/b/c/up/../../../threads/data.0")]):
            self.assertEqual(self.script(tar(("data", header), *links), status=range(256)), "")
            self.assertIn("leads out", self.stderr)

    def test_signals_leave_nothing(self):
        self.write("in", tar(("perf.data", recording(20000).file())))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            with self.subTest(number), subprocess.Popen(["perf", "script", "-i", "in"], cwd=self.dir, env=self.env,
                                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as perf:
                perf.stdout.readline()
                self.assertNotEqual(os.listdir(self.tmp), [])
                if number == signal.SIGPIPE:
                    perf.stdout.close()
                else:
                    perf.send_signal(number)
                    perf.stdout.read()
                perf.wait()
                deadline = time.monotonic() + 10
                while os.listdir(self.tmp) and time.monotonic() < deadline:
                    time.sleep(0.01)
                self.assertEqual(os.listdir(self.tmp), [])


if __name__ == "__main__":
    main()
