// SPDX-License-Identifier: GPL-2.0
/*
 * These are the steps. Each reads a file from start to end, so memory does not grow with it.
 *
 *  1. The input goes through a list of stages into the folder. If that meets
 *     damage, what is intact is salvaged, and goes through them instead.
 *  2. Its jitdumps are injected, if it has any.
 *  3. A session reads it, and tells which binaries the samples need.
 *  4. Those are collected.
 */
#include "pack-input.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "gaps.h"
#include "pack-stages.h"
#include "repair.h"
#include "util/binaries/bundle.h"
#include "util/binaries/collect.h"
#include "util/binaries/download.h"
#include "util/binaries/known-build-ids.h"
#include "util/binaries/source-code.h"
#include "util/data/cut/cut.h"
#include "util/data/format/recording.h"
#include "util/data/io/progress.h"
#include "util/data/io/text.h"
#include "util/data/session/needs.h"
#include "util/data/stage/provenance.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/jit.h"
#include "util/path.h"
#include "util/session.h"

struct packer {
	const struct pack_input		*input;
	struct pack_folder		*folder;
	const struct data_pack_options	*options;
	/* As the user knows it */
	const char			*name;
	struct data_file_origin		file;
	struct data_source		*source;
	struct known_build_ids		no_known_ids;
	struct data_needs		*needs;
	struct binary_collector		collector;
	/* Of the input. Each step judges files by this, whatever recording it reads. */
	struct provenance		provenance;
	struct binary_finder		finder;

	/* What is intact in a damaged input. It is empty for a sound one. */
	char				salvaged[PATH_MAX];
	u64				date;
	bool				has_jitdump, wants_sources;
};

static int open_input(struct packer *packer)
{
	struct data_file_origin *file = &packer->file;
	struct pack_folder *folder = packer->folder;
	const struct data_files *original;
	const char *bundle;
	struct stat st;

	file->problems.report = data_problems__report_told;
	file->files = data_files__open(file->name, file->force, &file->problems);
	/* The build IDs of a path are decided once all of its mappings are known. */
	if (!file->files || data_files__spool(file->files, &file->problems))
		return -EINVAL;

	original = packer->options->original ?: file->files;
	packer->name = original->name;
	/* What was made from a pipe is as old as that. */
	if (fstat((original->first.seekable ? original : file->files)->first.fd, &st))
		return data_problems__unreadable(&file->problems, packer->name, -errno);
	packer->date = timespec__ns(st.st_mtim);
	if (original->is_dir)
		path__join(packer->collector.kcore_dir, PATH_MAX, original->path, "kcore_dir");

	binary_finder__use_bundle(&packer->finder, original->folder);
	bundle = packer->finder.bundle;
	/* Its files have the IDs of the real ones, and would stand in for another input's. */
	if (packer->options->nr_inputs > 1 && bundle__has(bundle, BUNDLE_NAMES_ONLY))
		return data_fail(-EINVAL,
				 "%s was packed with --names-only, and can't be merged: merge the full bundles with --names-only, or add these up with 'perf data convert --to-pprof'",
				 data_input_name(packer->name));
	packer->wants_sources = !packer->options->names_only &&
				(packer->options->with_sources ||
				 bundle__has(bundle, BUNDLE_SOURCES));
	if (!packer->input->is_packed) {
		folder->has_bare_input |= !*bundle;
		folder->has_private_input |= !bundle__has(bundle, BUNDLE_NAMES_ONLY);
	}
	return 0;
}

