# SPDX-License-Identifier: GPL-2.0
"""A bundle stays whole: through other commands, in a merge, with symbols or source added, and when it is published."""
import json
import os
import re
import shutil
import socket
import struct

import perfdata_builder as data
from data_pack_tests import BUNDLE, DWARF, JIT, NO_ID, PROGRAM, TICK, Bundles
from perf_case import FAILS, main, needs

NAMES = ("-F", "ip,sym,symoff", "--no-inline")
# These take the recording and the output after them.
REWRITES = (["inject", "-b", "-o"], ["data", "convert", "--to-perf"], ["data", "repair", "-o"],
            ["data", "convert", "--time", "0%-90%", "--to-perf"], ["data", "convert", "--compat=6.1", "--to-perf"])


class Whole(Bundles):
    def forget(self):
        """Leave the bundles as the only place that has the program."""
        for folder in "bin", ".debug":
            shutil.rmtree(self.dir / folder, ignore_errors=True)

    def names(self, source):
        return [line.split(None, 1)[1:] for line in self.script(source, *NAMES).splitlines()]

    def packed(self, *options, flags=()):
        self.build(*flags)
        self.record("bin/app")
        self.pack(*options)


class Rewrites(Whole):
    def test_bundle_in_bundle_out(self):
        for flags in [], [NO_ID]:
            self.packed(flags=flags)
            self.forget()
            for command in REWRITES:
                with self.subTest(command, flags=flags):
                    self.perf(*command, "out.tar", "-i", "-", stdin=(self.dir / BUNDLE).read_bytes())
                    self.assertIn("true_leaf", self.script("out.tar"))

    def test_recording_in_bundle_out(self):
        self.packed()
        for nr, command in enumerate(REWRITES):
            self.perf(*command, f"{nr}.tar", "-i", "perf.data")
        self.forget()
        for nr in range(len(REWRITES)):
            self.assertIn("true_leaf", self.script(f"{nr}.tar"))

    def test_cut_twice_in_place(self):
        self.packed()
        self.forget()
        for _ in range(2):
            self.perf("data", "convert", "-i", BUNDLE, "--to-perf", BUNDLE, "--time", "0%-80%")
        self.assertIn("true_leaf", self.script(BUNDLE))

    def test_plain_name_never_replaces_a_bundle(self):
        self.packed()
        plain = self.write("plain", (self.dir / BUNDLE).read_bytes())
        for command in REWRITES:
            self.perf(*command, plain, "-i", "perf.data", status=FAILS)
            self.assertIn("is a bundle", self.stderr)
        self.assertEqual(plain.read_bytes(), (self.dir / BUNDLE).read_bytes())

    def test_kcore_dir_stays(self):
        self.packed()
        self.write("rec/data", (self.dir / "perf.data").read_bytes())
        self.write("rec/kcore_dir/kallsyms", "saved")
        for nr, command in enumerate(REWRITES):
            self.perf(*command, f"out{nr}", "-i", "rec")
            self.assertEqual((self.dir / f"out{nr}/kcore_dir/kallsyms").read_text(), "saved")
            self.assertIn("true_leaf", self.script(f"out{nr}"))

    def test_damage_shows_until_it_is_repaired(self):
        self.packed()
        sound = (self.dir / "perf.data").read_bytes()
        self.pack(source=self.write("cut", sound[:sum(struct.unpack_from("QQ", sound, 40)) - 300]), status=1)
        self.forget()
        self.pack(source=BUNDLE, to="again.tar", status=1)
        for bundle in BUNDLE, "again.tar":
            answer = json.loads(self.perf("data", "check", "--json", "-i", bundle, status=1))
            self.assertEqual([problem["name"] for problem in answer["problems"]], ["salvaged"])
            self.assertIn("true_leaf", self.perf("report", "--stdio", "-i", bundle, status=FAILS))
        self.assertIn("repair -i again.tar -o again.repaired.tar\n", self.stderr)
        self.pack(source=BUNDLE, to="again.tgz", status=1)
        self.perf("report", "--stdio", "-i", "again.tgz", status=FAILS)
        self.assertIn("repair -i again.tgz -o again.repaired.tgz\n", self.stderr)
        self.perf("data", "repair", "-i", BUNDLE, "-o", "sound.tar")
        self.assertIn("true_leaf", self.script("sound.tar"))


