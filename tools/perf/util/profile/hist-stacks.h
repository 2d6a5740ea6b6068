/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds samples to the hists of perf report, with the result of hist_entry_iter__add().
 * That looks up an entry and extends a call graph for each frame of each sample. Here
 * the entries are looked up once for each distinct stack, and call-tree.h makes the graphs.
 *
 * Entries are not to be deleted or collapsed until the last sample has been added. The
 * table must outlive the last sorting of the entries, and not the session.
 */
#ifndef __PERF_PROFILE_HIST_STACKS_H
#define __PERF_PROFILE_HIST_STACKS_H

struct addr_location;
struct hist_entry_iter;
struct hist_stacks;

struct hist_stacks *hist_stacks__new(void);
void hist_stacks__delete(struct hist_stacks *stacks);

/*
 * Stands in for hist_entry_iter__add(), and calls it in the modes that need each frame of
 * each sample. In the others, the callback of @iter gets only the sample's own entry.
 */
int hist_stacks__add(struct hist_stacks *stacks, struct hist_entry_iter *iter,
		     struct addr_location *al, int max_stack, void *arg);

#endif /* __PERF_PROFILE_HIST_STACKS_H */
