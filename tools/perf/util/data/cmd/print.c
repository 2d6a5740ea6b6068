// SPDX-License-Identifier: GPL-2.0
#include "print.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "util/data/io/problem.h"

static const char digits[] = "0123456789abcdef";

/* A dump is mostly short words and numbers; printf() would take most of its time. */
static void put(const char *text)
{
	while (*text)
		putchar_unlocked(*text++);
}

static __always_inline void put_digits(u64 value, unsigned int base)
{
	char text[20], *first = text + sizeof(text);

	do {
		*--first = digits[value % base];
		value /= base;
	} while (value);
	fwrite_unlocked(first, 1, text + sizeof(text) - first, stdout);
}

void data_print__address(u64 value)
{
	put("0x");
	put_digits(value, 16);
}

void data_print__hex(const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		putchar_unlocked(digits[bytes[i] >> 4]);
		putchar_unlocked(digits[bytes[i] & 15]);
	}
}

int data_print__flush(void)
{
	int err;

	if (!fflush(stdout) && !ferror(stdout))
		return 0;

	err = errno ?: EIO;
	clearerr(stdout);
	return data_fail(-err, "Can't write to standard output: %s", strerror(err));
}

static void new_line(unsigned int indent)
{
	printf("\n%*s", 2 * indent, "");
}

/* Print the separator and the name of a value. In an array, short values share a line. */
static void label(struct data_printer *printer, const char *name, bool short_value)
{
	bool in_array = printer->arrays & 1;
	bool tall = printer->depth < printer->tall_depth && !(in_array && short_value);

	if (printer->json && !printer->scope_is_empty)
		putchar_unlocked(',');
	else if (tall)
		new_line(printer->depth + 1);
	else if (!printer->json && (!printer->scope_is_empty || !printer->depth))
		putchar_unlocked(' ');
	printer->scope_is_empty = false;
	printer->ends_tall = tall;

	if (in_array)
		return;
	if (printer->json)
		putchar_unlocked('"');
	put(name);
	put(printer->json ? "\":" : tall ? " = " : "=");
}

static void quote(const struct data_printer *printer)
{
	if (printer->json)
		putchar_unlocked('"');
}

void data_printer__begin(struct data_printer *printer, unsigned int tall_depth)
{
	printer->tall_depth = printer->json ? 0 : tall_depth;
	printer->scope_is_empty = true;
	if (printer->json)
		putchar_unlocked('{');
}

void data_printer__end(struct data_printer *printer)
{
	put(printer->json ? "}\n" : "\n");
}

void data_printer__open(struct data_printer *printer, const char *name, bool is_array)
{
	label(printer, name, false);
	putchar_unlocked(is_array ? '[' : '{');
	printer->depth++;
	printer->arrays = printer->arrays << 1 | is_array;
	printer->scope_is_empty = true;
	printer->ends_tall = false;
}

void data_printer__close(struct data_printer *printer, bool is_array)
{
	if (printer->ends_tall)
		new_line(printer->depth);
	putchar_unlocked(is_array ? ']' : '}');
	printer->depth--;
	printer->arrays >>= 1;
	printer->scope_is_empty = false;
	printer->ends_tall = printer->depth < printer->tall_depth;
}

void data_printer__number(struct data_printer *printer, const char *name, u64 value)
{
	label(printer, name, true);
	put_digits(value, 10);
}

void data_printer__bool(struct data_printer *printer, const char *name, bool value)
{
	label(printer, name, true);
	put(value ? "true" : "false");
}

static void print_text(struct data_printer *printer, const char *name, const char *text,
		       size_t size)
{
	label(printer, name, false);
	putchar_unlocked('"');
	data_text__print(stdout, text, size, printer->json);
	putchar_unlocked('"');
}

void data_printer__string(struct data_printer *printer, const char *name, const char *text)
{
	if (text) {
		print_text(printer, name, text, SIZE_MAX);
	} else {
		label(printer, name, true);
		put("null");
	}
}

void data_printer__begin_hex(struct data_printer *printer, const char *name)
{
	label(printer, name, false);
	quote(printer);
}

void data_printer__end_hex(struct data_printer *printer)
{
	quote(printer);
}

static void put_hex(const struct data_printer *printer, u64 value)
{
	quote(printer);
	data_print__address(value);
	quote(printer);
}

static bool put_name(const struct data_printer *printer, const struct data_name *name, u64 value)
{
	while (name->name && name->value != value)
		name++;
	if (!name->name)
		return false;

	quote(printer);
	put(name->name);
	quote(printer);
	return true;
}

static void put_flags(const struct data_printer *printer, const struct data_name *name, u64 value)
{
	const char *separator = printer->json ? "," : "|";

	put(printer->json ? "[" : value ? "" : "0");
	for (; name && name->name; name++) {
		if (!(value & name->value))
			continue;
		put_name(printer, name, name->value);
		value &= ~name->value;
		put(value ? separator : "");
	}
	if (value)
		put_hex(printer, value);
	put(printer->json ? "]" : "");
}

