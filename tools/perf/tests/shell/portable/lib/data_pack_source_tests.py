# SPDX-License-Identifier: GPL-2.0
"""Where perf data pack finds its files, and the commands that take a bundle."""
import http.server
import os
import re
import shutil
import signal
import subprocess
import threading

import perfdata_builder as pb
from build_id_cache_tests import Handler
from data_pack_tests import BUNDLE, DWARF, JIT, NO_ID, PROGRAM, Bundles
from perf_case import FAILS, main, needs

KERNEL_ID, MODULE_ID = "1e" * 20, "2f" * 20
TEXT, MODULE = 0xffffffff81000000, 0xffffffffc0000000
KALLSYMS = "".join(f"{address:x} T {name}\n" for address, name in (
    (TEXT, "_text"), (TEXT + 0x100, "listed_hot"), (TEXT + 0x200, "listed_cold"), (TEXT + 0x300, "listed_other"),
    (TEXT + 0x400, "listed_field"), (TEXT + 0x1000, "_etext"), (MODULE, "listed_in_module\t[mod]")))
LINES = ("-F", "ip,sym,srcline")


@needs("tar", "zstd")
class Programs(Bundles):
    @needs("dwz", "perf:dwarf")
    def test_dwz_alt_file(self):
        source = PROGRAM.replace("void NAME(leaf)", "inline __attribute__((always_inline)) static void NAME(leaf)")
        for flags in ([], [NO_ID]):
            with self.subTest(flags):
                self.compile("bin/app", source, "true", *flags)
                shutil.copy(self.dir / "bin/app", self.dir / "bin/twin")
                self.run_tool("dwz", "-m", "bin/common.debug", "-r", "bin/app", "bin/twin")
                self.record("-N", "-g", "bin/app")
                self.pack()
                shutil.rmtree(self.dir / "bin")
                # The name of an inlined function is only in the alt file.
                self.assertRegex(self.script(BUNDLE, "-F", "ip,sym,dso", "--inline"), r"true_leaf.*inlined")

    @needs("perf:debuginfod", "perf:dwarf", "objcopy")
    def test_debuginfod_only_if_allowed(self):
        self.build()
        self.run_tool("objcopy", "--only-keep-debug", "bin/app", "app.debug")
        self.run_tool("objcopy", "-S", "bin/app")
        self.record("-N", "bin/app")
        build_id = self.perf("buildid-list", "-i", "bin/app").strip()
        (self.dir / "bin/app").rename(self.dir / "served")

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.default, server.requests = 404, []
        server.answers = {f"{build_id}/executable": self.dir / "served",
                          f"{build_id}/debuginfo": self.dir / "app.debug"}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.env["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{server.server_port}/"

        self.pack(status=1)
        self.assertEqual(server.requests, [])
        self.pack("--debuginfod")
        self.env["DEBUGINFOD_URLS"] = ""
        self.assertRegex(self.script(BUNDLE, *LINES), r"true_leaf\n +source.c:")

    def test_deleted_with_no_id(self):
        self.build(NO_ID)
        self.record_staying("exec bin/app stay")
        (self.dir / "decoys/app").rename(self.dir / "bin/app")
        self.pack()
        self.assertIn("true_leaf", self.script(BUNDLE))

    @needs("namespaces")
    def test_container_that_is_gone(self):
        self.build()
        (self.dir / "box").mkdir()
        self.record("--keep-binaries", "unshare", "--mount", "sh", "-ec",
                    "mount -t tmpfs t box; mv bin/app box; exec box/app")
        shutil.copy(self.dir / "decoys/app", self.dir / "box")
        self.pack()
        shutil.rmtree(self.dir / ".debug")
        self.assertIn("true_leaf", self.script(BUNDLE))

    @needs("namespaces")
    def test_jit_map_in_a_container(self):
        source = JIT.rstrip()[:-1] + r'return write(1, "\n", 1) + read(0, name, 1); }'
        self.compile("bin/jit", source, "true", "-fno-stack-protector")
        self.record_staying("exec unshare --mount --pid --fork sh -ec 'exec 9<bin/jit; mount -t tmpfs t /tmp; "
                            "cp /dev/fd/9 /tmp/jit; exec /tmp/jit'", options=())
        self.pack()
        self.assertIn("true_jitted", self.script(BUNDLE))

    def test_jit_map_that_grew_later(self):
        with self.record_jit().open("a") as jit_map:
            jit_map.write("1000 10 later\n")
        self.pack()
        self.assertEqual(self.stderr, "")
        self.assertIn("true_jitted", self.script(BUNDLE))

        # Without the copy that perf record has kept, it may be the map of a later process.
        shutil.rmtree(self.dir / ".debug")
        self.pack(status=1)
        self.assertNotIn("true_jitted", self.script(BUNDLE))
        self.perf("--no-strict-symbols", "data", "pack", "-o", BUNDLE, "-i", "perf.data")
        self.assertIn("unverified", self.stderr)
        self.assertIn("true_jitted", self.script(BUNDLE))

    def test_symfs(self):
        self.build(NO_ID)
        self.record("bin/app")
        self.write(f"root{self.dir}/bin/app", (self.dir / "bin/app").read_bytes())
        (self.dir / "decoys/app").rename(self.dir / "bin/app")
        for folder in "usr", "lib":
            (self.dir / "root" / folder).symlink_to(f"/{folder}")
        self.pack("--symfs", "root")
        self.assertIn("true_leaf", self.script(BUNDLE))

    @needs("perf:dwarf", "perf:zstd")
    def test_threads_and_compressed_records(self):
        self.build()
        self.record("--threads", "-z", *DWARF, "bin/app")
        expected = self.script()
        self.pack()
        shutil.rmtree(self.dir / "bin")
        self.assertEqual(self.script(BUNDLE), expected)


@needs("tar", "zstd")
class Kernels(Bundles):
    """The recording is built here, and is of no kernel that runs."""

    def recording(self, build_id=KERNEL_ID, ips=(TEXT + 0x110, MODULE + 2)):
        rec = pb.Builder()
        rec.event(sample_type=pb.IP | pb.TID | pb.TIME | pb.RAW)
        rec.string_feature(pb.FEAT_OSRELEASE, "0.0-built")
        rec.mmap(-1, TEXT, 0x1000, "[kernel.kallsyms]_text", pgoff=TEXT, misc=pb.MISC_KERNEL)
        rec.mmap(-1, MODULE, 0x1000, f"{self.dir}/bin/mod.ko", misc=pb.MISC_KERNEL)
        if build_id:
            rec.build_id("[kernel.kallsyms]", build_id, misc=pb.MISC_KERNEL)
            rec.build_id(f"{self.dir}/bin/mod.ko", MODULE_ID, misc=pb.MISC_KERNEL)
        for ip in ips:
            rec.sample(ip=ip, misc=pb.MISC_KERNEL, raw=rec.u64s([TEXT + 0x408]))
        self.write("perf.data", rec.file())
        return rec

    def link(self, to, name, build_id, *flags):
        source = (f'__asm__(".text; .globl _text, {name}; .type {name}, %function;'
                  f'_text: {name}: .fill 0x200; .size {name}, 0x200");')
        self.compile(to, source, "", "-nostdlib", f"-Wl,--build-id=0x{build_id}", *flags)

    def names(self):
        return self.script(BUNDLE, "-F", "ip,sym").split()[1::2]

    def test_vmlinux_and_module(self):
        for build_id, ips in ((KERNEL_ID, (TEXT + 0x110, MODULE + 2)), (None, [TEXT + 0x110])):
            self.link("bin/vmlinux", "in_vmlinux", KERNEL_ID, "-static", f"-Wl,-e_text,-Ttext={TEXT:#x}")
            self.link("bin/mod.ko", "in_module", MODULE_ID, "-r")
            self.recording(build_id, ips)
            self.pack(status=1)
            self.assertRegex(self.stderr, r"0\.0% +\[kernel")
            for options in ([], ["--names-only"]):
                with self.subTest(build_id=build_id, options=options):
                    self.pack("-k", "bin/vmlinux", *options)
                    (self.dir / "bin").rename(self.dir / "away")
                    names = self.names()
                    (self.dir / "away").rename(self.dir / "bin")
                    self.assertEqual(names, ["in_vmlinux", "in_module"][:len(ips)])

    def test_kallsyms_names_a_module_too(self):
        for build_id in (KERNEL_ID, None):
            for options in ([], ["--names-only"]):
                with self.subTest(build_id=build_id, options=options):
                    self.recording(build_id)
                    self.pack("--kallsyms", self.write("list", KALLSYMS), *options)
                    self.assertEqual(self.names(), ["listed_hot", "listed_in_module"])
                    self.assertEqual(self.stderr, "")
                    kallsyms = next(self.unpack().rglob("kallsyms")).read_text()
                    self.assertEqual("listed_other" in kallsyms, not options)
                    self.assertIn("listed_field", kallsyms)

    def test_hidden_addresses_are_no_kallsyms(self):
        self.recording()
        self.pack("--kallsyms", self.write("list", re.sub(r"(?m)^\w+", "0" * 16, KALLSYMS)), status=1)
        self.assertNotIn("kallsyms\n", self.entries())

    def test_names_only_drops_what_is_unknown(self):
        rec = self.recording()
        rec.record(60, b"planted-a-record")
        rec.features[200] = b"planted-features"
        for recording in (rec.file(), rec.pipe()):
            self.write("perf.data", recording)
            for options, nr_kept in (([], 2), (["--names-only"], 0)):
                self.pack("--kallsyms", self.write("list", KALLSYMS), *options)
                self.assertEqual((self.unpack() / "perf.data").read_bytes().count(b"planted"), nr_kept)
                self.assertEqual(self.names(), ["listed_hot", "listed_in_module"])

    def test_kcore_dir(self):
        self.recording().directory(self.dir / "recorded")
        for name, content in (("kallsyms", KALLSYMS), ("kcore", "code"),
                              ("modules", f"mod 4096 0 - Live {MODULE:#x}\n")):
            self.write(f"recorded/kcore_dir/{name}", content)
        for options in ([], ["--names-only"]):
            self.pack(*options, source="recorded")
            self.assertEqual(self.names(), ["listed_hot", "listed_in_module"])
            self.assertEqual("/kcore\n" in self.entries(), not options)


class Readers(Bundles):
    def setUp(self):
        super().setUp()
        self.build()
        self.record("-N", "-g", "bin/app")
        self.pack()
        self.build_id = self.perf("buildid-list", "-i", "bin/app").strip()

    def test_commands(self):
        (self.dir / "decoys/app").rename(self.dir / "bin/app")
        self.perf("data", "convert", "--to-json", "out.json", "-i", BUNDLE)
        self.assertIn("true_leaf", (self.dir / "out.json").read_text())
        self.assertIn(self.build_id, self.perf("buildid-list", "-H", "-i", BUNDLE))
        self.assertIn("true_caller", self.perf("report", "--stdio", "--children", "-i", BUNDLE))
        self.assertIn("true_leaf", self.perf("--strict-symbols", "script", "-i", BUNDLE))
        self.assertEqual(list(self.dir.glob(".debug/*")), [])

    def test_writers_warn_that_the_binaries_stay_behind(self):
        folder = self.unpack()
        for command in (["inject", "-o", "out"], ["inject", "-b", "-o", "out"], ["data", "repair", "-o", "out"],
                        ["data", "convert", "--to-perf", "out", "perf.data"], ["data", "convert", "--to-perf", "out"],
                        ["data", "convert", "--time", "0.1,", "--to-perf", "out"]):
            for source, nr_warnings in (("perf.data", 0), (folder, 1), (BUNDLE, 1)):
                with self.subTest(command=command, source=source):
                    self.perf(*command, "-i", source)
                    self.assertEqual(self.stderr.count("is a bundle"), nr_warnings)

        # The advice works.
        shutil.rmtree(self.dir / "bin")
        shutil.rmtree(self.dir / ".debug", ignore_errors=True)
        self.assertIn("true_leaf", self.script("out", "--symfs", folder))
        self.pack("--symfs", folder, source="out")
        self.assertEqual(self.stderr, "")
        self.assertIn("true_leaf", self.script(BUNDLE))

    def test_buildid_cache_means_the_users_cache(self):
        self.assertIn(self.build_id, self.perf("buildid-cache", "--missing", BUNDLE))
        self.perf("buildid-cache", "--fetch", BUNDLE)
        self.assertIn(self.build_id, self.perf("buildid-cache", "--list"))

    def test_folder_of_debug_files_makes_no_bundle(self):
        self.write("run/.debug/app.debug", "")
        shutil.copy(self.dir / "perf.data", self.dir / "run")
        self.run_tool("tar", "cf", "run.tar", "run")
        self.assertIn("true_leaf", self.script("run.tar"))

    def test_zstd_has_a_checksum(self):
        self.perf("data", "pack", "-i", "perf.data", "-o", "b.tar.zst")
        data = bytearray((self.dir / "b.tar.zst").read_bytes())
        self.assertTrue(data[4] & 4)
        data[-1] ^= 1
        self.perf("script", "-i", self.write("flipped", data), status=FAILS)
        self.assertIn("checksum", self.stderr)

    def test_signal_keeps_the_earlier_bundle(self):
        before = (self.dir / BUNDLE).read_bytes()
        # The signal comes while the bundle is put together: a kallsyms that is a FIFO holds it up there.
        Kernels.recording(self)
        os.mkfifo(self.dir / "list")
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(["perf", "data", "pack", "--kallsyms", "list", "-i", "perf.data", "-o", BUNDLE],
                                  cwd=self.dir, env=self.env, stderr=subprocess.DEVNULL) as perf:
                with open(self.dir / "list", "w"):
                    perf.send_signal(number)
                    self.assertEqual(perf.wait(), -number)
            self.assertEqual((self.dir / BUNDLE).read_bytes(), before)
            self.assertEqual(list(self.dir.glob("perf-unfinished*")), [])
            self.assertEqual(list(self.tmp.iterdir()), [])


if __name__ == "__main__":
    main()
