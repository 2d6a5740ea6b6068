/* SPDX-License-Identifier: GPL-2.0 */
/* The small stages that only perf data pack has. Each returns the stage on @input, or NULL. */
#ifndef __PERF_DATA_CMD_PACK_STAGES_H
#define __PERF_DATA_CMD_PACK_STAGES_H

#include <stdbool.h>

struct data_needs;
struct data_source;

/* Change nothing, and set *@found if a process has a jitdump that is yet to be injected. */
struct data_source *data_jitdump_watch__new(struct data_source *input, bool *found);

/* Change nothing, but fail on AUX data, which can't be decoded without the code. */
struct data_source *data_no_aux__new(struct data_source *input);

/* Give the mappings of each of @needs the path that binary_need__bundled_path() has for it. */
struct data_source *data_bundled_paths__new(struct data_source *input,
					    const struct data_needs *needs);

#endif /* __PERF_DATA_CMD_PACK_STAGES_H */
