/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader only finds where each part of a recording is. These hold what is
 * inside against the layout tables, and report to the reader's problems.
 */
#ifndef __PERF_DATA_FORMAT_VERIFY_H
#define __PERF_DATA_FORMAT_VERIFY_H

#include "reader.h"
#include "walk.h"

/* A file's sections, attrs and features. Call it before the first record is read. */
void data_verify__sections(struct data_reader *reader);

/* Report what @walk has found in @record. Fails only if it doesn't fit its layout. */
int data_verify__report_record(struct data_reader *reader, const struct data_walk *walk,
			       const struct data_record *record);

/* Read what follows a TRACING_DATA record into @data, for the caller to free, and verify it. */
int data_verify__tracing_data(struct data_reader *reader, const struct data_record *record,
			      struct data_blob *data);

#endif /* __PERF_DATA_FORMAT_VERIFY_H */
