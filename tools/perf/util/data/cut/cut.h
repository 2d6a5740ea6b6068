/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that cuts a recording down to some of its samples, and to what it takes
 * for those to read as they do in the whole.
 *
 * A first pass finds out what the samples need, in plan.c. The stage
 * then lets that through, and trims the header.
 */
#ifndef __PERF_DATA_CUT_CUT_H
#define __PERF_DATA_CUT_CUT_H

#include "util/data/stage/origin.h"
#include "selection.h"

/*
 * Return the records of @origin that @selection leaves. Returns NULL after a message,
 * also if that is no sample. Both must outlive the source.
 */
struct data_source *data_cut__open(struct data_origin *origin,
				   const struct data_selection *selection);

#endif /* __PERF_DATA_CUT_CUT_H */
