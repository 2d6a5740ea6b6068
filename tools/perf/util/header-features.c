// SPDX-License-Identifier: GPL-2.0
#include "header-features.h"

#include <inttypes.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/bitops.h>
#include <perf/event.h>

#include "data.h"
#include "debug.h"
#include "header.h"
#include "memswap.h"
#include "session.h"
#include "session-problems.h"
#include "strbuf.h"
#include "util.h"

/* Decode a bitmap of big-endian words of @word_size bytes; with 1, of little-endian words. */
static void feature_bitmap__decode(unsigned long *bitmap, const u8 *bytes, unsigned int word_size)
{
	bitmap_zero(bitmap, HEADER_FEAT_BITS);

	for (unsigned int bit = 0; bit < HEADER_FEAT_BITS; bit++) {
		if (bytes[(bit / 8) ^ (word_size - 1)] & (1 << (bit % 8)))
			__set_bit(bit, bitmap);
	}
}

/* Taking the wrong word size exchanges features 0-31 with 32-63. */
static int feature_bitmap__plausibility(const unsigned long *bitmap)
{
	if (test_bit(HEADER_RESERVED, bitmap))
		return -1;

	/* Every perf since 3.2 writes the host name; older ones had only features 1 and 2. */
	return 32 * test_bit(HEADER_HOSTNAME, bitmap) + bitmap_weight(bitmap, 32);
}

/*
 * The bitmap is written as an array of the writer's unsigned long, whose size
 * is not recorded.  That matters only if the writer was big-endian, and then
 * on every host.
 */
void feature_bitmap__to_host(unsigned long *bitmap, bool needs_swap)
{
	DECLARE_BITMAP(narrow, HEADER_FEAT_BITS);
	u8 bytes[HEADER_FEAT_BITS / 8];

	memcpy(bytes, bitmap, sizeof(bytes));

	if (host_is_bigendian() == needs_swap) {
		feature_bitmap__decode(bitmap, bytes, 1);
		return;
	}

	feature_bitmap__decode(bitmap, bytes, sizeof(u64));
	feature_bitmap__decode(narrow, bytes, sizeof(u32));
	if (feature_bitmap__plausibility(narrow) > feature_bitmap__plausibility(bitmap))
		memcpy(bitmap, narrow, sizeof(narrow));
}

/* Whether the @index'th feature, and its entry in the table, lie within the file. */
static bool feature_is_in_file(struct perf_session *session, unsigned int index, u64 file_size)
{
	const struct perf_header *header = &session->header;
	struct perf_file_section section;

	if (preadn(perf_data__fd(session->data), &section, sizeof(section),
		   header->feat_offset + index * sizeof(section)) != sizeof(section))
		return false;

	if (header->needs_swap)
		mem_bswap_64(&section, sizeof(section));

	return section.offset <= file_size && section.size <= file_size - section.offset;
}

/*
 * perf record stores the data size last.  While that is 0, records are where
 * the feature table would be; a finished recording may just have no records.
 */
static bool recording_is_unfinished(struct perf_session *session, u64 file_size)
{
	const struct perf_header *header = &session->header;

	if (header->data_size)
		return false;

	if (bitmap_empty(header->adds_features, HEADER_FEAT_BITS))
		return file_size > header->data_offset;

	return !feature_is_in_file(session, 0, file_size);
}

/* Features are stored in order, so a file that was cut has lost the last ones. */
static void drop_lost_features(struct perf_session *session, u64 file_size)
{
	struct perf_header *header = &session->header;
	unsigned int nr = bitmap_weight(header->adds_features, HEADER_FEAT_BITS);
	unsigned int feat, index = 0, kept = nr;
	struct strbuf lost = STRBUF_INIT;

	while (kept && !feature_is_in_file(session, kept - 1, file_size))
		kept--;

	if (kept == nr)
		return;

	for_each_set_bit(feat, header->adds_features, HEADER_FEAT_BITS) {
		if (index++ < kept)
			continue;

		perf_header__clear_feat(header, feat);
		if (feat < HEADER_LAST_FEATURE)
			strbuf_addf(&lost, " %s", header_feat__name(feat));
		else
			strbuf_addf(&lost, " %u", feat);
	}

	pr_warning("%s: truncated at offset %#" PRIx64
		   "; the records are whole, but these features are lost:%s\n",
		   session->data->file.path, file_size, lost.buf);
	strbuf_release(&lost);
}

/* Cut the header's data size and features down to what the file really holds. */
void perf_session__check_file_end(struct perf_session *session, u64 file_size)
{
	struct perf_header *header = &session->header;

	/* Losing this feature must not hide the other files of the directory. */
	if (perf_data__is_dir(session->data) && perf_header__has_feat(header, HEADER_DIR_FORMAT))
		session->data->dir.version = PERF_DIR_VERSION;

	if (recording_is_unfinished(session, file_size)) {
		perf_session__damaged(session, NULL, offsetof(struct perf_file_header, data.size),
				      "the data size field is 0: 'perf record' was killed, or is still running");
	} else if (header->feat_offset > file_size) {
		perf_session__damaged(session, NULL, file_size,
				      "the file is truncated: %" PRIu64
				      " bytes of data and all features are missing",
				      header->feat_offset - file_size);
		header->data_size = file_size - min(file_size, header->data_offset);
	} else {
		drop_lost_features(session, file_size);
		return;
	}

	bitmap_zero(header->adds_features, HEADER_FEAT_BITS);
}

/*
 * A pipe's features end with an empty one, numbered as the writer's own
 * HEADER_LAST_FEATURE.  That has been above HEADER_STAT, the last feature that
 * is empty by design, ever since there has been a marker.
 */
bool perf_event__ends_features(const union perf_event *event)
{
	return event->header.size == sizeof(event->feat) && event->feat.feat_id > HEADER_STAT;
}
