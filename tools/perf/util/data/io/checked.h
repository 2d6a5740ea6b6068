/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source at the head of most lists: a recording's valid records, in its own
 * byte order. It has the verdict of 'perf data check', and leaves out a malformed
 * feature after a warning.
 */
#ifndef __PERF_DATA_IO_CHECKED_H
#define __PERF_DATA_IO_CHECKED_H

#include "files.h"
#include "source.h"

enum data_on_damage {
	/* Report the first error, and fail. */
	DATA_DAMAGE_FAILS,
	/* In a stream, report it and go on with what is intact. A file fails as above. */
	DATA_DAMAGE_IS_SKIPPED,
};

/*
 * Return a source for @files, or NULL if all that is outside the records shows an
 * error already. Problems go to @problems. Both must outlive the source.
 */
struct data_source *data_checked__new(struct data_files *files, struct data_problems *problems,
				      enum data_on_damage on_damage);

#endif /* __PERF_DATA_IO_CHECKED_H */
