/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of a bundle's folder. It is a --symfs folder: it has the recording, a
 * build-id cache, and the files with no build ID below their recorded paths.
 */
#ifndef __PERF_BINARIES_BUNDLE_H
#define __PERF_BINARIES_BUNDLE_H

#include <limits.h>
#include <stdbool.h>

struct build_id;

#define BUNDLE_CACHE	".debug"
/* This folder tells a bundle from any other place with a recording and a .debug. */
#define BUNDLE_IDS	BUNDLE_CACHE "/.build-id"
/* Where a bundle has the files of a kernel that has no build ID */
#define BUNDLE_KALLSYMS	"/proc/kallsyms"
#define BUNDLE_VMLINUX	"/vmlinux"
/* Each binary has a folder in this one, with its source files at their paths. */
#define BUNDLE_SOURCES	BUNDLE_CACHE "/sources"
/* This empty file says that the bundle was made to be published. */
#define BUNDLE_NAMES_ONLY BUNDLE_CACHE "/bundle-names-only"
/* The folder of a cache in which perf record keeps JIT maps */
#define CACHED_JIT_MAPS	"[jit]"

/* Return whether @folder, which may be NULL, is that of a bundle. */
bool folder__is_bundle(const char *folder);

/* Return whether the bundle in @folder has the entry @name. There is none if @folder is "". */
bool bundle__has(const char *folder, const char *name);

/* Give the entry with the source of the binary that has @id, or else is at @path. */
void bundle__sources_name(const struct build_id *id, const char *path, char name[PATH_MAX]);

#endif /* __PERF_BINARIES_BUNDLE_H */
