// SPDX-License-Identifier: GPL-2.0
#include "symbol-order.h"

#include <stdlib.h>

#define DIGIT_BITS	8
#define NR_DIGITS	(1 << DIGIT_BITS)
/* How many symbols are loaded in the time that memory takes to answer */
#define LOOKAHEAD	4

/* One pass of a radix sort, which is several times as fast as qsort() on a large table */
static void sort_by_digit(const u64 *values, int shift, const u32 *from, u32 *to, u32 nr)
{
	u32 starts[NR_DIGITS + 1] = {};

	for (u32 i = 0; i < nr; i++)
		starts[(values[i] >> shift) % NR_DIGITS + 1]++;
	for (int digit = 1; digit < NR_DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (u32 i = 0; i < nr; i++)
		to[starts[(values[from[i]] >> shift) % NR_DIGITS]++] = from[i];
}

u32 *elf_symtab__order(Elf_Data *symtab, u32 nr)
{
	u32 *order = calloc(nr, sizeof(*order)), *spare = calloc(nr, sizeof(*spare));
	u64 *values = calloc(nr, sizeof(*values)), used_bits = 0;

	if (!order || !spare || !values) {
		free(order);
		order = NULL;
		goto out;
	}

	for (u32 i = 0; i < nr; i++) {
		GElf_Sym sym;

		if (gelf_getsym(symtab, i, &sym))
			values[i] = sym.st_value;
		used_bits |= values[i];
		order[i] = i;
	}

	for (int shift = 0; shift < 64 && used_bits >> shift; shift += DIGIT_BITS) {
		u32 *sorted = spare;

		sort_by_digit(values, shift, order, sorted, nr);
		spare = order;
		order = sorted;
	}
out:
	free(values);
	free(spare);
	return order;
}

bool elf_symtab__get(Elf_Data *symtab, Elf_Data *strtab, const u32 *order, u32 nr, u32 place,
		     GElf_Sym *sym)
{
	if (place >= nr)
		return false;
	if (!order)
		return gelf_getsym(symtab, place, sym);

	if (nr - place > 2 * LOOKAHEAD) {
		u32 soon = order[place + LOOKAHEAD], later = order[place + 2 * LOOKAHEAD];

		__builtin_prefetch(symtab->d_buf + symtab->d_size / nr * later);
		if (gelf_getsym(symtab, soon, sym) && sym->st_name < strtab->d_size)
			__builtin_prefetch(strtab->d_buf + sym->st_name);
	}
	return gelf_getsym(symtab, order[place], sym);
}
