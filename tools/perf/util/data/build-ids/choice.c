// SPDX-License-Identifier: GPL-2.0
#include "choice.h"

#include <errno.h>

#include "util/binaries/cache.h"
#include "util/binaries/known-build-ids.h"
#include "util/binaries/warning.h"
#include "util/data/stage/stage.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "util/vdso.h"

/* A damaged recording may make a process its own ancestor. */
#define MAX_ANCESTORS 64

/* A mapping with no ID of its own has the path's, unless that has several. */
static const struct build_id *recorded_id(const struct inject_binary *binary)
{
	if (binary->mapped.identity.id.size)
		return &binary->mapped.identity.id;
	return binary->path->nr_recorded == 1 ? &binary->path->recorded->mapped.identity.id : NULL;
}

static struct known_build_id *listed_id(const struct inject_binary *binary)
{
	const struct build_id *recorded = recorded_id(binary);
	struct known_build_id *listed = binary->for_pid ?: binary->path->listed;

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

/* The kernel and its modules show their IDs in sysfs. */
static void read_running_id(struct inject_ids *ids, struct inject_binary *binary)
{
	const char *name = binary->path->name;
	char notes[PATH_MAX];

	if (!provenance__is_running_kernel(&ids->provenance))
		return;
	snprintf(notes, sizeof(notes), "/sys/module/%.*s/notes/.note.gnu.build-id",
		 (int)strcspn(name + 1, "]/"), name + 1);
	binary->doubt = provenance__why_elsewhere(&ids->provenance);
	binary->local_is_verified = !binary->doubt;
	if (!binary->doubt || symbol_conf.guess_symbols)
		sysfs__read_build_id(strcmp(name, DSO__NAME_KALLSYMS) ? notes : "/sys/kernel/notes",
				     &binary->local);
}

static void read_local_id(struct inject_ids *ids, struct inject_binary *binary)
{
	const struct known_build_id *kernel = known_build_ids__find_kernel(ids->known);
	struct binary mapped = binary->mapped;
	struct binary_files files = {};

	if (kernel && !build_id__equal(&kernel->id, &ids->provenance.kernel_id)) {
		ids->provenance.kernel_id = kernel->id;
		ids->provenance.is_compared = false;
	}
	if (binary->path->in_kernel && mapped.place.path[0] == '[') {
		read_running_id(ids, binary);
		return;
	}

	if (is_vdso_map(mapped.place.path))
		mapped.kind = BINARY_KIND__VDSO;
	else if (binary->path->in_kernel)
		mapped.kind = BINARY_KIND__MODULE;
	binary_finder__find_program(&ids->finder, &mapped, &files);
	binary->local_is_verified = files.program && !files.is_unverified;
	if (files.is_unverified || (mapped.kind != BINARY_KIND__VDSO && !symbol_conf.guess_symbols))
		binary->doubt = files.objection;

	/* Cache the vdso, as a reader under another kernel could find its ID nowhere else. */
	if (binary_files__own_id(&files, &mapped, &binary->local) &&
	    mapped.kind == BINARY_KIND__VDSO && !ids->is_quiet && binary_cache__make_root())
		binary_cache__add(&ids->finder, &mapped, &files, BINARY_CACHE_COPY);
	binary_files__exit(&files);
}

/* Return the ID of the file that the finder takes for @binary, or NULL. */
static const struct build_id *local_id(struct inject_ids *ids, struct inject_binary *binary)
{
	if (ids->use_local && !binary->local_is_read)
		read_local_id(ids, binary);
	binary->local_is_read = true;
	return build_id__is_defined(&binary->local) ? &binary->local : NULL;
}

/* Where a path has several files, the one that is here must be shown to be this one. */
static const struct build_id *choose_among_files(struct inject_ids *ids,
						 struct inject_binary *binary)
{
	const struct build_id *local = local_id(ids, binary);
	const struct build_id *given = recorded_id(binary);
	const struct inject_path *path = binary->path;

	if (binary->local_is_verified)
		return local;
	if (!given || path->recorded->table_misc || path->in_kernel || path->name[0] != '/')
		return given;

