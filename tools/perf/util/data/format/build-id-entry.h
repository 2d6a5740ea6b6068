/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An entry of the build-ID table, which is also a PERF_RECORD_HEADER_BUILD_ID.
 * Parse one of any version into a struct data_build_id, and format that again.
 */
#ifndef __PERF_DATA_FORMAT_BUILD_ID_ENTRY_H
#define __PERF_DATA_FORMAT_BUILD_ID_ENTRY_H

#include <limits.h>
#include <perf/event.h>

#include "util/build-id.h"

struct data_blob;

/* Room for the largest record that data_build_id__format() writes */
union data_build_id_record {
	struct perf_event_header	header;
	u64				words[(sizeof(struct perf_record_header_build_id) +
					       PATH_MAX) / sizeof(u64) + 1];
};

struct data_build_id {
	pid_t		pid;
	/* The CPU mode, and PERF_RECORD_MISC_BUILD_ID_SIZE if @id is not padded */
	u16		misc;
	struct build_id	id;
	const char	*path;
};

/*
 * Fill @entry from @bytes, which are in host order, at any alignment, and hold
 * header.size bytes. entry->path points into them. Returns false if they are malformed.
 */
bool data_build_id__parse(struct data_build_id *entry, const void *bytes, bool legacy);

/* Return the least size for @entry that perf_to_profile accepts. */
size_t data_build_id__least_size(const struct data_build_id *entry);

/* Write @entry as a current record to @out. */
void data_build_id__format(const struct data_build_id *entry, union data_build_id_record *out);

/* Parse the entry at *@offset of @table, and move past it. Returns false if there is none. */
bool data_build_id__next(struct data_build_id *entry, const struct data_blob *table,
			 size_t *offset, bool legacy);

#endif /* __PERF_DATA_FORMAT_BUILD_ID_ENTRY_H */
