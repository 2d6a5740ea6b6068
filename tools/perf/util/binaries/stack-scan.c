// SPDX-License-Identifier: GPL-2.0
#include "stack-scan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>

#include "util/dso.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/thread.h"

#define NR_PROCESSES	64
#define OFFERED_BITS	16
/* Unwinding a sample costs about as much as listing this many mappings. */
#define RANGES_PER_UNWIND 256
/* Each word moves the earlier ones up by this many bits, so that four make a context. */
#define CONTEXT_SHIFT	16

struct mapped_code {
	u64		start, end;
	struct dso	*dso;
};

/* The executable mappings of one process, in the order of their addresses */
struct process_code {
	pid_t				pid;
	u64				epoch;
	struct mapped_code		*ranges;
	size_t				nr, room;
	/* The number of samples since the list became out of date */
	size_t				nr_missed;
};

/* Both tables are caches of a fixed size: a miss only costs time. */
struct stack_scan {
	struct process_code	processes[NR_PROCESSES];
	u64			offered[1 << OFFERED_BITS];
};

/* One pass over a stack */
struct pass {
	struct stack_scan		*scan;
	const struct process_code	*code;
	bool				has_news;
	/* A hash of the last few words that point into code, and of their distances */
	u64				context;
	size_t				last_index;
};

struct stack_scan *stack_scan__new(void)
{
	return zalloc(sizeof(struct stack_scan));
}

void stack_scan__delete(struct stack_scan *scan)
{
	for (int i = 0; scan && i < NR_PROCESSES; i++)
		free(scan->processes[i].ranges);
	free(scan);
}

static int add_range(struct map *map, void *arg)
{
	struct process_code *code = arg;

	if (!map__dso(map) || !(map__prot(map) & PROT_EXEC))
		return 0;

	if (code->nr == code->room) {
		size_t room = 2 * code->room + 8;
		void *ranges = reallocarray(code->ranges, room, sizeof(*code->ranges));

		if (!ranges)
			return -ENOMEM;
		code->ranges = ranges;
		code->room = room;
	}
	code->ranges[code->nr++] = (struct mapped_code) {
		map__start(map), map__end(map), map__dso(map)
	};
	return 0;
}

/* Return the list of the process of @thread, or NULL if there is none to be had. */
static const struct process_code *code_of(struct stack_scan *scan, struct thread *thread, u64 epoch)
{
	struct process_code *code = &scan->processes[(u32)thread__pid(thread) % NR_PROCESSES];

	if (code->pid == thread__pid(thread) && code->epoch == epoch)
		return code;
	/* A JIT maps each of its functions. Listing them all anew each time would be quadratic. */
	if (code->pid == thread__pid(thread) && code->nr_missed++ < code->nr / RANGES_PER_UNWIND)
		return NULL;

	code->nr_missed = 0;
	code->pid = thread__pid(thread);
	code->epoch = 0;
	code->nr = 0;
	if (maps__for_each_map(thread__maps(thread), add_range, code))
		return NULL;
	code->epoch = epoch;
	return code;
}

static struct dso *dso_at(const struct process_code *code, u64 address)
{
	size_t low = 0, high = code->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address < code->ranges[middle].start)
			high = middle;
		else if (address >= code->ranges[middle].end)
			low = middle + 1;
		else
			return code->ranges[middle].dso;
	}
	return NULL;
}

static void see_word(struct pass *pass, u64 word, size_t index)
{
	struct dso *dso = dso_at(pass->code, word);
	u64 *offered;

	if (!dso)
		return;
	pass->context = pass->context << CONTEXT_SHIFT ^ word ^
			(u64)hash_64(word ^ (u64)(index - pass->last_index) << 48, 32) << 32;
	pass->last_index = index;
	if (dso__hit(dso))
		return;

	offered = &pass->scan->offered[hash_64(pass->context, OFFERED_BITS)];
	pass->has_news |= *offered != pass->context;
	*offered = pass->context;
}

bool stack_scan__has_news(struct stack_scan *scan, struct thread *thread,
			  struct perf_sample *sample, u64 epoch)
{
	struct pass pass = { .scan = scan, .code = code_of(scan, thread, epoch) };
	const struct regs_dump *regs = sample->user_regs;
	const struct stack_dump *stack = &sample->user_stack;
	u64 first, span;

	if (!pass.code || !pass.code->nr)
		return !pass.code;

	/* The link register holds a caller that is not on the stack yet. */
	for (unsigned int i = 0; i < hweight64(regs->mask); i++)
		see_word(&pass, regs->regs[i], i);

	if (regs->abi == PERF_SAMPLE_REGS_ABI_32) {
		for (size_t i = 0; i < stack->size / sizeof(u32); i++)
			see_word(&pass, ((const u32 *)(const void *)stack->data)[i], i);
		return pass.has_news;
	}

	/* Most words are small numbers or addresses on the stack. */
	first = pass.code->ranges[0].start;
	span = pass.code->ranges[pass.code->nr - 1].end - first;
	for (size_t i = 0; i < stack->size / sizeof(u64); i++) {
		u64 word = ((const u64 *)(const void *)stack->data)[i];

		if (word - first < span)
			see_word(&pass, word, i);
	}
	return pass.has_news;
}
