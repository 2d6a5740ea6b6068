// SPDX-License-Identifier: GPL-2.0
#include "dwarf-scopes.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include <linux/zalloc.h>

#include "util/dwarf-aux.h"
#include "util/hashmap.h"

/* An index that has grown past this starts again. */
#define MAX_BYTES	(8 << 20)

struct range {
	Dwarf_Addr	start;
	Dwarf_Addr	end;
	Dwarf_Die	die;
};

/* The ranges of what is inside a DIE, in the order in which a search would meet them. */
struct scope {
	struct range	*ranges;
	size_t		nr;
	size_t		allocated;
	bool		out_of_memory;
};

struct dwarf_scopes {
	Dwfl_Module	*mod;
	struct scope	*units;
	/* A DIE is known by where it is in memory. */
	struct hashmap	by_die;
	size_t		bytes;
};

static void scope__delete(struct scope *scope)
{
	if (scope)
		free(scope->ranges);
	free(scope);
}

static void scope__add(struct scope *scope, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t offset = 0;

	while ((offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0) {
		if (scope->nr == scope->allocated) {
			size_t allocated = 2 * scope->nr + 1;
			struct range *ranges = realloc(scope->ranges, allocated * sizeof(*ranges));

			if (!ranges) {
				scope->out_of_memory = true;
				return;
			}
			scope->ranges = ranges;
			scope->allocated = allocated;
		}
		scope->ranges[scope->nr++] = (struct range){ start, end, *die };
	}
}

static bool scope__find(const struct scope *scope, Dwarf_Addr addr, Dwarf_Die *die)
{
	for (size_t i = 0; i < scope->nr; i++) {
		const struct range *range = &scope->ranges[i];

		if (addr >= range->start && addr < range->end) {
			*die = range->die;
			return true;
		}
	}
	return false;
}

static int add_function(Dwarf_Die *die, void *scope)
{
	scope__add(scope, die);
	return DWARF_CB_OK;
}

static int add_inlined_function(Dwarf_Die *die, void *scope)
{
	if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
		scope__add(scope, die);
	return DIE_FIND_CB_CONTINUE;
}

static struct scope *find_scope(struct dwarf_scopes *scopes, Dwarf_Die *die, bool is_unit)
{
	struct scope *scope;
	Dwarf_Die child;

	if (hashmap__find(&scopes->by_die, die->addr, &scope))
		return scope;

	scope = zalloc(sizeof(*scope));
	if (!scope)
		return NULL;

	if (is_unit)
		dwarf_getfuncs(die, add_function, scope, 0);
	else
		die_find_child(die, add_inlined_function, scope, &child);

	if (scope->out_of_memory || hashmap__add(&scopes->by_die, die->addr, scope)) {
		scope__delete(scope);
		return NULL;
	}
	scopes->bytes += sizeof(struct hashmap_entry) + sizeof(*scope) +
			 scope->allocated * sizeof(*scope->ranges);
	return scope;
}

static void forget_scopes(struct dwarf_scopes *scopes)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&scopes->by_die, entry, bucket)
		scope__delete(entry->pvalue);
	hashmap__clear(&scopes->by_die);
	scopes->bytes = 0;
}

static size_t die_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool die_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

struct dwarf_scopes *dwarf_scopes__new(Dwfl_Module *mod)
{
	struct dwarf_scopes *scopes = zalloc(sizeof(*scopes));

	if (!scopes)
		return NULL;

	scopes->mod = mod;
	hashmap__init(&scopes->by_die, die_hash, die_equal, NULL);
	return scopes;
}

void dwarf_scopes__delete(struct dwarf_scopes *scopes)
{
	if (!scopes)
		return;

	forget_scopes(scopes);
	scope__delete(scopes->units);
	free(scopes);
}

bool dwarf_scopes__find_unit(struct dwarf_scopes *scopes, Dwarf_Addr addr, Dwarf_Die *unit)
{
	Dwarf_Die *die = NULL;
	Dwarf_Addr bias;

	if (!scopes->units) {
		scopes->units = zalloc(sizeof(*scopes->units));
		if (!scopes->units)
			return false;

		while ((die = dwfl_module_nextcu(scopes->mod, die, &bias)))
			scope__add(scopes->units, die);
	}
	return scope__find(scopes->units, addr, unit);
}

int dwarf_scopes__walk_functions_at(struct dwarf_scopes *scopes, Dwarf_Die *unit, Dwarf_Addr addr,
				    int (*callback)(Dwarf_Die *, void *), void *data)
{
	struct scope *scope;
	Dwarf_Die die;

	if (scopes->bytes > MAX_BYTES)
		forget_scopes(scopes);

	scope = find_scope(scopes, unit, /*is_unit=*/true);
	while (scope) {
		if (!scope__find(scope, addr, &die) || callback(&die, data))
			return 0;
		scope = find_scope(scopes, &die, /*is_unit=*/false);
	}
	return -ENOMEM;
}
