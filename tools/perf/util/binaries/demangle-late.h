/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A C++ or Rust program has many symbols, and few are hit. So a symbol can enter its dso
 * with its mangled name. Before it is handed out, a demangled one takes its place.
 */
#ifndef __PERF_BINARIES_DEMANGLE_LATE_H
#define __PERF_BINARIES_DEMANGLE_LATE_H

#include <stdbool.h>

struct dso;
struct symbol;

/*
 * For commands that look up symbols in one thread. Before they walk a dso's tree of
 * symbols themselves, they must call dso__demangle_symbols().
 */
void demangle_late__enable(void);

/* Whether a symbol of @dso may keep @name for now, with symbol__set_mangled() */
bool demangle_late__takes(const struct dso *dso, const char *name);

void symbol__set_mangled(struct symbol *sym);

/* Return the demangled name of @sym, for the caller to free, or NULL if its own is final. */
char *symbol__late_name(const struct symbol *sym);

/* Return @sym, which may be NULL, or what has replaced it in @dso. */
struct symbol *dso__demangle_symbol(struct dso *dso, struct symbol *sym);

void dso__demangle_symbols(struct dso *dso);

#endif /* __PERF_BINARIES_DEMANGLE_LATE_H */
