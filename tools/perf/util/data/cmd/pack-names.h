/* SPDX-License-Identifier: GPL-2.0 */
/* 'perf data pack --names-only': a bundle that holds only what the profile shows. */
#ifndef __PERF_DATA_CMD_PACK_NAMES_H
#define __PERF_DATA_CMD_PACK_NAMES_H

struct pack_folder;

/* Fill the empty @folder from the bundle in @full. Returns 0, or an error that is reported. */
int pack_names(struct pack_folder *full, struct pack_folder *folder);

#endif /* __PERF_DATA_CMD_PACK_NAMES_H */
