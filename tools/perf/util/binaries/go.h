/* SPDX-License-Identifier: GPL-2.0 */
/* The names and lines of a Go program that has no symbol table or no DWARF. */
#ifndef __PERF_BINARIES_GO_H
#define __PERF_BINARIES_GO_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "pclntab.h"

struct dso;
struct inline_node;
struct symbol;

#ifdef HAVE_LIBELF_SUPPORT
/* Return the table of @dso, whose lock is held, or NULL if it is no Go program. */
struct pclntab *dso__pclntab(struct dso *dso);

/* Give @dso, whose lock is held, a symbol for each Go function. Returns their number. */
int dso__load_go_symbols(struct dso *dso);

/* Do as libdw__addr2line() does. Returns -1 if @dso has DWARF, or is no Go program. */
int go__addr2line(u64 addr, char **file, unsigned int *line_nr, struct dso *dso,
		  struct inline_node *node, struct symbol *sym);
#else
static inline struct pclntab *dso__pclntab(struct dso *dso __maybe_unused)
{
	return NULL;
}

static inline int dso__load_go_symbols(struct dso *dso __maybe_unused)
{
	return 0;
}

static inline int go__addr2line(u64 addr __maybe_unused, char **file __maybe_unused,
				unsigned int *line_nr __maybe_unused,
				struct dso *dso __maybe_unused,
				struct inline_node *node __maybe_unused,
				struct symbol *sym __maybe_unused)
{
	return -1;
}
#endif

#endif /* __PERF_BINARIES_GO_H */
