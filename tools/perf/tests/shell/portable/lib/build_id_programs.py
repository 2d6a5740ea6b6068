# SPDX-License-Identifier: GPL-2.0
"""Programs with a chosen build ID, and recordings of them. Each is compiled once for all the tests of a run."""
import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import perfdata_builder as pb
from perf_case import Case

SOURCE = """
__attribute__((noinline)) void NAME(void) { for (volatile long i = 0; i < 100000000; i++); }
int main(void) { NAME(); return 0; }
"""
# 8, 16, 20 and 32 bytes, then some that end in a zero byte, then 10 bytes.
IDS = ["a1" * 8, "b2" * 16, "c3" * 20, "d4" * 20 + "e5" * 12, "a6" * 7 + "00", "b7" * 15 + "00", "c8" * 19 + "00",
       "d9" * 10]
MD5, SHA1, SHA256 = IDS[1:4]
KERNEL_TEXT, BASE = 0x81000000, 0x10000000
PROGRAMS = tempfile.TemporaryDirectory(prefix="perf-test-programs.")


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.lru_cache(maxsize=None)
def program(build_id, name="right_name", link="-pie"):
    """Programs differ only in their ID and in the name of their one function."""
    path = Path(PROGRAMS.name, f"{name}-{build_id}{link}")
    source = Path(PROGRAMS.name, name + ".c")
    if not source.exists():
        source.write_text(SOURCE.replace("NAME", name))
        output("cc", "-g", "-fPIC", "-c", "-o", f"{source}.o", source)
    output("cc", link, "-Wl,--build-id=" + (f"0x{build_id}" if build_id else "none"), "-o", path, f"{source}.o")
    return path


@functools.lru_cache(maxsize=None)
def function_offset(path):
    text = output("objdump", "-dF", path)
    return int(re.search(r"<right_name> \(File Offset: (\w+)\):", text).group(1), 16)


def put(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)
    return path


class ProgramCase(Case):
    def setUp(self):
        super().setUp()
        self.cache, self.prog, self.data = self.dir / ".debug", self.dir / "prog", self.dir / "perf.data"

    def builder(self, own, recorded, path=None, mmap2=False, link="-pie", **options):
        """One sample in right_name(). A padded ID has no size, as in the files that have one."""
        path, rec = str(path or self.prog), pb.Builder(**options)
        rec.event()
        rec.comm(100, "prog")
        if mmap2:
            rec.mmap2(100, BASE, 0x100000, path, build_id=recorded)
        else:
            rec.mmap(100, BASE, 0x100000, path)
            if recorded:
                rec.build_id(path, recorded, sized=recorded == own[:40])
        rec.sample(ip=BASE + function_offset(program(own, link=link)) + 4)
        return rec
