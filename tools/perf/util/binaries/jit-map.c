// SPDX-License-Identifier: GPL-2.0
#include "jit-map.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/rbtree.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "finder.h"
#include "jit-memory.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/shortage.h"
#include "util/symbol.h"
#include "util/util.h"

#define ONE_OF		"[one of: "
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
/* A list of candidates ends in "..." once it is this long. */
#define MAX_LIST_SIZE	8192

struct jit_line {
	struct symbol	*sym;
	size_t		number;
	/* The highest end of this line and those before it */
	u64		reach;
};

/* The lines that share addresses with others, by their starts */
struct jit_overlaps {
	struct jit_line	*lines;
	size_t		nr, allocated;
	/* A symbol for each stretch with one set of candidates, made when it is first hit */
	struct rb_root	stretches;
};

/* Read a number, with or without 0x, and the blanks after it. Returns NULL if there is none. */
static char *parse_number(char *text, u64 *number)
{
	char *end;

	if (!text || !isxdigit(*text))
		return NULL;
	*number = strtoull(text, &end, 16);
	return isspace(*end) ? skip_spaces(end) : NULL;
}

/* A line that makes no sense is the rest of a name, such as a regular expression. */
static int add_line(struct jit_overlaps *all, char *text, size_t len)
{
	u64 start = 0, size = 0;
	struct symbol *sym;
	char *name;

	while (len && (text[len - 1] == '\n' || text[len - 1] == '\r'))
		text[--len] = '\0';
	if (strstarts(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	name = parse_number(parse_number(skip_spaces(text), &start), &size);
	if (!name || !*name || start + size < start)
		return 0;

	if (realloc_array_as_needed(all->lines, all->allocated, all->nr, NULL))
		return -ENOMEM;
	sym = symbol__new(start, size, STB_GLOBAL, STT_FUNC, name);
	if (!sym)
		return -ENOMEM;
	all->lines[all->nr] = (struct jit_line) { .sym = sym, .number = all->nr };
	all->nr++;
	return 0;
}

static int read_lines(struct jit_overlaps *all, const struct binary_file *map)
{
	int err = 0, fd = binary_file__open(map);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char *text = NULL;
	size_t size = 0;
	ssize_t len;

	if (!file) {
		if (fd >= 0)
			close(fd);
		return fd < 0 ? fd : -ENOMEM;
	}
	while (!err && (len = getline(&text, &size, file)) >= 0)
		err = add_line(all, text, len);
	if (!err && !feof(file))
		err = -errno;
	free(text);
	fclose(file);
	return err;
}

static int compare_places(const void *_a, const void *_b)
{
	const struct jit_line *a = _a, *b = _b;

	if (a->sym->start != b->sym->start)
		return a->sym->start < b->sym->start ? -1 : 1;
	return strcmp(a->sym->name, b->sym->name);
}

/* Make one line of those that repeat a function. */
static void merge_repeats(struct jit_overlaps *all)
{
	size_t nr = 0;

	for (size_t i = 0; i < all->nr; i++) {
		struct jit_line *line = &all->lines[i], *last = nr ? &all->lines[nr - 1] : NULL;

		if (!last || compare_places(last, line)) {
			all->lines[nr++] = *line;
			continue;
		}
		last->sym->end = max(last->sym->end, line->sym->end);
		last->number = max(last->number, line->number);
		symbol__delete(line->sym);
	}
	all->nr = nr;
}

/* Move the functions that overlap no other from @all to @dso. */
static void give_plain_symbols(struct jit_overlaps *all, struct dso *dso)
{
	size_t nr = 0;
	u64 reach = 0;

	for (size_t i = 0; i < all->nr; i++) {
		struct jit_line line = all->lines[i];
		u64 next = i + 1 < all->nr ? all->lines[i + 1].sym->start : UINT64_MAX;
		/* A function with no size names its first byte, unless another one does. */
		bool is_alone = reach <= line.sym->start && line.sym->start < next &&
				line.sym->end <= next;

		line.reach = reach = max(reach, line.sym->end);
		if (is_alone)
			symbols__insert(dso__symbols(dso), line.sym);
		else
			all->lines[nr++] = line;
	}
	all->nr = nr;
}

int dso__load_jit_map(struct dso *dso)
{
	const struct binary_file *map = dso__files(dso)->program;
	struct jit_overlaps *all = map ? zalloc(sizeof(*all)) : NULL;
	int nr, err = all ? read_lines(all, map) : map ? -ENOMEM : -ENOENT;

	if (err || !all->nr) {
		shortage__note(err, dso__long_name(dso));
		jit_overlaps__delete(all);
		return err ? -1 : 0;
	}

	qsort(all->lines, all->nr, sizeof(*all->lines), compare_places);
	merge_repeats(all);
	nr = all->nr;
	give_plain_symbols(all, dso);
	if (all->nr)
		dso__known(dso)->jit_overlaps = all;
	else
		jit_overlaps__delete(all);
	return nr;
}

static int compare_latest_first(const void *a, const void *b)
{
	return ((const struct jit_line *)a)->number > ((const struct jit_line *)b)->number ? -1 : 1;
}

/* Name a stretch after its @nr candidates. One function may be there at several starts. */
static struct symbol *new_stretch(struct jit_line *found, size_t nr, u64 start, u64 end)
{
	char list[MAX_LIST_SIZE + sizeof(" | ...]")] = ONE_OF;
	size_t len = strlen(list), nr_names = 0;
	bool is_full = false;

	qsort(found, nr, sizeof(*found), compare_latest_first);
	for (size_t i = 0; i < nr && !is_full; i++) {
		size_t same = 0;

		while (same < nr_names && strcmp(found[same].sym->name, found[i].sym->name))
			same++;
		if (same < nr_names)
			continue;
		is_full = len + 1 >= MAX_LIST_SIZE;
		len += scnprintf(list + len, MAX_LIST_SIZE - len, "%s%s", nr_names ? " | " : "",
				 found[i].sym->name);
		found[nr_names++] = found[i];
	}
	strcpy(list + len, is_full ? " | ...]" : "]");
	return symbol__new(start, end - start, STB_GLOBAL, STT_FUNC,
			   nr_names > 1 ? list : found->sym->name);
}

/* Make the symbol for all the addresses around @addr that have its candidates. */
static struct symbol *make_stretch(const struct jit_overlaps *overlaps, u64 addr)
{
	size_t low = 0, high = overlaps->nr, nr = 0, allocated = 0;
	const struct jit_line *lines = overlaps->lines;
	struct jit_line *found = NULL;
	struct symbol *sym = NULL;
	u64 start = 0, end;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines[middle].sym->start <= addr)
			low = middle + 1;
		else
			high = middle;
	}

	end = low < overlaps->nr ? lines[low].sym->start : UINT64_MAX;
	for (; low && lines[low - 1].reach > addr; low--) {
		const struct symbol *candidate = lines[low - 1].sym;

		if (candidate->end <= addr) {
			start = max(start, candidate->end);
			continue;
		}
		if (realloc_array_as_needed(found, allocated, nr, NULL)) {
			shortage__note(ENOMEM, candidate->name);
			goto out;
		}
		found[nr++] = lines[low - 1];
		start = max(start, candidate->start);
		end = min(end, candidate->end);
	}
	if (nr)
		sym = new_stretch(found, nr, max(start, low ? lines[low - 1].reach : 0), end);
out:
	free(found);
	return sym;
}

