// SPDX-License-Identifier: GPL-2.0
#include "record.h"

#include <linux/kernel.h>

#include "layout.h"

bool data_header__is_known(const struct perf_event_header *header)
{
	if (data_header__has_long_size(header))
		return true;
	return data_layout__record(header->type) && !(header->misc & DATA_UNUSED_MISC_BITS);
}

u64 data_record__payload_size(const struct data_record *record,
			      const struct data_recording *recording)
{
	const struct perf_event_header *header = &record->header;
	const void *size = record->bytes + sizeof(*header);

	if (!data_header__has_payload(header))
		return 0;
	if (data_header__has_long_size(header))
		return (u64)header->misc << 16;
	if (header->type == PERF_RECORD_AUXTRACE &&
	    header->size >= sizeof(struct perf_record_auxtrace))
		return data_recording__u64(recording, size);
	if (header->type == PERF_RECORD_HEADER_TRACING_DATA &&
	    header->size >= sizeof(*header) + sizeof(u32))
		return data_recording__u32(recording, size);
	return 0;
}

const void *data_record__packed(const struct data_record *record, size_t size,
				const struct data_recording *recording, size_t *packed_size)
{
	bool states_size = record->header.type == PERF_RECORD_COMPRESSED2;
	size_t start = sizeof(record->header) + (states_size ? sizeof(u64) : 0);

	*packed_size = size - min(size, start);
	if (states_size && *packed_size) {
		u64 stated = data_recording__u64(recording, record->bytes + sizeof(record->header));

		*packed_size = min_t(u64, *packed_size, stated);
	}
	return record->bytes + min(size, start);
}
