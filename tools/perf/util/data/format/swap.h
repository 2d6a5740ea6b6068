/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Convert the byte order of a recording's parts in place, as the layout tables
 * describe them. The result is what a perf of the other order could have written,
 * and converting it again gives back the original.
 *
 * With @to_host the bytes are in the other order and end up in the host's.
 * Without it, the reverse. They may be at any alignment.
 *
 * A tracepoint's raw payload and the tracing data keep their order, which the
 * latter states. That counts as converted.
 */
#ifndef __PERF_DATA_FORMAT_SWAP_H
#define __PERF_DATA_FORMAT_SWAP_H

#include <stddef.h>

#include "layout.h"

struct data_recording;

/*
 * Convert an attr of @size bytes. Returns 0 if all was converted, a mask of enum
 * data_unknown for the parts that were left as they were, or -EINVAL if the bytes
 * are malformed, in which case none has changed.
 */
int data_swap__attr(void *attr, size_t size, bool to_host);

/*
 * Convert a record with its header, but neither compressed data nor a payload.
 * Returns what data_swap__attr() does.
 */
int data_swap__record(const struct data_recording *recording, void *record, bool to_host);

/* Convert the contents of @feature. Returns what data_swap__attr() does. */
int data_swap__feature(const struct data_recording *recording, int feature,
		       void *bytes, size_t size, bool to_host);

/*
 * Swap each word of the user stack in @sample, whose fields are in host order.
 * That spoils what is not a word, but it is what an unwinder needs.
 */
void data_swap__user_stack(const struct data_recording *recording, void *sample);

#endif /* __PERF_DATA_FORMAT_SWAP_H */
