/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording calls its events. */
#ifndef __PERF_DATA_FORMAT_EVENT_NAMES_H
#define __PERF_DATA_FORMAT_EVENT_NAMES_H

struct data_recording;

/* One for each event, NULL where it has none. Returns NULL if out of memory. */
char **data_event_names__new(const struct data_recording *recording);
void data_event_names__delete(char **names, const struct data_recording *recording);

#endif /* __PERF_DATA_FORMAT_EVENT_NAMES_H */
