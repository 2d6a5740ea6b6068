// SPDX-License-Identifier: GPL-2.0
#include "unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "codec.h"
#include "sandbox.h"
#include "util/config.h"
#include "util/data/io/input.h"
#include "util/data/io/problem.h"
#include "util/header.h"
#include "util/strlist.h"
#include "zip.h"

#define LIMIT_VARIABLE	"core.max-unpacked-size"
#define BASE_LIMIT	(1ULL << 30)
#define MAX_RATIO	1000
#define MAX_ENTRIES	1000000
/* An empty file or a folder takes room on the disk too. */
#define ENTRY_COST	4096

/* The unpacking of one input, with the archive that may be nested in it. */
struct unpacker {
	struct data_input	*input;
	struct data_problems	*problems;
	struct data_sandbox	*sandbox;
	/* The paths of the files that start with perf's magic */
	struct strlist		*recordings;
	/* The last regular file, and the one named DATA_SYMBOLS_TARBALL */
	char			last_file[PATH_MAX], symbols[PATH_MAX];
	unsigned int		nr_files;
	u64			configured_limit, packed_size, unpacked_size;
	bool			skips_binaries, is_damaged;
	/* A sound archive that can't be read has been refused. */
	int			err;
};

/*
 * One archive. @filter decompresses, and @format reads its output as tar, zip or plain
 * bytes. They are apart because a tar ends before the checksum of its compression.
 */
struct reader {
	struct data_input	*input;
	/* If @has_codec, this comes before @filter, which then has nothing to do. */
	struct archive_codec	codec;
	struct archive		*filter, *format;
	/* The current entry, or NULL after the last */
	struct archive_entry	*entry;
	time_t			mtime;
	bool			has_codec, is_zip, is_compressed, filter_failed;
	/* Why the input could not be read, as a negative errno */
	int			read_error;
	u8			buffer[64 * 1024];
};

static int read_config(const char *var, const char *value, void *limit)
{
	return strcmp(var, LIMIT_VARIABLE) ? 0 : perf_config_u64(limit, var, value);
}

#define refuse(unpacker, id, ...) \
	data_problems__add((unpacker)->problems, id, (unpacker)->input->path, 0, __VA_ARGS__)

static int fail(struct unpacker *unpacker, const char *what, int err)
{
	return refuse(unpacker, DATA_PROBLEM_CANT_UNPACK, "can't unpack %s: %s", what,
		      err == -EXDEV ? "it leads out of the archive" : strerror(-err));
}

static int fail_on_entry(struct unpacker *unpacker, const char *name, int err)
{
	char quote[DATA_QUOTE_SIZE];

	return fail(unpacker, data_quote(quote, name, strlen(name)), err);
}

/* Count @size more bytes as unpacked, and refuse to go past the limits. */
static int charge(struct unpacker *unpacker, size_t size)
{
	size_t nr_entries = unpacker->sandbox ? data_sandbox__nr_entries(unpacker->sandbox) : 0;
	u64 limit = unpacker->configured_limit;

	/* The size of a pipe is known only as far as it has been read. */
	if (!limit)
		limit = BASE_LIMIT + MAX_RATIO * max(unpacker->packed_size,
						     unpacker->input->end_offset);

	unpacker->unpacked_size += size;
	if (unpacker->unpacked_size + (u64)nr_entries * ENTRY_COST > limit)
		return refuse(unpacker, DATA_PROBLEM_CANT_UNPACK,
			      "it unpacks to more than the limit of %" PRIu64 " bytes (%s)",
			      limit, LIMIT_VARIABLE);
	if (nr_entries > MAX_ENTRIES)
		return refuse(unpacker, DATA_PROBLEM_CANT_UNPACK,
			      "it has more than the limit of %d entries", MAX_ENTRIES);
	return 0;
}

