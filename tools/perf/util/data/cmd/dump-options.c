// SPDX-License-Identifier: GPL-2.0
/* What to dump, from the words of the command line. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>

#include "dump.h"
#include "util/data/format/layout.h"
#include "util/data/io/input.h"
#include "util/data/io/problem.h"
#include "util/debug.h"

static int parse_list(struct data_dump_options *options, const char *list,
		      int (*add)(struct data_dump_options *options, const char *word))
{
	char *words = strdup(list), *rest = words;
	int err = words ? 0 : data_no_memory();

	while (!err && rest)
		err = add(options, strsep(&rest, ","));
	free(words);
	return err;
}

static const char *without(const char *word, const char *prefix)
{
	return strncasecmp(word, prefix, strlen(prefix)) ? word : word + strlen(prefix);
}

/* Return the record type that has @word as its number or its name, or 0. */
static u32 find_type(const char *word)
{
	char *end;
	unsigned long number = strtoul(word, &end, 10);

	if (!*end)
		return number == (u32)number ? number : 0;

	word = without(without(word, "PERF_RECORD_"), "HEADER_");
	for (u32 type = 0; (type = data_layout__next_record(type));) {
		if (!strcasecmp(word, data_layout__record_name(type)))
			return type;
	}
	return 0;
}

static int add_type(struct data_dump_options *options, const char *word)
{
	u32 type = find_type(word);

	if (!type) {
		pr_err("Unknown record type '%s'. Give a number, or one of:\n", word);
		while ((type = data_layout__next_record(type)))
			pr_err(" %s", data_layout__record_name(type));
		pr_err("\n");
		return -EINVAL;
	}
	if (options->nr_types == DATA_DUMP_MAX_TYPES)
		return data_fail(-EINVAL, "More than %d record types", DATA_DUMP_MAX_TYPES);
	options->types[options->nr_types++] = type;
	return 0;
}

static int add_section(struct data_dump_options *options, const char *word)
{
	static const char * const sections[] = { "header", "attrs", "data", "features" };

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!strcmp(word, sections[i])) {
			options->sections |= 1 << i;
			return 0;
		}
	}
	return data_fail(-EINVAL, "Unknown section '%s'. Give header, attrs, data or features.",
			 word);
}

int data_dump__parse_types(struct data_dump_options *options, const char *list)
{
	return parse_list(options, list, add_type);
}

int data_dump__parse_sections(struct data_dump_options *options, const char *list)
{
	return parse_list(options, list, add_section);
}

int data_dump__start(const struct data_dump_options *options, const struct data_input *input,
		     u64 *offset)
{
	if (options->seek_from_end && !input->seekable)
		return data_fail(-ESPIPE, "%s: can't count from the end of a pipe", input->path);
	if (input->seekable && options->seek_bytes > input->size)
		return data_fail(-EINVAL,
				 "%s: --seek-bytes %s%#" PRIx64
				 " is outside its %#" PRIx64 " bytes",
				 input->path, options->seek_from_end ? "-" : "",
				 options->seek_bytes, input->size);
	*offset = options->seek_from_end ? input->size - options->seek_bytes : options->seek_bytes;
	return 0;
}
