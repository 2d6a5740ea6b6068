/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A C struct that DWARF describes, as the same kind of table as those of layout.h. Load
 * it with data_struct__load(), and walk bytes by its @fields.
 */
#ifndef __PERF_DATA_CMD_DWARF_STRUCT_H
#define __PERF_DATA_CMD_DWARF_STRUCT_H

#include <errno.h>
#include <linux/compiler.h>

#include "util/data/format/layout.h"
#include "util/data/io/problem.h"

struct data_struct {
	const struct data_field	*fields;
	u32			size;
	/* Its ELF file is not in the host's byte order. */
	bool			foreign;
	/* All that the tables point to */
	void			**allocations;
	size_t			nr_allocations;
};

#ifdef HAVE_LIBDW_SUPPORT

/*
 * Fill @type with the struct, union or typedef @name in the ELF file @path. Call
 * data_struct__exit() in either case. Returns 0, or an error after a message.
 */
int data_struct__load(struct data_struct *type, const char *path, const char *name);

/* Free the tables of @type. */
void data_struct__exit(struct data_struct *type);

#else

static inline int data_struct__load(struct data_struct *type __maybe_unused,
				    const char *path __maybe_unused,
				    const char *name __maybe_unused)
{
	return data_fail(-EOPNOTSUPP, "--struct needs a perf that is built with libdw");
}

static inline void data_struct__exit(struct data_struct *type __maybe_unused)
{
}

#endif /* HAVE_LIBDW_SUPPORT */
#endif /* __PERF_DATA_CMD_DWARF_STRUCT_H */
