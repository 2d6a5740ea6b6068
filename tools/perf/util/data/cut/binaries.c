// SPDX-License-Identifier: GPL-2.0
/*
 * Which binaries the selected samples may be in, so that a cut lists no other build ID.
 *
 * Add the samples' addresses to @hits, and every mapping with cut_binaries__add().
 * Once the tasks are settled, call cut_binaries__settle(), and then ask.
 */
#include <errno.h>
#include <linux/string.h>

#include "internal.h"
#include "util/binaries/kernel-name.h"
#include "util/data/format/build-id-entry.h"

/* These fields hold addresses that only a reader can find, of a process or of the kernel. */
#define HIDES_USER_ADDRESSES	(PERF_SAMPLE_STACK_USER | PERF_SAMPLE_AUX)
#define HIDES_KERNEL_ADDRESSES	(PERF_SAMPLE_RAW | PERF_SAMPLE_AUX)

/* The subkeys of the table of paths */
enum { USED, UNUSED_KERNEL_PART };

struct mapping {
	u64	start;
	u64	size;
	u64	path_key;
	u32	change;
	bool	is_kernel;
};

void cut_binaries__init(struct cut_binaries *binaries)
{
	binaries->mappings = (struct strbuf)STRBUF_INIT;
	data_table__init(&binaries->paths, 0);
}

void cut_binaries__exit(struct cut_binaries *binaries)
{
	strbuf_release(&binaries->mappings);
	data_table__clear(&binaries->paths);
}

static u64 path_key(const char *path)
{
	/* The vdso of a 32-bit process is mapped as [vdso], and listed as [vdso32]. */
	return data_hash__string(0, strstarts(path, "[vdso") ? "[vdso]" : path);
}

static bool is_host_kernel(const union perf_event *event)
{
	return (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

int cut_binaries__add(struct cut_binaries *binaries, const union perf_event *event,
		      size_t change)
{
	struct mapping mapping = {
		.start		= event->mmap.start,
		.size		= event->mmap.len,
		.path_key	= path_key(data_mapping__path(event)),
		.change		= change,
		.is_kernel	= is_host_kernel(event),
	};

	if (!mapping.is_kernel && !data_header__changes_task(&event->header))
		return 0;
	return strbuf_add(&binaries->mappings, &mapping, sizeof(mapping)) ? data_no_memory() : 0;
}

bool cut_binaries__uses_kernel_range(const struct cut_binaries *binaries, u64 start, u64 size)
{
	return (binaries->fields & HIDES_KERNEL_ADDRESSES) ||
	       cut_hits__has(&binaries->hits, start, size);
}

static int settle_mapping(struct cut_binaries *binaries, const struct cut_tasks *tasks,
			  const struct mapping *mapping)
{
	bool is_used;

	if (mapping->is_kernel) {
		is_used = cut_binaries__uses_kernel_range(binaries, mapping->start,
							  mapping->size);
		binaries->uses_kernel |= is_used;
	} else {
		is_used = cut_tasks__keeps(tasks, mapping->change) &&
			  ((binaries->fields & HIDES_USER_ADDRESSES) ||
			   cut_hits__has(&binaries->hits, mapping->start, mapping->size));
		if (!is_used)
			return 0;
	}
	return data_table__add(&binaries->paths, mapping->path_key,
			       is_used ? USED : UNUSED_KERNEL_PART);
}

int cut_binaries__settle(struct cut_binaries *binaries, const struct cut_tasks *tasks)
{
	const struct mapping *mappings = (const void *)binaries->mappings.buf;

	for (size_t i = 0; i < binaries->mappings.len / sizeof(*mappings); i++) {
		if (settle_mapping(binaries, tasks, &mappings[i]) < 0)
			return -ENOMEM;
	}
	strbuf_release(&binaries->mappings);
	return 0;
}

bool cut_binaries__uses_mapping(const struct cut_binaries *binaries,
				const union perf_event *event)
{
	return !is_host_kernel(event) || !kernel_name__maps_module(data_mapping__path(event)) ||
	       cut_binaries__uses_kernel_range(binaries, event->mmap.start, event->mmap.len);
}

bool cut_binaries__uses_id(const struct cut_binaries *binaries,
			   const struct data_build_id *entry)
{
	u64 key = path_key(entry->path);

	if (data_table__find(&binaries->paths, key, USED))
		return true;

	switch (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		/* The kernel is not listed by the name of its mapping, if it has one at all. */
		return binaries->uses_kernel &&
		       !data_table__find(&binaries->paths, key, UNUSED_KERNEL_PART);
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return true;
	default:
		return false;
	}
}
