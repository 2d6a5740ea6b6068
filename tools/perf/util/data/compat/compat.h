/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that fits a recording to what an older perf knows. It converts what it
 * can, and refuses by name what that perf would misread. It changes the description
 * after the last record, so its output has to be a file.
 */
#ifndef __PERF_DATA_COMPAT_COMPAT_H
#define __PERF_DATA_COMPAT_COMPAT_H

#include "versions.h"
#include "util/data/io/source.h"

/* Return the stage on @input for the perf of @version, or NULL. */
struct data_source *data_compat__new(struct data_source *input, const struct data_version *version);

/* List on stderr what @source, which is this stage, has dropped or changed. */
void data_compat__report(const struct data_source *source);

#endif /* __PERF_DATA_COMPAT_COMPAT_H */
