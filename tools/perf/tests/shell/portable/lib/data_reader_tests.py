# SPDX-License-Identifier: GPL-2.0
"""All commands read through one reader: they agree on what is damage, and take input in the same ways."""
import concurrent.futures
import json
import os
import random
import re

import perfdata_builder as b
from perf_case import EXITS, FAILS, Case, has, main, needs
from perfdata import Recording

FORMAT = ("name: tick\nID: 77\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
          '\tfield:int beats;\toffset:8;\tsize:4;\tsigned:1;\n\nprint fmt: "beats=%d", REC->beats\n')
TOO_NEW = "bit \\d+"


def profile(order="<"):
    """Two events, a fork, a tracepoint and a table of build IDs."""
    rec = b.Builder(order)
    fields = b.IP | b.TID | b.TIME | b.CPU | b.PERIOD | b.IDENTIFIER
    clock = rec.event("cpu-clock", sample_type=fields | b.CALLCHAIN)
    tick = rec.event("demo:tick", type=b.TYPE_TRACEPOINT, config=77, sample_type=fields | b.RAW)
    rec.tracing_data({"demo": [FORMAT]})
    rec.string_feature(b.FEAT_OSRELEASE, "6.1.0")
    rec.record(b.ID_INDEX, rec.u64s([2, 101, 0, 0, 100, 102, 0, 0, 100]))
    rec.comm(100, "app")
    rec.mmap2(100, 0x400000, 0x100000, "/opt/app")
    rec.fork(101, 100)
    for i in range(12):
        rec.sample((clock, tick)[i % 3 == 2], ip=0x400000 + 16 * i, pid=100 + i % 2, callchain=[0x400100 + i] * (i % 4),
                   raw=rec.pack("H6xi", 77, 40 + i))
        if i % 5 == 4:
            rec.finished_round()
    rec.build_id("/opt/app", "ab" * 20)
    return rec


class Verdict(Case):
    """DATA_MUTATIONS and DATA_SEED make this a longer or another search, and DATA_INPUTS names more files for it."""

    def run_perf(self, *args):
        done = self.complete("perf", *args, status=EXITS, timeout=60)
        return done.returncode, done.stdout.decode(errors="replace"), done.stderr

    def has_error(self, path):
        status, out, _ = self.run_perf("data", "check", "--json", "-i", path)
        return status == 2 or any(problem["severity"] == "error" for problem in json.loads(out)["problems"])

    def report(self, path):
        """Return whether it failed, how many samples it counted, and whether it met a field that is too new."""
        status, out, said = self.run_perf("report", "--stats", "-i", path)
        count = re.search(r" SAMPLE events: +(\d+)", out)
        return bool(status), int(count[1]) if count else 0, bool(status and re.search(TOO_NEW, said))

    def hold_together(self, name, data):
        path, injected, repaired = self.write(name, data), self.dir / f"{name}.injected", self.dir / f"{name}.repaired"
        has_error = self.has_error(path)
        failed, count, is_too_new = self.report(path)
        self.assertEqual(failed, has_error or is_too_new, "report --stats against check")
        for reader in ("report", "script"):
            status, _, said = self.run_perf(reader, "-i", path)
            self.assertEqual(bool(status), failed, f"{reader} against check: {said}")

        status, _, said = self.run_perf("inject", "-i", path, "-o", injected)
        self.assertEqual(bool(status), has_error, f"inject against check: {said}")
        self.assertEqual(injected.exists(), not has_error, "inject's output")

        status, _, said = self.run_perf("data", "repair", "-i", path, "-o", repaired)
        if status:
            self.assertEqual((has_error, count), (True, 0), f"repair saves nothing: {said}")
            return has_error
        self.assertFalse(self.has_error(repaired), "check of what repair wrote")
        failed, saved, is_too_new = self.report(repaired)
        self.assertEqual((failed, saved), (is_too_new, count), "report of what repair wrote")
        return has_error

    def test_single_bit_changes(self):
        dice = random.Random(int(os.environ.get("DATA_SEED", 1)))
        inputs = [profile().file(), profile().pipe(), profile(">").file(), profile(">").pipe()]
        if has("perf:zstd"):
            inputs.append(profile().file(b.COMPRESSED2))
        inputs += [open(path, "rb").read() for path in os.environ.get("DATA_INPUTS", "").split()]

        jobs = {}
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for number in range(int(os.environ.get("DATA_MUTATIONS", 150))):
                data = bytearray(inputs[number % len(inputs)])
                at, bit = dice.randrange(len(data)), dice.randrange(8)
                data[at] ^= 1 << bit
                name = f"input{number % len(inputs)}-byte{at}-bit{bit}-{number}"
                jobs[name] = pool.submit(self.hold_together, name, bytes(data))

        verdicts = set()
        for name, job in jobs.items():
            with self.subTest(name):
                verdicts.add(job.result())
        self.assertEqual(verdicts, {False, True})


