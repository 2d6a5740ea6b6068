/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Build and edit a recording's description, which is its events and features.
 *
 * A file's description is built with data_recording__add_event(). A stream's
 * grows as its records are passed to data_recording__learn(). The functions
 * after that one take a recording that is in host order.
 */
#ifndef __PERF_DATA_FORMAT_DESCRIBE_H
#define __PERF_DATA_FORMAT_DESCRIBE_H

#include "record.h"

/*
 * Add an event with a copy of @attr and @ids, which are in the recording's byte
 * order. Returns the event, or NULL if memory ran out.
 */
struct data_event *data_recording__add_event(struct data_recording *recording,
					     const void *attr, size_t attr_size,
					     const void *ids, size_t nr_ids);

/* Give @event an @id that no event has, in host order. Returns 0 or -ENOMEM. */
int data_recording__add_id(struct data_recording *recording, struct data_event *event, u64 id);

/*
 * Add what @record says to @recording, if it is an ATTR or a FEATURE record.
 * Returns 0, -ENOMEM, -E2BIG for one event too many, or -EINVAL if it is too short.
 */
int data_recording__learn(struct data_recording *recording, const struct data_record *record);

/* Give the empty @to the events and features of @from. Returns 0 or -ENOMEM. */
int data_recording__copy(struct data_recording *to, const struct data_recording *from);

/* Write the attr of @event to @bytes, cut or zero-extended to @size, which it then states. */
void data_event__format_attr(const struct data_event *event, void *bytes, size_t size);

/* Store a change to event->attr, which grows only if the change needs it. Returns 0 or -ENOMEM. */
int data_event__store_attr(struct data_event *event);

/* State the first and the last sample's time, or none if @first is 0. Returns 0 or -ENOMEM. */
int data_recording__set_sample_times(struct data_recording *recording, u64 first, u64 last);

/* Take away each feature that should be a string and has no bytes, which perf 7.3 refuses. */
void data_recording__drop_empty_strings(struct data_recording *recording);

/* Return the size of the largest attr of @recording. */
size_t data_recording__max_attr_size(const struct data_recording *recording);

/*
 * Write HEADER_EVENT_DESC from the events and one of @names for each. perf makes
 * up a name where that is NULL. Returns 0 or -ENOMEM.
 */
int data_recording__describe(struct data_recording *recording, const char *const *names);

#endif /* __PERF_DATA_FORMAT_DESCRIBE_H */