/* Report the first damage. What was unpacked before it is still read. */
static void report_damage(struct unpacker *unpacker, const char *cause)
{
	if (!unpacker->is_damaged)
		data_problems__add(unpacker->problems, DATA_PROBLEM_BAD_ARCHIVE,
				   unpacker->input->path, unpacker->input->end_offset,
				   "the archive is cut off or corrupt: %.*s",
				   (int)strcspn(cause, "\n"), cause);
	unpacker->is_damaged = true;
}

/* Return why an archive that may well be sound can't be read, or NULL. */
static const char *obstacle(const struct reader *reader, const char *error)
{
	if (reader->entry && archive_entry_is_encrypted(reader->entry))
		return "it is encrypted; unpack it with its password first";
	if (reader->read_error == -EFBIG)
		return "its zstd window is past the limit of this build of libzstd";
	if (reader->read_error == -ENOTSUP)
		return "this perf is built without zstd; unpack it first";
	if (reader->read_error == -ENOMEM)
		return "there is not enough memory to unpack it";
	if (error && strstarts(error, "Unsupported ZIP compression"))
		return "its zip compression method is not supported; unpack it first";
	return NULL;
}

/* Stop reading after an error of libarchive's, and say why. */
static void give_up(struct unpacker *unpacker, struct reader *reader)
{
	const char *error = archive_error_string(reader->filter_failed ? reader->filter :
									 reader->format);
	const char *reason = obstacle(reader, error);

	if (reason)
		unpacker->err = refuse(unpacker, DATA_PROBLEM_CANT_UNPACK, "%s", reason);
	else
		report_damage(unpacker, reader->codec.error ?: error ?: "it ends early");
	reader->entry = NULL;
}

static la_ssize_t read_packed(struct archive *filter, void *data, const void **bytes)
{
	struct reader *reader = data;
	struct data_window *window = &reader->input->window;
	ssize_t size;

	if (reader->has_codec) {
		*bytes = reader->codec.buffer;
		size = archive_codec__read(&reader->codec, reader->input);
	} else {
		size = data_input__fill(reader->input, 1) ?: (ssize_t)data_window__left(window);
		*bytes = window->pos;
		window->pos = window->end;
	}
	if (size >= 0)
		return size;

	reader->read_error = size;
	archive_set_error(filter, -size, "%s", strerror(-size));
	return ARCHIVE_FATAL;
}

static la_ssize_t read_filtered(struct archive *format __maybe_unused, void *data,
				const void **bytes)
{
	struct reader *reader = data;
	la_ssize_t size = ARCHIVE_FATAL;
	size_t block_size;
	la_int64_t offset;
	int ret;

	if (!reader->filter_failed) {
		ret = archive_read_data_block(reader->filter, bytes, &block_size, &offset);
		if (ret == ARCHIVE_EOF)
			size = 0;
		else if (ret == ARCHIVE_OK)
			size = block_size;
	}
	reader->filter_failed = size < 0;
	return size;
}

static void next_entry(struct unpacker *unpacker, struct reader *reader)
{
	int ret = archive_read_next_header(reader->format, &reader->entry);

	/* A warning is about something that is not used here, such as an owner's name. */
	if (ret == ARCHIVE_EOF)
		reader->entry = NULL;
	else if (ret != ARCHIVE_OK && ret != ARCHIVE_WARN)
		give_up(unpacker, reader);
}

static int open_filter(struct reader *reader)
{
	struct archive *filter = reader->filter;
	struct archive_entry *entry;
	int ret;

	/* Without its library, a filter would run a helper program. */
	if (archive_bzlib_version())
		archive_read_support_filter_bzip2(filter);
	if (archive_zlib_version())
		archive_read_support_filter_gzip(filter);
	if (archive_liblzma_version())
		archive_read_support_filter_xz(filter);
	archive_read_support_format_empty(filter);
	archive_read_support_format_raw(filter);

	ret = archive_read_open(filter, reader, NULL, read_packed, NULL);
	if (ret == ARCHIVE_OK)
		ret = archive_read_next_header(filter, &entry);
	if (ret == ARCHIVE_OK)
		reader->mtime = reader->codec.mtime ?: archive_entry_mtime(entry) ?: reader->mtime;
	reader->is_compressed = reader->has_codec ||
				archive_filter_code(filter, 0) > ARCHIVE_FILTER_NONE;
	reader->filter_failed = ret < 0;
	return ret;
}