void data_printer__int(struct data_printer *printer, const struct data_field *field,
		       u64 value, unsigned int bits)
{
	label(printer, field->name, true);

	switch (field->show) {
	case DATA_SHOW_IP:
		if (value >= PERF_CONTEXT_MAX && !printer->json &&
		    put_name(printer, data_layout__contexts, value))
			return;
		fallthrough;
	case DATA_SHOW_HEX:
		put_hex(printer, value);
		return;
	case DATA_SHOW_FLAGS:
		put_flags(printer, field->names, value);
		return;
	case DATA_SHOW_ENUM:
		if (put_name(printer, field->names, value))
			return;
		break;
	case DATA_SHOW_SIGNED:
	case DATA_SHOW_SIGNED_ENUM:
		value = (s64)(value << (64 - bits)) >> (64 - bits);
		if (field->names && put_name(printer, field->names, value))
			return;
		if ((s64)value < 0) {
			putchar_unlocked('-');
			value = -value;
		}
		break;
	case DATA_SHOW_HEX_IF_LARGE:
		/* This is probably an address, and more than a double can hold exactly. */
		if (value >> 53) {
			put_hex(printer, value);
			return;
		}
		break;
	default:
		break;
	}
	put_digits(value, 10);
}

/* Print one range of bits. Text leaves it out if it is 0, and shows a flag as its name. */
static void print_part(struct data_printer *printer, const struct data_field *part, u64 value)
{
	if (printer->json || (value && part->width > 1)) {
		data_printer__int(printer, part, value, part->width);
	} else if (value) {
		put(printer->scope_is_empty ? "" : " ");
		put(part->name);
		printer->scope_is_empty = false;
	}
}

/*
 * Print the members of an integer or of a word of bitfields. They start at bit 0 and
 * have no gaps.
 */
static void print_parts(struct data_printer *printer, const struct data_field *field,
			const u8 *bytes, size_t size)
{
	static const struct data_field unknown = { .name = "unknown_bits", .show = DATA_SHOW_HEX };
	bool big_endian = printer->walk.vars[DATA_VAR_BIG_ENDIAN];
	bool from_top = big_endian && field->kind == DATA_BITFIELDS;
	u64 word = data_walk__int(&printer->walk, bytes, size);
	unsigned int tall_depth = printer->tall_depth;

	data_printer__open(printer, field->name, false);
	printer->tall_depth = 0;
	for (const struct data_field *part = field->members; part->kind != DATA_END; part++) {
		unsigned int shift = from_top ? size * 8 - part->offset - part->width :
						part->offset;
		u64 mask = ((1ULL << part->width) - 1) << shift;

		print_part(printer, part, (word & mask) >> shift);
		word &= ~mask;
	}
	if (word)
		data_printer__int(printer, &unknown, word, 64);
	printer->tall_depth = tall_depth;
	data_printer__close(printer, false);
}

static void print_float(struct data_printer *printer, const char *name, u64 bits, size_t size)
{
	u32 bits32 = bits;
	double value;
	float single;

	memcpy(&value, &bits, sizeof(value));
	memcpy(&single, &bits32, sizeof(single));
	if (size == sizeof(single))
		value = single;

	label(printer, name, true);
	/* JSON has no number for infinity or NaN. */
	printf(printer->json && !isfinite(value) ? "\"%.*g\"" : "%.*g",
	       size == sizeof(single) ? 9 : 17, value);
}

static void visit_value(struct data_walk *walk, const struct data_field *field,
			const u8 *bytes, size_t size)
{
	struct data_printer *printer = container_of(walk, struct data_printer, walk);
	const struct data_field *member = field->members;

	if (field->show == DATA_SHOW_NOTHING &&
	    (field->kind != DATA_OPAQUE || !memchr_inv(bytes, 0, size)))
		return;

	switch (field->kind) {
	case DATA_INT:
		if (member)
			print_parts(printer, field, bytes, size);
		else
			data_printer__int(printer, field, data_walk__int(walk, bytes, size),
					  size * 8);
		break;
	case DATA_BITFIELDS:
		if (field->name) {
			print_parts(printer, field, bytes, size);
			break;
		}
		for (; member->kind != DATA_END; member++) {
			u64 value = data_bitfield__get(bytes, member->offset, member->width,
						       walk->vars[DATA_VAR_BIG_ENDIAN]);

			data_printer__int(printer, member, value, member->width);
		}
		break;
	case DATA_FLOAT:
		print_float(printer, field->name, data_walk__int(walk, bytes, size), size);
		break;
	case DATA_TEXT:
	case DATA_STRING:
	case DATA_CSTRING:
		print_text(printer, field->name, (const char *)bytes, size);
		break;
	case DATA_BYTES:
	case DATA_OPAQUE:
		data_printer__begin_hex(printer, field->name);
		data_print__hex(bytes, size);
		data_printer__end_hex(printer);
		break;
	default:
		break;
	}
}

static void visit_open(struct data_walk *walk, const char *name, bool is_array)
{
	data_printer__open(container_of(walk, struct data_printer, walk), name, is_array);
}

static void visit_close(struct data_walk *walk, bool is_array)
{
	data_printer__close(container_of(walk, struct data_printer, walk), is_array);
}

void data_printer__init(struct data_printer *printer, const struct data_recording *recording,
			bool foreign, bool json)
{
	static const struct data_visitor visitor = { visit_value, visit_open, visit_close };

	*printer = (struct data_printer) { .json = json };
	data_walk__init(&printer->walk, recording, foreign, &visitor);
}
