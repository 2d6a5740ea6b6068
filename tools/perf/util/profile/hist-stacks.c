// SPDX-License-Identifier: GPL-2.0
#include "hist-stacks.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "call-tree.h"
#include "stacks.h"
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/symbol.h"
#include "util/util.h"

/* All that entries and call graphs tell frames apart by */
struct frame_key {
	u64	dso;
	u64	start;
	u64	end;
	u64	ip;
	u64	srcline;
	u32	name;
	u32	is_inlined;
};

struct frame {
	/* The first that had the key */
	struct callchain_cursor_node	node;
	/* The entry that it was last added to, which is likely to be the next one too */
	struct hist_entry		*entry;
};

/*
 * Samples that share their own entry agree in all sort keys. If they share the frames
 * too, then so they do the entries of their callers.
 */
struct stack_key {
	u64	entry;
	u64	chain;
};

struct stack {
	struct call_stack	calls;
	u32			nr_hits;
	/* The first is the sample's own entry. */
	struct hit {
		struct hist_entry	*entry;
		struct call_tail	tail;
	} hits[];
};

struct hist_stacks {
	/* These are settled by the first sample: a pipe has no events until then. */
	bool			is_set_up;
	bool			is_used;
	bool			by_address;
	bool			resolves_at_once;

	struct profile_set	names;
	/* From a struct frame_key to a struct frame * */
	struct profile_set	frames;
	/*
	 * Lists of frames: those of an address, or of a whole callchain that is resolved at once.
	 * Beside each is the own entry of the last sample whose innermost run it was.
	 */
	struct profile_set	runs;
	/* Lists of runs, last first */
	struct profile_set	chains;
	struct stack_table	table;
	/* From a struct stack_key to a struct stack * */
	struct profile_set	stacks;

	/* A list of frames that is being made */
	u32			*ids;
	size_t			max_ids;
};

static struct frame **frame_at(const struct hist_stacks *stacks, u32 id)
{
	return profile_set__value(&stacks->frames, id);
}

static struct stack **stack_at(const struct hist_stacks *stacks, u32 id)
{
	return profile_set__value(&stacks->stacks, id);
}

void hist_stacks__delete(struct hist_stacks *stacks)
{
	if (!stacks || perf_exiting)
		return;

	for (u32 id = 0; id < stacks->frames.nr; id++) {
		struct frame *frame = *frame_at(stacks, id);

		if (frame)
			map_symbol__exit(&frame->node.ms);
		free(frame);
	}
	for (u32 id = 0; id < stacks->stacks.nr; id++) {
		struct stack *stack = *stack_at(stacks, id);

		if (stack)
			free(stack->calls.frames);
		free(stack);
	}
	profile_set__exit(&stacks->names);
	profile_set__exit(&stacks->frames);
	profile_set__exit(&stacks->runs);
	profile_set__exit(&stacks->chains);
	stack_table__exit(&stacks->table);
	profile_set__exit(&stacks->stacks);
	free(stacks->ids);
	free(stacks);
}

static bool needs_each_frame(const struct hist_entry_iter *iter)
{
	struct hists *hists = evsel__hists(iter->sample->evsel);
	struct evsel *evsel;

	if (iter->ops != &hist_iter_cumulative &&
	    (iter->ops != &hist_iter_normal || !symbol_conf.use_callchain))
		return true;

	/* An event without callchains borrows those of the others. */
	evlist__for_each_entry(iter->sample->evsel->evlist, evsel) {
		if (!evsel__has_callchain(evsel) && !evsel__is_dummy_event(evsel))
			return true;
	}

	return symbol_conf.res_sample || hists->nr_mem_stats || callchain_param.branch_callstack ||
	       perf_hpp_list__counts_branches(hists->hpp_list);
}