static int open_format(struct reader *reader)
{
	struct data_input *input = reader->input;

	archive_read_support_format_raw(reader->format);
	archive_read_support_format_tar(reader->format);
	if (!reader->is_compressed)
		archive_read_support_format_zip(reader->format);

	/* Only the directory at the end of a zip file says which entries are links. */
	if (input->seekable && !reader->is_compressed && !lseek(input->fd, 0, SEEK_SET))
		return archive_read_open_fd(reader->format, input->fd, sizeof(reader->buffer));
	return archive_read_open(reader->format, reader, NULL, read_filtered, NULL);
}

static void reader__delete(struct reader *reader)
{
	archive_read_free(reader->format);
	archive_read_free(reader->filter);
	archive_codec__exit(&reader->codec);
	free(reader);
}

/* Open @input and go to its first entry. Returns NULL if memory is lacking. */
static struct reader *reader__new(struct unpacker *unpacker, struct data_input *input)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	const struct data_window *window = &input->window;
	struct stat st;
	int ret;

	if (!reader)
		return NULL;

	reader->input = input;
	reader->mtime = fstat(input->fd, &st) ? 0 : st.st_mtime;
	reader->filter = archive_read_new();
	reader->format = archive_read_new();
	if (!reader->filter || !reader->format) {
		reader__delete(reader);
		return NULL;
	}

	/* A zip file has to be read from its end, so a pipe is copied first. */
	ret = data_input__fill(input, sizeof(u64));
	reader->has_codec = archive_codec__detect(&reader->codec, window->pos,
						  data_window__left(window));
	reader->is_zip = archive_zip__has_magic(window->pos, data_window__left(window));
	if (!ret && reader->is_zip && !input->seekable)
		ret = data_input__spool(input);
	if (ret) {
		unpacker->err = fail(unpacker, "it into $TMPDIR or /tmp", ret);
		return reader;
	}
	if (reader->is_zip && !archive_zip__has_directory(input->fd, input->size))
		report_damage(unpacker, "the zip directory at its end is missing");

	ret = open_filter(reader);
	if (ret == ARCHIVE_OK)
		ret = open_format(reader);
	if (ret == ARCHIVE_OK)
		next_entry(unpacker, reader);
	else if (ret != ARCHIVE_EOF || reader->codec.error)
		give_up(unpacker, reader);
	return reader;
}

/* Read what follows the last entry, so that the checksums are compared. */
static int read_to_end(struct unpacker *unpacker, struct reader *reader)
{
	const void *bytes;
	la_ssize_t size;

	if (!reader->is_compressed || unpacker->is_damaged || unpacker->err)
		return unpacker->err;

	while ((size = read_filtered(NULL, reader, &bytes)) > 0) {
		int err = charge(unpacker, size);

		if (err)
			return err;
	}
	if (size < 0 || reader->codec.error)
		give_up(unpacker, reader);
	return unpacker->err;
}

static bool holds_recording(int fd)
{
	u64 magic;

	return pread(fd, &magic, sizeof(magic), 0) == sizeof(magic) && is_perf_magic(magic);
}

static bool holds_zip(int fd)
{
	u32 magic;

	return pread(fd, &magic, sizeof(magic), 0) == sizeof(magic) &&
	       archive_zip__has_magic(&magic, sizeof(magic));
}

static bool is_worth_decompressing(int fd)
{
	return holds_recording(fd) || holds_zip(fd);
}

static bool is_no_binary(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG);
}

