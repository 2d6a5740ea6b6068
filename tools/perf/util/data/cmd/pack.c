// SPDX-License-Identifier: GPL-2.0
/*
 * The bundle is put together in a temporary folder, in these steps:
 *
 *  1. The input goes through a list of stages into perf.data there. If that
 *     meets damage, what is intact is salvaged, and goes through them instead.
 *  2. Its jitdumps are injected, if it has any.
 *  3. A session reads it, and tells which binaries the samples need.
 *  4. Those are collected.
 *  5. For --names-only, the stacks are unwound and the binaries cut down.
 *
 * Each step reads a file from start to end, so memory does not grow with the input.
 */
#include "pack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "gaps.h"
#include "inject.h"
#include "output.h"
#include "pack-names.h"
#include "pack-stages.h"
#include "repair.h"
#include "util/binaries/bundle.h"
#include "util/binaries/collect.h"
#include "util/binaries/download.h"
#include "util/binaries/known-build-ids.h"
#include "util/data/archive/sandbox.h"
#include "util/data/archive/scratch.h"
#include "util/data/archive/stamp.h"
#include "util/data/archive/write.h"
#include "util/data/build-ids/build-ids.h"
#include "util/data/format/recording.h"
#include "util/data/io/progress.h"
#include "util/data/io/text.h"
#include "util/data/session/needs.h"
#include "util/data/stage/native.h"
#include "util/data/stage/provenance.h"
#include "util/data/cut/cut.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/jit.h"
#include "util/path.h"
#include "util/session.h"

struct pack {
	const struct data_pack_options	*options;
	struct data_output		output;
	struct data_file_origin		input;
	struct data_source		*source;
	struct known_build_ids		no_known_ids;
	struct data_needs		*needs;
	struct binary_collector		collector;
	/* Of the input. Each step judges files by this, whatever recording it reads. */
	struct provenance		provenance;
	struct binary_finder		finder;

	/* In the bundle's folder */
	char				recording[PATH_MAX], cache[PATH_MAX];
	/* A folder for what is not packed, and the next version of the recording in it */
	char				work[PATH_MAX], next[PATH_MAX];
	/* Also in @work: what is intact in a damaged input. It is empty for a sound one. */
	char				salvaged[PATH_MAX];
	u64				input_date;
	bool				has_jitdump, has_user_stacks, is_incomplete;
};

static int folder_fail(int err)
{
	return data_fail(err, "Can't put the bundle together in $TMPDIR or /tmp: %s",
			 strerror(-err));
}

static int make_folders(struct pack *pack)
{
	int err = data_sandbox__new(&pack->collector.folder);
	const char *root;

	if (!err)
		err = data_scratch__folder(pack->work);
	if (err)
		return folder_fail(err);

	root = data_sandbox__root(pack->collector.folder);
	path__join(pack->recording, PATH_MAX, root, DATA_BUNDLED_RECORDING);
	path__join(pack->cache, PATH_MAX, root, BUNDLE_CACHE);
	path__join(pack->next, PATH_MAX, pack->work, DATA_BUNDLED_RECORDING);
	pack->collector.cache = pack->cache;
	err = data_sandbox__add_folder(pack->collector.folder, BUNDLE_IDS);
	return err ? folder_fail(err) : 0;
}

/* Returns a descriptor for the next version of the recording, or an error that is reported. */
static int create_next(struct pack *pack)
{
	int fd = open(pack->next, O_CREAT | O_TRUNC | O_RDWR | O_CLOEXEC, 0600);

	return fd < 0 ? folder_fail(-errno) : fd;
}

static int take_next(struct pack *pack)
{
	return rename(pack->next, pack->recording) ? folder_fail(-errno) : 0;
}

/* Few other programs read perf's compressed records, and the bundle has its own. */
static const struct data_writer_options plain_file = {
	.name = "$TMPDIR", .never_compresses = true,
};

static int write_recording(struct pack *pack, struct data_source *source)
{
	struct data_writer_options options = plain_file;
	int err;

	if (!source)
		return -EINVAL;
	options.fd = create_next(pack);
	if (options.fd < 0)
		return options.fd;

	err = data_output__ended(&pack->output, data_writer__copy(&options, source));
	close(options.fd);
	return err ? err : take_next(pack);
}

/* Unlike the default, this does not send the user to 'perf data repair'. */
static void print_problem(struct data_problems *problems __maybe_unused,
			  const struct data_problem *problem)
{
	if (data_problem__is_told(problem))
		data_problem__print(problem);
}

static int open_input(struct pack *pack)
{
	struct data_file_origin *input = &pack->input;
	struct stat st;

	input->problems.report = print_problem;
	input->files = data_files__open(input->name, input->force, &input->problems);
	/* The build IDs of a path are decided once all of its mappings are known. */
	if (!input->files || data_files__spool(input->files, &input->problems))
		return -EINVAL;
	if (fstat(input->files->first.fd, &st))
		return data_problems__unreadable(&input->problems, input->files->name, -errno);

	pack->input_date = timespec__ns(st.st_mtim);
	binary_finder__use_bundle(&pack->finder, input->files->folder);
	if (input->files->is_dir)
		path__join(pack->collector.kcore_dir, PATH_MAX, input->files->path, "kcore_dir");
	return 0;
}

