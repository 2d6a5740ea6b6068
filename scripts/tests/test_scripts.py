#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Tests of scripts/, on a toy kernel and a loopback mirror. Prints `ok|not ok NAME` for each."""
import functools
import hashlib
import http.server
import os
import pathlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import threading
import traceback

SCRIPTS = pathlib.Path(__file__).resolve().parents[1]
LINES = "".join(f"line {n}\n" for n in range(40))


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def snapshot(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


class Project:
    """A copy of the scripts with an empty series, and a mirror that has Linux 7.3.8."""

    def __init__(self, top):
        self.top, self.root, self.tree = top, top / "project", top / "project/build/linux"
        self.patches, self.mirror = self.root / "patches", top / "mirror/v7.x"
        shutil.copytree(SCRIPTS, self.root / "scripts")
        write(self.patches / "series", "")
        for topic in "one", "two":
            write(self.patches / topic / "cover-letter.txt", f"Topic {topic}\n\nWhy it is needed.\n")
        write(self.patches / "base", "7.3.8\n")
        self.kernel = self.publish(8)
        self.server = http.server.HTTPServer(
            ("127.0.0.1", 0), functools.partial(QuietHandler, directory=self.mirror.parent))
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(top),
                    "KERNEL_MIRROR": f"http://127.0.0.1:{self.server.server_port}"}
        write(top / ".gitconfig", "[user]\nname = Test\nemail = test@example.org\n")

    def publish(self, sublevel, perf_c=LINES):
        kernel = self.top / f"linux-7.3.{sublevel}"
        write(kernel / "Makefile", f"VERSION = 7\nPATCHLEVEL = 3\nSUBLEVEL = {sublevel}\ninclude absent\n")
        write(kernel / "tools/perf/MANIFEST", "tools/perf\narch/*/wanted.h\n")
        write(kernel / "tools/perf/perf.c", perf_c)
        for name in "arch/x86/wanted.h", "arch/x86/other.h", "drivers/a.c", "tools/perf/Documentation/perf.txt":
            write(kernel / name, "text\n")
        self.mirror.mkdir(parents=True, exist_ok=True)
        tarball = self.mirror / f"{kernel.name}.tar.xz"
        with tarfile.open(tarball, "w:xz", preset=0) as tar:
            tar.add(kernel, kernel.name)
        with open(self.mirror / "sha256sums.asc", "a") as sums:
            print(hashlib.sha256(tarball.read_bytes()).hexdigest(), "", tarball.name, file=sums)
        return kernel

    def run(self, *command, fails=False, stdin="", **env):
        done = subprocess.run(command, cwd=self.root, env={**self.env, **env}, text=True, input=stdin,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert bool(done.returncode) == fails, f"{command} exits {done.returncode}:\n{done.stdout}"
        return done.stdout

    def series(self, *args, **options):
        return self.run("scripts/series", *args, **options)

    def git(self, *args):
        return self.run("git", "-C", self.tree, *args)

    def edit(self, old, new):
        path = self.tree / "tools/perf/perf.c"
        path.write_text(path.read_text().replace(f"{old}\n", f"{new}\n"))

    def commit(self, subject):
        self.git("add", "-A")
        self.git("commit", "-m", subject)

    def export_three_patches(self):
        self.series("import")
        self.edit("line 5", "five")
        self.commit("First\n\nTopic: one")
        self.edit("line 30", "thirty")
        self.commit("Second")
        write(self.tree / "tools/perf/new.sh", "true\n", 0o755)
        self.commit("Third\n\nTopic: two")
        self.series("export")


def test_a_download_is_cut_to_the_manifest_and_cached(p):
    p.run("scripts/source", "first")
    assert sorted(snapshot(p.root / "first")) == [
        "Makefile", "arch/x86/wanted.h", "tools/perf/Documentation/perf.txt", "tools/perf/MANIFEST",
        "tools/perf/perf.c"]
    shutil.rmtree(p.mirror)
    p.run("scripts/source", "second")
    assert snapshot(p.root / "second") == snapshot(p.root / "first")


def test_a_bad_checksum_is_refused_and_not_cached(p):
    with open(p.mirror / "linux-7.3.8.tar.xz", "ab") as tarball:
        tarball.write(bytes(4))
    assert "linux-7.3.8.tar.xz has the checksum" in p.run("scripts/source", "out", fails=True)
    assert not (p.root / "out").exists() and not snapshot(p.top / ".cache")


def test_a_bad_source_is_named(p):
    write(p.top / "junk.tar", "junk")
    for env, message in (({"KERNEL_VERSION": "7.3.99"}, "does not list linux-7.3.99.tar.xz"),
                         ({"KERNEL_VERSION": "latest"}, "'latest' is not a kernel version"),
                         ({"KERNEL": "absent"}, "no such tree or tarball"),
                         ({"KERNEL": "patches"}, "patches is not a kernel tree"),
                         ({"KERNEL": "../junk.tar"}, "junk.tar is not a readable tarball")):
        assert message in p.run("scripts/source", "out", fails=True, **env)


def test_a_given_kernel_is_left_alone_and_needs_no_mirror(p):
    p.export_three_patches()
    shutil.move(p.mirror / "linux-7.3.8.tar.xz", p.top)
    shutil.rmtree(p.top / ".cache")
    before, heads = snapshot(p.kernel), set()
    for kernel in p.kernel, p.top / "linux-7.3.8.tar.xz":
        shutil.rmtree(p.tree)
        p.series("update", KERNEL=str(kernel))
        p.series("import")
        heads.add(p.git("rev-parse", "HEAD"))
    assert snapshot(p.kernel) == before and len(heads) == 1
    assert p.run("make", "-sC", p.tree, "kernelversion") == "7.3.8-portable\n"


def test_export_writes_the_patches_and_only_the_new_files(p):
    p.export_three_patches()
    assert (p.patches / "series").read_text().split() == ["one/First.patch", "one/Second.patch", "two/Third.patch"]
    assert list(snapshot(p.root / "tools")) == ["perf/new.sh"]
    assert os.access(p.root / "tools/perf/new.sh", os.X_OK)
    p.series("check")


def test_changing_one_patch_changes_no_other(p):
    p.export_three_patches()
    before = snapshot(p.patches)
    p.edit("five", "5")
    p.commit("fixup! First")
    p.git("-c", "sequence.editor=:", "rebase", "-i", "--autosquash", "base")
    p.git("config", "diff.context", "9")
    p.series("export")
    assert [name for name, text in snapshot(p.patches).items() if text != before[name]] == ["one/First.patch"]


def test_a_new_patch_joins_the_topic_before_it_and_renames_no_other(p):
    p.export_three_patches()
    p.series("import")
    before, third = snapshot(p.patches), p.git("rev-parse", "HEAD").strip()
    p.git("reset", "--hard", "HEAD~")
    p.edit("line 15", "fifteen")
    p.commit("New")
    p.git("cherry-pick", third)
    p.series("export")
    changed = {name for name, text in snapshot(p.patches).items() if text != before.get(name)}
    assert changed == {"series", "one/New.patch"}
    assert b"Topic:" not in before["one/First.patch"]


def test_export_refuses_a_topic_that_is_split_or_has_no_cover_letter(p):
    p.export_three_patches()
    before = snapshot(p.patches)
    p.edit("line 15", "fifteen")
    p.commit("Late\n\nTopic: one")
    assert "Late.patch is of the topic one" in p.series("export", fails=True)
    p.git("commit", "--amend", "-m", "Late\n\nTopic: three")
    assert "patches/three/cover-letter.txt" in p.series("export", fails=True)
    assert snapshot(p.patches) == before


def test_parts_and_topics_are_listed_and_mailed(p):
    write(p.patches / "parts", "Fixes one\nCommands two\n")
    p.export_three_patches()
    assert p.series("list", "Fixes") == p.series("list", "one") == "one/First.patch\none/Second.patch\n"
    assert p.series("list", "Commands") == "two/Third.patch\n"
    p.series("mail", "one", "out")
    mails = snapshot(p.root / "out")
    assert sorted(mails) == ["0000-cover-letter.patch", "0001-First.patch", "0002-Second.patch"]
    assert b"Subject: [PATCH 0/2] Topic one\n\nWhy it is needed." in mails["0000-cover-letter.patch"]
    assert b"Subject: [PATCH 2/2] Second" in mails["0002-Second.patch"]
    assert "no topic 'three'" in p.series("mail", "three", "out", fails=True)


def test_export_only_reads_another_tree(p):
    p.export_three_patches()
    other = p.tree.rename(p.top / "other")
    before = snapshot(other)
    p.series("export", other, "HEAD~")
    assert (p.patches / "series").read_text().split() == ["one/First.patch", "one/Second.patch"]
    assert snapshot(other) == before


def test_export_refuses_binary_files_and_empty_commits(p):
    p.export_three_patches()
    before = snapshot(p.patches)
    write(p.tree / "tools/perf/blob", "\0")
    p.commit("Blob")
    assert "0004-Blob.patch" in p.series("export", fails=True)
    p.git("reset", "--hard", "HEAD~")
    p.git("commit", "--allow-empty", "-m", "Empty")
    assert "0004-Empty.patch" in p.series("export", fails=True)
    assert snapshot(p.patches) == before


def test_check_sees_an_edited_copy(p):
    p.export_three_patches()
    write(p.root / "tools/perf/new.sh", "false\n")
    assert "new.sh" in p.series("check", fails=True)


def test_import_keeps_unexported_work(p):
    p.export_three_patches()
    p.edit("line 20", "mine")
    assert "uncommitted changes" in p.series("import", fails=True)
    p.commit("Mine")
    assert "not exported" in p.series("import", fails=True)
    p.git("checkout", "base")
    assert "not checked out" in p.series("import", fails=True)
    p.git("checkout", "series")
    write(p.patches / "series", "one/First.patch\n")
    p.series("update")
    assert "mine" in (p.tree / "tools/perf/perf.c").read_text()
    p.series("import", "--force")
    assert "mine" not in (p.tree / "tools/perf/perf.c").read_text()


def test_update_follows_the_patches(p):
    p.export_three_patches()
    write(p.patches / "series", "one/First.patch\n")
    p.series("update")
    write(p.patches / "series", "one/First.patch\nabsent.patch\n")
    for _ in range(2):
        assert "absent.patch" in p.series("update", fails=True)
    write(p.patches / "series", "one/First.patch\n")
    p.series("update")
    assert p.git("log", "--format=%s") == "First\nLinux 7.3.8\n"


def test_check_allows_moved_hunks_on_another_release(p):
    p.export_three_patches()
    p.publish(9, "new first line\n" + LINES)
    p.series("update", KERNEL_VERSION="7.3.9")
    assert p.git("log", "-1", "--format=%s", "base") == "Linux 7.3.9\n"
    p.series("check")


def test_moving_to_a_new_kernel(p):
    p.export_three_patches()
    p.publish(9, LINES.replace("line 29\n", "changed\n"))
    said = p.series("import", fails=True, KERNEL_VERSION="7.3.9")
    assert "patches/one/Second.patch does not apply to Linux 7.3.9" in said
    assert "only part of the series" in p.series("update", fails=True)
    assert "unfinished" in p.series("export", fails=True)
    p.edit("line 30", "thirty")
    p.git("add", "-A")
    p.git("am", "--continue")
    p.series("export")
    assert (p.patches / "base").read_text() == "7.3.9\n"
    assert "+thirty" in (p.patches / "one/Second.patch").read_text()
    p.series("check")


def test_suites_are_found_in_their_source(p):
    files = {"tests/shell/a.sh": "#!/bin/sh\n# SPDX-License-Identifier: GPL-2.0\n#\n# Shell one (exclusive)\n# More\n",
             "tests/shell/lib/b.sh": "# A library\n",
             "tests/c.c": 'DEFINE_SUITE("C one", c);\nstruct test_suite suite__d = {\n\t.desc = "C two",\n};\n'}
    for name, text in files.items():
        write(p.root / name, text)
    assert p.run("scripts/perf-suites", "names", *files) == "Shell one\nC one\nC two\n"


def test_only_a_passing_suite_counts_as_passed(p):
    write(p.root / "perf", textwrap.dedent("""\
        #!/bin/sh
        case $2$4 in
        list) printf '%s\\n' '1: passes' '2: fails' '3: skips' '4: crashes' '5: hangs' '6: partly'; exit ;;
        -v2) body='<failure>why</failure>' ;;
        -v3) body='<skipped/>' ;;
        -v4) exit 0 ;;
        -v5) sleep 60 ;;
        -v6) echo 'one case' >"$PERF_TEST_SKIPS" ;;
        esac
        echo "<testsuite><testcase>$body</testcase></testsuite>" >"${3#--junit=}"
        """), 0o755)
    command = "bash", "-c", ". scripts/lib.sh; scripts/perf-suites run perf | tally"
    said = p.run(*command, stdin="passes\nfails\nskips\ncrashes\nabsent\n", fails=True)
    assert said.endswith("\n1 passed, 3 failed, 1 skipped\n") and "not ok fails\n    why\n" in said
    assert "still running" in p.run(*command, stdin="hangs\n", fails=True, TEST_TIMEOUT="1")
    p.run(*command, stdin="skips\n", fails=True)
    assert p.run(*command, stdin="partly\n") == "skip partly / one case\nok partly\n1 passed, 0 failed, 1 skipped\n"


def test_only_a_flaky_upstream_suite_gets_another_try(p):
    for stub in "deps", "build":
        write(p.root / "scripts" / stub, "#!/bin/sh\n", 0o755)
    # Our perf fails the suite $BAD in its first $TIMES runs.
    write(p.root / "scripts/perf-suites", textwrap.dedent("""\
        #!/bin/bash
        [ "$1" != list ] || exec printf '%s\\n' steady 'perf stat tests'
        while read -r suite; do
            [[ $2 == */perf && $suite == "$BAD" ]] && echo >>runs && (($(wc -l <runs) <= TIMES)) && printf 'not '
            echo "ok $suite / case"
        done
        """), 0o755)
    write(p.root / "build/perf-stock", "#!/bin/sh\n", 0o755)
    for bad, times, fails in ("steady", 1, True), ("perf stat tests", 3, False), ("perf stat tests", 4, True):
        write(p.root / "runs", "")
        said = p.run("scripts/test-upstream", BAD=bad, TIMES=str(times), fails=fails)
        assert (f"lost: {bad} / case\n" in said) == fails, said


def main():
    failed = False
    for name, test in [item for item in globals().items() if item[0].startswith("test_")]:
        title = "scripts: " + name[len("test_"):].replace("_", " ")
        with tempfile.TemporaryDirectory() as top:
            project = Project(pathlib.Path(top))
            try:
                test(project)
                print("ok", title, flush=True)
            except Exception:
                failed = True
                print(f"not ok {title}\n{textwrap.indent(traceback.format_exc(), '    ')}", flush=True)
            finally:
                project.server.shutdown()
                project.server.server_close()
    return failed


if __name__ == "__main__":
    sys.exit(main())
