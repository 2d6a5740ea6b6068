/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing to a build-id cache. An entry is a folder, ROOT/NAME/ID, and a link to
 * it, ROOT/.build-id/xx/yyyy. It holds:
 *
 *	elf		the best file with code ("vdso" in the entry of a vdso)
 *	debug		the best file with DWARF or symbols, if it adds to "elf"
 *	kallsyms	for a kernel
 *
 * A dwz alt file is the "debug" of an entry of its own. A file is only ever
 * replaced by a better one. Writers lock the entry, files get their names when
 * they are whole, and the link comes last, so that readers need no lock.
 *
 * Have the finder fill a struct binary_files, and pass that to binary_cache__store().
 */
#ifndef __PERF_BINARIES_CACHE_H
#define __PERF_BINARIES_CACHE_H

#include <stdbool.h>
#include <stdio.h>

struct binary;
struct binary_files;
struct binary_finder;
struct build_id;
struct nsinfo;

enum binary_cache_flags {
	/* Copy the program. A hard link changes when the original is stripped in place. */
	BINARY_CACHE_COPY	= 1 << 0,
	BINARY_CACHE_VDSO	= 1 << 1,
	/* Let other users read the downloads that an older perf has left in the entry. */
	BINARY_CACHE_SHARE	= 1 << 2,
};

/*
 * Put @files into the cache at @root, which is absolute.
 * A new entry is named after the path @name, which may come from a recording.
 * Returns 0 or a negative errno, and prints nothing.
 */
int binary_cache__store(const char *root, const char *name, const struct binary_files *files,
			enum binary_cache_flags flags);

/*
 * Find the debug files of the program in @files, which is that of @binary, and put all into
 * the user's cache, with the program's SDT notes. Returns as binary_cache__store() does.
 */
int binary_cache__add(const struct binary_finder *finder, const struct binary *binary,
		      struct binary_files *files, enum binary_cache_flags flags);

/* Create the user's cache folder, but not its parents. Returns whether it exists now. */
bool binary_cache__make_root(void);

/*
 * Copy the symbol list @kallsyms of the kernel @bid into the cache at @root, unless
 * that has a usable one. Returns 0, -EPERM if the list hides its addresses from this
 * user, or another negative errno. A cached list with no addresses is removed.
 */
int binary_cache__store_kallsyms(const char *root, const struct build_id *bid,
				 const char *kallsyms);

/* Whether the user's cache has a kallsyms for @bid that shows addresses. */
bool binary_cache__has_kallsyms(const struct build_id *bid);

/*
 * Start a line of 'perf buildid-list --cached' with the name of the entry of @bid,
 * or with "-". If its dwz alt file is cached, a whole line for that comes first.
 */
void binary_cache__fprintf_entry(const struct build_id *bid, FILE *fp);

/*
 * Copy the file @path of the mount namespace @nsi into the user's cache, along with
 * its debug files. Returns 0, or a negative errno after it has printed the cause.
 */
int binary_cache__add_file(const char *path, struct nsinfo *nsi);

/* Copy the open file @fd into the cache at @root, as @name. Returns 0 or a negative errno. */
int binary_cache__add_copy(const char *root, int fd, const char *name);

#endif /* __PERF_BINARIES_CACHE_H */
