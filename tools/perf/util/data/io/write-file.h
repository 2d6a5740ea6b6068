/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the file format keeps the header, the events and the features. The writer
 * puts the records at data_write_file__data_offset(), and then has the rest
 * written around them.
 */
#ifndef __PERF_DATA_IO_WRITE_FILE_H
#define __PERF_DATA_IO_WRITE_FILE_H

#include "sink.h"
#include "util/data/format/recording.h"

/* Return the first offset for the data that leaves room for @recording's events in front. */
u64 data_write_file__data_offset(const struct data_recording *recording);

/*
 * Write the description of @recording, which is in host order, around the section
 * @data, and flush. Returns 0, or a negative errno after a message.
 */
int data_write_file__description(struct data_sink *sink, const struct data_recording *recording,
				 struct perf_file_section data);

#endif /* __PERF_DATA_IO_WRITE_FILE_H */
