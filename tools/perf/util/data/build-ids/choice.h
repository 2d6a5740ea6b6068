/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which build ID a binary gets: a listed one, else a recorded one, else that of this
 * machine's file. Ask inject_ids__decide(). The functions below it are for
 * ids.c, which tells them what the recording shows.
 */
#ifndef __PERF_DATA_BUILD_IDS_CHOICE_H
#define __PERF_DATA_BUILD_IDS_CHOICE_H

#include "paths.h"

/* Return the ID that @binary gets, or NULL if it gets none. */
const struct build_id *inject_ids__decide(struct inject_ids *ids, struct inject_binary *binary);
/* The same, but without a look at this machine or any side effect. */
const struct build_id *inject_binary__given_id(const struct inject_binary *binary);

/* Return what inject_ids__decide() would, but neither warn nor count. */
const struct build_id *inject_ids__choose(struct inject_ids *ids, struct inject_binary *binary);

/* Mark the path of the mapped @binary as shared, if its first binary gets another ID. */
void inject_ids__note_sharing(struct inject_ids *ids, struct inject_binary *binary);

/* Let the list's "/file" stand for @path, "/file (deleted)", if no other file is mapped there. */
void inject_ids__settle_deleted(struct inject_ids *ids, struct inject_path *path);

/*
 * Store in @key the list's entry for its process, or for one that it has its mapping
 * from. @was_found says that perf record found the mapping in place when it began.
 */
void inject_ids__find_for_pid(struct inject_ids *ids, struct inject_binary *key, bool was_found);

/* Print one warning for the paths whose IDs may be those of other files. */
void inject_ids__warn_unverified(const struct inject_ids *ids);

#endif /* __PERF_DATA_BUILD_IDS_CHOICE_H */
