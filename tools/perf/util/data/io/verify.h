/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hold what a reader finds to the rules of data/format/rules.h, and report each
 * breach, and all that is unknown, to the reader's problems.
 *
 * Call data_verify__sections() before the first record is read, and
 * data_verify__record() for each record.
 */
#ifndef __PERF_DATA_IO_VERIFY_H
#define __PERF_DATA_IO_VERIFY_H

#include "reader.h"
#include "util/data/format/rules.h"

/*
 * Verify a file's sections, attrs and features. With @leaves_out, a malformed
 * feature is taken out of the reader's recording.
 */
void data_verify__sections(struct data_reader *reader, bool leaves_out);

/* Report @breach, or else what is unknown, after @rules has judged @record. */
void data_verify__report(struct data_reader *reader, const struct data_rules *rules,
			 const struct data_record *record, enum data_breach breach);

/* Judge @record, report what is to be said about it, and return the breach. */
static inline enum data_breach data_verify__record(struct data_reader *reader,
						   struct data_rules *rules,
						   const struct data_record *record)
{
	enum data_breach breach = data_rules__record(rules, record);

	if (unlikely(breach || rules->walk.unknown))
		data_verify__report(reader, rules, record, breach);
	return breach;
}

/* Verify what only the end of the records shows. Returns 0, or an error that is reported. */
int data_verify__end(struct data_reader *reader);

/*
 * Read the payload of the TRACING_DATA @record into @data, whose bytes the caller
 * frees in any case, and verify it. Returns 0, DATA_BREACH_FEATURE if it is
 * malformed, or an error if it can't be read. Both have been reported.
 */
int data_verify__tracing_data(struct data_reader *reader, const struct data_record *record,
			      struct data_blob *data);

#endif /* __PERF_DATA_IO_VERIFY_H */
