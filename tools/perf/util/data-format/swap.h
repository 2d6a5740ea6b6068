/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Convert the byte order of a recording's parts in place, as the layout tables
 * describe them. Unlike a perf_session's swapping this leaves bytes that a perf
 * of the other order could have written, and doing it twice changes nothing.
 *
 * With @to_host the bytes are in the other order and end up in the host's;
 * without, the reverse. They may be at any alignment.
 *
 * Each function returns
 *   0       if all was converted,
 *   > 0     a mask of enum data_unknown, if some parts were left as they were,
 *   -EINVAL if the bytes are malformed, in which case none has changed.
 *
 * A tracepoint's raw payload and the tracing data keep their order, which the
 * latter states; that counts as converted.
 */
#ifndef __PERF_DATA_FORMAT_SWAP_H
#define __PERF_DATA_FORMAT_SWAP_H

#include <stddef.h>

#include "layout.h"

struct data_recording;

int data_swap__attr(void *attr, size_t size, bool to_host);
/* Header included, but not compressed data, nor the payload after AUXTRACE or TRACING_DATA. */
int data_swap__record(const struct data_recording *recording, void *record, bool to_host);
int data_swap__feature(const struct data_recording *recording, int feature,
		       void *bytes, size_t size, bool to_host);

#endif /* __PERF_DATA_FORMAT_SWAP_H */