	/* Most likely the kernel could not read its ID, but it may be a file that has none. */
	binary->doubt = "another file at its path has a build ID";
	return symbol_conf.guess_symbols ? given : NULL;
}

const struct build_id *inject_ids__choose(struct inject_ids *ids, struct inject_binary *binary)
{
	const struct inject_path *path = binary->path;
	const struct build_id *given = inject_binary__given_id(binary);

	if (binary->for_pid || path->listed || binary->mapped.identity.id.size)
		return given;
	if (given && path->recorded->table_misc && !path->has_several_files)
		return given;
	if (path->nr_recorded || path->has_several_files)
		return choose_among_files(ids, binary);
	return path->undeleted ? NULL : local_id(ids, binary);
}

void inject_ids__note_sharing(struct inject_ids *ids, struct inject_binary *binary)
{
	struct inject_path *path = binary->path;
	const struct build_id *its, *first;

	if (binary->for_pid)
		path->is_shared = true;
	if (path->is_shared || binary == path->first)
		return;

	its = inject_ids__choose(ids, binary);
	first = path->first->stored.size ? &path->first->stored :
					   inject_ids__choose(ids, path->first);
	path->is_shared = its && first ? !build_id__equal(its, first) : its != first;
}

void inject_ids__settle_deleted(struct inject_ids *ids, struct inject_path *path)
{
	if (path->undeleted && !path->has_several_files && path->nr_recorded <= 1) {
		struct inject_path *live;

		if (!hashmap__find(&ids->paths, path->undeleted->path, &live) || !live->first)
			path->listed = path->undeleted;
	}
	path->undeleted = NULL;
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
	struct inject_path *path = binary->path;

	listed->applied = true;
	if (!listed->pid && !path->listed->other && !path->warned &&
	    (path->has_several_files || path->nr_recorded > 1)) {
		path->warned = true;
		pr_warning("Warning: %s: the recording has more than one file at this path, and all get the ID of %s:%u; 'ID pid=N PATH' is for one process\n",
			   listed->path, listed->source, listed->line);
	}
	if (binary->warned || !binary->mapped.identity.id.size ||
	    build_id__equal(&binary->mapped.identity.id, &listed->id))
		return;

	listed->replaced = true;
	binary->warned = true;
	build_id__snprintf(&binary->mapped.identity.id, old, sizeof(old));
	build_id__snprintf(&listed->id, new, sizeof(new));
	pr_warning("Warning: %s: replacing the recorded build ID %s with %s (%s:%u)\n",
		   listed->path, old, new, listed->source, listed->line);
}

const struct build_id *inject_ids__decide(struct inject_ids *ids, struct inject_binary *binary)
{
	struct known_build_id *listed = listed_id(binary);
	const struct build_id *id;

	if (listed)
		apply(listed, binary);
	else if (binary->path->listed)
		warn_ambiguous(binary->path);

	id = inject_ids__choose(ids, binary);
	if (binary->doubt && !listed && (!id || symbol_conf.guess_symbols))
		binary->path->doubt = binary->doubt;
	return id;
}

void inject_ids__warn_unverified(const struct inject_ids *ids)
{
	struct unverified_list list = {};
	struct inject_binary *binary;

	/* Such a caller has its own report. */
	if (ids->is_quiet)
		return;

	list_for_each_entry(binary, &ids->binaries, node) {
		if (binary == binary->path->first && binary->path->doubt)
			unverified_list__add(&list, binary->path->name, binary->path->doubt);
	}
	if (symbol_conf.guess_symbols)
		unverified_list__warn(&list,
				      "The build IDs of these files are unverified, and may be wrong:\n",
				      "Give their IDs with --known-build-ids, or run 'perf --strict-symbols' to take none.\n");
	else
		unverified_list__warn(&list,
				      "These files are unverified, so they get no build ID:\n",
				      "Give their IDs with --known-build-ids, or run 'perf --no-strict-symbols' to take these.\n");
}

static struct known_build_id *listed_for(const struct inject_ids *ids, const char *path, pid_t pid)
{
	return known_build_ids__find(ids->known, path, pid) ?:
	       known_build_ids__find_undeleted(ids->known, path, pid);
}

/* Return the entry for @pid, if that process has the very file of @key mapped. */
static struct known_build_id *inherited_from(const struct inject_ids *ids,
					     const struct inject_binary *key, pid_t pid)
{
	struct inject_binary *its, wanted = *key;

	wanted.for_pid = listed_for(ids, key->path->name, pid);
	if (!wanted.for_pid || !hashmap__find(&ids->by_identity, &wanted, &its))
		return NULL;
	if (!key->mapped.identity.inode && !key->mapped.identity.id.size &&
	    its->mapped.place.start != key->mapped.place.start)
		return NULL;
	return wanted.for_pid;
}

/* 'perf record -p' tells of no parents, but a child has the file at its parent's address. */
static void find_by_address(struct inject_ids *ids, struct inject_binary *key)
{
	u64 start = key->mapped.place.start;
	pid_t *owner;

	if (key->for_pid) {
		owner = data_table__get(&ids->owners, (uintptr_t)key->path, start);
		if (!owner)
			ids->stage->err = -ENOMEM;
		else if (!*owner)
			*owner = key->for_pid->pid;
	} else if (key->mapped.identity.inode || key->mapped.identity.id.size) {
		owner = data_table__find(&ids->owners, (uintptr_t)key->path, start);
		if (owner)
			key->for_pid = inherited_from(ids, key, *owner);
	}
}

void inject_ids__find_for_pid(struct inject_ids *ids, struct inject_binary *key, bool was_found)
{
	const pid_t *pid = &key->mapped.place.pid;

	key->for_pid = listed_for(ids, key->path->name, *pid);

	/* A child that was forked before the recording began has mapping records of its own. */
	for (int i = 0; !key->for_pid && i < MAX_ANCESTORS; i++) {
		pid = data_table__find(&ids->parents, *pid, 0);
		if (!pid)
			break;
		key->for_pid = inherited_from(ids, key, *pid);
	}
	if (was_found)
		find_by_address(ids, key);
}
