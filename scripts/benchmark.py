# SPDX-License-Identifier: GPL-2.0
"""What the measure scripts share: their options and inputs, the timing of commands, and Markdown tables.

The programs of a row take turns, so each ratio is between runs of the same minute.
"""
import argparse
import dataclasses
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Optional, Sequence, Union

Command = Sequence[Union[str, Path]]
WORKLOADS = Path(__file__).resolve().with_name("workloads")
INTERPRETER: Command = [sys.executable, WORKLOADS / "interpreter.py", "6"]
SERVICE: Command = ["node", "--perf-basic-prof", "--no-logfile-per-isolate", WORKLOADS / "service.js", "20"]
# The options of perf record, and a program that ends by itself. It prints the files that its names are in.
PROGRAMS = {"interpreter": ("--call-graph dwarf -F 2000", INTERPRETER),
            "interpreter-x10": ("--call-graph dwarf -F 20000 -m 64M", INTERPRETER),
            "service": ("-g -F 20000", SERVICE), "service-tenth": ("-g -F 2000", SERVICE)}
# The options of perf record, and the functions of workloads/jit.c and the loops in each
JITS = {"jit": ("-F 10000", 2000, 300_000), "jit-functions-x10": ("-F 10000", 20_000, 300_000),
        "jit-long": ("-F 20000", 2000, 3_000_000), "jit-long-x10": ("-F 20000", 2000, 30_000_000)}
SYNTH = Path(__file__).with_name("synth")
SYNTHETIC = {
    "chains": "-K 16 -L 10000", "chains-x10": "-K 16 -L 10000 -N 10000000", "pipe": "-K 16 -L 10000 --pipe",
    "cpus8": "-K 0 -L 10000", "cpus128": "-K 0 -C 128 -L 10000", "dsos": "-N 100000 -D 5000 -L 100000",
    "dump": "-K 16 -N 520000", "dump-x10": "-K 16 -N 5200000",
    "reloads": "--shape reloads -N 20000", "reloads-x4": "--shape reloads -N 80000",
    "builds": "--shape builds -N 20000 -L 0", "builds-x4": "--shape builds -N 80000 -L 0",
    "forks": "--shape forks -N 20000", "forks-x4": "--shape forks -N 80000",
    "round": "-N 250000 -R 250000", "round-x4": "-N 1000000 -R 1000000"}
# The options of perf record, and the size at which it has enough
RECORDED = {"compile": ("-g -F 20000", 100 << 20), "dwarf": ("--call-graph dwarf -F 500", 50 << 20),
            "zstd": ("-g -F 20000 -z", 5 << 20), "z22": ("-g -F 999 -z22", 5 << 10),
            "z22-large": ("-g -F 20000 -z22 -m 16", 500 << 10)}


@dataclasses.dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} / {self.cpu:.3f} / {self.megabytes:.0f}"


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs),
                statistics.median(cost.megabytes for cost in costs))


def ratio(cost: Optional[Cost], unit: Optional[Cost]) -> str:
    return f"{cost.cpu / unit.cpu:.1f}×" if cost and unit else "–"


def row(*cells: object) -> None:
    print("| " + " | ".join("–" if cell is None else str(cell) for cell in cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def parse_arguments(description: Optional[str], groups: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for name in "perf", "stock", "old", "inputs", "sources":
        parser.add_argument("--" + name, type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="the rows whose title matches; " + groups)
    return parser.parse_args()


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.dir: Path = args.inputs.resolve()
        # Commands run here, since some write to their working folder.
        self.scratch = self.dir / "scratch"
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.out = self.dir / "out"
        os.environ.update(HOME=str(self.dir), DEBUGINFOD_URLS="")

    def record(self, data: Path, options: str, program: Command) -> str:
        """Return what the program printed."""
        return subprocess.run([self.args.stock, "record", "-q", "-e", "cpu-clock", *options.split(),
                               "--no-buildid-mmap", "-o", data, "--", *program],
                              check=True, cwd=self.scratch, stdout=subprocess.PIPE, text=True).stdout

    def record_compiler(self, name: str, data: Path) -> None:
        """Profile a compiler until the recording is large enough."""
        options, size = RECORDED[name]
        loop = ('while :; do for c in "$1"/bpf/*.c; do [ "$(stat -c %s "$2")" -lt "$3" ] || exit 0; '
                'cc -w -O2 -c -o /dev/null -I"$1" -I"$1"/../include -I"$1"/../include/uapi "$c" || exit; done; done')
        self.record(data, options + " -N", ["sh", "-c", loop, "sh", self.args.sources, data, str(size)])
        ids = subprocess.run([self.args.perf, "buildid-list", "-i", data], check=True, capture_output=True).stdout
        data.with_suffix(".ids").write_bytes(ids)

    def input(self, name: str) -> Path:
        """An input is kept for the next run, for as long as the files that it needs are there."""
        data, done = self.dir / f"{name}.data", self.dir / f"{name}.done"
        if done.exists() and all(map(os.path.exists, done.read_text().splitlines())):
            return data
        data.unlink(missing_ok=True)
        needed = ""
        if name in PROGRAMS:
            needed = self.record(data, *PROGRAMS[name])
        elif name in JITS:
            options, functions, loops = JITS[name]
            subprocess.run(["cc", "-O1", WORKLOADS / "jit.c", "-o", self.dir / "jit"], check=True)
            needed = self.record(data, options + " -g -k mono", [self.dir / "jit", str(functions), str(loops)])
        elif name in RECORDED:
            self.record_compiler(name, data)
        else:
            subprocess.run([SYNTH, *SYNTHETIC[name].split(), "-o", data, "--list", data.with_suffix(".ids")],
                           check=True)
        done.write_text(needed)
        return data

    def run(self, command: Command, stream: Optional[Path]) -> Optional[Cost]:
        """None if it fails. With a stream, it runs between two cats, whose cost is not counted."""
        self.out.unlink(missing_ok=True)
        start = time.monotonic()
        source = subprocess.Popen(["cat", stream], stdout=subprocess.PIPE) if stream else None
        child = subprocess.Popen(command, stdin=source.stdout if source else subprocess.DEVNULL,
                                 stdout=subprocess.PIPE if source else subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                 cwd=self.scratch)
        if source and source.stdout and child.stdout:
            source.stdout.close()
            subprocess.run(["cat"], stdin=child.stdout, stdout=subprocess.DEVNULL, check=True)
            child.stdout.close()
            source.wait()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
        return None if child.returncode else Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def run_warm(self, command: Command, stream: Optional[Path]) -> Optional[Cost]:
        """In a virtual machine, the first use of free memory can cost more than all of a short run."""
        cost = self.run(command, stream)
        return self.run(command, stream) if cost and cost.cpu < 1 else cost

    def compare(self, commands: Sequence[Optional[Command]], stream: Optional[Path] = None) -> list[Optional[Cost]]:
        """The median cost of each command. The first is ours, and must succeed."""
        turns = [[self.run_warm(command, stream) if command else None for command in commands]
                 for _ in range(self.args.runs)]
        if not all(turn[0] for turn in turns):
            sys.exit(f"measure: this failed: {' '.join(map(str, commands[0] or []))}")
        return [median(runs) if all(runs) else None for runs in zip(*turns)]

    def wants(self, title: str) -> bool:
        return bool(re.search(self.args.only, title))
