/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events of a recording as a set: whether they make sense, how two sets
 * compare, and how to replace a damaged set with one from another place.
 */
#ifndef __PERF_DATA_FORMAT_EVENTS_H
#define __PERF_DATA_FORMAT_EVENTS_H

#include "recording.h"

/* Return whether @recording has an event, and perf could have written each of them. */
bool data_events__are_plausible(const struct data_recording *recording);

/* Return whether the records of @a and @b have the same fields. */
bool data_attr__lays_out_alike(const struct perf_event_attr *a, const struct perf_event_attr *b);

/* Return why the samples of @recording's events can't be told apart and parsed, or NULL. */
const char *data_events__find_conflict(const struct data_recording *recording);

/* Return whether @a and @b could be two runs of one command. */
bool data_events__are_same(const struct data_recording *a, const struct data_recording *b);

/* Return whether @a and @b would parse each record alike, and give it to the same event. */
bool data_events__read_alike(const struct data_recording *a, const struct data_recording *b);

/* Replace the events of @to with those of @from, in @to's byte order. Returns 0 or -ENOMEM. */
int data_events__copy(struct data_recording *to, const struct data_recording *from);

/*
 * Replace the events of @to with those that @from's HEADER_EVENT_DESC lists, or
 * with none. @to takes the byte order of @from. Returns 0 or -ENOMEM.
 */
int data_events__from_description(struct data_recording *to, const struct data_recording *from);

/*
 * Give the events of @to the IDs at @ids, in order, if there are as many as they
 * have now. Both are in host order. Returns 0 or -ENOMEM.
 */
int data_events__renumber(struct data_recording *to, const void *ids, size_t nr_ids);

#endif /* __PERF_DATA_FORMAT_EVENTS_H */