static int copy_input(struct pack *pack)
{
	const struct data_selection *selection = &pack->options->selection;
	bool is_cut = data_selection__is_set(selection);
	const struct data_build_ids_options ids = {
		.style		= BID_RWS__INJECT_HEADER_ALL,
		.known		= &pack->no_known_ids,
		.use_local	= true,
		.finder		= &pack->finder,
		.is_quiet	= true,
		.files		= is_cut ? NULL : pack->input.files,
	};
	struct data_source *source, *build_ids;
	int err;

	source = is_cut ? data_cut__open(&pack->input.origin, selection) :
			  data_origin__open(&pack->input.origin);
	if (!source)
		return -EINVAL;

	data_provenance__init(&pack->provenance, source->recording, /*files=*/NULL);
	pack->provenance.file_date = pack->input_date;
	/* A JIT map may have been written to after the end of the cut. */
	if (is_cut)
		data_provenance__read_all(&pack->provenance, pack->input.files);

	if (pack->options->names_only)
		source = data_no_code__new(source);
	source = data_build_ids__new(source, &ids);
	build_ids = source;
	source = data_jitdump_watch__new(source, &pack->has_jitdump);

	pack->source = source;
	err = write_recording(pack, source);
	if (err)
		return err;

	pack->provenance = data_build_ids__ids(build_ids)->provenance;
	for (size_t i = 0; i < source->recording->nr_events; i++) {
		if (source->recording->events[i]->attr.sample_type & PERF_SAMPLE_STACK_USER)
			pack->has_user_stacks = true;
	}
	return 0;
}

/* Replace the damaged input with what is intact in it. */
static int salvage_input(struct pack *pack)
{
	struct data_writer_options options = plain_file;
	int err;

	data_source__delete(pack->source);
	pack->source = NULL;

	options.fd = create_next(pack);
	if (options.fd < 0)
		return options.fd;
	err = data_output__ended(&pack->output, data_repair__salvage(pack->input.files, &options));
	close(options.fd);
	if (err == -EINVAL)
		data_print_remedy(pack->options->input);
	if (err)
		return err;

	path__join(pack->salvaged, PATH_MAX, pack->work, "salvaged");
	if (rename(pack->next, pack->salvaged))
		return folder_fail(-errno);

	data_file_origin__exit(&pack->input);
	data_file_origin__init(&pack->input, pack->salvaged, /*force=*/true);
	pack->input.files = data_files__open(pack->salvaged, /*force=*/true, &pack->input.problems);
	if (!pack->input.files)
		return -EINVAL;
	/* Messages go on naming the user's file. */
	pack->input.files->name = pack->options->input;
	return 0;
}

static int copy_what_is_intact(struct pack *pack)
{
	int err = copy_input(pack);

	if (err != -EINVAL || pack->input.problems.worst != DATA_SEVERITY_ERROR)
		return err;

	err = salvage_input(pack);
	if (err)
		return err;
	err = copy_input(pack);
	unlink(pack->salvaged);
	return err;
}

/* Have a mode of perf inject write the next version of the recording. */
static __maybe_unused int run_inject(struct pack *pack, struct inject_job job)
{
	int err;

	job.input = pack->recording;
	job.output = create_next(pack);
	if (job.output < 0)
		return job.output;
	err = pack->options->inject(&job);
	close(job.output);
	return err ? err : take_next(pack);
}

#ifdef HAVE_JITDUMP
/* The ELF files go into a cache of their own, from which those that samples hit are taken. */
static int inject_jitdumps(struct pack *pack)
{
	struct jit_conf jit = { .recording = pack->options->input, .cache = pack->work };
	struct binary_finder offline = pack->finder;
	int err;

	offline.asks_servers = false;
	err = run_inject(pack, (struct inject_job) { .finder = &offline, .jit = &jit });
	pack->finder.extra_cache = pack->work;
	pack->is_incomplete |= jit.nr_incomplete;
	return err;
}
#else
static int inject_jitdumps(struct pack *pack)
{
	pr_err("This perf was built without support for jitdumps, so they are not packed.\n");
	pack->is_incomplete = true;
	return 0;
}
#endif

static int find_needs(struct pack *pack)
{
	const struct data_needs_options options = {
		.path			= pack->recording,
		.finder			= &pack->finder,
		.list_kernel_addresses	= pack->options->names_only,
	};

	pack->needs = data_needs__find(&options);
	data_progress__clear();
	return pack->needs && !pack->needs->is_damaged ? 0 : -EINVAL;
}

static int collect_one(struct pack *pack, struct binary_need *need)
{
	int err = binary_collector__add(&pack->collector, need);

	if (session_done())
		return data_fail(-EINTR, "Interrupted");
	return err ? folder_fail(err) : 0;
}

