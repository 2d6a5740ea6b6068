/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of how to step from a frame to its caller. libdw runs a function's CFI
 * program anew for each frame, though the same few addresses come again and again.
 *
 * A rule is kept if the CFA is a register plus an offset, and each other register
 * is unchanged or at an offset from the CFA. That is nearly all code on x86-64 and
 * arm64. For the rest, the caller has libdw unwind the stack.
 *
 *	rule = unwind_rules__find(dso, offset);
 *	if (!rule)
 *		rule = unwind_rules__learn(dso, offset, mod, pc, e_machine);
 *	if (unwind_rule__is_simple(rule))
 *		pc = unwind_rule__step(rule, &regs, read, arg);
 *
 * All processes share the cache, which has a fixed size. Like the libdw unwinder,
 * it is for one thread. A rule is valid until the next one is learned.
 */
#ifndef __PERF_BINARIES_UNWIND_RULES_H
#define __PERF_BINARIES_UNWIND_RULES_H

#ifdef HAVE_LIBDW_SUPPORT
#include <stdbool.h>
#include <elfutils/libdwfl.h>
#include <linux/types.h>

#define UNWIND_REGS_MAX 32

struct dso;
struct unwind_rule;

/* By DWARF number */
struct unwind_regs {
	Dwarf_Word	values[UNWIND_REGS_MAX];
	u32		known;
};

/* Store the word at @addr of the process, or return false. */
typedef bool (*unwind_read_fn)(Dwarf_Addr addr, Dwarf_Word *word, void *arg);

/* Return whether libdw's way to unwind this architecture has no more to it than the rules. */
bool unwind_rules__cover(u16 e_machine);

/* Return the rule for the code at @offset in the file of @dso, or NULL if it is not known. */
const struct unwind_rule *unwind_rules__find(struct dso *dso, u64 offset);

/* Read and return that rule. @mod is the same file, with that code at @pc. */
const struct unwind_rule *unwind_rules__learn(struct dso *dso, u64 offset, Dwfl_Module *mod,
					      Dwarf_Addr pc, u16 e_machine);

/* Return whether @rule can be used to step. */
bool unwind_rule__is_simple(const struct unwind_rule *rule);

/* Turn @regs into the caller's. Returns the return address, or 0 at the end of the stack. */
Dwarf_Addr unwind_rule__step(const struct unwind_rule *rule, struct unwind_regs *regs,
			     unwind_read_fn read, void *arg);

/* Forget all rules. This is needed when a dso is freed, and any thread may call it. */
void unwind_rules__forget(void);
#else
static inline void unwind_rules__forget(void)
{
}
#endif

#endif /* __PERF_BINARIES_UNWIND_RULES_H */
