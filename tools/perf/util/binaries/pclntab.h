/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table by which the runtime of a Go program prints its own stacks, so that stripping
 * leaves it in. It has the functions, their lines and what is inlined in them. This reads
 * that of Go 1.18 and later, whose layout is in Go's src/runtime/symtab.go.
 *
 *	table = pclntab__new(fd);
 *	pclntab__visit_functions(table, add_symbol, arg);
 *	nr = pclntab__frames_at(table, address, frames, ARRAY_SIZE(frames));
 *	pclntab__delete(table);
 *
 * Addresses are the file's own. Strings last as long as the table.
 */
#ifndef __PERF_BINARIES_PCLNTAB_H
#define __PERF_BINARIES_PCLNTAB_H

#include <linux/types.h>

struct pclntab;

struct go_function {
	const char	*name;
	u64		address, size;
	/* Where its code is in the file */
	u64		offset;
};

typedef int (*go_function_fn_t)(const struct go_function *function, void *arg);

struct go_frame {
	const char	*function, *file;
	unsigned int	line;
};

/* Return the table of the program @fd, or NULL if it has no sound one. @fd may then be closed. */
struct pclntab *pclntab__new(int fd);

/* Free @table, which may be NULL. */
void pclntab__delete(struct pclntab *table);

/* Call @fn for each function, in the order of their addresses, until it returns other than 0. */
int pclntab__visit_functions(const struct pclntab *table, go_function_fn_t fn, void *arg);

/* Fill @frames for @address, innermost first. Returns their number, or 0 if it has no line. */
size_t pclntab__frames_at(const struct pclntab *table, u64 address, struct go_frame *frames,
			  size_t max_frames);

#endif /* __PERF_BINARIES_PCLNTAB_H */
