// SPDX-License-Identifier: GPL-2.0
/*
 * No file of the full bundle is copied. Each is written anew from the names that a reader
 * of that bundle gets, so the names are the same wherever they came from.
 */
#include "pack-names.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "pack-disguise.h"
#include "pack-folder.h"
#include "util/binaries/bundle.h"
#include "util/binaries/cache.h"
#include "util/binaries/finder.h"
#include "util/data/archive/sandbox.h"
#include "util/data/cut/cut.h"
#include "util/data/io/progress.h"
#include "util/data/session/shown.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/path.h"
#include "util/vdso.h"

static const char what_stays[] =
	"The bundle holds the samples and their stacks, with the fields of tracepoints; the names of\n"
	"the sampled functions, threads and cgroups; the base names and build IDs of the sampled\n"
	"binaries; the kernel's release, and the make of the CPUs and memory. A JIT's names may have\n"
	"source paths and regular expressions in them. 'perf script' shows all of this text.\n";

struct names {
	struct pack_folder	*folder;
	struct data_shown	*shown;
	struct disguise		disguise;
};

#ifdef HAVE_LIBDW_SUPPORT
/* The folder is a bundle by now, so the stacks are unwound as its reader would unwind them. */
static int unwind_stacks(struct pack_folder *full)
{
	struct binary_finder finder = {};

	binary_finder__use_bundle(&finder, full->root);
	return pack_folder__inject(full, (struct inject_job) {
		.finder = &finder, .convert_callchain = true,
	});
}
#else
static int unwind_stacks(struct pack_folder *full __maybe_unused)
{
	return data_fail(-EOPNOTSUPP,
			 "This perf was built without libdw, which --names-only needs for user stacks");
}
#endif

static int compare_starts(const void *_a, const void *_b)
{
	const struct named_range *a = _a, *b = _b;

	return a->start < b->start ? -1 : a->start > b->start;
}

/*
 * The list has no sizes, so a filler ends each symbol that no other follows. It is named as
 * the kernel names padding, in which a reader looks for no caller.
 */
static void print_kallsyms(const struct names *names, const struct shown_file *file, FILE *out)
{
	const struct data_shown *shown = names->shown;

	for (size_t i = 0; i < file->nr_symbols; i++) {
		struct named_range *symbol = &file->symbols[i];
		u64 start = disguise__kernel_address(&names->disguise, symbol->start);

		symbol->end += start - symbol->start;
		symbol->start = start;
	}
	qsort(file->symbols, file->nr_symbols, sizeof(*file->symbols), compare_starts);

	if (shown->anchor_name)
		fprintf(out, "%016" PRIx64 " T %s\n",
			disguise__kernel_address(&names->disguise, shown->anchor),
			shown->anchor_name);
	for (size_t i = 0; i < file->nr_symbols; i++) {
		const struct named_range *symbol = &file->symbols[i];
		const char *tab = symbol->module ? "\t" : "", *module = symbol->module ?: "";

		fprintf(out, "%016" PRIx64 " T %s%s%s\n", symbol->start, symbol->name, tab, module);
		if (symbol->end > symbol->start &&
		    (i + 1 == file->nr_symbols || symbol->end < symbol[1].start))
			fprintf(out, "%016" PRIx64 " t __pfx_left_out%s%s\n", symbol->end,
				tab, module);
	}
}

static void print_jit_map(const struct shown_file *file, FILE *out)
{
	for (size_t i = 0; i < file->nr_symbols; i++) {
		const struct named_range *symbol = &file->symbols[i];

		fprintf(out, "%" PRIx64 " %" PRIx64 " %s\n", symbol->start,
			symbol->end - symbol->start, symbol->name);
	}
}

