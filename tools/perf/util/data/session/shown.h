/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that a reader shows of a recording's binaries: the paths that its addresses are in,
 * and the symbols that they get. A session reads the recording, and names each address
 * as 'perf script' would. Inlined frames are left out, and user stacks are not unwound.
 *
 * The symbols of a file are in order and apart. Looked up in those alone, each address
 * of the recording gets the name that it had, or none if it had none.
 */
#ifndef __PERF_DATA_SESSION_SHOWN_H
#define __PERF_DATA_SESSION_SHOWN_H

#include "util/binaries/cut-elf.h"
#include "util/build-id.h"
#include "util/data/stage/table.h"
#include "util/strbuf.h"

struct dso;

struct shown_file {
	/* One of the dsos that it names. It is NULL for the kernel's list of symbols. */
	struct dso		*dso;
	struct named_range	*symbols;
	size_t			nr_symbols;
	/* Of what has been looked up, until all samples are read */
	struct strbuf		lookups;
};

struct shown_path {
	char	*path;
	/* It is mapped to be run, or has given a name. */
	bool	is_binary;
};

struct data_shown {
	/* Of struct shown_file */
	struct data_table	files;
	/* Of struct shown_path, by the data_hash__string() of the path */
	struct data_table	paths;
	/* A set of the start and the end of each part of the kernel but its image */
	struct data_table	regions;
	/* A set of the addresses in callchains that are in a mapping */
	struct data_table	frames;
	/* The symbol whose address the recording has, or NULL; and an address in the image, or 0 */
	const char		*anchor_name;
	u64			anchor;
	struct build_id		kernel_id;
};

/* Return the path under which @dso is listed. */
const char *shown_dso__path(struct dso *dso);

/* Read the recording @path, and return what it shows, or NULL after a message. */
struct data_shown *data_shown__find(const char *path);

/* Free @shown, which may be NULL, along with the dsos and the names that it leads to. */
void data_shown__delete(struct data_shown *shown);

#endif /* __PERF_DATA_SESSION_SHOWN_H */
