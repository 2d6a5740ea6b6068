// SPDX-License-Identifier: GPL-2.0
#include "go.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/kernel.h>

#include "finder.h"
#include "util/dso.h"
#include "util/srcline.h"
#include "util/symbol.h"

#define MAX_INLINED 128

struct pclntab *dso__pclntab(struct dso *dso)
{
	const struct binary_file *program = dso__files(dso)->program;
	struct dso_binary *known = dso__known(dso);
	int fd;

	if (known->has_read_pclntab || !program || !program->is_go)
		return known->pclntab;

	known->has_read_pclntab = true;
	fd = binary_file__open(program);
	if (fd >= 0) {
		known->pclntab = pclntab__new(fd);
		close(fd);
	}
	return known->pclntab;
}

struct loading {
	struct dso	*dso;
	int		nr;
};

static int add_symbol(const struct go_function *function, void *arg)
{
	struct symbol *sym = symbol__new(function->offset, function->size, STB_GLOBAL, STT_FUNC,
					 function->name);
	struct loading *loading = arg;

	if (!sym)
		return -ENOMEM;
	symbols__insert(dso__symbols(loading->dso), sym);
	/* Only the loading of a symbol table notes these, and a static program may have none. */
	dso__set_adjust_symbols(loading->dso, true);
	dso__set_text_offset(loading->dso, function->address - function->offset);
	loading->nr++;
	return 0;
}

int dso__load_go_symbols(struct dso *dso)
{
	struct pclntab *table = dso__pclntab(dso);
	struct loading loading = { .dso = dso };

	if (!table)
		return 0;
	pclntab__visit_functions(table, add_symbol, &loading);
	/* With cgo, some are in .dynsym too. */
	symbols__fixup_duplicate(dso__symbols(dso));
	return loading.nr;
}

static int add_frames(struct inline_node *node, struct symbol *sym, const struct go_frame *frames,
		      size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		char *srcline = srcline_from_fileline(frames[i].file, frames[i].line);
		struct symbol *function = sym;

		if (i + 1 < nr || !sym)
			function = new_inline_sym(/*dso=*/NULL, sym, frames[i].function);
		if (!srcline || !function || inline_list__append(function, srcline, node)) {
			if (function && function != sym)
				symbol__delete(function);
			free(srcline);
			inline_node__clear_frames(node);
			return -ENOMEM;
		}
	}
	return 0;
}

int go__addr2line(u64 addr, char **file, unsigned int *line_nr, struct dso *dso,
		  struct inline_node *node, struct symbol *sym)
{
	struct go_frame frames[MAX_INLINED];
	struct pclntab *table = NULL;
	const struct binary_file *code;
	size_t nr;

	mutex_lock(dso__lock(dso));
	code = dso__file(dso, BINARY_ROLE__CODE);
	if (code && code->is_go && !dso__file(dso, BINARY_ROLE__LINES))
		table = dso__pclntab(dso);
	mutex_unlock(dso__lock(dso));
	if (!table)
		return -1;

	nr = pclntab__frames_at(table, addr, frames, ARRAY_SIZE(frames));
	if (!nr || (node && add_frames(node, sym, frames, nr)))
		return 0;
	if (file)
		*file = strdup(frames->file);
	if (line_nr)
		*line_nr = frames->line;
	return 1;
}
