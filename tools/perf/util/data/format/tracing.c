// SPDX-License-Identifier: GPL-2.0
#include "tracing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "walk.h"

/* The tracing data keeps ftrace's own formats apart, and gives their system no name. */
static const char ftrace_system[] = "ftrace";

struct parser {
	struct data_walk	walk;
	struct data_tracing	*tracing;
	const char		*system;
	int			err;
};

struct data_text data_text__next_line(struct data_text *text)
{
	const char *newline = memchr(text->start, '\n', text->size);
	struct data_text line = *text;

	if (newline)
		line.size = newline + 1 - line.start;
	text->start += line.size;
	text->size -= line.size;
	return line;
}

/* Take the first line off @text, and return what follows @label in it. */
static struct data_text labelled(struct data_text *text, const char *label)
{
	struct data_text line = data_text__next_line(text);
	size_t skip = strlen(label);

	if (line.size <= skip || memcmp(line.start, label, skip))
		return (struct data_text) { line.start, 0 };
	return (struct data_text) { line.start + skip, line.size - skip - 1 };
}

struct data_text data_tracepoint__fields(const struct data_tracepoint *tracepoint)
{
	struct data_text rest = tracepoint->format;

	data_text__next_line(&rest);
	data_text__next_line(&rest);
	return rest;
}

int data_tracing__add(struct data_tracing *tracing, const struct data_tracepoint *tracepoint)
{
	struct data_tracepoint *all = reallocarray(tracing->tracepoints,
						   tracing->nr_tracepoints + 1, sizeof(*all));

	if (!all)
		return -ENOMEM;
	tracing->tracepoints = all;
	all[tracing->nr_tracepoints++] = *tracepoint;
	return 0;
}

static void parse_format(struct parser *parser, struct data_text format)
{
	struct data_tracepoint tracepoint = { .system = parser->system, .format = format };
	struct data_text id;

	tracepoint.name = labelled(&format, "name: ");
	id = labelled(&format, "ID: ");
	for (size_t i = 0; i < id.size && isdigit(id.start[i]); i++)
		tracepoint.id = tracepoint.id * 10 + id.start[i] - '0';
	if (data_tracing__add(parser->tracing, &tracepoint))
		parser->err = -ENOMEM;
}

/* The names are those of the layout table, where a format has none. */
static void parse_field(struct data_walk *walk, const struct data_field *field, const u8 *bytes,
			size_t size)
{
	struct parser *parser = container_of(walk, struct parser, walk);
	struct data_text text = { (const char *)bytes, size };
	struct data_tracing *tracing = parser->tracing;
	const char *name = field->name ? field->name : "";

	if (!*name && field->kind == DATA_TEXT)
		parse_format(parser, text);
	else if (!strcmp(name, "name"))
		parser->system = text.start;
	else if (!strcmp(name, "big_endian"))
		tracing->is_big_endian = *bytes;
	else if (!strcmp(name, "long_size"))
		tracing->long_size = *bytes;
	else if (!strcmp(name, "header_event"))
		tracing->head.size = text.start + size - tracing->head.start;
	else if (!strcmp(name, "kallsyms"))
		tracing->kallsyms = text;
	else if (!strcmp(name, "printk_formats"))
		tracing->printk_formats = text;
	else if (!strcmp(name, "saved_cmdlines"))
		tracing->comms = text;
}

int data_tracing__parse(struct data_tracing *tracing, const struct data_blob *feature)
{
	static const struct data_visitor visitor = { .value = parse_field };
	struct parser parser = { .tracing = tracing, .system = ftrace_system };

	*tracing = (struct data_tracing) { .head.start = feature->bytes };
	if (!feature->size)
		return 0;

	data_walk__init(&parser.walk, /*recording=*/NULL, /*foreign=*/false, &visitor);
	data_walk__feature(&parser.walk, HEADER_TRACING_DATA, feature->bytes, feature->size);
	return parser.err;
}

void data_tracing__exit(struct data_tracing *tracing)
{
	zfree(&tracing->tracepoints);
	tracing->nr_tracepoints = 0;
}

const struct data_tracepoint *data_tracing__find(const struct data_tracing *tracing, u64 id)
{
	for (size_t i = 0; i < tracing->nr_tracepoints; i++) {
		if (tracing->tracepoints[i].id == id)
			return &tracing->tracepoints[i];
	}
	return NULL;
}

static void put_number(FILE *file, const struct data_tracing *tracing, u64 value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		fputc(value >> 8 * (tracing->is_big_endian ? size - 1 - i : i), file);
}

static void put_text(FILE *file, const struct data_tracing *tracing, struct data_text text,
		     size_t length_size)
{
	put_number(file, tracing, text.size, length_size);
	if (text.size)
		fwrite(text.start, text.size, 1, file);
}

static void put_format(FILE *file, const struct data_tracing *tracing,
		       const struct data_tracepoint *tracepoint)
{
	struct data_text fields = data_tracepoint__fields(tracepoint), rest = tracepoint->format;
	struct data_text name = data_text__next_line(&rest);
	char id[32];
	size_t id_size = scnprintf(id, sizeof(id), "ID: %" PRIu64 "\n", tracepoint->id);

	put_number(file, tracing, name.size + id_size + fields.size, sizeof(u64));
	fwrite(name.start, name.size, 1, file);
	fputs(id, file);
	fwrite(fields.start, fields.size, 1, file);
}

static bool is_ftrace(const struct data_tracepoint *tracepoint)
{
	return tracepoint->system == ftrace_system;
}

/* Readers don't mind a system that comes again, so each tracepoint is one by itself. */
static void put_formats(FILE *file, const struct data_tracing *tracing, bool of_ftrace)
{
	const struct data_tracepoint *all = tracing->tracepoints;
	size_t nr = 0;

	for (size_t i = 0; i < tracing->nr_tracepoints; i++)
		nr += is_ftrace(&all[i]) == of_ftrace;
	put_number(file, tracing, nr, sizeof(u32));

	for (size_t i = 0; i < tracing->nr_tracepoints; i++) {
		if (is_ftrace(&all[i]) != of_ftrace)
			continue;
		if (!of_ftrace) {
			fwrite(all[i].system, strlen(all[i].system) + 1, 1, file);
			put_number(file, tracing, 1, sizeof(u32));
		}
		put_format(file, tracing, &all[i]);
	}
}

int data_tracing__store(const struct data_tracing *tracing, struct data_recording *recording)
{
	char *bytes = NULL;
	size_t size;
	FILE *file = open_memstream(&bytes, &size);
	int err;

	if (!file)
		return -ENOMEM;

	fwrite(tracing->head.start, tracing->head.size, 1, file);
	put_formats(file, tracing, /*of_ftrace=*/true);
	put_formats(file, tracing, /*of_ftrace=*/false);
	put_text(file, tracing, tracing->kallsyms, sizeof(u32));
	put_text(file, tracing, tracing->printk_formats, sizeof(u32));
	if (tracing->comms.start)
		put_text(file, tracing, tracing->comms, sizeof(u64));

	err = fclose(file) ? -ENOMEM : 0;
	if (!err)
		err = data_recording__set_feature(recording, HEADER_TRACING_DATA, bytes, size);
	free(bytes);
	return err;
}
