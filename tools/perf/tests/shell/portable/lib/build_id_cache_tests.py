# SPDX-License-Identifier: GPL-2.0
"""What the build-id cache keeps, how it is shared, and what --fetch and perf archive say of a failure."""
import http.server
import itertools
import os
import re
import resource
import shutil
import signal
import subprocess
import tarfile
import threading
from pathlib import Path

import perfdata_builder as pb
from build_id_programs import BASE, KERNEL_TEXT, MD5, SHA1, function_offset, program, put
from perf_case import Case, main, needs

ARCHIVE = Path(__file__).resolve().parents[4] / "perf-archive.sh"
SHARED_TYPES = "#include <stdio.h>\nFILE copy; int main(void) { return !stdout; }\n"


@needs("cc", "objcopy", "objdump", "perf:libelf")
class CacheCase(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.dir / ".debug"
        self.full = put(program(SHA1), self.dir / "full")
        for name, option in [("stripped", "--strip-all"), ("symtab", "--strip-debug"), ("debug", "--only-keep-debug")]:
            self.run_tool("objcopy", option, self.full, self.dir / name)
        self.recording((SHA1, "/gone/prog"))

    def recording(self, *binaries):
        rec = pb.Builder()
        rec.event()
        for nr, (build_id, path) in enumerate(binaries, 1):
            rec.mmap2(100, nr * BASE, 0x100000, str(path), build_id=build_id)
            rec.sample(ip=nr * BASE + function_offset(program(SHA1)) + 4)
        self.write("perf.data", rec.file())

    def entry(self, build_id=SHA1):
        return self.cache / ".build-id" / build_id[:2] / build_id[2:]

    def held(self, build_id=SHA1):
        return {path.name: path.read_bytes() for path in self.entry(build_id).iterdir() if path.name != "probes"}

    def files(self, **names):
        return {role: (self.dir / name).read_bytes() for role, name in names.items()}

    def assertNamed(self):
        self.assertIn("right_name", self.perf("script", "-i", "perf.data", "-F", "ip,sym"))

    def archive(self, *args, **options):
        return self.run_tool("bash", ARCHIVE, *args, **options) if ARCHIVE.exists() else \
            self.perf("archive", *args, **options)

    def dwz(self):
        """Make the program "one", whose alt file is "alt". Returns the IDs of both."""
        for name in ["one", "two"]:
            self.run_tool("cc", "-g", "-Wl,--build-id", "-o", name, self.write(name + ".c", SHARED_TYPES))
        self.run_tool("dwz", "-m", "alt", "-M", "alt", "one", "two")
        return [self.perf("buildid-list", "-i", name).strip() for name in ["one", "alt"]]

    def small_files(self):
        """For preexec_fn: writes fail, as on a full disk."""
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))