static int compare_to_stretch(const void *addr, const struct rb_node *node)
{
	const struct symbol *sym = rb_entry(node, struct symbol, rb_node);

	return *(const u64 *)addr < sym->start ? -1 : *(const u64 *)addr >= sym->end;
}

static bool stretch_is_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_to_stretch(&rb_entry(a, struct symbol, rb_node)->start, b) < 0;
}

static struct symbol *find_stretch(struct dso *dso, u64 addr)
{
	struct jit_overlaps *overlaps = dso__known(dso)->jit_overlaps;
	struct rb_node *node;
	struct symbol *sym;

	if (!overlaps)
		return NULL;

	mutex_lock(dso__lock(dso));
	node = rb_find(&addr, &overlaps->stretches, compare_to_stretch);
	sym = node ? rb_entry(node, struct symbol, rb_node) : make_stretch(overlaps, addr);
	if (sym && !node)
		rb_add(&sym->rb_node, &overlaps->stretches, stretch_is_less);
	mutex_unlock(dso__lock(dso));
	return sym;
}

struct symbol *dso__find_jit_symbol(struct dso *dso, u64 addr)
{
	struct symbol *sym = find_stretch(dso, addr);

	while (!sym && (dso = dso__inherited_jit_map(dso))) {
		if (!dso__loaded(dso))
			dso__load(dso, /*map=*/NULL);
		sym = dso__find_symbol(dso, addr) ?: find_stretch(dso, addr);
	}
	return sym;
}

void jit_overlaps__delete(struct jit_overlaps *overlaps)
{
	struct symbol *sym, *next;

	if (!overlaps)
		return;
	rbtree_postorder_for_each_entry_safe(sym, next, &overlaps->stretches, rb_node)
		symbol__delete(sym);
	for (size_t i = 0; i < overlaps->nr; i++)
		symbol__delete(overlaps->lines[i].sym);
	free(overlaps->lines);
	free(overlaps);
}

void machine__count_reused_code(struct machine *machine, const struct symbol *sym)
{
	if (sym && sym->name[0] == '[' && strstarts(sym->name, ONE_OF))
		machine->nr_in_reused_code++;
}

void machine__warn_reused_code(struct machine *machine)
{
	if (!machine->nr_in_reused_code)
		return;
	ui__warning("%llu samples are at addresses that a JIT map gives to several functions.\n"
		    "Their names list the candidates, the latest first. A jitdump has the times that tell them apart.\n",
		    (unsigned long long)machine->nr_in_reused_code);
	machine->nr_in_reused_code = 0;
}