static void set_up(struct hist_stacks *stacks, const struct hist_entry_iter *iter)
{
	u64 branch_type = evlist__combined_branch_type(iter->sample->evsel->evlist);

	stacks->is_set_up = true;
	stacks->is_used = !needs_each_frame(iter);
	/* With -v, an entry shows an address. */
	stacks->by_address = callchain_param.key != CCKEY_FUNCTION || verbose > 0 ||
			     perf_hpp_list__sorts_by_address(&perf_hpp_list);
	/* With these, a frame has an effect on the others. */
	stacks->resolves_at_once = perf_hpp_list.parent || have_ignore_callees ||
				   branch_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

static int add_frame(struct hist_stacks *stacks, struct callchain_cursor_node *node)
{
	const struct dso *dso = node->ms.map ? map__dso(node->ms.map) : NULL;
	const struct symbol *sym = node->ms.sym;
	struct frame_key key = {};
	struct frame *frame;
	int id;

	if (dso)
		key.dso = (unsigned long)RC_CHK_ACCESS(dso);
	/* An entry in an object shows its offset. */
	if (!sym || stacks->by_address || symbol__type(sym) == STT_OBJECT) {
		key.ip = node->ip;
		key.srcline = (unsigned long)node->srcline;
	}
	/* An inlined function has another struct symbol at each address. */
	if (sym) {
		id = profile_set__add(&stacks->names, sym->name, strlen(sym->name));
		if (id < 0)
			return id;
		key.name = id + 1;
		key.start = sym->start;
		key.end = sym->end;
		key.is_inlined = symbol__inlined(sym);
	}

	id = profile_set__add(&stacks->frames, &key, sizeof(key));
	if (id < 0 || *frame_at(stacks, id))
		return id;

	frame = zalloc(sizeof(*frame));
	if (!frame)
		return -ENOMEM;
	frame->node.ip = node->ip;
	frame->node.srcline = node->srcline;
	map_symbol__copy(&frame->node.ms, &node->ms);
	*frame_at(stacks, id) = frame;
	return id;
}

/* Return the number of the run that has the frames of @cursor, or -ENOMEM. */
static int add_run(struct hist_stacks *stacks, struct callchain_cursor *cursor)
{
	if (realloc_array_as_needed(stacks->ids, stacks->max_ids, cursor->nr, NULL))
		return -ENOMEM;

	for (callchain_cursor_commit(cursor); cursor->pos < cursor->nr;
	     callchain_cursor_advance(cursor)) {
		int id = add_frame(stacks, cursor->curr);

		if (id < 0)
			return id;
		stacks->ids[cursor->pos] = id;
	}
	return profile_set__add(&stacks->runs, stacks->ids, cursor->nr * sizeof(*stacks->ids));
}

static int name_address(struct stack_table *table, const struct addr_location *al __maybe_unused,
			u64 ip __maybe_unused, struct callchain_cursor *frames)
{
	return add_run(container_of(table, struct hist_stacks, table), frames);
}

struct hist_stacks *hist_stacks__new(void)
{
	struct hist_stacks *stacks = zalloc(sizeof(*stacks));

	if (!stacks)
		return NULL;

	stacks->frames.value_size = sizeof(struct frame *);
	stacks->runs.value_size = sizeof(struct hist_entry *);
	stacks->stacks.value_size = sizeof(struct stack *);
	stack_table__init(&stacks->table, &stacks->chains, name_address);
	stacks->table.keeps_ip = true;
	return stacks;
}

static int resolve_chain(struct hist_stacks *stacks, struct hist_entry_iter *iter,
			 struct addr_location *al, int max_stack)
{
	struct callchain_cursor *cursor;
	int err, run;

	if (iter->sample->callchain && !stacks->resolves_at_once)
		return stack_table__add_callchain(&stacks->table, al->thread, iter->sample,
						  max_stack);

	cursor = get_tls_callchain_cursor();
	if (!cursor)
		return -ENOMEM;

	callchain_cursor_reset(cursor);
	err = sample__resolve_callchain(iter->sample, cursor, &iter->parent, al, max_stack);
	run = err ?: add_run(stacks, cursor);
	return run < 0 ? run : profile_set__add(&stacks->chains, &run, sizeof(run));
}

static int set_frames(struct hist_stacks *stacks, struct call_stack *calls, u32 chain)
{
	size_t nr_runs, nr, total = 0;
	const u32 *runs = profile_set__list(&stacks->chains, chain, &nr_runs);

	for (size_t i = 0; i < nr_runs; i++) {
		profile_set__list(&stacks->runs, runs[i], &nr);
		total += nr;
	}
	calls->frames = calloc(total ?: 1, sizeof(*calls->frames));
	if (!calls->frames)
		return -ENOMEM;

	while (nr_runs--) {
		const u32 *ids = profile_set__list(&stacks->runs, runs[nr_runs], &nr);

		for (size_t i = 0; i < nr; i++)
			calls->frames[calls->nr_frames++] = &(*frame_at(stacks, ids[i]))->node;
	}
	return 0;
}

static void add_hit(struct stack *stack, struct hist_entry *entry, u32 first_frame)
{
	struct hit *hit;

	/* A function that recurses counts once. */
	for (u32 i = 0; i < stack->nr_hits; i++) {
		if (stack->hits[i].entry == entry)
			return;
	}
	hit = &stack->hits[stack->nr_hits++];
	hit->entry = entry;
	hit->tail.first_frame = first_frame;
}

/* Find or make the entry of each frame of @stack. They get no weight yet. */
static int add_callers(struct stack *stack, struct hist_entry_iter *iter, struct addr_location *al)
{
	/* A caller's entry differs from the sample's own only in its place. */
	struct hist_entry wanted = *iter->he;
	struct perf_sample weightless = *iter->sample;

	weightless.period = 0;
	al->latency = 0;

	for (u32 i = 0; i < stack->calls.nr_frames; i++) {
		struct frame *frame = container_of(stack->calls.frames[i], struct frame, node);

		if (!fill_callchain_info(al, &frame->node, iter->hide_unresolved))
			break;

		wanted.ip = al->addr;
		wanted.ms.map = al->map;
		wanted.ms.sym = al->sym;
		if (!frame->entry || frame->entry->hists != wanted.hists ||
		    hist_entry__cmp(frame->entry, &wanted)) {
			frame->entry = hists__add_entry(wanted.hists, al, iter->parent, NULL, NULL,
							NULL, &weightless, /*sample_self=*/false);
			if (!frame->entry)
				return -ENOMEM;
		}
		add_hit(stack, frame->entry, i);
	}
	return 0;
}

static struct stack *new_stack(struct hist_stacks *stacks, struct hist_entry_iter *iter,
			       struct addr_location *al, u32 chain)
{
	bool has_callers = iter->ops == &hist_iter_cumulative;
	struct call_stack calls = {};
	struct stack *stack;

	if (set_frames(stacks, &calls, chain))
		return NULL;

	stack = malloc(sizeof(*stack) + (1 + has_callers * calls.nr_frames) * sizeof(struct hit));
	if (!stack)
		goto out_free;

	*stack = (struct stack) { .calls = calls };
	add_hit(stack, iter->he, 0);
	if (has_callers && add_callers(stack, iter, al))
		goto out_free;

	stack = realloc(stack, sizeof(*stack) + stack->nr_hits * sizeof(struct hit)) ?: stack;
	for (u32 i = 0; symbol_conf.use_callchain && calls.nr_frames && i < stack->nr_hits; i++) {
		stack->hits[i].tail.stack = &stack->calls;
		call_tree__add_tail(stack->hits[i].entry->callchain, &stack->hits[i].tail);
	}
	return stack;

out_free:
	free(calls.frames);
	free(stack);
	return NULL;
}

static void add_weight(struct stack *stack, u64 period, u64 latency)
{
	stack->calls.period += period;
	stack->calls.count++;

	for (u32 i = 0; i < stack->nr_hits; i++) {
		struct hist_entry *entry = stack->hits[i].entry;

		/* The sample's own entry has got these with the rest of its sums. */
		if (i) {
			entry->stat_acc->period += period;
			entry->stat_acc->latency += latency;
		}
		if (symbol_conf.use_callchain && stack->calls.nr_frames) {
			entry->callchain->node.children_hit += period;
			entry->callchain->node.children_count++;
		}
	}
}

static struct hist_entry *add_own_entry(struct hist_stacks *stacks, struct hist_entry_iter *iter,
					struct addr_location *al, u32 chain)
{
	struct hists *hists = evsel__hists(iter->sample->evsel);
	struct hist_entry *none = NULL, **last = &none;
	size_t nr;
	const u32 *runs = profile_set__list(&stacks->chains, chain, &nr);

	if (nr)
		last = profile_set__value(&stacks->runs,
					  runs[callchain_param.order == ORDER_CALLEE ? nr - 1 : 0]);
	if (*last && (*last)->hists == hists)
		hists->likely_entry = *last;

	*last = hists__add_entry(hists, al, iter->parent, NULL, NULL, NULL, iter->sample,
				 /*sample_self=*/true);
	return *last;
}

int hist_stacks__add(struct hist_stacks *stacks, struct hist_entry_iter *iter,
		     struct addr_location *al, int max_stack, void *arg)
{
	struct perf_sample *sample = iter->sample;
	struct stack_key key;
	int chain, id, err;
	u64 latency;

	if (!stacks->is_set_up)
		set_up(stacks, iter);
	if (!stacks->is_used)
		return hist_entry_iter__add(iter, al, max_stack, arg);

	chain = resolve_chain(stacks, iter, al, max_stack);
	if (chain < 0)
		return chain;

	iter->he = add_own_entry(stacks, iter, al, chain);
	if (!iter->he)
		return -ENOMEM;
	hists__inc_nr_samples(iter->he->hists, iter->he->filtered);
	err = iter->add_entry_cb(iter, al, /*single=*/true, arg);
	if (err)
		return err;

	key = (struct stack_key) { (unsigned long)iter->he, chain };
	id = profile_set__add(&stacks->stacks, &key, sizeof(key));
	if (id < 0)
		return id;

	latency = al->latency;
	if (!*stack_at(stacks, id))
		*stack_at(stacks, id) = new_stack(stacks, iter, al, chain);
	if (!*stack_at(stacks, id))
		return -ENOMEM;

	add_weight(*stack_at(stacks, id), sample->period, latency);
	return 0;
}
