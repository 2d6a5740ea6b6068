/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of a dso: which one gives its code, its names, its unwind tables and its lines.
 * The finder of the dso's machine is asked once, and its answer is kept in the dso.
 *
 *	map__load(map);
 *	mutex_lock(dso__lock(dso));
 *	fd = dso__open_file(dso, BINARY_ROLE__LINES);
 *	mutex_unlock(dso__lock(dso));
 *
 * Hold the dso's lock over each call that takes a dso.
 */
#ifndef __PERF_BINARIES_ROLES_H
#define __PERF_BINARIES_ROLES_H

#include <limits.h>

#include "binary.h"

struct binary_file;
struct binary_files;
struct binary_finder;
struct dso;
struct jit_overlaps;
struct machine;
struct pclntab;
struct perf_sample;

enum binary_role {
	/* The program or library itself, with its segments and .eh_frame; or a JIT map. */
	BINARY_ROLE__CODE,
	/* A separate file with more symbols than that. */
	BINARY_ROLE__SYMBOLS,
	/* The unwind tables of code that has no .eh_frame. */
	BINARY_ROLE__DEBUG_FRAME,
	/* The DWARF that has source lines and inlined functions. A server may be asked for it. */
	BINARY_ROLE__LINES,
	/* The dwz alt file, which holds a part of that DWARF. */
	BINARY_ROLE__ALT,
};

/* What a dso knows of its binary, apart from its name and its dso_id. */
struct dso_binary {
	/* As its mappings describe it */
	struct binary		mapped;
	/* NULL until they have been looked for */
	struct binary_files	*files;
	/* For a JIT map, the functions that share addresses, or NULL */
	struct jit_overlaps	*jit_overlaps;
	/* For the JIT map of a forked child, that of its parent, or NULL */
	struct dso		*inherited;
	/* See dso__pclntab(). */
	struct pclntab		*pclntab;
	bool			has_read_pclntab;
	/* Only the program has been looked for, and before all of its mappings were known. */
	bool			is_early;
	bool			has_asked_servers;
	bool			is_warned_of;
	/* The dso's build ID is that of the file that was found, and was not recorded. */
	bool			id_is_local;
	/* The kernel was asked for its build ID, which it can't always read. */
	bool			id_was_asked_for;
	/* The table of build IDs gives its ID to its path. */
	bool			id_is_in_table;
	/* The table can't speak for its path, where other files have other IDs or none. */
	bool			id_is_contested;
};

/* Return the finder for the files of @machine, which may be NULL. A guest has its host's. */
const struct binary_finder *machine__finder(const struct machine *machine);

/* Return whether the kernel of @machine is the one that runs here. */
bool machine__is_running_kernel(struct machine *machine);

/* Note that the record @event, whose trailer is @sample, maps @dso into a task of @machine. */
void machine__note_mapping(struct machine *machine, struct dso *dso, const union perf_event *event,
			   const struct perf_sample *sample);

/* Return the machine that has @dso, or NULL. */
struct machine *dso__machine(struct dso *dso);

/* Describe @dso as it was recorded. The description lasts until the dso is renamed. */
struct binary dso__binary(struct dso *dso);

/* Return the files of @dso. It gets the build ID of its program, if it had none. */
const struct binary_files *dso__files(struct dso *dso);

/* Give @dso the build ID of its file, if that can be verified. Returns whether it has an ID. */
bool dso__identify(struct dso *dso);

/* Return the file that is @role for @dso, or NULL if there is none. The dso owns it. */
const struct binary_file *dso__file(struct dso *dso, enum binary_role role);

/* Return the path of that file, or NULL. */
const char *dso__file_path(struct dso *dso, enum binary_role role);

/* Open that file. Returns a descriptor or a negative errno. */
int dso__open_file(struct dso *dso, enum binary_role role);

/* Return the path of a kallsyms for the kernel @dso, or NULL. The caller frees it. */
char *dso__kallsyms_path(struct dso *dso);

/*
 * Write to @path the file of names that a bundle of --names-only has for @dso. Returns false
 * if there is none, or if the program or that very file is read for names anyway.
 */
bool dso__bundled_names(struct dso *dso, char path[PATH_MAX]);

/* Write to @folder where its bundle has the source of @dso. Returns false if it has none. */
bool dso__bundled_sources(struct dso *dso, char folder[PATH_MAX]);

/* Free what @binary holds. */
void dso_binary__exit(struct dso_binary *binary);

#endif /* __PERF_BINARIES_ROLES_H */
