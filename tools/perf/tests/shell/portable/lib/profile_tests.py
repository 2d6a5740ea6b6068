# SPDX-License-Identifier: GPL-2.0
"""perf data convert to a profile."""
import collections
import gzip
import json
import os
import re

import perfdata_builder as pb
from perf_case import FAILS, Case, main, needs

USER = 2 ** 64 - 512
CHAINS = pb.IP | pb.TID | pb.TIME | pb.ID | pb.CPU | pb.PERIOD | pb.CALLCHAIN
CODE = 0x100000
PROGRAM = """
volatile unsigned long sink;
static inline __attribute__((always_inline)) void inner(long i) { sink += i * sink; }
__attribute__((noinline)) void hot(long n) { for (long i = 0; i < n; i++) inner(i); }
__attribute__((noinline)) void middle(void) { hot(20000000); sink++; }
int main(void) { middle(); hot(10000000); return 0; }
"""


class ProfileCase(Case):
    def builder(self, names=("main", "work", "leaf"), order="<", comm="app", host="one", **attr):
        """A recording of pid 100, whose functions have these names. at() gives their addresses."""
        source = "".join(f".type f{nr}, %function\nf{nr}: .fill 256\n.size f{nr}, 256\n" for nr in range(len(names)))
        path = self.dir / f"{host}.so"
        self.run_tool("cc", "-shared", "-nostdlib", "-Wl,--build-id", "-o", path, self.write("lib.s", source))
        self.start_of_code = int(re.search(r"(\w+) t f0", self.run_tool("nm", path))[1], 16)
        self.run_tool("objcopy", *(f"--redefine-sym=f{nr}={os.fsdecode(name)}" for nr, name in enumerate(names)), path)
        self.build_id = self.perf("buildid-list", "-i", path).strip()
        rec = pb.Builder(order)
        rec.event(**{"sample_type": CHAINS, **attr})
        rec.string_feature(pb.FEAT_HOSTNAME, host)
        rec.comm(100, comm)
        rec.mmap2(100, CODE, 0x100000, str(path), build_id=self.build_id)
        return rec

    def at(self, function):
        return CODE + self.start_of_code + 256 * function + 8

    def sample(self, rec, *functions, **fields):
        """The functions are outermost first."""
        chain = [self.at(function) for function in reversed(functions)]
        rec.sample(ip=chain[0], callchain=[USER, *chain], **fields)

    def folded(self, *args, **options):
        return self.run_bytes("perf", "data", "convert", "--to-folded", "-", *args, **options).decode().splitlines()

    def record(self, *options):
        self.run_tool("cc", "-O1", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", "-o", "app",
                      self.write("app.c", PROGRAM))
        self.perf("record", "--no-bpf-event", "-e", "cpu-clock:u", *options, "-o", "perf.data", "./app")

    def script_stacks(self):
        """The weights of perf script's stacks. Each is a tuple of (name, FILE:LINE or None), outermost first."""
        stacks = collections.Counter()
        text = self.perf("script", "-i", "perf.data", "--full-source-path", "-F", "period,ip,sym,dso,srcline")
        for sample in text.strip().split("\n\n"):
            period, *lines = sample.split("\n")
            frames = []
            for line in lines:
                if line.startswith("\t"):
                    name, path = re.fullmatch(r"\s*\w+ (.*?)(?: \((.*)\))?", line).groups()
                    frames.append((f"[{os.path.basename(path).strip('[]')}]" if name == "[unknown]" else name, None))
                elif re.match(r" *[^?]*:[1-9]", line):
                    frames[-1] = frames[-1][0], line.removesuffix(" (inlined)").strip()
            stacks[tuple(reversed(frames))] += int(period)
        return stacks


