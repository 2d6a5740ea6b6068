# SPDX-License-Identifier: GPL-2.0
"""Build perf.data recordings in code, in either byte order and any container.

    rec = Builder(order=">")
    clock = rec.event("cpu-clock", sample_type=IP | TID | TIME | PERIOD | CALLCHAIN)
    rec.comm(100, "spin")
    rec.mmap2(100, 0x400000, 0x1000, "/bin/spin", build_id="ab" * 20)
    rec.sample(clock, ip=0x400010, pid=100, callchain=[0x400010, 0x400200])
    rec.build_id("/bin/spin", "ab" * 20)
    data = rec.file()       # or rec.pipe(), rec.file(compress=COMPRESSED2), rec.directory(path)

Declare the events first: the records are laid out for them. Each record method
appends to rec.records (a list of bytes) and returns what it appended. Time
advances by 1000 ns a record unless it is given. rec.features maps a feature bit
to its bytes; a current-format recording starts with HOSTNAME and NRCPUS, and
gets an EVENT_DESC if its events have names.
"""
from __future__ import annotations

import ctypes
import dataclasses
import os
import struct
from typing import Any, Iterable, Sequence

(MMAP, LOST, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK) = range(1, 8)
SAMPLE, MMAP2, CALLCHAIN_DEFERRED = 9, 10, 22
(ATTR, EVENT_TYPE, TRACING_DATA, BUILD_ID, FINISHED_ROUND, ID_INDEX, AUXTRACE_INFO, AUXTRACE, AUXTRACE_ERROR,
 THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND, EVENT_UPDATE, TIME_CONV, FEATURE, COMPRESSED,
 FINISHED_INIT, COMPRESSED2) = range(64, 84)

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER,
 WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP, DATA_PAGE_SIZE, CODE_PAGE_SIZE,
 WEIGHT_STRUCT) = (1 << i for i in range(25))
(FORMAT_TIME_ENABLED, FORMAT_TIME_RUNNING, FORMAT_ID, FORMAT_GROUP, FORMAT_LOST) = (1 << i for i in range(5))
BRANCH_HW_INDEX = 1 << 17
# A recording is of this host unless a test says otherwise, so that files here may give its names.
HOST = os.uname().nodename

(FEAT_TRACING_DATA, FEAT_BUILD_ID, FEAT_HOSTNAME, FEAT_OSRELEASE, FEAT_VERSION, FEAT_ARCH, FEAT_NRCPUS,
 FEAT_CPUDESC, FEAT_CPUID, FEAT_TOTAL_MEM, FEAT_CMDLINE, FEAT_EVENT_DESC) = range(1, 13)
FEAT_DIR_FORMAT, FEAT_COMPRESSED, FEAT_LAST = 24, 27, 35

MISC_KERNEL, MISC_USER, MISC_GUEST_KERNEL, MISC_GUEST_USER = 1, 2, 4, 5
MISC_MMAP_BUILD_ID, MISC_BUILD_ID_SIZE = 1 << 14, 1 << 15
TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT = range(3)

ATTR_FIELDS = (
    "type:I size:I config:Q sample_period:Q sample_type:Q read_format:Q flags:Q wakeup_events:I bp_type:I "
    "config1:Q config2:Q branch_sample_type:Q sample_regs_user:Q sample_stack_user:I clockid:i "
    "sample_regs_intr:Q aux_watermark:I sample_max_stack:H reserved_2:H aux_sample_size:I aux_action:I "
    "sig_data:Q config3:Q config4:Q").split()
ATTR_FLAGS = (
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq "
    "inherit_stat enable_on_exec task watermark precise_ip:2 mmap_data sample_id_all exclude_host exclude_guest "
    "exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward "
    "namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap "
    "defer_callchain defer_output reserved_1:24").split()
BRANCH_FLAGS = "mispred predicted in_tx abort cycles:16 type:4 spec:2 new_type:4 priv:3".split()
# The fields that the format file of every tracepoint starts with
COMMON_FIELDS = """\
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;"""


def pad(data: bytes, align: int = 8) -> bytes:
    return data + bytes(-len(data) % align)


def c_string(text: str | bytes, align: int = 8) -> bytes:
    return pad(os.fsencode(text) + b"\0", align)


class _Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("pos", ctypes.c_size_t)]


