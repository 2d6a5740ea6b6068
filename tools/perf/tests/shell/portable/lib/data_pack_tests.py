# SPDX-License-Identifier: GPL-2.0
"""perf data pack, reading its bundles, and perf data check --symbols."""
import json
import os
import re
import shutil
import struct
import time
from pathlib import Path

from perf_case import FAILS, Case, main, needs

# A decoy is the same source with other names, so that its code lies at the same addresses.
LIBRARY = """
void NAME(library)(void (*call)(void)) { call(); __asm__ volatile(""); }
"""
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
void NAME(library)(void (*call)(void));
void NAME(leaf)(void) { for (volatile int i = 0; i < 1000000; i++); }
void NAME(caller)(void) { while (clock() < CLOCKS_PER_SEC / 20) NAME(leaf)(); }
void NAME(asker)(void) { struct timespec t; for (int i = 0; i < 500000; i++) clock_gettime(CLOCK_MONOTONIC, &t); }
int main(int argc, char **argv)
{
    char secret[64];

    snprintf(secret, sizeof(secret), "%s", getenv("SECRET") ?: "");
    if (argc > 1 && !strcmp(argv[1], "vdso"))
        NAME(asker)();
    if (argc > 1 && !strcmp(argv[1], "kernel"))
        while (clock() < CLOCKS_PER_SEC / 40);
#ifdef LINKED
    NAME(library)(NAME(caller));
#endif
    NAME(caller)();
    if (argc > 1 && !strcmp(argv[1], "stay"))
        return write(1, "\n", 1) + read(0, secret, 1);
}
"""
JIT = r"""
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
extern char __start_jit[], __stop_jit[], __ehdr_start[];
__attribute__((section("jit"))) void spin(void) { for (volatile int i = 0; i < 1000000; i++); }
int main(int argc, char **argv)
{
    uint32_t size = __stop_jit - __start_jit, pid = getpid();
    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), name[64];
    struct timespec now;
    FILE *out;

    memcpy(code, __start_jit, size);
    __builtin___clear_cache(code, code + size);
    clock_gettime(CLOCK_MONOTONIC, &now);
    sprintf(name, argc > 1 ? "jit-%d.dump" : "/tmp/perf-%d.map", pid);
    out = fopen(name, "w+");
    if (argc > 1) {
        uint32_t header[10] = { 0x4A695444, 1, 40, *(uint16_t *)(__ehdr_start + 18), 0, pid };
        struct { uint32_t kind, size; uint64_t time; uint32_t pid, tid; uint64_t vma, code, length, index; } load = {
            0, sizeof(load) + 12 + size, now.tv_sec * 1000000000ULL + now.tv_nsec, pid, pid,
            (uintptr_t)code, (uintptr_t)code, size, 0
        };

        fwrite(header, 40, 1, out);
        fwrite(&load, sizeof(load), 1, out);
        fwrite("true_jitted", 12, 1, out);
        fwrite(code, size, 1, out);
        mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(out), 0);
    } else {
        fprintf(out, "%lx %x true_jitted\n", (unsigned long)code, size);
    }
    fclose(out);
    printf("%s", name);
    while (clock() < CLOCKS_PER_SEC / 20)
        ((void (*)(void))code)();
}
"""
FIELDS = ("-F", "comm,ip,sym,dso")
DWARF = ("--call-graph", "dwarf")
# With these, record leaves all the work to pack.
NO_IDS = ("--no-buildid", "--no-buildid-mmap")
NO_ID = "-Wl,--build-id=none"
BUNDLE = "profile.tar.zst"
# Longer than a tick of the clock that dates files
TICK = 0.03


@needs("cc", "perf:libelf", "perf:libarchive", "record")
class Bundles(Case):
    def setUp(self):
        super().setUp()
        self.tmp = self.dir / "tmp"
        self.tmp.mkdir()
        self.env["TMPDIR"] = str(self.tmp)

    def tearDown(self):
        self.assertEqual(list(self.tmp.iterdir()), [])

    def compile(self, to, source, prefix, *flags):
        (self.dir / to).parent.mkdir(parents=True, exist_ok=True)
        self.run_tool("cc", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", f"-DNAME(x)={prefix}_##x",
                      self.write("source.c", source), *flags, "-o", to)

    def build(self, *flags, linked=False):
        """Make bin/app, and its decoy in decoys/."""
        for folder, prefix in (("bin", "true"), ("decoys", "fake")):
            more = []
            if linked:
                for name in ("used", "unused"):
                    self.compile(f"{folder}/lib{name}.so", LIBRARY, prefix if name == "used" else name, "-shared",
                                 "-fPIC", *(["-nostartfiles"] * (name == "unused")))
                more = ["-DLINKED", f"-L{folder}", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-lused", "-lunused"]
            self.compile(f"{folder}/app", PROGRAM, prefix, *flags, *more)

    def record(self, *args, event="cpu-clock:u", **options):
        # An ordinary user may be refused the kernel's frames, even for an event that has none.
        args = ("--user-callchains", *args) if event.endswith("u") else args
        output = self.perf("record", "-q", "--no-bpf-event", "-e", event, "-F", "999", "-o", "perf.data", *args,
                           **options)
        time.sleep(TICK)
        return output

    def record_staying(self, *commands, options=NO_IDS):
        """Record commands that end in 'app stay'. They go on running until the end of the test."""
        reader, writer = os.pipe()
        self.addCleanup(os.close, writer)
        self.addCleanup(os.close, reader)
        os.mkfifo(self.dir / "ready")
        script = "".join(f"({command}) </dev/fd/{reader} >ready 2>/dev/null & read line <ready; "
                         for command in commands)
        self.record(*options, "sh", "-c", script, pass_fds=[reader])

    def record_jit(self, *args):
        """Return the path of the JIT map or the jitdump."""
        self.compile("bin/jit", JIT, "true", "-fno-stack-protector")
        (self.dir / "decoys").mkdir()
        path = self.dir / self.record("-k", "mono", "bin/jit", *args)
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def pack(self, *args, to=BUNDLE, source="perf.data", **options):
        self.perf("data", "pack", "-i", source, "-o", to, *args, **options)

    def script(self, source="perf.data", *args):
        return self.perf("script", "-i", source, *(args or FIELDS))

    def elsewhere(self, *args, binds=(), **options):
        """Run perf with another kernel ID, kallsyms, host name and home, and with the decoys in bin/."""
        notes = self.write("notes", struct.pack("III4s20s", 4, 20, 3, b"GNU", b"\xaa" * 20))
        kallsyms = self.write("kallsyms", "".join(f"{address} T {name}\n" for address, name in (
            ("ffffffff81000000", "_text"), ("ffffffff81000010", "fake_kernel"), ("ffffffffffff0000", "_etext"))))
        binds = [("decoys", "bin"), (notes, "/sys/kernel/notes"), (kallsyms, "/proc/kallsyms"), *binds]
        script = "".join(f"mount --bind {source} {target} && " for source, target in binds)
        home = self.dir / "home"
        home.mkdir(exist_ok=True)
        output = self.run_tool("unshare", "--mount", "--uts", "sh", "-c",
                               script + 'hostname elsewhere && exec perf "$@"', "-", *args,
                               env={**self.env, "HOME": str(home)}, **options)
        self.assertEqual(list(home.iterdir()), [])
        return output

    def assert_travels(self, *names, same=True, bundle=BUNDLE, fields=FIELDS, **options):
        shown = self.elsewhere("script", "-i", bundle, *fields, **options)
        self.assertEqual(self.stderr, "")
        self.assertNotIn("fake_", shown)
        for name in names:
            self.assertIn(name, shown)
        if same:
            self.assertEqual(shown, self.script("perf.data", *fields))
        return shown

    def entries(self, bundle=BUNDLE):
        return self.run_tool("tar", "tf", bundle)

    def unpack(self, bundle=BUNDLE):
        folder = self.dir / "unpacked"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.run_tool("tar", "xf", bundle, "-C", folder)
        return folder


@needs("namespaces")
class Elsewhere(Bundles):
    def test_frame_pointers(self):
        self.build(linked=True)
        self.record("-g", "bin/app")
        self.pack()
        self.assert_travels("true_leaf", "true_caller", "true_library")
        self.assertIn("true_leaf", self.elsewhere("report", "--stdio", "-i", BUNDLE))
        self.assertRegex(self.elsewhere("annotate", "--stdio", "-i", BUNDLE), r"(?s)true_leaf.*\d\.\d\d +: +[0-9a-f]+:")
        self.assertNotIn("true_", self.elsewhere("script", "-i", "perf.data", *FIELDS))

    @needs("perf:dwarf")
    def test_dwarf_with_the_vdso(self):
        self.build("-fomit-frame-pointer", linked=True)
        self.record(*DWARF, *NO_IDS, "bin/app", "vdso")
        self.pack()
        self.assert_travels("true_leaf", "true_library", "true_asker", "[vdso]", "source.c:",
                            fields=("-F", "ip,sym,dso,srcline"))

    @needs("record-kernel")
    def test_kernel(self):
        self.build()
        self.record("-g", *NO_IDS, "bin/app", "kernel", event="cpu-clock")
        for options in ([], ["--names-only"]):
            self.pack(*options)
            shown = self.assert_travels("true_leaf", same=not options, fields=(*FIELDS, "--no-inline"))
            self.assertRegex(shown, r"(?i)sys\w+ \((\[kernel|.*vmlinux)")

    def test_no_build_id(self):
        self.build(NO_ID)
        self.record("-g", "bin/app")
        self.pack()
        self.assert_travels("true_leaf", "true_caller")

    @needs("objcopy", "perf:dwarf")
    def test_separate_debug_file(self):
        for flags in ([], [NO_ID]):
            with self.subTest(flags):
                self.build(*flags)
                for folder in ("bin", "decoys"):
                    self.run_tool("objcopy", "--only-keep-debug", f"{folder}/app", f"{folder}/app.debug")
                    self.run_tool("objcopy", "-S", f"--add-gnu-debuglink={folder}/app.debug", f"{folder}/app")
                self.record("-N", "bin/app")
                self.pack()
                self.assert_travels("true_leaf", "source.c:", fields=("-F", "ip,sym,srcline"))

    def test_jit_map(self):
        path = self.record_jit()
        self.pack()
        decoy = self.write("decoy.map", path.read_text().replace("true_", "fake_"))
        self.assert_travels("true_jitted", binds=[(decoy, path)])

        # A map that the bundle lacks is not taken from the reader's machine either.
        path.unlink()
        shutil.rmtree(self.dir / ".debug", ignore_errors=True)
        self.pack(status=1)
        self.assertIn(str(path), self.stderr)
        shutil.copy(decoy, path)
        self.assertNotIn("fake_", self.script(BUNDLE))

    def test_jitdump(self):
        path = self.record_jit("dump")
        advice = self.perf("data", "check", "--symbols", "-i", "perf.data", status=1)
        self.assertIn("perf inject --jit", advice)
        self.assertNotIn("--perf-basic-prof", advice)
        self.pack()
        self.assertEqual(list(self.dir.glob("**/jitted-*")), [])
        path.unlink()
        self.assert_travels("true_jitted", same=False)
        self.pack(status=1)
        self.assertIn(path.name, self.stderr)

    def test_injected_jitdump(self):
        self.record_jit("dump")
        self.perf("inject", "-j", "-i", "perf.data", "-o", "perf.data")
        self.pack()
        self.assert_travels("true_jitted")

    def container(self, folder):
        return f"exec unshare --mount sh -c 'mount --bind {folder} bin && exec bin/app stay'"

    def test_live_container(self):
        for flags in ([], [NO_ID]):
            with self.subTest(flags):
                self.compile(f"image{len(flags)}/app", PROGRAM, "true", *flags)
                for folder in ("bin", "decoys"):
                    self.compile(f"{folder}/app", PROGRAM, "fake", *flags)
                self.record_staying(self.container(f"image{len(flags)}"))
                (self.dir / "ready").unlink()
                self.pack()
                self.assert_travels("true_leaf", same=False)
                self.assertIn("true_leaf", self.script(BUNDLE))

    def assert_both_named(self):
        shown = self.assert_travels("one_leaf", "two_leaf", same=False, fields=("-F", "pid,ip,sym"))
        named = set(re.findall(r"(\d+) +\w+ (one|two)_leaf", shown))
        self.assertEqual(len(named), 2)
        self.assertEqual(len(dict(named)), 2)

    def build_versions(self, *flags):
        for folder, prefix in (("one", "one"), ("two", "two"), ("bin", "fake"), ("decoys", "fake")):
            self.compile(f"{folder}/app", PROGRAM, prefix, *flags)

    def test_two_containers_with_one_path(self):
        self.build_versions()
        self.record_staying(self.container("one"), self.container("two"))
        self.pack()
        self.assert_both_named()

    def test_two_containers_with_one_path_and_no_ids(self):
        self.build_versions(NO_ID)
        self.record_staying(self.container("one"), self.container("two"))
        self.pack()
        self.assert_both_named()

    def test_rolling_deploy(self):
        self.build_versions()
        self.record_staying("mv one/app bin; exec bin/app stay", "mv two/app bin; exec bin/app stay")
        shutil.copy(self.dir / "decoys/app", self.dir / "next")
        (self.dir / "next").rename(self.dir / "bin/app")
        self.pack()
        self.assert_both_named()

    @needs("tar", "zstd", "bzip2")
    def test_unpacked_bundle_and_perf_archive(self):
        self.build()
        self.record("bin/app")
        self.pack()
        folder = self.unpack()
        self.assert_travels("true_leaf", bundle=folder)
        self.assert_travels("true_leaf", bundle=folder / "perf.data")
        self.assertIn("true_leaf", self.elsewhere("script", "-i", folder / "perf.data", "--symfs", folder))
        # A later recording in that folder is not the bundle's.
        self.perf("record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-o", folder / "perf.data", "decoys/app")
        self.assertIn("fake_leaf", self.script(folder / "perf.data"))
        self.perf("archive", "--all", "perf.data")
        self.assert_travels("true_leaf", bundle=next(self.dir.glob("perf.all-*")))


@needs("tar", "zstd")
class Contents(Bundles):
    def test_only_what_the_samples_need(self):
        self.build(linked=True)
        for stacks in (["-g"], DWARF):
            with self.subTest(stacks):
                self.record(*stacks, "bin/app")
                self.pack()
                self.assertIn("libused.so", self.entries())
                self.assertNotRegex(self.entries(), "libunused|kallsyms")
                self.assertIn("perf.data\n", self.entries())

    def test_suffixes_and_pipes(self):
        self.compile("bin/app", PROGRAM, "true", "-static")
        self.record("bin/app")
        expected = self.script()
        shutil.rmtree(self.dir / "bin")
        self.run_tool("strip", "-g", *self.dir.glob(".debug/**/app/*/elf"))
        for name, magic in (("b.tar.zst", b"\x28\xb5"), ("b.tar.gz", b"\x1f\x8b"), ("b.tar.xz", b"\xfd7z"),
                            ("b.tar.bz2", b"BZh"), ("b.tar", b".debug"), ("b.zip", b"PK")):
            with self.subTest(name):
                self.pack(to=name)
                self.assertTrue((self.dir / name).read_bytes().startswith(magic))
                self.assertEqual(self.script(name), expected)
        stream = self.run_bytes("perf", "inject", "-i", "perf.data", "-o", "-")
        bundle = self.run_bytes("perf", "data", "pack", "-i", "-", "-o", "-", stdin=stream)
        shutil.rmtree(self.dir / ".debug")
        self.assertEqual(self.perf("script", "-i", "-", *FIELDS, stdin=bundle), expected)
        self.pack(to="b.tar.lz4", status=2)
        self.assertIn("b.tar.lz4", self.stderr)

    def test_replaced_binary_is_listed_and_left_out(self):
        for flags, options in (([], ["-N"]), ([], NO_IDS), ([NO_ID], [])):
            with self.subTest(flags=flags, options=options):
                self.build(*flags)
                self.record(*options, "bin/app")
                (self.dir / "decoys/app").rename(self.dir / "bin/app")
                self.pack(status=1)
                self.assertRegex(self.stderr, rf"(9\d|100)\.\d% .*{self.dir}/bin/app")
                self.assertNotRegex(self.script(BUNDLE), "fake_|true_")

    def test_overwritten_in_place(self):
        self.build()
        self.record(*NO_IDS, "bin/app")
        (self.dir / "bin/app").write_bytes((self.dir / "decoys/app").read_bytes())
        self.pack(status=1)
        self.assertNotIn("fake_", self.script(BUNDLE))

    def test_mappings_get_their_ids(self):
        self.build()
        self.record(*NO_IDS, "bin/app")
        self.pack()
        build_id = self.perf("buildid-list", "-i", "bin/app").strip()
        self.assertIn(f"{build_id} {self.dir}/bin/app", self.perf("buildid-list", "-i", BUNDLE))

    def test_failure_keeps_the_earlier_bundle(self):
        self.build()
        self.record("bin/app")
        self.pack()
        before = (self.dir / BUNDLE).read_bytes()
        self.pack(source=self.write("cut", (self.dir / "perf.data").read_bytes()[:200]), status=2)
        self.pack(to="/dev/full", status=2)
        self.assertIn("No space", self.stderr)
        self.assertEqual((self.dir / BUNDLE).read_bytes(), before)
        self.assertEqual(list(self.dir.glob("perf-unfinished*")), [])

    def test_damaged_recording(self):
        self.compile("bin/app", PROGRAM, "true", "-static", "-Wl,-S")
        self.record("-N", "bin/app")
        sound = (self.dir / "perf.data").read_bytes()
        start, size = struct.unpack_from("QQ", sound, 40)
        end = start + size
        stream = self.run_bytes("perf", "inject", "-i", "perf.data", "-o", "-")
        for name, damaged in (("killed", sound[:48] + bytes(8) + sound[56:end]), ("cut", sound[:end - 300]),
                              ("holed", sound[:end - 600] + bytes(200) + sound[end - 400:]),
                              ("stream", stream[:-300])):
            self.write(name, damaged)
            expected = self.perf("script", "-i", name, *FIELDS, status=range(1, 256))
            self.assertIn("true_leaf", expected)
            for source, options in ((name, []), ("-", ["--names-only"]), (name, ["--time", "0.1,"])):
                with self.subTest(name, options=options):
                    self.pack(*options, source=source, stdin=damaged, status=1)
                    self.assertIn("only what is intact", self.stderr)
                    self.assertNotRegex(self.stderr, f"repair|lacks|{self.tmp}")
                    shown = self.perf("script", "-i", BUNDLE, *FIELDS, status=FAILS)
                    self.assertEqual(shown.replace("(/app)", f"({self.dir}/bin/app)"), expected)
                    self.assertIn("packed from a damaged recording", self.stderr)
                    (self.dir / BUNDLE).unlink()

    def test_diff_of_two_bundles(self):
        for prefix in ("one", "two"):
            self.compile("bin/app", PROGRAM, prefix)
            self.record("-N", "bin/app")
            self.pack(to=prefix + ".tar")
        shutil.rmtree(self.dir / "bin")
        shown = self.perf("diff", "one.tar", "two.tar")
        self.assertIn("one_leaf", shown)
        self.assertIn("two_leaf", shown)


@needs("tar", "zstd", "readelf", "perf:dwarf")
class NamesOnly(Bundles):
    def test_same_stacks_with_no_code_and_no_secret(self):
        self.build(linked=True)
        self.env["SECRET"] = "hunter2-planted"
        self.record("-e", "task-clock/call-graph=no/u", "bin/app", "hunter2-planted",
                    event="cpu-clock/call-graph=dwarf/u")
        self.pack(to="full.tar.zst")
        self.assertIn(b"hunter2-planted", (self.unpack("full.tar.zst") / "perf.data").read_bytes())
        # Even a bundle can be packed again, on a machine that has nothing else.
        expected = self.script("perf.data", "-F", "ip,sym,dso", "--no-inline")
        shutil.rmtree(self.dir / "bin")
        shutil.rmtree(self.dir / ".debug")
        self.pack("--names-only", source="full.tar.zst")

        # This machine may have the debug file of a system library.
        shown = self.script(BUNDLE, "-F", "ip,sym,dso", "--no-inline")
        self.assertEqual(self.stderr, "")
        self.assertIn("true_library", shown)
        self.assertEqual(*(re.findall(r"(\S+) \((?:.*/)?(.*)\)", text) for text in (shown, expected)))
        self.assertLess((self.dir / BUNDLE).stat().st_size * 5, (self.dir / "full.tar.zst").stat().st_size)
        for path in filter(Path.is_file, self.unpack().rglob("*")):
            self.assertNotIn(b"hunter2-planted", path.read_bytes())
            if path.name not in ("perf.data", "bundle-stamp", "bundle-names-only"):
                self.assertNotRegex(self.run_tool("readelf", "-SW", path), r"\.(text|rodata|data|debug_\w+) +PROGBITS")


class CheckSymbols(Bundles):
    def check(self, source="perf.data", **options):
        answer = json.loads(self.perf("data", "check", "--symbols", "--json", "-i", source, **options))
        return {Path(binary["path"]).name: binary for binary in answer["binaries"]}

    @needs("perf:dwarf", "strip")
    def test_found_stripped_and_missing(self):
        self.build(linked=True)
        self.run_tool("strip", "-g", "bin/libused.so")
        self.record("-N", *DWARF, "bin/app")
        found = self.check()
        app, library = found["app"], found["libused.so"]
        self.assertNotIn("libunused.so", found)
        self.assertEqual([app[key] for key in ("status", "file", "build_id", "names", "unwind", "lines")],
                         ["found", f"{self.dir}/bin/app", self.perf("buildid-list", "-i", "bin/app").strip(),
                          True, True, True])
        self.assertGreater(app["percent"], 80)
        self.assertEqual([library[key] for key in ("samples", "names", "lines")], [0, True, False])
        self.assertGreater(library["stacks"], app["samples"] * 0.8)

        self.pack()
        (self.dir / "decoys/app").rename(self.dir / "bin/app")
        self.assertEqual(self.check(status=1)["app"]["status"], "missing")
        self.assertRegex(self.perf("data", "check", "--symbols", "-i", "perf.data", status=1),
                         r"% .*bin/app\n.*\n +missing")
        self.assertEqual(self.check(BUNDLE)["app"]["status"], "found")
        self.pack("--names-only", source=BUNDLE, to="names.tar")
        self.assertEqual([self.check("names.tar")["app"][key] for key in ("names", "unwind", "lines")],
                         [True, False, False])

    @needs("strip")
    def test_stripped_program_claims_no_names(self):
        self.build()
        self.run_tool("strip", "bin/app")
        self.record("-N", "bin/app")
        self.assertRegex(self.perf("data", "check", "--symbols", "-i", "perf.data", status=1),
                         r"found: .*bin/app\n +gives: +names for \d+ of its \d+ samples, ")

    def test_unverified(self):
        self.build(NO_ID)
        self.record("bin/app")
        self.assertEqual(self.check()["app"]["build_id"], None)
        (self.dir / "decoys/app").rename(self.dir / "bin/app")
        self.assertEqual(self.check(status=1)["app"]["status"], "unverified")


if __name__ == "__main__":
    main()
