# SPDX-License-Identifier: GPL-2.0
"""Finding a binary by its build ID: here, in an archive, and for another machine."""
import itertools
import platform
import re
import shutil
import tarfile
from pathlib import Path

import perfdata_builder as pb
from build_id_programs import BASE, IDS, KERNEL_TEXT, MD5, SHA1, ProgramCase, function_offset, program, put
from perf_case import FAILS, main, needs

KERNEL_ID = "f0" * 16


def padded(build_id):
    """As old perf wrote it, and as much of a long one as any perf keeps."""
    return build_id.ljust(40, "0")[:40]


def spellings(ids=IDS):
    """(the binary's ID, the recorded ID)"""
    return [(own, recorded) for own in ids for recorded in sorted({own[:40], padded(own)})]


@needs("cc", "addr2line", "objdump", "objcopy", "perf:libelf")
class IdCase(ProgramCase):
    def each(self, cases, check):
        for case in cases:
            with self.subTest(case=case):
                self.setUp()
                check(*case)

    def recording(self, *args, **options):
        self.data.write_bytes(self.builder(*args, **options).file())

    def names(self, *args, fields="ip,sym"):
        return self.perf("script", "-i", self.data, "-F", fields, *args)

    def assertNamed(self, *args):
        self.assertIn("right_name", self.names(*args))

    def assertUnnamed(self, *args):
        self.assertEqual(self.names(*args).split()[1:], ["[unknown]"])

    def add(self, build_id):
        self.perf("buildid-cache", "-a", put(program(build_id), self.prog))
        self.prog.unlink()

    def link(self, name, root=None):
        return (root or self.cache) / ".build-id" / name[:2] / name[2:]

    def entries(self):
        return sorted(link.parent.name + link.name for link in self.cache.glob(".build-id/*/*"))

    def add_as(self, source, name, directory="old/prog", file="elf", cache=None):
        """An entry as another perf would have made it."""
        put(source, (cache or self.cache) / directory / name / file)
        self.link(name, cache).parent.mkdir(parents=True, exist_ok=True)
        self.link(name, cache).symlink_to(f"../../{directory}/{name}")

    def archive(self, *args, **options):
        # A build of only the perf binary has no perf-archive.
        script = Path(__file__).resolve().parents[4] / "perf-archive.sh"
        installed = shutil.which("perf-archive") or Path(self.perf("--exec-path").strip(), "perf-archive").exists()
        return self.run_tool(*(["perf", "archive"] if installed else ["bash", script]), *args, **options)


