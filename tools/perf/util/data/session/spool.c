// SPDX-License-Identifier: GPL-2.0
#include "spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/data/io/input.h"
#include "util/data/io/problem.h"
#include "util/data/io/sink.h"
#include "util/data/io/source.h"
#include "file.h"
#include "input.h"
#include "util/session.h"
#include "util/symbol_conf.h"

bool session_spool__is_needed(const struct perf_session *session, const struct data_span *span)
{
	const struct perf_record_auxtrace_info *info = span->bytes;

	return span->header.type == PERF_RECORD_AUXTRACE_INFO &&
	       perf_data__is_pipe(session->data) &&
	       info->type != PERF_AUXTRACE_UNKNOWN && info->type <= PERF_AUXTRACE_VPA_DTL &&
	       session->itrace_synth_opts && !session->itrace_synth_opts->dont_decode;
}

static int copy_span(struct perf_session *session, struct data_sink *sink,
		     const struct data_span *span)
{
	char payload[4096];
	ssize_t size = 0;

	if (span->kind == DATA_SPAN_PAUSE || data_header__is_container(&span->header))
		return 0;
	if (span->header.type == PERF_RECORD_AUXTRACE &&
	    auxtrace_index__auxtrace_event(&session->auxtrace_index, (void *)span->bytes,
					   data_sink__tell(sink)))
		return data_no_memory();

	data_sink__write(sink, span->bytes, span->size);
	while (span->payload_size &&
	       (size = read(perf_data__fd(session->data), payload, sizeof(payload))) > 0)
		data_sink__write(sink, payload, size);
	return size < 0 ? data_fail(-errno, "$TMPDIR: can't read: %m") : data_sink__error(sink);
}

static int copy_rest(struct perf_session *session, struct data_sink *sink)
{
	struct data_span span;
	int ret;

	while ((ret = session_input__next(session->data, &span)) > 0) {
		ret = copy_span(session, sink, &span);
		if (ret)
			break;
	}
	/* Ctrl-C is how a live pipe ends. It takes another to stop the decoder. */
	if ((!ret || ret == -EINTR) && !session_input__is_strict(session->data->input)) {
		session_done = 0;
		ret = 0;
	}
	if (ret)
		return ret;

	data_sink__flush(sink);
	session->header.data_offset = 0;
	session->header.data_size = data_sink__tell(sink);
	return data_sink__error(sink);
}

int session_spool__fill(struct perf_session *session)
{
	int err, fd = data_tmpfile();
	struct data_sink *sink;

	if (fd < 0)
		return data_fail(fd, "$TMPDIR: can't make a file: %s", strerror(-fd));

	sink = data_sink__new(fd, "$TMPDIR");
	err = sink ? copy_rest(session, sink) : data_no_memory();
	data_sink__delete(sink);
	if (err) {
		close(fd);
		return err;
	}

	/* AUX data may refer to threads that have exited. */
	symbol_conf.keep_exited_threads = true;
	session->data->file.size = session->header.data_size;
	session_file__replace(session->data, fd);
	return 0;
}
