/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An index of the address ranges of one file's units, functions and inlined
 * functions, for a caller that looks up many addresses. Each scope is read
 * when an address first falls into it.
 *
 *	scopes = dwarf_scopes__new(mod);
 *	if (dwarf_scopes__find_unit(scopes, addr, &unit))
 *		dwarf_scopes__walk_functions_at(scopes, &unit, addr, callback, data);
 *	dwarf_scopes__delete(scopes);
 *
 * Addresses are the file's own, with no bias. The index has no lock.
 */
#ifndef __PERF_BINARIES_DWARF_SCOPES_H
#define __PERF_BINARIES_DWARF_SCOPES_H

#include <stdbool.h>
#include <elfutils/libdwfl.h>

struct dwarf_scopes;

/* Return an empty index of @mod, which must outlive it, or NULL if there is no memory. */
struct dwarf_scopes *dwarf_scopes__new(Dwfl_Module *mod);

/* Free an index. @scopes may be NULL. */
void dwarf_scopes__delete(struct dwarf_scopes *scopes);

/* Store the first unit that has @addr in @unit. Returns whether one was found. */
bool dwarf_scopes__find_unit(struct dwarf_scopes *scopes, Dwarf_Addr addr, Dwarf_Die *unit);

/*
 * Call @callback for the function of @unit that has @addr, and then for each
 * function that is inlined there, from the outside in, until it returns other
 * than 0. These are the DIEs of cu_walk_functions_at(). Returns 0 or -ENOMEM.
 */
int dwarf_scopes__walk_functions_at(struct dwarf_scopes *scopes, Dwarf_Die *unit, Dwarf_Addr addr,
				    int (*callback)(Dwarf_Die *, void *), void *data);

#endif /* __PERF_BINARIES_DWARF_SCOPES_H */