class Add(CacheCase):
    def add(self, *names, **options):
        for name in names:
            self.perf("buildid-cache", "--add", name, **options)

    def test_any_order(self):
        for names, elf in [(["stripped", "debug"], "stripped"), (["stripped", "symtab", "debug"], "symtab"),
                           (["stripped", "debug", "full"], "full")]:
            for order in itertools.permutations(names):
                with self.subTest(order=order):
                    shutil.rmtree(self.cache, ignore_errors=True)
                    self.add(*order)
                    expected = self.files(elf=elf) if elf == "full" else self.files(elf=elf, debug="debug")
                    self.assertTrue(expected.items() <= self.held().items())
                    self.assertNamed()

    def test_stripped_in_place(self):
        self.add("full")
        self.full.write_bytes((self.dir / "stripped").read_bytes())
        self.add("full")
        self.assertNamed()

    def old_entry(self, source, file):
        put(self.dir / source, self.cache / "old" / SHA1 / file)
        self.entry().parent.mkdir(parents=True)
        self.entry().symlink_to(f"../../old/{SHA1}")

    def test_debug_file_in_place_of_the_program(self):
        self.old_entry("debug", "elf")
        self.add("stripped")
        self.assertTrue(self.held() == self.files(elf="stripped", debug="debug"))

    def test_entry_that_is_a_file(self):
        self.old_entry("full", "")
        self.add("stripped")
        self.assertTrue(self.held() == self.files(elf="full"))

    def test_fetch_opens_up_an_old_download(self):
        self.old_entry("full", "elf")
        private = self.dir / "private"
        os.link(self.entry() / "elf", private)
        private.chmod(0o400)
        self.perf("buildid-cache", "--fetch=perf.data", umask=0o022)
        self.assertEqual([path.stat().st_mode & 0o777 for path in (self.entry() / "elf", private)], [0o755, 0o400])
        self.assertNamed()

    def test_bad_link(self):
        (self.dir / "outside").mkdir()
        for target in ["../../nowhere", "../../../outside"]:
            shutil.rmtree(self.cache, ignore_errors=True)
            self.entry().parent.mkdir(parents=True)
            self.entry().symlink_to(target)
            self.add("full")
            self.assertNamed()
            self.assertEqual(list((self.dir / "outside").iterdir()), [])

    def test_errors(self):
        for name, cause in [("none", "No such file"), (".", "Is a directory"), (program(""), "no build ID")]:
            for option in ["--add", "--update"]:
                self.perf("buildid-cache", option, name, status=1)
                self.assertIn(cause, self.stderr)
        self.add("full", status=1, preexec_fn=self.small_files)
        self.assertIn("File too large", self.stderr)
        self.assertEqual([path for path in self.cache.rglob("*") if path.is_file() or path.is_symlink()], [])
        self.add("none,full", status=1)
        self.assertNamed()

    def test_parallel(self):
        self.recording((SHA1, self.dir / "symtab"))
        jobs = [["--add", "stripped"], ["--add", "debug"], ["--fetch=perf.data"]] * 3
        for _ in range(4):
            shutil.rmtree(self.cache, ignore_errors=True)
            running = [self.start("perf", "buildid-cache", *job, stderr=subprocess.DEVNULL) for job in jobs]
            self.assertEqual([job.wait() for job in running], [0] * len(jobs))
            self.assertTrue(self.held() == self.files(elf="symtab", debug="debug"))

    @needs("dwz", "record")
    def test_record_caches_the_alt_file(self):
        alt = self.dwz()[1]
        self.perf("record", "--no-bpf-event", "--buildid-all", "-e", "cpu-clock:u", "-o", "out", "./one")
        self.assertTrue(self.held(alt) == self.files(debug="alt"))

    @needs("dwz", "tar", "bzip2")
    def test_alt_file(self):
        one, alt = self.dwz()
        self.add("one")
        self.assertTrue(self.held(alt) == self.files(debug="alt"))
        self.recording((one, "/gone/one"))
        self.archive()
        shutil.rmtree(self.cache)
        self.archive("--unpack")
        self.assertTrue(self.held(alt) == self.files(debug="alt"))


@needs("root", "setpriv")
class Kallsyms(CacheCase):
    def test_hidden_addresses(self):
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        if self.run_tool(*nobody, "grep", "-m1", " T ", "/proc/kallsyms").split()[0].strip("0"):
            self.skipTest("every user sees the kernel's addresses")
        kernel = self.perf("buildid-list", "-k").strip()
        rec = pb.Builder()
        rec.event()
        rec.mmap(-1, KERNEL_TEXT, 0x1000000, "[kernel.kallsyms]_text", pgoff=KERNEL_TEXT, misc=pb.MISC_KERNEL)
        rec.build_id("[kernel.kallsyms]", kernel, misc=pb.MISC_KERNEL)
        self.write("perf.data", rec.file())
        self.dir.chmod(0o777)
        perf = put(Path(shutil.which("perf")), self.dir / "perf")

        self.assertIn(kernel, self.run_tool(*nobody, perf, "buildid-cache", "-f", "--fetch=perf.data", status=1))
        self.assertIn("no addresses", self.stderr)
        self.assertEqual(list(self.cache.rglob("kallsyms")), [])

        cached = self.write(f".debug/[kernel.kallsyms]/{kernel}/kallsyms", "0000000000000000 T _text\n")
        self.entry(kernel).symlink_to(f"../../[kernel.kallsyms]/{kernel}")
        self.assertIn(kernel, self.perf("buildid-cache", "-M", "perf.data"))
        self.assertRegex(self.perf("buildid-list", "--cached", "-i", "perf.data"), "^- ")
        self.perf("buildid-cache", "--fetch=perf.data")
        self.assertRegex(cached.read_text(), "(?m)^0*[1-9a-f][0-9a-f]* T _s?text")