class Inputs(Case):
    def script(self, *args, **options):
        return self.perf("script", "-F", "event,ip", "-G", *args, **options)

    def test_any_pipe(self):
        want = self.script("-i", self.write("plain", profile().file()))
        self.assertEqual(len(want.splitlines()), 12)
        for data in profile().file(), profile(">").file(), profile().pipe():
            self.write("in", data)
            self.assertEqual(self.script("-i", "-", stdin=data), want)
            self.assertEqual(self.run_tool("bash", "-c", "perf script -F event,ip -G -i <(cat in)"), want)
            self.run_tool("bash", "-c", "perf inject -i <(cat in) -o out && perf data check -i <(cat in)")
            self.assertEqual(self.script("-i", "out"), want)
            self.assertIn("app", self.perf("report", "--stdio", "-i", "-", stdin=data))

    def test_text_in_a_stream_is_quoted(self):
        rec = profile()
        text = b"[ perf record: Woken up 1 times to write data ]\n\x1b[2J"
        rec.records.insert(8, text)
        for how in ({"stdin": rec.pipe()}, {}):
            source = "-" if how else self.write("in", rec.pipe())
            self.assertEqual(len(self.script("-i", source, status=FAILS, **how).splitlines()), 12)
            self.assertIn('text among the records: "[ perf record: Woken up 1 times', self.stderr)
            self.assertNotIn("\x1b", self.stderr)

    def test_large_file_is_verified_to_its_end(self):
        rec = b.Builder()
        rec.event(sample_type=b.IP | b.TID | b.TIME | b.RAW)
        for i in range(300):
            rec.sample(raw=bytes(30000 + 8 * i))
        self.assertEqual(len(self.script("-i", self.write("in", rec.file())).splitlines()), 300)
        rec.records.insert(290, b"\xff" * 16)
        self.assertEqual(len(self.script("-i", self.write("in", rec.file()), status=FAILS).splitlines()), 300)

    def test_bytes_above_ascii_are_not_called_text(self):
        rec = profile()
        rec.records.insert(8, b"\xff" * 16)
        self.script("-i", self.write("in", rec.file()), status=FAILS)
        self.assertIn("no record has type", self.stderr)

    def test_standard_input_is_read_from_where_it_stands(self):
        for data in profile().pipe(), profile().file():
            self.write("in", b"a line for the shell\n" + data)
            shown = self.run_tool("bash", "-c", "{ read -r line; perf script -F event,ip -G -i -; } < in")
            self.assertEqual(len(shown.splitlines()), 12)

    def with_full_tmpdir(self, *args, **options):
        return self.run_tool("unshare", "--mount", "sh", "-c", "mkdir -p full && mount -t tmpfs -o size=4k none full &&"
                             'head -c 4096 /dev/zero > full/file && TMPDIR=full exec perf "$@"', "sh", *args, **options)

    @needs("namespaces")
    def test_full_tmpdir(self):
        for data in profile(">").file(), profile().pipe():
            shown = self.with_full_tmpdir("script", "-F", "event,ip", "-G", "-i", self.write("in", data))
            self.assertEqual(len(shown.splitlines()), 12)

    def test_buildid_list_fails_if_it_cannot_read_on(self):
        rec = b.Builder()
        rec.event()
        rec.event(sample_type=rec.events[0].attr["sample_type"] | 1 << 50)
        self.perf("buildid-list", "-i", "-", stdin=rec.pipe(), status=FAILS)
        self.assertRegex(self.stderr, TOO_NEW)

    def test_json_of_a_stream_has_its_headers(self):
        self.perf("data", "convert", "--to-json", "out", "-i", "-", stdin=profile().pipe())
        converted = json.loads((self.dir / "out").read_text())
        self.assertEqual((converted["headers"]["hostname"], converted["headers"]["nrcpus-avail"]), (b.HOST, 4))
        self.assertEqual(len(converted["samples"]), 12)

    def test_impossible_map_of_cpus_costs_no_sample(self):
        maps = [(True, "HHHH", 0, 2, 0xffff, 3), (False, "HH4x", 0, 0), (False, "HHH2x", 0, 1, 0x8000),
                (True, "HHHI6x", 1, 1, 4, 1 << 31), (True, "HHH4xQ6x", 1, 1, 8, 1 << 63),
                (False, "HHH4xQ6x", 1, 1, 8, 0), (False, "HHH10x", 1, 1, 2),
                (True, "H2xHH", 2, 1, 1), (False, "H2xHH", 2, 5, 1), (False, "H2xHH", 2, 0, 0x7fff)]
        for order in "<>":
            for is_valid, *fields in maps:
                with self.subTest(order=order, fields=fields):
                    rec = profile(order)
                    rec.records.insert(1, rec.frame(b.CPU_MAP, rec.pack(*fields)))
                    path, status = self.write("in", rec.file()), 0 if is_valid else FAILS
                    self.perf("data", "check", "-i", path, status=status)
                    self.assertEqual(len(self.script("-i", path, status=status).splitlines()), 12)

    def test_diff_names_only_the_damaged_input(self):
        data = profile().file()
        self.write("whole", data)
        self.write("killed", data[:48] + bytes(8) + data[56:Recording(data).data_end])
        self.assertIn("100.00%", self.perf("diff", "-s", "dso", "whole", "killed", status=FAILS))
        self.assertEqual(re.findall(r"repair -i (\w+)", self.stderr), ["killed"])

    def test_bytes_after_the_end(self):
        data = profile().file()
        for tail, shown in ((data, "another recording"), (b"exit 0\n", '"exit 0\\n"')):
            path = self.write("in", data + tail)
            self.assertEqual(len(self.script("-i", path).splitlines()), 12)
            self.assertRegex(self.stderr, f"Warning: .*{len(data):#x}: {len(tail)} bytes after .*{re.escape(shown)}")
            problem, = json.loads(self.perf("data", "check", "--json", "-i", path))["problems"]
            self.assertEqual((problem["name"], problem["severity"]), ("trailing-bytes", "note"))

    def test_what_is_no_recording_is_shown(self):
        path = self.write("in", "version https://git-lfs.example/spec/v1\noid sha256:00\n")
        for command in ("report", "script", "evlist", "inject -o out", "data check", "data repair -o out"):
            said = self.perf(*command.split(), "-i", path, status=FAILS) + self.stderr
            self.assertIn('starts with "version https://git-lfs', said, command)

    def test_killed_recording_gives_its_samples(self):
        data = profile().file()
        path = self.write("in", data[:48] + bytes(8) + data[56:Recording(data).data_end])
        self.assertEqual(len(self.script("-i", path, status=FAILS).splitlines()), 12)
        self.assertIn("/opt/app", self.perf("report", "--stdio", "-v", "-i", path, status=FAILS))
        self.assertIn("was killed", self.stderr)
        self.assertNotIn("kptr_restrict", self.stderr)


if __name__ == "__main__":
    main()
