/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recordings that are compressed (gzip, xz, zstd, bzip2), or in a tar or zip
 * file, or both. The first bytes tell which.
 *
 * Give data_archive__unpack() an input that does not start with perf's magic.
 * Afterwards the input is the recording, if there was one. An archive is not
 * trusted: it is unpacked into a data_sandbox, and only up to a limit.
 */
#ifndef __PERF_DATA_ARCHIVE_UNPACK_H
#define __PERF_DATA_ARCHIVE_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

struct data_input;
struct data_problems;

/* The build-id cache in the tarball of 'perf archive --all'. It is unpacked into .debug. */
#define DATA_SYMBOLS_TARBALL "perf.symbols.tar.bz2"

#ifdef HAVE_LIBARCHIVE_SUPPORT
/* What to add to the message about a file that is no recording */
#define DATA_ARCHIVE_HINT ""

/*
 * Unpack @input, of which nothing may be consumed yet. There are three outcomes:
 *
 *  - It is a tar or zip file. @member gets the path of the one recording in it, a
 *    file or a directory, which lasts until perf ends. The caller frees the string.
 *  - It is compressed. @input is now a seekable file of the unpacked bytes.
 *  - It is neither. @input starts as it did.
 *
 * In the last two, @member is NULL, and the caller checks the magic again: of what is
 * no recording, only the start may be left. Damage is reported to @problems, and what
 * precedes it is kept. Returns 0, or a negative errno after a fatal problem.
 * @skips_binaries leaves out what a bundle has only to name samples.
 */
int data_archive__unpack(struct data_input *input, bool skips_binaries,
			 struct data_problems *problems, char **member);
#else
#define DATA_ARCHIVE_HINT "; if it is compressed or an archive, unpack it, " \
			  "since this perf was built without libarchive"

static inline int data_archive__unpack(struct data_input *input __maybe_unused,
				       bool skips_binaries __maybe_unused,
				       struct data_problems *problems __maybe_unused,
				       char **member)
{
	*member = NULL;
	return 0;
}
#endif

#endif /* __PERF_DATA_ARCHIVE_UNPACK_H */
