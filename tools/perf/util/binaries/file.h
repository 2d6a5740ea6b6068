/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One file of this machine, and what it holds. A stripped program, the unstripped one and
 * its debug file all have the same build ID, so only their contents tell which is worth more.
 *
 *	struct binary_file *file = binary_file__inspect(path, FILE_SITE__PATH);
 *	int fd = binary_file__open(file);
 *
 * The struct keeps no descriptor, so any number of them may exist.
 */
#ifndef __PERF_BINARIES_FILE_H
#define __PERF_BINARIES_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <linux/types.h>

#include "util/build-id.h"

/* Where a file was found, which bears on how far it is trusted */
enum file_site {
	/* At the recorded path, or in one of the usual places for debug files */
	FILE_SITE__PATH,
	/* Below the root folder of the process that mapped it */
	FILE_SITE__CONTAINER,
	/* It is what that process has mapped now, at the recorded address. */
	FILE_SITE__MAPPING,
	FILE_SITE__OTHER_PROCESS,
	/* The user has named it, or the folder or the bundle that it is in. */
	FILE_SITE__GIVEN,
	FILE_SITE__CACHE,
	FILE_SITE__SERVER,
};

struct binary_file {
	enum file_site	site;
	struct stat	st;
	/* The date of its making, or else that of its last change */
	u64		born;
	/* 0 if the file system does not tell */
	u32		generation;
	/* stat() shows another device for it than its mappings have. */
	bool		hides_device;

	/* As the file has it, with no padding. It is empty if there is none. */
	struct build_id	bid;
	/* False for a JIT map, a PE file or a compressed module, which count as code alone. */
	bool		is_elf;
	bool		is_big_endian;
	u16		e_machine;
	bool		is_vmlinux;
	bool		is_go;
	bool		has_code;
	bool		has_eh_frame;
	bool		has_debug_frame;
	bool		has_dwarf;
	bool		has_lines;
	bool		has_minidebuginfo;
	/* It is a .dwo or a .dwp file; it is a .dwp file. */
	bool		has_split_units, is_dwarf_package;
	size_t		nr_symbols;
	/* The name and the checksum in .gnu_debuglink, or NULL */
	char		*debuglink;
	u32		debuglink_crc;
	/* The name and the ID of the dwz alt file in .gnu_debugaltlink or .debug_sup, or NULL */
	char		*altlink;
	struct build_id	alt_bid;
	char		path[];
};

/* Look into the regular file @path. Returns NULL, with errno set, if there is no such file. */
struct binary_file *binary_file__inspect(const char *path, enum file_site site);

/* Free @file, which may be NULL. */
void binary_file__delete(struct binary_file *file);

/* Return a descriptor of @file, or a negative errno: -ESTALE if it has changed since. */
int binary_file__open(const struct binary_file *file);

/*
 * Copy @file to the descriptor @to. Returns 0, or a negative errno: -ESTALE if the
 * file has changed since it was inspected, so that the copy may be of another one.
 */
int binary_file__copy(const struct binary_file *file, int to);

/* Do the same for a JIT map, unless it is a link: anyone can put one to a secret into /tmp. */
int binary_file__copy_jit_map(const struct binary_file *file, int to);

/* Return whether @file, which may be NULL, is the one that @st describes, unchanged. */
bool binary_file__is(const struct binary_file *file, const struct stat *st);

/* Return whether what is now at the path of @file, which @st describes, has its contents. */
bool binary_file__is_still(const struct binary_file *file, const struct stat *st);

/* Return whether the contents of @file start with all of those of @start. */
bool binary_file__starts_with(const struct binary_file *file, const struct binary_file *start);

/* To a user who may not see them, the kernel shows every address in @kallsyms as zero. */
bool kallsyms__shows_addresses(const char *kallsyms);

/* Return what stands for the build ID of the .dwo file whose unit has the ID @id. */
struct build_id split_unit__build_id(u64 id);

/* Return the ELF machine of a kernel whose architecture uname calls @arch, or EM_NONE. */
u16 arch__e_machine(const char *arch);

/* Whether @a is a better file than @b to run, unwind and annotate. @b may be NULL. */
bool binary_file__better_program(const struct binary_file *a, const struct binary_file *b);

/* Whether @a has DWARF or symbols that @b lacks. @b may be NULL. */
bool binary_file__adds_debuginfo(const struct binary_file *a, const struct binary_file *b);

/* Whether @a is a better debug file than @b, which may be NULL. DWARF counts most. */
bool binary_file__better_debuginfo(const struct binary_file *a, const struct binary_file *b);

#endif /* __PERF_BINARIES_FILE_H */
