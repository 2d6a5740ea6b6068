// SPDX-License-Identifier: GPL-2.0
#include "codec.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/compiler.h>

#include "util/data/io/input.h"

#define MAGIC_SIZE 4

#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>

struct gunzip {
	z_stream	stream;
	gz_header	header;
};

static bool is_gzip(const u8 *start, size_t size)
{
	return size >= 3 && !memcmp(start, "\x1f\x8b\x08", 3);
}

static ssize_t gzip_step(struct archive_codec *codec, struct data_input *input)
{
	struct data_window *window = &input->window;
	z_stream *stream;
	int ret;

	if (!codec->gzip) {
		codec->gzip = calloc(1, sizeof(*codec->gzip));
		/* Adding 16 to the window's bits asks for the gzip format. */
		if (!codec->gzip || inflateInit2(&codec->gzip->stream, MAX_WBITS + 16) != Z_OK)
			return -ENOMEM;
		inflateGetHeader(&codec->gzip->stream, &codec->gzip->header);
	}
	/* Another member may follow one that has ended, or padding. */
	codec->has_ended = !codec->is_in_frame && !is_gzip(window->pos, data_window__left(window));
	if (codec->has_ended)
		return 0;

	stream = &codec->gzip->stream;
	stream->next_in = window->pos;
	stream->avail_in = data_window__left(window);
	stream->next_out = codec->buffer;
	stream->avail_out = sizeof(codec->buffer);
	ret = inflate(stream, Z_NO_FLUSH);
	window->pos = stream->next_in;
	codec->mtime = codec->gzip->header.time;
	codec->is_in_frame = ret != Z_STREAM_END;
	if (ret == Z_MEM_ERROR)
		return -ENOMEM;
	if (ret == Z_STREAM_END)
		inflateReset(stream);
	else if (ret != Z_OK && ret != Z_BUF_ERROR)
		codec->error = stream->msg ?: "bad gzip data";
	return sizeof(codec->buffer) - stream->avail_out;
}
#endif

#ifdef HAVE_ZSTD_SUPPORT
#include <zstd.h>
#include <zstd_errors.h>

static ssize_t zstd_step(struct archive_codec *codec, struct data_input *input)
{
	ZSTD_inBuffer in = { input->window.pos, data_window__left(&input->window), 0 };
	ZSTD_outBuffer out = { codec->buffer, sizeof(codec->buffer), 0 };
	size_t ret;

	if (!codec->zstd_in) {
		codec->zstd_in = ZSTD_createDCtx();
		if (!codec->zstd_in)
			return -ENOMEM;
		/* A window takes memory only as it fills, and what is unpacked has a limit. */
		ZSTD_DCtx_setParameter(codec->zstd_in, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	}

	ret = ZSTD_decompressStream(codec->zstd_in, &out, &in);
	input->window.pos += in.pos;
	codec->is_in_frame = ret;
	if (ZSTD_getErrorCode(ret) == ZSTD_error_frameParameter_windowTooLarge)
		return -EFBIG;
	if (ZSTD_getErrorCode(ret) == ZSTD_error_memory_allocation)
		return -ENOMEM;
	if (ZSTD_isError(ret))
		codec->error = ZSTD_getErrorName(ret);
	return out.pos;
}

int archive_codec__write_zstd(struct archive_codec *codec, int fd, const void *bytes, size_t size)
{
	ZSTD_inBuffer in = { bytes, size, 0 };
	size_t left;

	if (!codec->zstd_out) {
		codec->zstd_out = ZSTD_createCCtx();
		if (!codec->zstd_out)
			return -ENOMEM;
		ZSTD_CCtx_setParameter(codec->zstd_out, ZSTD_c_checksumFlag, 1);
	}

	do {
		ZSTD_outBuffer out = { codec->buffer, sizeof(codec->buffer), 0 };

		left = ZSTD_compressStream2(codec->zstd_out, &out, &in,
					    size ? ZSTD_e_continue : ZSTD_e_end);
		if (ZSTD_isError(left))
			return -ENOMEM;
		if (writen(fd, out.dst, out.pos) < 0)
			return -errno;
	} while (size ? in.pos < size : left > 0);
	return 0;
}
#else
static ssize_t zstd_step(struct archive_codec *codec __maybe_unused,
			 struct data_input *input __maybe_unused)
{
	return -ENOTSUP;
}

int archive_codec__write_zstd(struct archive_codec *codec __maybe_unused, int fd __maybe_unused,
			      const void *bytes __maybe_unused, size_t size __maybe_unused)
{
	return -ENOTSUP;
}
#endif

bool archive_codec__detect(struct archive_codec *codec, const u8 *start, size_t size)
{
#ifdef HAVE_ZLIB_SUPPORT
	if (is_gzip(start, size))
		codec->step = gzip_step;
#endif
	/* pzstd starts with a skippable frame, which has one of 16 magic numbers. */
	if (size >= MAGIC_SIZE && (!memcmp(start, "\x28\xb5\x2f\xfd", MAGIC_SIZE) ||
				   (start[0] >> 4 == 5 && !memcmp(start + 1, "\x2a\x4d\x18", 3))))
		codec->step = zstd_step;
	return codec->step;
}

ssize_t archive_codec__read(struct archive_codec *codec, struct data_input *input)
{
	while (!codec->error && !codec->has_ended) {
		ssize_t ret = data_input__fill(input, MAGIC_SIZE);
		bool is_at_end = !data_window__left(&input->window);

		if (ret || (is_at_end && !codec->is_in_frame))
			return ret;
		ret = codec->step(codec, input);
		if (ret)
			return ret;
		if (is_at_end && codec->is_in_frame && !codec->error)
			codec->error = "it ends early";
	}
	return 0;
}

void archive_codec__exit(struct archive_codec *codec)
{
#ifdef HAVE_ZLIB_SUPPORT
	if (codec->gzip)
		inflateEnd(&codec->gzip->stream);
#endif
#ifdef HAVE_ZSTD_SUPPORT
	ZSTD_freeCCtx(codec->zstd_out);
	ZSTD_freeDCtx(codec->zstd_in);
#endif
	free(codec->gzip);
}
