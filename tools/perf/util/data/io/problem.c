// SPDX-License-Identifier: GPL-2.0
#include "problem.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "progress.h"
#include "util/debug.h"

#define MAX_QUOTED 72
#define NEWER_PERF "nothing; a newer perf can make use of it"

#define KIND(id, _name, _severity, ...) \
	[DATA_PROBLEM_##id] = { .name = _name, .severity = DATA_SEVERITY_##_severity, __VA_ARGS__ }

static const struct data_problem_kind kinds[] = {
	KIND(UNREADABLE, "unreadable", FATAL, .advice = "check the path and its permissions"),
	KIND(NOT_PERF_DATA, "not-perf-data", FATAL, .advice = "name a file that perf recorded"),
	KIND(CANT_UNPACK, "cant-unpack", FATAL, .advice = "unpack it by hand, if you trust it"),
	KIND(BAD_ARCHIVE, "bad-archive", ERROR),
	KIND(SALVAGED, "salvaged", ERROR),
	KIND(BAD_HEADER, "bad-header", ERROR),
	KIND(BAD_ATTR, "bad-attr", ERROR),
	KIND(UNFINISHED, "unfinished", ERROR),
	KIND(TRUNCATED, "truncated", ERROR),
	KIND(TOO_SHORT, "truncated", ERROR, .lead = "too short, "),
	KIND(BAD_RECORD, "bad-record", ERROR),
	KIND(BAD_COMPRESSION, "bad-compression", ERROR),
	KIND(UNKNOWN_ID, "unknown-id", ERROR),
	KIND(FEATURE_LOST, "feature-lost", WARNING, .lead = "truncated or damaged "),
	KIND(BAD_FEATURE, "bad-feature", WARNING),
	KIND(COMPRESSED_TAIL, "compressed-tail", NOTE, .warns = true,
	     .advice = "nothing; the rest was never written"),
	KIND(TRAILING_BYTES, "trailing-bytes", NOTE, .warns = true,
	     .advice = "to join recordings, give them all to 'perf data convert --to-perf'"),
	KIND(OUTSIDE_LINK, "outside-link", NOTE, .warns = true,
	     .advice = "pack the file that it leads to"),
	KIND(UNKNOWN_RECORD, "unknown-record", NOTE, .advice = NEWER_PERF),
	KIND(UNKNOWN_FEATURE, "unknown-feature", NOTE, .advice = NEWER_PERF),
	KIND(UNKNOWN_FIELDS, "unknown-fields", NOTE, .advice = NEWER_PERF),
	KIND(UNKNOWN_HEADER, "unknown-fields", NOTE, .advice = NEWER_PERF, .warns = true),
};

int data_fail(int err, const char *fmt, ...)
{
	char line[2 * PATH_MAX];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);

	data_progress__clear();
	pr_err("%s\n", line);
	return err;
}

int data_no_memory(void)
{
	return data_fail(-ENOMEM, "Out of memory");
}

const char *data_input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

const char *data_quote(char quote[DATA_QUOTE_SIZE], const void *bytes, size_t size)
{
	const u8 *text = bytes;
	size_t len = 0, i;

	quote[len++] = '"';
	for (i = 0; i < size && len < MAX_QUOTED; i++) {
		if (text[i] == '\n')
			len += sprintf(quote + len, "\\n");
		else if (text[i] < ' ' || text[i] > '~' || text[i] == '\\')
			len += sprintf(quote + len, "\\x%02x", text[i]);
		else
			quote[len++] = text[i];
	}
	strcpy(quote + len, i < size ? "\"..." : "\"");
	return quote;
}

int data_problems__exit_status(const struct data_problems *problems)
{
	return problems->worst == DATA_SEVERITY_FATAL ? 2 : problems->worst > DATA_SEVERITY_NOTE;
}

