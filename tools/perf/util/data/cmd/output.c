// SPDX-License-Identifier: GPL-2.0
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "signals.h"
#include "util/data.h"
#include "util/data/io/files.h"
#include "util/data/io/problem.h"
#include "util/data/io/progress.h"
#include "util/debug.h"
#include "util/path.h"
#include "util/shortage.h"
#include "util/symbol.h"
#include "util/util.h"

static const char *output_name(const struct data_output *output)
{
	return strcmp(output->path, "-") ? output->path : "standard output";
}

static int fail(const struct data_output *output)
{
	return data_fail(-errno, "%s: can't write: %m", output_name(output));
}

void data_output__prepare(const struct data_output *output)
{
	data_signals__install(output->input_path);
	data_progress__start();
	/* The size of a legacy build ID is looked up in its binary. */
	symbol__elf_init();
}

static int create_beside(struct data_output *output)
{
	size_t len = strlen(output->path);
	const char *slash;
	int dir_len, fd;

	/* The temporary name is not made from the target's, which could make it too long. */
	while (len > 1 && output->path[len - 1] == '/')
		len--;
	slash = memrchr(output->path, '/', len);
	dir_len = slash ? slash + 1 - output->path : 0;
	snprintf(output->tmp_path, sizeof(output->tmp_path), "%.*sperf-unfinished-XXXXXX",
		 dir_len, output->path);

	if (output->is_dir) {
		if (!mkdtemp(output->tmp_path))
			return -1;
		sprintf(output->tmp_file, "%s/data", output->tmp_path);
		fd = open(output->tmp_file, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	} else {
		fd = mkostemp(output->tmp_path, O_CLOEXEC);
		if (fd < 0)
			return -1;
		strcpy(output->tmp_file, output->tmp_path);
	}

	output->is_unfinished = true;
	data_signals__guard(output->tmp_file, output->tmp_path);
	return fd;
}

/* No signal may come between making the file and guarding it. */
static int open_beside(struct data_output *output)
{
	sigset_t all, saved;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved);
	fd = create_beside(output);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	return fd;
}

/* Return whether @path has nothing to protect: a device, FIFO, empty file or dangling link. */
static bool is_placeholder(const char *path)
{
	struct stat st;

	return !lstat(path, &st) && (stat(path, &st) || (!st.st_size && !S_ISDIR(st.st_mode)));
}

static bool is_archive_with_files(const char *path)
{
	struct data_problems problems = { .report = data_problems__ignore };
	struct data_files *files = NULL;
	bool is;

	if (is_regular_file(path) || data_files__is_unpacked_bundle(path))
		files = data_files__adopt(path, /*fd=*/-1, /*is_dir=*/false,
					  /*skips_binaries=*/true, &problems);
	is = files && files->folder && strcmp(files->path, path) &&
	     !strcmp(perf_basename(files->path), DATA_BUNDLED_RECORDING);
	data_files__delete(files);
	return is;
}

