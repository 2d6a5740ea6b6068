/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writers of a profile that has samples. Each returns 0 or a negative errno, with
 * no message. The caller flushes @out, and checks it for errors.
 */
#ifndef __PERF_PROFILE_WRITE_H
#define __PERF_PROFILE_WRITE_H

#include <stdio.h>

struct profile;

/* Write "thread;outer;...;leaf weight" for each stack of the first event that has samples. */
int profile__write_folded(struct profile *profile, FILE *out);

/* Write pprof's gzipped profile.proto. It needs PROFILE_ADDRESSES, and a perf with zlib. */
int profile__write_pprof(struct profile *profile, FILE *out);

/* Write a flame graph, as one page that needs nothing else. It needs PROFILE_LINES. */
int profile__write_html(struct profile *profile, FILE *out);

#endif /* __PERF_PROFILE_WRITE_H */
