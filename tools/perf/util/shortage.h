/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lookup takes a file that it can't read for one that is not there, and goes on
 * without the names. If perf has only run out of descriptors or memory, that is a
 * wrong result. The place that fails notes it here, and the command then fails.
 */
#ifndef __PERF_SHORTAGE_H
#define __PERF_SHORTAGE_H

/*
 * Note that reading @what failed with the errno @err, which may have either sign.
 * Other causes than a shortage are ignored. errno is left as it is.
 */
void shortage__note(int err, const char *what);

/* Return the first shortage as a negative errno, or 0. It is printed once. */
int shortage__report(void);

#endif /* __PERF_SHORTAGE_H */
