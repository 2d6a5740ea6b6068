// SPDX-License-Identifier: GPL-2.0
#include "build-id-entry.h"

#include <limits.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>

#include "recording.h"
#include "util/dso.h"

bool data_build_id__parse(struct data_build_id *entry, const void *bytes, bool legacy)
{
	struct perf_record_header_build_id fixed = { .pid = HOST_KERNEL_ID };
	size_t path_at = sizeof(fixed), size = BUILD_ID_SIZE;
	bool has_pid;

	/* Legacy paths are padded to NAME_ALIGN, so the size shows whether there is a pid. */
	memcpy(&fixed.header, bytes, sizeof(fixed.header));
	has_pid = !legacy || fixed.header.size % NAME_ALIGN != path_at - sizeof(fixed.pid);
	if (!has_pid)
		path_at -= sizeof(fixed.pid);
	if (fixed.header.size <= path_at ||
	    !memchr(bytes + path_at, '\0', min_t(size_t, fixed.header.size - path_at, PATH_MAX)))
		return false;

	if (has_pid)
		memcpy(&fixed, bytes, sizeof(fixed));
	else
		memcpy(fixed.build_id, bytes + sizeof(fixed.header), sizeof(fixed.build_id));

	entry->pid = fixed.pid;
	entry->misc = fixed.header.misc;
	entry->path = bytes + path_at;
	if (entry->misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
		size = min_t(size_t, fixed.size, size);
	build_id__init(&entry->id, fixed.data, size);
	entry->id.maybe_junk_padded = legacy && !(entry->misc & PERF_RECORD_MISC_BUILD_ID_SIZE);
	return true;
}

size_t data_build_id__least_size(const struct data_build_id *entry)
{
	return sizeof(struct perf_record_header_build_id) +
	       PERF_ALIGN(strnlen(entry->path, PATH_MAX - 1) + 1, sizeof(u64));
}

void data_build_id__format(const struct data_build_id *entry, union data_build_id_record *out)
{
	struct perf_record_header_build_id *record = (void *)out;
	size_t len = strnlen(entry->path, PATH_MAX - 1);
	size_t size = PERF_ALIGN(data_build_id__least_size(entry), sizeof(u64));

	memset(record, 0, size);
	record->header.type = PERF_RECORD_HEADER_BUILD_ID;
	record->header.misc = entry->misc;
	record->header.size = size;
	record->pid = entry->pid;
	memcpy(record->data, entry->id.data, entry->id.size);
	if (entry->misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
		record->size = entry->id.size;
	memcpy(record->filename, entry->path, len);
}

bool data_build_id__next(struct data_build_id *entry, const struct data_blob *table,
			 size_t *offset, bool legacy)
{
	struct perf_event_header header;

	if (table->size - *offset < sizeof(header))
		return false;

	memcpy(&header, table->bytes + *offset, sizeof(header));
	if (header.size > table->size - *offset ||
	    !data_build_id__parse(entry, table->bytes + *offset, legacy))
		return false;

	*offset += header.size;
	return true;
}
