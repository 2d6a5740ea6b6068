// SPDX-License-Identifier: GPL-2.0
#include "stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>

#include "util/blake2s.h"
#include "util/path.h"

#define STAMP_FILE	".debug/bundle-stamp"
#define HASH_SIZE	16
#define STAMP_SIZE	(2 * HASH_SIZE + 1)

/* The start has the size of the data, the IDs of the events, and the first pids and times. */
static bool make_stamp(int fd, char stamp[STAMP_SIZE + 1])
{
	u8 start[64 * 1024], hash[HASH_SIZE];
	ssize_t size = pread(fd, start, sizeof(start), 0);
	struct blake2s_ctx context;

	if (size < 0)
		return false;

	blake2s_init(&context, sizeof(hash));
	blake2s_update(&context, start, size);
	blake2s_final(&context, hash);
	for (size_t i = 0; i < sizeof(hash); i++)
		sprintf(stamp + 2 * i, "%02x\n", hash[i]);
	return true;
}

static int write_stamp(const char *folder, const char *stamp)
{
	char path[PATH_MAX];
	int fd, err;

	path__join(path, sizeof(path), folder, STAMP_FILE);
	fd = open(path, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0644);
	if (fd < 0)
		return -errno;
	err = writen(fd, stamp, STAMP_SIZE) < 0 ? -errno : 0;
	close(fd);
	return err;
}

int data_stamp__write(const char *folder, const char *path)
{
	char stamp[STAMP_SIZE + 1];
	int err, fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	err = make_stamp(fd, stamp) ? write_stamp(folder, stamp) : -errno;
	close(fd);
	return err;
}

bool data_stamp__matches(const char *folder, int fd)
{
	char path[PATH_MAX], found[STAMP_SIZE], own[STAMP_SIZE + 1];
	bool matches;
	int file;

	path__join(path, sizeof(path), folder, STAMP_FILE);
	file = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (file < 0)
		return false;

	matches = readn(file, found, STAMP_SIZE) == STAMP_SIZE && make_stamp(fd, own) &&
		  !memcmp(found, own, STAMP_SIZE);
	close(file);
	return matches;
}