/* Copy the current entry to @fd. If @is_wanted is given and rejects its start, that will do. */
static int copy_entry(struct unpacker *unpacker, struct reader *reader, int fd,
		      bool (*is_wanted)(int fd))
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = reader->mtime } };
	la_ssize_t size;

	if (archive_entry_mtime_is_set(reader->entry)) {
		times[1].tv_sec = archive_entry_mtime(reader->entry);
		times[1].tv_nsec = archive_entry_mtime_nsec(reader->entry);
	}
	/* Else a binary that was built in the second of its recording would seem to be newer. */
	if (!times[1].tv_nsec)
		times[1].tv_nsec = NSEC_PER_SEC - 1;

	while ((size = archive_read_data(reader->format, reader->buffer, sizeof(reader->buffer)))) {
		int err;

		if (size < 0) {
			give_up(unpacker, reader);
			break;
		}
		err = charge(unpacker, size);
		if (err)
			return err;
		if (writen(fd, reader->buffer, size) < 0)
			return fail(unpacker, "it into $TMPDIR or /tmp", -errno);
		if (is_wanted && !is_wanted(fd))
			break;
		is_wanted = NULL;
	}
	futimens(fd, times);
	return unpacker->err;
}

static bool has_control_character(const char *name)
{
	while ((u8)*name >= ' ' && *name != '\177')
		name++;
	return *name;
}

static int extract_file(struct unpacker *unpacker, struct reader *reader, const char *name)
{
	char *path = unpacker->last_file;
	int err, fd = data_sandbox__add_file(unpacker->sandbox, name, path);

	if (fd < 0)
		return fail_on_entry(unpacker, name, fd);

	unpacker->nr_files++;
	err = copy_entry(unpacker, reader, fd, unpacker->skips_binaries ? is_no_binary : NULL);
	if (!err && holds_recording(fd) && strlist__add(unpacker->recordings, path) == -ENOMEM)
		err = fail_on_entry(unpacker, name, -ENOMEM);
	/* The paths of a recording's files show up in all kinds of messages. */
	if (!err && has_control_character(name) && (holds_recording(fd) || strstr(name, "data.")))
		err = fail_on_entry(unpacker, name, -EILSEQ);
	if (!strcmp(strrchr(path, '/'), "/" DATA_SYMBOLS_TARBALL))
		strcpy(unpacker->symbols, path);
	close(fd);
	return err;
}

/* Return whether the entry @name, which starts with a slash, is of no use. */
static bool is_skipped(const struct unpacker *unpacker, const char *name)
{
	/* The Finder adds these to a zip file, and macOS's tar the last. */
	if (strstr(name, "/__MACOSX/") || str_ends_with(name, "/.DS_Store") ||
	    strstarts(strrchr(name, '/'), "/._"))
		return true;
	return unpacker->skips_binaries &&
	       (strstr(name, "/.debug/") || str_ends_with(name, "/" DATA_SYMBOLS_TARBALL));
}

