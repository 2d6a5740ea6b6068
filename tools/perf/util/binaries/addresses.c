// SPDX-License-Identifier: GPL-2.0
#include "addresses.h"

#include "util/branch.h"
#include "util/event.h"
#include "util/sample.h"

/* The words in the raw data of an off-CPU sample. The callchain and a cgroup follow. */
enum { OFF_CPU_TASK, OFF_CPU_PERIOD, OFF_CPU_NR_CHAIN, OFF_CPU_CHAIN };

struct sample_addresses sample_addresses__of(struct perf_sample *sample, u32 record_type)
{
	const struct regs_dump *regs = sample->user_regs;
	struct sample_addresses addresses = { .pid = sample->pid, .ip = sample->ip };

	if (record_type == PERF_RECORD_SAMPLE) {
		addresses.cpumode = sample->cpumode;
		addresses.data = sample->addr;
	}
	if (sample->callchain) {
		addresses.nr_chain = sample->callchain->nr;
		addresses.chain = sample->callchain->ips;
	}
	addresses.is_merged = sample->merged_callchain;
	if (sample->branch_stack) {
		addresses.nr_branches = sample->branch_stack->nr;
		addresses.branches = perf_sample__branch_entries(sample);
	}
	if (regs && regs->regs && regs->mask == ARM64_LINK_REGISTER_MASK)
		addresses.link_register = regs->regs[0];
	return addresses;
}

/*
 * Readers know the off-CPU event by its name, which a stream may give late. So any BPF
 * output of that shape counts. At worst, a binary is then hit that no sample needs.
 */
static void add_off_cpu_stack(struct sample_addresses *addresses, const struct data_sample *sample)
{
	size_t size;
	const void *raw = sample->record + data_sample__raw(sample, &size);
	size_t nr_words = size / sizeof(u64);
	u64 nr;

	if (nr_words < OFF_CPU_CHAIN + 2)
		return;
	nr = data_field__u64(raw + OFF_CPU_NR_CHAIN * sizeof(u64));
	if (nr >= nr_words - OFF_CPU_CHAIN ||
	    data_field__u64(raw + OFF_CPU_CHAIN * sizeof(u64)) != PERF_CONTEXT_USER)
		return;

	addresses->pid = data_field__u32(raw + OFF_CPU_TASK * sizeof(u64));
	addresses->nr_chain = nr;
	addresses->chain = raw + OFF_CPU_CHAIN * sizeof(u64);
	addresses->ip = data_field__u64(addresses->chain + sizeof(u64));
}

void sample_addresses__add_rare(struct sample_addresses *addresses,
				const struct data_sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;

	/* A deferred callchain has no address of its own, and none of the fields below. */
	if (data_field__u32(sample->record) != PERF_RECORD_SAMPLE) {
		addresses->cpumode = PERF_RECORD_MISC_CPUMODE_UNKNOWN;
		return;
	}

	if (attr->sample_type & PERF_SAMPLE_ADDR)
		addresses->data = data_field__u64(sample->record + data_attr__places(attr).addr);
	if (sample->user_regs && attr->sample_regs_user == ARM64_LINK_REGISTER_MASK)
		addresses->link_register = data_field__u64(sample->user_regs);
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT &&
	    (attr->sample_type & PERF_SAMPLE_RAW))
		add_off_cpu_stack(addresses, sample);
}
