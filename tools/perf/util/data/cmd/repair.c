// SPDX-License-Identifier: GPL-2.0
#include "repair.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "output.h"
#include "util/binaries/bundle.h"
#include "util/data/format/events.h"
#include "util/data/io/checked.h"
#include "util/data/io/progress.h"
#include "util/data/salvage/survey.h"
#include "util/data/stage/mend.h"
#include "util/data/stage/native.h"
#include "util/debug.h"

/* A recording that repair reads */
struct opened {
	struct data_problems	problems;
	struct data_files	*files;
	struct data_source	*source;
};

struct repair {
	const struct data_repair_options	*options;
	struct opened				input;
	struct opened				like;
	struct data_output			output;
	struct data_mend_options		mend;
	struct data_mend_counts			kept;
	bool					is_damaged;
	/* The caller will unwind the stacks of the output. */
	bool					will_unwind;

	u64					nr_ranges;
	u64					dropped_size;
	/* The last range that was dropped. It is not yet reported, since it may grow. */
	struct {
		const char	*path;
		char		cause[256];
		u64		offset;
		u64		size;
	} range;
};

static bool is_same_file(const char *path, const struct stat *st)
{
	struct stat other;

	return !(strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)) &&
	       other.st_dev == st->st_dev && other.st_ino == st->st_ino;
}

/* Return whether @output is @path, is inside it, or holds it. */
static bool would_change(const char *output, const char *path)
{
	char in[PATH_MAX], out[PATH_MAX];
	struct stat st;
	size_t len;

	/* A new file in a directory could be taken for one of its parts. */
	if (strcmp(output, "-") ? stat(output, &st) : fstat(STDOUT_FILENO, &st)) {
		snprintf(out, sizeof(out), "%s", output);
		return !stat(dirname(out), &st) && is_same_file(path, &st);
	}
	if (S_ISREG(st.st_mode) && is_same_file(path, &st))
		return true;
	if (!realpath(path, in) || !realpath(output, out))
		return false;

	len = min(strlen(in), strlen(out));
	return !strncmp(in, out, len) && strchr("/", in[len]) && strchr("/", out[len]);
}

int data_repair__check_output(const struct data_repair_options *options)
{
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return data_fail(-EINVAL,
				 "Not writing a recording to a terminal: name a file with -o");
	if (would_change(options->output, options->input) ||
	    (options->like && would_change(options->output, options->like)))
		return data_fail(-EINVAL,
				 "%s: writing it would change the input: name another output",
				 options->output);
	return 0;
}

static void close_recording(struct opened *opened)
{
	data_source__delete(opened->source);
	data_files__delete(opened->files);
}

static int read_like(struct repair *repair)
{
	const char *name = repair->options->like;
	struct opened *like = &repair->like;

	like->problems.report = data_problems__report_fatal;
	like->files = data_files__open(name, repair->options->force, &like->problems);
	like->source = data_native__open(like->files, &like->problems);
	if (like->source && !data_source__drain(like->source) &&
	    like->problems.worst <= DATA_SEVERITY_NOTE) {
		repair->mend.like = like->source->recording;
		repair->mend.like_name = name;
		return 0;
	}
	return data_fail(-EINVAL, "%s: --like needs a sound recording, and this one is not", name);
}

static void report_range(struct repair *repair)
{
	typeof(repair->range) *range = &repair->range;

	if (!range->size)
		return;
	data_progress__clear();
	pr_info("%s: dropped %#" PRIx64 "-%#" PRIx64 " (%" PRIu64 " bytes): %s\n",
		data_input_name(range->path), range->offset, range->offset + range->size,
		range->size, range->cause);
	repair->nr_ranges++;
	repair->dropped_size += range->size;
	range->size = 0;
}

static void drop(void *arg, const char *path, u64 offset, u64 size, const char *cause)
{
	struct repair *repair = arg;
	typeof(repair->range) *range = &repair->range;

	if (size && range->size && range->offset + range->size == offset && range->path == path) {
		range->size += size;
		return;
	}

	report_range(repair);
	if (!size)
		pr_info("%s: dropped a record from the compressed data at %#" PRIx64 ": %s\n",
			data_input_name(path), offset, cause);
	snprintf(range->cause, sizeof(range->cause), "%s", cause);
	range->path = path;
	range->offset = offset;
	range->size = size;
}

/* A recording in which 'perf data check' finds no error must lose nothing to a guess. */
static bool has_errors(struct data_files *files)
{
	struct data_problems problems = { .report = data_problems__ignore };
	struct data_source *checked = data_checked__new(files, &problems, DATA_DAMAGE_FAILS);
	bool has = !checked || data_source__drain(checked);

	data_source__delete(checked);
	return has;
}

static int check_findings(struct repair *repair, const struct data_findings *found)
{
	const struct data_recording *in = repair->input.source->recording;
	const char *input = repair->input.source->name, *like = repair->options->like;

	if (!in->nr_events || (!found->nr_samples && !data_events__are_plausible(in)))
		return data_fail(-EINVAL, "%s: nothing to save: its events are lost%s", input,
				 like ? "" : "; --like can supply them");
	if (!found->nr_samples && found->events_source && in->nr_events > 1 && like &&
	    !found->has_id_index)
		return data_fail(-EINVAL,
				 "%s: nothing to save: the IDs that tell its events apart are lost",
				 input);
	if (!found->nr_samples && (!found->nr_records || found->events_source))
		return data_fail(-EINVAL, "%s: nothing to save: no %s is intact", input,
				 found->nr_records ? "sample" : "record");

	if (found->events_source)
		pr_info("%s: the events are taken from %s\n", input, found->events_source);
	/* The IDs in mappings are certain, and a binary may have been rebuilt between the runs. */
	if (like && found->has_mmap_build_ids)
		data_recording__clear_feature(repair->like.source->recording, HEADER_BUILD_ID);
	return 0;
}

