// SPDX-License-Identifier: GPL-2.0
#include "zstd.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/compress.h"

/* This is more than a container usually holds, so that all of one is judged at once. */
#define BUFFER_SIZE	(4 * 1024 * 1024)

struct data_salvage_zstd {
	struct data_evidence	*evidence;
	void			*stream;
	bool			is_lost;
	/* The container's offset, its zstd data, and how much of that is decoded */
	u64			offset;
	u8			packed[UINT16_MAX];
	size_t			packed_size;
	size_t			packed_pos;
	/* zstd may have more to give for this container. */
	bool			has_more;
	/* What is decoded, and how much of that is passed on */
	size_t			size;
	size_t			pos;
	u8			buffer[BUFFER_SIZE] __aligned(8);
};

struct data_salvage_zstd *data_salvage_zstd__new(struct data_evidence *evidence)
{
	struct data_salvage_zstd *zstd = calloc(1, sizeof(*zstd));

	if (zstd)
		zstd->evidence = evidence;
	return zstd;
}

void data_salvage_zstd__resume(struct data_salvage_zstd *zstd, void *stream, const void *left,
			       size_t size)
{
	zstd->stream = stream;
	zstd->size = size;
	memcpy(zstd->buffer, left, size);
}

void data_salvage_zstd__interrupt(struct data_salvage_zstd *zstd)
{
	zstd->is_lost = zstd->stream;
	zstd->has_more = false;
	zstd->size = 0;
	zstd->pos = 0;
}

bool data_salvage_zstd__is_lost(const struct data_salvage_zstd *zstd)
{
	return zstd->is_lost;
}

bool data_salvage_zstd__is_inside_record(const struct data_salvage_zstd *zstd)
{
	return zstd->pos < zstd->size;
}

#ifdef HAVE_ZSTD_SUPPORT
void data_salvage_zstd__delete(struct data_salvage_zstd *zstd)
{
	if (zstd)
		ZSTD_freeDStream(zstd->stream);
	free(zstd);
}

/* Returns 1 if a whole record is at @at, 0 if the rest is to come, and -1 for garbage. */
static int get_record(struct data_salvage_zstd *zstd, size_t at, struct data_record *record)
{
	if (zstd->size - at < sizeof(record->header))
		return 0;

	*record = (struct data_record) { .bytes = zstd->buffer + at, .offset = zstd->offset };
	record->header = data_evidence__header(zstd->evidence, record->bytes);
	if (!data_header__is_framed(&record->header) || data_header__has_payload(&record->header) ||
	    data_header__is_container(&record->header))
		return -1;
	return record->header.size <= zstd->size - at;
}

/*
 * zstd stores some bytes as they are, above all the low ones of times, and can't
 * tell if those are zeroed. Then time steps back, to a round number.
 */
static bool shows_zeroing(const struct data_salvage_zstd *zstd, u64 previous_time, u64 time)
{
	static const u8 zeros[32];

	return time < previous_time && !(u16)time &&
	       memmem(zstd->packed, zstd->packed_size, zeros, sizeof(zeros));
}

/* One malformed record may have been so before it was compressed. More are a sign of damage. */
static bool is_sound(struct data_salvage_zstd *zstd)
{
	struct data_record record = {};
	int ret, nr_malformed = 0;
	u64 previous_time = 0;

	for (size_t at = 0; (ret = get_record(zstd, at, &record)) > 0; at += record.header.size) {
		u64 time;

		if (!data_evidence__judge(zstd->evidence, &record))
			nr_malformed += !!data_layout__record(record.header.type);
		if (record.header.type != PERF_RECORD_SAMPLE)
			continue;

		time = zstd->evidence->rules.walk.vars[DATA_VAR_TIME];
		if (shows_zeroing(zstd, previous_time, time))
			return false;
		previous_time = time;
	}
	return !ret && nr_malformed <= 1;
}

/* Fill the buffer behind what is left of a record. Returns false if the data is damaged. */
static bool decode(struct data_salvage_zstd *zstd)
{
	ZSTD_inBuffer in = { zstd->packed, zstd->packed_size, zstd->packed_pos };
	ZSTD_outBuffer out = { zstd->buffer, BUFFER_SIZE, zstd->size - zstd->pos };

	memmove(zstd->buffer, zstd->buffer + zstd->pos, out.pos);
	do {
		if (ZSTD_isError(ZSTD_decompressStream(zstd->stream, &out, &in)))
			return false;
	} while (in.pos < in.size && out.pos < out.size);

	zstd->packed_pos = in.pos;
	zstd->has_more = out.pos == out.size;
	zstd->size = out.pos;
	zstd->pos = 0;
	return is_sound(zstd);
}

int data_salvage_zstd__feed(struct data_salvage_zstd *zstd, const struct data_record *record,
			    size_t size)
{
	const void *packed = data_record__packed(record, size, zstd->evidence->rules.walk.recording,
						 &zstd->packed_size);

	if (!zstd->stream)
		zstd->stream = ZSTD_createDStream();
	if (!zstd->stream)
		return -ENOMEM;

	if (zstd->is_lost) {
		if (zstd->packed_size < sizeof(u32) ||
		    get_unaligned_le32(packed) != ZSTD_MAGICNUMBER)
			return -EBADMSG;
		ZSTD_initDStream(zstd->stream);
		zstd->is_lost = false;
	}

	memcpy(zstd->packed, packed, zstd->packed_size);
	zstd->packed_pos = 0;
	zstd->offset = record->offset;
	zstd->has_more = true;
	return 0;
}

int data_salvage_zstd__next(struct data_salvage_zstd *zstd, struct data_record *record)
{
	while (get_record(zstd, zstd->pos, record) <= 0) {
		if (!zstd->has_more)
			return 0;
		if (!decode(zstd)) {
			data_salvage_zstd__interrupt(zstd);
			return -EBADMSG;
		}
	}
	zstd->pos += record->header.size;
	return 1;
}
#else
void data_salvage_zstd__delete(struct data_salvage_zstd *zstd)
{
	free(zstd);
}

int data_salvage_zstd__feed(struct data_salvage_zstd *zstd __maybe_unused,
			    const struct data_record *record __maybe_unused,
			    size_t size __maybe_unused)
{
	return -EOPNOTSUPP;
}

int data_salvage_zstd__next(struct data_salvage_zstd *zstd __maybe_unused,
			    struct data_record *record __maybe_unused)
{
	return 0;
}
#endif