@needs("cc", "objcopy", "perf:libelf")
class Folded(ProfileCase):
    def test_weights_and_order(self):
        for order in "<>":
            rec = self.builder(order=order)
            self.sample(rec, 0, 1, period=5)
            self.sample(rec, 0, 2, period=2 ** 40)
            self.sample(rec, 0, 1, period=7)
            self.sample(rec, 0, period=1)
            wanted = ["app;main 1", f"app;main;leaf {2 ** 40}", "app;main;work 12"]
            self.assertEqual(self.folded(self.write("in", rec.file())), wanted)
            self.assertEqual(self.folded("-i", "-", stdin=rec.pipe()), wanted)

    def test_frames_without_names(self):
        rec = self.builder()
        rec.mmap2(100, 0x900000, 0x1000, "/gone/libgone.so")
        rec.sample(ip=0x900010, callchain=[USER, 0x900010, 0x42, self.at(0)])
        rec.sample(ip=self.at(2), callchain=[])
        self.assertEqual(self.folded(self.write("in", rec.file())),
                         ["app;leaf 1000", "app;main;[unknown];[libgone.so] 1000"])

    def test_deep_stack_keeps_its_root(self):
        rec = self.builder()
        self.sample(rec, 0, *[1] * 3000)
        self.assertEqual(self.folded(self.write("in", rec.file())), ["app;main" + ";work" * 3000 + " 1000"])

    def test_an_address_is_named_anew_after_a_new_mapping(self):
        self.builder(["other"], host="two")
        other_id = self.build_id
        rec = self.builder()
        self.sample(rec, 0)
        rec.mmap2(100, CODE, 0x100000, str(self.dir / "two.so"), build_id=other_id)
        rec.comm(100, "renamed")
        self.sample(rec, 0)
        self.assertEqual(self.folded(self.write("in", rec.file())), ["app;main 1000", "renamed;other 1000"])

    def test_no_name_adds_a_field_or_a_line(self):
        rec = self.builder(["a;b", "a:b", "new\nline 12", b"caf\xc3\xa9\xff"], comm=b"x;y 1\r\xe6\x97")
        for function in range(4):
            self.sample(rec, function)
        self.assertEqual(self.folded(self.write("in", rec.file())),
                         [r"x:y 1\x0d\xe6\x97;" + rest for rest in
                          ["a:b 2000", "caf\xe9\\xff 1000", r"new\x0aline_12 1000"]])

    def test_inputs_add_up_by_name(self):
        one = self.builder(["main", "work"], name="cycles:P", type=pb.TYPE_HARDWARE)
        self.sample(one, 0, 1, period=1)
        two = self.builder(["work", "main"], order=">", host="two", name="cpu/cycles/pp", type=pb.TYPE_HARDWARE)
        two.string_feature(pb.FEAT_ARCH, "s390x")
        self.sample(two, 1, 0, period=10)
        for name, rec in ("one", one), ("two", two):
            self.write(name, rec.file())
        self.assertEqual(self.folded("one", "two"), ["app;main;work 11"])

    @needs("perf:libarchive")
    def test_each_bundle_is_named_from_its_own_files(self):
        for name in "old", "new":
            rec = self.builder([name])
            self.sample(rec, 0)
            self.perf("data", "pack", "-i", self.write("in", rec.file()), "-o", name + ".tar")
        (self.dir / "one.so").unlink()
        self.assertEqual(self.folded("-i", "old.tar", "-i", "new.tar"), ["app;new 1000", "app;old 1000"])

    def test_unlike_events_stay_apart(self):
        rec = self.builder()
        self.sample(rec, 0)
        self.sample(rec, 1, event=rec.event("page-faults:u", config=2, sample_type=CHAINS))
        self.sample(rec, 2, event=rec.event("cpu-clock", sample_type=CHAINS))
        other = self.builder(name="cpu-clock:u", exclude_kernel=1)
        self.sample(other, 0, 0)
        inputs = self.write("in", rec.file()), self.write("other", other.file())
        self.assertEqual(self.folded(*inputs), ["app;main 1000"])
        self.assertRegex(self.stderr, "stacks of cpu-clock.*page-faults:u.*--event")
        self.assertEqual(self.folded(*inputs, "-e", "page-faults"), ["app;work 1000"])
        self.assertEqual(self.stderr, "")
        self.assertEqual(self.folded(*inputs, "-e", "cpu-clock#2"), ["app;leaf 1000"])
        self.assertEqual(self.folded(*reversed(inputs), "-e", "cpu-clock"), ["app;main 1000"])
        self.folded(*inputs, "-e", "cycles", status=FAILS)
        self.assertRegex(self.stderr, "(?s)No input has an event.*cycles.*page-faults:u")

    def test_filters(self):
        rec = self.builder()
        rec.fork(100, 100, tid=101)
        self.sample(rec, 0, time=2 * 10 ** 9, cpu=0)
        self.sample(rec, 1, time=3 * 10 ** 9, cpu=1, tid=101)
        self.sample(rec, 2, time=9 * 10 ** 9, cpu=2)
        self.write("perf.data", rec.file())
        for options, names in [("--time 2.5,4", "work"), ("--time 50%-100%", "leaf"), ("--tid 101", "work"),
                               ("--cpu 0,2", "leaf main"), ("--pid 100 --cpu 1", "work")]:
            self.assertEqual(self.folded("perf.data", *options.split()), [f"app;{name} 1000" for name in names.split()])
        self.folded("perf.data", "--pid", "7", status=FAILS)
        self.assertIn("perf.data: no sample is selected", self.stderr)

    def test_failure_leaves_the_earlier_output(self):
        rec = self.builder()
        self.sample(rec, 0)
        good, out = self.write("good", rec.file()), self.write("out", "earlier")
        self.perf("data", "convert", "--to-folded", out, good, self.write("bad", "no recording"), status=FAILS)
        self.assertIn("bad", self.stderr)
        self.assertEqual(out.read_text(), "earlier")
        self.assertEqual(list(self.dir.glob("perf-unfinished*")), [])
        self.perf("data", "convert", "--to-folded", "/dev/full", good, status=FAILS)
        self.assertIn("/dev/full: can't write: No space", self.stderr)
        self.perf("data", "convert", "--to-folded", good, good, status=FAILS)
        self.assertIn("good is an input", self.stderr)
        self.assertEqual(good.read_bytes()[:8], b"PERFILE2")

    def test_damage_is_named(self):
        rec = self.builder()
        for function in 0, 1:
            self.sample(rec, function)
        whole, cut = self.write("whole", rec.file()), self.write("cut", rec.pipe()[:-8])
        self.assertEqual(self.folded(cut, whole, status=FAILS), ["app;main 2000", "app;work 1000"])
        self.assertIn("cut", self.stderr)

    @needs("record-stacks", "perf:dwarf")
    def test_real_stacks_are_those_of_perf_script(self):
        for mode in "fp", "dwarf":
            self.record("--call-graph", mode)
            wanted = collections.Counter()
            for stack, weight in self.script_stacks().items():
                wanted[";".join(name for name, _ in stack)] += weight
            got = collections.Counter()
            for line in self.folded("perf.data"):
                stack, weight = line.split(";", 1)[1].rsplit(" ", 1)
                got[stack] += int(weight)
            self.assertEqual(got, wanted)
            self.assertTrue(any(stack.endswith("hot;inner") for stack in got))


