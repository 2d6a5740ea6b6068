/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording calls its events, according to its HEADER_EVENT_DESC. Get the names
 * with data_event_names__new(), and look one up by the index of its event.
 */
#ifndef __PERF_DATA_FORMAT_EVENT_NAMES_H
#define __PERF_DATA_FORMAT_EVENT_NAMES_H

struct data_recording;

/* Return an array with each event's name or NULL, or NULL if memory ran out. */
char **data_event_names__new(const struct data_recording *recording);

/* Free @names, which may be NULL. */
void data_event_names__delete(char **names, const struct data_recording *recording);

#endif /* __PERF_DATA_FORMAT_EVENT_NAMES_H */
