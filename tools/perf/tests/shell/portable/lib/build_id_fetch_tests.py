# SPDX-License-Identifier: GPL-2.0
"""Getting a binary into the cache: by perf record, and by --fetch from a server."""
import re
import shutil
import socket
import subprocess
import time
import urllib.request

from build_id_programs import IDS, MD5, SHA1, SHA256, program, put
from build_id_tests import IdCase, padded, spellings
from perf_case import FAILS, main, needs


@needs("perf:debuginfod")
class Fetch(IdCase):
    """The debuginfod client takes a directory for a server."""

    def serve(self, source, name, kind="executable"):
        put(source, self.dir / "server/buildid" / name / kind)

    def fetch(self, **options):
        return self.perf("buildid-cache", f"--debuginfod=file://{self.dir}/server", f"--fetch={self.data}", **options)

    def test_sizes(self):
        def check(own, recorded, name):
            self.recording(own, recorded)
            self.serve(program(own), name)
            self.assertEqual(self.fetch(), "")
            self.assertIn(f"[1/1] {recorded}", self.stderr)
            self.assertEqual(self.entries(), [own[:40]])
            self.assertNamed()
        self.each([(own, recorded, own[:40]) for own, recorded in spellings()], check)
        self.each([(own, own, padded(own)) for own in IDS[:2]], check)

    def test_long_id_cannot_be_asked_for(self):
        self.recording(SHA256, SHA256[:40])
        self.serve(program(SHA256), SHA256)
        self.assertEqual(self.fetch(status=FAILS).split(), [SHA256[:40], str(self.prog)])

    def test_stripped(self):
        self.recording(SHA1, SHA1, mmap2=True)
        self.run_tool("objcopy", "--strip-all", program(SHA1), self.dir / "stripped")
        self.run_tool("objcopy", "--only-keep-debug", program(SHA1), self.dir / "debug")
        self.serve(self.dir / "stripped", SHA1)
        self.fetch()
        self.assertUnnamed()
        shutil.rmtree(self.dir / "client")
        self.serve(self.dir / "debug", SHA1, "debuginfo")
        self.fetch()
        self.assertNamed()

    def test_only_debuginfo(self):
        self.recording(MD5, padded(MD5))
        self.run_tool("objcopy", "--only-keep-debug", program(MD5), self.dir / "debug")
        self.serve(self.dir / "debug", MD5, "debuginfo")
        self.fetch()
        self.assertIn("debuginfo only", self.stderr)
        self.assertFalse((self.link(MD5) / "elf").exists())
        self.assertNamed()

    def test_wrong_file(self):
        def check(source):
            self.recording(SHA1, SHA1)
            self.serve(source, SHA1)
            self.assertEqual(self.fetch(status=FAILS).split(), [SHA1, str(self.prog)])
            self.assertEqual(self.entries(), [])
            self.serve(program(SHA1), SHA1)
            self.serve(source, SHA1, "debuginfo")
            self.fetch()
            self.assertFalse((self.link(SHA1) / "debug").exists())
            self.assertNamed()
        self.each([(program(MD5, "wrong_name"),), (program(""),), (__file__,)], check)

    def test_recorded_path_stays_in_the_cache(self):
        self.recording(SHA1, SHA1, "/../outside\x1b")
        self.serve(program(SHA1), SHA1)
        self.fetch()
        self.assertNotIn("\x1b", self.stderr)
        self.assertEqual(list(self.dir.glob("outside*")), [])
        self.assertNamed()

    def test_settings(self):
        self.recording(SHA1, SHA1)
        self.serve(program(SHA1), SHA1)
        self.env["DEBUGINFOD_URLS"] = f"file://{self.dir}/server"
        self.perf("buildid-cache", "--fetch", self.data, status=FAILS)
        self.assertIn("--debuginfod", self.stderr)
        self.perf("buildid-cache", "--debuginfod", "--fetch", self.data)
        shutil.rmtree(self.cache)
        (self.dir / ".perfconfig").write_text(f"[buildid-cache]\ndebuginfod = {self.env.pop('DEBUGINFOD_URLS')}\n")
        self.perf("buildid-cache", "--fetch", self.data)
        self.assertEqual(self.entries(), [SHA1])


@needs("record")
class Recorded(IdCase):
    def record(self, *args):
        self.perf("record", "-e", "cpu-clock:u", "-o", self.data, *args, self.prog)


class Record(Recorded):
    def test_upgraded_binary(self):
        def check(own, *args):
            put(program(own), self.prog)
            self.record(*args)
            self.assertRegex(self.perf("buildid-list", "-i", self.data), f"{own[:40]} +{re.escape(str(self.prog))}")
            self.prog.unlink()
            put(program("99" * (len(own) // 2), "wrong_name"), self.prog)
            self.assertNotIn("wrong_name", self.names())
            self.assertEqual("right_name" in self.names(), "-N" not in args)
        self.each([(IDS[0],), (SHA256,), (SHA256, "-N")], check)


# Older debuginfod has no option to listen only on loopback.
BIND_LOOPBACK = """
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *any, socklen_t len)
{
    union { struct sockaddr any; struct sockaddr_in v4; struct sockaddr_in6 v6; } to;

    if (any->sa_family == AF_INET) {
        to.v4 = *(const struct sockaddr_in *)any;
        inet_pton(AF_INET, "127.0.0.1", &to.v4.sin_addr);
        any = &to.any;
    } else if (any->sa_family == AF_INET6) {
        to.v6 = *(const struct sockaddr_in6 *)any;
        inet_pton(AF_INET6, "::ffff:127.0.0.1", &to.v6.sin6_addr);
        any = &to.any;
    }
    return syscall(SYS_bind, fd, any, len);
}
"""


@needs("debuginfod", "perf:debuginfod")
class Debuginfod(Recorded):
    def start_server(self, directory, build_id):
        self.run_tool("cc", "-shared", "-fPIC", "-o", "bind.so", "-xc", "-", stdin=BIND_LOOPBACK.encode())
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        server = self.start("debuginfod", "-F", "-d", ":memory:", "-p", port, directory,
                            env={**self.env, "LD_PRELOAD": str(self.dir / "bind.so")},
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        url = f"http://127.0.0.1:{port}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(300):
            try:
                direct.open(f"{url}/buildid/{build_id}/executable", timeout=10).close()
                return url
            except OSError:
                self.assertIsNone(server.poll(), "debuginfod exited")
                time.sleep(0.1)
        self.fail("debuginfod did not index the program")

    def test_whole_story(self):
        put(program(SHA1), self.prog)
        self.record("-B", "--no-buildid-mmap")
        self.prog.unlink()
        self.assertNotIn("right_name", self.names())

        url = self.start_server(put(program(SHA1), self.dir / "server/prog").parent, SHA1)
        self.data.rename(self.dir / "bare.data")
        self.perf("inject", "-b", f"--known-build-ids={SHA1} {self.prog}", "-i", "bare.data", "-o", self.data)
        self.assertNotIn("right_name", self.names())
        self.assertEqual(self.perf("buildid-cache", f"--debuginfod={url}", f"--fetch={self.data}"), "")
        self.assertIn("right_name", self.perf("report", "--stdio", "-i", self.data))


if __name__ == "__main__":
    main()
