// SPDX-License-Identifier: GPL-2.0
/*
 * The inputs are packed into one folder, one after another, so that they share its cache.
 * Each one's recording and JIT maps wait in a folder of its own. The merge then gives the
 * processes their pids, and each map gets the name that goes with its new one.
 */
#include "pack-merge.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <linux/kernel.h>

#include "pack-input.h"
#include "util/binaries/bundle.h"
#include "util/data/archive/sandbox.h"
#include "util/data/merge/merge.h"
#include "util/debug.h"
#include "util/util.h"

#define WAITING BUNDLE_CACHE "/inputs"

/* @recording gets the path at which the input's recording waits. The caller frees that. */
static int add_input(struct pack_folder *folder, size_t index, char **recording)
{
	char own[sizeof(WAITING) + 24];
	const struct pack_input input = {
		.name = folder->options->inputs[index], .index = index, .jit_folder = own,
	};
	int err;

	snprintf(own, sizeof(own), WAITING "/%zu", index);
	err = pack_input__add(&input, folder);
	if (err)
		return err;

	if (asprintf(recording, "%s/%zu.data", folder->work, index) < 0) {
		*recording = NULL;
		return data_no_memory();
	}
	return rename(folder->recording, *recording) ? pack_folder__fail(-errno) : 0;
}

static int place_jit_map(struct pack_folder *folder, const char *from, u32 pid)
{
	struct stat own, other;
	char to[PATH_MAX];
	int err = data_sandbox__add_folder(folder->sandbox, "tmp");

	scnprintf(to, sizeof(to), "%s/tmp/perf-%u.map", folder->root, pid);
	/* The parts of one recording have the same map, which may have grown between them. */
	if (err || (!stat(to, &other) && !stat(from, &own) && other.st_size >= own.st_size))
		return err;
	return rename(from, to) ? -errno : 0;
}

static int place_jit_maps(struct pack_folder *folder, const struct data_merge *merge, size_t index)
{
	char waiting[PATH_MAX], from[PATH_MAX];
	struct dirent *entry;
	int err = 0;
	DIR *dir;
	u32 pid;

	scnprintf(waiting, sizeof(waiting), "%s/" WAITING "/%zu/tmp", folder->root, index);
	dir = opendir(waiting);
	if (!dir)
		return errno == ENOENT ? 0 : pack_folder__fail(-errno);

	while (!err && (entry = readdir(dir))) {
		if (sscanf(entry->d_name, "perf-%u.map", &pid) != 1)
			continue;
		scnprintf(from, sizeof(from), "%s/%s", waiting, entry->d_name);
		pid = data_merge__jit_map_pid(merge, index, pid);
		if (pid)
			err = place_jit_map(folder, from, pid);
		else
			folder->is_incomplete = true;
	}
	closedir(dir);
	return err ? pack_folder__fail(err) : 0;
}

static int merge_recordings(struct pack_folder *folder, const char *const *recordings)
{
	const struct data_pack_options *options = folder->options;
	struct data_source *source = NULL;
	struct data_merge *merge;
	char waiting[PATH_MAX];
	bool was_quiet = quiet;
	int err;

	/* Unlike the warnings of a session, those of a merge name the user's files. */
	quiet = false;
	merge = data_merge__of_bundles(recordings, options->inputs, options->nr_inputs);
	quiet = was_quiet;

	if (merge)
		source = data_origin__open(data_merge__origin(merge));
	err = pack_folder__write(folder, source);
	for (size_t i = 0; !err && i < options->nr_inputs; i++)
		err = place_jit_maps(folder, merge, i);
	data_source__delete(source);
	data_merge__delete(merge);

	scnprintf(waiting, sizeof(waiting), "%s/" WAITING, folder->root);
	return err ?: rm_rf(waiting) ? pack_folder__fail(-errno) : 0;
}

int pack_merge(struct pack_folder *folder)
{
	size_t nr = folder->options->nr_inputs;
	char **recordings = calloc(nr, sizeof(*recordings));
	int err = recordings ? 0 : data_no_memory();

	for (size_t i = 0; !err && i < nr; i++)
		err = add_input(folder, i, &recordings[i]);
	err = err ?: merge_recordings(folder, (const char *const *)recordings);

	for (size_t i = 0; recordings && i < nr; i++)
		free(recordings[i]);
	free(recordings);
	return err;
}
