// SPDX-License-Identifier: GPL-2.0
#include "files.h"

#include <byteswap.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/data/archive/stamp.h"
#include "util/data/archive/unpack.h"
#include "util/header.h"
#include "util/path.h"
#include "util/strlist.h"

static int is_part(const struct dirent *entry)
{
	return strstarts(entry->d_name, "data.");
}

static int add_path(struct data_files *files, const char *in_dir)
{
	char **paths = reallocarray(files->paths, files->nr + 1, sizeof(*paths));

	if (!paths)
		return -ENOMEM;
	files->paths = paths;

	if (asprintf(&paths[files->nr], "%s%s%s", files->path, in_dir ? "/" : "",
		     in_dir ? in_dir : "") < 0)
		return -ENOMEM;
	files->nr++;
	return 0;
}

static int find_parts(struct data_files *files)
{
	struct dirent **parts;
	int err = 0, nr = scandir(files->path, &parts, is_part, versionsort);

	if (nr < 0)
		return -errno;

	for (int i = 0; i < nr; i++) {
		struct stat st;

		if (!err)
			err = add_path(files, parts[i]->d_name);
		if (!err && !stat(files->paths[files->nr - 1], &st))
			files->total_size += st.st_size;
		free(parts[i]);
	}
	free(parts);
	return err;
}

static struct perf_pipe_file_header first_bytes(const struct data_files *files)
{
	const struct data_window *window = &files->first.window;
	struct perf_pipe_file_header start = {};

	memcpy(&start, window->pos, min(sizeof(start), data_window__left(window)));
	return start;
}

bool data_files__have_magic(const struct data_files *files)
{
	return is_perf_magic(first_bytes(files).magic);
}

static bool is_file_format(const struct data_files *files)
{
	struct perf_pipe_file_header start = first_bytes(files);

	return is_perf_magic(start.magic) && start.size != sizeof(start) &&
	       bswap_64(start.size) != sizeof(start);
}

int data_files__spool(struct data_files *files, struct data_problems *problems)
{
	int err;

	if (files->first.seekable)
		return 0;

	err = data_input__spool(&files->first);
	if (!err)
		err = data_input__fill(&files->first, sizeof(struct perf_pipe_file_header));
	if (err)
		return data_problems__add(problems, DATA_PROBLEM_UNREADABLE, files->paths[0], 0,
					  "can't copy it to $TMPDIR: %s", strerror(-err));
	files->total_size += files->first.size;
	return 0;
}

/* A script may have read lines of its own from the file that is our standard input. */
static void start_at_position(struct data_input *input)
{
	off_t position = lseek(input->fd, 0, SEEK_CUR);
	u64 magic;

	if (position > 0 && pread(input->fd, &magic, sizeof(magic), position) == sizeof(magic) &&
	    is_perf_magic(magic)) {
		input->seekable = false;
		input->size = 0;
	}
}

/* @fd is that of the first file, or -1 if that is yet to be opened. */
static int open_first(struct data_files *files, int fd, struct data_problems *problems)
{
	int err = add_path(files, files->is_dir ? "data" : NULL);

	if (err)
		return data_problems__unreadable(problems, files->name, err);

	if (fd < 0)
		err = data_input__open(&files->first, files->paths[0]);
	else
		err = data_input__open_fd(&files->first, files->paths[0], fd);
	if (!err && !strcmp(files->name, "-"))
		start_at_position(&files->first);
	if (!err)
		err = data_input__fill(&files->first, sizeof(struct perf_pipe_file_header));
	if (!err && files->is_dir)
		err = find_parts(files);
	if (err)
		return data_problems__unreadable(problems, files->paths[0], err);

	return 0;
}

static void close_all(struct data_files *files)
{
	data_input__close(&files->first);
	while (files->nr)
		free(files->paths[--files->nr]);
	files->total_size = 0;
}

/* Go on with the recording @member of an unpacked archive. This takes over the string. */
static int open_member(struct data_files *files, char *member, struct data_problems *problems)
{
	struct stat st;
	int err;

	close_all(files);
	free(files->path);
	files->path = member;
	files->folder = member ? strndup(member, strrchr(member, '/') - member) : NULL;
	if (!files->folder)
		return data_problems__unreadable(problems, files->name, -ENOMEM);

	files->is_dir = !stat(member, &st) && S_ISDIR(st.st_mode);
	err = open_first(files, /*fd=*/-1, problems);
	if (err)
		return err;

	/* Its temporary name would mean nothing in a message. */
	free(files->paths[0]);
	files->paths[0] = strdup(files->name);
	return files->paths[0] ? 0 : data_problems__unreadable(problems, files->name, -ENOMEM);
}