class Lookup(IdCase):
    def test_list_elf(self):
        for own in IDS:
            self.assertEqual(self.perf("buildid-list", "-i", program(own)), own[:40] + "\n")

    def test_cache(self):
        def check(own, recorded):
            self.recording(own, recorded)
            self.assertEqual(self.perf("buildid-cache", "-M", self.data).split(), [recorded, str(self.prog)])
            self.add(own)
            self.assertEqual(self.entries(), [own[:40]])
            self.assertNamed()
            self.assertEqual(self.perf("buildid-cache", "-M", self.data) + self.stderr, "")
        self.each(spellings(), check)

    def test_padded_cache(self):
        def check(own):
            self.recording(own, own[:40], mmap2=True)
            self.assertIn(own[:40], self.perf("buildid-cache", "-M", self.data))
            self.add_as(program(own), padded(own), str(self.prog)[1:])
            self.assertNamed()
            self.assertEqual(self.perf("buildid-cache", "-M", self.data), "")
            put(program(own), self.prog)
            self.assertEqual(self.perf("buildid-cache", "-l").split(), [padded(own), str(self.prog)])
            self.perf("buildid-cache", "-r", self.prog)
            self.assertEqual(self.entries(), [])
        self.each([(own,) for own in IDS[:4]], check)

    def test_purge_short_id(self):
        self.add(IDS[0])
        self.perf("buildid-cache", "-P")
        self.assertEqual(self.entries(), [])

    def test_symfs(self):
        def at_path(own, recorded):
            self.recording(own, recorded, "/bin/prog")
            put(program(own), self.dir / "root/bin/prog")
            self.assertNamed("--symfs", "root")

        def by_id(own, recorded, name):
            self.recording(own, recorded, "/bin/prog")
            put(program(own), self.link(name + ".debug", self.dir / "root/usr/lib/debug"))
            self.assertNamed("--symfs", "root")
        self.each(spellings(IDS[:4]), at_path)
        self.each([(own, recorded, own) for own, recorded in spellings()], by_id)
        self.each([(own, own, padded(own)) for own in IDS[:2]], by_id)

    def test_prefix_is_another_id(self):
        def check(own, recorded):
            self.recording(own, recorded)
            put(program(own), self.prog)
            self.assertUnnamed()
        self.each([(SHA1, SHA1[:20]), (SHA1[:20], SHA1), (SHA1[:32], SHA1), (MD5, MD5 + "04000000")], check)

    def test_legacy_junk(self):
        def check(own, recorded):
            self.recording(own, recorded, legacy=True, attr_size=72)
            self.add(own)
            self.assertNamed()
            self.assertEqual(self.perf("buildid-cache", "-M", self.data), "")
        self.each([(MD5, MD5 + "04000000"), (MD5, MD5 + "deadbeef"), (IDS[0], IDS[0] + "5a" * 12)], check)

    def test_one_dso_for_both_spellings(self):
        rec = self.builder(MD5, MD5, mmap2=True)
        rec.mmap2(100, 2 * BASE, 0x1000, str(self.prog), build_id=padded(MD5))
        rec.sample(ip=2 * BASE)
        self.assertEqual(len(self.perf("buildid-list", "-i", "-", stdin=rec.pipe()).splitlines()), 1)

    def inodes(self, count):
        """Maps of one path that are all different dsos, and the address of right_name() in each."""
        rec = pb.Builder()
        rec.event(sample_id_all=0)
        for inode in range(1, count + 1):
            rec.mmap2(100, inode * BASE, 0x100000, str(self.prog), inode=100 - inode)
        return rec, [inode * BASE + function_offset(program(SHA1)) + 4 for inode in range(1, count + 1)]

    def test_id_is_for_every_inode(self):
        def check(late):
            self.add(SHA1)
            put(program(MD5, "wrong_name"), self.prog)
            rec, addresses = self.inodes(5)
            if late:
                rec.records.append(rec.build_id_entry(str(self.prog), SHA1, kind=pb.BUILD_ID))
            else:
                rec.build_id(str(self.prog), SHA1)
            for address in addresses:
                rec.sample(ip=address)
            self.data.write_bytes(rec.pipe() if late else rec.file())
            self.assertEqual(self.names().split()[1::2], ["right_name"] * 5)
        self.each([(True,), (False,)], check)

    def test_id_of_mmap2_is_kept(self):
        def check(*earlier):
            self.add(SHA1)
            rec, _ = self.inodes(0)
            rec.records += [rec.build_id_entry(str(self.prog), name, kind=pb.BUILD_ID) for name in earlier]
            rec.mmap2(100, BASE, 0x100000, str(self.prog), build_id=SHA1)
            rec.records.append(rec.build_id_entry(str(self.prog), MD5, kind=pb.BUILD_ID))
            rec.sample(ip=BASE + function_offset(program(SHA1)) + 4)
            self.data.write_bytes(rec.pipe())
            self.assertNamed()
        self.each([(), (SHA1,)], check)

    def test_mapping_whose_id_the_kernel_missed(self):
        def check(in_table):
            self.add(SHA1)
            rec = pb.Builder()
            rec.event(build_id=1)
            rec.mmap2(100, BASE, 0x100000, str(self.prog), build_id=SHA1)
            rec.mmap2(101, BASE, 0x100000, str(self.prog), inode=7)
            rec.sample(ip=BASE + function_offset(program(SHA1)) + 4, pid=101)
            if in_table:
                rec.build_id(str(self.prog), SHA1)
            self.data.write_bytes(rec.file())
            self.assertEqual("right_name" in self.names(), in_table)
            self.assertEqual("unverified" in self.stderr, not in_table)
            self.assertIn("right_name", self.perf("--no-strict-symbols", "script", "-i", self.data))
        self.each([(True,), (False,)], check)

    def test_table_with_two_ids_for_two_inodes(self):
        self.add(SHA1)
        rec, addresses = self.inodes(2)
        for build_id in MD5, SHA1:
            rec.build_id(str(self.prog), build_id)
        rec.sample(ip=addresses[0])
        self.data.write_bytes(rec.file())
        self.assertUnnamed()
        self.assertIn("unverified", self.stderr)
        self.env["PERF_STRICT_SYMBOLS"] = "0"
        self.assertNamed()
        self.assertIn("unverified", self.stderr)

    def test_longest_path(self):
        def check(length, form):
            path = ("/" + "d" * 99) * 40 + "/" + "p" * (length - 4001)
            rec = self.builder(SHA1, SHA1, path)
            self.data.write_bytes(form(rec))
            self.assertEqual(self.perf("buildid-list", "-H", "-i", self.data).split(), [SHA1, path])
            self.add(SHA1)
            self.assertNamed()
        self.each([(length, form) for length in (4088, 4095) for form in (pb.Builder.file, pb.Builder.pipe)], check)

    def test_no_source_lines_from_another_build(self):
        (self.dir / ".perfconfig").write_text("[addr2line]\nstyle = addr2line\n")
        self.recording(SHA1, SHA1)
        put(program(SHA1), self.prog)
        self.assertIn("right_name.c:2", self.names(fields="ip,sym,srcline"))
        put(program("99" * 20, "wrong_name"), self.prog)
        self.assertNotIn("wrong_name", self.names(fields="ip,sym,srcline"))

    def test_only_the_debug_file(self):
        def check(link):
            self.recording(SHA1, SHA1, link=link)
            debug = self.link(SHA1 + ".debug", self.dir / "root/usr/lib/debug")
            self.run_tool("objcopy", "--only-keep-debug", put(program(SHA1, link=link), debug))
            self.assertNamed("--symfs", "root")
        self.each([("-pie",), ("-no-pie",)], check)

    def test_overwritten_entry_is_repaired(self):
        self.perf("buildid-cache", "-a", put(program(SHA1), self.prog))
        put(program(MD5), self.prog)
        self.prog.unlink()
        self.add(SHA1)
        self.recording(SHA1, SHA1)
        self.assertNamed()

    @needs("perf:zstd")
    def test_list_stream(self):
        stream = self.builder(MD5, MD5, mmap2=True).pipe(compress=pb.COMPRESSED2)
        self.assertEqual(self.perf("buildid-list", "-i", "-", stdin=stream).split(), [MD5, str(self.prog)])

    def test_list_fails_on_damage(self):
        rec = self.builder(MD5, MD5, mmap2=True)
        rec.records.append(rec.pack("IHH", pb.SAMPLE, 0, 4) + bytes(64))
        self.data.write_bytes(rec.file())
        self.perf("buildid-list", "-i", self.data, status=FAILS)


