/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that gives any recording as this perf would have written it on this
 * machine: in host order, and with current layouts. What already is so passes
 * untouched. Every other stage comes after this one.
 *
 *	files = data_files__open(path, force, &problems);
 *	source = data_native__open(files, &problems);
 */
#ifndef __PERF_DATA_STAGE_NATIVE_H
#define __PERF_DATA_STAGE_NATIVE_H

#include "util/data/io/files.h"
#include "util/data/io/source.h"

enum data_purpose {
	/* What can't be given the host's byte order is left out, with a warning. */
	DATA_FOR_WRITING,
	/*
	 * The records are parsed, and never written. So unknown ones pass to be counted,
	 * user stacks are made fit to unwind, and legacy build IDs keep all their bytes.
	 */
	DATA_FOR_ANALYSIS,
	/* As for writing, but with no warning, since another pass gives those. */
	DATA_FOR_LOOKING_AHEAD,
};

/*
 * Return the stage on @input, which gives valid records, or NULL. Its recording
 * knows the events at once, even those of a stream.
 */
struct data_source *data_native__new(struct data_source *input, enum data_purpose purpose);

/*
 * Return the native records of @files for writing, or NULL. They fail at any damage.
 * @files may be NULL. It and @problems must outlive the source.
 */
struct data_source *data_native__open(struct data_files *files, struct data_problems *problems);

/* Have @source, which is this stage, treat user stacks as it does for analysis. */
void data_native__keep_stacks_unwindable(struct data_source *source);

/* Return the description as it was recorded, of a source that this stage is. */
const struct data_recording *data_native__recorded(const struct data_source *source);

#endif /* __PERF_DATA_STAGE_NATIVE_H */
