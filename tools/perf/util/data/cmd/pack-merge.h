/* SPDX-License-Identifier: GPL-2.0 */
/* The part of pack that makes one bundle of several inputs, in which each keeps its own names. */
#ifndef __PERF_DATA_CMD_PACK_MERGE_H
#define __PERF_DATA_CMD_PACK_MERGE_H

struct pack_folder;

/* Fill @folder with all of the inputs. Returns 0, or a negative errno after a message. */
int pack_merge(struct pack_folder *folder);

#endif /* __PERF_DATA_CMD_PACK_MERGE_H */