@needs("namespaces", "tar")
class Merges(Whole):
    def pack_in_container(self, name, source, *flags):
        """Each container has the same pids, the same path for its program, and a /tmp of its own."""
        self.compile(f"{name}/app", source, name, "-fno-stack-protector", *flags)
        self.run_tool("unshare", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c", f"""
            exec 3<"$(command -v perf)" && mount --bind {name} /tmp && cd /tmp && export HOME=/tmp TMPDIR=/tmp &&
            /dev/fd/3 record -q --no-bpf-event -e cpu-clock:u -F 999 -o perf.data ./app && sleep {TICK} &&
            /dev/fd/3 data pack -i perf.data -o bundle.tar""")
        return (self.dir / name / "bundle.tar").rename(self.dir / f"{name}.tar")

    def assert_keeps_names(self, inputs, pattern):
        expected = sorted(name for source in inputs for name in self.names(source))
        self.perf("data", "pack", "-o", "all.tar", *inputs)
        self.assertEqual(sorted(self.names("all.tar")), expected)
        named = set(re.findall(rf"(\d+) +\w+ {pattern}", self.script("all.tar", "-F", "pid,ip,sym")))
        self.assertEqual([len(named), len(dict(named))], [len(inputs)] * 2)

    def test_jit_maps_of_one_pid(self):
        inputs = [self.pack_in_container(name, JIT.replace("true_", name + "_")) for name in ("one", "two", "six")]
        self.assert_keeps_names(inputs, "(one|two|six)_jitted")

        # A merge can be merged, and cut.
        self.perf("data", "pack", "-o", "pair.tar", *inputs[:2])
        self.perf("data", "convert", "--to-perf", "again.tar", "pair.tar", inputs[2])
        self.assertEqual(sorted(self.names("again.tar")), sorted(self.names("all.tar")))
        pid = re.search(r"(\d+) +\w+ two_jitted", self.script("all.tar", "-F", "pid,ip,sym"))[1]
        self.perf("data", "pack", "--pid", pid, "-o", "cut.tar", *inputs)
        self.assertEqual(self.names("cut.tar"), self.names(inputs[1]))
        self.assertEqual(self.entries("cut.tar").count(".map"), 1)

    def test_programs_at_one_path(self):
        for flags in [], [NO_ID]:
            with self.subTest(flags):
                inputs = [self.pack_in_container(name, PROGRAM, *flags) for name in ("one", "two")]
                self.assert_keeps_names(inputs, "(one|two)_leaf")

    def test_equal_programs_are_stored_once(self):
        for flags, entry in ([], r"/app/\w+/elf$"), ([NO_ID], "/app$"):
            self.packed(flags=flags)
            self.record("bin/app")
            self.pack("-i", BUNDLE, to="all.tar")
            self.assertEqual(len(re.findall(entry, self.entries("all.tar"), re.M)), 1)


@needs("strip", "objcopy")
class SymbolsLater(Whole):
    def setUp(self):
        super().setUp()
        self.build()
        self.build_id = self.perf("buildid-list", "-i", "bin/app").strip()
        self.run_tool("objcopy", "--only-keep-debug", "bin/app", "app.debug")
        self.run_tool("strip", "bin/app")
        self.record("bin/app")
        self.pack(status=1)
        self.forget()
        self.assertNotIn("true_leaf", self.script(BUNDLE))

    def assert_added(self, *options):
        self.pack(*options, source=BUNDLE, to="named.tar")
        self.forget()
        self.assertIn("true_leaf", self.script("named.tar"))

    def test_from_the_cache(self):
        self.perf("buildid-cache", "--add", "app.debug")
        self.assertIn("true_leaf", self.script(BUNDLE))
        self.assert_added()

    def test_from_symfs(self):
        self.perf("--buildid-dir", self.dir / "root/.debug", "buildid-cache", "--add", "app.debug")
        self.assert_added("--symfs", "root")

    @needs("perf:debuginfod")
    def test_from_a_server_that_lacked_it_before(self):
        (self.dir / "server").mkdir()
        server = f"--debuginfod=file://{self.dir}/server"
        self.pack(server, source=BUNDLE, to="named.tar", status=1)
        self.write(f"server/buildid/{self.build_id}/debuginfo", (self.dir / "app.debug").read_bytes())
        self.assert_added(server)


@needs("perf:dwarf", "objdump", "objcopy", "tar")
class Sources(Whole):
    LINE = "volatile int i = 0"

    def record_program(self, compiler="cc", *flags):
        self.source = self.write("src/main.c", PROGRAM)
        self.write("src/unused.c", "int never_run(void) { return 1; }\n")
        (self.dir / "bin").mkdir()
        self.run_tool(compiler, "-g", "-Wl,--build-id", "-DNAME(x)=true_##x", "../src/main.c", "../src/unused.c",
                      *flags, "-o", "app", cwd=self.dir / "bin")
        self.record("bin/app")

    def annotated(self, bundle=BUNDLE):
        return self.perf("annotate", "--stdio", "-s", "true_leaf", "-i", bundle)

    def assert_left_out(self, why):
        self.pack("--sources")
        self.assertRegex(self.stderr, "main.c: .*" + why)
        self.assertNotIn("main.c", self.entries())

    def test_only_when_asked_for(self):
        self.record_program()
        self.assertIn(self.LINE, self.annotated("perf.data"))
        self.pack(to="without.tar")
        self.pack("--sources")
        self.assertNotIn("main.c", self.entries("without.tar"))
        self.assertNotIn("unused.c", self.entries())
        self.source.write_text(PROGRAM.replace(self.LINE, "another text"))
        self.forget()
        self.perf("data", "convert", "-i", BUNDLE, "--to-perf", "cut.tar", "--time", "0%-90%")
        for bundle in BUNDLE, "cut.tar":
            self.assertIn(self.LINE, self.annotated(bundle))

    def test_separate_debug_file(self):
        self.record_program()
        self.run_tool("objcopy", "--only-keep-debug", "bin/app", "bin/app.debug")
        self.run_tool("objcopy", "-S", "--add-gnu-debuglink=bin/app.debug", "bin/app")
        shutil.rmtree(self.dir / ".debug")
        self.pack("--sources")
        self.forget()
        self.source.unlink()
        self.assertIn(self.LINE, self.annotated())
        self.pack("-i", BUNDLE, source=BUNDLE, to="twice.tar")
        self.assertIn(self.LINE, self.annotated("twice.tar"))

    def test_two_builds_keep_their_own(self):
        for flag in "-Wl,--build-id", NO_ID:
            for name in "one", "two":
                self.write("main.c", PROGRAM.replace(self.LINE, f"/* build {name} */ {self.LINE}"))
                self.run_tool("cc", "-g", flag, f"-DNAME(x)={name}_##x", "main.c", "-o", "app")
                self.record("./app")
                self.pack("--sources", to=f"{name}.tar")
            self.pack("-i", "one.tar", source="two.tar")
            for name in "one", "two":
                self.assertIn(f"build {name}", self.perf("annotate", "--stdio", "-s", f"{name}_leaf", "-i", BUNDLE))

    def test_newer_than_the_binary(self):
        self.record_program()
        self.source.write_text("\n" + PROGRAM)
        self.assert_left_out("newer")

    @needs("clang")
    def test_checksum_counts_more_than_the_date(self):
        self.record_program("clang", "-gdwarf-5")
        self.source.touch()
        self.pack("--sources")
        self.assertIn("main.c", self.entries())
        self.source.write_text("\n" + PROGRAM)
        os.utime(self.source, (1, 1))
        self.assert_left_out("checksum")

    @needs("root")
    def test_owner_could_not_read_it(self):
        self.record_program()
        self.dir.chmod(0o755)
        os.chown(self.dir / "bin/app", 12345, 12345)
        for closed in self.source, self.source.parent:
            closed.chmod(0o700)
            self.assert_left_out("owner")
            closed.chmod(0o755)
        self.pack("--sources")
        self.assertIn("main.c", self.entries())

    def test_fifo(self):
        self.record_program()
        self.source.unlink()
        os.mkfifo(self.source)
        self.assert_left_out("regular")


@needs("perf:dwarf")
class Public(Whole):
    def publish(self):
        """Return the bytes of a bundle of only names, once its names are checked."""
        self.pack(to="full.tar")
        self.pack("--names-only", to="names.tar")
        self.assertIn("The bundle holds", self.stderr)
        expected = self.names("full.tar")
        # With the program in the cache, whatever is made from it must not gain the code.
        self.pack(source="names.tar", to="again.tar")
        self.assertEqual(self.names("names.tar"), expected)
        self.forget()
        for bundle in "names.tar", "again.tar":
            self.assertEqual(self.names(bundle), expected)
        return (self.dir / "names.tar").read_bytes() + (self.dir / "again.tar").read_bytes()

    def test_holds_only_what_the_profile_shows(self):
        source = "#include <fcntl.h>\n#include <sys/mman.h>\n" + PROGRAM.replace(
            "char secret[64];", 'char secret[64]; mmap(0, 9, PROT_READ, MAP_PRIVATE, open("ledger.db", O_RDONLY), 0);')
        self.write("ledger.db", "x")
        for flags in [NO_ID], ["-no-pie"]:
            with self.subTest(flags):
                self.compile("bin/app", source, "true", *flags)
                self.record(*DWARF, "bin/app")
                held = self.publish()
                self.assertIn(b"true_leaf", held)
                for private in "ledger.db", self.dir.name, "source.c", "true_asker", f"{socket.gethostname()}\0":
                    self.assertNotIn(private.encode(), held)
        self.perf("annotate", "--stdio", "-s", "true_leaf", "-i", "names.tar")
        self.assertIn("--names-only", self.stderr)

    def test_lines_of_a_jit_map(self):
        self.compile("bin/jit", JIT.replace("true_jitted\\n", "true_jitted\\n1000 10 RegExp:token\\n"), "true",
                     "-fno-stack-protector")
        self.addCleanup(os.unlink, self.record("bin/jit"))
        held = self.publish()
        self.assertIn(b"true_jitted", held)
        self.assertNotIn(b"RegExp", held)

    @needs("record-kernel")
    def test_kernel_is_at_a_fixed_address(self):
        self.build()
        self.record("-g", "-d", "--intr-regs", "bin/app", "kernel", event="cpu-clock")
        real = {int(word, 16) for word in self.script("perf.data", "-F", "ip").split() if len(word) == 16}
        self.publish()
        moved = {int(word, 16) for word in self.script("names.tar", "-F", "ip").split() if len(word) == 16}
        self.assertEqual(len(moved), len(real))
        self.assertIn("[0xffffffff81000000(", self.script("names.tar", "--show-mmap-events"))
        self.assertNotRegex(self.script("names.tar", "-F", "iregs"), "0x[1-9a-f]")

    def test_data_that_was_taken_for_a_frame(self):
        builder = data.Builder()
        builder.event("cpu-clock", sample_type=data.IP | data.TID | data.TIME | data.CALLCHAIN, defer_callchain=1)
        builder.comm(100, "app")
        builder.mmap2(100, 0x400000, 0x1000, "/gone/app", build_id="12" * 20)
        user, deferred, cookie = 2 ** 64 - 512, 2 ** 64 - 640, 77
        chain = [0x400010, int.from_bytes(b"password", "little"), 0x400020]
        builder.sample(ip=chain[0], callchain=[user, *chain])
        builder.sample(ip=chain[0], callchain=[deferred, cookie])
        builder.record(data.CALLCHAIN_DEFERRED, builder.u64s([cookie, len(chain), *chain]) + builder.sample_id(100))
        self.write("perf.data", builder.file())
        self.pack("--names-only", to="names.tar", status=1)
        self.assertNotIn(b"password", (self.dir / "names.tar").read_bytes())
        self.assertEqual(self.script("names.tar", "-F", "ip").split(), ["400010", "bad", "400020"] * 2)

    def test_is_not_merged(self):
        self.build()
        self.record("bin/app")
        self.publish()
        self.perf("data", "pack", "-o", "all.tar", "full.tar", "names.tar", status=2)
        self.assertIn("names.tar was packed with --names-only", self.stderr)
        self.perf("data", "pack", "--names-only", "-o", "all.tar", "full.tar", "full.tar")
        self.assertEqual(sorted(self.names("all.tar")), sorted(self.names("full.tar") * 2))

    def test_stubs(self):
        self.compile("bin/libtiny.so", "void tiny(void) {}", "true", "-shared", "-fPIC")
        # A timer may never hit a stub. So the pages before main() are dropped, and the stub faults.
        self.compile("bin/app", """#include <sys/mman.h>
            extern char __executable_start[];
            void tiny(void), (*volatile taken)(void) = 0;
            __attribute__((aligned(65536))) int main(void) {
                taken = tiny;
                for (int i = 20000; i--; tiny())
                    madvise(__executable_start, (char *)main - __executable_start, MADV_DONTNEED);
            }""", "true", "-Lbin", "-ltiny", "-Wl,-rpath,$ORIGIN")
        self.record("bin/app", event="page-faults:u")
        self.run_tool("objcopy", "--only-keep-debug", "bin/app", "app.debug")
        self.assertIn(b"tiny@plt", self.publish())

        # A debug file has more symbols, but none for the stubs.
        expected = self.names("names.tar")
        self.perf("buildid-cache", "--add", "app.debug")
        self.assertEqual(self.names("names.tar"), expected)


if __name__ == "__main__":
    main()
