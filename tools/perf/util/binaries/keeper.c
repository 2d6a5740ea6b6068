// SPDX-License-Identifier: GPL-2.0
#include "keeper.h"

#include <stdlib.h>

#include <linux/zalloc.h>
#include <perf/event.h>

#include "cache.h"
#include "finder.h"
#include "lookup.h"
#include "mmap-watch.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/machine.h"
#include "util/mutex.h"

struct kept_file {
	struct binary_identity	identity;
	/* It is empty if the file has none, or has been overwritten with another build. */
	struct build_id		id;
	/* The keeper made its cache entry, and removes it unless a sample needs it. */
	bool			is_on_trial;
};

struct binary_keeper {
	struct mutex		lock;
	/* From a struct binary_identity to the struct kept_file that contains it */
	struct hashmap		files;
	struct mmap_watch	*watch;
	u64			budget;
	unsigned int		nr_over_budget;
	bool			is_settled;
};

static size_t hash_identity(long key, void *ctx __maybe_unused)
{
	return binary_identity__hash((void *)key);
}

static bool equal_identity(long a, long b, void *ctx __maybe_unused)
{
	return binary_identity__equal((void *)a, (void *)b);
}

static u64 size_to_copy(const struct binary_file *file)
{
	return file && file->site != FILE_SITE__CACHE ? file->st.st_size : 0;
}

/* Return the file that is kept for @identity, which is added if need be, or NULL. */
static struct kept_file *findnew_file(struct binary_keeper *keeper,
				      const struct binary_identity *identity,
				      const struct build_id *id)
{
	struct kept_file *file;

	if (hashmap__find(&keeper->files, identity, &file)) {
		if (!build_id__equal(&file->id, id))
			file->id.size = 0;
		return file;
	}

	file = zalloc(sizeof(*file));
	if (file) {
		file->identity = *identity;
		file->id = *id;
	}
	if (file && hashmap__add(&keeper->files, &file->identity, file))
		zfree(&file);
	return file;
}

static void keep(struct binary_keeper *keeper, const struct binary *binary, bool keeps_any)
{
	const struct binary_finder *finder = machine__finder(NULL);
	struct binary_files files = {};
	const struct build_id *id = &binary->identity.id;
	struct kept_file *file;
	char path[PATH_MAX];
	bool had_entry;
	u64 size;

	/* If this process has ended, the next one that maps the file is another chance. */
	binary_finder__find_program(finder, binary, &files);
	if (!files.program || (!keeps_any && files.program->site == FILE_SITE__PATH))
		goto out;
	file = findnew_file(keeper, &binary->identity, id);
	if (!file || files.program->site == FILE_SITE__CACHE)
		goto out;

	binary_finder__find_debuginfo(finder, binary, &files);
	size = size_to_copy(files.program) + size_to_copy(files.debug) + size_to_copy(files.alt);
	if (size > keeper->budget) {
		keeper->nr_over_budget++;
		goto out;
	}
	keeper->budget -= size;

	/* An entry that this only improves is there for another recording. */
	had_entry = build_id__cached_path(id, buildid_dir, "elf", path) ||
		    build_id__cached_path(id, buildid_dir, "debug", path);
	if (!binary_cache__store(buildid_dir, binary->place.path, &files, BINARY_CACHE_COPY))
		file->is_on_trial = !had_entry;
out:
	binary_files__exit(&files);
}

static void note_mapping(struct binary_keeper *keeper, const union perf_event *event,
			 bool keeps_any)
{
	struct binary_identity by_inode;
	struct binary binary;

	if (!keeper || event->header.type != PERF_RECORD_MMAP2 ||
	    (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
	    (event->header.misc & PERF_RECORD_MISC_MMAP_DATA) || event->mmap2.filename[0] != '/')
		return;

	binary__init(&binary, event);
	by_inode = binary.identity;

	mutex_lock(&keeper->lock);
	if (!by_inode.id.size && mapping__read_build_id(event, &binary.identity.id))
		findnew_file(keeper, &by_inode, &binary.identity.id);
	if (binary.identity.id.size && !hashmap__find(&keeper->files, &binary.identity, NULL))
		keep(keeper, &binary, keeps_any);
	mutex_unlock(&keeper->lock);
}

void binary_keeper__note(struct binary_keeper *keeper, const union perf_event *event)
{
	note_mapping(keeper, event, /*keeps_any=*/false);
}

static void note_watched(const union perf_event *event, void *keeper)
{
	note_mapping(keeper, event, /*keeps_any=*/true);
}

struct binary_keeper *binary_keeper__start(const struct evsel *tracking, u64 budget)
{
	struct binary_keeper *keeper = zalloc(sizeof(*keeper));

	if (keeper) {
		mutex_init(&keeper->lock);
		hashmap__init(&keeper->files, hash_identity, equal_identity, /*ctx=*/NULL);
		keeper->budget = budget;
		if (binary_cache__make_root())
			keeper->watch = mmap_watch__start(tracking, note_watched, keeper);
	}
	if (keeper && keeper->watch)
		return keeper;

	pr_err("--keep-binaries: can't write to %s, or can't watch for new mappings\n",
	       buildid_dir);
	binary_keeper__delete(keeper);
	return NULL;
}

static int settle_dso(struct dso *dso, struct machine *machine __maybe_unused, void *arg)
{
	struct binary_keeper *keeper = arg;
	struct binary binary = dso__binary(dso);
	struct kept_file *file;

	if (!dso__hit(dso))
		return 0;
	if (!binary.identity.id.size && hashmap__find(&keeper->files, &binary.identity, &file) &&
	    file->id.size) {
		binary.identity.id = file->id;
		dso__set_build_id(dso, &file->id);
	}
	if (!binary.identity.id.size)
		return 0;

	/* Add it even if the watch has yet to see its mapping, so that it is never removed. */
	binary.identity = (struct binary_identity) { .id = binary.identity.id };
	file = findnew_file(keeper, &binary.identity, &binary.identity.id);
	if (file)
		file->is_on_trial = false;
	return 0;
}

void binary_keeper__settle(struct binary_keeper *keeper, struct machine *machine)
{
	if (!keeper)
		return;
	mutex_lock(&keeper->lock);
	machine__for_each_dso(machine, settle_dso, keeper);
	keeper->is_settled = true;
	mutex_unlock(&keeper->lock);
}

void binary_keeper__delete(struct binary_keeper *keeper)
{
	struct hashmap_entry *entry;
	char id[SBUILD_ID_SIZE];
	size_t bucket;

	if (!keeper)
		return;
	mmap_watch__stop(keeper->watch);
	if (keeper->nr_over_budget)
		pr_warning("--keep-binaries: %u binaries were not kept, as they are over its budget\n",
			   keeper->nr_over_budget);

	hashmap__for_each_entry(&keeper->files, entry, bucket) {
		struct kept_file *file = entry->pvalue;

		build_id__snprintf(&file->id, id, sizeof(id));
		if (file->is_on_trial && keeper->is_settled)
			build_id_cache__remove_s(id);
		free(file);
	}
	hashmap__clear(&keeper->files);
	mutex_destroy(&keeper->lock);
	free(keeper);
}
