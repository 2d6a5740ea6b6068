// SPDX-License-Identifier: GPL-2.0
#include "inject-ids.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <uapi/linux/mman.h>

#include "data-format/build-id-entry.h"
#include "data-format/writer.h"
#include "debug.h"
#include "dso.h"
#include "event.h"
#include "inject-local.h"
#include "known-build-ids.h"
#include "map.h"
#include "vdso.h"

/* Old versions put the reference symbol inside the brackets, and new ones after them. */
#define KERNEL_PREFIX "[kernel.kallsyms"

struct inject_path {
	struct inject_binary	*binaries;
	struct known_build_id	*listed;
	struct build_id		local;
	bool			local_is_read;
	bool			in_kernel;
	bool			warned;
	char			name[];
};

const char *inject_binary__path(const struct inject_binary *binary)
{
	return binary->path->name;
}

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

static struct inject_path *findnew_path(struct inject_ids *ids, const char *name, bool in_kernel)
{
	struct inject_path *path;

	if (hashmap__find(&ids->paths, name, &path))
		return path;

	path = zalloc(sizeof(*path) + strlen(name) + 1);
	if (!path)
		return NULL;
	strcpy(path->name, name);
	path->in_kernel = in_kernel;
	path->listed = known_build_ids__find(ids->known, name);
	if (hashmap__add(&ids->paths, path->name, path))
		zfree(&path);
	return path;
}

/* @name is what a table calls the kernel, or NULL for a mapping. */
static struct inject_path *findnew_kernel(struct inject_ids *ids, const char *name)
{
	struct inject_path *path;

	if (!name && ids->kernel)
		return ids->kernel;

	path = findnew_path(ids, name ?: DSO__NAME_KALLSYMS, /*in_kernel=*/true);
	if (path && !path->listed)
		path->listed = known_build_ids__find_kernel(ids->known);
	ids->kernel = ids->kernel ?: path;
	return path;
}

static struct inject_binary *findnew_binary(struct inject_ids *ids, struct inject_path *path,
					    const struct build_id *recorded, pid_t pid)
{
	bool has_id = build_id__is_defined(recorded);
	struct inject_binary *binary;

	for (binary = path ? path->binaries : NULL; binary; binary = binary->other) {
		if (has_id ? build_id__equal(&binary->recorded, recorded) : !binary->recorded.size)
			return binary;
	}

	binary = path ? zalloc(sizeof(*binary)) : NULL;
	if (!binary) {
		data_writer__fail(ids->writer, -ENOMEM);
		return NULL;
	}
	binary->path = path;
	binary->pid = pid;
	if (has_id)
		binary->recorded = *recorded;
	binary->other = path->binaries;
	path->binaries = binary;
	list_add_tail(&binary->node, &ids->binaries);
	return binary;
}

/* How many different IDs were recorded for @path. @id is set to one of them. */
static int count_recorded(const struct inject_path *path, const struct build_id **id)
{
	int nr = 0;

	for (const struct inject_binary *binary = path->binaries; binary; binary = binary->other) {
		if (binary->recorded.size) {
			*id = &binary->recorded;
			nr++;
		}
	}
	return nr;
}

/* A mapping with no ID of its own has the path's, unless that has several. */
static const struct build_id *recorded_id(const struct inject_binary *binary)
{
	const struct build_id *id = &binary->recorded;

	return id->size || count_recorded(binary->path, &id) == 1 ? id : NULL;
}

static struct known_build_id *listed_id(const struct inject_binary *binary)
{
	const struct build_id *recorded = recorded_id(binary);
	struct known_build_id *listed = binary->path->listed;

	if (!listed || !listed->other)
		return listed;

	while (listed && !(recorded && build_id__equal(&listed->id, recorded)))
		listed = listed->other;
	return listed;
}

const struct build_id *inject_binary__given_id(const struct inject_binary *binary)
{
	const struct known_build_id *listed = listed_id(binary);

	return listed ? &listed->id : recorded_id(binary);
}

static const struct build_id *given_kernel_id(const struct inject_ids *ids)
{
	const struct known_build_id *listed = known_build_ids__find_kernel(ids->known);

	if (ids->kernel && ids->kernel->binaries)
		return inject_binary__given_id(ids->kernel->binaries);
	return listed ? &listed->id : NULL;
}

static const struct build_id *local_id(struct inject_ids *ids, const struct inject_binary *binary)
{
	struct inject_path *path = binary->path;

	if (!path->local_is_read) {
		struct inject_origin origin = {
			.arch	   = data_recording__string(&ids->writer->recording, HEADER_ARCH),
			.release   = data_recording__string(&ids->writer->recording,
							    HEADER_OSRELEASE),
			.kernel_id = given_kernel_id(ids),
		};

		inject_local__read_id(&origin, path->name, path->in_kernel, binary->pid,
				      &path->local);
		path->local_is_read = true;
	}
	return build_id__is_defined(&path->local) ? &path->local : NULL;
}

