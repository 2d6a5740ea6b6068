/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the files of a binary may be. Each machine has a finder, so that two recordings
 * with different bundles can be open at once. Every candidate goes through judge.h, and of
 * those that pass, the one that holds the most is taken. The places are, in order:
 *
 *  1. The build-id caches: that of the bundle, and the user's.
 *  2. The folder of --symfs, and the bundle. With either, 3 and 4 are left out.
 *  3. The recorded path, here and below the root folder of its process.
 *  4. For a file that is deleted or in a container, its process, or any that runs here.
 *  5. The debuginfod servers, if the finder asks them.
 *
 *	struct binary_files files = {};
 *
 *	binary_finder__find_program(finder, binary, &files);
 *	binary_finder__find_debuginfo(finder, binary, &files);
 *	... use files.program, .debug and .alt ...
 *	binary_files__exit(&files);
 *
 * The paths that it gives lead to the files from perf's own mount namespace.
 */
#ifndef __PERF_BINARIES_FINDER_H
#define __PERF_BINARIES_FINDER_H

#include <limits.h>
#include <stdbool.h>

#include "binary.h"
#include "file.h"

struct provenance;

/* All zeros make a finder for what runs on this machine now. */
struct binary_finder {
	/* Of the recording, which owns it */
	struct provenance	*provenance;
	/* The folder of the recording's bundle, or "" */
	char			bundle[PATH_MAX];
	bool			bundle_is_only_a_cache;
	/* One more cache, which comes first, or NULL */
	const char		*extra_cache;
	/* Look through all processes, and not only that of the binary. This is slow. */
	bool			asks_all_processes;
	/* Download what is missing, if $DEBUGINFOD_URLS names a server. */
	bool			asks_servers;
};

struct binary_files {
	/* The file with the code, or a JIT map; its debug file; and the dwz alt file of either */
	struct binary_file	*program, *debug, *alt;
	/* Why a candidate is unverified or is another file, as a static phrase, or NULL */
	const char		*objection;
	/* That candidate is only unverified. With --no-strict-symbols it is taken anyway. */
	bool			is_unverified;
	/* The root folder of the process that led to the program, or "" */
	char			process_root[PROCESS_ROOT_SIZE];
	/* A download that brought nothing: which file it was for, and the errno of download() */
	const char		*failed_download;
	int			download_err;
};

/*
 * Have @finder look in the bundle at @folder, or in none if @folder is NULL or is no
 * bundle. The tarball of 'perf archive --all' counts only as one more cache.
 */
void binary_finder__use_bundle(struct binary_finder *finder, const char *folder);

/* Set @files->program to the best file that has the code of @binary, or is its JIT map. */
void binary_finder__find_program(const struct binary_finder *finder, const struct binary *binary,
				 struct binary_files *files);

/* Set @files->debug and ->alt, or improve them. The program need not have been found. */
void binary_finder__find_debuginfo(const struct binary_finder *finder, const struct binary *binary,
				   struct binary_files *files);

/* What a program built with -gsplit-dwarf says of a unit whose DWARF is in another file */
struct split_unit {
	u64		id;
	/* Its .dwo file, and the folder that it was compiled in, which may be "" */
	const char	*name, *folder;
};

/* Return the .dwo file of @unit of @binary, whose other @files are known, or NULL. Delete it. */
struct binary_file *binary_finder__find_dwo(const struct binary_finder *finder,
					    const struct binary *binary,
					    const struct binary_files *files,
					    const struct split_unit *unit);

/* Do the same for a .dwp file. It has no ID to judge it by, but each unit in it has. */
struct binary_file *binary_finder__find_dwp(const struct binary_finder *finder,
					    const struct binary *binary,
					    const struct binary_files *files);

/*
 * Put into @id the build ID of the program in @files, which was found for @binary. Returns
 * false if there is none, or none that tells the program from the file that has replaced it.
 */
bool binary_files__own_id(const struct binary_files *files, const struct binary *binary,
			  struct build_id *id);

/* Read the build ID of the very file that a running process has mapped as @event says. */
bool mapping__read_build_id(const union perf_event *event, struct build_id *id);

/* Return the file among @files that names a dwz alt file, or NULL if none does. */
const struct binary_file *binary_files__alt_user(const struct binary_files *files);

/* Return the file among @files that has the line tables, or NULL if none has. */
const struct binary_file *binary_files__with_lines(const struct binary_files *files);

/* Return why @files give no names at all, as a static phrase, or NULL if they may. */
const char *binary_files__lack(const struct binary_files *files);

/* Free @files, which can then be filled again. */
void binary_files__exit(struct binary_files *files);

/* Write to @path the first FOLDER/ID@file that one of the caches has, or return false. */
bool binary_finder__find_cached(const struct binary_finder *finder, const char *folder,
				const struct build_id *id, const char *file, char path[PATH_MAX]);

/* Set @files->program to the list of symbols of the kernel @binary. */
void binary_finder__find_kallsyms(const struct binary_finder *finder, const struct binary *binary,
				  struct binary_files *files);

/* Write to @path where the cache has the JIT map of @pid for a recording, or return false. */
bool kept_jit_map__path(const struct provenance *provenance, pid_t pid, char path[PATH_MAX]);

#endif /* __PERF_BINARIES_FINDER_H */
