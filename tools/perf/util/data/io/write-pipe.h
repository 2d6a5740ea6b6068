/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the pipe format tells of events and features: in records, ahead of the rest.
 * The writer calls data_write_pipe__start() before the first record.
 */
#ifndef __PERF_DATA_IO_WRITE_PIPE_H
#define __PERF_DATA_IO_WRITE_PIPE_H

#include "sink.h"
#include "util/data/format/recording.h"

/*
 * Write the header, and the description of @recording unless that comes as records
 * anyway. Returns 0, or a negative errno after a message.
 */
int data_write_pipe__start(struct data_sink *sink, const struct data_recording *recording);

/* Write the record for @feature of @recording, or warn that it is too large for one. */
void data_write_pipe__feature(struct data_sink *sink, const struct data_recording *recording,
			      int feature);

#endif /* __PERF_DATA_IO_WRITE_PIPE_H */