static int unpack(struct data_files *files, struct data_problems *problems)
{
	char *member;
	int err = data_archive__unpack(&files->first, files->skips_binaries, problems, &member);

	if (err)
		return err;
	if (member)
		return open_member(files, member, problems);

	err = data_input__fill(&files->first, sizeof(struct perf_pipe_file_header));
	return err ? data_problems__unreadable(problems, files->name, err) : 0;
}

bool data_files__is_unpacked_bundle(const char *name)
{
	char path[PATH_MAX];

	path__join(path, sizeof(path), name, "data");
	if (is_regular_file(path))
		return false;
	path__join(path, sizeof(path), name, DATA_BUNDLED_RECORDING);
	return is_regular_file(path);
}

/* A user who has unpacked a bundle may name the recording in it rather than the folder. */
static void find_bundle_around(struct data_files *files)
{
	const char *slash = strrchr(files->path, '/');

	files->folder = slash ? strndup(files->path, slash + 1 - files->path) : strdup(".");
	if (files->folder && !data_stamp__matches(files->folder, files->first.fd))
		zfree(&files->folder);
}

static void tell_of_lost_samples(const struct data_files *files, struct data_problems *problems)
{
	char mark[PATH_MAX];

	path__join(mark, sizeof(mark), files->folder, DATA_SALVAGED_MARK);
	if (is_regular_file(mark) && data_stamp__matches(files->folder, files->first.fd))
		data_problems__add(problems, DATA_PROBLEM_SALVAGED, files->name, 0,
				   "it was packed from a damaged recording, and lacks the samples that were lost");
}

static int open_all(struct data_files *files, int fd, struct data_problems *problems)
{
	char path[PATH_MAX];
	int err;

	if (strcmp(files->name, "-") && data_files__is_unpacked_bundle(files->name)) {
		path__join(path, sizeof(path), files->name, DATA_BUNDLED_RECORDING);
		err = open_member(files, strdup(path), problems);
	} else {
		err = open_first(files, fd, problems);
	}
	if (!err && !files->is_dir && !files->folder && !data_files__have_magic(files))
		err = unpack(files, problems);
	if (err)
		return err;

	if (!files->is_dir && !files->folder)
		find_bundle_around(files);
	if (!files->is_dir && files->folder)
		tell_of_lost_samples(files, problems);
	files->total_size += files->first.size;
	return is_file_format(files) ? data_files__spool(files, problems) : 0;
}

struct data_files *data_files__adopt(const char *name, int fd, bool is_dir,
				     bool skips_binaries, struct data_problems *problems)
{
	struct data_files *files = zalloc(sizeof(*files));

	problems->input_name = name;
	if (!files) {
		data_problems__unreadable(problems, name, -ENOMEM);
		return NULL;
	}

	files->name = name;
	files->is_dir = is_dir;
	files->skips_binaries = skips_binaries;
	files->path = strdup(name);
	if (!files->path)
		data_problems__unreadable(problems, name, -ENOMEM);
	if (!files->path || open_all(files, fd, problems)) {
		data_files__delete(files);
		return NULL;
	}
	return files;
}

struct data_files *data_files__open(const char *name, bool force, struct data_problems *problems)
{
	struct stat st = {};

	problems->input_name = name;
	if (strcmp(name, "-") && stat(name, &st)) {
		data_problems__unreadable(problems, name, -errno);
		return NULL;
	}
	if (!force && st.st_uid && st.st_uid != geteuid()) {
		data_problems__add(problems, DATA_PROBLEM_UNREADABLE, name, 0,
				   "not owned by current user or root (use -f to override)");
		return NULL;
	}
	return data_files__adopt(name, /*fd=*/-1, S_ISDIR(st.st_mode), /*skips_binaries=*/false,
				 problems);
}

void data_files__delete(struct data_files *files)
{
	if (!files)
		return;

	close_all(files);
	free(files->paths);
	free(files->path);
	free(files->folder);
	strlist__delete(files->stale_paths);
	free(files);
}

int data_files__read(struct data_files *files, size_t index, struct data_input *input,
		     struct data_problems *problems)
{
	const char *path = files->paths[index];
	int err = 0;

	if (index) {
		err = data_input__open(input, path);
	} else if (files->first.seekable) {
		err = data_input__open_fd(input, path, files->first.fd);
	} else {
		/* What has been read of a pipe is in the window, so that is handed over. */
		*input = files->first;
		files->first = (struct data_input) {};
		err = input->path ? 0 : -ESPIPE;
	}
	return err ? data_problems__unreadable(problems, path, err) : 0;
}
