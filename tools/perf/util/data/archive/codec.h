/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gzip and zstd layers of an archive. libarchive's own won't do: it does not compare
 * gzip's checksum, 3.6 writes none for zstd, and it refuses the windows of 'zstd --long'.
 */
#ifndef __PERF_DATA_ARCHIVE_CODEC_H
#define __PERF_DATA_ARCHIVE_CODEC_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct data_input;

/* One stream, in either direction. It starts as zeros. */
struct archive_codec {
	/* Set by archive_codec__detect(). It unpacks some of the input's window into @buffer. */
	ssize_t			(*step)(struct archive_codec *codec, struct data_input *input);
	struct gunzip		*gzip;
	struct ZSTD_DCtx_s	*zstd_in;
	struct ZSTD_CCtx_s	*zstd_out;
	bool			is_in_frame, has_ended;
	/* What is wrong with the data, if it is damaged */
	const char		*error;
	/* gzip keeps the time of the file that it was given. */
	time_t			mtime;
	u8			buffer[128 * 1024];
};

/* Return whether @codec is to unpack the data that has the @size bytes at @start first. */
bool archive_codec__detect(struct archive_codec *codec, const u8 *start, size_t size);

/*
 * Unpack more of @input into codec->buffer. Returns the number of bytes, or 0 at the end.
 * Damage ends the data too, and sets codec->error. Otherwise it returns a negative errno:
 * -EFBIG for too large a window, and -ENOTSUP if perf is built without libzstd.
 */
ssize_t archive_codec__read(struct archive_codec *codec, struct data_input *input);

/* Compress @size @bytes to @fd. A @size of 0 ends the data. Returns 0 or a negative errno. */
int archive_codec__write_zstd(struct archive_codec *codec, int fd, const void *bytes, size_t size);

void archive_codec__exit(struct archive_codec *codec);

#endif /* __PERF_DATA_ARCHIVE_CODEC_H */
