/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frame of a record: where it ends, and what follows it or is packed inside it.
 *
 * Read the header with data_header__read(). If data_header__is_framed() holds,
 * the next record starts after header.size bytes and data_record__payload_size()
 * more. rules.h says whether the contents are valid.
 */
#ifndef __PERF_DATA_FORMAT_RECORD_H
#define __PERF_DATA_FORMAT_RECORD_H

#include <perf/event.h>

#include "layout-simpleperf.h"
#include "recording.h"

/* No kernel has used bits 3 to 11 of header.misc. */
#define DATA_UNUSED_MISC_BITS	0x0ff8

struct data_record {
	/* In host order */
	struct perf_event_header header;
	/* header.size bytes in the recording's order, at any alignment */
	const void		*bytes;
	/* What follows the record outside header.size, such as AUX data */
	u64			payload_size;
	/* In its file. A record that was compressed has the offset of its container. */
	u64			offset;
};

/* Return the header at @bytes in host order. It is swapped if @foreign is set. */
static inline struct perf_event_header data_header__read(const void *bytes, bool foreign)
{
	struct perf_event_header header;

	memcpy(&header, bytes, sizeof(header));
	if (foreign) {
		header.type = bswap_32(header.type);
		header.misc = bswap_16(header.misc);
		header.size = bswap_16(header.size);
	}
	return header;
}

/* Return whether a record of any type, known or not, could have @header. */
static inline bool data_header__is_framed(const struct perf_event_header *header)
{
	return header->type - 1 < DATA_MAX_RECORD_TYPE && header->size >= sizeof(*header);
}

/* Return whether @header is that of a container, which holds other records compressed. */
static inline bool data_header__is_container(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_COMPRESSED || header->type == PERF_RECORD_COMPRESSED2;
}

/* Return whether @header is that of an older simpleperf's TRACING_DATA, with the data inside. */
static inline bool data_header__holds_tracing_data(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_HEADER_TRACING_DATA &&
	       header->size >= sizeof(*header) + sizeof(u32) + SIMPLEPERF_ALIGN;
}

/* Return whether misc is the upper half of the size. What that adds counts as a payload. */
static inline bool data_header__has_long_size(const struct perf_event_header *header)
{
	return header->type == SIMPLEPERF_RECORD_KERNEL_SYMBOL ||
	       header->type == SIMPLEPERF_RECORD_TRACING_DATA;
}

/* Return whether a record with @header may be followed by a payload. */
static inline bool data_header__has_payload(const struct perf_event_header *header)
{
	if (data_header__has_long_size(header))
		return header->misc;
	if (header->type == PERF_RECORD_HEADER_TRACING_DATA)
		return !data_header__holds_tracing_data(header);
	return header->type == PERF_RECORD_AUXTRACE;
}

/* Return whether a record with @header tells of events or features, as a file's header does. */
static inline bool data_header__is_description(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_HEADER_ATTR ||
	       header->type == PERF_RECORD_HEADER_FEATURE ||
	       header->type == PERF_RECORD_HEADER_TRACING_DATA;
}

/* Return whether @header has a type that the tables know, and no unused bit set. */
bool data_header__is_known(const struct perf_event_header *header);

/* Return the size of @record's payload. It is 0 if the record is too short to state one. */
u64 data_record__payload_size(const struct data_record *record,
			      const struct data_recording *recording);

/*
 * Return the zstd data among the first @size bytes of the container @record, and
 * store how much there is in @packed_size.
 */
const void *data_record__packed(const struct data_record *record, size_t size,
				const struct data_recording *recording, size_t *packed_size);

#endif /* __PERF_DATA_FORMAT_RECORD_H */
