/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The intact records in the containers of one damaged file.
 *
 * The containers of a file are one zstd frame with no checksum, in which each
 * refers back to the others. So damage ends the frame: to decode past it would
 * make up samples.
 *
 * Give each container to data_salvage_zstd__feed(), and then call
 * data_salvage_zstd__next() until it has nothing more.
 */
#ifndef __PERF_DATA_SALVAGE_ZSTD_H
#define __PERF_DATA_SALVAGE_ZSTD_H

#include "evidence.h"

struct data_salvage_zstd;

/* Return a new state that judges records by @evidence, or NULL if memory ran out. */
struct data_salvage_zstd *data_salvage_zstd__new(struct data_evidence *evidence);

/* Free @zstd, which may be NULL. */
void data_salvage_zstd__delete(struct data_salvage_zstd *zstd);

/* Go on with @stream, which becomes this state's, and the @size bytes that it has left over. */
void data_salvage_zstd__resume(struct data_salvage_zstd *zstd, void *stream, const void *left,
			       size_t size);

/*
 * Take the first @size bytes of the container @record. Returns 0, -ENOMEM,
 * -EOPNOTSUPP without zstd, or -EBADMSG if they depend on what is lost.
 */
int data_salvage_zstd__feed(struct data_salvage_zstd *zstd, const struct data_record *record,
			    size_t size);

/*
 * Fill @record with the next one, which is yet to be judged, and return 1. Returns
 * 0 if the container has no more, and -EBADMSG if the rest of it is damaged.
 */
int data_salvage_zstd__next(struct data_salvage_zstd *zstd, struct data_record *record);

/* Take note that a container may have been lost. */
void data_salvage_zstd__interrupt(struct data_salvage_zstd *zstd);

/* Return whether nothing can be decoded before a new frame starts. */
bool data_salvage_zstd__is_lost(const struct data_salvage_zstd *zstd);

/* Return whether the start of a record waits for its end. */
bool data_salvage_zstd__is_inside_record(const struct data_salvage_zstd *zstd);

#endif /* __PERF_DATA_SALVAGE_ZSTD_H */
