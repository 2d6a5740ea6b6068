/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples will show as addresses, why, and what to do about it. pack and
 * 'check --symbols' both go by this rule: a profile is complete if no file that it needs is
 * missing, and no more than 5% of its samples lack a name. System libraries that merely
 * lack their local symbols, and the first 10 stray addresses, do not count against it.
 *
 * Set the lack of each need before these calls.
 */
#ifndef __PERF_DATA_CMD_GAPS_H
#define __PERF_DATA_CMD_GAPS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct binary_need;
struct data_needs;

/* Return how many of the samples that were taken in @need will show as addresses. */
u64 binary_need__nr_addresses(const struct binary_need *need);

/* Return the same for all samples. */
u64 data_gaps__nr_addresses(const struct data_needs *needs);

/* Return whether the profile is complete. */
bool data_gaps__is_complete(const struct data_needs *needs);

/*
 * Print the shares, their causes and the next steps to @out, unless there is little
 * to say. @input is the name of the recording, or NULL if there is only one.
 */
void data_gaps__print(const struct data_needs *needs, const char *input, FILE *out);

#endif /* __PERF_DATA_CMD_GAPS_H */
