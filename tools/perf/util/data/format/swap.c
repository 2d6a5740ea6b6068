// SPDX-License-Identifier: GPL-2.0
#include "swap.h"

#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>

#include "record.h"
#include "walk.h"

/* Bits that we have no name for are taken to be flags, as most new ones are. */
static void swap_bitfields(const struct data_field *member, u8 *bytes, size_t size,
			   bool from_big_endian)
{
	u8 swapped[sizeof(u64)] = {};
	unsigned int width;

	for (unsigned int first = 0; first < size * 8; first += width) {
		u64 value;

		width = member->kind != DATA_END && member->offset == first ? member++->width : 1;
		value = data_bitfield__get(bytes, first, width, from_big_endian);

		for (unsigned int i = 0; value; i++, value >>= 1) {
			unsigned int bit = first + (from_big_endian ? i : width - 1 - i);

			if (value & 1)
				swapped[bit / 8] |= from_big_endian ? 1 << bit % 8 :
								      0x80 >> bit % 8;
		}
	}
	memcpy(bytes, swapped, size);
}

static void reverse(u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size / 2; i++) {
		u8 byte = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = byte;
	}
}

/* The walk has taken what it needs from a field by the time it shows it to us. */
static void swap_value(struct data_walk *walk, const struct data_field *field,
		       const u8 *seen, size_t size)
{
	u8 *bytes = (u8 *)seen;

	if (field->kind == DATA_BITFIELDS)
		swap_bitfields(field->members, bytes, size, walk->vars[DATA_VAR_BIG_ENDIAN]);
	else if (field->kind == DATA_INT || field->kind == DATA_FLOAT)
		reverse(bytes, size);
}

static const struct data_visitor swapper = { .value = swap_value };

static bool keeps_order(u64 feature)
{
	const struct data_layout *layout = data_layout__feature(feature);

	return layout && (layout->has_own_order || layout->unknown);
}

int data_swap__attr(void *attr, size_t size, bool to_host)
{
	struct data_walk walk;

	if (size < PERF_ATTR_SIZE_VER0)
		return -EINVAL;

	data_walk__init(&walk, NULL, to_host, &swapper);
	return data_walk__attr(&walk, attr, size) ? -EINVAL : (int)walk.unknown;
}

int data_swap__feature(const struct data_recording *recording, int feature,
		       void *bytes, size_t size, bool to_host)
{
	struct data_walk walk;

	/* An empty list, as most BPF features are, is the same in either order. */
	if (keeps_order(feature))
		return memchr_inv(bytes, 0, size) ? data_layout__feature(feature)->unknown : 0;

	data_walk__init(&walk, recording, to_host, NULL);
	if (data_walk__feature(&walk, feature, bytes, size))
		return -EINVAL;

	walk.visitor = &swapper;
	return data_walk__feature(&walk, feature, bytes, size) ? -EINVAL : (int)walk.unknown;
}

static int swap_feature_record(const struct data_recording *recording, void *record,
			       size_t size, bool to_host)
{
	const size_t start = sizeof(struct perf_record_header_feature);
	void *id = record + sizeof(struct perf_event_header);
	u64 feature, swapped;
	int ret = 0;

	if (size < start)
		return -EINVAL;

	memcpy(&feature, id, sizeof(feature));
	swapped = bswap_64(feature);
	if (size > start)
		ret = data_swap__feature(recording,
					 min_t(u64, to_host ? swapped : feature, HEADER_FEAT_BITS),
					 record + start, size - start, to_host);
	if (ret >= 0)
		memcpy(id, &swapped, sizeof(swapped));
	return ret;
}

static int swap_body(const struct data_recording *recording, void *record, bool to_host)
{
	struct data_walk walk;

	data_walk__init(&walk, recording, to_host, NULL);
	if (data_walk__record(&walk, record))
		return -EINVAL;

	walk.visitor = &swapper;
	return data_walk__record(&walk, record) ? -EINVAL : (int)walk.unknown;
}

int data_swap__record(const struct data_recording *recording, void *record, bool to_host)
{
	struct perf_event_header header = data_header__read(record, /*foreign=*/to_host);
	struct perf_event_header swapped = data_header__read(record, /*foreign=*/true);
	int ret;

	if (header.type == PERF_RECORD_HEADER_FEATURE)
		ret = swap_feature_record(recording, record, header.size, to_host);
	else
		ret = swap_body(recording, record, to_host);
	if (ret >= 0)
		memcpy(record, &swapped, sizeof(swapped));
	return ret;
}

/* The registers come before the stack, and leave their ABI in DATA_VAR_TAG. */
static void swap_stack_words(struct data_walk *walk, const struct data_field *field,
			     const u8 *seen, size_t size)
{
	size_t word = walk->vars[DATA_VAR_TAG] & PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;

	for (size_t at = 0; field->unknown == DATA_UNKNOWN_STACK && at + word <= size; at += word)
		reverse((u8 *)seen + at, word);
}

void data_swap__user_stack(const struct data_recording *recording, void *sample)
{
	static const struct data_visitor visitor = { .value = swap_stack_words };
	struct data_walk walk;

	data_walk__init(&walk, recording, /*foreign=*/false, &visitor);
	data_walk__record(&walk, sample);
}