class Handler(http.server.BaseHTTPRequestHandler):
    """An answer is a file, an HTTP status, "hang", "cut", or a function that returns one of these."""

    def do_GET(self):
        self.server.requests.append(self.path)
        answer = self.server.answers.get(self.path[len("/buildid/"):], self.server.default)
        answer = answer() if callable(answer) else answer
        if answer == "hang":
            self.rfile.read(1)
        elif isinstance(answer, int):
            self.send_error(answer)
        else:
            body = b"short" if answer == "cut" else answer.read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body) + (answer == "cut")))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@needs("perf:debuginfod")
class Download(CacheCase):
    def serve(self, default=404, **files):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.default, server.requests = default, []
        server.answers = {f"{SHA1}/{kind}": answer for kind, answer in files.items()}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def command(self, *servers):
        urls = " ".join(f"http://127.0.0.1:{server.server_port}/" for server in servers)
        return ["perf", "buildid-cache", f"--debuginfod={urls}", "--fetch=perf.data"]

    def fetch(self, *servers, **options):
        return self.run_tool(*self.command(*servers), **options)

    def test_causes(self):
        for answer in 404, 401, 500, 503, "cut":
            self.assertIn(SHA1, self.fetch(self.serve(answer), status=1))
            self.assertIn("lacks it, or failed to send it", self.stderr)

    def test_full_disk(self):
        self.fetch(self.serve(executable=self.full), status=1, preexec_fn=self.small_files)
        self.assertIn("no space left", self.stderr)

    def test_debuginfo_comes_later(self):
        self.fetch(self.serve(executable=self.dir / "stripped"))
        self.assertIn("downloaded, without debuginfo", self.stderr)
        self.fetch(self.serve(503))
        self.assertIn("without debuginfo", self.stderr)
        self.fetch(self.serve(debuginfo=self.dir / "debug"))
        self.assertNamed()
        self.assertEqual([path.name for path in self.cache.glob(".*")], [".build-id"])

    def test_modes(self):
        self.fetch(self.serve(executable=self.dir / "stripped", debuginfo=self.dir / "debug"),
                   preexec_fn=lambda: os.umask(0o022))
        self.assertEqual([(self.entry() / name).stat().st_mode & 0o777 for name in ["elf", "debug"]], [0o755, 0o644])

    def test_hung_server_is_waited_for_once(self):
        self.env.update(DEBUGINFOD_TIMEOUT="1", DEBUGINFOD_RETRY_LIMIT="0")
        self.recording((MD5, "/gone/a"), ("11" * 20, "/gone/b"), (SHA1, "/gone/c"))
        hung = self.serve("hang")
        self.fetch(hung, status=1)
        self.assertEqual(len(hung.requests), 1)
        self.assertEqual(self.stderr.count("timed out"), 3)

    def test_hung_server_does_not_hide_another(self):
        self.env.update(DEBUGINFOD_TIMEOUT="1", DEBUGINFOD_RETRY_LIMIT="0")
        self.recording(("11" * 20, "/gone/b"), (SHA1, "/gone/c"))
        self.assertNotIn(SHA1, self.fetch(self.serve("hang"), self.serve(executable=self.full), status=1))
        self.assertNamed()

    def test_parallel(self):
        command = self.command(self.serve(executable=self.dir / "stripped", debuginfo=self.dir / "debug"))
        jobs = [self.start(*command, stderr=subprocess.PIPE) for _ in range(8)]
        said = [job.communicate()[1] for job in jobs]
        self.assertEqual([job.returncode for job in jobs], [0] * len(jobs), said)
        self.assertTrue(self.held() == self.files(elf="stripped", debug="debug"))

    def fetch_beside_other_client(self, its_download, **options):
        """Replace the downloaded program while perf waits for the debuginfo."""
        def debuginfo():
            self.write("its_download", its_download).replace(self.dir / "client" / SHA1 / "executable")
            return self.dir / "debug"

        self.fetch(self.serve(executable=self.dir / "stripped", debuginfo=debuginfo), **options)

    def test_other_client_downloads_the_same(self):
        self.fetch_beside_other_client((self.dir / "stripped").read_bytes())
        self.assertTrue(self.held() == self.files(elf="stripped", debug="debug"))

    def test_other_client_downloads_another_build(self):
        other = (self.dir / "stripped").read_bytes().replace(bytes.fromhex(SHA1), b"1" * 20)
        self.fetch_beside_other_client(other, status=1)
        self.assertEqual(list(self.cache.rglob("elf")), [])

    @needs("dwz")
    def test_alt_file(self):
        one, alt = self.dwz()
        self.recording((one, "/gone/one"))
        server = self.serve()
        server.answers[f"{one}/executable"] = self.dir / "one"
        self.fetch(server)
        self.assertIn("without its dwz alt file", self.stderr)
        server.answers[f"{alt}/debuginfo"] = self.dir / "alt"
        self.fetch(server)
        self.assertTrue(self.held(alt) == self.files(debug="alt"))