@needs("tar", "bzip2")
class Archive(IdCase):
    def unpack_elsewhere(self):
        shutil.rmtree(self.cache)
        self.archive("--unpack", "perf.data.tar.bz2")

    def test_cached(self):
        def check(own, recorded, name):
            self.recording(own, recorded)
            self.add_as(program(own), name)
            self.archive()
            self.unpack_elsewhere()
            self.assertNamed()
        self.each([(own, recorded, own[:40]) for own, recorded in spellings(IDS[:4])], check)
        self.each([(own, own, padded(own)) for own in IDS[:2]], check)

    def test_after_inject(self):
        self.prog = self.dir / "my prog"
        put(program(MD5), self.prog)
        (self.dir / "bare.data").write_bytes(self.builder(MD5, None).file())
        self.perf("--no-strict-symbols", "inject", "-b", "-i", "bare.data", "-o", self.data)
        self.archive()
        self.prog.unlink()
        self.unpack_elsewhere()
        self.assertNamed()

    def test_nothing_at_hand(self):
        self.recording(SHA1, SHA1)
        put(program(""), self.prog)
        self.archive(status=FAILS)
        self.assertIn(SHA1, self.stderr)
        self.assertEqual(list(self.dir.glob("*.tar*")) + self.entries(), [])

    def test_some_missing(self):
        rec = self.builder(SHA1, SHA1, mmap2=True)
        rec.mmap2(100, 2 * BASE, 0x1000, "/gone", build_id=MD5)
        rec.sample(ip=2 * BASE)
        self.data.write_bytes(rec.file())
        self.add(SHA1)
        self.archive(status=FAILS)
        self.assertIn(MD5 + " /gone", self.stderr)
        with tarfile.open(self.dir / "perf.data.tar.bz2") as tar:
            self.assertIn(f"{str(self.prog)[1:]}/{SHA1}/elf", tar.getnames())
        (self.dir / "exclude").write_text(MD5 + "\n")
        self.archive("--exclude-buildids", "exclude")

    def test_tar_fails(self):
        self.recording(SHA1, SHA1)
        self.add(SHA1)
        earlier = self.dir / "perf.data.tar.bz2"
        earlier.write_text("earlier")
        self.archive("--unpack", earlier, status=FAILS)
        put(shutil.which("false"), self.dir / "bin/bzip2")
        self.env["PATH"] = f"{self.dir}/bin:{self.env['PATH']}"
        self.archive(status=FAILS)
        self.assertEqual([path.read_text() for path in self.dir.glob("*.tar*")], ["earlier"])


