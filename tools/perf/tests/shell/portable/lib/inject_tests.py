# SPDX-License-Identifier: GPL-2.0
"""perf inject: which build IDs it gives, and that it keeps a recording whole."""
import itertools
import platform
import shutil
import subprocess
import time
import sys
from pathlib import Path

import perfdata_builder as pb
from build_id_programs import BASE, MD5, SHA1, SHA256, ProgramCase, program, put
from perf_case import FAILS, OLD_PERF, main, needs
from perfdata import Recording

MODES = [(), ("-b",), ("--buildid-all",), ("--mmap2-buildids",), ("--mmap2-buildid-all",)]
PATHS = [(), ("--no-fast-path",)]
CONTAINERS, TARGETS = ["file", "pipe", "zstd", "threads"], ["file", "pipe"]
OLD, OTHER = "0d" * 20, "e1" * 20
KERNEL, MODULE, KERNEL_TEXT, MODULE_TEXT = "[kernel.kallsyms]", "/lib/modules/1/m.ko", 0x81000000, 0xa0000000
# What a stream says in records, and a file in its header.
DESCRIPTIONS = {pb.ATTR, pb.FEATURE, pb.BUILD_ID, pb.TRACING_DATA, pb.EVENT_UPDATE}


@needs("perf:zstd")
class Inject(ProgramCase):
    def setUp(self):
        super().setUp()
        self.out = self.dir / "out.data"

    def store(self, rec, container="file"):
        self.data = self.dir / f"{container}.data"
        if container == "threads":
            shutil.rmtree(self.data, ignore_errors=True)
            rec.directory(self.data)
        else:
            self.data.write_bytes(rec.pipe() if container == "pipe" else
                                  rec.file(compress=pb.COMPRESSED2 if container == "zstd" else None))

    def inject(self, *args, target="file"):
        """A stream goes through real pipes."""
        data = self.data.read_bytes() if self.data.is_file() else b""
        piped = data[8:16].strip(b"\0") == b"\x10"
        written = self.run_bytes("perf", "inject", *args, "-i", "-" if piped else self.data,
                                 "-o", "-" if target == "pipe" else self.out, stdin=data * piped)
        if target == "pipe":
            self.out.write_bytes(written)
        result = Recording.open(self.out)
        self.assertEqual(result.is_pipe, target == "pipe")
        return result

    def script(self, path=None, fields="ip,sym"):
        return self.perf("script", "-i", path or self.out, "-F", fields)

    def mapping(self, path, recorded=None, table=None):
        rec = pb.Builder()
        rec.event(mmap=1)
        rec.mmap2(100, BASE, 0x1000, path, build_id=recorded)
        rec.sample(ip=BASE)
        if table:
            rec.build_id(path, table)
        self.store(rec)


