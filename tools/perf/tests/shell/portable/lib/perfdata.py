# SPDX-License-Identifier: GPL-2.0
"""A perf.data reader that shares no code with perf, to judge perf's output by."""
from __future__ import annotations

import collections
import ctypes
import os
import struct
from typing import Any, Iterator

MMAP, SAMPLE, MMAP2 = 1, 9, 10
ATTR, TRACING_DATA, BUILD_ID, AUXTRACE, FEATURE = 64, 66, 67, 71, 80
COMPRESSED, COMPRESSED2 = 81, 83
FEAT_BUILD_ID, FEAT_HOSTNAME = 2, 3
(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW) = (1 << i for i in range(11))
IDENTIFIER = 1 << 16

Record = collections.namedtuple("Record", "offset type misc data")
Attr = collections.namedtuple("Attr", "type size config sample_type read_format ids raw")
Sample = collections.namedtuple("Sample", "pid tid time ip cpu period callchain raw")
Mapping = collections.namedtuple("Mapping", "pid start length path build_id")


class _Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("pos", ctypes.c_size_t)]


class _Unzstd:
    """One zstd stream that runs across all compressed records of a file."""

    def __init__(self) -> None:
        self.lib = ctypes.CDLL("libzstd.so.1")
        self.lib.ZSTD_createDStream.restype = ctypes.c_void_p
        self.lib.ZSTD_decompressStream.restype = ctypes.c_size_t
        self.stream = ctypes.c_void_p(self.lib.ZSTD_createDStream())

    def feed(self, data: bytes) -> bytes:
        src, dst = ctypes.create_string_buffer(data, len(data)), ctypes.create_string_buffer(1 << 18)
        taken, out = _Buffer(ctypes.addressof(src), len(data), 0), b""
        while True:
            given = _Buffer(ctypes.addressof(dst), len(dst), 0)
            status = self.lib.ZSTD_decompressStream(self.stream, ctypes.byref(given), ctypes.byref(taken))
            if self.lib.ZSTD_isError(ctypes.c_size_t(status)):
                return out
            out += dst.raw[:given.pos]
            if taken.pos == taken.size and given.pos < given.size:
                return out


def _text(data: bytes) -> str:
    return data.split(b"\0")[0].decode("latin-1")