int data_output__open(struct data_output *output)
{
	bool is_stdout = !strcmp(output->path, "-");

	/* Have a file size limit reported like a full disk. */
	signal(SIGXFSZ, SIG_IGN);

	/* The second such run would take away the .old file, and with it the binaries. */
	if (!is_stdout && !output->is_bundle && is_archive_with_files(output->path))
		return data_fail(-EEXIST,
				 "%s is a bundle, and a recording alone would replace it: name another output",
				 output->path);

	if (is_stdout)
		output->fd = dup(STDOUT_FILENO);
	else if (!output->is_dir && is_placeholder(output->path))
		output->fd = open(output->path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	else
		output->fd = open_beside(output);
	if (output->fd < 0)
		return fail(output);

	data_signals__note_output();
	output->is_pipe = is_stdout || lseek(output->fd, 0, SEEK_CUR) < 0;
	return 0;
}

struct data_writer_options data_output__writer_options(const struct data_output *output)
{
	return (struct data_writer_options) {
		.fd = output->fd, .name = output_name(output), .is_pipe = output->is_pipe,
		.zstd_level = output->zstd_level,
	};
}

int data_output__ended(const struct data_output *output, int err)
{
	data_progress__clear();
	if (err == -EINTR)
		data_fail(err, "%s: not written whole: interrupted", output_name(output));
	return err;
}

int data_output__write(struct data_output *output, struct data_source *source)
{
	struct data_writer_options options = data_output__writer_options(output);

	return data_output__ended(output, data_writer__copy(&options, source));
}

static const char *input_at(const struct data_output *output, size_t index)
{
	return index ? output->more_inputs[index - 1] : output->input_path;
}

void data_output__keep_kcore(struct data_output *output, const char *input)
{
	if (strcmp(output->path, "-") && has_kcore_dir(input)) {
		output->is_dir = true;
		output->kcore_from = input;
	}
}

/* The paths go through the environment, so that the shell does not interpret them. */
int data_output__copy_in(const struct data_output *output, const char *from, const char *command)
{
	pr_debug("%s\n", command);
	if (setenv("FROM", from, 1) || setenv("TO", output->tmp_path, 1) || system(command))
		return data_fail(-EIO, "%s: can't copy its kcore_dir", from);
	return 0;
}

void data_output__warn_of_binaries(const struct data_output *output)
{
	pr_warning("Warning: the input is a bundle, and %s gets only its recording; a name such as out.tar.zst asks for a bundle\n",
		   output_name(output));
}

static bool holds(const char *path, const char *input_path)
{
	char input[PATH_MAX], real[PATH_MAX];
	size_t len;

	if (!input_path || !realpath(strcmp(input_path, "-") ? input_path : "/dev/stdin", input) ||
	    !realpath(path, real))
		return false;

	len = strlen(real);
	return !strncmp(input, real, len) && (!input[len] || input[len] == '/');
}

static bool holds_input(const struct data_output *output, const char *path)
{
	for (size_t i = 0; i <= output->nr_more_inputs; i++) {
		if (holds(path, input_at(output, i)))
			return true;
	}
	return false;
}

static int keep_earlier_output(const struct data_output *output)
{
	char old[PATH_MAX + sizeof(".old")];
	struct stat st;
	int ret;

	if (stat(output->path, &st) || !st.st_size)
		return 0;

	snprintf(old, sizeof(old), "%s.old", output->path);
	/* Only a path shorter than PATH_MAX can hold it. */
	while (holds_input(output, old)) {
		pr_warning("%s is the input, so the earlier %s is kept as %s.old\n",
			   old, output->path, old);
		strcat(old, ".old");
	}

	ret = rm_rf_perf_data(old);
	if (ret)
		return data_fail(-EEXIST, "%s: can't remove old data: %s", old,
				 ret == -2 ? "it holds a file that is not perf's" :
					     strerror(errno));

	/* A link keeps the name from ever being absent. But a directory can't replace a file. */
	if ((output->is_dir || link(output->path, old)) && rename(output->path, old))
		return fail(output);
	return 0;
}

static void stop_guarding(struct data_output *output)
{
	output->is_unfinished = false;
	data_signals__guard(NULL, NULL);
}

int data_output__commit(struct data_output *output)
{
	sigset_t all, saved;
	int err = close(output->fd);

	output->fd = -1;
	if (err)
		return fail(output);
	/* It may lack a binary or an ID for no better reason than that. */
	err = shortage__report();
	if (!err && output->kcore_from)
		err = data_output__copy_in(output, output->kcore_from,
					   "cp -r -n -- \"$FROM\"/kcore_dir* \"$TO\"");
	if (err || !output->is_unfinished)
		return err;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved);
	err = keep_earlier_output(output);
	if (!err && rename(output->tmp_path, output->path))
		err = fail(output);
	if (!err)
		stop_guarding(output);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	return err;
}

void data_output__close(struct data_output *output)
{
	struct stat st;

	if (output->is_unfinished) {
		rm_rf(output->tmp_path);
		stop_guarding(output);
	} else if (output->fd >= 0 && !output->is_pipe && !fstat(output->fd, &st) &&
		   S_ISREG(st.st_mode) && ftruncate(output->fd, 0)) {
		fail(output);
	}
	if (output->fd >= 0)
		close(output->fd);
	output->fd = -1;
}
