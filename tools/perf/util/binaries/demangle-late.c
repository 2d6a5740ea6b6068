// SPDX-License-Identifier: GPL-2.0
#include "demangle-late.h"

#include <stdlib.h>
#include <linux/rbtree.h>
#include <linux/string.h>

#include "util/dso.h"
#include "util/symbol.h"

static bool is_enabled;

void demangle_late__enable(void)
{
	is_enabled = true;
}

bool demangle_late__takes(const struct dso *dso, const char *name)
{
	return is_enabled && !dso__kernel(dso) && (strstarts(name, "_Z") || strstarts(name, "_R"));
}

void symbol__set_mangled(struct symbol *sym)
{
	atomic_fetch_or(&sym->flags, SYMBOL_FLAG_MANGLED);
}

char *symbol__late_name(const struct symbol *sym)
{
	if (!(atomic_load(&sym->flags) & SYMBOL_FLAG_MANGLED))
		return NULL;
	return dso__demangle_sym(/*dso=*/NULL, /*kmodule=*/0, sym->name);
}

struct symbol *dso__demangle_symbol(struct dso *dso, struct symbol *sym)
{
	struct symbol *demangled = NULL;
	char *name;

	if (!sym || !(atomic_load(&sym->flags) & SYMBOL_FLAG_MANGLED))
		return sym;

	name = symbol__late_name(sym);
	atomic_fetch_and(&sym->flags, ~SYMBOL_FLAG_MANGLED);
	if (name)
		demangled = symbol__new(sym->start, symbol__size(sym), /*binding=*/0, /*type=*/0,
					name);
	free(name);
	if (!demangled)
		return sym;

	atomic_store(&demangled->flags, atomic_load(&sym->flags));
	demangled->arch_sym = sym->arch_sym;
	symbols__replace(dso__symbols(dso), sym, demangled);
	return demangled;
}

void dso__demangle_symbols(struct dso *dso)
{
	struct rb_node *node;

	if (!is_enabled || dso__kernel(dso))
		return;

	for (node = rb_first_cached(dso__symbols(dso)); node; node = rb_next(node))
		node = &dso__demangle_symbol(dso, rb_entry(node, struct symbol, rb_node))->rb_node;
}
