// SPDX-License-Identifier: GPL-2.0
#include "pack-names.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/binaries/cut-elf.h"
#include "util/binaries/cut-kallsyms.h"
#include "util/data/io/problem.h"
#include "util/data/session/needs.h"

static int cut_fail(const char *path, int err)
{
	return data_fail(err, "%s: can't cut it down to its names: %s", path, strerror(-err));
}

static int replace_binary(const char *path, int from)
{
	int err, to = unlink(path) ? -1 : open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0644);

	if (to < 0)
		return -errno;
	err = elf__cut_to_names(from, to);
	close(to);
	return err;
}

/* The walk may meet a file again after it is replaced. A second cut changes nothing. */
static int cut_binary(const char *path, const struct stat *st __maybe_unused, int type,
		      struct FTW *ftw __maybe_unused)
{
	char magic[SELFMAG];
	int fd, err = 0;

	if (type != FTW_F)
		return 0;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return cut_fail(path, -errno);
	if (read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG))
		err = replace_binary(path, fd);
	close(fd);
	return err ? cut_fail(path, err) : 0;
}

int data_pack__cut_binaries(const char *folder)
{
	int err = nftw(folder, cut_binary, /*nopenfd=*/16, FTW_PHYS);

	/* The walk's own failure is -1, which is also -EPERM. */
	return err == -1 ? cut_fail(folder, -errno) : err;
}

int data_pack__cut_kallsyms(const char *kallsyms, const struct data_needs *needs)
{
	char cut[PATH_MAX + sizeof(".cut")];
	struct data_table_row *row;
	u64 *addresses;
	size_t nr = 0;
	FILE *out;
	int err;

	snprintf(cut, sizeof(cut), "%s.cut", kallsyms);
	out = fopen(cut, "we");
	if (!out)
		return cut_fail(kallsyms, -errno);

	addresses = calloc(hashmap__size(&needs->kernel_addresses.map) + 1, sizeof(*addresses));
	for (row = needs->kernel_addresses.first; addresses && row; row = row->next)
		addresses[nr++] = row->key;
	err = addresses ? kallsyms__cut(kallsyms, needs->kernel->map, addresses, nr, out) : -ENOMEM;
	free(addresses);
	if (!err && ferror(out))
		err = -EIO;
	if (fclose(out) && !err)
		err = -errno;
	if (!err && rename(cut, kallsyms))
		err = -errno;
	return err ? cut_fail(kallsyms, err) : 0;
}
