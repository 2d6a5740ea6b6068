// SPDX-License-Identifier: GPL-2.0
#include "file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/data/io/files.h"
#include "util/data/io/writer.h"
#include "util/data/stage/native.h"
#include "util/session.h"

#define IN_MEMORY "a temporary file"

static int no_file(const struct data_source *source, int err)
{
	return data_fail(err, "%s: can't make a temporary file: %s", source->name, strerror(-err));
}

void session_file__replace(struct perf_data *data, int fd)
{
	int old_fd = perf_data__fd(data);
	struct stat st;

	/* 'perf report --header' takes the time of the recording from its file. */
	if (!fstat(old_fd, &st))
		futimens(fd, (struct timespec[]){ st.st_atim, st.st_mtim });

	if (data->file.use_stdio)
		fclose(data->file.fptr);
	else if (old_fd > STDIN_FILENO)
		close(old_fd);
	data->file.use_stdio = false;
	data->file.fd = fd;
}

int session_file__use_first(struct perf_data *data, const struct data_files *files)
{
	if (dup2(files->first.fd, perf_data__fd(data)) < 0)
		return data_fail(-errno, "%s: %m", data_input_name(files->name));

	data->file.size = files->first.size;
	return 0;
}

/* The copy has a hole where the input has its data, so that the header prints the same. */
int session_file__copy_header(struct perf_data *data, const struct data_source *native)
{
	struct perf_file_section hole = data_native__recorded(native)->header.data;
	struct data_writer_options options = { .fd = data_memfile(), .name = IN_MEMORY };
	u64 size = data->file.size;
	int err;

	if (options.fd < 0)
		return no_file(native, options.fd);

	if (hole.offset < sizeof(struct perf_file_header) || hole.offset > size)
		hole.offset = sizeof(struct perf_file_header);
	hole.size = min(hole.size, size);

	err = data_writer__description(&options, native->recording, hole);
	if (err) {
		close(options.fd);
		return err;
	}
	session_file__replace(data, options.fd);
	return 0;
}

static int reload_aux_index(struct perf_file_section *section, struct perf_header *header,
			    int feature, int fd, void *session)
{
	if (feature != HEADER_AUXTRACE)
		return 0;

	lseek(fd, section->offset, SEEK_SET);
	return auxtrace_index__process(fd, section->size, session, header->needs_swap);
}

int session_file__copy_records(struct perf_session *session, struct data_source *source)
{
	struct data_writer_options options = {
		.fd = data_tmpfile(), .name = "$TMPDIR", .never_compresses = true,
	};
	struct perf_data *data = session->data;
	struct perf_file_header header;
	int err;

	if (options.fd < 0)
		return no_file(source, options.fd);

	err = data_writer__copy(&options, source);
	if (err) {
		close(options.fd);
		return err;
	}

	session_file__replace(data, options.fd);
	perf_data__close_dir(data);
	data->file.size = lseek(options.fd, 0, SEEK_END);

	/* The events are as they were, but all offsets are now those of the copy. */
	auxtrace_index__free(&session->auxtrace_index);
	if (perf_file_header__read(&header, &session->header, options.fd) ||
	    perf_header__process_sections(&session->header, options.fd, session, reload_aux_index))
		return data_fail(-EIO, "%s: can't read its copy in $TMPDIR", source->name);
	return 0;
}

/*
 * Write the next @size bytes of payload to @fd. Returns as data_source__next() does.
 * If the payload was whole, @span is its last piece, and otherwise what came instead.
 */
static int write_payload(int fd, struct data_source *source, u64 size, struct data_span *span)
{
	while (size) {
		int ret = data_source__next(source, span);

		if (ret <= 0)
			return ret;
		if (span->kind == DATA_SPAN_PAUSE)
			continue;
		if (span->kind != DATA_SPAN_PAYLOAD)
			break;

		if (span->size && writen(fd, span->bytes, span->size) < 0)
			return data_fail(-errno, "%s: can't write " IN_MEMORY ": %m", source->name);
		size -= span->size;
	}
	lseek(fd, 0, SEEK_SET);
	return 1;
}

int session_file__copy_payload(struct perf_data *data, struct data_source *source,
			       struct data_span *record, void *room)
{
	while (record->payload_size) {
		int ret, fd = data_memfile();
		struct data_span last;

		if (fd < 0)
			return no_file(source, fd);

		session_file__replace(data, fd);
		record->bytes = memcpy(room, record->bytes, record->size);
		ret = write_payload(fd, source, record->payload_size, &last);
		if (ret <= 0 || last.kind == DATA_SPAN_PAYLOAD)
			return ret;

		/* A payload that is cut short is lost with its record. */
		*record = last;
	}
	return 1;
}
