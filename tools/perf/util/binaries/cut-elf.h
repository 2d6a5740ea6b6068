/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cutting a binary down to some names. What is left is a symbol table with those, its
 * notes, and the headers that say where its sections were. So it fits the full program
 * and its debug file, should a reader have those.
 */
#ifndef __PERF_BINARIES_CUT_ELF_H
#define __PERF_BINARIES_CUT_ELF_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct named_range {
	/* As in perf's symbols, which for an ELF file are offsets in it */
	u64		start, end;
	const char	*name;
	bool		is_local;
	/* For a symbol of the kernel's list, the module that it is in, or NULL */
	const char	*module;
};

#ifdef HAVE_LIBELF_SUPPORT
/*
 * Write what is left of the file @from, with the @nr @symbols, into the empty file @to.
 * Returns 0, -ENOEXEC if @from is no sound ELF file, or the error of writing @to.
 */
int elf__cut_to_names(int from, int to, const struct named_range *symbols, size_t nr);
#else
static inline int elf__cut_to_names(int from __maybe_unused, int to __maybe_unused,
				    const struct named_range *symbols __maybe_unused,
				    size_t nr __maybe_unused)
{
	return -EOPNOTSUPP;
}
#endif

#endif /* __PERF_BINARIES_CUT_ELF_H */