def zstd_stream(chunks: Iterable[bytes]) -> list[bytes]:
    """Compress as perf record does: one frame that never ends, flushed after each chunk."""
    lib = ctypes.CDLL("libzstd.so.1")
    lib.ZSTD_createCStream.restype = ctypes.c_void_p
    stream, flush, packed = ctypes.c_void_p(lib.ZSTD_createCStream()), 1, []
    for chunk in chunks:
        room = ctypes.create_string_buffer(2 * len(chunk) + 1024)
        src, dst = _Buffer(chunk, len(chunk), 0), _Buffer(ctypes.addressof(room), len(room), 0)
        if lib.ZSTD_compressStream2(stream, ctypes.byref(dst), ctypes.byref(src), flush):
            raise RuntimeError("zstd did not flush")
        packed.append(room.raw[:dst.pos])
    lib.ZSTD_freeCStream(stream)
    return packed


@dataclasses.dataclass
class Event:
    name: str | None
    ids: list[int]
    attr: dict[str, int]  # by the names in ATTR_FIELDS and ATTR_FLAGS
    tail: bytes  # what follows the known fields in a larger attr


class Builder:
    def __init__(self, order: str = "<", attr_size: int = 136, legacy: bool = False) -> None:
        """order is "<" or ">"; legacy gives the PERFFILE magic, no features and no sample_id trailers."""
        self.order, self.attr_size, self.legacy = order, attr_size, legacy
        self.events: list[Event] = []
        self.records: list[bytes] = []
        self.features: dict[int, bytes] = {}
        self.event_types: dict[int, str] = {}  # config to name, as perf wrote them until 3.11
        self.time = 1_000_000_000
        if not legacy:
            self.string_feature(FEAT_HOSTNAME, HOST)
            self.nrcpus(4)

    def pack(self, fmt: str, *values: Any) -> bytes:
        return struct.pack(self.order + fmt, *values)

    def u64s(self, values: Sequence[int]) -> bytes:
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text: str | bytes) -> bytes:
        """A string as features hold it."""
        data = c_string(text, 64)
        return self.pack("I", len(data)) + data

    def bitfield(self, layout: Sequence[str], values: dict[str, int]) -> int:
        """A u64 of C bit-fields, which a big-endian compiler allocates from the top."""
        word = at = 0
        for name, _, bits in (field.partition(":") for field in layout):
            width = int(bits or 1)
            word |= values.get(name, 0) << (at if self.order == "<" else 64 - at - width)
            at += width
        return word

    # Events

    def event(self, name: str | None = "cpu-clock", ids: Sequence[int] | None = None, tail: bytes = b"",
              **attr: int) -> Event:
        """Declare an event. Keywords are attr fields and flags; it gets one fresh ID by default."""
        unknown = set(attr) - {field.partition(":")[0] for field in ATTR_FIELDS + ATTR_FLAGS}
        if unknown:
            raise TypeError(f"not in perf_event_attr: {sorted(unknown)}")
        defaults = {"type": TYPE_SOFTWARE, "size": self.attr_size, "sample_period": 1000,
                    "sample_type": IP | TID | TIME | ID | CPU | PERIOD, "sample_id_all": int(not self.legacy)}
        self.events.append(Event(name, [101 + len(self.events)] if ids is None else list(ids),
                                 {**defaults, **attr}, tail))
        return self.events[-1]

    def attr(self, event: Event) -> bytes:
        values = {"flags": self.bitfield(ATTR_FLAGS, event.attr), **event.attr}
        known = b"".join(self.pack(fmt, values.get(name, 0)) for name, fmt in (f.split(":") for f in ATTR_FIELDS))
        return (known + event.tail).ljust(self.attr_size, b"\0")[:self.attr_size]

    # Records

    def frame(self, kind: int, body: bytes = b"", misc: int = 0) -> bytes:
        """A record's bytes, neither padded nor appended."""
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def record(self, kind: int, body: bytes = b"", misc: int = 0, payload: bytes = b"") -> bytes:
        """Any record. A payload follows it outside header.size, as for AUXTRACE and TRACING_DATA."""
        self.records.append(self.frame(kind, body, misc) + payload)
        return self.records[-1]

    def _tick(self, time: int | None) -> int:
        self.time = self.time + 1000 if time is None else time
        return self.time

    def sample_id(self, pid: int = 0, tid: int | None = None, time: int | None = None, cpu: int = 0,
                  event: Event | None = None) -> bytes:
        """The trailer of a kernel record; empty without sample_id_all."""
        event = event or self.events[0]
        if not event.attr["sample_id_all"]:
            return b""
        own_id = self.u64s(event.ids[:1] or [0])
        parts = [(TID, self.pack("ii", pid, pid if tid is None else tid)), (TIME, self.pack("Q", self._tick(time))),
                 (ID, own_id), (STREAM_ID, own_id), (CPU, self.pack("II", cpu, 0)), (IDENTIFIER, own_id)]
        return b"".join(data for bit, data in parts if event.attr["sample_type"] & bit)

    def _task_record(self, kind: int, misc: int, pid: int, body: bytes, tid: int | None = None,
                     **trailer: Any) -> bytes:
        task = self.pack("ii", pid, pid if tid is None else tid)
        return self.record(kind, task + body + self.sample_id(pid, tid, **trailer), misc)

    def comm(self, pid: int, name: str | bytes, misc: int = 0, **trailer: Any) -> bytes:
        """This and the next four take sample_id()'s tid, time, cpu and event."""
        return self._task_record(COMM, misc, pid, c_string(name), **trailer)

    def mmap(self, pid: int, start: int, length: int, path: str | bytes, pgoff: int = 0, misc: int = MISC_USER,
             **trailer: Any) -> bytes:
        return self._task_record(MMAP, misc, pid, self.u64s([start, length, pgoff]) + c_string(path), **trailer)

    def mmap2(self, pid: int, start: int, length: int, path: str | bytes, pgoff: int = 0, misc: int = MISC_USER,
              build_id: str | None = None, device: tuple[int, int] | None = None, inode: int | None = None,
              generation: int = 0, prot: int = 5, flags: int = 2, **trailer: Any) -> bytes:
        """With no build ID, the device and the inode are those of the file at path, if there is one."""
        if build_id is None:
            found = ((8, 1), 1234)
            if inode is None and os.path.isfile(path):
                status = os.stat(path)
                found = ((os.major(status.st_dev), os.minor(status.st_dev)), status.st_ino)
            identity = self.pack("IIQQ", *(device or found[0]), found[1] if inode is None else inode, generation)
        else:
            identity = self.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
            misc |= MISC_MMAP_BUILD_ID
        body = self.u64s([start, length, pgoff]) + identity + self.pack("II", prot, flags) + c_string(path)
        return self._task_record(MMAP2, misc, pid, body, **trailer)

    def _task(self, kind: int, pid: int, ppid: int, tid: int | None = None, ptid: int | None = None,
              time: int | None = None, **trailer: Any) -> bytes:
        time = self._tick(time)
        body = self.pack("4iQ", pid, ppid, pid if tid is None else tid, ppid if ptid is None else ptid, time)
        return self.record(kind, body + self.sample_id(pid, tid, time, **trailer))

    def fork(self, pid: int, ppid: int, **trailer: Any) -> bytes:
        return self._task(FORK, pid, ppid, **trailer)

    def exit(self, pid: int, ppid: int = 1, **trailer: Any) -> bytes:
        return self._task(EXIT, pid, ppid, **trailer)

    def finished_round(self) -> bytes:
        return self.record(FINISHED_ROUND)

    def _read_values(self, read_format: int, counts: Sequence[tuple[int, int]]) -> bytes:
        times = [self.time] * bin(read_format & (FORMAT_TIME_ENABLED | FORMAT_TIME_RUNNING)).count("1")
        values = [[value] + [own_id] * bool(read_format & FORMAT_ID) + [0] * bool(read_format & FORMAT_LOST)
                  for own_id, value in counts]
        if read_format & FORMAT_GROUP:
            return self.u64s([len(values), *times, *(word for member in values for word in member)])
        return self.u64s([values[0][0], *times, *values[0][1:]])

    def sample(self, event: Event | None = None, ip: int = 0x400000, pid: int = 100, tid: int | None = None,
               time: int | None = None, cpu: int = 0, period: int = 1000, misc: int = MISC_USER,
               id: int | None = None, addr: int = 0, read: Sequence[tuple[int, int]] = (),
               callchain: Sequence[int] = (), raw: bytes = b"",
               branches: Sequence[tuple[int, int, dict[str, int]]] = (), user_regs: Sequence[int] = (),
               stack: bytes = b"", weight: int = 0, data_src: int = 0, transaction: int = 0,
               intr_regs: Sequence[int] = (), phys_addr: int = 0, cgroup: int = 0, data_page_size: int = 0,
               code_page_size: int = 0, aux: bytes = b"", tail: bytes = b"", regs_abi: int = 2) -> bytes:
        """A sample with the fields that its event's sample_type selects, then tail.

        read is [(event ID, count)]; branches is [(from, to, {name in BRANCH_FLAGS: value})].
        """
        event = event or self.events[0]
        own_id = (event.ids or [0])[0] if id is None else id
        hw_index = [0] * bool(event.attr.get("branch_sample_type", 0) & BRANCH_HW_INDEX)
        entries = [word for *ends, flags in branches for word in (*ends, self.bitfield(BRANCH_FLAGS, flags))]
        raw, stack, aux = pad(bytes(4) + raw)[4:], pad(stack), pad(aux)
        fields: list[tuple[int, Any]] = [
            (IDENTIFIER, own_id), (IP, ip), (TID, self.pack("ii", pid, pid if tid is None else tid)),
            (TIME, self._tick(time)), (ADDR, addr), (ID, own_id), (STREAM_ID, own_id),
            (CPU, self.pack("II", cpu, 0)), (PERIOD, period),
            (READ, self._read_values(event.attr.get("read_format", 0), read or [(own_id, self.time)])),
            (CALLCHAIN, self.u64s([len(callchain), *callchain])), (RAW, self.pack("I", len(raw)) + raw),
            (BRANCH_STACK, self.u64s([len(branches), *hw_index, *entries])),
            (REGS_USER, self.u64s([regs_abi * bool(user_regs), *user_regs])),
            (STACK_USER, self.u64s([len(stack)]) + stack + self.u64s([len(stack)] * bool(stack))),
            (WEIGHT | WEIGHT_STRUCT, weight), (DATA_SRC, data_src), (TRANSACTION, transaction),
            (REGS_INTR, self.u64s([2 * bool(intr_regs), *intr_regs])), (PHYS_ADDR, phys_addr), (CGROUP, cgroup),
            (DATA_PAGE_SIZE, data_page_size), (CODE_PAGE_SIZE, code_page_size), (AUX, self.u64s([len(aux)]) + aux)]
        body = b"".join(value if isinstance(value, bytes) else self.pack("Q", value)
                        for bit, value in fields if event.attr["sample_type"] & bit)
        return self.record(SAMPLE, body + tail, misc)

    # Features

    def string_feature(self, bit: int, text: str | bytes) -> None:
        self.features[bit] = self.string(text)

    def nrcpus(self, available: int, online: int | None = None) -> None:
        self.features[FEAT_NRCPUS] = self.pack("II", available, available if online is None else online)

    def build_id_entry(self, path: str | bytes, build_id: str, misc: int = MISC_USER, pid: int | None = -1,
                       sized: bool = True, kind: int = 0) -> bytes:
        """A table entry, or a record if kind is BUILD_ID. Before 5.10 it is not sized; before 2.6.35 pid is None."""
        body = self.pack("20sB3x", bytes.fromhex(build_id), len(build_id) // 2 * sized) + c_string(path, 64)
        return self.frame(kind, (b"" if pid is None else self.pack("i", pid)) + body,
                          misc | MISC_BUILD_ID_SIZE * sized)

    def build_id(self, path: str | bytes, build_id: str, **entry: Any) -> None:
        """Add to the header's table, which a pipe carries as BUILD_ID records."""
        table = self.features.get(FEAT_BUILD_ID, b"")
        self.features[FEAT_BUILD_ID] = table + self.build_id_entry(path, build_id, **entry)

    def tracing_data(self, formats: dict[str, Sequence[str]], kallsyms: bytes = b"") -> None:
        """Set the tracing data from {system: [text of a tracefs format file]}."""
        def sized(data: bytes) -> bytes:
            return self.pack("Q", len(data)) + data

        data = b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
        data += b"header_page\0" + sized(b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                                         b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                                         b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")
        data += b"header_event\0" + sized(b"") + self.pack("II", 0, len(formats))
        for system, texts in formats.items():
            data += c_string(system, 1) + self.pack("I", len(texts)) + b"".join(sized(t.encode()) for t in texts)
        self.features[FEAT_TRACING_DATA] = data + self.pack("I", len(kallsyms)) + kallsyms + self.pack("IQ", 0, 0)

    def _all_features(self, compress: int | None) -> dict[int, bytes]:
        implied = {}
        if not self.legacy and self.events and all(event.name for event in self.events):
            implied[FEAT_EVENT_DESC] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(e) + self.pack("I", len(e.ids)) + self.string(e.name or "") + self.u64s(e.ids)
                for e in self.events)
        if compress:
            implied[FEAT_COMPRESSED] = self.pack("5I", 0, 1, 1, 1, 129 * 4096)
        return dict(sorted({**implied, **self.features}.items()))

    # Containers

    def data(self, compress: int | None = None, records: Sequence[bytes] | None = None, chunk: int = 1000) -> bytes:
        """The records, plain or as COMPRESSED or COMPRESSED2 ones that hold chunk bytes each."""
        plain = b"".join(self.records if records is None else records)
        if not compress:
            return plain
        packed = zstd_stream(plain[at:at + chunk] for at in range(0, len(plain), chunk))
        return b"".join(self.frame(compress, p if compress == COMPRESSED else pad(self.pack("Q", len(p)) + p))
                        for p in packed)

    def file(self, compress: int | None = None, header_size: int = 104, word_bits: int = 64,
             attrs_last: bool = False, data: bytes | None = None) -> bytes:
        """A file. header_size is 56 for 2.6.31 and 72 for 2.6.32; word_bits is the writer's long."""
        data = self.data(compress) if data is None else data
        features = self._all_features(compress) if header_size >= 104 else {}
        types = b"".join(self.pack("Q64s", config, name.encode()) for config, name in self.event_types.items())
        ids = b"".join(self.u64s(event.ids) for event in self.events)
        stride = self.attr_size + 16
        events_size = len(ids) + stride * len(self.events) + len(types)
        data_at = header_size if attrs_last else header_size + events_size + -events_size % 8

        table, at = b"", data_at + len(data) + 16 * len(features)
        for section in features.values():
            table += self.pack("QQ", at, len(section))
            at += len(section)
        body = data + table + b"".join(features.values())

        attrs, at = b"", at if attrs_last else header_size
        for event in self.events:
            attrs += self.attr(event) + self.pack("QQ", at, 8 * len(event.ids))
            at += 8 * len(event.ids)
        bits = sum(1 << bit for bit in features)
        header = self._magic() + self.u64s([header_size, stride, at, len(attrs), data_at, len(data),
                                            at + len(attrs) if types else 0, len(types)])
        header += b"".join(self.pack("Q" if word_bits == 64 else "I", bits >> shift & (1 << word_bits) - 1)
                           for shift in range(0, 256, word_bits))
        header, events = header.ljust(header_size, b"\0")[:header_size], pad(ids + attrs + types)
        return header + (body + events if attrs_last else events + body)

    def pipe(self, compress: int | None = None, end_marker: int | None = FEAT_LAST, data: bytes | None = None) -> bytes:
        """A stream. end_marker is the writer's HEADER_LAST_FEATURE; old streams have none."""
        features = self._all_features(compress)
        tracing, table = features.pop(FEAT_TRACING_DATA, None), features.pop(FEAT_BUILD_ID, b"")
        out = self._magic() + self.pack("Q", 16)
        out += b"".join(self.frame(ATTR, self.attr(event) + self.u64s(event.ids)) for event in self.events)
        out += b"".join(self.frame(EVENT_TYPE, self.pack("Q", config) + c_string(name))
                        for config, name in self.event_types.items())
        out += b"".join(self.frame(FEATURE, self.pack("Q", bit) + body) for bit, body in features.items())
        if features and end_marker:
            out += self.frame(FEATURE, self.pack("Q", end_marker))
        if tracing:
            out += self.frame(TRACING_DATA, self.pack("I" if self.legacy else "I4x", len(pad(tracing)))) + pad(tracing)
        while table:
            size, = struct.unpack_from(self.order + "H", table, 6)
            out, table = out + self.pack("I", BUILD_ID) + table[4:size], table[size:]
        return out + (self.data(compress) if data is None else data)

    def directory(self, path: str | os.PathLike[str], parts: int = 2, compress: int | None = None) -> None:
        """What perf record --threads writes: the samples are dealt to data.N, and the rest is in data."""
        def is_sample(record: bytes) -> bool:
            return record[:4] == self.pack("I", SAMPLE)

        samples = [record for record in self.records if is_sample(record)]
        rest = b"".join(record for record in self.records if not is_sample(record))
        self.features[FEAT_DIR_FORMAT] = self.pack("Q", 1)
        files = {"data": self.file(compress, data=rest or self.frame(FINISHED_INIT))}
        del self.features[FEAT_DIR_FORMAT]
        files.update({f"data.{i}": self.data(compress, samples[i::parts]) for i in range(parts)})
        os.mkdir(path)
        for name, content in files.items():
            with open(os.path.join(path, name), "wb") as out:
                out.write(content)

    def _magic(self) -> bytes:
        return b"PERFFILE" if self.legacy else b"PERFILE2" if self.order == "<" else b"2ELIFREP"
