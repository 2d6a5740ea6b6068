/* SPDX-License-Identifier: GPL-2.0 */
/* Putting one recording, and the files that it needs, into the folder of a bundle. */
#ifndef __PERF_DATA_CMD_PACK_INPUT_H
#define __PERF_DATA_CMD_PACK_INPUT_H

#include "pack-folder.h"

struct pack_input {
	const char			*name;
	/* Its place among the inputs of a merge */
	size_t				index;
	/* NULL for all samples */
	const struct data_selection	*selection;
	/* The folder of the bundle that gets its JIT maps' paths, or "" for the top one */
	const char			*jit_folder;
	/* It is a folder that pack has filled, so what is wrong with it has been said. */
	bool				is_packed;
};

/* Make @input the recording of @folder. Returns 0, or a negative errno after a message. */
int pack_input__add(const struct pack_input *input, struct pack_folder *folder);

#endif /* __PERF_DATA_CMD_PACK_INPUT_H */