static int open_damaged(struct repair *repair)
{
	struct data_survey_options options = {
		.like = repair->mend.like, .drop = drop, .arg = repair,
	};
	struct opened *input = &repair->input;
	struct data_findings found;

	if (options.like)
		options.like_is_foreign = data_native__recorded(repair->like.source)->foreign;

	input->source = data_survey__new(input->files, &input->problems, &options, &found);
	if (input->source)
		return check_findings(repair, &found);

	if (!options.like && !data_files__have_magic(input->files))
		pr_err("If its start is damaged, --like with a sound recording of the same command may help\n");
	return -EINVAL;
}

static int open_file(struct repair *repair)
{
	struct opened *input = &repair->input;

	repair->is_damaged = !input->files->first.seekable || has_errors(input->files);
	if (repair->is_damaged)
		return open_damaged(repair);

	input->source = data_checked__new(input->files, &input->problems, DATA_DAMAGE_FAILS);
	return input->source ? 0 : -EINVAL;
}

static int open_input(struct repair *repair)
{
	const struct data_repair_options *options = repair->options;
	struct opened *input = &repair->input;
	int err = 0;

	input->problems.report = data_problems__report_told;
	input->files = data_files__open(options->input, options->force, &input->problems);
	if (!input->files)
		return -EINVAL;

	/* The input is read more than once. But what is no recording may have no end. */
	if (options->like || data_files__have_magic(input->files))
		err = data_files__spool(input->files, &input->problems);
	return err ?: open_file(repair);
}

/* Put the stages that mend the input behind its source. */
static int add_stages(struct repair *repair)
{
	struct opened *input = &repair->input;

	repair->mend.was_foreign = input->source->recording->foreign;
	input->source = data_native__new(input->source, DATA_FOR_WRITING);
	if (input->source && repair->will_unwind)
		data_native__keep_stacks_unwindable(input->source);
	if (input->source && repair->mend.like &&
	    !data_events__are_same(input->source->recording, repair->mend.like))
		return data_fail(-EINVAL,
				 "%s: its events are not those of %s: --like needs a run of the same command",
				 repair->options->like, input->source->name);

	input->source = data_mend__new(input->source, &repair->mend, &repair->kept);
	return input->source ? 0 : -EINVAL;
}

static int write_output(struct repair *repair)
{
	struct data_source *source = repair->input.source;
	int err;

	data_output__keep_kcore(&repair->output, repair->input.files->path);
	err = data_output__open(&repair->output);
	if (!err)
		err = data_output__write(&repair->output, source);
	report_range(repair);
	if (err)
		return err;

	/*
	 * The survey counts records that only its findings show to be of no use. And a
	 * stream that is cut between two records looks sound.
	 */
	if (!repair->kept.has_content && (repair->is_damaged || source->recording->is_pipe))
		return data_fail(-EINVAL, "%s: nothing to save: no record is intact", source->name);
	return data_output__commit(&repair->output);
}

static void report_totals(const struct repair *repair)
{
	const struct data_recording *recording = repair->input.source->recording;
	int nr_features = 0;

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++)
		nr_features += recording->features[feature].bytes && feature != HEADER_DIR_FORMAT;

	if (folder__is_bundle(repair->input.files->folder))
		data_output__warn_of_binaries(&repair->output);
	pr_info("%s: kept %" PRIu64 " samples in %" PRIu64 " records, and %d features; ",
		repair->output.path, repair->kept.nr_samples, repair->kept.nr_records, nr_features);
	pr_info("dropped %" PRIu64 " bytes in %" PRIu64 " range%s\n", repair->dropped_size,
		repair->nr_ranges, repair->nr_ranges == 1 ? "" : "s");
}

int data_repair__salvage(const struct data_repair_options *options, struct data_files *files,
			 const struct data_writer_options *writer)
{
	struct repair repair = { .options = options, .input.files = files, .will_unwind = true };
	struct opened *input = &repair.input;
	int err;

	input->problems.report = data_problems__report_fatal;
	err = options->like ? read_like(&repair) : 0;
	if (!err)
		err = open_file(&repair);
	if (!err)
		err = add_stages(&repair);
	if (!err)
		err = data_writer__copy(writer, input->source);
	report_range(&repair);
	if (!err && !repair.kept.nr_samples)
		err = data_fail(-EINVAL, "%s: nothing to save: no sample is intact",
				input->source->name);

	data_source__delete(input->source);
	close_recording(&repair.like);
	return err;
}

int data_repair(const struct data_repair_options *options)
{
	struct repair repair = {
		.options	= options,
		.output		= { .path = options->output, .input_path = options->input,
				    .fd = -1 },
	};
	int err = data_repair__check_output(options);

	data_output__prepare(&repair.output);
	if (!err && options->like)
		err = read_like(&repair);
	if (!err)
		err = open_input(&repair);
	if (!err)
		err = add_stages(&repair);
	if (!err)
		err = write_output(&repair);
	if (!err)
		report_totals(&repair);

	data_output__close(&repair.output);
	close_recording(&repair.input);
	close_recording(&repair.like);
	return err;
}
