// SPDX-License-Identifier: GPL-2.0
/*
 * The build IDs of a merge. A table has one ID for a path. Where that would give a
 * mapping the ID of another file, each mapping gets its own instead. Readers take
 * a table for the list of all IDs, so the result then has none.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "plan.h"
#include "util/binaries/kernel-name.h"
#include "util/data/format/build-id-entry.h"
#include "util/dso.h"
#include "util/machine.h"

#define KERNEL_KEY	1

static bool is_guest(u16 cpumode)
{
	return cpumode >= PERF_RECORD_MISC_GUEST_KERNEL;
}

u64 merge_binaries__key(const char *path, u16 cpumode, pid_t pid)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL && kernel_name__is_image(path))
		return KERNEL_KEY;
	return data_hash__string(is_guest(cpumode) ? (u32)pid + 1ULL : 0, path);
}

static bool have_other_ids(const struct merge_binary *a, const struct merge_binary *b)
{
	return a->id.size && b->id.size && build_id__cmp(&a->id, &b->id);
}

/* Add what @from knows to @binary. A listed ID comes before that of a mapping. */
static void absorb(struct merge_binary *binary, const struct merge_binary *from)
{
	if (from->id.size && (!binary->id.size || (from->is_listed && !binary->is_listed))) {
		binary->id = from->id;
		binary->is_listed = from->is_listed;
		binary->cpumode = from->cpumode;
		binary->pid = from->pid;
	}
	binary->is_mapped |= from->is_mapped;
}

int merge_binaries__see_id(struct data_merge *merge, struct merge_run *run,
			   const struct data_build_id *entry, bool is_listed)
{
	const struct merge_binary seen = {
		.id		= entry->id,
		.is_listed	= is_listed,
		.is_mapped	= !is_listed,
		.cpumode	= entry->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.pid		= entry->pid,
	};
	u64 key = merge_binaries__key(entry->path, seen.cpumode, seen.pid);
	struct merge_binary *binary;
	char **path;

	if (!build_id__is_defined(&entry->id))
		return 0;

	binary = data_table__get(&run->binaries, key, 0);
	path = binary ? data_table__get(&merge->paths, key, 0) : NULL;
	if (!path)
		return -ENOMEM;
	if (!*path)
		*path = strdup(kernel_name__is_kallsyms(entry->path) ? DSO__NAME_KALLSYMS :
									entry->path);
	if (!*path)
		return data_no_memory();

	/* perf record gives the vdso's ID in a record of its own, with no table. */
	merge->has_table |= is_listed && !strstarts(entry->path, "[vdso");
	merge->ids_go_to_mappings |= have_other_ids(binary, &seen);
	absorb(binary, &seen);
	return 0;
}