def varints(data):
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0


def message(data):
    """The values of each field of a protocol buffer, by its number."""
    fields, stream = collections.defaultdict(list), iter(data)
    for tag in varints(stream):
        value = next(varints(stream))
        fields[tag >> 3].append({0: lambda: value, 2: lambda: bytes(next(stream) for _ in range(value))}[tag & 7]())
    return fields


@needs("cc", "objcopy", "perf:libelf", "perf:zlib")
class Pprof(ProfileCase):
    def pprof(self, *args):
        """Set self.types and self.mappings, and return the samples as (stack, values, labels)."""
        top = message(gzip.decompress(self.run_bytes("perf", "data", "convert", "--to-pprof", "-", *args)))
        text = [string.decode() for string in top[6]]
        self.assertEqual(text[0], "")

        def by_id(field):
            found = {entry[1][0]: entry for entry in map(message, top[field])}
            self.assertEqual(len(found), len(top[field]))
            self.assertNotIn(0, found)
            return found

        def frame(line):
            function = functions[line[1][0]]
            return text[function[2][0]], f"{text[function[4][0]]}:{line[2][0]}" if line[2] else None

        mappings, locations, functions = by_id(3), by_id(4), by_id(5)
        for location in locations.values():
            for mapping in map(mappings.get, location[2]):
                self.assertIn(location[3][0], range(sum(mapping[2]), mapping[3][0]))
        self.types = [(text[kind[1][0]], text[kind[2][0]]) for kind in map(message, top[1])]
        self.mappings = [(text[mapping[5][0]], text[sum(mapping[6])], mapping[7]) for mapping in mappings.values()]
        return [(tuple(frame(message(line)) for at in varints(sample[1][0]) for line in locations[at][4])[::-1],
                 list(varints(sample[2][0])),
                 {text[label[1][0]]: text[label[2][0]] if label[2] else label[3][0]
                  for label in map(message, sample[3])})
                for sample in map(message, top[2])]

    def test_types_labels_and_mappings(self):
        rec = self.builder(["main", b"work\xff"])
        faults = rec.event("page-faults", config=2, sample_type=CHAINS)
        rec.event("dummy:u", config=9, sample_type=CHAINS)
        rec.comm(100, "worker", tid=101)
        self.sample(rec, 0, 1, period=2 ** 40, tid=101)
        self.sample(rec, 0, event=faults, period=3)
        self.sample(rec, 0, event=faults, period=4)
        labels = {"host": "one", "process": "app", "thread": "app", "pid": 100, "tid": 100}
        self.assertEqual(self.pprof(self.write("in", rec.file())), [
            ((("main", None), (r"work\xff", None)), [2 ** 40, 0], {**labels, "thread": "worker", "tid": 101}),
            ((("main", None),), [0, 7], labels)])
        self.assertEqual(self.types, [("cpu-clock", "nanoseconds"), ("page-faults", "count")])
        self.assertEqual(self.mappings, [(str(self.dir / "one.so"), self.build_id, [1])])
        self.assertEqual(self.pprof("in", "-e", "page-faults"), [((("main", None),), [7], labels)])
        self.perf("data", "convert", "--to-pprof", "/dev/full", "in", status=FAILS)
        self.assertIn("/dev/full: can't write: No space", self.stderr)

    @needs("record-stacks", "perf:dwarf")
    def test_real_lines_are_those_of_perf_script(self):
        for mode in "fp", "dwarf":
            self.record("--call-graph", mode)
            got = collections.Counter()
            for stack, values, _ in self.pprof("perf.data"):
                got[stack] += values[0]
            self.assertEqual(got, self.script_stacks())
            self.assertIn(("inner", f"{self.dir}/app.c:3"), [stack[-1] for stack in got])
            self.assertEqual(self.mappings[0][0], str(self.dir / "app"))


