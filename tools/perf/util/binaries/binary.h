/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A binary, or a JIT map, as a recording describes it. Its path does not say which file
 * it is: containers have different files at one path, and so has one machine before and
 * after a rebuild. Two mappings of a path are of one binary if their identities are equal.
 *
 * finder.h looks for the files of a binary, and judge.h holds them against it.
 */
#ifndef __PERF_BINARIES_BINARY_H
#define __PERF_BINARIES_BINARY_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "running.h"
#include "segments.h"
#include "util/build-id.h"

union perf_event;

enum binary_kind {
	BINARY_KIND__PROGRAM,
	BINARY_KIND__JIT_MAP,
	BINARY_KIND__VDSO,
	BINARY_KIND__MODULE,
	BINARY_KIND__KERNEL,
};

/* Either @id is set, or else as much of the rest as is known. What is unknown is 0. */
struct binary_identity {
	struct build_id	id;
	u32		major;
	u32		minor;
	u64		inode;
	u64		generation;
	/* From process__mount_namespace() */
	u64		mount_namespace;
};

struct binary {
	enum binary_kind	kind;
	struct binary_identity	identity;
	/* Its path, and one process that has mapped it */
	struct binary_place	place;
	/* The time of its first mapping. It is 0 if perf record found it in place. */
	u64			first_mapped;
	struct code_range	code;
	/* perf inject --jit has made the file, after the recording. */
	bool			is_jitted;
	/* For a guest's binary, the folder with the guest's files, which may be "" */
	const char		*guest_root;
};

/* Fill @identity from an MMAP or MMAP2 record. The mount namespace is left to the caller. */
void binary_identity__init(struct binary_identity *identity, const union perf_event *event);

/* Return a hash that is the same for equal identities. */
size_t binary_identity__hash(const struct binary_identity *identity);

/* Return whether @a and @b agree in all their fields. */
bool binary_identity__equal(const struct binary_identity *a, const struct binary_identity *b);

/* Return whether the devices and inodes of @a and @b show that they are two files. */
bool binary_identity__is_other_file(const struct binary_identity *a,
				    const struct binary_identity *b);

/* Describe the program that an MMAP or MMAP2 record maps. @event must outlive @binary. */
void binary__init(struct binary *binary, const union perf_event *event);

/* Add what the mapping @event, whose time is @time, tells of @binary. */
void binary__add_mapping(struct binary *binary, const union perf_event *event, u64 time);

#endif /* __PERF_BINARIES_BINARY_H */