int merge_binaries__see_mapping(struct data_merge *merge, struct merge_run *run,
				const union perf_event *event)
{
	const struct perf_record_mmap2 *mmap2 = &event->mmap2;
	bool is_mmap2 = event->header.type == PERF_RECORD_MMAP2;
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct data_build_id entry = {
		.pid	= HOST_KERNEL_ID,
		.misc	= cpumode ? cpumode : PERF_RECORD_MISC_USER,
		.path	= data_mapping__path(event),
	};
	struct merge_binary *binary;

	if (is_guest(cpumode))
		return 0;

	if (is_mmap2 && (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		build_id__init(&entry.id, mmap2->build_id,
			       min_t(size_t, mmap2->build_id_size, sizeof(mmap2->build_id)));
		return merge_binaries__see_id(merge, run, &entry, /*is_listed=*/false);
	}

	binary = data_table__get(&run->binaries,
				 merge_binaries__key(entry.path, cpumode, entry.pid), 0);
	if (!binary)
		return -ENOMEM;
	binary->is_mapped = true;
	return 0;
}

bool merge_binaries__differ(const struct merge_run *a, const struct merge_run *b)
{
	struct data_table_row *row;

	data_table__for_each(&b->binaries, row) {
		const struct merge_binary *other = data_table__find(&a->binaries, row->key, 0);

		if (other && have_other_ids(other, (const void *)row->value))
			return true;
	}
	return false;
}

int merge_binaries__join(struct data_merge *merge, struct merge_input *input,
			 const struct merge_run *from)
{
	struct data_table_row *row;

	data_table__for_each(&from->binaries, row) {
		const struct merge_binary *own = (const void *)row->value;
		struct merge_binary *binary = data_table__get(&input->run->binaries, row->key, 0);

		/* It was rebuilt between two parts. */
		if (binary && have_other_ids(binary, own)) {
			merge->ids_go_to_mappings = true;
			binary = data_table__get(&input->binaries, row->key, 0);
		}
		if (!binary)
			return -ENOMEM;
		absorb(binary, own);
	}
	return 0;
}

static bool is_kept(const struct merge_run *run, const struct merge_binary *binary)
{
	return binary->id.size &&
	       (binary->cpumode != PERF_RECORD_MISC_KERNEL || run->kernel.is_kept);
}

/* Put each path that @run has an ID for into @all. */
static int collect(struct data_merge *merge, const struct merge_run *run, struct data_table *all)
{
	char quote[DATA_QUOTE_SIZE];
	struct data_table_row *row;

	data_table__for_each(&run->binaries, row) {
		const struct merge_binary *own = (const void *)row->value;
		char **path = data_table__find(&merge->paths, row->key, 0);
		struct merge_binary *binary;

		if (!is_kept(run, own))
			continue;
		binary = data_table__get(all, row->key, 0);
		if (!binary)
			return -ENOMEM;

		/* A reader knows a module by its name alone. */
		if (have_other_ids(binary, own) && own->cpumode == PERF_RECORD_MISC_KERNEL)
			return data_fail(-EINVAL,
					 "%s has another build of the kernel module %s than an earlier input, and a file can have only one; merge it with those of its own build",
					 run->name, data_quote(quote, *path, strlen(*path)));
		merge->ids_go_to_mappings |= have_other_ids(binary, own);
		absorb(binary, own);
	}
	return 0;
}

/*
 * Return whether a table would give an ID to a file that @run has none for. Even the
 * same inode may have been overwritten between two runs.
 */
static bool would_guess(const struct merge_run *run, const struct data_table *all)
{
	struct data_table_row *row;

	data_table__for_each(&run->binaries, row) {
		const struct merge_binary *binary = data_table__find(all, row->key, 0);
		const struct merge_binary *own = (const void *)row->value;

		if (binary && !own->id.size && binary->cpumode != PERF_RECORD_MISC_KERNEL)
			return true;
	}
	return false;
}

/* Returns 0 or -ENOMEM. */
static int write_table(struct data_merge *merge, const struct data_table *all)
{
	struct strbuf table = STRBUF_INIT;
	union data_build_id_record record;
	struct data_table_row *row;
	int err = 0;

	data_table__for_each(all, row) {
		const struct merge_binary *binary = (const void *)row->value;
		char **path = data_table__find(&merge->paths, row->key, 0);
		const struct data_build_id entry = {
			.pid	= binary->pid,
			.misc	= binary->cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
			.id	= binary->id,
			.path	= *path,
		};

		/* Guests, and a kernel with no mapping, can get their IDs only from a table. */
		if (merge->ids_go_to_mappings && !is_guest(binary->cpumode) &&
		    (row->key != KERNEL_KEY || binary->is_mapped))
			continue;
		data_build_id__format(&entry, &record);
		record.header.type = 0;
		if (!err)
			err = strbuf_add(&table, &record, record.header.size);
	}
	if (!err && table.len)
		err = data_recording__set_feature(&merge->recording, HEADER_BUILD_ID, table.buf,
						  table.len);
	strbuf_release(&table);
	return err;
}

int merge_binaries__settle(struct data_merge *merge)
{
	struct data_table all;
	struct merge_run *run;
	int err = 0;

	data_table__init(&all, sizeof(struct merge_binary));
	list_for_each_entry(run, &merge->runs, node) {
		if (!err)
			err = collect(merge, run, &all);
	}
	list_for_each_entry(run, &merge->runs, node)
		merge->ids_go_to_mappings |= would_guess(run, &all);

	data_recording__clear_feature(&merge->recording, HEADER_BUILD_ID);
	if (!err && merge->has_table && write_table(merge, &all))
		err = data_no_memory();
	data_table__clear(&all);
	return err;
}

static const struct merge_binary *find(const struct merge_input *input, u64 key)
{
	const struct merge_binary *binary = data_table__find(&input->binaries, key, 0);

	return binary ? binary : data_table__find(&input->run->binaries, key, 0);
}

const struct build_id *merge_binaries__id_for(const struct data_merge *merge,
					      const struct merge_input *input,
					      const union perf_event *event)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const char *path = data_mapping__path(event);
	const struct merge_binary *binary = NULL;

	if (!merge->ids_go_to_mappings || is_guest(cpumode) ||
	    (event->header.type == PERF_RECORD_MMAP2 &&
	     (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)))
		return NULL;

	/* The vdso of a 32-bit process is listed under a name of its own. */
	if (!strcmp(path, "[vdso]") && event->mmap.start <= UINT32_MAX)
		binary = find(input, merge_binaries__key("[vdso32]", cpumode, HOST_KERNEL_ID));
	if (!binary)
		binary = find(input, merge_binaries__key(path, cpumode, HOST_KERNEL_ID));
	return binary && binary->is_listed ? &binary->id : NULL;
}

bool merge_binaries__has_id(const struct merge_input *input, const union perf_event *event)
{
	u64 key = merge_binaries__key(data_mapping__path(event), PERF_RECORD_MISC_USER, 0);
	const struct merge_binary *binary = find(input, key);

	return binary && binary->is_listed;
}

const struct build_id *merge_binaries__kernel_id(const struct merge_run *run)
{
	const struct merge_binary *binary = data_table__find(&run->binaries, KERNEL_KEY, 0);

	return binary && binary->id.size ? &binary->id : NULL;
}

void merge_binaries__exit(struct data_merge *merge)
{
	struct data_table_row *row;

	data_table__for_each(&merge->paths, row) {
		char **path = (void *)row->value;

		free(*path);
	}
	data_table__clear(&merge->paths);
}
