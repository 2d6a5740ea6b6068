// SPDX-License-Identifier: GPL-2.0
#include "paths.h"

#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/binaries/known-build-ids.h"
#include "util/data/stage/stage.h"
#include "util/dso.h"

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

struct inject_path *inject_ids__findnew_path(struct inject_ids *ids, const char *name,
					     bool in_kernel)
{
	struct inject_path *path;

	if (hashmap__find(&ids->paths, name, &path))
		return path;

	path = zalloc(sizeof(*path) + strlen(name) + 1);
	if (!path)
		return NULL;
	strcpy(path->name, name);
	path->in_kernel = in_kernel;
	path->listed = known_build_ids__find(ids->known, name, /*pid=*/0);
	if (!path->listed)
		path->undeleted = known_build_ids__find_undeleted(ids->known, name, /*pid=*/0);
	if (hashmap__add(&ids->paths, path->name, path))
		zfree(&path);
	return path;
}

struct inject_path *inject_ids__findnew_kernel(struct inject_ids *ids, const char *name)
{
	struct inject_path *path;

	if (!name && ids->kernel)
		return ids->kernel;

	path = inject_ids__findnew_path(ids, name ?: DSO__NAME_KALLSYMS, /*in_kernel=*/true);
	if (path && !path->listed)
		path->listed = known_build_ids__find_kernel(ids->known);
	ids->kernel = ids->kernel ?: path;
	return path;
}

static size_t binary_hash(long key, void *ctx __maybe_unused)
{
	const struct inject_binary *binary = (void *)key;

	return binary_identity__hash(&binary->mapped.identity) + (size_t)binary->path +
	       (size_t)binary->for_pid;
}

static bool binary_equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct inject_binary *a = (void *)key_a, *b = (void *)key_b;

	return a->path == b->path && a->for_pid == b->for_pid &&
	       binary_identity__equal(&a->mapped.identity, &b->mapped.identity);
}

struct inject_binary *inject_ids__findnew_binary(struct inject_ids *ids,
						 const struct inject_binary *key)
{
	struct inject_path *path = key->path;
	struct inject_binary *binary;

	if (hashmap__find(&ids->by_identity, key, &binary))
		return binary;

	binary = path ? memdup(key, sizeof(*key)) : NULL;
	if (!binary || hashmap__add(&ids->by_identity, binary, binary)) {
		free(binary);
		data_stage__no_memory(ids->stage);
		return NULL;
	}
	if (binary->mapped.identity.id.size && !binary->for_pid) {
		path->recorded = binary;
		path->nr_recorded++;
	}
	list_add_tail(&binary->node, &ids->binaries);
	return binary;
}

void inject_ids__init(struct inject_ids *ids, struct data_stage *stage,
		      struct known_build_ids *known)
{
	*ids = (struct inject_ids) { .stage = stage, .known = known };
	hashmap__init(&ids->paths, name_hash, name_equal, NULL);
	hashmap__init(&ids->by_identity, binary_hash, binary_equal, NULL);
	data_table__init(&ids->parents, sizeof(pid_t));
	data_table__init(&ids->owners, sizeof(pid_t));
	INIT_LIST_HEAD(&ids->binaries);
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
	hashmap__clear(&ids->by_identity);
	data_table__clear(&ids->parents);
	data_table__clear(&ids->owners);
	free(ids->scratch);
}
