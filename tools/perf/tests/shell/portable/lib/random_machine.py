# SPDX-License-Identifier: GPL-2.0
"""The recording of a made-up machine, on which tasks fork, exec, map, get renamed and exit on four CPUs.

    rec = record(seed)      # a perfdata_builder.Builder

The seed also picks the byte order and the kind of sample. Records are stored as perf record stores them: a round
at a time, and in that, one CPU after another.
"""
import dataclasses
import random

import perfdata_builder as pb

CPUS = range(4)
KERNEL = 0xffffffff81000000
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = 2 ** 64 - 128, 2 ** 64 - 512, 2 ** 64 - 640
KINDS = ["plain", "two events", "group", "inherited group", "deferred"]
COMM_EXEC = 1 << 13


@dataclasses.dataclass
class Task:
    pid: int
    tid: int
    cookie: int = 0  # of the callchain that its samples wait for


class Machine:
    def __init__(self, seed, kind):
        self.random, self.kind = random.Random(seed), kind
        self.rec = pb.Builder(order=self.random.choice("<>"))
        self.buffers, self.stored, self.counts = [[] for _ in CPUS], [], {}
        self.tasks, self.free, self.serial = [Task(100, 100), Task(101, 101)], list(range(102, 112)), 0
        attr = {"sample_type": pb.IP | pb.TID | pb.TIME | pb.ID | pb.CPU | pb.PERIOD | pb.CALLCHAIN,
                "defer_callchain": int(kind == "deferred"), "inherit": int(kind != "group")}
        if "group" in kind:
            attr.update(sample_type=attr["sample_type"] | pb.READ, read_format=pb.FORMAT_ID | pb.FORMAT_GROUP)
        for index, name in enumerate(["cpu-clock", "task-clock"][:1 + (kind not in ("plain", "deferred"))]):
            self.rec.event(name, ids=[10 * (index + 1) + cpu for cpu in CPUS], config=index, **attr)

    def unique(self):
        self.serial += 1
        return self.serial

    def address(self):
        return self.random.randrange(1, 7) << 24

    def describe_start(self):
        self.rec.mmap(-1, KERNEL, 1 << 24, "[kernel.kallsyms]_text", pgoff=KERNEL, misc=pb.MISC_KERNEL, time=0)
        self.rec.build_id("[kernel.kallsyms]", "4b" * 20, misc=pb.MISC_KERNEL)
        for task in self.tasks:
            self.rec.comm(task.pid, f"first{task.pid}", time=0)
            for _ in range(3):
                self.mmap(task, time=0)
        self.stored, self.rec.records, self.rec.time = self.rec.records, [], 10 ** 9

    def mmap(self, task, **trailer):
        self.rec.mmap2(task.pid, self.address(), self.random.choice([1, 2, 4]) << 23, f"/none/lib{self.unique()}.so",
                       tid=task.tid, **trailer)

    def rename(self, task, cpu):
        is_exec = task.pid == task.tid and self.random.random() < 0.6
        self.rec.comm(task.pid, f"name{self.unique()}", misc=COMM_EXEC * is_exec, tid=task.tid, cpu=cpu)

    def fork(self, task, cpu):
        if self.free:
            tid = self.free.pop(0)
            self.tasks.append(Task(self.random.choice([tid, task.pid]), tid))
            self.rec.fork(self.tasks[-1].pid, task.pid, tid=tid, ptid=task.tid, cpu=cpu)

    def exit(self, task, cpu):
        if len(self.tasks) > 2:
            self.tasks.remove(task)
            self.rec.exit(task.pid, tid=task.tid, cpu=cpu)
            # A reader would give a sample that still waits to the next task with its number.
            if self.kind != "deferred" and all(other.pid != task.tid for other in self.tasks):
                self.free.append(task.tid)

    def return_to_user(self, task, cpu):
        """Now and then the callchain is lost."""
        if task.cookie and self.random.random() < 0.95:
            body = self.rec.u64s([task.cookie, 2, self.address(), self.address()])
            self.rec.record(pb.CALLCHAIN_DEFERRED, body + self.rec.sample_id(task.pid, task.tid, cpu=cpu), pb.MISC_USER)
        task.cookie = 0

    def sample(self, task, cpu):
        event = self.rec.events[0] if "group" in self.kind else self.random.choice(self.rec.events)
        read = []
        for member in self.rec.events:
            key = member.ids[cpu], task.tid * member.attr["inherit"]
            self.counts[key] = self.counts.get(key, 0) + self.random.randrange(1, 1000)
            read.append((member.ids[cpu], self.counts[key]))

        ip, user = self.address() + 16, [self.address() + 32]
        misc, chain = pb.MISC_USER, [CONTEXT_USER, ip, *user]
        if self.random.random() < 0.4:
            misc, ip = pb.MISC_KERNEL, KERNEL + self.random.randrange(1 << 20)
            chain = [CONTEXT_KERNEL, ip, CONTEXT_USER, *user]
            if self.kind == "deferred":
                task.cookie = task.cookie or self.unique()
                chain[2:] = CONTEXT_DEFERRED, task.cookie
        self.rec.sample(event, ip=ip, pid=task.pid, tid=task.tid, cpu=cpu, id=event.ids[cpu], misc=misc,
                        period=self.random.randrange(1, 1000), callchain=chain, read=read)

    def end_round(self):
        for buffer in self.buffers:
            self.stored += buffer
            buffer.clear()
        self.stored.append(self.rec.frame(pb.FINISHED_ROUND))

    def run(self, steps):
        actions = [self.sample, self.return_to_user, lambda task, cpu: self.mmap(task, cpu=cpu), self.rename,
                   self.fork, self.exit]
        self.describe_start()
        for step in range(steps):
            cpu = self.random.choice(CPUS)
            self.random.choices(actions, [20, 8, 3, 1.5, 2, 1.3])[0](self.random.choice(self.tasks), cpu)
            self.buffers[cpu] += self.rec.records
            self.rec.records = []
            if step % 40 == 39:
                self.end_round()
        self.end_round()
        self.rec.records = self.stored
        return self.rec


def record(seed, steps=500):
    return Machine(seed, KINDS[seed % len(KINDS)]).run(steps)
