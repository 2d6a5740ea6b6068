/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each mapping the build ID that choice.h picks, in the table or in its
 * MMAP2 record. Hand it a recording's mappings, forks and recorded IDs as they come.
 *
 * An ID depends on what else is mapped at its path, which a stream shows only bit by
 * bit. A file can be looked ahead in. Since that seldom changes anything, a caller
 * that can write its output again may have the IDs guessed instead, and check the
 * guesses at the end.
 */
#ifndef __PERF_DATA_BUILD_IDS_IDS_H
#define __PERF_DATA_BUILD_IDS_IDS_H

#include "choice.h"

struct data_source;
struct perf_record_fork;

/* An MMAP or MMAP2 record. */
struct inject_mapping {
	/* NULL for memory that no binary backs, and for a guest's */
	struct inject_binary	*binary;
	pid_t			pid;
	bool			in_kernel;
	bool			in_guest;
	u64			start;
	u64			last;
};

/* Each function that returns an int gives 0, or -errno after a message. */

/* Take over the table in the stage's recording. */
int inject_ids__take_table(struct inject_ids *ids);
/* Learn all mappings first, from @ahead, which is another pass over the input. */
int inject_ids__look_ahead(struct inject_ids *ids, struct data_source *ahead);
/* End the guessing once the input has ended, and set ids->guessed_wrong. */
void inject_ids__check_guesses(struct inject_ids *ids);
/* Store what a file's table waits for. */
int inject_ids__finish(struct inject_ids *ids);

int inject_ids__add_build_id(struct inject_ids *ids, const union perf_event *event);
int inject_ids__add_fork(struct inject_ids *ids, const struct perf_record_fork *fork);
int inject_ids__add_mapping(struct inject_ids *ids, const union perf_event *event,
			    struct inject_mapping *mapping);

/* Returns @event, or a copy with @binary's ID that lasts until the next call. */
const union perf_event *inject_ids__rewrite(struct inject_ids *ids, const union perf_event *event,
					    struct inject_binary *binary);

/* Errors are left in the stage. */
void inject_ids__hit(struct inject_ids *ids, struct inject_binary *binary);
void inject_ids__hit_all(struct inject_ids *ids);

/* A guest's paths and pids are not the host's, so its records pass unchanged. */
static inline bool inject_ids__is_guest(u16 misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	return misc == PERF_RECORD_MISC_GUEST_KERNEL || misc == PERF_RECORD_MISC_GUEST_USER;
}

#endif /* __PERF_DATA_BUILD_IDS_IDS_H */