/* Write the kernel's list of symbols or a JIT map as @name in the bundle. */
static int put_list(const struct names *names, const struct shown_file *file, const char *name)
{
	char path[PATH_MAX];
	int err, fd = data_sandbox__add_file(names->folder->sandbox, name, path);
	FILE *out = fd < 0 || fchmod(fd, 0644) ? NULL : fdopen(fd, "w");

	if (!out)
		return fd < 0 ? fd : -errno;
	if (file->dso)
		print_jit_map(file, out);
	else
		print_kallsyms(names, file, out);
	err = ferror(out) ? -EIO : 0;
	return fclose(out) ? -errno : err;
}

static int put_kallsyms(const struct names *names, const struct shown_file *file)
{
	const struct build_id *id = &names->shown->kernel_id;
	char path[PATH_MAX];
	int err = put_list(names, file, BUNDLE_KALLSYMS);

	if (err || !id->size)
		return err;
	path__join(path, sizeof(path), names->folder->root, BUNDLE_KALLSYMS);
	err = binary_cache__store_kallsyms(names->folder->cache, id, path);
	unlink(path);
	*strrchr(path, '/') = '\0';
	rmdir(path);
	return err;
}

static int put_elf(const struct names *names, const struct shown_file *file,
		   const struct binary_file *full, const char *name)
{
	bool has_id = dso__binary(file->dso).identity.id.size;
	struct binary_files files = {};
	char path[PATH_MAX];
	int err, to, from = binary_file__open(full);

	if (from < 0)
		return from;
	to = data_sandbox__add_file(names->folder->sandbox, has_id ? "tmp.elf" : name, path);
	err = to < 0 ? to : elf__cut_to_names(from, to, file->symbols, file->nr_symbols);
	close(from);
	if (to >= 0 && (fchmod(to, 0644) || close(to)))
		err = err ?: -errno;
	if (err || !has_id)
		return err;

	files.program = binary_file__inspect(path, FILE_SITE__GIVEN);
	err = !files.program ? -errno :
	      binary_cache__store(names->folder->cache, name, &files,
				  dso__is_vdso(file->dso) ? BINARY_CACHE_VDSO : 0);
	binary_files__exit(&files);
	unlink(path);
	return err;
}

static int put_file(const struct names *names, const struct shown_file *file)
{
	const struct binary_files *files;
	const struct binary_file *full;
	const char *name;

	if (!file->dso)
		return file->nr_symbols ? put_kallsyms(names, file) : 0;

	name = disguise__path(&names->disguise, shown_dso__path(file->dso));
	if (is_perf_pid_map_name(name))
		return file->nr_symbols ? put_list(names, file, name) : 0;

	files = dso__files(file->dso);
	full = files->program ?: files->debug;
	return full && full->is_elf && !is_anon_memory(name) ? put_elf(names, file, full, name) : 0;
}

/* A cut that selects all samples drops the processes that have none. */
static int put_recording(const struct names *names, const struct pack_folder *full)
{
	const struct data_selection all = {};
	struct data_file_origin origin;
	struct data_source *source;
	int err;

	data_file_origin__init(&origin, full->recording, /*force=*/true);
	source = disguise__stage(data_cut__open(&origin.origin, &all), &names->disguise);
	err = pack_folder__write(names->folder, source);
	data_source__delete(source);
	data_file_origin__exit(&origin);
	return err;
}

int pack_names(struct pack_folder *full, struct pack_folder *folder)
{
	struct names names = { .folder = folder };
	struct data_table_row *row;
	int err = full->has_user_stacks ? unwind_stacks(full) : 0;

	names.shown = err ? NULL : data_shown__find(full->root);
	data_progress__clear();
	if (!names.shown)
		return -EINVAL;

	err = disguise__init(&names.disguise, names.shown) ?: put_recording(&names, full);
	for (row = names.shown->files.first; row && !err; row = row->next) {
		err = put_file(&names, (void *)row->value);
		if (err)
			pack_folder__fail(err);
	}
	err = err ?: pack_folder__mark(folder, BUNDLE_NAMES_ONLY);
	if (!err && folder->options->names_only)
		fputs(what_stays, stderr);

	disguise__exit(&names.disguise);
	data_shown__delete(names.shown);
	return err;
}
