// SPDX-License-Identifier: GPL-2.0
#include "pack-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/binaries/bundle.h"
#include "util/data/archive/sandbox.h"
#include "util/data/archive/scratch.h"
#include "util/data/io/files.h"
#include "util/path.h"

int pack_folder__fail(int err)
{
	return data_fail(err, "Can't put the bundle together in $TMPDIR or /tmp: %s",
			 strerror(-err));
}

int pack_folder__make(struct pack_folder *folder)
{
	int err = data_sandbox__new(&folder->sandbox) ?: data_scratch__folder(folder->work);

	if (err)
		return pack_folder__fail(err);

	folder->root = data_sandbox__root(folder->sandbox);
	path__join(folder->recording, PATH_MAX, folder->root, DATA_BUNDLED_RECORDING);
	path__join(folder->cache, PATH_MAX, folder->root, BUNDLE_CACHE);
	path__join(folder->next, PATH_MAX, folder->work, DATA_BUNDLED_RECORDING);
	data_table__init(&folder->claims, sizeof(u64));
	err = data_sandbox__add_folder(folder->sandbox, BUNDLE_IDS);
	return err ? pack_folder__fail(err) : 0;
}

void pack_folder__exit(struct pack_folder *folder)
{
	data_table__clear(&folder->claims);
	data_sandbox__delete(folder->sandbox);
}

int pack_folder__open_next(struct pack_folder *folder, struct data_writer_options *options)
{
	/* Few other programs read perf's compressed records, and the bundle has its own. */
	*options = (struct data_writer_options) {
		.fd = open(folder->next, O_CREAT | O_TRUNC | O_RDWR | O_CLOEXEC, 0600),
		.name = "$TMPDIR", .never_compresses = true,
	};
	return options->fd < 0 ? pack_folder__fail(-errno) : 0;
}

static int take_next(struct pack_folder *folder)
{
	return rename(folder->next, folder->recording) ? pack_folder__fail(-errno) : 0;
}

int pack_folder__write(struct pack_folder *folder, struct data_source *source)
{
	struct data_writer_options options;
	int err = source ? pack_folder__open_next(folder, &options) : -EINVAL;

	if (err)
		return err;
	err = data_output__ended(folder->output, data_writer__copy(&options, source));
	close(options.fd);
	return err ?: take_next(folder);
}

int pack_folder__inject(struct pack_folder *folder, struct inject_job job)
{
	struct data_writer_options options;
	int err = pack_folder__open_next(folder, &options);

	if (err)
		return err;
	job.input = folder->recording;
	job.output = options.fd;
	err = folder->options->inject(&job);
	close(options.fd);
	return err ?: take_next(folder);
}

int pack_folder__mark(struct pack_folder *folder, const char *name)
{
	char path[PATH_MAX];
	int fd = data_sandbox__add_file(folder->sandbox, name, path);

	return fd < 0 ? pack_folder__fail(fd) : close(fd);
}
