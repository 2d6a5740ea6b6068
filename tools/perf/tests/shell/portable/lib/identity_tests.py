# SPDX-License-Identifier: GPL-2.0
"""A path is not a binary: which mapping gets which build ID."""
import itertools
import os

import perfdata_builder as pb
from perf_case import Case, main, needs
from perfdata import Recording

A, B, BASE = "aa" * 20, "bb" * 20, 0x400000


class Identity(Case):
    def results(self, mappings, *args, forms=("file",)):
        """Yield the output of each mode, for processes 100, 101... that each map one file."""
        rec = pb.Builder()
        rec.event(mmap=1)
        for pid, (path, where) in enumerate(mappings, 100):
            rec.mmap2(pid, BASE, 0x100000, path, **where)
            rec.sample(ip=BASE, pid=pid)
        for form, mode in itertools.product(forms, ["-b", "--buildid-all", "-B", "--mmap2-buildid-all"]):
            source = self.write("in", rec.file()) if form == "file" else "-"
            self.perf("inject", mode, *args, "-i", source, "-o", "out", stdin=rec.pipe())
            yield Recording.open(self.dir / "out")

    def test_one_process(self):
        mappings = [("/p", {"inode": 1}), ("/p", {"inode": 2})]
        for out in self.results(mappings, f"--known-build-ids={A} /p,{B} pid=101 /p"):
            self.assertEqual(out.build_ids(), {("/p", A), ("/p", B)})
            text = self.perf("script", "-i", "out", "--show-mmap-events")
            self.assertRegex(text, f"MMAP2 100/.*<{A}>(.|\n)*MMAP2 101/.*<{B}>")
        for _ in self.results(mappings, f"--known-build-ids={A} /p"):
            self.assertEqual(self.stderr.count("more than one file"), 1)

    def test_children_that_are_older_than_the_recording(self):
        rec = pb.Builder()
        rec.event(mmap=1)
        # A child, a grandchild, a child that runs another file, and no relation
        for pid, parent, inode in (100, 1, 1), (101, 100, 1), (102, 101, 1), (103, 100, 2), (104, 1, 1):
            rec.record(pb.FORK, rec.pack("4iQ", pid, parent, pid, parent, 0) + rec.sample_id(pid, time=0))
            rec.mmap2(pid, pid * BASE, 0x1000, "/p", inode=inode, time=0)
        self.perf("inject", "--mmap2-buildid-all", f"--known-build-ids={A} pid=100 /p", "-i", "-", "-o", "out",
                  stdin=rec.pipe())
        self.assertEqual([m.build_id for m in Recording.open(self.dir / "out").mappings()], [A, A, A, "", ""])

    def test_rolling_deploy(self):
        for out in self.results([("/p (deleted)", {"inode": 1}), ("/p", {"inode": 2})],
                                f"--known-build-ids={B} /p", forms=("file", "stream")):
            self.assertEqual(out.build_ids(), {("/p", B)})

    @needs("cc", "perf:libelf")
    def test_rebuild(self):
        path = str(self.dir / "p")
        self.run_tool("cc", "-xc", "-", f"-Wl,--build-id=0x{B}", "-o", path, stdin=b"int main() {}")
        st = os.stat(path)
        files = [(path, {"device": (os.major(st.st_dev), os.minor(st.st_dev)), "inode": st.st_ino + i})
                 for i in (1, 0)]
        for _ in self.results(files):
            text = self.perf("script", "-i", "out", "--show-mmap-events")
            self.assertRegex(text, f"MMAP2 101/.*<{B}>")
            self.assertNotRegex(text, f"MMAP2 100/.*<{B}>")
        # One file that was copied here by hand
        for out in self.results(files[:1]):
            self.assertEqual(out.build_ids(), set())
            self.assertEqual(self.stderr.count("unverified"), 1)
        self.env["PERF_STRICT_SYMBOLS"] = "0"
        for out in self.results(files[:1]):
            self.assertEqual(out.build_ids(), {(path, B)})
            self.assertEqual(self.stderr.count("unverified"), 1)

    @needs("perf:zstd")
    def test_file_is_the_same_whether_guessed_or_read_ahead(self):
        """Only its last mapping shows that the first one needs an ID of its own."""
        for compress, last in itertools.product([None, pb.COMPRESSED2], ["/p", "/other"]):
            rec = pb.Builder()
            rec.event(mmap=1)
            rec.mmap2(100, BASE, 0x1000, "/p", inode=1)
            for _ in range(100):
                rec.sample(ip=BASE)
            rec.mmap2(101, BASE, 0x1000, last, inode=2)
            rec.sample(ip=BASE, pid=101)
            self.write("in", rec.file(compress=compress))
            for mode in "--buildid-all", "--mmap2-buildid-all":
                results = []
                for way in "--fast-path", "--no-fast-path":
                    self.perf("inject", mode, way, f"--known-build-ids={A} /p,{B} pid=101 /p", "-i", "in", "-o", "out")
                    results.append(((self.dir / "out").read_bytes(), self.stderr))
                self.assertEqual(*results)
                first = next(Recording.open(self.dir / "out").mappings())
                self.assertEqual(first.build_id, "" if (mode, last) == ("--buildid-all", "/other") else A)

    @needs("cc", "perf:libelf")
    def test_entry_of_a_stream_does_not_reach_a_second_file(self):
        path = str(self.dir / "p")
        self.run_tool("cc", "-xc", "-", f"-Wl,--build-id=0x{A}", "-o", path, stdin=b"int main() {}")
        st, rec = os.stat(path), pb.Builder()
        rec.event(mmap=1, sample_id_all=0)
        for pid, inode in (100, st.st_ino), (101, st.st_ino + 1):
            rec.mmap2(pid, BASE, 0x1000, path, device=(os.major(st.st_dev), os.minor(st.st_dev)), inode=inode)
            rec.sample(ip=BASE, pid=pid)
        out = Recording(self.run_bytes("perf", "inject", "-b", stdin=rec.pipe()))
        self.assertEqual(out.build_ids(), {(path, A)})
        self.assertEqual([mapping.path for mapping in out.mappings()], [path, f"{path} (deleted)"])
        self.assertRegex(self.stderr, f"unverified.*\n  {path} ")

    @needs("cc")
    def test_program_marked_as_kernel(self):
        path = str(self.dir / "vmlinux-tools")
        self.run_tool("cc", "-xc", "-", f"-Wl,--build-id=0x{A}", "-o", path, stdin=b"int main() {}")
        rec = pb.Builder()
        rec.event(mmap=1)
        rec.mmap(100, BASE, 0x1000, path)
        rec.sample(ip=BASE)
        rec.build_id(path, A, misc=pb.MISC_KERNEL)
        self.assertIn(path, self.perf("script", "-i", self.write("in", rec.file()), "-F", "ip,sym,dso"))
        self.perf("inject", "-b", f"--known-build-ids={B} [kernel.kallsyms]", "-i", "in", "-o", "out")
        self.assertEqual(Recording.open(self.dir / "out").build_ids(), {(path, A)})


if __name__ == "__main__":
    main()
