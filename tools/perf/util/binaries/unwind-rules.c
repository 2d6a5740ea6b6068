// SPDX-License-Identifier: GPL-2.0
#include "unwind-rules.h"

#include <dwarf.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "util/dso.h"

#define TABLE_BITS	16
/* This holds arm64's x19 to x30, and makes a rule 64 bytes. */
#define MAX_OFFSETS	12

struct unwind_rule {
	const void	*dso;
	u64		offset;
	u32		epoch;

	s32		cfa_offset;
	/* Masks of the registers that keep their value, and that are saved near the CFA */
	u32		same;
	u32		saved;
	/* From the CFA, for each saved register in turn */
	s16		offsets[MAX_OFFSETS];
	/* The mask of those that become the CFA, as the stack pointer does */
	u32		are_cfa;
	u8		cfa_reg;
	u8		return_reg;
	bool		is_simple;
};

/* A new rule replaces the one that has its slot. */
static struct unwind_rule table[1 << TABLE_BITS];
static u32 epoch;

bool unwind_rules__cover(u16 e_machine)
{
	return e_machine == EM_X86_64 || e_machine == EM_AARCH64;
}

void unwind_rules__forget(void)
{
	__atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
}

static struct unwind_rule *slot_of(struct dso *dso, u64 offset)
{
	return &table[hash_64(offset + (unsigned long)RC_CHK_ACCESS(dso), TABLE_BITS)];
}

const struct unwind_rule *unwind_rules__find(struct dso *dso, u64 offset)
{
	const struct unwind_rule *rule = slot_of(dso, offset);

	if (rule->dso != RC_CHK_ACCESS(dso) || rule->offset != offset ||
	    rule->epoch != __atomic_load_n(&epoch, __ATOMIC_RELAXED))
		return NULL;
	return rule;
}

static bool read_cfa(struct unwind_rule *rule, Dwarf_Frame *frame, unsigned int nr_regs)
{
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(frame, &ops, &nr) || nr != 1 || ops->atom != DW_OP_bregx)
		return false;

	rule->cfa_reg = ops->number;
	rule->cfa_offset = ops->number2;
	return ops->number < nr_regs && rule->cfa_offset == (s64)ops->number2;
}

static bool read_register(struct unwind_rule *rule, Dwarf_Frame *frame, unsigned int reg)
{
	unsigned int nr_saved = hweight32(rule->saved);
	Dwarf_Op ops_mem[3], *ops;
	s64 offset = 0;
	size_t nr;

	if (dwarf_frame_register(frame, reg, ops_mem, &ops, &nr))
		return false;

	/* With no operations, it is either unchanged or undefined. */
	if (!nr) {
		rule->same |= ops ? 0 : 1U << reg;
		return true;
	}
	if (ops[0].atom != DW_OP_call_frame_cfa || nr > 2)
		return false;

	if (nr == 2 && ops[1].atom == DW_OP_stack_value) {
		rule->are_cfa |= 1U << reg;
		return true;
	}
	if (nr == 2 && ops[1].atom != DW_OP_plus_uconst)
		return false;

	if (nr == 2)
		offset = ops[1].number;
	if (offset != (s16)offset || nr_saved == MAX_OFFSETS)
		return false;
	rule->offsets[nr_saved] = offset;
	rule->saved |= 1U << reg;
	return true;
}

static bool read_frame(struct unwind_rule *rule, Dwarf_Frame *frame, u16 e_machine)
{
	unsigned int nr_regs = e_machine == EM_X86_64 ? 17 : 32;
	bool is_signal_frame;
	int return_reg = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);

	if (return_reg < 0 || return_reg >= (int)nr_regs || is_signal_frame ||
	    !read_cfa(rule, frame, nr_regs))
		return false;

	rule->return_reg = return_reg;
	for (unsigned int reg = 0; reg < nr_regs; reg++) {
		if (!read_register(rule, frame, reg))
			return false;
	}
	return true;
}

/* This searches as libdw's unwinder does. The caller frees the result. */
static Dwarf_Frame *find_frame(Dwfl_Module *mod, Dwarf_Addr pc)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;

	cfi = dwfl_module_eh_cfi(mod, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;

	cfi = dwfl_module_dwarf_cfi(mod, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;
	return NULL;
}

const struct unwind_rule *unwind_rules__learn(struct dso *dso, u64 offset, Dwfl_Module *mod,
					      Dwarf_Addr pc, u16 e_machine)
{
	struct unwind_rule *rule = slot_of(dso, offset);
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Elf64_Ehdr *ehdr = elf64_getehdr(dwfl_module_getelf(mod, &bias));

	*rule = (struct unwind_rule) {
		.dso	= RC_CHK_ACCESS(dso),
		.offset	= offset,
		.epoch	= __atomic_load_n(&epoch, __ATOMIC_RELAXED),
	};
	if (ehdr && ehdr->e_machine == e_machine)
		frame = find_frame(mod, pc);

	rule->is_simple = frame && read_frame(rule, frame, e_machine);
	free(frame);
	return rule;
}

bool unwind_rule__is_simple(const struct unwind_rule *rule)
{
	return rule->is_simple;
}

Dwarf_Addr unwind_rule__step(const struct unwind_rule *rule, struct unwind_regs *regs,
			     unwind_read_fn read, void *arg)
{
	Dwarf_Addr cfa = regs->values[rule->cfa_reg] + rule->cfa_offset;
	bool has_cfa = regs->known & 1U << rule->cfa_reg;
	const s16 *offset = rule->offsets;

	regs->known &= rule->same;
	if (has_cfa) {
		for (u32 left = rule->are_cfa; left; left &= left - 1)
			regs->values[__builtin_ctz(left)] = cfa;
		regs->known |= rule->are_cfa;

		for (u32 left = rule->saved; left; left &= left - 1) {
			unsigned int reg = __builtin_ctz(left);

			if (read(cfa + *offset++, &regs->values[reg], arg))
				regs->known |= 1U << reg;
		}
	}
	return regs->known & 1U << rule->return_reg ? regs->values[rule->return_reg] : 0;
}
