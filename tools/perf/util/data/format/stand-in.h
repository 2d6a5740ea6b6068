/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracing data for a recording that has lost its own. Stock perf refuses a
 * tracepoint that has no format, so each gets one with no fields.
 */
#ifndef __PERF_DATA_FORMAT_STAND_IN_H
#define __PERF_DATA_FORMAT_STAND_IN_H

#include "recording.h"

/* A tracepoint prints this if its format is a stand-in. */
#define DATA_LOST_FORMAT "[format lost]"

/* Return whether a tracepoint of @recording has no format in its tracing data. */
bool data_stand_in__is_needed(const struct data_recording *recording);

/* Return whether the tracing data of @recording is a stand-in. */
bool data_stand_in__is_in(const struct data_recording *recording);

/*
 * Replace the tracing data of @recording, which is in host order. @is_foreign
 * says that its samples' raw data is not. Returns 0 or -ENOMEM.
 */
int data_stand_in__add(struct data_recording *recording, bool is_foreign);

#endif /* __PERF_DATA_FORMAT_STAND_IN_H */
