// SPDX-License-Identifier: GPL-2.0
#include "convert-profile.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"
#include "util/data/io/problem.h"
#include "util/debug.h"
#include "util/profile/events.h"
#include "util/profile/read.h"
#include "util/profile/write.h"

static const struct profile_format {
	int			(*write)(struct profile *profile, FILE *out);
	enum profile_detail	detail;
} formats[DATA_PROFILE_NR_FORMATS] = {
	[DATA_PROFILE_FOLDED]	= { profile__write_folded, PROFILE_NAMES },
#ifdef HAVE_ZLIB_SUPPORT
	[DATA_PROFILE_PPROF]	= { profile__write_pprof, PROFILE_ADDRESSES },
#endif
	[DATA_PROFILE_HTML]	= { profile__write_html, PROFILE_LINES },
};

static int read_inputs(struct profile *profile, const struct data_profile_options *options)
{
	struct profile_read_options how = {
		.selection = &options->selection, .force = options->force,
	};
	int err = 0;

	for (size_t i = 0; !err && i < options->nr_inputs; i++) {
		how.is_base = i >= options->nr_inputs - options->nr_bases;
		how.is_last = i + 1 == options->nr_inputs;
		err = profile__read(profile, options->inputs[i], &how);
	}
	if (!err)
		err = profile__settle_events(profile, options->selection.events);
	if (err || profile__first_event(profile) >= 0)
		return err;

	return data_fail(-ENODATA, "%s: %s",
			 options->nr_inputs > 1 ? "The inputs" :
						  data_input_name(options->inputs[0]),
			 data_selection__is_set(&options->selection) ? "no sample is selected" :
								       "there are no samples");
}

static int refuse_unlike_base(const struct profile *profile)
{
	data_fail(-EINVAL, "--base: no event has samples on both sides:");
	for (u32 id = 0; id < profile->events.nr; id++) {
		const struct profile_event *event = profile__event(profile, id);

		if (event->nr_samples)
			data_fail(-EINVAL, "  %s is %s the base",
				  profile__string(profile, event->name),
				  event->nr_base_samples ? "only in" : "not in");
	}
	return -EINVAL;
}

static void name_events_left_out(const struct profile *profile)
{
	u32 first = profile__first_event(profile);

	for (u32 id = first + 1; id < profile->events.nr; id++) {
		if (profile__event(profile, id)->nr_samples)
			pr_warning("These are the stacks of %s. For those of %s, give it to --event.\n",
				   profile__string(profile, profile__event(profile, first)->name),
				   profile__string(profile, profile__event(profile, id)->name));
	}
}

static int write_output(struct profile *profile, const struct profile_format *format,
			const struct data_output *output)
{
	int fd = dup(output->fd), err;
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	if (out) {
		err = format->write(profile, out);
		if (!err && ferror(out))
			err = errno ? -errno : -EIO;
		if (fclose(out) && !err)
			err = -errno;
	} else {
		err = -errno;
		close(fd);
	}
	if (!err)
		return 0;
	return data_fail(err, "%s: can't write: %s", data_output__writer_options(output).name,
			 strerror(-err));
}

/* Unlike a converted recording, a profile can't stand in for its input. */
static int check_output(const struct data_profile_options *options)
{
	struct stat output, input;

	if (!strcmp(options->output, "-") || stat(options->output, &output))
		return 0;

	for (size_t i = 0; i < options->nr_inputs; i++) {
		if (S_ISREG(output.st_mode) && !stat(options->inputs[i], &input) &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return data_fail(-EINVAL, "%s is an input: give the output another name",
					 options->output);
	}
	return 0;
}

int data_convert__to_profile(const struct data_profile_options *options)
{
	const struct profile_format *format = &formats[options->format];
	struct data_output output = {
		.path		= options->output,
		.input_path	= options->inputs[0],
		.more_inputs	= options->inputs + 1,
		.nr_more_inputs	= options->nr_inputs - 1,
		.fd		= -1,
	};
	struct profile profile;
	int err;

	if (!format->write)
		return data_fail(-ENOTSUP, "--to-pprof: this perf is built without zlib");
	if (options->format == DATA_PROFILE_PPROF && !strcmp(output.path, "-") &&
	    isatty(STDOUT_FILENO))
		return data_fail(-EINVAL, "--to-pprof: won't write compressed data to a terminal");

	data_output__prepare(&output);
	err = profile__init(&profile, format->detail) ? data_no_memory() : 0;
	if (!err)
		err = check_output(options) ?: data_output__open(&output);
	if (!err)
		err = data_output__ended(&output, read_inputs(&profile, options));
	if (!err && options->nr_bases &&
	    !profile_event__is_compared(profile__event(&profile, profile__first_event(&profile))))
		err = refuse_unlike_base(&profile);
	if (!err)
		err = write_output(&profile, format, &output);
	if (!err)
		err = data_output__commit(&output);
	if (!err && options->format == DATA_PROFILE_FOLDED)
		name_events_left_out(&profile);

	data_output__close(&output);
	profile__exit(&profile);
	return err;
}
