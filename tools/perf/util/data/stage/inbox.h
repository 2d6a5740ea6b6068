/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source that is fed by hand. A perf_session pushes its records at a tool, and
 * this is how such a tool puts them into a list of stages.
 *
 * Put one record in, and then pull the list until it pauses, as data_writer__pump()
 * does. The record is not copied, and has to last until then.
 */
#ifndef __PERF_DATA_STAGE_INBOX_H
#define __PERF_DATA_STAGE_INBOX_H

#include "util/data/io/source.h"

/*
 * Return an empty inbox, or NULL. It has the name of @like, and a copy of its
 * description unless that is to come as records. @like stays the caller's.
 */
struct data_source *data_inbox__new(const struct data_source *like);

/* Have @inbox give @record next. Returns 0, or a negative errno after a message. */
int data_inbox__put(struct data_source *inbox, const void *record);

/* Do the same with a piece of the last record's payload. Tracing data has to be whole. */
int data_inbox__put_payload(struct data_source *inbox, const void *bytes, size_t size);

/* Have @inbox end with @err, which is 0 or an error that has been reported. */
void data_inbox__end(struct data_source *inbox, int err);

#endif /* __PERF_DATA_STAGE_INBOX_H */