static int extract_entry(struct unpacker *unpacker, struct reader *reader, const char *folder)
{
	const char *hardlink = archive_entry_hardlink(reader->entry);
	const char *symlink = archive_entry_symlink(reader->entry);
	const char *stored = archive_entry_pathname(reader->entry);
	char path[PATH_MAX + 2], target[PATH_MAX + 1], quote[DATA_QUOTE_SIZE];
	const char *name = path + 1;
	int err = 0;

	if (!stored && reader->is_zip)
		stored = archive_zip__stored_name(reader->input->fd,
						  archive_filter_bytes(reader->format, 0), target);
	if (!stored)
		return fail(unpacker, "the name of an entry", -EILSEQ);

	scnprintf(path, sizeof(path), "/%s%s", folder, stored);
	if (is_skipped(unpacker, path))
		return charge(unpacker, archive_entry_size(reader->entry));

	if (hardlink) {
		scnprintf(target, sizeof(target), "%s%s", folder, hardlink);
		err = data_sandbox__add_hardlink(unpacker->sandbox, name, target);
	} else if (symlink && *symlink) {
		err = data_sandbox__add_symlink(unpacker->sandbox, name, symlink);
	} else if (archive_entry_filetype(reader->entry) == AE_IFDIR || str_ends_with(name, "/")) {
		err = data_sandbox__add_folder(unpacker->sandbox, name);
	} else if (archive_entry_filetype(reader->entry) == AE_IFREG) {
		return extract_file(unpacker, reader, name);
	}

	/* A recording may have been packed with links that have nothing to do with it. */
	if (err == -EXDEV || err == -ENOENT) {
		data_problems__add(unpacker->problems, DATA_PROBLEM_OUTSIDE_LINK,
				   unpacker->input->path, 0,
				   "the link %s leads out of the archive, and is left out",
				   data_quote(quote, name, strlen(name)));
		return 0;
	}
	return err ? fail_on_entry(unpacker, name, err) : 0;
}

/* Extract the entries of @reader into @folder of the sandbox, which is "" or ends in a slash. */
static int extract_all(struct unpacker *unpacker, struct reader *reader, const char *folder)
{
	while (reader->entry) {
		int err = extract_entry(unpacker, reader, folder);

		if (err)
			return err;
		/* An entry that is skipped takes time all the same. */
		err = charge(unpacker, 512);
		if (err)
			return err;
		if (reader->entry)
			next_entry(unpacker, reader);
	}
	return read_to_end(unpacker, reader);
}

/* Extract the file @path of the sandbox in its turn, into @subfolder of the folder it is in. */
static int extract_nested(struct unpacker *unpacker, const char *path, const char *subfolder)
{
	const char *name = path + strlen(data_sandbox__root(unpacker->sandbox));
	struct reader *reader = NULL;
	struct data_input input;
	char folder[PATH_MAX];
	int err;

	scnprintf(folder, sizeof(folder), "%.*s/%s", (int)(strrchr(name, '/') - name), name,
		  subfolder);
	err = data_input__open(&input, path);
	if (!err)
		reader = reader__new(unpacker, &input);

	if (reader) {
		err = extract_all(unpacker, reader, folder);
		reader__delete(reader);
	} else {
		err = fail_on_entry(unpacker, name + 1, err ?: -ENOMEM);
	}
	data_input__close(&input);
	return err;
}

static int refuse_several(struct unpacker *unpacker)
{
	size_t root_len = strlen(data_sandbox__root(unpacker->sandbox)), len = 0;
	struct str_node *node;
	char names[512], quote[DATA_QUOTE_SIZE];

	strlist__for_each_entry(node, unpacker->recordings) {
		const char *name = node->s + root_len + 1;

		len += scnprintf(names + len, sizeof(names) - len, "%s%s", len ? ", " : "",
				 data_quote(quote, name, strlen(name)));
	}
	return refuse(unpacker, DATA_PROBLEM_CANT_UNPACK, "it holds %u recordings, not one: %s",
		      strlist__nr_entries(unpacker->recordings), names);
}

static int pick_recording(struct unpacker *unpacker, char **member)
{
	const char *path, *slash;

	if (strlist__empty(unpacker->recordings))
		return 0;
	if (strlist__nr_entries(unpacker->recordings) > 1)
		return refuse_several(unpacker);

	/* A recording that is a directory has its header in the file "data". */
	path = strlist__first(unpacker->recordings)->s;
	slash = strrchr(path, '/');
	*member = strcmp(slash, "/data") ? strdup(path) : strndup(path, slash - path);
	return *member ? 0 : fail(unpacker, "it", -ENOMEM);
}

