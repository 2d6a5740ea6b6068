// SPDX-License-Identifier: GPL-2.0
/* Print any input as an array of a C struct. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "dump.h"
#include "dwarf-struct.h"
#include "print.h"
#include "util/data/io/input.h"
#include "util/data/io/problem.h"

struct struct_dump {
	const struct data_dump_options	*options;
	struct data_struct		type;
	struct data_input		input;
	struct data_printer		printer;
	u8				*bytes;
};

static int unreadable(const struct struct_dump *dump, int err)
{
	return data_fail(err, "%s: %s", dump->options->input, strerror(-err));
}

/* Read the next struct, which may be larger than the window. Returns how many bytes it got. */
static ssize_t read_struct(struct struct_dump *dump)
{
	struct data_window *window = &dump->input.window;
	size_t size = 0;

	while (size < dump->type.size) {
		size_t piece;
		int err = data_input__fill(&dump->input, 1);

		if (err)
			return unreadable(dump, err);
		piece = min(data_window__left(window), dump->type.size - size);
		if (!piece)
			break;
		memcpy(dump->bytes + size, window->pos, piece);
		window->pos += piece;
		size += piece;
	}
	return size;
}

static bool has_member(const struct data_field *field, const char *name)
{
	for (; field->kind != DATA_END; field++) {
		if (field->name ? !strcmp(field->name, name) :
				  field->members && has_member(field->members, name))
			return true;
	}
	return false;
}

static int print_struct(struct struct_dump *dump, const char *offset_key, u64 offset)
{
	struct data_printer *printer = &dump->printer;
	char why[128];
	int err;

	data_printer__begin(printer, DATA_PRINT_MAX_DEPTH);
	if (printer->json) {
		data_printer__number(printer, offset_key, offset);
	} else {
		data_print__address(offset);
		printf(" %s", dump->options->struct_name);
	}
	err = data_walk__fields(&printer->walk, dump->type.fields, dump->bytes, dump->type.size);
	data_printer__end(printer);

	if (!err)
		return 0;

	data_walk__explain(&printer->walk, why, sizeof(why));
	return data_fail(err, "%s: struct %s: %s", dump->options->debuginfo,
			 dump->options->struct_name, why);
}

static int print_structs(struct struct_dump *dump)
{
	const char *offset_key = has_member(dump->type.fields, "offset") ? "@offset" : "offset";
	const struct data_dump_options *options = dump->options;
	u64 start, offset, count = options->count;
	u32 size = dump->type.size;
	int err = data_dump__start(options, &dump->input, &start);

	if (err)
		return err;

	/* No input is longer than an off_t can say, so a larger offset need not be exact. */
	start = min_t(u64, start, INT64_MAX);
	offset = start + min(options->skip, (INT64_MAX - start) / size) * size;
	err = data_input__seek(&dump->input, dump->input.seekable ? min(offset, dump->input.size) :
								    offset);
	if (err)
		return unreadable(dump, err);

	for (; !err && count && offset - start < options->size_bytes; offset += size, count--) {
		ssize_t got = read_struct(dump);

		if (got <= 0 || ferror(stdout))
			return min_t(ssize_t, got, 0);
		if ((size_t)got < size) {
			data_print__flush();
			return data_fail(-EINVAL,
					 "%s: at offset %#" PRIx64
					 ": only %zd of the %u bytes of a %s",
					 options->input, offset, got, size, options->struct_name);
		}
		err = print_struct(dump, offset_key, offset);
	}
	return err;
}

static int dump_input(struct struct_dump *dump)
{
	int err;

	dump->bytes = malloc(dump->type.size);
	if (!dump->bytes)
		return data_no_memory();

	err = data_input__open(&dump->input, dump->options->input);
	if (err)
		return unreadable(dump, err);

	data_printer__init(&dump->printer, NULL, dump->type.foreign, dump->options->json);
	return print_structs(dump);
}

int data_dump__structs(const struct data_dump_options *options)
{
	struct struct_dump dump = { .options = options };
	int err = data_struct__load(&dump.type, options->debuginfo, options->struct_name);

	if (!err)
		err = dump_input(&dump);

	data_input__close(&dump.input);
	free(dump.bytes);
	data_struct__exit(&dump.type);
	return data_print__flush() || err;
}
