/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With -gsplit-dwarf a program keeps only a skeleton of each unit, with its lines. The
 * functions, and what is inlined in them, are in a .dwo file for each unit or in one .dwp.
 *
 *	split = split_dwarf__new(dso);
 *	if (split_dwarf__find_unit(split, skeleton, &unit))
 *		... walk the functions of the unit ...
 *	split_dwarf__delete(split);
 *
 * Hold the dso's lock over these calls, if there are other threads.
 */
#ifndef __PERF_BINARIES_SPLIT_DWARF_H
#define __PERF_BINARIES_SPLIT_DWARF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

struct binary_file;
struct dso;

typedef void (*split_file_fn_t)(struct binary_file *file, void *arg);

#ifdef HAVE_LIBDW_SUPPORT
#include <elfutils/libdw.h>

struct split_dwarf;

/* Return whether the unit @die is only a skeleton. */
bool die_is_skeleton(Dwarf_Die *die);

/* Open the DWARF of @dso once more, to join it with its other files. Returns NULL on failure. */
struct split_dwarf *split_dwarf__new(struct dso *dso);

/* Free @split, which may be NULL. Its DIEs end with it. */
void split_dwarf__delete(struct split_dwarf *split);

/* Store in @unit what @skeleton, a unit of the dso's DWARF, stands for. @split may be NULL. */
bool split_dwarf__find_unit(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit);

/*
 * Call @fn, unless it is NULL, for each .dwo and .dwp file that @dso needs. Returns why
 * a part of its DWARF can't be read here, as a static phrase, or NULL.
 */
const char *dso__review_dwarf(struct dso *dso, split_file_fn_t fn, void *arg);
#else
static inline const char *dso__review_dwarf(struct dso *dso __maybe_unused,
					    split_file_fn_t fn __maybe_unused,
					    void *arg __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_BINARIES_SPLIT_DWARF_H */
