// SPDX-License-Identifier: GPL-2.0
#include "write.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "codec.h"
#include "util/data/io/problem.h"
#include "util/data/io/progress.h"
#include "util/path.h"

struct archive_kind {
	const char	*suffix;
	int		(*add_filter)(struct archive *archive);
	int		(*set_format)(struct archive *archive);
};

/*
 * GNU's tar format takes a name as plain bytes, whatever the locale. Each compression has
 * a checksum. That of zstd is not libarchive's, so it has no filter.
 */
static const struct archive_kind kinds[] = {
	{ ".zst",	NULL,				archive_write_set_format_gnutar },
	{ ".gz",	archive_write_add_filter_gzip,	archive_write_set_format_gnutar },
	{ ".tgz",	archive_write_add_filter_gzip,	archive_write_set_format_gnutar },
	{ ".xz",	archive_write_add_filter_xz,	archive_write_set_format_gnutar },
	{ ".txz",	archive_write_add_filter_xz,	archive_write_set_format_gnutar },
	{ ".bz2",	archive_write_add_filter_bzip2,	archive_write_set_format_gnutar },
	{ ".tbz2",	archive_write_add_filter_bzip2,	archive_write_set_format_gnutar },
	{ ".tar",	archive_write_add_filter_none,	archive_write_set_format_gnutar },
	{ ".zip",	archive_write_add_filter_none,	archive_write_set_format_zip },
};

struct packer {
	struct archive		*archive;
	struct archive_codec	codec;
	int			fd;
	const char		*name;
	size_t			folder_len;
	u64			done, total;
	char			buffer[128 * 1024];
};

typedef int (*visitor_t)(struct packer *packer, const char *path, const struct stat *st);

static const struct archive_kind *find_kind(const char *name)
{
	const char *suffix = strrchr(name, '.');

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (str_ends_with(name, kinds[i].suffix))
			return &kinds[i];
	}
	/* x.tar.lz4 asks for something else, whereas x.bundle asks for nothing. */
	if (suffix && suffix - name >= 4 && strstarts(suffix - 4, ".tar"))
		return NULL;
	return &kinds[0];
}

bool data_archive__has_suffix(const char *name)
{
	return find_kind(name) != &kinds[0] || str_ends_with(name, kinds[0].suffix);
}

int data_archive__check_name(const char *name)
{
	const struct archive_kind *kind = find_kind(name);

#ifndef HAVE_ZSTD_SUPPORT
	if (kind && !kind->add_filter)
		return data_fail(-EINVAL, "%s: this perf is built without zstd: use .tar.gz", name);
#endif
	if (kind)
		return 0;
	return data_fail(-EINVAL,
			 "%s: unknown compression: use .tar.zst, .tar.gz, .tar.xz, .tar.bz2, .tar or .zip",
			 name);
}

static int write_error(struct packer *packer)
{
	int err = archive_errno(packer->archive);
	const char *cause = err > 0 ? strerror(err) : archive_error_string(packer->archive);

	return data_fail(-EIO, "%s: can't write: %s", packer->name, cause ?: "no cause given");
}

static int read_error(const char *path)
{
	return data_fail(-errno, "%s: can't read: %m", path);
}

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

/* Visit all that is below @folder in a fixed order, and a folder before what it holds. */
static int walk(struct packer *packer, const char *folder, visitor_t visit)
{
	struct dirent **children;
	int err = 0, nr = scandir(folder, &children, is_child, alphasort);

	if (nr < 0)
		return read_error(folder);

	for (int i = 0; i < nr; i++) {
		char path[PATH_MAX];
		struct stat st;

		path__join(path, sizeof(path), folder, children[i]->d_name);
		free(children[i]);
		if (err)
			continue;
		err = lstat(path, &st) ? read_error(path) : visit(packer, path, &st);
		if (!err && S_ISDIR(st.st_mode))
			err = walk(packer, path, visit);
	}
	free(children);
	return err;
}