static int copy_input(struct packer *packer)
{
	const struct data_selection *selection = packer->input->selection;
	const struct data_build_ids_options ids = {
		.style		= BID_RWS__INJECT_HEADER_ALL,
		.known		= &packer->no_known_ids,
		.use_local	= true,
		.finder		= &packer->finder,
		.is_quiet	= true,
		.files		= selection ? NULL : packer->file.files,
	};
	struct data_source *source, *build_ids;
	int err;

	source = selection ? data_cut__open(&packer->file.origin, selection) :
			     data_origin__open(&packer->file.origin);
	if (!source)
		return -EINVAL;

	data_provenance__init(&packer->provenance, source->recording, /*files=*/NULL);
	packer->provenance.file_date = packer->date;
	/* A JIT map may have been written to after the end of the cut. */
	if (selection)
		data_provenance__read_all(&packer->provenance, packer->file.files);

	if (packer->options->names_only)
		source = data_no_aux__new(source);
	build_ids = data_build_ids__new(source, &ids);
	source = data_jitdump_watch__new(build_ids, &packer->has_jitdump);

	packer->source = source;
	err = pack_folder__write(packer->folder, source);
	if (err)
		return err;

	packer->provenance = data_build_ids__ids(build_ids)->provenance;
	for (size_t i = 0; i < source->recording->nr_events; i++) {
		if (source->recording->events[i]->attr.sample_type & PERF_SAMPLE_STACK_USER)
			packer->folder->has_user_stacks = true;
	}
	return 0;
}

/* Replace the input with what is intact in it. */
static int salvage_input(struct packer *packer)
{
	const struct data_repair_options repair = {
		.input = packer->name, .like = packer->options->like,
		.force = packer->options->force,
	};
	struct pack_folder *folder = packer->folder;
	struct data_writer_options writer;
	int err;

	data_source__delete(packer->source);
	packer->source = NULL;

	err = pack_folder__open_next(folder, &writer);
	if (err)
		return err;
	err = data_output__ended(folder->output,
				 data_repair__salvage(&repair, packer->file.files, &writer));
	close(writer.fd);
	if (err == -EINVAL && !packer->options->repairs)
		data_print_remedy(packer->name);
	if (err)
		return err;

	path__join(packer->salvaged, PATH_MAX, folder->work, "salvaged");
	if (rename(folder->next, packer->salvaged))
		return pack_folder__fail(-errno);

	data_file_origin__exit(&packer->file);
	data_file_origin__init(&packer->file, packer->salvaged, /*force=*/true);
	packer->file.files = data_files__open(packer->salvaged, /*force=*/true,
					      &packer->file.problems);
	if (!packer->file.files)
		return -EINVAL;
	/* Messages go on naming the user's file. */
	packer->file.files->name = packer->name;
	return 0;
}

static int copy_what_is_intact(struct packer *packer)
{
	int err;

	if (!packer->options->repairs) {
		err = copy_input(packer);
		if (err != -EINVAL || packer->file.problems.worst != DATA_SEVERITY_ERROR)
			return err;
	}

	err = salvage_input(packer) ?: copy_input(packer);
	unlink(packer->salvaged);
	if (!err && !packer->options->repairs) {
		pr_err("%s is damaged: the bundle holds only what is intact\n",
		       data_input_name(packer->name));
		packer->folder->is_salvaged = true;
	}
	return err;
}

#ifdef HAVE_JITDUMP
/* The ELF files go into a cache of their own, from which those that samples hit are taken. */
static int inject_jitdumps(struct packer *packer)
{
	struct pack_folder *folder = packer->folder;
	struct jit_conf jit = { .recording = packer->name, .cache = folder->work };
	struct binary_finder offline = packer->finder;
	int err;

	offline.asks_servers = false;
	err = pack_folder__inject(folder, (struct inject_job) { .finder = &offline, .jit = &jit });
	packer->finder.extra_cache = folder->work;
	folder->is_incomplete |= jit.nr_incomplete;
	return err;
}
#else
static int inject_jitdumps(struct packer *packer)
{
	pr_err("This perf was built without support for jitdumps, so they are not packed.\n");
	packer->folder->is_incomplete = true;
	return 0;
}
#endif

static int find_needs(struct packer *packer)
{
	const struct data_needs_options options = {
		.path		= packer->folder->recording,
		.finder		= &packer->finder,
		.list_functions	= packer->wants_sources,
	};

	packer->needs = data_needs__find(&options);
	data_progress__clear();
	return packer->needs && !packer->needs->is_damaged ? 0 : -EINVAL;
}

