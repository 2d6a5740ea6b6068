// SPDX-License-Identifier: GPL-2.0
#include "zip.h"

#include <unistd.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#define END_MAGIC	"PK\5\6"
#define END_SIZE	22
/* An entry's header has the sizes of its name and its extra field, and then those two. */
#define NAME_SIZE_AT	26
#define EXTRA_SIZE_AT	28
#define HEADER_SIZE	30
/* libarchive looks no further back for the directory. */
#define TAIL_SIZE	(16 * 1024)

/* Read the bytes of @fd that precede @end, and return their number. */
static ssize_t read_tail(int fd, off_t end, u8 tail[TAIL_SIZE])
{
	size_t size = min_t(off_t, end, TAIL_SIZE);

	return pread(fd, tail, size, end - size);
}

bool archive_zip__has_directory(int fd, off_t size)
{
	u8 tail[TAIL_SIZE];

	for (ssize_t at = read_tail(fd, size, tail) - END_SIZE; at >= 0; at--) {
		if (!memcmp(tail + at, END_MAGIC, strlen(END_MAGIC)))
			return true;
	}
	return false;
}

const char *archive_zip__stored_name(int fd, off_t end, char name[PATH_MAX])
{
	u8 tail[TAIL_SIZE];
	ssize_t size = read_tail(fd, end, tail);

	for (ssize_t at = size - HEADER_SIZE; at >= 0; at--) {
		int name_size = get_unaligned_le16(tail + at + NAME_SIZE_AT);
		int extra_size = get_unaligned_le16(tail + at + EXTRA_SIZE_AT);

		/* The target of a link lies between the header and @end. */
		if (archive_zip__has_magic(tail + at, HEADER_SIZE) && name_size < PATH_MAX &&
		    at + HEADER_SIZE + name_size + extra_size <= size) {
			name[name_size] = '\0';
			return memcpy(name, tail + at + HEADER_SIZE, name_size);
		}
	}
	return NULL;
}