@needs("cc", "objdump", "perf:libelf")
class Rules(Inject):
    def everywhere(self, *args):
        for mode, target in itertools.product(MODES, TARGETS):
            yield self.inject(*mode, *args, target=target).build_ids()

    def test_every_kind_of_binary(self):
        binaries = [(KERNEL, KERNEL_TEXT), (MODULE, MODULE_TEXT), ("[short]", MODULE_TEXT + 0x10000),
                    ("/bin/prog", BASE), ("/lib/lib.so", 2 * BASE), ("[vdso]", 0x7fff00000000)]
        listed = {(path, f"{i + 1:02x}" * 20) for i, (path, _) in enumerate(binaries)}
        option = "--known-build-ids=" + ",".join(f"{build_id} {path}" for path, build_id in listed)

        for form, container in itertools.product(["mmap", "mmap+table", "mmap2", "mmap2+id"], CONTAINERS):
            rec = pb.Builder()
            rec.event(mmap=1)
            for path, start in binaries:
                misc, pid = (pb.MISC_KERNEL, -1) if KERNEL_TEXT <= start < 1 << 32 else (pb.MISC_USER, 100)
                where = (pid, start, 0x1000, path + "_text" * (path == KERNEL), start * (path == KERNEL), misc)
                if form.startswith("mmap2"):
                    rec.mmap2(*where, build_id=OLD if "+" in form else None)
                else:
                    rec.mmap(*where)
                if form == "mmap+table":
                    rec.build_id(path, OLD, misc=misc)
                rec.sample(ip=start + 8, misc=misc)
            self.store(rec, container)

            for mode, target in itertools.product(MODES, TARGETS):
                with self.subTest(case=(form, container, mode, target)):
                    result = self.inject(*mode, option, target=target)
                    self.assertEqual({(path.replace("]_text", "]"), build_id)
                                      for path, build_id in result.build_ids()}, listed)
                    self.assertEqual(len(result.samples()), len(binaries))
                    self.assertIn(f"6 applied, {6 * ('+' in form)} replaced, 0 unused", self.stderr)
                    self.assertEqual(self.stderr.count("replacing"), 6 * ("+" in form))
                    if form == "mmap":
                        shown = self.perf("buildid-list", "-i", self.out)
                        self.assertEqual({row.split()[0] for row in shown.splitlines()}, {i for _, i in listed})

    def test_local_file(self):
        path = str(put(program(SHA1), self.prog))
        self.mapping(path)
        for mode, target in itertools.product(MODES[1:], TARGETS):
            self.assertEqual(self.inject(*mode, target=target).build_ids(), {(path, SHA1)})
            self.assertEqual(self.inject(*mode, "--no-local-build-ids", target=target).build_ids(), set())
        for found in self.everywhere(f"--known-build-ids={MD5} {path}"):
            self.assertEqual(found, {(path, MD5)})
        for recorded in ({"recorded": OLD}, {"table": OLD}):
            self.mapping(path, **recorded)
            for found in self.everywhere():
                self.assertEqual(found, {(path, OLD)})

    def test_several_ids(self):
        path = str(put(program(SHA1), self.prog))
        (self.dir / "ids").write_text(f"{OTHER} {path}\n\n{MD5} {path}\n")
        for recorded, where in [(None, "table"), *itertools.product([MD5, OLD], ["recorded", "table"])]:
            self.mapping(path, **{where: recorded})
            for found in self.everywhere("--known-build-ids=file://ids"):
                self.assertEqual(found, {(path, recorded)} if recorded else set())
                self.assertEqual("ids:1 ids:3" in self.stderr, recorded != MD5)

    def test_mappings_of_data_addresses_are_kept(self):
        rec = pb.Builder()
        rec.event(mmap=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.ADDR)
        for i, path in enumerate(["/bin/prog", "/var/table", "/var/unused"], 1):
            rec.mmap2(100, i * BASE, 0x1000, path)
        rec.sample(ip=BASE, addr=2 * BASE + 8)
        self.store(rec)
        self.assertEqual([m.path for m in self.inject("-B").mappings()], ["/bin/prog", "/var/table"])

    @needs("namespaces")
    def test_pid_in_another_mount_namespace(self):
        path, inside, root = put(program(SHA1), self.prog), put(program(MD5), self.dir / "inside"), self.dir / "root"
        root.mkdir()
        with self.start("unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && echo && cat', inside, path,
                        stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
            live.stdout.readline()
            for release, expected in ("0.1-other", set()), (platform.release(), {(str(path), MD5)}):
                rec = pb.Builder()
                rec.event(mmap=1, use_clockid=1, clockid=time.CLOCK_MONOTONIC)
                rec.string_feature(pb.FEAT_OSRELEASE, release)
                rec.time = time.monotonic_ns()
                rec.mmap2(live.pid, BASE, 0x1000, str(path), inode=inside.stat().st_ino)
                rec.sample(ip=BASE, pid=live.pid)
                self.store(rec)
                self.assertEqual(self.inject("-b").build_ids(), expected)

            # Only in the chroot is there a folder for the output.
            self.run_tool("unshare", "--mount", "sh", "-ec",
                          'mount --rbind / "$0"; mount -t tmpfs none "$0$0"; mkdir "$0$0/only"; '
                          'chroot "$0" perf inject -b -i "$1" -o "$0/only/out"', root, self.data)

    def test_deleted(self):
        self.mapping("/bin/prog (deleted)")
        for found in self.everywhere(f"--known-build-ids={SHA1} /bin/prog"):
            self.assertEqual(found, {("/bin/prog (deleted)", SHA1)})

    def test_another_machine(self):
        rec = pb.Builder()
        rec.event(mmap=1)
        rec.string_feature(pb.FEAT_ARCH, "s390x" if platform.machine() != "s390x" else "x86_64")
        rec.string_feature(pb.FEAT_OSRELEASE, "3.4.0")
        rec.mmap(-1, KERNEL_TEXT, 0x1000, KERNEL + "_text", misc=pb.MISC_KERNEL)
        rec.sample(ip=KERNEL_TEXT, misc=pb.MISC_KERNEL)
        for start, path in (BASE, str(put(program(SHA1), self.prog))), (0x7fff00000000, "[vdso]"):
            rec.mmap(100, start, 0x1000, path)
            rec.sample(ip=start)
        self.store(rec)
        for found in self.everywhere():
            self.assertEqual(found, set())

    def test_summary(self):
        self.mapping("/a", OLD)
        self.inject("-v", f"--known-build-ids={SHA1} /a", f"--known-build-ids={MD5} /b,{MD5} /c")
        self.assertIn("Known build IDs: 1 applied, 1 replaced, 2 unused\n", self.stderr)
        self.assertRegex(self.stderr, f"replaced +{SHA1} /a\nunused +{MD5} /b\n")
        self.inject("--known-build-ids=file:///dev/null")
        self.assertIn("lists no build ID", self.stderr)

    def test_list_forms(self):
        long_path = "/" + "/".join(["d" * 99] * 40)
        row = f"{SHA1} /a"
        cases = [(text, "/a", SHA1) for text in (
            row, row + "\r\n", "\ufeff" + row, f" {SHA1}\t \t/a \n", f"\n# note\n\n{row}\n{row}\n",
            f"{' ' * 41}/b\n/c\n{row}", f"{SHA1.upper()} /a", "0x" + row)]
        cases += [(f"{SHA1} {path}", path, SHA1) for path in ("/a b,c", "/é/名", long_path)]
        cases += [(f"{build_id} /a", "/a", build_id[:40]) for build_id in ("ab", MD5, SHA256)]
        for text, path, build_id in cases:
            with self.subTest(text=text[:80]):
                self.mapping(path)
                (self.dir / "ids").write_bytes(text.encode())
                self.assertEqual(self.inject("--known-build-ids=file://ids").build_ids(),
                                 {(path.encode().decode("latin-1"), build_id)})

    def test_bad_lists(self):
        def refused(option, message):
            self.perf("inject", f"--known-build-ids={option}", "-i", self.data, "-o", self.out, status=FAILS)
            self.assertRegex(self.stderr, message)
            self.assertEqual(self.out.read_text(), "earlier")

        self.mapping("/a")
        self.out.write_text("earlier")
        for row, cause in [("abc /a", "odd"), ("xy /a", "hex"), (SHA1, "no path"), (f"/a {SHA1}", "first"),
                           (f"{SHA1},/a", "space"), (f"{SHA1} /a\0", "NUL"), (f"{SHA1} /{'a' * 5000}", "PATH_MAX"),
                           (f"{SHA1} /a\r{MD5} /c", "carriage return")]:
            (self.dir / "ids").write_text(f"{MD5} /b\n{row}\n")
            refused("file://ids", f"ids:2: .*{cause}")
        refused(f"{MD5} /b,abc /a", "entry 2, 'abc /a'")
        refused("file://absent", "absent: .*No such file")
        refused("file://.", "directory")
        refused("ids", "file://")
        refused(self.dir / "ids", "file://")


WORKLOAD = """
#include <time.h>
void LIB(void);
#ifdef MAIN
int main(void)
{
    struct timespec now;

    for (int i = 0; i < 500000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    LIB();
    MAIN();
}
#else
void LIB(void) { for (volatile long i = 0; i < 20000000; i++); }
#endif
"""


@needs("cc", "objdump", "perf:libelf", "record")
class Matrix(Inject):
    def install(self, age, prog_id, lib_id):
        (self.dir / "w.c").write_text(f"void {age}_prog(void) {{ for (volatile long i = 0; i < 20000000; i++); }}")
        (self.dir / "main.c").write_text(WORKLOAD)
        self.lib = self.dir / "libw.so"
        for path in self.prog, self.lib:
            path.unlink(missing_ok=True)
        cc = ["cc", "-g", "-fPIC", f"-DLIB={age}_lib", self.dir / "main.c"]
        self.run_tool(*cc, "-shared", f"-Wl,--build-id=0x{lib_id}", "-o", self.lib)
        self.run_tool(*cc, f"-DMAIN={age}_prog", f"-Wl,--build-id=0x{prog_id}", "-o", self.prog,
                      f"-include{self.dir}/w.c", self.lib)

    def record(self, name, *args):
        path = self.dir / f"{name}.data"
        command = ["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "2000", *args]
        if name.startswith("pipe"):
            path.write_bytes(self.run_bytes(*command, "-o", "-", self.prog))
        else:
            self.run_tool(*command, "-o", path, self.prog)
        return path

    def upgrade(self):
        self.perf("buildid-cache", "-a", f"{self.prog},{self.lib}")
        (self.dir / "ids").write_text(f"{SHA1} {self.prog}\n{MD5} {self.lib}\n")
        self.install("new", OTHER, OLD)

    def test_old_names(self):
        self.install("old", SHA1, MD5)
        forms = {"bare": ["-B", "--no-buildid-mmap"], "ids": ["--buildid-mmap"]}
        containers = {"file": [], "pipe": [], "zstd": ["-z"], "pipe-zstd": ["-z"], "threads": ["--threads"]}
        inputs = [self.record(f"{container}-{form}", *containers[container], *forms[form])
                  for container in containers for form in forms]
        inputs.append(self.record("table", "--no-buildid-mmap"))
        self.upgrade()
        self.assertNotIn("old_", self.script(inputs[0]))

        for self.data in inputs:
            samples = sorted(self.script(self.data, "tid,time,ip").splitlines())
            for mode, target in itertools.product(MODES, TARGETS):
                with self.subTest(case=(self.data.name, mode, target)):
                    result = self.inject(*mode, "--known-build-ids=file://ids", target=target)
                    self.assertIn("2 applied, 0 replaced, 0 unused", self.stderr)
                    self.assertEqual(len(result.samples()), len(samples))
                    self.assertEqual(len({r.offset for r in result.records}) < len(result.records),
                                     "zstd" in self.data.name, "compressed input stays compressed")
                    self.assertOldNames(self.script())

    def assertOldNames(self, text):
        self.assertIn("old_prog", text)
        self.assertIn("old_lib", text)
        self.assertNotIn("new_", text)

    def test_old_names_from_mmap_records(self):
        """No current kernel writes these."""
        put(program(SHA1), self.prog)
        self.perf("buildid-cache", "-a", self.prog)
        self.prog.unlink()
        put(program(OTHER, "wrong_name"), self.prog)
        for recorded, container in itertools.product([None, OTHER], CONTAINERS):
            self.store(self.builder(SHA1, recorded), container)
            for mode, target in itertools.product(MODES, TARGETS):
                with self.subTest(case=(recorded, container, mode, target)):
                    self.inject(*mode, f"--known-build-ids={SHA1} {self.prog}", target=target)
                    self.assertIn("right_name", self.script())

    @needs("perf:dwarf-unwind")
    def test_dwarf_call_graph(self):
        self.install("old", SHA1, MD5)
        self.data = self.record("file", "-B", "--no-buildid-mmap", "--call-graph=dwarf,2048", "--user-callchains",
                                "-F", "500")
        frames = self.script(self.data)
        self.assertIn("main", frames)
        self.upgrade()
        for mode, target in itertools.product(MODES[1:], TARGETS):
            with self.subTest(case=(mode, target)):
                self.inject(*mode, "--known-build-ids=file://ids", target=target)
                self.assertEqual(self.script(), frames)

    @needs(OLD_PERF)
    def test_old_perf_reads_its_own(self):
        self.install("old", SHA1, MD5)
        self.run_tool(OLD_PERF, "record", "-g", "--user-callchains", "-e", "cpu-clock:u", "-o", self.data, self.prog)
        before = self.run_tool(OLD_PERF, "script", "-i", self.data)
        self.assertIn(str(self.prog), before)
        for mode, target in itertools.product(MODES, TARGETS):
            with self.subTest(case=(mode, target)):
                self.inject(*mode, target=target)
                self.assertEqual(self.run_tool(OLD_PERF, "script", "-i", self.out), before)


FORMAT = f"""name: tick
ID: 7
format:
{pb.COMMON_FIELDS}

\tfield:int count;\toffset:8;\tsize:4;\tsigned:1;

print fmt: "count=%d", REC->count
"""


def sample_recording(nr_samples=3, **options):
    rec = pb.Builder(**options)
    for name in "first", "second":
        rec.event(name, mmap=1, sample_type=pb.IP | pb.TID | pb.TIME | pb.ID | pb.CPU | pb.PERIOD | pb.CALLCHAIN)
    rec.comm(100, "prog")
    rec.mmap(100, BASE, 0x1000, "/bin/absent")
    rec.fork(101, 100)
    for i in range(nr_samples):
        rec.sample(rec.events[i % 2], ip=BASE + i, callchain=[BASE + i, BASE + 9], cpu=i % 4)
    rec.exit(101)
    if not rec.legacy:
        rec.string_feature(pb.FEAT_CPUDESC, "another CPU")
        rec.build_id("/bin/absent", MD5)
    return rec


def contents(recording):
    return sorted(r.data for r in recording.records if r.type not in DESCRIPTIONS | {pb.FINISHED_INIT})


class Whole(Inject):
    def routes(self, rec, containers=CONTAINERS, paths=PATHS):
        for container in containers:
            self.store(rec, container)
            for path, target in itertools.product(paths, TARGETS):
                yield (container, path, target), self.inject(*path, target=target)

    def assertSame(self, route, result, native):
        expected = Recording(native.file())
        self.assertEqual(result.order, expected.order, route)
        self.assertEqual(contents(result), contents(expected), route)
        self.assertEqual(result.attrs, expected.attrs, route)
        self.assertEqual(result.build_ids(), expected.build_ids(), route)
        for bit in expected.features.keys() - {pb.FEAT_BUILD_ID}:
            self.assertEqual(result.features.get(bit), expected.features[bit], (route, bit))

    def test_only_the_parts_of_a_directory_are_read(self):
        rec = sample_recording(10)
        self.store(rec, "threads")
        for command in ["inject", "-o"], ["data", "convert", "--to-perf"], ["data", "repair", "-o"]:
            self.perf(*command, self.out, "-i", self.data / "data", status=FAILS)
            self.assertIn("give the name of its directory", self.stderr)
            self.assertFalse(self.out.exists())

        self.perf("inject", "-i", self.data, "-o", self.data / "data")
        self.assertEqual(len(self.inject().samples()), 10)

        self.store(rec, "threads")
        (self.data / "data.0").unlink()
        self.perf("inject", "-i", self.data, "-o", self.out, status=FAILS)
        self.assertIn("data.0 is missing", self.stderr)

    def test_byte_orders(self):
        native = sample_recording(order="<" if sys.byteorder == "little" else ">")
        for order in "<>":
            for route, result in self.routes(sample_recording(order=order)):
                self.assertSame(route, result, native)
                names = [word for word in self.script(fields="event").split() if word.endswith(":")]
                self.assertEqual(names, ["first:", "second:", "first:"], route)

    def native(self, **options):
        return sample_recording(order="<" if sys.byteorder == "little" else ">", **options)

    def test_attr_sizes(self):
        for size in 64, 72, 96, 128, 136, 160:
            rec = self.native(attr_size=size)
            for route, result in self.routes(rec, ["file", "pipe"]):
                self.assertSame((size, route), result, rec)

    def test_unknown_parts(self):
        rec = self.native()
        rec.record(60, bytes(8) + rec.sample_id())
        rec.record(200, b"a record")
        rec.features[60] = b"a feature of tomorrow..."
        for route, result in self.routes(rec):
            self.assertSame(route, result, rec)

    def test_unknown_foreign_parts(self):
        rec = sample_recording(order=">" if sys.byteorder == "little" else "<")
        rec.record(200, b"a record")
        rec.features[60] = b"whatever"
        for route, result in self.routes(rec, ["file", "pipe"]):
            self.assertSame(route, result, self.native())
            self.assertNotIn(60, result.features)
            self.assertIn("records of unknown type are left out", self.stderr)
            self.assertIn("unknown features are left out", self.stderr)

    def test_deferred_callchains(self):
        rec = self.native()
        rec.record(pb.CALLCHAIN_DEFERRED, rec.u64s([5, 1, BASE]) + rec.sample_id(100), pb.MISC_USER)
        for route, result in self.routes(rec, paths=PATHS + [("-b",), ("--buildid-all",)]):
            self.assertSame(route, result, rec)

    def test_legacy(self):
        rec = sample_recording(legacy=True, attr_size=64)
        for route, result in self.routes(rec, ["file", "pipe"]):
            self.assertFalse(result.legacy, route)
            self.assertEqual(result.samples(), Recording(rec.file()).samples(), route)

    @needs("perf:libtraceevent")
    def test_tracepoint_fields(self):
        for order in "<>":
            rec = pb.Builder(order=order)
            rec.event("test:tick", type=pb.TYPE_TRACEPOINT, config=7,
                      sample_type=pb.IP | pb.TID | pb.TIME | pb.CPU | pb.PERIOD | pb.RAW)
            rec.tracing_data({"test": [FORMAT]})
            rec.sample(raw=rec.pack("HBBii", 7, 0, 0, 100, 1234567))
            for route, _ in self.routes(rec):
                self.assertRegex(self.script(fields="event,trace"), "test:tick: count=1234567\n", (order, route))

    def test_aux_data(self):
        rec, payload = self.native(), bytes(range(256)) * 400
        rec.record(pb.AUXTRACE_INFO, bytes(8))
        rec.mmap(100, 2 * BASE, 0x1000, "/bin/only-traced")
        aux = rec.record(pb.AUXTRACE, rec.pack("3Q4I", len(payload), 0, 0, 0, 100, 0, 0), payload=payload)
        for route, result in self.routes(rec, ["file", "pipe"]):
            self.assertSame(route, result, rec)
        for mode in MODES:
            result = self.inject(*mode, f"--known-build-ids={SHA1} /bin/only-traced")
            self.assertIn(aux, contents(result))
            self.assertIn(("/bin/only-traced", SHA1), result.build_ids(), mode)

    def test_kcore_dir(self):
        self.store(self.native(), "threads")
        put(__file__, self.data / "kcore_dir/kallsyms")
        for _ in range(3):
            self.perf("inject", "-b", "-i", self.data, "-o", self.out)
        self.assertEqual((self.out / "kcore_dir/kallsyms").read_bytes(), Path(__file__).read_bytes())
        self.assertEqual(len(self.script(fields="time").splitlines()), 3)


if __name__ == "__main__":
    main()
