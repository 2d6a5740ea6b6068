// SPDX-License-Identifier: GPL-2.0
#include "decomp.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "debug.h"
#include "session.h"

/* Holds what is left of a record, which is less than 64 KiB, and usually all the rest. */
#define DECOMP_FIRST_SIZE	SZ_256K
/* What one record may unpack to, unless the header gives a larger ring buffer. */
#define DECOMP_DEFAULT_MAX	SZ_256M

static int decomp__fill(struct decomp **decompp, ZSTD_DStream *stream, ZSTD_inBuffer *in,
			size_t limit)
{
	for (;;) {
		struct decomp *decomp = *decompp;
		ZSTD_outBuffer out = {
			.dst = decomp->data,
			.size = decomp->mmap_len - sizeof(*decomp),
			.pos = decomp->size,
		};
		size_t ret = ZSTD_decompressStream(stream, &out, in);

		if (ZSTD_isError(ret)) {
			pr_err("Couldn't decompress data: %s\n", ZSTD_getErrorName(ret));
			return -EBADMSG;
		}

		decomp->size = out.pos;
		/* While the buffer is full, zstd may be holding more. */
		if (out.pos < out.size) {
			if (in->pos == in->size)
				return 0;
			continue;
		}

		if (out.size > limit || decomp->mmap_len > SIZE_MAX / 2) {
			pr_err("A compressed record unpacks to more than %zu bytes\n", limit);
			return -EBADMSG;
		}

		decomp = mremap(decomp, decomp->mmap_len, 2 * decomp->mmap_len, MREMAP_MAYMOVE);
		if (decomp == MAP_FAILED)
			return -ENOMEM;

		decomp->mmap_len *= 2;
		*decompp = decomp;
	}
}

/**
 * decomp__new - unpack the next piece of a compressed stream
 * @expected_max: the size of the writer's ring buffer, or 0 if it is not known
 *
 * The buffer starts with what the last one left unprocessed, as records are cut
 * anywhere.  So are zstd's blocks, and a piece may add nothing.
 *
 * Return: a mapping of ->mmap_len bytes, or an ERR_PTR().
 */
struct decomp *decomp__new(struct decomp_data *data, const void *src, size_t src_size,
			   size_t expected_max)
{
	const struct decomp *last = data->decomp_last;
	struct zstd_data *zstd = data->zstd_decomp;
	ZSTD_inBuffer in = { .src = src, .size = src_size };
	struct decomp *decomp;
	int err;

	if (last && (last->head > last->size || last->size - last->head > USHRT_MAX))
		return ERR_PTR(-EBADMSG);

	if (!zstd->dstream)
		zstd->dstream = ZSTD_createDStream();
	if (!zstd->dstream)
		return ERR_PTR(-ENOMEM);

	decomp = mmap(NULL, DECOMP_FIRST_SIZE, PROT_READ | PROT_WRITE,
		      MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
	if (decomp == MAP_FAILED)
		return ERR_PTR(-ENOMEM);

	decomp->mmap_len = DECOMP_FIRST_SIZE;
	if (last) {
		decomp->size = last->size - last->head;
		memcpy(decomp->data, last->data + last->head, decomp->size);
	}

	err = decomp__fill(&decomp, zstd->dstream, &in,
			   max_t(size_t, expected_max, DECOMP_DEFAULT_MAX));
	if (err) {
		munmap(decomp, decomp->mmap_len);
		return ERR_PTR(err);
	}
	return decomp;
}
