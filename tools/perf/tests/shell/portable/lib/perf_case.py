# SPDX-License-Identifier: GPL-2.0
"""What the Python tests share: a scratch home, a way to run programs, and the rule for skips.

    @needs("cc", "perf:libelf", "record")
    class Names(Case):
        def test_one(self):
            self.assertIn("main", self.perf("script", "-i", self.write("in", data)))

    if __name__ == "__main__":
        main()

A shell test runs the module, with the classes to run as its arguments.
"""
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# Any exit status but 0, and not a signal
FAILS = range(1, 256)
# Any exit status, but not a signal
EXITS = range(256)
# An older perf to compare with
OLD_PERF = os.environ.get("OLD_PERF", "/usr/bin/perf")
PERMISSIONS = {
    "record": ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "-", "true"],
    "record-kernel": ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock:k", "-o", "-", "true"],
    # A 64-bit kernel refuses the registers that a 32-bit perf asks for.
    "record-stacks": ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "--call-graph", "dwarf",
                      "-o", "-", "true"],
    "namespaces": ["unshare", "--mount", "--uts", "--pid", "--fork", "true"],
}


@functools.lru_cache(maxsize=None)
def has(need):
    """A need is a program, perf:FEATURE, root, or one of PERMISSIONS."""
    if need == "root":
        return os.geteuid() == 0
    probe = ["perf", "check", "feature", "-q", need[5:]] if need.startswith("perf:") else PERMISSIONS.get(need)
    if not probe:
        return bool(shutil.which(need))
    with tempfile.TemporaryDirectory() as home:
        return bool(shutil.which(probe[0])) and not subprocess.run(
            probe, capture_output=True, env={**os.environ, "HOME": home}).returncode


def needs(*wanted):
    """Skip a test, or a class of them, unless has() holds for all of these."""
    def decorate(test):
        name = "setUp" if isinstance(test, type) else None
        inner = getattr(test, name) if name else test

        @functools.wraps(inner)
        def checked(self, *args):
            missing = [need for need in wanted if not has(need)]
            if missing:
                self.skipTest("needs " + ", ".join(missing))
            return inner(self, *args)

        if not name:
            return checked
        setattr(test, name, checked)
        return test
    return decorate


class Case(unittest.TestCase):
    """Each test gets a new folder, self.dir, which is the home and the working folder of all that it runs."""
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="perf-test.")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()
        self.env = {name: value for name, value in os.environ.items()
                    if not re.search("^DEBUGINFOD|^PERF_(BUILDID_DIR|CONFIG)|_PROXY$", name.upper())}
        self.env.update(HOME=str(self.dir), DEBUGINFOD_URLS="", DEBUGINFOD_CACHE_PATH=str(self.dir / "client"))

    def write(self, name, data):
        """Put bytes or text into a file below self.dir, and return its path."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(data) if isinstance(data, str) else data)
        return path

    def start(self, *command, **options):
        """Return a command as it runs. It is killed if it outlives the test."""
        process = subprocess.Popen([str(word) for word in command], **{"env": self.env, "cwd": self.dir, **options})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def complete(self, *command, status=0, stdin=b"", **options):
        """Return a finished command, whose exit status must be status, or in it. Threads may call this."""
        options = {"env": self.env, "cwd": self.dir, "stdout": subprocess.PIPE, "timeout": 120, **options}
        done = subprocess.run([str(word) for word in command], input=stdin, stderr=subprocess.PIPE, **options)
        done.stderr = done.stderr.decode(errors="replace")
        self.assertIn(done.returncode, [status] if isinstance(status, int) else status, (command, done.stderr))
        return done

    def run_bytes(self, *command, **options):
        """The same as complete(), but it returns the output, and sets self.stderr and self.status."""
        done = self.complete(*command, **options)
        self.status, self.stderr = done.returncode, done.stderr
        return done.stdout

    def run_tool(self, *command, **options):
        """The same as run_bytes(), for output that is text."""
        return (self.run_bytes(*command, **options) or b"").decode(errors="replace")

    def perf(self, *args, **options):
        return self.run_tool("perf", *args, **options)


def main(**options):
    """Exit as perf test expects: with 2 if no test has run. Add a line for each skip to the file $PERF_TEST_SKIPS."""
    result = unittest.main(exit=False, verbosity=2, **options).result
    with open(os.environ.get("PERF_TEST_SKIPS", os.devnull), "a") as skips:
        skips.writelines(f"{test.id().removeprefix('__main__.')}: {reason}\n" for test, reason in result.skipped)
    sys.exit(1 if not result.wasSuccessful() else 2 if len(result.skipped) >= result.testsRun else 0)