@needs("cc", "objcopy", "perf:libelf")
class Html(ProfileCase):
    def page(self, *args):
        """Set self.text, and return the page's data."""
        self.text = self.run_bytes("perf", "data", "convert", "--to-html", "-", *args).decode()
        return json.loads(re.search(r'(?s)type="application/json">(.*?)</script>', self.text)[1])

    def test_stacks_and_sides(self):
        for name, stacks in ("old", [(0, 1, 2), (0, 2)]), ("new", [(0, 1, 2), (0, 1), (0, 1)]):
            rec = self.builder()
            for stack in stacks:
                self.sample(rec, *stack)
            self.write(name, rec.file())
        data = self.page("-i", "new", "--base", "old")
        stacks, stack, packed = {}, [], iter(data["stacks"])
        for number, shared, own in zip(packed, packed, packed):
            stacks[number] = stack = stack[:shared] + [data["strings"][data["frames"][next(packed)][0]]
                                                       for _ in range(own)]
        self.assertEqual([(data["inputs"][data["threads"][thread][0]]["side"], ";".join(stacks[number]), weight)
                          for number, thread, _, weight, _ in zip(*[iter(data["counts"])] * 5)],
                         [(0, "main;work;leaf", 1000), (0, "main;work", 2000),
                          (1, "main;work;leaf", 1000), (1, "main;leaf", 1000)])

    def test_names_stay_text_and_nothing_is_fetched(self):
        name = '</script><!--"\\@script@'
        rec = self.builder([name])
        self.sample(rec, 0)
        self.assertIn(name, self.page(self.write("in", rec.file()))["strings"])
        self.assertEqual(self.text.count("</script>"), 2)
        self.assertNotRegex(self.text, r"https?:|\b(src|href)=|url\(|@import")

    def test_base_of_another_event_is_refused(self):
        for name, config in ("cpu-clock", 0), ("page-faults", 2):
            rec = self.builder(name=name, config=config)
            self.sample(rec, 0)
            self.write(name, rec.file())
        self.perf("data", "convert", "-i", "cpu-clock", "--base", "page-faults", "--to-html", "out", status=FAILS)
        self.assertIn("page-faults is only in the base", self.stderr)
        self.assertFalse((self.dir / "out").exists())


if __name__ == "__main__":
    main()
