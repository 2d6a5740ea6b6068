/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Learning from a recording where and when it was made. Call data_provenance__init(), and
 * then data_provenance__see() for each span of a pass over native records. A span may be
 * seen more than once.
 */
#ifndef __PERF_DATA_STAGE_PROVENANCE_H
#define __PERF_DATA_STAGE_PROVENANCE_H

#include "util/binaries/provenance.h"

struct data_files;
struct data_recording;
struct data_span;

/* Take what the header of @recording says, and the date of its @files, which may be NULL. */
void data_provenance__init(struct provenance *provenance, const struct data_recording *recording,
			   const struct data_files *files);

/* Take what @span says. */
void data_provenance__see(struct provenance *provenance, const struct data_recording *recording,
			  const struct data_span *span);

/* See all of @files, which must not be a pipe, in a pass of its own. Damage only ends it. */
void data_provenance__read_all(struct provenance *provenance, struct data_files *files);

#endif /* __PERF_DATA_STAGE_PROVENANCE_H */