static int count(struct packer *packer, const char *path __maybe_unused, const struct stat *st)
{
	if (S_ISREG(st->st_mode))
		packer->total += st->st_size;
	return 0;
}

static int write_contents(struct packer *packer, const char *path)
{
	int err = 0, fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return read_error(path);

	while (!err && (size = read(fd, packer->buffer, sizeof(packer->buffer)))) {
		packer->done += size;
		if (size < 0)
			err = read_error(path);
		else if (archive_write_data(packer->archive, packer->buffer, size) < 0)
			err = write_error(packer);
		else if (data_progress__update(packer->done, packer->total))
			err = data_fail(-EINTR, "%s: not written whole: interrupted", packer->name);
	}
	close(fd);
	return err;
}

static int write_entry(struct packer *packer, const char *path, const struct stat *st)
{
	struct archive_entry *entry;
	char target[PATH_MAX] = "";
	int ret;

	if (S_ISLNK(st->st_mode) && readlink(path, target, sizeof(target) - 1) < 0)
		return read_error(path);

	entry = archive_entry_new();
	if (!entry)
		return read_error(path);
	archive_entry_set_pathname(entry, path + packer->folder_len + 1);
	archive_entry_set_mode(entry, S_ISDIR(st->st_mode) ? S_IFDIR | 0755 :
							     st->st_mode & (S_IFMT | 0755));
	archive_entry_set_mtime(entry, st->st_mtime, 0);
	if (S_ISLNK(st->st_mode))
		archive_entry_set_symlink(entry, target);
	if (S_ISREG(st->st_mode))
		archive_entry_set_size(entry, st->st_size);
	ret = archive_write_header(packer->archive, entry);
	archive_entry_free(entry);

	if (ret < ARCHIVE_WARN)
		return write_error(packer);
	return S_ISREG(st->st_mode) ? write_contents(packer, path) : 0;
}

static la_ssize_t write_zstd(struct archive *archive, void *data, const void *bytes, size_t size)
{
	struct packer *packer = data;
	int err = archive_codec__write_zstd(&packer->codec, packer->fd, bytes, size);

	if (err)
		archive_set_error(archive, -err, "%s", strerror(-err));
	return err ? ARCHIVE_FATAL : (la_ssize_t)size;
}

static int write_all(struct packer *packer, const char *folder, const struct archive_kind *kind)
{
	struct archive *archive = packer->archive;
	int err;

	/* Tape blocks would pad the compressed data. */
	if (kind->set_format(archive) || archive_write_set_bytes_in_last_block(archive, 1))
		return write_error(packer);
	/* A filter warns if it would run a helper program, and that counts as a failure. */
	if (kind->add_filter)
		err = kind->add_filter(archive) || archive_write_open_fd(archive, packer->fd);
	else
		err = archive_write_open(archive, packer, NULL, write_zstd, NULL);
	if (err)
		return write_error(packer);

	err = walk(packer, folder, count);
	if (err)
		return err;
	err = walk(packer, folder, write_entry);
	if (err)
		return err;
	if (archive_write_close(archive) ||
	    (!kind->add_filter && write_zstd(archive, packer, NULL, 0)))
		return write_error(packer);
	return 0;
}

int data_archive__write(const char *folder, int fd, const char *name)
{
	struct packer packer = {
		.archive = archive_write_new(),
		.name = strcmp(name, "-") ? name : "standard output",
		.fd = fd,
		.folder_len = strlen(folder),
	};
	int err;

	if (!packer.archive)
		return read_error(folder);

	err = write_all(&packer, folder, find_kind(name));
	data_progress__clear();
	/* An archive that lacks something must not get an end that makes it look whole. */
	if (err)
		archive_write_fail(packer.archive);
	archive_write_free(packer.archive);
	archive_codec__exit(&packer.codec);
	return err;
}
