// SPDX-License-Identifier: GPL-2.0
#include "binary.h"

#include <sys/mman.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "util/data/format/fields.h"

/* perf makes up this generation for the files of a jitdump, and 0 for what it finds in /proc. */
#define JITTED_GENERATION 1

static bool has_inode(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP2 &&
	       !(event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
}

void binary_identity__init(struct binary_identity *identity, const union perf_event *event)
{
	const struct perf_record_mmap2 *mmap2 = &event->mmap2;
	struct build_id id = { .size = 0, };

	*identity = (struct binary_identity) {};
	if (has_inode(event)) {
		identity->major = mmap2->maj;
		identity->minor = mmap2->min;
		identity->inode = mmap2->ino;
		if (mmap2->ino_generation > JITTED_GENERATION)
			identity->generation = mmap2->ino_generation;
	} else if (event->header.type == PERF_RECORD_MMAP2) {
		build_id__init(&id, mmap2->build_id,
			       min_t(u8, mmap2->build_id_size, BUILD_ID_SIZE));
		if (build_id__is_defined(&id))
			identity->id = id;
	}
}

size_t binary_identity__hash(const struct binary_identity *identity)
{
	size_t hash = 0, len = identity->id.size;

	/* With an ID, the rest does not count. */
	if (!len) {
		hash = identity->inode * 31 + identity->minor;
		hash = hash * 31 + identity->generation;
		hash = hash * 31 + identity->mount_namespace;
	}

	/* An ID is equal to itself padded with zeros. */
	while (len && !identity->id.data[len - 1])
		len--;
	for (size_t i = 0; i < len; i++)
		hash = hash * 257 + identity->id.data[i];
	return hash;
}

bool binary_identity__equal(const struct binary_identity *a, const struct binary_identity *b)
{
	if (a->id.size || b->id.size)
		return a->id.size && b->id.size && build_id__equal(&a->id, &b->id);

	return a->major == b->major && a->minor == b->minor && a->inode == b->inode &&
	       a->generation == b->generation && a->mount_namespace == b->mount_namespace;
}

bool binary_identity__is_other_file(const struct binary_identity *a,
				    const struct binary_identity *b)
{
	if (!a->inode || !b->inode)
		return false;

	return a->major != b->major || a->minor != b->minor || a->inode != b->inode ||
	       (a->generation && b->generation && a->generation != b->generation);
}

void binary__init(struct binary *binary, const union perf_event *event)
{
	*binary = (struct binary) { .place.path = data_mapping__path(event) };
	binary__add_mapping(binary, event, /*time=*/0);
}

void binary__add_mapping(struct binary *binary, const union perf_event *event, u64 time)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct perf_record_mmap *mmap = &event->mmap;
	bool is_code = event->header.type == PERF_RECORD_MMAP2 ? event->mmap2.prot & PROT_EXEC :
		       !(event->header.misc & PERF_RECORD_MISC_MMAP_DATA);

	/* evsel__parse_sample() gives a record with no time the time -1. */
	if (time == UINT64_MAX)
		time = 0;

	if (!binary->place.end) {
		binary_identity__init(&binary->identity, event);
		binary->is_jitted = has_inode(event) &&
				    event->mmap2.ino_generation == JITTED_GENERATION;
		binary->first_mapped = time;
	}
	binary->first_mapped = min(binary->first_mapped, time);

	/* Of all processes that map it, the latest is the most likely to run still. */
	binary->place.pid = mmap->pid;
	binary->place.start = mmap->start;
	binary->place.end = mmap->start + mmap->len;
	if (is_code && cpumode == PERF_RECORD_MISC_USER)
		code_range__add(&binary->code, mmap->pgoff, mmap->len);
}
