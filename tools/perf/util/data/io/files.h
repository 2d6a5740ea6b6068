/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files behind the name that a user gives: one file or pipe, or a directory
 * with its file "data" and its parts data.N. Either may be compressed or in an
 * archive, and a directory may be an unpacked archive that holds perf.data.
 *
 * Open them once with data_files__open(), and then read them as often as needed.
 * The exception is a stream in a pipe, which can be read only once. A recording
 * in file format needs to seek, so from a pipe it is first copied to $TMPDIR.
 */
#ifndef __PERF_DATA_IO_FILES_H
#define __PERF_DATA_IO_FILES_H

#include "input.h"
#include "problem.h"

/* The name of the recording in a bundle */
#define DATA_BUNDLED_RECORDING "perf.data"

struct data_files {
	/* As the user gave it; "-" is standard input. */
	const char		*name;
	/* The recording itself: @name, or its place in @folder */
	char			*path;
	/* The folder in which an archive or an unpacked bundle has the recording, or NULL */
	char			*folder;
	bool			is_dir;
	/* A bundle's binaries are not unpacked, since no sample will be named. */
	bool			skips_binaries;
	/* The file with the header, and then the parts in their order */
	char			**paths;
	size_t			nr;
	/* Of all files; 0 for a pipe */
	u64			total_size;
	/* The first file, with none of it consumed */
	struct data_input	first;
	/* The caller sets this for a pass that looks at few of the bytes, to have them mapped. */
	bool			is_skimmed;
	/* What data_stale_ids__drop() has found, or NULL */
	struct strlist		*stale_paths;
};

/*
 * Open the recording @name. @force accepts a file of another user. Returns NULL
 * after it has added the reason to @problems.
 */
struct data_files *data_files__open(const char *name, bool force, struct data_problems *problems);

/* Do the same for a recording whose first file is open as @fd, which stays the caller's. */
struct data_files *data_files__adopt(const char *name, int fd, bool is_dir,
				     bool skips_binaries, struct data_problems *problems);

/* Return whether @name is a directory that is not a recording, but holds one as a bundle does. */
bool data_files__is_unpacked_bundle(const char *name);

/* Close @files, which may be NULL. */
void data_files__delete(struct data_files *files);

/*
 * Open @input at the start of file number @index. The caller closes it in either
 * case. Returns 0, or an error that has been added to @problems.
 */
int data_files__read(struct data_files *files, size_t index, struct data_input *input,
		     struct data_problems *problems);

/* Return whether the first file starts with one of perf's magic numbers. */
bool data_files__have_magic(const struct data_files *files);

/* Make a pipe one that can be read again. Returns 0, or an error that is added to @problems. */
int data_files__spool(struct data_files *files, struct data_problems *problems);

#endif /* __PERF_DATA_IO_FILES_H */