static int unpack_folder(struct unpacker *unpacker, struct reader *reader, char **member)
{
	int err = data_sandbox__new(&unpacker->sandbox);

	if (err)
		return fail(unpacker, "it into $TMPDIR or /tmp", err);

	err = extract_all(unpacker, reader, "");
	if (err)
		return err;

	/* Sites that take only zip files get a compressed recording in one. */
	if (*unpacker->symbols)
		err = extract_nested(unpacker, unpacker->symbols, ".debug/");
	else if (unpacker->nr_files == 1 && strlist__empty(unpacker->recordings))
		err = extract_nested(unpacker, unpacker->last_file, "unpacked/");
	if (err)
		return err;

	err = data_sandbox__finish(unpacker->sandbox);
	if (err)
		return fail(unpacker, "its links", err);
	return pick_recording(unpacker, member);
}

/* Make @fd the file of @input. */
static int replace_input(struct data_input *input, int fd)
{
	close(input->fd);
	input->fd = fd;
	input->seekable = true;
	input->size = lseek(fd, 0, SEEK_END);
	input->window.pos = input->window.buffer;
	input->window.end = input->window.buffer;
	input->end_offset = 0;
	return 0;
}

static int unpack_file(struct unpacker *unpacker, struct reader *reader)
{
	int err, fd = data_tmpfile();

	if (fd < 0)
		return fail(unpacker, "it into $TMPDIR or /tmp", fd);

	err = copy_entry(unpacker, reader, fd, is_worth_decompressing);
	if (!err && (is_worth_decompressing(fd) || reader->codec.error))
		err = read_to_end(unpacker, reader);
	if (err) {
		close(fd);
		return err;
	}
	return replace_input(unpacker->input, fd);
}

/* Go back to the start of an input that has no recording. Of a pipe, that is only @start. */
static int restore_start(struct unpacker *unpacker, const void *start, size_t size)
{
	int fd;

	if (unpacker->input->seekable)
		return data_input__seek(unpacker->input, 0);

	fd = data_tmpfile();
	if (fd < 0)
		return fail(unpacker, "it into $TMPDIR or /tmp", fd);
	writen(fd, start, size);
	return replace_input(unpacker->input, fd);
}

static int unpack(struct unpacker *unpacker, char **member)
{
	struct data_window *window = &unpacker->input->window;
	u8 start[256];
	size_t start_size = min(data_window__left(window), sizeof(start));
	struct reader *reader;
	bool is_replaced = false;
	int err = 0;

	memcpy(start, window->pos, start_size);
	reader = reader__new(unpacker, unpacker->input);
	if (!reader)
		return fail(unpacker, "it", -ENOMEM);

	if (reader->entry && archive_format(reader->format) != ARCHIVE_FORMAT_RAW) {
		err = unpack_folder(unpacker, reader, member);
	} else if (reader->entry && reader->is_compressed) {
		err = unpack_file(unpacker, reader);
		is_replaced = true;
	}
	reader__delete(reader);

	if (err || unpacker->err)
		return err ?: unpacker->err;
	/* A compressed zip file is now a plain one, which can be read from its end. */
	if (is_replaced && holds_zip(unpacker->input->fd))
		return unpack(unpacker, member);
	if (is_replaced || *member)
		return 0;
	return restore_start(unpacker, start, start_size);
}

int data_archive__unpack(struct data_input *input, bool skips_binaries,
			 struct data_problems *problems, char **member)
{
	struct unpacker unpacker = {
		.input = input,
		.problems = problems,
		.recordings = strlist__new(NULL, NULL),
		.packed_size = input->size,
		.skips_binaries = skips_binaries,
	};
	int err;

	*member = NULL;
	if (!unpacker.recordings)
		return fail(&unpacker, "it", -ENOMEM);

	if (perf_config(read_config, &unpacker.configured_limit))
		err = refuse(&unpacker, DATA_PROBLEM_CANT_UNPACK, "%s is no size", LIMIT_VARIABLE);
	else
		err = unpack(&unpacker, member);

	strlist__delete(unpacker.recordings);
	data_sandbox__delete(unpacker.sandbox);
	return err;
}