static void warn_of_file(struct pack *pack, const struct binary_need *need)
{
	const struct binary_files *files = dso__files(need->dso);

	if (need->lack || (!files->is_unverified && download__is_final(files->download_err)))
		return;

	fputs("Warning: ", stderr);
	data_fputs(need->binary.place.path, stderr);
	if (files->is_unverified) {
		fprintf(stderr, " is unverified: %s\n", files->objection);
	} else {
		fprintf(stderr, ": its %s failed: %s\n", files->failed_download,
			download__strerror(files->download_err));
		pack->is_incomplete = true;
	}
}

static int collect(struct pack *pack)
{
	const struct data_needs *needs = pack->needs;
	int err = needs->kernel ? collect_one(pack, needs->kernel) : 0;

	for (size_t i = 0; i < needs->nr && !err; i++) {
		if (needs->list[i] != needs->kernel)
			err = collect_one(pack, needs->list[i]);
		warn_of_file(pack, needs->list[i]);
	}
	if (err)
		return err;

	data_gaps__print(needs, stderr);
	pack->is_incomplete |= !data_gaps__is_complete(needs);
	return 0;
}

/* Two files with one path and no ID are rare, so they get a pass of their own. */
static int separate_paths(struct pack *pack)
{
	struct data_problems problems = {};
	struct data_source *source;
	struct data_files *files;
	int err;

	if (!pack->needs->has_shared_paths)
		return 0;

	files = data_files__open(pack->recording, /*force=*/true, &problems);
	source = data_bundled_paths__new(data_native__open(files, &problems), pack->needs);
	err = write_recording(pack, source);
	data_source__delete(source);
	data_files__delete(files);
	return err;
}

#ifdef HAVE_LIBDW_SUPPORT
/* The folder is a bundle by now, so the stacks are unwound as its reader would unwind them. */
static int unwind_stacks(struct pack *pack)
{
	struct binary_finder finder = { .provenance = &pack->provenance };

	binary_finder__use_bundle(&finder, data_sandbox__root(pack->collector.folder));
	return run_inject(pack, (struct inject_job) { .finder = &finder, .convert_callchain = true });
}
#else
static int unwind_stacks(struct pack *pack __maybe_unused)
{
	return data_fail(-EOPNOTSUPP,
			 "This perf was built without libdw, which --names-only needs for user stacks");
}
#endif

static int keep_only_names(struct pack *pack)
{
	int err = 0;

	if (*pack->collector.kallsyms)
		err = data_pack__cut_kallsyms(pack->collector.kallsyms, pack->needs);
	data_needs__delete(pack->needs);
	pack->needs = NULL;

	if (!err && pack->has_user_stacks)
		err = unwind_stacks(pack);
	if (err)
		return err;
	return data_pack__cut_binaries(data_sandbox__root(pack->collector.folder));
}

static int fill_folder(struct pack *pack)
{
	int err = make_folders(pack);

	if (!err)
		err = copy_what_is_intact(pack);
	if (!err && pack->has_jitdump)
		err = inject_jitdumps(pack);
	if (!err)
		err = find_needs(pack);
	if (!err)
		err = collect(pack);
	if (!err)
		err = separate_paths(pack);
	if (!err && pack->options->names_only)
		err = keep_only_names(pack);
	if (err)
		return err;

	err = data_stamp__write(data_sandbox__root(pack->collector.folder), pack->recording);
	return err ? folder_fail(err) : 0;
}

static int write_bundle(struct pack *pack)
{
	struct data_output *output = &pack->output;
	int err = data_archive__check_name(output->path);

	if (!err && !strcmp(output->path, "-") && isatty(STDOUT_FILENO))
		err = data_fail(-EINVAL, "A bundle is not written to a terminal");
	if (!err)
		err = open_input(pack);
	if (!err)
		err = data_output__open(output);
	if (!err)
		err = fill_folder(pack);
	if (!err)
		err = data_archive__write(data_sandbox__root(pack->collector.folder), output->fd,
					  output->path);
	return err ? err : data_output__commit(output);
}

int data_pack(const struct data_pack_options *options)
{
	struct pack pack = {
		.options	= options,
		.output		= {
			.path = options->output, .input_path = options->input, .fd = -1,
		},
		.collector	= { .finder = &pack.finder, .names_only = options->names_only },
		.finder		= {
			.provenance		= &pack.provenance,
			.asks_all_processes	= true,
			.asks_servers		= true,
		},
	};
	int err;

	data_file_origin__init(&pack.input, options->input, options->force);
	pack.input.will_unwind = true;
	known_build_ids__init(&pack.no_known_ids);
	data_output__prepare(&pack.output);
	download__forget_misses();
	/* What the sessions warn of is for the bundle's reader, and names temporary files. */
	quiet = verbose <= 0;
	err = write_bundle(&pack);

	data_output__close(&pack.output);
	data_needs__delete(pack.needs);
	data_sandbox__delete(pack.collector.folder);
	data_source__delete(pack.source);
	data_file_origin__exit(&pack.input);
	known_build_ids__exit(&pack.no_known_ids);
	if (err)
		return 2;
	if (*pack.salvaged)
		pr_err("%s is damaged: the bundle holds only what is intact\n",
		       data_input_name(options->input));
	return pack.is_incomplete || *pack.salvaged;
}
