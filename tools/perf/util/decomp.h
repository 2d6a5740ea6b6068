/* SPDX-License-Identifier: GPL-2.0 */
/* Unpacking a compressed record into a buffer that grows to fit. */
#ifndef __PERF_DECOMP_H
#define __PERF_DECOMP_H

#include <stddef.h>

struct decomp;
struct decomp_data;

struct decomp *decomp__new(struct decomp_data *data, const void *src, size_t src_size,
			   size_t expected_max);

#endif /* __PERF_DECOMP_H */