/* Move @need on until its path is not that of another input's file. */
static int claim_path(struct packer *packer, struct binary_need *need)
{
	const u64 claimant = (u64)(packer->input->index + 1) << 32 | need->nr_ahead;
	char path[PATH_MAX];
	u64 *owner;

	for (;; need->nr_ahead++) {
		binary_need__bundled_path(need, path);
		owner = data_table__get(&packer->folder->claims, data_hash__string(0, path), 0);
		if (!owner)
			return -ENOMEM;
		*owner = *owner ?: claimant;
		if (*owner == claimant || binary_collector__has(&packer->collector, need))
			break;
	}
	packer->needs->has_shared_paths |= need->nr_ahead;
	return 0;
}

static void warn_of(const struct binary_need *need)
{
	fputs("Warning: ", stderr);
	data_fputs(need->binary.place.path, stderr);
}

static void warn_of_files(struct packer *packer, const struct binary_need *need)
{
	const struct binary_files *files = dso__files(need->dso);

	if (need->lack_of_lines) {
		warn_of(need);
		fprintf(stderr, " lacks lines or inlined frames: %s\n", need->lack_of_lines);
	}
	if (need->lack)
		return;

	if (files->is_unverified) {
		warn_of(need);
		fprintf(stderr, " is unverified: %s\n", files->objection);
	} else if (!download__is_final(files->download_err)) {
		warn_of(need);
		fprintf(stderr, ": its %s failed: %s\n", files->failed_download,
			download__strerror(files->download_err));
		packer->folder->is_incomplete = true;
	}
}

static int collect_one(struct packer *packer, struct binary_need *need)
{
	int err = binary_need__goes_by_path(need) ? claim_path(packer, need) : 0;

	err = err ?: binary_collector__add(&packer->collector, need);
	if (!err && !need->lack && packer->wants_sources)
		err = source_code__collect(&packer->collector, need, packer->options->with_sources);
	if (session_done())
		return data_fail(-EINTR, "Interrupted");
	return err ? pack_folder__fail(err) : 0;
}

static int collect(struct packer *packer)
{
	const struct data_needs *needs = packer->needs;
	int err = needs->kernel ? collect_one(packer, needs->kernel) : 0;

	for (size_t i = 0; i < needs->nr && !err; i++) {
		if (needs->list[i] != needs->kernel)
			err = collect_one(packer, needs->list[i]);
		warn_of_files(packer, needs->list[i]);
	}
	if (err)
		return err;

	if (!packer->input->is_packed)
		data_gaps__print(needs, packer->options->nr_inputs > 1 ? packer->name : NULL,
				 stderr);
	packer->folder->is_incomplete |= !data_gaps__is_complete(needs);
	return 0;
}

/* Two files with one path and no ID are rare, so they get a pass of their own. */
static int separate_paths(struct packer *packer)
{
	struct data_file_origin packed;
	struct data_source *source;
	int err;

	data_file_origin__init(&packed, packer->folder->recording, /*force=*/true);
	packed.will_unwind = true;
	source = data_bundled_paths__new(data_origin__open(&packed.origin), packer->needs);
	err = pack_folder__write(packer->folder, source);
	data_source__delete(source);
	data_file_origin__exit(&packed);
	return err;
}

int pack_input__add(const struct pack_input *input, struct pack_folder *folder)
{
	struct packer packer = {
		.input		= input,
		.folder		= folder,
		.options	= folder->options,
		.collector	= {
			.finder		= &packer.finder,
			.folder		= folder->sandbox,
			.cache		= folder->cache,
			.jit_folder	= input->jit_folder,
			.names_only	= folder->options->names_only,
		},
		.finder		= {
			.provenance		= &packer.provenance,
			.asks_all_processes	= true,
			.asks_servers		= !input->is_packed,
		},
	};
	int err;

	data_file_origin__init(&packer.file, input->name, folder->options->force);
	packer.file.will_unwind = true;
	known_build_ids__init(&packer.no_known_ids);

	err = open_input(&packer) ?: copy_what_is_intact(&packer);
	if (!err && packer.has_jitdump)
		err = inject_jitdumps(&packer);
	err = err ?: find_needs(&packer) ?: collect(&packer);
	if (!err && packer.needs->has_shared_paths)
		err = separate_paths(&packer);

	data_needs__delete(packer.needs);
	data_source__delete(packer.source);
	data_file_origin__exit(&packer.file);
	known_build_ids__exit(&packer.no_known_ids);
	return err;
}