@needs("tar", "bzip2")
class Archive(CacheCase):
    def while_tar_reads(self, command):
        """Have bzip2 run a command when tar is in the middle of the cached file."""
        with open(self.full, "ab") as file:
            file.write(bytes(2 << 20))
        self.perf("buildid-cache", "--add", "full")
        self.write("bin/bzip2", f"""#!/bin/sh
            [ $# = 0 ] || exec {shutil.which("bzip2")} "$@"
            (dd bs=64k count=1 iflag=fullblock status=none; sleep 0.05; {command}; cat) | {shutil.which("bzip2")}
            """).chmod(0o755)
        self.env["PATH"] = f"{self.dir}/bin:{self.env['PATH']}"

    def test_linked_meanwhile(self):
        self.while_tar_reads(f"ln {self.entry()}/elf {self.dir}/other")
        self.archive()
        with tarfile.open(self.dir / "perf.data.tar.bz2") as tar:
            self.assertTrue(tar.extractfile(f"{str(self.full)[1:]}/{SHA1}/elf").read() == self.full.read_bytes())

    def test_overwritten_meanwhile(self):
        self.while_tar_reads(f"cp {self.dir}/stripped {self.entry()}/elf")
        self.archive(status=1)
        self.assertEqual(list(self.dir.glob("*.tar*")), [])

    def test_unpack_keeps_the_better_file(self):
        for packed, cached in itertools.permutations(["stripped", "full"]):
            shutil.rmtree(self.cache, ignore_errors=True)
            self.perf("buildid-cache", "--add", put(self.dir / packed, self.dir / "prog"))
            self.archive()
            shutil.rmtree(self.cache)
            self.perf("buildid-cache", "--add", put(self.dir / cached, self.dir / "prog"))
            before = sorted(self.cache.rglob("*"))
            self.archive("--unpack")
            self.assertTrue(self.held() == self.files(elf="full"))
            self.assertEqual(sorted(self.cache.rglob("*")), before)

    def test_help(self):
        self.assertEqual(set(re.findall("--[a-z-]+", self.archive("-h"))), {"--all", "--exclude-buildids", "--unpack"})
        self.archive("--unknown", status=1)
        self.assertIn("Usage", self.stderr)

    def test_advice_works(self):
        self.perf("buildid-cache", "--add", "full")
        shutil.copy(self.dir / "perf.data", self.dir / "run1")
        for args in [["run1"], ["--all"]]:
            advice = re.search(r"\$ perf archive (.*)", self.archive(*args)).group(1)
            shutil.rmtree(self.cache)
            self.archive(*advice.split(), stdin=b"y\n")
            self.assertNamed()


if __name__ == "__main__":
    main()