static void warn_ambiguous(struct inject_path *path)
{
	if (path->warned)
		return;
	path->warned = true;

	pr_warning("Warning: %s has several build IDs, so it gets none of them:",
		   path->listed->path);
	for (const struct known_build_id *entry = path->listed; entry; entry = entry->other)
		pr_warning(" %s:%u", entry->source, entry->line);
	pr_warning("\n");
}

static void apply(struct known_build_id *listed, struct inject_binary *binary)
{
	char old[SBUILD_ID_SIZE], new[SBUILD_ID_SIZE];

	listed->applied = true;
	if (binary->warned || !binary->recorded.size ||
	    build_id__equal(&binary->recorded, &listed->id))
		return;

	listed->replaced = true;
	binary->warned = true;
	build_id__snprintf(&binary->recorded, old, sizeof(old));
	build_id__snprintf(&listed->id, new, sizeof(new));
	pr_warning("Warning: %s: replacing the recorded build ID %s with %s (%s:%u)\n",
		   listed->path, old, new, listed->source, listed->line);
}

const struct build_id *inject_ids__decide(struct inject_ids *ids, struct inject_binary *binary)
{
	struct known_build_id *listed = listed_id(binary);
	const struct build_id *any;

	if (listed)
		apply(listed, binary);
	else if (binary->path->listed)
		warn_ambiguous(binary->path);
	else if (ids->use_local && !count_recorded(binary->path, &any))
		return local_id(ids, binary);

	return inject_binary__given_id(binary);
}

static bool fills_table(const struct inject_ids *ids)
{
	return ids->style == BID_RWS__INJECT_HEADER_LAZY ||
	       ids->style == BID_RWS__INJECT_HEADER_ALL;
}

/*
 * A stream's reader gives a late entry to the first mapping with that path,
 * whatever ID it has. That is safe only while the path has one.
 */
static bool would_mislead(const struct inject_ids *ids, const struct inject_binary *binary)
{
	const struct known_build_id *listed = binary->path->listed;
	const struct build_id *any;

	return ids->writer->output.is_pipe && !binary->table_misc &&
	       (!listed || listed->other) && count_recorded(binary->path, &any) > 1;
}

static void store(struct inject_ids *ids, struct inject_binary *binary)
{
	const struct build_id *id = inject_ids__decide(ids, binary);
	const struct inject_path *path = binary->path;
	struct data_build_id entry = { .pid = HOST_KERNEL_ID, .path = path->name };

	if (!id || would_mislead(ids, binary))
		return;
	for (const struct inject_binary *other = path->binaries; other; other = other->other) {
		if (other->stored.size && build_id__equal(&other->stored, id))
			return;
	}

	entry.misc = binary->table_misc ?:
		     path->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	if (id != &binary->recorded || !binary->table_misc)
		entry.misc |= PERF_RECORD_MISC_BUILD_ID_SIZE;
	entry.id = *id;
	binary->stored = *id;
	data_writer__build_id(ids->writer, &entry);
}

void inject_ids__hit(struct inject_ids *ids, struct inject_binary *binary)
{
	if (binary->hit)
		return;
	binary->hit = true;
	ids->nr_hit++;

	/* A file's table can wait for what else is recorded, but the process may not. */
	if (fills_table(ids) && ids->writer->output.is_pipe)
		store(ids, binary);
	else if (fills_table(ids) && !binary->path->listed)
		inject_ids__decide(ids, binary);
}

void inject_ids__hit_all(struct inject_ids *ids)
{
	struct inject_binary *binary;

	if (ids->all_hit || !fills_table(ids))
		return;
	ids->all_hit = true;
	list_for_each_entry(binary, &ids->binaries, node)
		inject_ids__hit(ids, binary);
}

