// SPDX-License-Identifier: GPL-2.0
#include "stale-ids.h"

#include <errno.h>
#include <linux/kernel.h>

#include "native.h"
#include "provenance.h"
#include "table.h"
#include "util/binaries/binary.h"
#include "util/binaries/file.h"
#include "util/binaries/judge.h"
#include "util/binaries/lookup.h"
#include "util/binaries/warning.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/fields.h"
#include "util/data/io/checked.h"
#include "util/data/salvage/survey.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"
#include "util/util.h"

/* One inode that was mapped at a path */
struct mapped_file {
	struct mapped_file	*next;
	struct binary		binary;
	u64			last_mapped;
};

struct listed_path {
	const char		*name;
	struct build_id		id;
	/* Each sampled file gets an entry, so an ID that is repeated stands for several. */
	bool			is_repeated;
	bool			has_several_ids;
	bool			inode_was_reused;
	struct mapped_file	*files;
};

struct id_audit {
	struct provenance	provenance;
	struct data_table	paths;
	struct data_table	files;
	/* The files that the IDs were read from may still be at their paths. */
	bool			is_here;
};

static bool is_of_program(const struct data_build_id *entry)
{
	return (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
	       entry->path[0] == '/';
}

/*
 * perf record pads only an entry's path. Our writers pad all of it, and their IDs need no audit:
 * they have had one, or are the user's word.
 */
static bool is_by_record(size_t entry_size)
{
	return entry_size % sizeof(u64);
}

/* Returns 1 if the mappings may refute an entry, 0 if they can't, or -ENOMEM. */
static int list_paths(struct id_audit *audit, const struct data_blob *table)
{
	struct data_build_id entry;
	int ret = 0;

	for (size_t at = 0, next = 0; data_build_id__next(&entry, table, &next, false); at = next) {
		struct listed_path *path;

		if (!is_of_program(&entry) || !is_by_record(next - at))
			continue;
		path = data_table__get(&audit->paths, data_hash__string(0, entry.path), 0);
		if (!path)
			return -ENOMEM;

		path->is_repeated = path->name;
		path->has_several_ids |= path->name && !build_id__equal(&path->id, &entry.id);
		path->name = entry.path;
		path->id = entry.id;
		ret |= audit->is_here || path->is_repeated;
	}
	return ret;
}

static int see_mapping(struct id_audit *audit, const union perf_event *event, u64 time)
{
	u64 key = data_hash__string(0, data_mapping__path(event));
	struct listed_path *path = data_table__find(&audit->paths, key, 0);
	struct binary_identity identity;
	struct mapped_file *file;

	binary_identity__init(&identity, event);
	if (!path || identity.id.size)
		return 0;

	file = data_table__get(&audit->files, key + ((u64)identity.major << 32 | identity.minor),
			       identity.inode);
	if (!file)
		return -ENOMEM;
	if (!file->binary.place.end) {
		file->binary.place.path = path->name;
		file->next = path->files;
		path->files = file;
	}

	binary__add_mapping(&file->binary, event, time);
	file->last_mapped = max(file->last_mapped, time);
	path->inode_was_reused |= binary_identity__is_other_file(&file->binary.identity, &identity);
	return 0;
}

/* Returns 0, -ENOMEM, or -EINVAL for damage. */
static int see_records(struct id_audit *audit, struct data_source *records)
{
	struct data_source *source = data_native__new(records, DATA_FOR_LOOKING_AHEAD);
	int ret = source ? 0 : -EINVAL;
	struct data_span span;

	while (!ret && (ret = data_source__next(source, &span)) > 0) {
		data_provenance__see(&audit->provenance, source->recording, &span);
		ret = 0;
		if (span.header.type == PERF_RECORD_MMAP || span.header.type == PERF_RECORD_MMAP2)
			ret = see_mapping(audit, span.bytes,
					  data_trailer__read(source->recording, span.bytes).time);
	}
	data_source__delete(source);
	return ret;
}

/* A reader goes on behind damage, so this does too. It leaves telling of that to the reader. */
static int read_mappings(struct id_audit *audit, struct data_files *files)
{
	struct data_problems problems = { .report = data_problems__report_fatal };
	const struct data_survey_options options = {};
	struct data_findings found = {};
	int err;

	files->is_skimmed = true;
	err = see_records(audit, data_checked__new(files, &problems, DATA_DAMAGE_FAILS));
	files->is_skimmed = false;
	if (err == -EINVAL && problems.worst == DATA_SEVERITY_ERROR)
		err = see_records(audit, data_survey__new(files, &problems, &options, &found));
	return err == -EINVAL ? 0 : err;
}

static bool are_other_builds(const struct mapped_file *a, const struct mapped_file *b)
{
	const struct code_range *of_a = &a->binary.code, *of_b = &b->binary.code;

	if (!of_a->end || !of_b->end)
		return false;
	/* A loader first maps the whole image from its start, which /proc does not show later. */
	if (!(of_a->start && of_b->start) && !a->last_mapped != !b->last_mapped)
		return false;
	return of_a->start != of_b->start || of_a->end != of_b->end;
}

/* Containers have their files at one path side by side, and a replaced one is not seen again. */
static bool was_replaced(const struct listed_path *path)
{
	const struct mapped_file *file, *latest = path->files;
	unsigned int nr_earlier = 0, nr_at_start = 0;

	for (file = path->files; file; file = file->next) {
		if (file->binary.first_mapped > latest->binary.first_mapped)
			latest = file;
		nr_at_start += !file->binary.first_mapped;
	}
	for (file = path->files; file; file = file->next) {
		nr_earlier += file != latest;
		if (file != latest &&
		    (file->last_mapped >= latest->binary.first_mapped ||
		     file->binary.identity.major != latest->binary.identity.major ||
		     file->binary.identity.minor != latest->binary.identity.minor))
			return false;
	}
	return nr_earlier && nr_at_start <= 1;
}

/* Return why the recording itself speaks against the entry of @path, or NULL. */
static const char *doubt_by_mappings(const struct listed_path *path)
{
	if (!path->is_repeated)
		return NULL;
	for (const struct mapped_file *file = path->files; file; file = file->next) {
		if (are_other_builds(file, path->files))
			return "several builds ran there";
	}
	if (path->inode_was_reused || was_replaced(path))
		return "one file ran there after another";
	return NULL;
}

/* Return the file that the ID of @path may have been read from, or NULL. */
static struct binary_file *find_source(const struct listed_path *path)
{
	struct binary_file *file = binary_file__inspect(path->name, FILE_SITE__PATH);
	char cached[PATH_MAX];

	if (file && file->bid.size && build_id__equal(&file->bid, &path->id))
		return file;
	binary_file__delete(file);

	/* perf record has linked it into the cache, where it outlives the next deploy. */
	if (!build_id__cached_path(&path->id, buildid_dir, "elf", cached))
		return NULL;
	return binary_file__inspect(cached, FILE_SITE__CACHE);
}

/* Return whether @source ran at @path no later than @file did, so it did not take its place. */
static bool ran_beside(const struct listed_path *path, const struct binary_file *source,
		       const struct mapped_file *file)
{
	for (const struct mapped_file *its = path->files; its; its = its->next) {
		if (its != file && its->binary.identity.inode == source->st.st_ino &&
		    its->binary.first_mapped <= file->binary.first_mapped)
			return true;
	}
	return false;
}

/* Return why the file that the ID was read from speaks against it, or NULL. */
static const char *doubt_by_file(struct id_audit *audit, const struct listed_path *path)
{
	struct binary_file *source = find_source(path);
	bool came_late = false, may_have_run = !source || source->site == FILE_SITE__CACHE;

	for (const struct mapped_file *file = path->files; source && file; file = file->next) {
		came_late = came_late ||
			    (binary__was_overtaken(&file->binary, &audit->provenance, source) &&
			     !ran_beside(path, source, file));
		may_have_run = may_have_run || !file->binary.identity.inode ||
			       file->binary.identity.inode == source->st.st_ino ||
			       file__fits_code_range(source->path, &file->binary.code);
	}
	binary_file__delete(source);
	if (came_late)
		return "it changed during the recording";
	return may_have_run ? NULL : "another build ran there";
}

static int list_stale(struct id_audit *audit, struct strlist *stale, bool warns)
{
	struct unverified_list list = {};
	struct data_table_row *row;
	int err = 0;

	data_table__for_each(&audit->paths, row) {
		const struct listed_path *path = (const void *)row->value;
		const char *doubt;

		/* No reader goes by a table that has two IDs for a path. */
		if (!path->files || path->has_several_ids)
			continue;
		doubt = doubt_by_mappings(path);
		if (!doubt && audit->is_here)
			doubt = doubt_by_file(audit, path);
		if (doubt && warns)
			unverified_list__add(&list, path->name, doubt);
		if (doubt && !err && strlist__add(stale, path->name))
			err = data_no_memory();
	}
	unverified_list__warn(&list,
			      "The recorded build IDs of these paths may be of other files, so they are left out:\n",
			      "Run 'perf --no-strict-symbols' to take them.\n");
	return err;
}

static int find_stale(struct data_files *files, const struct data_recording *recording, bool warns)
{
	struct id_audit audit;
	int ret;

	files->stale_paths = strlist__new(NULL, NULL);
	if (!files->stale_paths)
		return data_no_memory();

	data_provenance__init(&audit.provenance, recording, files);
	data_table__init(&audit.paths, sizeof(struct listed_path));
	data_table__init(&audit.files, sizeof(struct mapped_file));
	audit.is_here = provenance__is_here(&audit.provenance);

	ret = list_paths(&audit, &recording->features[HEADER_BUILD_ID]);
	if (ret > 0)
		ret = read_mappings(&audit, files) ?: list_stale(&audit, files->stale_paths, warns);

	data_table__clear(&audit.files);
	data_table__clear(&audit.paths);
	return ret;
}

static void drop_entries(struct data_recording *recording, struct strlist *stale)
{
	struct data_blob *table = &recording->features[HEADER_BUILD_ID];
	struct data_build_id entry;
	size_t size = 0;

	for (size_t at = 0, next = 0; data_build_id__next(&entry, table, &next, false); at = next) {
		if (is_of_program(&entry) && strlist__has_entry(stale, entry.path))
			continue;
		memmove(table->bytes + size, table->bytes + at, next - at);
		size += next - at;
	}
	table->size = size;
}

/* Where the kernel gives the mappings their IDs, stock perf writes no table, and ours is judged. */
static bool goes_by_table(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (recording->events[i]->attr.build_id)
			return false;
	}
	return recording->features[HEADER_BUILD_ID].size;
}

struct data_source *data_stale_ids__drop(struct data_source *source, struct data_files *files,
					 bool warns)
{
	if (!source || !goes_by_table(source->recording) || !files->first.seekable ||
	    symbol_conf.guess_symbols)
		return source;

	if (!files->stale_paths && find_stale(files, source->recording, warns)) {
		data_source__delete(source);
		return NULL;
	}
	if (!strlist__empty(files->stale_paths))
		drop_entries(source->recording, files->stale_paths);
	return source;
}