/* Print @len bytes of @path, and @suffix, as one word that a shell takes literally. */
static void print_shell_word(FILE *out, const char *path, size_t len, const char *suffix)
{
	const char *quote = "";

	for (size_t i = 0; i < len; i++) {
		if (!isalnum(path[i]) && !strchr("+,-./:@_", path[i]))
			quote = "'";
	}

	fputs(quote, out);
	for (size_t i = 0; i < len; i++) {
		if (path[i] == '\'')
			fputs("'\\''", out);
		else if (iscntrl(path[i]))
			fprintf(out, "'$'\\%03o''", path[i]);
		else
			fputc(path[i], out);
	}
	fprintf(out, "%s%s", suffix, quote);
}

/* The output's name has to end as a bundle's does, or it would get none of the binaries. */
static const char *bundle_suffix(const char *name)
{
	static const char * const suffixes[] = {
		".tar", ".tar.zst", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2",
		".zip",
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (str_ends_with(name, suffixes[i]))
			return suffixes[i];
	}
	return "";
}

char *data_repair_command(const char *input)
{
	const char *output = strcmp(input, "-") ? input : "perf.data";
	const char *suffix = bundle_suffix(output);
	size_t output_len = strlen(output) - strlen(suffix), size;
	char *command = NULL;
	FILE *out = open_memstream(&command, &size);

	if (!out)
		return NULL;

	/* Put the output beside a directory, not into it. */
	while (output_len > 1 && output[output_len - 1] == '/')
		output_len--;

	fputs("perf data repair -i ", out);
	print_shell_word(out, input, strlen(input), "");
	fputs(" -o ", out);
	print_shell_word(out, output, output_len, ".repaired");
	fputs(suffix, out);
	fclose(out);
	return command;
}

void data_print_remedy(const char *input)
{
	char *command = data_repair_command(input);

	if (command)
		pr_err("To recover what is intact, run:\n  %s\n", command);
	free(command);
}

bool data_problem__is_told(const struct data_problem *problem)
{
	return problem->kind->severity > DATA_SEVERITY_NOTE || problem->kind->warns;
}

const char *data_problem__format(const struct data_problem *problem, char *line, size_t size)
{
	enum data_severity severity = problem->kind->severity;
	const char *name = data_input_name(problem->path);

	if (severity == DATA_SEVERITY_FATAL)
		snprintf(line, size, "%s: %s", name, problem->cause);
	else
		snprintf(line, size, "%s%s: %sat offset %#" PRIx64 ": %s",
			 severity < DATA_SEVERITY_ERROR ? "Warning: " : "", name,
			 problem->kind->lead ?: "", problem->offset, problem->cause);
	return line;
}

void data_problem__print(const struct data_problem *problem)
{
	char line[2 * PATH_MAX];

	data_fail(0, "%s", data_problem__format(problem, line, sizeof(line)));
}

static void print_problem(struct data_problems *problems, const struct data_problem *problem)
{
	if (data_problem__is_told(problem))
		data_problem__print(problem);
	if (problem->kind->severity == DATA_SEVERITY_ERROR && problems->worst < DATA_SEVERITY_ERROR)
		data_print_remedy(problems->input_name);
}

void data_problems__report_fatal(struct data_problems *problems __maybe_unused,
				 const struct data_problem *problem)
{
	if (problem->kind->severity == DATA_SEVERITY_FATAL)
		data_problem__print(problem);
}

void data_problems__report_told(struct data_problems *problems __maybe_unused,
				const struct data_problem *problem)
{
	if (data_problem__is_told(problem))
		data_problem__print(problem);
}

void data_problems__ignore(struct data_problems *problems __maybe_unused,
			   const struct data_problem *problem __maybe_unused)
{
}

int data_problems__add(struct data_problems *problems, enum data_problem_id id,
		       const char *path, u64 offset, const char *fmt, ...)
{
	char cause[1024];
	struct data_problem problem = {
		.kind	= &kinds[id],
		.path	= path,
		.offset	= offset,
		.cause	= cause,
	};
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	if (problems->report)
		problems->report(problems, &problem);
	else
		print_problem(problems, &problem);
	problems->worst = max(problems->worst, problem.kind->severity);
	return -EINVAL;
}

int data_problems__unreadable(struct data_problems *problems, const char *path, int err)
{
	return data_problems__add(problems, DATA_PROBLEM_UNREADABLE, path, 0, "%s", strerror(-err));
}
