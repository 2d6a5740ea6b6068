/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The addresses in a sample that a reader may want a name for. Everything that asks
 * which binaries are hit goes through this iterator, so that all get one answer.
 *
 *	struct sample_addresses addresses = sample_addresses__of_record(sample);
 *
 *	sample_addresses__for_each(&addresses, visit, arg);
 *
 * The frames in a copy of the user stack take an unwinder, and so a session. hits.h
 * adds those.
 */
#ifndef __PERF_BINARIES_ADDRESSES_H
#define __PERF_BINARIES_ADDRESSES_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#include "util/data/format/fields.h"
#include "util/data/format/sample.h"

struct perf_sample;

/* On arm64, perf record -g adds this one register, which holds a leaf function's caller. */
#define ARM64_LINK_REGISTER_MASK (1ULL << 30)

enum address_use {
	/* The sample was taken here. */
	ADDRESS_USE__OWN,
	/* A caller, or one end of a branch */
	ADDRESS_USE__FRAME,
	ADDRESS_USE__DATA,
};

struct sample_addresses {
	/* The process whose mappings apply. An off-CPU sample is taken by another one. */
	pid_t		pid;
	/* Whether @ip is in the kernel or in user space. With any other mode it is left out. */
	u16		cpumode;
	u64		ip;
	/* The chain has u64s and the branches are perf_branch_entries, at any alignment. */
	size_t		nr_chain;
	const void	*chain;
	/* What follows PERF_CONTEXT_USER_DEFERRED is the user part, and no longer a cookie. */
	bool		is_merged;
	size_t		nr_branches;
	const void	*branches;
	/* These are 0 if the sample has none. */
	u64		link_register;
	u64		data;
};

typedef void (*address_visitor_t)(void *arg, bool in_kernel, u64 address, enum address_use use);

/* Return the addresses of a sample, or a deferred callchain, that a session has parsed. */
struct sample_addresses sample_addresses__of(struct perf_sample *sample, u32 record_type);

/* The slow part of the next function, for the fields that few samples have. */
void sample_addresses__add_rare(struct sample_addresses *addresses,
				const struct data_sample *sample);

/* Return the addresses of a sample, or a deferred callchain, that comes from a source. */
static __always_inline struct sample_addresses
sample_addresses__of_record(const struct data_sample *sample)
{
	const u64 rare = PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER;
	const struct perf_event_attr *attr = &sample->event->attr;
	struct sample_addresses addresses = {
		.pid		= sample->pid,
		.cpumode	= sample->cpumode,
		.ip		= sample->ip,
		.nr_chain	= sample->nr_chain,
		.chain		= sample->chain,
		.nr_branches	= sample->nr_branches,
		.branches	= sample->branches,
	};

	if (unlikely((attr->sample_type & rare) ||
		     data_field__u32(sample->record) != PERF_RECORD_SAMPLE))
		sample_addresses__add_rare(&addresses, sample);
	return addresses;
}

/*
 * Call @visit for each of @addresses. Those of guests and hypervisors are left
 * out, since their mappings are not the host's.
 */
static __always_inline void sample_addresses__for_each(const struct sample_addresses *addresses,
							address_visitor_t visit, void *arg)
{
	bool in_kernel = addresses->cpumode == PERF_RECORD_MISC_KERNEL;
	u64 context = PERF_CONTEXT_USER;

	if (in_kernel || addresses->cpumode == PERF_RECORD_MISC_USER)
		visit(arg, in_kernel, addresses->ip, ADDRESS_USE__OWN);

	for (size_t i = 0; i < addresses->nr_chain; i++) {
		u64 address = data_field__u64(addresses->chain + i * sizeof(u64));

		if (address >= PERF_CONTEXT_MAX)
			context = address;
		else if (context == PERF_CONTEXT_USER ||
			 (context == PERF_CONTEXT_USER_DEFERRED && addresses->is_merged))
			visit(arg, false, address, ADDRESS_USE__FRAME);
		else if (context == PERF_CONTEXT_KERNEL)
			visit(arg, true, address, ADDRESS_USE__FRAME);
	}

	/* A branch has no cpumode, so each end is tried in every space that it may be in. */
	for (size_t i = 0; i < 2 * addresses->nr_branches; i++) {
		u64 address = data_field__u64(addresses->branches + i % 2 * sizeof(u64) +
					      i / 2 * sizeof(struct perf_branch_entry));

		visit(arg, false, address, ADDRESS_USE__FRAME);
		if ((s64)address < 0 || in_kernel)
			visit(arg, true, address, ADDRESS_USE__FRAME);
	}

	if (addresses->link_register)
		visit(arg, false, addresses->link_register, ADDRESS_USE__FRAME);
	if (addresses->data)
		visit(arg, (s64)addresses->data < 0, addresses->data, ADDRESS_USE__DATA);
}

#endif /* __PERF_BINARIES_ADDRESSES_H */
