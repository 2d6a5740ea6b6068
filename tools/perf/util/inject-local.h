/* SPDX-License-Identifier: GPL-2.0 */
/* The build IDs that this machine can vouch for. */
#ifndef __PERF_INJECT_LOCAL_H
#define __PERF_INJECT_LOCAL_H

#include <stdbool.h>
#include <sys/types.h>

struct build_id;

/* Where a recording was made. NULL for what it does not say. */
struct inject_origin {
	const char		*arch;
	const char		*release;
	const struct build_id	*kernel_id;
};

/* Leaves @id alone unless what @pid mapped as @name can be what this machine has. */
void inject_local__read_id(const struct inject_origin *origin, const char *name, bool in_kernel,
			   pid_t pid, struct build_id *id);

#endif /* __PERF_INJECT_LOCAL_H */