static int add_entry(struct inject_ids *ids, const struct data_build_id *entry)
{
	bool in_kernel = (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	struct inject_binary *binary;
	struct inject_path *path;

	if (inject_ids__is_guest(entry->misc) || !entry->misc)
		return data_writer__build_id(ids->writer, entry);

	if (in_kernel && (strstarts(entry->path, KERNEL_PREFIX) || strstr(entry->path, "vmlinux")))
		path = findnew_kernel(ids, entry->path);
	else
		path = findnew_path(ids, entry->path, in_kernel);

	binary = findnew_binary(ids, path, &entry->id, /*pid=*/-1);
	if (binary) {
		binary->table_misc = entry->misc;
		if (ids->writer->output.is_pipe)
			store(ids, binary);
	}
	return ids->writer->err;
}

int inject_ids__add_build_id(struct inject_ids *ids, const union perf_event *event)
{
	struct data_build_id entry;

	if (!data_build_id__parse(&entry, event, /*legacy=*/false))
		return data_writer__fail(ids->writer, -EINVAL);
	return add_entry(ids, &entry);
}

static bool is_backed_by_binary(const struct inject_ids *ids, const union perf_event *event,
				const char *name)
{
	if (is_anon_memory(name) || is_no_dso_memory(name) ||
	    (event->header.type == PERF_RECORD_MMAP2 && (event->mmap2.flags & MAP_HUGETLB)))
		return false;

	/* A 32-bit task has a vdso of its own, under the same name. */
	return !is_vdso_map(name) || sizeof(long) == sizeof(u32) ||
	       event->mmap.start > UINT32_MAX || known_build_ids__find(ids->known, name) ||
	       (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
}

static bool has_id(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP2 &&
	       (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
}

int inject_ids__add_mapping(struct inject_ids *ids, const union perf_event *event,
			    struct inject_mapping *mapping)
{
	const struct perf_record_mmap *mmap = &event->mmap;
	const char *name = event->header.type == PERF_RECORD_MMAP ? mmap->filename :
								    event->mmap2.filename;
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct build_id recorded = { .size = 0, };
	struct inject_path *path;

	*mapping = (struct inject_mapping) {
		.pid		= mmap->pid,
		.in_kernel	= cpumode == PERF_RECORD_MISC_KERNEL ||
				  strstarts(name, KERNEL_PREFIX),
		.in_guest	= inject_ids__is_guest(cpumode),
		.start		= mmap->start,
		.last		= mmap->start + mmap->len - 1,
	};
	if (mapping->in_guest || !is_backed_by_binary(ids, event, name))
		return 0;

	/* What is no module is the kernel or a trampoline of its. Modules need its symbols too. */
	if (mapping->in_kernel && (strstarts(name, KERNEL_PREFIX) || !strchr("/[", name[0]))) {
		path = findnew_kernel(ids, NULL);
		mapping->start = 0;
		mapping->last = UINT64_MAX;
	} else {
		path = findnew_path(ids, name, mapping->in_kernel);
	}

	if (has_id(event))
		build_id__init(&recorded, event->mmap2.build_id,
			       min_t(u8, event->mmap2.build_id_size, BUILD_ID_SIZE));
	mapping->binary = findnew_binary(ids, path, &recorded, mapping->pid);
	if (mapping->binary && (ids->all_hit || ids->style == BID_RWS__INJECT_HEADER_ALL))
		inject_ids__hit(ids, mapping->binary);
	return ids->writer->err;
}

const union perf_event *inject_ids__rewrite(struct inject_ids *ids, const union perf_event *event,
					    struct inject_binary *binary)
{
	const size_t name_at = offsetof(struct perf_record_mmap, filename);
	const size_t extra = offsetof(struct perf_record_mmap2, filename) - name_at;
	struct perf_record_mmap2 *copy = &ids->scratch->mmap2;
	const struct build_id *id;

	/* Where the table gets the IDs, a record changes only if it would disagree. */
	if (!binary || (fills_table(ids) && !(has_id(event) && binary->path->listed)))
		return event;
	id = inject_ids__decide(ids, binary);
	if (!id || id == &binary->recorded || event->header.size + extra > UINT16_MAX)
		return event;

	if (event->header.type == PERF_RECORD_MMAP2) {
		memcpy(copy, event, event->header.size);
	} else {
		memcpy(copy, event, name_at);
		memcpy((void *)copy + name_at + extra, (const void *)event + name_at,
		       event->header.size - name_at);
		copy->header.type = PERF_RECORD_MMAP2;
		copy->header.size += extra;
		copy->prot = event->header.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
		copy->flags = 0;
	}

	copy->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset((void *)copy + name_at, 0, offsetof(struct perf_record_mmap2, prot) - name_at);
	copy->build_id_size = id->size;
	memcpy(copy->build_id, id->data, id->size);
	return ids->scratch;
}

void inject_ids__init(struct inject_ids *ids, struct data_writer *writer,
		      struct known_build_ids *known)
{
	*ids = (struct inject_ids) { .writer = writer, .known = known, .use_local = true };
	hashmap__init(&ids->paths, name_hash, name_equal, NULL);
	INIT_LIST_HEAD(&ids->binaries);
}

int inject_ids__take_table(struct inject_ids *ids)
{
	struct data_blob *feature = &ids->writer->recording.features[HEADER_BUILD_ID];
	struct data_blob table = *feature;
	struct data_build_id entry;
	size_t offset = 0;
	int err = 0;

	ids->scratch = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!ids->scratch)
		return data_writer__fail(ids->writer, -ENOMEM);

	*feature = (struct data_blob) {};
	while (!err && data_build_id__next(&entry, &table, &offset, /*legacy=*/false))
		err = add_entry(ids, &entry);
	free(table.bytes);
	return err;
}

int inject_ids__finish(struct inject_ids *ids)
{
	struct inject_binary *binary;

	list_for_each_entry(binary, &ids->binaries, node) {
		if (!ids->writer->output.is_pipe &&
		    (binary->table_misc || (binary->hit && fills_table(ids))))
			store(ids, binary);
	}
	return ids->writer->err;
}

void inject_ids__exit(struct inject_ids *ids)
{
	struct inject_binary *binary, *next;
	struct hashmap_entry *entry;
	size_t bucket;

	list_for_each_entry_safe(binary, next, &ids->binaries, node)
		free(binary);
	hashmap__for_each_entry(&ids->paths, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&ids->paths);
	free(ids->scratch);
}
