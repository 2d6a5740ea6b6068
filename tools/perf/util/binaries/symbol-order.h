/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BINARIES_SYMBOL_ORDER_H
#define __PERF_BINARIES_SYMBOL_ORDER_H

#include <gelf.h>
#include <stdbool.h>
#include <linux/types.h>

/*
 * Return the indexes of the first @nr symbols of @symtab by rising value, and for equal
 * values by rising index. The caller frees them. Returns NULL if memory is short.
 */
u32 *elf_symtab__order(Elf_Data *symtab, u32 nr);

/*
 * Read the symbol at @place in @order, or at that index if @order is NULL. Start to fetch
 * those that follow, and their names in @strtab. Returns false after the last of the @nr.
 */
bool elf_symtab__get(Elf_Data *symtab, Elf_Data *strtab, const u32 *order, u32 nr, u32 place,
		     GElf_Sym *sym);

#endif /* __PERF_BINARIES_SYMBOL_ORDER_H */
