/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths that a recording names, and the binaries that it has at each. This is
 * the state from which choice.h picks build IDs, and which ids.h fills.
 */
#ifndef __PERF_DATA_BUILD_IDS_PATHS_H
#define __PERF_DATA_BUILD_IDS_PATHS_H

#include <linux/list.h>
#include <linux/perf_event.h>

#include "util/binaries/finder.h"
#include "util/binaries/provenance.h"
#include "util/data/stage/table.h"
#include "util/hashmap.h"

struct data_recording;
struct data_stage;
struct known_build_ids;

enum build_id_rewrite_style {
	BID_RWS__NONE = 0,
	BID_RWS__INJECT_HEADER_LAZY,
	BID_RWS__INJECT_HEADER_ALL,
	BID_RWS__MMAP2_BUILDID_ALL,
	BID_RWS__MMAP2_BUILDID_LAZY,
};

/* What the mappings with one path and one identity have in common. */
struct inject_binary {
	struct inject_path	*path;
	/* In inject_ids.binaries */
	struct list_head	node;
	/* For a table's entry, this has only the path and the ID. */
	struct binary		mapped;
	/* The 'ID pid=N PATH' entry of --known-build-ids that applies to it */
	struct known_build_id	*for_pid;
	/* The ID of this machine's file, once @local_is_read */
	struct build_id		local;
	bool			local_is_read;
	bool			local_is_verified;
	/* Why this machine's file, or the ID of its path, may be that of another binary */
	const char		*doubt;
	bool			is_mapped;
	/* The misc field of its entry in the input's table, or 0 if it has none */
	u16			table_misc;
	/* Its ID is needed. */
	bool			hit;
	bool			warned;
	/* What went into the output's table for it, and the next of its path with an entry */
	struct build_id		stored;
	struct inject_binary	*next_stored;
	/* The ID that its records got as a guess, and whether one of them came with an ID */
	struct build_id		guess;
	bool			has_guess;
	bool			had_id_field;
};

struct inject_path {
	/* Its binaries that have an entry in the output's table */
	struct inject_binary	*stored;
	struct known_build_id	*listed;
	/* The entry for the path without its " (deleted)", until that is known to apply */
	struct known_build_id	*undeleted;
	/* The first of its binaries that was mapped, and one that has a recorded ID */
	struct inject_binary	*first;
	struct inject_binary	*recorded;
	unsigned int		nr_recorded;
	/* Why the warning about unverified files names it, or NULL */
	const char		*doubt;
	bool			has_several_files;
	/* Its mappings get different IDs, so the table can't speak for them. */
	bool			is_shared;
	bool			has_unknown;
	bool			in_kernel;
	bool			warned;
	char			name[];
};

struct inject_ids {
	/* The stage that the IDs are emitted from */
	struct data_stage		*stage;
	struct known_build_ids		*known;
	/* Set by the caller */
	enum build_id_rewrite_style	style;
	bool				use_local;
	bool				is_quiet;
	bool				to_pipe;
	bool				is_guessing;

	struct provenance		provenance;
	struct binary_finder		finder;
	/* For 'ID pid=N PATH': the parent of each process that was there at the start */
	struct data_table		parents;
	/* And the listed process that then had a path mapped at an address */
	struct data_table		owners;
	struct hashmap			paths;
	struct list_head		binaries;
	struct hashmap			by_identity;
	/* The input while it is read ahead; and whether all its mappings are known */
	const struct data_recording	*ahead;
	bool				knows_all;
	bool				guessed_wrong;
	/* The process whose mount namespace was looked up last, and the answer */
	pid_t				last_pid;
	u64				last_namespace;
	struct inject_path		*kernel;
	u64				nr_hit;
	/* AUX data is not decoded, so it may need any binary. */
	bool				all_hit;
	union perf_event		*scratch;
};

void inject_ids__init(struct inject_ids *ids, struct data_stage *stage,
		      struct known_build_ids *known);
void inject_ids__exit(struct inject_ids *ids);

/* Return the path @name, or NULL if there is no memory. */
struct inject_path *inject_ids__findnew_path(struct inject_ids *ids, const char *name,
					     bool in_kernel);

/* Return the kernel's path, or NULL. @name is what a table calls it, or NULL for a mapping. */
struct inject_path *inject_ids__findnew_kernel(struct inject_ids *ids, const char *name);

/* Return the binary that equals @key, whose path may be NULL. If this fails, the stage does. */
struct inject_binary *inject_ids__findnew_binary(struct inject_ids *ids,
						 const struct inject_binary *key);

/* Return whether the IDs go into the table, rather than into MMAP2 records. */
static inline bool inject_ids__fills_table(const struct inject_ids *ids)
{
	return ids->style == BID_RWS__INJECT_HEADER_LAZY ||
	       ids->style == BID_RWS__INJECT_HEADER_ALL;
}

#endif /* __PERF_DATA_BUILD_IDS_PATHS_H */