class OtherMachine(IdCase):
    OTHER_ARCH = "aarch64" if platform.machine() != "aarch64" else "x86_64"

    def machine(self, rec, arch, release):
        if arch:
            rec.string_feature(pb.FEAT_ARCH, arch)
            rec.string_feature(pb.FEAT_OSRELEASE, release)

    def kernel_recording(self, build_id=None, arch=platform.machine(), release=platform.release(),
                         text=KERNEL_TEXT, symbol="_text"):
        rec = pb.Builder()
        rec.event()
        self.machine(rec, arch, release)
        rec.mmap(-1, text, 0x1000000, "[kernel.kallsyms]" + symbol, pgoff=text, misc=pb.MISC_KERNEL)
        if build_id:
            rec.build_id("[kernel.kallsyms]", build_id, misc=pb.MISC_KERNEL)
        rec.mmap(100, BASE, 0x2000, "[vdso]")
        for _ in range(2):
            rec.sample(ip=text + 0x10010, misc=pb.MISC_KERNEL)
        self.data.write_bytes(rec.file())
        return rec

    def kallsyms(self):
        path = self.dir / "kallsyms"
        path.write_text("".join(f"{KERNEL_TEXT + at:016x} T {name}\n"
                                for at, name in [(0, "_text"), (0x10000, "right_name"), (0x20000, "_etext")]))
        return path

    OTHERS = [{"build_id": KERNEL_ID}, {"arch": OTHER_ARCH}, {"release": "0.1-other"}]

    def test_other_kernel(self):
        def check(options):
            self.kernel_recording(**options)
            self.assertEqual(self.names().split()[1::2], ["[unknown]"] * 2)
            self.assertEqual(self.stderr.count("shown as addresses"), 1)
            self.assertIn(options.get("build_id", ""), self.stderr)
            self.assertNamed("--kallsyms", self.kallsyms())
            self.assertEqual(self.stderr, "")
            self.perf("buildid-list", "-H", "-i", self.data)
            self.assertEqual(self.stderr, "")
        self.each([(options,) for options in self.OTHERS], check)

    def test_cached_kallsyms(self):
        def check(recorded, name):
            self.kernel_recording(recorded)
            self.add_as(self.kallsyms(), name, "[kernel.kallsyms]", "kallsyms")
            self.assertNamed()
            self.assertEqual(self.stderr, "")
            self.assertEqual(self.perf("buildid-cache", "-M", self.data) + self.stderr, "")
            (self.dir / "root").mkdir()
            self.cache.rename(self.dir / "root/.debug")
            self.assertNamed("--symfs", "root")
        self.each([(KERNEL_ID, KERNEL_ID), (padded(KERNEL_ID), KERNEL_ID), (KERNEL_ID, padded(KERNEL_ID))], check)

    def test_running_kernel(self):
        found = re.search(r"^(\w+) T _stext$", Path("/proc/kallsyms").read_text(), re.M)
        text = int(found.group(1), 16) if found else 0
        if not text:
            self.skipTest("/proc/kallsyms is restricted")
        running = self.perf("buildid-list", "-k").strip()
        for options in [{"build_id": running, "release": "renamed"}, {}, {"arch": None}]:
            self.kernel_recording(text=text, symbol="_stext", **options)
            self.assertNotIn("[unknown]", self.names())
        self.kernel_recording(text=text + 0x190, symbol="_stext", arch=None)
        self.assertIn("[unknown]", self.names())

    def test_other_kernel_is_not_cached(self):
        self.kernel_recording(KERNEL_ID)
        self.assertIn(KERNEL_ID, self.perf("buildid-cache", "--fetch", self.data, status=FAILS))
        self.assertEqual(self.entries(), [])

    def test_guest(self):
        rec = pb.Builder()
        rec.event()
        self.machine(rec, platform.machine(), "0.1-other")
        rec.mmap(0, KERNEL_TEXT, 0x1000000, "[guest.kernel.kallsyms]_text", pgoff=KERNEL_TEXT,
                 misc=pb.MISC_GUEST_KERNEL)
        rec.sample(ip=KERNEL_TEXT + 0x10010, pid=0, misc=pb.MISC_GUEST_KERNEL)
        self.data.write_bytes(rec.file())
        self.assertNamed("--guestkallsyms", self.kallsyms())

    def test_vdso(self):
        def symbols(**options):
            rec = self.kernel_recording(**options)
            for at in range(0, 0x2000, 16):
                rec.sample(ip=BASE + at)
            self.data.write_bytes(rec.file())
            lines = self.names(fields="ip,sym,dso").splitlines()
            return {line.split()[1] for line in lines if "vdso" in line}

        if "[vdso]" in Path("/proc/self/maps").read_text():
            self.assertGreater(len(symbols()), 1)
        for options in self.OTHERS:
            self.assertEqual(symbols(**options), {"[unknown]"})

    def test_vdso_with_an_id(self):
        rec = self.kernel_recording()
        for at in range(0, 0x2000, 16):
            rec.sample(ip=BASE + at)
        self.data.write_bytes(rec.file())
        self.perf("inject", "-b", "-i", self.data, "-o", "local")
        rows = [row.split() for row in self.perf("buildid-list", "-i", "local").splitlines()]
        running = [row[0] for row in rows if row[-1] == "[vdso]"]

        for build_id, mode in itertools.product(running + [SHA1], ["-b", "-B", "--mmap2-buildid-all"]):
            self.perf("inject", mode, f"--known-build-ids={build_id} [vdso]", "-i", self.data, "-o", "listed")
            shutil.rmtree(self.cache, ignore_errors=True)
            lines = self.perf("script", "-i", "listed", "-F", "ip,sym,dso").splitlines()
            names = {line.split()[1] for line in lines if "vdso" in line}
            self.assertEqual(names != {"[unknown]"}, build_id in running, (build_id, mode))

    def test_program_without_id(self):
        self.env["PERF_STRICT_SYMBOLS"] = "0"
        put(program(SHA1), self.prog)
        for arch, check in [(platform.machine(), self.assertNamed), (self.OTHER_ARCH, self.assertUnnamed)]:
            rec = self.builder(SHA1, None)
            self.machine(rec, arch, "0.1-other")
            self.data.write_bytes(rec.file())
            check()


if __name__ == "__main__":
    main()