class Recording:
    """Everything intact in a file or pipe-format recording, in either byte order."""

    def __init__(self, data: bytes) -> None:
        if data[:8] not in (b"PERFILE2", b"2ELIFREP", b"PERFFILE") or len(data) < 16:
            raise ValueError("not a perf.data file")
        self.legacy = data[:8] == b"PERFFILE"
        self.order = "<" if data[8:12].strip(b"\0") else ">"
        self.header_size, = self.unpack("Q", data, 8)
        self.is_pipe = self.header_size == 16
        self.attrs: list[Attr] = []
        self.features: dict[int, bytes] = {}
        self.records: list[Record] = []
        self.data_start, self.data_end = 16, len(data)
        if not self.is_pipe:
            self._read_sections(data)
        self._read_records(data)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Recording:
        with open(path, "rb") as f:
            return cls(f.read())

    def unpack(self, fmt: str, data: bytes, offset: int = 0) -> tuple[Any, ...]:
        return struct.unpack_from(self.order + fmt, data, offset)

    def _attr(self, raw: bytes, ids: bytes) -> Attr:
        kind, size, config, _, sample_type, read_format = self.unpack("II4Q", raw)
        return Attr(kind, size, config, sample_type, read_format, self.unpack(f"{len(ids) // 8}Q", ids), raw)

    def _read_sections(self, data: bytes) -> None:
        stride, attrs, attrs_size, self.data_start, size = self.unpack("5Q", data, 16)
        for at in range(attrs, attrs + attrs_size, stride):
            ids, ids_size = self.unpack("QQ", data, at + stride - 16)
            self.attrs.append(self._attr(data[at:at + stride - 16], data[ids:ids + ids_size]))
        if size:
            self.data_end = min(self.data_start + size, len(data))
        if not size or self.header_size < 104:
            return
        bits = sum(word << 64 * i for i, word in enumerate(self.unpack("4Q", data, 72)))
        if self.order == ">" and not bits >> FEAT_HOSTNAME & 1:  # written with 32-bit words
            bits = sum(word << 32 * i for i, word in enumerate(self.unpack("8I", data, 72)))
        table = self.data_start + size
        for i, bit in enumerate(bit for bit in range(256) if bits >> bit & 1):
            if table + 16 * i + 16 <= len(data):
                at, length = self.unpack("QQ", data, table + 16 * i)
                self.features[bit] = data[at:at + length]

    def _frame(self, data: bytes, at: int, end: int) -> Iterator[Record]:
        while at + 8 <= end:
            kind, misc, size = self.unpack("IHH", data, at)
            if size < 8 or at + size > end:
                return
            if kind in (AUXTRACE, TRACING_DATA):  # a payload follows, outside header.size
                size += self.unpack("Q" if kind == AUXTRACE else "I", data, at + 8)[0]
            if at + size > end:
                return
            yield Record(at, kind, misc, data[at:at + size])
            at += size

    def _read_records(self, data: bytes) -> None:
        unzstd, pending = None, b""
        for record in self._frame(data, self.data_start, self.data_end):
            body = record.data[8:]
            if record.type in (COMPRESSED, COMPRESSED2):
                unzstd = unzstd or _Unzstd()
                pending += unzstd.feed(body if record.type == COMPRESSED else body[8:8 + self.unpack("Q", body)[0]])
                inner = list(self._frame(pending, 0, len(pending)))
                self.records += [r._replace(offset=record.offset) for r in inner]
                pending = pending[sum(len(r.data) for r in inner):]
                continue
            self.records.append(record)
            if record.type == ATTR and self.is_pipe:
                size = self.unpack("I", body, 4)[0] or 64
                self.attrs.append(self._attr(body[:size], body[size:]))
            elif record.type == FEATURE and self.is_pipe:
                self.features[self.unpack("Q", body)[0]] = body[8:]

    @property
    def hostname(self) -> str:
        return _text(self.features.get(FEAT_HOSTNAME, b"")[4:])

    def _sample_attr(self, data: bytes, by_id: dict[int, Attr]) -> Attr:
        first = self.attrs[0].sample_type
        if len(self.attrs) == 1 or not first & (ID | IDENTIFIER):
            return self.attrs[0]
        slot = 0 if first & IDENTIFIER else bin(first & (IP | TID | TIME | ADDR)).count("1")
        return by_id.get(self.unpack("Q", data, 8 + 8 * slot)[0], self.attrs[0])

    def _sample(self, data: bytes, attr: Attr) -> Sample:
        at = 8

        def take(bit: int, fmt: str) -> tuple[Any, ...]:
            nonlocal at
            if not attr.sample_type & bit:
                return (None,) * len(fmt)
            values = self.unpack(fmt, data, at)
            at += struct.calcsize("<" + fmt)
            return values

        take(IDENTIFIER, "Q")
        (ip,), (pid, tid), (time,) = take(IP, "Q"), take(TID, "ii"), take(TIME, "Q")
        for bit in (ADDR, ID, STREAM_ID):
            take(bit, "Q")
        (cpu, _), (period,) = take(CPU, "II"), take(PERIOD, "Q")
        members = take(READ, "Q")[0] if attr.read_format & 8 else 1
        times, value = bin(attr.read_format & 3).count("1"), 1 + bin(attr.read_format & 0x14).count("1")
        take(READ, "Q" * (times + value * (members or 0)))
        callchain = take(CALLCHAIN, "Q" * (take(CALLCHAIN, "Q")[0] or 0))
        raw_size, = take(RAW, "I")
        return Sample(pid, tid, time, ip, cpu, period, callchain, data[at:at + (raw_size or 0)])

    def samples(self) -> list[Sample]:
        by_id = {i: attr for attr in self.attrs for i in attr.ids}
        return [self._sample(r.data, self._sample_attr(r.data, by_id)) for r in self.records if r.type == SAMPLE]

    def mappings(self) -> Iterator[Mapping]:
        for r in self.records:
            if r.type in (MMAP, MMAP2):
                pid, _, start, length = self.unpack("iiQQ", r.data, 8)
                has_id = r.type == MMAP2 and r.misc & 1 << 14
                yield Mapping(pid, start, length, _text(r.data[40 if r.type == MMAP else 72:]),
                              r.data[44:44 + r.data[40]].hex() if has_id else "")

    def build_id_table(self) -> set[tuple[str, str]]:
        """(path, hex ID) of the header table and of BUILD_ID records."""
        table = self.features.get(FEAT_BUILD_ID, b"")
        entries = [*self._frame(table, 0, len(table)), *(r for r in self.records if r.type == BUILD_ID)]
        found = set()
        for r in entries:
            at = 8 if self.legacy and len(r.data) % 64 == 32 else 12  # no pid before 2.6.35
            size = r.data[at + 20] if r.misc & 1 << 15 else 20
            found.add((_text(r.data[at + 24:]), r.data[at:at + size].hex()))
        return found

    def build_ids(self) -> set[tuple[str, str]]:
        return self.build_id_table() | {(m.path, m.build_id) for m in self.mappings() if m.build_id}
