/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that has a file written compressed, or not, whatever its input was.
 *
 * The writer compresses from the first container on. So this stage takes the
 * input's containers away, and may put one of its own in front of all records. It
 * comes before the stage for an older perf, which has to see that container.
 */
#ifndef __PERF_DATA_STAGE_COMPRESSION_H
#define __PERF_DATA_STAGE_COMPRESSION_H

#include "util/data/io/source.h"

/* Return the stage on @input, or NULL. The level is among the writer's options. */
struct data_source *data_compression__new(struct data_source *input, bool compresses);

#endif /* __PERF_DATA_STAGE_COMPRESSION_H */
