// SPDX-License-Identifier: GPL-2.0
#include "sink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "problem.h"
#include "util/compress.h"

#define BUFFER_SIZE	(256 * 1024)
/* Below this size, copying costs less than a system call. */
#define MIN_DIRECT	(32 * 1024)
/* This much fits in one container even if it does not shrink. */
#define MAX_TO_PACK	(56 * 1024)

struct data_sink {
	int			fd;
	const char		*name;
	int			err;
	/* Of the next byte, not counting what waits to be compressed */
	u64			offset;

	/* What waits to be written: first @buffer, then @lent */
	size_t			buffered;
	const u8		*lent;
	size_t			lent_size;

	/* The type of the containers, or 0 if nothing is compressed */
	u32			packed_type;
	struct zstd_data	zstd;
	size_t			to_pack_size;
	size_t			to_pack_limit;

	u8			to_pack[MAX_TO_PACK];
	u8			buffer[BUFFER_SIZE];
};

struct data_sink *data_sink__new(int fd, const char *name)
{
	struct data_sink *sink = calloc(1, sizeof(*sink));

	if (sink) {
		sink->fd = fd;
		sink->name = name;
	}
	return sink;
}

void data_sink__delete(struct data_sink *sink)
{
	if (sink)
		zstd_fini(&sink->zstd);
	free(sink);
}

const char *data_sink__name(const struct data_sink *sink)
{
	return sink->name;
}

int data_sink__error(const struct data_sink *sink)
{
	return sink->err;
}

static void fail(struct data_sink *sink, int err)
{
	if (!sink->err)
		sink->err = data_fail(err, "%s: can't write: %s", sink->name, strerror(-err));
}

static void put(struct data_sink *sink, const void *bytes, size_t size)
{
	errno = EIO;
	if (!sink->err && size && writen(sink->fd, bytes, size) <= 0)
		fail(sink, -errno);
}

static void drain_buffer(struct data_sink *sink)
{
	put(sink, sink->buffer, sink->buffered);
	sink->buffered = 0;
}

static void emit(struct data_sink *sink, const void *bytes, size_t size)
{
	if (size >= MIN_DIRECT || size > BUFFER_SIZE - sink->buffered)
		drain_buffer(sink);

	if (size >= MIN_DIRECT) {
		put(sink, bytes, size);
	} else if (size) {
		memcpy(sink->buffer + sink->buffered, bytes, size);
		sink->buffered += size;
	}
}

void data_sink__release(struct data_sink *sink)
{
	emit(sink, sink->lent, sink->lent_size);
	sink->lent_size = 0;
}

static ssize_t no_header(void *record __maybe_unused, size_t room __maybe_unused,
			 size_t size __maybe_unused)
{
	return 0;
}

static void emit_container(struct data_sink *sink)
{
	bool has_size = sink->packed_type == PERF_RECORD_COMPRESSED2;
	struct perf_record_compressed2 head = { .header.type = sink->packed_type };
	size_t head_size = has_size ? sizeof(head) : sizeof(head.header);
	u8 packed[MAX_TO_PACK + 4096];
	ssize_t size;

	size = zstd_compress_stream_to_records(&sink->zstd, packed, sizeof(packed) - sizeof(u64),
					       sink->to_pack, sink->to_pack_size, sizeof(packed),
					       no_header);
	sink->to_pack_size = 0;
	if (size <= 0) {
		fail(sink, -ENOMEM);
		return;
	}

	head.data_size = size;
	if (has_size) {
		memset(packed + size, 0, sizeof(u64));
		size = PERF_ALIGN(size, sizeof(u64));
	}
	head.header.size = head_size + size;
	emit(sink, &head, head_size);
	emit(sink, packed, size);
	sink->offset += head.header.size;
}

static void pack(struct data_sink *sink, const void *bytes, size_t size)
{
	while (size) {
		size_t part = min(size, sink->to_pack_limit);

		/* A record is split only if it must be. */
		if (sink->to_pack_size && size > sink->to_pack_limit - sink->to_pack_size)
			emit_container(sink);

		memcpy(sink->to_pack + sink->to_pack_size, bytes, part);
		sink->to_pack_size += part;
		bytes += part;
		size -= part;
	}
}

u64 data_sink__tell(struct data_sink *sink)
{
	data_sink__release(sink);
	if (sink->to_pack_size)
		emit_container(sink);
	return sink->offset;
}

void data_sink__write(struct data_sink *sink, const void *bytes, size_t size)
{
	sink->offset = data_sink__tell(sink) + size;
	emit(sink, bytes, size);
}

void data_sink__records(struct data_sink *sink, const void *bytes, size_t size, bool is_lent)
{
	if (sink->packed_type) {
		pack(sink, bytes, size);
	} else if (!is_lent) {
		data_sink__write(sink, bytes, size);
	} else {
		if (!sink->lent_size || bytes != sink->lent + sink->lent_size) {
			data_sink__release(sink);
			sink->lent = bytes;
		}
		sink->lent_size += size;
		sink->offset += size;
	}
}

void data_sink__flush(struct data_sink *sink)
{
	data_sink__tell(sink);
	drain_buffer(sink);
}

void data_sink__seek(struct data_sink *sink, u64 offset)
{
	data_sink__flush(sink);
	if (lseek(sink->fd, offset, SEEK_SET) < 0)
		fail(sink, -errno);
	sink->offset = offset;
}

void data_sink__compress(struct data_sink *sink, u32 type, int level, size_t limit)
{
	data_sink__release(sink);
	sink->packed_type = type;
	sink->to_pack_limit = min_t(size_t, limit, MAX_TO_PACK);
	zstd_init(&sink->zstd, level);
}
