/* SPDX-License-Identifier: GPL-2.0 */
/* Edit the events of a recording that is in host order, on its way out. */
#ifndef __PERF_DATA_FORMAT_DESCRIBE_H
#define __PERF_DATA_FORMAT_DESCRIBE_H

#include "recording.h"

#define DATA_MAGIC 0x32454c4946524550ULL	/* "PERFILE2" */

/* The attr's bytes, cut or zero-extended to @size, which they then state. */
void data_event__format_attr(const struct data_event *event, void *bytes, size_t size);

/* Store a change to event->attr. The attr grows only if the change needs that. */
int data_event__store_attr(struct data_event *event);

size_t data_recording__max_attr_size(const struct data_recording *recording);

/* Write HEADER_EVENT_DESC from the events, and a name for each. For NULL, perf makes one up. */
int data_recording__describe(struct data_recording *recording, const char *const *names);

#endif /* __PERF_DATA_FORMAT_DESCRIBE_H */
